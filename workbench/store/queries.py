"""Running a user's query, which may only read."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from workbench.errors import StoreError, UsageError
from workbench.store.views import VIEWS

_READING = {"SELECT", "EXPLAIN", "MULTI"}  # the last is how PIVOT parses
_WRITING = {b"copy", b"export", b"attach", b"install"}


@contextmanager
def answer(
    connection: DuckDBPyConnection, sql: str, parameters: Mapping[str, Any] | None
) -> Iterator[pa.RecordBatchReader]:
    try:
        _refuse_writing(connection, sql)
        connection.execute("SET lock_configuration = true")  # or a table function could aim a log at a file
        relation = connection.sql(sql, params=dict(parameters) if parameters else None)
        if relation is None:
            raise UsageError("the query gives no rows; try: SELECT * FROM records LIMIT 10")
        is_json = [str(kind) == "JSON" for kind in relation.types]
        with relation.to_arrow_reader(8192) as batches:
            fields = [
                field.with_type(pa.json_()) if json else field
                for field, json in zip(batches.schema, is_json, strict=True)
            ]
            yield pa.RecordBatchReader.from_batches(pa.schema(fields), _cast(batches, pa.schema(fields)))
    except duckdb.CatalogException as error:
        raise UsageError(f"{error}\nThe views are {', '.join(VIEWS)}.") from None
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise UsageError(str(error)) from None
    except duckdb.Error as error:
        raise StoreError(f"the query failed: {error}") from None


def _cast(batches: pa.RecordBatchReader, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    try:
        for batch in batches:
            yield batch.cast(schema)
    except (OSError, pa.ArrowInvalid) as error:  # how Arrow passes on an error of DuckDB's in a later row
        raise UsageError(str(error)) from None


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
