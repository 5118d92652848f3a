import io

import openpyxl
import pytest

from tests.corpus.samples import STAMP, WHEN, folder_of, product_page, read, url_of, workbook, written, zipped
from workbench.errors import SourceError

PAGE = product_page(1)
HEADER, ROW = ["URL", "File", "Fetched at", "Status"], [url_of(1), "mug.html", WHEN.replace(tzinfo=None), 200]
SAVED_AS = {
    "plain": {"Pages": [HEADER, ROW]},
    "title and gaps": {"Pages": [[], ["Crawl of March"], [], [None, *HEADER], [], [None, *ROW], ["# the end"]]},
    "behind other sheets": {"Empty": [], "Notes": [["url", "note"], [url_of(2), "x"]], "Pages": [HEADER, ROW]},
    "all as text": {"Pages": [HEADER, [f" {url_of(1)} ", "mug.html", STAMP, "200"], HEADER]},
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_workbook_named_or_found(tmp_path, way):
    files = {"mug.html": PAGE, "pages.xlsx": workbook(**SAVED_AS[way])}
    folder = folder_of(tmp_path / "saved", files)
    for source in (folder / "pages.xlsx", folder, written(tmp_path / "a.zip", zipped(files))):
        [page] = read(source)
        assert (page.url, page.body.decode(), page.fetched_at, page.status) == (url_of(1), PAGE, WHEN, 200)


def test_every_sheet_that_shows_is_read_and_a_bad_row_names_its_place(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(workbook(A=[HEADER, ROW], Old=[HEADER, ROW], B=[[], [], HEADER, ["mug"]])))
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "no-suffix")
    written(tmp_path / "mug.html", PAGE)
    sound, bad = read(tmp_path / "no-suffix")
    assert (sound.failure, bad.origin) == (None, f"{tmp_path}/no-suffix, sheet 'B', row 4")


def test_html_that_excel_has_cut_short_is_no_shorter_page(tmp_path):
    rows = [["url", "html"], [url_of(1), PAGE], [url_of(2), (PAGE * 200)[:32_767]]]
    whole, cut = read(written(tmp_path / "a.xlsx", workbook(Pages=rows)))
    assert (whole.body.decode(), cut.url, cut.body) == (PAGE, url_of(2), b"")
    assert "Excel has cut it short" in cut.failure


def test_a_csv_file_under_excels_suffix(tmp_path):
    written(tmp_path / "mug.html", PAGE)
    assert read(written(tmp_path / "a.xls", f"url;file\n{url_of(1)};mug.html"))[0].url == url_of(1)


@pytest.mark.parametrize(
    ("content", "cause", "in_a_folder"),
    [
        (workbook(Pages=[HEADER, ROW])[:-99], "damaged or cut off", "damaged or cut off"),
        (workbook(Prices=[["sku", "price"], ["M1", 2]]), "no `file` or `html` column; its columns are 'sku'", "table"),
        (workbook(Empty=[]), "it is empty", "table"),
    ],
    ids=["cut", "other", "empty"],
)
def test_one_that_is_no_manifest(tmp_path, content, cause, in_a_folder):
    folder_of(tmp_path, {"a.xlsx": content, "b.html": PAGE, "~$a.xlsx": "\0"})
    with pytest.raises(SourceError, match=cause):
        read(tmp_path / "a.xlsx")
    first, page, lock = read(tmp_path)
    assert in_a_folder in (getattr(first, "reason", None) or first.failure)
    assert (page.body.decode(), lock.reason[:6]) == (PAGE, "hidden")


def test_each_sheet_has_its_own_names(tmp_path):
    june = [["url", "html", "Crawl date", 2026], [url_of(1), PAGE, "2026-06-01", "x"]]
    july = [["url", "html", "Scraped on"], [url_of(1), PAGE, "02/07/2026"], [url_of(1), PAGE, "13/07/2026"]]
    pages = read(written(tmp_path / "a.xlsx", workbook(June=june, July=july)))
    assert ([page.fetched_at.month for page in pages], pages[0].extra) == ([6, 7, 7], {"2026": "x"})
