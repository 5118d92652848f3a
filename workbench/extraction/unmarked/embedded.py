"""The `embedded` source: what the page's own state says of the product, where the page bears it out."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from workbench.currencies import EXPONENTS
from workbench.evidence import Offer, Reading, Value
from workbench.extraction.document import Document
from workbench.extraction.text import clean, without_surrogates
from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.unmarked.state import Number, StateObject, by_plain_key, shopify_analytics_product
from workbench.extraction.unmarked.stock import parse_status
from workbench.extraction.unmarked.vocabulary import state as keys

_DECIMAL = re.compile(r"\d{1,12}(\.\d{1,20})?")
_PRICE_DEPTH = 4


@dataclass(frozen=True, slots=True)
class StatePrice:
    """State does not say whether 1999 is in cents, so a price may have two meanings until the page picks one."""

    meanings: tuple[Decimal, ...]
    pointer: str
    currency: Value | None


def price_in(product: StateObject) -> StatePrice | None:
    members, pointer, currency = by_plain_key(product.members), product.pointer, None
    for depth in range(_PRICE_DEPTH):
        currency = _currency_in(members, pointer) or currency
        key = next((key for key in (keys.AMOUNT if depth else ()) + keys.PRICE if key in members), None)
        if key is None:
            return None
        value, pointer = members[key], f"{pointer}{'.' if depth else ': '}{key}"
        if not isinstance(value, dict):
            meanings = _meanings(value, key, currency) if isinstance(value, str) else ()
            return StatePrice(meanings, pointer, currency) if meanings else None
        members = by_plain_key(value)
    return None


def _meanings(text: str, key: str, currency: Value | None) -> tuple[Decimal, ...]:
    if not _DECIMAL.fullmatch(text) or not (amount := Decimal(text)):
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
            return Value(text, f"{pointer}{'.' if ': ' in pointer else ': '}{key}")
    return None


def _stock_in(members: dict[str, Any], pointer: str) -> Value | None:
    for key in (*keys.SOLD_OUT, *keys.IN_STOCK):
        if isinstance(flag := members.get(key), bool):
            return Value("in_stock" if flag == (key in keys.IN_STOCK) else "out_of_stock", f"{pointer}: {key}")
    status = _text_in(members, keys.STOCK_STATUS, pointer)
    availability = status and parse_status(status.raw)
    return Value(availability, status.pointer) if status and availability else None


def read_embedded(
    document: Document, products: list[StateObject], shown: Amount | None, currency: Value | None
) -> Reading | None:
    """`currency` is the page's own. An offer that has nothing else carries it, for a price from any source."""
    reading = _shopify_reading(document, products, shown, currency) or _general_reading(products, shown, currency)
    return reading if reading.fields or reading.offers else None


def _shopify_reading(
    document: Document, products: list[StateObject], shown: Amount | None, currency: Value | None
) -> Reading | None:
    from workbench.extraction.shopify import read_product

    product = next((each for each in products if _is_shopify_product(each.members) and "handle" in each.members), None)
    if product is None and "shopify-digital-wallet" in document.meta:
        product = shopify_analytics_product(document)
    if product is None or not _is_shopify_product(product.members):
        return None
    reading = read_product(
        product.members, url=document.url, source="embedded", pointer=product.pointer, currency=currency
    )
    if (
        reading
        and shown
        and not any(offer.price and Decimal(offer.price.raw) == shown.value for offer in reading.offers)
    ):
        reading.offers = [replace(offer, price=None, list_price=None) for offer in reading.offers]
    return reading


def _is_shopify_product(members: dict[str, Any]) -> bool:
    return "vendor" in members and isinstance(members.get("variants"), list)


def _general_reading(products: list[StateObject], shown: Amount | None, currency: Value | None) -> Reading:
    priced = [(product, price) for product in products if (price := price_in(product))]
    if shown:
        priced = [(product, price) for product, price in priced if shown.value in price.meanings]
    elif len({price.meanings[-1] for _, price in priced}) > 1:
        return Reading("embedded")  # products of one name, and nothing tells which is the page's own
    offer = Offer(currency=currency)
    if priced:
        price = min((price for _, price in priced), key=lambda price: len(price.meanings))
        if shown or len(price.meanings) == 1:
            offer.price = Value(f"{shown.value if shown else price.meanings[0]:f}", price.pointer, exact=True)
        if price.currency and (not shown or shown.allows(price.currency.raw)):
            offer.currency = price.currency
    fields: dict[str, Value] = {}
    for product in [product for product, _ in priced] or products[:1]:
        members = by_plain_key(product.members)
        offer.availability = offer.availability or _stock_in(members, product.pointer)
        for field, choices in (("title", keys.NAME), ("sku", keys.SKU), ("brand", keys.BRAND)):
            if field not in fields and (value := _text_in(members, choices, product.pointer)):
                fields[field] = value
    return Reading("embedded", fields=fields, offers=[offer] if offer != Offer() else [])
