"""One source's offers, validated into its price: a range in one currency, or the reason why there is none."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from workbench.extraction.merge.validation import Invalid, refuse_placeholder, stock_or_none, warning_about
from workbench.extraction.shop_words.money import allows
from workbench.extraction.subject.identity import address_of
from workbench.extraction.subject.offers import is_current
from workbench.extraction.values import (
    is_future,
    is_past,
    parse_date,
    possible_amounts,
    rounded,
    split_range,
    stated_code,
)
from workbench.model.codes import SOLD_OUT
from workbench.model.evidence import Offer, ShownPrice, Value
from workbench.model.money import EXPONENTS
from workbench.model.record import Claim
from workbench.model.sources import Source
from workbench.model.urls import is_web_url
from workbench.model.warnings import NullReason, RecordWarning
from workbench.settings import Site

_ROUNDING_ALLOWED = Decimal("0.005")
_ALL_NINES = {Decimal("9" * digits + cents) for digits in range(6, 13) for cents in ("", ".99")}
_NOT_FOR_ANYONE = ("member", "bulk", "used", "net")


@dataclass(slots=True)
class Witnesses:
    """What can settle a doubt about one source's amount."""

    site: Site
    url: str | None  # where the page was served
    fetched_at: datetime
    shown: list[ShownPrice]
    unambiguous: set[Decimal]  # amounts that some source states in one possible way
    signs: dict[str, list[str]] = field(default_factory=dict)  # beside amounts elsewhere on the page
    preferred: list[Source] = field(default_factory=list)  # put first for the price, by the user or the page's proof
    shown_amounts: set[Decimal] = field(init=False)
    main: Decimal | None = field(init=False)  # the page's price
    payable: set[Decimal] = field(init=False)  # shown as current, and with tax if any is
    labelled: dict[Decimal, str] = field(init=False)  # the other shown amounts, each with its role or `net`

    def __post_init__(self) -> None:
        self.shown_amounts = {Decimal(price.amount) for price in self.shown}
        current = [price for price in self.shown if price.role == "current"]
        self.main = Decimal(current[0].amount) if current else None
        self.payable = {Decimal(price.amount) for price in [one for one in current if not one.before_tax] or current}
        self.labelled = {
            amount: "net" if price.role == "current" else price.role
            for price in self.shown
            if price.role != "other" and (amount := Decimal(price.amount)) not in self.payable
        }

    def allow(self, amount: Decimal, code: str) -> bool:
        """False where the page shows the amount, and only with the sign of another currency."""
        beside = [price for price in self.shown if Decimal(price.amount) == amount]
        return not beside or any(allows(price.sign, price.currency, code) for price in beside)


@dataclass(slots=True)
class PricedOffer:
    offer: Offer
    value: Value
    low: Decimal
    high: Decimal
    currency: str | None
    currency_value: Value | None


@dataclass(slots=True)
class Quote:
    source: Source
    claim: Claim
    priced: list[PricedOffer] = field(default_factory=list)  # all in one currency, or all in none
    sold_out: set[Decimal] = field(default_factory=set)  # left out of `priced`, since other offers can be bought
    fault: NullReason | None = None  # why there is no amount, although one was stated
    doubt: RecordWarning | None = None  # why the amount cannot be used as it is

    @property
    def cheapest(self) -> PricedOffer:
        return min(self.priced, key=lambda each: each.low)

    @property
    def high(self) -> Decimal:
        return max(each.high for each in self.priced)

    @property
    def amounts(self) -> set[Decimal]:
        return {amount for each in self.priced for amount in (each.low, each.high)}

    @property
    def offered(self) -> set[Decimal]:
        """What a page or another source may rightly name."""
        return self.amounts | self.sold_out

    @property
    def currency(self) -> str | None:
        return self.priced[0].currency if self.priced else None


def quote_offers(source: Source, offers: list[Offer], witnesses: Witnesses) -> Quote:
    quote = Quote(source, Claim(source, next((offer.price for offer in offers if offer.price), Value("", ""))))
    currencies = [_currency_of(offer, witnesses.site, quote) for offer in offers]
    stated = {code: value for code, value in currencies if code}
    sibling = next(iter(stated.items())) if len(stated) == 1 else (None, None)
    doubts: dict[int, RecordWarning] = {}
    for offer, (code, currency_value) in zip(offers, currencies, strict=True):
        if offer.price is None:
            continue
        if currency_value is None:
            code, currency_value = sibling
        try:
            priced, doubt = _priced(
                offer, _own_price(offer, offer.price, witnesses, quote), code, currency_value, witnesses
            )
        except Invalid as invalid:
            quote.claim.warnings.append(invalid.warning)
            quote.fault = quote.fault or _reason(invalid.warning)
            continue
        quote.priced.append(priced)
        if doubt:
            doubts[id(priced)] = doubt
    if not quote.priced:
        quote.fault = quote.fault or ("restricted_price" if any(offer.restricted for offer in offers) else None)
        quote.claim.fate = "refused" if quote.fault else "unused"
        quote.claim.why = "no price is open to every visitor" if quote.fault == "restricted_price" else ""
        return quote
    payable = _payable(_in_one_currency(quote.priced, witnesses), witnesses)
    if own := _without_other_pages(payable, witnesses):
        payable, quote.claim.follows_page = own, True
    gone = _sold_out(payable, witnesses)
    quote.sold_out = {each.low for each in payable if id(each) in gone}
    quote.priced = _without_needless_ranges([each for each in payable if id(each) not in gone], offers)
    quote.doubt = next((doubts[id(each)] for each in quote.priced if id(each) in doubts), None)
    claim, cheapest = quote.claim, quote.cheapest
    claim.value, claim.parsed = cheapest.value, None if quote.doubt else (cheapest.low, quote.high)
    claim.why = _how_chosen(len(quote.priced), sum(offer.price is not None for offer in offers))
    claim.follows_page |= bool(cheapest.offer.price and _other_prices(cheapest.offer, cheapest.offer.price))
    claim.warnings += _date_warnings(cheapest.offer, witnesses.fetched_at)
    return quote


def _how_chosen(counted: int, stated: int) -> str:
    """
    >>> _how_chosen(1, 1), _how_chosen(3, 3), _how_chosen(1, 3), _how_chosen(2, 3)
    ('', 'the lowest of 3 offers', 'the only one of 3 offers that counts', 'the lowest of the 2 of 3 offers that count')
    """
    if counted == stated:
        return f"the lowest of {stated:,} offers" if stated > 1 else ""
    if counted == 1:
        return f"the only one of {stated:,} offers that counts"
    return f"the lowest of the {counted:,} of {stated:,} offers that count"


def _own_price(offer: Offer, first: Value, witnesses: Witnesses, quote: Quote) -> Value:
    if not offer.rival_prices:
        return first
    if shown := _shown_value(offer, witnesses):
        return shown
    # A template may leave an empty or zero price before the real one.
    first = next((value for value in (first, *offer.rival_prices) if any(possible_amounts(value))), first)
    for rival in _other_prices(offer, first):
        quote.claim.warnings.append(warning_about("source_conflict", "price", rival, "a second price in one offer"))
    return first


def _other_prices(offer: Offer, own: Value) -> list[Value]:
    amounts = set(possible_amounts(own)) if offer.rival_prices else set()
    stated = ((rival, possible_amounts(rival)) for rival in offer.rival_prices)
    return [rival for rival, others in stated if any(amounts) and any(others) and amounts.isdisjoint(others)]


def _reason(warning: RecordWarning) -> NullReason:
    if warning.code == "placeholder":
        return "placeholder"
    return "non_positive_price" if warning.code == "non_positive_price" else "invalid_price"


def _currency_of(offer: Offer, site: Site, quote: Quote) -> tuple[str | None, Value | None]:
    """The ISO code, and the text that states a currency, which may not be a code."""
    value = offer.currency
    if value:
        try:
            refuse_placeholder("currency", value, site)
        except Invalid as invalid:
            quote.claim.warnings.append(invalid.warning)
            value = None
    if value and value.raw.upper() in EXPONENTS:
        return value.raw.upper(), value
    for text in (value, offer.price):
        if text and (code := stated_code(text.raw)):
            return code, text
    return None, value


def _priced(
    offer: Offer, value: Value, code: str | None, currency_value: Value | None, witnesses: Witnesses
) -> tuple[PricedOffer, RecordWarning | None]:
    refuse_placeholder("price", value, witnesses.site)
    low_value, high_value = (
        (value, offer.high_price) if possible_amounts(value) else split_range(value) or (value, None)
    )
    low, is_settled = settled_amount(low_value, code, witnesses)
    if low < 0 or (low == 0 and witnesses.site.sells_products):  # an event can be free
        raise Invalid("non_positive_price", "price", value, "not a selling price")
    if low in _ALL_NINES and low not in witnesses.shown_amounts and EXPONENTS.get(code or "", 2) and low > 10**6 - 2:
        raise Invalid("placeholder", "price", value, "a placeholder")
    high = low
    if high_value and possible_amounts(high_value):
        high, is_high_settled = settled_amount(high_value, code, witnesses)
        is_settled = is_settled and is_high_settled
    if 0 < high < low:
        raise Invalid("invalid_price", "price", value, "above the highest price")
    doubt = warning_about("ambiguous_number", "price", value, "whose separator may mark decimals or thousands")
    return PricedOffer(offer, value, low, max(low, high), code, currency_value), None if is_settled else doubt


def settled_amount(value: Value, code: str | None, witnesses: Witnesses) -> tuple[Decimal, bool]:
    """The amount, and whether it is certain. The page decides first, then other sources, the site, the currency."""
    amounts = possible_amounts(value)
    if not amounts:
        raise Invalid("invalid_price", "price", value, "not one amount")
    if len(amounts) == 1:
        return amounts[0], True
    decimal, grouped = amounts
    exponent = EXPONENTS.get(code or witnesses.site.currency or "")
    for known in (witnesses.shown_amounts, witnesses.unambiguous):
        is_decimal = decimal in known or rounded(decimal, 2) in known
        if is_decimal != (grouped in known):
            return (decimal if is_decimal else grouped), True
    # Where the page shows another amount, such as a sale price or another variant's, its size still tells.
    nearby = {amount for amount in amounts for shown in witnesses.shown_amounts if shown / 5 <= amount <= shown * 5}
    if len(nearby) == 1:
        return nearby.pop(), True
    mark = "," if "," in value.raw.strip(" ,.-") else "."
    if witnesses.site.decimal_mark:
        return (decimal if mark == witnesses.site.decimal_mark else grouped), True
    # Three decimals after a dot are common where tax is computed, so only a comma is ruled out by two-digit cents.
    if exponent == 0 or (exponent == 2 and mark == "," and rounded(decimal, 2) != decimal):
        return grouped, True
    return (decimal, exponent in (3, 4)) if mark == "." else (grouped, False)


def fits_minor_unit(amount: Decimal, exponent: int) -> bool:
    """Rounding takes off float residue and computed tax. It must not turn 0.004 into nothing, or 0.014 into 0.01."""
    return abs(rounded(amount, exponent) - amount) <= amount * _ROUNDING_ALLOWED


def _in_one_currency(priced: list[PricedOffer], witnesses: Witnesses) -> list[PricedOffer]:
    by_currency: dict[str | None, list[PricedOffer]] = {}
    for each in priced:
        by_currency.setdefault(each.currency, []).append(each)
    if len(by_currency) == 1:
        return priced
    current = [price for price in witnesses.shown if price.role == "current"]

    def rank(code: str | None) -> tuple[bool, ...]:
        amounts = {each.low for each in by_currency[code]}
        fitting = [price for price in current if allows(price.sign, price.currency, code or "")]
        is_shown = any(Decimal(price.amount) in amounts for price in fitting)
        is_named = any(price.currency == code for price in current)
        return code is not None, is_shown, is_named, bool(fitting), code == witnesses.site.currency

    return by_currency[max(by_currency, key=rank)]


def _payable(priced: list[PricedOffer], witnesses: Witnesses) -> list[PricedOffer]:
    """The prices that any visitor pays now for a new item, as far as there are any."""
    priced = [each for each in priced if not each.offer.used] or priced
    priced = [each for each in priced if is_current(each.offer, witnesses.fetched_at)] or priced
    on_sale = {each.offer.variant for each in priced if each.offer.on_sale}
    priced = [each for each in priced if each.offer.on_sale or each.offer.variant not in on_sale]
    taxed = {each.offer.variant for each in priced if each.offer.tax_included}
    priced = [each for each in priced if each.offer.tax_included is not False or each.offer.variant not in taxed]
    return _as_the_page_labels(priced, witnesses)


def _without_other_pages(priced: list[PricedOffer], witnesses: Witnesses) -> list[PricedOffer]:
    """A marketplace lists other sellers' offers beside the page's own, and only their addresses tell them apart.

    Empty unless the lowest is such an offer, and the page's main price is another of them.
    """

    def is_elsewhere(offer: Offer) -> bool:
        if offer.identity or offer.options or not is_web_url(offer.variant):
            return False
        own, offered = (address_of(url or "").path for url in (witnesses.url, offer.variant))
        return bool(own) and not own.endswith(offered.rpartition("/")[2])

    lowest = min(priced, key=lambda each: each.low)
    if not is_elsewhere(lowest.offer) or witnesses.main not in {each.low for each in priced} - {lowest.low}:
        return []
    return [each for each in priced if each.low == witnesses.main]


def _sold_out(priced: list[PricedOffer], witnesses: Witnesses) -> set[int]:
    """The ids of the sold-out offers, where the lowest price is theirs alone and would get another offer's stock."""
    single = [each for each in priced if not each.offer.aggregate]
    if len({each.low for each in single}) < 2:
        return set()
    stated = ((each, each.offer.availability) for each in single)
    stocks = {id(each): stock for each, value in stated if value and (stock := stock_or_none(value, witnesses.site))}
    gone = {key for key, stock in stocks.items() if stock in SOLD_OUT}
    low = min(each.low for each in single)
    if len(gone) == len(stocks) or any(id(each) not in gone for each in single if each.low == low):
        return set()
    are_variants = len({each.offer.variant for each in single if each.offer.identity or each.offer.options}) > 1
    if witnesses.main:
        lists_sellers = not are_variants and any(id(one) not in gone and one.low in witnesses.payable for one in single)
        return set() if witnesses.main == low and not lists_sellers else gone
    # With no word from the page, variants keep the catalogue's range, as from a source that states no stock.
    return set() if are_variants else gone


def _shown_value(offer: Offer, witnesses: Witnesses) -> Value | None:
    """Of several prices in one offer, the first that the page shows as the one to pay."""
    values = filter(None, (offer.price, *offer.rival_prices))
    return next((value for value in values if not witnesses.payable.isdisjoint(possible_amounts(value))), None)


def _as_the_page_labels(priced: list[PricedOffer], witnesses: Witnesses) -> list[PricedOffer]:
    """Templates write an offer for each price on the page, the members' and the bulk ones too."""
    confirmed = {each.offer.variant for each in priced if each.low in witnesses.payable}
    if not confirmed or not witnesses.labelled:
        return priced

    def is_labelled_otherwise(each: PricedOffer) -> bool:
        offer = each.offer
        if each.low not in witnesses.labelled or offer.aggregate:
            return False
        # A real variant may cost what another does per litre, or did before.
        is_only_named = offer.variant == offer.options.get("name")
        return offer.variant in confirmed or (is_only_named and witnesses.labelled[each.low] in _NOT_FOR_ANYONE)

    for each in priced:
        if each.offer.offer_count == 1 and witnesses.labelled.get(each.high) == "former":
            each.high = each.low
    return [each for each in priced if not is_labelled_otherwise(each)]


def _without_needless_ranges(priced: list[PricedOffer], offers: list[Offer]) -> list[PricedOffer]:
    """A range adds something only where offers may be left out. Otherwise it would bring back those just dropped."""

    def count(counted: list[Offer]) -> Counter[str | None]:
        parts = [offer for offer in counted if not offer.spans_variants]
        counts: Counter[str | None] = Counter(offer.variant for offer in parts if offer.variant and not offer.aggregate)
        counts[None] = len(parts)
        return counts

    listed, kept = count(offers), count([each.offer for each in priced])

    def is_needed(offer: Offer) -> bool:
        return not kept[offer.variant] or kept[offer.variant] == listed[offer.variant] < (offer.offer_count or math.inf)

    return [each for each in priced if not each.offer.aggregate or is_needed(each.offer)]


def _date_warnings(offer: Offer, now: datetime) -> list[RecordWarning]:
    starts, ends = offer.valid_from, offer.valid_until
    if ends and not parse_date(ends.raw):
        return [warning_about("invalid_date", "price", ends, "not ISO 8601")]
    if ends and is_past(ends.raw, now):
        return [warning_about("expired_price", "price", ends, "before the page was fetched")]
    if starts and is_future(starts.raw, now):
        return [warning_about("future_date", "price", starts, "after the page was fetched")]
    return []
