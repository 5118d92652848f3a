"""A record's price: the first source whose amount and currency can be used, checked against the others."""

import re
from dataclasses import dataclass
from decimal import Decimal

from workbench.extraction.merge.fields import write_claims
from workbench.extraction.merge.quotes import Quote, Witnesses, fits_minor_unit, quote_offers, settled_amount
from workbench.extraction.merge.validation import warning_about
from workbench.extraction.shop_words.money import CODES_OF_SIGN
from workbench.extraction.values import minor_units, possible_amounts, rounded
from workbench.model.evidence import Offer, Value
from workbench.model.money import EXPONENTS
from workbench.model.record import Claim, Record, Trace
from workbench.model.sources import STRUCTURED_SOURCES, Source
from workbench.model.warnings import NullReason, RecordWarning

Offers = dict[Source, list[Offer]]  # in the order in which sources are tried


@dataclass(slots=True)
class Price:
    quotes: list[Quote]  # every source's, each with its claim
    quote: Quote | None = None  # the one that is used
    currency: Claim | None = None
    null_reason: NullReason | None = None


def choose_price(offers: Offers, witnesses: Witnesses) -> Price:
    """An amount that cannot be used is held, in case no source does better."""
    price = Price([quote_offers(source, stated, witnesses) for source, stated in offers.items()])
    for quote in price.quotes:
        if price.quote and quote.source not in (*STRUCTURED_SOURCES, "selector"):
            quote.claim.why = "a guess from the page does not overrule what the shop states"
            break
        if not quote.priced:
            price.null_reason = price.null_reason or quote.fault
            continue
        currency = _currency_for(quote, price.quotes, offers, witnesses)
        if quote.source in witnesses.preferred and quote.source not in STRUCTURED_SOURCES:
            currency = _markups_currency(quote, price.quotes, currency, witnesses) or currency
        obstacle, warnings = _obstacle(quote, currency, offers, witnesses)
        quote.claim.warnings += warnings
        if not (obstacle and price.quote):
            price.quote, price.currency, price.null_reason = quote, currency, obstacle
        if not obstacle:
            break
        quote.claim.fate = "refused"
    if price.quote:
        price.quote.claim.fate = "used"
    return price


def write_price(record: Record, price: Price, offers: Offers, witnesses: Witnesses) -> Trace:
    """The price with its currency and list price."""
    if price.quote:
        _note_conflicts(price.quote, price.quotes, witnesses)
    trace = {
        "price": [
            quote.claim for quote in price.quotes if quote.claim.value.raw or quote.claim.warnings or quote.fault
        ],
        "currency": _currency_claims(price, offers),
        "list_price": _list_price_claims(price, witnesses),
    }
    _, record.currency, list_price = (write_claims(record, field, claims) for field, claims in trace.items())
    record.null_reason = price.null_reason
    if price.quote is None:
        return trace
    cheapest = price.quote.cheapest
    record.tax_included = cheapest.offer.tax_included
    if price.quote.source in (*STRUCTURED_SOURCES, "embedded"):
        record.offer_count = _offer_count(offers[price.quote.source])
    exponent = record.currency_exponent = EXPONENTS.get(record.currency or "")
    if exponent is None or price.null_reason:
        record.status, record.status_reason = "quarantined", price.quote.claim.warnings[-1].message
        record.price = f"{_without_residue(cheapest.low):f}"
    else:
        record.price = f"{rounded(cheapest.low, exponent):f}"
        record.price_minor = minor_units(cheapest.low, exponent)
        record.price_high_minor = minor_units(price.quote.high, exponent)
        record.list_price_minor = minor_units(list_price, exponent) if list_price else None
    return trace


def _currency_for(quote: Quote, quotes: list[Quote], offers: Offers, witnesses: Witnesses) -> Claim | None:
    """An amount keeps its own currency. It borrows one only from the same amount, or from a code without any."""
    cheapest, setting = quote.cheapest, witnesses.site.currency
    if cheapest.currency and cheapest.currency_value:
        return Claim(quote.source, cheapest.currency_value, cheapest.currency, "used")
    amounts = quote.amounts
    for other in quotes:
        for each in other.priced:
            if each.currency and each.currency_value and each.low in amounts:
                return Claim(other.source, each.currency_value, each.currency, "used", "stated with the same amount")
    for shown in witnesses.shown:
        if shown.currency in EXPONENTS and Decimal(shown.amount) in amounts:
            return Claim("visible", Value(shown.text, shown.pointer), shown.currency, "used", "shown with the amount")
    if _looks_like_code(quote):
        return None
    loose = [each for each in _loose_currencies(offers, quote, quotes) if witnesses.allow(cheapest.low, each.parsed)]
    if len(loose) == 1:
        return loose[0]
    if setting and not _against(setting, quote, offers, witnesses):
        return Claim("settings", Value(setting, "workbench.toml"), setting, "used", "no code goes with the amount")
    return None


def _markups_currency(quote: Quote, quotes: list[Quote], found: Claim | None, witnesses: Witnesses) -> Claim | None:
    """An amount that is preferred to the markup's takes its code, unless the sign or another code is against that."""
    stated = next((other for other in quotes if other.source in STRUCTURED_SOURCES and other.currency), None)
    if not (stated and (code := stated.currency) and (value := stated.cheapest.currency_value)):
        return None
    fits = found.parsed == code if found else not (_looks_like_code(quote) or _against(code, quote, {}, witnesses))
    return Claim(stated.source, value, code, "used", "the page allows it") if fits else None


def _against(code: str, quote: Quote, offers: Offers, witnesses: Witnesses) -> str | None:
    """The sign or code that rules out this currency. What stands nearest to the amount decides."""
    cheapest = quote.cheapest
    own = (
        re.sub(r"[\d.,'\s-]*\d[.,-]*", " ", value.raw) for value in (cheapest.value, cheapest.currency_value) if value
    )
    stated = (offer.currency.raw.upper() for each in offers.values() for offer in each if offer.currency)
    nearest_first = (
        [word for text in own for word in text.split()],
        [price.currency or price.sign for price in witnesses.shown if Decimal(price.amount) == cheapest.low],
        [sign for amount, signs in witnesses.signs.items() if Decimal(amount) == cheapest.low for sign in signs],
        [price.currency or price.sign for price in witnesses.shown if price.role == "current"],
        [each for each in stated if each in EXPONENTS],
    )
    for written in nearest_first:
        if signs := [sign for sign in written if sign and (sign in CODES_OF_SIGN or sign in EXPONENTS)]:
            return None if any(code in CODES_OF_SIGN.get(sign, (sign,)) for sign in signs) else signs[0]
    return None


def _loose_currencies(offers: Offers, quote: Quote, quotes: list[Quote]) -> list[Claim]:
    """Codes that other sources state for this product, unless with an amount so different that it may be converted."""
    low = quote.cheapest.low
    found: dict[str, Claim] = {}
    for other in quotes:
        if other is quote or (other.priced and other.cheapest.low != low and not _lists(other, low)):
            continue
        for offer in offers[other.source]:
            if offer.currency and (code := offer.currency.raw.upper()) in EXPONENTS:
                found.setdefault(code, Claim(other.source, offer.currency, code, "used", "the only code that fits"))
    return list(found.values())


def _lists(quote: Quote, amount: Decimal) -> bool:
    return any(each.offer.list_price and amount in possible_amounts(each.offer.list_price) for each in quote.priced)


def _looks_like_code(quote: Quote) -> bool:
    """Another code, such as IRT, may be another unit. A symbol or a word is merely vague."""
    stated = quote.cheapest.currency_value
    return bool(stated and re.fullmatch("[A-Z]{3,4}", stated.raw))


def _obstacle(
    quote: Quote, currency: Claim | None, offers: Offers, witnesses: Witnesses
) -> tuple[NullReason | None, list[RecordWarning]]:
    """Why the amount cannot be used in that currency, if it cannot, and the warnings."""
    cheapest, setting = quote.cheapest, witnesses.site.currency
    unknown = []
    if cheapest.currency_value and not quote.currency:
        unknown = [warning_about("unknown_currency", "currency", cheapest.currency_value, "not an ISO 4217 code")]
    if currency is None:
        if unknown and _looks_like_code(quote):
            return "unknown_currency", unknown
        if setting and not _looks_like_code(quote):
            sign = _against(setting, quote, offers, witnesses)
            problem = f"and the page's {sign} rules out {setting}, the site's currency setting"
            return "missing_currency", [warning_about("missing_currency", "currency", cheapest.value, problem)]
        missing = warning_about("missing_currency", "currency", cheapest.value, "with no currency code")
        return "unknown_currency" if unknown else "missing_currency", [missing, *unknown]
    if quote.doubt:
        return "ambiguous_number", [quote.doubt]
    if not fits_minor_unit(cheapest.low, EXPONENTS[currency.parsed]):
        problem = f"finer than the minor unit of {currency.parsed}"
        return "invalid_price", [warning_about("invalid_price", "price", cheapest.value, problem)]
    return None, unknown


def _note_conflicts(chosen: Quote, quotes: list[Quote], witnesses: Witnesses) -> None:
    """Another structured source agrees if it names any of the same variants' prices, or the former price."""
    low, high = chosen.cheapest.low, chosen.high
    for other in quotes:
        if other is chosen or not other.priced or other.doubt or other.source not in STRUCTURED_SOURCES:
            continue
        ours, theirs = ({rounded(amount, 2) for amount in quote.offered} for quote in (chosen, other))
        in_range = any(low < amount < high for amount in theirs) or other.cheapest.low < low < other.high
        same_amount = bool(ours & theirs) or in_range or _lists(chosen, other.cheapest.low)
        # OpenGraph's one amount is often the regular or the net price, and the page then shows both.
        same_amount |= other.source == "opengraph" and {low, other.cheapest.low} <= witnesses.shown_amounts
        # Each may name another of the variants that a third source lists.
        same_amount |= any({low, other.cheapest.low} <= each.offered for each in quotes)
        same_currency = not chosen.currency or other.currency in (None, chosen.currency)
        # Another amount in another currency is a conversion. The same amount in another is a contradiction.
        is_contradicted = not same_amount if same_currency else bool(ours & theirs)
        if is_contradicted and chosen.source in witnesses.preferred:
            other.claim.why = other.claim.why or f"{chosen.source} is put first"
        elif is_contradicted:
            said = (
                f"{each.source} says {each.cheapest.low:f} {each.currency or ''}".strip() for each in (chosen, other)
            )
            field = "price" if same_currency else "currency"
            other.claim.conflict = RecordWarning("source_conflict", field, ", but ".join(said))


def _currency_claims(price: Price, offers: Offers) -> list[Claim]:
    claims: dict[str, Claim] = {}
    for quote in price.quotes:
        own = quote.cheapest.currency_value if quote.priced else None
        if value := own or next((offer.currency for offer in offers[quote.source] if offer.currency), None):
            code = quote.currency or (value.raw.upper() if value.raw.upper() in EXPONENTS else None)
            claims[quote.source] = Claim(quote.source, value, code, "unused" if code else "refused")
    if price.currency:
        claims[price.currency.source] = price.currency
    return list(claims.values())


def _list_price_claims(price: Price, witnesses: Witnesses) -> list[Claim]:
    """From the price's own source, or one that states the same price. A former price is always the higher."""
    code = price.currency.parsed if price.currency else None
    low = price.quote.cheapest.low if price.quote and not price.null_reason else None
    claims: dict[str, Claim] = {}
    is_decided = False
    for quote in sorted(price.quotes, key=lambda quote: quote is not price.quote):
        for each in quote.priced:
            is_same_price = each.low == low and each.currency in (None, code)
            value = each.offer.list_price
            if value is None or (quote.source in claims and (is_decided or not is_same_price)):
                continue
            amount, is_settled = (
                settled_amount(value, code, witnesses) if possible_amounts(value) else (each.low, False)
            )
            claim = claims[quote.source] = Claim(quote.source, value, amount if is_settled else None)
            if not is_settled:
                claim.fate = "refused"
            elif not is_same_price or amount <= each.low:
                claim.why = "not above the price" if is_same_price else "its price is not the record's"
            elif not is_decided:
                claim.fate, is_decided = "used", True
    return list(claims.values())


def _offer_count(offers: list[Offer]) -> int | None:
    listed = len({offer.variant or position for position, offer in enumerate(offers) if not offer.spans_variants})
    return max(listed, *(offer.offer_count or 0 for offer in offers)) or None


def _without_residue(amount: Decimal) -> Decimal:
    """
    >>> [str(_without_residue(Decimal(text))) for text in ("18.989999999999998", "45.00", "0.0045")]
    ['18.99', '45.00', '0.0045']
    """
    return amount if amount == rounded(amount, 8) else rounded(amount, 8).normalize()
