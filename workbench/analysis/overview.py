"""What a report says: the frames that its cells draw from, its headline, and the plain data of `summary.json`.

Each frame is an aggregate, so its size does not grow with the pages."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from workbench.analysis.detection import LEAST_PAGES
from workbench.analysis.findings import ALERT_COLUMNS, Finding, leading
from workbench.analysis.metrics import STATED_PRICE, WARNING_CODES, pages_behind, rate_name
from workbench.analysis.rates import COUNTS, interval, pooled, segment_rates
from workbench.analysis.review import STANDINGS, Reviewing, WeeklyReview, reviewing, source_mix, stored_hosts
from workbench.model.sources import STRUCTURED_SOURCES
from workbench.model.urls import UNKNOWN_HOST
from workbench.model.warnings import MEANINGS
from workbench.model.weeks import shift_week
from workbench.settings import Settings
from workbench.store import Store
from workbench.wording import counted, listed, sentence, slug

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


# What a page gave, worst first. This is all there is to say of a shop with no history to be judged against.
TROUBLES = ["disputed", "quarantined", "no_price", "failed"]
OUTCOMES = [*TROUBLES, "single_source", "confirmed", "other"]

_OUTCOMES = """
    WITH told AS (
        SELECT host, source_url, warnings, CASE
            WHEN role IN ('failed', 'gated') THEN 'failed'
            WHEN role = 'other' OR NOT sells_products THEN 'other'
            WHEN status = 'quarantined' THEN 'quarantined'
            ELSE if(price_minor IS NULL, 'no_price', coalesce(price_trust, 'single_source')) END AS outcome, CASE
            WHEN outcome = 'failed' THEN role
            WHEN outcome = 'disputed'
                THEN if(list_contains(warning_codes, 'price_mismatch'), 'price_mismatch', 'source_conflict')
            WHEN outcome IN ('quarantined', 'no_price') THEN null_reason
            WHEN outcome = 'other' AND status <> 'no_product' THEN 'not_for_sale' END AS reason
        FROM classified JOIN shops USING (host) WHERE week >= since AND week >= $first)
    SELECT host, outcome, reason, count(*) AS pages, min(source_url) AS example,
        arg_min(list_filter(warnings, lambda one: one.code = reason)[1].message, source_url) AS detail
    FROM told GROUP BY ALL ORDER BY host, pages DESC, outcome, reason
"""

_EXPLORE = "`workbench explore HOST` shows what the pages hold, and proposes settings."
_WHY = MEANINGS | {
    "failed": "The page failed to load, or is a block page",
    "gated": "The page is behind a paywall or login",
    "no_product_page": "None of the shop's pages is a product's",
    "no_url": "The page has no URL, so its shop is not known",
}
_NEXT = {
    "price_mismatch": 'Look at the page. Where it is right, set the site\'s `sources.price = ["visible"]`.',
    "source_conflict": "Look at the page, and put the right source first under the site's `sources`.",
    "missing_currency": "Set the site's `currency`: `workbench run triage` asks for each one.",
    "unknown_currency": "Set the site's `currency`, and list a wrong code under its `placeholders.currency`.",
    "ambiguous_number": "Set the site's `decimal_mark`.",
    "non_positive_price": "Look at the page: this is usually a price on request.",
    "failed": "Fetch these pages again.",
    "gated": "Leave these pages out.",
    "no_product_page": "Add pages of its products.",
    "no_url": "Run `workbench forget unknown`, and ingest them again with a manifest that gives their URLs.",
}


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
        return _shop_counts(self.outcomes)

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
        outcomes=_shop_outcomes(connection, shops, review.settings),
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


def _shop_outcomes(connection: DuckDBPyConnection, since: Mapping[str, str], settings: Settings) -> pd.DataFrame:
    """The pages of some hosts, each from its given week on, by outcome and reason. Troubles say `why` and `next`."""
    rows = [(host, week, settings.site(host).sells_products) for host, week in since.items()]
    kinds = {"host": "str", "since": "str", "sells_products": "bool"}
    connection.register("shops", pd.DataFrame(rows, columns=list(kinds)).astype(kinds))
    found = connection.execute(_OUTCOMES, {"first": min(since.values(), default="9999")}).df()
    found = found.astype(dict.fromkeys(["host", "outcome", "reason", "example", "detail"], "str"))
    is_stray = (found["outcome"] == "other") & found["reason"].isna()
    reason = found["reason"].mask(is_stray.groupby(found["host"]).transform("all").astype(bool), "no_product_page")
    # No advice on a site's settings can be followed without its host.
    reason = reason.mask(reason.notna() & (found["host"] == UNKNOWN_HOST), "no_url")
    why = reason.map(_WHY).astype("str")
    return found.assign(reason=reason, why=why, next=reason.map(_NEXT).fillna(_EXPLORE).where(why.notna()))


def _shop_counts(outcomes: pd.DataFrame) -> pd.DataFrame:
    """A row per shop, with its pages by outcome. Those with the most pages in trouble come first."""
    shops = outcomes.groupby(["host", "outcome"])["pages"].sum().unstack(fill_value=0)
    shops = shops.reindex(columns=OUTCOMES, fill_value=0).rename_axis(columns=None)
    usable = shops[["confirmed", "single_source", "disputed"]].sum(axis=1)
    products = usable + shops["quarantined"] + shops["no_price"]
    shops = shops.assign(pages=shops.sum(axis=1), product_pages=products, usable=usable)
    ranks = shops.assign(trouble=shops[TROUBLES].sum(axis=1), lacks=(usable == 0) & (products > 0))
    order = ranks.sort_values(["trouble", "disputed", "lacks", "product_pages"], ascending=False, kind="stable").index
    return shops.loc[order].reset_index()


def next_steps(outcomes: pd.DataFrame) -> pd.DataFrame:
    """A row per kind of trouble, the gravest first, with its `hosts` by the pages that have it."""
    troubles = outcomes.dropna(subset="why").sort_values("pages", ascending=False, kind="stable")
    steps = troubles.groupby(["outcome", "why", "next"], as_index=False).agg(
        pages=("pages", "sum"), hosts=("host", list)
    )
    steps = steps.sort_values("pages", ascending=False, kind="stable")
    return steps.sort_values("outcome", key=lambda names: names.map(OUTCOMES.index), kind="stable")


def summary(report: Overview) -> dict[str, Any]:
    review = report.review

    def alert(finding: Finding) -> dict[str, Any]:
        names = [*ALERT_COLUMNS, "cause_kind", "summary", "also_moved", "wrong_prices", "missing_prices", "command"]
        return {name: getattr(finding, name) for name in names} | {
            "csv": csv_name(finding) if finding.failing else None
        }

    standings = {name.replace(" ", "_"): count for name, count in review.standings.items()}
    seen = report.current[report.current["pages_seen"] > 0]
    return {
        "week": review.week,
        "partial": review.is_partial,
        "stale": review.is_stale,
        "first_look": report.is_first_look,
        "only": list(report.only),
        "headline": headline(report),
        "last_fetched_at": review.last_fetched_at and review.last_fetched_at.isoformat(),
        "pages": int(seen["pages_seen"].sum()),
        "hosts": {"expected": len(report.hosts), "seen": seen["host"].nunique()} | standings,
        "alerts": list(map(alert, review.findings)),
        "notes": [note._asdict() | {"is_doubt": note.is_doubt} for note in review.notes],
        "suspect_prices": json.loads(review.suspect_prices.to_json(orient="records")),
        "shops": json.loads(report.shops.to_json(orient="records")),
    }


def shop_tally(shops: pd.DataFrame) -> dict[str, int]:
    """How many shops have a page of each kind. The first three are all of them, and the others overlap with those."""
    has = shops.set_index("host") > 0
    kinds = {
        "usable": has["usable"],
        "no_price": has["product_pages"] & ~has["usable"],
        "other": ~has["product_pages"],
        "disputed": has["disputed"],
        "quarantined": has["quarantined"],
    }
    return {name: int(shops.sum()) for name, shops in kinds.items()}


def _first_look(shops: pd.DataFrame) -> str:
    count, opening = shop_tally(shops), f"A first look at {counted(len(shops), 'shop')}"
    if nameless := int(shops.loc[shops["host"] == UNKNOWN_HOST, "pages"].sum()):
        opening += f", where “{UNKNOWN_HOST}” stands for {counted(nameless, 'page')} with no URL"
    if not shops["product_pages"].any():
        return f"{opening}: no page is a product's."
    kinds = [
        counted(count["usable"], "gives usable prices", "give usable prices"),
        counted(count["no_price"], "gives none", "give none"),
        counted(count["other"], "has no product page", "have no product page"),
    ]
    doubts = [f"{name} on {counted(count[name], 'shop')}" for name in ("disputed", "quarantined") if count[name]]
    said = listed([kind for number, kind in enumerate(kinds) if not (number and kind.startswith("0 "))])
    return f"{opening}: {said}." + (f" Prices are {listed(doubts)}." if doubts else "")


def headline(report: Overview) -> str:
    if report.is_first_look:
        return _first_look(report.shops)
    review = report.review
    standings = review.standings
    verbs = {name: standing.verbs for name, standing in STANDINGS.items() if standing.verbs}
    told = [(standings[name], verb[standings[name] > 1]) for name, verb in verbs.items() if standings[name]]
    if told:
        clauses = [f"{counted(n, 'host') if number == 0 else f'{n:,}'} {verb}" for number, (n, verb) in enumerate(told)]
        return sentence(listed(clauses))
    if standings["steady"]:
        return f"Nothing broke on the {counted(standings['steady'], 'host')} that could be judged."
    if standings["not comparable"]:
        return "Too few products were fetched before for their values to be compared."
    if standings["too small"]:
        return "No host has enough pages yet for a change to be judged."
    if standings["first week"]:
        return f"A first look at {counted(standings['first week'], 'host')}: changes show from the second week."
    return (
        "Too few pages have arrived for this week."
        if review.hosts["pages_seen"].any()
        else "No pages have arrived for this week."
    )


def csv_name(finding: Finding) -> str:
    """Two hosts can share a slug, so the name ends in a digest."""
    digest = hashlib.sha256(f"{finding.host} {finding.metric} {finding.since}".encode()).hexdigest()[:6]
    return f"findings/{slug(finding.host)}-{finding.metric}-{digest}.csv"
