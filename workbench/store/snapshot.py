"""Reading a store's files, each checked against the manifest first: DuckDB would take a flipped bit for data."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from workbench.errors import StoreError
from workbench.model.evidence import Block
from workbench.store.manifest import DamagedFile, File, Table, checksum, read_manifest
from workbench.store.schema import LAYOUTS, StoredPage, conformed

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

_CHUNK_PAGES = 1000

_sound: set[tuple[int, ...]] = set()  # files that this process has checked, as they were then


class Snapshot:
    """One state of a store. By itself it lasts only while writers are locked out; others use `pinned`."""

    def __init__(self, store: Path, files: list[File]) -> None:
        self.store = store
        self.files = files
        self.pins: dict[File, str] = {}

    def select(self, table: Table, *weeks: str) -> list[File]:
        return [file for file in self.files if file.table == table and (not weeks or file.week in weeks)]

    def weeks(self) -> list[str]:
        return sorted({file.week for file in self.select("records")})

    def locate(self, file: File) -> str:
        """Where to read a file, once it has proved sound."""
        place = self._place(file)
        try:
            state = Path(place).stat()
            identity = (state.st_dev, state.st_ino, state.st_size, state.st_ctime_ns, file.crc32)
            if identity not in _sound:
                with Path(place).open("rb") as stream:
                    stream.seek(0)
                    if (state.st_size, checksum(stream)) != (file.size, file.crc32):
                        raise DamagedFile(self.store / file.path, "is damaged: its checksum does not match")
                _sound.add(identity)
        except OSError as error:
            raise _unreadable(self.store / file.path, error) from None
        return place

    def locate_all(self, files: Iterable[File]) -> list[str]:
        with ThreadPoolExecutor(4) as threads:
            return list(threads.map(self.locate, files))

    def looks_untouched(self, file: File) -> bool:
        try:
            state = Path(self._place(file)).stat()
        except OSError:
            return False
        return (state.st_size, state.st_mtime_ns) == (file.size, file.modified_ns)

    def read(self, files: Iterable[File], columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """The rows of some files, a row group at a time."""
        import pyarrow.parquet as pq

        for file in files:
            with pq.ParquetFile(self.locate(file)) as parquet:
                for group in range(parquet.num_row_groups):
                    yield _row_group(parquet, file, group, columns)

    def find(
        self, files: Iterable[File], column: str, values: Collection[str], columns: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """The rows with one of some values. Other columns are read only from the row groups that have any."""
        import pyarrow.compute as pc
        import pyarrow.parquet as pq

        wanted = text_array(values)
        for file in files if len(wanted) else ():
            with pq.ParquetFile(self.locate(file)) as parquet:
                for group in range(parquet.num_row_groups):
                    hits = pc.is_in(_row_group(parquet, file, group, [column])[0], wanted)
                    if pc.any(hits).as_py():
                        yield _row_group(parquet, file, group, columns).filter(hits)

    def pages(self, keys: Collection[str], *weeks: str) -> dict[str, StoredPage]:
        """Stored pages by key, without their blocks."""
        return {key: page for pages in self.pages_in_chunks(keys, *weeks) for key, page in pages.items()}

    def pages_in_chunks(self, keys: Collection[str], *weeks: str) -> Iterator[dict[str, StoredPage]]:
        decode = msgspec.json.Decoder(StoredPage).decode
        for rows in self.find(self.select("evidence", *weeks), "page_key", keys, ["page"]):
            for chunk in rows.to_batches(_CHUNK_PAGES):
                yield {page.page_key: page for page in map(decode, chunk["page"].to_pylist())}

    def blocks(self, keys: Collection[str], *weeks: str) -> dict[str, list[Block]]:
        blocks = defaultdict(list)
        for rows in self.find(self.select("blocks", *weeks), "page_key", keys):
            for row in rows.to_pylist():
                blocks[row["page_key"]].append(
                    msgspec.convert({name: cell for name, cell in row.items() if cell is not None}, Block)
                )
        return dict(blocks)

    def _place(self, file: File) -> str:
        return self.pins.get(file) or str(self.store / file.path)


@contextmanager
def pinned(store: Path, needed: Callable[[File], bool] = lambda _: True) -> Iterator[Snapshot]:
    """The store as it is now, with no lock: its files are held open, so they outlast a writer's deleting them."""
    while True:
        snapshot = Snapshot(store, read_manifest(store))
        files = list(filter(needed, snapshot.files))
        _allow_open_files(len(files))
        with ExitStack() as held:
            try:
                for file in files:
                    descriptor = os.open(store / file.path, os.O_RDONLY)
                    held.callback(os.close, descriptor)
                    if os.name == "posix":  # Windows has no such path, and lets nobody delete an open file
                        snapshot.pins[file] = f"/dev/fd/{descriptor}"
            except OSError as error:
                if read_manifest(store) != snapshot.files:
                    continue
                raise _unreadable(store / file.path, error) from None
            yield snapshot
            return


def text_array(values: Collection[str]) -> pa.Array:
    import pyarrow as pa

    return values if isinstance(values, pa.Array) else pa.array(list(values), pa.string())


def _row_group(parquet: pq.ParquetFile, file: File, group: int, columns: Sequence[str] | None) -> pa.Table:
    rows = parquet.read_row_group(group, columns, use_threads=False)
    return rows if file.layout == LAYOUTS[file.table] else conformed(rows, file.table, columns)


def _unreadable(path: Path, error: OSError) -> StoreError:
    if isinstance(error, FileNotFoundError):
        return DamagedFile(path, "is missing")
    return StoreError(f"cannot read the store file {path}: {error.strerror}")


def _allow_open_files(count: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows has no such module
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4 * count + 256
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
