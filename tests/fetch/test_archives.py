import gzip
import json
import os
import signal
import subprocess
import sys
import threading
from datetime import timedelta

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.corpus.samples import pages_in, product_page, written
from tests.fetch.shops import Answer, redirect
from workbench import Workspace
from workbench.errors import StoreError
from workbench.fetch import fetch, network
from workbench.fetch.archive import erase_from_archives, sole_writer
from workbench.settings import Settings

QUICK = Settings(fetch={"delay_seconds": 0})


def test_the_archive_is_standard_warc_with_the_body_as_sent(shop, run_fetch):
    sent = gzip.compress(product_page(1).encode())
    shop.routes = {"/old": redirect("/é"), "/%C3%A9": Answer(sent, headers={"Content-Encoding": "gzip", "X": "é"})}
    summary, [_, page] = run_fetch(f"{shop.url}/old")
    with summary.archives[0].open("rb") as stream:
        records = [
            (record.rec_type, record.raw_stream.read(), record.digest_checker.passed)
            for record in ArchiveIterator(stream, check_digests="raise")
        ]
    assert [kind for kind, _, _ in records] == ["warcinfo", "request", "response", "request", "response"]
    assert records[-1] == ("response", sent, True)
    assert page.body.decode() == product_page(1)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_fetch_resumes_and_ingests_everything(shop, cli, tmp_path, stop):
    urls, reached, stopped = shop.stock(5), threading.Event(), threading.Event()
    shop.routes["/products/mug-3"] = lambda _: (reached.set(), stopped.wait(60), product_page(3))[-1]
    written(tmp_path / "workbench.toml", "[fetch]\ndelay_seconds = 0.2")
    command = [sys.executable, "-m", "workbench", "fetch", *urls]
    # A suite that runs as a shell's background job would pass on that SIGINT is ignored.
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert reached.wait(60)
        process.send_signal(stop)
        stopped.set()
    assert process.returncode != 0
    shop.log.clear()

    result = cli("fetch", *urls, cwd=tmp_path)
    assert "kept from an interrupted run" in result.stdout, result.stderr
    assert "30 days" in result.stdout
    assert set(shop.paths) <= {"/products/mug-3", "/products/mug-4"}
    assert sorted(Workspace(tmp_path).sql("SELECT source_url FROM pages WHERE status = 'ok'").source_url) == urls

    shop.log.clear()
    assert len(Workspace(tmp_path).fetch(*urls)[0].archives) == 1
    assert len(shop.paths) == 5


def test_a_torn_record_is_dropped_and_fetched_again(shop, tmp_path):
    urls = shop.stock(3)
    [archive] = fetch(urls, QUICK, tmp_path).archives
    archive.write_bytes(archive.read_bytes()[:-40])
    shop.log.clear()
    summary = fetch(urls, QUICK, tmp_path)
    assert shop.paths == ["/products/mug-2"]
    assert [(page.url, page.failure) for page in pages_in(*summary.archives)] == [(url, None) for url in urls]


def test_last_weeks_interrupted_run_is_ingested_but_not_resumed(shop, tmp_path, monkeypatch):
    urls = shop.stock(2)
    fetch(urls, QUICK, tmp_path)
    later = network.now() + timedelta(weeks=1)
    monkeypatch.setattr(network, "now", lambda: later)
    summary = fetch(urls, QUICK, tmp_path)
    assert (len(summary.archives), summary.fetched, summary.resumed) == (2, 2, 0)


def test_a_second_fetch_in_one_workspace_is_refused(shop, tmp_path):
    with sole_writer(tmp_path), pytest.raises(StoreError, match="a fetch is running"):
        fetch(shop.stock(1), QUICK, tmp_path)
    assert shop.log == []


def test_erasing_takes_all_that_came_with_a_url_and_keeps_the_expiry(shop, run_fetch):
    urls = shop.stock(2, '<meta name="shopify-digital-wallet">')
    shop.routes |= {"/old": redirect(urls[0]), "/products/mug-0.json": '{"product": {}}'}
    [archive] = run_fetch(f"{shop.url}/old", urls[1])[0].archives
    os.utime(archive, (1_700_000_000, 1_700_000_000))

    assert erase_from_archives(archive.parent, lambda url: url == urls[0]) == 1
    assert b"mug-0" not in gzip.decompress(archive.read_bytes())
    assert [page.url for page in pages_in(archive)] == [urls[1]]
    assert archive.stat().st_mtime == 1_700_000_000

    archive.with_name(f".draft-killed-{archive.name}").write_bytes(archive.read_bytes()[:-9])
    assert erase_from_archives(archive.parent, lambda url: True) == 1
    assert list(archive.parent.glob("*warc*")) == []


def archived(workspace):
    return b"".join(gzip.decompress(path.read_bytes()) for path in workspace.path.glob("archives/*.warc.gz"))


@pytest.mark.slow
def test_forgetting_a_product_erases_every_response_that_holds_it(shop, tmp_path):
    mug, cup = ({"handle": name, "title": name, "variants": [{"id": 1, "price": "9.00"}]} for name in ("mug", "cup"))
    bodies = {"/products.json": {"products": [cup, mug]}, "/products/mug.js": mug, "/products/cup.js": cup}
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    shop.routes = {
        path: Answer(gzip.compress(json.dumps(body).encode()), 200, headers) for path, body in bodies.items()
    }
    written(tmp_path / "workbench.toml", "[fetch]\ndelay_seconds = 0")
    workspace = Workspace(tmp_path)
    [archive] = workspace.fetch(*(shop.url + path for path in bodies))[0].archives
    assert workspace.forget(f"{shop.url}/products/mug").archived == 2
    assert [page.url for page in pages_in(archive)] == [f"{shop.url}/products/cup.js"]
    assert list(workspace.sql("SELECT title FROM pages").title) == ["cup", "cup"]


@pytest.mark.slow
def test_a_gated_page_leaves_its_record_and_no_content(shop, tmp_path):
    urls = shop.stock(1)
    markup = {"@context": "https://schema.org", "@type": "Product", "name": "Report", "isAccessibleForFree": False}
    shop.routes["/paid"] = f'<html><script type="application/ld+json">{json.dumps(markup)}</script><p>For members'
    written(tmp_path / "workbench.toml", "[fetch]\ndelay_seconds = 0")
    workspace = Workspace(tmp_path)
    workspace.fetch(f"{shop.url}/paid", *urls)
    assert list(workspace.sql("SELECT status FROM pages ORDER BY 1").status) == ["gated", "ok"]
    assert b"For members" not in archived(workspace)
    assert product_page(0).encode() in archived(workspace)


@pytest.mark.slow
def test_with_no_retention_a_fetch_is_ingested_before_its_archive_expires(shop, tmp_path):
    written(tmp_path / "workbench.toml", "[fetch]\ndelay_seconds = 0\n[store]\nretention_days = 0")
    workspace = Workspace(tmp_path)
    assert workspace.fetch(*shop.stock(2))[1].added == 2
    workspace.prune()
    assert archived(workspace) == b""
