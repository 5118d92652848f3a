"""Amounts of money in displayed text, however they are split over elements."""

import re
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace
from price_parser.parser import parse_number
from turbohtml import Element

from workbench.extraction.hints import hints_of, named_as
from workbench.extraction.shop_words import LETTER, any_of, fold
from workbench.extraction.shop_words.money import (
    ALSO_MEASURES,
    CODES_OF_SIGN,
    DOUBTFUL,
    ONLY_BEFORE,
    POWER_OF_WORD,
    USUALLY_BEFORE,
    WHOLE_OF_HUNDREDTH,
    allows,
)
from workbench.extraction.shop_words.prices import PRICE, PRICE_NOUN
from workbench.extraction.shop_words.stock import BUY
from workbench.extraction.unmarked.region import SEAM, Region, is_struck
from workbench.model.money import EXPONENTS, THOUSANDTHS_MARKS

_MOST_AMOUNTS = 150
_BREAK = rf"[ \n]*{SEAM} ?"
_NUMBER = re.compile(
    rf"""\d(?:
        (?<=\n{SEAM}\d)\d?\ {SEAM}\d{{3}}(?!\d)         # thousands in an element of their own
      | (?<!\d\d)\d{{0,2}}(?:[ '’]\d{{3}}(?!\d))+
      | \d*
    )(?:[.,٫٬，．]\d+ | (?:{_BREAK}[.,]\ ?(?:{_BREAK})?|[.,]{_BREAK})\d{{2,3}}(?!\d))*""",
    re.VERBOSE,
)
_SIGNS = any_of(CODES_OF_SIGN)
_GAP = f"[ {SEAM}]*"
_MARK = rf"(?:(?!CDN)(?P<code>[A-Z]{{3}}){_GAP}(?=[$€£¥]))?(?P<sign>(?:US|CA|C|AU|NZ|HK) \$|{_SIGNS}|[A-Z]{{3}})"
_MARK_BEFORE = re.compile(rf"(?:(?<!{LETTER})|(?=[$€£¥₹])){_MARK}(?P<gap>{_GAP}\n?{_GAP})\Z")
_MARK_ENDINGS = {mark[-1] for mark in (*CODES_OF_SIGN, *EXPONENTS)}
_MARK_AFTER = re.compile(rf"(?P<dash>{_GAP}[.,][-–—]+)?(?:(?P<gap>{_GAP}\n?{_GAP}){_MARK}(?!(?<={LETTER}){LETTER}))?")
# These are also a size or a word, so they multiply only where they touch the number or its sign.
_LETTERS = r"(?<=\d)M|M(?=[€$£](?!\d)| ?Ft)|[eE](?= ?Ft)"
_MULTIPLIER = re.compile(
    rf"{_GAP}\n?{_GAP}(?![A-Z]{{2}})((?i:{any_of(POWER_OF_WORD)})|{_LETTERS})(?![^\W\d円元원起]|-{LETTER})(?: de(?= ))?"
)
_POWERS = POWER_OF_WORD | {"m": 6, "e": 3}
_SMALLER_PART = re.compile(r" ?(\d[\d,]{0,4})")
_HUNDREDTHS = re.compile(rf"{_GAP}({any_of(WHOLE_OF_HUNDREDTH)})(?!{LETTER})")
# What follows the digits of an amount that has no sign before it. This clears most numbers at once.
_MAY_FOLLOW = re.compile(
    rf" ?(?:[\n{SEAM}*~–-]|[.,][-–—]|:\d\d ?kr|{_SIGNS}|[A-Z]{{3}}|{_HUNDREDTHS.pattern}"
    rf"|{_LETTERS}|(?i:{any_of(POWER_OF_WORD)}))"
)
_NO_ZERO = re.compile(rf"(?:(?<=[\n :$£€])|(?<=[\s:$£€]{SEAM}))(?:[-–]{SEAM}?)?[.,]{SEAM}?\Z")
_CODE_AFTER = re.compile(rf"{_GAP}([A-Z]{{3}})(?!{LETTER}|{_GAP}[\d$€£:]|(?<=TOP|CUP) [A-Z])")
_CENTS = re.compile(rf"([ \n]*{SEAM} ?|:(?=\d\d ?kr)|)(\d\d)(?= ?[\n{SEAM}*]| ?(?:{_SIGNS}))(?!{_GAP}[%.,])")
_NAMED_CENTS = re.compile(rf"{_GAP}(\d\d){_GAP}(?:коп|gr)\b\.?")
_AS_MONEY = re.compile(r"\d{1,3}(?:(?:[ .,]?\d{3})*[.,]\d\d|(?:,\d{3})+)(?![\w.,])")
_NO_MEASURE = re.compile(r"(?:(?P<thousands>\d{1,3}(?:[ .,]?\d{3})+)|\d{2,3})(?:[.,]\d\d)?(?![\d.,])")
_AFTER_NOUN = re.compile(r"(?:\D*:)?")
_DIGIT_NEXT = re.compile(rf"({_GAP})\d")
_REST_OF_RANGE = re.compile(rf"{_GAP}[-–~]{_GAP}\d[\d.,]*")
_LINE_END = re.compile(rf"[ {SEAM}*]*(?:-[ {SEAM}]*)?\n")
_DECIMAL_MARKS = {
    sign: marks for code, marks in THOUSANDTHS_MARKS.items() for sign, codes in CODES_OF_SIGN.items() if codes == {code}
} | THOUSANDTHS_MARKS
_PLAIN = str.maketrans("٫٬．，", ".,.,", f" '’\n{SEAM}")
_WELL_FORMED = re.compile(r"\d{1,12}(?:[.,]\d{1,4})?|\d{1,3}([.,])(?:\d{2,3}\1){0,3}\d{3}(?:(?!\1)[.,]\d{1,3})?")


class Amount(Struct, frozen=True):
    value: Decimal
    start: int  # with its sign
    end: int
    digits: int  # where the number itself starts
    last_digit: int
    sign: str | None
    code: str | None
    group_mark: str | None = None  # a lone separator that a site's settings may yet declare the decimal mark

    def allows(self, code: str) -> bool:
        return allows(self.sign, self.code, code)


@lru_cache(maxsize=1024)
def read_number(text: str, decimal_marks: str = "") -> Decimal | None:
    """A displayed number. A lone separator before three digits groups, unless it is known to be a decimal mark.

    >>> [str(read_number(text)) for text in ("1.299,50", "1,29,900", "12.500", "0.125", "١٢٫٥", "1.2.2020")]
    ['1299.50', '129900', '12500', '0.125', '12.5', 'None']
    """
    plain = text.translate(_PLAIN)
    if not _WELL_FORMED.fullmatch(plain):
        return None
    if len(plain) > 4 and (mark := plain[-4]) in ".," and plain.count(mark) == 1:
        cannot_group = plain[0] == "0" or len(plain) > 7
        if cannot_group or mark in decimal_marks:
            return parse_number(plain, mark)
    return parse_number(plain)


def find_amounts(region: Region, decimal_mark: str | None = None, bare: bool = False) -> list[Amount]:
    """Numbers with a currency's sign or code, or alone in an element named as a price; with `bare`, all numbers."""
    amounts: list[Amount] = []
    taken = 0
    for number in _NUMBER.finditer(region.text):
        if number.start() >= taken and (amount := _amount_at(region, number, taken, decimal_mark, bare)):
            if amounts and _is_repeat(region, amounts[-1], amount):
                amounts[-1] = replace(amounts[-1], end=amount.end)
            else:
                amounts.append(amount)
            taken = amount.end
            if len(amounts) == _MOST_AMOUNTS:
                break
    return amounts


def _is_repeat(region: Region, first: Amount, second: Amount) -> bool:
    """A price is often written twice, once for the eye and once for a screen reader."""
    if first.value != second.value or region.text[first.end : second.start].strip(f" {SEAM}"):
        return False
    return is_struck(region.element_at(first.digits)) == is_struck(region.element_at(second.digits))


def _amount_at(
    region: Region, number: re.Match[str], taken: int, decimal_mark: str | None, bare: bool
) -> Amount | None:
    text, (start, digits_end), digits = region.text, number.span(), number[0]
    if len(digits) == 2 and (point := _NO_ZERO.search(text, max(taken, start - 4), start)):  # as in ,79 €
        digits, start = f"0.{digits}", point.start()
    before = _mark_before(region, start, taken)
    if not (before or bare or _MAY_FOLLOW.match(text, digits_end)):
        return None
    if not before and (hundredths := _in_hundredths(region, digits, start, digits_end)):
        return hundredths
    if multiplied := _multiplied(text, digits, digits_end, is_signed=bool(before)):
        digits, digits_end = multiplied
    elif cents := _cents_at(region, digits, digits_end):
        digits, digits_end = _with_cents(digits, cents[2]), cents.end()
    after = _MARK_AFTER.match(text, digits_end)
    assert after  # every part of it is optional
    if before and before["sign"] in DOUBTFUL and _sign_at(text, digits_end):  # as in "TOP 39 €"
        before = None
    mark = before or (after if _owns_mark_after(region, after, start) else None)
    if not (mark or after["dash"] or bare or _is_bare_price(region, start, digits_end)):
        return None
    end = after.end() if mark is after else max(digits_end, after.end("dash"))
    if mark is after and (cents := _cents_after_sign(region, digits, end)):
        digits, digits_end, end = _with_cents(digits, cents.groups()[-1]), cents.end(), cents.end()
    sign = mark["sign"].replace(" ", "") if mark else None
    code = next((word for word in (sign, mark and mark["code"]) if word in EXPONENTS), None)
    if not code and (trailing := _CODE_AFTER.match(text, end)) and trailing[1] in CODES_OF_SIGN.get(sign or "", ()):
        code, end = trailing[1], trailing.end()
    value = read_number(digits, decimal_mark or _DECIMAL_MARKS.get(code or sign or "", ""))
    if value is None:
        return None
    group_mark = digits.translate(_PLAIN)[-4] if value >= 1000 and read_number(digits, ".,") != value else None
    return Amount(value, before.start() if before else start, end, start, digits_end - 1, sign, code, group_mark)


def _in_hundredths(region: Region, digits: str, start: int, end: int) -> Amount | None:
    """As in 68¢ or 75p. The letters may as well be a measure, so they count only where they are called a price."""
    unit = _HUNDREDTHS.match(region.text, end)
    if not unit or not digits.isdecimal() or len(digits) > 2:
        return None
    is_measure = unit[1] in ALSO_MEASURES and unit[0] != "c"
    is_plain = not is_measure and _is_alone(region, start, unit.end())
    if unit[1] in "¢￠" or is_plain or _is_called_price(region, start, start, levels=2):
        return Amount(Decimal(digits).scaleb(-2), start, unit.end(), start, end - 1, WHOLE_OF_HUNDREDTH[unit[1]], None)
    return None


def _multiplied(text: str, digits: str, end: int, is_signed: bool) -> tuple[str, int] | None:
    """The digits in full and their end, for `1.35 lakh` or `1万2800`."""
    total, power = Decimal(0), 10
    while (word := _MULTIPLIER.match(text, end)) and (smaller := _POWERS.get(word[1].lower(), power)) < power:
        is_alone = _LINE_END.match(text, word.end()) or _sign_at(text, word.end())
        is_apart = "\n" in word[0] and not (len(word[1]) > 2 and is_alone)
        is_sign = word[1] == "K" and not is_signed and not _sign_at(text, word.end())
        if is_apart or is_sign or (part := read_number(digits)) is None:
            break
        if smaller in (6, 7, 9) and part != read_number(digits, ".,"):
            return "", end  # 1.250 million has two meanings
        total, power, digits, end = total + part.scaleb(smaller), smaller, "0", word.end()
        if not (rest := _SMALLER_PART.match(text, end)):
            break
        if not re.match(LETTER, word[1]) or _MULTIPLIER.match(text, rest.end()):
            digits, end = rest[1], rest.end()
        elif rest[0].isdecimal():  # 1tr250 is 1.25 million
            total, end = total + Decimal(f"0.{rest[0]}").scaleb(power), rest.end()
    return (f"{(total + (read_number(digits) or 0)).normalize():f}", end) if total else None


def _with_cents(whole: str, cents: str) -> str:
    return f"{re.sub('[.,]', '', whole)}.{cents}"


def _sign_at(text: str, offset: int) -> bool:
    mark = _MARK_AFTER.match(text, offset)
    return bool(mark and mark["sign"] in CODES_OF_SIGN and "\n" not in mark["gap"])


def _cents_at(region: Region, whole: str, offset: int) -> re.Match[str] | None:
    """Two digits that follow a whole number with no separator, as raised cents do."""
    cents = _CENTS.match(region.text, offset)
    if not cents or re.search(r"[.,]\D*\d\d?$", whole):
        return None
    return cents if cents[1] in ("", ":", SEAM) or _holds_cents(region.element_at(cents.start(2))) else None


def _cents_after_sign(region: Region, whole: str, offset: int) -> re.Match[str] | None:
    """As in `19€99` and `19 zł 99 gr`."""
    if whole.isdecimal() and (named := _NAMED_CENTS.match(region.text, offset)):
        return named
    cents = _cents_at(region, whole, offset)
    return cents if cents and not _sign_at(region.text, cents.end()) else None


def _holds_cents(element: Element) -> bool:
    return element.tag == "sup" or "cents" in hints_of(element)


def _is_money(region: Region, mark: re.Match[str], digits: int) -> bool:
    sign = mark["sign"].replace(" ", "")
    if sign not in CODES_OF_SIGN and sign not in EXPONENTS:
        return False
    if "\n" in mark["gap"]:
        line_start, line_end = region.line_around(*mark.span("sign"))
        if region.text[line_start:line_end].strip() != sign:
            return False
    if sign not in DOUBTFUL or _is_called_price(region, digits, min(digits, mark.start())):
        return True
    # A unit follows its number, and a model's number has no cents or thousands.
    if mark.end() <= digits and _AS_MONEY.match(region.text, digits):
        return True
    number = _NO_MEASURE.match(region.text, digits)
    if number is None or not _is_alone(region, min(digits, mark.start()), end := max(number.end(), mark.end())):
        return False
    next_line = region.text[end : end + 60].partition("\n")[2].partition("\n")[0]
    return bool(BUY.match(fold(next_line)) or (number["thousands"] and mark.end() > digits))


def _is_alone(region: Region, start: int, end: int) -> bool:
    """It opens its line and fills its element, and is in no table or list of measures."""
    line_start, _ = region.line_around(start, end)
    is_first = not (label := fold(region.text[line_start:start])) or PRICE.fullmatch(label) is not None
    return (
        is_first
        and region.text[end : end + 2].lstrip(" ")[:1] in ("\n", SEAM)
        and not region.element_at(start).closest("td, dd, li, label, button")
    )


def _is_called_price(region: Region, digits: int, start: int, levels: int = 3) -> bool:
    label = region.text[max(0, start - 20) : start]
    is_labelled = (noun := PRICE_NOUN.search(label := fold(label))) and _AFTER_NOUN.fullmatch(label, noun.end())
    return bool(is_labelled) or named_as("price", region.element_at(digits), levels)


def _mark_before(region: Region, start: int, taken: int) -> re.Match[str] | None:
    first = max(taken, start - 9)
    if region.text[first:start].rstrip(f" \n{SEAM}")[-1:] not in _MARK_ENDINGS:  # most numbers, and far quicker to tell
        return None
    mark = _MARK_BEFORE.search(region.text, first, start)
    if mark and mark["code"] and not (mark["code"] in EXPONENTS and allows(mark["sign"], None, mark["code"])):
        mark = _MARK_BEFORE.search(region.text, mark.start("sign"), start)  # a label, such as VIP or WAS
    return mark if mark and mark["sign"] != ":-" and _is_money(region, mark, start) else None


def _owns_mark_after(region: Region, mark: re.Match[str], digits: int) -> bool:
    """A sign between two numbers goes with the one that it is closer to."""
    if not mark["sign"] or mark["sign"] in ONLY_BEFORE or not _is_money(region, mark, digits):
        return False
    if _CENTS.match(region.text, mark.end()):
        is_french = mark[0] == f"{SEAM}€" and named_as("price", region.element_at(digits), levels=2)  # 39, then €99
        if is_french or _holds_cents(region.element_at(mark.end())):
            return True
    following = _DIGIT_NEXT.match(region.text, mark.end())
    if not following:
        return True
    if mark["sign"][-1] in USUALLY_BEFORE:
        return not mark["gap"] and bool(following[1])
    return _width(mark["gap"]) <= _width(following[1]) or (bool(following[1]) and SEAM not in mark["gap"])


def _width(gap: str) -> int:
    return 2 * (SEAM in gap) + (" " in gap)


def _is_bare_price(region: Region, start: int, end: int) -> bool:
    """A style sheet or an icon may draw the sign, and a range may have it only at its end."""
    text = region.text
    starts_node = text[start - 1] == SEAM or text[start - 2 : start] == f"{SEAM} "
    opens_line = text[start - 2 : start] == f"\n{SEAM}" or text[start - 3 : start] == f"\n{SEAM} "
    fills_node = opens_line and _AS_MONEY.match(text, start) and text[end : end + 2].lstrip(" ").startswith(SEAM)
    if fills_node or (starts_node and _LINE_END.match(text, end)):
        return named_as("price", region.element_at(start), levels=2)
    rest = _REST_OF_RANGE.match(text, end) if starts_node else None
    return bool(rest and _sign_at(text, rest.end()) and named_as("price", region.element_at(start)))
