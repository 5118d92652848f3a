"""What the cells of one manifest row say. A cell that makes no sense raises ValueError."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workbench import limits
from workbench.corpus.files import File
from workbench.corpus.manifests.columns import Columns
from workbench.corpus.responses import SavedPage, as_utf8, skip_reason
from workbench.corpus.shards import Entry
from workbench.corpus.streams import decoded
from workbench.page import Page, Skipped

_EMPTY = {"", "-", "null", "none", "nan", "nat", "n/a", "na", "#n/a", "<na>", "\\n"}


def filled_cells(values: dict[str, Any], columns: Columns) -> dict[str, Any]:
    cells = {field: values[name] for field, name in columns.items()}
    # Scrapy's item loaders leave each value in a list.
    cells |= {field: cell[0] for field, cell in cells.items() if isinstance(cell, list) and len(cell) == 1}
    return {field: cell for field, cell in cells.items() if _is_filled(cell)}


def row_entry(blank: Page, cells: dict[str, Any], file: File | None) -> Entry:
    status = http_status(cells.get("status"))
    content_type = cell_string(cells["content_type"]).strip() if "content_type" in cells else None
    is_from_cache = status == 304 and (file or "html" in cells)
    page = replace(blank, status=200 if is_from_cache else status, content_type=content_type)
    if reason := skip_reason(page):
        return Skipped(page.origin, reason, page.url)
    if "html" in cells:
        return _with_html(page, cells["html"])
    if file:
        cell_string(cells["file"])
        return SavedPage(page, file)
    if (status or 0) < 400:
        raise ValueError("neither a file nor HTML is given")
    return page


def _with_html(page: Page, html: Any) -> Page:
    if isinstance(html, bytes):
        page = replace(page, body=decoded(html, "gzip"))
    else:
        page = replace(page, body=cell_string(html).encode(), content_type=as_utf8(page.content_type))
    limits.enforce(len(page.body), limits.PAGE_BYTES, "bytes")
    if not re.search(rb"[<{]", page.body) and (page.status or 0) < 400:
        start = page.body[:40].decode(errors="replace")
        raise ValueError(f"{start!r} is not HTML; name the right column with --column")
    return page


def http_status(value: Any) -> int | None:
    """A column named `status` may also hold a crawler's own words, which say nothing of HTTP.

    >>> [http_status(value) for value in (404, "404.0", "4.04E+02", "HTTP 404 Not Found", "ok", 0)]
    [404, 404, 404, 404, None, None]
    """
    with suppress(ValueError, OverflowError):
        value = int(float(str(value)))
    match = re.search(r"\b[1-9]\d\d\b", str(value))
    return int(match[0]) if match else None


def _is_filled(value: Any) -> bool:
    if isinstance(value, str | bytes) and len(value) > 20:
        return not value.isspace()
    return value not in (b"", []) and str(value).strip().lower() not in _EMPTY


def cell_string(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{str(value)[:40]!r} should be text")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError("text that is not UTF-8; save the file as UTF-8") from None
    return value
