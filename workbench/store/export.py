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
from workbench.store.queries import plain_rows, unique_names

_SUFFIXES = (".csv", ".jsonl", ".ndjson", ".parquet")


def export(store: Store, query: str, target: str) -> int:
    shown, suffix = without_secrets_in(target), Path(target).suffix.lower()
    if suffix not in _SUFFIXES:
        raise UsageError(f"cannot tell the format of {shown}; end its name in .csv, .jsonl or .parquet")
    if is_web_url(target):
        raise UsageError(
            f"cannot write to the web, as to {shown}; give a path, or an address such as s3://bucket/a.csv"
        )
    with store.stream(query) as batches:
        try:
            with _uploading(target) if remote.is_address(target) else _replacing(target, store) as temporary:
                return _write(batches, temporary, suffix)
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


def _write(batches: pa.RecordBatchReader, path: Path, suffix: str) -> int:
    names, written = unique_names(batches.schema), count()
    if suffix == ".parquet":
        schema = pa.schema(field.with_name(name) for field, name in zip(batches.schema, names, strict=True))
        with pq.ParquetWriter(path, schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_batch(batch.rename_columns(names))
        return int(pq.read_metadata(path).num_rows)
    rows = (row for row, _ in zip(plain_rows(batches), written, strict=False))
    # Without a byte-order mark, Excel reads UTF-8 as a legacy charset.
    with path.open("w", encoding="utf-8-sig" if suffix == ".csv" else "utf-8", newline="") as file:
        if suffix == ".csv":
            write_csv(rows, names, file)
        else:
            write_jsonl(rows, file)
    return next(written)
