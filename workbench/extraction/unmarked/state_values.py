"""The prices, stock and texts in a product's object of state, by the keys that shops give them."""

from decimal import Decimal
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from workbench.codes import SOLD_OUT
from workbench.currencies import EXPONENTS
from workbench.evidence import Value
from workbench.extraction.amounts import PLAIN_DECIMAL
from workbench.extraction.markup.blocks import Number
from workbench.extraction.shop_words import state as keys
from workbench.extraction.text import clean, without_surrogates
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.region import region_of_text
from workbench.extraction.unmarked.state import StateObject, by_plain_key
from workbench.extraction.unmarked.stock import parse_status

_PRICE_DEPTH = 4
_DECIMALS_OF_DIVISOR = {"1": "0", "100": "2", "1000": "3"}


class StatePrice(Struct, frozen=True):
    """State does not say whether 1999 is in cents, so a price may have two meanings until the page picks one."""

    meanings: tuple[Decimal, ...]
    pointer: str
    currency: Value | None


def prices_in(product: StateObject) -> list[StatePrice]:
    """The product's own price, else those of its variants, lowest first."""
    if price := _price_in(product.members, f"{product.pointer}: ", None):
        return [price]
    currency = _currency_in(by_plain_key(product.members), f"{product.pointer}: ")
    variants = enumerate(variants_of(product.members))
    prices = (_price_in(variant, f"{product.pointer}: variants[{index}].", currency) for index, variant in variants)
    return sorted(filter(None, prices), key=lambda price: price.meanings)


def variants_of(members: dict[str, Any]) -> list[dict[str, Any]]:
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
        key = next((key for key in (keys.AMOUNT if depth else ()) + keys.PRICE if _is_in_force(members, key)), None)
        if key is None:
            return None
        if not isinstance(value := members[key], dict):
            meanings = _meanings(value, key, currency) if isinstance(value, str) else ()
            meanings = _as_scaled(members, value) or _as_formatted(members, meanings) or meanings
            return StatePrice(meanings, path + key, currency) if meanings else None
        holder, path = value, f"{path}{key}."
    return None


def _is_in_force(members: dict[str, Any], key: str) -> bool:
    """A sale price stays in the state after its sale."""
    has_ended = key in keys.SALE_PRICE and any(members.get(flag) is False for flag in keys.ON_SALE)
    return members.get(key, "0") != "0" and not has_ended


def _as_scaled(members: dict[str, Any], stated: object) -> tuple[Decimal, ...]:
    """A whole number that comes with its divisor, or with its number of decimals."""
    decimals = next((members[key] for key in keys.DECIMALS if key in members), None)
    shift = _DECIMALS_OF_DIVISOR.get(str(members.get("divisor")), str(decimals))
    is_whole = isinstance(stated, str) and PLAIN_DECIMAL.fullmatch(stated) and "." not in stated
    return (Decimal(str(stated)).scaleb(-int(shift)),) if is_whole and shift in _DECIMALS_OF_DIVISOR.values() else ()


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
    code = text_in(members, keys.CURRENCY, pointer)
    return replace(code, raw=code.raw.upper()) if code and code.raw.upper() in EXPONENTS else None


def text_in(members: dict[str, Any], choices: tuple[str, ...], pointer: str) -> Value | None:
    for key in choices:
        value = members.get(key)
        if isinstance(value, dict):
            value = value.get("name") if choices is keys.BRAND else value.get("code")
        is_an_id = isinstance(value, Number) and choices is not keys.SKU
        if isinstance(value, str) and not is_an_id and 0 < len(text := clean(without_surrogates(value))) <= 400:
            return Value(text, pointer + key)
    return None


def stock_in(members: dict[str, Any], pointer: str) -> Value | None:
    for key in (*keys.SOLD_OUT, *keys.IN_STOCK):
        if isinstance(flag := members.get(key), bool):
            return Value("in_stock" if flag == (key in keys.IN_STOCK) else "out_of_stock", pointer + key)
    status = text_in(members, keys.STOCK_STATUS, pointer)
    availability = status and parse_status(status.raw)
    return Value(availability, status.pointer) if status and availability else None


def best_stock(product: StateObject) -> Value | None:
    """That of a variant for sale; sold out only if every variant says so."""
    variants = enumerate(variants_of(product.members))
    stated = [stock_in(by_plain_key(variant), f"{product.pointer}: variants[{index}].") for index, variant in variants]
    for_sale = next((value for value in stated if value and value.raw not in SOLD_OUT), None)
    return for_sale or (stated[0] if stated and all(stated) else None)
