"""ISO 4217 codes and the number of decimals in each one's minor unit."""

from decimal import Decimal

from iso4217 import Currency

# Archived pages still use withdrawn codes, which the library has dropped.
_WITHDRAWN = dict.fromkeys(["ANG", "BGN", "CUC", "EEK", "HRK", "LTL", "LVL", "SKK", "SLL", "VEF", "ZWL"], 2)

EXPONENTS: dict[str, int] = _WITHDRAWN | {
    currency.code: currency.exponent for currency in Currency if currency.exponent is not None
}


# Currencies that are shown with three decimals, and the mark before those. Iraq's has three but shows none.
THOUSANDTHS_MARKS = {"KWD": ".", "BHD": ".", "OMR": ".", "JOD": ".", "TND": ".,", "LYD": ".,"}

TAX_RATES = [Decimal(str(rate)) / 100 for rate in sorted([*range(5, 11), *range(12, 26), 27, 5.5, 7.7, 8.1, 25.5])]


def tax_rate(net: Decimal, gross: Decimal) -> Decimal | None:
    return next((rate for rate in TAX_RATES if abs(net * (1 + rate) - gross) <= Decimal("0.011")), None)


def amount_text(amount: Decimal | float, currency: str | None = None) -> str:
    """With the currency's decimals, two where it is unknown, and any more that are not zero.

    >>> amount_text(Decimal("49.90000000")), amount_text(1200.0, "JPY"), amount_text(Decimal("0.00450"), "EUR")
    ('49.90', '1200', '0.0045')
    """
    whole, _, decimals = f"{Decimal(str(amount)):f}".partition(".")
    return f"{whole}.{decimals.rstrip('0').ljust(EXPONENTS.get(currency or '', 2), '0')}".removesuffix(".")
