"""Whether the page offers the main product for sale: its buy buttons, and what it says of stock."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from msgspec import Struct
from turbohtml import Element

from workbench.extraction.hints import PAGE_LINK, hints_of, named_as
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words import stock as words
from workbench.extraction.shop_words.pages import ANY_LABEL
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.region import SEAM, Line, Region, is_in_hidden, lines_saying
from workbench.model.codes import SOLD_OUT, Availability
from workbench.model.product_urls import PRODUCT_PAGE

_BUTTON_LINES_AFTER = 45
_LONGEST_CAPTION = 50
_DISABLED = "[disabled], [aria-disabled=true]"
_LINES_BEFORE, _LINES_AFTER = 10, 45
_LONGEST_LINE = 140
_UNNAMED_LINES_AFTER = 25
_IN_MESSAGE = f"{words.MESSAGE}, :is({words.MESSAGE}) > *"
_MOST_CLASSED = 5
_MOST_BUTTONS = 150
_MOST_OPTIONS = 30
_TEASER_WORDS = 6  # beside its link and its stock message
_CLAUSE_END = re.compile(rf"[.!|,](?=[ {SEAM}])|[。！]|\s[-–—]\s|\s\(")
_SIZE_FIRST = re.compile(r"\s*(?:[SML]|\d\d)\s*[-–—(:]")
_NONE_LEFT = re.compile(r"(?<![\d.,-])0(?![\d.,%-])|: ?(?:no|nein|non|nee|nej|nie|нет)$")
_WORD_START = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


class Button(Struct, frozen=True):
    element: Element
    line: int
    enabled: bool


class Statement(Struct, frozen=True):
    availability: Availability
    element: Element
    line: int
    is_named: bool  # its element is called a stock message, or it stands on the buy button


def find_buy_buttons(neighbours: Neighbours) -> list[Button]:
    return list(_real_buttons(neighbours)) or list(_drawn_buttons(neighbours))


def _real_buttons(neighbours: Neighbours) -> Iterator[Button]:
    for offset, element in neighbours.region.controls:
        caption = _caption_of(element)
        says_buy = len(caption) < _LONGEST_CAPTION and words.BUY.search(caption)
        if not (says_buy or _is_named_buy(element)) or words.NOT_BUY.search(caption) or neighbours.is_foreign(offset):
            continue
        is_off = element.matches(_DISABLED) or "disabled" in hints_of(element)
        refuses = words.NOTIFY.search(caption) or words.STATEMENTS["out_of_stock"].search(caption)
        yield Button(element, neighbours.region.distance(offset), enabled=not (is_off or refuses))


def _drawn_buttons(neighbours: Neighbours) -> Iterator[Button]:
    """Any element can be styled as a button, and then only its caption tells."""
    lines = neighbours.region.lines(0, _BUTTON_LINES_AFTER)[1:]
    for line, offset, text in (lines[index] for index in lines_saying(words.BUY, lines, _LONGEST_CAPTION)):
        if words.BUY.fullmatch(fold(text)) and not neighbours.is_foreign(offset):
            element = neighbours.region.element_at(offset)
            yield Button(element, line, enabled=element.closest(_DISABLED) is None)


def _caption_of(control: Element) -> str:
    is_input = control.tag == "input"
    return fold((control.attr("value") or control.attr("alt") or "") if is_input else control.text[:300])


def _is_named_buy(element: Element) -> bool:
    return "buy" in hints_of(element) or element.attr("name") in ("add", "add-to-cart")


@lru_cache(maxsize=1024)
def parse_stock(text: str) -> Availability | None:
    """What a short message says of stock, in any of the languages known.

    >>> [parse_stock(text) for text in ("Nicht auf Lager", "3 en stock", "In stock: 0", "Blue")]
    ['out_of_stock', 'in_stock', 'out_of_stock', None]
    """
    folded = fold(text)
    if _is_for_branches(folded):
        return "in_store_only"
    for availability, pattern in words.STATEMENTS.items():
        if match := pattern.search(folded):
            if availability != "in_stock":
                return availability
            if _NONE_LEFT.search(folded) or words.NEGATION.search(folded, max(0, match.start() - 20), match.start()):
                return "out_of_stock"
            return None if words.LATER.search(folded) else availability
    return None


def _is_for_branches(folded: str) -> bool:
    """Unlike "only 2 left in store" or "in-store price only"."""
    if not words.IN_BRANCHES.search(folded):
        return False
    is_said = words.NOT_ONLINE.search(folded) or (words.ONLY.search(folded) and not words.ONLINE.search(folded))
    return bool(is_said) and not words.OF_A_SERVICE.search(folded) and not any(map(str.isdigit, folded))


def parse_status(text: str) -> Availability | None:
    """The same for a word that a program wrote.

    >>> parse_status("https://schema.org/OutOfStock"), parse_status("IN_STOCK")
    ('out_of_stock', 'in_stock')
    """
    return parse_stock(_WORD_START.sub(" ", text))


def find_statements(neighbours: Neighbours, buttons: list[Button]) -> list[Statement]:
    """Short sentences near the heading that speak of the product's own stock, nearest first."""
    lines = neighbours.region.lines(_LINES_BEFORE, _LINES_AFTER)
    found = (lines[index] for index in lines_saying(words.ANY_STATEMENT, lines, _LONGEST_LINE))
    worded = (_statement(neighbours, *line) for line in found if not neighbours.is_foreign(line[1]))
    by_line = {statement.line: statement for statement in worded if statement}
    by_line |= {statement.line: statement for statement in _classed_statements(neighbours, lines)}
    links = {line: _teaser_link(neighbours.region, statement.element) for line, statement in by_line.items()}
    # A brand's link may stand beside the product's own message, so a teaser yields only to something better.
    has_better = any(button.enabled for button in buttons) or not all(links.values())
    own = (line for line, link in links.items() if not link or not (has_better or PRODUCT_PAGE.search(link)))
    return [by_line[line] for line in sorted(own, key=abs)]


def _classed_statements(neighbours: Neighbours, lines: list[Line]) -> Iterator[Statement]:
    region = neighbours.region
    first, (_, last, text) = lines[0][1], lines[-1]
    holders = dict.fromkeys([element for _, element in region.pieces_between(first, last + len(text))])
    boxes = dict.fromkeys([element.closest(words.MESSAGE) for element in holders if element.matches(_IN_MESSAGE)])
    for box in islice((box for box in boxes if box and box not in region.around_anchor), _MOST_CLASSED):
        availability = next((name for name, css in words.CLASSES.items() if box.matches(css)), None)
        if availability is None or (availability != "backorder" and parse_stock(box.text[:_LONGEST_LINE])):
            continue  # words go first, except that a back order is worded as "available"
        inside = {box, *box.select("*")[:10]}
        places = zip(region.offsets, region.pieces, strict=True)
        offset = next((offset for offset, (text, element) in places if element in inside and text.strip()), None)
        if offset is None or neighbours.is_foreign(offset) or neighbours.is_in_tile(box) or named_as("option", box):
            continue
        if -_LINES_BEFORE <= (line := region.distance(offset)) < _LINES_AFTER:
            yield Statement(availability, box, line, True)


def _teaser_link(region: Region, message: Element) -> str | None:
    """Where a small box leads that holds little but a link, or a side column's name, and then this message."""
    for box in region.branch(message)[:4]:
        if box.tag == "aside" and 0 < len(box.text.replace(message.text, "").split()) <= _TEASER_WORDS:
            return None if box.select_one("button") else "#"
        if link := box if box.matches(PAGE_LINK) else box.select_one(PAGE_LINK):
            rest = box.text.replace(link.text, "").replace(message.text, "")
            is_teaser = (link.position or ()) < (message.position or ()) and len(rest.split()) <= _TEASER_WORDS
            is_labelled = (
                ":" in message.text or ":" in box.text.split(link.text or None)[-1] or ANY_LABEL.search(fold(rest))
            )
            return link.attr("href") if is_teaser and not is_labelled and not box.select_one("button") else None
    return None


def _statement(neighbours: Neighbours, line: int, offset: int, text: str) -> Statement | None:
    region = neighbours.region
    claim = text.rpartition(SEAM)[2] if line == 0 else text
    claim = claim if parse_stock(claim) == "in_store_only" else _first_claim(claim)
    availability = claim and parse_stock(claim)
    if not availability or "?" in claim or _SIZE_FIRST.match(claim):
        return None
    above = fold(region.text[region.text.rfind("\n", 0, offset - 1) + 1 : offset])
    is_of_branch = above.endswith(":") and words.BRANCH.search(above)
    if availability != "in_store_only" and (is_of_branch or words.ELSEWHERE.search(fold(claim))):
        return None
    if line == 0 and not words.ANY_STATEMENT.fullmatch(fold(claim).strip("[]() ")):
        return None  # a word of the product's name
    pieces = region.pieces_between(offset, offset + len(text))
    element = next((element for piece, element in pieces if parse_stock(piece)), pieces[0][1])
    branch = region.branch(element)[:4]
    hints = frozenset().union(*map(hints_of, branch))
    on_button = any(box.tag in ("button", "input") and _is_named_buy(box) for box in branch)
    if not on_button and ("option" in hints or any(box.tag == "label" for box in branch)):
        return None
    if neighbours.is_in_tile(element):
        return None
    is_named = on_button or ("stock" in hints and "badge" not in hints) or _is_labelled(text, above)
    # "Available" is too common a word to believe inside a sentence.
    is_wordy = len(claim.split()) > (10 if availability in (*SOLD_OUT, "in_store_only") else 4)
    is_remote = line > _UNNAMED_LINES_AFTER or words.ELSEWHERE.fullmatch(above)  # as under "Pickup"
    if not is_named and (is_wordy or (availability in SOLD_OUT and is_remote)):
        return None
    return Statement(availability, element, line, is_named)


def _is_labelled(text: str, above: str) -> bool:
    label, colon, _ = fold(text).partition(":")
    return words.STOCK_LABEL.fullmatch((label if colon else above).rstrip(": ")) is not None


def _first_claim(text: str) -> str:
    """The text up to the end of its first clause on stock: "Sold out - notify me when available" is sold out."""
    ends = [clause_end.start() for clause_end in islice(_CLAUSE_END.finditer(text), 3)]
    return next((text[:end] for end in ends if parse_stock(text[:end])), text)


def has_option_in_stock(neighbours: Neighbours, button: Button) -> bool:
    """Whether a size or colour above the buy button is said to be in stock."""
    region = neighbours.region
    above = region.lines(0, max(0, button.line))[1:]
    said = (above[index] for index in lines_saying(words.ANY_STATEMENT, above, _LONGEST_LINE))
    lines = [text for _, offset, text in said if _is_option(neighbours, offset)]
    box = button.element.closest("form") or button.element.parent
    lines += [option.text for option in box.select("option:not([disabled])")[:_MOST_OPTIONS]] if box else []
    claims = (text for text in lines if len(text) < _LONGEST_LINE and not words.BRANCH.search(fold(text)))
    return any(parse_stock(text) in ("in_stock", "limited") for text in claims)


def _is_option(neighbours: Neighbours, offset: int) -> bool:
    element = neighbours.region.element_at(offset)
    is_choice = element.closest("label") or named_as("option", element, 4)
    return bool(is_choice) and not neighbours.is_foreign(offset)


def implied_sold_out(neighbours: Neighbours, heading: Element) -> Statement | None:
    """With no message or working button near: WooCommerce's class, a waiting list, or a dead button further down."""
    region = neighbours.region
    if box := heading.closest(".product.outofstock"):
        return Statement("out_of_stock", box, 0, True)
    for offset, element in region.controls:
        line = region.distance(offset)
        if 0 < line < _LINES_AFTER and words.NOTIFY.search(_caption_of(element)) and not neighbours.is_foreign(offset):
            return None if named_as("option", element) else Statement("out_of_stock", element, line, True)
    return _dead_button(heading)


def _dead_button(heading: Element) -> Statement | None:
    """A gallery or a list of sizes can put the product's buy button out of reach. It is still the first one."""
    *_, root = heading.ancestors  # the document, which has an index of tags
    if not any(map(_is_named_buy, root.select(f"button:is({_DISABLED})")[:_MOST_BUTTONS])):
        return None
    later = (
        button for button in root.select("button")[:_MOST_BUTTONS] if (button.position or ()) > (heading.position or ())
    )
    first = next(filter(_is_named_buy, later), None)
    if first is None or not first.matches(_DISABLED) or parse_stock(_caption_of(first)) not in SOLD_OUT:
        return None
    is_others = first.closest("li, [class*=card i]") or named_as("foreign", first, 10) or named_as("slides", first, 10)
    return None if is_others or is_in_hidden(first) else Statement("out_of_stock", first, _LINES_AFTER, True)


def decisive_statement(statements: list[Statement], buttons: list[Button]) -> Statement | None:
    """Themes ship every message and let a style sheet pick one, so a statement must fit the rest."""
    can_buy = any(button.enabled for button in buttons)
    sold_out = [statement for statement in statements if statement.availability in SOLD_OUT]
    for_sale = [statement for statement in statements if statement.availability not in SOLD_OUT]
    if not can_buy and (in_store := [each for each in for_sale if each.availability == "in_store_only"]):
        return in_store[0]  # which goes with "not available online"
    if not sold_out:
        return next((statement for statement in for_sale if statement.is_named), next(iter(for_sale), None))
    if for_sale:
        if can_buy:
            return for_sale[0] if statements[0] is for_sale[0] else None
        return sold_out[0] if buttons or statements[0] is sold_out[0] else None
    return next((statement for statement in sold_out if statement.is_named or not can_buy), None)
