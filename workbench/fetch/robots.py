"""Which lines of a robots.txt are meant for us. Protego applies them, but forms and matches groups unlike RFC 9309."""

import re

from protego import Protego

from workbench.fetch.network import PRODUCT_TOKEN

# With the misspellings that Protego forgives.
_AGENT = re.compile(r"\s*user[- ]?agent\b[\s:]*([^#]*)", re.IGNORECASE)
_RULE = re.compile(r"\s*(allow|di[as]+l+[ao]w)\b", re.IGNORECASE)
_SITEMAP = re.compile(r"\s*site-?maps?\b", re.IGNORECASE)
_RATE = re.compile(r"\s*(crawl[- ]delay|request[- ]rate)\b", re.IGNORECASE)
_NAMES = {
    PRODUCT_TOKEN: re.compile(rf"(?<![\w-]){PRODUCT_TOKEN}(?![\w-])", re.IGNORECASE),
    "*": re.compile(r"^\*(?!\S)"),
}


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
