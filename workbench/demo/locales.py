"""How the invented shops write to their visitors."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Words:
    buy: str
    in_stock: str
    sold_out: str
    article: str
    related: str
    delivery: str
    about: str
    home: str


@dataclass(frozen=True)
class Locale:
    currency: str
    pattern: str
    words: Words
    decimal_mark: str = "."

    def money(self, amount: Decimal) -> str:
        """
        >>> LOCALES["de-DE"].money(Decimal("1299.90")), LOCALES["ja-JP"].money(Decimal(4800))
        ('1.299,90 €', '¥4,800')
        """
        digits = f"{amount:,}"
        return self.pattern.format(digits if self.decimal_mark == "." else digits.translate(str.maketrans(".,", ",.")))


_ENGLISH = Words(
    "Add to cart",
    "In stock",
    "Out of stock",
    "SKU",
    "You may also like",
    "Free delivery on orders over {}",
    "The {} is made in small batches, from materials chosen to last for years of daily use.",
    "Home",
)
_GERMAN = Words(
    "In den Warenkorb",
    "Auf Lager",
    "Ausverkauft",
    "Artikelnummer",
    "Ähnliche Produkte",
    "Versandkostenfrei ab {}",
    "{} wird in kleinen Serien gefertigt und hält im Alltag viele Jahre.",
    "Startseite",
)
_FRENCH = Words(
    "Ajouter au panier",
    "En stock",
    "Rupture de stock",
    "Référence",
    "Vous aimerez aussi",
    "Livraison offerte dès {}",
    "{} : une pièce fabriquée en petite série, faite pour durer.",
    "Accueil",
)
_JAPANESE = Words(
    "カートに入れる",
    "在庫あり",
    "売り切れ",
    "商品番号",
    "おすすめ商品",
    "{}以上で送料無料",
    "{}は職人の手作りです。",
    "ホーム",
)

LOCALES = {
    "en-US": Locale("USD", "${}", _ENGLISH),
    "en-GB": Locale("GBP", "£{}", _ENGLISH),
    "de-DE": Locale("EUR", "{} €", _GERMAN, ","),
    "fr-FR": Locale("EUR", "{} €", _FRENCH, ","),
    "ja-JP": Locale("JPY", "¥{}", _JAPANESE),
}
