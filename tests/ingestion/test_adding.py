import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from IPython.lib.pretty import pretty

from tests.ingestion.shops import MONDAY, add, product, products, rows
from tests.ingestion.trials import contents
from workbench import Workspace
from workbench.corpus import Shard
from workbench.errors import SourceError
from workbench.ingestion import extract
from workbench.ingestion.ingest import ingest
from workbench.model.page import Page, SavedFile, Skipped
from workbench.settings import Settings
from workbench.store.manifest import read_manifest

pytestmark = pytest.mark.slow


def test_the_summary_accounts_for_every_input(workspace):
    workspace.settings_path.write_text('[sites."closed.example"]\ncollect = false')
    add(workspace, [product(0)])
    inputs = [
        *products(3),
        product(1),
        replace(product(4), status=403),
        replace(product(5), time_source="file"),
        product(6, host="closed.example"),
        Skipped("logo.png", "not a page"),
        product(2),
    ]
    summary = add(workspace, inputs, per_shard=4)
    assert (summary.added, summary.unchanged, summary.repeated, summary.not_collected) == (4, 1, 2, 1)
    assert (summary.skipped, summary.failed, summary.file_times) == ({"not a page": 1}, 1, 1)
    assert rows(workspace, "SELECT count(*), count(DISTINCT host) FROM pages") == [(5, 1)]
    assert "mug-4.html: HTTP 403" in str(summary)
    assert pretty(summary) == str(summary)


def test_the_summary_gives_a_command_that_lists_failed_pages(workspace, cli):
    summary = str(add(workspace, [replace(product(4), status=403)]))
    command = shlex.split(summary.split("workbench ", 1)[1].splitlines()[0])
    assert "products/mug-4" in cli(*command).stdout


def test_a_site_known_only_by_its_canonical_link_is_not_collected(workspace):
    workspace.settings_path.write_text('[sites."closed.example"]\ncollect = false')
    summary = add(workspace, [Page(b'<link rel="canonical" href="https://closed.example/p">', MONDAY)])
    assert (summary.added, summary.not_collected) == (0, 1)


def test_ingesting_again_changes_no_file(workspace):
    add(workspace, products(3))
    before = read_manifest(workspace.store.path)
    tracked = [replace(page, url=f"{page.url}?utm_source=mail#top") for page in products(3)]
    assert add(workspace, tracked).unchanged == 3
    assert read_manifest(workspace.store.path) == before


def test_other_settings_replace_a_record(workspace):
    pages = products(2, currency=None) + products(1, host="other.example")
    add(workspace, pages)
    workspace.settings_path.write_text('[sites."shop.example"]\ncurrency = "CHF"')
    summary = add(workspace, pages + pages, per_shard=3)
    assert (summary.added, summary.replaced, summary.unchanged, summary.repeated) == (0, 2, 2, 2)
    assert rows(workspace, "SELECT currency FROM records ORDER BY 1") == [("CHF",), ("CHF",), ("EUR",)]
    assert rows(workspace, "SELECT count(*) FROM blocks") == [(3,)]


def test_a_files_own_time_is_no_part_of_its_key(workspace):
    page, later = (
        replace(product(1), time_source="file", file=SavedFile("/a.html", MONDAY)),
        MONDAY + timedelta(weeks=5),
    )
    copied = replace(page, fetched_at=later, file=SavedFile("/b.html", later))
    assert add(workspace, [page, copied], per_shard=1).added == 1
    assert add(workspace, [copied]).unchanged == 1
    workspace.settings_path.write_text('[defaults]\ngrain = "variant"')
    assert add(workspace, [copied]).replaced == 1
    assert rows(workspace, "SELECT fetched_at, grain FROM pages") == [(MONDAY, "variant")]


def test_pages_without_a_url_stay_apart(workspace):
    unread = [Page(b"", MONDAY, origin=f"list.csv line {line}", failure="no such file") for line in (2, 3)]
    pages = [replace(page, url=None) for page in products(2)] + unread
    add(workspace, pages)
    assert rows(workspace, "SELECT host, count(*) FROM latest GROUP BY ALL") == [("unknown", 4)]
    assert add(workspace, pages).unchanged == 4


def test_a_url_counts_once_a_week_by_its_latest_fetch(workspace):
    for day in (2, 7, 0):
        add(workspace, [product(1, at=MONDAY + timedelta(days=day))])
    assert rows(workspace, "SELECT week, day(fetched_at) FROM latest ORDER BY 1") == [("2026-W10", 4), ("2026-W11", 9)]


def test_a_page_read_at_last_outranks_its_failure(workspace):
    add(workspace, [replace(page, body=b"", failure="no such file") for page in products(6)])
    add(workspace, products(6))
    assert rows(workspace, "SELECT status, count(*) FROM latest GROUP BY ALL") == [("ok", 6)]


def test_batching_and_workers_change_nothing(workspace, tmp_path):
    pages = [page for week in range(3) for page in products(4, week, markup=week < 2)]
    add(workspace, pages)
    other = Workspace(tmp_path / "other")
    add(other, pages[6:], per_shard=2, workers=2)
    add(other, pages[:7], per_shard=3, workers=2)
    assert contents(other) == contents(workspace)


def test_many_small_ingests_leave_few_files(workspace):
    for page in products(8):
        add(workspace, [page])
    tables = [file.table for file in read_manifest(workspace.store.path)]
    assert len(tables) == len(set(tables)) == len(list(workspace.store.path.rglob("*.parquet")))


def test_an_error_among_the_sources_stores_nothing(workspace):
    def shards():
        yield Shard(tuple(products(3, week=1)))
        raise SourceError("list.csv: cannot be read")

    add(workspace, products(1))
    with pytest.raises(SourceError):
        ingest(shards(), workspace.settings, workspace.path)
    assert rows(workspace, "SELECT count(*) FROM pages") == [(1,)]


def test_text_that_arrow_refuses_costs_no_page(workspace):
    odd = replace(product(1), origin="caf\udce9.html", url="https://shop.example/\ud800")
    assert add(workspace, [odd, product(2, name="Mug \ud800")]).added == 2
    assert rows(workspace, "SELECT count(price) FROM records") == [(2,)]


@pytest.mark.parametrize("year", [1, 9999])
def test_a_time_at_the_end_of_the_calendar_is_stored(workspace, year):
    moment = datetime(year, 1, 1, tzinfo=UTC) if year == 1 else datetime(year, 12, 31, tzinfo=UTC)
    assert add(workspace, [product(1, at=moment)]).added == 1


@pytest.mark.parametrize("step", ["gather", "_in_context"])
def test_a_fault_in_the_extractor_makes_one_failed_page(monkeypatch, step):
    monkeypatch.setattr(extract, step, lambda *_: 1 / 0)
    [evidence] = extract.evidence_of(product(1), Settings(), None)
    record = extract.outcome_of(evidence, Settings().defaults, {}, None).summary
    assert record.status == "failed"
    assert "ZeroDivisionError" in record.status_reason


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "pages").mkdir()
    for number, page in enumerate(products(120)):
        (tmp_path / "pages" / f"{number}.html").write_bytes(page.body)
    (tmp_path / "job.py").write_text(
        "import workbench\nprint(workbench.Workspace('w').ingest('pages', workers=2).added)"
    )
    environment = os.environ | {"PYTHONWARNINGS": "error"}
    result = subprocess.run([sys.executable, "job.py"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("120\n", "")


def test_relative_paths_start_from_the_current_folder_of_each_ingest(workspace, tmp_path, monkeypatch):
    for number in range(2):
        folder = tmp_path / "pages"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        (folder / "mug.html").write_bytes(product(number).body)
        monkeypatch.chdir(folder)
        workspace.ingest("mug.html")
    assert rows(workspace, "SELECT title FROM records ORDER BY 1") == [("Mug 0",), ("Mug 1",)]
