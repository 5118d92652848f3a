"""Kinds of break that were written without sight of the rules, after those were frozen. They are reported apart.

One that has shaped a rule, or whose results were looked at while tuning, moves to `breaks.py`.
"""

import json
import re
from random import Random

from benchmarks.alerts.breaks import Break, changes, gives_another_price, loses, replaces
from benchmarks.alerts.edits import Edit, in_another_currency, setting
from benchmarks.alerts.templates import Product

# A cache ignores the Accept header, and hands out what the shop's own app asked for.
_APP_DATA = json.dumps({"component": "Product/Show", "props": {"locale": "en", "cart": {"count": 0}}, "version": "7c1"})
_PARKED = """<!doctype html><html lang="en"><head><title>This domain is for sale</title>
<script type="application/ld+json">{"@context": "https://schema.org", "@type": "Product", "name": "Premium domain name",
"offers": {"@type": "Offer", "price": "2495.00", "priceCurrency": "USD", "availability": "https://schema.org/InStock"}}
</script></head><body><main><h1>Premium domain name</h1><p>This domain is for sale.</p><p class="price">$2,495.00</p>
<form action="/checkout"><button>Buy now</button></form></main></body></html>"""
_NO_BODY = "\n"  # an empty string would mean that no page is served in the product's place


def _named_by_its_description(product: Product) -> Product:
    """A feed's columns are mapped wrongly, and the name holds the start of the sales text."""
    random = Random(f"text {product.number}")
    quality = random.choice(("Made to last", "A customer favourite", "Designed in our studio", "New this season"))
    use = random.choice(("everyday use", "the weekend", "small spaces", "giving as a present", "any time of year"))
    detail = f"It weighs {random.randrange(80, 4000)} g and comes with a guarantee of {random.randint(2, 5)} years."
    return product._replace(title=f"{quality} and just right for {use}. {detail}")


def _at_the_recommended_price(product: Product) -> Product:
    """The struck-out price where there is one, else the maker's, which the page does not show."""
    factor = Random(f"maker {product.number}").uniform(1.1, 1.6)
    recommended = product.price and round(product.price * factor / 100) * 100 + 99
    return product._replace(price=product.price and (product.former or recommended))


def _with_sku_from_a_spreadsheet(product: Product) -> Product:
    """A long article number that was saved as the spreadsheet displayed it."""
    return product._replace(sku=product.sku and f"{5_010_000_000_000 + product.number * 1_000_003:.5E}")


def _with_brands_id(product: Product) -> Product:
    """The template prints the attribute's stored value and not its label."""
    return product._replace(brand=product.brand and str(Random(product.brand).randrange(100, 6000)))


def _with_stock_as_a_code(html: str) -> str:
    """The warehouse's status code reaches the markup and the label untranslated, and the button is the same for all."""
    html = re.sub(r"(?i)(?:https?:\\?/\\?/schema\.org\\?/)?\bin ?stock\b", "STK_10", html)
    html = re.sub(r"(?i)(?:https?:\\?/\\?/schema\.org\\?/)?\bout ?of ?stock\b", "STK_40", html)
    return re.sub(r"(?i)\b(?:add to (?:cart|basket|bag)|sold out)\b", "Continue", html)


def _typed_as_an_article(html: str) -> str:
    """An SEO plugin's default type is applied to the products too."""
    html = re.sub(r'("@type"\s*:\s*"|schema\.org\\?/)Product(?:Group)?\b', r"\1Article", html)
    return re.sub(r"""(og:type["']\s+content=["'])[^"']*""", r"\1article", html)


HELD_ASIDE: tuple[Break, ...] = (
    Break(
        "description as title in markup",
        Edit(markup=_named_by_its_description),
        ("values_changed", "mismatch", "warning"),
        takes=replaces("title"),
    ),
    Break(
        "titles left blank",
        Edit(setting(title=None)),
        ("property_removed", "placeholder", "invalid_value"),
        takes=loses("title"),
    ),
    Break(
        "recommended price in markup",
        Edit(markup=_at_the_recommended_price),
        ("mismatch", "markup_price_moved", "warning", "prices_moved", "values_changed"),
        takes=gives_another_price,
    ),
    Break(
        "zero prices outside the delivery area",
        Edit(setting(price=0, former=None, in_stock=False)),
        ("placeholder", "invalid_value", "same_value", "gated"),
        takes=lambda was, now: bool(was["price_minor"]) and not now["price_minor"],
    ),
    Break(
        "currency switched, amounts not converted",
        Edit(in_another_currency),
        ("currency_changed",),
        takes=lambda was, now: replaces("currency")(was, now) and now["price_minor"] == was["price_minor"],
    ),
    Break(
        "stock as a warehouse code",
        Edit(html=_with_stock_as_a_code),
        ("invalid_value", "placeholder", "warning", "fallback_lost"),
        takes=loses("availability"),
    ),
    Break(
        "SKUs in scientific notation",
        Edit(_with_sku_from_a_spreadsheet),
        ("values_changed", "same_value", "invalid_value"),
        takes=replaces("sku"),
    ),
    Break(
        "brand's id in place of its name",
        Edit(markup=_with_brands_id),
        ("values_changed", "invalid_value"),
        takes=lambda was, now: was["brand"] not in (None, now["brand"]),
    ),
    Break(
        "product typed as an article",
        Edit(html=_typed_as_an_article),
        ("markup_removed", "property_moved", "property_removed", "other_page"),
        takes=lambda was, now: any(loses(column)(was, now) for column in ("price_minor", "sku", "brand")),
    ),
    Break(
        "app's JSON in the page's place",
        Edit(served=_APP_DATA),
        ("unreadable", "other_page"),
        takes=loses("price_minor"),
    ),
    Break(
        "domain parked and for sale",
        Edit(served=_PARKED),
        ("other_page", "same_value"),
        takes=changes("title", "price_minor"),
    ),
    Break(
        "not modified, with no copy kept",
        Edit(served=_NO_BODY, status=304),
        ("http_error", "unreadable", "empty_shell"),
        takes=loses("price_minor"),
    ),
)
