"""From a key or type as a site spells it to schema.org's term."""

import re
from functools import lru_cache
from typing import Any

from workbench.extraction.markup.blocks import as_list
from workbench.vocabulary import type_named

_SCHEMA = re.compile(r"(?:https?:)?(?://)?(?:www\.)?schema\.org[/#]+|schema:|sdo:", re.IGNORECASE)
_OLDER = re.compile(
    r"(?:https?://)?(?:(?:www\.|rdf\.)?data-vocabulary\.org|purl\.org/goodrelations/v1)[/#]+|gr:|v:", re.IGNORECASE
)

# GoodRelations and data-vocabulary.org, which schema.org absorbed, and its own superseded spellings.
_SUCCESSORS = {
    "offering": "Offer",
    "offer-aggregate": "AggregateOffer",
    "review-aggregate": "AggregateRating",
    "productorservice": "Product",
    "someitems": "SomeProducts",
    "individual": "IndividualProduct",
    "productorservicemodel": "ProductModel",
    "businessentity": "Organization",
    "offerdetails": "offers",
    "includes": "itemOffered",
    "haspricespecification": "priceSpecification",
    "hascurrencyvalue": "price",
    "hasmincurrencyvalue": "minPrice",
    "hasmaxcurrencyvalue": "maxPrice",
    "hascurrency": "priceCurrency",
    "hasstockkeepingunit": "sku",
    "hasmpn": "mpn",
    "hasean_ucc-13": "gtin13",
    "hasgtin-14": "gtin14",
    "hasbrand": "brand",
    "hasmanufacturer": "manufacturer",
    "hasbusinessfunction": "businessFunction",
    "haseligiblequantity": "eligibleQuantity",
    "hasminvalue": "minValue",
    "hasunitofmeasurement": "unitCode",
    "reviews": "review",
    "events": "event",
}


class Context:
    """A block's prefixes and aliases. Remote contexts are never fetched."""

    def __init__(self, meanings: dict[str, str]) -> None:
        self.meanings = meanings

    def extended(self, declared: Any) -> "Context":
        added = {}
        for definitions in as_list(declared):
            for name, meaning in definitions.items() if isinstance(definitions, dict) else ():
                iri = meaning.get("@id") if isinstance(meaning, dict) else meaning
                if isinstance(iri, str):
                    added[name] = iri
        return Context(self.meanings | added) if added else self


DEFAULT_CONTEXT = Context({"id": "@id", "type": "@type", "Type": "@type"})  # schema.org's own has these aliases


@lru_cache(maxsize=4096)
def term(written: str, context: Context = DEFAULT_CONTEXT) -> str:
    """Terms of other vocabularies keep their namespace, so they match nothing.

    >>> [term(key, Context({"s": "http://schema.org/"})) for key in ("s:name", "gr:hasCurrency", "foaf:name", "price")]
    ['name', 'priceCurrency', 'foaf:name', 'price']
    """
    name = context.meanings.get(written, written).strip()
    prefix, colon, local = name.partition(":")
    if colon and prefix in context.meanings:
        name = f"{context.meanings[prefix].rstrip('/#')}/{local}"
    if namespace := _SCHEMA.match(name) or _OLDER.match(name):
        name = name[namespace.end() :].rstrip("/")
    return _SUCCESSORS.get(name.lower(), name)


def type_terms(written: Any, context: Context) -> tuple[str, ...]:
    if isinstance(written, list):
        written = " ".join(each for each in written if isinstance(each, str))
    return _types_in(written, context) if isinstance(written, str) else ()


@lru_cache(maxsize=1024)
def _types_in(written: str, context: Context) -> tuple[str, ...]:
    names = (term(name, context) for name in written.replace(",", " ").split())
    return tuple(type_named(name) or name for name in names)


@lru_cache(maxsize=1024)
def member_name(written: str) -> str:
    """An enumeration's member, however it is spelt.

    >>> member_name(" http://www.schema.org/SoldOut/ "), member_name("schema:InStock"), member_name("Out of stock")
    ('soldout', 'instock', 'outofstock')
    """
    return re.sub(r"[\W_]", "", re.split(r"[/#:]", written.strip().rstrip("/"))[-1]).lower()
