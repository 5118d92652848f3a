"""A query's result as Arrow batches, or as a DataFrame with exact amounts, nullable integers and zoned times."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyRelation

from workbench.errors import UsageError
from workbench.model.record import Record
from workbench.store.amounts import AmountDtype
from workbench.store.queries import unique_names
from workbench.store.schema import AMOUNTS, RECORD, arrow_type, record_cells

_ARROW_TYPES = {"JSON": pa.json_(), "INTERVAL": pa.duration("us")}


@contextmanager
def arrow_batches(relation: DuckDBPyRelation) -> Iterator[pa.RecordBatchReader]:
    kinds = [_ARROW_TYPES.get(str(kind)) for kind in relation.types]
    with relation.to_arrow_reader(8192) as batches:
        fields = zip(unique_names(relation), kinds, batches.schema.types, strict=True)
        schema = pa.schema((name, kind or usual) for name, kind, usual in fields)
        yield pa.RecordBatchReader.from_batches(schema, _cast(batches, schema))


def frame(table: pa.Table) -> pd.DataFrame:
    columns = [_series(_simplified(column)) for column in table.columns]
    return pd.concat(columns, axis="columns", keys=table.column_names)


def records_frame(records: Iterable[Record]) -> pd.DataFrame:
    """With the same columns and types as the `records` view gives."""
    table = pa.Table.from_pylist([record_cells(record) for record in records], pa.schema(arrow_type(RECORD)))
    for name, kind in {"properties": pa.json_(), **dict.fromkeys(AMOUNTS, pa.float64())}.items():
        table = table.set_column(table.schema.get_field_index(name), name, table[name].cast(kind))
    return frame(table).astype(dict.fromkeys(AMOUNTS, AmountDtype()))


def _cast(batches: pa.RecordBatchReader, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    try:
        for batch in batches:
            yield pa.record_batch(list(map(_as_duration, batch.columns)), schema.names).cast(schema)
    except (OSError, pa.ArrowInvalid) as error:  # how Arrow passes on an error of DuckDB's in a later row
        raise UsageError(str(error)) from None


def _as_duration(column: pa.Array) -> pa.Array:
    """Parquet and pandas have no interval. A month counts 30 days, as it does when DuckDB compares two."""
    if not pa.types.is_interval(column.type):
        return column
    spans = column.to_pylist()
    return pa.array(
        [span and timedelta(30 * span.months + span.days, microseconds=span.nanoseconds // 1000) for span in spans],
        pa.duration("us"),
    )


def _simplified(column: pa.Array) -> pa.Array:
    """DuckDB sums integers into 128 bits, which Arrow holds as decimals."""
    if pa.types.is_decimal(column.type) and column.type.scale == 0:
        try:
            return column.cast(pa.int64())
        except pa.ArrowInvalid:
            return column
    return column


def _values(column: pa.Array) -> list[Any]:
    values: list[Any] = column.to_pylist(maps_as_pydicts="lossy")
    if isinstance(column.type, pa.JsonType):
        return [None if text is None else msgspec.json.decode(text) for text in values]
    return values


def _series(column: pa.ChunkedArray) -> pd.Series[Any]:
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        return pd.Series(_values(column), dtype=object)
    if pa.types.is_decimal(column.type):
        nearest = column.cast(pa.string()).cast(pa.float64())  # cast directly, some miss the nearest float
        return pd.Series(nearest.to_numpy(), dtype=AmountDtype())
    nullable = {pa.bool_(): pd.BooleanDtype(), pa.uint64(): pd.UInt64Dtype()}
    dtype = nullable.get(column.type, pd.Int64Dtype() if pa.types.is_integer(column.type) else None)
    series: pd.Series[Any] = column.to_pandas(types_mapper=lambda _: dtype, date_as_object=False)
    return series
