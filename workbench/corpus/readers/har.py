"""HTTP Archives, as a browser's developer tools save them."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workbench.corpus.files import File
from workbench.corpus.readers import ReadOptions, Run
from workbench.corpus.responses import (
    NO_CONTENT,
    NOT_A_PAGE,
    RedirectChains,
    Redirected,
    as_utf8,
    page_or_skipped,
    pages_for,
    skip_reason,
)
from workbench.corpus.streams import READ_ERRORS, explained
from workbench.corpus.tables import Row, json_items
from workbench.corpus.times import parse_time
from workbench.errors import SourceError
from workbench.model import limits
from workbench.model.page import Page, Skipped
from workbench.model.urls import is_web_url

_NO_BODY = "body not saved"
_ENTRIES = "log.entries.item"
_MALFORMED = (KeyError, TypeError, AttributeError, ValueError)


def read_har(file: File, run: Run) -> Iterator[Page | Skipped]:
    options = run.options
    row, redirected = None, _redirected(file, options)
    for number, row in enumerate(json_items(file, _ENTRIES)):
        blank = options.blank_page(file, row.place)
        try:
            if row.fault:
                yield replace(blank, failure=f"{row.place}: {row.fault}")
            else:
                blank = _blank(file, options, row)
                yield from pages_for(
                    _page(blank, row.values, _attachment(row.values, file, run)), blank, redirected.get(number)
                )
        except _MALFORMED as error:
            cause = f"no {error}" if isinstance(error, KeyError) else error
            yield replace(blank, failure=f"{row.place}: not a HAR entry ({cause})")
    if row is None:
        yield Skipped(file.origin, "HAR file with no entries")


def _redirected(file: File, options: ReadOptions) -> dict[int, Redirected]:
    chains = RedirectChains()
    with suppress(SourceError, *READ_ERRORS):  # faults are reported when the entries are read as pages
        for number, row in enumerate(json_items(file, _ENTRIES)):
            with suppress(*_MALFORMED):
                request, response = row.values["request"], row.values["response"]
                kind = row.values.get("_resourceType") or _headers(request).get("sec-fetch-dest") or "document"
                location = response.get("redirectURL") or _headers(response).get("location")
                # A tracker's or a form's redirect asks for no page.
                if not location or (kind == "document" and request.get("method", "GET") == "GET"):
                    page = _blank(file, options, row)
                    chains.add("", number, request["url"], page.fetched_at, page.status, location)
    return chains.redirected()[""]


def _headers(message: dict[str, Any]) -> dict[str, str]:
    return {header["name"].lower(): header["value"] for header in message.get("headers") or ()}


def _blank(file: File, options: ReadOptions, row: Row) -> Page:
    request, response, started = row.values["request"], row.values["response"], row.values.get("startedDateTime")
    content, status = response.get("content") or {}, int(response["status"])
    return replace(
        options.blank_page(file, row.place, request["url"], parse_time(started) if started else None),
        # A browser saves the body that it had in its cache with a 304.
        status=200 if status == 304 and (content.get("text") or content.get("_file")) else status,
        content_type=_headers(response).get("content-type") or content.get("mimeType"),
    )


def _attachment(entry: dict[str, Any], har: File, run: Run) -> File | None:
    """Playwright keeps bodies in files beside the HAR. Locating one also keeps it from being read as a page."""
    names = (
        part.get("_file") for part in (entry["request"].get("postData") or {}, entry["response"].get("content") or {})
    )
    return [name and run.locate(har, f"./{name}") for name in names][-1] or None


def _page(page: Page, entry: dict[str, Any], attachment: File | None) -> Page | Skipped:
    content = entry["response"].get("content") or {}
    if reason := _side_request(entry, page) or skip_reason(page):
        return Skipped(page.origin, reason, page.url)
    if not attachment and not content.get("text") and (page.status or 0) < 400:
        return Skipped(page.origin, _NO_BODY, page.url)
    try:
        page = replace(page, body=attachment.read()) if attachment else _with_body(page, content)
    except READ_ERRORS as error:
        page = replace(page, failure=f"{attachment.origin}: {explained(error)}" if attachment else explained(error))
    return page_or_skipped(page)


def _side_request(entry: dict[str, Any], page: Page) -> str | None:
    if entry["request"].get("method") in {"HEAD", "OPTIONS"} or (page.status or 0) <= 0:
        return NO_CONTENT
    # A tracker's error is not a failed page.
    is_side_error = (page.status or 0) >= 400 and entry.get("_resourceType", "document") != "document"
    return NOT_A_PAGE if is_side_error or not is_web_url(page.url) else None


def _with_body(page: Page, content: dict[str, Any]) -> Page:
    text = content.get("text") or ""
    if content.get("encoding") == "base64":
        page = replace(page, body=base64.b64decode(text))
    else:
        page = replace(page, body=text.encode(errors="replace"), content_type=as_utf8(page.content_type))
    limits.enforce(len(page.body), limits.PAGE_BYTES, "bytes")
    return page
