"""A query's result as a file, streamed, and in place only once it is complete."""

import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from workbench.corpus import remote
from workbench.errors import UsageError, WorkbenchError
from workbench.model.url_secrets import without_secrets_in
from workbench.model.urls import is_web_url
from workbench.output import replacing, write_csv, write_jsonl
from workbench.store import Store

_SUFFIXES = (".csv", ".jsonl", ".ndjson", ".parquet")


def export(store: Store, query: str, target: str) -> int:
    shown, suffix = without_secrets_in(target), Path(target).suffix.lower()
    if suffix not in _SUFFIXES:
        raise UsageError(f"cannot tell the format of {shown}; end its name in .csv, .jsonl or .parquet")
    if is_web_url(target):
        raise UsageError(
            f"cannot write to the web, as to {shown}; give a path, or an address such as s3://bucket/a.csv"
        )
    try:
        with _uploading(target) if remote.is_address(target) else _replacing(target, store) as temporary:
            if suffix == ".parquet":
                return _write_parquet(store, query, temporary)
            return _write_text(store, query, temporary, is_csv=suffix == ".csv")
    except pa.ArrowNotImplementedError as error:
        raise UsageError(f"cannot write {shown}: {error}; cast that column in the query") from None
    except OSError as error:
        raise WorkbenchError(f"cannot write {shown}: {error.strerror or error}") from None


def _replacing(target: str, store: Store) -> AbstractContextManager[Path]:
    file = Path(target.removeprefix("file://")).expanduser()
    if file.resolve().is_relative_to(store.path.resolve()):
        raise UsageError(f"{file} is inside the store; export to another folder")
    file.parent.mkdir(parents=True, exist_ok=True)
    return replacing(file)


@contextmanager
def _uploading(address: str) -> Iterator[Path]:
    """By way of a local file, so that a query that fails half way replaces nothing."""
    with tempfile.TemporaryDirectory(prefix="workbench-") as folder:
        yield (file := Path(folder, Path(address).name))
        remote.upload(file, address)


def _write_parquet(store: Store, query: str, path: Path) -> int:
    with store.stream(query) as batches, pq.ParquetWriter(path, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)
    return int(pq.read_metadata(path).num_rows)


def _write_text(store: Store, query: str, path: Path, is_csv: bool) -> int:
    written = count()
    # Without a byte-order mark, Excel reads UTF-8 as a legacy charset.
    encoding = "utf-8-sig" if is_csv else "utf-8"
    with store.rows(query) as (names, rows), path.open("w", encoding=encoding, newline="") as file:
        counted = (row for row, _ in zip(rows, written, strict=False))
        if is_csv:
            write_csv(counted, names, file)
        else:
            write_jsonl(counted, file)
    return next(written)
