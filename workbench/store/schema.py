"""The columns of each table, and how a page becomes their rows. docs/store.md describes them.

Arrow is imported late here and in `snapshot`, since it takes longer to load than a query takes to run."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import inspect, structs

from workbench.model.evidence import Block, Evidence
from workbench.model.record import Outcome, PageFacts, Record
from workbench.model.weeks import week_of
from workbench.store.manifest import Table

if TYPE_CHECKING:
    import pyarrow as pa

Row = dict[str, Any]
Kind = str | list[Any] | tuple[str, Any] | dict[str, Any]  # of a column: a scalar's name in SQL, a list, map or struct

_SCALARS = {
    inspect.StrType: "VARCHAR",
    inspect.LiteralType: "VARCHAR",
    inspect.IntType: "BIGINT",
    inspect.FloatType: "DOUBLE",
    inspect.BoolType: "BOOLEAN",
    inspect.DateTimeType: "TIMESTAMPTZ",
}


class AsRead(msgspec.Struct, omit_defaults=True):
    """A page's evidence before later settings hid a part of it, without its blocks."""

    evidence: Evidence
    read_with: dict[str, str]
    for_other_entities: dict[str, Evidence] = {}  # what its blocks have given since, which must outlast them


class StoredPage(msgspec.Struct, omit_defaults=True):
    """A fetch of a page as the store keeps it. Its records follow from this, the settings and its context."""

    page_key: str
    url_key: str
    origin: str
    stored_at: datetime
    undated: bool  # its time is only that of its file
    read_by: str  # the extractor that read the HTML; empty where a passing fault spoilt the reading
    read_with: dict[str, str]  # a digest of each setting that was applied to the HTML
    # The extractor and settings that last went over the evidence. A record may be newer, where its context changed.
    updated_by: str
    evidence: Evidence
    is_sighted: bool = False  # the file that it first came from is among the sightings
    capture: str = ""  # ranks it among other inputs with its key
    as_read: AsRead | None = None


class Links(msgspec.Struct, frozen=True):
    """The context that a page's records were made in, to tell when they must be made again."""

    learned: str = ""  # a digest of the learned selectors
    companions: str = ""  # a digest of the Shopify responses
    paired: bool = False  # this response is evidence for a page, and no page itself


def _kind(info: inspect.Type) -> Kind:
    match info:
        case inspect.UnionType(types=types):
            return _kind(next(member for member in types if not isinstance(member, inspect.NoneType)))
        case inspect.ListType(item_type=item):
            return [_kind(item)]
        case inspect.DictType(value_type=inspect.AnyType()):
            return "VARCHAR"  # JSON
        case inspect.DictType(value_type=value):
            return "VARCHAR", _kind(value)
        case inspect.StructType(fields=fields):
            return {field.name: _kind(field.type) for field in fields}
    return _SCALARS[type(info)]


def _columns(struct: type[msgspec.Struct], *without: str) -> dict[str, Kind]:
    fields = (field for field in structs.fields(struct) if field.name not in without)
    return {field.encode_name: _kind(inspect.type_info(field.type)) for field in fields}


def _texts(*names: str) -> dict[str, Kind]:
    return dict.fromkeys(names, "VARCHAR")


SHARED_BY_VARIANTS = "description"  # stored once for the page, since it can be long
AMOUNTS = ("price", "markup_price", "displayed_price")  # stored as they are written; numbers in the views
RECORD = _columns(Record)
_PAGE = _columns(StoredPage, "evidence", "as_read")

COLUMNS: dict[Table, dict[str, Kind]] = {
    "records": {
        **_PAGE,
        **_texts("week", "platform", "shape_id", "shopify_key"),
        "http_status": "BIGINT",
        "is_shopify_response": "BOOLEAN",
        "shape": ["VARCHAR"],
        "warning_codes": ["VARCHAR"],
        **RECORD,
        **_columns(PageFacts),
        **_columns(Links),
        "has_variants": "BOOLEAN",
        "variants": [{name: kind for name, kind in RECORD.items() if name != SHARED_BY_VARIANTS}],
    },
    "evidence": _texts("page_key", "url_key", "host", "page"),
    "blocks": _texts("page_key", "url_key", "host") | _columns(Block),
    "selectors": {
        **_texts("host", "field", "selector", "last_agreed"),
        "urls": ["VARCHAR"],
        "pages": "BIGINT",
        "score": "DOUBLE",
        "chosen": "BOOLEAN",
    },
    "superseded": _texts("page_key"),
    "sightings": {
        **_texts("page_key", "url_key", "host", "place"),
        "saved_at": "TIMESTAMPTZ",
        **{"row": "BIGINT", "size": "BIGINT", "ending": "VARCHAR"},  # of a table
    },
}


def sql_type(kind: Kind) -> str:
    match kind:
        case list([item]):
            return f"{sql_type(item)}[]"
        case tuple((key, value)):
            return f"MAP({key}, {sql_type(value)})"
        case dict(fields):
            return "STRUCT({})".format(", ".join(f'"{name}" {sql_type(each)}' for name, each in fields.items()))
    return str(kind)


def arrow_type(kind: Kind) -> pa.DataType:
    import pyarrow as pa

    match kind:
        case list([item]):
            return pa.list_(arrow_type(item))
        case tuple((key, value)):
            return pa.map_(arrow_type(key), arrow_type(value))
        case dict(fields):
            return pa.struct({name: arrow_type(each) for name, each in fields.items()})
    scalars = {"VARCHAR": pa.string(), "BIGINT": pa.int64(), "DOUBLE": pa.float64(), "BOOLEAN": pa.bool_()}
    return (scalars | {"TIMESTAMPTZ": pa.timestamp("us", "UTC")})[str(kind)]


@cache
def arrow_schema(table: Table) -> pa.Schema:
    import pyarrow as pa

    return pa.schema(arrow_type(COLUMNS[table]))


def digest(*parts: object, length: int = 12) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()[:length]


LAYOUTS = {table: digest(sql_type(columns), length=8) for table, columns in COLUMNS.items()}


def conformed(rows: pa.Table, table: Table, columns: Sequence[str] | None = None) -> pa.Table:
    """Stored rows with today's columns. A field that is newer than their file is null, at any depth."""
    import pyarrow as pa

    fields = [arrow_schema(table).field(name) for name in columns or arrow_schema(table).names]
    held = set(rows.column_names)
    cells = [rows[one.name].cast(one.type) if one.name in held else pa.nulls(len(rows), one.type) for one in fields]
    return pa.table(cells, pa.schema(fields))


def record_cells(record: Record) -> Row:
    cells: Row = msgspec.to_builtins(record, builtin_types=[datetime])
    return cells | {"properties": msgspec.json.encode(record.properties).decode()}


def records_row(page: StoredPage, outcome: Outcome, links: Links) -> Row:
    evidence = page.evidence
    return {
        **{name: getattr(page, name) for name in _PAGE},
        "week": week_of(evidence.fetched_at),
        "platform": evidence.platform,
        "shape_id": digest(sorted(evidence.shape)),
        "http_status": evidence.http_status,
        "is_shopify_response": evidence.is_shopify_response,
        "shape": evidence.shape,
        "warning_codes": sorted({notice.code for notice in outcome.summary.warnings}),
        **record_cells(outcome.summary),
        **msgspec.to_builtins(outcome.facts),
        **structs.asdict(links),
        "has_variants": bool(outcome.variants),
        "variants": [record_cells(variant) for variant in outcome.variants],
    }


def evidence_row(page: StoredPage, host: str) -> Row:
    lasting = structs.replace(page, evidence=structs.replace(page.evidence, blocks=[]))
    text = msgspec.json.encode(lasting).decode()
    return {"page_key": page.page_key, "url_key": page.url_key, "host": host, "page": text}


def blocks_rows(page: StoredPage, host: str) -> list[Row]:
    keys = {"page_key": page.page_key, "url_key": page.url_key, "host": host}
    return [keys | structs.asdict(block) for block in page.evidence.blocks]


def as_table(table: Table, rows: list[Row]) -> pa.Table:
    import pyarrow as pa

    return pa.Table.from_pylist(rows, arrow_schema(table))
