"""A price that the page leaves in an attribute for machines, outside any markup that would say whose it is."""

from workbench.evidence import Offer, Value
from workbench.extraction.amounts import possible_amounts
from workbench.extraction.document import Document
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words import prices as words
from workbench.extraction.unmarked.selectors import path_to


def offer_in_attributes(document: Document) -> Offer | None:
    """From an `itemprop` that has lost its item, or from a Twitter card. Several amounts may be several products'."""
    price = _stray(document, "price") or _twitter_price(document)
    if price is None or not any(possible_amounts(price)):
        return None
    return Offer(price, currency=_stray(document, "priceCurrency"))


def _stray(document: Document, name: str) -> Value | None:
    strays = document.tree.select(f"[itemprop={name}][content]:not([itemscope] *, [itemtype] *)")
    stated = {(element.attr("content") or "").strip(): element for element in strays}
    return next(Value(text, path_to(element)) for text, element in stated.items()) if len(stated) == 1 else None


def _twitter_price(document: Document) -> Value | None:
    for number in (1, 2):
        label, data = (document.meta.get(f"twitter:{part}{number}", "").strip() for part in ("label", "data"))
        if data and words.PRICE.fullmatch(fold(label[:40])):
            return Value(data, f"meta twitter:data{number}")
    return None
