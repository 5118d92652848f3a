"""Changing a store: one writer at a time, and all of a change or none of it.

New Parquet files are staged where no reader sees them, until the manifest lists them."""

import logging
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import chain
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from filelock import FileLock, Timeout
from msgspec import structs

from workbench.errors import StoreError
from workbench.output import sync
from workbench.store.manifest import MANIFEST, TABLES, File, Table, checksum, holds_files, read_manifest, write_manifest
from workbench.store.schema import LAYOUTS, arrow_schema
from workbench.store.snapshot import Snapshot, text_array

T = TypeVar("T")


_ROW_GROUP_BYTES = 8 * 1024 * 1024  # in memory; this is all that a writer or a scan holds at a time
# Statistics of other columns would not help a query, and would only swell the footers.
_FILTERED = ["week", "host", "fetched_at", "status", "paired", "has_variants", "is_shopify_response"]


STAGING = ".staging"
SMALL_FILE = 256 * 1024  # always worth merging
FULL_FILE = 64 * 1024 * 1024  # never merged, so that replacing a row rewrites little

_log = logging.getLogger(__name__)


class StoreBusy(StoreError):
    """Another command is writing to the store."""


@dataclass(frozen=True)
class Staging:
    """The folder of one change to a store. Workers on other machines write to it too."""

    store: Path
    folder: str
    started: datetime

    def write(
        self, table: Table, week: str, parts: Iterable[pa.Table], stored_at: datetime | None = None
    ) -> list[File]:
        """One file, or none where there are no rows."""
        groups = map(pa.concat_tables, batches(filter(len, parts), lambda part: part.nbytes, _ROW_GROUP_BYTES))
        if (first := next(groups, None)) is None:
            return []
        name = f"{self.folder}/{week}-{secrets.token_hex(8)}.parquet"
        path, rows, times = self.store / name, 0, []
        with pq.ParquetWriter(path, arrow_schema(table), compression="zstd", write_statistics=_FILTERED) as writer:
            for group in chain([first], groups):
                writer.write_table(group)
                rows += len(group)
                if table == "records":
                    times.append(None if pc.any(group["undated"]).as_py() else pc.max(group["fetched_at"]).as_py())
        with path.open("rb") as stream:
            crc32, state = checksum(stream), path.stat()
        until = max(filter(None, times), default=None) if all(times) else None
        stored_at = stored_at or self.started
        return [
            File(name, table, week, rows, state.st_size, crc32, state.st_mtime_ns, stored_at, until, LAYOUTS[table])
        ]


class Transaction(Snapshot):
    """The store as it will be once this change is committed."""

    def __init__(self, staging: Staging, files: list[File]) -> None:
        super().__init__(staging.store, files)
        self.staging = staging

    def add(self, files: Iterable[File]) -> None:
        self.files.extend(files)

    def drop(self, files: Iterable[File]) -> None:
        gone = set(files)
        self.files = [file for file in self.files if file not in gone]
        for file in gone:
            if file.path.startswith(STAGING):
                (self.store / file.path).unlink()

    def remove(self, files: Iterable[File], column: str, values: Collection[str]) -> int:
        """Rewrite the files that have rows with one of some values, without those rows. Returns their number."""
        unwanted, removed = text_array(values), 0
        for file in list(files):
            if hits := sum(map(len, self.find([file], column, unwanted, [column]))):
                parts = self.read([file]) if hits < file.rows else ()
                kept = (rows.filter(pc.invert(pc.is_in(rows[column], unwanted))) for rows in parts)
                self._replace([file], self.staging.write(file.table, file.week, kept, file.stored_at))
                removed += hits
        return removed

    def compact(self) -> None:
        """Merge small files. Blocks are merged only with those of the same day, since they expire by the file."""
        groups: dict[tuple[Table, str, date | None], list[File]] = defaultdict(list)
        for file in self.files:
            if file.size < FULL_FILE:
                groups[file.table, file.week, file.stored_at.date() if file.table == "blocks" else None].append(file)
        merges = [files for group in groups.values() for files in _worth_merging(group)]
        with ThreadPoolExecutor(2) as threads:  # the workers have finished by now
            merged = list(threads.map(self._merged, merges))
        for files, new in zip(merges, merged, strict=True):
            self._replace(files, new)

    def _merged(self, files: list[File]) -> list[File]:
        oldest = min(file.stored_at for file in files)
        return self.staging.write(files[0].table, files[0].week, self.read(files), oldest)

    def _replace(self, old: list[File], new: list[File]) -> None:
        position = self.files.index(old[0])
        self.files[position:position] = new
        self.drop(old)

    def _publish(self) -> None:
        published = []
        for file in sorted(self.files, key=lambda file: (file.table, file.week)):
            path = f"{file.table}/{Path(file.path).name}"
            if path != file.path:
                sync(self.store / file.path)
                (self.store / file.table).mkdir(exist_ok=True)
                (self.store / file.path).rename(self.store / path)
            published.append(structs.replace(file, path=path))
        for table in {file.table for file in published}:
            sync(self.store / table)
        write_manifest(self.store, published, self.store / self.staging.folder)


@contextmanager
def transaction(store: Path, wait: bool = True) -> Iterator[Transaction]:
    """Commits when the block ends without an error. Makes the store where there is none."""
    try:
        store.mkdir(parents=True, exist_ok=True)
        with _locked(store, wait):
            is_new = not (store / MANIFEST).exists() and not holds_files(store)
            before = [] if is_new else read_manifest(store)
            _sweep(store, before)
            staging = Staging(store, f"{STAGING}/{secrets.token_hex(8)}", datetime.now(UTC))
            (store / staging.folder).mkdir(parents=True)
            try:
                change = Transaction(staging, list(before))
                yield change
                if is_new:
                    # Files with no manifest must only ever mean that it was lost, or they could not be swept.
                    write_manifest(store, [], store / staging.folder)
                if change.files != before:
                    change.compact()
                    change._publish()
            finally:
                _sweep(store, read_manifest(store) if (store / MANIFEST).exists() else [])
    except OSError as error:
        raise StoreError(f"cannot write to the store {store}: {error.strerror or error}") from None


def leftovers(store: Path, files: list[File]) -> list[Path]:
    """What the manifest does not list: replaced files, and the work of a writer that was killed."""
    listed = {store / file.path for file in files}
    present = (path for table in TABLES for path in (store / table).glob("????-W??-*.parquet"))
    return [path for path in present if path not in listed] + list((store / STAGING).glob("*"))


def batches(items: Iterable[T], size: Callable[[T], int], full: int) -> Iterator[list[T]]:
    """A stream in portions that fit in memory. A batch ends with the item that fills it.

    >>> list(batches([4, 4, 4, 20, 1], int, 10))
    [[4, 4, 4], [20], [1]]
    """
    held: list[T] = []
    filled = 0
    for item in items:
        held.append(item)
        filled += size(item)
        if filled >= full:
            yield held
            held, filled = [], 0
    if held:
        yield held


def _sweep(store: Path, files: list[File]) -> None:
    for path in leftovers(store, files):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
    with suppress(OSError):
        (store / STAGING).rmdir()


@contextmanager
def _locked(store: Path, wait: bool) -> Iterator[None]:
    lock = FileLock(store / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        if not wait:
            raise StoreBusy(f"another command is writing to {store}") from None
        _log.warning("Waiting for another command to finish writing to the store.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _worth_merging(files: list[File]) -> Iterator[list[File]]:
    """A file joins the smaller ones once they add up to half of it, so a row is rewritten only a few times."""
    total, limit = 0, 0
    for size in sorted(file.size for file in files):
        if size <= max(SMALL_FILE, 2 * total):
            limit = size
        total += size
    small = (file for file in files if file.size <= limit)
    return (batch for batch in batches(small, lambda file: file.size, FULL_FILE) if len(batch) > 1)
