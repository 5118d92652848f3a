"""Records and evidence as immutable Parquet files, queried with DuckDB. Imports are late: `exists` needs neither."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import UsageError
from workbench.store.manifest import MANIFEST, holds_files

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from pandas import DataFrame
    from pyarrow import RecordBatchReader

    from workbench.model.evidence import Evidence
    from workbench.store.schema import Row

__all__ = ["EmptyStore", "Store"]


class Store:
    """A store for reading. Nothing here takes a lock, so it all works while pages are being added."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def exists(self) -> bool:
        return (self.path / MANIFEST).exists() or holds_files(self.path)

    @contextmanager
    def connect(self) -> Iterator[DuckDBPyConnection]:
        """DuckDB with the views, on the store as it is at this moment."""
        from workbench.store.snapshot import pinned
        from workbench.store.views import create_views, database

        with pinned(self.path) as snapshot, database() as connection:
            # No view reads the evidence, which is most of the bytes, so it is checked only where it looks changed.
            snapshot.locate_all(file for file in snapshot.files if not snapshot.looks_untouched(file))
            create_views(connection, snapshot)
            yield connection

    @contextmanager
    def rows(self, sql: str, parameters: Mapping[str, Any] | None = None) -> Iterator[tuple[list[str], Iterator[Row]]]:
        """A query's columns, and its rows one at a time."""
        from workbench.store.views import answer, plain_rows, unique_names

        with self.connect() as connection, answer(connection, self.path.parent, sql, parameters) as relation:
            yield unique_names(relation), plain_rows(relation)

    @contextmanager
    def stream(self, sql: str, parameters: Mapping[str, Any] | None = None) -> Iterator[RecordBatchReader]:
        """A query's rows in Arrow batches, for a result of any size."""
        from workbench.store.frames import arrow_batches
        from workbench.store.views import answer

        with (
            self.connect() as connection,
            answer(connection, self.path.parent, sql, parameters) as relation,
            arrow_batches(relation) as batches,
        ):
            yield batches

    def query(self, sql: str, parameters: Mapping[str, Any] | None = None) -> DataFrame:
        from workbench.store.frames import frame

        with self.stream(sql, parameters) as batches:
            return frame(batches.read_all())

    def evidence(self, page_key: str) -> Evidence:
        """All that a page's records were computed from, with its blocks while they last."""
        from workbench.store.snapshot import pinned

        with pinned(self.path) as snapshot:
            found = next(snapshot.find(reversed(snapshot.select("records")), "page_key", [page_key], ["week"]), None)
            week = found["week"][0].as_py() if found else ""
            if not (page := snapshot.pages([page_key], week).get(page_key)):
                raise UsageError(f"the store has no evidence for the page_key {page_key!r}")
            page.evidence.blocks = snapshot.blocks([page_key], week).get(page_key, [])
            return page.evidence


class EmptyStore(Store):
    """The views with no rows, so that a notebook runs to its end in a workspace that has no pages yet."""

    @contextmanager
    def connect(self) -> Iterator[DuckDBPyConnection]:
        from workbench.store.snapshot import Snapshot
        from workbench.store.views import create_views, database

        with database() as connection:
            create_views(connection, Snapshot(self.path, []))
            yield connection
