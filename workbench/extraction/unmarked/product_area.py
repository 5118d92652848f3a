"""What stands around the heading: the main product as a visitor sees it."""

from functools import cached_property
from typing import NamedTuple

from workbench.extraction.document import Document
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.features import Scene, features_of
from workbench.extraction.unmarked.headings import Heading
from workbench.extraction.unmarked.identifiers import Labelled, find_labelled
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.prices import find_prices
from workbench.extraction.unmarked.region import region_around
from workbench.extraction.unmarked.scorer import WEIGHTS, Weights, choose
from workbench.extraction.unmarked.stock import (
    Statement,
    decisive_statement,
    find_buy_buttons,
    find_statements,
    implied_sold_out,
)
from workbench.model.codes import SOLD_OUT

_ENOUGH = 0.8  # the chance of a price that needs no further look
_GRID = 3  # so many other products right after the heading leave no room for one of its own
_PLAIN = 2.5  # the score of a price that stands where, and is named as, a product's price is


class Reach(NamedTuple):
    """How many elements are read before and after the heading, and how many amounts are weighed."""

    before: int
    after: int
    amounts: int


NEAR = Reach(25, 170, 10)
FAR = Reach(100, 800, 30)
FAR_BACK = Reach(1500, 50, 30)  # for a buy box that comes long before the heading in the source


class ProductArea:
    """The page within one reach of the heading. Few pages need every part, so each is worked out when asked for."""

    def __init__(self, heading: Heading, reach: Reach, weights: Weights) -> None:
        self.heading = heading
        self.region = region_around(heading.element, reach.before, reach.after)
        self._amounts = find_amounts(self.region)
        self.neighbours = Neighbours(self.region, self._amounts)
        self.buttons = find_buy_buttons(self.neighbours)
        self.candidates = find_prices(self.neighbours, self._amounts, reach.amounts)
        sold_out_line = self.stock.line if self.stock and self.is_sold_out else None
        said = next((each.line for each in self.statements if each.availability in SOLD_OUT), sold_out_line)
        buy_lines = [button.line for button in self.buttons]
        self.features = features_of(
            Scene(self.neighbours, heading.text, self.candidates, buy_lines, sold_out_line, said)
        )
        self.price, self.chance = choose(self.candidates, self.features, weights)
        if self.price:
            self.price.role = "current"
        elif instead := [
            each.line for each, own in zip(self.candidates, self.features, strict=True) if "offered_instead" in own
        ]:
            self.buttons = [each for each in self.buttons if not any(0 <= each.line - line <= 3 for line in instead)]
            del self.stock  # a substitute's buy button says nothing of it
        self.prices = sorted(
            self.candidates, key=lambda each: (each is not self.price, each.role != "current", -each.score)
        )

    @cached_property
    def statements(self) -> list[Statement]:
        return find_statements(self.neighbours, self.buttons)

    @cached_property
    def stock(self) -> Statement | None:
        if self.statements or any(button.enabled for button in self.buttons):
            return decisive_statement(self.statements, self.buttons)
        return implied_sold_out(self.neighbours, self.heading.element)

    @cached_property
    def labelled(self) -> dict[str, Labelled]:
        return find_labelled(self.neighbours)

    @property
    def cards(self) -> int:
        """How many amounts after the heading belong to other products."""
        return sum(
            self.neighbours.is_foreign(amount.digits) for amount in self._amounts if amount.start > self.region.end
        )

    @property
    def is_sold_out(self) -> bool:
        return self.stock is not None and self.stock.availability in SOLD_OUT

    @property
    def is_under_other_name(self) -> bool:
        return self.price is not None and "under_other_name" in self.features[self.candidates.index(self.price)]

    @property
    def is_priced(self) -> bool:
        return self.chance >= _ENOUGH

    @property
    def is_plain(self) -> bool:
        """Whether this is a shop's price, unlike one in an article that links to the shop."""
        if self.price is None or self.price.score < _PLAIN:
            return False
        return "price" in self.price.hints or any(button.element.tag != "a" for button in self.buttons)


def read_area(heading: Heading, weights: Weights = WEIGHTS) -> ProductArea:
    """Looks further only while the price is in doubt."""
    area = ProductArea(heading, NEAR, weights)
    if area.is_priced or area.is_sold_out or (area.price and area.buttons):
        return area
    if not (area.candidates or area.buttons or heading.is_product_title) and area.cards >= _GRID:
        return area
    area = ProductArea(heading, FAR, weights)
    if area.price or area.is_sold_out or not heading.is_product_title:
        return area
    earlier = ProductArea(heading, FAR_BACK, weights)
    return earlier if earlier.price else area


def count_cards(document: Document) -> int:
    """For a page that has no heading."""
    body = document.content
    if body is None:
        return 0
    region = region_around(body, 0, FAR.after)
    amounts = find_amounts(region)
    neighbours = Neighbours(region, amounts)
    return sum(neighbours.is_foreign(amount.digits) for amount in amounts)
