"""Scrapy's HTTP cache: a folder for each response. Its `meta` is a Python literal, so nothing is ever unpickled."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from w3lib.http import headers_raw_to_dict

from workbench.corpus.files import File
from workbench.corpus.options import ReadOptions
from workbench.corpus.readers import Entry, Run
from workbench.corpus.redirects import RedirectChains, Redirected, pages_for
from workbench.corpus.responses import NO_CONTENT, has_end_tag, is_redirect, page_or_skipped, skip_reason
from workbench.corpus.streams import READ_ERRORS, decoded, explained
from workbench.corpus.times import parse_time
from workbench.model.page import Page, Skipped

_META_BYTES = 1024 * 1024


def read_cached(file: File, run: Run) -> Iterator[Entry]:
    if "scrapy" not in run.memo:
        run.memo["scrapy"] = _trace_redirects(run)
    yield _Response(file, run.options, run.memo["scrapy"].get(file.name, {}).get(0))


def _trace_redirects(run: Run) -> dict[str, dict[int, Redirected]]:
    """The cache holds each hop of a redirect as a response of its own."""
    chains = RedirectChains()
    for file in run.files("scrapy"):
        with suppress(*READ_ERRORS):  # reported where its page is read
            page, method = _described(file, run.options)
            location = _headers(file).get("location") if is_redirect(page.status) else None
            if method == "GET" and page.url:
                chains.add(file.name, 0, page.url, page.fetched_at, page.status, location)
    return chains.redirected()


@dataclass(frozen=True, slots=True)
class _Response:
    file: File
    options: ReadOptions
    redirected: Redirected | None
    pages = 1

    def read(self) -> Iterator[Page | Skipped]:
        try:
            blank, method = _described(self.file, self.options)
        except READ_ERRORS as error:
            blank = self.options.blank_page(self.file, self.file.origin)
            yield replace(blank, failure=f"{self.file.beside[0].origin}: {explained(error)}")
            return
        item = Skipped(blank.origin, NO_CONTENT, blank.url) if method in {"HEAD", "OPTIONS"} else self._item(blank)
        yield from pages_for(item, blank, self.redirected)

    def _item(self, page: Page) -> Page | Skipped:
        reading = self.file.beside[1]
        try:
            headers, reading = _headers(self.file), self.file
            page = replace(page, content_type=headers.get("content-type"))
            if not skip_reason(page):
                body = _body(self.file, headers)
                page = replace(
                    page, body=body, bare=replace(self.options.blank_page(self.file, page.origin), body=body)
                )
        except READ_ERRORS as error:
            page = replace(page, failure=f"{reading.origin}: {explained(error)}")
        return page_or_skipped(page)


def _described(file: File, options: ReadOptions) -> tuple[Page, str]:
    """The response without its body, and the request's method."""
    try:
        meta = ast.literal_eval(file.beside[0].read(_META_BYTES).decode())
        blank = options.blank_page(file, file.origin, meta["url"] + "", parse_time(meta["timestamp"]))
        return replace(blank, status=int(meta["status"]), final_url=meta.get("response_url")), meta.get("method", "GET")
    except (AttributeError, LookupError, TypeError, ValueError, SyntaxError, RecursionError, MemoryError):
        raise OSError("damaged; it should give a cached response's url, status and timestamp") from None


def _headers(file: File) -> dict[str, str]:
    headers = headers_raw_to_dict(file.beside[1].read(_META_BYTES)) or {}
    return {name.decode("latin-1").lower(): values[-1].decode(errors="replace") for name, values in headers.items()}


def _body(file: File, headers: dict[str, str]) -> bytes:
    """It is cached as it came, before Scrapy undoes its encoding."""
    body, encoding, length = file.read(), headers.get("content-encoding"), headers.get("content-length", "")
    is_short = not encoding and length.isdecimal() and len(body) < int(length[:18])
    if is_short and not has_end_tag(body):  # a rendered page keeps the length of its source
        raise EOFError
    return decoded(body, encoding)
