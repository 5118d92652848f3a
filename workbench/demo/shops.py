"""The invented shops, what they sell in each of the weeks 1 to 12, and what happens to them.

Every choice is seeded, so the same demo comes out each time."""

from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random
from typing import Literal

from stdnum import ean

WEEKS = 12

Platform = Literal["shopify", "woocommerce", "magento", "shopware", "prestashop", "headless", "drupal", "plain"]
Change = Literal[
    "markup_removed",
    "invalid_block",
    "price_moved",
    "currency_dropped",
    "moved_to_euro",
    "times_100",
    "stale_prices",
    "forbidden",
    "silent",
    "moved_to_json_ld",
    "sale",
]
Habit = Literal["bad_gtins", "placeholder_brands", "expired_offers", "reused_skus", "price_on_request", "typo"]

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
class Event:
    change: Change
    first: int
    last: int = WEEKS
    share: float = 1.0  # of the shop's products


@dataclass(frozen=True)
class Shop:
    host: str
    platform: Platform
    locale: str
    goods: str  # the kinds of thing that it sells, separated by commas
    event: Event | None = None
    products: int = 22
    habit: Habit | None = None  # a small, steady fault that is no news

    @property
    def name(self) -> str:
        return self.host.removesuffix(".example").replace("-", " ").title()


SHOPS = [
    Shop("brightwell-home.example", "woocommerce", "en-GB", "Lamp,Throw,Vase", Event("markup_removed", 10), 28),
    Shop("cobalt-audio.example", "shopify", "en-US", "Speaker,Turntable", Event("invalid_block", 12), 30),
    Shop("dunmore-cycles.example", "headless", "en-GB", "Helmet,Jersey,Gloves", Event("price_moved", 12, share=0.9)),
    Shop("eichhorn-kueche.example", "shopware", "de-DE", "Pfanne,Topf,Messer,Sieb", Event("currency_dropped", 9)),
    Shop("fernhill-garden.example", "woocommerce", "en-US", "Trowel,Planter,Shears", Event("times_100", 12)),
    Shop("galerie-sel.example", "prestashop", "fr-FR", "Carafe,Plateau,Bougeoir", Event("stale_prices", 11, share=0.8)),
    Shop("harbour-tools.example", "magento", "en-US", "Drill,Clamp,Sander", Event("forbidden", 12, share=0.85), 26),
    Shop("ironwood-games.example", "shopify", "en-GB", "Chess Set,Dice Tray,Puzzle", Event("silent", 11)),
    Shop("juniper-kids.example", "headless", "en-US", "Raincoat,Dungarees,Cardigan", Event("invalid_block", 9, 11)),
    Shop("kestrel-optics.example", "magento", "en-GB", "Binoculars,Tripod,Loupe", Event("moved_to_json_ld", 12)),
    Shop("alder-outdoor.example", "shopify", "en-US", "Jacket,Fleece,Daypack,Gaiters", Event("sale", 11), 26),
    Shop("larkin-linen.example", "shopify", "en-GB", "Napkin,Apron,Runner", Event("moved_to_euro", 10)),
    Shop("lindqvist-papier.example", "shopware", "de-DE", "Notizbuch,Füller,Kalender", habit="bad_gtins"),
    Shop("marlow-pets.example", "woocommerce", "en-GB", "Dog Bed,Harness,Bowl", habit="placeholder_brands"),
    Shop("nami-kobo.example", "headless", "ja-JP", "急須,湯呑,花瓶,小皿"),
    Shop("orchard-running.example", "shopify", "en-US", "Shorts,Vest,Trail Shoes", habit="reused_skus"),
    Shop("petit-atelier.example", "prestashop", "fr-FR", "Tablier,Nappe,Coussin", habit="expired_offers"),
    Shop("quarry-lighting.example", "magento", "en-US", "Pendant,Sconce,Lantern", habit="price_on_request"),
    Shop("rowan-maps.example", "drupal", "en-GB", "Atlas,Globe,Wall Map", products=20),
    Shop("saltmarsh-coffee.example", "plain", "en-US", "Grinder,Kettle,Dripper"),
    Shop("tidewater-boards.example", "woocommerce", "en-US", "Leash,Fin Set,Board Bag", habit="typo"),
    Shop("umber-ceramics.example", "shopify", "en-GB", "Mug,Jug", products=3),
]

# Not in the store: its saved pages are there to be explored.
NEW_SHOP = Shop("wendel-tee.example", "plain", "de-DE", "Teekanne,Teedose,Wasserkocher", products=10)


@dataclass(frozen=True)
class Locale:
    currency: str
    pattern: str
    language: str
    decimal_mark: str = "."

    @property
    def words(self) -> dict[str, str]:
        return {name: phrase[self.language] for name, phrase in _PHRASES.items()}

    def money(self, amount: Decimal) -> str:
        """
        >>> LOCALES["de-DE"].money(Decimal("1299.90")), LOCALES["ja-JP"].money(Decimal(4800))
        ('1.299,90 €', '¥4,800')
        """
        digits = f"{amount:,}"
        return self.pattern.format(digits if self.decimal_mark == "." else digits.translate(str.maketrans(".,", ",.")))


# How a shop writes to its visitors.
_PHRASES = {
    "buy": {"en": "Add to cart", "de": "In den Warenkorb", "fr": "Ajouter au panier", "ja": "カートに入れる"},
    "in_stock": {"en": "In stock", "de": "Auf Lager", "fr": "En stock", "ja": "在庫あり"},
    "sold_out": {"en": "Out of stock", "de": "Ausverkauft", "fr": "Rupture de stock", "ja": "売り切れ"},
    "article": {"en": "SKU", "de": "Artikelnummer", "fr": "Référence", "ja": "商品番号"},
    "related": {"en": "You may also like", "de": "Ähnliche Produkte", "fr": "Vous aimerez aussi", "ja": "おすすめ商品"},
    "home": {"en": "Home", "de": "Startseite", "fr": "Accueil", "ja": "ホーム"},
    "delivery": {
        "en": "Free delivery on orders over {}",
        "de": "Versandkostenfrei ab {}",
        "fr": "Livraison offerte dès {}",
        "ja": "{}以上で送料無料",
    },
    "about": {
        "en": "The {} is made in small batches, from materials chosen to last for years of daily use.",
        "de": "{} wird in kleinen Serien gefertigt und hält im Alltag viele Jahre.",
        "fr": "{} : une pièce fabriquée en petite série, faite pour durer.",
        "ja": "{}は職人の手作りです。",
    },
}

LOCALES = {
    "en-US": Locale("USD", "${}", "en"),
    "en-GB": Locale("GBP", "£{}", "en"),
    "en-IE": Locale("EUR", "€{}", "en"),
    "de-DE": Locale("EUR", "{} €", "de", ","),
    "fr-FR": Locale("EUR", "{} €", "fr", ","),
    "ja-JP": Locale("JPY", "¥{}", "ja"),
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
        case "moved_to_euro":
            converted = _price_tag(shop, float(price) * 1.17)
            return replace(product, price=converted, stated_price=converted)
        case "sale":
            reduced = _price_tag(shop, float(price) * 0.8 - 1)
            return replace(product, price=reduced, stated_price=reduced, former_price=price)
    return product
