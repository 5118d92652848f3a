import csv
import json
from datetime import timedelta

import pytest

from tests.analysis.crawls import GOOD, Crawls, broken, week
from tests.analysis.kinds import Kind, html_of
from workbench import Workspace
from workbench.model.weeks import week_start

HOSTILE = (
    "=1+1 </script></style><img src=/x onerror=\"document.title='taken'\"><b id=planted>`[a](//e.example) $5 and $6"
)


def opened(browser, path, **options):
    """The page, and every request that it makes for anything but itself."""
    page, requests = browser.new_context(offline=True, **options).new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: message.type == "error" and requests.append(message.text))  # a blocked one
    page.goto(path.as_uri())
    requests.remove(path.as_uri())
    return page, requests


@pytest.fixture(scope="module")
def demo_report(demo_workspace):
    return max((demo_workspace / "reports").glob("????-W??/index.html"))


@pytest.mark.parametrize("scripts", [True, False])
def test_the_demo_report_draws_its_charts_and_requests_nothing(browser, demo_report, scripts):
    page, requests = opened(browser, demo_report, java_script_enabled=scripts)
    charts = page.locator(".wb-chart img").all()
    assert len(charts) == 6
    for chart in charts:
        assert chart.evaluate("image => image.naturalWidth") > 600
        assert len(chart.screenshot()) > 3_000  # a blank picture of this size compresses to less
    assert page.locator(".wr-finding").first.bounding_box()["y"] < 300
    page.locator(".wr-finding summary").first.click()
    assert page.get_by_text("workbench run investigate").first.is_visible()
    assert page.get_by_text("umber-ceramics.example").last.is_visible()
    assert page.locator(".wb-scroll").last.evaluate("box => box.scrollWidth <= box.clientWidth")
    assert requests == []


def test_a_first_reports_first_screen_has_a_chart_by_shop_and_what_to_do(browser, tmp_path):
    crawls = Crawls(tmp_path)
    for number in range(60):
        crawls.add(1, [broken("currency dropped") if number % 2 else GOOD], url=f"https://shop-{number}.example/p/{{}}")
    crawls.stored()
    page, _ = opened(browser, Workspace(tmp_path).report().html)
    for part in (page.locator(".wb-chart img").first, page.locator(".wr-step").first):
        box = part.bounding_box()
        assert box["y"] + box["height"] < 600


def test_tooltips_and_sorting_work_where_scripts_run(browser, demo_report):
    page, _ = opened(browser, demo_report)
    page.get_by_alt_text("Rates per host and week").hover(position={"x": 250, "y": 100})
    assert ".example" in page.get_by_role("tooltip").inner_text()
    hosts = page.locator("table").last
    hosts.locator("th", has_text="product pages").click()
    assert hosts.locator("tbody td").first.inner_text() == "ironwood-games.example"


def test_on_a_phone_charts_scroll_and_the_page_does_not(browser, demo_report):
    page, _ = opened(browser, demo_report, viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for chart in page.locator(".wb-chart img").all():
        assert chart.evaluate("image => image.clientWidth / image.naturalWidth") > 0.8


def test_in_print_what_is_folded_is_open_and_everything_fits(browser, demo_report):
    page, _ = opened(browser, demo_report, viewport={"width": 700, "height": 1000}, java_script_enabled=False)
    commands = "[...document.querySelectorAll('.wr-finding details > pre')].filter(one => one.checkVisibility()).length"
    assert page.evaluate(commands) == 0
    page.emulate_media(media="print")
    assert page.evaluate(commands) == 10
    for box in page.locator(".wb-chart, .wb-table > :last-child").all():
        assert box.evaluate("box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight + 1")


@pytest.fixture(scope="module")
def hostile_workspace(tmp_path_factory, cli):
    """Shops whose titles, URLs, property names and one host are all hostile, and which then break."""
    folder = tmp_path_factory.mktemp("hostile")
    faults = {"a.example": "price moved", "b.example": "block invalid", "c<b id=planted>.example": "stale prices"}
    with (folder / "pages.jsonl").open("w", encoding="utf-8") as manifest:
        for number in (1, 2, 3):
            for host, fault in faults.items():
                for position in range(9):
                    url = f"https://{host}/products/{position}\"><b id=planted>?q='{HOSTILE}"
                    html = html_of(Kind(event=fault if number == 3 else "none"), url, HOSTILE)
                    html = html.replace('"cost"', '"cost`<b id=planted>"')
                    moment = week_start(week(number)) + timedelta(days=1)
                    print(json.dumps({"url": url, "html": html, "fetched_at": moment.isoformat()}), file=manifest)
    result = cli("ingest", folder / "pages.jsonl", "--workers", 1, "-w", folder / "workspace")
    assert result.returncode == 0, result.stderr
    return Workspace(folder / "workspace")


def assert_all_text(browser, path):
    page, requests = opened(browser, path)
    for summary in page.locator("summary").all():
        summary.click()
    for chart in page.locator(".wb-chart img").all():
        chart.hover(position={"x": 250, "y": 40})
    assert "<b id=planted>" in page.locator("body").inner_text()
    assert (
        page.locator(
            "#planted, img:not([src^='data:']), a[href*='//e.example']:not([href^='data:'], [href^='http'])"
        ).count()
        == 0
    )
    assert (page.title() != "taken", requests) == (True, [])
    return page


def test_hostile_titles_and_urls_stay_text_in_the_report(browser, hostile_workspace):
    report = hostile_workspace.report()
    assert len(report.alerts) == 3
    page = assert_all_text(browser, report.html)
    with page.expect_download() as download:
        page.get_by_text("CSV of").first.click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert {row["title"][:5] for row in csv.DictReader(file)} == {"'=1+1"}
    outside_code = "".join((report.folder / "summary.md").read_text("utf-8").split("`")[::2])
    assert "<" not in outside_code


def test_hostile_titles_and_urls_stay_text_in_a_profile(browser, hostile_workspace):
    run = hostile_workspace.profile("c<b id=planted>.example")
    assert run.folder.parent == hostile_workspace.path / "reports" / "hosts"
    assert_all_text(browser, run.html)
