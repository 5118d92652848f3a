"""Markup against page. A flag that cries wolf is worthless, so any current price on the page can confirm the markup."""

from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from workbench.extraction.merge.fields import has_mixed_stock
from workbench.extraction.merge.quotes import Quote, Witnesses, quote_offers
from workbench.extraction.shop_words.money import allows
from workbench.extraction.values import stated_amounts
from workbench.model.codes import SOLD_OUT, Availability
from workbench.model.evidence import Display, Offer, PriceRole, Reading, ShownPrice
from workbench.model.money import tax_rate
from workbench.model.record import Record, Trace, used_claim
from workbench.model.sources import STRUCTURED_SOURCES
from workbench.model.warnings import RecordWarning

_KIND_OF_ROLE: dict[PriceRole, str] = {
    "former": "a list price: the page shows it as the former one",
    "member": "a price for members or subscribers",
    "bulk": "a price for several",
    "unit": "a price per unit",
    "instalment": "an instalment",
    "used": "the price of a used item",
}

# What the payable price can be, as a multiple of an amount with this label. Beyond that it is another item's.
_PAYABLE = {"former": (0.1, 1), "net": (1, 1.3), "member": (1, 3), "bulk": (1, 3), "instalment": (1.9, 50)}
_USUAL_ENDINGS = {0, 5, 8, 9}  # of a price in cents


class StatedPrice(NamedTuple):
    """The markup's side of the comparison."""

    low: Decimal
    high: Decimal
    offered: Collection[Decimal]  # every price of the product that is known, those of unselected variants too
    is_open: bool  # a range that leaves the prices between its ends unlisted
    has_variants: bool  # any of `offered` may be the one on show
    list_price: Decimal | None
    currency: str | None


def compare_with_page(
    record: Record, quote: Quote | None, trace: Trace, display: Display, readings: list[Reading], witnesses: Witnesses
) -> bool:
    """Give the record its displayed price, and note where the page contradicts the price or stock that is used.

    True where the page proves that the price is not the payable one, and shows that one.
    """
    is_disproved = False
    record.displayed_price = next((each.amount for each in display.prices if each.role == "current"), None)
    is_missigned = bool(quote and record.currency and not witnesses.allow(quote.cheapest.low, record.currency))
    if quote and not quote.doubt and (quote.source not in ("visible", "llm") or is_missigned):
        stated = _stated(record, quote, readings, witnesses)
        record.displayed_price, mismatch = compare_price(display, stated)
        # A configured selector is the user's own word on what the page shows.
        if mismatch and (quote.source != "selector" or is_missigned):
            quote.claim.conflict = mismatch
            record.warnings.append(mismatch)
            is_disproved = quote.source in STRUCTURED_SOURCES and _is_disproved(stated, record, witnesses)
            is_settled = quote.source in witnesses.preferred and quote.source not in ("visible", "selector")
            quote.claim.is_disputed = is_disproved or not is_settled
        elif quote.source in STRUCTURED_SOURCES and quote.source not in witnesses.preferred:
            if _is_beside_main_price(display, stated):
                quote.claim.is_disputed, quote.claim.why = True, "the page shows it, but its main price is another"
            elif _is_only_struck_out(display, stated):
                quote.claim.is_disputed, quote.claim.why = True, "the page strikes it out, and shows no price to pay"
    stock = used_claim(trace["availability"])
    if stock and stock.source in STRUCTURED_SOURCES:
        mismatch = compare_stock(stock.parsed, record.displayed_availability or _stock_of_variants(trace, readings))
        offers = _offers_of(stock.source, readings)
        # Unless the URL selects one, the page may open on a variant that is sold out.
        if mismatch and (_is_narrowed(readings) or not has_mixed_stock(offers, witnesses.site)):
            stock.conflict = mismatch
            record.warnings.append(mismatch)
    return is_disproved


def _stock_of_variants(trace: Trace, readings: list[Reading]) -> Availability | None:
    """An order form that has a variant for sale says so only once that is chosen."""
    is_for_sale = any(claim.source == "embedded" and claim.parsed == "in_stock" for claim in trace["availability"])
    return "in_stock" if is_for_sale and any(offer.variant for offer in _offers_of("embedded", readings)) else None


def _is_beside_main_price(display: Display, stated: StatedPrice) -> bool:
    """A style sheet may strike the markup's amount out, or unknown words restrict it. That leaves two readings."""
    main = next((price for price in display.prices if price.role == "current"), None)
    if main is None or main.before_tax or not _fits_currency(main, stated) or stated.currency == "IRR":
        return False
    is_within = stated.low <= Decimal(main.amount) <= stated.high
    return not is_within and not any(is_shown_as(each, main.amount) for each in stated.offered)


def _is_only_struck_out(display: Display, stated: StatedPrice) -> bool:
    struck = (price for price in display.prices if price.role == "former" and not price.is_inferred)
    has_current = any(price.role == "current" for price in display.prices)
    return not has_current and any(is_shown_as(stated.low, price.amount) for price in struck)


def _is_disproved(stated: StatedPrice, record: Record, witnesses: Witnesses) -> bool:
    """The page shows an amount to pay, and what the markup's amount is instead."""
    payable = Decimal(record.displayed_price or 0)
    is_another_variants = payable in stated.offered
    if not stated.low or payable not in witnesses.payable or is_another_variants:
        return False
    is_in_other_currency = stated.currency and not witnesses.allow(stated.low, stated.currency)
    if payable == witnesses.main != stated.low and (is_in_other_currency or _is_net_of_main(stated, witnesses)):
        return True
    proofs = (price for price in witnesses.shown if not price.is_inferred and is_shown_as(stated.low, price.amount))
    labels = {witnesses.labelled.get(Decimal(price.amount)) for price in proofs}
    return any(least < payable / stated.low < most for label, (least, most) in _PAYABLE.items() if label in labels)


def _is_net_of_main(stated: StatedPrice, witnesses: Witnesses) -> bool:
    """Two usual prices often differ by some rate of VAT by chance, but real tax leaves odd cents on one of them."""
    gross = witnesses.main or Decimal(0)
    is_called_net = any(price.before_tax and is_shown_as(stated.low, price.amount) for price in witnesses.shown)
    is_called_gross = any(price.with_tax and Decimal(price.amount) == gross for price in witnesses.shown)
    is_odd = not {gross * 100 % 10, stated.low * 100 % 10} <= _USUAL_ENDINGS
    return (is_called_net or (is_called_gross and is_odd)) and tax_rate(stated.low, gross) is not None


def _offers_of(source: str, readings: list[Reading]) -> list[Offer]:
    return next(each.offers for each in readings if each.source == source)


def _is_narrowed(readings: list[Reading]) -> bool:
    return any(offer.selected for each in readings for offer in each.offers)


def _stated(record: Record, quote: Quote, readings: list[Reading], witnesses: Witnesses) -> StatedPrice:
    low, offered = quote.cheapest.low, quote.offered
    has_variants = len(offered) > 1
    if _is_narrowed(readings):
        offered |= quote_offers(quote.source, _offers_of(quote.source, readings), witnesses).offered
        has_variants |= "#" in (record.source_url or "")  # no server sees a fragment, so it shows any variant
    else:  # the markup may state the lowest price alone, where another source lists the variants
        for listed in (stated_amounts(each.offers) for each in readings if each.source in ("shopify", "embedded")):
            if min(listed, default=None) == low:
                offered, has_variants = offered | listed, True
    is_open = any(each.low < each.high for each in quote.priced)
    exponent = record.currency_exponent or 0
    list_price = Decimal(record.list_price_minor).scaleb(-exponent) if record.list_price_minor else None
    return StatedPrice(low, quote.high, offered, is_open, has_variants, list_price, record.currency)


def compare_price(display: Display, stated: StatedPrice) -> tuple[str | None, RecordWarning | None]:
    """The displayed amount, and a `price_mismatch` where the page shows no current price that the markup has."""
    current = [price for price in display.prices if price.role == "current"]
    if not current:
        return None, None
    if stated.currency == "IRR" and (tomans := [one for one in current if is_shown_as(stated.low / 10, one.amount)]):
        return tomans[0].amount, None  # Iran's shops show tens of rials
    comparable = [price for price in current if _fits_currency(price, stated)]
    confirming = next((price for price in comparable if is_shown_as(stated.low, price.amount)), None)
    if confirming and (gross := _with_tax(confirming, comparable)):
        message = f"the markup says {stated.low:f} but the page shows {gross.amount}; likely the price before tax"
        return gross.amount, RecordWarning("price_mismatch", "price", message)
    if confirming := confirming or _another_variant(display, comparable, stated):
        return confirming.amount, None
    shown = (comparable or current)[0]
    if comparable and shown.before_tax and tax_rate(Decimal(shown.amount), stated.low):
        return shown.amount, None  # the markup has what is paid
    if _fits_currency(shown, stated):
        message = f"the markup says {stated.low:f} but the page shows {shown.amount}; likely "
    else:
        message = f"the price is {stated.low:f} {stated.currency} but the page shows {shown.text}; likely "
    return shown.amount, RecordWarning("price_mismatch", "price", message + _likely_kind(display, shown, stated))


def _with_tax(net: ShownPrice, current: list[ShownPrice]) -> ShownPrice | None:
    """The page's first price with tax, where that is this one's."""
    gross = next((price for price in current if not price.before_tax), None) if net.before_tax else None
    least, most = _PAYABLE["net"]
    return gross if gross and least < Decimal(gross.amount) / Decimal(net.amount) < most else None


def _fits_currency(price: ShownPrice, stated: StatedPrice) -> bool:
    return stated.currency is None or allows(price.sign, price.currency, stated.currency)


def _another_variant(display: Display, current: list[ShownPrice], stated: StatedPrice) -> ShownPrice | None:
    """The page may open on any variant, so another of the markup's prices confirms it too."""
    # Above the choice of variants a page keeps their range, whichever the URL selects.
    if not current or not (stated.has_variants or current[0].starts_range):
        return None
    if current[0].starts_range:  # the page itself names the lowest price
        current = current[:1]
    low_roles, high_roles = (
        {price.role for price in display.prices if is_shown_as(end, price.amount)} for end in (stated.low, stated.high)
    )
    if stated.is_open and low_roles & {"member", "bulk", "used"}:
        return None
    # A range that is struck out, or that the page gives otherwise, does not hold the price by chance.
    may_hold = stated.is_open and not current[0].starts_range and "former" not in high_roles
    for price in current:
        is_inside = may_hold and stated.low < Decimal(price.amount) < stated.high
        if is_inside or any(is_shown_as(amount, price.amount) for amount in stated.offered):
            return price
    return None


def is_shown_as(amount: Decimal, written: str) -> bool:
    """Equal, or rounded for display: to the cent, or to a whole number where that changes it by under 0.5%."""
    shown = Decimal(written)
    gap = abs(amount - shown)
    return gap < Decimal("0.01") or ("." not in written and gap < min(Decimal(1), shown / 200))


def _likely_kind(display: Display, shown: ShownPrice, markup: StatedPrice) -> str:
    amount, stated = Decimal(shown.amount), markup.low
    in_other_currency = [price for price in display.prices if not _fits_currency(price, markup)]
    if shown in in_other_currency or any(is_shown_as(stated, price.amount) for price in in_other_currency):
        return "another currency"
    for price in display.prices:
        if price.role in _KIND_OF_ROLE and is_shown_as(stated, price.amount):
            return _KIND_OF_ROLE[price.role]
    smaller, larger = sorted((stated, amount))
    for factor in (100, 1000, 10):
        if smaller * factor == larger:
            return f"a factor of {factor}"
    if any(is_shown_as(other, shown.amount) for other in markup.offered):
        return "another variant"
    if markup.list_price is not None and is_shown_as(markup.list_price, shown.amount):
        return "a stale sale price: the page shows the markup's list price"
    if rate := tax_rate(smaller, larger):
        side = "page" if amount > stated else "markup"
        return f"tax of {(rate * 100).normalize():f}%, which only the {side} includes"
    return "a stale price"


def compare_stock(stated: Availability, shown: Availability | None) -> RecordWarning | None:
    """A `stock_mismatch` where one says that the product can be had now and the other that it cannot be had."""
    pair = {stated, shown}
    if pair & SOLD_OUT and pair & {"in_stock", "limited"}:
        message = f"the markup says {stated} but the page shows {shown}; likely stale markup or another variant"
        return RecordWarning("stock_mismatch", "availability", message)
    return None
