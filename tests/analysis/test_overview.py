from datetime import timedelta

import pandas as pd
import pytest

from tests.analysis.crawls import GOOD, LISTING, NO_BRAND, ON_REQUEST, broken, week
from workbench.analysis.overview import overview, summary
from workbench.analysis.rates import pooled, shares
from workbench.errors import UsageError
from workbench.model.weeks import week_start
from workbench.settings import Settings


def on_thursday(crawls, number, *arguments):
    return overview(crawls.stored(), Settings(), *arguments, now=week_start(week(number)) + timedelta(days=3))


def test_segments_add_up_to_the_hosts_rates(crawls):
    sale, rest = "https://shop.example/uk/sale/{}", "https://shop.example/lamp-{}/"
    crawls.add([1, 2], [GOOD] * 6, url=sale, platform="Magento").add([1, 2], [GOOD] * 6, url=rest)
    crawls.add(3, [NO_BRAND] * 3 + [ON_REQUEST] * 3, url=sale, platform="Magento")
    crawls.add(3, [GOOD] * 4 + [broken("HTTP 403")] * 2, url=rest).add(3, [LISTING], url="https://shop.example/{}")
    report = on_thursday(crawls, 5, week(3))

    pd.testing.assert_frame_equal(pooled(report.history), pooled(report.review.rates))
    split = shares(report.current, ["null_price", "failed"], ["platform", "section"])
    assert split[["platform", "section", "rate", "share", "pages"]].to_numpy().tolist() == [
        ["Magento", "/sale/", "null_price", 0.5, 6],
        ["unknown", "/", "null_price", 0, 4],
        ["Magento", "/sale/", "failed", 0, 6],
        ["unknown", "/", "failed", 2 / 6, 6],
    ]
    with pytest.raises(UsageError, match="did you mean 'null_price'"):
        shares(report.current, ["nul_price"])


def test_a_shop_with_a_folder_for_each_product_has_few_sections(crawls):
    current = on_thursday(crawls.add(1, [GOOD] * 40, url="https://shop.example/lamp-{}/p"), 3).current
    assert (len(current), current["pages"].sum()) == (9, 40)


def test_a_pile_is_described_whole_with_the_pages_of_the_week_that_has_just_begun(crawls):
    for number in (1, 4, 7):  # a page now and then is no crawl that could fall silent
        crawls.add(number, [GOOD], url=f"https://now-and-then.example/p/{number}-{{}}", sku=None)
    crawls.add(2, [broken("stale prices"), GOOD], url="https://stale.example/p/{}")
    crawls.add(29, [broken("currency dropped")] * 2, url="https://bare.example/p/{}")
    crawls.add(30, [LISTING], url="https://list.example/{}")

    report = on_thursday(crawls, 30)

    told = summary(report)
    assert told["headline"] == (
        "A first look at 4 shops: 2 give usable prices, 1 gives none and 1 has no product page. "
        "Prices are disputed on 1 shop and quarantined on 1 shop."
    )
    assert (told["pages"], told["hosts"]["seen"], told["alerts"], report.weeks) == (8, 4, [], [])
    assert list(report.shops["host"][:2]) == ["bare.example", "stale.example"]
    assert list(report.mismatches["host"]) == ["stale.example"]
    assert report.null_prices[["reason", "after_fallbacks"]].to_numpy().tolist() == [["missing_currency", 2]]


def test_a_pile_does_not_hide_the_verdict_on_a_host_that_is_followed(crawls):
    for number in range(5):
        crawls.add(1, [ON_REQUEST], url=f"https://once-{number}.example/p/{{}}")
    report = on_thursday(crawls.add([8, 9], [GOOD] * 20), 10)
    assert summary(report)["headline"] == "Nothing broke on the 1 host that could be judged."
    assert list(report.shops["no_price"]) == [1] * 5


def test_a_host_that_the_store_lacks_is_refused(crawls):
    with pytest.raises(UsageError, match=r"did you mean 'shop\.example'"):
        on_thursday(crawls.add(1, [GOOD]), 3, None, ["shop.exampel"])


def test_a_first_look_counts_every_page_of_a_shop_that_was_fetched_twice(crawls):
    crawls.add([1, 2], [GOOD]).add(9, [LISTING], url="https://shop.example/all/{}")
    for number in range(3):
        crawls.add(20, [GOOD], url=f"https://other-{number}.example/p/{{}}")
    report = overview(crawls.stored(), Settings())
    assert report.is_first_look
    assert report.shops.set_index("host").loc["shop.example", ["pages", "usable"]].tolist() == [3, 2]
