"""Microdata, read from the tree that the other sources use."""

from bisect import bisect
from collections.abc import Iterator
from itertools import takewhile

from turbohtml import Element

from workbench.extraction.document import Document
from workbench.extraction.markup.blocks import ParsedBlock
from workbench.extraction.markup.items import (
    STRUCK,
    Item,
    TextReader,
    add_property,
    blocks_of,
    enclosing,
    holds_heading,
    is_in_card,
    is_linked_name,
    is_recommended,
    new_item,
    reference_to,
    struck_last,
)
from workbench.model import limits

_SCOPE = "[itemscope], [itemtype]"
_FORMER = f"{STRUCK}, [class*=old-price i], [id*=old-price i]"
_IDENTIFIERS = {"sku", "mpn", "productID", "gtin", "gtin8", "gtin12", "gtin13", "gtin14"}
_LOOSE_REVIEW = "[itemprop~=review]:not([itemscope], [itemtype])"
_MOST_OFFERS_SIFTED = 500  # each costs a walk to the root
_OFFER_PARTS = ("price", "priceCurrency", "availability")
_VALUE_ATTRIBUTES = {
    **dict.fromkeys(["audio", "embed", "iframe", "img", "source", "track", "video"], "src"),
    **dict.fromkeys(["a", "area", "link"], "href"),
    **dict.fromkeys(["data", "meter", "input", "meta"], "value"),
    "object": "data",
    "time": "datetime",
}


def microdata_blocks(document: Document) -> list[ParsedBlock]:
    marked = document.marked_with("[itemscope], [itemtype], [itemprop]")
    if not any(element.matches("[itemprop]") for element in marked):
        return []
    items = {element: item for element in marked if element.matches(_SCOPE) and (item := _item_of(element)) is not None}
    limits.enforce(len(marked), limits.MARKUP_NODES, "marked-up elements")
    walk = _Walk(items, document)
    foreign = walk.foreign_offers()
    loose = [element for element in struck_last(marked, "itemprop") if element in foreign or not walk.attach(element)]
    tops = [element for element in loose if element in items]
    if referrers := [element for element in items if element.attr("itemref")]:
        walk.follow_references(
            referrers, {element.attr("id"): element for element in document.tree.select("[id]")[::-1]}
        )
    found = [(top, items[top]) for top in tops]
    if not referrers and len(tops) < len(loose) and any(_is_product(top) for top in tops):
        found += walk.unscoped_offer([element for element in loose if element not in items])
    return blocks_of("microdata", found)


def _is_product(element: Element) -> bool:
    return (element.attr("itemtype") or "").strip().lower().endswith("/product")


def _item_of(element: Element) -> Item | None:
    types = (element.attr("itemtype") or "").split()
    # A type without `itemscope` is a common slip that still marks an item, unless the element only holds a value.
    if "itemscope" not in element.attrs and not (types and element.select_one("[itemprop]")):
        return None
    return new_item(types, element.attr("itemid"))


class _Walk:
    def __init__(self, items: dict[Element, Item], document: Document) -> None:
        self._items = items
        self._reader = TextReader()
        self._moved = {element: row for table in document.tree.select("table") for element, row in _moved_out_of(table)}

    def attach(self, element: Element) -> bool:
        """Give the element's value to the item that encloses it, if it is a property of one."""
        owner = self._owner(element)
        if owner is None:
            return False
        names = _names(element) or self._implied_names(element, owner)
        if names and self._is_anothers(element, names[0], owner):
            return False
        for name in names:
            # An item stands once, however many names it has, or each level could double the data.
            add_property(self._items[owner], name, self._value(element, name, by_reference=name != names[0]))
        return bool(names)

    def foreign_offers(self) -> set[Element]:
        """Offers that fall in a product's scope beside its own, but are struck out or stand among recommendations."""
        offers = [element for element in self._items if element.attr("itemprop") == "offers"]
        by_owner: dict[Element | None, list[Element]] = {}
        for offer in offers if 1 < len(offers) <= _MOST_OFFERS_SIFTED else ():
            by_owner.setdefault(self._owner(offer), []).append(offer)
        foreign: set[Element] = set()
        for owner, owned in by_owner.items():
            if len(owned) == 1:
                continue
            apart = [each for each in owned if self._is_in_box(each, _FORMER, owner)]
            apart += [each for each in owned if each not in apart and is_recommended(each, owner, linked=False)]
            apart += [each for each in owned[1:] if each not in apart and is_in_card(each, owner)]
            foreign.update(apart if len(apart) < len(owned) else ())
        return foreign

    def unscoped_offer(self, unscoped: list[Element]) -> list[tuple[Element, Item]]:
        """A lone price outside every item, as where a stray closing tag ends the product early."""
        parts = [(name, element) for element in unscoped for name in _names(element) if name in _OFFER_PARTS]
        priced = [element for name, element in parts if name == "price"]
        if len(priced) != 1 or priced[0].closest(_FORMER) or is_recommended(priced[0]):
            return []
        offer = {name: self._literal(element, name) for name, element in reversed(parts)}
        return [(priced[0], {"@type": "Offer", **offer})]

    def follow_references(self, referrers: list[Element], by_id: dict[str | None, Element]) -> None:
        shared: dict[str, list[tuple[str, object]]] = {}
        followed = 0
        for referrer in referrers:
            for target in dict.fromkeys((referrer.attr("itemref") or "").split()):
                if target not in by_id or self._owner(by_id[target]) == referrer:
                    continue
                if target not in shared:
                    shared[target] = self._properties_under(by_id[target])
                followed += sum(1 + len(str(value)) // 64 for _, value in shared[target])
                limits.enforce(followed, limits.REFERENCES, "values reached by reference")
                for name, value in shared[target]:
                    add_property(self._items[referrer], name, value)

    def _properties_under(self, root: Element) -> list[tuple[str, object]]:
        outside = self._owner(root)
        inner = [] if root in self._items else root.select("[itemprop]")
        return [
            (name, self._value(element, name, by_reference=True))
            for element in [root, *inner]
            if self._owner(element) == outside
            for name in _names(element)
        ]

    def _is_anothers(self, element: Element, name: str, owner: Element) -> bool:
        """A property can stand in the product's scope and still be a recommendation's or a review's."""
        if name in _IDENTIFIERS:
            return is_recommended(element, owner)
        return name in ("name", "description") and self._is_in_box(element, _LOOSE_REVIEW, owner)

    def _is_in_box(self, element: Element, selector: str, owner: Element | None) -> bool:
        box = element.closest(selector)
        return box is not None and self._owner(box) == owner and not holds_heading(box)

    def _owner(self, element: Element) -> Element | None:
        owner = self._moved[element].closest(_SCOPE) if element in self._moved else enclosing(element, _SCOPE)
        while owner is not None and owner not in self._items:
            owner = enclosing(owner, _SCOPE)
        return owner

    def _implied_names(self, element: Element, owner: Element) -> list[str]:
        """An Offer inside a Product is its offer, even where `itemprop` was forgotten."""
        is_offer = (element.attr("itemtype") or "").strip().lower().endswith(("/offer", "/aggregateoffer"))
        return ["offers"] if is_offer and _is_product(owner) else []

    def _value(self, element: Element, name: str, *, by_reference: bool) -> object:
        item = self._items.get(element)
        if item is not None:
            if by_reference:
                return reference_to(item, element)
            if element.select_one("[itemprop]") or "@id" in item or element.attr("itemref"):
                return item
            return item | {"name": self._literal(element, "name")}
        return self._literal(element, name)

    def _literal(self, element: Element, name: str) -> str:
        if (content := element.attr("content")) and content.strip():
            return content
        attribute = None if is_linked_name(element, name) else _VALUE_ATTRIBUTES.get(element.tag)
        if attribute and (value := element.attr(attribute)) is not None:
            return value
        return self._reader.text(element, name)


def _moved_out_of(table: Element) -> Iterator[tuple[Element, Element]]:
    """HTML5 moves a `<meta>` that stands between cells to before its table. Its place in the source tells its row."""

    def place(element: Element) -> tuple[int, int]:
        return element.position or (0, 0)

    earlier = (node for node in table.previous_siblings if isinstance(node, Element))
    moved = list(takewhile(lambda element: place(element) > place(table), earlier))
    rows = [table, *table.select(":scope > * > tr")] if moved else []
    for element in moved:
        yield element, rows[bisect(rows, place(element), key=place) - 1]


def _names(element: Element) -> list[str]:
    written = element.attr("itemprop") or ""
    if written.isalnum():  # nearly always
        return [written]
    return [name for name in dict.fromkeys(written.split()) if not name.startswith("@")]
