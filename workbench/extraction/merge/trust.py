"""How far a price can be trusted, and what the markup stated. Both are read from the trace."""

from decimal import Decimal

from workbench.extraction.merge.agreement import is_shown_as
from workbench.extraction.merge.quotes import Witnesses
from workbench.extraction.values import rounded
from workbench.model.evidence import Display
from workbench.model.record import Claim, Record, used_claim
from workbench.model.sources import MARKUP_SOURCES, STRUCTURED_SOURCES

_OF_THE_PAGE = ("visible", "selector")


def write_trust(record: Record, claims: list[Claim], display: Display, witnesses: Witnesses) -> None:
    used = used_claim(claims)
    if used is None:
        return
    record.markup_price = record.price if used.source in MARKUP_SOURCES else _markup_price(claims, record)
    if record.price_minor is None:
        return
    witness = _independent_witness(used, claims, display)
    conflicts = {warning.field for warning in record.warnings if warning.code == "source_conflict"}
    # Between sources the page decides, or the user has. Neither says which of two codes is meant.
    is_decided = witness or used.source in witnesses.preferred
    if used.is_disputed or "currency" in conflicts or (conflicts & {"price", "title"} and not is_decided):
        record.price_trust = "disputed"
    elif witness:
        record.price_trust, witness.confirms = "confirmed", True
    else:
        record.price_trust = "single_source"


def _markup_price(claims: list[Claim], record: Record) -> str | None:
    low = next((claim.parsed[0] for claim in claims if claim.source in MARKUP_SOURCES and claim.parsed), None)
    if low is None:
        return None
    even = rounded(low, record.currency_exponent or 0)
    return f"{even if record.currency and abs(even - low) < Decimal('0.005') else low:f}"


def _independent_witness(used: Claim, claims: list[Claim], display: Display) -> Claim | None:
    """One side is what the shop states for machines, and the other what it shows to people.

    Two syntaxes come from one template, a selector reads what the visible reader does, and embedded state is kept
    only where the page agrees. Lowest prices are compared, so the other end of a range confirms nothing.
    """
    if used.source in STRUCTURED_SOURCES:
        other_side: tuple[str, ...] = ("visible",)
    else:
        other_side = STRUCTURED_SOURCES if used.source in _OF_THE_PAGE else ()
    for claim in claims:
        if claim.source in other_side and claim.parsed:
            stated, shown = (claim, used) if used.source in _OF_THE_PAGE else (used, claim)
            is_steered = stated.follows_page or (shown.source == "visible" and _may_be_steered(display))
            if not is_steered and is_shown_as(stated.parsed[0], f"{shown.parsed[0]:f}"):
                return claim
    return None


def _may_be_steered(display: Display) -> bool:
    """A reader that knew the markup's amount had a choice only where the page has several."""
    current = {Decimal(price.amount) for price in display.prices if price.role == "current"}
    return not display.is_independent and len(current) > 1
