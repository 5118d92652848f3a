import pandas as pd
import pytest

from tests.analysis.crawls import BLANK, GOOD, LISTING, NO_BRAND, ON_REQUEST, broken, week
from workbench.analysis.pages import failing_pages
from workbench.analysis.rates import pooled
from workbench.errors import UsageError
from workbench.settings import Settings


def test_listings_are_left_out_and_failures_have_their_own_rate(crawls):
    crawls.add(1, [GOOD] * 3 + [ON_REQUEST, broken("HTTP 403"), LISTING])
    crawls.add(1, [BLANK], first=9, status="gated", null_reason="gated")
    rates = crawls.rates(1)
    assert (rates.pages_seen, rates.pages_tried, rates.pages) == (7, 6, 4)
    assert (rates.null_price, rates.failed, rates.gated) == (0.25, 1 / 6, 1 / 6)


def test_a_url_counts_once_a_week_by_its_latest_fetch(crawls):
    rates = crawls.add(1, [ON_REQUEST] * 2, day=1).add(1, [GOOD], day=4).rates(1)
    assert (rates.pages, rates.null_price) == (2, 0.5)


def test_quarantined_pages_are_null_prices_by_reason(crawls):
    rates = crawls.add(1, [GOOD] * 2 + [broken("currency dropped"), ON_REQUEST]).rates(1)
    assert (rates.null_price, rates.quarantined, rates.warning_missing_currency) == (0.5, 0.25, 0.25)
    assert (rates.null_price_missing_currency, rates.null_price_not_stated) == (0.25, 0.25)


def test_the_null_price_is_given_before_and_after_fallbacks(crawls):
    crawls.add(1, [GOOD] * 3).add(1, [broken("markup removed")], first=3, null_reason=None, status="ok")
    rates = crawls.rates(1)
    assert (rates.markup_null_price, rates.markup_null_price_no_markup, rates.null_price) == (0.25, 0.25, 0)


@pytest.mark.parametrize("looks", [BLANK, LISTING])
def test_a_page_that_was_a_product_stays_in_the_count(crawls, looks):
    url = "https://shop.example/lamp{}x"
    rates = crawls.add(1, [GOOD] * 2, url=url).add(2, [GOOD, looks], url=url).rates(2)
    assert (rates.pages, rates.null_price, rates.coverage, rates.completeness) == (2, 0.5, 0.5, 0.5)


@pytest.mark.parametrize(
    ("known", "new", "counts"),
    [
        ("/products/lamp-{}", "/products/chair", True),
        ("/products/lamp-{}", "/pages/about", False),
        ("/products/lamp-{}", "/products/lamp-1/reviews", False),
        ("/en/p/lamp-{}x", "/de/p/stuhl", True),
        ("/en/lamp-{}x", "/en/about", False),
        ("/lamp{}x/dp/B0X", "/chair/dp/B0Y", True),
        ("/lamp-p-{}.html", "/seats/chair-p-77.html", True),
        ("/lamp{}x/p", "/chair/p", True),
        ("/item.php?id={}", "/item.php?id=77", True),
        ("/item.php?id={}", "/page.php?name=about", False),
        ("/lamp{}x", "/about-us", False),
        ("/lamp{}x.html", "/about-us.html", False),
        ("/products/lamp-{}", "/pages/black-friday-2025", False),
        ("/lamp-{}", "/chair-77", True),
    ],
)
def test_a_new_url_without_markup_counts_if_it_fits_the_pattern(crawls, known, new, counts):
    crawls.add(1, [GOOD] * 5, url=f"https://shop.example{known}").add(2, [BLANK], url=f"https://shop.example{new}")
    assert crawls.rates(2).pages == counts


def test_a_pattern_is_inferred_only_from_pages_up_to_that_week(crawls):
    crawls.add(1, [BLANK], first=50).add(2, [GOOD] * 9).add(2, [BLANK], first=50)
    assert list(crawls.review(2).rates["pages"]) == [0, 10]


def test_a_configured_pattern_replaces_the_inferred_one(crawls):
    crawls.add(1, [GOOD] * 5 + [BLANK]).add(1, [BLANK] * 2 + [LISTING], url="https://shop.example/item/{}")
    assert crawls.rates(1, product_url_pattern=r"(?<=/)item/").pages == 7


def test_a_lost_field_counts_as_unstructured_and_one_never_given_does_not(crawls):
    crawls.add([1, 2], [GOOD] * 6 + [NO_BRAND] * 4).add(3, [NO_BRAND] * 10)
    assert list(crawls.review(3).rates["coverage"]) == pytest.approx([1, 1, 5 / 5.6])


def test_price_rates_do_not_apply_to_other_entities(crawls):
    rates = crawls.add(1, [GOOD] * 4).rates(1, entity="Event")
    assert pd.isna(rates.null_price)
    assert pd.isna(rates.markup_null_price)
    assert rates.coverage == 1


def test_a_week_of_failures_has_no_rates_rather_than_zeros(crawls):
    rates = crawls.add(1, [broken("HTTP 403")] * 4).rates(1)
    assert rates.failed == 1
    assert rates[["coverage", "null_price", "warnings"]].isna().all()


def test_hosts_are_pooled_by_their_pages(crawls):
    crawls.add(1, [GOOD] * 9).add(1, [ON_REQUEST], url="https://small.example/p/{}")
    assert pooled(crawls.review(1).rates)["null_price"].tolist() == [0.1]


def test_a_rate_leads_to_its_pages(crawls):
    store = crawls.add(1, [GOOD] * 4 + [LISTING]).add(2, [GOOD, BLANK, NO_BRAND, broken("HTTP 403")]).stored()

    def numbers(metric):
        return [url[-1] for url in failing_pages(store, Settings(), metric, ["shop.example"], [week(2)])["url_key"]]

    assert (numbers("null_price"), numbers("coverage"), numbers("failed")) == (["1"], ["1", "2"], ["3"])
    with pytest.raises(UsageError, match="'nul_price' is no warning code or rate"):
        numbers("nul_price")
