"""The `embedded` source: what the page's state and attributes say of the product, where the page bears it out."""

from typing import Any

from msgspec.structs import replace

from workbench.extraction.document import Document, is_shopify
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words import names as keys
from workbench.extraction.shop_words import prices as words
from workbench.extraction.shopify import read_product
from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.unmarked.currency import code_stated_with, stated_currency
from workbench.extraction.unmarked.product_area import ProductArea
from workbench.extraction.unmarked.selectors import path_to
from workbench.extraction.unmarked.state import (
    StateObject,
    StatePrice,
    best_stock,
    by_plain_key,
    prices_in,
    stock_in,
    text_in,
    variants_of,
)
from workbench.extraction.unmarked.woocommerce import read_variations
from workbench.extraction.values import possible_amounts, stated_amounts
from workbench.model.evidence import Offer, Reading, Value


def read_embedded(
    document: Document, products: list[StateObject], area: ProductArea | None, markup: list[Reading]
) -> Reading | None:
    """An offer that has nothing but a currency holds the page's own, for a price from any source."""
    shown = area.price.amount if area and area.price else None
    candidate = area.prices[0].amount if area and area.prices else None
    is_known = candidate is not None and (candidate.code or code_stated_with(candidate.value, markup))
    is_lacking = any(offer.price and not offer.currency for reading in markup for offer in reading.offers)
    is_wanted = (candidate or products or is_lacking) and not is_known
    currency = stated_currency(document, candidate) if is_wanted else None
    reading = _shopify_reading(document, products, currency) or _own_variations(document, shown, markup, currency)
    if reading is None:
        reading = _general_reading(products, shown, currency)
    elif shown and shown.value not in stated_amounts(reading.offers):
        reading.offers = [replace(offer, price=None, list_price=None) for offer in reading.offers]
    is_priced = any(offer.price for each in (reading, *markup) for offer in each.offers)
    if not (shown or is_priced) and (offer := _offer_in_attributes(document)):
        stock = next((each.availability for each in reading.offers), None)
        reading.offers = [replace(offer, currency=offer.currency or currency, availability=stock)]
    if area:
        _defer_to_page(reading, area)
    reading.offers = [offer for offer in reading.offers if offer != Offer()]
    return reading if reading.fields or reading.offers else None


def is_for_sale(reading: Reading | None) -> bool:
    """Whether the state has the variant that the URL selects in stock, else any. That bears out a working button."""
    offers = reading.offers if reading else []
    chosen = [offer for offer in offers if offer.selected] or offers
    return any(offer.availability and offer.availability.raw == "in_stock" for offer in chosen)


def is_one_article(product: StateObject) -> bool:
    """A category in the state can have a name and prices too, but no SKU or stock."""
    members = by_plain_key(product.members)
    return bool(prices_in(product) and ("sku" in members or stock_in(members, "")))


def _own_variations(
    document: Document, shown: Amount | None, markup: list[Reading], currency: Value | None
) -> Reading | None:
    """The form does not name its product, so it may be an add-on's, unless it has a price that is known to be ours."""
    reading = read_variations(document, currency)
    if reading is None:
        return None
    known = {shown.value} if shown else stated_amounts(offer for each in markup for offer in each.offers)
    return reading if not known or known & stated_amounts(reading.offers) else None


def _defer_to_page(reading: Reading, area: ProductArea) -> None:
    """State outranks the page in the merge, but where they differ it is the page that the shopper sees."""
    labelled, stated_sku = area.labelled.get("sku"), reading.fields.get("sku")
    if labelled and stated_sku and stated_sku.raw != labelled.text:
        del reading.fields["sku"]
    if area.stock and len(reading.offers) == 1:
        stated = reading.offers[0].availability
        if stated and stated.raw != area.stock.availability:
            reading.offers[0].availability = None


def _shopify_reading(document: Document, products: list[StateObject], currency: Value | None) -> Reading | None:
    shaped = [each for each in products if _has_shopify_shape(each.members)]
    product = next((each for each in shaped if "handle" in each.members), None)
    if product is None and shaped and is_shopify(document):
        product = shaped[0]
    if product is None:
        return None
    members, pointer = product.members, product.pointer
    return read_product(members, url=document.url, source="embedded", pointer=pointer, currency=currency)


def _has_shopify_shape(members: dict[str, Any]) -> bool:
    """The Storefront API's products have a vendor and variants too, but their prices are objects."""
    has_plain_prices = all(isinstance(variant.get("price"), str) for variant in variants_of(members))
    return "vendor" in members and isinstance(members.get("variants"), list) and has_plain_prices


def _general_reading(products: list[StateObject], shown: Amount | None, currency: Value | None) -> Reading:
    priced = [(each, prices) for each in products if (prices := prices_in(each))]
    if shown:
        priced = [(each, prices) for each, prices in priced if any(shown.value in price.meanings for price in prices)]
    elif len({prices[0].meanings[-1] for _, prices in priced}) > 1:
        return Reading("embedded")  # products of one name, and nothing tells which is the page's own
    offer = Offer(currency=currency)
    if priced:
        clearest = min((prices for _, prices in priced), key=lambda prices: len(prices[0].meanings))
        offer = _offer(clearest, shown, currency)
    fields: dict[str, Value] = {}
    for product in [product for product, _ in priced] or products[:1]:
        members, path = by_plain_key(product.members), f"{product.pointer}: "
        offer.availability = offer.availability or stock_in(members, path) or best_stock(product)
        if len(variants := variants_of(product.members)) == 1 and (sku := by_plain_key(variants[0]).get("sku")):
            members.setdefault("sku", sku)
        for field, choices in (("title", keys.NAME), ("sku", keys.SKU), ("brand", keys.BRAND)):
            if field not in fields and (value := text_in(members, choices, path)):
                fields[field] = value
    return Reading("embedded", fields=fields, offers=[offer])


def _offer(prices: list[StatePrice], shown: Amount | None, currency: Value | None) -> Offer:
    low, high = prices[0], prices[-1]
    if shown:
        low = next(price for price in prices if shown.value in price.meanings)
    offer = Offer(currency=low.currency if low.currency and (not shown or shown.allows(low.currency.raw)) else currency)
    if shown or len(low.meanings) == 1:
        offer.price = Value(f"{shown.value if shown else low.meanings[0]:f}", low.pointer, exact=True)
        if low is prices[0] and len(high.meanings) == len(low.meanings) == 1 and high.meanings > low.meanings:
            offer.high_price = Value(f"{high.meanings[0]:f}", high.pointer, exact=True)
    return offer


def _offer_in_attributes(document: Document) -> Offer | None:
    """A price left for machines outside any markup: an `itemprop` that has lost its item, or a Twitter card.

    Several amounts may be several products'.
    """
    price = _stray(document, "price") or _twitter_price(document)
    if price is None or not any(possible_amounts(price)):
        return None
    return Offer(price, currency=_stray(document, "priceCurrency"))


def _stray(document: Document, name: str) -> Value | None:
    strays = document.marked_with(f"[itemprop={name}][content]:not([itemscope] *, [itemtype] *)")
    stated = {(element.attr("content") or "").strip(): element for element in strays}
    return next(Value(text, path_to(element)) for text, element in stated.items()) if len(stated) == 1 else None


def _twitter_price(document: Document) -> Value | None:
    for number in (1, 2):
        label, data = (document.meta.get(f"twitter:{part}{number}", "").strip() for part in ("label", "data"))
        if data and words.PRICE.fullmatch(fold(label[:40])):
            return Value(data, f"meta twitter:data{number}")
    return None
