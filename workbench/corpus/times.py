"""Fetch times, as crawlers, spreadsheets and paths spell them.

A time with no zone is in UTC. A date or a week in a path can also be part of a product's name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from workbench.model.product_urls import PRODUCT_STEP

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_YEARS = range(1990, 2100)
# Only abbreviations with one meaning: CST, IST and BST each have several.
_ZONE_HOURS = {"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_IN_FUTURE, _NO_TIME = "is in the future", "is not a fetch time"
_LEEWAY = timedelta(hours=15)  # a local time taken for UTC is up to 14 hours ahead, and clocks drift


_CLOCK = r"(?:[T_ -]?(?P<hour>[01]\d|2[0-3])[:.-]?(?P<minute>[0-5]\d)[:.-]?(?P<second>[0-5]\d)(?!\d))"
_YEAR = r"(?<!\d)(?P<year>199\d|20\d\d)"
_IN_PATH = [
    re.compile(_YEAR + r"[-_/]?W(?P<week>\d\d?)(?!\d)", re.IGNORECASE),
    re.compile(_YEAR + rf"([-_./])(?:month=)?(?P<month>\d\d)\2(?:day=)?(?P<day>\d\d)(?:{_CLOCK}|(?!\d))"),
    # Eight bare digits in a page's own name are more often an article number than a date.
    re.compile(_YEAR + rf"(?P<month>\d\d)(?P<day>\d\d)(?:{_CLOCK}|(?!\d)(?=.*(?:/|\.(?:jsonl|csv|parquet)\b)))"),
]
_SOURCE = re.compile(r"\.(?:jsonl|ndjson|csv|tsv|parquet|warc|wacz|har|zip|tar|tgz)\b", re.IGNORECASE)
_CRAWL_WORD = re.compile(
    r"(?<![a-z])(?:crawl|scrap(?:e|ing)|fetch|snapshot|capture|dump|export|download|backup|archive|saved|run|batch|week"
    r"|page|feed|data|date|dt|day|year)(?:s|e?d|ly)?[\W_]*$",
    re.IGNORECASE,
)
_DATED_GOODS = re.compile(r"[ck]alend|diary|planner|agenda|almanac|ticket|event|concert|edition|issue|vintage", re.I)
_NAMELESS = re.compile(r"(?:index|default|page|product)\.\w+(?:\.\w+)?", re.IGNORECASE)  # its folder names such a page
_SERIES_GAP = timedelta(weeks=40)  # names that are a year apart are models
_PRODUCTS = re.compile(PRODUCT_STEP, re.IGNORECASE)


class AmbiguousDate(ValueError):
    """A date such as 01/02/2026, with nothing to say which number is the day."""


def parse_time(value: object, day_first: bool | None = None) -> datetime:
    """
    >>> {parse_time(text).isoformat() for text in ("2026-12-14", "14.12.2026", "Dec 14, 2026", 1797206400, "2026-W51")}
    {'2026-12-14T00:00:00+00:00'}
    """
    try:
        moment = _read(str(value).strip() if not isinstance(value, date) else value.isoformat(), day_first)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except AmbiguousDate:
        raise
    except (ValueError, ArithmeticError):
        moment = _EPOCH
    if moment.year not in _YEARS:
        raise ValueError(f"{str(value)[:60]!r} {_NO_TIME}; write it like 2026-12-14T09:30:00Z")
    return moment


def not_in_future(moment: datetime) -> datetime:
    """A time that is only a little ahead is accepted, but held back from a week that has not begun."""
    now = datetime.now(UTC)
    if moment > now + _LEEWAY:
        raise ValueError(f"the fetch time {moment:%Y-%m-%dT%H:%M:%SZ} {_IN_FUTURE}")
    sunday = now + timedelta(days=6 - now.weekday())
    return min(moment, sunday.replace(hour=23, minute=59, second=59, microsecond=999_999))


def is_refused_time(failure: str) -> bool:
    """Whether a page failed by one of the two errors above."""
    return _IN_FUTURE in failure or _NO_TIME in failure


def time_in_path(path: str, address: str = "") -> datetime | None:
    """The innermost date or ISO week that is no part of a name. `address` is what the page calls itself, if known.

    >>> [str(time_in_path(path))[:10] for path in ("2020-01-01/2026-W51/a.html", "2026/12/14/lamp-2024-W12.html")]
    ['2026-12-14', '2026-12-14']
    """
    for match, moment in _dates(path):
        if match.groupdict().get("hour") or not _is_name(match, moment, address):
            return moment
    return None


def innermost_date(path: str) -> datetime | None:
    """Whether or not it is part of a name."""
    return next((moment for _, moment in _dates(path)), None)


def ends_in_year(text: str) -> bool:
    return bool(_YEAR_LAST.search(text))


def shows_day_first(text: str) -> bool | None:
    """Whether a date that ends in its year starts with its day, where the date itself shows it.

    >>> [shows_day_first(text) for text in ("14/12/2026", "12/14/2026", "01.02.2026", "01/02/2026", "2026-12-14")]
    [True, False, True, None, None]
    """
    match = _YEAR_LAST.search(text)
    if not match:
        return None
    if int(match[3]) > 12:
        return False
    return True if int(match[1]) > 12 or match[2] == "." else None


def _read(text: str, day_first: bool | None) -> datetime:
    if re.fullmatch(r"\d{14}", text):
        return datetime.strptime(text, "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    if re.fullmatch(r"(\d{5}|\d{9,19})([.,]\d+)?", text):
        return _counted(float(text.replace(",", ".")))
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    return _spelled(text, day_first)


def _counted(number: float) -> datetime:
    """Days as a spreadsheet counts them, or Unix time in any unit from seconds to nanoseconds."""
    if number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    while number > 1e11:
        number /= 1000
    return _EPOCH + timedelta(seconds=number)


def _spelled(text: str, day_first: bool | None) -> datetime:
    from dateutil import parser

    match = _YEAR_LAST.search(text)
    order = shows_day_first(text)
    if match and order is None and int(match[1]) != int(match[3]):
        if day_first is None:
            raise AmbiguousDate(f"{text!r} could be day/month or month/day; write dates like 2026-12-14")
        order = day_first
    # dateutil reads GMT+1 as POSIX does, an hour behind; browsers and people mean an hour ahead.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \(.*\)$", "", text)
    # It also fills whatever is missing from a default, so only a whole date reads the same under two.
    first, second = (
        parser.parse(text, default=default, dayfirst=bool(order), tzinfos=_zone)
        for default in (datetime(2001, 1, 1, tzinfo=UTC), datetime(2002, 3, 3, tzinfo=UTC))
    )
    if first != second:
        raise ValueError(text)
    return first


def _zone(name: str | None, offset: int | None) -> int:
    if offset is not None or name is None:
        return offset or 0
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600


def _dates(path: str) -> Iterator[tuple[re.Match[str], datetime]]:
    matches = [match for pattern in _IN_PATH for match in pattern.finditer(path)]
    for match in sorted(matches, key=lambda match: -match.start()):
        parts = {name: int(digits) for name, digits in match.groupdict().items() if digits}
        with suppress(ValueError):
            if "week" in parts:
                yield match, datetime.fromisocalendar(parts["year"], parts["week"], 1).replace(tzinfo=UTC)
            else:
                hour, minute, second = (parts.get(name, 0) for name in ("hour", "minute", "second"))
                yield match, datetime(parts["year"], parts["month"], parts["day"], hour, minute, second, tzinfo=UTC)


def _is_name(match: re.Match[str], moment: datetime, address: str) -> bool:
    above, _, before = match.string[: match.start()].rpartition("/")
    after, _, below = match.string[match.end() :].partition("/")
    if _SOURCE.search(after) or (not below and _SOURCE.search(before)):
        return False
    if match[0].lower() in address.lower():
        return True
    after = after if below else after.partition(".")[0]
    is_product = not below or bool(_NAMELESS.fullmatch(below))
    if is_product and below and match[0].isdecimal() and _PRODUCTS.fullmatch(above.rpartition("/")[2]):
        return True  # an article number
    if not re.search(r"[^\W\d_]", before + after) or _CRAWL_WORD.search(before):
        return False
    if moment > datetime.now(UTC):
        return True
    if not is_product:
        return False
    # A date that stands first, or apart as in `mug_2026-W10`, was put to the name.
    separators = set(match[0]) & set("-_.") or set("-_.")
    is_joined = before[-1].isalnum() or before[-1] in {" ", *separators} if before else False
    is_likely = "week" in match.groupdict() or match["year"] in address or _DATED_GOODS.search(before + after)
    return bool(is_joined and is_likely) and not _is_in_series(above, before, after, moment)


def _is_in_series(folder: str, before: str, after: str, moment: datetime) -> bool:
    """Whether the same name stands beside it with a date that could be another crawl's."""
    with suppress(OSError, ValueError):
        others = _dates_by_name(folder, Path(folder).stat().st_mtime_ns)[before, after.partition(".")[0]] - {moment}
        return any(abs(other - moment) < _SERIES_GAP and other <= datetime.now(UTC) for other in others)
    return False


@lru_cache(maxsize=8)
def _dates_by_name(folder: str, _changed_at: int) -> defaultdict[tuple[str, str], set[datetime]]:
    dates = defaultdict(set)
    for path in Path(folder).iterdir():
        for match, moment in _dates(path.name):
            dates[path.name[: match.start()], path.name[match.end() :].partition(".")[0]].add(moment)
    return dates
