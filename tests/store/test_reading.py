import csv
import json
import re
from datetime import timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.ingestion.shops import MONDAY, add, product, rows
from tests.ingestion.trials import contents
from tests.store.generated_rows import append_generated
from workbench import Workspace
from workbench.errors import StoreError, UsageError, WorkbenchError
from workbench.model.record import Record
from workbench.store.frames import records_frame
from workbench.store.views import VIEWS


def test_each_view_has_its_grain(workspace):
    counts = {view: rows(workspace, f"SELECT count(*) FROM {view}")[0][0] for view in ("pages", "latest", "records")}
    assert counts == {"pages": 6, "latest": 5, "records": 7}
    variants = "SELECT options['size'], price_minor FROM records WHERE grain = 'variant' ORDER BY 2"
    assert rows(workspace, variants) == [("S", 2550), ("L", 2900)]
    assert rows(workspace, "SELECT host, code FROM warnings WHERE field = 'currency'") == [
        ("shop.example", "missing_currency")
    ]


def test_frames_have_nullable_integers_and_zoned_times(workspace):
    frame = workspace.sql(
        "SELECT *, sum(price_minor) OVER () AS total FROM pages WHERE host = $h", {"h": "shop.example"}
    )
    kinds = frame.dtypes.astype(str)
    assert (kinds.price_minor, kinds.total, kinds.tax_included) == ("Int64", "Int64", "boolean")
    assert (kinds.fetched_at, kinds.title) == ("datetime64[us, UTC]", "str")
    assert frame.price_minor.isna().sum() == 1
    assert (frame.field_sources[0]["price"], frame.properties[0], frame.warning_codes[0]) == ("json-ld", {}, [])


def test_empty_frames_keep_their_columns_and_types(workspace):
    stored = workspace.sql("SELECT * EXCLUDE (page_key, url_key, week, warning_codes, gtin14) FROM records WHERE false")
    assert list(stored.columns) == list(Record.__struct_fields__)
    assert stored.dtypes.equals(records_frame([]).dtypes)


def test_a_store_with_no_pages_has_every_view(tmp_path):
    workspace = Workspace(tmp_path)
    add(workspace, [])
    assert [len(workspace.sql(f"FROM {view}")) for view in VIEWS] == [0] * len(VIEWS)


def test_reading_where_there_is_no_store_makes_none(tmp_path):
    with pytest.raises(StoreError, match="no store"):
        Workspace(tmp_path).sql("FROM pages")
    assert not any(tmp_path.iterdir())


def test_evidence_comes_with_its_blocks(workspace):
    [(key,)] = rows(workspace, "SELECT page_key FROM pages WHERE title = 'Mug 2'")
    assert json.loads(workspace.store.evidence(key).blocks[0].text)["name"] == "Mug 2"
    with pytest.raises(UsageError, match="nothing"):
        workspace.store.evidence("nothing")


def test_a_reader_keeps_its_snapshot_while_its_files_are_replaced(workspace):
    with workspace.store.connect() as connection:
        add(workspace, [product(9)])
        workspace.forget("shop.example")
        assert connection.sql("SELECT count(title) FROM pages").fetchall() == [(6,)]
    assert rows(workspace, "SELECT count(title) FROM pages") == [(1,)]


@pytest.mark.parametrize(
    "sql",
    [
        "COPY (SELECT 1) TO '{file}'",
        "SELECT 1; COPY pages TO '{file}'",
        "WITH a AS (/* é */ copy(SELECT 1) TO '{file}') SELECT 1",
        "SELECT 'ééééé'; WITH a AS MATERIALIZED (COPY pages TO '{file}') SELECT 1",
        "EXPLAIN ANALYZE COPY pages TO '{file}'",
        "COPY (PIVOT pages ON week USING count(*)) TO '{file}'",
        "FROM query('WITH a AS (COPY (SELECT 1) TO ''{file}'') SELECT 1')",
        "FROM enable_profiling(save_location = '{file}')",
        "EXPLAIN ANALYZE ATTACH '{file}'",
        "DELETE FROM records",
    ],
)
def test_a_query_cannot_write(original, tmp_path, sql):
    with pytest.raises(UsageError):
        original.sql(sql.format(file=tmp_path / "written"))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "sql",
    [
        "PIVOT (SELECT host, week FROM pages) ON week",
        "DESCRIBE pages",
        "EXPLAIN ANALYZE FROM latest",
        "SELECT title AS copy, 'copy' FROM pages; -- export",
        "FROM pages a JOIN pages b ON a.page_key = b.page_key",
        "SELECT max(fetched_at) - min(fetched_at), uuid(), 2::HUGEINT ** 3, current_date, NULL FROM pages",
    ],
)
def test_ordinary_queries_run(original, sql):
    assert len(original.sql(sql))


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT prize FROM records", "prize"),
        ("FROM product", "The views are records"),
        ("", "SELECT"),
        ("FROM 'no-such.csv'", "no-such.csv"),
        ("SELECT if(range < 3000000, '1', 'x')::INT FROM range(3000001)", "convert"),
    ],
)
def test_a_bad_query_is_explained(original, sql, message):
    with pytest.raises(WorkbenchError, match=message):
        original.sql(sql)


def test_sql_prints_exact_values(original, cli):
    query = "SELECT price_minor, fetched_at, field_sources['price'] AS s FROM records WHERE title = 'Mug 2'"
    printed = cli("sql", query, "-w", original.path, "--format", "jsonl").stdout
    assert json.loads(printed) == {"price_minor": 2250, "fetched_at": "2026-03-02T12:00:00Z", "s": "json-ld"}
    refused = cli("sql", "SELEC", "-w", original.path)
    assert (refused.returncode, "Traceback" in refused.stderr) == (2, False)


def test_export_writes_each_format(original, tmp_path):
    assert {original.export(tmp_path / f"all.{suffix}") for suffix in ("CSV", "jsonl", "parquet")} == {7}
    with (tmp_path / "all.CSV").open(encoding="utf-8-sig", newline="") as file:
        cells = {row["title"]: row["price_minor"] for row in csv.DictReader(file)}
    assert (cells["'=HYPERLINK(1) café"], cells["Mug 2"]) == ("", "2250")
    lines = [json.loads(line) for line in (tmp_path / "all.jsonl").read_text("utf-8").splitlines()]
    assert (lines[0]["field_sources"]["price"], lines[0]["properties"]) == ("json-ld", {})
    assert pq.read_table(tmp_path / "all.parquet")["title"].to_pylist() == [line["title"] for line in lines]


def test_a_difference_of_times_is_a_duration(original, tmp_path):
    query = "SELECT unnest([TIMESTAMP '2026-03-04 12:00' - TIMESTAMP '2026-03-02', NULL]) AS span"
    for suffix in ("csv", "parquet"):
        original.export(tmp_path / f"span.{suffix}", query)
    assert pq.read_table(tmp_path / "span.parquet")["span"].to_pylist() == [timedelta(hours=60), None]
    assert "2 days, 12:00:00" in (tmp_path / "span.csv").read_text("utf-8")
    assert original.sql(query).span[0] == timedelta(hours=60)


def test_a_failed_export_leaves_the_old_file(original, tmp_path):
    file = tmp_path / "prices.csv"
    file.write_text("last week's")
    with pytest.raises(UsageError):
        original.export(file, "SELECT if(range < 30000, '1', 'x')::INT FROM range(30001)")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["last week's"]


@pytest.mark.parametrize("name", ["prices.xlsx", "store/records/all.parquet", "workbench.toml/all.csv"])
def test_export_refuses_a_bad_place(workspace, name):
    before = contents(workspace)
    with pytest.raises(WorkbenchError, match=re.escape(name)):
        workspace.export(workspace.path / name)
    assert contents(workspace) == before


def test_generated_rows_take_defaults(workspace):
    keys = {"url_key": ["u", "u"], "host": ["made.example"] * 2, "week": ["2026-W10"] * 2, "fetched_at": [MONDAY] * 2}
    append_generated(workspace.store, [pa.table({"page_key": ["a", "b"], **keys})])
    assert rows(workspace, "SELECT status, warnings FROM latest WHERE host = 'made.example'") == [("ok", [])]


def test_the_docs_name_every_view_and_column(original):
    text = "".join((Path(__file__).parents[2] / "docs" / name).read_text("utf-8") for name in ("store.md", "prices.md"))
    columns = {column for view in VIEWS for column in original.sql(f"FROM {view}").columns}
    assert [name for name in {*VIEWS, *columns} - set(Record.__struct_fields__) if f"`{name}`" not in text] == []
