"""A week in review: its rates, findings and notes, from one snapshot of the store and no later data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta

import pandas as pd
from duckdb import DuckDBPyConnection

from workbench.analysis.findings import Finding, alerts_frame, find
from workbench.analysis.incidents import HostHistory, Incident, replay
from workbench.analysis.notes import Note, notes_on
from workbench.analysis.pages import classify_pages
from workbench.analysis.rates import rates_of
from workbench.analysis.silence import next_due, silence
from workbench.analysis.tallies import tally
from workbench.errors import UsageError
from workbench.settings import Settings
from workbench.store import Store
from workbench.urls import named_host
from workbench.weeks import named_week, shift_week, week_of

TREND_WEEKS = 12
STALE_AFTER = timedelta(days=8)

# Worst first. A host has the first that applies.
STANDINGS = (
    "newly broken",
    "still broken",
    "silent",
    "not comparable",
    "recovered",
    "steady",
    "too small",
    "first week",
    "awaited",
    "never seen",
)

_SOURCES = """
    SELECT host, week, entry.key AS field, entry.value AS source, sum(pages)::BIGINT AS pages
    FROM (SELECT host, week, unnest(map_entries(field_sources)) AS entry, pages FROM (
        SELECT host, week, field_sources, count(*) AS pages FROM classified
        WHERE role = 'product' AND week >= $first GROUP BY ALL))
    GROUP BY ALL ORDER BY ALL
"""

# Each host's first is taken before any host's second, so that one large shop cannot fill the sample.
_MISMATCHES = """
    SELECT host, source_url AS url, title, price, displayed_price, currency,
        split_part(list_filter(warnings, lambda one: one.code = 'price_mismatch')[1].message, '; ', -1) AS message
    FROM classified WHERE week = $week AND role = 'product' AND list_contains(warning_codes, 'price_mismatch')
    ORDER BY row_number() OVER (PARTITION BY host ORDER BY hash(url_key)), hash(url_key) LIMIT 12
"""


@dataclass(frozen=True)
class WeeklyReview:
    week: str
    reviewed_at: datetime
    last_fetched_at: datetime | None
    is_latest: bool  # no later week has pages
    findings: list[Finding] = field(repr=False)
    notes: list[Note] = field(repr=False)
    rates: pd.DataFrame = field(repr=False)  # a row per host and week, for all history
    sources: pd.DataFrame = field(repr=False)  # pages per host, week, field and source, for `weeks`
    hosts: pd.DataFrame = field(repr=False)  # a row per expected host: its standing, and this week's rates
    mismatches: pd.DataFrame = field(repr=False)  # a sample of this week's
    settings: Settings = field(repr=False)

    @property
    def is_partial(self) -> bool:
        return not _is_finished(self.week, self.reviewed_at)

    @property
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


def _is_finished(week: str, now: datetime) -> bool:
    return week < week_of(now)


def chosen_week(connection: DuckDBPyConnection, week: str | None, now: datetime, host: str | None = None) -> str:
    """The week as given, or the latest with data. A page that is dated in the future does not decide it."""
    query = """SELECT min(week), coalesce(max(week) FILTER (week <= $now), max(week)), max(week)
        FROM pages WHERE host = coalesce($host, host)"""
    [(first, latest, last)] = connection.execute(query, {"now": week_of(now), "host": host}).fetchall()
    if not week:
        return str(latest or week_of(now))
    week = named_week(week)
    if first and not first <= week <= max(last, week_of(now)):
        raise UsageError(f"there are no pages for {week}: those stored run from {first} to {last}")
    return week


def review_week(
    store: Store, settings: Settings, week: str | None = None, host: str | None = None, now: datetime | None = None
) -> WeeklyReview:
    """Review all hosts, or one, in the given week; by default the latest with data."""
    now = now or datetime.now(UTC)
    host = named_host(host) if host else None
    with store.connect() as connection:
        week = chosen_week(connection, week, now, host)
        is_latest = week >= chosen_week(connection, None, now, host)
        classify_pages(connection, settings, week, host)
        tallies = tally(connection)
        rates, finished = rates_of(tallies, settings), _is_finished(week, now)
        histories = [
            history
            for history in replay(tallies, settings)
            if settings.site(history.host).collect or history.periods[-1] == week
        ]
        incidents = [found for history in histories for found in _incidents(history, week, finished)]
        findings = find(connection, incidents, rates, settings, week)
        sources = connection.execute(_SOURCES, {"first": shift_week(week, 1 - TREND_WEEKS)}).df()
        notes = notes_on(connection, histories, rates, sources, week, finished)
        mismatches = connection.execute(_MISMATCHES, {"week": week}).df()
    fetched = tallies.periods["last_fetched_at"]
    last_fetched_at = fetched.max().to_pydatetime().astimezone(UTC) if len(fetched) else None
    configured = [name for name, site in settings.sites.items() if site.collect and not host]
    hosts = _hosts(histories, configured, findings, rates, week)
    return WeeklyReview(
        week, now, last_fetched_at, is_latest, findings, notes, rates, sources, hosts, mismatches, settings
    )


def _incidents(history: HostHistory, week: str, finished: bool) -> list[Incident]:
    found = [incident for incident in history.incidents(week) if not incident.was_survived]
    quiet = silence(history.periods, history.pages_seen, week, finished)
    if quiet is None:
        is_expected = history.periods[-1] == week or (next_due(history.periods, history.pages_seen) or "") >= week
        return found if is_expected else []
    if quiet.ended:
        return found or [Incident(history.host, "recovered", quiet, [quiet])]
    return [Incident(history.host, "new" if quiet.since == week else "ongoing", quiet, [quiet])]


def _standing(history: HostHistory, findings: Sequence[Finding], week: str) -> str | None:
    """None for a host that is not expected in this week."""
    if findings:
        worst = findings[0]
        if worst.metric == "silent" and worst.state != "recovered":
            return "silent"
        return {"new": "newly broken", "ongoing": "still broken", "recovered": "recovered"}[worst.state]
    if history.periods[-1] != week:
        return "awaited" if next_due(history.periods, history.pages_seen) == week else None
    if any(step.reason == "ours" and step.period == week for step in history.steps):
        return "not comparable"
    if len(history.periods) == 1:
        return "first week"
    return "steady" if history.is_large_enough else "too small"


def _hosts(
    histories: Sequence[HostHistory],
    configured: Sequence[str],
    findings: Sequence[Finding],
    rates: pd.DataFrame,
    week: str,
) -> pd.DataFrame:
    by_host: dict[str, list[Finding]] = {}
    for finding in findings:
        by_host.setdefault(finding.host, []).append(finding)
    rows: list[tuple[str, str, str | None]] = [
        (history.host, standing, history.periods[-1])
        for history in histories
        if (standing := _standing(history, by_host.get(history.host, []), week))
    ]
    rows += [(host, "never seen", None) for host in set(configured) - {history.host for history in histories}]
    rows.sort(key=lambda row: (STANDINGS.index(row[1]), row[0]))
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
        fetched = [history for history in replay(tallies, settings) if history.periods[-1] == period]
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
    now = datetime.now(UTC)
    query = "SELECT max(week) AS week, max(fetched_at) AS fetched_at FROM pages WHERE week <= $now"
    latest, fetched_at = store.query(query, {"now": week_of(now)}).iloc[0]
    if pd.isna(latest):
        return True
    return (not week or named_week(week) >= latest) and bool(now - fetched_at > STALE_AFTER)
