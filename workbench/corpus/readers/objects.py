"""Pages that a program holds: a DataFrame, or any iterable of dicts or of Scrapy's responses, read as a manifest."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, is_dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import chain, islice
from typing import Any

from workbench.corpus.columns import plain_value
from workbench.corpus.files import File
from workbench.corpus.readers import Entry, Run
from workbench.corpus.readers.manifest import SAMPLE_ROWS, Manifest
from workbench.corpus.readers.scrapy import is_response, response_row
from workbench.corpus.streams import READ_ERRORS
from workbench.corpus.tables import Row
from workbench.errors import SourceError, UsageError
from workbench.model.page import Skipped


def read_objects(source: Iterable[Any], run: Run) -> Iterator[Entry]:
    name = type(source).__name__ if is_table(source) else "the rows"
    file = File("", "", name, modified=datetime.now(UTC).timestamp())
    rows = partial(_rows, source, name, run.options.fetched_at)
    rest = rows()
    first = list(islice(rest, SAMPLE_ROWS))
    is_repeatable = is_table(source) or isinstance(source, Sequence)
    manifest = _Objects(file, run.options, ahead=rows if is_repeatable else first.copy)
    if any(isinstance(row, Row) for row in first) and (objection := manifest.objection()):
        raise SourceError(objection)
    yield from manifest.entries(chain(first, rest), File.anywhere)


def is_one_row(value: Any) -> bool:
    return isinstance(value, Mapping) or is_response(value)


def is_table(value: Any) -> bool:
    """pandas, Polars and Arrow all offer this, and none need be imported to ask."""
    return hasattr(value, "__arrow_c_stream__") and not hasattr(value, "dtype")


@dataclass(frozen=True, kw_only=True)
class _Objects(Manifest):
    ahead: Callable[[], Iterable[Row | Skipped]]  # what can be read beforehand, which of a generator is its first rows

    def _rows(self) -> Iterator[Row]:
        return (row for row in self.ahead() if isinstance(row, Row))


def _rows(source: Iterable[Any], name: str, given_time: datetime | None) -> Iterator[Row | Skipped]:
    try:
        for number, item in enumerate(_items([source] if is_table(source) else source), 1):
            place = f"{name}, row {number}"
            if is_response(item):
                yield response_row(place, item, given_time)
            elif hasattr(values := _fields(item), "items"):  # which a DataFrame's row has too
                yield Row(place, {str(column): plain_value(cell) for column, cell in values.items()})
            else:
                yield Row(place, {}, f"{type(item).__name__} is neither a dict nor a Scrapy response")
    except READ_ERRORS as error:  # or the program's own failure would pass for a damaged file, and be stored
        raise UsageError(f"{name} broke off, so nothing was stored: {error}") from error


def _fields(item: Any) -> Any:
    if is_dataclass(item) and not isinstance(item, type):
        return asdict(item)
    return item._asdict() if hasattr(item, "_asdict") else item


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
