"""The `embedded` source: what the page's own state says of the product, where the page bears it out."""

from decimal import Decimal
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from workbench.codes import SOLD_OUT
from workbench.currencies import EXPONENTS
from workbench.evidence import Offer, Reading, Value
from workbench.extraction.amounts import PLAIN_DECIMAL, stated_amounts
from workbench.extraction.document import Document
from workbench.extraction.markup.blocks import Number
from workbench.extraction.platforms import is_shopify
from workbench.extraction.shopify import read_product
from workbench.extraction.text import clean, without_surrogates
from workbench.extraction.unmarked.amounts import Amount, find_amounts
from workbench.extraction.unmarked.attributes import offer_in_attributes
from workbench.extraction.unmarked.region import region_of_text
from workbench.extraction.unmarked.showcase import Showcase
from workbench.extraction.unmarked.state import StateObject, by_plain_key
from workbench.extraction.unmarked.stated_currency import code_stated_with, stated_currency
from workbench.extraction.unmarked.stock import parse_status
from workbench.extraction.unmarked.vocabulary import state as keys

_PRICE_DEPTH = 4


class StatePrice(Struct, frozen=True):
    """State does not say whether 1999 is in cents, so a price may have two meanings until the page picks one."""

    meanings: tuple[Decimal, ...]
    pointer: str
    currency: Value | None


def amounts_in_state(products: list[StateObject]) -> set[Decimal]:
    return {amount for product in products for price in _prices_in(product) for amount in price.meanings}


def is_one_article(product: StateObject) -> bool:
    """A category in the state can have a name and prices too, but no SKU or stock."""
    members = by_plain_key(product.members)
    return bool(_prices_in(product) and ("sku" in members or _stock_in(members, "")))


def _prices_in(product: StateObject) -> list[StatePrice]:
    """The product's own price, else those of its variants, lowest first."""
    if price := _price_in(product.members, f"{product.pointer}: ", None):
        return [price]
    currency = _currency_in(by_plain_key(product.members), f"{product.pointer}: ")
    variants = enumerate(_variants_of(product.members))
    prices = (_price_in(variant, f"{product.pointer}: variants[{index}].", currency) for index, variant in variants)
    return sorted(filter(None, prices), key=lambda price: price.meanings)


def _variants_of(members: dict[str, Any]) -> list[dict[str, Any]]:
    variants = members.get("variants")
    if isinstance(variants, dict):  # a GraphQL connection
        variants = variants.get("nodes") or variants.get("edges")
    listed = (
        (each.get("node", each) for each in variants if isinstance(each, dict)) if isinstance(variants, list) else ()
    )
    return [variant for variant in listed if isinstance(variant, dict)]


def _price_in(holder: dict[str, Any], path: str, currency: Value | None) -> StatePrice | None:
    for depth in range(_PRICE_DEPTH):
        members = by_plain_key(holder)
        currency = _currency_in(members, path) or currency
        key = next((key for key in (keys.AMOUNT if depth else ()) + keys.PRICE if members.get(key, "0") != "0"), None)
        if key is None:
            return None
        if not isinstance(value := members[key], dict):
            meanings = _meanings(value, key, currency) if isinstance(value, str) else ()
            meanings = _as_formatted(members, meanings) or meanings
            return StatePrice(meanings, path + key, currency) if meanings else None
        holder, path = value, f"{path}{key}."
    return None


def _as_formatted(members: dict[str, Any], meanings: tuple[Decimal, ...]) -> tuple[Decimal, ...]:
    """A text for display beside the number settles its unit."""
    texts = (text for key in keys.FORMATTED if len(meanings) > 1 and isinstance(text := members.get(key), str))
    amounts = {amount.value for text in texts for amount in find_amounts(region_of_text(text[:60]))}
    return tuple(meaning for meaning in meanings if meaning in amounts)


def _meanings(text: str, key: str, currency: Value | None) -> tuple[Decimal, ...]:
    if not PLAIN_DECIMAL.fullmatch(text) or not (amount := Decimal(text)):
        return ()
    if "." in text:
        return (amount,) if len(text.partition(".")[2]) <= 3 else (round(amount, 2),)
    exponent = EXPONENTS[currency.raw] if currency else 2
    if key in keys.IN_MINOR_UNITS:
        return (amount.scaleb(-exponent),)
    return (amount,) if amount < 100 or not exponent else (amount, amount.scaleb(-exponent))


def _currency_in(members: dict[str, Any], pointer: str) -> Value | None:
    code = _text_in(members, keys.CURRENCY, pointer)
    return code if code and code.raw in EXPONENTS else None


def _text_in(members: dict[str, Any], choices: tuple[str, ...], pointer: str) -> Value | None:
    for key in choices:
        value = members.get(key)
        if isinstance(value, dict):
            value = value.get("name") if choices is keys.BRAND else value.get("code")
        is_an_id = isinstance(value, Number) and choices is not keys.SKU
        if isinstance(value, str) and not is_an_id and 0 < len(text := clean(without_surrogates(value))) <= 400:
            return Value(text, pointer + key)
    return None


def _stock_in(members: dict[str, Any], pointer: str) -> Value | None:
    for key in (*keys.SOLD_OUT, *keys.IN_STOCK):
        if isinstance(flag := members.get(key), bool):
            return Value("in_stock" if flag == (key in keys.IN_STOCK) else "out_of_stock", pointer + key)
    status = _text_in(members, keys.STOCK_STATUS, pointer)
    availability = status and parse_status(status.raw)
    return Value(availability, status.pointer) if status and availability else None


def read_embedded(
    document: Document, products: list[StateObject], showcase: Showcase | None, markup: list[Reading]
) -> Reading | None:
    """An offer that has nothing but a currency holds the page's own, for a price from any source."""
    shown = showcase.price.amount if showcase and showcase.price else None
    candidate = showcase.prices[0].amount if showcase and showcase.prices else None
    is_known = candidate is not None and (candidate.code or code_stated_with(candidate.value, markup))
    is_lacking = any(offer.price and not offer.currency for reading in markup for offer in reading.offers)
    is_wanted = (candidate or products or is_lacking) and not is_known
    currency = stated_currency(document, candidate) if is_wanted else None
    reading = _shopify_reading(document, products, shown, currency) or _general_reading(products, shown, currency)
    is_priced = any(offer.price for each in (reading, *markup) for offer in each.offers)
    if not (shown or is_priced) and (offer := offer_in_attributes(document)):
        stock = next((each.availability for each in reading.offers), None)
        reading.offers = [replace(offer, currency=offer.currency or currency, availability=stock)]
    if showcase:
        _defer_to_page(reading, showcase)
    reading.offers = [offer for offer in reading.offers if offer != Offer()]
    return reading if reading.fields or reading.offers else None


def _defer_to_page(reading: Reading, showcase: Showcase) -> None:
    """State outranks the page in the merge, but where they differ it is the page that the shopper sees."""
    labelled, stated_sku = showcase.labelled.get("sku"), reading.fields.get("sku")
    if labelled and stated_sku and stated_sku.raw != labelled.text:
        del reading.fields["sku"]
    if showcase.stock and len(reading.offers) == 1:
        stated = reading.offers[0].availability
        if stated and stated.raw != showcase.stock.availability:
            reading.offers[0].availability = None


def _shopify_reading(
    document: Document, products: list[StateObject], shown: Amount | None, currency: Value | None
) -> Reading | None:
    shaped = [each for each in products if _has_shopify_shape(each.members)]
    product = next((each for each in shaped if "handle" in each.members), None)
    if product is None and shaped and is_shopify(document):
        product = shaped[0]
    if product is None:
        return None
    members, pointer = product.members, product.pointer
    reading = read_product(members, url=document.url, source="embedded", pointer=pointer, currency=currency)
    if reading and shown and shown.value not in stated_amounts(reading.offers):
        reading.offers = [replace(offer, price=None, list_price=None) for offer in reading.offers]
    return reading


def _has_shopify_shape(members: dict[str, Any]) -> bool:
    """The Storefront API's products have a vendor and variants too, but their prices are objects."""
    has_plain_prices = all(isinstance(variant.get("price"), str) for variant in _variants_of(members))
    return "vendor" in members and isinstance(members.get("variants"), list) and has_plain_prices


def _general_reading(products: list[StateObject], shown: Amount | None, currency: Value | None) -> Reading:
    priced = [(each, prices) for each in products if (prices := _prices_in(each))]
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
        offer.availability = offer.availability or _stock_in(members, path) or _best_stock(product)
        for field, choices in (("title", keys.NAME), ("sku", keys.SKU), ("brand", keys.BRAND)):
            if field not in fields and (value := _text_in(members, choices, path)):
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


def _best_stock(product: StateObject) -> Value | None:
    """That of a variant for sale; sold out only if every variant says so."""
    variants = enumerate(_variants_of(product.members))
    stated = [_stock_in(by_plain_key(variant), f"{product.pointer}: variants[{index}].") for index, variant in variants]
    for_sale = next((value for value in stated if value and value.raw not in SOLD_OUT), None)
    return for_sale or (stated[0] if stated and all(stated) else None)
