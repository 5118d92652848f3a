"""The one pass over history: pages counted by what they gave, and by what the same URL gave the time before."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray
from scipy import sparse

from workbench.analysis.metrics import ANY_WARNING, METRICS

# Pages that agree in these columns are of one kind: they count alike in every rate.
_KIND = "status, null_reason, markup_null_reason, filled_fields, structured_fields, warning_codes"

# Cells hold only a hash of the kind. One host and week that has it is enough to look it up.
_PLACES = """
    SELECT list(DISTINCT left(period, 8)), list(DISTINCT host)
    FROM (SELECT max(period) AS period, arg_max(host, period) AS host FROM cells GROUP BY kind)
"""
_KINDS = f"""
    SELECT hash({_KIND}) AS kind, *, {ANY_WARNING} AS warnings,
        {", ".join(f"{metric.condition} AS {name}" for name, metric in METRICS.items())}
    FROM (SELECT DISTINCT {_KIND} FROM pages WHERE week IN $weeks::VARCHAR[]
        AND host IN $hosts::VARCHAR[])
"""

_CELLS = f"""
    CREATE TEMP TABLE cells AS
    WITH slim AS (
        SELECT hash(url_key) AS url, host, period, role, hash({_KIND}) AS kind, fetched_at,
            hash(extractor_version, settings_hash) AS maker, hash(extractor_version) AS version,
            {METRICS["mismatch"].condition} AS mismatched,
            hash(shape_id) AS shape, entity_type, list_price_minor AS list_price,
            if(price_minor > 0, price_minor, NULL) AS price, if(price_minor > 0, currency, NULL) AS currency
        FROM classified
    ), paired AS (
        SELECT *,
            lag(if(role = 'product', kind, NULL) IGNORE NULLS) OVER history AS last_read,
            lag(if(role <> 'other', kind, NULL) IGNORE NULLS) OVER history AS last_tried,
            if(shape <> lag(shape) OVER history, lag(entity_type) OVER history, NULL) AS reshaped_entity,
            lag(price IGNORE NULLS) OVER history AS last_price,
            lag(currency IGNORE NULLS) OVER history AS last_currency,
            lag(if(price IS NULL, NULL, period) IGNORE NULLS) OVER history AS last_priced_in,
            lag(if(price IS NULL, NULL, mismatched) IGNORE NULLS) OVER history AS last_mismatched,
            lag(list_price) OVER history AS last_list_price,
            max(price) OVER (history ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS highest_price
        FROM slim WINDOW history AS (PARTITION BY url ORDER BY period)
    ), moved AS (
        SELECT *, CASE WHEN currency = last_currency AND price / last_price NOT BETWEEN 0.6 AND 1.67
            THEN price / last_price END AS ratio
        FROM paired
    )
    SELECT host, period, role, kind, last_read, last_tried, maker, version,
        if(role = 'product' AND kind <> last_read, reshaped_entity, NULL) AS reshaped_entity,
        if(price IS NULL, NULL, last_priced_in) AS priced_before_in,
        round(ratio, 2 - floor(log10(ratio))::INT) AS factor,
        ratio > 1 AND price <= 1.25 * highest_price AS seen_before,
        coalesce(if(ratio < 1, list_price / last_price, price / last_list_price) BETWEEN 0.8 AND 1.25
            AND ratio IS NOT NULL, false) AS list_price_explains,
        coalesce(last_mismatched AND NOT mismatched, false) AS mends_mismatch,
        if(currency <> last_currency, last_currency, NULL) AS old_currency,
        if(currency <> last_currency, currency, NULL) AS new_currency,
        count(*)::INT AS pages, max(fetched_at) AS last_fetched_at
    FROM moved GROUP BY ALL
"""

_PERIODS = """
    CREATE TEMP TABLE host_periods AS
    SELECT row_number() OVER (ORDER BY host, period) - 1 AS row, host, period, sum(pages)::BIGINT AS pages_seen,
        coalesce(sum(pages) FILTER (role = 'product'), 0)::BIGINT AS pages,
        coalesce(sum(pages) FILTER (role <> 'other'), 0)::BIGINT AS pages_tried,
        bit_xor(DISTINCT maker) AS makers, bit_xor(DISTINCT version) AS versions,
        max(last_fetched_at) AS last_fetched_at
    FROM cells GROUP BY host, period
"""

_PRICE_MOVES = """
    SELECT host, period, priced_before_in, coalesce(factor, 1), coalesce(seen_before, false), list_price_explains,
        mends_mismatch, old_currency, new_currency, sum(pages)::INT AS pages
    FROM cells WHERE priced_before_in IS NOT NULL GROUP BY ALL ORDER BY ALL
"""

_RESHAPED = "SELECT host, period, reshaped_entity, sum(pages)::INT FROM cells WHERE reshaped_entity <> '' GROUP BY ALL"

Counts = NDArray[np.int32]


@dataclass(frozen=True)
class Transitions:
    """Pages per host and period (rows) and per pair of kinds, now and at the URL's previous fetch (columns)."""

    pages: sparse.csr_array
    now: NDArray[np.intp]  # rows of the kinds
    earlier: NDArray[np.intp]  # -1 for a URL's first fetch

    def total(self, weights: NDArray[np.generic]) -> NDArray[np.float64]:
        """For each host and period, the sum of a weight per kind over its pages."""
        return np.asarray(self.pages @ weights[self.now].astype(float))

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
        return {name: np.asarray(self.pages @ mask.astype(np.int32), np.int32) for name, mask in masks.items()}


@dataclass(frozen=True)
class Tallies:
    periods: pd.DataFrame  # a row per host and period with pages, sorted
    kinds: pd.DataFrame  # a row per kind of page, with a column per metric
    read: Transitions  # product pages
    tried: Transitions  # product, failed and gated pages
    price_moves: list[tuple[Any, ...]]  # how prices on the same URLs moved; a modest move counts as none
    reshaped: list[tuple[str, str, str, int]]  # pages whose kind and shape both changed, by the entity that they had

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
        price_moves=connection.sql(_PRICE_MOVES).fetchall(),
        reshaped=connection.sql(_RESHAPED).fetchall(),
    )


def _transitions(connection: DuckDBPyConnection, condition: str, earlier: str, rows: int) -> Transitions:
    cells = connection.sql(f"""
        SELECT row, now.number * 4294967296 + coalesce(earlier.number + 1, 0) AS pair, cells.pages
        FROM cells JOIN host_periods USING (host, period) JOIN kinds now USING (kind)
            LEFT JOIN kinds earlier ON earlier.kind = cells.{earlier}
        WHERE {condition}""").fetchnumpy()
    pairs, columns = np.unique(np.asarray(cells["pair"]), return_inverse=True)
    pages = sparse.csr_array((cells["pages"], (cells["row"], columns)), shape=(rows, len(pairs)))
    return Transitions(pages, now=pairs >> 32, earlier=(pairs & 0xFFFFFFFF) - 1)
