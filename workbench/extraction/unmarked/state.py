"""The product's own object in a page's scripts, and the prices, stock and texts in it.

Only that object is parsed, as JSON, and nothing is evaluated.
"""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import Element

from workbench.extraction.document import Document, is_shopify
from workbench.extraction.hints import words_in
from workbench.extraction.markup.blocks import Number
from workbench.extraction.scripts import Script, as_json, with_stream_joined
from workbench.extraction.shop_words import names as keys
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.payloads import (
    decoded,
    indexed_objects,
    is_indexed,
    with_references_followed,
)
from workbench.extraction.unmarked.region import region_of_text
from workbench.extraction.unmarked.stock import parse_status
from workbench.extraction.values import PLAIN_DECIMAL, clean, same_name, without_surrogates, words
from workbench.model.codes import SOLD_OUT
from workbench.model.evidence import Value
from workbench.model.money import EXPONENTS

_NAME_KEY = re.compile(
    r'"\w{0,8}(?:[nN]ame|[tT]itle|nombre|nome?|naam|nazwa|nama|na[mv]n|tit(?:el|re|[ou]lo))(\\?)"\s?:\s*\\?"'
)
_PRODUCT_KEY = re.compile(r'"product(?:Data|Details?)?": ?(?=\{)')
_PLAIN_RUN = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ]{4,40}")
_JSON_IN_STRING = re.compile(r'(?:parse\(|=) ?"(?=[\[{]|\w+:)')
_OF_ONE_ARTICLE = re.compile(
    r'"(?:sku|SKU|(?:product|offer|variant)_?[iI]d|in_?[sS]tock|available|stock|(?:article|item)_?[nN]umber)"\s?:'
)
_BARE_PRICE_KEY = re.compile(r"rice'?\s?:")
_SHORT_SCRIPT = 5000
_ANY_SCRIPT = ":not([src], [type*='/ld' i])"
_JSON_SCRIPT = "[type*=json i]:not([type*='/ld' i])"
_MOST_MENTIONS = 24
_MOST_OBJECTS = 4
_MOST_OPENINGS = 60
_MOST_SKIPPED = 200_000  # characters
_SHOPIFY_ANALYTICS = 'var meta = {"product":'
_PRICE_DEPTH = 4
_DECIMALS_OF_DIVISOR = {"1": "0", "100": "2", "1000": "3"}


class StateObject(Struct, frozen=True):
    members: dict[str, Any]
    pointer: str


class StatePrice(Struct, frozen=True):
    """State does not say whether 1999 is in cents, so a price may have two meanings until the page picks one."""

    meanings: tuple[Decimal, ...]
    pointer: str
    currency: Value | None


def by_plain_key(members: dict[str, Any]) -> dict[str, Any]:
    return {keys.plain_key(key): value for key, value in members.items() if value not in (None, "")}


def find_products(document: Document, names: list[str], only_json: bool = False) -> list[StateObject]:
    """The first few objects that have one of these names, else one called `product` that the URL or a name fits."""
    wanted = _JSON_SCRIPT if only_json else _ANY_SCRIPT
    scripts = [(script, script.text) for script in document.scripts if script.matches(wanted)]
    needles = list(dict.fromkeys(needle for name in names for needle in _needles(name)))[:2]
    scripts = with_stream_joined(scripts)
    mentions = islice(_mentions(scripts, needles), _MOST_MENTIONS)
    named = filter(None, (_named_object(script, text, key, names) for script, text, key in mentions))
    products = list(islice(chain(named, _indexed_products(scripts, names)), _MOST_OBJECTS)) or list(
        islice(_called_product(scripts, names, document.url or ""), 1)
    )
    return products + (_shopify_analytics_product(scripts) if is_shopify(document) else [])


def find_nameless(document: Document) -> list[StateObject]:
    """Some platforms keep the page's offer apart from its name. One in a list, or beside another, is no one's."""
    found: dict[tuple[Decimal, ...], StateObject] = {}
    scripts = ((script, _respelt(script.text)) for script in document.scripts if script.matches(_ANY_SCRIPT))
    marks = ((script, text, key) for script, text in scripts for key in _keys_of_articles(text))
    for script, text, key in islice(marks, _MOST_MENTIONS):
        members, opening = _object_around(text, key)
        before = text[max(0, opening - 60) : opening].rstrip()
        is_foreign = not keys.NOT_THE_PRODUCT.isdisjoint(words_in(re.split(r"[,;{]", before)[-1]))
        if before.endswith(("[", ",")) or is_foreign or any(name in by_plain_key(members) for name in keys.NAME):
            continue
        if prices := prices_in(product := StateObject(members, _pointer(script))):
            found.setdefault(prices[0].meanings, product)
    return list(found.values()) if len(found) == 1 else []


def _respelt(text: str) -> str:
    """Only a short script, since a long one is a program."""
    return as_json(text, 0) if len(text) < _SHORT_SCRIPT and _BARE_PRICE_KEY.search(text) else text


def _keys_of_articles(text: str) -> Iterator[int]:
    if "ric" in text:  # as in "price", "Price" and "pricing"
        yield from (key.start() for key in _OF_ONE_ARTICLE.finditer(text))
        yield from (key.end() + 1 for key in _PRODUCT_KEY.finditer(text))


def _indexed_products(scripts: list[Script], names: list[str]) -> Iterator[StateObject]:
    lengths = range(min(map(len, names), default=0) // 2, 2 * max(map(len, names), default=0))
    wanted = {tuple(words(name)) for name in names} - {()}

    def is_name(text: object) -> bool:
        return isinstance(text, str) and len(text) in lengths and tuple(words(text)) in wanted

    for script, text in scripts:
        for members in islice(indexed_objects(text, is_name), _MOST_MENTIONS) if is_indexed(text) else ():
            if _is_product(members) and any(map(is_name, map(by_plain_key(members).get, keys.NAME))):
                yield StateObject(members, _pointer(script))


def _is_product(members: dict[str, Any]) -> bool:
    plain = by_plain_key(members)
    return any(word in plain for word in (*keys.PRICE, *keys.SKU, "variants"))


def _called_product(scripts: list[Script], names: list[str], url: str) -> Iterator[StateObject]:
    steps = set(re.split(r"[/?=&.]", url)[3:]) - {""}
    for script, text in scripts:
        is_state = "json" in (script.attr("type") or "") or "__" in text[:40]  # as in `window.__INITIAL_STATE__ =`
        for key in islice(_PRODUCT_KEY.finditer(text), 3) if is_state else ():
            members = decoded(text, key.end())[0] or {}
            plain = {name: value for name, value in by_plain_key(members).items() if isinstance(value, str)}
            title = next((plain[name] for name in keys.NAME if name in plain), "")
            if any(plain.get(name) in steps for name in keys.ADDRESS) or any(_nearly(title, name) for name in names):
                yield StateObject(members, _pointer(script))


def _nearly(title: str, name: str) -> bool:
    """A heading may add the brand or a size to the name that the state has."""
    return len(words(title)) > 1 and set(words(title)) <= set(words(name))


def _shopify_analytics_product(scripts: list[Script]) -> list[StateObject]:
    """Every Shopify product page has this, even with a theme that has no product JSON of its own."""
    for script, text in scripts:
        if (start := text.find(_SHOPIFY_ANALYTICS, 0, 2000)) >= 0:
            product, _ = decoded(text, start + len(_SHOPIFY_ANALYTICS))
            return [StateObject(product, _pointer(script))] if isinstance(product, dict) else []
    return []


def _needles(name: str) -> list[str]:
    """Text to search for that survives JSON's many ways to escape a character."""
    if runs := _PLAIN_RUN.findall(name):
        return [max(runs, key=len).strip()]
    word = max(name.split(), key=len, default="")[:12]
    return [word, json.dumps(word)[1:-1]] if len(word) > 1 else []


def _mentions(scripts: list[Script], needles: list[str]) -> Iterator[tuple[Element, str, int]]:
    """Each place where a key such as `name` is followed closely by a needle, with JSON in a string unpacked."""
    for script, text in scripts:
        if not any(needle in text for needle in needles):
            continue
        for key in _keys_before(text, needles):
            if not key[1]:
                yield script, text, key.start()
                continue
            opening = _JSON_IN_STRING.search(text, 0, key.start())
            inner = decoded(text, opening.end() - 1)[0] if opening else None
            if isinstance(inner, str):
                yield from ((script, inner, inner_key.start()) for inner_key in _keys_before(inner, needles))
            break


def _keys_before(text: str, needles: list[str]) -> Iterator[re.Match[str]]:
    for needle in needles:
        at = -1
        for _ in range(_MOST_MENTIONS):
            if (at := text.find(needle, at + 1)) < 0:
                break
            *_, key = None, *_NAME_KEY.finditer(text, max(0, at - 200), at)
            if key and '",' not in text[key.end() : at]:
                yield key


def _named_object(script: Element, text: str, key: int, names: list[str]) -> StateObject | None:
    name, _ = decoded(text, text.index('"', text.index(":", key)))
    if not isinstance(name, str) or not any(same_name(clean(name), each) for each in names):
        return None
    members, _ = _object_around(text, key)
    return StateObject(with_references_followed(members, text), _pointer(script)) if _is_product(members) else None


def _object_around(text: str, key: int) -> tuple[dict[str, Any], int]:
    """The object that holds the key, and where it opens. It walks back over those that end before the key."""
    opening, allowance = key, _MOST_SKIPPED
    for _ in range(_MOST_OPENINGS):
        if (opening := text.rfind("{", max(0, key - _MOST_SKIPPED), opening)) < 0:
            break
        members, end = decoded(text, opening)
        if end > key:
            return members or {}, opening
        if (allowance := allowance - (end - opening)) < 0:
            break
    return {}, 0


def _pointer(script: Element) -> str:
    name = script.attr("id")
    return f"script#{name[:60]}" if name else f"script at line {script.source_line}"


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
    if status and (availability := parse_status(status.raw)):
        return Value(availability, status.pointer)
    holder = next((key for key in keys.STOCK if isinstance(members.get(key), dict)), None)
    if holder is None:
        return None
    inner = {key: value for key, value in by_plain_key(members[holder]).items() if key not in keys.STOCK}
    return stock_in({"stockstatus": inner.get("status")} | inner, f"{pointer}{holder}.")


def best_stock(product: StateObject) -> Value | None:
    """That of a variant for sale; sold out only if every variant says so."""
    variants = enumerate(variants_of(product.members))
    stated = [stock_in(by_plain_key(variant), f"{product.pointer}: variants[{index}].") for index, variant in variants]
    for_sale = next((value for value in stated if value and value.raw not in SOLD_OUT), None)
    return for_sale or (stated[0] if stated and all(stated) else None)
