"""Displayed amounts under a site's settings. The page is read without them, so that they reach all history."""

from decimal import Decimal

from msgspec.structs import replace

from workbench.codes import MARKUP_SOURCES
from workbench.evidence import Evidence, Offer, Reading, Value
from workbench.extraction.amounts import possible_amounts
from workbench.settings import Site


def restated(evidence: Evidence, site: Site) -> Evidence:
    """`12.500` on a page is 12500, unless the site's decimal mark or currency says that it is 12.5."""
    display = evidence.display
    if not (display.grouped and site.decimal_marks):
        return evidence
    stated = [offer for each in evidence.readings if each.source in MARKUP_SOURCES for offer in each.offers]
    if not site.decimal_mark and any(offer.currency for offer in stated):
        return evidence
    marks = {old: mark for old, mark in display.grouped.items() if not _is_certain(Decimal(old), stated)}
    amounts = {old: f"{Decimal(old).scaleb(-3):f}" for old, mark in marks.items() if mark in site.decimal_marks}
    spots = {
        field: {selector: amounts.get(text, text) for selector, text in found.items()} if field == "price" else found
        for field, found in display.spots.items()
    }
    prices = [replace(price, amount=amounts.get(price.amount, price.amount)) for price in display.prices]
    readings = [_restated(each, amounts) if each.source == "visible" else each for each in evidence.readings]
    return replace(evidence, readings=readings, display=replace(display, prices=prices, spots=spots, grouped={}))


def _is_certain(amount: Decimal, offers: list[Offer]) -> bool:
    """The markup states it in a way that has one meaning."""
    return any(offer.price and possible_amounts(offer.price) == (amount,) for offer in offers)


def _restated(reading: Reading, amounts: dict[str, str]) -> Reading:
    def value(old: Value | None) -> Value | None:
        return old and replace(old, raw=amounts.get(old.raw, old.raw))

    def offer(old: Offer) -> Offer:
        return replace(old, price=value(old.price), high_price=value(old.high_price), list_price=value(old.list_price))

    return replace(reading, offers=list(map(offer, reading.offers)))
