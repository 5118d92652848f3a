"""Search by value: every path and selector at which it occurs, each tried on the other pages."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd
from turbohtml import Element

from workbench.exploration.page import Extraction
from workbench.extraction.document import Document, is_json_ld
from workbench.extraction.hints import lineage
from workbench.extraction.markup.blocks import SCRIPT_DECODER, ParsedBlock, as_list
from workbench.extraction.merge.validation import Invalid, checked_stock
from workbench.extraction.unmarked import robust_selectors
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.region import region_around, tidy
from workbench.extraction.unmarked.selector_values import read_configured
from workbench.extraction.unmarked.selectors import path_to
from workbench.extraction.values import possible_amounts, same_name
from workbench.model.codes import SOLD_OUT
from workbench.model.evidence import Value
from workbench.settings import Site

_ASSIGNMENT = re.compile(r"""(?:^|(?P<name>[\w$.]{1,80})["'\]]*\s*[=(:])\s*(?=\{\s*"|\[\s*\{)""")
_MOST_TRIES = 200  # per script, since each failed parse may read to its end
_MOST_LEAVES = 300_000

_UNSHOWN = {"script", "style", "noscript", "template", "head"}
_SHORT = 200  # characters of an element that shows a value, rather than contains it somewhere

COLUMNS = ["kind", "place", "text", "where", "page", "field", "other_pages", "found", "agree", "examples"]

_COMPARED = ("price", "sku", "gtin", "mpn", "brand", "title", "category")
_ANY_TEXT = "category"  # a field for which a selector's text is taken as it is
_BY_POSITION = "selector, fragile"
_MOST_ELEMENTS = 30  # per page: a value such as "1" is everywhere


class Leaf(NamedTuple):
    path: str  # with no positions in it
    pointer: str
    text: str


class Hit(NamedTuple):
    kind: str
    place: str
    text: str
    where: str


class Wanted:
    """A value as a user typed it. An amount matches however it is written.

    >>> [Wanted("71,91").is_in(text) for text in ("71.91", "€ 71.910", "171,91", "only 71,91 €")]
    [True, True, False, True]
    """

    def __init__(self, text: str) -> None:
        self.text = tidy(text)
        is_number = len(re.findall(r"[^\W\d]", self.text)) <= 3 and not re.search(r"[^\W\d]-?\d", self.text)
        self.amounts = set(possible_amounts(Value(self.text, ""))) if is_number else set()
        self._occurs = re.compile(rf"(?<![^\W_])(?<!\d[.,]){re.escape(self.text)}(?![^\W_]|[.,]\d)", re.IGNORECASE)
        self._fragments = [str(abs(int(amount))) for amount in self.amounts] or [_squashed(self.text)]

    def is_in(self, text: str) -> bool:
        return self.may_be_in(text) and bool(
            self._occurs.search(tidy(text)) or self.amounts.intersection(possible_amounts(Value(text.strip(), "")))
        )

    def is_in_cents(self, text: str) -> bool:
        has_cents = bool(re.search(r"[.,]\d\d?\b", self.text))
        return has_cents and text.isdecimal() and len(text) < 15 and Decimal(text) / 100 in self.amounts

    def may_be_in(self, text: str) -> bool:
        squashed = _squashed(text)
        return any(fragment in squashed for fragment in self._fragments)

    def is_shown_by(self, element: Element) -> bool:
        """A price may be split over elements, as in 71<sup>91</sup>."""
        if self.is_in(element.text):
            return True
        return bool(self.amounts) and any(
            found.value in self.amounts for found in find_amounts(region_around(element, 0, 0))
        )


def find_value(pages: Sequence[Extraction], value: str) -> pd.DataFrame:
    """`field` is the one that the wanted value fills on the page where it was met."""
    wanted = Wanted(value)
    leaves = [_leaves_of(page) for page in pages] if wanted.text else []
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


def elements_showing(document: Document, wanted: Wanted) -> list[Element]:
    """The innermost elements whose text has the value, in the page's order."""

    def inside(element: Element) -> list[Element]:
        if element.tag in _UNSHOWN or not wanted.may_be_in(text := element.text):
            return []
        children = [child for child in element.children if isinstance(child, Element)]
        found = []
        for child in children:
            found += inside(child)
        is_small = not children or len(tidy(text)) <= _SHORT
        return found or (
            [element] if is_small and not element.select_one("script") and wanted.is_shown_by(element) else []
        )

    return inside(document.tree.root) if document.tree.root else []


def selected_value(page: Extraction, field: str, selector: str) -> str | None:
    """What an ingest would read with the selector. Of a stored page, only what was noted at the time is known."""
    if page.document is None:
        return page.evidence.display.selector_values.get(field, {}).get(selector)
    site = Site(selectors={field: [selector]}, decimal_mark=page.site.decimal_mark, currency=page.site.currency)
    reading = read_configured(page.document, site)
    if reading is None:
        return None
    value = reading.fields.get(field) or getattr(reading.offers[0], field)
    return str(value.raw)


def agrees(page: Extraction, field: str, found: str, or_displayed: bool = True) -> bool | None:
    """Whether this is the page's own value of the field. None where the record has none to compare with."""
    record = page.record
    known = getattr(record, field, None)
    if known is None:
        return None
    if field == "price":
        prices = [known, or_displayed and record.displayed_price, *(variant.price for variant in page.records)]
        return not {Decimal(price) for price in prices if price}.isdisjoint(possible_amounts(Value(found, "")))
    if field == "availability":
        try:
            return (checked_stock(Value(found, ""), page.site) in SOLD_OUT) == (known in SOLD_OUT)
        except Invalid:
            return False
    return same_name(str(known), found)


def _field_of(page: Extraction, wanted: Wanted) -> str | None:
    return next((field for field in _COMPARED if agrees(page, field, wanted.text)), None)


def _paths(leaves: list[Leaf], wanted: Wanted) -> Iterator[Hit]:
    for leaf in leaves:
        if wanted.is_in(leaf.text):
            yield Hit("path", leaf.path, leaf.text, leaf.pointer)
        elif wanted.is_in_cents(leaf.text):
            yield Hit("path, in cents", leaf.path, leaf.text, leaf.pointer)


def _selectors(page: Extraction, wanted: Wanted) -> Iterator[Hit]:
    if page.document is None:
        for field, values in page.evidence.display.selector_values.items():
            noted = [Hit("selector", selector, text, field) for selector, text in values.items() if wanted.is_in(text)]
            yield from noted[:2]
        return
    for element in elements_showing(page.document, wanted)[:_MOST_ELEMENTS]:
        same = (holder for holder in islice(lineage(element), 3) if tidy(holder.text) == tidy(element.text))
        robust = next(filter(None, map(robust_selectors, same)), None)
        kind, selector = ("selector", robust[0]) if robust else (_BY_POSITION, element.css_path())
        yield Hit(kind, selector, tidy(element.text), path_to(element))
    for element, selector in islice(_attribute_selectors(page.document, wanted), _MOST_ELEMENTS):
        yield Hit("selector", selector, element.attr(selector.rpartition("(")[2][:-1]) or "", path_to(element))


def _values_at(hit: Hit, page: Extraction, leaves: list[Leaf], field: str) -> list[str]:
    if hit.kind.startswith("selector"):
        return list(filter(None, [selected_value(page, field if page.document else hit.where, hit.place)]))
    texts = [leaf.text for leaf in leaves if leaf.path == hit.place and leaf.text]
    if hit.kind == "path":
        return texts
    return [f"{Decimal(text).scaleb(-2):f}" for text in texts if text.isdecimal() and len(text) < 15]


def _leaves_of(page: Extraction) -> list[Leaf]:
    """Every value in the markup and embedded JSON, with a path that means the same on the site's other pages."""
    return list(islice((leaf for root in _roots(page) for leaf in _leaves(*root)), _MOST_LEAVES))


def _roots(page: Extraction) -> Iterator[tuple[Any, str, str]]:
    for block in page.evidence.blocks:
        if not block.error:
            parsed = ParsedBlock.from_stored(block)
            yield parsed.data, f"{block.syntax}:", parsed.pointer
    for script in page.document.scripts if page.document else ():
        if not is_json_ld(script):
            for name, data in _json_in(script.text):
                label = name or (f"#{script.attr('id')}" if script.attr("id") else "script")
                yield data, f"embedded:{label}", f"line {script.source_line}: {label}"


def _json_in(script: str) -> Iterator[tuple[str | None, Any]]:
    """The JSON that a script is, assigns or passes on. Nothing is evaluated."""
    position = 0
    for _ in range(_MOST_TRIES):
        start = _ASSIGNMENT.search(script, position)
        if start is None:
            return
        try:
            data, position = SCRIPT_DECODER.raw_decode(script, start.end())
        except (ValueError, RecursionError):
            position = start.end() + 1
        else:
            yield start["name"], data


def _leaves(data: Any, path: str, pointer: str) -> Iterator[Leaf]:
    pending = [(data, path, pointer)]
    while pending:
        data, path, pointer = pending.pop()
        if isinstance(data, list):
            pending += [(data[index], path, f"{pointer}[{index}]") for index in reversed(range(len(data)))]
        elif isinstance(data, dict):
            if path.endswith(":") and "@graph" not in data:
                path += str(next(iter(as_list(data.get("@type", ""))), "")).rpartition("/")[2]
            pending += [(data[key], _below(path, key), f"{pointer}.{key}") for key in reversed(data)]
        elif isinstance(data, str):
            yield Leaf(path, pointer, data)


def _below(path: str, key: str) -> str:
    """A key with a long number in it names one product, and would be another on the next page."""
    if key == "@graph":
        return path
    return f"{path}{'' if path.endswith(':') else '.'}{'*' if re.search('[0-9]{4}', key) else key}"


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _attribute_selectors(document: Document, wanted: Wanted) -> Iterator[tuple[Element, str]]:
    """Selectors for the `content`, `value` and `data-` attributes that hold the value."""
    for element in document.tree.select("*"):
        for name in element.attrs:
            is_data = re.fullmatch(r"content|value|data-[a-z-]+", name)
            if is_data and len(text := element.attr(name) or "") <= _SHORT and wanted.is_in(text):
                names = ((key, element.attr(key) or "") for key in ("property", "itemprop", "name", "id"))
                own = next(
                    (f'[{key}="{value}"]' for key, value in names if re.fullmatch(r"[A-Za-z:_.-]+", value)), None
                )
                yield element, f"{own or f'[{name}]'}::attr({name})"
