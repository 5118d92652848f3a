from random import Random

import pytest

from tests.analysis.crawls import GOOD, LISTING, broken, week
from workbench.errors import SettingsError, UsageError
from workbench.model.folders import ACKNOWLEDGED_FILE
from workbench.store.acknowledgements import (
    add_acknowledgements,
    read_acknowledgements,
    remove_acknowledgements,
)

HEALTHY = [1, 2, 3, 4]
REMOVED = broken("markup removed")
SHOP = [GOOD] * 20


def acknowledge(crawls, number, note="known", **options):
    entries = crawls.review(number).acknowledging("www.shop.example", note, **options)
    add_acknowledgements(crawls.store.path.parent, entries)


def test_a_new_currency_becomes_the_standard(crawls):
    crawls.add(HEALTHY, SHOP).add([5, 6], SHOP, currency="CHF")
    acknowledge(crawls, 5, "Moved to Zürich")
    crawls.add(7, SHOP, currency="CHF", scale=100)
    review = crawls.review(6)
    assert review.alerts[["state", "note"]].values.tolist() == [["acknowledged", "Moved to Zürich"]]
    assert list(review.hosts["standing"]) == ["acknowledged"]
    assert crawls.told(7) == [("price_jump", "new"), ("currency_change", "acknowledged")]
    remove_acknowledgements(crawls.store.path.parent, "shop.example")
    assert crawls.told(6) == [("currency_change", "ongoing")]


@pytest.mark.parametrize(("until", "state"), [(None, "new"), (week(9), "recovered")])
def test_the_old_values_are_a_break_after_a_change_for_good(crawls, until, state):
    crawls.add([*HEALTHY, 7], SHOP).add([5, 6], SHOP, currency="CHF")
    acknowledge(crawls, 5, until=until)
    assert crawls.told(7) == [("currency_change", state)]


def test_a_second_jump_alerts_and_can_be_acknowledged_too(crawls):
    crawls.add(HEALTHY, SHOP).add([5, 6], SHOP, scale=10).add([7, 8], SHOP, scale=1000)
    acknowledge(crawls, 6)
    assert [crawls.told(5), crawls.told(7)] == [[("price_jump", "new")]] * 2
    acknowledge(crawls, 7, "again")
    assert [finding.note for finding in crawls.review(8).findings] == ["again"]


def test_a_worse_break_and_a_second_one_alert(crawls):
    some, most = [REMOVED] * 15 + [GOOD] * 85, [REMOVED] * 30 + [GOOD] * 70
    crawls.add([*HEALTHY, 8], [GOOD] * 100).add([5, 6, 9], some).add(7, most)
    acknowledge(crawls, 5)
    states = [[state for _, state in crawls.told(number)] for number in (6, 7, 8, 9)]
    assert states == [["acknowledged"], ["new"], ["recovered"], ["new"]]


@pytest.mark.parametrize("fault", ["markup removed", "HTTP 403"])
def test_the_same_break_on_other_products_alerts(crawls, fault):
    first, others = ([GOOD] * start + [broken(fault)] * 6 + [GOOD] * (14 - start) for start in (0, 6))
    crawls.add(HEALTHY, SHOP).add([5, 6], first).add([7, 8, 9], others)
    acknowledge(crawls, 5)
    assert [[state for _, state in crawls.told(number)] for number in (6, 7, 8)] == [
        ["acknowledged"],
        ["new"],
        ["ongoing"],
    ]
    acknowledge(crawls, 8)
    assert [state for _, state in crawls.told(9)] == ["acknowledged"]


def test_a_second_break_stays_open_when_the_acknowledged_one_is_mended(crawls):
    crawls.add(HEALTHY, [GOOD] * 60).add(5, [REMOVED] * 15 + [GOOD] * 45).add(6, [REMOVED] * 30 + [GOOD] * 30)
    crawls.add([7, 8], [GOOD] * 15 + [REMOVED] * 15 + [GOOD] * 30)
    acknowledge(crawls, 5)
    assert [[state for _, state in crawls.told(number)] for number in (6, 7, 8)] == [["new"], ["ongoing"], ["ongoing"]]


def test_a_fault_that_strikes_at_random_stays_acknowledged(crawls):
    crawls.add(HEALTHY, [GOOD] * 100)
    for number in range(5, 11):
        crawls.add(number, Random(number).sample([REMOVED] * 30 + [GOOD] * 70, 100))
    acknowledge(crawls, 6)
    assert {state for number in range(7, 11) for _, state in crawls.told(number)} == {"acknowledged"}


def test_the_repair_of_an_acknowledged_jump_is_a_recovery(crawls):
    crawls.add([*HEALTHY, 7, 8], SHOP).add([5, 6, 9], SHOP, scale=100)
    acknowledge(crawls, 5)
    told = [[state for _, state in crawls.told(number)] for number in (6, 7, 8, 9)]
    assert told == [["acknowledged"], ["recovered"], [], ["new"]]


def test_a_smaller_range_becomes_the_usual_one(crawls):
    for weeks, products in ((HEALTHY, 40), ([5, 6], 24), (7, 10)):
        crawls.add(weeks, [GOOD] * products)
        crawls.add(weeks, [LISTING] * (40 - products), url="https://shop.example/collections/{}")
    acknowledge(crawls, 5)
    assert [crawls.told(6), crawls.told(7)] == [[("missing_products", "acknowledged")], [("missing_products", "new")]]


def test_new_titles_become_the_standard(crawls):
    crawls.add(HEALTHY, SHOP, title="Mug {}".format).add([5, 6], SHOP, title="Mug {}, handmade".format)
    acknowledge(crawls, 5)
    crawls.add(7, SHOP, title="Our shop")
    assert [crawls.told(6), crawls.told(7)] == [[("title_change", "acknowledged")], [("title_change", "new")]]


def test_it_does_not_cover_what_the_rest_of_its_week_brings(crawls):
    crawls.add(HEALTHY, [GOOD] * 100).add(5, [REMOVED] * 15 + [GOOD] * 35)
    acknowledge(crawls, 5)
    assert crawls.add(5, [REMOVED] * 50, first=50).told(5) == [("null_price", "ongoing")]
    acknowledge(crawls, 5)
    assert crawls.told(5) == [("null_price", "acknowledged")]


def test_a_silence_is_acknowledged_up_to_its_end(crawls):
    crawls.add(HEALTHY, SHOP).add(7, SHOP, url="https://other.example/products/{}")
    acknowledge(crawls, 5, until=week(6))
    assert [crawls.told(6), crawls.told(7)] == [[("silent", "acknowledged")], [("silent", "ongoing")]]


def test_what_cannot_be_acknowledged_is_refused(crawls):
    review = crawls.add(HEALTHY, SHOP).add(5, [REMOVED] * 20).review(5)
    faults = {"it has null_price": {"metric": "failed"}, "before": {"until": week(4)}, "note": {"note": " "}}
    for message, options in faults.items():
        with pytest.raises(UsageError, match=message):
            review.acknowledging("shop.example", **{"note": "known"} | options)


@pytest.mark.parametrize("text", ["[[alert]", "[[alert]]\nhost = 'a.example'", "[[alerts]]"])
def test_a_spoilt_file_is_named(tmp_path, text):
    (tmp_path / ACKNOWLEDGED_FILE).write_text(text)
    with pytest.raises(SettingsError, match=ACKNOWLEDGED_FILE):
        read_acknowledgements(tmp_path)


def test_wrong_prices_rank_before_more_missing_ones_that_are_newer(crawls):
    other = "https://other.example/products/{}"
    crawls.add(HEALTHY, SHOP).add([5, 6], SHOP, scale=100)
    crawls.add([*HEALTHY, 5], [GOOD] * 50, url=other).add(6, [REMOVED] * 50, url=other)
    harm = [(one.state, one.wrong_prices, one.missing_prices) for one in crawls.review(6).findings]
    assert harm == [("ongoing", 20, 0), ("new", 0, 50)]
