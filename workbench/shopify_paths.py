"""Where a Shopify shop keeps a product's page and its JSON, and how its pages give the platform away."""

import re
from typing import NamedTuple

META_NAMES = ("shopify-digital-wallet", "shopify-checkout-api-token")
COLLECTION = "/collections/[^/]+"  # a product can be reached through each collection that it is in
_PATH = re.compile(rf"(?P<market>.*?)(?:{COLLECTION})?/products(?:/(?P<handle>[^/]+?)(?P<json>\.js|\.json)?/?|\.json)")


class ProductPath(NamedTuple):
    market: str  # such as `/de`; it sets the price
    handle: str | None  # None for `/products.json`, which lists many
    is_json: bool

    @property
    def page(self) -> str:
        return f"{self.market}/products/{self.handle}"


def product_path(path: str) -> ProductPath | None:
    """
    >>> product_path("/de/collections/mugs/products/tall.js")
    ProductPath(market='/de', handle='tall', is_json=True)
    >>> product_path("/products.json").is_json, product_path("/products/tall/").page, product_path("/products.js")
    (True, '/products/tall', None)
    """
    found = _PATH.fullmatch(path) if "/products" in path else None
    return ProductPath(found["market"], found["handle"], bool(found["json"] or not found["handle"])) if found else None


def is_json_path(path: str) -> bool:
    found = product_path(path)
    return found is not None and found.is_json
