"""Which of a table's columns holds which fact about a page."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from workbench.corpus.tables import json_events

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
