"""A source's own columns."""

import json
import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scrapy.http import Headers

from tests.corpus.samples import csv_text, inline_rows, json_lines, workbook, written
from tests.corpus.test_formats import parquet
from tests.ingestion.shops import rows, stored_text
from tests.store.test_formats import FORMAT_1
from workbench import Workspace
from workbench.ingestion.extract import masked_extra

CRAWLS = "SELECT extra['crawl_id'], count(*) FROM records GROUP BY ALL ORDER BY ALL"


def labelled(count=3, **columns):
    return [row | {"crawl_id": 7 + number % 2} | columns for number, row in enumerate(inline_rows(count))]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


def test_they_are_the_same_text_from_every_kind_of_table(workspace, tmp_path):
    table = labelled(2, Region="NA", status="ok")
    table[1]["crawl_id"] = None
    sources = [
        table,
        pd.DataFrame(table),
        written(tmp_path / "m.csv", csv_text(table)),
        written(tmp_path / "m.jsonl", json_lines(table)),
        written(tmp_path / "m.json", json.dumps(table).replace(": 7,", ": 7.0,")),
        written(tmp_path / "m.parquet", parquet(table)),
        written(tmp_path / "m.xlsx", workbook(Pages=[list(table[0]), *(list(row.values()) for row in table)])),
    ]
    for source in sources:
        others = {"Region": "NA", "status": "ok"}
        assert [record.extra for record in workspace.records(source)] == [{"crawl_id": "7"} | others, others]


def test_what_is_no_plain_value(workspace):
    [record] = workspace.records(labelled(1, tags=["a", 1], fresh=True, share=0.25, screenshot="x" * 10_001))
    assert record.extra == {
        "crawl_id": "7",
        "tags": '["a", 1]',
        "fresh": "true",
        "share": "0.25",
        "screenshot": "[over 10,000 characters]",
    }


def test_the_types_of_numpy_and_scrapy_at_any_depth(workspace):
    cells = {
        "seen": np.datetime64("2026-03-04T09:30:00", "ns"),
        "counts": {"tries": np.int64(2), "cached": np.bool_(True), "share": np.nan, "at": pd.Timestamp("2026-03-04")},
        "headers": Headers({"Set-Cookie": "sid=s3", "Age": "1"}),
        "batch": 1e16,
    }
    [record] = workspace.records(labelled(1, **cells))
    assert record.extra == {
        "crawl_id": "7",
        "seen": "2026-03-04T09:30:00",
        "counts": '{"tries": 2, "cached": true, "share": null, "at": "2026-03-04T00:00:00"}',
        "headers": '{"Set-Cookie": "[masked]", "Age": ["1"]}',
        "batch": "10000000000000000",
    }


def test_a_page_without_any_and_a_row_that_fails(workspace):
    bare, failed = workspace.records([*inline_rows(1), *labelled(1, html="A fine mug")])
    assert (bare.extra, failed.status, failed.extra) == (None, "failed", {"crawl_id": "7"})


@pytest.mark.parametrize(
    ("name", "value", "by_default", "when_kept"),
    [
        ("referer", "https://a.example/?q=mug&access_token=s3", "https://a.example/?q=mug", "https://a.example/?q=mug"),
        ("proxy", "http://kim:s3@proxy.example:80", "http://proxy.example:80", "http://proxy.example:80"),
        ("API key", "s3", "[masked]", "[masked]"),
        ("headers", '{"Set-Cookie": ["s3"], "Age": "1"}', *['{"Set-Cookie": "[masked]", "Age": "1"}'] * 2),
        ("headers", "{b'Age': [b'1'], b'Set-Cookie': [b's3']}", "[masked]", "[masked]"),
        ("headers", '[["Cookie", "s3"], ["Age", "1"]]', *['[["Cookie", "[masked]"], ["Age", "1"]]'] * 2),
        ("headers", '[{"name": "Cookie", "value": "s3"}]', *['[{"name": "Cookie", "value": "[masked]"}]'] * 2),
        ("headers", "Age: 1\r\nX-Api-Key: s3", "[masked]", "[masked]"),
        ("headers", "[('X-Api-Key', 's3')]", "[masked]", "[masked]"),
        ("Proxy-Authorization", "Basic s3", "[masked]", "[masked]"),
        ("request.cookies.sid", "s3", "[masked]", "[masked]"),
        ("proxy", "kim:s3@10.0.0.1:80", "10.0.0.1:80", "10.0.0.1:80"),
        ("item", "{'seller': 'Kim Doe'}", "[masked]", "{'seller': 'Kim Doe'}"),
        ("offer.seller", "Kim Doe", "[masked]", "Kim Doe"),
        ("tags", '["cookie", "cake"]', '["cookie", "cake"]', '["cookie", "cake"]'),
        ("title", "Grandma's secret: butter", "Grandma's secret: butter", "Grandma's secret: butter"),
        ("note", "ask kim@shop.example", "ask [masked]", "ask kim@shop.example"),
        ("Seller name", "Kim Doe", "[masked]", "Kim Doe"),
        ("item", '{"author": "Kim Doe"}', '{"author": "[masked]"}', '{"author": "Kim Doe"}'),
        ("session_id", "run-20260304-093000", "run-20260304-093000", "run-20260304-093000"),
        ("category", "cookie, cake", "cookie, cake", "cookie, cake"),
    ],
)
def test_secrets_and_personal_data(name, value, by_default, when_kept):
    assert masked_extra({name: value}, keeps_personal_data=False) == {name: by_default}
    assert masked_extra({name: value}, keeps_personal_data=True) == {name: when_kept}


@pytest.mark.slow
def test_they_last_through_reprocessing_and_export(workspace, tmp_path):
    workspace.ingest(labelled(referer="https://a.example/?password=hunter2", by="kim@mail.example"), workers=1)
    assert rows(workspace, CRAWLS) == [("7", 2), ("8", 1)]
    assert not [secret for secret in ("hunter2", "kim@") if secret in stored_text(workspace)]
    workspace.settings_path.write_text('[defaults]\ngrain = "variant"\n')
    assert workspace.reprocess().rebuilt == 3
    for suffix in ("jsonl", "csv", "parquet"):
        workspace.export(tmp_path / f"out.{suffix}", "FROM latest ORDER BY source_url")
    first = {"crawl_id": "7", "referer": "https://a.example/", "by": "[masked]"}
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["extra"] == first
    assert json.loads(pd.read_csv(tmp_path / "out.csv")["extra"][0]) == first
    assert dict(pq.read_table(tmp_path / "out.parquet")["extra"][0].as_py()) == first


@pytest.mark.slow
def test_personal_data_in_them_goes_with_the_setting(workspace):
    workspace.settings_path.write_text("[defaults]\nkeep_personal_data = true\n")
    workspace.ingest(labelled(1, seller="Kim Doe"), workers=1)
    assert rows(workspace, "SELECT extra['seller'] FROM records") == [("Kim Doe",)]
    workspace.settings_path.write_text("")
    workspace.reprocess()
    assert (rows(workspace, CRAWLS), "Kim Doe" in stored_text(workspace)) == ([("7", 1)], False)


@pytest.mark.slow
def test_a_row_can_add_and_correct_them_and_a_rerun_changes_nothing(workspace):
    twice = labelled(1) + labelled(1, crawl_id=9)
    sources = [inline_rows(1), labelled(1), inline_rows(1), labelled(1, crawl_id=8), labelled(1, crawl_id=8)]
    assert [workspace.ingest(source, workers=1).replaced for source in sources] == [0, 1, 0, 1, 0]
    assert rows(workspace, CRAWLS) == [("8", 1)]
    assert [workspace.ingest(twice, workers=1).replaced for _ in range(2)] == [1, 0]


@pytest.mark.slow
def test_any_row_corrects_them_unless_another_of_its_run_agrees_with_the_store(workspace, monkeypatch):
    monkeypatch.setattr("workbench.corpus.SHARD_PAGES", 2)
    workspace.ingest(labelled(3, crawl_id=1), workers=1)
    assert workspace.ingest(labelled(3, crawl_id=2)[:0:-1], workers=1).replaced == 2
    for _ in range(2):
        again = workspace.ingest(labelled(3, crawl_id=1), labelled(3, crawl_id=2), workers=1)
        assert (again.added, again.replaced, again.unchanged, again.repeated) == (0, 0, 3, 3)
        assert rows(workspace, CRAWLS) == [("1", 1), ("2", 2)]


@pytest.mark.slow
def test_they_are_null_in_a_store_of_format_1(tmp_path):
    workspace = Workspace(shutil.copytree(FORMAT_1, tmp_path / "old"))
    assert rows(workspace, "SELECT count(extra) FROM records") == [(0,)]
    workspace.ingest(labelled(1), workers=1)
    assert workspace.sql("SELECT extra FROM records WHERE extra IS NOT NULL")["extra"].tolist() == [{"crawl_id": "7"}]
