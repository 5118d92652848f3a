"""The pages of a few hosts and periods, one by one, from which causes are read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from workbench.analysis.metrics import ACCESS_METRICS, FIELD_PREFIX, METRICS
from workbench.analysis.shapes import Shape

PAGE_LIMIT = 20_000  # per host and period, chosen by URL so that two periods hold the same ones

_FAILS = ", ".join(f"if({metric.condition}, '{name}', NULL)" for name, metric in METRICS.items())


class SampledPage(NamedTuple):
    url_key: str
    page_key: str
    url: str | None
    fetched_at: datetime
    role: str
    page_kind: str
    status: str
    status_reason: str | None
    http_status: int | None
    title: str | None
    price: str | None
    currency: str | None
    displayed_price: str | None
    null_reason: str | None
    markup_null_reason: str | None
    price_source: str | None
    structured_fields: list[str]
    warnings: list[dict[str, str]]
    failed_metrics: list[str]
    shape: Shape

    def counts_for(self, metric: str) -> bool:
        return self.role == "product" or metric in ACCESS_METRICS

    def fails(self, metric: str) -> bool:
        if metric.startswith(FIELD_PREFIX):
            return self.role == "product" and metric.removeprefix(FIELD_PREFIX) not in self.structured_fields
        return self.counts_for(metric) and metric in self.failed_metrics


class Samples:
    """Reads the store once for all the hosts and periods wanted, and hands out one at a time."""

    def __init__(self, connection: DuckDBPyConnection, wanted: Iterable[tuple[str, str]]) -> None:
        self._connection = connection
        _choose(connection, wanted)
        connection.execute(f"""
            CREATE TEMP TABLE sampled AS
            SELECT host, period, url_key, page_key, source_url, fetched_at, role, page_kind, status, status_reason,
                http_status, title, price, currency, displayed_price, null_reason, markup_null_reason,
                field_sources['price'], structured_fields, warnings, list_distinct([{_FAILS}]), shape_id
            FROM chosen WHERE role <> 'other'
            QUALIFY row_number() OVER (PARTITION BY host, period ORDER BY hash(url_key)) <= {PAGE_LIMIT}
            ORDER BY host, period""")
        self._shapes = _shapes_by_id(connection, "SELECT shape_id FROM sampled")

    def pages(self, host: str, period: str) -> list[SampledPage]:
        query = "SELECT * EXCLUDE (host, period) FROM sampled WHERE host = $host AND period = $period ORDER BY url_key"
        rows = self._connection.sql(query, params={"host": host, "period": period}).to_arrow_table()
        columns = [column.to_pylist() for column in rows.columns]
        return [SampledPage._make([*row[:-1], self._shapes[row[-1]]]) for row in zip(*columns, strict=True)]


class ShapeCounts(NamedTuple):
    all_pages: Counter[Shape]
    same_urls: Counter[Shape]  # of the URLs that the host's other period has too


def shape_counts(
    connection: DuckDBPyConnection, wanted: Iterable[tuple[str, str]]
) -> Mapping[tuple[str, str], ShapeCounts]:
    """Product pages per shape, for two periods of each host."""
    _choose(connection, wanted)
    connection.execute("""
        CREATE TEMP TABLE shape_pages AS
        SELECT host, period, shape_id, count(*) AS pages, count(*) FILTER (periods > 1) AS same
        FROM (SELECT host, period, shape_id, count(*) OVER (PARTITION BY url_key) AS periods
            FROM chosen WHERE role = 'product')
        GROUP BY ALL""")
    shapes = _shapes_by_id(connection, "SELECT shape_id FROM shape_pages")
    counts: dict[tuple[str, str], ShapeCounts] = defaultdict(lambda: ShapeCounts(Counter(), Counter()))
    for host, period, shape_id, pages, same in connection.sql("FROM shape_pages").fetchall():
        counts[host, period].all_pages[shapes[shape_id]] += pages
        if same:
            counts[host, period].same_urls[shapes[shape_id]] += same
    return counts


def _choose(connection: DuckDBPyConnection, wanted: Iterable[tuple[str, str]]) -> None:
    """Point the view `chosen` at some hosts' periods. Naming the weeks spares DuckDB the files of all others."""
    pairs = pd.DataFrame(sorted(set(wanted)), columns=["host", "period"], dtype="str")
    connection.register("wanted", pairs)
    weeks = ", ".join(f"'{week}'" for week in sorted({period.partition(" ")[0] for period in pairs["period"]})) or "''"
    connection.execute(f"CREATE OR REPLACE TEMP VIEW chosen_weeks AS FROM pages WHERE week IN ({weeks})")
    connection.execute(f"""
        CREATE OR REPLACE TEMP VIEW chosen AS
        FROM classified SEMI JOIN wanted USING (host, period) WHERE week IN ({weeks})""")


def _shapes_by_id(connection: DuckDBPyConnection, ids: str) -> dict[object, Shape]:
    query = f"SELECT shape_id, any_value(shape) FROM chosen_weeks WHERE shape_id IN ({ids}) GROUP BY ALL"
    return {shape_id: tuple(shape) for shape_id, shape in connection.sql(query).fetchall()}
