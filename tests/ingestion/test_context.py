import json
import random
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.ingestion.shops import MONDAY, add, product, products, response, rows
from tests.ingestion.trials import contents
from workbench import Workspace
from workbench.ingestion.context import CANDIDATES, Tally, advance
from workbench.ingestion.preview import preview
from workbench.model.page import Page

pytestmark = pytest.mark.slow

MINUTE = timedelta(minutes=1)
SUNDAY_NIGHT = MONDAY + timedelta(days=6, hours=11, minutes=50)


def price_sources(workspace):
    return dict(rows(workspace, "SELECT week, string_agg(DISTINCT field_sources['price']) FROM pages GROUP BY ALL"))


def test_prices_keep_coming_through_any_number_of_weeks_without_markup(workspace):
    add(workspace, products(3))
    for week in (1, 2, 30):
        add(workspace, products(2, week, markup=False))
    assert list(map(price_sources(workspace).get, ["2026-W11", "2026-W12", "2026-W40"])) == ["selector"] * 3
    assert rows(workspace, "SELECT pages, last_agreed FROM selectors WHERE field = 'price'") == [(3, "2026-W10")]


def test_a_week_does_not_teach_itself(workspace):
    add(workspace, [*products(3), product(9, markup=False)])
    assert rows(workspace, "SELECT field_sources['price'] FROM pages WHERE title = 'Mug 9'") == [("visible",)]


def test_proof_takes_three_urls_which_may_come_in_different_weeks(workspace):
    add(workspace, [*products(2), *products(2, 1), product(9, 2, markup=False)])
    assert price_sources(workspace)["2026-W12"] == "visible"
    add(workspace, [product(5, 1)])
    assert price_sources(workspace)["2026-W12"] == "selector"
    workspace.forget("https://shop.example/products/mug-5")
    assert price_sources(workspace)["2026-W12"] == "visible"


def test_a_selector_that_stops_agreeing_is_dropped(workspace):
    add(workspace, [*products(3), *products(3, 1, shown="99.00"), *products(3, 2, markup=False)])
    assert price_sources(workspace)["2026-W12"] == "visible"


def test_learning_can_be_turned_off(workspace):
    add(workspace, [*products(3), *products(1, 1, markup=False)])
    workspace.settings_path.write_text("[defaults]\nlearn_selectors = false")
    workspace.reprocess()
    assert price_sources(workspace)["2026-W11"] == "visible"
    assert rows(workspace, "FROM selectors") == []


def test_a_host_keeps_its_selectors_through_weeks_that_only_others_fill(workspace):
    add(workspace, products(3))
    add(workspace, products(1, 4, host="other.example"))
    add(workspace, products(1, 2, host="other.example"))
    add(workspace, [*products(1, 5, markup=False), *products(1, 6, host="other.example", markup=False)])
    assert [price_sources(workspace)[week] for week in ("2026-W15", "2026-W16")] == ["selector", "visible"]


def test_preview_uses_what_earlier_weeks_taught(workspace):
    add(workspace, products(3))
    pages = [product(9, week, markup=False) for week in (0, 1)]
    results = preview(pages, workspace.settings, workspace.path)
    assert [outcome.summary.field_sources["price"] for _, outcome in results] == ["visible", "selector"]


def chosen_after(*weeks):
    known = []
    for number, week in enumerate(weeks):
        tallies = [
            Tally("h", "price", selector, agreed, disagreed, [f"u{url}" for url in range(min(agreed, 3))])
            for selector, (agreed, disagreed) in week.items()
        ]
        known = list(advance(known, tallies, str(number)))
        assert len(known) <= CANDIDATES
    return [candidate.selector for candidate in known if candidate.chosen]


@pytest.mark.parametrize(
    ("weeks", "expected"),
    [
        ([{".price": (19, 1)}], [".price"]),
        ([{".price": (16, 4)}], []),
        ([{".a": (5, 0), ".everywhere": (20, 0)}], [".everywhere"]),
        ([{".old": (20, 0)}, {".old": (20, 0)}, {".redesigned": (20, 0)}], [".redesigned"]),
        ([{".wide": (20, 0), ".a": (4, 0)}, {".a": (1, 0)}], [".wide"]),
        ([{".price": (3, 0)} | {f"#p{number}": (1, 0) for number in range(50)}], [".price"]),
    ],
)
def test_the_selector_that_holds_best_is_chosen(weeks, expected):
    assert chosen_after(*weeks) == expected


def shopify_view(workspace):
    return rows(workspace, "SELECT price, currency, availability, field_sources['price'] FROM pages ORDER BY ALL")


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_responses_become_evidence_in_any_order_and_across_midnight(workspace, order):
    inputs = [
        product(1, at=SUNDAY_NIGHT),
        response(1, "js", SUNDAY_NIGHT + MINUTE),
        response(1, "json", SUNDAY_NIGHT + 20 * MINUTE),
    ]
    for position in order:
        add(workspace, [inputs[position]])
    assert shopify_view(workspace) == [("19.00", "CHF", "out_of_stock", "shopify")]


def test_the_nearest_response_leads(workspace):
    far, near = response(1, "json", MONDAY - 30 * MINUTE), response(1, "json", MONDAY + MINUTE, price="17.00")
    assert add(workspace, [far, near, product(1)]).paired == 2
    assert shopify_view(workspace) == [("17.00", "CHF", "in_stock", "shopify")]


@pytest.mark.parametrize(
    "page",
    [
        product(1, at=MONDAY + 61 * MINUTE),
        product(1, host="other.example"),
        replace(product(1), url="https://shop.example/de/products/mug-1"),
        replace(product(1), status=403),
    ],
)
def test_a_response_with_no_page_is_a_page(workspace, page):
    add(workspace, [page, response(1, "json", MONDAY)])
    assert [row[3] == "shopify" for row in shopify_view(workspace)] == [True, False]


def test_a_list_of_products_gives_a_page_each(workspace):
    listed = [json.loads(response(number, "json", MONDAY).body)["product"] for number in range(3)]
    body = json.dumps({"products": listed}).encode()
    pages = [Page(body, MONDAY, "https://shop.example/products.json"), Page(body, MONDAY), product(1)]
    add(workspace, pages)
    assert rows(workspace, "SELECT host, count(*) FROM latest GROUP BY 1 ORDER BY 1") == [
        ("shop.example", 3),
        ("unknown", 3),
    ]
    assert add(workspace, pages).added == 0


def mixed_pages(chance):
    pages = []
    for week in range(5):
        for host in ("shop.example", "other.example"):
            options = chance.choice([{}, {}, {"markup": False}, {"shown": "99.00"}, {"css": "amount"}])
            for number in chance.sample(range(6), chance.randint(1, 4)):
                at = SUNDAY_NIGHT + timedelta(weeks=week, minutes=chance.randint(0, 12))
                pages.append(product(number, host=host, at=at, **options))
                if chance.random() < 0.3:
                    moment = at + chance.randint(-80, 80) * MINUTE
                    pages.append(response(number, chance.choice(["js", "json"]), moment, host=host))
    return pages


@pytest.mark.parametrize("seed", range(3))
def test_context_depends_on_neither_batches_nor_order_nor_what_was_forgotten(workspace, tmp_path, seed):
    chance = random.Random(seed)
    pages = mixed_pages(chance)
    add(workspace, [page for page in pages if "shop.example/products/mug-2" not in page.url])
    chance.shuffle(pages)
    other = Workspace(tmp_path / "other")
    for start in range(0, len(pages), 12):
        add(other, pages[start : start + 12], per_shard=5)
    other.forget("shop.example/products/mug-2")
    assert contents(other) == contents(workspace)
