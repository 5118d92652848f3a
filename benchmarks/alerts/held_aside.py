"""Kinds of break that were written without sight of the rules, after those were frozen. They are reported apart.

One that has shaped a rule, or whose results were looked at while tuning, moves to `breaks.py`.
"""

import re
import zlib
from random import Random

from benchmarks.alerts import pages
from benchmarks.alerts.breaks import Break, Takes, changes, gives_another_price
from benchmarks.alerts.edits import Edit, setting, times, without_availability
from benchmarks.alerts.templates import Product

_NOT_FOUND = """<!doctype html><html lang="en"><head><title>Page not found | Halden</title></head><body>
<header><a href="/">Home</a> <a href="/collections/all">Shop</a> <a href="/cart">Basket</a></header><main>
<h1>Sorry, we can't find that page</h1><p>It may have moved, or the address may be mistyped.</p>
<form action="/search"><input name="q"><button>Search</button></form></main></body></html>"""
# The server turns on an encoding that the crawler does not unpack, and the body is saved as text.
_STILL_COMPRESSED = zlib.compress(pages.HOME.encode()).decode(errors="replace")


def _loses(column: str) -> Takes:
    return lambda was, now: was[column] is not None and now[column] is None


def _replaces(column: str) -> Takes:
    return lambda was, now: was[column] is not None and now[column] not in (None, was[column])


def _in_the_wrong_charset(product: Product) -> Product:
    """UTF-8 read as Windows-1252. The simulated titles are ASCII, so their first space is taken for a no-break one."""
    title = product.title and product.title.replace(" ", "\xa0", 1).encode().decode("cp1252", errors="replace")
    return product._replace(title=title and title.replace("\xa0", " "))


def _priced_by_the_unit(product: Product) -> Product:
    """The price per kilo, litre or piece that stands beside the pack's price, so the factor differs by product."""
    units_in_pack = Random(f"pack {product.number}").choice((0.25, 0.4, 0.5, 0.75, 1.5, 2, 4, 6))
    return times(1 / units_in_pack)(product)


def _with_decoy_price(product: Product) -> Product:
    """A bot defence answers a crawler that it has recognised with believable prices, each 10% to 40% off the truth."""
    random = Random(f"decoy {product.number}")
    return times(1 + random.choice((-1, 1)) * random.uniform(0.1, 0.4))(product)


def _with_offer_left_to_a_script(html: str) -> str:
    """The product is still described, but its offer is filled in by the browser."""
    html = re.sub(r'"offers"(?=\s*:)', '"offers": [], "offerTemplate"', without_availability(html))
    return html.replace("</h1>", '</h1><div class="buy-box skeleton" aria-busy="true"></div>', 1)


def _with_stock_inverted(product: Product) -> Product:
    return product._replace(in_stock=not product.in_stock)


def _with_parents_sku(product: Product) -> Product:
    """The style's code in place of the article's, so that neighbours in the catalogue share one."""
    return product._replace(sku=product.sku and re.sub(r"(?<=\d)\d\d(?!\d)", "", product.sku, count=1))


HELD_ASIDE: tuple[Break, ...] = (
    Break(
        "titles in the wrong charset",
        Edit(_in_the_wrong_charset),
        ("values_changed", "invalid_value", "warning"),
        takes=_replaces("title"),
    ),
    Break(
        "shop's slogan as every title",
        Edit(setting(title="Halden | Free delivery on all orders")),
        ("same_value", "values_changed", "placeholder"),
        takes=_replaces("title"),
    ),
    Break(
        "unit price in markup",
        Edit(markup=_priced_by_the_unit),
        ("mismatch", "markup_price_moved", "warning", "prices_moved", "values_changed"),
        takes=gives_another_price,
    ),
    Break(
        "decoy prices for crawlers",
        Edit(_with_decoy_price),
        ("prices_moved", "values_changed"),
        takes=gives_another_price,
    ),
    Break(
        "offer left to a script",
        Edit(setting(price=None, former=None), html=_with_offer_left_to_a_script),
        ("property_removed", "property_moved", "empty_shell"),
        takes=_loses("price_minor"),
    ),
    Break(
        "locale as currency code",
        Edit(markup=setting(currency="en_US")),
        ("invalid_value", "currency_dropped", "currency_changed", "warning"),
        takes=changes("currency"),
    ),
    Break(
        "stock inverted in markup",
        Edit(markup=_with_stock_inverted),
        ("values_changed", "same_value", "mismatch", "warning"),
        takes=_replaces("availability"),
    ),
    Break(
        "parent's SKU on its variants",
        Edit(markup=_with_parents_sku),
        ("values_changed", "same_value"),
        takes=_replaces("sku"),
    ),
    Break(
        "SKUs left blank",
        Edit(setting(sku=None)),
        ("property_removed", "placeholder", "invalid_value"),
        takes=_loses("sku"),
    ),
    Break(
        "brand printed as an object",
        Edit(markup=setting(brand="[object Object]")),
        ("placeholder", "invalid_value", "same_value", "values_changed"),
        takes=lambda was, now: was["brand"] not in (None, now["brand"]),
    ),
    Break("not found, with status 200", Edit(served=_NOT_FOUND), ("other_page",), takes=_loses("price_minor")),
    Break("body left compressed", Edit(served=_STILL_COMPRESSED), ("unreadable",), takes=_loses("price_minor")),
)
