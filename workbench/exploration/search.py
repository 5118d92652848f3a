"""Search by value: every path and selector at which it occurs, each tried on the other pages."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

import pandas as pd

from workbench.exploration.leaves import Leaf, leaves_of
from workbench.exploration.selection import ExploredPage
from workbench.exploration.trials import Wanted, agrees, attribute_selectors, elements_showing, selected_value
from workbench.extraction.hints import lineage
from workbench.extraction.unmarked import robust_selectors
from workbench.extraction.unmarked.region import tidy
from workbench.extraction.unmarked.selectors import path_to

COLUMNS = ["kind", "place", "text", "where", "page", "field", "other_pages", "found", "agree", "examples"]

_COMPARED = ("price", "sku", "gtin", "mpn", "brand", "title", "category")
_ANY_TEXT = "category"  # a field for which a selector's text is taken as it is
_BY_POSITION = "selector, fragile"
_MOST_ELEMENTS = 30  # per page: a value such as "1" is everywhere


class Hit(NamedTuple):
    kind: str
    place: str
    text: str
    where: str


def find_value(pages: Sequence[ExploredPage], value: str) -> pd.DataFrame:
    """A row per place. `found` counts the other product pages that have a value there, and `agree` those where it is
    their own value of `field`, the field that the wanted value fills on the page where it was met."""
    wanted = Wanted(value)
    leaves = [leaves_of(page) for page in pages] if wanted.text else []
    rows: dict[tuple[str, str], Sequence[object]] = {}
    owned = [_field_of(page, wanted) for page in pages]
    field = next(filter(None, owned), None)
    read_as = field or ("price" if wanted.amounts and not wanted.text.isdecimal() else _ANY_TEXT)
    # A place is judged from the page whose own value this is, rather than from a carousel that repeats it.
    for page, own, owns in sorted(zip(pages, leaves, owned, strict=False), key=lambda entry: entry[2] is None):
        others = [pair for pair in zip(pages, leaves, strict=True) if pair[0] is not page and pair[0].is_product]
        for hit in (*_paths(own, wanted), *_selectors(page, wanted)):
            if (hit.kind, hit.place) in rows or (field and not owns and hit.kind == _BY_POSITION):
                continue
            tried = [(other, _values_at(hit, other, theirs, read_as)) for other, theirs in others]
            found = [values[0] for _, values in tried if values]
            agreeing = sum(any(agrees(other, field, text) for text in values) for other, values in tried if field)
            row = [*hit, page.name, field, len(others), len(found), agreeing if field else None, found[:3]]
            rows[hit.kind, hit.place] = row
    frame = pd.DataFrame(list(rows.values()), columns=COLUMNS)
    frame = frame.astype(dict.fromkeys(["other_pages", "found", "agree"], "Int64"))
    return frame.sort_values(["agree", "found"], ascending=False, kind="stable", ignore_index=True)


def _field_of(page: ExploredPage, wanted: Wanted) -> str | None:
    return next((field for field in _COMPARED if agrees(page, field, wanted.text)), None)


def _paths(leaves: list[Leaf], wanted: Wanted) -> Iterator[Hit]:
    for leaf in leaves:
        if wanted.is_in(leaf.text):
            yield Hit("path", leaf.path, leaf.text, leaf.pointer)
        elif wanted.is_in_cents(leaf.text):
            yield Hit("path, in cents", leaf.path, leaf.text, leaf.pointer)


def _selectors(page: ExploredPage, wanted: Wanted) -> Iterator[Hit]:
    if page.document is None:
        for field, spots in page.evidence.display.spots.items():
            noted = [Hit("selector", selector, text, field) for selector, text in spots.items() if wanted.is_in(text)]
            yield from noted[:2]
        return
    for element in elements_showing(page.document, wanted)[:_MOST_ELEMENTS]:
        same = (holder for holder in islice(lineage(element), 3) if tidy(holder.text) == tidy(element.text))
        robust = next(filter(None, map(robust_selectors, same)), None)
        kind, selector = ("selector", robust[0]) if robust else (_BY_POSITION, element.css_path())
        yield Hit(kind, selector, tidy(element.text), path_to(element))
    for element, selector in islice(attribute_selectors(page.document, wanted), _MOST_ELEMENTS):
        yield Hit("selector", selector, element.attr(selector.rpartition("(")[2][:-1]) or "", path_to(element))


def _values_at(hit: Hit, page: ExploredPage, leaves: list[Leaf], field: str) -> list[str]:
    if hit.kind.startswith("selector"):
        return list(filter(None, [selected_value(page, field if page.document else hit.where, hit.place)]))
    texts = [leaf.text for leaf in leaves if leaf.path == hit.place and leaf.text]
    if hit.kind == "path":
        return texts
    return [f"{Decimal(text).scaleb(-2):f}" for text in texts if text.isdecimal() and len(text) < 15]
