"""Weeks of values by product, judged without a store."""

import numpy as np
import pytest

from workbench.analysis.shifts import shift_episodes
from workbench.analysis.values import ABSENT, FALLBACK, Values

REGULAR = {number: round(20.37 + 7.13 * number, 2) for number in range(20)}
NEW_RANGE = {number: round(11.11 + 5.77 * number, 2) for number in range(20, 40)}
POINTS = {number: (5, 60)[number % 2] for number in range(40)}


def times(prices, factor, among=range(40)):
    return {number: round(price * factor, 2) if number in among else price for number, price in prices.items()}


def alerts(weeks, field="price"):
    products = np.array([number for week in weeks for number in week])
    prices = np.array([price for week in weeks for price in week.values()], float)
    same = np.zeros(len(prices))
    columns = {"product": products, "price": prices, "list price": same, "price source": same, "currency": same}
    columns |= {"brand": same}
    rows = np.split(np.arange(len(prices)), np.cumsum([len(week) for week in weeks])[:-1])
    values = Values(products, rows, columns | {"mismatched": same.astype(bool), field: prices, f"{field} form": same})
    episodes, _ = shift_episodes(
        values, [f"{number:02}" for number in range(len(weeks))], [field.removesuffix(" origin")]
    )
    return [(episode.shift.kind, int(episode.since)) for episode in episodes]


@pytest.mark.parametrize(
    "weeks",
    [
        pytest.param([times(REGULAR, 0.8), times(REGULAR, 0.7)], id="a deeper sale follows a sale"),
        pytest.param([times(times(REGULAR, 1.04), 0.7, range(12))], id="a sale comes with a new price list"),
        pytest.param(
            [times(REGULAR, 0.7), times(REGULAR | NEW_RANGE, 0.5), REGULAR | NEW_RANGE],
            id="a range that came during a sale goes to its regular prices",
        ),
    ],
)
def test_sales_without_former_prices_raise_no_alert(weeks):
    assert alerts([REGULAR] * 6 + weeks) == []


def test_products_that_go_to_another_price_point_during_a_sale_did_not_jump():
    assert alerts([POINTS] * 6 + [times(POINTS | {1: 5, 3: 5, 5: 5}, 0.5)]) == []
    assert alerts([POINTS] * 6 + [times(POINTS, 100, (1, 3, 5))]) == [("far", 6)]


def test_a_new_range_that_rises_steeply_after_no_sale_is_an_alert():
    assert alerts([REGULAR] * 6 + [REGULAR | NEW_RANGE, REGULAR | times(NEW_RANGE, 2)]) == [("factor", 7)]


@pytest.mark.parametrize("regular", [REGULAR, POINTS], ids=["many prices", "two prices"])
def test_steep_moves_both_ways_on_a_third_of_the_products_are_no_sale(regular):
    factors = [0.4, 2.7, 0.55, 1.6, 3.3, 0.3, 1.9]
    moved = {number: round(regular[number] * factors[number % 7], 2) for number in range(len(regular) * 7 // 20)}
    assert alerts([regular] * 6 + [regular | moved]) == [("scattered", 6)]


def test_modest_moves_both_ways_alert_although_a_sale_came_before():
    decoys = times(times(REGULAR, 1.15, range(6)), 0.8, range(6, 12))
    decoys = {number: price + (number < 12) * number / 10 for number, price in decoys.items()}
    assert alerts([REGULAR] * 4 + [times(REGULAR, 0.7), REGULAR, REGULAR, decoys]) == [("scattered", 7)]


def test_a_price_list_that_rises_unevenly_is_the_shops_own():
    assert alerts([REGULAR] * 6 + [{number: price + 10 for number, price in REGULAR.items()}]) == []


def test_titles_that_go_back_are_no_break():
    first, second = (times(REGULAR, 2, range(count)) for count in (4, 8))
    assert alerts([REGULAR] * 6 + [second], "title") == [("changed", 6)]
    assert alerts([REGULAR] * 6 + [first, second, REGULAR], "title") == []


def test_a_fallbacks_value_is_lost_only_where_it_had_always_come():
    found, absent = (dict.fromkeys(REGULAR, origin) for origin in (FALLBACK, ABSENT))
    assert alerts([found] * 6 + [absent], "brand origin") == [("lost", 6)]
    assert alerts([absent] * 4 + [found] * 2 + [absent], "brand origin") == []
