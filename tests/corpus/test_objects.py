"""Pages that a program hands over."""

import gzip
import json
import tracemalloc
from dataclasses import make_dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pandas as pd
import pyarrow as pa
import pytest
from scrapy import Request
from scrapy.http import HtmlResponse, Response

import workbench
from tests.corpus.samples import WHEN, inline_rows, json_lines, product_page, url_of, written
from tests.ingestion.shops import add, rows
from workbench import Workspace
from workbench.corpus import ReadOptions, read_pages
from workbench.errors import SourceError, UsageError
from workbench.extraction.pipeline import decoded
from workbench.model.page import Page


def response(row, **options):
    headers = {"Date": format_datetime(WHEN - timedelta(hours=1)), "Age": "3600"} | options.pop("headers", {})
    return HtmlResponse(row["url"], headers=headers, **{"body": row["html"].encode()} | options)


HELD_AS = {
    "DataFrame": pd.DataFrame,
    "typed DataFrame": lambda table: pd.DataFrame(table).convert_dtypes().assign(fetched_at=pd.Timestamp(WHEN)),
    "URL as the index": lambda table: pd.DataFrame(table).set_index("url"),
    "empty columns": lambda table: pd.DataFrame(table).assign(status=pd.NA, final_url=float("nan"), seen=pd.NaT),
    "chunks": lambda table: (pd.DataFrame(table[start : start + 25]) for start in range(0, len(table), 25)),
    "tuples": lambda table: pd.DataFrame(table).itertuples(index=False),
    "rows of a DataFrame": lambda table: (row for _, row in pd.DataFrame(table).iterrows()),
    "dataclasses": lambda table: [make_dataclass("Item", row)(**row) for row in table],
    "bytes": lambda table: [{name: bytearray(cell.encode()) for name, cell in row.items()} for row in table],
    "printed bytes": lambda table: [row | {"html": repr(row["html"].encode())} for row in table],
    "Arrow": pa.Table.from_pylist,
    "list": list,
    "generator": iter,
    "responses": lambda table: map(response, table),
}


@pytest.mark.parametrize("way", HELD_AS)
def test_they_give_the_records_of_a_manifest(tmp_path, way):
    workspace, table = Workspace(tmp_path), inline_rows(60)
    expected = list(workspace.records(written(tmp_path / "m.jsonl", json_lines(table))))
    assert list(workspace.records(HELD_AS[way](table))) == expected
    assert expected[59].price == "69.50"


def test_one_row_no_row_and_a_list_of_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = written(tmp_path / "a.html", product_page(0))
    [row] = inline_rows(1)
    for source in (
        row,
        response(row),
        tmp_path.glob("*.html"),
        [{"url": url_of(0), "file": path.relative_to(tmp_path)}],
    ):
        assert [page.body for page in read_pages([source])] == [path.read_bytes()]
    assert list(read_pages([[], pd.DataFrame()])) == []


def test_a_generator_is_read_as_it_goes():
    table = ({"url": url_of(n), "html": "<p>" + "x" * 100_000} for n in range(1500))
    tracemalloc.start()
    size = sum(len(page.body) for page in read_pages([table]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 15


def test_what_is_no_source_or_no_row():
    with pytest.raises(UsageError, match="not int"):
        read_pages([7])
    with pytest.raises(SourceError, match=r"use `workbench\.extract`"):
        read_pages([product_page(1)])
    with pytest.raises(SourceError, match="DataFrame: no `file` or `html` column; its columns are 'url', '0'"):
        list(read_pages([pd.DataFrame({"url": [url_of(1)], 0: ["x"]})]))
    good, bad = read_pages([[*inline_rows(1), None]])
    assert (good.failure, bad.failure) == (None, "the rows, row 2: NoneType is neither a dict nor a Scrapy response")


def test_a_failure_of_the_program_is_no_failed_page():
    def crawl():
        yield from inline_rows(60)
        raise ConnectionError("the database is gone")

    with pytest.raises(UsageError, match="the database is gone"):
        list(read_pages([crawl()]))


def test_what_a_response_tells():
    [row] = inline_rows(1)
    meta = {"redirect_urls": [url_of("old")], "download_slot": "shop.example", "depth": 1, "crawl_id": 7}
    responses = [
        response(row, request=Request(row["url"], meta=meta | {"cache_timestamp": 1_700_000_000}), flags=["cached"]),
        response(row, body=row["html"].encode("latin-1"), encoding="latin-1"),
        Response(row["url"], body=gzip.compress(row["html"].encode()), headers={"Content-Encoding": "gzip"}),
        response(row, status=503),
    ]
    moved, legacy, packed, busy = read_pages([responses], ReadOptions.checked(fetched_at="2026-01-05"))
    assert (moved.url, moved.final_url, moved.extra) == (url_of("old"), row["url"], {"crawl_id": "7"})
    assert (moved.fetched_at.year, busy.fetched_at.month, busy.status) == (2023, 1, 503)
    assert decoded(legacy) == packed.body.decode() == row["html"]


@pytest.mark.parametrize(("flags", "asked"), [([], {}), (["cached"], {"If-None-Match": "1"})], ids=["redirect", "304"])
def test_a_download_is_not_dated_by_an_older_cache_entry(flags, asked):
    [row] = inline_rows(1)
    request = Request(row["url"], headers=asked, meta={"cache_timestamp": 1_700_000_000})
    [page] = read_pages([response(row, request=request, flags=flags)])
    assert page.fetched_at == WHEN


def test_responses_that_are_no_whole_page():
    [row] = inline_rows(1)
    responses = [
        Response(url_of("robots.txt"), body=b"User-agent: *", headers={"Content-Type": "text/plain"}),
        Response(url_of("sitemap.xml"), body=b"<urlset/>", headers={"Content-Type": "application/xml"}),
        Response(url_of("cart"), body=b'{"items": 0}', headers={"Content-Type": "application/json"}),
        response(row, flags=["dataloss"]),
        response(row, body=b""),
    ]
    *assets, short, empty = read_pages([responses])
    assert [asset.reason for asset in assets] == ["not a page"] * 3
    assert list(read_pages([responses[:3]])) == assets
    assert ("cut off" in short.failure, "is empty" in empty.failure) == (True, True)


def test_a_key_in_meta_is_no_column_of_a_manifest():
    [row] = inline_rows(1)
    [page] = read_pages([response(row, request=Request(row["url"], meta={"file": "a.html", "url": "x", "lot": 1}))])
    assert (page.url, page.extra) == (row["url"], {"meta_file": "a.html", "meta_url": "x", "lot": "1"})


def test_an_index_without_a_name():
    frame = pd.DataFrame({"html": [product_page(1)]}, index=[url_of(1)])
    assert [page.url for page in read_pages([frame], ReadOptions(columns={"url": "index"}))] == [url_of(1)]


@pytest.mark.slow
def test_rows_without_a_time_are_one_fetch_a_day_until_they_are_given_one(tmp_path):
    workspace, now = Workspace(tmp_path), datetime.now(UTC)
    table = [{"url": url_of(1), "html": product_page(1)}]
    add(workspace, [Page(product_page(1).encode(), now - timedelta(weeks=1), url_of(1), time_source="file")])
    assert [workspace.ingest(table, workers=1).added for _ in range(2)] == [1, 0]
    assert workspace.ingest(table, fetched_at="2026-01-05", workers=1).replaced == 1
    times = [time for (time,) in rows(workspace, "SELECT fetched_at FROM pages ORDER BY 1")]
    assert times == [datetime(2026, 1, 5, tzinfo=UTC), now - timedelta(weeks=1)]


def test_a_record_as_plain_json():
    event = '{"@context": "https://schema.org", "@type": "Event", "name": "Fair", "startDate": "2026-05-01T10:00"}'
    for record in (
        workbench.extract(product_page(1), url_of(1)).record,
        workbench.extract(event, entity="Event").record,
    ):
        plain = record.to_dict()
        assert json.loads(json.dumps(plain)) == plain
        assert (plain["title"], plain["provenance"]["title"]["raw"]) == (record.title, record.title)


def test_the_package_lists_its_public_names():
    assert dir(workbench) == ["Extraction", "WorkbenchError", "Workspace", "__version__", "extract"]
    assert workbench.__version__[0].isdigit()
