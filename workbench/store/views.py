"""DuckDB over a store's files. docs/store.md describes each view."""

import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from workbench.model.record import PageFacts
from workbench.store.manifest import File, Table
from workbench.store.products import PRODUCT_VIEWS
from workbench.store.schema import AMOUNTS, COLUMNS, LAYOUTS, RECORD, SHARED_BY_VARIANTS, sql_type
from workbench.store.snapshot import Snapshot

VIEWS = ("records", "pages", "latest", "warnings", "blocks", "selectors", *PRODUCT_VIEWS)

AMOUNT_SCALE = 8  # a quarantined price may be finer than any minor unit

_AS_NUMBERS = ", ".join(f"try_cast({name} AS DECIMAL(38, {AMOUNT_SCALE})) AS {name}" for name in AMOUNTS)
_FACTS = [name for name in PageFacts.__struct_fields__ if name not in {"selector_checks", "wants_selector"}]
_PAGE = ["origin", "http_status", "platform", "shape", "shape_id", "warning_codes", "stored_at", *_FACTS]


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
