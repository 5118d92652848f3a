"""Whether a fetched page has product JSON from Shopify, and where."""

import re

import httpx

from workbench.corpus.fetching.outcomes import Exchange
from workbench.shopify_paths import META_NAMES, product_path

_SIGNS_IN_HEADERS = re.compile(r"x-shopid|x-shopify-|_shopify_|powered-by: shopify", re.IGNORECASE)
_SIGNS_IN_PAGE = re.compile("|".join([*META_NAMES, "ShopifyAnalytics", r"Shopify\.(shop|theme)\b"]).encode())


def is_shopify(page: Exchange) -> bool:
    headers = "\n".join(f"{name}: {value}" for name, value in page.headers.multi_items())
    return bool(_SIGNS_IN_HEADERS.search(headers) or _SIGNS_IN_PAGE.search(page.body))


def product_endpoints(page: httpx.URL) -> list[httpx.URL]:
    """In order of preference: only `.json` states the currency. The market stays in the path, as it sets the price.

    >>> page = httpx.URL("https://shop.example/de/collections/a/products/mug/?variant=1")
    >>> [url.path for url in product_endpoints(page)]
    ['/de/products/mug.json', '/de/products/mug.js']
    """
    found = product_path(page.raw_path.decode().partition("?")[0])
    if not found or found.is_json:
        return []
    return [page.copy_with(raw_path=f"{found.page}{end}".encode()) for end in (".json", ".js")]
