"""What a URL alone says of its page: that it is a product's, a listing, a wall or the home page, and its market."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from workbench.model.urls import TRACKING

_PRODUCT_WORD = "produ[ck]t|produit|prodott|produto"  # stems
PRODUCT_STEP = rf"(?:{_PRODUCT_WORD})(?:[es]|en|os?|i)?|p|dp|item"  # a step of a path that leads to one product

PRODUCT_PAGE = re.compile(rf"/(?:{PRODUCT_STEP})/[^/?]", re.IGNORECASE)
PRODUCT_PATH = re.compile(rf"/(?:{PRODUCT_STEP})/.")  # of a decoded path in lower case
PRODUCT_SITEMAP = re.compile(rf"(?:{_PRODUCT_WORD})(?!\w?[-_]?(cat|tag|brand|attr|image|review))", re.IGNORECASE)
# On a page that is known to be a product's, vaguer words count too.
STEP_OF_KNOWN_PRODUCT = re.compile(
    rf"{PRODUCT_STEP}|pd|pdp|ip|itm|items|listings?|details?|goods|prod|artikel|articulo|tovar|urun", re.IGNORECASE
)
# After one of these, even four digits are a product's number, and no year.
STEPS_BEFORE_NUMBER = frozenset({"product", "products", "prod", "p", "item", "itm", "dp", "ip", "goods", "listing"})
# For DuckDB: how a product's last step may end, as in `-p-123.html`, once each number is written `#`.
PRODUCT_ENDING = r"^p$|[-_](p|id|i)[-_]?#(\.[a-z]+)?$|#\.[a-z]+$"
GROUPING_STEP = re.compile(r"categor|^cat$|^c$|^store$|^shop$|^seller$|^brand$|^page$", re.IGNORECASE)
LISTING_PATH = re.compile(
    r"/(?:collections?|(?:product-)?[ck]ategor\w+|c|(?:\w+_|catalog)?search[\w.]*|tags?|brands?)(?:/[^/]+)?$"
    r"|/catalog\w*$"  # below it, shops keep products as well
)

_OF_THE_VISIT = re.compile(
    r"redir.*|return.*|from|next|ref(?:err?er)?|source|src|reason|error|msg|message|not_?found|lang(?:uage)?|locale"
    r"|country|currency|sid|session.*",
    re.IGNORECASE,
)
_LOCALE_STEP = r"/(?!dp/)(?:[a-z]{2}(?:[-_][a-z]{2})?|intl?|global)"
_HOME = re.compile(
    rf"\w+://[^/?#]+(?:{_LOCALE_STEP}){{0,2}}(?:/(?:index|default|home(?:page)?)(?:\.[a-z]+)?)?/?(?:\?(?P<query>[^#]*))?(?:#.*)?",
    re.IGNORECASE,
)
_WALL_NAME = (
    r"(?:cookie|privacy|gdpr)?[-_]?consent|cookies?[-_]?(?:wall|check|notice)|age[-_]?(?:gate|check|verification)"
    r"|log[-_]?[io]n|sign[-_]?[io]n|password|oauth2?|sso|anmelden|connexion"
)
_WALL = re.compile(
    rf"\w+://(?:(?:{_WALL_NAME}|auth|accounts?)\.[\w-]+\.|[^/?#]+(?:/(?!(?:{PRODUCT_STEP})/)[^/?#]*)*?"
    rf"/(?:{_WALL_NAME})(?:\.\w+)?(?:[/?#;]|$))",
    re.IGNORECASE,
)

# Where a Shopify shop keeps a product's page and its JSON, and how its pages give the platform away.
META_NAMES = ("shopify-digital-wallet", "shopify-checkout-api-token")
COLLECTION = "/collections/[^/]+"  # a product can be reached through each collection that it is in
_SHOPIFY_PATH = re.compile(
    rf"(?P<market>.*?)(?:{COLLECTION})?/products(?:/(?P<handle>[^/]+?)(?P<json>\.js|\.json)?/?|\.json)"
)

# Not any two letters: shops also begin paths with `/dp/`, `/ip/`, `/pd/`, `/gp/`, `/tv/` and `/pc/`.
_CODE = (
    "(?:ae|ar|at|au|be|bg|bh|br|ca|ch|cl|cn|co|cs|cy|cz|da|de|dk|ee|eg|el|en|es|et|eu|fi|fr|gb|gr|he|hk|hr|hu|id|ie|il"
    "|in|is|it|ja|jp|ko|kr|kw|kz|lt|lu|lv|ma|ms|mt|mx|my|nb|ng|nl|no|nz|om|pe|ph|pl|pt|qa|ro|rs|ru|sa|se|sg|si|sk|sl|sr"
    "|sv|th|tr|tw|ua|uk|us|vi|vn|za|zh)"
)
LOCALE = rf"(?:{_CODE}(?:[-_][a-z]{{2}})?|intl?|global)"
_MARKET = re.compile(rf"(?!id/\d)({LOCALE}(?:/(?!id/){LOCALE})?)/")
COUNTRY = r"[?&]country=([A-Za-z]{2})(?:[&#]|$)"  # for DuckDB too


def is_wall(url: str | None) -> bool:
    """Whether its name is that of a consent wall, an age gate or a login.

    >>> [is_wall(f"https://{rest}") for rest in ("consent.a.example", "a.example/Login.aspx", "a.example/p/login")]
    [True, True, False]
    """
    return bool(_WALL.match(url or ""))


def is_home(url: str | None) -> bool:
    """Whether it is the front page of a site or of one of its markets. Some shops name a product in the query alone.

    >>> [is_home(f"https://shop.example{rest}") for rest in ("", "/en-gb/?utm_source=x", "/index.php", "/?p=7", "/mug")]
    [True, True, True, False, False]
    """
    found = _HOME.fullmatch(url or "")
    return found is not None and all(
        TRACKING.fullmatch(name) or _OF_THE_VISIT.fullmatch(name) or value.endswith("home")
        for name, value in parse_qsl(found["query"] or "")
    )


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
    found = _SHOPIFY_PATH.fullmatch(path) if "/products" in path else None
    return ProductPath(found["market"], found["handle"], bool(found["json"] or not found["handle"])) if found else None


def market_in(path: str) -> str | None:
    """The country or language that leads a path, which is in lower case and has no first slash.

    >>> [market_in(path) for path in ("uk/mug/", "en-gb/p/1/", "ch/fr/mug/", "dp/b07/", "id/77/", "ukulele/")]
    ['uk', 'en-gb', 'ch/fr', None, None, None]
    """
    found = _MARKET.match(path)
    return found[1] if found else None


def country_in(url: str | None) -> str | None:
    """
    >>> [country_in(f"/mug?{query}") for query in ("size=m&country=DE", "country=Denmark", "made_in_country=DE")]
    ['de', None, None]
    """
    found = re.search(COUNTRY, url or "")
    return found[1].lower() if found else None


def market_query(url: str) -> str:
    """The part of the query with which Shopify chooses a market, and so the price.

    >>> market_query("/products/mug?variant=1&currency=eur&country=DE#top"), market_query("/products/mug?variant=1")
    ('?country=DE&currency=EUR', '')
    """
    pairs = parse_qsl(url.partition("#")[0].partition("?")[2])
    chosen = {name: value.upper() for name, value in pairs if name in ("country", "currency")}
    return f"?{urlencode(sorted(chosen.items()), errors='replace')}" if chosen else ""


def is_json_path(path: str) -> bool:
    found = product_path(path)
    return found is not None and found.is_json
