"""Each field from the first source whose value is valid. A record says when an earlier one was passed over."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import takewhile
from typing import Any, cast

from workbench.extraction.merge.validation import (
    STOCK_ORDER,
    Invalid,
    checked_rating,
    checked_stock,
    checked_text,
    stock_or_none,
)
from workbench.extraction.values import is_garbled, quoted
from workbench.model.codes import SOLD_OUT
from workbench.model.evidence import Offer, Reading, Value
from workbench.model.record import FIELDS, TEXT_FIELDS, Claim, Provenance, Record, Trace, used_claim
from workbench.model.sources import MARKUP_SOURCES, SOURCES, STRUCTURED_SOURCES, Source
from workbench.model.warnings import RecordWarning
from workbench.settings import Site

_RAW_KEPT = 200
_VARIANTS_CHECKED = 10  # a template that gets them wrong does so from the start
_PAGE_FIRST: list[Source] = ["selector", "visible"]


def in_order(readings: list[Reading], field: str, site: Site) -> list[Reading]:
    """The sources that a site names for a field go first, and the rest keep their order."""
    return led_by(site.sources.get(field) or (_PAGE_FIRST if field == "description" else []), readings)


def led_by(first: list[Source], readings: list[Reading]) -> list[Reading]:
    if not first:
        return readings
    order = [*first, *SOURCES]
    return sorted(readings, key=lambda reading: order.index(reading.source))


def write_claims(record: Record, field: str, claims: list[Claim], raw_kept: int | None = None) -> Any:
    """Give the record the field's source, provenance and warnings, and return the value that is used."""
    used = used_claim(claims)
    tried = list(takewhile(lambda claim: claim is not used, claims))
    record.warnings += [warning for claim in tried for warning in claim.warnings]
    if used is None:
        return None
    record.warnings += used.warnings + [claim.conflict for claim in claims if claim.conflict]
    refusals = (
        (claim.source, claim.warnings[-1].code) for claim in tried if claim.fate == "refused" and claim.warnings
    )
    replaces, because = next(refusals, (None, None))
    record.field_sources[field] = used.source
    origin = Provenance(used.value.pointer, used.value.raw[:raw_kept], cast("Source | None", replaces), because)
    record.provenance[field] = origin
    return used.parsed


def _decide(stated: Iterable[tuple[Source, Value]], check: Callable[[Value], Any]) -> list[Claim]:
    """Every source's claim, of which the first valid one is used."""
    claims = []
    for source, value in stated:
        try:
            claims.append(Claim(source, value, check(value) or None))
        except Invalid as invalid:
            claims.append(Claim(source, value, fate="refused", warnings=[invalid.warning]))
    if first := next((claim for claim in claims if claim.parsed), None):
        first.fate = "used"
    return claims


def set_aside(trace: Trace, readings: list[Reading], why: str) -> Trace:
    """The trace, with the values of readings that take no part in the record."""
    for reading in readings:
        for field in FIELDS:
            in_offers = (value for offer in reading.offers if (value := getattr(offer, field, None)))
            if value := reading.fields.get(field) or next(in_offers, None):
                trace.setdefault(field, []).append(Claim(reading.source, value, why=why))
    return trace


def write_texts(record: Record, readings: list[Reading], site: Site, base_url: str | None) -> Trace:
    trace = {}
    for field in TEXT_FIELDS:
        stated = [(each.source, each.fields[field]) for each in in_order(readings, field, site) if field in each.fields]
        wordings = []
        if field == "sku" and "sku" not in site.sources:
            wordings = [value for _, value in stated if _is_wording(value.raw, record.title)]
            stated.sort(key=lambda pair: pair[1] in wordings)
        claims = trace[field] = _decide(stated, partial(checked_text, field, site=site, base_url=base_url))
        for claim in claims:
            claim.why = "it reads like a name" if claim.value in wordings else ""
        if used := used_claim(claims):
            _note_doubts(field, used, claims)
        setattr(record, field, write_claims(record, field, claims, _RAW_KEPT))
    _note_variants_gtins(record, readings, site)
    return trace


def _is_wording(sku: str, title: str | None) -> bool:
    """Templates fill `sku` with a model's name. That serves only where no source has a real identifier."""
    return " " in sku and (
        bool(re.search(r"(?:^| )[^\W\d_]?[a-zà-ÿа-я]{3,}", sku)) or sku.lower() in (title or "").lower()
    )


def _note_doubts(field: str, used: Claim, claims: list[Claim]) -> None:
    if is_garbled(used.parsed[:2000]):
        message = f"{used.value.pointer} was decoded with the wrong charset: {quoted(used.parsed)}"
        used.warnings.append(RecordWarning("garbled_text", field, message))
    for other in claims if field == "gtin" else ():
        if other.source in STRUCTURED_SOURCES and other.parsed and other.parsed.lstrip("0") != used.parsed.lstrip("0"):
            message = f"{used.source} says {used.parsed}, but {other.source} says {other.parsed}"
            other.conflict = RecordWarning("source_conflict", field, message)


def _note_variants_gtins(record: Record, readings: list[Reading], site: Site) -> None:
    offers = [offer for each in readings if each.source in MARKUP_SOURCES for offer in each.offers]
    for offer in offers[:_VARIANTS_CHECKED] if len(offers) > 1 else ():
        try:
            if "gtin" in offer.identity:
                checked_text("gtin", offer.identity["gtin"], site)
        except Invalid as invalid:
            record.warnings.append(invalid.warning)


def write_variant_sku(record: Record, value: Value, readings: list[Reading], site: Site) -> Trace:
    source = next(each.source for each in readings if any(offer.identity.get("sku") == value for offer in each.offers))
    claims = _decide([(source, value)], partial(checked_text, "sku", site=site))
    record.variant_sku = write_claims(record, "variant_sku", claims) or record.variant_sku
    return {"variant_sku": claims}


def write_stock(record: Record, readings: list[Reading], site: Site) -> Trace:
    offers = {each.source: each.offers for each in in_order(readings, "availability", site)}
    best = [(source, value) for source, stated in offers.items() if (value := _best_stock(stated, site))]
    claims = _decide(best, partial(checked_stock, site=site))
    for claim, (source, _) in zip(claims, best, strict=True):
        claim.why = f"the best of {len(offers[source]):,} offers" if len(offers[source]) > 1 else ""
    record.availability = write_claims(record, "availability", claims, _RAW_KEPT)
    record.displayed_availability = next((claim.parsed for claim in claims if claim.source == "visible"), None)
    return {"availability": claims}


def has_mixed_stock(offers: list[Offer], site: Site) -> bool:
    stocks = {stock_or_none(offer.availability, site) for offer in offers if offer.availability} - {None}
    return bool(stocks & SOLD_OUT and stocks - SOLD_OUT)


def _best_stock(offers: list[Offer], site: Site) -> Value | None:
    """A used item in stock does not make a sold-out new one available."""
    offers = [offer for offer in offers if not offer.used] or offers
    stated = {offer.availability.raw: offer.availability for offer in reversed(offers) if offer.availability}

    def rank(value: Value) -> float:
        stock = stock_or_none(value, site)
        # An unreadable value beside a sold-out one leaves the product's stock unknown.
        return STOCK_ORDER.index(stock) if stock else STOCK_ORDER.index("out_of_stock") - 0.5

    return min(stated.values(), key=rank, default=None)


def write_rating(record: Record, readings: list[Reading], site: Site) -> Trace:
    rated = [each for each in in_order(readings, "rating", site) if "rating" in each.fields]
    by_value = {each.fields["rating"]: each.fields for each in rated}
    stated = [(each.source, each.fields["rating"]) for each in rated]
    claims = _decide(stated, lambda value: checked_rating(by_value[value]))
    if figures := write_claims(record, "rating", claims, _RAW_KEPT):
        record.rating, record.rating_best, record.rating_count = figures
    return {"rating": claims}


def write_properties(record: Record, readings: list[Reading]) -> Trace:
    trace: Trace = {}
    for reading in readings:
        for name, stated in reading.properties.items():
            raw = stated.value[:_RAW_KEPT] if isinstance(stated.value, str) else ""
            is_used = _is_filled(stated.value) and not _is_filled(record.properties.get(name))
            if is_used or name not in record.properties:
                record.properties[name] = stated.value
                record.provenance.setdefault(name, Provenance(stated.pointer, raw))
            if _is_filled(stated.value) and name not in TEXT_FIELDS:
                claim = Claim(reading.source, Value(raw, stated.pointer), stated.value, "used" if is_used else "unused")
                trace.setdefault(name, []).append(claim)
                write_claims(record, name, [claim])
    return trace


def _is_filled(value: Any) -> bool:
    """Zero and false are values."""
    return value not in (None, "", [], {})
