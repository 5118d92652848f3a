"""Where markup states a value, it labels the elements of the page that show it."""

from decimal import Decimal

from workbench.codes import SOLD_OUT, STRUCTURED_SOURCES
from workbench.evidence import Display
from workbench.extraction.amounts import rounded
from workbench.extraction.merge.quotes import Quote
from workbench.extraction.text import same_name
from workbench.record import Lesson, Record


def lessons_from(record: Record, quote: Quote | None, display: Display) -> list[Lesson]:
    """Only a structured source teaches, so a selector can never confirm itself."""
    lessons = []
    for field, spots in display.spots.items():
        if record.field_sources.get(field) not in STRUCTURED_SOURCES:
            continue
        if field != "price":
            stated = str(getattr(record, field))
            lessons += [Lesson(field, selector, _agrees(field, stated, shown)) for selector, shown in spots.items()]
        elif quote and not quote.doubt:
            # An element that shows a struck-out price is not the price's, even where stale markup repeats it.
            shown_as = {Decimal(price.amount): price.role for price in reversed(display.prices)}
            amounts = {rounded(amount, 2) for amount in quote.amounts if shown_as.get(amount, "current") == "current"}
            lessons += [
                Lesson(field, selector, rounded(Decimal(shown), 2) in amounts) for selector, shown in spots.items()
            ]
    return lessons


def _agrees(field: str, stated: str, shown: str) -> bool:
    return (stated in SOLD_OUT) == (shown in SOLD_OUT) if field == "availability" else same_name(stated, shown)
