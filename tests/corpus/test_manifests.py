import codecs
import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.corpus.samples import STAMP, WHEN, csv_text, inline_rows, json_lines, product_page, read, written
from workbench.corpus.times import parse_time
from workbench.errors import SourceError
from workbench.model.page import Skipped

CLEAN = f"url,file,fetched_at,status\nhttps://shop.example/1,café.html,{STAMP},200\n"
SAVED_AS = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "semicolons": CLEAN.replace(",", ";"),
    "separator line": "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "title": "Crawl of March, all shops\n\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "letter case": CLEAN.replace("url,file,fetched_at,status", "URL,File Name,Fetched At,HTTP-Status"),
    "padding": CLEAN.replace(",", " , "),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "header twice": CLEAN + CLEAN.splitlines()[0],
    "comments": f"# made by hand\n{CLEAN}# the end\n",
    "status as a float": CLEAN.replace(",200", ",200.0"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "no scheme": CLEAN.replace("https://", ""),
    "other bytes in an unused column": CLEAN.replace("status", "status,note").encode()[:-1] + b",caf\xe9\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_csv_as_people_save_it(tmp_path, way):
    written(tmp_path / "café.html", "<html>")
    [page] = read(written(tmp_path / "m.csv", SAVED_AS[way]))
    assert (page.url, page.body, page.fetched_at, page.status) == ("https://shop.example/1", b"<html>", WHEN, 200)


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-04 09:30:00",
        "2026-03-04T10:30:00+01:00",
        "2026/03/04 09:30",
        "04.03.2026 09:30",
        "4 March 2026 9:30 am",
        "Wed, 04 Mar 2026 09:30:00 GMT",
        "Wed Mar 04 2026 10:30:00 GMT+0100 (Central European Standard Time)",
        "2026-03-04 04:30:00 EST",
        "20260304093000",
        "1772616600",
        1772616600000,
        "46085.3958333",
    ],
)
def test_spellings_of_a_time(text):
    assert parse_time(text) == WHEN


@pytest.mark.parametrize("text", ["March 2026", "09:30", "7", "2026-02-30", "2026-03-04 09:30 IST", "1e999", "0", True])
def test_what_is_not_a_whole_time_is_not_completed(text):
    with pytest.raises(ValueError, match="not a fetch time"):
        parse_time(text)


def dated(tmp_path, *dates):
    rows = [row | {"fetched_at": date} for row, date in zip(inline_rows(len(dates)), dates, strict=True)]
    return written(tmp_path / "m.csv", csv_text(rows))


@pytest.mark.parametrize(("later", "month"), [("25/03/2026", 3), ("03/25/2026", 4)])
def test_other_rows_settle_the_order_of_day_and_month(tmp_path, later, month):
    assert read(dated(tmp_path, "04/03/2026", later))[0].fetched_at.month == month


@pytest.mark.parametrize("others", [(), ("25/03/2026", "03/25/2026")])
def test_an_ambiguous_date_is_never_guessed(tmp_path, others):
    with pytest.raises(SourceError, match=r"m\.csv, line 2: '04/03/2026' could be day/month or month/day"):
        read(dated(tmp_path, "04/03/2026", *others))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"url": "https://shop.example/1", "html": "<p', "not valid JSON at column"),
        ("[1, 2]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"url": "https://shop.example/1"}', "neither a file nor HTML"),
        ('{"url": "mug", "html": "<p>"}', "'mug' is not a URL"),
        ('{"url": 7, "html": "<p>"}', "'7' should be text"),
        ('{"url": "https://shop.example/1", "html": "A fine mug"}', "is not HTML"),
        ('{"url": "https://shop.example/1", "html": "<p>", "fetched_at": "soon"}', "'soon' is not a fetch time"),
    ],
    ids=lambda value: value[:30],
)
@pytest.mark.parametrize("position", [0, 150])
def test_a_bad_line_is_one_failed_page_in_its_neighbours_week(tmp_path, line, cause, position):
    lines = json_lines(inline_rows(160)).splitlines()
    lines.insert(position, line)
    pages = read(written(tmp_path / "m.jsonl", "\n".join(lines)))
    assert [number for number, page in enumerate(pages) if page.failure] == [position]
    assert pages[position].failure.startswith(f"{tmp_path}/m.jsonl, line {position + 1}: ")
    assert cause in pages[position].failure
    assert (len(pages), pages[position].fetched_at) == (161, WHEN)


def test_a_missing_file_is_a_failed_page_that_keeps_its_url_and_time(tmp_path):
    [page] = read(written(tmp_path / "m.csv", CLEAN))
    assert (page.url, page.fetched_at) == ("https://shop.example/1", WHEN)
    assert page.failure == f"{tmp_path}/café.html: no such file"
    assert page.origin == f"{tmp_path}/m.csv, line 2"


def test_a_row_with_too_many_cells_is_not_read_askew(tmp_path):
    [page] = read(written(tmp_path / "m.csv", CLEAN.replace("/1", "/1,2")))
    assert "line 2: 5 cells under 4 column names" in page.failure


def test_a_stray_quote_does_not_swallow_the_rows_below(tmp_path):
    with pytest.raises(SourceError, match="line 2: not valid CSV"):
        read(written(tmp_path / "m.csv", CLEAN.replace("café", '"café') + CLEAN))


def test_columns_named_by_option(tmp_path):
    path = written(tmp_path / "m.jsonl", json_lines([{"Seite": "https://a.example/", "Quelle": "<p>", "text": "x"}]))
    with pytest.raises(SourceError, match=r"no `url` column; its columns are 'Seite', 'Quelle', 'text'.*--column"):
        read(path)
    with pytest.raises(SourceError, match="no column 'Adresse'"):
        read(path, columns={"url": "Adresse"})
    [page] = read(path, columns={"url": "seite", "html": "Quelle"})
    assert (page.url, page.body) == ("https://a.example/", b"<p>")


def test_a_column_can_be_turned_off(tmp_path):
    path = written(tmp_path / "m.jsonl", json_lines([{"url": ["https://a.example/"], "html": "<p>", "time": 0.53}]))
    [page] = read(path, columns={"fetched_at": ""})
    assert (page.url, page.failure, page.time_source) == ("https://a.example/", None, "file")


def test_a_list_of_urls_points_to_fetch(tmp_path):
    with pytest.raises(SourceError, match="workbench fetch"):
        read(written(tmp_path / "urls.txt", "https://shop.example/1\nhttps://shop.example/2\n"))


def test_inline_html_is_utf8_whatever_it_was_served_as(tmp_path):
    row = {"url": "https://a.example/", "html": product_page(1), "content_type": "text/html; charset=iso-8859-1"}
    [page] = read(written(tmp_path / "m.jsonl", json_lines([row])))
    assert (page.body.decode(), page.content_type) == (product_page(1), "text/html; charset=utf-8")


def test_errors_are_pages_and_other_responses_are_skipped(tmp_path):
    facts = [
        {"status": "503 Busy", "html": None},
        {"status": 301, "url": "http://a.example/1", "html": None},
        {"content_type": "image/png"},
    ]
    rows = [row | more for row, more in zip(inline_rows(3), facts, strict=True)]
    error, redirect, image = read(written(tmp_path / "m.jsonl", json_lines(rows)))
    assert (error.status, error.failure) == (503, None)
    assert isinstance(redirect, Skipped)
    assert (redirect.reason, image.reason) == ("redirect", "not a page")


def test_a_zone_can_move_a_page_into_another_week():
    assert parse_time("2026-03-09T00:30:00+02:00") == datetime(2026, 3, 9, tzinfo=UTC) - timedelta(minutes=90)


@pytest.mark.parametrize("indent", [None, 2])
def test_rows_that_an_object_wraps(tmp_path, indent):
    rows = inline_rows(3)
    wrapped = json.dumps({"count": 3, "errors": [{"text": "none"}], "data": {"pages": rows}}, indent=indent)
    for source in (written(tmp_path / "m.json", wrapped), tmp_path):
        assert [(page.url, page.body.decode()) for page in read(source)] == [(row["url"], row["html"]) for row in rows]
