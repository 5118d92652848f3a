"""Text, dates and amounts as markup spells them: exact, and never guessed."""

import html
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

import turbohtml

from workbench.model.evidence import Offer, Value
from workbench.model.money import EXPONENTS

# Only entities that end in a semicolon: `&copy=1` in a URL is a parameter.
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_FORMATTING = re.compile(r"</?(?:p|br|div|span|ul|ol|li|b|i|em|strong|h[1-6]|table|a)\b[^<>]*>", re.IGNORECASE)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")

_TRAILING_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_GARBLED = re.compile(
    f"\ufffd|[ÂÃ]{_TRAILING_BYTE}|[a-z][ÄÅ]{_TRAILING_BYTE}|(?:[ÎÏÐÑ×ØÙ]{_TRAILING_BYTE}){{2}}"
    f"|[à-ï]{_TRAILING_BYTE}{{2}}|(?:[РС][°-»Ђ-Џђ-џҐґ‚‹›†‡€№]){{2}}"
)

# A time without a zone could be anywhere on earth, so it is past or future only beyond this.
_ZONE_SLACK = timedelta(hours=14)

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


def clean(text: str) -> str:
    """
    >>> clean(" Salt &amp;amp;  Pepper\\u200b "), clean("/p?a=1&copy=2")
    ('Salt & Pepper', '/p?a=1&copy=2')
    """
    if "&" in text:  # templates often escape twice
        text = _ENTITY.sub(_unescaped, _ENTITY.sub(_unescaped, text))
    if text.isprintable() and "  " not in text:  # then single spaces are its only white space
        return text.strip()
    return " ".join(_INVISIBLE.sub("", text).split())


def _unescaped(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])


def without_tags(text: str) -> str:
    """
    >>> without_tags("<p>Oak.</p><p>Fits 2 < 3.</p>"), without_tags("size <M>")
    ('Oak. Fits 2 < 3.', 'size <M>')
    """
    if not _FORMATTING.search(text):
        return text
    spaced = re.sub(r"(?i)<(?=/?(?:p|br|div|li|tr|td|th|h[1-6])\b)", " <", text)
    return clean(turbohtml.parse_fragment(spaced).remove("script, style").text)


def without_surrogates(text: str) -> str:
    """JSON can spell half a character, which no store can hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def is_garbled(text: str) -> bool:
    """Whether the text shows the marks of having been decoded with the wrong charset.

    >>> is_garbled("CafÃ© table"), is_garbled("Ð§Ð°Ð¹"), is_garbled("«CAFÉ» São João Ø½")
    (True, True, False)
    """
    return not text.isascii() and bool(_GARBLED.search(text))


@lru_cache(maxsize=1024)
def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text[:400]).casefold()))


def same_name(one: str, other: str) -> bool:
    return bool(words(one)) and words(one) == words(other)


def similar_names(one: str, other: str) -> bool:
    """Whether most words of the shorter name occur in the longer.

    >>> similar_names("Field Cap", "Tarnby field cap, moss | Shop"), similar_names("Field Cap", "Cap Brush")
    (True, False)
    """
    return is_mostly_in(one, other) or is_mostly_in(other, one)


def is_mostly_in(name: str, text: str) -> bool:
    own = set(words(name))
    return len(own.intersection(words(text))) > 0.6 * len(own)


def quoted(text: str) -> str:
    """A site's text, short enough for a message."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def parse_date(text: str) -> date | datetime | None:
    """A date stays a date, and a zone is kept.

    >>> [str(parse_date(text)) for text in ("2026-3-1", "2026-03-01T19:30+0100", "01/03/2026")]
    ['2026-03-01', '2026-03-01 19:30:00+01:00', 'None']
    """
    try:
        if day := re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", text):
            return date(*map(int, day.groups()))
        return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
    except ValueError:
        return None


def is_past(text: str | None, now: datetime) -> bool:
    span = _span(text)
    return span is not None and now - span[1] > span[2]


def is_future(text: str | None, now: datetime) -> bool:
    span = _span(text)
    return span is not None and span[0] - now > span[2]


def _span(text: str | None) -> tuple[datetime, datetime, timedelta] | None:
    """The first and last moment that the text can mean, and the doubt about its zone."""
    when = parse_date(text) if text else None
    if when is None:
        return None
    if not isinstance(when, datetime):
        return datetime.combine(when, time.min, UTC), datetime.combine(when, time.max, UTC), _ZONE_SLACK
    if when.tzinfo is None:
        return when.replace(tzinfo=UTC), when.replace(tzinfo=UTC), _ZONE_SLACK
    return when, when, timedelta(minutes=5)


def possible_amounts(value: Value) -> tuple[Decimal, ...]:
    """No reading, one, or two: a lone separator before three digits is first a decimal mark, then a group's.

    >>> [list(map(str, possible_amounts(Value(text, "")))) for text in ("1.299,00 €", "Rs. 45", "1,299", "2 for 18")]
    [['1299.00'], ['45'], ['1.299', '1299'], []]
    """
    amounts = _amounts_in(value.raw) if len(value.raw) <= _LONGEST else ()
    return amounts[:1] if value.exact else amounts


@lru_cache(maxsize=4096)
def _amounts_in(text: str) -> tuple[Decimal, ...]:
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
