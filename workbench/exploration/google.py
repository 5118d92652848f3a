"""The properties that Google requires and recommends for product snippets and merchant listings."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from stdnum import ean, isbn

from workbench.extraction.markup.graph import Graph, Node
from workbench.model.money import EXPONENTS
from workbench.model.record import GTINS
from workbench.model.schema_org import family

Need = Literal["required", "recommended", ""]

_PLAIN_NUMBER = re.compile(r"\d+(\.\d+)?")
_POLICIES = {"shippingDetails": "hasShippingService", "hasMerchantReturnPolicy": "hasMerchantReturnPolicy"}
_OF_A_STUB = {"url", "isvariantof", "inproductgroupwithid"}  # all that is said of another page's variant


@dataclass(frozen=True)
class Item:
    """Something that can be bought: a product, or a variant with what it inherits from its group."""

    nodes: tuple[Node, ...]
    organisations: tuple[Node, ...]  # on its page

    @property
    def offers(self) -> list[Node]:
        return next(filter(None, (node.nodes("offers") or node.referrers("itemOffered") for node in self.nodes)), [])

    @property
    def plain_offers(self) -> list[Node]:
        nested = [inner for offer in self.offers for inner in offer.nodes("offers")]
        return [offer for offer in self.offers + nested if not offer.is_a("AggregateOffer")]

    def has(self, *names: str) -> bool:
        return any(_states(node, *names) for node in self.nodes)


class Rule(NamedTuple):
    property: str
    snippet: Need
    listing: Need
    holds: Callable[[Item], bool]


def _states(node: Node, *names: str) -> bool:
    return bool(node.text(*names)) or any(inner.properties for inner in node.nodes(*names))


def _stated(offer: Node, *names: str) -> list[str]:
    """On the offer, or in a specification of what everyone pays now."""
    current = [
        specification
        for specification in offer.nodes("priceSpecification")
        if not specification.all("priceType", "validForMemberTier")
    ]
    return [text for node in [offer, *current] if (text := node.text(*names))]


def _prices(offer: Node) -> list[str]:
    stated = _stated(offer, "lowPrice" if offer.is_a("AggregateOffer") else "price")
    return [text for text in stated[:1] if _PLAIN_NUMBER.fullmatch(text)]


def _has_currency(offer: Node) -> bool:
    return any(code.upper() in EXPONENTS for code in _stated(offer, "priceCurrency"))


def _sells(item: Item) -> bool:
    return bool(item.plain_offers) and all(any(map(float, _prices(offer))) for offer in item.plain_offers)


def _ratings_are_counted(item: Item) -> bool:
    ratings = [rating for node in item.nodes for rating in node.nodes("aggregateRating")]
    return all(rating.text("ratingValue") and rating.text("ratingCount", "reviewCount") for rating in ratings)


def _has(*names: str) -> Callable[[Item], bool]:
    return lambda item: item.has(*names)


def _offers_have(name: str) -> Callable[[Item], bool]:
    return lambda item: any(_states(offer, name) for offer in item.offers + item.plain_offers)


def _identified(*names: str) -> Callable[[Item], bool]:
    return lambda item: item.has(*names) or any(offer.text(*names) for offer in item.plain_offers)


def _has_gtin(item: Item) -> bool:
    nodes = [*item.nodes, *item.plain_offers]
    codes = [value.raw for node in nodes for value in node.values(*GTINS)]
    books = [value.raw for node in nodes for value in node.values("isbn")]
    return any(code.isdecimal() and ean.is_valid(code) for code in codes) or any(map(isbn.is_valid, books))


def _has_policy(of_offer: str, of_shop: str) -> Callable[[Item], bool]:
    """Google prefers the shop's, and keeps the offer's for exceptions."""
    return lambda item: _offers_have(of_offer)(item) or any(_states(shop, of_shop) for shop in item.organisations)


def _is_typed(item: Item) -> bool:
    """Google does not take a Car or a Book for a product unless it is typed as one too."""
    types = next((node.types for node in item.nodes if node.types), [])
    return not (family("Product") - family("Vehicle")).isdisjoint(types)


_UNMARKED = Rule("a schema.org product", "required", "required", lambda _: False)
RULES = [
    Rule("the type Product", "required", "required", _is_typed),
    Rule("name", "required", "required", _has("name")),
    Rule("image", "", "required", _has("image")),
    Rule(
        "offers, review or aggregateRating",
        "required",
        "",
        lambda item: bool(item.offers) or item.has("review", "aggregateRating"),
    ),
    Rule("a price in each offer, as digits and a dot", "required", "", lambda item: all(map(_prices, item.offers))),
    Rule("an Offer whose price is above zero, as digits and a dot", "", "required", _sells),
    Rule(
        "offers.priceCurrency, as an ISO code",
        "recommended",
        "required",
        lambda item: bool(item.offers) and all(map(_has_currency, item.plain_offers or item.offers)),
    ),
    Rule(
        "priceCurrency in an AggregateOffer",
        "required",
        "",
        lambda item: all(_has_currency(offer) for offer in item.offers if offer.is_a("AggregateOffer")),
    ),
    Rule("a value and a count in aggregateRating", "required", "required", _ratings_are_counted),
    Rule("offers.availability", "recommended", "recommended", _offers_have("availability")),
    Rule("offers.priceValidUntil", "recommended", "recommended", _offers_have("priceValidUntil")),
    *(Rule(name, "recommended", "recommended", _has(name)) for name in ("aggregateRating", "review")),
    Rule("gtin", "", "recommended", _has_gtin),
    *(Rule(name, "", "recommended", _identified(name)) for name in ("sku", "mpn")),
    *(
        Rule(name, "", "recommended", _has(name))
        for name in ("brand", "description", "category", "color", "size", "material")
    ),
    *(Rule(f"offers.{name}", "", "recommended", _offers_have(name)) for name in ("itemCondition", "url")),
    *(
        Rule(f"offers.{of_offer}", "", "recommended", _has_policy(of_offer, of_shop))
        for of_offer, of_shop in _POLICIES.items()
    ),
]


def _items(product: Node, graph: Graph) -> list[Item]:
    def sharing_id(own: str, theirs: str) -> list[Node]:
        group_id = product.text(own)
        return [node for node in graph.nodes if group_id and node is not product and node.text(theirs) == group_id]

    shops = tuple(graph.of_type("Organization"))
    variants = product.nodes("hasVariant") + product.referrers("isVariantOf")
    variants += sharing_id("productGroupID", "inProductGroupWithID")
    groups = product.nodes("isVariantOf") + product.referrers("hasVariant")
    groups += sharing_id("inProductGroupWithID", "productGroupID")
    described = [Item((variant, product), shops) for variant in variants if variant.properties.keys() - _OF_A_STUB]
    return described or [Item((product, *groups), shops)]


def unmet_rules(products: list[Node], graph: Graph) -> list[Rule]:
    """What the best of a page's descriptions of its product lacks."""
    described = [_items(product, graph) for product in products]
    each = [[rule for rule in RULES if not all(map(rule.holds, items))] for items in described]
    return min(each, key=lambda rules: (sum("required" in rule for rule in rules), len(rules)), default=[_UNMARKED])
