import gzip
import plistlib
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from urllib.parse import quote

import pytest

from tests.corpus import samples
from tests.corpus.samples import WHEN, folder_of, json_lines, mhtml, pages_in, read, saved_from, web_archive, written
from tests.fetch.shops import Answer, redirect
from workbench import Workspace
from workbench.model import limits

URL, PAGE = samples.url_of(1), samples.product_page(1)


def as_mail(url, html):
    """As the `email` package writes it: the page is not the first part, and its URL is folded."""
    message = EmailMessage()
    message["Date"] = format_datetime(WHEN)
    message.add_related("<p>A frame", subtype="html", cid="<frame>")
    message.add_related(html, subtype="html", charset="latin-1", cid="<root>", headers=[f"Content-Location: {url}"])
    message.set_param("start", "<root>")
    return message.as_bytes().replace(b"example/p", b"example\n /p")


def self_extracting(url, html):
    return (
        b"<!DOCTYPE html><html data-sfz><!--" + samples.zipped({"index.html": samples.single_file(url, html)}) + b"-->"
    )


SAVED_AS = {
    "mug.mhtml": mhtml,
    "base64.mht": lambda url, html: mhtml(url, html, "base64"),
    "binary.mhtml.gz": lambda url, html: gzip.compress(mhtml(url, html, "binary")),
    "unix.mhtml": lambda url, html: mhtml(url, html).replace(b"\r\n", b"\n"),
    "padded.mhtml": lambda url, html: mhtml(url, html).replace(b"\n", b"  \n").replace(b"\r  ", b"  \r"),
    "marked.mhtml": lambda url, html: b"\xef\xbb\xbf\r\n" + mhtml(url, html),
    "utf16.mhtml": lambda url, html: mhtml(url, html).decode().encode("utf-16"),
    "mail.mht": as_mail,
    "misnamed.html": mhtml,
    "no-suffix": mhtml,
    "mug.webarchive": web_archive,
    "legacy.webarchive": lambda url, html: web_archive(
        url, html.encode("cp1252"), WebResourceTextEncodingName="cp1252"
    ),
    "xml.webarchive": lambda url, html: web_archive(url, html, plistlib.FMT_XML),
    "safari": web_archive,
    "single.html": samples.single_file,
    "mac.html": lambda url, html: samples.single_file(url, html).replace("\n", "\r"),
    "single.zip.html": self_extracting,
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_it_gives_the_record_of_the_plain_page(tmp_path, name):
    workspace, path = Workspace(tmp_path), written(tmp_path / "saved" / name, SAVED_AS[name](URL, PAGE))
    [expected] = workspace.records(written(tmp_path / "plain.html", PAGE), url=URL, fetched_at=WHEN)
    assert expected.title == "Café mug 1"
    for source in (path, path.parent, written(tmp_path / "a.zip", samples.zipped({name: path.read_bytes()}))):
        assert list(workspace.records(source, url=samples.url_of(2), fetched_at="2026-01-01")) == [expected]


def test_a_manifest_outranks_the_file(tmp_path):
    rows = [{"url": samples.url_of(2), "file": "a.mhtml", "crawl": "x"} | more for more in ({"date": "2026-01-01"}, {})]
    pages = read(folder_of(tmp_path, {"a.mhtml": mhtml(URL, PAGE), "m.jsonl": json_lines(rows)}))
    assert [(page.url, page.fetched_at.month, page.body, page.extra) for page in pages] == [
        (samples.url_of(2), month, PAGE.encode(), {"crawl": "x"}) for month in (1, 3)
    ]


@pytest.mark.parametrize(
    ("written_url", "url"),
    [(URL, URL), (f"{URL}-%2Dblue?token=", f"{URL}--blue?token="), ("about:internet", None), ("file:///a.html", None)],
)
def test_the_saved_from_comment(tmp_path, written_url, url):
    path = written(tmp_path / "a.html", saved_from(written_url, PAGE))
    assert [(page.url, page.time_source) for page in read(path)] == [(url, "file")]
    assert read(path, url=samples.url_of(2))[0].url == samples.url_of(2)


def test_a_saved_image_is_not_taken_for_one_of_the_shops(tmp_path):
    product = (
        '<p itemscope itemtype="https://schema.org/Product"><b itemprop="name">Mug</b><img itemprop="image" src="{}">'
    )
    files = {"a.html": product.format("./a-Dateien/1.jpg"), "b.html": product.format("./img/1.jpg")}
    folder_of(tmp_path, {name: saved_from(URL, html) for name, html in files.items()})
    assert [record.image for record in Workspace(tmp_path).records(tmp_path)] == [None, samples.url_of("img/1.jpg")]


@pytest.mark.parametrize("suffix", ["_files", "-Dateien", "_fichiers", "_archivos", ".files", "_ファイル", "_файлы"])
def test_the_folder_of_assets_in_any_language(tmp_path, suffix):
    page = PAGE if suffix.isascii() else f'{PAGE}<iframe src="./my%20mug{quote(suffix)}/frame.html">'
    files = {"my mug.html": page, f"my mug{suffix}/frame.html": saved_from("https://ads.example/", "<p>")}
    for source in (folder_of(tmp_path / "saved", files), written(tmp_path / "a.zip", samples.zipped(files))):
        first, second = sorted(read(source), key=lambda item: type(item).__name__)
        assert (first.body, second.reason) == (page.encode(), "assets of a saved page")


@pytest.mark.parametrize("folder", ["Mug _ Bob's shop_files", "Tasse-Dateien", "Кружка_файлы"])
@pytest.mark.parametrize("spelt", [quote, "./{}".format], ids=["Firefox", "Chrome"])
def test_the_frames_of_a_page_that_was_renamed(tmp_path, folder, spelt):
    page = f'<meta charset="utf-8"><iframe title="a/b" src="{spelt(folder)}/frame.html"></iframe>'
    files = {"a.html": PAGE, "renamed.html": page, f"{folder}/frame.html": "<p>", "html_files/b.html": PAGE}
    for source in (folder_of(tmp_path / "saved", files), written(tmp_path / "a.zip", samples.zipped(files))):
        assert [one.origin.rpartition("/")[2] for one in pages_in(source)] == ["a.html", "b.html", "renamed.html"]


def test_a_folder_that_any_page_links_into_holds_pages(tmp_path):
    files = {"a.html": '<img src="shop_files/1.jpg">', "b.html": '<A href="shop_files/1.html">'}
    assert len(pages_in(folder_of(tmp_path, files | {"shop_files/1.html": PAGE}))) == 3


@pytest.mark.parametrize("links", ["", '<a href="mugs-sale/1.html"><img src="mugs-sale/1.jpg"></a>'])
def test_a_mirrors_folder_is_no_folder_of_assets(tmp_path, links):
    assert len(pages_in(folder_of(tmp_path, {"mugs.html": PAGE + links, "mugs-sale/1.html": PAGE}))) == 2


@pytest.mark.parametrize(
    "name", [name for name in SAVED_AS if name not in {"single.html", "mac.html", "safari", "no-suffix"}]
)
def test_a_cut_never_gives_a_shorter_page(tmp_path, name):
    content = SAVED_AS[name](URL, PAGE)
    [whole] = read(written(tmp_path / name, content))
    for cut in range(300, len(content), 41):
        [page] = read(written(tmp_path / name, content[:cut]))
        assert page.body == whole.body or (
            name in page.failure and ("cut" in page.failure or "damaged" in page.failure)
        )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mhtml", mhtml(URL, PAGE).replace(b"Type: text/html", b"Type: image/png"), "no HTML part"),
        ("a.mhtml", mhtml(URL, PAGE, "base64").replace(b"PCFE", b"P?FE"), "damaged MHTML"),
        ("a.mhtml", mhtml(URL, PAGE).replace(b"Mar 2026", b"Mar 2076"), "in the future"),
        ("a.mhtml", b"\x89PNG\n\n", "no HTML part"),
        ("a.webarchive", plistlib.dumps({"WebMainResource": 7}), "Safari web archive"),
        ("a.webarchive", b"junk", "Safari web archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_names_its_cause_and_costs_one_page(tmp_path, name, content, cause):
    damaged, sound = read(folder_of(tmp_path, {name: content, "b.html": PAGE}))
    assert (cause in damaged.failure, name in damaged.failure, sound.failure) == (True, True, None)


def test_assets_do_not_count_towards_the_size_of_a_page(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 30_000)
    assert read(written(tmp_path / "a.mhtml", mhtml(URL, PAGE, assets=bytes(500_000))))[0].body == PAGE.encode()


def test_what_chromium_itself_saves(tmp_path, shop, browser):
    offer = '<p itemprop="offers" itemscope itemtype="https://schema.org/Offer"><b itemprop="price">12.50</b>'
    html = (
        '<!DOCTYPE html><meta charset="utf-8"><main itemscope itemtype="https://schema.org/Product">'
        f'<h1 itemprop="name">Café mug</h1>{offer} <i itemprop="priceCurrency">EUR</i></main>'
    )
    shop.routes = {"/old": redirect("/p/1"), "/p/1": Answer(html.encode("utf-8"))}
    context = browser.new_context(record_har_path=tmp_path / "session.zip")
    tab = context.new_page()
    tab.goto(f"{shop.url}/old")
    written(tmp_path / "mug.mhtml", context.new_cdp_session(tab).send("Page.captureSnapshot")["data"])
    context.close()
    records = list(Workspace(tmp_path).records(tmp_path / "mug.mhtml", tmp_path / "session.zip"))
    assert [(record.source_url, record.title, record.price_minor) for record in records] == [
        (shop.url + path, "Café mug", 1250) for path in ("/p/1", "/old")
    ]
    assert all(datetime.now(UTC) - record.fetched_at < timedelta(hours=1) for record in records)


@pytest.mark.parametrize("save", [samples.single_file, saved_from])
def test_saved_html_that_stops_inside_a_tag_or_script_is_cut_off(tmp_path, save):
    whole = '<script>"<style>"</script><style-box><p>3 < 4'
    pages = {"1.html": whole, "2.html": f'{whole}<img src="data:', "3.html": f"{whole}<script>if (a > b"}
    found = read(folder_of(tmp_path, {name: save(URL, html) for name, html in pages.items()}))
    assert ["cut off" in (page.failure or "") for page in found] == [False, True, True]


def test_a_url_behind_a_long_tag_or_in_mails_encoding(tmp_path):
    files = {
        "a.html": samples.single_file(URL, PAGE).replace("<html>", f'<html style="{"--a:1;" * 3000}">'),
        "b.mhtml": mhtml(f"=?utf-8?Q?{URL}=C3=A9?=", PAGE),
    }
    assert [page.url for page in read(folder_of(tmp_path, files))] == [URL, f"{URL}é"]


@pytest.mark.parametrize(
    ("name", "folder", "charset"),
    [
        ("чай", "чай_файлы", "windows-1251"),
        ("차", "차 파일", "euc-kr"),
        ("Tea & cup", "Tea &amp; cup_fișiere", "utf-8"),
    ],
)
def test_assets_that_are_named_in_the_pages_own_charset(tmp_path, name, folder, charset):
    page = saved_from(URL, f'<meta charset="{charset}"><img src="./{folder}/1.jpg"><img src="./Old name_files/2.jpg">')
    files = {f"{name}.html": page.encode(charset), f"{folder.replace('amp;', '')}/frame.html": PAGE}
    [found] = pages_in(folder_of(tmp_path, files))
    assert found.body.endswith(b"<img><img>")
