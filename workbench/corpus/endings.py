"""Where a table's rows end, to tell one that was added to from one that was written anew."""

import hashlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

from workbench.corpus.files import File
from workbench.corpus.formats import format_of
from workbench.corpus.readers.bundle import open_bundle
from workbench.corpus.streams import READ_ERRORS
from workbench.corpus.tables import parquet_layout, parquet_rows
from workbench.errors import SourceError

_COMPARED_BYTES = 1024 * 1024
_COMPARED_ROWS = 50


class Ending(NamedTuple):
    size: int = 0  # in bytes, or for Parquet in rows
    digest: str = ""  # of what comes last


def ending(path: str, size: int | None = None) -> Ending:
    """That of a file or an archive's member, or of only its first `size`."""
    with suppress(StopIteration, KeyError, ValueError, SourceError, *READ_ERRORS):
        on_disk = next(each for each in (Path(path), *Path(path).parents) if each.is_file())
        return _ending(on_disk, path, size, on_disk.stat().st_ctime_ns)
    return Ending()


@lru_cache(maxsize=1024)
def _ending(on_disk: Path, path: str, size: int | None, _changed_at: int) -> Ending:
    with _opened(File.at(on_disk), path) as file:
        size, last = _last_rows(file, size) if format_of(file, {}) == "parquet" else _last_bytes(file, size)
    return Ending(size, hashlib.sha256(last).hexdigest()[:16])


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
