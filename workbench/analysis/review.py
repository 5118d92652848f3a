"""A week in review: its rates, findings and notes, from one snapshot of the store and no later data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from typing import NamedTuple

import msgspec
import pandas as pd
from duckdb import DuckDBPyConnection

from workbench.analysis.arrivals import LEAST_PAGES, next_due, silence
from workbench.analysis.findings import Finding, alerts_frame, find, ranked
from workbench.analysis.incidents import HostHistory, Incident, replay
from workbench.analysis.notes import WEEKS_BACK, Note, notes_on, suspect_prices
from workbench.analysis.pages import classify_pages
from workbench.analysis.rates import rates_of
from workbench.analysis.standings import STANDING_OF_STATE, STANDINGS
from workbench.analysis.tallies import Tallies, tally
from workbench.analysis.values import LEAST_URLS
from workbench.errors import UsageError
from workbench.model.urls import named_host
from workbench.model.weeks import named_week, shift_week, week_of
from workbench.settings import Settings
from workbench.store import Store
from workbench.store.acknowledgements import Acknowledgement, read_acknowledgements
from workbench.wording import listed, suggestion

TREND_WEEKS = 12
ARRIVED = 0.5  # of its usual pages, for a host to be in
QUORUM = 0.8  # of last week's hosts, which must be in before the report moves on to a week that is not over
STALE_AFTER = timedelta(days=8)

_SOURCES = """
    SELECT host, week, entry.key AS field, entry.value AS source, sum(pages)::BIGINT AS pages
    FROM (SELECT host, week, unnest(map_entries(field_sources)) AS entry, pages FROM (
        SELECT host, week, field_sources, count(*) AS pages FROM classified
        WHERE role = 'product' AND week >= $first GROUP BY ALL))
    GROUP BY ALL ORDER BY ALL
"""

_OF_HOSTS = "(len($hosts::VARCHAR[]) = 0 OR list_contains($hosts, host))"
_ARRIVALS = f"""
    SELECT host, count(*) FILTER (week = $last), count(*) FILTER (week = $now) FROM latest
    WHERE week IN ($last, $now) AND {_OF_HOSTS} GROUP BY host
"""


@dataclass(frozen=True)
class WeeklyReview:
    week: str
    reviewed_at: datetime
    last_fetched_at: datetime | None
    is_stale: bool  # no later week has pages, and the newest is over eight days old
    findings: list[Finding] = field(repr=False)
    notes: list[Note] = field(repr=False)
    rates: pd.DataFrame = field(repr=False)  # a row per host and week, for all history
    sources: pd.DataFrame = field(repr=False)  # pages per host, week, field and source, for `weeks`
    hosts: pd.DataFrame = field(repr=False)  # a row per expected host: its standing, and this week's rates
    suspect_prices: pd.DataFrame = field(repr=False)  # single products whose price jumped this week
    settings: Settings = field(repr=False)
    early_pages: int = 0  # of the week that has begun since, and is too young to be the report's

    @property
    def is_partial(self) -> bool:
        return not _is_finished(self.week, self.reviewed_at)

    @cached_property
    def weeks(self) -> list[str]:
        """The calendar weeks that trends show, with or without pages."""
        recent = [shift_week(self.week, -back) for back in reversed(range(TREND_WEEKS))]
        seen = set(self.rates["week"])
        first = next((week for week in recent if week in seen), self.week)
        return [week for week in recent if week >= first]

    @property
    def alerts(self) -> pd.DataFrame:
        return alerts_frame(self.findings)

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


def _is_finished(week: str, now: datetime) -> bool:
    return week < week_of(now)


def chosen_week(connection: DuckDBPyConnection, week: str | None, now: datetime, hosts: Sequence[str] = ()) -> str:
    """The week as given, or the latest with data. Monday's first pages do not decide it, nor any from the future."""
    this_week = week_of(now)
    query = f"SELECT min(week), max(week) FILTER (week <= $now), max(week) FROM pages WHERE {_OF_HOSTS}"
    [(first, latest, last)] = connection.execute(query, {"now": this_week, "hosts": hosts}).fetchall()
    if week:
        week = named_week(week)
        if first and not first <= week <= max(last, this_week):
            raise UsageError(f"there are no pages for {week}: those stored run from {first} to {last}")
        return week
    if latest != this_week:
        return str(latest or last or this_week)
    are_in = [pages >= ARRIVED * usual for _, usual, pages in _arrivals(connection, now, hosts) if usual]
    return this_week if sum(are_in) >= QUORUM * len(are_in) else shift_week(this_week, -1)


def _arrivals(connection: DuckDBPyConnection, now: datetime, hosts: Sequence[str]) -> list[tuple[str, int, int]]:
    """Each host's pages of last week and of this one."""
    weeks = {"last": shift_week(week_of(now), -1), "now": week_of(now)}
    return connection.execute(_ARRIVALS, weeks | {"hosts": hosts}).fetchall()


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
        chosen = chosen_week(connection, week, now, hosts)
        if hosts and not week and (latest := chosen_week(connection, None, now)) > chosen:
            chosen = latest if any(_is_missed(connection, host, latest, now) for host in hosts) else chosen
        is_waiting = not week and shift_week(chosen, 1) == week_of(now)
        early = {name: pages for name, _, pages in _arrivals(connection, now, hosts)} if is_waiting else {}
        later = None
        if judged := [name for name, pages in early.items() if pages >= LEAST_URLS]:
            with store.connect() as other:
                later, _ = _review(other, store, settings, week_of(now), judged, now)
        review, tallies = _review(connection, store, settings, chosen, hosts, now)
        review = _with_later_breaks(review, later) if later else review
        is_old = _is_stale(connection, week, now, hosts)
        yield Reviewing(replace(review, early_pages=sum(early.values()), is_stale=is_old), connection, tallies, hosts)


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


def _acknowledged(store: Store, week: str) -> list[Acknowledgement]:
    """They lie in the workspace, beside the store."""
    return [entry for entry in read_acknowledgements(store.path.parent) if entry.holds_in(week)]


def _is_missed(connection: DuckDBPyConnection, host: str, week: str, now: datetime) -> bool:
    query = "SELECT week, count(*) FROM latest WHERE host = $host AND week <= $week GROUP BY week ORDER BY week"
    rows = connection.execute(query, {"host": host, "week": week}).fetchall()
    return bool(rows and silence([row[0] for row in rows], [row[1] for row in rows], week, _is_finished(week, now)))


def _with_later_breaks(review: WeeklyReview, later: WeeklyReview) -> WeeklyReview:
    breaks = [finding for finding in later.findings if finding.state == "new" and finding.is_current]
    is_broken = review.hosts["host"].isin([finding.host for finding in breaks])
    hosts = review.hosts.assign(standing=review.hosts["standing"].mask(is_broken, "newly broken"))
    hosts = hosts.sort_values("standing", key=lambda names: names.map(list(STANDINGS).index), kind="stable")
    return replace(review, findings=ranked([*review.findings, *breaks]), hosts=hosts.reset_index(drop=True))


def _review(
    connection: DuckDBPyConnection, store: Store, settings: Settings, week: str, only: Sequence[str], now: datetime
) -> tuple[WeeklyReview, Tallies]:
    known = _acknowledged(store, week)
    classify_pages(connection, settings, week, only)
    tallies = tally(connection)
    rates, finished = rates_of(tallies, settings), _is_finished(week, now)
    histories = [
        history
        for history in replay(connection, tallies, settings, week_of(now), known)
        if settings.site(history.host).collect or history.periods[-1] == week
    ]
    incidents = [found for history in histories for found in _incidents(history, known, week, finished)]
    workspace = str(store.path.parent)
    findings = [replace(one, workspace=workspace) for one in find(connection, incidents, rates, settings, week)]
    sources = source_mix(connection, shift_week(week, 1 - TREND_WEEKS))
    notes = notes_on(connection, histories, rates, sources, week, finished, settings)
    # Once an acknowledged jump has become the usual price, single products can stand out from it.
    fresh = [one for one in incidents if not one.acknowledgement or one.lead.since > shift_week(week, -WEEKS_BACK)]
    told = [one.host for one in fresh if any(episode.field == "price" for episode in one.episodes)]
    suspects = suspect_prices(connection, week, told)
    fetched = tallies.periods["last_fetched_at"]
    last_fetched_at = fetched.max().to_pydatetime().astimezone(UTC) if len(fetched) else None
    configured = [name for name, site in settings.sites.items() if site.collect and not only]
    hosts = _hosts(histories, configured, findings, notes, rates, week, finished)
    review = WeeklyReview(week, now, last_fetched_at, False, findings, notes, rates, sources, hosts, suspects, settings)
    return review, tallies


def _incidents(history: HostHistory, known: list[Acknowledgement], week: str, finished: bool) -> list[Incident]:
    # While a host's pages are still to come, last week's news of it is the latest.
    is_awaited = not finished and history.periods[-1] == shift_week(week, -1)
    found = [one for one in history.incidents(history.periods[-1] if is_awaited else week) if not one.was_survived]
    # A few pages now and then, and other ones each time, are no crawl that could stop.
    is_crawled = history.is_comparable or max(history.pages_seen) >= LEAST_PAGES
    quiet = silence(history.periods, history.pages_seen, week, finished) if is_crawled else None
    if quiet is None:
        is_expected = history.periods[-1] == week or (next_due(history.periods, history.pages_seen) or "") >= week
        return found if is_expected else []
    if quiet.ended:
        return found or [Incident(history.host, "recovered", quiet, [quiet])]
    for entry in known:
        if (entry.host, entry.metric) == (history.host, "silent") and entry.week >= quiet.since:
            return [Incident(history.host, "acknowledged", quiet, [quiet], acknowledgement=entry)]
    return [Incident(history.host, "new" if quiet.since == week else "ongoing", quiet, [quiet])]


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
    histories: Sequence[HostHistory],
    configured: Sequence[str],
    findings: Sequence[Finding],
    notes: Sequence[Note],
    rates: pd.DataFrame,
    week: str,
    finished: bool,
) -> pd.DataFrame:
    by_state = sorted(findings, key=lambda finding: list(STANDING_OF_STATE).index(finding.state))
    worst = {finding.host: finding for finding in reversed(by_state)}
    doubts: dict[str, set[str]] = defaultdict(set)
    for note in notes:
        doubts[note.host] |= {note.kind} if note.is_doubt else set()
    rows: list[tuple[str, str, str | None]] = [
        (history.host, standing, history.periods[-1])
        for history in histories
        if (standing := _standing(history, worst.get(history.host), doubts[history.host], week, finished))
    ]
    rows += [(host, "never seen", None) for host in set(configured) - {history.host for history in histories}]
    rows.sort(key=lambda row: (list(STANDINGS).index(row[1]), row[0]))
    hosts = pd.DataFrame(rows, columns=["host", "standing", "last_seen"], dtype="str")
    hosts = hosts.merge(
        rates[rates["week"] == week].drop(columns="week").astype({"host": "str"}), on="host", how="left"
    )
    counts = ["pages_seen", "pages_tried", "pages"]
    hosts[counts] = hosts[counts].fillna(0).astype("int64")
    return hosts


def find_alerts(
    store: Store, settings: Settings, week: str | None = None, day: str | date | None = None
) -> pd.DataFrame:
    """A week's findings as data, or those of the pages fetched on one day (UTC) against everything before it."""
    if not day:
        return review_week(store, settings, week).alerts
    if week:
        raise UsageError("give a week or a day, not both")
    day = _checked_day(day)
    week = week_of(datetime.combine(day, time(), UTC))
    period = f"{week} {day}"
    with store.connect() as connection:
        classify_pages(connection, settings, week, day=day)
        tallies = tally(connection)
        histories = replay(connection, tallies, settings, week, _acknowledged(store, week))
        fetched = [history for history in histories if history.periods[-1] == period]
        if not fetched:
            raise UsageError(f"no page was fetched on {day} (UTC), so there is nothing to judge")
        incidents = [found for history in fetched for found in history.incidents(period) if not found.was_survived]
        return alerts_frame(find(connection, incidents, rates_of(tallies, settings), settings, period))


def _checked_day(day: str | date) -> date:
    if isinstance(day, datetime):
        return (day.astimezone(UTC) if day.tzinfo else day).date()
    try:
        return day if isinstance(day, date) else datetime.strptime(day.strip(), "%Y-%m-%d").replace(tzinfo=UTC).date()
    except ValueError:
        raise UsageError(f"{day!r} is not a day; write it like 2026-12-23") from None


def is_stale(store: Store, week: str | None = None) -> bool:
    """Whether the week is the latest with data, or later, and the newest page is over eight days old."""
    with store.connect() as connection:
        return _is_stale(connection, week, datetime.now(UTC), ())


def _is_stale(connection: DuckDBPyConnection, week: str | None, now: datetime, hosts: Sequence[str]) -> bool:
    query = f"SELECT max(week), epoch(max(fetched_at)) FROM pages WHERE week <= $now AND {_OF_HOSTS}"
    [(latest, newest)] = connection.execute(query, {"now": week_of(now), "hosts": hosts}).fetchall()
    return not latest or ((not week or named_week(week) >= latest) and newest < (now - STALE_AFTER).timestamp())
