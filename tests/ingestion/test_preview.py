import subprocess
import sys
from datetime import timedelta

import pytest

from tests.ingestion.shops import MONDAY, add, product, products, response
from workbench.ingestion.preview import preview
from workbench.model.page import Page, Skipped
from workbench.store.frames import records_frame


def previewed(workspace, pages):
    return [outcome.summary for _, outcome in preview(pages, workspace.settings, workspace.path)]


@pytest.mark.slow
def test_preview_pairs_in_input_order_and_gives_what_an_ingest_stores(workspace):
    pages = [
        response(2, "json", MONDAY),
        *products(3),
        response(1, "js", MONDAY + timedelta(minutes=5), price="21.50"),
        response(7, "json", MONDAY),
    ]
    records = previewed(workspace, pages)
    assert [(record.title, record.field_sources["price"]) for record in records] == [
        ("Mug 0", "json-ld"),
        ("Mug 1", "shopify"),
        ("Mug 2", "shopify"),
        ("Mug 7", "shopify"),
    ]
    assert not any(workspace.path.iterdir())
    add(workspace, pages)
    stored = workspace.sql(
        "SELECT * EXCLUDE (page_key, url_key, week, warning_codes, gtin14) FROM records ORDER BY title"
    )
    assert stored.equals(records_frame(records))


def test_preview_streams(workspace):
    def pages():
        yield Page(product(1).body, MONDAY, "https://shop.example/mug")
        raise AssertionError("read ahead")

    assert next(preview(pages(), workspace.settings, workspace.path))[1].summary.title == "Mug 1"


def test_preview_tells_of_skipped_inputs(workspace, caplog):
    assert previewed(workspace, [Skipped("logo.png", "not a page"), Skipped("a.css", "not a page")]) == []
    assert caplog.messages == ["Skipped 2 inputs (not a page), such as 'logo.png'"]


@pytest.mark.slow
def test_preview_without_a_store_loads_no_table_library(tmp_path):
    (tmp_path / "mug.html").write_bytes(product(1).body)
    code = """import sys, workbench
print(len(list(workbench.Workspace().records("mug.html"))), {"pandas", "duckdb", "pyarrow"} & set(sys.modules))"""
    result = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "1 set()\n", result.stderr
