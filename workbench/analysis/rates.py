"""Rates per host and week. docs/alerts.md defines each column."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from workbench.analysis.metrics import ACCESS_METRICS, PRICE_METRICS, WARNING_CODES, rate_name
from workbench.analysis.tallies import KIND, Tallies, Transitions
from workbench.errors import UsageError
from workbench.settings import Settings
from workbench.wording import suggestion

COUNTS = ["pages_seen", "pages_tried", "pages"]
HABIT_WEEKS = 4  # pooled to tell how often a host fills a field, so that one lucky week sets no standard
MOST_SECTIONS = 8  # of a host, since some shops give every product a folder of its own
_HIGH_IS_GOOD = ("coverage", "completeness", "confirmed")
_Z = 1.96

# The first folder of a URL that has more behind it, a market's such as `/uk/` aside.
SECTION = "^[^/]*//[^/]*(?:/[a-z]{2}(?:[-_][a-zA-Z]{2})?)?/([^/?]+/)[^?]"
_SEGMENTS = f"""
    WITH cells AS (
        SELECT host, period, coalesce(platform, 'unknown') AS platform, role, hash({KIND}) AS kind, count(*) AS found,
            regexp_extract(url_key, '{SECTION}', 1) AS folder
        FROM classified WHERE week >= $first GROUP BY ALL
    ), named AS (
        SELECT host, folder, '/' || folder AS section FROM cells GROUP BY host, folder
        QUALIFY row_number() OVER (PARTITION BY host ORDER BY sum(found) DESC, folder) <= {MOST_SECTIONS})
    SELECT row, platform, coalesce(section, 'other') AS section, number, sum(found)::BIGINT AS pages_seen,
        sum(if(role <> 'other', found, 0))::BIGINT AS pages_tried, sum(if(role = 'product', found, 0))::BIGINT AS pages
    FROM cells LEFT JOIN named USING (host, folder) JOIN host_periods USING (host, period) JOIN kinds USING (kind)
    GROUP BY ALL
"""

Shares = NDArray[np.float64]


def rates_of(tallies: Tallies, settings: Settings) -> pd.DataFrame:
    """A rate is null where no page could count towards it, which is not the same as 0."""
    groups = tallies.periods[["host", "period", *COUNTS]].rename(columns={"period": "week"})
    return _rates(groups, tallies.read, tallies.tried, tallies, settings)


def segment_rates(connection: DuckDBPyConnection, tallies: Tallies, settings: Settings, first: str) -> pd.DataFrame:
    """The same from a week on, with each host's pages split by `platform` and URL `section`."""
    cells = connection.execute(_SEGMENTS, {"first": first}).df()
    grouped = cells.groupby(["row", "platform", "section"])
    places, kinds = (grouped.ngroup().to_numpy(), cells["number"].to_numpy()), np.arange(len(tallies.kinds))
    read, tried = (
        Transitions(grouped.ngroups, *places, cells[name].to_numpy(), kinds, np.full_like(kinds, -1))
        for name in ("pages", "pages_tried")
    )
    segments = grouped[COUNTS].sum().reset_index(["platform", "section"])
    groups = tallies.periods[["host", "period"]].rename(columns={"period": "week"}).join(segments, how="right")
    return _rates(groups, read, tried, tallies, settings).astype({"host": "str", "week": "str"})


def _rates(
    groups: pd.DataFrame, read: Transitions, tried: Transitions, tallies: Tallies, settings: Settings
) -> pd.DataFrame:
    """`groups` counts the pages of each row of `read` and `tried`. Its index is its row among the tallies' periods."""
    kinds = tallies.kinds
    totals = _field_totals(groups.index.to_numpy(), read, tallies, settings)
    groups = groups.reset_index(drop=True)
    pages, attempts = (groups[name].where(groups[name] > 0).astype(float) for name in ("pages", "pages_tried"))
    priced = pages.where(groups["host"].map(lambda host: settings.site(host).sells_products).astype(bool))

    def count(mask: pd.Series) -> Shares:
        return read.total(mask.to_numpy())

    columns: dict[Any, Any] = dict(groups.items()) | {name: total / pages for name, total in totals.items()}
    columns |= {name: count(kinds[name]) / priced for name in PRICE_METRICS}
    columns["confirmed"] = count(kinds["price_trust"] == "confirmed") / priced
    columns["warnings"] = count(kinds["warnings"]) / pages
    columns |= {name: tried.total(kinds[name].to_numpy()) / attempts for name in ACCESS_METRICS}
    for code in WARNING_CODES:
        columns[f"warning_{code}"] = count(kinds["mismatch" if code == "price_mismatch" else code]) / pages
    for rate, column in (("null_price", "null_reason"), ("markup_null_price", "markup_null_reason")):
        for reason in sorted(set(kinds[column].dropna()) - set(ACCESS_METRICS)):
            columns[f"{rate}_{reason}"] = count(kinds[column] == reason) / priced
    return pd.DataFrame(columns)


def _field_totals(rows: NDArray[np.intp], read: Transitions, tallies: Tallies, settings: Settings) -> dict[str, Shares]:
    """Coverage and completeness, summed over the pages of each row of `read`."""
    filled, structured = tallies.has_field("filled_fields"), tallies.has_field("structured_fields")
    periods, fields = tallies.periods, tallies.fields
    tracked_names = [settings.site(host).tracked for host in periods["host"]]
    tracked = np.array([[field in names for field in fields] for names in tracked_names], bool)
    tracked = tracked.reshape(len(periods), len(fields))[rows]
    lost = _lost_shares(periods, tallies.read.total(filled))[rows] * tracked

    kind = read.now[read.columns]
    expected = filled.sum(axis=1)[kind].astype(float)
    for field in range(filled.shape[1]):
        expected += lost[read.rows, field] * ~filled[kind, field]
    coverage = structured.sum(axis=1)[kind] / np.maximum(expected, 1)
    return {
        "coverage": np.bincount(read.rows, coverage * read.counts, len(rows)).astype(float),
        "completeness": (read.total(filled) * tracked).sum(axis=1) / [len(tracked_names[row]) for row in rows],
    }


def _lost_shares(periods: pd.DataFrame, filled: Shares) -> Shares:
    """Of the pages that lack a field, the share that would have had it when the host was at its best.

    A shop that always gave a brand on 60% of its pages has lost nothing; one that now gives none has lost it on 60%.
    """
    pages = periods["pages"].to_numpy()[:, None]
    lost = np.zeros(filled.shape)
    for rows in periods.groupby("host").indices.values():
        sums = np.hstack([pages[rows], filled[rows]]).cumsum(axis=0)
        sums[HABIT_WEEKS:] -= sums[:-HABIT_WEEKS].copy()
        best = np.maximum.accumulate(sums[:, 1:] / np.maximum(sums[:, :1], 1))
        now = rows[1:]
        lost[now] = np.maximum(best[:-1] * pages[now] - filled[now], 0) / np.maximum(pages[now] - filled[now], 1)
    return lost


def pooled(rates: pd.DataFrame, by: Sequence[str] = ("week",)) -> pd.DataFrame:
    """The rates of the rows that agree in some columns, taken together: every page weighs the same."""
    parts, keys = rates.select_dtypes("float"), [rates[name] for name in by]
    weights = _pages_behind(rates, parts)
    means = (parts * weights).groupby(keys).sum() / weights.groupby(keys).sum()
    sums = rates.groupby(keys)[COUNTS].sum()
    return sums.assign(hosts=rates["host"].groupby(keys).nunique()).join(means).reset_index()


def shares(frame: pd.DataFrame, rates: Sequence[str], by: str | Sequence[str] = ()) -> pd.DataFrame:
    """The pooled rates as a tidy frame, with a row for each rate and each value of `by`.

    `share` is of `pages`, and lies between `low` and `high` with 95% confidence. `trouble` is the share that is bad."""
    by, known = [by] if isinstance(by, str) else list(by), list(frame.select_dtypes("float").columns)
    if unknown := next((rate for rate in rates if rate not in known), None):
        raise UsageError(f"there is no rate {unknown!r}; {suggestion(unknown, known) or ', '.join(known)}")
    parts = frame[list(dict.fromkeys(rates))]
    cells = frame[by].join(parts).melt(by, var_name="rate", value_name="hits")
    cells["pages"] = _pages_behind(frame, parts).melt()["value"]
    cells["hits"] *= cells["pages"]
    tidy = cells.groupby(["rate", *by], sort=False, as_index=False).sum()
    tidy["share"] = tidy["hits"] / tidy["pages"]
    low, high = interval(tidy["share"], tidy["pages"])
    trouble = tidy["share"].mask(tidy["rate"].isin(_HIGH_IS_GOOD), 1 - tidy["share"])
    tidy = tidy.assign(name=tidy["rate"].map(rate_name), low=low, high=high, trouble=trouble)
    return tidy[[*by, "rate", "name", "share", "low", "high", "pages", "trouble"]]


def _pages_behind(frame: pd.DataFrame, rates: pd.DataFrame) -> pd.DataFrame:
    counts = {name: frame["pages_tried" if name in ACCESS_METRICS else "pages"] for name in rates}
    return pd.DataFrame(counts) * rates.notna()


def interval(share: pd.Series, pages: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Wilson's 95% interval. No failure in five pages still allows a true rate of 43%:

    >>> round(float(interval(pd.Series([0.0]), pd.Series([5]))[1][0]), 2)
    0.43
    """
    weight = _Z**2 / pages
    middle = (share + weight / 2) / (1 + weight)
    margin = ((share * (1 - share) + weight / 4) * weight) ** 0.5 / (1 + weight)
    return (middle - margin).clip(0, 1), (middle + margin).clip(0, 1)
