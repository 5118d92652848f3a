"""Which inputs are the same fetch: saved files and their times, and rival captures."""

import json
import os
import shutil
import zipfile
from dataclasses import replace
from datetime import timedelta
from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest

from tests.corpus.samples import json_lines, tarred, workbook, zipped
from tests.ingestion.shops import MONDAY, Trap, add, product, rows, stored_text
from tests.ingestion.trials import contents
from workbench import Workspace

pytestmark = pytest.mark.slow

FETCHES = "SELECT week, price FROM pages ORDER BY fetched_at"


def save(path, week, price="19.99"):
    path.parent.mkdir(parents=True, exist_ok=True)
    html = product(1, markup=False, shown=price).body.decode()
    path.write_text(html.replace("<head>", '<head><link rel="canonical" href="https://shop.example/p/mug">'))
    moment = (MONDAY + timedelta(weeks=week)).timestamp()
    os.utime(path, (moment, moment))
    return path


def fates(summary):
    return summary.added, summary.replaced, summary.unchanged


@pytest.fixture
def mug(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "pages" / "mug.html"


def test_a_file_saved_again_is_a_new_fetch_and_its_copies_are_not(workspace, mug):
    Path("link").symlink_to("pages")
    for week, (price, spelling) in enumerate(
        [("19.99", "pages"), ("14.99", mug), ("19.99", "link"), ("19.99", "link/../pages")]
    ):
        save(mug, week, price)
        assert fates(workspace.ingest(spelling)) == (1, 0, 0)
    shutil.copytree("pages", "kept")
    shutil.copytree("pages", "fresh", copy_function=shutil.copy)
    for _ in range(2):
        assert fates(workspace.ingest("pages", "kept", "fresh")) == (0, 0, 3)
    assert rows(workspace, FETCHES) == [
        ("2026-W10", "19.99"),
        ("2026-W11", "14.99"),
        ("2026-W12", "19.99"),
        ("2026-W13", "19.99"),
    ]


def test_a_folder_that_was_moved_goes_on_giving_fetches(workspace, mug, tmp_path):
    workspace.ingest(save(mug, 0))
    moved = tmp_path / "moved" / "mug.html"
    assert fates(workspace.ingest(save(moved, 1))) == (0, 0, 1)
    assert fates(workspace.ingest(save(moved, 2))) == (1, 0, 0)
    workspace.forget("shop.example")
    assert "shop.example" not in stored_text(workspace)


@pytest.mark.parametrize("origin", ["pages/mug.html", "../gone/../pages/mug.html", "{}/pages/mug.html"])
def test_a_page_stored_without_its_files_place_is_known_by_its_origin(workspace, mug, tmp_path, origin):
    body = save(mug, 0).read_bytes()
    add(workspace, [replace(product(1), body=body, url=None, time_source="file", origin=origin.format(tmp_path))])
    workspace.settings_path.write_text('[defaults]\ngrain = "variant"')
    assert fates(workspace.ingest(save(tmp_path / "copy" / "mug.html", 1))) == (0, 1, 0)
    assert fates(workspace.ingest(save(mug, 2))) == (1, 0, 0)


def test_a_stated_time_moves_a_page_until_its_file_is_saved_again(workspace, mug):
    workspace.ingest(save(mug, 0, "14.99"))
    workspace.ingest(save(mug, 9))
    assert fates(workspace.ingest("pages", fetched_at="2026-W12")) == (0, 1, 0)
    assert fates(workspace.ingest("pages", fetched_at="2026-W12")) == (0, 0, 1)
    assert fates(workspace.ingest("pages")) == (0, 0, 1)
    assert fates(workspace.ingest("pages", fetched_at="2026-W11")) == (0, 1, 0)
    assert fates(workspace.ingest(save(mug, 10), fetched_at="2026-W13")) == (1, 0, 0)
    assert rows(workspace, FETCHES) == [("2026-W10", "14.99"), ("2026-W11", "19.99"), ("2026-W13", "19.99")]


def test_the_order_of_a_dated_and_an_undated_ingest_changes_nothing(workspace, mug, tmp_path):
    save(mug, 5)
    other = Workspace(tmp_path / "other")
    for one, times in ((workspace, [None, "2026-W11"]), (other, ["2026-W11", None])):
        for time in times:
            one.ingest("pages", fetched_at=time)
    assert contents(other) == contents(workspace)
    assert fates(other.ingest(save(mug, 6))) == (1, 0, 0)


def test_a_stated_time_leaves_an_earlier_saving_where_it_is(workspace, mug):
    workspace.ingest(save(mug, 0))
    assert fates(workspace.ingest(save(mug, 1), fetched_at="2026-W11")) == (1, 0, 0)


def test_a_stated_time_moves_only_the_undated_of_a_folder(workspace, mug):
    save(mug.parent / "2026-03-02" / "mug.html", 0, "19.99")
    save(mug.parent / "2026-03-09" / "mug.html", 1, "14.99")
    workspace.ingest(save(mug, 9, "9.99").parent)
    assert fates(workspace.ingest("pages", fetched_at="2026-W12")) == (0, 1, 2)
    workspace.settings_path.write_text('[defaults]\ngrain = "variant"')
    assert fates(workspace.ingest("pages", fetched_at="2026-W12")) == (0, 3, 0)
    assert rows(workspace, FETCHES) == [("2026-W10", "19.99"), ("2026-W11", "14.99"), ("2026-W12", "9.99")]


def test_a_copy_dates_an_undated_page_but_moves_no_other_crawls(workspace, mug, tmp_path):
    workspace.ingest(save(mug, 5))
    assert fates(workspace.ingest(save(tmp_path / "copy" / "mug.html", 6), fetched_at="2026-W10")) == (0, 1, 0)
    workspace.ingest(save(tmp_path / "next" / "mug.html", 7))
    assert fates(workspace.ingest("next", fetched_at="2026-W11")) == (1, 0, 0)


@pytest.mark.parametrize("url", [None, "https://shop.example/p/mug"])
def test_a_page_refused_for_its_time_gives_way(workspace, mug, url):
    assert workspace.ingest(save(mug, 2000), url=url).failed == 1
    workspace.ingest(mug, url=url, fetched_at="2026-W10")
    assert rows(workspace, FETCHES) == [("2026-W10", "19.99")]


def feed(path, week, *pages):
    entries = [{"url": page.url, "html": page.body.decode()} for page in pages]
    time, lines = MONDAY + timedelta(weeks=week), json_lines(entries)
    if path.suffix == ".zip":
        member = zipfile.ZipInfo("a/feed.jsonl", time.timetuple()[:6])
        path.write_bytes(zipped({member: lines}))
    elif path.suffix == ".tgz":
        path.write_bytes(tarred({"feed.jsonl": lines.encode()}, "gz", time.timestamp()))
    elif path.suffix == ".xlsx":
        path.write_bytes(workbook(Pages=[list(entries[0]), *(list(row.values()) for row in entries)], Notes=[["x"]]))
    elif path.suffix == ".parquet":
        pd.DataFrame(entries).to_parquet(path, row_group_size=2)
    else:
        path.write_text(json.dumps(entries) if path.suffix == ".json" else lines.strip())
    os.utime(path, (time.timestamp(),) * 2)
    return path


@pytest.mark.parametrize("name", ["feed.jsonl", "feed.json", "feed.parquet", "feed.xlsx", "feed.zip", "feed.tgz"])
@pytest.mark.parametrize("grows", [True, False])
def test_each_row_of_an_undated_table_is_one_fetch(workspace, tmp_path, name, grows):
    prices, pages = ["19.99", "9.99", "19.99", "19.99"], []
    for week, price in enumerate(prices):
        new = [product(number, markup=False, shown=price) for number in range(1 if week else 2)]
        pages = pages + new if grows else new
        for added in (len(new), 0):
            assert workspace.ingest(feed(tmp_path / name, week, *pages)).added == added
    assert rows(workspace, "SELECT price FROM latest WHERE title = 'Mug 0' ORDER BY week") == [(p,) for p in prices]


def test_of_rows_that_tie_on_time_the_last_counts(workspace, tmp_path):
    prices = ("9.99", "19.99", "14.99", "9.99")
    pages = [product(number, markup=False, shown=price) for price in prices for number in range(8)]
    workspace.ingest(feed(tmp_path / "feed.jsonl", 0, *pages))
    assert rows(workspace, "SELECT DISTINCT price FROM latest") == [("9.99",)]


MUG = product(1, markup=False, shown="21.50")


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ({"status": 200}, {"status": 503}),
        ({"status": 200}, {"status": None}),
        ({"status": 403}, {"status": 503}),
        ({}, {"status": 200, "failure": "the connection was cut"}),
        ({"content_type": "text/html"}, {"content_type": "text/html; charset=windows-1251"}),
    ],
)
def test_the_better_of_two_captures_is_kept_in_any_order(workspace, tmp_path, good, bad):
    good, bad = replace(MUG, **good), replace(MUG, **bad)
    add(workspace, [good])
    for number, pages in enumerate(permutations([good, bad])):
        together, sharded, apart = (Workspace(tmp_path / f"{name}{number}") for name in "abc")
        for summary in (add(together, pages), add(sharded, pages, per_shard=1)):
            assert (summary.added, summary.repeated, summary.failed) == (1, 1, good.status == 403)
        for page in pages:
            add(apart, [page])
        assert contents(together) == contents(sharded) == contents(apart) == contents(workspace)


def test_captures_that_ended_at_different_urls_give_one_store_in_any_order(workspace, tmp_path):
    pages = [replace(MUG, final_url=f"https://shop.example/{market}/mug") for market in ("de", "at")]
    other = Workspace(tmp_path / "other")
    add(workspace, pages)
    add(other, pages[::-1])
    assert contents(other) == contents(workspace)


def test_a_crash_does_not_replace_a_page_that_was_read(workspace):
    add(workspace, [product(1)])
    workspace.settings_path.write_text('[defaults]\ngrain = "variant"')
    add(workspace, [Trap(product(1), "exit")])
    assert rows(workspace, "SELECT price FROM pages") == [("21.50",)]
