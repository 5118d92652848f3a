"""A week in review: its judgement, with the rates and each host's standing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec
import pandas as pd
from duckdb import DuckDBPyConnection

from workbench.analysis.detection import next_due
from workbench.analysis.findings import Finding
from workbench.analysis.incidents import HostHistory, Incident
from workbench.analysis.judging import ARRIVED, Judgement, is_finished, judge_week
from workbench.analysis.notes import shape_notes
from workbench.analysis.rates import COUNTS, host_rates
from workbench.analysis.tallies import Tallies
from workbench.analysis.values import FAR
from workbench.errors import UsageError
from workbench.model.urls import named_host
from workbench.model.weeks import named_week, shift_week
from workbench.settings import Settings
from workbench.store import Store
from workbench.store.acknowledgements import Acknowledgement
from workbench.store.products import DEEPEST_SALE
from workbench.wording import listed, suggestion

TREND_WEEKS = 12
MOST_SUSPECTS = 20
WEEKS_BACK = 5

# A jump counts from the usual price, so that a repair is none, and each host's worst comes before any host's second.
_SUSPECTS = f"""
    WITH priced AS (
        SELECT product, week, currency, price::DOUBLE AS amount, list_price_minor / price_minor AS list_ratio
        FROM classified WHERE week BETWEEN $first AND $week AND price_minor > 0
    ), jumps AS (
        SELECT product, currency, quantile_disc(amount, 0.5) FILTER (week < $week) AS usual,
            max(amount) FILTER (week = $week) AS amount_now
        FROM priced GROUP BY ALL
        HAVING greatest(amount_now / usual, usual / amount_now)
            >= if(max(list_ratio) >= {FAR}, {DEEPEST_SALE}, {FAR})
    )
    SELECT host, source_url AS url, title, usual AS usual_price, price, currency, price::DOUBLE / usual AS factor
    FROM classified JOIN jumps USING (product, currency)
    WHERE week = $week AND price::DOUBLE = amount_now AND NOT list_contains($told::VARCHAR[], host)
    ORDER BY row_number() OVER (PARTITION BY host ORDER BY abs(ln(factor)) DESC, url), abs(ln(factor)) DESC, url
    LIMIT {MOST_SUSPECTS}
"""

_SOURCES = """
    SELECT host, week, entry.key AS field, entry.value AS source, sum(pages)::BIGINT AS pages
    FROM (SELECT host, week, unnest(map_entries(field_sources)) AS entry, pages FROM (
        SELECT host, week, field_sources, count(*) AS pages FROM classified
        WHERE role = 'product' AND week >= $first GROUP BY ALL))
    GROUP BY ALL ORDER BY ALL
"""


class Standing(NamedTuple):
    of_host: str  # a profile's headline
    tone: Literal["good", "warn", "bad", "info", "neutral"] = "neutral"
    verbs: tuple[str, str] | None = None  # for one host and for several, where the report's headline counts them
    label: str = ""  # under its count, where that is not its name
    shows_zero: bool = False  # its count is shown even where no host has it


# Worst first. A host has the first that applies.
STANDINGS = {
    "newly broken": Standing("It broke this week.", "bad", ("broke this week", "broke this week"), shows_zero=True),
    "still broken": Standing("It is still broken.", "warn", ("is still broken", "are still broken"), shows_zero=True),
    "silent": Standing("It is silent.", "bad", ("is silent", "are silent"), shows_zero=True),
    "no prices": Standing("It gives no prices.", "warn", ("gives no prices", "give no prices")),
    "changed": Standing(
        "It raised no alert, but changed enough to need a look.",
        "warn",
        ("changed enough to need a look", "changed enough to need a look"),
    ),
    "acknowledged": Standing(
        "Its alerts are acknowledged.", "info", ("has only acknowledged alerts", "have only acknowledged alerts")
    ),
    "recovered": Standing("It has recovered.", "good", ("has recovered", "have recovered"), shows_zero=True),
    "steady": Standing("Nothing broke this week.", shows_zero=True),
    "not comparable": Standing("Too few of its products were fetched before for their values to be compared."),
    "too small": Standing(
        "It has too few pages for a change to be judged.", label="too small to judge", shows_zero=True
    ),
    "first week": Standing("This is its first week: changes show from the second.", label="first seen"),
    "awaited": Standing("This week's pages are not in yet.", label="not in yet"),
    "never seen": Standing("It has no pages in this week."),
}

# The standing that a finding gives its host, worst first.
STANDING_OF_STATE = {
    "new": "newly broken",
    "ongoing": "still broken",
    "acknowledged": "acknowledged",
    "recovered": "recovered",
}


@dataclass(frozen=True, kw_only=True)
class WeeklyReview(Judgement):
    reviewed_at: datetime
    rates: pd.DataFrame = field(repr=False)  # a row per host and week, for all history
    sources: pd.DataFrame = field(repr=False)  # pages per host, week, field and source, for `weeks`
    hosts: pd.DataFrame = field(repr=False)  # a row per expected host: its standing, and this week's rates
    suspect_prices: pd.DataFrame = field(repr=False)  # single products whose price jumped this week
    settings: Settings = field(repr=False)

    @property
    def is_partial(self) -> bool:
        return not is_finished(self.week, self.reviewed_at)

    @cached_property
    def weeks(self) -> list[str]:
        """The calendar weeks that trends show, with or without pages."""
        recent = [shift_week(self.week, -back) for back in reversed(range(TREND_WEEKS))]
        seen = set(self.rates["week"])
        first = next((week for week in recent if week in seen), self.week)
        return [week for week in recent if week >= first]

    @property
    def standings(self) -> dict[str, int]:
        """How many hosts have each standing."""
        return {standing: int((self.hosts["standing"] == standing).sum()) for standing in STANDINGS}

    def acknowledging(
        self, host: str, note: str, metric: str | None = None, until: str | None = None
    ) -> list[Acknowledgement]:
        """The entries that accept the host's open alerts, or else give its acknowledged ones another note and end."""
        host, until = named_host(host), named_week(until) if until else None
        if not note.strip():
            raise UsageError(f"acknowledging an alert of {host} takes a note that says why")
        lasting = [finding for finding in self.findings if finding.host == host and finding.state != "recovered"]
        meant = [finding for finding in lasting if metric in (None, finding.metric)]
        if not meant:
            has = f"; it has {listed([finding.metric for finding in lasting])}" if lasting else ""
            raise UsageError(f"{host} has no open {f'{metric} ' if metric else ''}alert in {self.week}{has}")
        if until and until < (week := max(finding.week for finding in meant)):
            raise UsageError(f"{until} is before {week}, the week of the alert")
        meant = [finding for finding in meant if finding.is_open] or meant
        return [msgspec.structs.replace(one.acknowledgement, note=" ".join(note.split()), until=until) for one in meant]


class Reviewing(NamedTuple):
    review: WeeklyReview
    connection: DuckDBPyConnection  # with the view `classified`, and the tables of the tallies
    tallies: Tallies
    hosts: list[str]


def review_week(
    store: Store, settings: Settings, week: str | None = None, host: str | None = None, now: datetime | None = None
) -> WeeklyReview:
    """Review all hosts, or one, in the given week. By default the latest, with any break that has shown since."""
    with reviewing(store, settings, week, [host] if host else [], now) as found:
        return found.review


@contextmanager
def reviewing(
    store: Store, settings: Settings, week: str | None, hosts: Sequence[str], now: datetime | None = None
) -> Iterator[Reviewing]:
    """The review of some hosts, or of all, with its connection still open for further questions."""
    now, hosts = now or datetime.now(UTC), [named_host(host) for host in hosts]
    with store.connect() as connection:
        judged, (tallies, histories, incidents) = judge_week(connection, store, settings, week, hosts, now)
        rates, sources = host_rates(tallies), source_mix(connection, shift_week(judged.week, 1 - TREND_WEEKS))
        prices = sources[sources["field"] == "price"].sort_values("pages", kind="stable")
        carriers = {(host, period): source for host, period, source in prices[["host", "week", "source"]].to_numpy()}
        notes = [*judged.notes, *shape_notes(connection, histories, tallies, judged.week, carriers)]
        configured = [name for name, site in settings.sites.items() if site.collect and not hosts]
        review = WeeklyReview(
            **vars(replace(judged, notes=notes)),
            reviewed_at=now,
            rates=rates,
            sources=sources,
            hosts=_hosts(judged, histories, configured, rates, is_finished(judged.week, now)),
            suspect_prices=_suspect_prices(connection, judged.week, incidents),
            settings=settings,
        )
        yield Reviewing(review, connection, tallies, hosts)


def stored_hosts(store: Store, hosts: Sequence[str]) -> list[str]:
    """The hosts as the store spells them. One that it lacks is refused, or a slip would read as a healthy report."""
    known = list(store.query("SELECT DISTINCT host FROM pages")["host"]) if hosts else []
    names = [named_host(host) for host in hosts]
    if unknown := next((name for name in names if name not in known), None):
        hint = suggestion(unknown, known) or 'list them with: workbench sql "SELECT DISTINCT host FROM pages"'
        raise UsageError(f"the store has no pages of {unknown!r}; {hint}")
    return names


def source_mix(connection: DuckDBPyConnection, first: str) -> pd.DataFrame:
    """Product pages per host, week, field and source, from a week on."""
    return connection.execute(_SOURCES, {"first": first}).df()


def _suspect_prices(connection: DuckDBPyConnection, week: str, incidents: Sequence[Incident]) -> pd.DataFrame:
    """Too few to say that a host broke, yet plausible enough to be used."""
    first = shift_week(week, -WEEKS_BACK)
    # Once an acknowledged jump has become the usual price, single products can stand out from it.
    fresh = [one for one in incidents if not one.acknowledgement or one.lead.since > first]
    told = [one.host for one in fresh if any(episode.field == "price" for episode in one.episodes)]
    return connection.execute(_SUSPECTS, {"first": first, "week": week, "told": told}).df()


def _standing(history: HostHistory, worst: Finding | None, doubts: set[str], week: str, finished: bool) -> str | None:
    """None for a host that is not expected in this week. "Steady" is what remains when nothing speaks against it."""
    if worst and worst.is_open:
        return "silent" if worst.metric == "silent" else STANDING_OF_STATE[worst.state]
    if not worst and history.periods[-1] != week:
        return "awaited" if next_due(history.periods, history.pages_seen) == week else None
    reasons = {
        "no prices": "no_prices" in doubts,
        "changed": bool(doubts),
        "acknowledged": worst is not None and worst.state == "acknowledged",
        "recovered": worst is not None,
        "first week": len(history.periods) == 1,
        "awaited": not finished and history.pages_tried[-1] < ARRIVED * history.usual_pages,
        "too small": not history.is_large_enough,
        "not comparable": not history.is_comparable,
    }
    return next((standing for standing, holds in reasons.items() if holds), "steady")


def _hosts(
    judged: Judgement, histories: Sequence[HostHistory], configured: Sequence[str], rates: pd.DataFrame, finished: bool
) -> pd.DataFrame:
    own = [finding for finding in judged.findings if finding.week == judged.week]
    by_state = sorted(own, key=lambda finding: list(STANDING_OF_STATE).index(finding.state))
    worst = {finding.host: finding for finding in reversed(by_state)}
    doubts: dict[str, set[str]] = defaultdict(set)
    for note in judged.notes:
        doubts[note.host].add(note.kind)
    rows: list[tuple[str, str, str | None]] = [
        (history.host, standing, history.periods[-1])
        for history in histories
        if (standing := _standing(history, worst.get(history.host), doubts[history.host], judged.week, finished))
    ]
    rows += [(host, "never seen", None) for host in set(configured) - {history.host for history in histories}]
    rank, since_broken = list(STANDINGS).index, {one.host for one in judged.findings if one.week > judged.week}
    rows.sort(key=lambda row: (0 if row[0] in since_broken else rank(row[1]), rank(row[1]), row[0]))
    hosts = pd.DataFrame(rows, columns=["host", "standing", "last_seen"], dtype="str")
    hosts.loc[hosts["host"].isin(since_broken), "standing"] = "newly broken"
    hosts = hosts.merge(rates[rates["week"] == judged.week].drop(columns="week"), on="host", how="left")
    hosts[COUNTS] = hosts[COUNTS].fillna(0).astype("int64")
    return hosts
