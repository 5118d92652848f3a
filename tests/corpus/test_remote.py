"""Object storage, against moto's S3 server on loopback."""

import json
import sys
import time
from datetime import UTC, datetime, timedelta

import fsspec
import pytest

from tests.corpus import samples
from tests.corpus.buckets import local_s3
from tests.corpus.samples import WHEN, json_lines, product_page, url_of, written
from tests.corpus.test_formats import FORMATS
from workbench import Workspace
from workbench.corpus import read_pages, remote
from workbench.errors import SourceError, WorkbenchError


@pytest.fixture(scope="module")
def s3():
    with local_s3() as system:
        yield system


@pytest.fixture
def memory():
    yield (system := fsspec.filesystem("memory"))
    system.store.clear()


def put(system, folder, files):
    system.pipe({f"{folder}/{name}": body.encode() if isinstance(body, str) else body for name, body in files.items()})
    return folder


def described(source):
    return [(page.url, page.fetched_at, page.body, page.failure) for page in read_pages([source])]


def expected(count):
    return [(url_of(n), WHEN, product_page(n).encode(), None) for n in range(count)]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_across_many_blocks(memory, monkeypatch, name):
    monkeypatch.setattr(remote, "_BLOCK_BYTES", 1000)
    folder = put(memory, "memory://crawls", {name: FORMATS[name](30)})
    assert described(f"{folder}/{name}") == described(folder) == expected(30)


@pytest.mark.slow
def test_objects_prefixes_and_patterns(s3, tmp_path):
    folder = put(s3, "s3://crawls/saved pages", samples.saved_files(3) | {"pages/": ""})
    assert described(folder) == described(f"{folder}/") == described(f"{folder}/*.jsonl") == expected(3)
    rows = [
        {"url": url_of(0), "file": f"{folder}/pages/{name}", "fetched_at": samples.STAMP} for name in ("3.html", "x")
    ]
    found, missing = described(written(tmp_path / "m.jsonl", json_lines(rows)))
    assert (found, missing[3]) == (*expected(1), f"{folder}/pages/x: no such file or bucket")
    for count in (2, 3):  # an object that was replaced is read anew
        assert described(put(s3, "s3://crawls/warc", {"a.warc.gz": FORMATS["crawl.warc.gz"](count)})) == expected(count)


@pytest.mark.slow
def test_ingest_and_export_on_the_command_line(s3, cli, tmp_path):
    files = {"a.parquet": FORMATS["pages.parquet"](2), "b.html": samples.saved_from(url_of(7), product_page(7))}
    assert "3 added" in cli("ingest", put(s3, "s3://crawls/week", files), "-w", tmp_path, "--workers", 1).stdout
    assert (
        cli("export", "s3://crawls/out/a.jsonl", "-w", tmp_path).stdout == "Wrote 3 rows to s3://crawls/out/a.jsonl\n"
    )
    workspace = Workspace(tmp_path)
    with pytest.raises(WorkbenchError):
        workspace.export("s3://crawls/out/a.jsonl", "SELECT title::INT FROM records")
    with pytest.raises(WorkbenchError, match=r"cannot write s3://gone/a\.csv: no such file or bucket"):
        workspace.export("s3://gone/a.csv")
    exported = {row["price"]: row for row in map(json.loads, s3.cat("crawls/out/a.jsonl").splitlines())}
    assert sorted(exported) == ["10.50", "11.50", "17.50"]
    assert datetime.now(UTC) - datetime.fromisoformat(exported["17.50"]["fetched_at"]) < timedelta(hours=1)
    assert workspace.ingest("s3://crawls/week", workers=1).unchanged == 3


@pytest.mark.slow
@pytest.mark.parametrize("address", ["s3://gone/a.warc", "s3://crawls/gone", "s3://crawls/gone/*.warc"])
def test_what_is_missing_is_refused(s3, address):
    with pytest.raises(SourceError, match="no such file or bucket"):
        read_pages([address])


def test_an_outage_stops_the_run_and_fails_no_page(memory, monkeypatch):
    def broken(*arguments, **options):
        raise ConnectionError("the connection was lost")

    folder = put(memory, "memory://crawls", {"a.html": product_page(1)})
    monkeypatch.setattr(type(memory), "cat_file", broken)
    with pytest.raises(WorkbenchError, match=r"memory://crawls/a\.html: the connection was lost"):
        described(folder)


def test_a_manifest_that_was_only_found_leads_to_no_other_store(memory, tmp_path):
    put(memory, "memory://crawls", {"a.html": product_page(1)})
    path = written(tmp_path / "m.jsonl", json_lines([{"url": url_of(1), "file": "memory://crawls/a.html"}]))
    assert [bool(described(source)[0][3]) for source in (path, tmp_path)] == [False, True]


def test_a_missing_package_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    with pytest.raises(WorkbenchError, match=r"^s3://crawls/a: it needs an extra: .* pip install '\.\[s3\]'$"):
        read_pages(["s3://kim:hunter2@crawls/a"])


def test_a_file_address_is_a_path(tmp_path):
    assert described(f"file://{written(tmp_path / 'a.warc', FORMATS['crawl.warc'](1))}") == expected(1)


@pytest.mark.slow
def test_keys_that_no_disk_would_hold_lose_no_page(s3):
    keys = ["mug", "mug/reviews.html", "/doubled.html", "/deep/er.html", "a::b.html"]
    for key in keys:
        s3.call_s3("put_object", Bucket="crawls", Key=f"odd/{key}", Body=product_page(1).encode())
    assert sorted((page.origin, page.failure) for page in read_pages(["S3://crawls/odd"])) == sorted(
        (f"S3://crawls/odd/{key}", None) for key in keys
    )
    assert [page.origin for page in read_pages(["s3://crawls/odd/mug/"])] == ["s3://crawls/odd/mug/reviews.html"]


@pytest.mark.slow
def test_a_secret_in_an_address_is_in_no_error(s3):
    with pytest.raises(WorkbenchError) as refusal:
        described("s3://key:hunter2@crawls/a")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.slow
def test_an_undated_manifest_that_has_grown_gives_only_its_new_rows(s3, tmp_path):
    for count, added in ((2, 2), (3, 1)):
        time.sleep(1)  # an object's time is in seconds
        rows = [{"url": url_of(n), "html": product_page(n)} for n in range(count)]
        put(s3, "s3://crawls/feed", {"a.jsonl": json_lines(rows)})
        assert Workspace(tmp_path).ingest("s3://crawls/feed", workers=1).added == added
