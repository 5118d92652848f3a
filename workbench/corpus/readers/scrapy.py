"""Scrapy's responses, in its HTTP cache or as a spider holds them.

The cache has a folder for each. Its `meta` is a Python literal, so nothing is ever unpickled."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from w3lib.http import headers_raw_to_dict

from workbench.corpus.columns import find_columns
from workbench.corpus.files import File
from workbench.corpus.readers import Entry, ReadOptions, Run
from workbench.corpus.readers.manifest import CachedRow
from workbench.corpus.responses import (
    NO_CONTENT,
    NOT_A_PAGE,
    RedirectChains,
    Redirected,
    has_end_tag,
    is_redirect,
    page_or_skipped,
    pages_for,
    skip_reason,
)
from workbench.corpus.streams import READ_ERRORS, decoded, explained
from workbench.corpus.tables import Row
from workbench.corpus.times import not_in_future, parse_time
from workbench.model.page import Page, Skipped

_META_BYTES = 1024 * 1024
_SCRAPYS_OWN = re.compile(
    r"_|(download|redirect|retry|max_retry|dont|handle|cache|autothrottle|allow|ftp|http|playwright|zyte|splash)(_|$)"
    r"|(proxy|depth|cookiejar|link_text|rule|is_start_request|referrer_policy|bindaddress)$"
)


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
            times = _live_times(headers.get("date", ""), headers.get("age", ""), self.options.fetched_at)
            page = replace(page, content_type=headers.get("content-type"), live_times=times)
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


def is_response(value: Any) -> bool:
    return all(hasattr(value, name) for name in ("url", "status", "headers", "body", "request"))


def response_row(place: str, response: Any, given_time: datetime | None) -> Row | Skipped:
    def header(name: str) -> str:
        return bytes(response.headers.get(name) or b"").decode("latin-1")

    flags, live_times = getattr(response, "flags", ()), _live_times(header("Date"), header("Age"), given_time)
    meta = response.request.meta if response.request else {}
    # Without the flag, the time is that of a cached redirect that led here.
    cached_at = meta.get("cache_timestamp") if "cached" in flags and not _is_revalidated(response.request) else None
    own = {str(key): value for key, value in meta.items() if isinstance(value, str | int | float)}
    content_type = header("Content-Type")
    if encoding := getattr(response, "encoding", None):
        content_type = f"{content_type.partition(';')[0] or 'text/html'}; charset={encoding}"
    cells = {
        "url": response.url,
        "request_url": next(iter(meta.get("redirect_urls") or ()), None),
        "final_url": response.urljoin(header("Location")) if 300 <= response.status < 400 else None,
        "http_status": response.status,
        "content_type": content_type,
        "fetched_at": cached_at or (None if given_time else next(iter(live_times), None)),
    }
    # A key such as `file` must not pass for a manifest's column.
    ours = find_columns([*cells, "html"], {})
    for key in (key for key in own if not _SCRAPYS_OWN.match(key)):
        is_free = key not in {*cells, "html"} and find_columns([*cells, "html", key], {}) == ours
        cells[key if is_free else f"meta_{key}"] = own[key]
    try:
        if "dataloss" in flags:
            raise EOFError
        body, fault = decoded(response.body, header("Content-Encoding")), None
    except READ_ERRORS as error:
        body, fault = b"", f"the body is {explained(error)}"
    page = Page(body, datetime.now(UTC), response.url, response.status, content_type, origin=place, failure=fault)
    if isinstance(item := page_or_skipped(page), Skipped) and item.reason == NOT_A_PAGE:
        return item
    fault = fault or (None if body or response.status != 200 else "the page is empty")
    if not cached_at:
        return Row(place, cells | {"html": body}, fault)
    row = CachedRow(place, cells | {"html": body}, fault)
    row.live_times = live_times
    return row


def _is_revalidated(request: Any) -> bool:
    """Then the server has just vouched for the cached body, so this is a new fetch."""
    return bool(request) and any(name in request.headers for name in ("If-None-Match", "If-Modified-Since"))


def _live_times(date: str, age: str, given: datetime | None) -> tuple[datetime, ...]:
    """What a response is dated by where it has no cache entry yet."""
    sent = None
    with suppress(ValueError, OverflowError):
        # A cache on the way may keep the origin's date, and then says how long it has.
        sent = not_in_future(parse_time(date) + timedelta(seconds=int(age or 0)))
    return tuple(filter(None, (given, sent)))
