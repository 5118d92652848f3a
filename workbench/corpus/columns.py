"""Which of a table's columns holds which fact about a page, and a row's cells as plain values."""

import json
import math
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

from workbench.corpus.tables import json_events
from workbench.output import cell_text

# In order of preference, without letter case or punctuation.
_USUAL_NAMES = {
    "url": "url pageurl producturl sourceurl requesturl requestedurl finalurl responseurl loadedurl link productlink "
    "uri href loc urls links address",
    # These two change what a row's `url` means, so they have only names that can mean nothing else.
    "request_url": "requesturl requestedurl urlrequested redirectedfrom redirecturls redirectchain",
    "final_url": "finalurl urlfinal responseurl loadedurl effectiveurl urleffective redirectedto",
    "file": "file htmlfile htmlpath filepath filename localpath savedas path",
    "html": "html rawhtml pagehtml browserhtml htmlcontent htmlbody pagesource responsebody responsetext body "
    "pagecontent content text",
    "fetched_at": "fetchedat fetchtime fetchdate fetched crawledat crawltime crawldate scrapedat scrapetime scrapedate "
    "fetchedon crawledon scrapedon downloadedat retrievedat capturedat timestamp ts datetime date time",
    "status": "httpstatus statuscode httpstatuscode responsestatus responsecode httpcode status",
    "content_type": "contenttype mimetype mediatype mime",
    "json-ld": "jsonld",
    "microdata": "microdata",
    "opengraph": "opengraph",
    "rdfa": "rdfa",
}
FIELDS = tuple(_USUAL_NAMES)
SYNTAXES = ("json-ld", "microdata", "opengraph", "rdfa")  # the columns of extruct's output

Columns = Mapping[str, str]  # field to the table's own name for it

PAGE_KEYS = {"@context", "@type", "@graph", "handle", "variants"}

_EXTRA_CHARACTERS = 10_000  # more is a second copy of the page, or a picture, which must not outlast its blocks
_TOO_LONG = f"[over {_EXTRA_CHARACTERS:,} characters]"
_EMPTY = {"", "-", "null", "none", "nan", "nat", "n/a", "na", "#n/a", "<na>", "\\n"}


def find_columns(names: Iterable[str], chosen: Columns) -> Columns:
    """The columns that the user chose, and for the other fields those with a usual name.

    >>> find_columns(["Link", "Body", "when"], {"fetched_at": "When"})
    {'url': 'Link', 'html': 'Body', 'fetched_at': 'when'}
    """
    return _found(tuple(names), tuple(chosen.items()))


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """
    >>> plain_name(" Fetched-At "), plain_name("Fetched at (UTC)")
    ('fetchedat', 'fetchedat')
    """
    return re.sub(r"\(.*\)|[\W_]", "", name).casefold()


@lru_cache(maxsize=256)
def _found(names: tuple[str, ...], choices: tuple[tuple[str, str], ...]) -> Columns:
    chosen = {field: plain_name(name) for field, name in choices}
    present = {plain_name(name): name for name in reversed(names) if plain_name(name)}
    found = {}
    for field, usual in _USUAL_NAMES.items():
        free = [name for name in usual.split() if name not in chosen.values()]
        if name := next((name for name in ([chosen[field]] if field in chosen else free) if name in present), None):
            found[field] = present[name]
    if "url" in chosen and "request_url" not in chosen:
        found.pop("request_url", None)
    # Beside a column that plainly holds the page, `text` is a description and `path` a part of the URL.
    whole = {"file", "html"} & found.keys()
    certain = {field for field in whole if field in chosen or is_plainly(field, found[field])}
    if certain or plain_name(found.get("html", "")).endswith(("body", "source")):
        unused = {*SYNTAXES, *(whole - certain if certain else ())}
    else:
        unused = whole if holds_markup(found) else set()
    return {field: name for field, name in found.items() if field not in unused}


def is_plainly(field: str, name: str) -> bool:
    return field in plain_name(name)


def holds_pages(columns: Columns) -> bool:
    return "file" in columns or "html" in columns or holds_markup(columns)


def holds_markup(columns: Mapping[str, object]) -> bool:
    return any(syntax in columns for syntax in SYNTAXES)


def wrapped_rows(head: bytes, chosen: Columns) -> str | None:
    """Where the rows are, for ijson, if an object wraps them as in `{"pages": [...]}`."""
    with suppress(ValueError):
        for prefix, event, key in json_events(head, buffer_size=512):
            if event == "map_key" and prefix.endswith(".item") and not prefix.startswith("item."):
                columns = find_columns([key], chosen)
                if holds_pages(columns) and (key in chosen.values() or plain_name(key) in {"html", "body", "file"}):
                    return prefix
    return None


def first_keys(head: bytes) -> list[str]:
    keys = []
    with suppress(ValueError):
        for prefix, event, value in json_events(head, buffer_size=512):
            if prefix in {"", "item"} and event == "end_map":
                break
            if prefix in {"", "item"} and event == "map_key":
                keys.append(value)
                if value in PAGE_KEYS:
                    break
    return keys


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


def _is_filled(value: Any) -> bool:
    if isinstance(value, str | bytes) and len(value) > 20:
        return not value.isspace()
    if isinstance(value, list | dict | bytes):
        return bool(value)
    return str(value).strip().lower() not in _EMPTY
