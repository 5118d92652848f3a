"""Where a table's rows end, to tell one that was added to from one that was written anew."""

import hashlib
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from workbench.corpus import remote
from workbench.corpus.files import File
from workbench.corpus.formats import format_of
from workbench.corpus.readers.bundle import open_bundle
from workbench.corpus.streams import READ_ERRORS
from workbench.corpus.tables import parquet_layout, parquet_rows
from workbench.corpus.workbooks import read_sheets
from workbench.errors import WorkbenchError
from workbench.model.page import SavedFile

_COMPARED_BYTES = 1024 * 1024
_COMPARED_ROWS = 50


class Ending(NamedTuple):
    size: int = 0  # in bytes, or for Parquet and workbooks in rows
    digest: str = ""  # of what comes last


def ending(table: SavedFile, origin: str, size: int | None = None) -> Ending:
    """That of a file, an archive's member or the sheet that `origin` names, or of only its first `size`."""
    sheet = found[1] if (found := re.search(r", sheet (.*), row \d+$", origin)) else None
    with suppress(StopIteration):
        if remote.is_address(table.path):
            return _ending(table.path, sheet, size, table.saved_at)
        return _ending(table.path, sheet, size, Path(_outer(table.path).path).stat().st_ctime_ns)
    return Ending()


@lru_cache(maxsize=1024)
def _ending(path: str, sheet: str | None, size: int | None, _changed_at: object) -> Ending:
    try:
        with _opened(_outer(path), path) as file:
            if sheet:
                size, last = _last_cells(file, sheet, size)
            else:
                size, last = _last_rows(file, size) if format_of(file, {}) == "parquet" else _last_bytes(file, size)
    except (StopIteration, KeyError, ValueError, WorkbenchError, *READ_ERRORS):  # a cluster may not reach the table
        return Ending()
    return Ending(size, hashlib.sha256(last).hexdigest()[:16])


def _outer(path: str) -> File:
    """The file itself, or the archive that holds it."""
    paths = reversed(list(accumulate(path.split("/"), "{}/{}".format)))
    return File.at(next(filter(remote.is_file if remote.is_address(path) else os.path.isfile, paths)))


@contextmanager
def _opened(file: File, path: str) -> Iterator[File]:
    if file.name == path:
        yield file
    else:
        with open_bundle(file, format_of(file, {})) as bundle:
            yield bundle.members[path.removeprefix(f"{file.name}/")]


def _last_bytes(file: File, size: int | None) -> tuple[int, bytes]:
    """An archive's member can only be read from its start."""
    last, end = b"", 0 if file.span else max((size or file.size()) - 2 * _COMPARED_BYTES, 0)
    with file.open() if file.span else file.open_raw() as stream:
        if end:
            stream.seek(end)
        while piece := stream.read(min(_COMPARED_BYTES, size - end) if size else _COMPARED_BYTES):
            last, end = last[-2 * _COMPARED_BYTES :] + piece, end + len(piece)
    rows = last.rstrip(b"]} \t\r\n")  # JSON grows inside its brackets
    return end - len(last) + len(rows), rows[-_COMPARED_BYTES:]


def _last_rows(file: File, size: int | None) -> tuple[int, bytes]:
    counts = parquet_layout(file)[1]
    size, last = size or sum(counts), deque[object](maxlen=_COMPARED_ROWS)
    for group, (count, end) in enumerate(zip(counts, accumulate(counts), strict=True)):
        if end > size - _COMPARED_ROWS and end - count < size:
            last.extend(row.values for row in islice(parquet_rows(file, group), size - (end - count)))
    return size, ascii(last).encode()


def _last_cells(file: File, sheet: str, size: int | None) -> tuple[int, bytes]:
    rows = next(each for name, each in read_sheets(file).items() if repr(name) == sheet).to_python()[:size]
    return len(rows), ascii(rows[-_COMPARED_ROWS:]).encode()
