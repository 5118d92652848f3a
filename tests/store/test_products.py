from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pandas as pd
import pyarrow as pa
import pytest

from tests.ingestion.shops import MONDAY, add, product, rows
from tests.store.generated_rows import append_generated
from workbench import Workspace
from workbench.model.weeks import week_of
from workbench.store.acknowledgements import Acknowledgement, add_acknowledgements
from workbench.store.products import PRODUCT_VIEWS
from workbench.store.schema import arrow_schema

NO_PRICE = {"price": None, "price_minor": None, "price_trust": None, "sku": None, "title": None, "availability": None}
GONE = NO_PRICE | {"status": "failed", "http_status": 404, "page_kind": "other"}
DOWN = GONE | {"http_status": 503}
SOLD = {"availability": "out_of_stock"}
SHOWN = {"field_sources": {"price": "visible", "availability": "visible"}}
SINGLE = {"price_trust": "single_source"}


def at(cents, **more):
    return {"price": f"{cents / 100:.2f}", "price_minor": cents} | more


def market(name, cents):
    return at(cents, market=name, path=f"{name}/p")


def led(name):
    return {"final_url": f"https://redirected.example/{name}/p/0"}


def steady(count, weeks=3):
    return [[at(1000 + 100 * number)] * weeks for number in range(count)]


# For each host and product, its page in each week from W10 on; None where it was not fetched.
STORIES = {
    "sale": [[at(1000), at(799), at(799), at(1000)]],
    "moved": [[at(1000), at(1100, path="new")]],
    "prefixed": [[at(1000), market("en", 1100)]],
    "markets": [[market("uk", 1000), market("de", 1200)]],
    "fallback": [[at(1000), at(500, **SHOWN), at(1100)]],
    "two-sources": [[at(1000), at(1000, **SHOWN), at(1200, **SHOWN), at(1200)]],
    "struck": [
        [
            at(1000, markup_price="10.00"),
            at(700, markup_price="10.00", list_price_minor=1000, **SHOWN),
            at(1000, markup_price="10.00"),
        ]
    ],
    "club": [[at(1000, markup_price="10.00"), at(700, list_price_minor=1000, **SHOWN)]],
    "reused": [[at(1000), at(3000, sku="J1", title="Jug"), at(3300, sku="J1", title="Tall jug")]],
    "cents": [[at(1000), at(100000), at(1000)]],
    "repaired": [[at(1000), at(100000), at(900)]],
    "worse": [[at(1000), at(100000), at(10000000)]],
    "twice": [[at(1000), at(100000), at(1000), at(90000)]],
    "tenfold": [[at(cents), at(10 * cents), at(max(cents, 1100))] for cents in range(1000, 1600, 100)],
    "clearance": [*steady(5), [at(5000), at(500)]],
    "marked-down": [
        [at(5000 + 100 * n), at(500, list_price_minor=5000 + 100 * n), at(5000 + 100 * n)] for n in range(4)
    ],
    "in-break": [[at(cents), at(100 * cents), at(110 * cents), at(cents + 100)] for cents in (1000, 2000)],
    "still-broken": [
        *([at(cents), at(cents), at(100 * cents), at(110 * cents)] for cents in (1000, 2000, 3000)),
        [None, None, at(250000), at(260000)],
    ],
    "instalment": [[at(12 * cents), at(cents), at(cents + 50), at(12 * cents)] for cents in (1000, 2000)],
    "newcomer": [*([at(cents), at(100 * cents), at(cents)] for cents in (1000, 2000)), [None, at(150000), at(1500)]],
    "born-broken": [*steady(5), *([at(100 * cents), at(cents), at(cents)] for cents in (1000, 1200))],
    "began-broken": [[at(100 * c), at(c), at(c), at(c + 100), at(100 * c)] for c in (1000, 2000)],
    "began-low": [[at(cents), *[at(12 * cents)] * 3] for cents in (1000, 2000)],
    "shifted": [[at(1999), at(1999), at(19990)]],
    "born-flat": [[at(100), at(cents), at(cents)] for cents in (1000, 2000, 3000, 4000)],
    "minority": [*steady(16), *([first, at(2999), at(2999)] for first, *_ in steady(4)), [at(2999)] * 3],
    "fee": [*steady(9), [at(4000), at(495), at(495)], [at(5000), at(495), at(4500)]],
    "mild-fee": [*steady(5), [at(2000), at(495)], [at(2100), at(495)]],
    "lone-fee": [[at(4000, **SINGLE), at(495, **SINGLE)]],
    "fallback-fee": [[at(4000), at(495, **SINGLE, **SHOWN)]],
    "vouched": [[at(495, **SINGLE, **SHOWN), at(40000)]],
    "redirected": [[at(1000, **led("de")), at(1200, **led("fr")), at(900, **led("de"))]],
    "no-country": [[at(1000), at(1100, final_url="https://no-country/p/0?country=de-at")]],
    "euro": [[at(1000, currency="GBP"), at(1200), at(1300)]],
    "rise": [[at(cents), at(round(1.04 * cents))] for cents in range(1000, 1600, 100)],
    "price-points": [[at(100 * (20 + n) - 1), at(1000 * (1 + n // 5) - 1)] for n in range(15)],
    "two-points": [[at(cents, **SINGLE), at(cents, **SINGLE)] for cents in (500, 500, 5000, 5000)]
    + [[at(500, **SINGLE), at(5000, **SINGLE)]],
    "for-good": [[at(100000), *[at(1000)] * 13], [*[at(100000)] * 8, *[at(1000)] * 6]],
    "accepted": [[at(100 * cents), at(cents), at(cents)] for cents in (1000, 2000)],
    "currency": [[at(1000), at(1200, currency="USD")]],
    "tax": [[at(1190, tax_included=True), at(1000, tax_included=False)]],
    "disputed": [[at(1000), at(1500, price_trust="disputed")]],
    "never": [[at(1500, price_trust="disputed")]],
    "one-price": [[first, at(4999), last] for first, _, last in steady(6)],
    "stock": [[at(1000), at(1000, **SOLD), DOWN, at(1000)], [at(1000), at(1000, **SOLD, **SHOWN)]],
    "delisted": [[at(1000), GONE, GONE, at(1000)]],
    "all-gone": [[first, GONE, last] for first, _, last in steady(6)],
    "turnover": [*steady(9), [at(500), None, None], [None, at(600), at(600)]],
    "smaller": [*steady(9), [at(500), at(500), None]],
    "larger": [*steady(3), *([None, *weeks[1:]] for weeks in steady(5))],
    "thinned": [*steady(10, 4), [at(500), at(500), None, None]],
    "shrunk": [*steady(8, 4), *[[at(500), at(500), None, None]] * 2],
    "new-range": [*steady(2), *([None, None, weeks[2]] for weeks in steady(2))],
    "all-sold": [[first, first | SOLD, first] for first, *_ in steady(6)],
    "outage": [*steady(9), [at(500), DOWN, DOWN], [DOWN, at(600), at(600)]],
}


def fetch(name, number, week, path="p", **cells):
    url, time = f"https://{name}.example/{path}/{number}", MONDAY + timedelta(weeks=week)
    keys = {"page_key": f"{url} {week}", "url_key": url, "source_url": url, "host": name, "week": week_of(time)}
    usual = {"fetched_at": time, "title": f"Mug {number}", "sku": f"M{number}", "status": "ok", "page_kind": "product"}
    usual |= {"currency": "EUR", "currency_exponent": 2, "price_trust": "confirmed", "availability": "in_stock"}
    return keys | usual | {"field_sources": {"price": "json-ld", "availability": "json-ld"}} | cells


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("stories"))
    pages = [
        fetch(name, number, week, **cells)
        for name, products in STORIES.items()
        for number, weeks in enumerate(products)
        for week, cells in enumerate(weeks)
        if cells
    ]
    schema = pa.schema(arrow_schema("records").field(name) for name in {name for page in pages for name in page})
    append_generated(workspace.store, [pa.Table.from_pylist(pages, schema)])
    add_acknowledgements(
        workspace.path, [Acknowledgement("accepted", "price_jump", "2026-W12", "Mended", {"price_jump": 1})]
    )
    return {view: workspace.sql(f"FROM {view}") for view in PRODUCT_VIEWS}


def cells(frame, *columns):
    return sorted(frame[list(columns)].itertuples(index=False, name=None))


def test_price_changes_are_those_that_a_shop_made(views):
    changes = views["price_changes"]
    assert changes[changes.host == "sale"].change.min() == -0.201
    whole_shops = changes.host.isin(["marked-down", "price-points", "rise"])
    assert changes[whole_shops].host.value_counts().to_dict() == {"marked-down": 8, "price-points": 14, "rise": 6}
    assert cells(changes[~whole_shops], "host", "week", "price_before", "price") == [
        ("began-broken", "2026-W13", 10, 11),
        ("began-broken", "2026-W13", 20, 21),
        ("clearance", "2026-W11", 50, 5),
        ("euro", "2026-W12", 12, 13),
        ("fallback", "2026-W12", 10, 11),
        ("fee", "2026-W12", 50, 45),
        ("in-break", "2026-W13", 10, 11),
        ("in-break", "2026-W13", 20, 21),
        ("moved", "2026-W11", 10, 11),
        ("no-country", "2026-W11", 10, 11),
        ("redirected", "2026-W12", 10, 9),
        ("repaired", "2026-W12", 10, 9),
        ("reused", "2026-W12", 30, 33),
        ("sale", "2026-W11", 10, 7.99),
        ("sale", "2026-W13", 7.99, 10),
        ("struck", "2026-W11", 10, 7),
        ("struck", "2026-W12", 7, 10),
        ("tenfold", "2026-W12", 10, 11),
        ("two-points", "2026-W11", 5, 50),
        ("two-sources", "2026-W12", 10, 12),
    ]


def test_a_product_has_its_latest_trusted_price_in_each_market(views):
    prices = views["current_prices"].set_index("host")
    assert cells(prices.loc["markets"], "market", "price") == [("de", 12), ("uk", 10)]
    assert pd.isna(prices.market["no-country"])
    assert prices.price[["moved", "prefixed", "disputed", "delisted"]].tolist() == [11, 11, 10, 10]
    disputed = prices.loc["disputed"]
    assert (disputed.priced_at, disputed.last_seen) == (MONDAY, MONDAY + timedelta(weeks=1))
    assert disputed.age_days == pytest.approx((datetime.now(UTC) - MONDAY).days, abs=1)
    assert prices.loc["never", ["price", "age_days"]].isna().all()


@pytest.mark.parametrize(
    ("host", "prices", "doubted"),
    [
        ("still-broken", [10, 20, 30], [1100, 2200, 2600, 3300]),
        ("worse", [10], [100000]),
        ("newcomer", [10, 15, 20], []),
        ("born-broken", [10, 10, 11, 12, 12, 13, 14], []),
        ("began-broken", [11, 21], [1000, 2000]),
        ("began-low", [120, 240], []),
        ("shifted", [19.99], [199.9]),
        ("born-flat", [10, 20, 30, 40], []),
        ("minority", sorted([*range(10, 26), *range(10, 14), 29.99]), [29.99] * 4),
        ("fee", [*range(10, 19), 40, 45], [4.95]),
        ("lone-fee", [40], [4.95]),
        ("fallback-fee", [40], [4.95]),
        ("vouched", [400], []),
        ("redirected", [9, 12], []),
        ("euro", [13], []),
        ("for-good", [10, 1000], [10]),
        ("accepted", [10, 20], []),
    ],
)
def test_a_break_leaves_the_last_sound_price_standing(views, host, prices, doubted):
    own = views["current_prices"].query("host == @host")
    assert (sorted(own.price.dropna()), sorted(own.doubted_price.dropna())) == (prices, doubted)


def test_assortment_changes_are_not_those_of_the_crawl(views):
    assert cells(views["assortment_changes"], "host", "week", "event", "seen_by", "title") == [
        ("delisted", "2026-W11", "left", "page", "Mug 0"),
        ("delisted", "2026-W13", "returned", "page", "Mug 0"),
        ("new-range", "2026-W12", "arrived", "crawl", "Mug 2"),
        ("new-range", "2026-W12", "arrived", "crawl", "Mug 3"),
        ("still-broken", "2026-W12", "arrived", "crawl", "Mug 3"),
        ("stock", "2026-W11", "sold_out", "page", "Mug 0"),
        ("stock", "2026-W13", "back_in_stock", "page", "Mug 0"),
        ("thinned", "2026-W12", "left", "crawl", "Mug 10"),
        ("turnover", "2026-W11", "arrived", "crawl", "Mug 10"),
        ("turnover", "2026-W11", "left", "crawl", "Mug 9"),
    ]


def test_a_paths_settings_reach_its_stored_pages_alone(tmp_path):
    workspace, pages = Workspace(tmp_path), []
    for week, path in enumerate(["uk", "trade", "ukulele"]):
        page = product(1, week, currency=None, sku="M1")
        pages.append(replace(page, url=f"https://shop.example/{path}/mug"))
    add(workspace, pages)
    workspace.settings_path.write_text(
        '[sites."shop.example/uk"]\ncurrency = "GBP"\n[sites."https://www.shop.example/Trade/"]\ncurrency = "EUR"'
    )
    workspace.up_to_date_store()
    assert rows(workspace, "SELECT market, currency, price FROM current_prices ORDER BY ALL") == [
        ("trade", "EUR", "21.50"),
        ("uk", "GBP", "21.50"),
        (None, None, None),
    ]
    assert workspace.reprocess().rebuilt == 0
