"""Which of the responses that a crawler saved are pages, and which URL each was asked for under."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from workbench.corpus.files import HEAD_BYTES
from workbench.model.page import Page, Skipped
from workbench.model.product_urls import is_home, is_json_path, is_wall
from workbench.model.urls import absolute_url, bare_url, is_web_url, respelt

NOT_A_PAGE = "not a page"
EMPTY = "empty file"
REDIRECT = "redirect"
NO_CONTENT = "response with no content"
UTF8_HTML = "text/html; charset=utf-8"

_ASSET_PATH = re.compile(
    r"/\.well-known/|\.(m?js|css|map|json|xml|gz|txt|ico|png|jpe?g|gif|webp|avif|svg|woff2?|[ot]tf|eot|pdf|mp[34]|webm"
    r"|webmanifest|zip)$",
    re.IGNORECASE,
)
_HTML = re.compile(
    rb"<(!doctype\s+html|html|head|body|title|meta|script|div|span|main|section|article|h1|p)[\s>]", re.I
)
_OWN_NAME = re.compile(
    rb"<(?:title|h1)\b[^<]{0,400}|<(?:link|meta)\b[^<>]{0,2000}(?:canonical|og:url)[^<>]{0,2000}>", re.IGNORECASE
)
_MARKUP_JSON = re.compile(rb'"(@context|@type|@graph|variants|handle)"\s*:')

_WITHIN_SECONDS = 6 * 3600  # a crawler may queue a redirect's target, but next week's fetch of it is another
_MOST_HOPS = 20


_SELECT = "SELECT rowid, part, number, url, at, target FROM responses"
_NEXT = f"""{_SELECT} WHERE key = :key AND followed = 0 AND at BETWEEN :at AND :at + :within
    AND (at > :at OR rowid > :row) ORDER BY at, rowid LIMIT 1"""
# Many crawlers fetch a URL once, however many redirects lead to it.
_NEAREST = f"""{_SELECT} WHERE key = :key AND rowid <> :row AND at BETWEEN :at - :within AND :at + :within
    ORDER BY abs(at - :at), rowid LIMIT 1"""


def page_or_skipped(page: Page) -> Page | Skipped:
    """The response as a page, or the reason that it is none."""
    reason = skip_reason(page)
    if not reason and not page.failure and (page.status or 200) < 400 and not _has_page_body(page):
        reason = NOT_A_PAGE
    return Skipped(page.origin, reason, page.url) if reason else page


def skip_reason(page: Page) -> str | None:
    """Why a response is no page, as far as can be told without its body."""
    status, kind = page.status or 200, _media_type(page.content_type)
    if status < 200 or status in {204, 205, 304}:
        return NO_CONTENT
    if is_redirect(status):
        return REDIRECT
    if status >= 400 or page.failure:
        # A missing favicon or robots.txt comes as HTML too, and says nothing about the shop's pages.
        return NOT_A_PAGE if _is_asset(page.url) else None
    is_possible = "/" not in kind or kind.endswith(("html", "json", "xml", "/plain", "/octet-stream"))
    return None if is_possible or is_json_path(_path(page.served_url)) else NOT_A_PAGE


def _text_start(head: bytes) -> bytes:
    return head[:HEAD_BYTES].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"").lstrip()


def looks_like_json(head: bytes) -> bool:
    return _text_start(head).startswith((b"{", b"["))


def has_end_tag(body: bytes) -> bool:
    return b"</html>" in body[-1024:].lower()


def looks_like_page(head: bytes) -> bool:
    """
    >>> [looks_like_page(head) for head in (b"<!DOCTYPE html>", b'{"@type": "Product"}', b"<svg><title>", b'{"a": 1}')]
    [True, True, False, False]
    """
    text = _text_start(head)
    if looks_like_json(text):
        return bool(_MARKUP_JSON.search(text))
    is_other_xml = re.match(rb"(<\?.*?\?>|<!--.*?-->|\s)*+<(!doctype )?(svg|rss|feed|urlset)", text[:1024], re.I | re.S)
    return text.startswith(b"<") and not is_other_xml and bool(_HTML.search(text))


def _media_type(content_type: str | None) -> str:
    return re.split("[;,]", content_type or "")[0].strip().lower()


def as_utf8(content_type: str | None) -> str:
    """The content type of a body that reached us as text, whatever its `<meta>` may still say."""
    return f"{_media_type(content_type) or 'text/html'}; charset=utf-8"


def _path(url: str | None) -> str:
    return re.sub(r"^[^/]*//[^/]*|[?#].*", "", url or "")


def _is_asset(url: str | None) -> bool:
    return bool(_ASSET_PATH.search(_path(url)))


def is_redirect(status: int | None) -> bool:
    return status is not None and 300 <= status < 400 and status != 304


def own_names(page: Page) -> list[bytes]:
    """The tags in which a page gives its title and its URL, found without parsing it."""
    return _OWN_NAME.findall(page.body, 0, HEAD_BYTES)


def _has_page_body(page: Page) -> bool:
    path = _path(page.served_url)
    if is_json_path(path):
        return looks_like_json(page.body)
    if _media_type(page.content_type).endswith(("html", "xhtml+xml", "ld+json")):
        return not path.endswith("/robots.txt") and not path.startswith("/.well-known/")
    return looks_like_page(page.body)


@dataclass(slots=True)
class Redirected:
    """What the redirects make of one response."""

    asked: list[str] = field(default_factory=list)  # the URLs that it counts under
    dead_end: str | None = None  # it starts a chain that leads here, and no further


def pages_for(item: Page | Skipped, blank: Page, redirect: Redirected | None) -> Iterator[Page | Skipped]:
    """The pages that a response stands for. `blank` is the same response without its body."""
    if redirect and redirect.dead_end:
        yield dead_end(blank, redirect.dead_end)
    elif redirect and isinstance(item, Page):
        yield from (replace(item, url=url, final_url=item.url) for url in redirect.asked)
    else:
        yield item


def dead_end(page: Page, target: str | None) -> Page | Skipped:
    """A redirect whose target is not there is a page that gave nothing, unless it is an ordinary hop."""
    url = page.url or ""
    is_hop = bare_url(target) == bare_url(url) or _is_asset(target) if target else url.lower().startswith("http:")
    if is_hop or _is_asset(url) or is_home(url):
        return Skipped(page.origin, REDIRECT, url)
    place = "the home page" if is_home(target) else "a consent wall or a login page" if is_wall(target) else "a page"
    return replace(page, body=b"", final_url=target, failure=f"it redirects to {place} that was not saved")


class _Response(NamedTuple):
    row: int
    part: str
    number: int
    url: str
    at: float
    target: str | None


class RedirectChains:
    """Is told every response in order, and then knows where each chain ends. It keeps them in a temporary file."""

    def __init__(self) -> None:
        self._index = sqlite3.connect("", check_same_thread=False)
        self._index.execute("CREATE TABLE responses (part, number, url, at, target, key, followed DEFAULT 0)")

    def add(self, part: str, number: int, url: str, at: datetime, status: int | None, location: str | None) -> None:
        """`part` and `number` say where it is, such as a file and a record in it."""
        if is_web_url(url):
            target = absolute_url(location, url) if location and is_redirect(status) else ""
            url, target = (text.encode(errors="replace").decode() for text in (url, target))
            row = part, number, url, at.timestamp(), target or None, respelt(url)
            self._index.execute("INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?, 0)", row)

    def redirected(self) -> dict[str, dict[int, Redirected]]:
        """By part and number, for the responses that are not simply themselves. It can be asked once."""
        redirected: dict[str, dict[int, Redirected]] = defaultdict(dict)
        self._index.execute("CREATE INDEX by_key ON responses (key, followed, at)")
        starts = self._index.execute(f"{_SELECT} WHERE target IS NOT NULL ORDER BY at, rowid").fetchall()
        followed: set[int] = set()
        for start in map(_Response._make, starts):
            if start.row in followed or _is_asset(start.url):
                continue
            end = self._follow(start, followed)
            if end.target:
                redirected[start.part][start.number] = Redirected(dead_end=end.target)
                continue
            # A response that came before any redirect to it was asked for in its own right.
            redirect = redirected[end.part].setdefault(end.number, Redirected([] if end.row in followed else [end.url]))
            if end.url != start.url or not redirect.asked:
                redirect.asked.append(start.url)
        self._index.close()
        for redirect in (redirect for part in redirected.values() for redirect in part.values()):
            redirect.asked = list({bare_url(url): url for url in reversed(redirect.asked)}.values())[::-1]
        return redirected

    def _follow(self, response: _Response, followed: set[int]) -> _Response:
        for _ in range(_MOST_HOPS):
            if not response.target:
                break
            asked = {"key": respelt(response.target), "at": response.at, "row": response.row, "within": _WITHIN_SECONDS}
            if row := self._index.execute(_NEXT, asked).fetchone():
                followed.add(row[0])
                self._index.execute("UPDATE responses SET followed = 1 WHERE rowid = ?", row[:1])
            elif not (row := self._index.execute(_NEAREST, asked).fetchone()):
                break
            response = _Response._make(row)
        return response
