"""What each source of one page says about each field, raw and parsed."""

from collections.abc import Iterator
from typing import NamedTuple

from workbench.codes import SOURCES
from workbench.evidence import Offer, Reading, Value
from workbench.extraction.merge.clues import Clues
from workbench.extraction.merge.fields import TEXT_FIELDS
from workbench.extraction.merge.narrowing import at_product_grain
from workbench.extraction.merge.quotes import quote_offers, settled_amount
from workbench.extraction.merge.validation import Invalid, checked_rating, checked_stock, checked_text
from workbench.inspection import Extraction

FIELDS = tuple(dict.fromkeys(["title", "price", "list_price", "currency", "availability", *TEXT_FIELDS, "rating"]))
_SHOWN_VALUES = 4  # of a source with many offers


class FieldValue(NamedTuple):
    field: str
    source: str
    raw: str
    parsed: str | None  # None where validation refuses it
    pointer: str
    used: bool = False
    displayed: str | None = None


def field_values(extraction: Extraction) -> list[FieldValue]:
    """By field, then in the order of sources."""
    evidence, record = extraction.evidence, extraction.record
    clues = Clues(extraction.site, evidence.fetched_at, evidence.display.prices, set())
    readings, _ = at_product_grain(evidence.readings)
    values = {(value.field, value.source): value for reading in readings for value in _values(reading, clues)}
    # Settings, learned selectors and Shopify's response are no part of the page's own evidence.
    for field, source in record.field_sources.items():
        origin = record.provenance[field]
        parsed = str(getattr(record, field, None) or record.properties.get(field, origin.raw))
        values.setdefault((field, source), FieldValue(field, source, origin.raw, parsed, origin.pointer))
    displayed = {
        "title": evidence.display.heading,
        "price": next(
            (price.text for price in evidence.display.prices if price.amount == record.displayed_price), None
        ),
        "list_price": next((price.text for price in evidence.display.prices if price.role == "former"), None),
    }
    shown = {value.field: value.raw for value in values.values() if value.source == "visible"} | displayed
    fields = list(dict.fromkeys([*FIELDS, *(field for field, _ in values)]))
    return [
        value._replace(used=record.field_sources.get(field) == source, displayed=shown.get(field))
        for field in fields
        for source in (*SOURCES, "settings")
        if (value := values.get((field, source)))
    ]


def _values(reading: Reading, clues: Clues) -> Iterator[FieldValue]:
    stated = {field: [value] for field, value in reading.fields.items() if field in FIELDS}
    for field in ("price", "list_price", "currency", "availability"):
        stated[field] = [value for offer in reading.offers if (value := getattr(offer, field))]
    for field, values in stated.items():
        if values:
            parsed = (_parsed(field, value, reading, clues) for value in values)
            whole = _price(reading.offers, clues) if field == "price" else _few(list(filter(None, parsed)))
            yield FieldValue(
                field, reading.source, _few([value.raw for value in values]), whole or None, values[0].pointer
            )


def _few(texts: list[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    return " | ".join(distinct[:_SHOWN_VALUES] + ["…"] * (len(distinct) > _SHOWN_VALUES))


def _price(offers: list[Offer], clues: Clues) -> str | None:
    quote = quote_offers("json-ld", offers, clues)
    if not quote.priced or quote.doubt:
        return None
    return " to ".join(f"{amount:f}" for amount in sorted({quote.cheapest.low, quote.high}))


def _parsed(field: str, value: Value, reading: Reading, clues: Clues) -> str | None:
    try:
        if field == "list_price":
            amount, is_settled = settled_amount(value, None, clues)
            return f"{amount:f}" if is_settled else None
        if field == "currency":
            return quote_offers(reading.source, [Offer(Value("1", ""), currency=value)], clues).currency
        if field == "availability":
            return checked_stock(value, clues.site)
        if field == "rating":
            rating, best, _ = checked_rating(reading.fields)
            return None if rating is None else f"{rating:g}{f' of {best:g}' if best else ''}, the shop's own figure"
        return checked_text(field, value, clues.site)
    except Invalid:
        return None
