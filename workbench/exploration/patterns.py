"""A regular expression that tells a site's product URLs from its others."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urlsplit

from workbench.urls import PRODUCT_STEP

# The pages are known to be products, so vaguer words count here too.
_PRODUCT_STEP = re.compile(
    rf"{PRODUCT_STEP}|pd|pdp|ip|itm|items|listings?|details?|goods|prod|artikel|articulo|tovar|urun", re.IGNORECASE
)
_LOCALE = re.compile(r"[a-z]{2}([-_][a-z]{2,4})?", re.IGNORECASE)
_ENOUGH_FOR_ANY_STEP = 5  # fewer products may share a step only because they share a category
_STRAY_LINKS = 0.1  # menus feature a few products too


def product_url_pattern(products: Sequence[str], others: Sequence[str], menu_links: Sequence[str] = ()) -> str | None:
    r"""The first pattern that fits every product, no other page, and few of the links in the site's menus.

    >>> product_url_pattern(["https://a.example/en/products/mug", "https://a.example/products/jug"], [])
    '/products/[^/?]'
    >>> product_url_pattern(["https://a.example/mug-1234.html", "https://a.example/tea/jug-98765.html"], [])
    '-\\d{4,}\\.html(\\?|$)'
    >>> product_url_pattern(["https://a.example/tea/mug", "https://a.example/tea/jug"], [])
    """
    if len(set(products)) < 2:
        return None
    for pattern in _candidates(products):
        fits = re.compile(pattern).search
        strays = sum(bool(fits(url)) for url in menu_links)
        if all(map(fits, products)) and not any(map(fits, others)) and strays <= _STRAY_LINKS * len(menu_links):
            return pattern
    return None


def _candidates(products: Sequence[str]) -> Iterator[str]:
    """The most telling first."""
    first = urlsplit(products[0])
    *folders, last = first.path.strip("/").split("/")
    yield from (f"/{_escaped(step)}/[^/?]" for step in folders if _PRODUCT_STEP.fullmatch(step))
    if last == "p":
        yield r"/p/?(\?|$)"
    # A long number is an identifier. The least length that is asked for is one that most shops' oldest products have.
    for digits in (4, 3):
        if ending := re.search(rf"([-_/][A-Za-z]{{1,2}}[-_]?|[-_/])\d{{{digits},}}(\.[a-z]{{3,5}})?/?$", first.path):
            yield rf"{_escaped(ending[1])}\d{{{digits},}}{_escaped(ending[2] or '') or '/?'}(\?|$)"
    for key, _ in parse_qsl(first.query):
        if re.search(r"id$|sku|code|product|item", key, re.IGNORECASE):
            yield rf"{_escaped(last)}/?\?(.*&)?{_escaped(key)}="
    if len(products) >= _ENOUGH_FOR_ANY_STEP:
        yield from (f"/{_escaped(step)}/[^/?]" for step in folders if not _LOCALE.fullmatch(step))


def _escaped(text: str) -> str:
    return re.escape(text).replace(r"\-", "-")
