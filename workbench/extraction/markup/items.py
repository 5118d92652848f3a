"""What microdata and RDFa share: items that are read from elements, and whether one stands among other products."""

import re
from itertools import islice, takewhile
from typing import Any

from turbohtml import Element, Node, Text

from workbench.extraction.hints import PAGE_LINK, card_link, hints_of, lineage
from workbench.extraction.markup.blocks import ParsedBlock
from workbench.model import limits
from workbench.model.sources import Source

_STEMS = ("relat", "sell", "recommend", "similar", "accessor", "recently", "also")
_MAY_RECOMMEND = ", ".join(f"[{name}*={stem} i]" for stem in _STEMS for name in ("class", "id"))
_CARD_LEVELS = 3

Item = dict[str, Any]

STRUCK = "del, s, strike"
_MOST_BLOCKS_PLACED = 50  # each costs a walk to the root
_NOT_TEXT = (
    "script, style, template, [itemtype$='/Person'], [itemtype$='/Review'], [typeof$=Person], [typeof$=Review],"
    "[itemprop~=seller], [itemprop~=author], [itemprop~=review], [itemprop~=reviews],"
    "[property$=seller], [property$=author]"
)
_BREAKS = {"br", "p", "div", "li", "tr", "td", "th", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6"}
_NEEDS_CARE = ", ".join([_NOT_TEXT, *_BREAKS])
_AMOUNT = ("price", "hascurrencyvalue")  # how the name of one ends
_NAMES = {"name", "brand", "category", "sku", "mpn", "price", "headline"}


def blocks_of(syntax: Source, tops: list[tuple[Element, Item]]) -> list[ParsedBlock]:
    blocks = [ParsedBlock(syntax, number, top.source_line, item) for number, (top, item) in enumerate(tops, 1)]
    for block, (top, _) in zip(blocks[:_MOST_BLOCKS_PLACED], tops, strict=False):
        if "product" in str(block.data.get("@type")).lower():
            block.is_recommended = is_recommended(top) or _is_card(top)
    return blocks


def new_item(types: list[str], identifier: str | None) -> Item:
    item: Item = {"@type": types[0] if len(types) == 1 else types} if types else {}
    return item | {"@id": identifier} if identifier else item


def add_property(item: Item, name: str, value: Any) -> None:
    if name not in item:
        item[name] = value
    elif isinstance(item[name], list):
        item[name].append(value)
    else:
        item[name] = [item[name], value]


def reference_to(item: Item, element: Element) -> Item:
    """An item with no id gets one from its element's place."""
    return {"@id": item.setdefault("@id", f"_:{element.source_line}-{element.source_col}")}


class TextReader:
    """Reads properties' text, and counts it: nested properties repeat each other's."""

    def __init__(self) -> None:
        self._read = 0

    def text(self, element: Element, name: str) -> str:
        text = element.text
        self._read += len(text)
        limits.enforce(self._read, limits.PAGE_BYTES, "characters in the text of properties")
        if name.lower().endswith(_AMOUNT):
            return _amount_text(element)
        return " ".join(("".join(_pieces(element, _NOT_TEXT)) if element.select_one(_NEEDS_CARE) else text).split())


def holds_heading(box: Element) -> bool:
    return box.tag == "h1" or box.select_one("h1") is not None


def is_recommended(element: Element, within: Element | None = None, *, linked: bool = True) -> bool:
    """A box that is named so, and that links to other pages, lies between the element and the item it is `within`."""
    if element.closest(_MAY_RECOMMEND) is None:
        return False
    boxes = takewhile(lambda box: box != within, lineage(element))
    box = next((box for box in boxes if "foreign" in hints_of(box)), None)
    return box is not None and not (linked and box.select_one(PAGE_LINK) is None) and not holds_heading(box)


def is_in_card(offer: Element, within: Element | None) -> bool:
    """The offer has a box to itself, which starts with a link to another page."""
    for box in takewhile(lambda box: box != within, islice(lineage(offer), 1, _CARD_LEVELS + 1)):
        if len(box.find_all(itemprop="offers", limit=2)) > 1 or holds_heading(box):
            return False
        if link := box.select_one(PAGE_LINK):
            return (link.position or ()) < (offer.position or ())
    return False


def _is_card(item: Element) -> bool:
    """Its picture and heading, or just a minor heading, lead to a page of its own."""
    named = item.select_one("[itemprop=name]:is(h3, h4, h3 *, h4 *)")
    is_linked = named is not None and (named.closest(PAGE_LINK) or named.select_one(PAGE_LINK)) is not None
    return card_link(item) is not None or (is_linked and not holds_heading(item))


def is_linked_name(element: Element, name: str) -> bool:
    """A linked name means its text, although the standards say its address."""
    return element.tag == "a" and re.split("[/:#]", name)[-1] in _NAMES


def _pieces(element: Element, left_out: str) -> list[str]:
    pieces = []
    waiting: list[Node | str] = [*element][::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Text):
            pieces.append(node.data)
        elif isinstance(node, str):
            pieces.append(node)
        elif isinstance(node, Element) and not node.matches(left_out):
            waiting += [" ", *node, " "][::-1] if node.tag in _BREAKS else [*node][::-1]
    return pieces


def _amount_text(element: Element) -> str:
    """The amount without a struck-out one beside it, and with raised cents kept as cents."""
    pieces = _pieces(element, f"{_NOT_TEXT}, {STRUCK}")
    if not re.search(r"\d", "".join(pieces)):
        pieces = _pieces(element, _NOT_TEXT)
    numbers = [index for index, piece in enumerate(pieces) if re.search(r"\d", piece)]
    if len(numbers) > 1:
        whole, rest = "".join(pieces[: numbers[-1]]), "".join(pieces[numbers[-1] :]).strip()
        units = re.fullmatch(r"(\D*\d+(?:[.,\s']\d{3})*)[^\d.,]*", whole[:100])
        if units and re.match(r"\d\d(?![\d.,])", rest):
            pieces = [units[1], "," if "." in units[1] else ".", rest]
    return " ".join("".join(pieces).split())


def struck_last(elements: list[Element], attribute: str) -> list[Element]:
    """Where an item marks both its former and its current price as `price`, the current one must come first."""
    amounts = ", ".join(f"[{attribute}$={ending} i]" for ending in _AMOUNT)
    struck = {element for element in elements if element.matches(amounts) and element.closest(STRUCK)}
    return sorted(elements, key=struck.__contains__) if struck else elements


def enclosing(element: Element, selector: str) -> Element | None:
    parent = element.parent
    return parent.closest(selector) if isinstance(parent, Element) else None
