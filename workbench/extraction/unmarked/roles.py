"""What an amount is, from how it is struck, named and labelled."""

import re
from dataclasses import dataclass

from turbohtml import Element

from workbench.evidence import PriceRole
from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.unmarked.region import SEAM, Region
from workbench.extraction.unmarked.vocabulary import fold
from workbench.extraction.unmarked.vocabulary import prices as words
from workbench.extraction.unmarked.vocabulary.names import Hint

_STRUCK = "del, s, strike, [style*=line-through i], .line-through"
_LABEL_LENGTH = 60
_TIMES = re.compile(r"(?<![\w.,])\d\d? ?[x×](?: de| of| от| по)?$")
_SIGNED = re.compile(r"(?:^|[ (])[+]$|^\(?[-−–]$")
_SINCE_LAST_NUMBER = re.compile(r"(?<=[\d%])[^\d%]*$")
_UNIT_FIRST = re.compile(r"\b1(?:00)? ?(?:kg|g|l|ml|m|liter|stuck) ?[=:]$")
_ROLE_OF_HINT: dict[Hint, PriceRole] = {
    "former": "former",
    "unit": "unit",
    "instalment": "instalment",
    "member": "member",
    "aside": "other",
}


@dataclass(frozen=True, slots=True)
class Label:
    """The folded words around an amount, as far as the next amount on either side."""

    before: str
    after: str
    above: str  # the line before, where the amount starts its own and that line is a short one

    @property
    def leading(self) -> str:
        return self.before or self.above


def is_struck(element: Element) -> bool:
    return element.closest(_STRUCK) is not None


def label_of(region: Region, amount: Amount, since: int, until: int) -> Label:
    text = region.text
    line_start, line_end = region.line_around(amount.start, amount.end)
    before = fold(text[max(line_start, since) : amount.start])
    above = ""
    if not before and since < line_start and line_start > 1:
        above_start = text.rfind("\n", 0, line_start - 1) + 1
        is_heading = region.start <= above_start < region.end
        if since <= above_start and line_start - above_start < _LABEL_LENGTH and not is_heading:
            above = fold(text[above_start:line_start])
    after = text[amount.end : min(line_end, until)]
    if until < line_end and ":" in after:  # it labels the next amount
        after = after.rstrip().rpartition(SEAM)[0]
    return Label(before, fold(after), above)


def role_of(element: Element, hints: frozenset[Hint], label: Label, above_is_label: bool) -> PriceRole:
    """`above_is_label` says that the line above shares a box with this amount alone."""
    if is_struck(element):
        return "former"
    leading = label.before or (label.above if above_is_label or label.above.endswith(":") else "")
    role = _role_from_words_after(label.after) or _role_from_words_before(leading[-_LABEL_LENGTH:])
    if role:
        return role
    if "current" in hints:
        hints -= {"aside"}
    return next((role for hint, role in _ROLE_OF_HINT.items() if hint in hints), "current")


def _role_from_words_before(text: str) -> PriceRole | None:
    if not text:
        return None
    if words.FORMER.search(text):
        return "former"
    if words.MEMBER.search(text) and not text.startswith(("non", "not")):
        return "member"
    if _TIMES.search(text) or words.INSTALMENT.search(text):
        return "instalment"
    if _UNIT_FIRST.search(text) or (words.UNIT.search(text) and words.MEASURE.search(text)):
        return "unit"
    if words.USED.search(text):
        return "used"
    # In "Save 20% $80" the word is spent on the percentage.
    nearest = tail[0] if (tail := _SINCE_LAST_NUMBER.search(text)) and len(tail[0]) < 3 else text
    if aside := words.ASIDE.search(nearest):
        calls_it_price = words.PRICE.match(nearest) and words.FREE.search(nearest, 0, aside.start())
        return None if calls_it_price else "other"
    return "other" if _SIGNED.search(text) else None


def _role_from_words_after(text: str) -> PriceRole | None:
    text = text[:_LABEL_LENGTH].lstrip("*) ")
    if not text:
        return None
    per = words.PER.match(text)
    if per or text[0] == "/":
        rest = text[per.end() if per else 1 :].lstrip(" .-")
        if words.PERIOD.match(rest):
            return "instalment"
        if words.MEASURE.match(rest):
            return "unit"
    if re.match(r"[x×] ?\d", text) or words.INSTALMENT.match(text):
        return "instalment"
    text = re.sub(r"^\(?(?:for|with|de|di|fur|pour|para|en) ", "", text)
    if words.MEMBER.match(text):
        return "member"
    if words.FORMER.fullmatch(text):
        return "former"
    return "other" if words.ASIDE.match(text) and not words.FREE.search(text) and "%" not in text else None
