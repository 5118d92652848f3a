"""`reprocess`, `prune` and `forget`."""

import os
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from msgspec import structs

from tests.ingestion.shops import MONDAY, add, product, products, response, rows, stored_text
from tests.ingestion.trials import contents
from workbench import Workspace
from workbench.errors import StoreError, UsageError
from workbench.ingestion import reprocess
from workbench.store.acknowledgements import Acknowledgement, add_acknowledgements
from workbench.store.manifest import read_manifest
from workbench.store.transaction import transaction

pytestmark = pytest.mark.slow

EVENT = {
    "@type": "Event",
    "offers": [],
    "startDate": "2026-05-01",
    "performer": {"@type": "Person", "name": "Kim Okafor"},
}


def age(workspace, days):
    with transaction(workspace.store.path) as change:
        change.files = [structs.replace(file, stored_at=file.stored_at - timedelta(days)) for file in change.files]


def expire(workspace):
    age(workspace, 31)
    return workspace.prune()


def test_reprocess_gives_what_a_fresh_ingest_would(workspace, tmp_path):
    pages = [*products(3, currency=None), *products(2, 1, markup=False), response(1, "js", MONDAY)]
    pages += products(1, host="other.example")
    add(workspace, pages)
    fresh = Workspace(tmp_path)
    for one in (workspace, fresh):
        one.settings_path.write_text('[sites."shop.example"]\ncurrency = "EUR"\ngrain = "variant"')
    add(fresh, pages)
    summary = workspace.reprocess()
    assert (summary.rebuilt, summary.current, summary.without_blocks, summary.needs_html) == (6, 1, 0, {})
    assert contents(workspace) == contents(fresh)
    assert workspace.reprocess().rebuilt == 0
    assert add(workspace, pages).unchanged == 7


@pytest.mark.parametrize(
    ("setting", "price"),
    [('currency = "EUR"\ndecimal_mark = "."', "12.50"), ('currency = "KWD"', "12.500"), ('entity = "Event"', None)],
)
def test_settings_restate_what_was_read_from_the_visible_page(workspace, tmp_path, setting, price):
    html = b'<h1>Mug</h1><p class="price">12.500</p><button>Add to cart</button>'
    pages = [replace(product(1), body=html), product(2, **EVENT)]
    add(workspace, pages)
    fresh = Workspace(tmp_path)
    for one in (workspace, fresh):
        one.settings_path.write_text(f"[defaults]\n{setting}")
    add(fresh, pages)
    assert workspace.reprocess().needs_html == {}
    query = "SELECT price, displayed_price, currency, status FROM records ORDER BY source_url"
    assert rows(workspace, query) == rows(fresh, query)
    assert rows(workspace, query)[0][0] == price


@pytest.mark.parametrize("setting", ['sources.sku = ["embedded"]', 'decimal_mark = "."\nselectors.price = ".price"'])
def test_a_setting_that_needs_the_html_says_so_and_an_ingest_applies_it(workspace, setting):
    workspace.settings_path.write_text('[defaults]\nselectors.price = ".price"' if "selectors" in setting else "")
    add(workspace, products(1))
    workspace.settings_path.write_text(f"[defaults]\n{setting}")
    assert "that needs the HTML" in str(workspace.reprocess())
    assert add(workspace, products(1)).replaced == 1


def test_a_record_redone_for_its_context_still_awaits_reprocessing(workspace):
    workspace.settings_path.write_text("[defaults]\nkeep_personal_data = true")
    add(workspace, [product(1, seller={"@type": "Person", "name": "Kim Okafor"})])
    workspace.settings_path.write_text("")
    add(workspace, [response(1, "js", MONDAY)])
    assert workspace.reprocess().needs_html == {}
    assert "Okafor" not in stored_text(workspace)


def test_values_that_outlived_their_blocks_lose_their_personal_data_too(workspace):
    workspace.settings_path.write_text("[defaults]\nkeep_personal_data = true")
    add(workspace, [product(1, brand={"@type": "Person", "name": "Kim Okafor"}, category="call +44 20 7946 0000")])
    expire(workspace)
    workspace.settings_path.write_text("")
    workspace.reprocess()
    assert "Okafor" not in stored_text(workspace) and "7946" not in stored_text(workspace)


def test_forgetting_a_host_takes_its_acknowledgements_and_names_the_decisions(workspace):
    hosts = ("shop.example", "other.example")
    add(workspace, [product(number, host=host) for number in (1, 2) for host in hosts])
    add_acknowledgements(workspace.path, [Acknowledgement(host, "failed", "2026-W10", "Known", {}) for host in hosts])
    (workspace.path / "decisions.csv").write_text("host,decision,answer\nshop.example,currency,EUR\n")
    assert workspace.forget(product(1).url).acknowledgements == 0
    told = str(workspace.forget("www.shop.example"))
    assert ("Removed 1 acknowledged alert" in told, "decisions.csv" in told) == (True, True)
    assert list(workspace.acknowledgements().host) == ["other.example"]


def test_forgetting_a_home_page_says_how_to_forget_its_site(workspace):
    add(workspace, [replace(product(1), url="https://shop.example/"), product(2)])
    assert "give its host alone" in str(workspace.forget("https://shop.example"))


def test_an_international_host_is_one_host_however_it_is_spelt(workspace):
    add(workspace, [product(1, host="müller.example"), product(2, host="xn--mller-kva.example")])
    assert workspace.forget("Müller.example").pages == 2


def test_a_password_in_a_url_is_not_stored(workspace):
    add(workspace, [product(1, host="kim:hunter2@shop.example")])
    assert "hunter2" not in stored_text(workspace)


def test_variants_have_their_pages_description_and_it_is_stored_once(workspace):
    workspace.settings_path.write_text('[defaults]\ngrain = "variant"')
    offers = [{"@type": "Offer", "sku": size, "price": 5, "priceCurrency": "EUR"} for size in "SML"]
    add(workspace, [product(1, offers=offers, description="Glazed " * 40 + "by hand")])
    assert rows(workspace, "SELECT count(*) FROM records WHERE description LIKE '%by hand'") == [(3,)]
    assert "by hand" not in str(rows(workspace, "SELECT variants FROM stored.records"))


def test_a_currency_restates_history_whose_blocks_have_expired(workspace):
    add(workspace, products(2, currency=None))
    expire(workspace)
    workspace.settings_path.write_text('[defaults]\ncurrency = "CHF"')
    assert "For 2 of them the raw blocks have expired" in str(workspace.reprocess())
    assert rows(workspace, "SELECT price_minor, currency FROM records ORDER BY 1") == [(2050, "CHF"), (2150, "CHF")]


def test_a_new_selector_needs_the_html_until_it_is_ingested_again(workspace):
    add(workspace, products(2))
    workspace.settings_path.write_text('[defaults]\nselectors.mpn = ".code"')
    for _ in range(2):
        assert "Could not apply a configured selector to 2 pages of shop.example" in str(workspace.reprocess())
    assert add(workspace, products(2)).replaced == 2
    assert rows(workspace, "SELECT mpn FROM records ORDER BY 1") == [("K077",), ("K177",)]
    workspace.settings_path.write_text("")
    assert workspace.reprocess().needs_html == {}
    assert rows(workspace, "SELECT count(mpn) FROM records") == [(0,)]


def test_another_entity_type_reaches_as_far_as_the_blocks(workspace):
    add(workspace, [product(1, **EVENT)])
    expire(workspace)
    add(workspace, [product(2, **EVENT)])
    workspace.settings_path.write_text('[defaults]\nentity = "Event"')
    assert workspace.reprocess().needs_html == {"entity": {"shop.example": 1}}
    assert rows(workspace, "SELECT title FROM records WHERE entity_type = 'Event'") == [("Mug 2",)]


@pytest.mark.parametrize("blocks_expired", [False, True])
def test_personal_data_goes_once_a_site_stops_asking_for_it(workspace, blocks_expired):
    workspace.settings_path.write_text('[defaults]\nentity = "Event"\nkeep_personal_data = true')
    add(workspace, [product(1, description="Write to kim@shop.example", **EVENT)])
    if blocks_expired:
        expire(workspace)
    assert "Okafor" in stored_text(workspace)
    workspace.settings_path.write_text('[defaults]\nentity = "Event"')
    workspace.reprocess()
    assert "Okafor" not in stored_text(workspace)
    assert "kim@" not in stored_text(workspace)
    assert rows(workspace, "SELECT count(*) FROM blocks") == [(0 if blocks_expired else 1,)]


def test_an_interrupted_reprocess_changes_nothing(workspace, monkeypatch):
    add(workspace, [product(1, week) for week in range(2)])
    before = contents(workspace)
    workspace.settings_path.write_text('[defaults]\ngrain = "variant"')
    monkeypatch.setattr(reprocess, "update_context", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        workspace.reprocess()
    assert contents(workspace) == before


@pytest.mark.parametrize("table", ["records", "evidence", "selectors", "superseded", "blocks"])
def test_repair_loses_only_what_it_says(workspace, table):
    pages = [*products(3), product(1, at=MONDAY + timedelta(days=1)), *products(2, 1, markup=False)]
    add(workspace, pages)
    before = contents(workspace)
    damaged = min((workspace.store.path / table).iterdir())
    damaged.write_bytes(b"lost")
    with pytest.raises(StoreError, match="--repair"):
        workspace.reprocess()
    summary = reprocess.reprocess(workspace.settings, workspace.path, repair=True)
    assert damaged.name in str(summary)
    assert add(workspace, pages).added == summary.lost == (4 if table == "evidence" else 0)
    assert contents(workspace) == (before if table != "blocks" else [*before[:2], [], before[3]])


def test_blocks_expire_by_when_they_were_stored_and_records_stay(workspace):
    add(workspace, [product(1, slogan="older-slogan")])
    age(workspace, 29)
    add(workspace, [product(2, slogan="newer-slogan")])
    assert workspace.prune().blocks == 0
    age(workspace, 2)
    assert workspace.prune().blocks == 1
    assert "older-slogan" not in stored_text(workspace)
    assert "newer-slogan" in stored_text(workspace)
    keys = rows(workspace, "SELECT page_key FROM records ORDER BY title")
    assert [len(workspace.store.evidence(key).blocks) for (key,) in keys] == [0, 1]


def test_no_retention_stores_no_blocks(workspace):
    workspace.settings_path.write_text("[store]\nretention_days = 0")
    add(workspace, [product(1, slogan="a-slogan")])
    assert "a-slogan" not in stored_text(workspace)


def test_archives_and_caches_expire_and_other_files_do_not(workspace):
    long_ago = (datetime.now(UTC) - timedelta(days=31)).timestamp()
    for name in ("archives/old.warc.gz", "archives/new.warc.gz", "archives/.lock", "cache/llm/old.json", "old.html"):
        path = workspace.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.utime(path, None if "new" in name else (long_ago, long_ago))
    assert "1 archive file and 1 cached file older than 30 days" in str(workspace.prune())
    assert {path.name for path in workspace.path.rglob("*") if path.is_file()} == {"new.warc.gz", ".lock", "old.html"}


def test_pruning_does_not_wait_for_a_writer_or_touch_its_work(workspace):
    add(workspace, products(1))
    age(workspace, 31)
    with transaction(workspace.store.path) as change:
        assert workspace.prune().postponed
        assert (change.store / change.staging.folder).is_dir()
    assert workspace.prune().blocks == 1


def test_a_second_command_can_begin_during_the_first_ingest(workspace):
    with transaction(workspace.store.path):
        assert str(workspace.prune()) == "Nothing is older than 30 days."


def test_forgetting_a_host_removes_its_bytes_and_lists_the_reports(workspace):
    add(workspace, [*products(3), *products(3, 1), *products(3, 1, host="myshop.example")])
    leftover = workspace.store.path / ".staging" / "killed" / "part"
    leftover.parent.mkdir(parents=True)
    leftover.write_text("//shop.example")
    (workspace.path / "reports").mkdir()
    for host in ("shop", "myshop"):
        (workspace.path / "reports" / f"{host}.html").write_text(f"<td>{host}.example</td>")
    summary = workspace.forget("WWW.Shop.example")
    assert (summary.pages, [path.name for path in summary.reports]) == (6, ["shop.html"])
    assert "shop.example" not in stored_text(workspace).replace("myshop.example", "")
    assert {file.week for file in read_manifest(workspace.store.path)} == {"2026-W11"}


@pytest.mark.parametrize("start", ["https://", "http://www.", ""])
def test_forgetting_a_url_takes_its_responses_and_nothing_else(workspace, start):
    add(workspace, [product(1), product(1, 1), response(1, "js", MONDAY), product(11), replace(product(2), url=None)])
    assert workspace.forget(f"{start}shop.example/products/mug-1/?utm_source=x").pages == 3
    assert rows(workspace, "SELECT title FROM records ORDER BY 1") == [("Mug 11",), ("Mug 2",)]
    assert "S-1" not in stored_text(workspace)


def test_a_home_pages_url_does_not_erase_its_site(workspace):
    add(workspace, products(1))
    assert "give its host alone" in str(workspace.forget("https://shop.example/"))
    assert rows(workspace, "SELECT count(*) FROM pages") == [(1,)]


@pytest.mark.parametrize("target", ["", "*", "http://[x", "two words"])
def test_forget_refuses_what_names_nothing(workspace, target):
    with pytest.raises(UsageError):
        workspace.forget(target)


def test_upkeep_in_the_wrong_folder_says_so_and_makes_nothing(workspace):
    for command in (workspace.reprocess, lambda: workspace.forget("shop.example")):
        with pytest.raises(StoreError, match="no store"):
            command()
    assert not any(workspace.path.iterdir())
