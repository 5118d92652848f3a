"""The elements that might show each field, sure or not. The markup decides among them when selectors are learned."""

from collections.abc import Iterator
from functools import cache

from turbohtml import Element

from workbench.extraction.hints import hints_of
from workbench.extraction.unmarked.configured import without_label
from workbench.extraction.unmarked.prices import SURE, Price
from workbench.extraction.unmarked.region import is_struck, tidy
from workbench.extraction.unmarked.selectors import robust_selectors
from workbench.extraction.unmarked.showcase import Showcase
from workbench.extraction.unmarked.stock import parse_stock

Spot = tuple[str, Element, str]  # a field, an element, and what a selector for that element would read

_MOST_PRICES = 3
_WORTH_LEARNING = SURE - 4


def selector_table(showcase: Showcase) -> dict[str, dict[str, str]]:
    """Field, then selector, then the value that it finds."""
    table: dict[str, dict[str, str]] = {}
    selectors_of = cache(robust_selectors)
    for field, element, value in (*_text_spots(showcase), *_price_spots(showcase)):
        for selector in selectors_of(element):
            table.setdefault(field, {}).setdefault(selector, value)
    return table


def _text_spots(showcase: Showcase) -> Iterator[Spot]:
    yield "title", showcase.heading.element, showcase.heading.whole_text
    if (sku := showcase.labelled.get("sku")) and without_label(tidy(sku.element.text)) == sku.text:
        yield "sku", sku.element, sku.text
    statement = showcase.stock or next(iter(showcase.statements), None)
    if statement and statement.line and parse_stock(statement.element.text[:200]) == statement.availability:
        yield "availability", statement.element, statement.availability


def _price_spots(showcase: Showcase) -> Iterator[Spot]:
    candidates: dict[str, Price] = {}
    for price in showcase.prices:
        if len(candidates) < _MOST_PRICES and price.score >= _WORTH_LEARNING and not is_struck(price.element):
            candidates.setdefault(f"{price.value:f}", price)
    for rank, (amount, price) in enumerate(candidates.items()):
        boxes = _boxes_reading(showcase, price)
        # The outer box keeps its name when a sale changes what is inside it.
        for box in dict.fromkeys(boxes[:1] + boxes[-1:] if rank == 0 else boxes[:1]):
            yield "price", box, amount
            if price.amount.code and price.amount.code in box.text:
                yield "currency", box, price.amount.code


def _boxes_reading(showcase: Showcase, price: Price) -> list[Element]:
    """From the inside out, the elements that hold all the amount's digits and no amount before it but struck ones."""
    region = showcase.region
    whole = set(region.branch(region.element_at(price.amount.last_digit)))
    boxes: list[Element] = []
    for box in region.branch(price.element)[:5]:
        held = showcase.neighbours.amounts_in[box]
        if not all(is_struck(region.element_at(other.digits)) for other in held[: held.index(price.amount)]):
            break
        if box in whole and (not boxes or "price" in hints_of(box)):
            boxes.append(box)
    return [box for box in boxes if box.attr("class") or box.attr("id")] or boxes
