"""Pages that a program holds: a DataFrame, or any iterable of dicts or of Scrapy's responses, read as a manifest."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, is_dataclass
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from typing import Any

from workbench.corpus.columns import find_columns
from workbench.corpus.files import File
from workbench.corpus.readers import Entry, Run
from workbench.corpus.readers.manifest import SAMPLE_ROWS, Manifest
from workbench.corpus.readers.manifest_row import plain_value
from workbench.corpus.responses import NOT_A_PAGE, page_or_skipped
from workbench.corpus.streams import READ_ERRORS, decoded, explained
from workbench.corpus.tables import Row
from workbench.corpus.times import not_in_future, parse_time
from workbench.errors import SourceError, UsageError
from workbench.model.page import Page, Skipped

_SCRAPYS_OWN = re.compile(
    r"_|(download|redirect|retry|max_retry|dont|handle|cache|autothrottle|allow|ftp|http|playwright|zyte|splash)(_|$)"
    r"|(proxy|depth|cookiejar|link_text|rule|is_start_request|referrer_policy|bindaddress)$"
)


def read_objects(source: Iterable[Any], run: Run) -> Iterator[Entry]:
    name = type(source).__name__ if is_table(source) else "the rows"
    file = File("", "", name, modified=datetime.now(UTC).timestamp())
    rows = _Rows(source, name, uses_date_header=not run.options.fetched_at)
    is_repeatable = is_table(source) or isinstance(source, Sequence)
    rest = iter(rows)
    first = list(islice(rest, SAMPLE_ROWS))
    manifest = _Objects(file, run.options, ahead=rows if is_repeatable else first)
    if any(isinstance(row, Row) for row in first) and (objection := manifest.objection()):
        raise SourceError(objection)
    yield from manifest.entries(chain(first, rest), File.anywhere)


def is_one_row(value: Any) -> bool:
    return isinstance(value, Mapping) or _is_response(value)


@dataclass(frozen=True, kw_only=True)
class _Objects(Manifest):
    ahead: Iterable[Row | Skipped]  # as far as it can be read beforehand, which for a generator is its first rows

    def _rows(self) -> Iterator[Row]:
        return (row for row in self.ahead if isinstance(row, Row))


@dataclass(frozen=True)
class _Rows:
    source: Iterable[Any]
    name: str
    uses_date_header: bool

    def __iter__(self) -> Iterator[Row | Skipped]:
        try:
            for number, item in enumerate(_items([self.source] if is_table(self.source) else self.source), 1):
                yield self._row(f"{self.name}, row {number}", item)
        except READ_ERRORS as error:  # or the program's own failure would pass for a damaged file, and be stored
            raise UsageError(f"{self.name} broke off, so nothing was stored: {error}") from error

    def _row(self, place: str, item: Any) -> Row | Skipped:
        if _is_response(item):
            return _response_row(place, item, self.uses_date_header)
        values = _fields(item)
        if not hasattr(values, "items"):  # which a DataFrame's row has too
            return Row(place, {}, f"{type(item).__name__} is neither a dict nor a Scrapy response")
        return Row(place, {str(name): plain_value(cell) for name, cell in values.items()})


def is_table(value: Any) -> bool:
    """pandas, Polars and Arrow all offer this, and none need be imported to ask."""
    return hasattr(value, "__arrow_c_stream__") and not hasattr(value, "dtype")


def _fields(item: Any) -> Any:
    if is_dataclass(item) and not isinstance(item, type):
        return asdict(item)
    return item._asdict() if hasattr(item, "_asdict") else item


def _is_response(value: Any) -> bool:
    return all(hasattr(value, name) for name in ("url", "status", "headers", "body", "request"))


def _items(source: Iterable[Any]) -> Iterator[Any]:
    for item in source:
        if not is_table(item):
            yield item
        elif hasattr(item, "itertuples"):  # Arrow would copy all of it, and refuses a column of mixed types
            yield from _frame_rows(item)
        else:
            import pyarrow

            for batch in pyarrow.RecordBatchReader.from_stream(item):
                yield from (batch.slice(row, 1).to_pylist()[0] for row in range(len(batch)))


def _frame_rows(frame: Any) -> Iterator[dict[Any, Any]]:
    if frame.columns.has_duplicates:
        raise UsageError(f"the DataFrame has two columns named {frame.columns[frame.columns.duplicated()][0]!r}")
    if frame.index.names == [None] and frame.index.dtype.kind not in "iu":  # more than the rows' numbers
        frame = frame.rename_axis("index")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = list(frame.columns)
    return (dict(zip(names, cells, strict=True)) for cells in frame.itertuples(index=False, name=None))


def _response_row(place: str, response: Any, uses_date_header: bool) -> Row | Skipped:
    def header(name: str) -> str:
        return bytes(response.headers.get(name) or b"").decode("latin-1")

    meta = response.request.meta if response.request else {}
    own = {str(key): value for key, value in meta.items() if isinstance(value, str | int | float)}
    content_type = header("Content-Type")
    if encoding := getattr(response, "encoding", None):
        content_type = f"{content_type.partition(';')[0] or 'text/html'}; charset={encoding}"
    cells = {
        "url": response.url,
        "request_url": next(iter(meta.get("redirect_urls") or ()), None),
        "final_url": response.urljoin(header("Location")) if 300 <= response.status < 400 else None,
        "http_status": response.status,
        "content_type": content_type,
        "fetched_at": meta.get("cache_timestamp")
        or (_sent(header("Date"), header("Age")) if uses_date_header else None),
    }
    # A key such as `file` must not pass for a manifest's column.
    ours = find_columns([*cells, "html"], {})
    for key in (key for key in own if not _SCRAPYS_OWN.match(key)):
        is_free = key not in {*cells, "html"} and find_columns([*cells, "html", key], {}) == ours
        cells[key if is_free else f"meta_{key}"] = own[key]
    try:
        if "dataloss" in getattr(response, "flags", ()):
            raise EOFError
        body, fault = decoded(response.body, header("Content-Encoding")), None
    except READ_ERRORS as error:
        body, fault = b"", f"the body is {explained(error)}"
    page = Page(body, datetime.now(UTC), response.url, response.status, content_type, origin=place, failure=fault)
    if isinstance(item := page_or_skipped(page), Skipped) and item.reason == NOT_A_PAGE:
        return item
    return Row(
        place, cells | {"html": body}, fault or (None if body or response.status != 200 else "the page is empty")
    )


def _sent(date: str, age: str) -> datetime | None:
    """A cache on the way may keep the origin's date, and then says how long it has."""
    with suppress(ValueError, OverflowError):
        return not_in_future(parse_time(date) + timedelta(seconds=int(age or 0)))
    return None
