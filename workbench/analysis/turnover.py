"""Whether an acknowledged rate, though it is no higher, now comes from other products."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from duckdb import DuckDBPyConnection

from workbench.analysis.detection import BASELINE_PERIODS, SIGNIFICANCE, History, chance, is_large
from workbench.analysis.metrics import ACCESS_METRICS, FIELD_PREFIX, METRICS
from workbench.analysis.values import LEAST_URLS, sql_text
from workbench.store.acknowledgements import Acknowledgement

# By acknowledged week and metric, for each later period: the products that have turned bad since, of so many.
Turned = dict[tuple[str, str], dict[str, tuple[int, int]]]

_TURNED = """
    WITH own AS MATERIALIZED (
        SELECT host, known, product, week, period, bool_or({condition}) AS fails
        FROM classified JOIN (SELECT DISTINCT unnest($hosts) AS host, unnest($weeks) AS known) USING (host)
        WHERE week >= known AND week >= $first AND role {role} GROUP BY ALL
    )
    SELECT host, known, period, count(*) FILTER (fails AND NOT failed), count(*)
    FROM own JOIN (
        SELECT known, product, bool_or(fails) AS failed FROM own WHERE week = known GROUP BY ALL
    ) USING (known, product)
    WHERE week > known GROUP BY ALL
"""


def turned_since(connection: DuckDBPyConnection, entries: Sequence[Acknowledgement]) -> dict[str, Turned]:
    """By host, from the view `classified`."""
    turned: dict[str, Turned] = defaultdict(lambda: defaultdict(dict))
    for metric in {metric for entry in entries for metric in entry.shares}:
        if metric in METRICS:
            condition = METRICS[metric].condition
        elif metric.startswith(FIELD_PREFIX):
            condition = f"NOT list_contains(structured_fields, {sql_text(metric.removeprefix(FIELD_PREFIX))})"
        else:
            continue  # values are held against the acknowledged week's, product by product
        hosts, weeks = zip(*((entry.host, entry.week) for entry in entries if metric in entry.shares), strict=True)
        query = _TURNED.format(condition=condition, role="<> 'other'" if metric in ACCESS_METRICS else "= 'product'")
        found = connection.execute(query, {"hosts": list(hosts), "weeks": list(weeks), "first": min(weeks)})
        for host, week, period, bad, among in found.fetchall():
            turned[host][week, metric][period] = bad, among
    return turned


def spread_in(history: History, turned: Turned) -> dict[tuple[str, str], str]:
    """The period since which too many have turned, for each acknowledged week and metric where that still lasts.

    A fault may strike at random. Then as many heal in a week as turn, and those that healed are the measure."""
    spread = {}
    for (week, metric), counts in turned.items():
        if metric not in history.metrics:
            continue
        rows = [row for row, period in enumerate(history.periods) if period.partition(" ")[0] <= week]
        rows, column = rows[-BASELINE_PERIODS:], history.metrics.index(metric)
        healed, paired = history.healed[rows, column], history.paired[rows, column]
        usual = max(healed[-1] / max(paired[-1], 1), healed.sum() / max(paired.sum(), 1))
        total = int(history.total[rows, column].sum())
        many = {
            period
            for period, (bad, among) in counts.items()
            if bad >= LEAST_URLS
            and is_large(usual, bad / among)
            and chance(bad, among, round(usual * total), total) < SIGNIFICANCE
        }
        if lasting := list(takewhile(many.__contains__, sorted(counts, reverse=True))):
            spread[week, metric] = lasting[-1]
    return spread
