"""The one pass over history: pages counted by what they gave, and by what the same product gave the time before.

The rates follow from these counts. docs/alerts.md defines each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from workbench.analysis.metrics import ACCESS_METRICS, ANY_WARNING, METRICS, PRICE_METRICS, WARNING_CODES
from workbench.settings import Settings, Site

HABIT_WEEKS = 4  # pooled to tell how often a host fills a field, so that one lucky week sets no standard

# Pages that agree in these columns are of one kind: they count alike in every rate.
KIND = "status, null_reason, markup_null_reason, filled_fields, structured_fields, warning_codes, price_trust"

# Cells hold only a hash of the kind. One host and week that has it is enough to look it up.
_PLACES = """
    SELECT list(DISTINCT left(period, 8)), list(DISTINCT host)
    FROM (SELECT max(period) AS period, arg_max(host, period) AS host FROM cells GROUP BY kind)
"""
_KINDS = f"""
    CREATE TEMP TABLE kinds AS
    SELECT row_number() OVER () - 1 AS number, hash({KIND}) AS kind, filled_fields, structured_fields,
        coalesce(null_reason, '') AS null_price_reason, coalesce(markup_null_reason, '') AS markup_null_price_reason,
        coalesce(price_trust = 'confirmed', false) AS confirmed, {ANY_WARNING} AS warnings,
        {", ".join(f"{metric.condition} AS {name}" for name, metric in METRICS.items())}
    FROM (SELECT DISTINCT {KIND} FROM pages WHERE week IN $weeks::VARCHAR[] AND host IN $hosts::VARCHAR[])
"""

_CELLS = f"""
    CREATE TEMP TABLE cells AS
    WITH slim AS (
        SELECT product, hash(url_key) AS url, host, period, role, hash({KIND}) AS kind FROM classified
    ), paired AS (
        SELECT *,
            lag(if(role = 'product', kind, NULL) IGNORE NULLS) OVER history AS last_read,
            lag(if(role <> 'other', kind, NULL) IGNORE NULLS) OVER history AS last_tried
        FROM slim WINDOW history AS (PARTITION BY product ORDER BY period, url)
    )
    SELECT host, period, role, kind, last_read, last_tried, count(*)::INT AS pages
    FROM paired GROUP BY ALL
"""

_PERIODS = """
    CREATE TEMP TABLE host_periods AS
    SELECT row_number() OVER (ORDER BY host, period) - 1 AS row, host, period, sum(pages)::BIGINT AS pages_seen,
        coalesce(sum(pages) FILTER (role = 'product'), 0)::BIGINT AS pages,
        coalesce(sum(pages) FILTER (role <> 'other'), 0)::BIGINT AS pages_tried,
        coalesce(sum(pages) FILTER (last_tried IS NOT NULL), 0)::BIGINT AS pages_matched
    FROM cells GROUP BY host, period
"""

# Every fetch counts here, since many products may have led to one URL.
_OTHER_PAGES = """
    SELECT host, week, count(*), count(*) FILTER (page_kind IN ('wall', 'home', 'shell', 'not_found', 'error'))
    FROM pages WHERE status = 'no_product' AND week <= getvariable('last_week')
    GROUP BY ALL
"""

Columns = dict[str, NDArray[Any]]  # a table: judging does without pandas, which takes as long to load as all else
Counts = NDArray[np.int32]
Shares = NDArray[np.float64]


class OtherPages(NamedTuple):
    """A host's fetches in one week that found no product."""

    fetches: int = 0
    stand_ins: int = 0  # among them, the kinds that shops serve in a product's place


@dataclass(frozen=True)
class Transitions:
    """Pages per host and period (rows) and per pair of kinds, now and at the product's previous fetch (columns).

    Only the cells with pages are held."""

    height: int
    rows: NDArray[np.integer]
    columns: NDArray[np.intp]
    counts: Counts
    now: NDArray[np.intp]  # for each column, a row of the kinds
    earlier: NDArray[np.intp]  # -1 for a product's first fetch

    def total(self, weights: NDArray[np.generic]) -> NDArray[np.float64]:
        """For each host and period, the sum of a weight per kind over its pages."""
        return self._times(weights[self.now])

    def _times(self, weights: NDArray[Any]) -> NDArray[np.float64]:
        """The product with a vector or a matrix."""
        sums = np.zeros((self.height, *weights.shape[1:]))
        for place in np.ndindex(weights.shape[1:]):
            if (own := weights[:, *place]).any():
                sums[:, *place] = np.bincount(self.rows, self.counts * own[self.columns], self.height)
        return sums

    def compared(self, fails: NDArray[np.bool_]) -> dict[str, Counts]:
        """Counts for metrics (columns) that each kind (rows) fails or not."""
        paired = np.broadcast_to((self.earlier >= 0)[:, None], (len(self.now), fails.shape[1]))
        now, before = fails[self.now], fails[self.earlier] & paired
        masks = {
            "total": np.ones_like(now),
            "failing": now,
            "paired": paired,
            "failed_before": before,
            "worsened": paired & now & ~before,
            "healed": before & ~now,
        }
        return {name: self._times(mask).astype(np.int32) for name, mask in masks.items()}


@dataclass(frozen=True)
class Tallies:
    periods: Columns  # a row per host and period with pages, sorted
    kinds: Columns  # a row per kind of page, with a column per metric
    read: Transitions  # product pages
    tried: Transitions  # product, failed and gated pages
    others: dict[tuple[str, str], OtherPages]  # by host and week
    settings: Settings

    @cached_property
    def hosts(self) -> dict[str, slice]:
        """Each one's rows of `periods`."""
        hosts, starts, sizes = np.unique(self.periods["host"], return_index=True, return_counts=True)
        return {host: slice(start, start + size) for host, start, size in zip(hosts, starts, sizes, strict=True)}

    @cached_property
    def fields(self) -> list[str]:
        return sorted({field for fields in self.kinds["filled_fields"] for field in fields})

    def has_field(self, column: str) -> NDArray[np.bool_]:
        """For each kind and each of `fields`, whether `filled_fields` or `structured_fields` holds it."""
        rows = [[field in held for field in self.fields] for held in map(set, self.kinds[column])]
        return np.array(rows, bool).reshape(len(rows), len(self.fields))

    def fails(self, metrics: Sequence[str]) -> NDArray[np.bool_]:
        """For each kind and each of the metrics."""
        return np.column_stack([self.kinds[name] for name in metrics]).astype(bool)

    @cached_property
    def host_rates(self) -> Columns:
        """For each row of `periods`."""
        return self.rates(np.arange(self.read.height), self.read, self.tried)

    def by_period(self, host: str, name: str) -> dict[str, Any]:
        """One of a host's rates or counts."""
        rows, column = self.hosts[host], (self.periods if name in self.periods else self.host_rates)[name]
        return dict(zip(self.periods["period"][rows], column[rows].tolist(), strict=True))

    def rates(self, rows: NDArray[np.intp], read: Transitions, tried: Transitions) -> Columns:
        """For each row of `read` and `tried`, whose pages are among those of the given row of `periods`.

        A rate is null where no page could count towards it, which is not the same as 0."""
        kinds, sites = self.kinds, [self.settings.site(host) for host in self.periods["host"][rows]]
        counts = (part.total(np.ones_like(kinds["number"])) for part in (read, tried))
        pages, attempts = (np.where(count > 0, count, np.nan) for count in counts)
        priced = np.where([site.sells_products for site in sites], pages, np.nan)
        rates = {name: total / pages for name, total in self._field_totals(rows, read, sites).items()}
        rates |= {name: read.total(kinds[name]) / priced for name in (*PRICE_METRICS, "confirmed")}
        rates["warnings"] = read.total(kinds["warnings"]) / pages
        rates |= {name: tried.total(kinds[name]) / attempts for name in ACCESS_METRICS}
        for code in WARNING_CODES:
            rates[f"warning_{code}"] = read.total(kinds["mismatch" if code == "price_mismatch" else code]) / pages
        for rate in ("null_price", "markup_null_price"):
            reasons = kinds[f"{rate}_reason"]
            for reason in sorted(set(reasons) - {"", *ACCESS_METRICS}):
                rates[f"{rate}_{reason}"] = read.total(reasons == reason) / priced
        return rates

    def _field_totals(self, rows: NDArray[np.intp], read: Transitions, sites: list[Site]) -> Columns:
        """Coverage and completeness, summed over the pages of each row of `read`."""
        filled, structured = self.has_field("filled_fields"), self.has_field("structured_fields")
        tracked = np.array([[field in site.tracked for field in self.fields] for site in sites], bool)
        tracked = tracked.reshape(len(sites), len(self.fields))
        lost = self._lost_shares(self.read.total(filled))[rows] * tracked

        kind = read.now[read.columns]
        expected = filled.sum(axis=1)[kind].astype(float)
        for field in range(filled.shape[1]):
            expected += lost[read.rows, field] * ~filled[kind, field]
        coverage = structured.sum(axis=1)[kind] / np.maximum(expected, 1)
        return {
            "coverage": np.bincount(read.rows, coverage * read.counts, len(rows)),
            "completeness": (read.total(filled) * tracked).sum(axis=1) / [len(site.tracked) for site in sites],
        }

    def _lost_shares(self, filled: Shares) -> Shares:
        """Of the pages that lack a field, the share that would have had it when the host was at its best.

        A shop that always gave a brand on 60% of its pages has lost nothing; one that now gives none has lost it on
        60%."""
        pages = self.periods["pages"][:, None]
        lost = np.zeros(filled.shape)
        for rows in self.hosts.values():
            sums = np.hstack([pages[rows], filled[rows]]).cumsum(axis=0)
            sums[HABIT_WEEKS:] -= sums[:-HABIT_WEEKS].copy()
            best = np.maximum.accumulate(sums[:, 1:] / np.maximum(sums[:, :1], 1))
            now = slice(rows.start + 1, rows.stop)
            lost[now] = np.maximum(best[:-1] * pages[now] - filled[now], 0) / np.maximum(pages[now] - filled[now], 1)
        return lost


def tally(connection: DuckDBPyConnection, settings: Settings) -> Tallies:
    """Aggregate the view `classified`."""
    connection.execute(_CELLS)
    connection.execute(_PERIODS)
    [(weeks, hosts)] = connection.execute(_PLACES).fetchall()
    connection.execute(_KINDS, {"weeks": weeks, "hosts": hosts})
    periods = columns_of(connection, "FROM host_periods ORDER BY row")
    return Tallies(
        periods=periods,
        kinds=columns_of(connection, "FROM kinds ORDER BY number"),
        read=_transitions(connection, "role = 'product'", "last_read", len(periods["row"])),
        tried=_transitions(connection, "role <> 'other'", "last_tried", len(periods["row"])),
        others={(host, week): OtherPages(*n) for host, week, *n in connection.execute(_OTHER_PAGES).fetchall()},
        settings=settings,
    )


def columns_of(connection: DuckDBPyConnection, query: str, parameters: object = None) -> Columns:
    return {name: np.asarray(column) for name, column in connection.execute(query, parameters).fetchnumpy().items()}


def _transitions(connection: DuckDBPyConnection, condition: str, earlier: str, rows: int) -> Transitions:
    query = f"""
        SELECT row, now.number * 4294967296 + coalesce(earlier.number + 1, 0) AS pair, cells.pages
        FROM cells JOIN host_periods USING (host, period) JOIN kinds now USING (kind)
            LEFT JOIN kinds earlier ON earlier.kind = cells.{earlier}
        WHERE {condition} ORDER BY ALL"""
    places, pair, counts = columns_of(connection, query).values()
    pairs, columns = np.unique(pair, return_inverse=True)
    return Transitions(rows, places, columns, counts, now=pairs >> 32, earlier=(pairs & 0xFFFFFFFF) - 1)
