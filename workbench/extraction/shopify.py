"""Shopify's product JSON: the `.js`, `.json` and `/products.json` responses, and the same objects inside pages."""

import re
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from workbench.extraction.markup.blocks import Number
from workbench.extraction.subject.identity import address_of
from workbench.extraction.values import clean, possible_amounts, without_surrogates
from workbench.model import limits
from workbench.model.evidence import Offer, Reading, Value
from workbench.model.product_urls import market_query, product_path
from workbench.model.sources import Source
from workbench.model.urls import absolute_url, host_of
from workbench.model.warnings import RecordWarning

_MOST_VARIANTS_LISTED = 250
_FIELDS = {
    "title": ("title",),
    "brand": ("vendor",),
    "category": ("product_type", "type"),
    "description": ("body_html", "description"),
}


def shopify_key(url: str | None, asked: str | None = None) -> str | None:
    """What a product's page and its JSON responses have in common: the host asked, market and handle.

    >>> shopify_key("https://www.shop.example/de/collections/mugs/products/tall.json?x=1&country=AT")
    'shop.example/de/products/tall?country=AT'
    """
    found = product_path(address_of(url).path) if url and "/products/" in url else None
    return f"{host_of(asked or url)}{found.page}{market_query(url)}" if url and found and found.handle else None


def variant_in(url: str | None) -> str | None:
    return dict(address_of(url).query).get("variant") if url else None


def products_in(data: Any) -> list[tuple[str, dict[str, Any]]]:
    """Each product of a response with its path there. Empty if this is not Shopify's."""
    if not isinstance(data, dict):
        return []
    if isinstance(data.get("products"), list):
        found = [(f"products[{index}]", product) for index, product in enumerate(data["products"])]
    else:
        found = [("product", data["product"])] if "product" in data else [("", data)]
    return [(path, product) for path, product in found if _is_product(product)]


def _is_product(data: Any) -> bool:
    return isinstance(data, dict) and isinstance(data.get("handle"), str) and isinstance(data.get("variants"), list)


def page_url(response_url: str | None, product: dict[str, Any]) -> str | None:
    """The product's page, in the same market as the response."""
    found = product_path(re.split("[?#]", response_url or "")[0])  # so the market starts with scheme and host
    if not found or not found.is_json:
        return response_url
    return found._replace(handle=without_surrogates(product["handle"])).page + market_query(response_url or "")


def read_product(
    product: dict[str, Any], *, url: str | None, source: Source, pointer: str, currency: Value | None
) -> Reading | None:
    variants = product.get("variants")
    if not isinstance(variants, list):
        return None
    limits.enforce(len(variants), limits.OFFERS, "offers")
    fields = {field: value for field, keys in _FIELDS.items() if (value := _value(product, pointer, *keys))}
    if image := _image(product, pointer, url):
        fields["image"] = image
    names = _option_names(product)
    asked = variant_in(url)
    offers = [
        _offer(variant, f"{pointer}.variants[{index}]", names, asked, currency)
        for index, variant in enumerate(variants)
        if isinstance(variant, dict)
    ]
    reading = Reading(source, "subject", "it is the product of this address", True, "Product", fields, offers)
    if len(variants) == _MOST_VARIANTS_LISTED:
        reading.warnings.append(
            RecordWarning("incomplete_variants", None, "Shopify lists at most 250 variants; there may be more")
        )
    return reading


def _offer(variant: dict[str, Any], pointer: str, names: list[str], asked: str | None, currency: Value | None) -> Offer:
    identifier = _value(variant, pointer, "id")
    identity = {"sku": _value(variant, pointer, "sku"), "gtin": _value(variant, pointer, "barcode")}
    if identity["gtin"] and not re.fullmatch(r"\d{8}|\d{12,14}", identity["gtin"].raw):
        identity["gtin"] = None  # a barcode need not be a GTIN
    chosen = [_value(variant, pointer, f"option{position}") for position in (1, 2, 3)]
    available = variant.get("available")
    stock = Value("in_stock" if available else "out_of_stock", f"{pointer}.available")
    return Offer(
        price=_amount(variant, pointer, "price"),
        list_price=_amount(variant, pointer, "compare_at_price"),
        currency=_value(variant, pointer, "price_currency") or currency,
        availability=stock if isinstance(available, bool) else None,
        variant=identifier.raw if identifier else pointer,
        identity={name: value for name, value in identity.items() if value},
        options={
            name: value.raw
            for name, value in zip(names, chosen, strict=False)
            if value and value.raw != "Default Title"
        },
        selected=identifier is not None and identifier.raw == asked,
    )


def _value(data: dict[str, Any], pointer: str, *keys: str) -> Value | None:
    for key in keys:
        stated = data.get(key)
        is_text = isinstance(stated, str | int | Decimal) and not isinstance(stated, bool)
        if is_text and (text := clean(without_surrogates(str(stated)))):
            return Value(text, f"{pointer}.{key}")
    return None


def _amount(variant: dict[str, Any], pointer: str, key: str) -> Value | None:
    """A number is in hundredths in every currency, even yen. A string is in whole units."""
    value = _value(variant, pointer, key)
    if value is None:
        return None
    is_number = isinstance(variant[key], Number) or not isinstance(variant[key], str)
    if is_number and re.fullmatch(r"\d{1,18}(\.0+)?", value.raw):
        return Value(f"{Decimal(value.raw.partition('.')[0]).scaleb(-2):f}", value.pointer, exact=True)
    return Value(value.raw, value.pointer, exact=bool(re.fullmatch(r"\d+(\.\d+)?", value.raw)))


def _option_names(product: dict[str, Any]) -> list[str]:
    options = product.get("options")
    names = (
        [option.get("name") if isinstance(option, dict) else option for option in options]
        if isinstance(options, list)
        else []
    )
    return [clean(without_surrogates(str(name))).lower() for name in names] or ["option1", "option2", "option3"]


def _image(product: dict[str, Any], pointer: str, url: str | None) -> Value | None:
    images = product.get("images")
    first = images[0] if isinstance(images, list) and images else None
    value = _value(product, pointer, "featured_image")
    value = value or _value(first if isinstance(first, dict) else {"src": first}, f"{pointer}.images[0]", "src")
    return Value(absolute_url(value.raw, url or "https://"), value.pointer) if value else None


def combined(readings: list[Reading]) -> Reading:
    """Several responses for one product, the best first: only `.js` has stock, and only `.json` a currency."""
    first = readings[0]
    for other in readings[1:]:
        theirs = {offer.variant: offer for offer in other.offers}
        offers = [_completed(offer, theirs.get(offer.variant, offer)) for offer in first.offers]
        first = replace(first, fields=other.fields | first.fields, offers=offers)
    return first


def _completed(offer: Offer, other: Offer) -> Offer:
    same_price = offer.price and other.price and possible_amounts(offer.price) == possible_amounts(other.price)
    return replace(
        offer,
        currency=offer.currency or (other.currency if same_price else None),
        availability=offer.availability or other.availability,
        identity=other.identity | offer.identity,
    )
