"""The W3C's TDM Reservation Protocol, by which a site reserves its text-and-data-mining rights."""

import json
from collections.abc import Sequence

import turbohtml
from protego import Protego
from w3lib.encoding import html_to_unicode

from workbench import limits
from workbench.corpus.fetching.outcomes import Exchange

RESERVED = "text and data mining is reserved"
UNKNOWN = "tdmrep.json could not be read, so mining may be reserved"
WELL_KNOWN_PATH = "/.well-known/tdmrep.json"
_NAME = "tdm-reservation"
_VALUES = {"1": True, "0": False}

Rule = tuple[Protego, bool]


def site_rules(body: bytes) -> list[Rule]:
    try:
        entries = json.loads(body)
    except (ValueError, RecursionError):
        return []
    return [
        # A location is a robots.txt pattern.
        (Protego.parse(f"User-agent: *\nDisallow: {entry['location']}"), _VALUES.get(str(entry.get(_NAME)), False))
        for entry in (entries if isinstance(entries, list) else [entries])
        if isinstance(entry, dict) and isinstance(entry.get("location"), str)
    ]


def site_reserves(rules: Sequence[Rule], url: str) -> bool:
    """
    >>> rules = site_rules(b'[{"location": "/free/*", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]')
    >>> site_reserves(rules, "https://shop.example/free/1"), site_reserves(rules, "https://shop.example/p/1")
    (False, True)
    """
    return next((reserved for location, reserved in rules if not location.can_fetch(url, "*")), False)


def response_reserves(exchange: Exchange) -> bool:
    """The page's `<meta>` overrides the header."""
    stated = exchange.headers.get_list(_NAME, split_commas=True)
    if _NAME.encode() in exchange.body.lower() and exchange.body.count(b"<") <= limits.TAGS:
        tree = turbohtml.parse(html_to_unicode(exchange.headers.get("content-type"), exchange.body)[1])
        stated += [str(meta.attrs.get("content")) for meta in tree.select(f'meta[name="{_NAME}" i]')]
    return next((_VALUES[value.strip()] for value in reversed(stated) if value.strip() in _VALUES), False)
