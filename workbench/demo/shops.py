"""The invented shops, and what happens to each. Weeks are numbered from 1 to 12."""

from dataclasses import dataclass
from typing import Literal

WEEKS = 12

Platform = Literal["shopify", "woocommerce", "magento", "shopware", "prestashop", "headless", "drupal", "plain"]
Change = Literal[
    "markup_removed",
    "invalid_block",
    "price_moved",
    "currency_dropped",
    "times_100",
    "stale_prices",
    "forbidden",
    "silent",
    "moved_to_json_ld",
    "sale",
]
Habit = Literal["bad_gtins", "placeholder_brands", "expired_offers", "reused_skus", "price_on_request", "typo"]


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
