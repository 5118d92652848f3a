"""What can be done to a page or its URL, in health or as a break."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from benchmarks.alerts.names import IN_GERMAN, gtin_of, new_title
from benchmarks.alerts.templates import Product

Rewrite = Callable[[Product], Product]

_JSON_LD = re.compile(r"(<script[^>]*ld\+json[^>]*>)(.*?)(</script\s*>)", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Edit:
    """Change values with the first three, which each product goes through, and the page's structure with `html`."""

    values: Rewrite | None = None  # everywhere on the page
    markup: Rewrite | None = None
    shown: Rewrite | None = None
    html: Callable[[str], str] | None = None
    served: str | None = None  # another page altogether, the same for every product
    status: int = 200
    redirect: str | None = None  # a path, in which `{path}` is the one that was asked for
    saves_final_url: bool = False  # the crawler forgets what it asked for


def rewritten(product: Product, edits: tuple[Edit, ...]) -> tuple[Product, Product]:
    """The product as the markup states it, and as the page shows it."""
    markup = shown = product
    for edit in edits:
        if edit.values:
            markup, shown = edit.values(markup), edit.values(shown)
        markup = edit.markup(markup) if edit.markup else markup
        shown = edit.shown(shown) if edit.shown else shown
    return markup, shown


def setting(**values: Any) -> Rewrite:
    return lambda product: product._replace(**values)


def times(factor: float) -> Rewrite:
    return lambda product: product._replace(
        price=product.price and round(product.price * factor), former=product.former and round(product.former * factor)
    )


def as_before_the_break(product: Product) -> Product:
    return product._replace(price=product.price and product.before_break)


def with_another_products_price(product: Product) -> Product:
    """As far from its own as two of a shop's prices are from each other, and with the same ending."""
    factor = Random(product.number).lognormvariate(0, 1.1)
    price, former = (
        amount and max(round(amount * factor / 100), 1) * 100 + amount % 100
        for amount in (product.price, product.former)
    )
    return product._replace(price=price, former=former)


def in_another_currency(product: Product) -> Product:
    return product._replace(currency="EUR" if product.currency == "USD" else "USD")


def converted(product: Product) -> Product:
    return times(0.92 if product.currency == "USD" else 1.27)(in_another_currency(product))


def named_for_its_size(product: Product) -> Product:
    sizes = ("Medium", "Small", "Large", "X-Large", "One Size")
    return product._replace(title=sizes[product.number % len(sizes)])


def named_by_translation_key(product: Product) -> Product:
    return product._replace(title=f"catalog.product.{product.number}.name")


def with_database_id_as_sku(product: Product) -> Product:
    return product._replace(sku=str(39_417_000_000_000 + product.number * 32_768))


def without_cents(product: Product) -> Product:
    return product._replace(price=product.price and product.price // 100 * 100)


def translated(product: Product) -> Product:
    """As when the shop picks a language by the crawler's address. A real page's words only get a German ending."""
    title = re.sub(r"[^\W\d]{3,}", lambda word: IN_GERMAN.get(word[0], f"{word[0]}en"), product.title or "")
    return product._replace(title=title)


def with_title_cut_short(product: Product) -> Product:
    """The limit is low because the simulated titles are short."""
    return product._replace(title=product.title and f"{product.title[:10].rstrip()}...")


def with_sku_and_brand_swapped(product: Product) -> Product:
    """As after an import with two columns in the wrong order."""
    return product._replace(sku=product.brand, brand=product.sku) if product.sku else product


def recommended_beside(product: Product) -> Product:
    """A different one for each page, as when a carousel's loop overwrites the variable that the markup is made from."""
    step = Random(product.number).randint(2000, 9000)
    sku = product.sku and re.sub(r"\d+", lambda digits: str(int(digits[0]) + step), product.sku, count=1)
    title, gtin = new_title(Random(f"beside {product.number}")), gtin_of(product.number + step)
    return with_another_products_price(product)._replace(title=title, sku=sku, gtin=gtin)


def cut_off(html: str) -> str:
    """The connection drops, or the server fails, a third of the way through a page that has status 200."""
    return html[: len(html) // 3]


def with_login_prompt(html: str) -> str:
    return html.replace("</h1>", '</h1><p class="price"><a href="/login">Log in to see prices</a></p>', 1)


def without_availability(html: str) -> str:
    """From the markup and the page, as when a script fetches the stock and labels the button."""
    html = re.sub(r"(?i)\b(?:in stock|out of stock|sold out)\b|add[-_ ]?to[-_ ]?(?:cart|basket|bag)", "", html)
    html = html.replace('"available":', '"listed":')
    member = r'"availability"\s*:\s*"[^"]*"'
    html = _JSON_LD.sub(lambda block: re.sub(rf"{member}\s*,|,\s*{member}", "", block[0]), html)
    return re.sub(r"<(?:meta|link)\b[^>]*[\"':]availability[\"'][^>]*>|itemprop=[\"']availability[\"']", "", html)


def on_preorder(html: str) -> str:
    return re.sub(r"\b(?:InStock|OutOfStock)\b", "PreOrder", html)


def without_markup(html: str) -> str:
    html = re.sub(r"<meta\b[^>]*(?:itemprop=|[\"'](?:og|product):)[^>]*>", "", _JSON_LD.sub("", html))
    return re.sub(
        r" (?:item(?:prop|type)|typeof|property)=(?:\"[^\"]*\"|'[^']*'|[^\s>]+)| itemscope(?:=\"\w*\")?", "", html
    )


def with_invalid_blocks(html: str) -> str:
    """A comma before the last brace of each block that has a product."""

    def spoilt(block: re.Match[str]) -> str:
        return block[1] + ",}".join(block[2].rsplit("}", 1)) + block[3] if "Product" in block[2] else block[0]

    return _JSON_LD.sub(spoilt, html)


def with_price_renamed(html: str) -> str:
    html = _JSON_LD.sub(lambda block: re.sub(r'"(?:price|lowPrice|highPrice)"(?=\s*:)', '"cost"', block[0]), html)
    return re.sub(r"itemprop=[\"']?(?:price|lowPrice|highPrice)\b[\"']?", 'itemprop="cost"', html).replace(
        ":price:amount", ":cost"
    )


def without_currency(html: str) -> str:
    member = r'"priceCurrency"\s*:\s*"\w*"'
    html = _JSON_LD.sub(lambda block: re.sub(rf"{member}\s*,|,\s*{member}", "", block[0]), html)
    return re.sub(r"<meta\b[^>]*(?:priceCurrency|price:currency)[^>]*>|itemprop=[\"']priceCurrency[\"']", "", html)


def in_the_wrong_charset(product: Product) -> Product:
    """UTF-8 read as Windows-1252. The simulated titles are ASCII, so their first space is taken for a no-break one."""
    title = product.title and product.title.replace(" ", "\xa0", 1).encode().decode("cp1252", errors="replace")
    return product._replace(title=title and title.replace("\xa0", " "))


def priced_by_the_unit(product: Product) -> Product:
    """The price per kilo, litre or piece that stands beside the pack's price, so the factor differs by product."""
    units_in_pack = Random(f"pack {product.number}").choice((0.25, 0.4, 0.5, 0.75, 1.5, 2, 4, 6))
    return times(1 / units_in_pack)(product)


def with_decoy_price(product: Product) -> Product:
    """A bot defence answers a crawler that it has recognised with believable prices, each 10% to 40% off the truth."""
    random = Random(f"decoy {product.number}")
    return times(1 + random.choice((-1, 1)) * random.uniform(0.1, 0.4))(product)


def with_offer_left_to_a_script(html: str) -> str:
    """The product is still described, but its offer is filled in by the browser."""
    html = re.sub(r'"offers"(?=\s*:)', '"offers": [], "offerTemplate"', without_availability(html))
    return html.replace("</h1>", '</h1><div class="buy-box skeleton" aria-busy="true"></div>', 1)


def with_stock_inverted(product: Product) -> Product:
    return product._replace(in_stock=not product.in_stock)


def with_parents_sku(product: Product) -> Product:
    """The style's code in place of the article's, so that neighbours in the catalogue share one."""
    return product._replace(sku=product.sku and re.sub(r"(?<=\d)\d\d(?!\d)", "", product.sku, count=1))


# From a URL and the week's number to the URL as it is spelt from then on.
Respelling = Callable[[str, int], str]


def other_www(url: str, week: int) -> str:
    return url.replace("//www.", "//") if "//www." in url else url.replace("//", "//www.")


def final_slash(url: str, week: int) -> str:
    return f"{url}/"


def session_id(url: str, week: int) -> str:
    return f"{url}?sid={(week + 1) * 2654435761 % 16**8:08x}"


def new_address(url: str, week: int) -> str:
    return f"{'/'.join(url.split('/')[:3])}/shop/item/{int.from_bytes(url.encode()) % 999_999_937}.html"
