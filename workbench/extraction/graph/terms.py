"""From a key or type as a site spells it to schema.org's term."""

import re
from functools import lru_cache
from typing import Any

from workbench.extraction.markup.blocks import listed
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

Context = dict[str, str]
DEFAULT_CONTEXT: Context = {"id": "@id", "type": "@type"}  # as in schema.org's own


def extended(context: Context, declared: Any) -> Context:
    """The context with a node's inline prefixes and aliases. Remote contexts are never fetched."""
    added = {}
    for definitions in listed(declared):
        for name, meaning in definitions.items() if isinstance(definitions, dict) else ():
            iri = meaning.get("@id") if isinstance(meaning, dict) else meaning
            if isinstance(iri, str):
                added[name] = iri
    return context | added if added else context


def term(written: str, context: Context) -> str:
    """Terms of other vocabularies keep their namespace, so they match nothing.

    >>> [term(key, {"s": "http://schema.org/"}) for key in ("s:name", "gr:hasCurrency", "foaf:name", "price")]
    ['name', 'priceCurrency', 'foaf:name', 'price']
    """
    written = context.get(written, written)
    if ":" in written:
        prefix, _, name = written.partition(":")
        if prefix in context:
            written = f"{context[prefix].rstrip('/#')}/{name}"
    return _local(written)


def type_term(written: str, context: Context) -> str:
    name = term(written, context)
    return type_named(name) or name


@lru_cache(maxsize=4096)
def _local(written: str) -> str:
    name = written.strip()
    if namespace := _SCHEMA.match(name) or _OLDER.match(name):
        name = name[namespace.end() :].rstrip("/")
    return _SUCCESSORS.get(name.lower(), name)


def member_name(written: str) -> str:
    """An enumeration's member, however it is spelt.

    >>> member_name(" http://www.schema.org/SoldOut/ "), member_name("schema:InStock"), member_name("Out of stock")
    ('soldout', 'instock', 'outofstock')
    """
    return re.sub(r"[\W_]", "", re.split(r"[/#:]", written.strip().rstrip("/"))[-1]).lower()
