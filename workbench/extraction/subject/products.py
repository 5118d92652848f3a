"""The fields and offers of a product, a group of variants, or several nodes for one product."""

import re
from itertools import takewhile

from msgspec.structs import replace

from workbench.extraction.markup.graph import Node
from workbench.extraction.subject.choice import Contender
from workbench.extraction.subject.identity import PageIdentity, options_of, select_by_url
from workbench.extraction.subject.offers import OfferReader
from workbench.extraction.subject.properties import linked_nodes, texts
from workbench.extraction.values import same_name, similar_names, stated_amounts
from workbench.model.evidence import Offer, Value
from workbench.model.record import FIELDS, TEXT_FIELDS
from workbench.model.warnings import RecordWarning

_IDENTITY = ("title", "sku", "mpn", "gtin", "image")


class SubjectReader:
    def __init__(self, subject: Contender, page: PageIdentity, strays: list[Node]) -> None:
        """`strays` are offers that the markup attaches to nothing."""
        self.warnings: list[RecordWarning] = []
        self._subject, self._page, self._strays = subject, page, strays
        self._offers = OfferReader(page.fetched_at, self.warnings)

    def fields(self) -> dict[str, Value]:
        subject = self._subject
        fields: dict[str, Value] = {}
        for node in (subject.head, *subject.twins):
            fields = self._fields_of(node, TEXT_FIELDS) | self._rating(node) | fields
        for node in (subject.head, *subject.twins, *subject.variants):
            self.warnings += node.conflicts
        if subject.variants:
            fields = self._shared_by_variants([name for name in TEXT_FIELDS if name not in fields]) | fields
        if "rating" not in fields:
            fields |= next(filter(None, map(self._rating, subject.variants)), {})
        return fields

    def offers(self) -> list[Offer]:
        subject = self._subject
        linked_nodes(subject.head, "hasVariant", self.warnings)  # for its warnings
        described = [found for node in (subject.head, *subject.twins) if (found := self._offers.offers_of(node))]
        priced = [found for found in described if any(offer.price for _, offer in found)]
        if len(priced) > 1:
            self._note_rival_twins(priced)
        own = next(iter(priced or described), [])
        if not own and not subject.variants and self._strays:
            own = self._offers.read(self._strays, Offer())
        located = [self._located(offer, node, None) for node, offer in own]
        if subject.variants:
            located = self._variant_offers(own, located)
        return select_by_url(located, self._page)

    def _variant_offers(
        self, shared: list[tuple[Node, Offer]], located: list[tuple[Offer, list[str]]]
    ) -> list[tuple[Offer, list[str]]]:
        # Only a single plain offer on the group can be each variant's; a range or a list describes them all.
        inherited = [(node, offer) for node, offer in shared if len(shared) == 1 and not offer.aggregate]
        currency = next((offer.currency for _, offer in shared), None)
        found = []
        for variant in self._subject.variants:
            stated = self._offers.offers_of(variant)
            if inherited and not any(offer.price or offer.restricted for _, offer in stated):
                stock = next((offer.availability for _, offer in stated), None) or inherited[0][1].availability
                stated = [(variant, replace(inherited[0][1], availability=stock))]
            is_article = not variant.is_a("ProductGroup") and variant.properties.keys() - {"url"}
            for node, offer in stated or [(variant, Offer())] * bool(is_article):
                found.append(self._located(replace(offer, currency=offer.currency or currency), node, variant))
        if any(offer.price for offer, _ in found):
            return found + [(offer, urls) for offer, urls in located if offer.aggregate]
        return found + [(replace(offer, aggregate=True), urls) for offer, urls in located]

    def _located(self, offer: Offer, node: Node, variant: Node | None) -> tuple[Offer, list[str]]:
        """The offer with its variant's identity, and the URLs that lead to it."""
        if offer.aggregate and variant is None:
            return replace(offer, identity=self._fields_of(node, ("sku", "gtin", "mpn"))), []
        head = self._subject.head
        offered = [item for item in node.nodes("itemOffered") if item is not head]
        nodes = [each for each in dict.fromkeys((variant, *offered, node)) if each is not None and each is not head]
        identity: dict[str, Value] = {}
        options: dict[str, str] = {}
        for each in nodes:
            identity = (
                self._fields_of(each, _IDENTITY[1:] if each is node and each is not variant else _IDENTITY) | identity
            )
            options = options_of(each, head) | options
        urls = [value.raw for each in nodes for value in each.values("url")]
        urls += [each.written_id for each in nodes if each.written_id and "?" in each.written_id]
        name = node.text("name") if node is not head and not variant else None
        if name and not options and not same_name(name, self._subject.name or ""):
            options = {"name": name}
        stated = (identity[key].raw for key in ("sku", "gtin") if key in identity)
        key = variant.pointer if variant else " ".join([*stated, *urls, *options.values()]) or None
        return replace(offer, variant=key, identity=identity, options=options), urls

    def _fields_of(self, node: Node, wanted: tuple[str, ...]) -> dict[str, Value]:
        fields = {}
        for field in wanted:
            values = texts(node, FIELDS[field].properties, self._page, self.warnings, FIELDS[field].inner)
            if field == "title" and len(values) > 1:  # a breadcrumb's or a brand's `name` leaks into the item
                values = self._like_heading(values) or values
            if field == "sku":
                values = [own for value in values if (own := _own_identifier(value))]
            if values:
                fields[field] = values[0]
        return fields

    def _like_heading(self, values: list[Value]) -> list[Value]:
        pairs = [(value, heading) for heading in self._page.headings for value in values[:20]]
        return [value for alike in (same_name, similar_names) for value, heading in pairs if alike(value.raw, heading)]

    def _shared_by_variants(self, wanted: list[str]) -> dict[str, Value]:
        """What a group leaves out and its variants agree on."""
        described = [self._fields_of(node, tuple(wanted)) for node in self._subject.variants]
        shared = {}
        for field in wanted:
            values = [fields[field] for fields in described if field in fields]
            is_unanimous = len({value.raw for value in values}) == 1
            is_complete = field not in _IDENTITY or len(values) == len(described)
            if field == "title" and values and not is_unanimous:
                shared[field] = _common_title(values)
            elif values and (field in ("image", "description") or (is_unanimous and is_complete)):
                shared[field] = values[0]
        if "sku" in wanted and (group_id := self._subject.variants[0].value("inProductGroupWithID")):
            shared.setdefault("sku", group_id)
        return shared

    def _rating(self, node: Node) -> dict[str, Value]:
        ratings = linked_nodes(node, "aggregateRating", self.warnings)
        ratings += [each for each in node.referrers("itemReviewed") if each.is_a("AggregateRating")]
        names = {
            "rating": ("ratingValue",),
            "rating_best": ("bestRating",),
            "rating_worst": ("worstRating",),
            "rating_count": ("ratingCount", "reviewCount"),
        }
        rating = next((each for each in ratings if each.value("ratingValue")), None)
        return {field: value for field in names if rating and (value := rating.value(*names[field]))}

    def _note_rival_twins(self, priced: list[list[tuple[Node, Offer]]]) -> None:
        amounts = [stated_amounts(offer for _, offer in found) for found in priced]
        for other, found in zip(amounts[1:], priced[1:], strict=True):
            if any(other) and any(amounts[0]) and other.isdisjoint(amounts[0]):
                message = f"{priced[0][0][0].pointer} and {found[0][0].pointer} give the same product different prices"
                self.warnings.append(RecordWarning("source_conflict", "price", message))


def _own_identifier(value: Value) -> Value | None:
    """`productID` names its scheme, and only `sku:` is the shop's own."""
    if not value.pointer.lower().endswith("productid"):
        return value
    scheme = re.match(r"([A-Za-z]+\d*):\s*(.+)", value.raw)
    return value if not scheme else Value(scheme[2], value.pointer) if scheme[1].lower() == "sku" else None


def _common_title(titles: list[Value]) -> Value:
    """`Field Cap` from `Field Cap - Moss` and `Field Cap - Rust`."""
    columns = zip(*(title.raw.split() for title in titles), strict=False)
    common = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    return Value(" ".join(common).rstrip(" -–—,/(|:") or titles[0].raw, titles[0].pointer)
