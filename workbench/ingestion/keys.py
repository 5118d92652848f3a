"""When two inputs are the same page, and which of them is kept."""

import hashlib
import html
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

from workbench.corpus.responses import own_names
from workbench.corpus.times import innermost_date
from workbench.extraction.values import without_surrogates
from workbench.model.page import Page
from workbench.model.urls import normalise_url, respelt

_OWN_URL = re.compile(r"""https?://[^\s"'<>]+""")


class Content(NamedTuple):
    """What a fetch gave, whenever it was made."""

    url_key: str
    body: str  # a digest
    position: int  # tells apart the products of one response

    @classmethod
    def of(cls, page: Page, url: str | None, position: int = 0) -> Self:
        # With no URL a page is known by its body, but inputs that could not be read all have the same, empty one.
        body = hashlib.sha256(page.body if page.body or url else _bytes(page.origin)).hexdigest()
        return cls(normalise_url(without_surrogates(url)) if url else f"unknown:{body[:32]}-{position}", body, position)

    def key(self, time: datetime | None) -> str:
        """A `page_key`. The first fetch from an undated file has no time in it, so that all its copies share it."""
        stated = time.astimezone(UTC).isoformat() if time else ""
        return hashlib.sha256(_bytes(f"{self.url_key}\n{stated}\n{self.body}\n{self.position}")).hexdigest()[:32]

    def is_in(self, row: Mapping[str, Any]) -> bool:
        return row["page_key"] in (self.key(None), self.key(row["fetched_at"]))


def former_keys(page: Page, content: Content) -> dict[str, datetime | None]:
    """Format 1 knew a page by its URL's secrets too, by where its redirect ended, and by any date in its path."""
    own = None if page.time_source == "file" else page.fetched_at
    in_path = innermost_date(page.file.path) if page.file and page.time_source != "option" else None
    written = page.written_urls if page.url else _own_urls(page)
    urls = {content.url_key, *(respelt(without_surrogates(url)) for url in written)}
    urls = {url for url in urls if page.url or content.url_key in (url, normalise_url(url))}
    is_kept = page.time_source == "file" and in_path and in_path <= datetime.now(UTC)  # a file's time is no better
    known = {(content.url_key, own), (content.url_key, in_path if is_kept else own)}
    former = {(url, time) for url in urls for time in (own, in_path or own)} - known
    return {content._replace(url_key=url).key(time): time for url, time in former}


def bare_keys(page: Page) -> dict[str, datetime | None]:
    """Format 1 took a browser's save, or a body in Scrapy's cache, for plain HTML with no URL or time of its own."""
    if not (bare := page.bare):
        return {}
    urls, content = [bare.url] if bare.url else _own_urls(bare), Content.of(bare, None)
    contents = [content, *(content._replace(url_key=respelt(without_surrogates(url))) for url in urls)]
    return {each.key(time): bare.fetched_at for each in contents for time in (None, bare.fetched_at)}


def _own_urls(page: Page) -> list[str]:
    return list(map(html.unescape, _OWN_URL.findall(b"".join(own_names(page)).decode(errors="replace"))))


def capture_rank(page: Page) -> str:
    """Orders the inputs that have one key, the best first: served, with a known status, a charset that fits, and
    most columns of its own."""
    declared = (page.content_type or "").lower().partition("charset")[2].replace("-", "")
    misfit = 2 * (("utf8" in declared) != _is_utf8(page.body)) if declared else 1
    rest = hashlib.sha256(_bytes(f"{page.content_type}\n{page.failure}\n{page.final_url}")).hexdigest()[:8]
    return f"{_service(bool(page.failure), page.status)}{misfit}{max(999 - len(page.extra), 0):03}{rest}"


def stored_rank(row: Mapping[str, Any]) -> str:
    """Format 1 kept no rank, so its page gives way to any that was served as well."""
    rank: str = row["capture"] or f"{_service(row['status'] == 'failed', row['http_status'])}~"
    return rank


def _service(failed: bool, status: int | None) -> str:
    return f"{failed or (status or 0) >= 400:d}{status or 999:03}"


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
