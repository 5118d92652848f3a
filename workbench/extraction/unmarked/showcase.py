"""What stands around the heading: the main product as a visitor sees it."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.heading import Heading
from workbench.extraction.unmarked.identifiers import Labelled, find_labelled
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.prices import SURE, Price, weigh_prices
from workbench.extraction.unmarked.region import Region, region_around
from workbench.extraction.unmarked.stock import (
    SOLD_OUT,
    Button,
    Statement,
    decisive_statement,
    find_buy_buttons,
    find_statements,
)

# Elements read before and after the heading. Most pages are settled by the first, short look.
_LOOKS = ((60, 250), (250, 1200))
_PLAIN = 2.5  # the score of a price that stands where, and is named as, a product's price is
_MOST_AMOUNTS = 300


@dataclass(frozen=True, slots=True)
class Showcase:
    heading: Heading
    region: Region
    prices: list[Price]  # best first
    price: Price | None  # the current one, where it is sure
    buttons: list[Button]
    statements: list[Statement]
    stock: Statement | None
    labelled: dict[str, Labelled]
    cards: int  # amounts of other products

    @property
    def is_plain(self) -> bool:
        return self.price is not None and self.price.score >= _PLAIN


def read_showcase(heading: Heading, decimal_mark: str | None, echoes: Collection[Decimal]) -> Showcase:
    for before, after in _LOOKS:
        showcase = _showcase_in(region_around(heading.element, before, after), heading, decimal_mark, echoes)
        is_sold_out = showcase.stock is not None and showcase.stock.availability in SOLD_OUT
        if showcase.is_plain or is_sold_out:
            break
    return showcase


def _showcase_in(region: Region, heading: Heading, decimal_mark: str | None, echoes: Collection[Decimal]) -> Showcase:
    amounts = [amount for _, amount in zip(range(_MOST_AMOUNTS), find_amounts(region, decimal_mark), strict=False)]
    neighbours = Neighbours(region, amounts)
    buttons = find_buy_buttons(neighbours)
    prices = weigh_prices(neighbours, amounts, [button.line for button in buttons], echoes)
    statements = find_statements(neighbours)
    stock = decisive_statement(statements, buttons)
    price = prices[0] if prices and prices[0].role == "current" and prices[0].score >= SURE else None
    if price and stock and stock.availability in SOLD_OUT and price.line > max(stock.line, 0) + 6:
        price = None  # what follows "unavailable" at a distance is offered in its place
    cards = sum(neighbours.is_foreign(amount.digits) for amount in amounts if amount.start > region.end)
    return Showcase(heading, region, prices, price, buttons, statements, stock, find_labelled(neighbours), cards)
