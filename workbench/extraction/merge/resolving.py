"""Evidence to a page's records. Pure: the same evidence, settings and context always give the same outcome."""

from collections import Counter
from decimal import Decimal

from workbench.codes import MARKUP_SOURCES, SOURCES, STRUCTURED_SOURCES, NullReason, PageKind, Status
from workbench.evidence import Evidence, Notice, Offer, Reading, Value
from workbench.extraction.amounts import possible_amounts
from workbench.extraction.merge import fields
from workbench.extraction.merge.lessons import lessons_from
from workbench.extraction.merge.narrowing import about_subject, all_readings, at_product_grain, each_variant
from workbench.extraction.merge.prices import Price, choose_price, conflicts, write_list_price, write_price
from workbench.extraction.merge.quotes import Clues, quote_offers
from workbench.extraction.merge.validation import Invalid, checked_text
from workbench.extraction.unmarked.agreement import compare_price, compare_stock
from workbench.record import Context, Outcome, PageFacts, Provenance, Record
from workbench.settings import Site
from workbench.urls import host_of
from workbench.version import EXTRACTOR_VERSION
from workbench.vocabulary import family

_MOST_WARNINGS_OF_A_KIND = 3
_NO_CONTEXT = Context()


def resolve(evidence: Evidence, site: Site, context: Context = _NO_CONTEXT) -> Outcome:
    readings = all_readings(evidence, context, site)
    if refusal := _why_no_subject(evidence, readings, site):
        return _without_subject(evidence, site, readings, *refusal)
    notices = [notice for reading in readings for notice in reading.notices]
    readings = about_subject(readings, site)
    clues = _clues(evidence, readings, site)
    narrowed, variant_sku = at_product_grain(readings)
    summary, price = _merged(evidence, narrowed, clues, notices, variant_sku)
    _compare_with_page(summary, price, evidence, readings, clues)
    _finish(summary, site)
    facts = PageFacts(
        page_kind="product",
        markup_null_reason=_markup_null_reason(summary, narrowed, clues, notices),
        filled_fields=[name for name in site.tracked if name in summary.field_sources],
        structured_fields=[name for name in site.tracked if summary.field_sources.get(name) in STRUCTURED_SOURCES],
    )
    if site.learn_selectors:
        facts.lessons = lessons_from(summary, price.quote, evidence.display)
        facts.wants_selector = any(
            summary.field_sources.get(name) not in STRUCTURED_SOURCES for name in evidence.display.spots
        )
        facts.wants_selector |= any("selector" in order for order in site.sources.values())
    variants = _variant_records(evidence, readings, clues, notices, summary) if site.grain == "variant" else []
    return Outcome(summary, facts, variants)


def _blank(evidence: Evidence, site: Site) -> Record:
    record = Record(evidence.url, host_of(evidence.url), evidence.fetched_at, grain=site.grain)
    record.extractor_version, record.settings_hash = EXTRACTOR_VERSION, site.hash
    return record


def _why_no_subject(evidence: Evidence, readings: list[Reading], site: Site) -> tuple[Status, str, PageKind] | None:
    kind = evidence.display.kind
    if evidence.failure:
        return "failed", evidence.failure, "other"
    if evidence.gated:
        return "gated", "the markup says isAccessibleForFree: false", "other"
    by_verdict = {each.verdict: each for each in reversed(readings) if each.source in SOURCES[:4]}
    if any(
        _is_convincing(each, kind, site)
        for each in readings
        if each.source in SOURCES[:4] and each.verdict == "subject"
    ):
        return None
    if "ambiguous" in by_verdict and kind != "listing":
        return "ambiguous", by_verdict["ambiguous"].reason, "product"
    if kind == "blocked":
        return "failed", "a block page", kind
    if site.sells_products and _shows_product(readings, kind, "listing" in by_verdict):
        return None
    if "listing" in by_verdict and kind != "not_found":
        return "no_product", by_verdict["listing"].reason, "listing"
    looks = {"listing": "a listing", "article": "an article", "not_found": "a page that says it was not found"}
    return "no_product", looks.get(kind, f"no {site.entity} was found"), "other" if kind == "product" else kind


def _is_convincing(reading: Reading, kind: PageKind, site: Site) -> bool:
    if site.sells_products and reading.entity_type in family("Event"):  # only where its tickets are sold
        return kind == "product"
    if kind not in ("listing", "article", "not_found") or reading.source == "shopify" or not site.sells_products:
        return True
    # Category pages dress up as one Product with a price range, to get stars in search results.
    is_one_product = any(not offer.aggregate for offer in reading.offers) or "sku" in reading.fields
    return reading.identified and (is_one_product or kind != "listing")


def _shows_product(readings: list[Reading], kind: PageKind, markup_lists: bool) -> bool:
    if kind == "product":
        return True
    priced = {each.source for each in readings if any(offer.price for offer in each.offers)}
    is_named_by_model = any(each.source == "llm" and "title" in each.fields for each in readings)
    if kind == "other" and ("selector" in priced or ("llm" in priced and is_named_by_model)):
        return not markup_lists
    is_tagged = any(each.source == "opengraph" and each.verdict == "subject" for each in readings)
    if "opengraph" in priced:
        return kind != "not_found" and not (kind == "listing" and markup_lists)
    return is_tagged and kind == "other" and not markup_lists


def _without_subject(
    evidence: Evidence, site: Site, readings: list[Reading], status: Status, reason: str, kind: PageKind
) -> Outcome:
    record = _blank(evidence, site)
    record.status, record.status_reason = status, reason
    reasons: dict[Status, NullReason] = {"ambiguous": "ambiguous_subject", "gated": "gated", "failed": "failed"}
    record.null_reason = reasons.get(status, "no_product")
    record.warnings = [notice for each in readings for notice in each.notices if notice.code == "invalid_json"]
    markup_reason = record.null_reason
    if status == "no_product":  # it may have been a product page last week
        markup_reason = "invalid_json" if record.warnings else "no_markup"
    could_be_product = status == "no_product" and kind == "other" and site.learn_selectors
    return Outcome(
        record, PageFacts(kind, markup_reason, wants_selector=could_be_product and bool(evidence.display.spots))
    )


def _clues(evidence: Evidence, readings: list[Reading], site: Site) -> Clues:
    stated = (possible_amounts(offer.price) for each in readings for offer in each.offers if offer.price)
    unambiguous = {amounts[0] for amounts in stated if len(amounts) == 1}
    return Clues(site, evidence.fetched_at, evidence.display.prices, unambiguous)


def _merged(
    evidence: Evidence, readings: list[Reading], clues: Clues, notices: list[Notice], variant_sku: Value | None
) -> tuple[Record, Price]:
    site = clues.site
    record = _blank(evidence, site)
    record.entity_type = next((each.entity_type for each in readings if each.entity_type), site.entity)
    record.warnings = list(notices)
    fields.write_texts(record, readings, site, evidence.base_url or evidence.url)
    fields.write_stock(record, readings, site)
    fields.write_rating(record, readings, site)
    fields.write_properties(record, readings)
    price, quotes = choose_price({each.source: each.offers for each in fields.in_order(readings, "price", site)}, clues)
    write_price(record, price)
    write_list_price(record, price, quotes, clues)
    if price.quote:
        record.warnings += conflicts(price.quote, quotes)
        offers = next(each.offers for each in readings if each.source == price.quote.source)
        if price.quote.source in (*STRUCTURED_SOURCES, "embedded"):
            record.offer_count = _offer_count(offers)
    else:
        record.null_reason = record.null_reason or _why_unpriced(readings, notices)
    if variant_sku:
        _write_variant_sku(record, variant_sku, readings, site)
    return record, price


def _offer_count(offers: list[Offer]) -> int | None:
    listed = len({offer.variant or position for position, offer in enumerate(offers) if not offer.spans_variants})
    return max(listed, *(offer.offer_count or 0 for offer in offers)) or None


def _write_variant_sku(record: Record, value: Value, readings: list[Reading], site: Site) -> None:
    try:
        record.variant_sku = checked_text("sku", value, site)
    except Invalid as invalid:
        record.warnings.append(invalid.notice)
        return
    source = next(each.source for each in readings if any(offer.identity.get("sku") == value for offer in each.offers))
    record.field_sources["variant_sku"] = source
    record.provenance["variant_sku"] = Provenance(value.pointer, value.raw)


def _why_unpriced(readings: list[Reading], notices: list[Notice]) -> NullReason:
    if any(each.verdict == "subject" and each.source in SOURCES[:4] for each in readings):
        return "not_stated"
    if any(notice.code == "invalid_json" for notice in notices):
        return "invalid_json"
    return (
        "not_stated"
        if any(each.verdict == "subject" and each.source == "opengraph" for each in readings)
        else "no_markup"
    )


def _markup_null_reason(
    record: Record, readings: list[Reading], clues: Clues, notices: list[Notice]
) -> NullReason | None:
    sources = record.field_sources.get("price"), record.field_sources.get("currency")
    if record.price_minor is not None and sources[0] in MARKUP_SOURCES and sources[1] in (*MARKUP_SOURCES, "settings"):
        return None
    markup = [each for each in readings if each.source in MARKUP_SOURCES]
    price, _ = choose_price({each.source: each.offers for each in markup}, clues)
    if price.currency and price.currency.source == "visible":
        return None if clues.site.currency else "missing_currency"
    return price.null_reason if price.quote else price.null_reason or _why_unpriced(markup, notices)


def _compare_with_page(record: Record, price: Price, evidence: Evidence, readings: list[Reading], clues: Clues) -> None:
    shown = next((each.amount for each in evidence.display.prices if each.role == "current"), None)
    record.displayed_price = shown
    quote = price.quote
    if quote and not quote.doubt and quote.source not in ("visible", "llm"):
        every_offer = next(each.offers for each in readings if each.source == quote.source)
        is_narrowed = any(offer.selected for each in readings for offer in each.offers)
        unselected = quote_offers(quote.source, every_offer, clues).amounts if is_narrowed else set()
        exponent = record.currency_exponent or 0
        record.displayed_price, mismatch = compare_price(
            evidence.display,
            low=quote.cheapest.low,
            high=quote.high,
            offered=sorted(quote.amounts | unselected),
            list_price=Decimal(record.list_price_minor).scaleb(-exponent) if record.list_price_minor else None,
            currency=record.currency,
        )
        # A configured selector is the user's own word on what the page shows.
        record.warnings += [mismatch] if mismatch and quote.source != "selector" else []
    if record.availability and record.field_sources["availability"] in STRUCTURED_SOURCES:
        record.warnings += filter(None, [compare_stock(record.availability, record.displayed_availability)])


def _variant_records(
    evidence: Evidence, readings: list[Reading], clues: Clues, notices: list[Notice], summary: Record
) -> list[Record]:
    records = []
    for narrowed, offer in each_variant(readings):
        record, _ = _merged(evidence, narrowed, clues, notices, offer.identity.get("sku"))
        record.options = offer.options
        # The page shows one variant, so what it says against the markup is about them all.
        record.warnings += [notice for notice in summary.warnings if notice.code == "price_mismatch"]
        record.displayed_price = summary.displayed_price if summary.displayed_price == record.price else None
        _finish(record, clues.site)
        records.append(record)
    if records:
        return records
    only = next((offer for each in readings for offer in each.offers if not offer.aggregate), None)
    if only:
        summary.options = only.options
        if "sku" in only.identity:
            _write_variant_sku(summary, only.identity["sku"], readings, clues.site)
    return [summary]


def _finish(record: Record, site: Site) -> None:
    tracked = [record.field_sources[name] for name in site.tracked if name in record.field_sources]
    record.coverage = sum(source in STRUCTURED_SOURCES for source in tracked) / len(tracked) if tracked else 0.0
    counts = Counter(record.field_sources.values())
    record.source_format = max((source for source in SOURCES if source in counts), key=counts.__getitem__, default=None)
    seen: Counter[tuple[str, str | None]] = Counter()
    kept = []
    for notice in dict.fromkeys(record.warnings):
        seen[notice.code, notice.field] += 1
        if seen[notice.code, notice.field] <= _MOST_WARNINGS_OF_A_KIND:
            kept.append(notice)
    record.warnings = kept
