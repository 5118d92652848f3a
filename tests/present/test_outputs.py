from decimal import Decimal

import altair as alt
import pandas as pd
import pytest
import turbohtml
from nbformat import v4

from tests.present.building import output_of
from workbench.present.html import output_assets
from workbench.present.tables import table
from workbench.running import OUTPUT_VARIABLE
from workbench.running.pages import notebook_page

HOSTILE = '</script><img src=x onerror="window.hacked=1">, "a": $5 and $6'


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    frame = pd.DataFrame({"image": [HOSTILE, *(f"shop {n}\x01" for n in range(60))], "rate": [1, *range(2, 62)]})
    frame["rate"] = 1 / frame["rate"]
    chart = alt.Chart(frame.head(2)).mark_bar()
    chart = chart.encode(
        x=alt.X("image", axis=None), y=alt.Y("rate", axis=None), tooltip=["image", alt.Tooltip("rate", format=".0%")]
    )
    shown = [chart.properties(width=200, height=100), table(frame, formats={"rate": ".0%"})]
    notebook = v4.new_notebook(cells=[v4.new_code_cell(outputs=list(map(output_of, shown)))])
    path = tmp_path_factory.mktemp("outputs") / "index.html"
    path.write_text(notebook_page(notebook, HOSTILE), "utf-8")
    return path.as_uri()


def cells(html):
    return [cell.text for cell in turbohtml.parse(str(html)).select("td")]


def test_values_are_shown_whole_and_missing_ones_as_blanks():
    frame = pd.DataFrame(
        {
            "minor": pd.array([2**60 + 1, None], "Int64"),
            "price": [Decimal("12.500"), None],
            "at": pd.to_datetime(["2026-12-21T10:00Z", None]),
            "url": ["https://shop.example/" + "a" * 150, "javascript:alert(1)"],
        }
    )
    shown = table(frame)
    assert cells(shown) == [str(2**60 + 1), "12.500", "2026-12-21 10:00 UTC", frame.url[0], "", "", "", frame.url[1]]
    assert [link.attr("href") for link in turbohtml.parse(str(shown)).select("a")] == [frame.url[0]]


def test_an_index_and_column_names_stay_text():
    shown = table(pd.DataFrame({HOSTILE: [1]}, index=[HOSTILE]))
    assert cells(shown) == [HOSTILE, "1"]
    assert not turbohtml.parse(str(shown)).select("img")


def test_a_long_value_is_folded_but_whole():
    [cell] = turbohtml.parse(str(table(pd.DataFrame({"map": [dict.fromkeys(range(90), HOSTILE)]})))).select("td")
    assert len(cell.select("summary")[0].text) < 70
    assert f"89: {HOSTILE}" in cell.text


def test_a_published_table_shows_its_first_rows_and_attaches_them_all(tmp_path, monkeypatch):
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path))
    shown = table(pd.DataFrame({"title": [f"=lamp {n}" for n in range(2000)], "price": None}))
    assert len(cells(shown)) == 2 * 300
    assert "the first 300 of 2,000 rows · all as CSV (needs this page's folder)" in shown.striptags()
    [link] = turbohtml.parse(str(shown)).select("a")
    assert (tmp_path / link.attr("href")).read_text("utf-8-sig").splitlines()[::2000] == ["title,price", "'=lamp 1999,"]


def test_a_table_that_is_read_whole_can_be_searched_too():
    assert 'type="search"' in table(pd.DataFrame({"n": range(8)}), whole=True)


def test_a_chart_is_not_limited_to_five_thousand_rows():
    chart = alt.Chart(pd.DataFrame({"n": range(6000)})).mark_bar().encode(y="count()")
    assert "6,000" in output_of(chart).data["image/svg+xml"]


def test_exact_amounts_can_be_drawn():
    chart = alt.Chart(pd.DataFrame({"price": [Decimal("12.5")]})).mark_bar().encode(y="price:Q")
    assert "price&#x9;12.5" in output_of(chart).data["image/svg+xml"]


def test_plain_week_labels_are_slanted_so_that_they_do_not_overprint():
    chart = alt.Chart(pd.DataFrame({"week": [f"2026-W{n}" for n in range(41, 53)]})).mark_bar().encode(x="week:O")
    assert output_of(chart).data["image/svg+xml"].count("rotate(-45)") == 12


def test_the_page_is_whole_without_javascript(browser, document):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(document)
    assert page.locator(".wb-chart img").bounding_box()["width"] >= 200
    assert page.locator("tbody tr").count() == 61
    assert not page.locator("input").is_visible()
    assert page.content().count(output_assets()[:60]) == 1


def test_tooltips_search_and_sorting_work_offline_and_keep_text_as_text(browser, document):
    page = browser.new_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(document)

    page.locator(".wb-chart img").hover(position={"x": 50, "y": 80})
    assert page.locator(".wb-tooltip span").all_inner_texts() == ["image", HOSTILE, "rate", "100%"]

    page.click("th:text('rate')")
    assert page.locator("tbody td").first.inner_text().startswith("shop 59")
    page.click("th:text('rate')")
    assert page.locator("tbody td").first.inner_text() == HOSTILE

    page.fill("input", "SHOP 47")
    assert page.locator("tbody tr:visible").count() == 1
    assert page.inner_text(".wb-toolbar") == "1 of 61 rows"

    assert page.title() == HOSTILE
    assert page.evaluate("window.hacked") is None
    assert requests == [document]
