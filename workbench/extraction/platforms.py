"""The software behind a shop, by the marks that it leaves in a page."""

from workbench.extraction.document import Document
from workbench.shopify_paths import META_NAMES

_GENERATORS = ("WooCommerce", "PrestaShop", "Magento", "Shopware", "OpenCart", "Wix", "Odoo", "nopCommerce", "Drupal")
_SCRIPT_PATHS = {
    "/cdn/shopifycloud/": "Shopify",
    "/plugins/woocommerce": "WooCommerce",
    "/static/version": "Magento",
    "/js/mage/": "Magento",
    "bigcommerce.com/s-": "BigCommerce",
    "/on/demandware.": "Salesforce Commerce Cloud",
    "/modules/ps_": "PrestaShop",
    "catalog/view/javascript/": "OpenCart",
    "/storefront/js/": "Shopware",
    "squarespace.com/": "Squarespace",
    "/_next/static/": "Next.js",
    "/_nuxt/": "Nuxt",
}


def is_shopify(document: Document) -> bool:
    return any(name in document.meta for name in META_NAMES)


def platform_of(document: Document) -> str | None:
    if is_shopify(document):
        return "Shopify"
    generator = document.meta.get("generator", "").lower()
    if named := next((name for name in _GENERATORS if name.lower() in generator), None):
        return named
    sources = " ".join(script.attr("src") or "" for script in document.scripts)
    return next((name for path, name in _SCRIPT_PATHS.items() if path in sources), None)
