"""Which of the amounts that one offer states, by itself and in its specifications, is the selling price."""

from datetime import datetime

from msgspec.structs import replace

from workbench.evidence import Offer, Value
from workbench.extraction.amounts import possible_amounts
from workbench.extraction.dates import is_future, is_past
from workbench.extraction.subject.specifications import Kind

Specified = list[tuple[Kind, Offer]]


def is_current(offer: Offer, now: datetime) -> bool:
    starts, ends = offer.valid_from, offer.valid_until
    return not (starts and is_future(starts.raw, now)) and not (ends and is_past(ends.raw, now))


def selling_offers(direct: Offer, kind: Kind, specified: Specified) -> list[Offer]:
    """One offer for each currency. `direct` and `kind` are what the Offer node itself states."""
    if kind in ("restricted", "former") and direct.price:
        return [as_restricted(direct)]
    by_currency: dict[str | None, Specified] = {}
    for each_kind, offer in specified:
        if offer.price:
            by_currency.setdefault(_code(offer), []).append((each_kind, offer))
    own = by_currency.pop(_code(direct), [])
    offers = [_selling(direct, own)] if own or direct.price or not by_currency else []
    offers += [_selling(without_price(direct), others) for others in by_currency.values()]
    return [as_restricted(offer) for offer in offers] if kind == "restricted" else offers


def without_price(offer: Offer) -> Offer:
    return replace(offer, price=None, high_price=None)


def as_restricted(offer: Offer) -> Offer:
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
        return replace(best, list_price=former, used=direct.used, aggregate=direct.aggregate)
    is_withheld = not direct.price and any(kind != "charge" for kind, _ in specified)
    return replace(direct, list_price=former, restricted=is_withheld)


def _of_kind(specified: Specified, wanted: Kind) -> list[Offer]:
    """A visitor pays the price with tax, so those without it come last."""
    return sorted((offer for kind, offer in specified if kind == wanted), key=lambda offer: offer.tax_included is False)


def _same_amount(one: Value | None, other: Value) -> bool:
    return one is not None and not set(possible_amounts(one)).isdisjoint(possible_amounts(other))
