"""Records are redone before hosts are judged, and no setting destroys what they are made from."""

import shutil
import subprocess
from contextlib import nullcontext
from importlib.util import find_spec

import pytest
from msgspec.structs import replace

from tests.conftest import skip_outside_ci
from tests.ingestion.shops import add, product, products, response, rows, stored_text
from tests.ingestion.test_upkeep import EVENT, expire
from tests.ingestion.trials import cluster, command, contents
from tests.store.generated_rows import append_generated
from tests.store.test_formats import FORMAT_1
from workbench import Workspace
from workbench.corpus import Shard
from workbench.ingestion import extract, reprocess
from workbench.ingestion.ingest import ingest
from workbench.settings import Settings
from workbench.store.transaction import transaction
from workbench.version import EXTRACTOR_VERSION

pytestmark = pytest.mark.slow

SELECTOR = 'selectors.mpn = ".code"'
VALUES = "SELECT source_url, entity_type, title, price, mpn, properties->>'startDate' FROM records ORDER BY ALL"


def configure(workspace, *settings):
    workspace.settings_path.write_text("\n".join(["[defaults]", *settings]))


def forbid_writing(monkeypatch):
    monkeypatch.setattr(reprocess, "transaction", lambda *_, **__: pytest.fail("the lock was taken"))


def test_a_change_of_settings_hides_no_break(workspace, cli):
    add(workspace, [page for week in range(5) for page in products(30, week)])
    configure(workspace, 'grain = "variant"')
    free = {"shown": "0.00", "offers": {"@type": "Offer", "price": "0.00", "priceCurrency": "EUR"}}
    add(workspace, [page for week in (5, 6) for page in products(30, week, **free)])
    result = cli("alerts", "-w", workspace.path)
    assert "shop.example" in result.stdout
    assert rows(workspace, "SELECT DISTINCT grain FROM pages") == [("variant",)]


@pytest.mark.parametrize("judge", [Workspace.review, Workspace.rates, lambda one: one.alerts(day="2026-03-02")])
def test_an_earlier_versions_records_are_redone_once(tmp_path, judge, caplog, monkeypatch):
    workspace = Workspace(shutil.copytree(FORMAT_1, tmp_path / "old"))
    judge(workspace)
    assert "Redoing the records of 9 pages" in caplog.text
    versions = "SELECT DISTINCT extractor_version, read_by = extractor_version FROM stored.records"
    assert rows(workspace, versions) == [(EXTRACTOR_VERSION, False)]
    forbid_writing(monkeypatch)
    judge(workspace)


def test_a_query_loads_little_until_the_settings_or_the_pages_change(workspace):
    def run():
        arguments = command("sql", "SELECT DISTINCT grain, max(fetched_at) OVER () FROM pages", "-w", workspace.path)
        done = subprocess.run(
            [arguments[0], "-Ximporttime", *arguments[1:]], capture_output=True, text=True, check=True
        )
        return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    add(workspace, products(1))
    workspace.up_to_date_store()
    assert not run()[1] & {"numpy", "pyarrow", "pandas", "workbench.settings", "workbench.extraction"}
    configure(workspace, 'grain = "variant"')
    assert "variant" in run()[0]
    workspace.up_to_date_store()
    ingest([Shard((product(2),))], Settings(), workspace.path)
    assert list(workspace.sql("SELECT DISTINCT grain FROM pages").grain) == ["variant"]


def test_what_cannot_be_redone_is_not_tried_again(workspace, monkeypatch):
    add(workspace, products(2))
    with workspace.store.connect() as connection:
        generated = connection.sql("SELECT * REPLACE (page_key || 'x' AS page_key) FROM stored.records")
        append_generated(workspace.store, [generated.to_arrow_table()])
    expire(workspace)
    configure(workspace, 'entity = "Event"', 'tracked_fields = ["startDate"]')
    workspace.review()
    forbid_writing(monkeypatch)
    workspace.review()
    assert rows(workspace, "SELECT count(price) FROM pages") == [(4,)]


def test_a_store_that_cannot_be_changed_now_is_judged_as_it_is(workspace, caplog):
    add(workspace, products(2))
    configure(workspace, 'grain = "variant"')
    with transaction(workspace.store.path):
        assert len(workspace.rates()) == 1
    assert "used as they are: another command is writing" in caplog.text
    (workspace.store.path / ".staging").touch()  # permissions would not stop the superuser
    assert len(workspace.rates()) == 1
    assert "used as they are: cannot write" in caplog.text


@pytest.mark.parametrize(
    ("slip", "expired", "redo"),
    [
        ('entity = "Event"', "never", Workspace.reprocess),
        ('entity = "Event"', "between", Workspace.review),
        ('entity = "Person"', "before", Workspace.reprocess),
        ('entity = "Person"', "never", Workspace.reprocess),
        ('placeholders.title = "Mug 1"', "between", Workspace.reprocess),
    ],
)
def test_undoing_a_setting_brings_everything_back(workspace, redo, expired, slip):
    configure(workspace, SELECTOR)
    add(workspace, [*products(3), *products(3, 1, markup=False), product(7, **EVENT)])
    if expired == "before":
        expire(workspace)
    before = contents(workspace), rows(workspace, VALUES)
    configure(workspace, slip)
    redo(workspace)
    assert rows(workspace, VALUES) != before[1]
    if expired == "between":
        expire(workspace)
    configure(workspace, SELECTOR)
    redo(workspace)
    assert rows(workspace, VALUES) == before[1]
    assert expired == "between" or contents(workspace) == before[0]
    assert workspace.reprocess().needs_html == {}


def test_what_a_later_entity_gave_outlasts_the_blocks_and_a_slip(workspace):
    add(workspace, [product(1, **EVENT)])
    configure(workspace, 'entity = "Event"')
    workspace.review()
    expire(workspace)
    for entity in ("Recipe", "Product", "Event"):
        configure(workspace, f'entity = "{entity}"')
        workspace.review()
    assert rows(workspace, "SELECT properties->>'startDate' FROM records") == [("2026-05-01",)]


def test_only_reprocess_erases_personal_data_and_it_finds_all(workspace, caplog):
    configure(workspace, "keep_personal_data = true")
    add(workspace, [product(1, brand={"@type": "Person", "name": "Kim Okafor"}), product(2, **EVENT)])
    configure(workspace, 'entity = "Event"')
    workspace.review()
    assert "`workbench reprocess` erases it" in caplog.text
    configure(workspace)
    workspace.review()
    assert rows(workspace, "SELECT brand FROM records WHERE title = 'Mug 1'") == [("Kim Okafor",)]
    workspace.reprocess()
    assert "Okafor" not in stored_text(workspace)


@pytest.mark.parametrize("fault", [lambda *_: 1 / 0, lambda evidence, _: replace(evidence, failure="too deep")])
def test_blocks_that_can_no_longer_be_read_cost_no_value(workspace, monkeypatch, fault):
    def in_this_process(job, shards, _workers, _scheduler, _progress, task):
        return (task(job, shard, {}, nullcontext) for shard in shards)

    add(workspace, [product(1, shown="-")])
    monkeypatch.setattr(reprocess, "run_shards", in_this_process)
    monkeypatch.setattr(extract, "reread", fault)
    configure(workspace, 'grain = "variant"')
    workspace.review()
    assert rows(workspace, "SELECT grain, price FROM records") == [("variant", "21.50")]


def test_a_page_that_ends_its_worker_fails_alone_and_keeps_its_evidence(workspace, monkeypatch):
    def after_a_crash(job, shards, _workers, _scheduler, _progress, task):
        return (task(job, shard, {0: "it crashed its worker"}, nullcontext) for shard in shards)

    add(workspace, products(2))
    before = rows(workspace, VALUES)
    configure(workspace, 'grain = "variant"')
    with monkeypatch.context() as patch:
        patch.setattr(reprocess, "run_shards", after_a_crash)
        workspace.reprocess()
    assert rows(workspace, "SELECT status FROM pages ORDER BY ALL") == [("failed",), ("ok",)]
    configure(workspace)
    workspace.reprocess()
    assert rows(workspace, VALUES) == before


def test_any_workers_redo_one_site_alike_and_leave_the_others(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(reprocess, "_SHARD_PAGES", 2)
    own = [*products(4, currency=None), response(1, "js", product(1).fetched_at), *products(3, 1, markup=False)]
    add(workspace, [*own, *products(3, host="other.example"), *products(3, 2, host="other.example")])
    others = "FROM stored.records WHERE host = 'other.example' ORDER BY page_key"
    before, their_week = rows(workspace, others), set(workspace.store.path.glob("*/2026-W12-*"))
    fresh = Workspace(tmp_path / "fresh")
    fresh.init()
    for one in (workspace, fresh):
        one.settings_path.write_text('[sites."shop.example"]\ncurrency = "CHF"')
    add(fresh, [*own, *products(3, host="other.example"), *products(3, 2, host="other.example")])
    if not find_spec("distributed"):
        skip_outside_ci("needs Dask")
    with cluster(tmp_path) as (address, _):
        for number, options in enumerate([{"workers": 1}, {"workers": 2}, {"scheduler": address}]):
            copy, done = Workspace(shutil.copytree(workspace.path, tmp_path / f"copy-{number}")), []
            summary = reprocess.reprocess(copy.settings, copy.path, done.append, **options)
            assert (summary.rebuilt, summary.current, sum(done)) == (8, 6, 8)
            assert (contents(copy), rows(copy, others)) == (contents(fresh), before)
            assert {path.name for path in copy.store.path.glob("*/2026-W12-*")} == {path.name for path in their_week}


def test_ingesting_again_under_a_slip_loses_no_product(workspace):
    add(workspace, [product(1, markup=False)])
    configure(workspace, 'entity = "Event"', 'tracked_fields = ["startDate"]')
    assert add(workspace, [product(1, markup=False)]).replaced == 1
    assert rows(workspace, "SELECT price FROM pages") == [(None,)]
    configure(workspace)
    workspace.reprocess()
    assert rows(workspace, "SELECT price FROM pages") == [("21.50",)]
