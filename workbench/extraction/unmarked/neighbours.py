"""Tells the main product's part of a region from what belongs to other products."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Node

from workbench.extraction.hints import PAGE_LINK, card_link, hints_of
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words.pages import OTHER_PRODUCTS
from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.unmarked.region import Region

_CART = "[href*=cart i], [class*=cart i], [class*=basket i]"
_CHOSEN = (
    "li.current, [aria-checked=true], [aria-selected=true], [aria-pressed=true], [aria-current=page], "
    "[aria-current=true], [data-selected=true], :has(> [type=radio][checked]), [type=radio][checked] + *"
)
_DIGITS = re.compile(r"\d+")
_CARD_AMOUNTS = 4
_CARD_WORDS = 90


class Neighbours:
    def __init__(self, region: Region, amounts: list[Amount]) -> None:
        self.region = region
        # For each element beside the heading, the amounts that it holds.
        self.amounts_in: dict[Node | None, list[Amount]] = {}
        for amount in amounts:
            for element in region.branch(region.element_at(amount.digits)):
                self.amounts_in.setdefault(element, []).append(amount)
        self._verdicts = dict.fromkeys(region.around_anchor, False)
        self._sections = list(self._sections_of_others())

    def is_foreign(self, offset: int) -> bool:
        """Whether the text here is about another product, the cart or the shop at large."""
        in_section = any(start < offset < end for start, end in self._sections)
        return in_section or self._in_foreign_element(self.region.element_at(offset))

    def held_with(self, offset: int) -> list[Amount]:
        """The amounts in the smallest box beside the heading that holds this text and any."""
        boxes = self.region.branch(self.region.element_at(offset))[:5]
        return next((self.amounts_in[box] for box in boxes if box in self.amounts_in), [])

    def _in_foreign_element(self, element: Element) -> bool:
        undecided = []
        while element not in self._verdicts:
            undecided.append(element)
            assert isinstance(element.parent, Element)  # the root holds the anchor, so it has a verdict
            element = element.parent
        verdict = self._verdicts[element]
        for member in reversed(undecided):
            verdict = self._verdicts[member] = verdict or self._is_foreign_element(member)
        return verdict

    def _is_foreign_element(self, element: Element) -> bool:
        hints = hints_of(element)
        if "foreign" in hints:
            return True
        if element not in self.amounts_in:
            return False
        is_own = is_chosen(element) or element.matches("li:is([aria-current=true], [aria-checked=true]) > a")
        if is_own and len(element.text.split()) < 10 and not element.select_one("img"):
            return False  # among sizes that each have a page, this page's own
        if element.tag == "a":
            is_cart = self.amounts_in[element][0].start < self.region.start and element.matches(_CART)
            return (is_cart or element.matches(PAGE_LINK)) and "buy" not in hints
        if "slides" in hints:
            return element.select_one(PAGE_LINK) is not None
        return self._is_card(element) or self._is_lone_card(element)

    def _is_lone_card(self, element: Element) -> bool:
        link = card_link(element) if len(self.amounts_in[element]) <= _CARD_AMOUNTS else None
        return link is not None and self._is_linked_first(element, link)

    def _is_linked_first(self, box: Element, link: Element) -> bool:
        price = self.region.element_at(self.amounts_in[box][0].digits)
        return price == box or (link.position or ()) < (price.position or ())

    def _is_card(self, element: Element) -> bool:
        """One of several alike boxes that each lead to a page of their own, and then give its price."""
        if len(self.amounts_in[element]) == len(self.amounts_in.get(element.parent, ())):  # no sibling has a price
            return False
        twins = [twin for twin in _twins(element) if twin in self.amounts_in]
        if not twins or len(element.text.split()) > _CARD_WORDS:
            return False
        if target := self._target_of(element):
            return any(self._target_of(twin) not in (None, target) for twin in twins)
        return len(twins) > 1 and all(
            box.select_one("img") and box.select_one("h2, h3, h4") for box in (element, *twins)
        )

    def is_in_tile(self, element: Element) -> bool:
        """Whether the element is in a card that shows no price, as that of a sold-out product often does."""
        for box in self.region.branch(element)[:5]:
            if box.select_one(f"{PAGE_LINK} img") and len(box.text.split()) <= _CARD_WORDS:
                return any(twin.select_one(f"{PAGE_LINK} img") for twin in _twins(box))
        return False

    def _target_of(self, box: Element) -> str | None:
        """A link after the price, to the terms of delivery say, does not make a card."""
        link = box if box.matches(PAGE_LINK) else box.select_one(PAGE_LINK)
        if link is None:
            return None
        name = box.select_one("img, h2, h3, h4")
        is_named = name is not None and name not in self.amounts_in  # a heading may be the price itself
        leads = self._is_linked_first(box, link) or is_named
        return link.attr("href") if leads else None

    def _sections_of_others(self) -> Iterator[tuple[int, int]]:
        """From a heading such as "You may also like" to the end of the nearest box that holds it and an amount."""
        region = self.region
        for offset, heading in region.subheadings:
            if offset >= region.end and OTHER_PRODUCTS.search(fold(heading.text[:200])):
                branch = region.branch(heading)
                box = next((member for member in branch if member in self.amounts_in), None)
                if box is None and len(branch) > 1 and branch[-1].select_one("li, img"):  # products without prices
                    yield offset, region.end_of(branch[-1], offset)
                elif offset > region.end:  # or it is the heading's subtitle
                    yield offset, region.text.find("\n", self.amounts_in[box][-1].end) if box else len(region.text)


def is_chosen(box: Element) -> bool:
    return "chosen" in hints_of(box) or box.matches(_CHOSEN)


def _twins(element: Element) -> list[Element]:
    """The nearest siblings that have the same tag and much the same classes."""
    beside = (*islice(element.previous_siblings, 4), *islice(element.next_siblings, 4))
    same_tag = [node for node in beside if isinstance(node, Element) and node.tag == element.tag]
    ours = _classes(element.attr("class")) if same_tag else set()
    classes = ((node, _classes(node.attr("class"))) for node in same_tag)
    return [node for node, theirs in classes if 2 * len(ours & theirs) >= max(len(ours), len(theirs))]


@lru_cache(maxsize=1024)
def _classes(names: str | None) -> set[str]:
    return set(_DIGITS.sub("", names or "").split())
