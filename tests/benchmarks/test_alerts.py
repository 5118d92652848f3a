"""The alert benchmark's own workings: its edits, its multiplied rows and its scoring."""

import gzip
from random import Random

import pandas as pd
import pytest

from benchmarks.alerts.__main__ import catch_rates
from benchmarks.alerts.breaks import BREAKS, Break
from benchmarks.alerts.edits import Edit, rewritten, setting
from benchmarks.alerts.held_aside import HELD_ASIDE
from benchmarks.alerts.pages import invented_templates, real_template
from benchmarks.alerts.rows import Fetch, state_of, table_of
from benchmarks.alerts.scoring import Alert, Said, Score, outcome, simulate
from benchmarks.alerts.shops import WEEKS, Host, Shop, plan_hosts
from benchmarks.alerts.templates import Product, extracted

pytestmark = pytest.mark.slow

TEMPLATES = invented_templates()
KINDS = {fault.name: fault for fault in BREAKS}
MUG = Product(7, "Oak Mug 3, Sand", "SKU-7", "5000000000074", "Pell & Co", "GBP", 129999, 159900, 119999)
URL = "https://www.a.example/p/mug"
COLUMNS = ["title", "sku", "gtin", "brand", "currency", "availability", "status", "warning_codes"]
COLUMNS += ["price", "price_minor", "list_price_minor", "displayed_price"]
EDITS = {fault.name: fault.edit for fault in BREAKS + HELD_ASIDE if fault.edit and not fault.edit.served} | {
    "none": Edit(),
    "one title": Edit(markup=setting(title="Untitled")),
    "longer SKUs": Edit(lambda product: product._replace(sku=f"X{product.sku}")),
    "euros": Edit(setting(currency="EUR")),
}


def multiplied(template, edit):
    fetch = Fetch("a.example", URL, URL, state_of(template, (edit,), True), MUG)
    return table_of([fetch], WEEKS[0]).to_pylist()[0]


@pytest.mark.parametrize("name", EDITS)
def test_a_multiplied_row_is_what_the_products_own_page_would_give(name):
    edit = EDITS[name]
    for template in TEMPLATES:
        html = template.written(*rewritten(MUG, (edit,)))
        direct, row = extracted(edit.html(html) if edit.html else html, template.url), multiplied(template, edit)
        assert {column: row[column] for column in COLUMNS} == {column: direct[column] for column in COLUMNS}


def test_a_healthy_row_has_the_products_own_values():
    row = multiplied(TEMPLATES[0], Edit())
    assert (row["title"], row["sku"], row["gtin"], row["brand"]) == MUG[1:5]
    assert (row["price"], row["list_price_minor"], row["canonical_url"]) == ("1299.99", 159900, URL)


@pytest.mark.parametrize(
    ("name", "source_url", "final_url"),
    [
        ("redirect to a wall", URL, "https://www.a.example/consent?continue=%2Fp%2Fmug"),
        ("home, final URL saved", "https://www.a.example/", None),
        ("empty shell", URL, None),
    ],
)
def test_another_page_has_its_urls_and_no_price(name, source_url, final_url):
    row = multiplied(TEMPLATES[0], KINDS[name].edit)
    assert (row["url_key"], row["final_url"], row["price"]) == (source_url, final_url, None)


@pytest.mark.parametrize(("shown", "qualifies"), [("1.299,50 €", True), ("1.299,<sup>50</sup> €", False)])
def test_a_page_qualifies_only_where_its_visible_price_follows_an_edit(tmp_path, shown, qualifies):
    html = TEMPLATES[0].html.replace("£42.95", shown).replace("42.95", "1299.5").replace("GBP", "EUR")
    (tmp_path / "page.gz").write_bytes(gzip.compress(html.encode()))
    assert bool(real_template([(tmp_path / "page.gz", {"url": TEMPLATES[0].url})])) == qualifies


def test_a_break_hits_its_share_of_pages_in_its_weeks_only():
    fault = KINDS["one price"]
    shop = Shop(Host("a.example", TEMPLATES[0], 200, fault, 0.6, range(3, 5)), Random(1))
    crawls = [[fetch for fetch in shop.crawl(week) if fetch.product] for week in range(6)]
    shares = [sum(fault.edit in fetch.state.edits for fetch in crawl) / len(crawl) for crawl in crawls]
    assert shares == pytest.approx([0, 0, 0, 0.6, 0.6, 0], abs=0.07)


def test_a_break_that_changes_nothing_is_refused():
    with pytest.raises(ValueError, match="'idle' takes on no template"):
        plan_hosts(1, TEMPLATES, [Break("idle", Edit())], {20: 1}, 0)


@pytest.mark.parametrize(
    ("name", "said", "caught", "right_cause"),
    [
        ("one price", Said(alerts=[Alert("new", "same_value", "")]), True, True),
        ("one price", Said(alerts=[Alert("new", "unknown", "")]), True, False),
        ("one price", Said(alerts=[Alert("ongoing", "same_value", "")], notes=["One price."]), False, None),
        ("club price after a redesign", Said(alerts=[Alert("new", "markup_removed", "Prices hold.")]), True, False),
        ("tax of 19% left out", Said(notes=["Prices may now be without tax."]), True, True),
        ("one product times 100", Said(suspects=[URL]), True, True),
        ("one product times 100", Said(suspects=[f"{URL}-2"]), False, None),
    ],
)
def test_what_counts_as_caught(name, said, caught, right_cause):
    result = outcome(KINDS[name], range(1, 2), [Said(), said, Said()], {URL})
    assert (result["caught"], result["right_cause"]) == (caught, right_cause)


@pytest.mark.parametrize(("caught", "false_alerts", "missed"), [(19, 1, 0), (18, 1, 1), (19, 2, 1)])
def test_held_aside_kinds_and_false_alerts_each_have_their_target(caught, false_alerts, missed):
    incidents = pd.DataFrame(
        {"kinds": ["known"] * 180 + ["held-aside"] * 20, "caught": [n < 180 + caught for n in range(200)]}
    ).assign(pages=20, share=0.6, due="alert")
    healthy = pd.DataFrame({"pages": 20, "false_alerts": [int(n < false_alerts) for n in range(1000)]})
    assert len(Score(incidents, healthy).shortfalls) == missed


def test_breaks_of_every_page_do_not_make_up_for_misses_on_the_least_share():
    incidents = pd.DataFrame({"share": [0.6] * 20 + [1.0] * 20, "caught": [False] * 2 + [True] * 38})
    incidents = incidents.assign(pages=20, kinds="known", due="alert")
    assert catch_rates(incidents, ["kinds"]).loc["known"].tolist() == [20, 18, 0.9, 40, 38, 0.95]
    [shortfall] = Score(incidents, pd.DataFrame({"pages": [20], "false_alerts": [0]})).shortfalls
    assert shortfall.startswith("90.0% of the known kinds' breaks on 60% of pages")


def test_cents_are_cut_off_only_in_shops_whose_prices_have_them():
    fault = KINDS["cents cut off in markup"]
    for seed in range(20):
        fetches = Shop(Host("a.example", TEMPLATES[0], 20, fault, 1.0, range(1)), Random(seed)).crawl(0)
        assert all(fetch.product.price % 100 for fetch in fetches if fetch.product)


def test_a_held_aside_kind_is_scored_apart():
    known, unseen = KINDS["HTTP 403"], Break("HTTP 503", Edit(served="<p>Away</p>", status=503), ("http_error",))
    score = simulate(plan_hosts(1, TEMPLATES, [known, unseen], {30: 1}, healthy=2), 1, [unseen])
    assert score.in_scope.groupby(["kinds", "fault"])["right_cause"].sum().to_dict() == {
        ("held-aside", "HTTP 503"): 2,
        ("known", "HTTP 403"): 2,
    }
