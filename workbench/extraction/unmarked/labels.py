"""The words that go with an amount: on its line, and on the lines above and below."""

import re
from itertools import islice

from msgspec import Struct
from turbohtml import Element, Node

from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words import prices as words
from workbench.extraction.shop_words.stock import ANY_STATEMENT, BUY
from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.region import tidy

_LONGEST = 80
_MOST_NODES = 40
_UP_TO_DIGIT = re.compile(r"\d(?!\d? ?%)")
_COUNT = re.compile(r"\w+ \d")  # as in "in 3 colours"


class Label(Struct, frozen=True):
    """Folded words, as far as the next amount on either side."""

    before: str
    after: str
    above: str
    below: str
    earlier: list[str]  # the few lines that lead up to it
    is_headed: bool  # the line above is surely this amount's label
    first: bool  # on its line
    last: bool
    mentions_tax: bool  # right after the amount, on whatever line

    @property
    def leading(self) -> str:
        return self.before or self.above

    @property
    def own(self) -> str:
        """What leads up to the amount, and surely is its label."""
        return self.before or self.above * self.is_headed

    @property
    def notes(self) -> tuple[str, ...]:
        return self.leading, self.after, self.below

    @property
    def has_condition(self) -> bool:
        """Loyalty schemes go by names that no vocabulary has, as in "$29 with Goldcard"."""
        note = (self.after * self.last or self.below).lstrip("(* ")
        note = self.own if words.WITH.match(self.own) and self.own.count(" ") > 1 else note
        remarks = (words.FREE, words.TAX, words.ASIDE, words.PRICE, words.OFFER, words.INSTALMENT, ANY_STATEMENT)
        return (
            bool(words.WITH.match(note)) and not _COUNT.match(note) and not any(kind.search(note) for kind in remarks)
        )

    @property
    def note(self) -> str:
        """The words that follow the amount, unless they are known to say nothing against paying it."""
        note = self.after * self.last or self.below
        kinds = (words.FREE, words.TAX, words.ASIDE, words.OFFER, words.INSTALMENT, words.EACH, ANY_STATEMENT, BUY)
        is_known = len(note.split()) < 2 or "%" in note or _COUNT.match(note) or words.PRICE.fullmatch(note)
        return "" if is_known or any(kind.search(note) for kind in kinds) else note

    @property
    def says_before_tax(self) -> bool:
        """Words between two amounts go with the second if the line starts with a label, else with the first."""
        before = self.before if self.first or not self.after else ""
        after = self.after if self.last or not (self.first and self.before) else ""
        lines = (self.above * self.is_headed, self.below) if not (before or after) else ()
        return any(map(words.BEFORE_TAX.search, (f"{before} {after[:20]}", *(line[:20] for line in lines))))


def label_of(neighbours: Neighbours, previous: Amount | None, amount: Amount, following: Amount | None) -> Label:
    region = neighbours.region
    since, until = previous.end if previous else 0, following.start if following else len(region.text)
    start, end = region.line_around(amount.start, amount.end)
    before, after = fold(region.text[max(start, since) : amount.start]), fold(region.text[amount.end : min(end, until)])
    if previous and before and since > start and _closes(neighbours, previous, amount, before):
        before = ""
    above, below = (
        _line(neighbours, amount, offset, since, until) if is_open else ("", False)
        for offset, is_open in ((start - 1, not before and start > 1), (end + 1, until > end))
    )
    if not before and (heading := _column_heading(neighbours, amount)):
        above = heading, True
    opening = max(since, start - 3 * _LONGEST, region.end if start >= region.end else 0)
    earlier = [fold(line) for line in region.text[opening:start].split("\n")[opening != region.end : -1][-3:]]
    tax = words.TAX.search(fold(_UP_TO_DIGIT.split(region.text[amount.end : amount.end + 50], 1)[0]))
    return Label(before, after, above[0], below[0], earlier, above[1], since <= start, until >= end, bool(tax))


def _column_heading(neighbours: Neighbours, amount: Amount) -> str:
    """For a row that has nothing but amounts, under one that has none."""
    cell = neighbours.region.element_at(amount.digits).closest("tr + tr > td")
    if cell is None or len(neighbours.amounts_in.get(row := cell.parent, ())) < 2 or row is None:
        return ""
    earlier = next(node for node in row.previous_siblings if isinstance(node, Element))
    headings, cells = cells_of(earlier), cells_of(row)
    is_grid = len(headings) == len(cells) > 1 and cell in cells and all(each in neighbours.amounts_in for each in cells)
    return fold(headings[cells.index(cell)].text[:_LONGEST]) if is_grid and earlier not in neighbours.amounts_in else ""


def cells_of(row: Node) -> list[Element]:
    return [cell for cell in islice(row, _MOST_NODES) if isinstance(cell, Element)]


def _closes(neighbours: Neighbours, previous: Amount, amount: Amount, between: str) -> bool:
    """Whether the words between two amounts on a line belong to the first, as in "$29 with code OAK $35"."""
    if previous.value < amount.value and words.WITH.match(between) and not between.endswith(":"):
        return True
    last_letter = len(neighbours.region.text[: amount.start].rstrip()) - 1
    held = neighbours.held_with(last_letter)
    return bool(held) and amount not in held


def _line(neighbours: Neighbours, amount: Amount, offset: int, since: int, until: int) -> tuple[str, bool]:
    """A short line without an amount, unless it goes with another, and whether it surely goes with this one."""
    region = neighbours.region
    start, end = region.line_around(offset, offset)
    if not (since <= start < end <= min(until, start + _LONGEST)) or region.start <= start < region.end:
        return "", False
    text, held = tidy(region.text[start:end]), neighbours.held_with(start)
    if not text or (held and amount not in held):
        return "", False
    is_above, introduces = start < amount.start, text.endswith((":", "：")) or region.element_at(start).tag == "dt"
    if words.BID.search(fold(text)) and region.element_at(start).closest("button"):  # it follows its amount
        return "" if is_above else fold(text), False
    if held and all(other.value == amount.value for other in held):
        return fold(text), True
    trails = not introduces and (text[0].islower() or text[0] in "(*" or _has_notes_below(neighbours, held, fold(text)))
    return (fold(text), introduces) if trails != is_above else ("", False)


def _has_notes_below(neighbours: Neighbours, held: list[Amount], note: str) -> bool:
    """Whether the box of these amounts opens with one and closes with words, and those are labels and no slogan."""
    if not held:
        return False
    start, end = neighbours.region.line_around(held[0].start, held[-1].end)
    if neighbours.held_with(max(0, start - 2)) == held or neighbours.held_with(end + 1) != held:
        return False
    alternates = neighbours.region.text.count("\n", held[0].end, held[1].start) > 1
    return alternates or bool(words.WITH.match(note) or (words.PRICE_NOUN.search(note) and words.MEMBER.search(note)))
