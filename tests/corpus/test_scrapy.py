import gzip
import re
import subprocess
import sys
from datetime import timedelta
from email.utils import format_datetime
from pathlib import Path

import brotlicffi
import pytest
from scrapy import Request
from scrapy.http import HtmlResponse

from tests.corpus.samples import WHEN, cached_response, folder_of, pages_in, product_page, read, url_of, written, zipped
from tests.fetch.shops import Answer, redirect
from tests.ingestion.shops import rows
from workbench import Workspace

BODY = product_page(1).encode()
SOURCES = Path(__file__).parents[2] / "docs" / "sources.md"
CRAWL = """
from scrapy.crawler import CrawlerProcess
process = CrawlerProcess({{"HTTPCACHE_ENABLED": True, "HTTPCACHE_GZIP": {is_gzipped}, "RETRY_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False, "HTTPPROXY_ENABLED": False, "LOG_LEVEL": "ERROR"}})
process.crawl(ShopSpider, start_urls={urls})
process.start()
"""


@pytest.mark.slow
@pytest.mark.parametrize("is_gzipped", [False, True])
def test_the_cache_and_the_responses_of_the_spider_in_the_docs(tmp_path, shop, is_gzipped):
    shop.routes = {
        "/1": BODY,
        "/2": Answer(gzip.compress(BODY), headers={"Content-Encoding": "gzip"}),
        "/3": Answer(brotlicffi.compress(BODY), headers={"Content-Encoding": "br"}),
        "/4": Answer(product_page(1).encode("latin-1"), headers={"Content-Type": "text/html; charset=latin-1"}),
        "/5": redirect("/new"),
        "/new": BODY,
        "/6": Answer("Busy", 503),
        "/logo": Answer(b"\x89PNG", headers={"Content-Type": "image/png"}),
    }
    urls = [shop.url + path for path in shop.routes if path != "/new"]
    spider = re.search(r"```python\n(import scrapy\n.*?)```", SOURCES.read_text("utf-8"), re.DOTALL)[1]
    script = written(tmp_path / "crawl.py", spider + CRAWL.format(is_gzipped=is_gzipped, urls=urls))
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)

    expected = [(url, "ok", "Café mug 1", 1150) for url in urls[:5]] + [(urls[5], "failed", None, None)]
    cached = Workspace(tmp_path).records(tmp_path / ".scrapy" / "httpcache")
    assert sorted((each.source_url, each.status, each.title, each.price_minor) for each in cached) == expected
    fed = rows(Workspace(tmp_path / "shops"), "SELECT source_url, status, title, price_minor FROM pages ORDER BY 1")
    assert fed == expected

    shops, times = Workspace(tmp_path / "shops"), "SELECT source_url, fetched_at FROM stored.records ORDER BY 1"
    first = rows(shops, times)
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)
    assert rows(shops, times) == first
    assert (shops.ingest(tmp_path / ".scrapy" / "httpcache", workers=1).added, rows(shops, times)) == (0, first)


@pytest.mark.slow
@pytest.mark.parametrize("given", [None, "2026-01-05"])
def test_a_cache_entry_is_the_fetch_that_made_it_and_a_later_one_is_another(tmp_path, given):
    workspace, headers = Workspace(tmp_path / "shops"), {"Date": format_datetime(WHEN)}
    live = HtmlResponse(url_of(1), headers=headers, body=BODY, request=Request(url_of(1), meta={"lot": 7}))
    workspace.ingest([live], fetched_at=given, workers=1)
    folder_of(tmp_path / "first", cached_response(url_of(1), BODY, headers=headers, seconds=0.7))
    assert workspace.ingest(tmp_path / "first", fetched_at=given, workers=1).added == 0
    assert rows(workspace, "SELECT extra['lot'] FROM stored.records") == [("7",)]
    headers = {"Date": format_datetime(WHEN + timedelta(hours=1))}
    folder_of(tmp_path / "later", cached_response(url_of(1), BODY, headers=headers, seconds=3600.7))
    assert workspace.ingest(tmp_path / "later", workers=1).added == 1


def test_a_cache_in_a_folder_or_an_archive(tmp_path):
    files = cached_response(url_of(1), BODY) | cached_response(url_of(2), "Busy", 503) | {"loose.html": BODY}
    for source in (folder_of(tmp_path / "httpcache", files), written(tmp_path / "a.zip", zipped(files))):
        loose, *cached = read(source)
        assert loose.url is None
        assert sorted((page.url, page.status, page.fetched_at, page.body) for page in cached) == [
            (url_of(1), 200, WHEN, BODY),
            (url_of(2), 503, WHEN, b"Busy"),
        ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("meta", "{'url': 'https://shop.exam", "meta: damaged"),
        ("meta", "dict(url='https://shop.example/')", "meta: damaged"),
        ("meta", None, "meta: no such file"),
        ("response_headers", None, "response_headers: no such file"),
        ("response_body", None, "response_body: no such file"),
        ("response_body", BODY[:-9], "response_body: cut off"),
        ("response_body", gzip.compress(BODY)[:-9], "response_body: cut off"),
    ],
)
def test_a_damaged_response_names_its_cause_and_costs_only_itself(tmp_path, name, content, cause):
    folder_of(tmp_path / "a", cached_response(url_of(1), BODY, headers={"Content-Length": len(BODY)}))
    folder_of(tmp_path / "b", cached_response(url_of(2), BODY))
    [path] = (tmp_path / "a").rglob(name)
    written(path, content) if content else path.unlink()
    damaged, sound = pages_in(tmp_path)
    assert (cause in damaged.failure, damaged.body, sound.body) == (True, b"", BODY)
