"""Pages as format 1 held them: under a redirect's end, with secrets, or dated by a product's name."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.corpus.samples import WHEN, cached_response, folder_of, product_page, single_file, warc_record, written
from tests.model.test_url_secrets import SECRET, stored_text
from workbench import Workspace
from workbench.extraction.pipeline import gather
from workbench.ingestion.matches import Content
from workbench.ingestion.rows import RowWriter
from workbench.model.evidence import Block
from workbench.model.page import Page
from workbench.settings import Settings
from workbench.store.schema import StoredPage
from workbench.store.transaction import transaction

pytestmark = pytest.mark.slow

MUG = "https://shop.example/p/mug"
PRIVATE = f"{MUG}?access_token=s3cr3t&email=jo%40mail.example"
BODY = product_page(1, f"<link rel=canonical href={MUG}>")


def holding(folder, url, time, body=BODY):
    page = Page(body.encode(), time, url)
    [evidence] = gather(page, Settings())
    evidence.url, evidence.own_urls = url, [url]
    evidence.blocks.append(Block("json-ld", 2, text=f'{{"@type": "WebPage", "url": "{url}"}}'))
    key = Content.of(page, url)._replace(url_key=url).key(time)
    stored, rows = (
        StoredPage(key, url, url, datetime.now(UTC), False, "old", {}, "old", evidence),
        RowWriter(Settings()),
    )
    rows.add_records(stored, {})
    rows.add_evidence(stored)
    rows.add_blocks(stored)
    with transaction(folder / "store") as change:
        change.add(rows.write(change.staging))
    return Workspace(folder)


def test_restating_takes_the_secrets_out(tmp_path):
    workspace = holding(tmp_path, PRIVATE, WHEN)
    assert SECRET.search(stored_text(tmp_path))
    workspace.reprocess()
    assert not SECRET.search(stored_text(tmp_path))
    assert workspace.sql("SELECT url_key, canonical_url, price FROM pages").values.tolist() == [[MUG, MUG, 11.5]]


@pytest.mark.parametrize(
    ("url", "time", "name", "content", "asked"),
    [
        (PRIVATE, WHEN, "a.warc", warc_record(PRIVATE, BODY), MUG),
        (MUG, WHEN, "a.warc", warc_record(f"{MUG}-1", "", 301, {"Location": MUG}) + warc_record(MUG, BODY), f"{MUG}-1"),
        (MUG, datetime(2062, 1, 30, tzinfo=UTC), "mug-2062-W5.html", BODY, MUG),
    ],
    ids=["secrets", "redirect", "name"],
)
def test_ingesting_again_replaces_the_page(tmp_path, url, time, name, content, asked):
    workspace, source = holding(tmp_path, url, time), written(tmp_path / name, content)
    first, second = workspace.ingest(source, workers=1), workspace.ingest(source, workers=1)
    assert (first.added, first.replaced, second.unchanged) == (0, 1, 1)
    assert list(workspace.sql("SELECT source_url FROM pages WHERE week < '2062'")["source_url"]) == [asked]


def test_a_page_dated_by_its_name_stays_in_its_week(tmp_path):
    page = written(tmp_path / "mug-2026-W10.html", BODY)
    workspace = holding(tmp_path, MUG, datetime(2026, 3, 2, tzinfo=UTC))
    for time in (None, None, "2026-W20"):
        workspace.ingest(page, fetched_at=time, workers=1)
        assert list(workspace.sql("SELECT week FROM pages")["week"]) == ["2026-W10"]


def test_no_query_or_export_shows_a_secret(tmp_path, cli):
    for name, *arguments in (("sql", "SELECT source_url FROM records"), ("export", tmp_path / "out.csv")):
        (tmp_path / name).mkdir()
        shown = cli(name, *arguments, "-w", holding(tmp_path / name, PRIVATE, WHEN).path).stdout
        shown = shown if name == "sql" else arguments[0].read_text()
        assert MUG in shown and not SECRET.search(shown)


def test_a_page_known_by_a_canonical_link_with_secrets_is_replaced(tmp_path):
    body = product_page(1, f'<link rel=canonical href="{PRIVATE.replace("&", "&amp;")}">')
    workspace = holding(tmp_path, PRIVATE, WHEN, body)
    summary = workspace.ingest(written(tmp_path / "a.html", body), fetched_at=WHEN, workers=1)
    assert (summary.added, summary.replaced) == (0, 1)


@pytest.mark.parametrize(("days", "pages"), [(0, 1), (7, 2)])
@pytest.mark.parametrize("files", [{"mug.html": single_file(MUG, BODY)}, cached_response(MUG, BODY)])
def test_a_file_that_was_read_without_its_notes_gives_way_unless_it_was_saved_again(tmp_path, files, days, pages):
    [(name, body)] = [(name, body) for name, body in files.items() if BODY in body]
    copied = WHEN + timedelta(days=30)
    workspace, folder = holding(tmp_path, MUG, copied, body), folder_of(tmp_path / "saved", files)
    os.utime(folder / name, ((copied + timedelta(days=days)).timestamp(),) * 2)
    workspace.ingest(folder, workers=1)
    assert workspace.sql("SELECT min(fetched_at), count(*) FROM pages").values.tolist() == [[WHEN, pages]]
