import shlex

import pytest

from tests.analysis.crawls import GOOD, NO_BRAND, ON_REQUEST, broken
from tests.analysis.kinds import Kind


@pytest.mark.parametrize(
    ("kind", "metric", "said"),
    [
        (broken("markup removed"), "null_price", "The JSON-LD `Product` block went from 100% of pages to 20%."),
        (broken("block invalid"), "null_price", "The JSON-LD block has been invalid JSON since W05"),
        (broken("price moved"), "markup_null_price", "from 96% of pages to 16%; `offers.cost` appeared on 80%"),
        (broken("currency dropped"), "null_price", "no longer states a currency: `offers.priceCurrency` went from 96%"),
        (broken("placeholders"), "markup_null_price", "placeholder"),
        (broken("stale prices"), "mismatch", "stale: it stood still while the page's prices moved (40.00 GBP"),
        (broken("prices times 100"), "price_jump", "multiplied by 100, as from 40.00 GBP to 4000.00 GBP"),
        (broken("HTTP 403"), "failed", "The server answers HTTP 403"),
        (NO_BRAND, "coverage", "`brand` went from 100% of pages to 20%."),
        (Kind(habit="bad gtin"), "invalid_gtin", "4006381333932"),
    ],
)
def test_an_incident_is_one_finding_with_its_cause(crawls, kind, metric, said):
    crawls.add([1, 2, 3, 4], [GOOD] * 24 + [ON_REQUEST]).add(5, [kind] * 20 + [GOOD] * 4 + [ON_REQUEST])
    [finding] = crawls.review(5).findings
    assert finding.metric == metric
    assert said in finding.cause
    assert {page["url"] for page in finding.failing[:20]} == {f"https://shop.example/products/{n}" for n in range(20)}


@pytest.mark.parametrize(
    ("source", "site", "said"),
    [
        ("selector", {}, "learned selectors"),
        ("selector", {"selectors": {"price": ".price"}}, "your selectors"),
        ("visible", {}, "the visible page"),
    ],
)
def test_markup_that_vanished_behind_a_fallback_is_told_as_just_that(crawls, source, site, said):
    rescued = {"status": "ok", "null_reason": None, "field_sources": {"price": source}, "warning_codes": []}
    crawls.add([1, 2], [GOOD] * 20).add(3, [broken("markup removed")] * 20, **rescued)
    [finding] = crawls.review(3, **site).findings
    assert finding.metric == "markup_null_price"
    assert "block is gone" in finding.cause
    assert f"Prices keep coming from {said}, on all of these pages" in finding.cause


def test_a_sale_in_the_same_week_does_not_blur_a_factor_of_100(crawls):
    crawls.add([1, 2], [GOOD] * 20).add(3, [broken("prices times 100")] * 20, scale=0.5, displayed_price="20.00")
    [finding] = crawls.review(3).findings
    assert ("multiplied by 100" in finding.cause, len(finding.failing)) == (True, 20)


def test_the_command_quotes_the_host_and_names_the_warning(crawls):
    host = "a'; b $(c).example"
    crawls.add([1, 2], [GOOD] * 20, host=host).add(3, [broken("stale prices")] * 20, host=host)
    words = shlex.split(crawls.review(3).findings[0].command)
    assert words[3:5] == ["-w", str(crawls.store.path.parent)]
    assert words[5:] == ["-p", "host", host, "-p", "weeks", "2026-W02,2026-W03", "-p", "warning", "mismatch"]
