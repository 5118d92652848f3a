"""What kind of price an Offer or a PriceSpecification states. Only one kind is what any visitor pays."""

import re
from typing import Literal

from workbench.extraction.graph import Node
from workbench.extraction.graph.terms import member_name

Kind = Literal["regular", "sale", "former", "restricted", "charge"]

CHARGES = ("DeliveryChargeSpecification", "PaymentChargeSpecification")

_FORMER = re.compile(r"list|strike|msrp|srp|rrp|uvp|retail|original|was|old|compare|minimumadvertised")
_SALE = re.compile(r"sale|special|discount|promo|current|offer")
_REGULAR = re.compile(r"regular|standard|normal|gross|net|price$")
_RESTRICTED = re.compile(r"member|loyal|subscri|install?ment|wholesale|invoice|unit|trade")
_ONE_PIECE = re.compile(r"c62|ea|h87|pce|pcs?|nar|each|piece|item|unit|stk?|stück|ct")
_FEW_CUSTOMERS = re.compile(r"business|reseller|institution|b2b|wholesale|trade|(?<!non)member|loyal|vip|student")
_NAMED_TERMS = re.compile(
    r"(members?'?|vip|loyalty|wholesale|trade|subscri\w+) (price|pricing|(and|&) save)[\W\d]*", re.IGNORECASE
)
_SAY_NOTHING_OF_KIND = {
    *("price", "pricecurrency", "pricevaliduntil", "pricespecification", "availability", "itemcondition", "url"),
    *("sku", "mpn", "gtin", "gtin12", "gtin13", "image", "seller", "shippingdetails", "hasmerchantreturnpolicy"),
}
_CONDITIONS = ("validForMemberTier", "billingDuration", "leaseLength", "membershipPointsRequired")


def price_kind(node: Node) -> Kind:
    if node.properties.keys() <= _SAY_NOTHING_OF_KIND and node.types == ["Offer"]:  # most offers, and many to a page
        return "regular"
    component = member_name(node.text("priceComponentType") or "")
    if node.is_a(*CHARGES) or component.endswith("fee"):
        return "charge"
    if component or is_restricted(node) or _is_per_unit(node):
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


def is_restricted(node: Node) -> bool:
    """For members, businesses, bulk orders or hire only."""
    if any(isinstance(member, Node) or member.text for member in node.all(*_CONDITIONS)) or node.is_a("OfferForLease"):
        return True
    if _NAMED_TERMS.fullmatch(node.text("name") or ""):
        return True
    if member_name(node.text("businessFunction") or "") in ("leaseout", "buy"):
        return True
    customers = {member_name(value.raw) for value in node.values("eligibleCustomerType")}
    if customers and all(map(_FEW_CUSTOMERS.search, customers)):
        return True
    return any(_is_above_one(quantity.text("minValue", "value")) for quantity in node.nodes("eligibleQuantity"))


def _is_above_one(text: str | None) -> bool:
    return bool(text and re.fullmatch(r"\d{1,9}(\.\d+)?", text) and float(text) > 1)


def _is_per_unit(node: Node) -> bool:
    if any(not isinstance(member, Node) and member.text not in ("", "1") for member in node.all("referenceQuantity")):
        return True
    # With a `valueReference`, the quantity is the pack's own, and the price is the pack's.
    for quantity in (node, *(each for each in node.nodes("referenceQuantity") if not each.all("valueReference"))):
        unit = quantity.text("unitCode", "unitText")
        if (unit and not _ONE_PIECE.fullmatch(unit.lower().rstrip("."))) or _is_above_one(quantity.text("value")):
            return True
    return False
