"""What a table's headings say of an amount in one of its cells."""

import re
from itertools import islice

from turbohtml import Element

from workbench.evidence import PriceRole
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words import prices as words

_MOST_NODES = 40
# Such as "10+", "ab 50 Stk." or "10 - 49". A size such as "250 ml" is a variant, and no quantity.
_QUANTITY = re.compile(
    r"(?P<before>\D{0,14}?) ?(?P<least>\d{1,6})(?: ?(?:[-–]|to|bis) ?\d{1,6})? ?\+?"
    r" ?(?:or more|pcs?|pieces?|units?|stk|stuck|stuks|st|szt|ks|шт)?\.?"
)


def role_in_table(element: Element) -> PriceRole | None:
    """In a table of prices by quantity, only the row or column for one item has the price."""
    cell = element.closest("td")
    table = cell.closest("table") if cell else None
    rows = table.find_all("tr", limit=2) if table else []
    if cell is None or len(rows) < 2 or not isinstance(row := cell.parent, Element) or row == rows[0]:
        return None
    headings, cells = _cells(rows[0]), _cells(row)
    if len(headings) != len(cells) or cell not in cells[1:] or len(cells) < 2:
        return None
    above = _label(headings[cells.index(cell)])
    if words.MEMBER.search(above) and not above.startswith(("non", "not")):
        return "member"
    is_for_many = _is_several(_label(cells[0]), row == rows[1]) or _is_several(above, cell == cells[1])
    return "bulk" if is_for_many and words.QUANTITY.search(_label(headings[0])) else None


def _cells(row: Element) -> list[Element]:
    return [cell for cell in islice(row, _MOST_NODES) if isinstance(cell, Element)]


def _label(cell: Element) -> str:
    """Empty for a cell of a table that only lays the page out."""
    return fold(text) if len(text := cell.text.strip()) < 60 else ""


def _is_several(label: str, is_first: bool) -> bool:
    quantity = _QUANTITY.fullmatch(label)
    if quantity is None:
        return False
    is_up_to = quantity["before"] == "<" or words.UP_TO.fullmatch(quantity["before"])
    return not is_first if is_up_to else int(quantity["least"]) > 1
