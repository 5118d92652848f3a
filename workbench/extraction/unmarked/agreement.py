"""Markup against page. A flag that cries wolf is worthless, so any current price on the page can confirm the markup."""

from collections.abc import Sequence
from decimal import Decimal

from workbench.codes import SOLD_OUT, Availability
from workbench.currencies import EXPONENTS
from workbench.evidence import Display, Notice, PriceRole, ShownPrice
from workbench.extraction.unmarked.amounts import text_allows

_TAX_RATES = [Decimal(str(rate)) / 100 for rate in sorted([*range(5, 11), *range(12, 26), 27, 5.5, 7.7, 8.1, 25.5])]
_KIND_OF_ROLE: dict[PriceRole, str] = {
    "former": "a list price: the page shows it as the former one",
    "member": "a price for members or subscribers",
    "unit": "a price per unit",
    "instalment": "an instalment",
    "used": "the price of a used item",
}


def compare_price(
    display: Display,
    *,
    low: Decimal,
    high: Decimal,
    offered: Sequence[Decimal],
    list_price: Decimal | None,
    currency: str | None,
) -> tuple[str | None, Notice | None]:
    """The displayed amount, and a `price_mismatch` where the page shows no current price that the markup has."""
    current = [price for price in display.prices if price.role == "current"]
    if not current:
        return None, None
    comparable = [price for price in current if currency is None or price.currency in (None, currency)]
    for price in comparable:
        if _is_shown_as(low, price):
            return price.amount, None
    for price in comparable:
        # A range that lists no variants may hold the one that the page opens on.
        in_open_range = low < Decimal(price.amount) < high and set(offered) <= {low, high}
        if low < high and (in_open_range or any(_is_shown_as(amount, price) for amount in (high, *offered))):
            return price.amount, None
    shown = (comparable or current)[0]
    kind = _likely_kind(display, shown, low, offered, list_price, currency)
    message = f"the markup says {low:f} but the page shows {shown.amount}; likely {kind}"
    return shown.amount, Notice("price_mismatch", "price", message)


def _is_shown_as(amount: Decimal, price: ShownPrice) -> bool:
    """Equal, or rounded for display: to the cent, or to a whole number where that changes it by under 0.5%."""
    shown = Decimal(price.amount)
    gap = abs(amount - shown)
    return gap < Decimal("0.01") or ("." not in price.amount and gap < min(Decimal(1), shown / 200))


def _likely_kind(
    display: Display,
    shown: ShownPrice,
    stated: Decimal,
    offered: Sequence[Decimal],
    list_price: Decimal | None,
    currency: str | None,
) -> str:
    amount = Decimal(shown.amount)
    if currency in EXPONENTS and not text_allows(shown.text, currency or ""):
        return "another currency"
    for price in display.prices:
        if price.role in _KIND_OF_ROLE and _is_shown_as(stated, price):
            return _KIND_OF_ROLE[price.role]
    smaller, larger = sorted((stated, amount))
    for factor in (100, 1000, 10):
        if smaller * factor == larger:
            return f"a factor of {factor}"
    if any(_is_shown_as(other, shown) for other in offered):
        return "another variant"
    if list_price is not None and _is_shown_as(list_price, shown):
        return "a stale sale price: the page shows the markup's list price"
    for rate in _TAX_RATES:
        if abs(smaller * (1 + rate) - larger) <= Decimal("0.011"):
            side = "page" if amount > stated else "markup"
            return f"tax of {(rate * 100).normalize():f}%, which only the {side} includes"
    return "a stale price"


def compare_stock(stated: Availability, shown: Availability | None) -> Notice | None:
    """A `stock_mismatch` where one says that the product can be had now and the other that it cannot be had."""
    pair = {stated, shown}
    if pair & SOLD_OUT and pair & {"in_stock", "limited"}:
        message = f"the markup says {stated} but the page shows {shown}; likely stale markup or another variant"
        return Notice("stock_mismatch", "availability", message)
    return None
