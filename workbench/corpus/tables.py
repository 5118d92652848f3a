"""Rows from CSV, JSON Lines, a JSON array, Parquet and workbooks, one at a time."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from workbench.corpus.files import File
from workbench.corpus.streams import CHUNK_BYTES, Stream
from workbench.errors import SourceError
from workbench.model import limits
from workbench.model.urls import is_web_url

_DELIMITERS = ",;\t|"
_TITLE_LINES = 50
_JSON_DEPTH = 500
_ASIDES = ("#", "//", "```")
_ROW_BYTES = 3 * limits.PAGE_BYTES  # escaping can triple a page

Sheet = Any  # calamine's
IsHeader = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    place: str
    values: dict[str, Any]
    fault: str | None = None


def json_lines(file: File, first_line: int = 1) -> Iterator[Row]:
    with file.open_utf8() as stream:
        for number, (line, size) in enumerate(sized_lines(stream), first_line):
            place = f"{file.origin}, line {number}"
            if size > len(line):
                yield Row(place, {}, f"over the limit of {_ROW_BYTES:,} bytes")
            elif (text := line.decode(errors="surrogateescape").strip("\ufeff\x1a \t\r\n")) and not text.startswith(
                _ASIDES
            ):
                yield _json_row(place, text)


def sized_lines(stream: Stream) -> Iterator[tuple[bytes, int]]:
    """Each line with its size. A line over the limit is passed over, and comes empty."""
    while line := stream.readline(_ROW_BYTES):
        size = len(line)
        if size == _ROW_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(CHUNK_BYTES)
                size += len(line)
            line = b""
        yield line, size


def _json_row(place: str, text: str) -> Row:
    try:
        return _object_row(place, json.loads(text, strict=False))
    except json.JSONDecodeError as error:
        return Row(place, {}, f"not valid JSON at column {error.colno} ({error.msg.removesuffix(' at')})")
    except (ValueError, RecursionError):
        return Row(place, {}, "JSON that is nested too deeply or has too long a number")


def _object_row(place: str, value: Any) -> Row:
    if isinstance(value, str) and is_web_url(value):
        return Row(place, {"url": value})
    return Row(place, value) if isinstance(value, dict) else Row(place, {}, "not a JSON object")


def json_events(source: Stream | bytes, buffer_size: int = CHUNK_BYTES) -> Iterator[tuple[str, str, Any]]:
    """ijson's events, with a limit on depth: it keeps the path of every level, which is quadratic in memory."""
    import ijson

    def shallow() -> Iterator[tuple[str, Any]]:
        depth = 0
        for event, value in _parsed(io.BytesIO(source) if isinstance(source, bytes) else source, buffer_size):
            depth += event.startswith("start_") - event.startswith("end_")
            if depth > _JSON_DEPTH:
                raise ijson.JSONError("nested too deeply")
            yield event, value

    try:
        yield from ijson.parse(shallow())
    except (ijson.JSONError, ArithmeticError, ValueError) as error:
        raise ValueError(str(error).partition("\n")[0][:80]) from None


def _parsed(source: io.BufferedIOBase, buffer_size: int) -> Iterator[tuple[str, Any]]:
    """The parser goes over an unfinished string again with each piece, so the pieces grow while it finishes nothing."""
    import ijson

    events, size = ijson.sendable_list(), buffer_size
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    while size:
        piece = source.read(size)
        try:
            parser.send(piece) if piece else parser.close()
        finally:  # what came before a fault still counts
            yield from events
        size = 0 if not piece else buffer_size if events else 2 * size
        events.clear()


def json_items(file: File, prefix: str | None = None) -> Iterator[Row]:
    """The objects at an ijson prefix, by default the outermost. Where the JSON breaks off, the last row says so."""
    import ijson

    number = 0
    with file.open_utf8() as stream:
        prefix = prefix or ("item" if stream.peek().lstrip().startswith(b"[") else "")
        try:
            for number, value in enumerate(ijson.items(json_events(stream), prefix), 1):
                yield _object_row(f"{file.origin}, entry {number}", value)
        except ValueError as error:
            yield Row(f"{file.origin}, entry {number + 1}", {}, f"not valid JSON ({error}); the rest is unread")


def csv_rows(file: File, is_header: IsHeader) -> Iterator[Row]:
    """The rows below the first line that passes for the header, which also shows the delimiter."""
    csv.field_size_limit(max(_ROW_BYTES, csv.field_size_limit()))
    above, delimiter, header = csv_header(file, is_header)
    with text_lines(file) as lines:
        reader = csv.reader(islice(lines, above, None), delimiter=delimiter, skipinitialspace=True, strict=True)
        line = above + 1
        try:
            for cells in reader:
                if any(cell.strip("\x1a \t\xa0") for cell in cells) and cells != header and not _is_comment(cells):
                    yield _named_row(f"{file.origin}, line {line}", header, cells)
                line = above + reader.line_num + 1
        except csv.Error as error:
            # Past a stray quote there is no telling where the rows start.
            raise SourceError(f"{file.origin}, line {line}: not valid CSV ({error}); check its quotes") from None


def csv_header(file: File, is_header: IsHeader) -> tuple[int, str, list[str]]:
    """Its line number, delimiter and names. Where no line passes, the first with several cells is the best guess."""
    widest: tuple[int, str, list[str]] = 0, ",", []
    with text_lines(file) as lines:
        for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
            delimiter, cells = split_line(line[:CHUNK_BYTES])
            if is_header(cells):
                return number, delimiter, cells
            if len(widest[2]) < min(len(cells), 2):
                widest = number, delimiter, cells
    return widest


@contextmanager
def text_lines(file: File) -> Iterator[Iterator[str]]:
    """Bytes that are not UTF-8 come as surrogates, so that they spoil only the cell that holds them."""
    with file.open_utf8() as stream:
        text = io.TextIOWrapper(stream, "utf-8", "surrogateescape", newline="")
        yield iter(lambda: text.readline(_ROW_BYTES), "")


def split_line(line: str) -> tuple[str, list[str]]:
    splits = {mark: next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for mark in _DELIMITERS}
    return max(splits.items(), key=lambda split: len(split[1]))


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].startswith(("#", "```")) and not any(cells[1:]))


def _named_row(place: str, header: Sequence[str], cells: Sequence[Any]) -> Row:
    if any(cell.strip() for cell in cells[len(header) :]):
        return Row(place, {}, f"{len(cells)} cells under {len(header)} column names; quote cells that hold a delimiter")
    values: dict[str, Any] = dict.fromkeys(header, "")
    for name, cell in zip(header, cells, strict=False):
        if name.strip() and values[name] and cell and values[name] != cell:
            return Row(place, {}, f"two columns are named {name!r} and differ")
        values[name] = cell if values[name] == "" else values[name]
    return Row(place, values)


def parquet_layout(file: File) -> tuple[list[str], list[int]]:
    """The names of the columns, and the number of rows in each row group."""
    with _parquet(file) as table:
        return table.schema_arrow.names, [table.metadata.row_group(n).num_rows for n in range(table.num_row_groups)]


def parquet_rows(file: File, group: int | None = None, first_row: int = 1) -> Iterator[Row]:
    with _parquet(file) as table:
        batches = table.iter_batches(batch_size=16, row_groups=None if group is None else [group], use_threads=False)
        rows = chain.from_iterable(batch.to_pylist(maps_as_pydicts="lossy") for batch in batches)
        yield from (Row(f"{file.origin}, row {number}", values) for number, values in enumerate(rows, first_row))


@contextmanager
def _parquet(file: File) -> Iterator[Any]:
    import pyarrow.parquet

    with file.open_whole() as stream:
        try:
            # Without a buffer size, a whole row group is read at once.
            yield pyarrow.parquet.ParquetFile(
                stream, buffer_size=16 * CHUNK_BYTES, pre_buffer=False, page_checksum_verification=True
            )
        except (pyarrow.ArrowException, ValueError) as error:
            raise SourceError(f"{file.origin}: damaged Parquet ({error})") from None


def read_sheets(file: File) -> dict[str, Sheet]:
    """Those that are not hidden, by name."""
    import python_calamine as calamine

    if file.suffix == ".numbers":
        raise SourceError(f"{file.origin}: Numbers' own format is not read; export the sheet for Excel, or as CSV")
    try:
        with file.open() as stream:
            workbook = calamine.CalamineWorkbook.from_filelike(stream)
        shown = (each.name for each in workbook.sheets_metadata if each.visible == calamine.SheetVisibleEnum.Visible)
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
        return {name: sheet for name, sheet in sheets.items() if sheet.start}
    except calamine.PasswordError:
        raise SourceError(f"{file.origin}: the workbook is protected with a password") from None
    except calamine.CalamineError as error:
        raise SourceError(f"{file.origin}: the workbook is damaged or cut off ({error})") from None


def workbook_header(sheets: dict[str, Sheet], is_header: IsHeader) -> list[str]:
    """Where no row passes for the header, the widest is the best guess."""
    tops = [_texts(cells) for sheet in sheets.values() for cells in islice(sheet.iter_rows(), _TITLE_LINES)]
    named = [list(filter(None, names)) for names in tops]
    return next(filter(is_header, named), None) or max(named, key=len, default=[])


def workbook_rows(sheets: dict[str, Sheet], origin: str, is_header: IsHeader) -> Iterator[Row]:
    """Those below the header, in every sheet that has one."""
    for name, sheet in sheets.items():
        rows = enumerate(sheet.iter_rows(), 1)
        header = next(filter(is_header, (_texts(cells) for _, cells in islice(rows, _TITLE_LINES))), None)
        for number, cells in rows if header else ():
            if header and any(texts := _texts(cells)) and texts != header and not _is_comment(texts):
                yield _named_row(f"{origin}, sheet {name!r}, row {number}", header, cells)


def _texts(cells: Sequence[Any]) -> list[str]:
    return [str(cell).removesuffix(".0" if isinstance(cell, float) else "").strip() for cell in cells]
