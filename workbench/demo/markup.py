"""The JSON-LD that each kind of platform writes, and the ways in which it breaks."""

import json
from typing import Any

from workbench.demo.catalogue import Product
from workbench.demo.locales import LOCALES
from workbench.demo.shops import Shop

Json = dict[str, Any]


def json_ld(shop: Shop, product: Product) -> list[str]:
    """The text of the page's blocks."""
    blocks = [_block({"@type": "Organization", "name": shop.name, "url": f"https://{shop.host}/"})]
    write = _single_offer if product.change == "moved_to_json_ld" else _WRITERS.get(shop.platform)
    if write is None or product.change == "markup_removed":
        return blocks
    text = _block(write(shop, product))
    if product.change == "invalid_block":  # a template's loop leaves a trailing comma
        text = text.removesuffix("\n}") + ",\n}"
    if product.change == "price_moved":
        text = text.replace('"price":', '"cost":')
    return [*blocks, text]


def handwritten_json_ld(shop: Shop, product: Product) -> list[str]:
    """The new shop's own template: decimal commas, no currency, no brand, and some pages that it forgets."""
    if product.number in {3, 7}:
        return []
    offers = [
        {
            "@type": "Offer",
            "price": str(product.stated_price + 6 * step).replace(".", ","),
            "sku": f"{product.sku}-{size}",
        }
        | {"availability": _availability(product)}
        for step, size in enumerate(product.sizes or ["1"])
    ]
    facts = {"material": "Gusseisen", "color": "Schwarz", "weight": {"@type": "QuantitativeValue", "value": 1.2}}
    node = _basics(shop, product) | facts | {"offers": offers if product.sizes else offers[0]}
    del node["brand"]
    if product.number == 9:  # an inch mark that nobody escaped
        return [_block(node).replace(product.title, f'{product.title} 7" Edition', 1)]
    return [_block(node)]


def _block(node: Json) -> str:
    return json.dumps({"@context": "https://schema.org"} | node, ensure_ascii=False, indent=1)


def _availability(product: Product) -> str:
    return f"https://schema.org/{'InStock' if product.in_stock else 'OutOfStock'}"


def _basics(shop: Shop, product: Product) -> Json:
    return {
        "@type": "Product",
        "name": product.title,
        "url": product.url,
        "image": f"https://{shop.host}/media/{product.sku}.jpg",
        "description": LOCALES[shop.locale].words.about.format(product.title),
        "sku": product.sku,
        "brand": {"@type": "Brand", "name": product.brand},
    }


def _money(shop: Shop, product: Product) -> Json:
    return {"price": str(product.stated_price), "priceCurrency": LOCALES[shop.locale].currency}


def _offer(shop: Shop, product: Product) -> Json:
    validity = {"priceValidUntil": product.valid_until} if product.valid_until else {}
    return {"@type": "Offer"} | _money(shop, product) | {"availability": _availability(product)} | validity


def _single_offer(shop: Shop, product: Product) -> Json:
    return _basics(shop, product) | {"gtin13": product.gtin, "offers": _offer(shop, product)}


def _offer_per_variant(shop: Shop, product: Product) -> Json:
    offers = [
        _offer(shop, product) | {"name": size, "sku": f"{product.sku}-{size}", "url": f"{product.url}?variant={number}"}
        for number, size in enumerate(product.sizes, 900 + 10 * product.number)
    ]
    return _basics(shop, product) | {"gtin13": product.gtin, "offers": offers or [_offer(shop, product)]}


def _graph(shop: Shop, product: Product) -> Json:
    specification = {"@type": "UnitPriceSpecification"} | _money(shop, product) | {"valueAddedTaxIncluded": True}
    offer = {"@type": "Offer", "priceSpecification": [specification], "availability": _availability(product)}
    page = {"@type": "ItemPage", "@id": product.url, "mainEntity": {"@id": f"{product.url}#product"}}
    return {"@graph": [page, _basics(shop, product) | {"@id": f"{product.url}#product", "offers": [offer]}]}


def _product_group(shop: Shop, product: Product) -> Json:
    if not product.sizes:
        return _single_offer(shop, product)
    variants = [
        {"@type": "Product", "sku": f"{product.sku}-{size}", "size": size, "offers": _offer(shop, product)}
        for size in product.sizes
    ]
    group = {"@type": "ProductGroup", "productGroupID": product.sku, "variesBy": "https://schema.org/size"}
    return _basics(shop, product) | group | {"hasVariant": variants}


_WRITERS = {
    "shopify": _offer_per_variant,
    "woocommerce": _graph,
    "prestashop": _single_offer,
    "headless": _product_group,
}
