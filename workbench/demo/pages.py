"""The pages that a weekly crawl of the invented shops would bring home."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from jinja2 import Environment, Template

from workbench.demo.shops import LOCALES, NEW_SHOP, Platform, Product, Shop, catalogue

Json = dict[str, Any]


@dataclass(frozen=True)
class Theme:
    head: str  # what gives the platform away
    product: str
    title: str
    price: str
    syntax: str | None = None


_THEMES: dict[Platform, Theme] = {
    "shopify": Theme(
        '<link rel="stylesheet" href="/cdn/shop/t/4/assets/base.css">'
        '<meta name="shopify-digital-wallet" content="/1/digital_wallets/dialog">'
        '<script>var Shopify = {}; Shopify.theme = {"name": "Dawn"};</script>',
        "product__info",
        "product__title",
        "price-item",
    ),
    "woocommerce": Theme(
        '<meta name="generator" content="WooCommerce 9.4">'
        '<link rel="stylesheet" href="/wp-content/plugins/woocommerce/assets/css/woocommerce.css">',
        "product type-product",
        "product_title",
        "woocommerce-Price-amount",
    ),
    "magento": Theme(
        '<script type="text/x-magento-init">{"*": {"Magento_Ui/js/core/app": {}}}</script>',
        "product-info-main",
        "page-title",
        "price",
        "microdata",
    ),
    "shopware": Theme(
        '<meta name="generator" content="Shopware 6"><script src="/bundles/storefront/js/storefront.js"></script>',
        "product-detail",
        "product-detail-name",
        "product-detail-price",
        "microdata",
    ),
    "prestashop": Theme(
        '<meta name="generator" content="PrestaShop"><script>var prestashop = {};</script>',
        "product-container",
        "product-name",
        "current-price-value",
    ),
    "headless": Theme('<script src="/_next/static/chunks/main.js"></script>', "pdp", "pdp-title", "pdp-price"),
    "drupal": Theme('<meta name="generator" content="Drupal 10">', "commerce-product", "title", "field-price", "rdfa"),
    "plain": Theme("", "item", "item-name", "item-price"),
}


def crawl(shop: Shop, week: int) -> Iterator[tuple[str, int, str]]:
    """The URL, HTTP status and HTML of each page."""
    products = catalogue(shop, week)
    if products[0].change == "silent":
        return
    if products[0].change == "moved_to_euro":
        shop = replace(shop, locale="en-IE")
    yield _listing_url(shop), 200, _html(shop, None, products[:12], [])
    for product in products:
        if product.change == "forbidden":
            yield product.url, 403, "<title>403 Forbidden</title><h1>Access denied</h1>"
        elif Random(f"{product.url}/{week}").random() < 0.004:
            yield product.url, 503, "<title>503</title><h1>Service unavailable</h1>"
        else:
            yield product.url, 200, _html(shop, product, _related(product, products), _json_ld(shop, product))


def new_shop_pages() -> Iterator[tuple[str, str]]:
    """The file name and HTML of each saved page of the shop that is left to explore."""
    products = [replace(item, sizes=("S", "L")) if item.number % 3 == 1 else item for item in catalogue(NEW_SHOP, 1)]
    products[0] = replace(products[0], price=Decimal("71.91"), stated_price=Decimal("71.91"))
    yield "listing.html", _html(NEW_SHOP, None, products, [])
    for product in products:
        html = _html(NEW_SHOP, product, _related(product, products), _handwritten_json_ld(NEW_SHOP, product))
        yield f"{product.url.rpartition('/')[2]}.html", html


def _listing_url(shop: Shop) -> str:
    return f"https://{shop.host}/collections/1"


def _related(product: Product, products: list[Product]) -> list[Product]:
    return Random(product.url).sample([other for other in products if other is not product], min(3, len(products) - 1))


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(Path(__file__).with_name("page.html.j2").read_text("utf-8"))


def _html(shop: Shop, product: Product | None, others: list[Product], blocks: list[str]) -> str:
    theme, locale = _THEMES[shop.platform], LOCALES[shop.locale]
    return _template().render(
        shop=shop,
        product=product,
        others=others,
        blocks=blocks,
        theme=theme,
        locale=locale,
        words=locale.words,
        syntax=None if product and product.change in {"markup_removed", "moved_to_json_ld"} else theme.syntax,
        url=product.url if product else _listing_url(shop),
        title=product.title if product else shop.goods.split(",")[0],
        free_delivery=Decimal(8000 if locale.currency == "JPY" else 75),
    )


def _json_ld(shop: Shop, product: Product) -> list[str]:
    """The text of the blocks that the shop's platform writes, broken as the product's change says."""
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


def _handwritten_json_ld(shop: Shop, product: Product) -> list[str]:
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
        "description": LOCALES[shop.locale].words["about"].format(product.title),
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
