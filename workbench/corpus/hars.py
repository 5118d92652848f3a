"""HTTP Archives, as a browser's developer tools save them."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench import limits
from workbench.corpus.files import File
from workbench.corpus.options import ReadOptions
from workbench.corpus.responses import NO_CONTENT, NOT_A_PAGE, as_utf8, skip_reason, sorted_out
from workbench.corpus.tables import json_items
from workbench.corpus.times import parse_time
from workbench.errors import OverLimit
from workbench.page import Page, Skipped
from workbench.urls import is_web_url

_NO_BODY = "body not saved"


def har_pages(file: File, options: ReadOptions) -> Iterator[Page | Skipped]:
    row = None
    for row in json_items(file, "log.entries.item"):
        blank = options.blank_page(file, row.place)
        try:
            yield replace(blank, failure=f"{row.place}: {row.fault}") if row.fault else _page(blank, row.values)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else error
            yield replace(blank, failure=f"{row.place}: not a HAR entry ({cause})")
    if row is None:
        yield Skipped(file.origin, "HAR file with no entries")


def _page(blank: Page, entry: dict[str, Any]) -> Page | Skipped:
    request, response = entry["request"], entry["response"]
    content = response.get("content") or {}
    headers = {header["name"].lower(): header["value"] for header in response.get("headers") or ()}
    status = int(response["status"])
    page = replace(
        blank,
        url=request["url"],
        # A browser saves the body that it had in its cache with a 304.
        status=200 if status == 304 and content.get("text") else status,
        content_type=headers.get("content-type") or content.get("mimeType"),
    )
    if entry.get("startedDateTime"):
        page = replace(page, fetched_at=parse_time(entry["startedDateTime"]), time_source="source")
    if reason := _side_request(entry, page) or skip_reason(page):
        return Skipped(page.origin, reason, page.url)
    if not content.get("text") and status < 400:
        return Skipped(page.origin, _NO_BODY, page.url)
    return sorted_out(_with_body(page, content))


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
    try:
        limits.enforce(len(page.body), limits.PAGE_BYTES, "bytes")
    except OverLimit as error:
        return replace(page, body=b"", failure=str(error))
    return page
