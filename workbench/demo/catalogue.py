"""What a shop sells in a given week. Every choice is seeded, so the same demo comes out each time."""

from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

from stdnum import ean

from workbench.demo.locales import LOCALES
from workbench.demo.shops import Change, Shop

_LINES = ["Aster", "Basalt", "Cirrus", "Dune", "Ember", "Flint", "Grove", "Heron", "Isla"]
_LINES += ["Jasper", "Kelp", "Lumen", "Moss", "Nova", "Onyx", "Pebble", "Quill"]
_BRANDS = ["Norrby", "Halden & Co", "Tessaly", "Verano"]
_PATHS = {
    "shopify": "/products/{handle}",
    "woocommerce": "/product/{handle}/",
    "magento": "/catalog/{handle}.html",
    "shopware": "/detail/{handle}",
    "prestashop": "/boutique/{number}-{handle}.html",
    "headless": "/p/{handle}",
    "drupal": "/shop/{handle}",
    "plain": "/item/{handle}",
}


@dataclass(frozen=True)
class Product:
    number: int
    url: str
    title: str
    brand: str
    sku: str
    gtin: str
    price: Decimal | None  # what a visitor pays
    stated_price: Decimal  # what the markup says
    former_price: Decimal | None
    in_stock: bool
    sizes: tuple[str, ...]
    valid_until: str | None = None
    change: Change | None = None


def catalogue(shop: Shop, week: int) -> list[Product]:
    """Every fourth week the oldest product makes way for a new one."""
    first = week // 4 if shop.products > 10 else 0
    products = (_product(shop, number, week) for number in range(first, first + shop.products))
    return [_with_event(shop, _with_habit(shop, product, week), week) for product in products]


def _product(shop: Shop, number: int, week: int) -> Product:
    chance = Random(f"{shop.host}/{number}")
    goods = shop.goods.split(",")
    line, kind = _LINES[(number + len(shop.host)) % len(_LINES)], goods[number % len(goods)]
    handle = f"{line}-{kind if kind.isascii() else number}".lower().replace(" ", "-")
    worth = chance.lognormvariate(3.9, 0.5)
    for _ in range(week):
        worth *= chance.uniform(0.93, 1.12) if chance.random() < 0.06 else 1
    digits = f"20{Random(f'{shop.host}/{number}/gtin').randrange(10**10):010}"
    price = _price_tag(shop, worth)
    return Product(
        number=number,
        url=f"https://{shop.host}" + _PATHS[shop.platform].format(handle=handle, number=100 + number),
        title=f"{line} {kind}",
        brand=_BRANDS[number % len(_BRANDS)],
        sku=f"{shop.host[:2].upper()}-{4100 + 7 * number}",
        gtin=digits + ean.calc_check_digit(digits),
        price=price,
        stated_price=price,
        former_price=None,
        in_stock=Random(f"{shop.host}/{number}/{week // 2}").random() > 0.08,
        sizes=("S", "M", "L") if shop.platform in {"shopify", "headless"} and number % 3 else (),
    )


def _price_tag(shop: Shop, worth: float) -> Decimal:
    if LOCALES[shop.locale].currency == "JPY":
        return Decimal(round(worth) * 100)
    return round(worth) + Decimal("0.95" if shop.locale.startswith("en") else "0.90")


def _with_habit(shop: Shop, product: Product, week: int) -> Product:
    if product.number % 13 != 5:
        return product
    match shop.habit:
        case "bad_gtins":
            return replace(product, gtin=f"{product.gtin[:-1]}{(int(product.gtin[-1]) + 1) % 10}")
        case "placeholder_brands":
            return replace(product, brand="N/A")
        case "expired_offers":
            return replace(product, valid_until="2020-12-31")
        case "reused_skus":
            neighbour = _product(shop, product.number + 1, week)
            return replace(product, sku=neighbour.sku, gtin=neighbour.gtin)
        case "price_on_request":
            return replace(product, price=None, stated_price=Decimal("0.00"))
        case "typo" if product.number == 5 and week >= 11:
            return replace(product, price=product.stated_price * 100, stated_price=product.stated_price * 100)
    return product


def _with_event(shop: Shop, product: Product, week: int) -> Product:
    event, chance = shop.event, Random(f"{shop.host}/{product.number}/event")
    if not event or not event.first <= week <= event.last or chance.random() > event.share:
        return product
    product, price = replace(product, change=event.change), product.stated_price
    match event.change:
        case "times_100":
            return replace(product, stated_price=Decimal(int(price * 100)))
        case "stale_prices":
            return replace(product, price=_price_tag(shop, float(price) * chance.uniform(1.08, 1.25) + 1))
        case "sale":
            reduced = _price_tag(shop, float(price) * 0.8 - 1)
            return replace(product, price=reduced, stated_price=reduced, former_price=price)
    return product
