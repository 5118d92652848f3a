"""Rows put straight into a store, with no page behind them: for simulations and benchmarks."""

from collections.abc import Iterable
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from workbench.ingestion.context import mark_superseded
from workbench.model.record import PageFacts, Record
from workbench.store import Store
from workbench.store.schema import Links, arrow_schema
from workbench.store.transaction import transaction
from workbench.store.views import database

_DEFAULTS: dict[str, Any] = {
    field.encode_name: field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    for struct in (Record, PageFacts, Links)
    for field in msgspec.structs.fields(struct)
    if not field.required
} | {"properties": "{}", "shape": [], "warning_codes": [], "variants": [], "has_variants": False}


def append_generated(store: Store, tables: Iterable[pa.Table]) -> None:
    """Add rows with columns of the `pages` view, in one commit. They have no evidence and no blocks.

    `page_key`, `url_key`, `host`, `week` and `fetched_at` are needed; other columns take their defaults.
    """
    with transaction(store.path) as change, database() as connection:
        weeks = set()
        for table in map(_completed, tables):
            for week in pc.unique(table["week"]).to_pylist():
                rows = table.filter(pc.equal(table["week"], week))
                parts = (rows.slice(start, 8192) for start in range(0, len(rows), 8192))
                change.add(change.staging.write("records", week, parts))
                weeks.add(week)
        for week in weeks:
            mark_superseded(change, connection, week)


def _completed(table: pa.Table) -> pa.Table:
    schema = arrow_schema("records")
    if unknown := set(table.column_names) - set(schema.names):
        raise ValueError(f"no such columns: {', '.join(sorted(unknown))}")
    columns = [
        table[field.name].cast(field.type)
        if field.name in table.column_names
        else pa.repeat(pa.scalar(_DEFAULTS.get(field.name), field.type), len(table))
        for field in schema
    ]
    return pa.table(columns, schema=schema)
