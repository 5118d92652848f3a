"""Both notebooks run on any selection. Their cells are run here directly, which spares a kernel for each case."""

import json
from base64 import b64decode

import pytest
import turbohtml

from tests.analysis.crawls import GOOD, LISTING, ON_REQUEST, Crawls, broken
from tests.present.building import page_of
from tests.store.generated_rows import append_generated
from workbench import Workspace
from workbench.analysis.findings import leading
from workbench.present.html import Html
from workbench.running import OUTPUT_VARIABLE

pytestmark = pytest.mark.slow


@pytest.fixture
def shown(tmp_path, monkeypatch):
    monkeypatch.setenv(OUTPUT_VARIABLE, str(tmp_path / "published"))
    return lambda notebook, **options: page_of(notebook, tmp_path, **options)


@pytest.mark.parametrize(
    ("weeks", "kinds", "in_report", "in_profile"),
    [
        ([], [], "No pages have arrived", "It has no pages"),
        ([1], [GOOD, ON_REQUEST], "A first look at 1 shop: 1 gives usable prices", "This is its first week"),
        ([1, 2], [GOOD], "No host has enough pages", "too few pages"),
        ([1, 2, 4], [GOOD] * 20, "1 host has recovered", "It has recovered"),
        ([1, 2], [GOOD] * 20, "Nothing broke on the 1 host", "Nothing broke this week"),
        ([1, 2], [ON_REQUEST] * 20, "1 host gives no prices", "no price in a standard"),
        ([1, 2], [LISTING], "no page is a product's", "No product pages"),
        ([1, 2], [broken("HTTP 403")] * 20, "100% Failed of 20 pages", "100% Failed of 20 pages"),
    ],
)
def test_any_selection_gets_a_true_verdict(tmp_path, shown, weeks, kinds, in_report, in_profile):
    append_generated(Crawls(tmp_path).add(weeks, kinds).stored(), [])
    assert in_report in shown("weekly_report").striptags()
    assert in_profile in shown("host_profile").striptags()


def test_hosts_without_pages_this_week_are_charted_or_named(tmp_path, shown):
    (tmp_path / "workbench.toml").write_text('[sites."new.example"]\n', "utf-8")
    Crawls(tmp_path).add(1, [ON_REQUEST], url="https://once.example/p/{}").add([29, 30], [GOOD] * 9).stored()
    report = shown("weekly_report")
    assert 'alt="What each shop&#x27;s pages gave"' in report
    assert "once.example no_price 1 The markup has no price" in report.replace(Html("<td"), Html(" <td")).striptags()
    assert "1 of 2 expected hosts seen" in report.striptags()
    assert "No page has ever arrived from new.example" in report.striptags()


def test_a_first_report_and_its_summary_name_the_shops_in_trouble(tmp_path, shown):
    crawls = Crawls(tmp_path).add(1, [broken("stale prices"), GOOD], url="https://stale.example/p/{}")
    crawls.add(9, [broken("currency dropped")], url="https://bare.example/p/{}").add(30, [GOOD]).stored()
    report = shown("weekly_report")
    assert "The price has no currency code: 1 page of bare.example." in report.striptags()
    assert "25% Null price, after fallbacks of 4 pages" in report.striptags()
    assert report.index('alt="The worst shops first') < report.index("The price has no currency code")
    assert "week by week" not in report.lower()
    summary = (tmp_path / "published" / "summary.md").read_text("utf-8")
    assert "A first look at 3 shops" in summary
    assert "- `stale.example`: of 2 pages, 1 disputed\n- `bare.example`: of 1 page, 1 quarantined" in summary


def test_pages_with_no_url_are_not_passed_off_as_a_shop(tmp_path, shown):
    (tmp_path / "about.html").write_text("<html><h1>About us</h1></html>", "utf-8")
    Workspace(tmp_path).ingest(tmp_path / "about.html", workers=1)
    text = shown("weekly_report").striptags()
    assert "“unknown” stands for 1 page with no URL" in text
    assert "a manifest that gives their URLs" in text


def test_counts_and_coverage_are_of_product_pages_and_are_named_so(tmp_path, shown):
    Crawls(tmp_path).add([1, 2], [GOOD] * 20 + [LISTING] * 5).add(3, [GOOD] * 20 + [LISTING] * 5).stored()
    report = shown("weekly_report")
    hosts = turbohtml.parse(str(report)).select("table")[-1]
    row = dict(zip(*([cell.text for cell in line.select("th, td")] for line in hosts.select("tr")), strict=True))
    assert (row["product pages"], row["structured coverage"]) == ("20", "100%")
    assert not {"pages", "coverage"} & set(row)
    assert "20 product pages among 25 pages" in report.striptags()
    assert "100% Structured coverage of 20 pages" in report.striptags()
    assert Workspace(tmp_path).sql("SELECT avg(coverage) AS mean FROM latest")["mean"].item() == pytest.approx(0.8)


def test_a_short_heatmap_has_its_figures_and_exposure_its_bars(tmp_path, shown):
    Crawls(tmp_path).add([1, 2], [GOOD] * 20).add(3, [GOOD] * 15 + [broken("markup removed")] * 5).stored()
    page = turbohtml.parse(str(shown("weekly_report")))
    [heatmap] = page.select("img[alt='Rates per host and week']")
    assert ">25%</text>" in b64decode(heatmap.attr("src").partition(",")[2]).decode()
    [bar] = page.select("td:has(.wb-bar)")
    assert bar.select("i")[0].attr("style") == f"width:{bar.text}"


def test_each_everyday_change_is_an_edit_of_one_line(tmp_path, shown):
    crawls = Crawls(tmp_path).add([1, 2], [GOOD] * 9, url="https://left-out.example/p/{}")
    crawls.add([1, 2], [GOOD] * 9, url="https://a.example/lamps/{}", platform="Magento")
    crawls.add([1, 2], [ON_REQUEST] * 5, url="https://b.example/desks/{}").stored()
    edits = {
        "hosts: list[str] = []": 'hosts: list[str] = ["a.example", "https://www.b.example/"]',
        '"mismatch", "failed"]\nsplit = []': '"mismatch", "failed", "warning_invalid_gtin"]\nsplit = ["platform"]',
        'by = "platform"': 'by = "section"',
        "every_host = report.hosts": 'every_host = report.hosts.sort_values("pages", ascending=False)',
    }
    page = turbohtml.parse(str(shown("weekly_report", edits=edits.items())))
    charts = {
        image.attr("alt"): b64decode(image.attr("src").partition(",")[2]).decode() for image in page.select("img")
    }
    assert ">Warning invalid_gtin<" in charts["Rates week by week"]
    assert ">Magento<" in charts["Rates week by week"]
    assert ">/desks/<" in charts["Rates by section"]
    assert ">Null price, markup alone<" in charts["Rates per host and week"]
    assert [cell.text for cell in page.select("table")[-1].select("td:first-child")] == ["a.example", "b.example"]
    text = page.select("body")[0].text
    assert "only 2 chosen hosts" in text
    assert "left-out" not in "".join([text, *charts.values()])


def test_a_changed_currency_is_shown_before_and_after(tmp_path, shown):
    Crawls(tmp_path).add([1, 2], [GOOD] * 20).add(3, [GOOD] * 20, currency="USD").stored()
    [proof] = turbohtml.parse(str(shown("weekly_report"))).select(".wr-finding table")
    row = dict(zip(*([cell.text for cell in line.select("th, td")] for line in proof.select("tr")[:2]), strict=True))
    assert (row["currency before"], row["currency"]) == ("GBP", "USD")


def test_a_site_of_events_is_judged_by_its_own_fields_and_never_by_price(tmp_path, shown):
    (tmp_path / "workbench.toml").write_text('[sites."hall.example"]\nentity = "Event"\n', "utf-8")
    with (tmp_path / "pages.jsonl").open("w", encoding="utf-8") as manifest:
        for day, date_key in ((5, "startDate"), (12, "startDate"), (19, "begins")):
            for number in range(12):
                event = {"@context": "https://schema.org", "@type": "Event", "name": f"Concert {number}"}
                event |= {date_key: "2026-05-01", "location": {"@type": "Place", "name": "Hall"}}
                html = f'<script type="application/ld+json">{json.dumps(event)}</script><h1>Concert {number}</h1>'
                page = {"url": f"https://hall.example/events/{number}", "fetched_at": f"2026-01-{day:02}", "html": html}
                print(json.dumps(page), file=manifest)
    Workspace(tmp_path).ingest(tmp_path / "pages.jsonl", workers=1)
    for notebook in ("weekly_report", "host_profile"):
        text = shown(notebook).striptags()
        assert "100% of 12 pages lack a structured startDate" in text
        assert "usable price" not in text


def test_six_hundred_hosts_that_mostly_break_fit_in_three_megabytes(tmp_path, shown):
    crawls = Crawls(tmp_path)
    for number in range(600):
        url = f"https://a-shop-with-a-long-name-{number}.example/products/lamp-{{}}"
        crawls.add(range(1 if number < 60 else 10, 12), [GOOD] * 6, url=url)
        crawls.add(12, [broken("markup removed") if number % 3 == 0 else GOOD] * 6 * (number % 3 < 2), url=url)
    told, rest = leading(crawls.review(12).findings)
    assert (len(told), len(rest)) == (10, 390)
    report = shown("weekly_report")
    assert len(report.encode()) < 2_500_000
    assert report.count('href="data:text/csv') + report.count("(needs this page&#39;s folder)") == 200


def test_a_stopped_crawl_does_not_crowd_out_other_findings(tmp_path):
    crawls = Crawls(tmp_path).add([1, 2], [GOOD] * 9).add(3, [broken("HTTP 403")] * 9)
    for number in range(12):
        crawls.add([1, 2], [GOOD] * 30, url=f"https://shop-{number}.example/p/{{}}")
    assert "failed" in [finding.metric for finding in leading(crawls.review(3).findings)[0]]
