"""The frames that a report's cells draw from. Each is an aggregate, so its size does not grow with the pages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import pandas as pd

from workbench.analysis.detection import LEAST_PAGES
from workbench.analysis.findings import Finding, leading
from workbench.analysis.metrics import STATED_PRICE, WARNING_CODES, pages_behind, rate_name
from workbench.analysis.rates import COUNTS, interval, pooled, segment_rates
from workbench.analysis.review import Reviewing, WeeklyReview, reviewing, source_mix, stored_hosts
from workbench.analysis.shops import shop_counts, shop_outcomes
from workbench.model.sources import STRUCTURED_SOURCES
from workbench.model.warnings import MEANINGS
from workbench.model.weeks import shift_week
from workbench.settings import Settings
from workbench.store import Store

REGULAR_WEEKS = 3  # of samples, after which a host has a history although no product was fetched twice
MOST_MISMATCHES = 12

_TREND = ["host", "name", "week", "share", "low", "high", "pages", "is_off"]

# Each host's first is taken before any host's second, so that one large shop cannot fill the sample.
_MISMATCHES = f"""
    SELECT host, source_url AS url, title, {STATED_PRICE} AS markup_price, displayed_price, currency,
        split_part(list_filter(warnings, lambda one: one.code = 'price_mismatch')[1].message, '; ', -1) AS looks_like
    FROM classified WHERE week >= $since AND role = 'product' AND list_contains(warning_codes, 'price_mismatch')
    ORDER BY row_number() OVER (PARTITION BY host ORDER BY hash(url_key)), hash(url_key) LIMIT {MOST_MISMATCHES}
"""


@dataclass(frozen=True)
class Overview:
    """docs/weekly-report.md lists each frame's columns."""

    review: WeeklyReview
    only: Sequence[str]  # the hosts that it was restricted to
    is_first_look: bool  # the store is a pile of pages, and has no history to speak of
    since: str  # the first week that `current` covers: the review's own, or on a first look the store's first
    weeks: list[str]  # those of `history`; none where there is no trend to show
    current: pd.DataFrame = field(repr=False)  # rates by host, week, platform and section, for the pages reported on
    history: pd.DataFrame = field(repr=False)  # the same for `weeks`; a host's week without pages is a row of nulls
    fields: pd.DataFrame = field(repr=False)  # pages by host, week, tracked field and source
    outcomes: pd.DataFrame = field(repr=False)  # pages of the hosts with no history, by what they gave and why
    mismatches: pd.DataFrame = field(repr=False)  # a sample

    @cached_property
    def shops(self) -> pd.DataFrame:
        """A row per host of `outcomes`, the worst first."""
        return shop_counts(self.outcomes)

    @cached_property
    def hosts(self) -> pd.DataFrame:
        """A row per host, with its standing and its rates. Flagged hosts come first, then the poorest."""
        hosts = self.review.hosts
        if self.is_first_look:
            hosts = pooled(self.current, ["host"]).assign(standing=None)
        places = {found.host: place for place, found in reversed(list(enumerate(self.review.findings)))}
        trouble = (1 - hosts["coverage"]).fillna(0) + hosts[["null_price", "warnings", "failed"]].sum(axis=1)
        ranks = pd.DataFrame({"place": hosts["host"].map(places), "good": -trouble.round(2), "small": -hosts["pages"]})
        return hosts.loc[ranks.sort_values(list(ranks.columns), kind="stable").index].reset_index(drop=True)

    @property
    def notes(self) -> pd.DataFrame:
        """On a first look, `outcomes` says which hosts give no prices."""
        notes = [note for note in self.review.notes if not (self.is_first_look and note.kind == "no_prices")]
        return pd.DataFrame(notes, columns=["host", "kind", "text"])

    @property
    def trends(self) -> pd.DataFrame:
        """The share behind each finding that is told in full, week by week."""
        told = [self.trend(finding) for finding in leading(self.review.findings)[0] if self.weeks]
        return pd.concat(told, ignore_index=True) if told else pd.DataFrame(columns=_TREND)

    def trend(self, finding: Finding) -> pd.DataFrame:
        rates, metric = self.review.rates, finding.metric
        rates = rates[rates["host"] == finding.host].set_index("week").reindex(self.review.weeks).reset_index()
        pages = rates[pages_behind(metric)]
        if metric == "silent":
            pages = rates["pages_seen"].fillna(0)
            share = (1 - pages / finding.before).clip(lower=0)
        elif finding.shares:
            share = rates["week"].map(finding.shares).astype(float).fillna(finding.before)
            share = share.where(rates["pages_seen"] > 0)
            pages = pages.where(pages > 0, finding.pages)  # where no product came, the share is of the usual number
        else:
            share = rates[f"warning_{metric}" if metric in WARNING_CODES else metric]
        low, high = (share, share) if metric == "silent" else interval(share, pages)
        is_off = (rates["week"] >= finding.since) & ((rates["week"] < finding.week) | (finding.state != "recovered"))
        values = (finding.host, rate_name(metric), rates["week"], share, low, high, pages, is_off)
        return pd.DataFrame(dict(zip(_TREND, values, strict=True)))

    @property
    def null_prices(self) -> pd.DataFrame:
        """Pages without a price by host and reason, `in_markup` and `after_fallbacks`."""
        pages = {"in_markup": self._pages_by("markup_null_price_"), "after_fallbacks": self._pages_by("null_price_")}
        return _explained(pd.DataFrame(pages), "reason")

    @property
    def warnings(self) -> pd.DataFrame:
        """Pages by host and warning code."""
        return _explained(self._pages_by("warning_").to_frame("pages"), "code")

    def _pages_by(self, prefix: str) -> pd.Series:
        shares = self.current.filter(regex=f"^{prefix}").rename(columns=lambda name: name.removeprefix(prefix))
        by_host = shares.mul(self.current["pages"], axis=0).groupby(self.current["host"]).sum().round()
        pages = pd.Series(by_host.stack())
        return pages[pages > 0]


def _explained(pages: pd.DataFrame, key: str) -> pd.DataFrame:
    counts = list(pages.columns)
    pages = pages.fillna(0).astype("int64").rename_axis(["host", key]).reset_index()
    pages.insert(2, "meaning", pages[key].map(MEANINGS))
    return pages.sort_values(counts[::-1], ascending=False, kind="stable", ignore_index=True)


def overview(
    store: Store, settings: Settings, week: str | None = None, hosts: Sequence[str] = (), now: datetime | None = None
) -> Overview:
    """Of all hosts or some, in the given week or the latest."""
    hosts = stored_hosts(store, [hosts] if isinstance(hosts, str) else hosts)
    with reviewing(store, settings, week, hosts, now) as found:
        made = overview_of(found)
    if made.is_first_look and made.review.early_pages:
        # Waiting for this week's crawl would leave part of a pile out.
        whole = overview(store, settings, shift_week(made.review.week, 1), hosts, now)
        return whole if whole.is_first_look else made
    return made


def overview_of(found: Reviewing) -> Overview:
    review, connection, tallies, only = found
    weeks_of = review.rates.groupby("host")["week"]
    followed = _followed(pd.DataFrame(tallies.periods))
    is_first_look = _is_first_look(review, followed)
    since = review.rates["week"].min() if is_first_look else review.week
    weeks = [] if is_first_look or len(review.weeks) == 1 else review.weeks
    first = min(since, review.weeks[0])
    segments = segment_rates(connection, tallies, first)
    sources = review.sources if first >= review.weeks[0] else source_mix(connection, first)
    judged = set() if is_first_look else set(review.hosts["host"]) & set(weeks_of.size().loc[lambda n: n > 1].index)
    by_last_week = set() if is_first_look else followed  # a first look leaves no page out
    shops = {
        str(host): last if host in by_last_week else "" for host, last in weeks_of.max().items() if host not in judged
    }
    return Overview(
        review,
        only,
        is_first_look,
        since,
        weeks,
        current=segments[segments["week"] >= since].reset_index(drop=True),
        history=_with_gaps(segments[segments["week"].isin(weeks)], review.hosts["host"], weeks),
        fields=_tracked(sources, review, first),
        outcomes=shop_outcomes(connection, shops, review.settings),
        mismatches=connection.execute(_MISMATCHES, {"since": since}).df(),
    )


def _followed(periods: pd.DataFrame) -> set[str]:
    """The hosts that have a history."""
    by_host = periods.assign(is_sample=periods["pages_seen"] >= LEAST_PAGES).groupby("host")
    has_history = (by_host["pages_matched"].sum() > 0) | (by_host["is_sample"].sum() >= REGULAR_WEEKS)
    return set(has_history.index[has_history])


def _is_first_look(review: WeeklyReview, followed: set[str]) -> bool:
    """Most hosts have no history, and this week brings no verdict on those that have."""
    judged = review.hosts.loc[~review.hosts["standing"].isin(["too small", "no prices"]), "host"]
    has_break = any(finding.is_open and finding.metric != "silent" for finding in review.findings)
    return 2 * len(followed) < review.rates["host"].nunique() and followed.isdisjoint(judged) and not has_break


def _with_gaps(segments: pd.DataFrame, hosts: pd.Series, weeks: list[str]) -> pd.DataFrame:
    grid = pd.MultiIndex.from_product([hosts, weeks], names=["host", "week"]).to_frame(index=False).astype("str")
    whole = segments.merge(grid, how="outer")
    return whole.fillna(dict.fromkeys(COUNTS, 0)).astype(dict.fromkeys(COUNTS, "int64"))


def _tracked(sources: pd.DataFrame, review: WeeklyReview, first: str) -> pd.DataFrame:
    """The pages that lack a field have the source `missing`."""
    keys = ["host", "week", "field"]
    rates = review.rates[(review.rates["pages"] > 0) & (review.rates["week"] >= first)]
    tracked = pd.Series([review.settings.site(host).tracked for host in rates["host"]], rates.index, dtype=object)
    wanted = rates[["host", "week", "pages"]].assign(field=tracked)
    totals = wanted.explode("field").astype({"field": "str"}).set_index(keys)["pages"]
    filled = sources[pd.MultiIndex.from_frame(sources[keys]).isin(totals.index)]
    lacking = totals - filled.groupby(keys)["pages"].sum().reindex(totals.index, fill_value=0)
    fields = pd.concat([filled, lacking[lacking > 0].reset_index().assign(source="missing")], ignore_index=True)
    return fields.assign(from_layout=~fields["source"].isin([*STRUCTURED_SOURCES, "settings", "missing"]))
