"""The one pass over history: pages counted by what they gave, and by what the same product gave the time before."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from workbench.analysis.metrics import ANY_WARNING, METRICS

# Pages that agree in these columns are of one kind: they count alike in every rate.
KIND = "status, null_reason, markup_null_reason, filled_fields, structured_fields, warning_codes, price_trust"

# Cells hold only a hash of the kind. One host and week that has it is enough to look it up.
_PLACES = """
    SELECT list(DISTINCT left(period, 8)), list(DISTINCT host)
    FROM (SELECT max(period) AS period, arg_max(host, period) AS host FROM cells GROUP BY kind)
"""
_KINDS = f"""
    SELECT hash({KIND}) AS kind, *, {ANY_WARNING} AS warnings,
        {", ".join(f"{metric.condition} AS {name}" for name, metric in METRICS.items())}
    FROM (SELECT DISTINCT {KIND} FROM pages WHERE week IN $weeks::VARCHAR[]
        AND host IN $hosts::VARCHAR[])
"""

_CELLS = f"""
    CREATE TEMP TABLE cells AS
    WITH slim AS (
        SELECT product, hash(url_key) AS url, host, period, role, hash({KIND}) AS kind, fetched_at FROM classified
    ), paired AS (
        SELECT *,
            lag(if(role = 'product', kind, NULL) IGNORE NULLS) OVER history AS last_read,
            lag(if(role <> 'other', kind, NULL) IGNORE NULLS) OVER history AS last_tried
        FROM slim WINDOW history AS (PARTITION BY product ORDER BY period, url)
    )
    SELECT host, period, role, kind, last_read, last_tried, count(*)::INT AS pages, max(fetched_at) AS last_fetched_at
    FROM paired GROUP BY ALL
"""

_PERIODS = """
    CREATE TEMP TABLE host_periods AS
    SELECT row_number() OVER (ORDER BY host, period) - 1 AS row, host, period, sum(pages)::BIGINT AS pages_seen,
        coalesce(sum(pages) FILTER (role = 'product'), 0)::BIGINT AS pages,
        coalesce(sum(pages) FILTER (role <> 'other'), 0)::BIGINT AS pages_tried,
        coalesce(sum(pages) FILTER (last_tried IS NOT NULL), 0)::BIGINT AS pages_matched,
        max(last_fetched_at) AS last_fetched_at
    FROM cells GROUP BY host, period
"""

# Every fetch counts here, since many products may have led to one URL.
_OTHER_PAGES = """
    SELECT host, week, count(*), count(*) FILTER (page_kind IN ('wall', 'home', 'shell', 'not_found', 'error'))
    FROM pages WHERE status = 'no_product' AND week <= getvariable('last_week')
    GROUP BY ALL
"""

Counts = NDArray[np.int32]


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
    periods: pd.DataFrame  # a row per host and period with pages, sorted
    kinds: pd.DataFrame  # a row per kind of page, with a column per metric
    read: Transitions  # product pages
    tried: Transitions  # product, failed and gated pages
    others: dict[tuple[str, str], OtherPages]  # by host and week

    @property
    def fields(self) -> list[str]:
        return sorted({field for fields in self.kinds["filled_fields"] for field in fields})

    def has_field(self, column: str) -> NDArray[np.bool_]:
        """For each kind and each of `fields`, whether `filled_fields` or `structured_fields` holds it."""
        fields = self.fields
        rows = [[field in held for field in fields] for held in map(set, self.kinds[column])]
        return np.array(rows, bool).reshape(len(self.kinds), len(fields))


def tally(connection: DuckDBPyConnection) -> Tallies:
    """Aggregate the view `classified`."""
    connection.execute(_CELLS)
    connection.execute(_PERIODS)
    periods = connection.sql("SELECT * EXCLUDE (row) FROM host_periods ORDER BY row").df()
    [(weeks, hosts)] = connection.sql(_PLACES).fetchall()
    connection.execute(
        f"CREATE TEMP TABLE kinds AS SELECT row_number() OVER () - 1 AS number, * FROM ({_KINDS})",
        {"weeks": weeks, "hosts": hosts},
    )
    return Tallies(
        periods=periods,
        kinds=connection.sql("FROM kinds ORDER BY number").df(),
        read=_transitions(connection, "role = 'product'", "last_read", len(periods)),
        tried=_transitions(connection, "role <> 'other'", "last_tried", len(periods)),
        others={(host, week): OtherPages(*n) for host, week, *n in connection.sql(_OTHER_PAGES).fetchall()},
    )


def _transitions(connection: DuckDBPyConnection, condition: str, earlier: str, rows: int) -> Transitions:
    cells = connection.sql(f"""
        SELECT row, now.number * 4294967296 + coalesce(earlier.number + 1, 0) AS pair, cells.pages
        FROM cells JOIN host_periods USING (host, period) JOIN kinds now USING (kind)
            LEFT JOIN kinds earlier ON earlier.kind = cells.{earlier}
        WHERE {condition} ORDER BY ALL""").fetchnumpy()
    pairs, columns = np.unique(np.asarray(cells["pair"]), return_inverse=True)
    places, counts = np.asarray(cells["row"]), np.asarray(cells["pages"])
    return Transitions(rows, places, columns, counts, now=pairs >> 32, earlier=(pairs & 0xFFFFFFFF) - 1)
