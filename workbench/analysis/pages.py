"""Which pages the rates count, and the pages behind a rate."""

import re
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from workbench.analysis.metrics import ACCESS_METRICS, ANY_WARNING, METRICS
from workbench.errors import UsageError
from workbench.model.product_urls import PRODUCT_ENDING
from workbench.settings import Settings
from workbench.store import Store
from workbench.store.identity import match_products

if TYPE_CHECKING:
    from pandas import DataFrame

PATTERN_URLS = 3  # recognised product URLs that establish a pattern
PATTERN_PURITY = 0.8  # their least share of the URLs that fit it, listings and articles aside

_CONDITIONS = {name: metric.condition for name, metric in METRICS.items()} | {
    "price_mismatch": METRICS["mismatch"].condition,
    "warnings": ANY_WARNING,
    "coverage": "coverage < 1 OR len(filled_fields) < max(len(filled_fields)) "
    "OVER (PARTITION BY product ORDER BY week)",
}

_WEEKS = "SELECT *, week AS period FROM stored.latest WHERE week <= getvariable('last_week')"

# A day is judged as one more period, which sorts after the rest of its week.
_WEEKS_AND_DAY = """
    SELECT *, week AS period FROM stored.latest WHERE week < getvariable('last_week')
    UNION ALL BY NAME
    SELECT *, if(fetched_at::DATE = getvariable('day'), week || ' ' || getvariable('day'), week) AS period
    FROM stored.pages WHERE week = getvariable('last_week') AND fetched_at::DATE <= getvariable('day')
    QUALIFY row_number() OVER (PARTITION BY url_key, period ORDER BY fetched_at DESC, page_key DESC) = 1
"""

# A pattern needs a literal part: that products live at `/<anything>` says nothing about `/about-us`. It is the
# first folder, the last folder, a marker such as `-p-123.html`, a closing number in one folder, or the query's keys.
_TEMPLATES = rf"""
    CREATE TEMP TABLE url_templates AS
    WITH split AS (
        SELECT *, string_split(trim(regexp_replace(
                regexp_extract(url_key, '^[^/]*//[^/]*([^?]*)', 1), '\d+', '#', 'g'), '/'), '/') AS steps,
            regexp_replace(regexp_extract(url_key, '\?(.*)', 1), '=[^&]*', '', 'g') AS query_keys
        FROM url_history
        WHERE host IN (SELECT host FROM url_history WHERE unrecognised_in IS NOT NULL)
    ), ends AS (
        SELECT *, regexp_extract(steps[-1], '{PRODUCT_ENDING}') AS marker FROM split
    )
    SELECT host, url_key, recognised_in, unrecognised_in, unnest([
        if(len(steps) > 1 AND len(steps[1]) > 2 AND steps[1] NOT LIKE '__-__', steps[1] || '/' || len(steps), NULL),
        if(len(steps) > 2 OR steps[-2] = 'p', '*/' || steps[-2] || '/*', NULL),
        if(marker <> '', '*' || marker, NULL),
        if(steps[-1] LIKE '%#', array_to_string(steps[:-2], '/') || '/*#', NULL),
        if(query_keys <> '', array_to_string(steps, '/') || '?' || query_keys, NULL)
    ]) AS template
    FROM ends
"""

_PRODUCT_URLS = f"""
    CREATE TEMP TABLE product_urls AS
    WITH arrivals AS (
        SELECT host, template, recognised_in AS period, 1 AS products, 0 AS others FROM url_templates
        UNION ALL SELECT host, template, unrecognised_in, 0, 1 FROM url_templates
            WHERE recognised_in IS NULL OR unrecognised_in < recognised_in
    ), so_far AS (
        SELECT host, template, period,
            sum(sum(products)) OVER earlier AS products, sum(sum(others)) OVER earlier AS others
        FROM arrivals WHERE template IS NOT NULL AND period IS NOT NULL GROUP BY host, template, period
        WINDOW earlier AS (PARTITION BY host, template ORDER BY period)
    ), inferred AS (
        SELECT host, template, min(period) AS since FROM so_far
        WHERE products >= {PATTERN_URLS} AND products >= {PATTERN_PURITY} * (products + others) GROUP BY ALL
    ), fitting AS (
        SELECT url_key, min(since) AS since FROM url_templates JOIN inferred USING (host, template)
        WHERE host NOT IN (SELECT unnest($pattern_hosts::VARCHAR[])) GROUP BY ALL
        UNION ALL SELECT unnest($matching_urls::VARCHAR[]), ''
    )
    SELECT url_key, product, min(recognised_in) OVER (PARTITION BY product) AS recognised_in, since AS fits_since
    FROM url_products LEFT JOIN fitting USING (url_key)
"""

# Having been a product outranks looking like a listing: a page without its markup may show only its carousel.
_CLASSIFIED = """
    CREATE TEMP VIEW classified AS
    SELECT in_scope.*, product, CASE
        WHEN status IN ('failed', 'gated') THEN status
        WHEN recognised_in <= period OR fits_since <= period AND page_kind NOT IN ('listing', 'article') THEN 'product'
        ELSE 'other' END AS role
    FROM in_scope JOIN product_urls USING (url_key)
"""


def classify_pages(
    connection: DuckDBPyConnection,
    settings: Settings,
    last_week: str,
    hosts: Sequence[str] = (),
    day: date | None = None,
) -> None:
    """Create the view `classified`: the pages up to a week or day, each with its `period`, `product` and `role`.

    The role is `product`, `failed`, `gated` or `other`. No page's role depends on a later period.
    """
    for name, value in {"last_week": last_week, "only_hosts": list(hosts), "day": day}.items():
        connection.execute(f"SET VARIABLE {name} = $value", {"value": value})
    of_host = "WHERE host IN getvariable('only_hosts')" if hosts else ""
    connection.execute(f"CREATE TEMP VIEW in_scope AS FROM ({_WEEKS_AND_DAY if day else _WEEKS}) {of_host}")
    match_products(connection)
    connection.execute(_TEMPLATES)
    connection.execute(_PRODUCT_URLS, _configured_patterns(connection, settings))
    connection.execute(_CLASSIFIED)


def _configured_patterns(connection: DuckDBPyConnection, settings: Settings) -> dict[str, list[str]]:
    """Matched here, because the settings hold Python's regular expressions and DuckDB's are another dialect."""
    doubtful = connection.sql(
        "SELECT host, list(url_key) FROM url_history WHERE unrecognised_in IS NOT NULL GROUP BY 1"
    )
    hosts, matching = [], []
    for host, urls in doubtful.fetchall():
        if pattern := settings.site(host).product_url_pattern:
            hosts.append(host)
            matching += [url for url in urls if re.search(pattern, url)]
    return {"pattern_hosts": hosts, "matching_urls": matching}


def named_rate(text: str) -> str:
    """
    >>> named_rate(" Warning_invalid_json"), named_rate("null_price")
    ('invalid_json', 'null_price')
    """
    name = text.strip().lower().removeprefix("warning_")
    if name not in _CONDITIONS:
        raise UsageError(f"{name!r} is no warning code or rate; choose from {', '.join(_CONDITIONS)}")
    return name


def failing_pages(
    store: Store, settings: Settings, metric: str, hosts: Sequence[str], weeks: Sequence[str]
) -> "DataFrame":
    """The keys of the pages behind a rate, such as `null_price`, or a warning code. With no hosts, of all."""
    name = named_rate(metric)
    role = name if name in ACCESS_METRICS else "product"
    query = f"""
        SELECT url_key, page_key FROM (SELECT *, role = '{role}' AND ({_CONDITIONS[name]}) AS fails FROM classified)
        WHERE fails AND list_contains($weeks, week) ORDER BY host, week, url_key"""
    with store.connect() as connection:
        classify_pages(connection, settings, max(weeks), hosts)
        return connection.execute(query, {"weeks": list(weeks)}).df()
