"""The `selector` source: a site's own CSS and XPath, tried in order until one gives a value."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node

from workbench.codes import Field
from workbench.evidence import Offer, Reading, Value
from workbench.extraction.amounts import PLAIN_DECIMAL, stated_code
from workbench.extraction.document import Document
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words.pages import ANY_LABEL
from workbench.extraction.unmarked.amounts import Amount, find_amounts
from workbench.extraction.unmarked.region import Region, is_struck, region_around, region_of_text, shown_text, tidy
from workbench.extraction.unmarked.stock import parse_status
from workbench.settings import Site, is_xpath, split_attribute
from workbench.urls import absolute_url

Match = Element | str

_MOST_MATCHES = 20
_VALUE_ATTRIBUTE = {"meta": "content", "input": "value", "img": "src", "link": "href"}


def read_configured(document: Document, site: Site) -> Reading | None:
    values: dict[str, Value] = {
        field: value
        for field, selectors in site.selectors.items()
        if (value := next(_values(document, site, field, selectors), None))
    }
    if not values:
        return None
    price, currency = values.pop("price", None), values.pop("currency", None)
    if price and not currency:  # a code that is written with the amount stays with it
        currency = next(_values(document, site, "currency", [price.pointer]), None)
    list_price, availability = values.pop("list_price", None), values.pop("availability", None)
    offer = Offer(price=price, list_price=list_price, currency=currency, availability=availability)
    return Reading("selector", fields=values, offers=[offer] if offer != Offer() else [])


def _values(document: Document, site: Site, field: Field, selectors: list[str]) -> Iterator[Value]:
    for selector in selectors:
        for match in islice(_matches(document, selector), _MOST_MATCHES):
            if field in ("price", "list_price"):
                yield from _amount_values(match, selector, site, struck=field == "list_price")
            elif text := _text_value(document, field, match):
                yield Value(text, selector)


def _matches(document: Document, selector: str) -> Iterator[Match]:
    if is_xpath(selector):
        result = document.tree.xpath(selector)
        for item in result if isinstance(result, list) else [result]:
            if isinstance(item, Element):
                yield _own_value(item)
            elif isinstance(item, Node | str):
                yield item if isinstance(item, str) else item.text
            elif isinstance(item, float):
                yield f"{item:.12g}"
        return
    css, attribute = split_attribute(selector)
    for element in document.tree.select(css):
        yield element.attr(attribute) or "" if attribute else _own_value(element)


def _own_value(element: Element) -> Match:
    attribute = _VALUE_ATTRIBUTE.get(element.tag)
    return element.attr(attribute) or "" if attribute else element


def _amount_values(match: Match, selector: str, site: Site, struck: bool) -> Iterator[Value]:
    if isinstance(match, str) and PLAIN_DECIMAL.fullmatch(match.strip()):
        yield Value(match.strip(), selector)  # whether `12.500` is machine's or display form is the merge's to settle
        return
    region = region_of_text(match) if isinstance(match, str) else region_around(match, 0, 0)
    if amount := amount_in(region, site.decimal_marks, struck):
        yield Value(f"{amount.value:f}", selector, exact=True)


def amount_in(region: Region, decimal_mark: str | None, struck: bool) -> Amount | None:
    """The first amount that is not struck out or, for a list price, the first that is."""
    amounts = find_amounts(region, decimal_mark) or find_amounts(region, decimal_mark, bare=True)
    fitting = [amount for amount in amounts if is_struck(region.element_at(amount.digits)) == struck]
    return next(iter(fitting or (amounts if struck else ())), None)


def _text_value(document: Document, field: Field, match: Match) -> str | None:
    text = tidy(match if isinstance(match, str) else shown_text(match, budget=2000))
    if field == "availability":
        return parse_status(text[:200])
    if field == "currency":
        return stated_code(text)
    if field == "image":
        return text and absolute_url(text, document.base_url or document.url)
    if field == "rating":
        return number[0].replace(",", ".") if (number := re.search(r"\d+(?:[.,]\d+)?", text)) else None
    return without_label(text) if field in ("sku", "brand", "mpn", "gtin") else text


def without_label(text: str) -> str:
    """
    >>> [without_label(text) for text in ("SKU: A-1", "Art.-Nr. 204", "A:1", "Brand New Co")]
    ['A-1', '204', 'A:1', 'Brand New Co']
    """
    label, colon, value = text.replace("：", ": ").partition(": ")
    if colon:
        return value.strip()
    label, _, value = text.rpartition(":" if ":" in text else " ")
    is_label = ANY_LABEL.fullmatch(fold(label).rstrip(".# ")) and (":" in text or any(map(str.isdigit, value)))
    return value if is_label else text
