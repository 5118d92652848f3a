"""Running a user's query, which may only read."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import duckdb
import msgspec
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from workbench.errors import StoreError, UsageError
from workbench.model.money import amount_text
from workbench.store.products import create_product_views
from workbench.store.schema import Row
from workbench.store.views import AMOUNT_SCALE, VIEWS

_READING = {"SELECT", "EXPLAIN", "MULTI"}  # the last is how PIVOT parses
_WRITING = {b"copy", b"export", b"attach", b"install"}


@contextmanager
def answer(
    connection: DuckDBPyConnection, workspace: Path, sql: str, parameters: Mapping[str, Any] | None
) -> Iterator[DuckDBPyRelation]:
    try:
        _refuse_writing(connection, sql)
        create_product_views(connection, sql, workspace)
        connection.execute("SET lock_configuration = true")  # or a table function could aim a log at a file
        relation = connection.sql(sql, params=dict(parameters) if parameters else None)
        if relation is None:
            raise UsageError("the query gives no rows; try: SELECT * FROM records LIMIT 10")
        yield relation
    except duckdb.CatalogException as error:
        raise UsageError(f"{error}\nThe views are {', '.join(VIEWS)}.") from None
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        raise UsageError(str(error)) from None
    except duckdb.Error as error:
        raise StoreError(f"the query failed: {error}") from None


def plain_rows(relation: DuckDBPyRelation) -> Iterator[Row]:
    """Amounts are text, as in a record."""
    kinds = dict(zip(unique_names(relation), relation.types, strict=True))
    scales: dict[str, Any] = {
        name: dict(kind.children)["scale"] for name, kind in kinds.items() if kind.id == "decimal"
    }
    amounts = [name for name, scale in scales.items() if scale >= AMOUNT_SCALE]
    readers: dict[str, Any] = {name: msgspec.json.decode for name, kind in kinds.items() if str(kind) == "JSON"}
    readers |= {name: int for name, scale in scales.items() if not scale}
    for values in relation.iter_rows():
        row = dict(zip(kinds, values, strict=True))
        row |= {name: read(row[name]) for name, read in readers.items() if row[name] is not None}
        currency = str(row.get("currency"))
        yield row | {name: amount_text(row[name], currency) for name in amounts if row[name] is not None}


def unique_names(relation: DuckDBPyRelation) -> list[str]:
    """A join often repeats a name, and a row keyed by name would lose a value."""
    names: list[str] = []
    for name in relation.columns:
        while name in names:
            name += "_"
        names.append(name)
    return names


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
