"""The candidates for the main product's price: the amounts near its heading, each with its role."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice, pairwise, permutations

from msgspec import Struct
from turbohtml import Element

from workbench.extraction.hints import hints_of
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words import prices as words
from workbench.extraction.shop_words.names import Hint
from workbench.extraction.shop_words.stock import ANY_STATEMENT, BUY, STOCK_LABEL
from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.unmarked.labels import Label, label_of
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.roles import (
    Suggestion,
    is_for_members,
    sets_a_condition,
    stated_role,
    suggested_roles,
)
from workbench.model.evidence import PriceRole
from workbench.model.money import tax_rate

_RANGE = re.compile(r"[-–—~〜～]|to|bis|a|tot|до|do")
_PERCENT = re.compile(r"(\d\d?)\s*%|%\s*(\d\d?)")
# What a suggestion becomes beside an amount without it: the role, within how many lines, and if it must be the lower.
_CONTRASTS: dict[Suggestion, tuple[PriceRole, int, bool | None]] = {
    "lowest": ("former", 4, None),
    "bulk": ("bulk", 4, True),
    "member": ("member", 4, True),
    "bid": ("other", 10, True),
    "former": ("former", 4, False),
    "unit": ("unit", 4, None),
    "each": ("unit", 2, True),
    "instalment": ("instalment", 10, True),
    "aside": ("other", 10, True),
}


class Price(Struct, eq=False):
    amount: Amount
    element: Element
    holders: list[Element]  # the elements that hold it and no other value, innermost first
    label: Label
    hints: frozenset[Hint]
    role: PriceRole
    suggested: set[Suggestion]
    line: int  # counted from the heading
    high: Decimal | None = None  # where it starts a range
    is_inferred: bool = False  # it is taken for former only because of a lower amount beside it
    score: float = 0.0  # the log of its odds against there being no price

    @property
    def value(self) -> Decimal:
        return self.amount.value

    @property
    def starts_range(self) -> bool:
        return self.high is not None or words.FROM.fullmatch(self.label.before.rstrip(": ")) is not None

    @property
    def is_before_tax(self) -> bool:
        return "before_tax" in self.hints or self.label.says_before_tax

    @property
    def is_unconditional(self) -> bool:
        return not (self.suggested or self.is_before_tax or self.label.has_condition or len(self.label.before) > 30)

    def is_rival(self, other: "Price", lines: int) -> bool:
        """Another amount in the same currency, so near that a visitor compares the two."""
        signs = {self.amount.sign, other.amount.sign} - {None}
        return self.value != other.value and abs(self.line - other.line) <= lines and len(signs) < 2


def find_prices(neighbours: Neighbours, amounts: list[Amount], most: int) -> list[Price]:
    """The nearest amounts that belong to no other product, in the page's order."""
    nearest = sorted(range(len(amounts)), key=lambda index: abs(amounts[index].start - neighbours.region.start))
    own = (index for index in nearest if _may_be_price(neighbours, amounts, index))
    prices = [_described(neighbours, amounts, index) for index in sorted(islice(own, most))]
    for low, high in pairwise(prices):
        if low.is_rival(high, 0) and low.value < high.value and _RANGE.fullmatch(low.label.after):
            low.high = high.value
        if (
            low.is_rival(high, 0)
            and low.label.before.split()[-1:] == ["+"]
            and tax_rate(*sorted((low.value, high.value)))
        ):
            high.role = "other"  # the same surcharge, with tax or without
    for price in _behind_conditions(prices):
        price.suggested.add("member")
    for price in prices:
        price.role = _role_by_contrast(price, prices)
    for high, low, saving in zip(prices, prices[1:], prices[2:], strict=False):
        is_saving = high.value - low.value == saving.value and saving.line - low.line <= 2
        if is_saving and _may_be_reduced(low, high) and not words.TAX.search(saving.label.leading + saving.label.after):
            high.role, high.is_inferred, saving.role = "former", True, "other"
    for low, high in permutations(prices, 2):
        if _may_be_reduced(low, high) and _is_reduction(low, high, neighbours):
            high.role, high.is_inferred = "former", not _is_stated_cut(low, high, neighbours)
    return prices


def _behind_conditions(prices: list[Price]) -> Iterator[Price]:
    """The condition may stand with the saving, as in "$90 after $10 rebate" and "$100, members save $10, $90"."""
    for price, saving in pairwise(prices):
        note = f"{price.label.after} {saving.label.after}"
        if price.line == saving.line and words.WITH.fullmatch(price.label.after) and sets_a_condition(note):
            yield price
    for high, saving, low in zip(prices, prices[1:], prices[2:], strict=False):
        is_saving = high.value - low.value == saving.value and high.role == "current" != saving.role
        if is_saving and is_for_members(saving.label):
            yield low


def share_a_box(one: Price, other: Price, neighbours: Neighbours) -> bool:
    """Whether the two have a small box to themselves, unlike the rows of a list of variants."""
    for box in neighbours.region.branch(one.element)[:6]:
        held = neighbours.amounts_in[box]
        if other.amount in held:
            return box.tag not in ("ul", "ol") and len({amount.value for amount in held}) <= 3
    return one.line == other.line or one.element.parent == other.element.parent


def _may_be_price(neighbours: Neighbours, amounts: list[Amount], index: int) -> bool:
    """Neither zero, nor the end of a filter's range that starts there, nor another product's."""
    amount, previous = amounts[index], amounts[index - 1]
    between = neighbours.region.text[previous.end : amount.start][:20] if index and not previous.value else ""
    return bool(amount.value) and not _RANGE.fullmatch(fold(between)) and not neighbours.is_foreign(amount.digits)


def _described(neighbours: Neighbours, amounts: list[Amount], index: int) -> Price:
    region, amount = neighbours.region, amounts[index]
    label = label_of(neighbours, amounts[index - 1] if index else None, amount, next(iter(amounts[index + 1 :]), None))
    element = region.element_at(amount.digits)
    branch = region.branch(element)[:5]
    holders = [box for box in branch if all(held.value == amount.value for held in neighbours.amounts_in[box])]
    named: frozenset[Hint] = frozenset({"price"} if any("price" in hints_of(box) for box in branch[:4]) else ())
    hints = named.union(*map(hints_of, holders[:3]))
    role = stated_role(element, hints, label)
    suggested = suggested_roles(holders[-1] if holders else element, hints, label) if role == "current" else set()
    return Price(amount, element, holders, label, hints, role, suggested, region.distance(amount.digits))


def _role_by_contrast(price: Price, prices: list[Price]) -> PriceRole:
    """A theme may call its only price "old", and a note on members may follow any price. Neither sets it apart."""
    for suggestion, (role, lines, is_lower) in _CONTRASTS.items():
        rivals = (other for other in prices if other.role == "current" and not {suggestion, "aside"} & other.suggested)
        if suggestion in price.suggested and any(
            price.is_rival(other, lines) and is_lower in (None, price.value < other.value) for other in rivals
        ):
            return role
    return price.role


def _may_be_reduced(low: Price, high: Price) -> bool:
    is_pair = low.value < high.value and low.role == high.role == "current" and low.is_rival(high, 3)
    return is_pair and low.is_unconditional and not low.high and bool(low.amount.sign or "price" in low.hints)


def _is_reduction(low: Price, high: Price, neighbours: Neighbours) -> bool:
    """Whether a name, a label or a percentage shows that the higher amount is no longer asked."""
    if "regular" in high.hints and share_a_box(low, high, neighbours):
        return True
    if words.REGULAR.search(high.label.leading[-30:]):
        return not any(map(str.isalpha, low.label.before)) or words.PRICE.search(low.label.before) is not None
    if not (high.label.before or low.label.before) and words.REGULAR.match(high.label.after):
        return True
    return _is_from_to(low, high) or _has_percentage(low, high, neighbours)


def _is_from_to(low: Price, high: Price) -> bool:
    return high.line == low.line and (high.label.before.rstrip(": "), low.label.before.rstrip(": ")) in words.FROM_TO


def _is_stated_cut(low: Price, high: Price, neighbours: Neighbours) -> bool:
    """As in "€200 -50% €100" and "van €200 voor €100", with no word or logo about them that could be a condition."""
    after = (fold(line) for line in neighbours.region.text[low.amount.end :].split("\n", 4)[:4])
    note = next((line for line in after if any(map(str.isalpha, line))), "")
    is_harmless = not note or any(kind.match(note) for kind in (BUY, ANY_STATEMENT, STOCK_LABEL))
    if not is_harmless or any(box.select_one("img, svg") for box in low.holders):
        return False
    is_wordless = low.is_rival(high, 1) and not any(map(str.isalpha, low.label.own + high.label.own + high.label.after))
    return _is_from_to(low, high) or (is_wordless and _has_percentage(low, high, neighbours))


def _has_percentage(low: Price, high: Price, neighbours: Neighbours) -> bool:
    start, end = sorted((low.amount.start, high.amount.start))
    nearby = neighbours.region.text[max(0, start - 20) : end + 40]
    cut = 100 * (1 - low.value / high.value)
    return any(abs(cut - int(after or before)) < 1 for after, before in _PERCENT.findall(nearby))
