"""The main product's prices among all the amounts near its heading."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from turbohtml import Element

from workbench.evidence import PriceRole
from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.unmarked.hints import hints_of, named_as
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.roles import Label, label_of, role_of
from workbench.extraction.unmarked.vocabulary import fold
from workbench.extraction.unmarked.vocabulary import prices as words
from workbench.extraction.unmarked.vocabulary.names import Hint

SURE = 0.0  # the score from which an amount is given as the price
_MOST_WEIGHED = 30
_RANGE = re.compile(r"[-–—~〜～]|to|bis|a|tot|до|do")
_LETTERS = re.compile(r"[^\W\d_]+")
_PERCENT = re.compile(r"(\d\d?)\s*%|%\s*(\d\d?)")


@dataclass(slots=True)
class Price:
    amount: Amount
    element: Element
    holders: list[Element]  # the elements that hold it and no other value, innermost first
    label: Label
    hints: frozenset[Hint]
    role: PriceRole
    line: int  # counted from the heading
    score: float = 0.0
    high: Decimal | None = None  # where it starts a range

    @property
    def value(self) -> Decimal:
        return self.amount.value

    @property
    def is_before_tax(self) -> bool:
        return "before_tax" in self.hints or self.label.says_before_tax


def weigh_prices(neighbours: Neighbours, amounts: list[Amount], buy_lines: list[int]) -> list[Price]:
    """The amounts that belong to no other product, best first."""
    region = neighbours.region
    nearest = sorted(range(len(amounts)), key=lambda index: abs(amounts[index].start - region.start))
    own = [index for index in nearest if amounts[index].value and not neighbours.is_foreign(amounts[index].digits)]
    prices = [_described(neighbours, amounts, index) for index in sorted(own[:_MOST_WEIGHED])]
    repeats = Counter(price.value for price in prices if price.role == "current")
    for price in prices:
        price.score = _score(price, buy_lines) + 0.5 * min(max(repeats[price.value] - 1, 0), 3)
    named = (
        price
        for price in prices
        if price.role == "current" and price.hints & {"price", "option"} == {"price"} and price.line >= 0
    )
    if leading := next(named, None):
        leading.score += 0.75  # editions, bundles and add-ons come after the product itself
    for first, second in _pairs(prices):
        _settle_pair(first, second, neighbours)
    _promote_only_way_to_buy(prices)
    return sorted(prices, key=lambda price: (price.role != "current", -price.score))


def is_free(neighbours: Neighbours, before_line: int) -> bool:
    """Whether the place of the price says "Free" before any amount does."""
    region = neighbours.region
    for _, offset, text in region.lines(0, before_line):
        if len(text) < 20 and words.NO_CHARGE.fullmatch(fold(text)):
            element = region.element_at(offset)
            if "price" in hints_of(element) and not named_as("aside", element):
                return True
    return False


def _described(neighbours: Neighbours, amounts: list[Amount], index: int) -> Price:
    region, amount = neighbours.region, amounts[index]
    since = amounts[index - 1].end if index else 0
    until = amounts[index + 1].start if index + 1 < len(amounts) else len(region.text)
    label = label_of(region, amount, since, until)
    element = region.element_at(amount.digits)
    branch = region.branch(element)[:5]
    holders = [box for box in branch if all(held.value == amount.value for held in neighbours.amounts_in[box])]
    hints: set[Hint] = {"price"} if any("price" in hints_of(box) for box in branch[:4]) else set()
    hints = hints.union(*map(hints_of, holders[:3]))
    above = region.element_at(region.line_around(amount.start, amount.end)[0] - 2) if label.above else None
    above_is_label = above is not None and not set(region.branch(above)[:3]).isdisjoint(holders[:3])
    role = role_of(element, frozenset(hints), label, above_is_label)
    return Price(amount, element, holders, label, frozenset(hints), role, region.distance(amount.digits))


def _score(price: Price, buy_lines: list[int]) -> float:
    """Evidence that a shopper would take this for the price, less a cost that grows with distance from the heading."""
    label = price.label
    lines = price.line if price.line >= 0 else 2 - 2 * price.line
    score = -math.log2(1 + lines / 4)
    if buy_lines and buy_lines[-1] - buy_lines[0] < 8 and 0 <= buy_lines[0] - price.line <= 15:
        score = max(score, -4.0)  # the page's one buy box may lie far from the heading in the source
    score -= 2.5 * ("option" in price.hints)
    score += 2 * ("price" in price.hints) + 0.5 * ("current" in price.hints)
    score += 1.5 * any(-2 <= line - price.line <= 12 for line in buy_lines)
    is_labelled = len(label.leading) < 30 and words.PRICE.search(label.leading) is not None
    score += is_labelled
    stray_before, stray_after = (sum(map(len, _LETTERS.findall(text))) for text in (label.before, label.after))
    if price.line == 0:  # a classified advertisement puts it in the heading
        return score - 0.5
    if stray_before > 30 or stray_after > 70:
        return score - 3
    score += 1.5 if is_labelled or not stray_before else -0.5
    return score - (price.amount.sign is None) - 0.5 * (stray_after > 25)


def _pairs(prices: list[Price]) -> list[tuple[Price, Price]]:
    """Different current amounts that stand side by side."""
    current = [price for price in prices if price.role == "current"]
    return [
        (first, second)
        for index, first in enumerate(current)
        for second in current[index + 1 : index + 4]
        if second.line - first.line <= 3
        and first.value != second.value
        and first.amount.sign in (None, second.amount.sign)
    ]


def _settle_pair(first: Price, second: Price, neighbours: Neighbours) -> None:
    low, high = sorted((first, second), key=lambda price: price.value)
    if low.role != "current" or high.role != "current":
        return
    if first.line == second.line and low is first and _RANGE.fullmatch(first.label.after):
        low.high = high.value
        _prefer(low, high)
    elif low.is_before_tax and not high.is_before_tax:
        _prefer(high, low)
    elif low.score < SURE or low.is_before_tax:
        return
    elif _is_reduction(low, high, neighbours):
        high.role = "former"
        _prefer(low, high)
    elif _share_a_box(low, high, neighbours) and low.value * 4 > high.value and not low.label.before:
        _prefer(low, high)  # a style sheet may strike the higher one, but nothing proves it


def _prefer(winner: Price, loser: Price) -> None:
    winner.score, loser.score = max(winner.score, loser.score), min(winner.score, loser.score) - 0.01


def _is_reduction(low: Price, high: Price, neighbours: Neighbours) -> bool:
    is_regular = "regular" in high.hints or words.REGULAR.search(high.label.leading[-30:])
    if is_regular and _share_a_box(low, high, neighbours):
        return True
    start, end = sorted((low.amount.start, high.amount.start))
    nearby = neighbours.region.text[max(0, start - 20) : end + 40]
    cut = 100 * (1 - low.value / high.value)
    return any(abs(cut - int(after or before)) < 1 for after, before in _PERCENT.findall(nearby))


def _share_a_box(low: Price, high: Price, neighbours: Neighbours) -> bool:
    """Whether the two have a small box to themselves, unlike the rows of a list of variants."""
    for box in neighbours.region.branch(low.element)[:6]:
        held = neighbours.amounts_in[box]
        if high.amount in held:
            return box.tag not in ("ul", "ol") and len({amount.value for amount in held}) <= 3
    return low.line == high.line or low.element.parent == high.element.parent


def _promote_only_way_to_buy(prices: list[Price]) -> None:
    """Goods sold only by the metre, by the month or second-hand cost what is shown."""
    if any(price.role == "current" and price.score >= SURE for price in prices):
        return
    for price in prices:
        sold_so = price.role in ("unit", "used") or (price.role == "instalment" and not price.label.before)
        if sold_so and "price" in price.hints and "instalment" not in price.hints and abs(price.line) <= 6:
            price.role = "current"
            return
