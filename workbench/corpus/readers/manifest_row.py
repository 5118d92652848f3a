"""What the cells of one manifest row say. A cell that makes no sense raises ValueError."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

from workbench.corpus.columns import SYNTAXES, Columns, holds_markup
from workbench.corpus.files import File
from workbench.corpus.options import web_address
from workbench.corpus.readers import Entry
from workbench.corpus.readers.extruct_output import markup_body, parsed_cell
from workbench.corpus.readers.page import SavedPage
from workbench.corpus.redirects import dead_end
from workbench.corpus.responses import REDIRECT, as_utf8, is_redirect, skip_reason
from workbench.corpus.streams import READ_ERRORS, decoded
from workbench.model import limits
from workbench.model.page import MARKUP_ONLY, Page, Skipped
from workbench.model.product_urls import is_home, is_wall
from workbench.model.urls import absolute_url, is_web_url
from workbench.output import cell_text

_NOTICE_BYTES = 1000
_EXTRA_CHARACTERS = 10_000  # more is a second copy of the page, or a picture, which must not outlast its blocks
_TOO_LONG = f"[over {_EXTRA_CHARACTERS:,} characters]"
_CONTENT = re.compile(rb"ld\+json|itemscope|<meta property|price", re.IGNORECASE)  # which a redirect's notice lacks
_EMPTY = {"", "-", "null", "none", "nan", "nat", "n/a", "na", "#n/a", "<na>", "\\n"}


def row_entry(blank: Page, cells: dict[str, Any], file: File | None, is_saved: Callable[[str], bool]) -> Entry:
    """`is_saved` tells whether another row has a URL's page."""
    status = http_status(cells.get("status"))
    content_type = _cell_string(cells["content_type"]).strip() if "content_type" in cells else None
    is_from_cache = status == 304 and (file or "html" in cells or holds_markup(cells))
    page = replace(blank, status=200 if is_from_cache else status, content_type=content_type)
    if is_redirect(status):
        body = _text(cells["html"]) if "html" in cells else _content(file)
        has_markup = any(cells.get(syntax) for syntax in SYNTAXES)
        # Where another row has the page, it counts there; but a wall's row stands for no product.
        if is_saved(page.served_url or "") and not (is_home(page.final_url) or is_wall(page.final_url)):
            return Skipped(page.origin, REDIRECT, page.url)
        if len(body) < _NOTICE_BYTES and not _CONTENT.search(body) and not has_markup:
            return dead_end(page, page.final_url)
        page = replace(page, status=None)  # the first answer's status, with the last one's body
    if reason := skip_reason(page):
        return Skipped(page.origin, reason, page.url)
    if "html" in cells:
        return _with_html(page, cells["html"])
    if file:
        _cell_string(cells["file"])
        return SavedPage(page, file)
    if holds_markup(cells):
        if not page.url:
            raise ValueError("no URL is given")
        return replace(page, body=markup_body(cells), content_type=MARKUP_ONLY)
    if (status or 0) < 400:
        raise ValueError("neither a file nor HTML is given")
    return page


def row_urls(cells: dict[str, Any]) -> tuple[str | None, str | None]:
    """The URL that was asked for, and where it ended. `url` is whichever of the two has no column of its own.

    >>> row_urls({"url": "https://c.example/", "request_url": "['http://a.example/1,2', 'https://b.example/']"})
    ('http://a.example/1,2', 'https://c.example/')
    """
    url = web_address(_cell_string(cells["url"])) if "url" in cells else None
    first = re.split(r"""['"]?[,;|\s]+['"]?https?://|['"]\]$""", str(cells.get("request_url", "")).lstrip("['\" "))[0]
    asked, final = first if is_web_url(first) else url, str(cells.get("final_url", "")).strip()
    # A column named `location` may as well hold a town.
    final = absolute_url(final, asked) if final.startswith("/") else final
    return asked, final if is_web_url(final) else url


def filled_cells(values: dict[str, Any], columns: Columns) -> dict[str, Any]:
    cells = {field: values[name] for field, name in columns.items()}
    # An empty list is a page without that syntax, and a list of one is no loader's.
    markup = {syntax: cells.pop(syntax) for syntax in SYNTAXES if syntax in cells}
    markup = {syntax: cell for syntax, cell in markup.items() if cell == [] or _is_filled(cell)}
    # Scrapy's item loaders leave each value in a list.
    cells = {field: cell[0] if isinstance(cell, list) and len(cell) == 1 else cell for field, cell in cells.items()}
    cells |= {"file": os.fspath(cells["file"])} if isinstance(cells.get("file"), os.PathLike) else {}
    cells |= {field: _as_json(cell) for field, cell in cells.items() if isinstance(cell, bytes) and field != "html"}
    return markup | {field: cell for field, cell in cells.items() if _is_filled(cell)}


def own_cells(values: dict[str, Any], columns: Columns) -> dict[str, str]:
    """The columns that are not ours, as text that is the same from any format. A crawler's word for a status is one."""
    ours = {name for field, name in columns.items() if field != "status" or http_status(values[name])}
    theirs = ((name.strip(), cell) for name, cell in values.items() if name not in ours)
    texts = ((name, _own_text(cell)) for name, cell in theirs if name and not _is_extructs(name, cell))
    return {name: text if len(text) <= _EXTRA_CHARACTERS else _TOO_LONG for name, text in texts if text}


def http_status(value: Any) -> int | None:
    """A column named `status` may also hold a crawler's own words, which say nothing of HTTP.

    >>> [http_status(value) for value in (404, "404.0", "4.04E+02", "HTTP 404 Not Found", "ok", 0)]
    [404, 404, 404, 404, None, None]
    """
    with suppress(ValueError, OverflowError):
        value = int(float(str(value)))
    match = re.search(r"\b[1-9]\d\d\b", str(value))
    return int(match[0]) if match else None


def plain_value(value: Any) -> Any:
    """Without the types of NumPy and pandas, and with None for each of their ways to hold nothing."""
    if type(value).__name__ == "datetime64":  # in nanoseconds, it would become a number
        value = value.astype("datetime64[us]")
    value = bytes(value) if isinstance(value, bytearray | memoryview) else value
    value = value.tolist() if hasattr(value, "tolist") else value
    is_nothing = type(value).__name__ in {"NAType", "NaTType"} or (isinstance(value, float) and math.isnan(value))
    return None if is_nothing else value


def _own_text(cell: Any) -> str:
    if isinstance(cell, float | Decimal):  # a spreadsheet, and a DataFrame's column with a gap, hold 7 as 7.0
        return re.sub(r"\.0+$|^(?i:nan)$", "", f"{Decimal(str(cell)):f}" if abs(float(cell)) < 1e30 else str(cell))
    try:
        value = _as_json(cell)
        return (
            value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
        )
    except (ValueError, RecursionError):  # it holds itself, or a number of thousands of digits
        return _TOO_LONG


def _as_json(value: Any) -> Any:
    """Bytes become text, as in Scrapy's headers, so that the secrets among them can be found."""
    value = plain_value(value)
    if isinstance(value, Mapping):
        return {str(_as_json(key)): _as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if isinstance(value, int | float | None) else cell_text(value)


def _is_extructs(name: str, cell: Any) -> bool:
    is_list = isinstance(cell, list) or (isinstance(cell, str) and cell.startswith("["))
    return is_list and name in {*SYNTAXES, "microformat", "dublincore"}


def _text(html: Any) -> bytes:
    return html if isinstance(html, bytes) else str(html).encode(errors="replace")


def _content(file: File | None) -> bytes:
    with suppress(*READ_ERRORS):
        return file.read() if file else b""
    return b""


def _with_html(page: Page, html: Any) -> Page:
    if isinstance(html, str) and html.startswith(("b'", 'b"')):  # pandas writes bytes so, in CSV and in Excel
        with suppress(SyntaxError, ValueError):
            html = parsed_cell(html)
    if isinstance(html, bytes):
        page = replace(page, body=decoded(html, "gzip"))
    else:
        page = replace(page, body=_cell_string(html).encode(), content_type=as_utf8(page.content_type))
    limits.enforce(len(page.body), limits.PAGE_BYTES, "bytes")
    if not re.search(rb"[<{]", page.body) and (page.status or 0) < 400:
        start = page.body[:40].decode(errors="replace")
        raise ValueError(f"{start!r} is not HTML; name the right column with --column")
    return page


def _is_filled(value: Any) -> bool:
    if isinstance(value, str | bytes) and len(value) > 20:
        return not value.isspace()
    if isinstance(value, list | dict | bytes):
        return bool(value)
    return str(value).strip().lower() not in _EMPTY


def _cell_string(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{str(value)[:40]!r} should be text")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError("text that is not UTF-8; save the file as UTF-8") from None
    return value
