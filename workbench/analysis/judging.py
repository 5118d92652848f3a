"""Which week to judge, and its findings, from one snapshot of the store and no later data.

`workbench alerts` needs no more than this, so nothing here or below loads pandas or Arrow before it is asked to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from duckdb import DuckDBPyConnection

from workbench.analysis.detection import LEAST_PAGES, next_due, silence
from workbench.analysis.findings import ALERT_COLUMNS, Finding, find, ranked
from workbench.analysis.incidents import HostHistory, Incident, replay
from workbench.analysis.notes import Note, doubts
from workbench.analysis.pages import classify_pages
from workbench.analysis.tallies import Tallies, tally
from workbench.analysis.values import LEAST_URLS
from workbench.errors import UsageError
from workbench.model.weeks import named_week, shift_week, week_of
from workbench.settings import Settings
from workbench.store import Store
from workbench.store.acknowledgements import Acknowledgement, read_acknowledgements

if TYPE_CHECKING:
    from pandas import DataFrame

ARRIVED = 0.5  # of its usual pages, for a host to be in
QUORUM = 0.8  # of last week's hosts, which must be in before the report moves on to a week that is not over
STALE_AFTER = timedelta(days=8)


class Arrival(NamedTuple):
    """A host's URLs in one week."""

    host: str
    week: str
    pages: int
    last_fetched_at: datetime


@dataclass(frozen=True)
class Judgement:
    week: str
    findings: list[Finding] = field(repr=False)
    notes: list[Note] = field(repr=False)
    last_fetched_at: datetime | None = None
    is_stale: bool = False  # no later week has pages, and the newest is over eight days old
    early_pages: int = 0  # of the week that has begun since, and is too young to be the report's

    @property
    def rows(self) -> tuple[list[str], list[dict[str, Any]]]:
        """The columns of `alerts`, and its rows as plain values."""
        rows = [{column: getattr(finding, column) for column in ALERT_COLUMNS} for finding in self.findings]
        return ALERT_COLUMNS, [row | {"before": float(row["before"]), "after": float(row["after"])} for row in rows]

    @property
    def alerts(self) -> "DataFrame":
        import pandas as pd

        columns, rows = self.rows
        numbers = {"before": "float64", "after": "float64", "pages": "int64"}
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns, "str") | numbers)


class Replayed(NamedTuple):
    """What a week's findings were read from. The connection now has the view `classified` and the tallies' tables."""

    tallies: Tallies
    histories: list[HostHistory]
    incidents: list[Incident]


def judge(store: Store, settings: Settings, week: str | None = None, day: str | date | None = None) -> Judgement:
    """A week, by default the latest, or the pages fetched on one day (UTC) against everything before it."""
    if week and day:
        raise UsageError("give a week or a day, not both")
    with store.connect() as connection:
        if day:
            return _judge_day(connection, store, settings, _checked_day(day))
        return judge_week(connection, store, settings, week, [], datetime.now(UTC))[0]


def judge_week(
    connection: DuckDBPyConnection,
    store: Store,
    settings: Settings,
    week: str | None,
    hosts: Sequence[str],
    now: datetime,
) -> tuple[Judgement, Replayed]:
    """Some hosts, or all, in the given week. By default the latest, with any break that has shown since."""
    blank, early = _week_to_judge(connection, week, hosts, now)
    breaks = []
    if judged := [host for host, pages in early.items() if pages >= LEAST_URLS]:
        with store.connect() as other:
            later, _ = _findings(other, store, settings, week_of(now), judged, now)
        breaks = [finding for finding in later if finding.state == "new" and finding.is_current]
    findings, replayed = _findings(connection, store, settings, blank.week, hosts, now)
    notes = doubts(connection, replayed.histories, replayed.tallies, blank.week, is_finished(blank.week, now))
    return replace(blank, findings=ranked([*findings, *breaks]), notes=notes), replayed


def _week_to_judge(
    connection: DuckDBPyConnection, week: str | None, hosts: Sequence[str], now: datetime
) -> tuple[Judgement, dict[str, int]]:
    """With no findings yet, and each host's pages of the week that has begun since."""
    arrived, this_week = arrivals(connection, hosts), week_of(now)
    chosen = chosen_week(arrived, week, now)
    if hosts and not week and (latest := chosen_week(arrivals(connection, []), None, now)) > chosen:
        chosen = latest if any(_is_missed(arrived, host, latest, now) for host in hosts) else chosen
    early = _pages_in(arrived, this_week) if not week and shift_week(chosen, 1) == this_week else {}
    newest = max((one.last_fetched_at.astimezone(UTC) for one in arrived if one.week <= chosen), default=None)
    return Judgement(chosen, [], [], newest, _is_stale(arrived, week, now), sum(early.values())), early


def arrivals(connection: DuckDBPyConnection, hosts: Sequence[str]) -> list[Arrival]:
    """Of some hosts, or of all, in order of time."""
    query = """SELECT host, week, count(*), max(fetched_at) FROM stored.latest
        WHERE len($hosts::VARCHAR[]) = 0 OR list_contains($hosts, host) GROUP BY ALL ORDER BY week"""
    return list(map(Arrival._make, connection.execute(query, {"hosts": hosts}).fetchall()))


def is_finished(week: str, now: datetime) -> bool:
    return week < week_of(now)


def chosen_week(arrived: Sequence[Arrival], week: str | None, now: datetime) -> str:
    """The week as given, or the latest with data. Monday's first pages do not decide it, nor any from the future."""
    this_week, weeks = week_of(now), [one.week for one in arrived]
    if week:
        week = named_week(week)
        if weeks and not weeks[0] <= week <= max(weeks[-1], this_week):
            raise UsageError(f"there are no pages for {week}: those stored run from {weeks[0]} to {weeks[-1]}")
        return week
    if this_week not in weeks:
        return max([one for one in weeks if one < this_week] or weeks, default=this_week)
    last_week, pages = shift_week(this_week, -1), _pages_in(arrived, this_week)
    are_in = [pages.get(host, 0) >= ARRIVED * usual for host, usual in _pages_in(arrived, last_week).items()]
    return this_week if sum(are_in) >= QUORUM * len(are_in) else last_week


def _is_stale(arrived: Sequence[Arrival], week: str | None, now: datetime) -> bool:
    """Whether the week is the latest with data, or later, and the newest page is over eight days old."""
    this_week = week_of(now)
    newest = max((one.last_fetched_at for one in arrived if one.week <= this_week), default=None)
    return not newest or ((not week or named_week(week) >= week_of(newest)) and newest < now - STALE_AFTER)


def _pages_in(arrived: Sequence[Arrival], week: str) -> dict[str, int]:
    return {one.host: one.pages for one in arrived if one.week == week}


def _is_missed(arrived: Sequence[Arrival], host: str, week: str, now: datetime) -> bool:
    pages = {one.week: one.pages for one in arrived if one.host == host and one.week <= week}
    return bool(pages and silence(list(pages), list(pages.values()), week, is_finished(week, now)))


def _acknowledged(store: Store, week: str) -> list[Acknowledgement]:
    """They lie in the workspace, beside the store."""
    return [entry for entry in read_acknowledgements(store.path.parent) if entry.holds_in(week)]


def _findings(
    connection: DuckDBPyConnection, store: Store, settings: Settings, week: str, only: Sequence[str], now: datetime
) -> tuple[list[Finding], Replayed]:
    known = _acknowledged(store, week)
    classify_pages(connection, settings, week, only)
    tallies = tally(connection, settings)
    histories = [
        history
        for history in replay(connection, tallies, week_of(now), known)
        if settings.site(history.host).collect or history.periods[-1] == week
    ]
    incidents = [found for history in histories for found in _incidents(history, known, week, is_finished(week, now))]
    findings = [replace(one, workspace=str(store.path.parent)) for one in find(connection, incidents, tallies, week)]
    return findings, Replayed(tallies, histories, incidents)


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


def _judge_day(connection: DuckDBPyConnection, store: Store, settings: Settings, day: date) -> Judgement:
    week = week_of(datetime.combine(day, time(), UTC))
    period = f"{week} {day}"
    classify_pages(connection, settings, week, day=day)
    tallies = tally(connection, settings)
    histories = replay(connection, tallies, week, _acknowledged(store, week))
    fetched = [history for history in histories if history.periods[-1] == period]
    if not fetched:
        raise UsageError(f"no page was fetched on {day} (UTC), so there is nothing to judge")
    incidents = [found for history in fetched for found in history.incidents(period) if not found.was_survived]
    return Judgement(week, find(connection, incidents, tallies, period), notes=[])


def _checked_day(day: str | date) -> date:
    if isinstance(day, datetime):
        return (day.astimezone(UTC) if day.tzinfo else day).date()
    try:
        return day if isinstance(day, date) else datetime.strptime(day.strip(), "%Y-%m-%d").replace(tzinfo=UTC).date()
    except ValueError:
        raise UsageError(f"{day!r} is not a day; write it like 2026-12-23") from None
