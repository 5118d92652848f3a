"""Results as plain rows, or as DataFrames with nullable integers and zoned times."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import msgspec
import pyarrow as pa

from workbench.record import Record
from workbench.store.schema import RECORD, Row, record_cells

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def records_frame(records: Iterable[Record]) -> DataFrame:
    """With the same columns and types as the `records` view gives."""
    table = pa.Table.from_pylist([record_cells(record) for record in records], RECORD)
    position = RECORD.get_field_index("properties")
    return frame(table.set_column(position, "properties", table["properties"].cast(pa.json_())))


def frame(table: pa.Table) -> DataFrame:
    import pandas as pd

    columns = [_series(_simplified(column)) for column in table.columns]
    return pd.concat(columns, axis="columns", keys=unique_names(table.schema))


def plain_rows(batches: pa.RecordBatchReader) -> Iterator[Row]:
    names = unique_names(batches.schema)
    for batch in batches:
        for values in zip(*(_values(_simplified(column)) for column in batch.columns), strict=True):
            yield dict(zip(names, values, strict=True))


def unique_names(schema: pa.Schema) -> list[str]:
    """A join often repeats a name, and a row keyed by name would lose a value."""
    names: list[str] = []
    for name in schema.names:
        while name in names:
            name += "_"
        names.append(name)
    return names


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


def _series(column: pa.ChunkedArray) -> Series[Any]:
    import pandas as pd

    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        return pd.Series(_values(column), dtype=object)
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.float64())
    nullable = {pa.bool_(): pd.BooleanDtype(), pa.uint64(): pd.UInt64Dtype()}
    dtype = nullable.get(column.type, pd.Int64Dtype() if pa.types.is_integer(column.type) else None)
    series: Series[Any] = column.to_pandas(types_mapper=lambda _: dtype, date_as_object=False)
    return series
