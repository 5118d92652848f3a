"""DuckDB over a store's files: the views, which docs/store.md describes, and a user's query, which may only read."""

import re
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import duckdb
import msgspec
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from workbench.errors import StoreError, UsageError
from workbench.model.money import amount_text
from workbench.model.record import PageFacts
from workbench.store.manifest import File, Table
from workbench.store.products import PRODUCT_VIEWS, create_product_views
from workbench.store.schema import AMOUNTS, COLUMNS, LAYOUTS, RECORD, SHARED_BY_VARIANTS, Row, sql_type
from workbench.store.snapshot import Snapshot

VIEWS = ("records", "pages", "latest", "warnings", "blocks", "selectors", *PRODUCT_VIEWS)

AMOUNT_SCALE = 8  # a quarantined price may be finer than any minor unit

_AS_NUMBERS = ", ".join(f"try_cast({name} AS DECIMAL(38, {AMOUNT_SCALE})) AS {name}" for name in AMOUNTS)
_FACTS = [name for name in PageFacts.__struct_fields__ if name not in {"selector_checks", "wants_selector"}]
_PAGE = ["origin", "http_status", "platform", "shape", "shape_id", "warning_codes", "stored_at", *_FACTS]


_READING = {"SELECT", "EXPLAIN", "MULTI"}  # the last is how PIVOT parses
_WRITING = {b"copy", b"export", b"attach", b"install"}


@contextmanager
def database(memory: str = "1GB") -> Iterator[DuckDBPyConnection]:
    config: dict[str, Any] = {
        "memory_limit": memory,
        "temp_directory": str(Path(tempfile.gettempdir(), f"workbench-{secrets.token_hex(8)}")),
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
        "enable_external_file_cache": False,  # the system caches the files already
    }
    with duckdb.connect(config=config) as connection:
        connection.execute("SET TimeZone = 'UTC'")
        with suppress(duckdb.InvalidInputException):  # raised in a kernel without ipywidgets, where it is off anyway
            connection.execute("SET enable_progress_bar = false")
        yield connection


def create_views(connection: DuckDBPyConnection, snapshot: Snapshot) -> None:
    """`stored.pages` and `stored.latest` keep amounts as text, for findings that quote them."""
    connection.execute("CREATE SCHEMA stored; USE stored")
    tables: tuple[Table, ...] = ("records", "blocks", "superseded")
    for table in tables:
        attach(connection, table, snapshot, table, snapshot.select(table))
    last_week = max(snapshot.weeks(), default="")
    attach(connection, "selectors", snapshot, "selectors", snapshot.select("selectors", last_week))
    current = "ANTI JOIN stored.superseded USING (page_key)" if snapshot.select("superseded") else ""
    connection.execute(f"""
        USE main;
        CREATE VIEW stored.pages AS
            SELECT {_record("")}, page_key, url_key, week, {", ".join(_PAGE)} FROM stored.records WHERE NOT paired;
        CREATE VIEW stored.latest AS FROM stored.pages {current};
        CREATE VIEW pages AS SELECT * REPLACE ({_AS_NUMBERS}), lpad(gtin, 14, '0') AS gtin14 FROM stored.pages;
        CREATE VIEW latest AS FROM pages {current};
        CREATE VIEW records AS SELECT * REPLACE ({_AS_NUMBERS}), lpad(gtin, 14, '0') AS gtin14 FROM (
            SELECT {_record("")}, page_key, url_key, week, warning_codes
            FROM stored.records WHERE NOT paired AND NOT has_variants
            UNION ALL
            SELECT {_record("variant.")}, page_key, url_key, week,
                list_sort(list_distinct([notice.code FOR notice IN variant.warnings]))
            FROM (
                SELECT unnest(variants) AS variant, {SHARED_BY_VARIANTS}, page_key, url_key, week FROM stored.records
                WHERE NOT paired AND has_variants
            ));
        CREATE VIEW warnings AS
            SELECT host, week, source_url, fetched_at, unnest(warnings, recursive := true), page_key, url_key
            FROM stored.pages;
        CREATE VIEW blocks AS SELECT * EXCLUDE (url_key, host) FROM stored.blocks;
        CREATE VIEW selectors AS SELECT host, field, selector, pages, last_agreed FROM stored.selectors WHERE chosen;
    """)


def attach(connection: DuckDBPyConnection, name: str, snapshot: Snapshot, table: Table, files: list[File]) -> None:
    """Make some files of a table known under a name."""
    kinds = {column: sql_type(kind) for column, kind in COLUMNS[table].items()}
    if files:
        places = (re.sub(r"[*?\[]", r"[\g<0>]", place).replace("'", "''") for place in snapshot.locate_all(files))
        listed = ", ".join(f"'{place}'" for place in places)
        # In an older file, today's columns are found by name, or else are null. That slows the planning.
        named = (f"'{one}': {{name: '{one}', type: '{kind}', default_value: NULL}}" for one, kind in kinds.items())
        is_current = all(file.layout == LAYOUTS[table] for file in files)
        columns = "" if is_current else f", schema = MAP {{{', '.join(named)}}}"
        source = f"read_parquet([{listed}], hive_partitioning = false{columns})"
    else:
        source = "(SELECT {} LIMIT 0)".format(", ".join(f'NULL::{kind} AS "{one}"' for one, kind in kinds.items()))
    connection.execute(f"CREATE OR REPLACE VIEW {name} AS FROM {source}")


def attach_week(connection: DuckDBPyConnection, snapshot: Snapshot, week: str) -> None:
    attach(connection, "week_pages", snapshot, "records", snapshot.select("records", week))


def rows_of(
    connection: DuckDBPyConnection, sql: str, parameters: dict[str, Any] | None = None
) -> Iterator[tuple[Any, ...]]:
    """Streamed through Arrow, which needs no further package for zoned times."""
    for batch in connection.sql(sql, params=parameters).to_arrow_reader(4096):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _record(prefix: str) -> str:
    cells = {name: name if name == SHARED_BY_VARIANTS else prefix + name for name in RECORD}
    cells["properties"] += "::JSON"
    return ", ".join(f"{cell} AS {name}" for name, cell in cells.items())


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
