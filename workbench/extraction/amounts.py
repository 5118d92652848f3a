"""Amounts as markup states them: exact, and never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from workbench.currencies import EXPONENTS
from workbench.evidence import Offer, Value

PLAIN_DECIMAL = re.compile(r"\d{1,12}(\.\d{1,20})?")  # as a program writes one
_LONGEST = 80
_LARGEST = Decimal(10) ** 14  # in any currency's minor unit, this still fits 64 bits
_EXPONENT_FORM = re.compile(r"-?\d{1,20}(\.\d{1,20})?[eE][+-]?\d{1,2}")
_ONE_NUMBER = re.compile(r"(?P<before>\D*?)(?P<digits>(?:(?<![^\W\d])[.,])?\d(?:[\d.,' ]*\d)?)(?P<after>\D*)")
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<group>[.,' ])(?:\d{2,3}(?P=group))*\d{3})(?:(?!(?P=group))[.,](?P<part>\d+))?"
)
_PLAIN = re.compile(r"(?P<whole>\d*)(?:[.,](?P<part>\d+))?")
_SCALED = re.compile(
    r"%|[万萬億千만]|\b(k|m|mio|mln|million|тыс|млн|lakh|crore|rb|jt)\b|/|\bper\b|\bpro\b", re.IGNORECASE
)
_MARKS = str.maketrans("٫٬’`−", ".,''-")


def possible_amounts(value: Value) -> tuple[Decimal, ...]:
    """No reading, one, or two: a lone separator before three digits is first a decimal mark, then a group's.

    >>> [list(map(str, possible_amounts(Value(text, "")))) for text in ("1.299,00 €", "Rs. 45", "1,299", "2 for 18")]
    [['1299.00'], ['45'], ['1.299', '1299'], []]
    """
    amounts = _readings(value.raw) if len(value.raw) <= _LONGEST else ()
    return amounts[:1] if value.exact else amounts


@lru_cache(maxsize=4096)
def _readings(text: str) -> tuple[Decimal, ...]:
    if not text.isascii():
        text = "".join(str(unicodedata.decimal(each, each)) for each in unicodedata.normalize("NFKC", text))
    text = re.sub(r"(?<=\d) ?([.,]) ?(?=\d)|(?<=\d)[€$£](?=\d\d$)", lambda mark: mark[1] or ",", text.translate(_MARKS))
    if _EXPONENT_FORM.fullmatch(text):
        spellings = [text]
    elif (found := _ONE_NUMBER.fullmatch(text)) and not _SCALED.search(found["after"].removesuffix("/-")):
        sign = "-" if re.search(r"-[^\w\s]?\s?$|^-", found["before"]) else ""
        spellings = [sign + spelling for spelling in _spellings(found["digits"])]
    else:
        return ()
    return tuple(amount for amount in map(Decimal, spellings) if abs(amount) < _LARGEST)


def _spellings(digits: str) -> list[str]:
    spellings = []
    for pattern in (_PLAIN, _GROUPED):
        if number := pattern.fullmatch(digits):
            whole = re.sub(r"\D", "", number["whole"]) or "0"
            spellings.append(f"{whole}.{number['part'][:20]}" if number["part"] else whole)
    return spellings


def split_range(value: Value) -> tuple[Value, Value] | None:
    """
    >>> [end.raw for end in split_range(Value("$35.00 – $80.00", ""))]
    ['$35.00', '$80.00']
    """
    ends = re.split(r"\s*(?:[-–—~]|\bto\b)\s*", value.raw) if len(value.raw) <= _LONGEST else []
    if len(ends) != 2:
        return None
    low, high = (Value(end, value.pointer) for end in ends)
    lows, highs = possible_amounts(low), possible_amounts(high)
    return (low, high) if lows and highs and lows[-1] < highs[-1] else None


def stated_code(text: str) -> str | None:
    """
    >>> stated_code("24.50 CAD"), stated_code("$24.50")
    ('CAD', None)
    """
    return next((code for code in re.findall(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", text) if code in EXPONENTS), None)


def rounded(amount: Decimal, exponent: int) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-exponent), ROUND_HALF_UP)


def minor_units(amount: Decimal, exponent: int) -> int:
    """
    >>> minor_units(Decimal("18.989999999999998"), 2), minor_units(Decimal("4800.00"), 0)
    (1899, 4800)
    """
    return int(rounded(amount, exponent).scaleb(exponent))


def stated_amounts(offers: Iterable[Offer]) -> set[Decimal]:
    """Every amount that the offers' prices may mean."""
    return {amount for offer in offers if offer.price for amount in possible_amounts(offer.price)}
