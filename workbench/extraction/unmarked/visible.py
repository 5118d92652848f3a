"""The `visible` source, and the record of what the page displays."""

from collections.abc import Iterator

from turbohtml import Element

from workbench.evidence import Offer, PriceRole, Reading, ShownPrice, Value
from workbench.extraction.unmarked.configured import amount_in, without_label
from workbench.extraction.unmarked.hints import hints_of
from workbench.extraction.unmarked.prices import SURE, Price
from workbench.extraction.unmarked.prose import find_description
from workbench.extraction.unmarked.region import is_struck, region_around, tidy
from workbench.extraction.unmarked.selectors import Spot, path_to
from workbench.extraction.unmarked.showcase import Showcase
from workbench.extraction.unmarked.stock import parse_stock

_MOST_SHOWN = 12
_MOST_PRICE_SPOTS = 3
_PLAUSIBLE = SURE - 1.5  # a price from this score can confirm the markup


def read_visible(showcase: Showcase, stock_is_stated: bool) -> Reading:
    fields = {"title": Value(showcase.heading.text, path_to(showcase.heading.element))}
    fields |= {field: Value(found.text, path_to(found.element)) for field, found in showcase.labelled.items()}
    if description := find_description(showcase.region):
        fields["description"] = Value(description[1], path_to(description[0]))
    offer = Offer(availability=_availability(showcase, stock_is_stated))
    if price := showcase.price:
        pointer = path_to(price.element)
        offer.price = Value(f"{price.value:f}", pointer, exact=True)
        offer.high_price = Value(f"{price.high:f}", pointer, exact=True) if price.high else None
        offer.currency = Value(price.amount.code, pointer) if price.amount.code else None
        if former := _former_price(showcase.prices, price):
            offer.list_price = Value(f"{former.value:f}", path_to(former.element), exact=True)
    return Reading("visible", fields=fields, offers=[offer] if offer != Offer() else [])


def _availability(showcase: Showcase, stock_is_stated: bool) -> Value | None:
    if showcase.stock:
        return Value(showcase.stock.availability, path_to(showcase.stock.element))
    # Scripts often disable the button later, so it fills a gap but is too weak to contradict the markup.
    button = next((button for button in showcase.buttons if button.enabled), None)
    if button and showcase.price and not showcase.statements and not stock_is_stated:
        return Value("in_stock", path_to(button.element))
    return None


def _former_price(prices: list[Price], current: Price) -> Price | None:
    beside = (price for price in prices if price.role == "former" and abs(price.line - current.line) <= 4)
    return min(
        (price for price in beside if price.value > current.value),
        key=lambda price: (not is_struck(price.element), abs(price.line - current.line)),
        default=None,
    )


def shown_prices(showcase: Showcase) -> list[ShownPrice]:
    """Best first. Without a sure price none is current, so that an unsure reader accuses no markup."""
    shown: dict[tuple[str, PriceRole], ShownPrice] = {}
    for price in showcase.prices:
        is_doubtful = price.role == "current" and (showcase.price is None or price.score < _PLAUSIBLE)
        role: PriceRole = "other" if is_doubtful else price.role
        amount = f"{price.value:f}"
        if (amount, role) not in shown and len(shown) < _MOST_SHOWN and (role != "other" or is_doubtful):
            text = tidy(showcase.region.text[price.amount.start : price.amount.end])
            shown[amount, role] = ShownPrice(amount, text, path_to(price.element), role, price.amount.code)
    return list(shown.values())


def spots_of(showcase: Showcase) -> Iterator[Spot]:
    """The elements that might show each field, sure or not: the markup decides among them when selectors are learned."""
    yield Spot("title", showcase.heading.element, showcase.heading.text)
    first_of_value = {price.value: price for price in reversed(showcase.prices) if not is_struck(price.element)}
    candidates = [price for price in showcase.prices if first_of_value.get(price.value) is price]
    for rank, price in enumerate(candidates[:_MOST_PRICE_SPOTS]):
        # The boxes around a price keep their names when a sale changes what is inside them.
        boxes = [
            box for box in showcase.region.branch(price.element)[:5] if box == price.element or "price" in hints_of(box)
        ]
        named = [box for box in boxes if box.attr("class") or box.attr("id")] or boxes
        for element in dict.fromkeys(named[:1] + named[-1:] if rank == 0 else named[:1]):
            if _opens_with(showcase, element, price):
                yield Spot("price", element, f"{price.value:f}")
                if price.amount.code and price.amount.code in element.text:
                    yield Spot("currency", element, price.amount.code)
    for field, found in showcase.labelled.items():
        if without_label(tidy(found.element.text)) == found.text:
            yield Spot(field, found.element, found.text)
    for statement in showcase.statements[:2]:
        if parse_stock(statement.element.text) == statement.availability:
            yield Spot("availability", statement.element, statement.availability)


def _opens_with(showcase: Showcase, element: Element, price: Price) -> bool:
    """Whether a selector for the element would read this price, and not a part of it or one before it."""
    whole = tidy(showcase.region.text[price.amount.digits : price.amount.end])
    if element in price.holders and whole in element.text:
        return True
    amount = amount_in(region_around(element, 0, 0), None, struck=False)
    return amount is not None and amount.value == price.value
