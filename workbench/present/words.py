"""What the page and its summary say alike: the colours of states, and recurring phrases."""

from datetime import timedelta

from workbench.analysis.findings import Finding
from workbench.analysis.overview import Overview
from workbench.analysis.review import WeeklyReview
from workbench.analysis.standings import STANDING_OF_STATE, STANDINGS
from workbench.model.weeks import shift_week, week_start
from workbench.present.html import Tone
from workbench.wording import counted, when

NAMED_HOSTS = 6
AFTER_FIRST_LOOK = (
    "Settings go into `workbench.toml`. To see what changes, ingest the same products again in another week."
)

TONES: dict[str, Tone] = {name: standing.tone for name, standing in STANDINGS.items()}
TONES |= {state: TONES[name] for state, name in STANDING_OF_STATE.items()}


def title(report: Overview) -> str:
    return "First markup report" if report.is_first_look else f"Weekly markup report, {report.review.week}"


def onset(finding: Finding, week: str) -> str:
    if finding.since == week:
        return "this week"
    return f"{'broke in' if finding.state == 'recovered' else 'since'} {when(finding.since, week)}"


def remark(finding: Finding) -> str:
    """What the user said of an acknowledged alert."""
    until = finding.acknowledgement.until
    return (
        f"Acknowledged{f' until {until}' if until else ''}: {finding.note}" if finding.state == "acknowledged" else ""
    )


def days_of(week: str, last_week: str | None = None) -> str:
    """
    >>> days_of("2026-W52"), days_of("2026-W53")
    ('21 to 27 December 2026', '28 December 2026 to 3 January 2027')
    """
    first = week_start(week)
    last = week_start(last_week or week) + timedelta(days=6)
    unshared = f" {first:%B %Y}" if first.year != last.year else f" {first:%B}" if first.month != last.month else ""
    return f"{first.day}{unshared} to {last.day} {last:%B %Y}"


def freshness(review: WeeklyReview) -> str:
    newest = review.last_fetched_at
    if newest is None:
        return "no pages yet"
    days = (review.reviewed_at - newest).days
    age = "dated in the future" if days < 0 else f"{counted(days, 'day')} old" if days else "under a day old"
    return f"newest page {newest.day} {newest:%b %H:%M} UTC, {age}"


def early_pages(review: WeeklyReview) -> str:
    if not review.early_pages:
        return ""
    week = shift_week(review.week, 1)
    begun = f"{week} has begun, with {counted(review.early_pages, 'page')} so far"
    return f"{begun}. Any break that shows there is listed here; `workbench report --week {week}` has the rest."


def extent(report: Overview) -> list[str]:
    """What the figures cover."""
    hosts, seen = report.hosts, int((report.hosts["pages_seen"] > 0).sum())
    attendance = f"{seen:,} of {counted(len(hosts), 'expected host')} seen"
    pages, products = int(hosts["pages_seen"].sum()), int(hosts["pages"].sum())
    return [
        *([f"only {counted(len(report.only), 'chosen host')}"] if report.only else []),
        counted(seen, "shop") if report.is_first_look else attendance,
        counted(products, "product page") + (f" among {counted(pages, 'page')}" if pages > products else ""),
    ]


def outcome_name(outcome: str) -> str:
    return "no product" if outcome == "other" else outcome.replace("_", " ")
