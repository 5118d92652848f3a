import base64
import gzip
import io
import random
import shutil
import subprocess
import zlib
from unittest.mock import Mock

import brotlicffi
import pytest
import zstandard

from tests.conftest import skip_outside_ci
from tests.corpus.samples import (
    WHEN,
    folder_of,
    gzipped_each,
    har_entry,
    har_text,
    inline_rows,
    json_lines,
    pages_in,
    product_markup,
    product_page,
    read,
    url_of,
    warc_record,
    warc_records,
    written,
    zipped,
)
from tests.fetch.shops import Answer, redirect
from workbench.corpus import plan_shards
from workbench.corpus.readers import warc_records as splitting
from workbench.corpus.tables import json_events
from workbench.model import limits
from workbench.model.page import Page

BODY = product_page(1).encode()
ENCODINGS = {
    "gzip": gzip.compress,
    "x-gzip": gzip.compress,
    "br": brotlicffi.compress,
    "zstd": zstandard.compress,
    "deflate": zlib.compress,
    "Deflate": lambda body: zlib.compress(body, wbits=-15),
    "gzip, br": lambda body: brotlicffi.compress(gzip.compress(body)),
}
CHUNKED = {"Transfer-Encoding": "Chunked"}


def chunked(body, trailer=b""):
    pieces = [body[start : start + 50] for start in range(0, len(body), 50)]
    return b"".join(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\n" + trailer + b"\r\n"


def only(tmp_path, *arguments, **keywords):
    [item] = read(written(tmp_path / "a.warc", warc_record(*arguments, **keywords)))
    return item


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_content_encodings(tmp_path, monkeypatch, encoding):
    packed, headers = ENCODINGS[encoding](BODY), {"Content-Encoding": encoding}
    assert only(tmp_path, url_of(1), packed, headers=headers).body == BODY
    assert only(tmp_path, url_of(1), chunked(packed), headers=headers | CHUNKED).body == BODY
    assert only(tmp_path, url_of(1), BODY, headers=headers | CHUNKED).body == BODY, "already undone by the crawler"
    assert "cut off" in only(tmp_path, url_of(1), packed[:-12], headers=headers).failure
    monkeypatch.setattr(limits, "PAGE_BYTES", 3_000_000)
    assert len(only(tmp_path, url_of(1), ENCODINGS[encoding](b" " * 3_000_000), headers=headers).body) == 3_000_000
    assert "over the limit" in only(tmp_path, url_of(1), ENCODINGS[encoding](b" " * 3_000_001), headers=headers).failure


def test_trailers_are_not_part_of_the_body(tmp_path):
    assert only(tmp_path, url_of(1), chunked(BODY, b"Server-Timing: 1\r\n"), headers=CHUNKED).body == BODY


@pytest.mark.parametrize(
    "record",
    [
        {"body": BODY, "Truncated": "length"},
        {"body": BODY, "headers": {"Content-Length": len(BODY) + 1}},
        {"body": chunked(BODY)[:-30], "headers": CHUNKED},
        {"body": BODY, "status": 206},
    ],
)
def test_a_truncated_body_is_a_failure_not_a_shorter_page(tmp_path, record):
    page = only(tmp_path, url_of(1), **record)
    assert (page.url, page.body) == (url_of(1), b"")
    assert "cut" in page.failure


@pytest.mark.parametrize(
    ("path", "status", "content_type", "body", "expected"),
    [
        ("/p/1", 404, "text/html", "", "page"),
        ("/p/1", 429, "application/json", "{}", "page"),
        ("/p/1", 200, "", BODY, "page"),
        ("/p/1", 200, "application/json", product_markup(1), "page"),
        ("/products/mug.js", 200, "text/javascript", '{"id": 1}', "page"),
        ("/p/1", 301, "text/html", BODY, "redirect"),
        ("/p/1", 204, "text/html", "", "response with no content"),
        ("/favicon.ico", 404, "text/html", BODY, "not a page"),
        ("/robots.txt", 200, "text/html", "User-agent: *", "not a page"),
        ("/products/mug.json", 404, "text/html", BODY, "not a page"),
        ("/products/slider.js", 200, "text/javascript", "let a", "not a page"),
        ("/api/cart", 200, "application/json", "{}", "not a page"),
        ("/photo", 200, "image/png", "x", "not a page"),
    ],
)
def test_which_responses_are_pages(tmp_path, path, status, content_type, body, expected):
    item = only(tmp_path, f"https://shop.example{path}", body, status, {"Content-Type": content_type})
    assert ("page" if isinstance(item, Page) else item.reason) == expected


@pytest.mark.parametrize(
    "reference",
    [
        {"Refers_To": "<urn:uuid:1>"},
        {"Payload_Digest": "sha1:A"},
        {"Refers_To_Target_URI": url_of(1), "Refers_To_Date": "2026-03-04T09:30:00Z"},
        {"Refers_To": "<urn:uuid:1>", "status": 304, "Truncated": "length"},
    ],
)
def test_a_revisit_finds_its_original_in_another_file(tmp_path, reference):
    revisit = warc_record(url_of(2), kind="revisit", Date="2026-03-11T00:00:00Z", **reference)
    original = warc_record(url_of(1), BODY, Record_ID="<urn:uuid:1>", Payload_Digest="sha1:A")
    later = written(tmp_path / "a.warc", revisit)
    assert read(later)[0].reason == "revisit whose original is not among the sources"
    page, _ = read(later, written(tmp_path / "old" / "b.warc.gz", gzip.compress(original)))
    assert (page.url, page.fetched_at.day, page.body, page.status) == (url_of(2), 11, BODY, 200)


def test_a_gzipped_warc_splits_between_records_even_with_another_inside_it(tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "SHARD_BYTES", 3000)
    noise = random.Random(1)
    inner = gzipped_each(warc_record("https://inner.example/", noise.randbytes(900)) for _ in range(300))
    download = gzip.compress(warc_record(url_of("x"), inner, headers={"Content-Type": "application/warc"}), 0)
    records = [warc_record(url_of(0), BODY * 5000), *warc_records(60)[1:]]
    path = written(tmp_path / "a.warc.gz", gzipped_each(records[:30]) + download + gzipped_each(records[30:]))
    assert len(list(plan_shards([path]))) > 5
    assert [page.url for page in pages_in(path)] == [url_of(n) for n in range(60)]


@pytest.mark.parametrize("pack", [b"".join, gzipped_each])
def test_a_warc_cut_anywhere_keeps_its_whole_records_and_reports_the_cut(tmp_path, capsys, pack):
    records = warc_records(3)
    whole, start = pack(records), len(pack(records[:2]))
    for cut in range(start + 1, len(whole) - 12, 7):
        pages = pages_in(written(tmp_path / "a.warc", whole[:cut]))
        assert [bool(page.failure) for page in pages] == [False, False, True], cut
    assert capsys.readouterr().err == ""


def test_a_flipped_bit_costs_one_record(tmp_path):
    members = [gzip.compress(record, 0) for record in warc_records(5)]
    members[2] = members[2].replace(b"12.50", b"92.50")
    pages = pages_in(written(tmp_path / "a.warc.gz", b"".join(members)))
    assert [page.url for page in pages if not page.failure] == [url_of(n) for n in (0, 1, 3, 4)]
    assert "damaged" in pages[2].failure


@pytest.mark.parametrize("pack", [b"".join, gzipped_each])
@pytest.mark.parametrize(("old", "new"), [(b"WARC/1.1", b"JUNK"), (b"</html>", b"</html>more\nlines")])
def test_a_malformed_record_costs_only_itself(tmp_path, pack, old, new):
    records = warc_records(5)
    records[2] = records[2].replace(old, new)
    pages = pages_in(written(tmp_path / "a.warc", pack(records)))
    assert [None if page.failure else page.url for page in pages] == [url_of(0), url_of(1), None, url_of(3), url_of(4)]


@pytest.mark.slow
def test_a_warc_that_wget_writes(tmp_path, shop):
    wget = shutil.which("wget") or skip_outside_ci("needs wget")

    def in_chunks(handler):
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked"
        handler.wfile.write(head + b"\r\nConnection: close\r\n\r\n" + chunked(gzip.compress(BODY)))

    logo = Answer(b"\x89PNG", headers={"Content-Type": "image/png"})
    shop.routes = {"/1": BODY, "/2": in_chunks, "/old": redirect("/3"), "/3": BODY, "/logo": logo}
    urls = [shop.url + path for path in ("/1", "/2", "/old", "/logo", "/gone")]
    command = [wget, "--no-config", "--no-proxy", "--no-hsts", "--quiet", "--output-document=bodies", *urls]
    subprocess.run([*command, "--warc-file=first", "--warc-cdx"], cwd=tmp_path, check=False)
    subprocess.run([*command, "--warc-file=second", "--warc-dedup=first.cdx"], cwd=tmp_path, check=False)

    assert b"WARC-Type: revisit" in gzip.decompress((tmp_path / "second.warc.gz").read_bytes())
    pages = pages_in(tmp_path / "first.warc.gz", tmp_path / "second.warc.gz")
    once = [("/1", 200, True), ("/2", 200, True), ("/old", 200, True), ("/gone", 404, False)]
    assert [(page.url.removeprefix(shop.url), page.status, page.body == BODY) for page in pages] == once * 2


def test_har_bodies_and_entries_without_one(tmp_path):
    legacy = "<html>café".encode("latin-1")
    entries = [
        har_entry(url_of(1), "<html>café", mimeType="text/html; charset=latin-1"),
        har_entry(url_of(2), base64.b64encode(legacy).decode(), encoding="base64"),
        har_entry(url_of(3), ""),
        har_entry(url_of(4), "", 403),
        har_entry("https://tracker.example/hit", "", 403) | {"_resourceType": "xhr"},
        {"request": {}},
    ]
    text, binary, unsaved, refused, tracker, broken = read(written(tmp_path / "a.har", "\ufeff" + har_text(entries)))
    assert (text.body.decode(), text.content_type) == ("<html>café", "text/html; charset=utf-8")
    assert (binary.body, unsaved.reason, refused.status, tracker.reason) == (
        legacy,
        "body not saved",
        403,
        "not a page",
    )
    assert "entry 6: not a HAR entry (no 'response')" in broken.failure


def skippable(first, content):
    return bytes([first]) + b"\x2a\x4d\x18" + len(content).to_bytes(4, "little") + content


@pytest.mark.parametrize("pack", [bytes, zstandard.compress])
def test_zstandard_with_a_dictionary(tmp_path, pack):
    dictionary = zstandard.train_dictionary(4000, warc_records(300))
    frames = map(zstandard.ZstdCompressor(dict_data=dictionary).compress, warc_records(5))
    content = skippable(0x5D, pack(dictionary.as_bytes())) + b"".join(frames)
    pages = read(written(tmp_path / "a.warc.zst", content))
    assert [(page.url, page.body.decode()) for page in pages] == [(url_of(n), product_page(n)) for n in range(5)]
    assert "cut off" in read(written(tmp_path / "cut" / "a.warc.zst", content[:300]).parent)[0].failure


@pytest.mark.parametrize("first", [0x50, 0x5D, 0x5F])
def test_zstandard_behind_a_frame_to_pass_over(tmp_path, first):
    content = skippable(first, b"note") + zstandard.compress(json_lines(inline_rows(2)).encode())
    assert [page.url for page in read(written(tmp_path / "pages.jsonl.zst", content))] == [url_of(0), url_of(1)]


@pytest.mark.parametrize("interim", [100, 103])
def test_the_answer_behind_interim_ones(tmp_path, interim):
    final = b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + BODY
    page = only(tmp_path, url_of(1), final, interim, {"Content-Type": "text/css"})
    assert (page.status, page.content_type, page.body) == (200, "text/html", BODY)
    assert only(tmp_path, url_of(1), b"", interim).reason == "response with no content"


@pytest.mark.parametrize("target", [{}, {"Refers_To_Target_URI": url_of(1)}])
@pytest.mark.parametrize(
    ("own", "referred"), [("00.250Z", "00Z"), ("00Z", "00.000Z"), ("00.000Z", "00Z"), ("00.25Z", "00.250Z")]
)
def test_a_revisit_names_its_originals_time_in_any_precision(tmp_path, target, own, referred):
    minute = "2026-03-01T10:00:"
    other = warc_record(url_of(1), product_page(2), Date=f"{minute}01Z")
    revisit = warc_record(
        url_of(1), kind="revisit", Profile="server-not-modified", Refers_To_Date=minute + referred, **target
    )
    content = other + warc_record(url_of(1), BODY, Date=minute + own) + revisit
    assert read(written(tmp_path / "a.warc", content))[2].body == BODY


def continuation(number, block, total=None):
    head = f"WARC-Type: continuation\r\nWARC-Target-URI: {url_of(1)}\r\nWARC-Segment-Origin-ID: <urn:uuid:1>\r\n"
    head += f"WARC-Segment-Number: {number}\r\n" + (f"WARC-Segment-Total-Length: {total}\r\n" if total else "")
    return f"WARC/1.1\r\n{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def test_segments_are_joined_across_files(tmp_path):
    start = warc_record(url_of(1), BODY[:50], Record_ID="<urn:uuid:1>", Segment_Number=1)
    first = written(tmp_path / "a.warc", start + continuation(2, BODY[50:99]))
    revisit = warc_record(url_of(2), kind="revisit", Refers_To="<urn:uuid:1>")
    second = written(tmp_path / "b.warc", continuation(3, BODY[99:], total=999) + revisit)
    assert [(page.url, page.body) for page in read(first, second)] == [(url_of(1), BODY), (url_of(2), BODY)]
    assert read(first)[0].failure == "the body is split into segments, of which number 3 is not among the sources"
    assert read(second)[0].reason == "segment of a record whose start is not among the sources"


def test_bodies_that_playwright_attaches(tmp_path):
    entries = [har_entry(url_of(1), None, _file="ab.html"), har_entry(url_of(2), None, _file="gone.html")]
    files = {"ab.html": BODY, "har.har": har_text(entries)}
    folder = folder_of(tmp_path / "unpacked", files)
    for source in (folder, folder / "har.har", written(tmp_path / "a.zip", zipped(files))):
        page, missing = read(source)
        assert (page.url, page.fetched_at, page.status, page.body) == (url_of(1), WHEN, 200, BODY)
        assert missing.failure.endswith("gone.html: no such file")


def test_a_long_string_is_parsed_in_few_pieces():
    """Each piece costs as much as all before it."""
    stream = Mock(wraps=io.BytesIO(b'["' + b"x" * 2**22 + b'"]'))
    assert [event for _, event, _ in json_events(stream, buffer_size=1024)] == ["start_array", "string", "end_array"]
    assert stream.read.call_count < 20
