"""The `visible` source, and the record of the prices that the page displays."""

from workbench.extraction.unmarked.prices import Price
from workbench.extraction.unmarked.product_area import ProductArea
from workbench.extraction.unmarked.region import is_struck, tidy
from workbench.extraction.unmarked.selectors import path_to
from workbench.extraction.unmarked.stock import has_option_in_stock
from workbench.extraction.unmarked.texts import find_description
from workbench.model.evidence import Offer, PriceRole, Reading, ShownPrice, Value

_MOST_SHOWN = 12
# From these scores a price can confirm the markup: among words, and standing alone.
_PLAUSIBLE = -1.5
_PLAUSIBLE_ALONE = -3


def read_visible(area: ProductArea, stock_is_stated: bool, is_called_sold_out: bool) -> Reading:
    fields = {"title": Value(area.heading.text, path_to(area.heading.element))}
    fields |= {field: Value(found.text, path_to(found.element)) for field, found in area.labelled.items()}
    if description := find_description(area.region):
        fields["description"] = Value(description[1], path_to(description[0]))
    offer = Offer(availability=_availability(area, stock_is_stated, is_called_sold_out))
    if price := area.price:
        pointer = path_to(price.element)
        offer.price = Value(f"{price.value:f}", pointer, exact=True)
        offer.high_price = Value(f"{price.high:f}", pointer, exact=True) if price.high else None
        offer.currency = Value(price.amount.code, pointer) if price.amount.code else None
        if former := _former_price(area, price):
            offer.list_price = Value(f"{former.value:f}", path_to(former.element), exact=True)
    return Reading("visible", fields=fields, offers=[offer] if offer != Offer() else [])


def shown_prices(area: ProductArea) -> list[ShownPrice]:
    """Best first. Without a sure price none is current, so that an unsure reader accuses no markup."""
    shown: dict[tuple[str, PriceRole], ShownPrice] = {}
    for price in area.prices:
        least = _PLAUSIBLE if price.label.before else _PLAUSIBLE_ALONE
        is_doubtful = price.role == "current" and (area.price is None or price.score < least)
        role: PriceRole = "other" if is_doubtful else price.role
        amount = f"{price.value:f}"
        if (amount, role) not in shown and len(shown) < _MOST_SHOWN and (role != "other" or is_doubtful):
            text = tidy(area.region.text[price.amount.start : price.amount.end])
            shown[amount, role] = ShownPrice(
                amount,
                text,
                path_to(price.element),
                role,
                price.amount.code,
                price.amount.sign,
                price.is_before_tax,
                price.starts_range,
                price.is_inferred,
                price.label.mentions_tax and not price.is_before_tax,
            )
    return list(shown.values())


def _availability(area: ProductArea, stock_is_stated: bool, is_called_sold_out: bool) -> Value | None:
    if area.stock:
        return Value(area.stock.availability, path_to(area.stock.element))
    # Scripts often disable the button later, so it fills a gap but is too weak to contradict the markup.
    button = next((button for button in area.buttons if button.enabled), None)
    if not (button and area.price) or area.statements:
        return None
    if not stock_is_stated or (is_called_sold_out and has_option_in_stock(area.neighbours, button)):
        return Value("in_stock", path_to(button.element))
    return None


def _former_price(area: ProductArea, current: Price) -> Price | None:
    """One that stands closer to another amount is that one's, such as a multipack's."""
    beside = (price for price in area.prices if price.role == "former" and abs(price.line - current.line) <= 4)
    others = [price.amount for price in area.prices if price.role != "former" and price.value != current.value]

    def is_ours(former: Price) -> bool:
        nearer = (price for price in area.prices if abs(price.line - former.line) < abs(current.line - former.line))
        if any(price.role == "current" and current.value < price.value < former.value for price in nearer):
            return False
        boxes = (area.neighbours.amounts_in[box] for box in area.region.branch(former.element))
        held = next((held for held in boxes if any(amount.value != former.value for amount in held)), [])
        return any(amount.value == current.value for amount in held) or not any(amount in others for amount in held)

    return min(
        (price for price in beside if price.value > current.value and is_ours(price)),
        key=lambda price: (not is_struck(price.element), abs(price.line - current.line)),
        default=None,
    )
