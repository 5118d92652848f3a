"""Running a user's query, which may only read. Its result comes as plain rows, or as a DataFrame with nullable
integers and zoned times."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import msgspec
import pyarrow as pa
from duckdb import DuckDBPyConnection

from workbench.errors import StoreError, UsageError
from workbench.model.money import amount_text
from workbench.model.record import Record
from workbench.store.products import create_product_views
from workbench.store.schema import AMOUNTS, RECORD, Row, record_cells
from workbench.store.views import AMOUNT_SCALE, VIEWS

if TYPE_CHECKING:
    from pandas import DataFrame, Series


_READING = {"SELECT", "EXPLAIN", "MULTI"}  # the last is how PIVOT parses
_WRITING = {b"copy", b"export", b"attach", b"install"}
_ARROW_TYPES = {"JSON": pa.json_(), "INTERVAL": pa.duration("us")}


@contextmanager
def answer(
    connection: DuckDBPyConnection, workspace: Path, sql: str, parameters: Mapping[str, Any] | None
) -> Iterator[pa.RecordBatchReader]:
    try:
        _refuse_writing(connection, sql)
        create_product_views(connection, sql, workspace)
        connection.execute("SET lock_configuration = true")  # or a table function could aim a log at a file
        relation = connection.sql(sql, params=dict(parameters) if parameters else None)
        if relation is None:
            raise UsageError("the query gives no rows; try: SELECT * FROM records LIMIT 10")
        special = [_ARROW_TYPES.get(str(kind)) for kind in relation.types]
        with relation.to_arrow_reader(8192) as batches:
            schema = pa.schema(
                field.with_type(kind or field.type) for field, kind in zip(batches.schema, special, strict=True)
            )
            yield pa.RecordBatchReader.from_batches(schema, _cast(batches, schema))
    except duckdb.CatalogException as error:
        raise UsageError(f"{error}\nThe views are {', '.join(VIEWS)}.") from None
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise UsageError(str(error)) from None
    except duckdb.Error as error:
        raise StoreError(f"the query failed: {error}") from None


def frame(table: pa.Table) -> DataFrame:
    import pandas as pd

    columns = [_series(_simplified(column)) for column in table.columns]
    return pd.concat(columns, axis="columns", keys=unique_names(table.schema))


def records_frame(records: Iterable[Record]) -> DataFrame:
    """With the same columns and types as the `records` view gives."""
    from workbench.store.amounts import AmountDtype

    table = pa.Table.from_pylist([record_cells(record) for record in records], RECORD)
    for name, kind in {"properties": pa.json_(), **dict.fromkeys(AMOUNTS, pa.float64())}.items():
        table = table.set_column(RECORD.get_field_index(name), name, table[name].cast(kind))
    return frame(table).astype(dict.fromkeys(AMOUNTS, AmountDtype()))


def plain_rows(batches: pa.RecordBatchReader) -> Iterator[Row]:
    """Amounts are text, as in a record."""
    names = unique_names(batches.schema)
    kinds = zip(names, batches.schema.types, strict=True)
    amounts = [name for name, kind in kinds if pa.types.is_decimal(kind) and kind.scale >= AMOUNT_SCALE]
    for batch in batches:
        for values in zip(*(_values(_simplified(column)) for column in batch.columns), strict=True):
            row = dict(zip(names, values, strict=True))
            currency = str(row.get("currency"))
            yield row | {name: amount_text(row[name], currency) for name in amounts if row[name] is not None}


def unique_names(schema: pa.Schema) -> list[str]:
    """A join often repeats a name, and a row keyed by name would lose a value."""
    names: list[str] = []
    for name in schema.names:
        while name in names:
            name += "_"
        names.append(name)
    return names


def _cast(batches: pa.RecordBatchReader, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    try:
        for batch in batches:
            yield pa.record_batch(list(map(_as_duration, batch.columns)), batch.schema.names).cast(schema)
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


def _refuse_writing(connection: DuckDBPyConnection, sql: str) -> None:
    refused = [
        name for statement in connection.extract_statements(sql) if (name := statement.type.name) not in _READING
    ]
    # A statement that writes can also sit inside WITH or EXPLAIN ANALYZE. After AS or a dot, the word is only a name.
    text = sql.encode()
    words = (re.split(rb"(?<=.)(?:\W|$)", text[start : start + 8].lower())[0] for start, _ in duckdb.tokenize(sql))
    refused += [
        word.decode() for before, word in pairwise([b"", *words]) if word in _WRITING and before not in (b"as", b".")
    ]
    if refused:
        raise UsageError(
            f"a query may only read, so {refused[0].upper()} is refused; "
            "`workbench export` writes a file and `workbench forget` erases pages"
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


def _series(column: pa.ChunkedArray) -> Series[Any]:
    import pandas as pd

    from workbench.store.amounts import AmountDtype

    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        return pd.Series(_values(column), dtype=object)
    if pa.types.is_decimal(column.type):
        nearest = column.cast(pa.string()).cast(pa.float64())  # cast directly, some miss the nearest float
        return pd.Series(nearest.to_numpy(), dtype=AmountDtype())
    nullable = {pa.bool_(): pd.BooleanDtype(), pa.uint64(): pd.UInt64Dtype()}
    dtype = nullable.get(column.type, pd.Int64Dtype() if pa.types.is_integer(column.type) else None)
    series: Series[Any] = column.to_pandas(types_mapper=lambda _: dtype, date_as_object=False)
    return series
