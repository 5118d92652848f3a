"""What an amount is. A strike, a table's heading or a label states its role; a name or a note only suggests one."""

import re
from typing import Literal

from turbohtml import Element

from workbench.extraction.shop_words import Phrases, fold
from workbench.extraction.shop_words import prices as words
from workbench.extraction.shop_words.names import Hint
from workbench.extraction.unmarked.labels import Label, cells_of
from workbench.extraction.unmarked.region import is_struck
from workbench.model.evidence import PriceRole

Suggestion = Literal["member", "bulk", "bid", "lowest", "former", "unit", "each", "instalment", "aside"]

# Such as "10+", "ab 50 Stk." or "10 - 49". A size such as "250 ml" is a variant, and no quantity.
_QUANTITY = re.compile(
    r"(?P<before>\D{0,14}?) ?(?P<least>\d{1,6})(?: ?(?:[-–~〜]|to|bis) ?\d{1,6})? ?\+? ?(?P<unit>\D{0,20})"
)
_SPAN = re.compile(r"[≥>+]|\d ?[-–] ?\d")  # unlike the size of a pack
_LABEL_LENGTH = 60
_TIMES = re.compile(r"(?<![\w.,])\d\d? ?[x×](?: de| of| от| по)?$")
_TIMES_AFTER = re.compile(r"[x×] ?\d")
_ENDS_IN_NUMBER = re.compile(r"[\d%]\)?(?: off)?$")
_PREPOSITION = re.compile(r"^\(?(?:for|with|de|di|fur|pour|para|en) ")
_SEVERAL = re.compile(r"(?:buy |any |or )?(?:[2-9]|1\d) (\w+)")  # as in "2 for"
_UNIT_FIRST = re.compile(r"\b1(?:00)? ?(?:(?:kg|g|l|ml|m|liter|stuck) ?:|[^\W\d]{1,14}\.? ?=)$")
_MORE_THAN_ONE = re.compile(r"(?<![\d.,])(?:[2-9]|[1-9]\d)(?![\d%]|[.,]\d| %) ?")
_FOR_ONE = re.compile(r"(?:/|\w+ ) ?1 ")  # as in "per 1 piece"
_NAMED: frozenset[Suggestion] = frozenset({"member", "former", "unit", "instalment", "aside"})


def stated_role(element: Element, hints: frozenset[Hint], label: Label) -> PriceRole:
    if is_struck(element):
        return "former"
    if role := _role_in_table(element):
        return role
    if label.before.endswith("(") and words.EACH.match(label.after):
        return "unit"
    if label.before.endswith("+") or (label.first and label.before in ("-", "−", "–", "(-")):
        return "other"
    # Above an amount that is named as the current one, a word is more likely a badge.
    is_headed = label.is_headed and ("current" not in hints or label.above.endswith(":"))
    leading = label.before or label.above * is_headed
    if _names_a_recent_low(leading, words.LOWEST):
        return "former"
    return _role_from_words_after(label) or _role_from_words_before(leading[-_LABEL_LENGTH:]) or "current"


def suggested_roles(box: Element, hints: frozenset[Hint], label: Label) -> set[Suggestion]:
    """`box` is the largest element that holds this amount and no other."""
    found: set[Suggestion] = {name for name in _NAMED if name in hints and (name != "aside" or "current" not in hints)}
    # What stands between two amounts on a line is more often the second one's label.
    after = label.after if label.last or (label.first and not label.before) else ""
    leading = "" if words.SALE_PRICE.fullmatch(label.leading.rstrip(": ")) else label.leading
    for note in filter(None, (leading, after, "" if words.BUY_NOW.search(after) else label.below)):
        said: dict[Suggestion, object] = {
            "member": sets_a_condition(note),
            "bulk": _asks_for_several(note),
            "each": _FOR_ONE.match(note),
            "bid": words.BID.search(note),
            "lowest": _names_a_recent_low(note, words.LOWEST) or _names_a_recent_low(note, words.PRICE_NOUN),
            "former": len(note) < 30 and (words.FORMER.match(note) or words.WORTH.match(note)),
            "aside": words.VOUCHER.search(note) and not sets_a_condition(note),
        }
        found |= {name for name, is_said in said.items() if is_said}
    buttons = (fold(button.text[:40]) for button in box.find_all("button", limit=2))
    if any(map(words.BID.search, buttons)):
        found.add("bid")
    return found


def is_for_members(label: Label) -> bool:
    return any(words.MEMBER.search(note) and not _is_negated(note) for note in (label.own, label.after))


def _is_negated(text: str) -> bool:
    """
    >>> _is_negated("no trade-in"), _is_negated("precio no socios"), _is_negated("preco no atacado")
    (True, True, False)
    """
    return any(words.WITHOUT.fullmatch(found[0]) for found in words.WITHOUT_OR_ALIKE.finditer(text))


def _is_of_a_measure(text: str) -> bool:
    """
    >>> _is_of_a_measure("cena za 1 kg"), _is_of_a_measure("cena za 1 szt.")
    (True, False)
    """
    measure = words.MEASURE.search(text)
    return measure is not None and not (measure[0] == "1" and words.PIECES.match(text, measure.end() + 1))


def _names_a_recent_low(note: str, phrases: Phrases) -> bool:
    is_recent = words.LAST_MONTH.search(note) or ("30" in note and words.DAYS.search(note))
    return bool(is_recent and phrases.search(note))


def sets_a_condition(note: str) -> bool:
    """
    >>> [sets_a_condition(note) for note in ("with your old phone", "without trade-in", "members earn points")]
    [True, False, False]
    """
    condition = words.CONDITION.search(note) or words.MEMBER.search(note)
    if not condition or _is_negated(note) or words.FREE.search(note):
        return False
    return bool(words.WITH.match(note.lstrip("(* "))) or not words.ASIDE.search(note.replace(condition[0], ""))


def _asks_for_several(note: str) -> bool:
    """
    >>> [_asks_for_several(note) for note in ("each when you buy 3", "ab 6 stk.", "6 pcs", "buy 2, get 1 free")]
    [True, True, False, False]
    """
    number = _MORE_THAN_ONE.search(note) or words.SEVERAL.search(note)
    if not number or words.FREE.search(note) or words.INSTALMENT.search(note):
        return False
    is_counted = words.PIECES.match(note, number.end()) or not words.MEASURE.match(note, number.end())
    is_least = is_counted and words.FROM.search(note[: number.start()])
    buying = words.BUYING.search(note) or words.EACH.match(note)
    is_beside = buying and max(number.start() - buying.end(), buying.start() - number.end()) < 12
    return bool(is_least or is_beside or note.startswith("+", number.end()))


def _role_from_words_before(text: str) -> PriceRole | None:
    if not text or words.SALE_PRICE.fullmatch(text.rstrip(": ")):
        return None
    if words.FORMER.search(text):
        return "former"
    if words.MEMBER.search(text) and not _is_negated(text):
        return "member"
    if _TIMES.search(text) or words.INSTALMENT.search(text):
        return "instalment"
    if (several := _SEVERAL.fullmatch(text)) and words.FOR.fullmatch(several[1]):
        return "bulk"
    if _UNIT_FIRST.search(text) or (words.UNIT.search(text) and _is_of_a_measure(text)):
        return "unit"
    if words.USED.search(text) and not _is_negated(text):
        return "used"
    return "other" if _introduces_an_aside(text) else None


def _introduces_an_aside(text: str) -> bool:
    """
    >>> [_introduces_an_aside(text) for text in ("free delivery over", "free delivery", "save", "save 20%")]
    [True, False, True, False]
    """
    asides = list(words.ASIDE.finditer(text))
    if not asides or _ENDS_IN_NUMBER.search(text) or _is_negated(text):
        return False
    free = words.FREE.search(text)
    if free and len(asides) == 1 and free.span() != asides[0].span():
        return max(free.end(), asides[0].end()) < len(text.rstrip(": !"))
    return True


def _role_from_words_after(label: Label) -> PriceRole | None:
    text = label.after[:_LABEL_LENGTH].lstrip("*) ")
    if not text:
        return None
    per = words.PER.match(text)
    if per or text[0] == "/":
        rest = text[per.end() if per else 1 :].lstrip(" .-")
        if words.PERIOD.match(rest):
            return "instalment"
        is_one = words.EACH.match(rest) or (rest.startswith("1 ") and words.PIECES.match(rest, 2))
        if words.MEASURE.match(rest) and not is_one:
            return "unit"
    if _TIMES_AFTER.match(text):
        return "instalment"
    if not label.last:  # the words may introduce the next amount
        return "other" if text == "off" else None
    return "member" if words.MEMBER.match(text) else _role_from_closing_words(_PREPOSITION.sub("", text))


def _role_from_closing_words(text: str) -> PriceRole | None:
    is_remark = words.FINANCING.match(text) and not any(map(str.isdigit, text))  # as in "Financing available"
    if (words.INSTALMENT.match(text) and not is_remark) or words.DOWN_PAYMENT.fullmatch(text):
        return "instalment"
    if words.MEMBER.match(text):
        return "member"
    if words.FORMER.fullmatch(text):
        return "former"
    if words.WORTH.fullmatch(text.rstrip("!.) ")):
        return "other"
    is_a_remark = words.FREE.search(text) or any(map(str.isdigit, text[:12])) or "%" in text
    return "other" if words.ASIDE.match(text) and not is_a_remark else None


def _role_in_table(element: Element) -> PriceRole | None:
    """In a table of prices by quantity, only the row or column for one item has the price."""
    cell = element.closest("td")
    table = cell.closest("table") if cell else None
    rows = table.find_all("tr", limit=2) if table else []
    if cell is None or len(rows) < 2 or not isinstance(row := cell.parent, Element) or row == rows[0]:
        return None
    headings, cells = cells_of(rows[0]), cells_of(row)
    if len(headings) != len(cells) or cell not in cells[1:] or len(cells) < 2:
        return None
    above = _label(headings[cells.index(cell)])
    if words.MEMBER.search(above) and not _is_negated(above):
        return "member"
    beside = _label(cells[0])
    is_for_many = _is_several(beside, row == rows[1]) or _is_several(above, cell == cells[1])
    is_tier = words.QUANTITY.search(_label(headings[0])) or (_SPAN.search(beside) and words.PIECES.search(beside))
    return "bulk" if is_for_many and is_tier else None


def _label(cell: Element) -> str:
    """Empty for a cell of a table that only lays the page out."""
    return fold(text) if len(text := cell.text.strip()) < 60 else ""


def _is_several(label: str, is_first: bool) -> bool:
    quantity = _QUANTITY.fullmatch(label)
    if quantity is None or ((unit := quantity["unit"]) and not (words.PIECES.match(unit) or words.BUYING.match(unit))):
        return False
    is_up_to = quantity["before"] == "<" or words.UP_TO.fullmatch(quantity["before"])
    return not is_first if is_up_to else int(quantity["least"]) > 1
