"""What stands around the heading: the main product as a visitor sees it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from decimal import Decimal

from workbench.extraction.document import Document
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.heading import Heading
from workbench.extraction.unmarked.identifiers import Labelled, find_labelled
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.prices import SURE, Price, is_free, weigh_prices
from workbench.extraction.unmarked.region import Region, region_around
from workbench.extraction.unmarked.stock import (
    SOLD_OUT,
    Button,
    Statement,
    decisive_statement,
    find_buy_buttons,
    find_statements,
    implied_sold_out,
)

# Elements read before and after the heading. Most pages are settled by the first, short look.
_LOOKS = ((40, 200), (400, 900))
_LOOK_BACK = (1500, 100)  # for a buy box that comes long before the heading in the source
_ENOUGH = 1.5  # the score of a price that needs no second look
_ECHO = 2.0
_PLAIN = 2.5  # the score of a price that stands where, and is named as, a product's price is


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
    def is_sold_out(self) -> bool:
        return self.stock is not None and self.stock.availability in SOLD_OUT

    @property
    def is_priced(self) -> bool:
        return self.price is not None and self.price.score >= _ENOUGH

    @property
    def is_plain(self) -> bool:
        return self.price is not None and self.price.score >= _PLAIN


def read_showcase(heading: Heading, decimal_mark: str | None) -> Showcase:
    for before, after in _LOOKS:
        showcase = _showcase_in(region_around(heading.element, before, after), heading, decimal_mark)
        if showcase.is_sold_out or showcase.is_priced:
            return showcase
    if showcase.price is None and showcase.buttons and showcase.buttons[0].line < 0:
        return _showcase_in(region_around(heading.element, *_LOOK_BACK), heading, decimal_mark)
    return showcase


def borne_out(showcase: Showcase, echoes: Collection[Decimal]) -> Showcase:
    """With amounts that the page's state holds for the product, a doubtful price can become the sure one."""
    rivals = [price for price in showcase.prices if price.role == "current"]
    echoed = next((price for price in rivals if price.value in echoes), None)
    if showcase.price is None and echoed and echoed.score + _ECHO >= SURE:
        echoed.score += _ECHO
        return replace(showcase, price=echoed, prices=sorted(showcase.prices, key=lambda price: price is not echoed))
    return showcase


def count_cards(document: Document) -> int:
    """For a page that has no heading."""
    body = document.tree.select_one("main") or document.tree.select_one("body")
    if body is None:
        return 0
    region = region_around(body, 0, _LOOKS[-1][1])
    amounts = find_amounts(region)
    neighbours = Neighbours(region, amounts)
    return sum(neighbours.is_foreign(amount.digits) for amount in amounts)


def _showcase_in(region: Region, heading: Heading, decimal_mark: str | None) -> Showcase:
    amounts = find_amounts(region, decimal_mark)
    neighbours = Neighbours(region, amounts)
    buttons = find_buy_buttons(neighbours)
    prices = weigh_prices(neighbours, amounts, [button.line for button in buttons])
    statements = find_statements(neighbours)
    stock = decisive_statement(statements, buttons)
    if not statements and not any(button.enabled for button in buttons):
        stock = implied_sold_out(neighbours, heading.element)
    price = prices[0] if prices and prices[0].role == "current" and prices[0].score >= SURE else None
    if price and stock and stock.availability in SOLD_OUT and price.line > max(stock.line, 0) + 6:
        price = None  # what follows "unavailable" at a distance is offered in its place
    if price and price.line > 3 and is_free(neighbours, price.line):
        price = None  # what follows is an extra
    cards = sum(neighbours.is_foreign(amount.digits) for amount in amounts if amount.start > region.end)
    return Showcase(heading, region, prices, price, buttons, statements, stock, find_labelled(neighbours), cards)
