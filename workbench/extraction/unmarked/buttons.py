"""The main product's buy buttons."""

from collections.abc import Iterator

from msgspec import Struct
from turbohtml import Element

from workbench.extraction.hints import hints_of
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words import stock as words
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.region import lines_saying

_LINES_AFTER = 45
_LONGEST_CAPTION = 50
_DISABLED = "[disabled], [aria-disabled=true]"


class Button(Struct, frozen=True):
    element: Element
    line: int
    enabled: bool


def find_buy_buttons(neighbours: Neighbours) -> list[Button]:
    return list(_real_buttons(neighbours)) or list(_drawn_buttons(neighbours))


def _real_buttons(neighbours: Neighbours) -> Iterator[Button]:
    for offset, element in neighbours.region.controls:
        caption = caption_of(element)
        says_buy = len(caption) < _LONGEST_CAPTION and words.BUY.search(caption)
        if not (says_buy or is_named_buy(element)) or words.NOT_BUY.search(caption) or neighbours.is_foreign(offset):
            continue
        is_off = element.matches(_DISABLED) or "disabled" in hints_of(element)
        refuses = words.NOTIFY.search(caption) or words.STATEMENTS["out_of_stock"].search(caption)
        yield Button(element, neighbours.region.distance(offset), enabled=not (is_off or refuses))


def _drawn_buttons(neighbours: Neighbours) -> Iterator[Button]:
    """Any element can be styled as a button, and then only its caption tells."""
    lines = neighbours.region.lines(0, _LINES_AFTER)[1:]
    for line, offset, text in (lines[index] for index in lines_saying(words.BUY, lines, _LONGEST_CAPTION)):
        if words.BUY.fullmatch(fold(text)) and not neighbours.is_foreign(offset):
            element = neighbours.region.element_at(offset)
            yield Button(element, line, enabled=element.closest(_DISABLED) is None)


def caption_of(control: Element) -> str:
    is_input = control.tag == "input"
    return fold((control.attr("value") or control.attr("alt") or "") if is_input else control.text[:300])


def is_named_buy(element: Element) -> bool:
    return "buy" in hints_of(element) or element.attr("name") in ("add", "add-to-cart")
