"""Every shape of `offers`, as a flat list."""

from datetime import datetime

from msgspec.structs import replace

from workbench import limits
from workbench.evidence import Notice, Offer, Value
from workbench.extraction.amounts import possible_amounts
from workbench.extraction.dates import is_future, is_past
from workbench.extraction.graph import Literal, Node
from workbench.extraction.graph.terms import member_name
from workbench.extraction.subject.members import linked_nodes
from workbench.extraction.subject.specifications import Kind, price_kind
from workbench.extraction.text import quoted

_NOT_NEW = ("used", "refurbished", "damaged")


class OfferReader:
    def __init__(self, fetched_at: datetime, notices: list[Notice]) -> None:
        self._fetched_at = fetched_at
        self._notices = notices
        self._visits = 0

    def offers_of(self, product: Node) -> list[tuple[Node, Offer]]:
        """Each offer, beside the node that states it."""
        if product.is_a("Offer"):
            nodes = [product]
        else:
            nodes = [*linked_nodes(product, "offers", self._notices), *product.nodes("offer")]
            nodes += [node for node in product.referrers("itemOffered") if not node.referrers("addOn")]
        # Templates put the price, currency or stock on the product itself.
        misplaced = self._stated(product, Offer())
        inherited = replace(misplaced[0], price=None, high_price=None)
        found = self.read(list(dict.fromkeys(nodes)), inherited)
        if not any(offer.price or offer.restricted for _, offer in found) and misplaced[0].price:
            stock = next((offer for _, offer in found), inherited)
            return [(product, _with_defaults(offer, stock)) for offer in misplaced]
        return found or ([(product, inherited)] if inherited.availability or inherited.currency else [])

    def read(self, nodes: list[Node], inherited: Offer, within: tuple[Node, ...] = ()) -> list[tuple[Node, Offer]]:
        limits.enforce(len(within), limits.MARKUP_DEPTH, "levels of nested markup")
        found = []
        for node in nodes:
            if node in within or node.is_a("Demand"):
                continue
            self._visits += 1
            limits.enforce(self._visits, limits.OFFERS, "offers")
            self._notices += node.conflicts
            stated = self._stated(node, inherited)
            inner = linked_nodes(node, "offers", self._notices)
            if inner or node.is_a("AggregateOffer"):
                stated = [replace(offer, aggregate=True) for offer in stated]
            found += [(node, offer) for offer in stated]
            # An aggregate's stock is that of its best offer, so only its currency is handed down.
            found += self.read(inner, Offer(currency=stated[0].currency, used=stated[0].used), (*within, node))
        return found

    def _stated(self, node: Node, inherited: Offer) -> list[Offer]:
        """One offer, or one for each currency that its specifications use."""
        count = node.text("offerCount") or ""
        condition = member_name(node.text("itemCondition", "condition") or "")
        base = Offer(
            currency=node.value("priceCurrency", "currency"),
            availability=self._availability(node),
            valid_from=node.value("validFrom"),
            valid_until=node.value("priceValidUntil", "validThrough"),
            tax_included=node.flag("valueAddedTaxIncluded"),
            offer_count=int(count) if count.isdecimal() and len(count) < 10 else None,
            used=condition.startswith(_NOT_NEW) if condition else inherited.used,
        )
        specified = self._specified(node)
        currencies = {offer.currency.raw: offer.currency for _, offer in specified if offer.currency}
        only_currency = next(iter(currencies.values())) if len(currencies) == 1 else None
        base = _with_defaults(replace(base, currency=base.currency or only_currency), inherited)
        low = self._amount(node, "lowPrice") or self._amount(node, "minPrice")
        high = self._amount(node, "highPrice") or self._amount(node, "maxPrice")
        direct = replace(
            base, price=low or self._amount(node, "price") or high, high_price=high, aggregate=bool(low or high)
        )
        return _selling(direct, price_kind(node), [(kind, _with_defaults(offer, base)) for kind, offer in specified])

    def _specified(self, node: Node) -> list[tuple[Kind, Offer]]:
        specifications = linked_nodes(node, "priceSpecification", self._notices)
        parts = [part for each in specifications if not each.value("price") for part in each.nodes("priceComponent")]
        self._visits += (len(specifications) + len(parts)) // 8
        found: list[tuple[Kind, Offer]] = []
        for each in specifications + parts:
            offer = Offer(
                price=self._amount(each, "price") or self._amount(each, "minPrice") or self._amount(each, "maxPrice"),
                high_price=None if each.value("price") else self._amount(each, "maxPrice"),
                currency=each.value("priceCurrency"),
                valid_from=each.value("validFrom"),
                valid_until=each.value("validThrough", "priceValidUntil"),
                tax_included=each.flag("valueAddedTaxIncluded"),
            )
            kind = price_kind(each)
            # The parts of a compound price are not the price, whatever they are called.
            found.append(("restricted" if each in parts and kind != "charge" else kind, offer))
        running = [(kind, offer) for kind, offer in found if is_current(offer, self._fetched_at)]
        return running if any(kind in ("regular", "sale") and offer.price for kind, offer in running) else found

    def _amount(self, node: Node, name: str) -> Value | None:
        members = node.all(name)
        if not members:
            return None
        wrapped = (each.value("value", "price", "amount") for each in members if isinstance(each, Node))
        value = node.value(name) or next(filter(None, wrapped), None)
        if value is None and any(isinstance(each, Node) or isinstance(each.value, bool) for each in members):
            self._notices.append(Notice("invalid_structure", "price", f"{members[0].pointer} is not an amount"))
        return value

    def _availability(self, node: Node) -> Value | None:
        members = node.all("availability")
        if len(members) > 1 and len({member_name(value.raw) for value in node.values("availability")}) > 1:
            stated = ", ".join(quoted(value.raw) for value in list(node.values("availability"))[:3])
            self._notices.append(Notice("invalid_structure", "availability", f"{node.pointer} states {stated} at once"))
            return None
        wrapped = (each.value("name", "url") or _type_of(each) for each in members if not isinstance(each, Literal))
        return node.value("availability") or next(filter(None, wrapped), None)


def _type_of(node: Node) -> Value | None:
    return Value(node.types[0], node.pointer) if node.types and node.types[0] != "ItemAvailability" else None


def is_current(offer: Offer, now: datetime) -> bool:
    starts, ends = offer.valid_from, offer.valid_until
    return not (starts and is_future(starts.raw, now)) and not (ends and is_past(ends.raw, now))


def _with_defaults(offer: Offer, defaults: Offer) -> Offer:
    return replace(
        offer,
        currency=offer.currency or defaults.currency,
        availability=offer.availability or defaults.availability,
        valid_from=offer.valid_from or defaults.valid_from,
        valid_until=offer.valid_until or defaults.valid_until,
        tax_included=defaults.tax_included if offer.tax_included is None else offer.tax_included,
        offer_count=offer.offer_count or defaults.offer_count,
    )


def _selling(direct: Offer, kind: Kind, specified: list[tuple[Kind, Offer]]) -> list[Offer]:
    """The offer's own price stands, unless a specification says that this very amount is not the selling price."""
    priced = [(each_kind, offer) for each_kind, offer in specified if offer.price]
    if kind in ("restricted", "former") and direct.price:
        return [replace(direct, price=None, high_price=None, restricted=True)]
    by_currency: dict[str | None, list[tuple[Kind, Offer]]] = {}
    for pair in priced:
        by_currency.setdefault(pair[1].currency.raw if pair[1].currency else None, []).append(pair)
    own = by_currency.pop(direct.currency.raw if direct.currency else None, [])
    offers = [_best(direct, own)] if own or direct.price or not by_currency else []
    offers += [_best(replace(direct, price=None, high_price=None), pairs) for pairs in by_currency.values()]
    return [replace(offer, price=None, restricted=True) for offer in offers] if kind == "restricted" else offers


def _best(direct: Offer, specified: list[tuple[Kind, Offer]]) -> Offer:
    def of_kind(*kinds: Kind) -> list[Offer]:
        # A visitor pays the price with tax.
        return sorted(
            (offer for kind, offer in specified if kind in kinds), key=lambda offer: offer.tax_included is False
        )

    sales, regulars = of_kind("sale"), of_kind("regular")
    former = next((offer.price for offer in of_kind("former") + (regulars if sales else [])), None)
    selling = next(iter(sales or regulars), None)
    if direct.price and _is_positive(direct.price):
        repeats = [(kind, offer) for kind, offer in specified if _same_amount(offer.price, direct.price)]
        outdone = selling and repeats and all(offer is not selling and kind != "sale" for kind, offer in repeats)
        if not outdone or all(kind == "regular" and not sales for kind, _ in repeats):
            stated_tax = next((offer.tax_included for _, offer in repeats), direct.tax_included)
            return replace(direct, list_price=former, tax_included=stated_tax)
    if selling:
        return replace(selling, list_price=former, used=direct.used, aggregate=direct.aggregate)
    return replace(direct, list_price=former, restricted=bool(of_kind("restricted", "former")))


def _is_positive(value: Value) -> bool:
    return bool(value.raw.strip("0.,"))


def _same_amount(one: Value | None, other: Value) -> bool:
    return one is not None and not set(possible_amounts(one)).isdisjoint(possible_amounts(other))
