"""Every shape of `offers` as a flat list, with the selling price among the amounts that each offer states."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Literal

from msgspec.structs import replace

from workbench.extraction.markup.graph import Node, member_name
from workbench.extraction.subject.properties import linked_nodes
from workbench.extraction.values import is_future, is_past, possible_amounts, quoted
from workbench.model import limits
from workbench.model.evidence import Offer, Value
from workbench.model.warnings import RecordWarning

_NOT_NEW = ("used", "refurbished", "damaged")
_SERVICES = ("repair", "maintain", "dispose", "provideservice", "constructioninstallation")
_SOLD_AHEAD = ("preorder", "presale", "backorder")
# The shop's own former price is the list price, before any that the maker sets.
_LIST_PRICE_RANKS = {"strikethroughprice": -2, "listprice": -1, "minimumadvertisedprice": 1}
# Each property from which `_stated` takes a value.
_TERMS_OF_SALE = {
    *("price", "lowprice", "minprice", "highprice", "maxprice", "pricespecification", "pricecurrency", "currency"),
    *("availability", "validfrom", "validthrough", "pricevaliduntil", "valueaddedtaxincluded", "offercount"),
    *("itemcondition", "condition"),
}
_KINDS_OF_IN_STOCK = {"onlineonly", "instoreonly", "limitedavailability"}

# What an Offer or a PriceSpecification states. Only a regular or a sale price is what any visitor pays.
Kind = Literal["regular", "sale", "former", "restricted", "charge"]

_CHARGES = ("DeliveryChargeSpecification", "PaymentChargeSpecification")
_MOST_RIVALS = 10

_FORMER = re.compile(r"list|strike|msrp|srp|rrp|uvp|retail|original|was|old|compare|minimumadvertised")
_SALE = re.compile(r"sale|special|discount|promo|current|offer")
_REGULAR = re.compile(r"regular|standard|normal|gross|net|price$")
_RESTRICTED = re.compile(r"member|loyal|subscri|install?ment|wholesale|invoice|unit|trade")
_ONE_PIECE = re.compile(r"c62|ea|h87|pce|pcs?|nar|each|piece|item|unit|stk?|stück|ct")
_MEASURE = re.compile(r"ml|mlt|cl|clt|l|ltr|g|grm|mg|mgm|kg|kgm|oz|onz|oza|floz|lb|lbr|m|mtr|cm|cmt|mtk|mtq")
_BASE_QUANTITY = re.compile(r"10{0,3}([.,]0+)?")  # what prices are compared by
_FEW_CUSTOMERS = re.compile(r"business|reseller|institution|b2b|wholesale|trade|(?<!non)member|loyal|vip|student")
_NAMED_TERMS = re.compile(
    r"(members?'?|vip|loyalty|wholesale|trade|subscri\w+) (price|pricing|(and|&) save)[\W\d]*", re.IGNORECASE
)
_SAY_NOTHING_OF_KIND = {
    *("price", "pricecurrency", "pricevaliduntil", "pricespecification", "availability", "itemcondition", "url"),
    *("sku", "mpn", "gtin", "gtin12", "gtin13", "image", "seller", "shippingdetails", "hasmerchantreturnpolicy"),
}
_CONDITIONS = ("validForMemberTier", "billingDuration", "leaseLength", "membershipPointsRequired")

Specified = list[tuple[Kind, Offer]]


class OfferReader:
    def __init__(self, fetched_at: datetime, warnings: list[RecordWarning]) -> None:
        self._fetched_at = fetched_at
        self._warnings = warnings
        self._visits = 0

    def offers_of(self, product: Node) -> list[tuple[Node, Offer]]:
        """Each offer, beside the node that states it."""
        if product.is_a("Offer"):
            nodes = [product]
        else:
            nodes = [*linked_nodes(product, "offers", self._warnings), *product.nodes("offer")]
            nodes += [node for node in product.referrers("itemOffered") if not node.referrers("addOn")]
        if len(nodes) > 1:  # fitting or gift wrapping may be offered beside the product
            nodes = [node for node in nodes if not _offers_service(node, product)] or nodes
        # Templates put the price, currency or stock on the product itself.
        misplaced = [Offer()] if _TERMS_OF_SALE.isdisjoint(product.properties) else self._stated(product, Offer())
        inherited = _without_price(misplaced[0])
        found = self.read(list(dict.fromkeys(nodes)), inherited)
        if not any(offer.price or offer.restricted for _, offer in found) and misplaced[0].price:
            stock = next((offer for _, offer in found), inherited)
            return _settled([(product, _with_defaults(offer, stock)) for offer in misplaced])
        return found or ([(product, inherited)] if inherited.availability or inherited.currency else [])

    def read(self, nodes: list[Node], inherited: Offer, within: tuple[Node, ...] = ()) -> list[tuple[Node, Offer]]:
        limits.enforce(len(within), limits.MARKUP_DEPTH, "levels of nested markup")
        found = []
        for node in nodes:
            if node in within or node.is_a("Demand", *_CHARGES):
                continue
            self._visits += 1
            limits.enforce(self._visits, limits.OFFERS, "offers")
            self._warnings += node.conflicts
            stated = self._stated(node, inherited)
            if len(nodes) > 1 and node.all("availabilityStarts", "availabilityEnds"):
                stated = [self._within_availability(offer, node) for offer in stated]
            inner = linked_nodes(node, "offers", self._warnings) or _keyed_offers(node)
            if inner or node.is_a("AggregateOffer"):
                stated = [replace(offer, aggregate=True) for offer in stated]
            found += [(node, offer) for offer in stated]
            if inner:  # an aggregate's stock is that of its best offer, so it is not handed down
                terms = Offer(currency=stated[0].currency, valid_until=stated[0].valid_until, used=stated[0].used)
                found += self.read(inner, terms, (*within, node))
        return _settled(found)

    def _within_availability(self, offer: Offer, node: Node) -> Offer:
        """An offer whose item is no longer or not yet to be had has ended or is coming, unless it is sold ahead."""
        starts, ends = node.value("availabilityStarts"), node.value("availabilityEnds")
        is_sold_ahead = offer.availability and member_name(offer.availability.raw) in _SOLD_AHEAD
        if starts and not is_sold_ahead and is_future(starts.raw, self._fetched_at):
            return replace(offer, valid_from=starts)
        return replace(offer, valid_until=ends) if ends and is_past(ends.raw, self._fetched_at) else offer

    def _stated(self, node: Node, inherited: Offer) -> list[Offer]:
        """One offer, or one for each currency that its specifications use."""
        count = node.text("offerCount") or ""
        condition = member_name(node.text("itemCondition", "condition") or "")
        base = Offer(
            currency=_currency(node),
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
        direct = replace(base, price=low or self._amount(node, "price"), high_price=high, aggregate=bool(low or high))
        if not low and len(node.all("price")) > 1 and len({each.raw for each in node.values("priceCurrency")}) < 2:
            direct.rival_prices = list(node.values("price"))[1:_MOST_RIVALS]
        specified = [(kind, _with_defaults(offer, base)) for kind, offer in specified]
        return _selling_offers(direct, _price_kind(node), specified)

    def _specified(self, node: Node) -> Specified:
        specifications = linked_nodes(node, "priceSpecification", self._warnings)
        if not specifications:
            return []
        # A price for a quantity may be the pack's, but one that names no quantity certainly is.
        specifications.sort(key=lambda each: (bool(each.all("referenceQuantity")), _list_price_rank(each)))
        parts = [part for each in specifications if not each.value("price") for part in each.nodes("priceComponent")]
        self._visits += (len(specifications) + len(parts)) // 8
        found: Specified = []
        for each in specifications + parts:
            offer = Offer(
                price=self._amount(each, "price") or self._amount(each, "minPrice") or self._amount(each, "maxPrice"),
                high_price=None if each.value("price") else self._amount(each, "maxPrice"),
                currency=each.value("priceCurrency"),
                valid_from=each.value("validFrom"),
                valid_until=each.value("validThrough", "priceValidUntil"),
                tax_included=each.flag("valueAddedTaxIncluded"),
            )
            kind = _price_kind(each)
            # The parts of a compound price are not the price, whatever they are called.
            found.append(("restricted" if each in parts and kind != "charge" else kind, offer))
        running = [(kind, offer) for kind, offer in found if is_current(offer, self._fetched_at)]
        return running if any(kind in ("regular", "sale") and offer.price for kind, offer in running) else found

    def _amount(self, node: Node, name: str) -> Value | None:
        members = node.properties.get(name.lower())
        if not members:
            return None
        wrapped = (each.value("value", "price", "amount") for each in members if isinstance(each, Node))
        value = node.value(name) or next(filter(None, wrapped), None)
        if value is None and any(isinstance(each, Node) or isinstance(each.value, bool) for each in members):
            self._warnings.append(RecordWarning("invalid_structure", "price", f"{members[0].pointer} is not an amount"))
        return value

    def _availability(self, node: Node) -> Value | None:
        stated = {member_name(value.raw): value for value in node.values("availability")}
        if stated.keys() & _KINDS_OF_IN_STOCK:
            stated.pop("instock", None)
        if len(stated) > 1:
            listed = ", ".join(quoted(value.raw) for value in list(stated.values())[:3])
            self._warnings.append(
                RecordWarning("invalid_structure", "availability", f"{node.pointer} states {listed} at once")
            )
            return None
        wrapped = (each.value("name", "url") or _type_of(each) for each in node.nodes("availability"))
        return next(iter(stated.values()), None) or next(filter(None, wrapped), None)


def _offers_service(offer: Node, product: Node) -> bool:
    if member_name(offer.text("businessFunction") or "") in _SERVICES:
        return True
    return any(item is not product and item.is_a("Service") for item in offer.nodes("itemOffered"))


def _list_price_rank(specification: Node) -> int:
    return _LIST_PRICE_RANKS.get(member_name(specification.text("priceType") or ""), 0)


def _currency(node: Node) -> Value | None:
    for holder in (node, *node.nodes("price")):  # a price can be a MonetaryAmount
        if currency := holder.value("priceCurrency", "currency"):
            return currency
    return None


def _keyed_offers(node: Node) -> list[Node]:
    """The offers of a list that is written as an object, keyed by colour or SKU."""
    if node.types or node.all("price", "lowPrice", "priceSpecification"):
        return []
    return [each for each in node.nodes(*node.properties) if each.is_a("Offer")]


def _settled(found: list[tuple[Node, Offer]]) -> list[tuple[Node, Offer]]:
    """A price that its specification calls a list or member price yields to a plain offer of the same item."""
    if not any(offer.price and offer.restricted for _, offer in found):
        return found

    plain = {_item(node) for node, offer in found if offer.price and not offer.restricted and not offer.aggregate}
    unnamed = {item[:2] for item in plain}
    settled = []
    for node, offer in found:
        if offer.price and offer.restricted:
            # The name of an offer for members tells its terms. That of any other may tell its variant.
            has_terms = any(map(_is_restricted, node.nodes("priceSpecification")))
            yields = _item(node)[:2] in unnamed if has_terms else _item(node) in plain
            offer = _as_restricted(offer) if yields else replace(offer, restricted=False)
        settled.append((node, offer))
    return settled


def _item(offer: Node) -> tuple[str | None, ...]:
    return offer.text("sku"), offer.text("url"), offer.text("name")


def _type_of(node: Node) -> Value | None:
    return Value(node.types[0], node.pointer) if node.types and node.types[0] != "ItemAvailability" else None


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


def _selling_offers(direct: Offer, kind: Kind, specified: Specified) -> list[Offer]:
    """One offer for each currency. `direct` and `kind` are what the Offer node itself states."""
    if kind in ("restricted", "former") and direct.price:
        return [_as_restricted(direct)]
    by_currency: dict[str | None, Specified] = {}
    for each_kind, offer in specified:
        if offer.price:
            by_currency.setdefault(_code(offer), []).append((each_kind, offer))
    own = by_currency.pop(_code(direct), [])
    offers = [_selling(direct, own)] if own or direct.price or not by_currency else []
    offers += [_selling(_without_price(direct), others) for others in by_currency.values()]
    return [_as_restricted(offer) for offer in offers] if kind == "restricted" else offers


def _price_kind(node: Node) -> Kind:
    if node.properties.keys() <= _SAY_NOTHING_OF_KIND and node.types == ["Offer"]:  # most offers, and many to a page
        return "regular"
    component = member_name(node.text("priceComponentType") or "")
    if node.is_a(*_CHARGES) or component.endswith("fee"):
        return "charge"
    if component or _is_restricted(node) or _is_per_unit(node):
        return "restricted"
    price_type = member_name(node.text("priceType") or "")
    kinds: list[tuple[re.Pattern[str], Kind]] = [
        (_RESTRICTED, "restricted"),
        (_FORMER, "former"),
        (_SALE, "sale"),
        (_REGULAR, "regular"),
    ]
    return next(
        (kind for pattern, kind in kinds if pattern.search(price_type)), "restricted" if price_type else "regular"
    )


def _is_restricted(node: Node) -> bool:
    """For members, businesses, large orders or hire only."""
    if any(isinstance(member, Node) or member.text for member in node.all(*_CONDITIONS)) or node.is_a("OfferForLease"):
        return True
    if _NAMED_TERMS.fullmatch(node.text("name") or ""):
        return True
    if member_name(node.text("businessFunction") or "") in ("leaseout", "buy"):
        return True
    customers = {member_name(value.raw) for value in node.values("eligibleCustomerType")}
    if customers and all(map(_FEW_CUSTOMERS.search, customers)):
        return True
    if any(_is_above_price(volume, node) for volume in node.nodes("eligibleTransactionVolume")):
        return True
    return any(_is_above_one(quantity.text("minValue", "value")) for quantity in node.nodes("eligibleQuantity"))


def is_current(offer: Offer, now: datetime) -> bool:
    starts, ends = offer.valid_from, offer.valid_until
    return not (starts and is_future(starts.raw, now)) and not (ends and is_past(ends.raw, now))


def _is_above_one(text: str | None) -> bool:
    return bool(text and re.fullmatch(r"\d{1,9}(\.\d+)?", text) and float(text) > 1)


def _is_above_price(volume: Node, offer: Node) -> bool:
    """One item does not reach the least value of an order."""
    least, price = volume.value("minPrice", "price"), offer.value("price")
    return bool(least) and min(_amounts(least), default=0) > max(_amounts(price), default=0)


def _amounts(value: Value | None) -> tuple[Decimal, ...]:
    return possible_amounts(value) if value else ()


def _is_per_unit(node: Node) -> bool:
    if any(not isinstance(member, Node) and member.text not in ("", "1") for member in node.all("referenceQuantity")):
        return True
    # With a `valueReference`, the quantity is the pack's own, and the price is the pack's.
    for quantity in (node, *(each for each in node.nodes("referenceQuantity") if not each.all("valueReference"))):
        unit, size = (quantity.text("unitCode", "unitText") or "").lower().rstrip("."), quantity.text("value")
        if size and _MEASURE.fullmatch(unit) and not _BASE_QUANTITY.fullmatch(size):  # so is one such as 750 ml
            continue
        if (unit and not _ONE_PIECE.fullmatch(unit)) or _is_above_one(size):
            return True
    return False


def _without_price(offer: Offer) -> Offer:
    return replace(offer, price=None, high_price=None)


def _as_restricted(offer: Offer) -> Offer:
    return replace(offer, price=None, high_price=None, restricted=True)


def _code(offer: Offer) -> str | None:
    return offer.currency.raw if offer.currency else None


def _selling(direct: Offer, specified: Specified) -> Offer:
    """The offer's own price stands, unless a specification says that this very amount is not the selling price.

    Where it says so and names no other, the offer keeps its price and is marked `restricted`, for its siblings to
    settle: a product that is not on sale has its list price as its price.
    """
    if not specified:
        return direct
    sales, regulars = _of_kind(specified, "sale"), _of_kind(specified, "regular")
    best = next(iter(sales or regulars), None)
    former = next((offer.price for offer in _of_kind(specified, "former") + (regulars if sales else [])), None)
    if direct.price and direct.price.raw.strip("0.,"):
        repeats = [(kind, offer) for kind, offer in specified if _same_amount(offer.price, direct.price)]
        if not repeats:
            return replace(direct, list_price=former)
        confirming = _of_kind(repeats, "sale" if sales else "regular")
        if confirming or not best:
            repeat = confirming[0] if confirming else repeats[0][1]
            return replace(
                direct,
                high_price=direct.high_price or repeat.high_price,
                list_price=former,
                valid_until=direct.valid_until or (repeat.valid_until if confirming else None),
                tax_included=repeat.tax_included,
                restricted=not confirming,
            )
    if best:
        alike = (offer.price for offer in (sales or regulars)[1:_MOST_RIVALS] if _terms(offer) == _terms(best))
        rivals = list(filter(None, alike))
        return replace(best, list_price=former, rival_prices=rivals, used=direct.used, aggregate=direct.aggregate)
    is_withheld = not direct.price and any(kind != "charge" for kind, _ in specified)
    return replace(direct, list_price=former, restricted=is_withheld)


def _terms(offer: Offer) -> tuple[bool | None, bool, bool]:
    return offer.tax_included, bool(offer.valid_from), bool(offer.valid_until)


def _of_kind(specified: Specified, wanted: Kind) -> list[Offer]:
    """A visitor pays the price with tax, so those without it come last."""
    return sorted((offer for kind, offer in specified if kind == wanted), key=lambda offer: offer.tax_included is False)


def _same_amount(one: Value | None, other: Value) -> bool:
    return not set(_amounts(one)).isdisjoint(_amounts(other))
