"""Whether the page offers the main product for sale."""

import re
from dataclasses import dataclass

from turbohtml import Element

from workbench.codes import Availability
from workbench.extraction.unmarked.hints import hints_of
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.region import Region
from workbench.extraction.unmarked.vocabulary import fold
from workbench.extraction.unmarked.vocabulary import stock as words

SOLD_OUT: frozenset[Availability] = frozenset({"out_of_stock", "discontinued"})

_LINES_BEFORE, _LINES_AFTER = 10, 45
_LONGEST_STATEMENT = 90
_NONE_LEFT = re.compile(r"(?<![\d.,-])0(?![\d.,-])")
_WORD_START = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_DISABLED = "[disabled], [aria-disabled=true]"


@dataclass(frozen=True, slots=True)
class Statement:
    availability: Availability
    element: Element
    line: int
    is_named: bool  # its element is called a stock message, or it stands on the buy button


@dataclass(frozen=True, slots=True)
class Button:
    element: Element
    line: int
    enabled: bool


def parse_stock(text: str) -> Availability | None:
    """What a short message says of stock, in any of the languages known.

    >>> [parse_stock(text) for text in ("Nicht auf Lager", "3 en stock", "In stock: 0", "Blue")]
    ['out_of_stock', 'in_stock', 'out_of_stock', None]
    """
    folded = fold(text)
    for availability, pattern in words.STATEMENTS.items():
        if match := pattern.search(folded):
            if availability != "in_stock":
                return availability
            if _NONE_LEFT.search(folded):
                return "out_of_stock"
            is_negated = words.NEGATION.search(folded, max(0, match.start() - 25), match.end() + 8)
            return None if is_negated else availability
    return None


def parse_status(text: str) -> Availability | None:
    """The same for a word that a program wrote.

    >>> parse_status("https://schema.org/OutOfStock"), parse_status("IN_STOCK")
    ('out_of_stock', 'in_stock')
    """
    return parse_stock(_WORD_START.sub(" ", text))


def find_buy_buttons(neighbours: Neighbours) -> list[Button]:
    region, buttons = neighbours.region, []
    for offset, element in region.controls:
        caption = fold(element.attr("value") or "" if element.tag == "input" else element.text[:300])
        says_buy = len(caption) < 50 and words.BUY.search(caption)
        if not (says_buy or _is_named_buy(element)) or words.NOT_BUY.search(caption) or neighbours.is_foreign(offset):
            continue
        enabled = not element.matches(_DISABLED) and "disabled" not in hints_of(element)
        buttons.append(Button(element, region.distance(offset), enabled))
    return buttons


def _is_named_buy(element: Element) -> bool:
    return "buy" in hints_of(element) or element.attr("name") in ("add", "add-to-cart")


def find_statements(neighbours: Neighbours) -> list[Statement]:
    """Short lines near the heading that speak of the product's own stock, nearest first."""
    region, statements = neighbours.region, []
    for line, offset, text in region.lines(_LINES_BEFORE, _LINES_AFTER):
        if len(text) > _LONGEST_STATEMENT or not words.ANY_STATEMENT.search(folded := fold(text)):
            continue
        availability = parse_stock(text)
        is_aside = "?" in text or (availability != "in_store_only" and words.ELSEWHERE.search(folded))
        if availability and line and not is_aside and not neighbours.is_foreign(offset):
            statements += _statement(region, availability, offset, text, line)
    return sorted(statements, key=lambda statement: abs(statement.line))


def _statement(region: Region, availability: Availability, offset: int, text: str, line: int) -> list[Statement]:
    pieces = region.pieces_between(offset, offset + len(text))
    element = next((element for piece, element in pieces if parse_stock(piece)), pieces[0][1])
    branch = region.branch(element)[:4]
    hints = frozenset().union(*map(hints_of, branch))
    on_button = any(box.tag in ("button", "input") and _is_named_buy(box) for box in branch)
    if not on_button and ("option" in hints or any(box.tag == "label" for box in branch)):
        return []
    is_named = on_button or ("stock" in hints and "badge" not in hints)
    # "Available" is too common a word to believe inside a sentence.
    if not is_named and len(text.split()) > (8 if availability in SOLD_OUT else 4):
        return []
    return [Statement(availability, element, line, is_named)]


def decisive_statement(statements: list[Statement], buttons: list[Button]) -> Statement | None:
    """Themes ship every message and let a style sheet pick one, so a statement must fit the rest."""
    can_buy = any(button.enabled for button in buttons)
    sold_out = [statement for statement in statements if statement.availability in SOLD_OUT]
    for_sale = [statement for statement in statements if statement.availability not in SOLD_OUT]
    if not sold_out:
        return next((statement for statement in for_sale if statement.is_named), next(iter(for_sale), None))
    if for_sale:
        if can_buy:
            return for_sale[0] if statements[0] is for_sale[0] else None
        return sold_out[0] if buttons or statements[0] is sold_out[0] else None
    return next((statement for statement in sold_out if statement.is_named or not can_buy), None)
