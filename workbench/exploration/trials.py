"""Where a value stands on a page, and what a selector finds on each of the others."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import cast

from turbohtml import Element

from workbench.codes import SOLD_OUT, Field
from workbench.evidence import Value
from workbench.exploration.selection import ExploredPage
from workbench.extraction.amounts import possible_amounts
from workbench.extraction.document import Document
from workbench.extraction.merge.validation import Invalid, checked_stock
from workbench.extraction.text import same_name
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.configured import read_configured
from workbench.extraction.unmarked.region import region_around, tidy
from workbench.settings import Site

_UNSHOWN = {"script", "style", "noscript", "template", "head"}
_SHORT = 200  # characters of an element that shows a value, rather than contains it somewhere


class Wanted:
    """A value as a user typed it. An amount matches however it is written.

    >>> [Wanted("71,91").is_in(text) for text in ("71.91", "€ 71.910", "171,91", "only 71,91 €")]
    [True, True, False, True]
    """

    def __init__(self, text: str) -> None:
        self.text = tidy(text)
        is_number = len(re.findall(r"[^\W\d]", self.text)) <= 3 and not re.search(r"[^\W\d]-?\d", self.text)
        self.amounts = set(possible_amounts(Value(self.text, ""))) if is_number else set()
        self._occurs = re.compile(rf"(?<![^\W_])(?<!\d[.,]){re.escape(self.text)}(?![^\W_]|[.,]\d)", re.IGNORECASE)
        self._clues = [str(abs(int(amount))) for amount in self.amounts] or [_squashed(self.text)]

    def is_in(self, text: str) -> bool:
        return self.may_be_in(text) and bool(
            self._occurs.search(tidy(text)) or self.amounts.intersection(possible_amounts(Value(text.strip(), "")))
        )

    def is_in_cents(self, text: str) -> bool:
        has_cents = bool(re.search(r"[.,]\d\d?\b", self.text))
        return has_cents and text.isdecimal() and len(text) < 15 and Decimal(text) / 100 in self.amounts

    def may_be_in(self, text: str) -> bool:
        squashed = _squashed(text)
        return any(clue in squashed for clue in self._clues)

    def is_shown_by(self, element: Element) -> bool:
        """A price may be split over elements, as in 71<sup>91</sup>."""
        if self.is_in(element.text):
            return True
        return bool(self.amounts) and any(
            found.value in self.amounts for found in find_amounts(region_around(element, 0, 0))
        )


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def elements_showing(document: Document, wanted: Wanted) -> list[Element]:
    """The innermost elements whose text has the value, in the page's order."""

    def inside(element: Element) -> list[Element]:
        if element.tag in _UNSHOWN or not wanted.may_be_in(text := element.text):
            return []
        children = [child for child in element.children if isinstance(child, Element)]
        found = []
        for child in children:
            found += inside(child)
        is_small = not children or len(tidy(text)) <= _SHORT
        return found or (
            [element] if is_small and not element.select_one("script") and wanted.is_shown_by(element) else []
        )

    return inside(document.tree.root) if document.tree.root else []


def attribute_selectors(document: Document, wanted: Wanted) -> Iterator[tuple[Element, str]]:
    """Selectors for the `content`, `value` and `data-` attributes that hold the value."""
    for element in document.tree.select("*"):
        for name in element.attrs:
            is_data = re.fullmatch(r"content|value|data-[a-z-]+", name)
            if is_data and len(text := element.attr(name) or "") <= _SHORT and wanted.is_in(text):
                names = ((key, element.attr(key) or "") for key in ("property", "itemprop", "name", "id"))
                own = next(
                    (f'[{key}="{value}"]' for key, value in names if re.fullmatch(r"[A-Za-z:_.-]+", value)), None
                )
                yield element, f"{own or f'[{name}]'}::attr({name})"


def selected_value(page: ExploredPage, field: str, selector: str) -> str | None:
    """What an ingest would read with the selector. Of a stored page, only what was noted at the time is known."""
    if page.document is None:
        return page.evidence.display.spots.get(field, {}).get(selector)
    site = Site(
        selectors={cast(Field, field): [selector]}, decimal_mark=page.site.decimal_mark, currency=page.site.currency
    )
    reading = read_configured(page.document, site)
    if reading is None:
        return None
    value = reading.fields.get(field) or getattr(reading.offers[0], field)
    return str(value.raw)


def agrees(page: ExploredPage, field: str, found: str) -> bool | None:
    """Whether this is the page's own value of the field. None where the record has none to compare with."""
    record = page.record
    known = getattr(record, field, None)
    if known is None:
        return None
    if field == "price":
        prices = [known, record.displayed_price, *(variant.price for variant in page.records)]
        return not {Decimal(price) for price in prices if price}.isdisjoint(possible_amounts(Value(found, "")))
    if field == "availability":
        try:
            return (checked_stock(Value(found, ""), page.site) in SOLD_OUT) == (known in SOLD_OUT)
        except Invalid:
            return False
    return same_name(str(known), found)
