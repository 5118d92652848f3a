"""The rates as DataFrames: per host and week, split further, or pooled."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from workbench.analysis.metrics import pages_behind, rate_name
from workbench.analysis.tallies import KIND, Tallies, Transitions
from workbench.errors import UsageError
from workbench.wording import suggestion

COUNTS = ["pages_seen", "pages_tried", "pages"]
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


def segment_rates(connection: DuckDBPyConnection, tallies: Tallies, first: str) -> pd.DataFrame:
    """The rates from a week on, with each host's pages split by `platform` and URL `section`."""
    cells = connection.execute(_SEGMENTS, {"first": first}).df()
    grouped = cells.groupby(["row", "platform", "section"])
    places, kinds = (grouped.ngroup().to_numpy(), cells["number"].to_numpy()), tallies.kinds["number"]
    read, tried = (
        Transitions(grouped.ngroups, *places, cells[name].to_numpy(), kinds, np.full_like(kinds, -1))
        for name in ("pages", "pages_tried")
    )
    segments = grouped[COUNTS].sum().reset_index()
    rows = segments.pop("row").to_numpy()
    periods = pd.DataFrame(
        {"host": tallies.periods["host"][rows], "week": tallies.periods["period"][rows]}, dtype="str"
    )
    return periods.join(segments).assign(**tallies.rates(rows, read, tried))


def host_rates(tallies: Tallies) -> pd.DataFrame:
    counts = pd.DataFrame(tallies.periods)[["host", "period", *COUNTS]].rename(columns={"period": "week"})
    return counts.astype({"host": "str", "week": "str"}).join(pd.DataFrame(tallies.host_rates))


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
    counts = {name: frame[pages_behind(name)] for name in rates.columns}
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
