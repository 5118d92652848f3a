"""Evidence to a page's records. Pure: the same evidence, settings and context always give the same outcome."""

import dataclasses
from collections import Counter
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from workbench.errors import OverLimit
from workbench.extraction.merge.agreement import compare_with_page
from workbench.extraction.merge.fields import (
    led_by,
    set_aside,
    write_properties,
    write_rating,
    write_stock,
    write_texts,
    write_variant_sku,
)
from workbench.extraction.merge.prices import choose_price, write_price
from workbench.extraction.merge.quotes import Quote, Witnesses
from workbench.extraction.merge.readings import (
    about_subject,
    all_readings,
    at_product_grain,
    each_variant,
    is_behind_invalid_block,
    other_names,
    with_decimal_marks,
)
from workbench.extraction.merge.trust import write_trust
from workbench.extraction.merge.verdict import NoSubject, is_moved, why_no_subject
from workbench.extraction.values import possible_amounts, rounded, same_name, stated_amounts
from workbench.model import limits
from workbench.model.codes import SOLD_OUT, UNRECOGNISED
from workbench.model.evidence import Display, Evidence, Reading, Value
from workbench.model.record import Claim, Context, Outcome, PageFacts, Record, SelectorCheck, Trace, used_claim
from workbench.model.sources import ENTITY_SOURCES, MARKUP_SOURCES, SOURCES, STRUCTURED_SOURCES
from workbench.model.urls import host_of
from workbench.model.warnings import NullReason, RecordWarning
from workbench.settings import Site
from workbench.version import EXTRACTOR_VERSION

_NO_CONTEXT = Context()
_MOST_WARNINGS_OF_A_KIND = 3


def resolve(evidence: Evidence, site: Site, context: Context = _NO_CONTEXT) -> Outcome:
    site = site.at(evidence.url)
    evidence = with_decimal_marks(evidence, site)
    found = all_readings(evidence, context, site)
    refusal = why_no_subject(evidence, found, site)
    is_unread = bool(refusal and refusal.kind == "other" and refusal.status == "no_product")
    is_unread = is_unread and not is_moved(evidence) and is_behind_invalid_block(evidence, found, site)
    if refusal and not is_unread:
        return _without_subject(evidence, site, found, refusal)
    # Tags describe a page and not its entity, so without the entity's markup the heading is its better name.
    readings = led_by(["selector", "visible"] if is_unread else [], about_subject(found, site))
    warnings = [warning for reading in found for warning in reading.warnings]
    warnings += other_names(readings, evidence.headings, site)
    witnesses = _witnesses(evidence, readings, site)
    summary, quote, trace = _product_record(evidence, readings, witnesses, warnings)
    set_aside(trace, [each for each in found if each not in readings], "it describes something else")
    _finish(summary, site)
    facts = PageFacts(
        page_kind="product",
        markup_null_reason=_markup_null_reason(summary, readings, witnesses, warnings),
        filled_fields=[name for name in site.tracked if name in summary.field_sources],
        structured_fields=[name for name in site.tracked if summary.field_sources.get(name) in STRUCTURED_SOURCES],
    )
    if is_unread:  # or OpenGraph would hide the break from the rates
        facts.structured_fields = []
    if site.learn_selectors:
        facts.selector_checks = _selector_checks(summary, quote, evidence.display)
        facts.wants_selector = any(
            summary.field_sources.get(name) not in STRUCTURED_SOURCES for name in evidence.display.selector_values
        )
        facts.wants_selector |= any("selector" in order for order in site.sources.values())
    if site.grain != "variant":
        return Outcome(summary, facts, trace=trace)
    try:
        return Outcome(summary, facts, _variant_records(evidence, readings, witnesses, warnings, summary, trace), trace)
    except OverLimit as limit:
        return _without_subject(evidence, site, [], NoSubject("failed", str(limit), "other"))


def _blank_record(evidence: Evidence, site: Site) -> Record:
    record = Record(evidence.url, host_of(evidence.url), evidence.fetched_at, grain=site.grain)
    record.final_url, record.canonical_url = evidence.final_url, next(iter(evidence.own_urls), None)
    record.market = site.market_of(evidence.url)
    record.extractor_version, record.settings_hash = EXTRACTOR_VERSION, site.hash
    return record


def _product_record(
    evidence: Evidence, readings: list[Reading], witnesses: Witnesses, warnings: list[RecordWarning]
) -> tuple[Record, Quote | None, Trace]:
    """Where the page proves that nobody pays the markup's amount, the record is made again with the page first."""
    narrowed, variant_sku = at_product_grain(readings)
    record, quote, trace = _merged_record(evidence, narrowed, witnesses, warnings, variant_sku)
    is_disproved = compare_with_page(record, quote, trace, evidence.display, readings, witnesses)
    if quote and is_disproved and quote.source not in witnesses.preferred:
        page_first = dataclasses.replace(witnesses, preferred=["visible"])
        paid, shown, shown_trace = _merged_record(evidence, narrowed, page_first, warnings, variant_sku)
        is_payable = shown and shown.source == "visible" and shown.cheapest.low == Decimal(record.displayed_price or 0)
        if is_payable and quote.claim.conflict and (paid.currency == record.currency or not record.currency):
            compare_with_page(paid, shown, shown_trace, evidence.display, readings, page_first)
            paid.warnings.append(quote.claim.conflict)
            overruled = next(claim for claim in shown_trace["price"] if claim.source == quote.source)
            overruled.conflict, overruled.why = quote.claim.conflict, "the page shows that it is not the payable price"
            record, quote, trace, witnesses = paid, shown, shown_trace, page_first
    write_trust(record, trace["price"], evidence.display, witnesses)
    return record, quote, trace


def _merged_record(
    evidence: Evidence,
    readings: list[Reading],
    witnesses: Witnesses,
    warnings: list[RecordWarning],
    variant_sku: Value | None,
) -> tuple[Record, Quote | None, Trace]:
    """One record from the readings of one product or variant."""
    site = witnesses.site
    record = _blank_record(evidence, site)
    record.entity_type = next((each.entity_type for each in readings if each.entity_type), site.entity)
    record.warnings = list(warnings)
    trace = write_texts(record, readings, site, evidence.base_url or evidence.served_url)
    trace |= write_stock(record, readings, site)
    trace |= write_rating(record, readings, site)
    trace = write_properties(record, readings) | trace
    offers = {each.source: each.offers for each in led_by(witnesses.preferred, readings)}
    price = choose_price(offers, witnesses)
    trace |= write_price(record, price, offers, witnesses)
    if not price.quote:
        record.null_reason = record.null_reason or _why_unpriced(readings, warnings)
    if variant_sku:
        trace |= write_variant_sku(record, variant_sku, readings, site)
    return record, price.quote, trace


def _why_unpriced(readings: list[Reading], warnings: list[RecordWarning]) -> NullReason:
    describing = {each.source for each in readings if each.verdict == "subject"}
    if describing.intersection(ENTITY_SOURCES):
        return "not_stated"
    if any(warning.code == "invalid_json" for warning in warnings):
        return "invalid_json"
    return "not_stated" if "opengraph" in describing else "no_markup"


def _finish(record: Record, site: Site) -> None:
    tracked = [record.field_sources[name] for name in site.tracked if name in record.field_sources]
    record.coverage = sum(source in STRUCTURED_SOURCES for source in tracked) / len(tracked) if tracked else 0.0
    counts = Counter(record.field_sources.values())
    record.source_format = max((source for source in SOURCES if source in counts), key=counts.__getitem__, default=None)
    seen: Counter[tuple[str, str | None]] = Counter()
    kept = []
    for warning in dict.fromkeys(record.warnings):
        seen[warning.code, warning.field] += 1
        if seen[warning.code, warning.field] <= _MOST_WARNINGS_OF_A_KIND:
            kept.append(warning)
    record.warnings = kept


def _without_subject(evidence: Evidence, site: Site, readings: list[Reading], refusal: NoSubject) -> Outcome:
    status, reason, kind = refusal
    record = _blank_record(evidence, site)
    record.status, record.status_reason = status, reason
    reasons: dict[str, NullReason] = {"ambiguous": "ambiguous_subject", "gated": "gated", "failed": "failed"}
    record.null_reason = reasons.get(status, "no_product")
    record.warnings = [warning for each in readings for warning in each.warnings if warning.code == "invalid_json"]
    markup_reason = record.null_reason
    if status == "no_product":  # it may have been a product page last week
        markup_reason = "invalid_json" if record.warnings else "no_markup"
    could_be_product = status == "no_product" and kind in (*UNRECOGNISED, "home") and site.learn_selectors
    facts = PageFacts(kind, markup_reason, wants_selector=could_be_product and bool(evidence.display.selector_values))
    return Outcome(record, facts, trace=set_aside({}, readings, "the page has no subject"))


def _witnesses(evidence: Evidence, readings: list[Reading], site: Site) -> Witnesses:
    stated = (possible_amounts(offer.price) for each in readings for offer in each.offers if offer.price)
    unambiguous = {amounts[0] for amounts in stated if len(amounts) == 1}
    display, preferred = evidence.display, site.sources.get("price", [])
    return Witnesses(
        site, evidence.served_url, evidence.fetched_at, display.prices, unambiguous, display.signs, preferred
    )


def _markup_null_reason(
    record: Record, readings: list[Reading], witnesses: Witnesses, warnings: list[RecordWarning]
) -> NullReason | None:
    sources = record.field_sources.get("price"), record.field_sources.get("currency")
    if record.price_minor is not None and sources[0] in MARKUP_SOURCES and sources[1] in (*MARKUP_SOURCES, "settings"):
        return None
    markup = [each for each in readings if each.source in MARKUP_SOURCES]
    price = choose_price({each.source: each.offers for each in markup}, witnesses)
    if price.currency and price.currency.source == "visible":
        return None if witnesses.site.currency else "missing_currency"
    return price.null_reason if price.quote else price.null_reason or _why_unpriced(markup, warnings)


def _variant_records(
    evidence: Evidence,
    readings: list[Reading],
    witnesses: Witnesses,
    warnings: list[RecordWarning],
    summary: Record,
    trace: Trace,
) -> list[Record]:
    records, variants = [], each_variant(readings)
    size = len(msgspec.json.encode(replace(summary, description=None))) if len(variants) > 1 else 0
    limits.enforce(size * len(variants), limits.VARIANT_BYTES, "bytes in the records of variants")
    mismatches = [warning for warning in summary.warnings if warning.code == "price_mismatch"]
    on_show = [replace(claim, fate="unused") for claim in trace["price"] if claim.source == "visible"]
    is_contradicted = _contradicts_variants(trace["price"], readings)
    for narrowed, offer in variants:
        record, _, own_trace = _merged_record(evidence, narrowed, witnesses, warnings, offer.identity.get("sku"))
        record.options = offer.options
        # The page shows one variant, so what it says against the markup is about them all.
        record.warnings += mismatches
        if used := used_claim(own_trace["price"]):
            used.is_disputed = is_contradicted and used.source in STRUCTURED_SOURCES
        write_trust(record, own_trace["price"] + on_show, evidence.display, witnesses)
        record.displayed_price = summary.displayed_price if summary.displayed_price == record.price else None
        _finish(record, witnesses.site)
        records.append(record)
    if records:
        return records
    only = next((offer for each in readings for offer in each.offers if not offer.aggregate), None)
    if only:
        summary.options = only.options
        if "sku" in only.identity:
            trace |= write_variant_sku(summary, only.identity["sku"], readings, witnesses.site)
    return [summary]


def _contradicts_variants(claims: list[Claim], readings: list[Reading]) -> bool:
    """The product's price is disputed, or was taken from the page in place of all that the markup states."""
    used = used_claim(claims)
    if used and used.parsed and used.source in ("visible", "selector"):
        stated = stated_amounts(
            offer for each in readings if each.source in STRUCTURED_SOURCES for offer in each.offers
        )
        return used.parsed[0] not in stated
    return bool(used and used.is_disputed)


def _selector_checks(record: Record, quote: Quote | None, display: Display) -> list[SelectorCheck]:
    """Markup labels the elements that show its values. Only structured sources do, so no selector confirms itself."""
    checks = []
    for field, values in display.selector_values.items():
        if record.field_sources.get(field) not in STRUCTURED_SOURCES:
            continue
        if field != "price":
            stated = str(getattr(record, field))
            checks += [
                SelectorCheck(field, selector, _agrees(field, stated, shown)) for selector, shown in values.items()
            ]
        elif quote and not quote.doubt:
            # An element that shows a struck-out price is not the price's, even where stale markup repeats it.
            shown_as = {Decimal(price.amount): price.role for price in reversed(display.prices)}
            amounts = {rounded(amount, 2) for amount in quote.amounts if shown_as.get(amount, "current") == "current"}
            checks += [
                SelectorCheck(field, selector, rounded(Decimal(shown), 2) in amounts)
                for selector, shown in values.items()
            ]
    return checks


def _agrees(field: str, stated: str, shown: str) -> bool:
    return (stated in SOLD_OUT) == (shown in SOLD_OUT) if field == "availability" else same_name(stated, shown)
