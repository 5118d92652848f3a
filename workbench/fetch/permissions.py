"""What a site allows: the lines of its robots.txt that are meant for us, and what it reserves from mining.

Protego applies the lines, but forms and matches groups unlike RFC 9309."""

import json
import re
from collections.abc import Sequence

import turbohtml
from protego import Protego
from w3lib.encoding import html_to_unicode

from workbench.fetch.network import PRODUCT_TOKEN, Exchange
from workbench.model import limits

# With the misspellings that Protego forgives.
_AGENT = re.compile(r"\s*user[- ]?agent\b[\s:]*([^#]*)", re.IGNORECASE)
_RULE = re.compile(r"\s*(allow|di[as]+l+[ao]w)\b", re.IGNORECASE)
_SITEMAP = re.compile(r"\s*site-?maps?\b", re.IGNORECASE)
_RATE = re.compile(r"\s*(crawl[- ]delay|request[- ]rate)\b", re.IGNORECASE)
_NAMES = {
    PRODUCT_TOKEN: re.compile(rf"(?<![\w-]){PRODUCT_TOKEN}(?![\w-])", re.IGNORECASE),
    "*": re.compile(r"^\*(?!\S)"),
}

_TDM_NAME = "tdm-reservation"
_TDM_VALUES = {"1": True, "0": False}
Reservation = tuple[Protego, bool]


def parse_robots(text: str) -> Protego:
    """Only a rule ends a group's list of names. A rate, which the RFC does not know, is for the names just above it."""
    groups: dict[str, list[str]] = {}
    sitemaps = []
    ruled: set[str] = set()
    paced: set[str] = set()
    has_rule = has_rate = False
    for line in text.splitlines():
        if agent := _AGENT.match(line):
            names = {name for name, pattern in _NAMES.items() if pattern.search(agent[1])}
            ruled = names if has_rule else ruled | names
            paced = names if has_rule or has_rate else paced | names
            has_rule = has_rate = False
            groups = {name: [] for name in names} | groups
        elif _SITEMAP.match(line):
            sitemaps.append(line)
        elif (is_rule := bool(_RULE.match(line))) or _RATE.match(line):
            has_rule, has_rate = has_rule or is_rule, has_rate or not is_rule
            for name in ruled if is_rule else paced:
                groups[name].append(line)
    return Protego.parse("\n".join(["User-agent: *", *groups.get(PRODUCT_TOKEN, groups.get("*", [])), *sitemaps]))


def crawl_delay(rules: Protego) -> float:
    rate = rules.request_rate(PRODUCT_TOKEN)
    return max(rules.crawl_delay(PRODUCT_TOKEN) or 0, rate.seconds / rate.requests if rate and rate.requests else 0)


def parse_reservations(body: bytes) -> list[Reservation]:
    """By the W3C's TDM Reservation Protocol, with which a site reserves its text-and-data-mining rights."""
    try:
        entries = json.loads(body)
    except (ValueError, RecursionError):
        return []
    return [
        # A location is a robots.txt pattern.
        (
            Protego.parse(f"User-agent: *\nDisallow: {entry['location']}"),
            _TDM_VALUES.get(str(entry.get(_TDM_NAME)), False),
        )
        for entry in (entries if isinstance(entries, list) else [entries])
        if isinstance(entry, dict) and isinstance(entry.get("location"), str)
    ]


def site_reserves(rules: Sequence[Reservation], url: str) -> bool:
    """
    >>> stated = b'[{"location": "/free/*", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]'
    >>> rules = parse_reservations(stated)
    >>> site_reserves(rules, "https://shop.example/free/1"), site_reserves(rules, "https://shop.example/p/1")
    (False, True)
    """
    return next((reserved for location, reserved in rules if not location.can_fetch(url, "*")), False)


def response_reserves(exchange: Exchange) -> bool:
    """The page's `<meta>` overrides the header."""
    stated = exchange.headers.get_list(_TDM_NAME, split_commas=True)
    if _TDM_NAME.encode() in exchange.body.lower() and exchange.body.count(b"<") <= limits.TAGS:
        tree = turbohtml.parse(html_to_unicode(exchange.headers.get("content-type"), exchange.body)[1])
        stated += [str(meta.attrs.get("content")) for meta in tree.select(f'meta[name="{_TDM_NAME}" i]')]
    return next((_TDM_VALUES[value.strip()] for value in reversed(stated) if value.strip() in _TDM_VALUES), False)
