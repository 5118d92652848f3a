"""Tells the main product's part of a region from what belongs to other products."""

from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.unmarked.hints import hints_of
from workbench.extraction.unmarked.region import Region
from workbench.extraction.unmarked.vocabulary import fold
from workbench.extraction.unmarked.vocabulary.pages import OTHER_PRODUCTS

_LINK = "a[href]:not([href^='#'], [href^=javascript i], [href=''], [href*=cart i], [href*='variant='])"
_CARD_WORDS = 90


class Neighbours:
    def __init__(self, region: Region, amounts: list[Amount]) -> None:
        self.region = region
        # For each element beside the heading, the amounts that it holds.
        self.amounts_in: dict[Element, list[Amount]] = {}
        for amount in amounts:
            for element in region.branch(region.element_at(amount.digits)):
                self.amounts_in.setdefault(element, []).append(amount)
        self._verdicts = dict.fromkeys(region.around_anchor, False)
        self._sections = list(self._sections_of_others())

    def is_foreign(self, offset: int) -> bool:
        """Whether the text here is about another product, the cart or the shop at large."""
        in_section = any(start < offset < end for start, end in self._sections)
        return in_section or self._in_foreign_element(self.region.element_at(offset))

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
        if element.tag == "a":
            return element.matches(_LINK) and "buy" not in hints
        if "slides" in hints:
            return element.select_one(_LINK) is not None
        return self._is_card(element)

    def _is_card(self, element: Element) -> bool:
        """One of several alike boxes that each have a price, and lead to a page of their own."""
        beside = [*islice(element.previous_siblings, 4), *islice(element.next_siblings, 4)]
        twins = [node for node in beside if node in self.amounts_in and _kind_of(node) == _kind_of(element)]
        if not twins or not (link := element.select_one(_LINK)) or len(element.text.split()) > _CARD_WORDS:
            return False
        targets = {twin_link.attr("href") for twin in twins if (twin_link := twin.select_one(_LINK))}
        is_tile = element.tag in ("li", "article") or len(twins) > 1 or element.select_one("img, h2, h3, h4")
        return bool(is_tile and targets - {link.attr("href")})

    def _sections_of_others(self) -> Iterator[tuple[int, int]]:
        """From a heading such as "You may also like" to the end of the nearest box that holds it and an amount."""
        region = self.region
        for offset, heading in region.subheadings:
            if offset > region.end and OTHER_PRODUCTS.search(fold(heading.text[:200])):
                box = next((member for member in region.branch(heading) if member in self.amounts_in), None)
                yield offset, region.text.find("\n", self.amounts_in[box][-1].end) if box else len(region.text)


def _kind_of(node: object) -> tuple[str, list[str]]:
    assert isinstance(node, Element)
    return node.tag, (node.attr("class") or "").split()[:1]
