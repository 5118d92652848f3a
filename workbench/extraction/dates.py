"""Dates in markup, judged against the fetch time. A date stays a date, and a zone is kept."""

import re
from datetime import UTC, date, datetime, time, timedelta

# A time without a zone could be anywhere on earth, so it is past or future only beyond this.
_ZONE_SLACK = timedelta(hours=14)


def parse_date(text: str) -> date | datetime | None:
    """
    >>> [str(parse_date(text)) for text in ("2026-3-1", "2026-03-01T19:30+0100", "01/03/2026")]
    ['2026-03-01', '2026-03-01 19:30:00+01:00', 'None']
    """
    try:
        if day := re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", text):
            return date(*map(int, day.groups()))
        return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
    except ValueError:
        return None


def is_past(text: str | None, now: datetime) -> bool:
    span = _span(text)
    return span is not None and now - span[1] > span[2]


def is_future(text: str | None, now: datetime) -> bool:
    span = _span(text)
    return span is not None and span[0] - now > span[2]


def _span(text: str | None) -> tuple[datetime, datetime, timedelta] | None:
    """The first and last moment that the text can mean, and the doubt about its zone."""
    when = parse_date(text) if text else None
    if when is None:
        return None
    if not isinstance(when, datetime):
        return datetime.combine(when, time.min, UTC), datetime.combine(when, time.max, UTC), _ZONE_SLACK
    if when.tzinfo is None:
        return when.replace(tzinfo=UTC), when.replace(tzinfo=UTC), _ZONE_SLACK
    return when, when, timedelta(minutes=5)
