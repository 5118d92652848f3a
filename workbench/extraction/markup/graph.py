"""The entities that a page describes, and the links between them, whatever syntax they came in."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct

from workbench.extraction.markup.blocks import as_list
from workbench.extraction.values import clean
from workbench.model.evidence import Value
from workbench.model.schema_org import family, type_named
from workbench.model.sources import Source
from workbench.model.urls import unarchived
from workbench.model.warnings import RecordWarning

MASKED = "[masked]"

_LOOSE_LINKS = {"sponsor", "funder", "mentions", "about", "subjectof", "citation", "isrelatedto", "issimilarto"}

_VALUE_KEYWORDS = ("@value", "@language", "@list", "@set")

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


class Literal(Struct, gc=False):
    value: str | bool | None  # a JSON number is a `Number`, which is text
    pointer: str
    language: str | None = None

    @property
    def text(self) -> str:
        """Empty for what states no text: null, a boolean, a blank or masked string."""
        return clean(self.value) if isinstance(self.value, str) and self.value != MASKED else ""


class Node(Struct, eq=False):
    """An entity. Methods take property names in any letter case, and try several in order."""

    syntax: Source
    pointer: str
    id: str | None = None  # resolved against the page's URL
    written_id: str | None = None
    types: list[str] = []
    properties: dict[str, list["Literal | Node"]] = {}  # by lower-case name
    spellings: dict[str, str] = {}
    incoming: list[tuple[str, "Node"]] = []
    conflicts: list[RecordWarning] = []
    is_top: bool = False

    def __repr__(self) -> str:
        return f"<{'/'.join(self.types) or 'Node'} {self.text('name') or self.id or ''!r} at {self.pointer}>"

    @property
    def is_reference(self) -> bool:
        """It has an `@id` that nothing on the page defines."""
        return self.id is not None and not self.properties

    def is_a(self, *types: str) -> bool:
        return not family(*types).isdisjoint(self.types)

    def all(self, *names: str) -> list["Literal | Node"]:
        found: list[Literal | Node] = []
        for name in names:
            if members := self.properties.get(name.lower()):
                found += members
        return found

    def nodes(self, *names: str) -> list["Node"]:
        found = self.all(*names)
        return [member for member in found if isinstance(member, Node)] if found else []

    def referrers(self, *names: str) -> list["Node"]:
        """The nodes that have this one as one of these properties."""
        return [node for name, node in self.incoming if name in _lowered(names)] if self.incoming else []

    def values(self, *names: str) -> Iterator[Value]:
        """Each text that is not empty. A link that leads nowhere on the page counts as its address."""
        return filter(None, map(_as_value, self.all(*names)))

    def value(self, *names: str) -> Value | None:
        for name in names:
            for member in self.properties.get(name.lower(), ()):
                if value := _as_value(member):
                    return value
        return None

    def text(self, *names: str) -> str | None:
        value = self.value(*names)
        return value.raw if value else None

    def flag(self, name: str) -> bool | None:
        for member in self.all(name):
            stated = member.value if isinstance(member, Literal) else member.written_id
            word = str(stated).strip().rpartition("/")[2].rpartition(":")[2].lower()
            if word in ("true", "1", "false", "0"):
                return word in ("true", "1")
        return None


@lru_cache(maxsize=256)
def _lowered(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(str.lower, names))


def _as_value(member: Literal | Node) -> Value | None:
    text = member.text if isinstance(member, Literal) else member.written_id if member.is_reference else None
    return Value(text, member.pointer) if text else None


class Graph(Struct):
    nodes: list[Node]  # in document order, within each syntax
    url: str | None = None

    @property
    def tops(self) -> list[Node]:
        return [node for node in self.nodes if node.is_top]

    def of_type(self, *types: str) -> list[Node]:
        wanted = family(*types)
        return [node for node in self.nodes if node.properties and not wanted.isdisjoint(node.types)]

    def linked(self, node: Node, wanted: str, via: tuple[str, ...] = ()) -> list[Node]:
        """The nodes of a type that belong with this one, whichever of the two states the link.

        `via` names the properties that count. By default all do, except those that only mention or sponsor.
        """

        def counts(name: str) -> bool:
            return name in _lowered(via) if via else name not in _LOOSE_LINKS

        url = node.text("url")
        same = [other for other in self.of_type(*node.types) if url and _restates(other, node, url)]
        near: set[Node] = set()
        for each in [node, *same]:
            near.update(other for name, other in each.incoming if counts(name))
            near.update(each.nodes(*filter(counts, each.properties)))
        return [other for other in self.of_type(wanted) if other in near and other is not node]


def _restates(other: Node, node: Node, url: str) -> bool:
    """Sites often write an organiser out again in each event, with its name and URL but no `@id`."""
    return None in (other.id, node.id) and other.text("url") == url and other.text("name") in (None, node.text("name"))


class Context:
    """A block's prefixes and aliases. Remote contexts are never fetched."""

    def __init__(self, meanings: dict[str, str], language_maps: frozenset[str] = frozenset()) -> None:
        self.meanings = meanings
        self.language_maps = language_maps  # the keys that are declared to hold one
        self.value_aliases = {name: iri for name, iri in meanings.items() if iri in _VALUE_KEYWORDS}

    def extended(self, declared: Any) -> "Context":
        added, maps = {}, set()
        for definitions in as_list(declared):
            for name, meaning in definitions.items() if isinstance(definitions, dict) else ():
                iri = meaning.get("@id") if isinstance(meaning, dict) else meaning
                if isinstance(iri, str):
                    added[name] = iri
                if isinstance(meaning, dict) and "@language" in as_list(meaning.get("@container")):
                    maps.add(name)
        return Context(self.meanings | added, self.language_maps | maps) if added or maps else self


DEFAULT_CONTEXT = Context({"id": "@id", "type": "@type", "Type": "@type"})  # schema.org's own has these aliases


@lru_cache(maxsize=4096)
def term(written: str, context: Context = DEFAULT_CONTEXT) -> str:
    """schema.org's term for a key or type. Those of other vocabularies keep their namespace, so they match nothing.

    >>> [term(key, Context({"s": "http://schema.org/"})) for key in ("s:name", "gr:hasCurrency", "foaf:name", "price")]
    ['name', 'priceCurrency', 'foaf:name', 'price']
    """
    name = unarchived(context.meanings.get(written, written).strip())
    prefix, colon, local = name.partition(":")
    if colon and prefix in context.meanings:
        name = f"{unarchived(context.meanings[prefix]).rstrip('/#')}/{local}"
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
