import gzip
import json

import pytest

from tests.corpus.samples import product_page, written
from tests.fetch.shops import Answer, redirect, sitemap, sitemap_index
from workbench.errors import SourceError, UsageError
from workbench.fetch import sample_pages
from workbench.fetch.sitemaps import Sampler, read_sitemap
from workbench.fetch.targets import plan_jobs
from workbench.settings import Settings

URLS = ["https://shop.example/p/1", "https://shop.example/p/2?size=s,m"]
LISTS = {
    "plain.txt": "\n".join(URLS),
    "windows.txt": "\r\n".join(URLS).encode("utf-16"),
    "untidy.txt": f"\ufeffMy URLs\n\n# mugs\n  {URLS[0]}  # blue\n\n{URLS[1]}\n{URLS[0]}#again\n",
    "no-scheme": "\n".join(URLS).replace("https://", ""),
    "column.csv": f'URL\n{URLS[0]}\n"{URLS[1]}"\n',
    "export.csv": f"Week 10\nName;Product URL\nMug;{URLS[0]}\n;\nCup;{URLS[1]}\n",
    "headless.csv": f'Mug,{URLS[0]}\nCup,"{URLS[1]}"\n',
    "rows.jsonl": "\n".join(json.dumps({"link": url}) for url in URLS),
    "array.json": json.dumps(URLS),
    "saved.xml.gz": gzip.compress(sitemap(URLS).encode()),
}


@pytest.mark.parametrize("name", LISTS)
def test_lists_as_people_save_them(tmp_path, name):
    [job] = plan_jobs([written(tmp_path / name, LISTS[name])], Settings())
    assert (list(map(str, job.pages.values())), job.homes) == (URLS, [])


@pytest.mark.parametrize("line", ["ftp://shop.example/1", "a mug", f"{URLS[0]} {URLS[1]}"])
def test_a_bad_line_in_a_list_is_named(tmp_path, line):
    with pytest.raises(SourceError, match=r"urls\.txt, line 2: "):
        plan_jobs([written(tmp_path / "urls.txt", f"{URLS[0]}\n{line}\n")], Settings())


@pytest.mark.parametrize(
    ("targets", "error", "message"),
    [
        (["missing.txt"], SourceError, "missing.txt: no such file"),
        (["urls.xlsx"], SourceError, "save the sheet as CSV"),
        (["file:///a"], UsageError, "not an http or https URL"),
        ([], UsageError, "nothing to fetch"),
    ],
)
def test_targets_that_make_no_sense(targets, error, message):
    with pytest.raises(error, match=message):
        plan_jobs(targets, Settings())


def test_with_no_target_it_takes_the_sites_of_the_settings():
    sites = {"a.example": {}, "b.example": {"start_urls": ["https://b.example/map.xml", "https://b.example/p/1"]}}
    first, second = plan_jobs([], Settings(sites=sites))
    assert first.homes == ["https://a.example/"]
    assert (second.sitemaps, list(second.pages)) == (["https://b.example/map.xml"], ["https://b.example/p/1"])


@pytest.mark.parametrize(
    "body",
    [
        f"\n\n{sitemap(URLS)}".encode("utf-8-sig"),
        sitemap(URLS).encode("utf-16"),
        sitemap(f"\n <![CDATA[{url}]]>\n" for url in URLS).encode(),
        sitemap(URLS).replace("<url>", "<url><!-- <loc>https://old.example</loc> -->").encode(),
        sitemap(URLS).replace("<", "<s:").replace("<s:/", "</s:").encode(),
        "\r\n".join(URLS).encode(),
    ],
)
def test_sitemaps_as_sites_write_them(body):
    assert list(read_sitemap(body).urls) == URLS


def rss(urls):
    items = "".join(f"<item><title>A & B</title><link>{url}</link><guid>1</guid></item>" for url in urls)
    own = '<atom:link href="https://shop.example/feed" rel="self"/><link>https://shop.example/</link>'
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{own}{items}</channel></rss>'


def atom(urls, link='<link href="{}"/>'):
    entries = "".join(f'<entry><link rel="enclosure" href="/a.jpg"/>{link.format(url)}</entry>' for url in urls)
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><link href="https://shop.example/"/>{entries}</feed>'


@pytest.mark.parametrize(
    "feed",
    [
        rss(URLS),
        rss(f"<![CDATA[{url}]]>" for url in URLS).replace("link>", "g:link>"),
        atom(URLS),
        atom(URLS, "<link type='text/html' href='{}' rel='alternate'/>"),
    ],
)
def test_a_feed_is_a_sitemap(feed):
    assert list(read_sitemap(feed.encode()).urls) == URLS
    with pytest.raises(EOFError):
        read_sitemap(feed[:-20].encode())


def test_a_feed_in_robots_is_sampled(shop, run_fetch):
    shop.routes |= {"/feed.xml": rss(shop.stock(3)), "/robots.txt": f"Sitemap: {shop.url}/feed.xml"}
    summary, _ = run_fetch(shop.url)
    assert (summary.fetched, summary.failed, shop.paths[0]) == (3, 0, "/feed.xml")


def test_sitemaps_are_found_through_robots_and_indexes(shop, run_fetch):
    urls = shop.stock(4)
    packed = Answer(gzip.compress(sitemap(urls[2:]).encode()), headers={"Content-Type": "application/gzip"})
    children = ["/products-1.xml", "/products-2.xml.gz", "/blog.xml", "/products-1.xml"]
    shop.routes |= {
        "/robots.txt": f"Sitemap: {shop.url}/index.xml",
        "/index.xml": sitemap_index(shop.url + path for path in children),
        "/products-1.xml": sitemap([shop.url, *urls[:2], "https://other.example/products/1", "ftp://a/products/1"]),
        "/products-2.xml.gz": packed,
    }
    summary, items = run_fetch(shop.url)
    assert shop.paths[:3] == ["/index.xml", "/products-1.xml", "/products-2.xml.gz"]
    assert sorted(shop.url + path for path in shop.paths[3:]) == urls
    assert [item.reason for item in items[:2]] == ["sitemap entry on another host", "not an http or https URL"]
    assert summary.fetched == 4


def test_the_pattern_and_the_sample(shop, run_fetch):
    shop.stock(30)
    site = {"start_urls": shop.url, "product_url_pattern": r"mug-1\d", "sample": 4}
    summary, pages = run_fetch(tables={"sites": {shop.host: site}})
    assert [page.url[:-1] for page in pages] == [f"{shop.url}/products/mug-1"] * 4
    assert "26 listed but outside the pattern or the sample" in str(summary)
    _, pages = run_fetch(f"{shop.url}/sitemap.xml", pattern="mug-2$", tables={"sites": {shop.host: site}})
    assert [page.url for page in pages] == [f"{shop.url}/products/mug-2"]


def test_a_list_is_sampled_only_on_request(shop, run_fetch):
    urls = shop.stock(5)
    assert run_fetch(*urls, tables={"defaults": {"sample": 2}})[0].fetched == 5
    assert run_fetch(*urls, sample=2)[0].fetched == 2


def chosen(urls):
    sampler = Sampler(20)
    for url in urls:
        sampler.add(url, None)
    return {url.rpartition("/")[2] for url, _ in sampler.chosen()}


def test_the_sample_survives_reordering_respelling_and_new_products():
    urls = [f"https://shop.example/p/{n}" for n in range(500)]
    before = chosen(urls)
    assert chosen(url.replace("https://", "http://www.") for url in reversed(urls)) == before
    after = chosen([*urls, *(f"https://shop.example/p/new{n}" for n in range(50))])
    assert len(after) == 20
    assert all(name.startswith("new") for name in after - before)


def test_a_redirect_does_not_change_the_sample(shop, run_fetch):
    shop.stock(20)
    _, before = run_fetch(shop.url, sample=3)
    shop.routes |= {before[0].url.removeprefix(shop.url): redirect("/moved"), "/moved": product_page(1)}
    _, after = run_fetch(shop.url, sample=3)
    assert [item.url for item in after] == [before[0].url, *(item.url for item in before)]
    assert after[1].final_url == f"{shop.url}/moved"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(Answer(status=403), "HTTP 403"), ("<html>Hello", "not a sitemap"), (sitemap(URLS)[:-20], "cut off")],
)
def test_a_site_whose_sitemap_cannot_be_read_is_a_failed_page(shop, run_fetch, answer, cause):
    shop.routes["/sitemap.xml"] = answer
    _, [_, page] = run_fetch(shop.url)
    assert page.url == f"{shop.url}/"
    assert cause in page.failure


def test_shopify_json_is_asked_of_shopify_alone_and_not_for_ever(open_shop, run_fetch):
    shopify, other = open_shop(), open_shop()
    urls = shopify.stock(5, '<meta name="shopify-digital-wallet">')
    shopify.routes |= {f"/products/mug-{n}.js": '{"handle": "mug"}' for n in range(5)}
    summary, _ = run_fetch(*urls, *other.stock(1))
    assert [path.partition(".")[2] for path in shopify.paths] == ["", "json", "js"] * 3 + ["", "js"] * 2
    assert (other.paths, summary.product_json, summary.failed) == (["/products/mug-0"], 5, 0)


def test_a_sample_for_exploring_is_small_and_is_not_stored(shop, tmp_path):
    shop.stock(30)
    sample = sample_pages([shop.url], Settings(fetch={"delay_seconds": 0}), tmp_path)
    assert [page.status for page in sample.pages] == [200] * 8
    assert list(tmp_path.iterdir()) == []
