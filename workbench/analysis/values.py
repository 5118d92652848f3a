"""The values of a host's tracked fields as arrays, and the measures of their spread and of how they changed."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from workbench.analysis.metrics import METRICS
from workbench.analysis.tallies import Columns, Tallies, columns_of
from workbench.model.codes import Availability
from workbench.model.record import Record
from workbench.model.sources import SOURCES
from workbench.settings import Settings, Site
from workbench.store.products import DEEPEST_SALE, ORDINARY

PAGE_LIMIT = 20_000  # per host and period, chosen by product so that two periods hold the same ones
PAGES_AT_ONCE = 2_000_000  # sorting all of a large store in one query can exceed the memory limit
SAMPLE_ORDER = "product % 1024"
IN_STOCK, OUT_OF_STOCK = (1 + get_args(Availability).index(state) for state in ("in_stock", "out_of_stock"))
FALLBACK, ABSENT = 1, 2  # in a field's `origin`, where 0 is the markup, or a page with no product

LEAST_URLS = 3
FAR = 8  # no ordinary sale starts or ends with such a factor, unless a list price says so
DEEPEST_UNMARKED = 0.19  # the least that a sale leaves of a price, where no former price is shown
STEEP = 1.13  # a smaller common factor is a new price list, and gets a note

# Gravest first.
Kind = Literal["same_value", "far", "form", "factor", "scattered", "changed", "lost"]
Mask = NDArray[np.bool_]

# The first that fits is a text's form.
FORMS = {
    "a link, or code": "contains({0}, '<') OR contains({0}, '{{') OR contains({0}, '://')",
    "one word": "NOT contains({0}, ' ') AND regexp_matches({0}, '[^0-9]')",
    "a number": "NOT contains({0}, ' ')",
    "in capitals": "NOT regexp_matches({0}, '[^ -`]')",
    "words": "true",
}

_PRICE_COLUMNS = {
    "price": "if(price_minor > 0, price_minor / pow(10, currency_exponent), 0)",
    "list price": "coalesce(list_price_minor / pow(10, currency_exponent), 0)",
    "price source": f"coalesce(list_position({list(SOURCES)}, field_sources['price']), 0)::UTINYINT",
    "mismatched": METRICS["mismatch"].condition,
    "currency": "if(price_minor > 0, hash(currency) % 65535 + 1, 0)::USMALLINT",
    "availability": f"coalesce(list_position({list(get_args(Availability))}, availability), 0)::UTINYINT",
}

_VALUES = f"""
    SELECT row::INT AS row, {{}}
    FROM classified JOIN (
        SELECT row, host, period, 1024 * {PAGE_LIMIT} / greatest(max(pages) OVER (PARTITION BY host), 1) AS kept
        FROM host_periods) USING (host, period)
    WHERE host BETWEEN $first AND $last AND role = 'product' AND {SAMPLE_ORDER} < kept ORDER BY row
"""

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Values:
    """One host's product pages in order of time. In a field's column, 0 is no value, and equal texts are equal."""

    products: Rows  # numbered from 0
    periods: list[Rows]
    columns: Columns


def watched_fields(site: Site) -> list[str]:
    """A list price comes and goes with every sale."""
    fields = ["price", "currency", *site.tracked] if site.sells_products else site.tracked
    return [field for field in dict.fromkeys(fields) if field != "list_price"]


def text_fields(settings: Settings) -> list[str]:
    return sorted(all_watched_fields(settings) - _PRICE_COLUMNS.keys())


def all_watched_fields(settings: Settings) -> set[str]:
    return {field for site in (settings.defaults, *settings.sites.values()) for field in watched_fields(site)}


def text_of(field: str) -> str:
    """SQL for a field of `pages`, or a property of another entity."""
    return f"{field}::VARCHAR" if field in Record.__struct_fields__ else f"(properties->>{sql_text(field)})"


def sql_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def host_values(connection: DuckDBPyConnection, tallies: Tallies) -> Iterator[Values]:
    """For each of its hosts in turn."""
    columns = {"product": "product"} | _PRICE_COLUMNS
    for field in text_fields(tallies.settings):
        text = text_of(field)
        forms = " ".join(f"WHEN {test.format(text)} THEN {number}" for number, test in enumerate(FORMS.values()))
        columns[field] = f"if({text} IS NULL, 0, hash({text}) % 4294967295 + 1)::UINTEGER"
        columns[f"{field} form"] = f"(CASE {forms} END)::UTINYINT"
    for field in sorted(all_watched_fields(tallies.settings) - {"price", "currency"}):  # their loss is a null price
        name = sql_text(field)
        columns[f"{field} origin"] = f"""(CASE WHEN status <> 'ok' OR list_contains(structured_fields, {name}) THEN 0
            WHEN {text_of(field)} IS NOT NULL THEN {FALLBACK} ELSE {ABSENT} END)::UTINYINT"""
    earlier = np.r_[0, np.minimum(tallies.periods["pages"], PAGE_LIMIT).cumsum()]
    spans = tallies.hosts
    parts = [list(part) for _, part in groupby(spans, lambda host: earlier[spans[host].start] // PAGES_AT_ONCE)]
    query = _VALUES.format(", ".join(columns.values()))
    bounds = [{"first": hosts[0], "last": hosts[-1]} for hosts in parts]
    for hosts, fetched in zip(parts, _fetched_ahead(connection, query, bounds), strict=True):
        rows, *arrays = fetched.values()
        for host in hosts:
            first, *cuts, last = np.searchsorted(rows, range(spans[host].start, spans[host].stop + 1))
            own = {name: array[first:last] for name, array in zip(columns, arrays, strict=True)}
            by_period = np.split(np.arange(last - first), np.array(cuts, int) - first)
            yield Values(np.unique(own["product"], return_inverse=True)[1], by_period, own)


def _fetched_ahead(connection: DuckDBPyConnection, query: str, bounds: list[dict[str, str]]) -> Iterator[Columns]:
    """Judging a part takes one core, so the others read the next. The connection is busy until the last is given."""
    with ThreadPoolExecutor(1) as reader:
        coming = [reader.submit(columns_of, connection, query, first) for first in bounds[:1]]
        for following in bounds[1:]:
            coming.append(reader.submit(columns_of, connection, query, following))
            yield coming.pop(0).result()
        yield from (last.result() for last in coming)


class Shift(NamedTuple):
    """A way in which a field's values moved, and the least share of pages on which that is news."""

    kind: Kind
    least: float
    value: float = 0  # the value or form that took over, or the factor


class Extent(NamedTuple):
    """How far a shift reaches."""

    rows: Rows
    pages: int
    before: float = 0  # the share that would be so anyway

    @property
    def share(self) -> float:
        return len(self.rows) / self.pages

    @property
    def excess(self) -> float:
        """The share of the pages that were not so."""
        return (self.share - self.before) / (1 - self.before) if self.before < 1 else 0


@dataclass
class Comparison:
    """A period's rows and the earlier ones that they are held against: product by product, or as two heaps."""

    field: str
    columns: Columns
    old: Rows
    new: Rows
    is_matched: bool
    highest: NDArray[np.float64] | None = None  # of matched products' prices: the highest that each has had,
    former: NDArray[np.float64] | None = None  # and the value that it last left; of prices, by a jump

    def sides(self, column: str = "") -> tuple[NDArray[Any], NDArray[Any]]:
        values = self.columns[column or self.field]
        return values[self.old], values[self.new]

    @cached_property
    def changed(self) -> Mask:
        old, new = self.sides()
        return np.asarray(old != new)

    @cached_property
    def ratios(self) -> NDArray[np.float64]:
        """New prices over old; among heaps, over the old median."""
        old, new = self.sides()
        return np.asarray(new / (old if self.is_matched else np.median(old)))

    @cached_property
    def on_sale(self) -> Mask:
        """Prices that a struck-out former price explains, as a sale starts or ends."""
        if self.highest is None:
            return np.zeros(len(self.new), bool)
        (old, new), (old_list, new_list), ratios = self.sides(), self.sides("list price"), self.ratios
        # A list price that stands beside a price in every week shows no sale.
        starts = (ratios < 1) & np.where(old_list == 0, new_list >= 0.9 * old, np.isclose(new_list, old, rtol=0.05))
        ends = (ratios > 1) & np.where(new_list == 0, new <= 1.1 * old_list, np.isclose(old_list, new, rtol=0.05))
        return np.asarray((starts | ends) & ~beyond(ratios, DEEPEST_SALE))

    @cached_property
    def explained(self) -> Mask:
        """Also those that return to a usual level, come to agree with the page, or are in another currency."""
        if self.highest is None or self.former is None:
            return self.on_sale
        old, new = self.sides()
        returns = (self.ratios > 1) & (self.ratios < FAR) & (new <= 1.1 * self.highest)
        returns |= np.abs(new - self.former) <= 0.25 * self.former
        usual = np.median(old) if len(old) else 1
        returns |= beyond(old / usual, FAR) & ~beyond(new / usual, FAR) & beyond(self.ratios, FAR)
        was_mismatched, is_mismatched = self.sides("mismatched")
        mended = was_mismatched & ~is_mismatched
        return np.asarray(self.on_sale | returns | mended | np.not_equal(*self.sides("currency")))

    def moved(self, factor: float) -> Mask:
        return beyond(self.ratios, factor) & ~self.explained

    def unlike_sales(self, factor: float) -> Mask:
        """Rises by that factor or more, and falls that are too deep."""
        return self.moved(factor) & ((self.ratios > 1) | (self.ratios < DEEPEST_UNMARKED))

    @cached_property
    def depths(self) -> NDArray[np.float64]:
        """Each product's highest price over its new one."""
        assert self.highest is not None
        return np.asarray(self.highest / self.sides()[1])

    def common_factor(self, least: float, tolerance: float) -> tuple[float, Mask] | None:
        """The factor beyond the least that most prices share, and those prices."""
        (old, new), moved = self.sides(), self.moved(least)
        # In a shop with a few price points, products that go from one to another share a factor too.
        points = np.r_[old, new[~moved]]
        logs = np.sort(np.log(self.ratios[moved & ~np.isin(new, points)]))
        ends = np.searchsorted(logs, logs + 2 * tolerance, side="right")
        counts = ends - np.arange(len(logs))
        if counts.max(initial=0) < LEAST_URLS:
            return None
        factor = float(np.exp(np.median(logs[counts.argmax() : ends[counts.argmax()]])))
        return factor, moved & (np.abs(np.log(self.ratios / factor)) <= tolerance)

    def is_exact(self, factor: float, among: Mask) -> bool:
        """A shop rounds the prices that it sets, and arithmetic is right to the cent."""
        old, new = self.sides()
        fits = (np.abs(old * factor - new) <= 0.011 + 0.0001 * new)[among]
        return bool(np.mean(fits) >= 0.8) and len(np.unique(old[among][fits])) >= 5

    def extent(self, shift: Shift) -> Extent | None:
        """None where heaps cannot show it."""
        before = 0.0
        if shift.kind in ("same_value", "lost") or (shift.kind == "form" and self.field != "price"):
            old, new = self.sides(f"{self.field} form" if shift.kind == "form" else "")
            hit, before = new == shift.value, float(np.mean(old == shift.value))
        elif shift.kind == "far" or (shift.kind == "factor" and self.is_matched):
            # Sales come and go meanwhile, so a price counts once it is more than halfway to the factor.
            hit = (np.log(self.ratios) / np.log(shift.value) > 0.5) & ~self.explained
            if not self.is_matched:
                old = self.sides()[0]
                before = float(np.mean(np.log(old / np.median(old)) / np.log(shift.value) > 0.5))
        elif not self.is_matched:
            return None
        elif shift.kind == "form":  # of a price: it lost its cents
            old, new = self.sides()
            hit = self.changed & (new % 1 == 0) & (np.abs(new - old) < 1) & ~self.explained
        elif shift.kind == "scattered":
            hit = self.moved(ORDINARY)
        else:  # a return is the repair of something too small to alert
            hit = self.changed & (self.sides()[1] != self.former)
        return Extent(self.new[hit], len(self.new), before)


def beyond(ratios: NDArray[np.float64], factor: float) -> Mask:
    return np.asarray((ratios >= factor) | (ratios <= 1 / factor))


def commonest(values: NDArray[Any]) -> tuple[Any, float]:
    """The commonest value, and its share."""
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts.argmax()], float(counts.max() / len(values))


def greatest_gain(old: NDArray[Any], new: NDArray[Any]) -> Any:
    """The value whose share rose most."""
    return max(np.unique(new), key=lambda value: np.mean(new == value) - np.mean(old == value))


def is_round_discount(factor: float) -> bool:
    """
    >>> [is_round_discount(factor) for factor in (0.8, 2 / 3, 1 / 1.2, 0.1, 2)]
    [True, True, False, False, False]
    """
    return DEEPEST_UNMARKED <= factor < 1 and min(abs(factor - round(factor * 20) / 20), abs(factor - 2 / 3)) <= 0.006
