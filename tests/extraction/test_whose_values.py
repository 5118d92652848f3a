"""Values that stand on the page and belong to another product or variant."""

import json
from html import escape

import pytest

import workbench
from tests.extraction.pages import codes, extracted, node, offer, prices, product, record, tags, written

URL = "https://shop.example/products/cap"
PRICE = '<p class="price">20.00 EUR</p><button>Add to cart</button>'
OUT = "OutOfStock"


def test_a_shops_own_rating_with_its_range_of_prices_is_no_product():
    range_ = node("AggregateOffer", lowPrice=5, highPrice=500, priceCurrency="EUR")
    rating = node("AggregateRating", ratingValue=4.8, reviewCount=900)
    found = record(product("Tarnby Ltd", sku="shop", aggregateRating=rating, offers=range_), body=PRICE)
    assert (found.title, found.sku, prices(found)) == ("Field Cap", None, (2000, 2000))


@pytest.mark.parametrize("syntax", ["microdata", "rdfa"])
def test_a_lone_product_among_recommendations_is_not_the_subject(syntax):
    brush = written(product("Hat Brush", sku="B-1", offers=offer("9")), syntax)
    extraction = extracted(body=f'{PRICE}<section class="related">{brush}</section>')
    assert (extraction.record.price, extraction.record.sku) == ("20.00", None)


def test_a_wrapper_of_the_heading_is_no_recommendation_whatever_its_class():
    cap = written(product("Cap, moss", sku="C-1", offers=offer()), "microdata")
    assert workbench.extract(f'<div class="has-related"><h1>Feldmütze</h1>{cap}</div>', URL).record.sku == "C-1"


def test_properties_of_a_recommendation_or_a_review_are_not_the_products():
    html = """<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Field Cap</h1>
        <div class="upsells"><span itemprop="sku">B-1</span></div>
        <div itemprop="review"><p itemprop="description">For my son</p></div></div>"""
    extraction = workbench.extract(html, URL)
    assert (extraction.record.sku, extraction.record.description) == (None, None)
    assert "my son" not in repr(extraction.evidence)


def test_markup_that_names_another_product_than_the_page_does_is_flagged():
    titled = tags(og__title="Field Cap")
    assert "source_conflict" in codes(record(product("Rain Hood", offers=offer()), titled))
    assert not codes(record(product("Rain Hood", url=URL, offers=offer()), titled, url=URL))


def test_the_carts_total_above_the_heading_is_no_price():
    cart = '<a class="cart-contents" href="/cart/"><span class="amount">$120.00</span></a>'
    found = workbench.extract(f"{cart}<h1>Field Cap</h1><button>Add to cart</button>", URL).record
    assert (found.status, found.price) == ("ok", None)


@pytest.mark.parametrize(
    ("stated", "sku"), [("SKU: C-1", "C-1"), ("Art.-Nr.: 104", "104"), ("C:1", "C:1"), ("SKU:", None)]
)
def test_a_label_is_no_part_of_the_sku(stated, sku):
    assert record(product(sku=stated)).sku == sku


@pytest.mark.parametrize(
    ("page", "suffix"), [(f"{URL}?variant=2", "&currency=EUR"), ("https://shop.example/de/products/cap?variant=2", "")]
)
def test_the_url_selects_a_variant_whose_own_url_is_spelt_otherwise(page, suffix):
    offers = [offer(f"{n}0", sku=f"C-{n}", url=f"{URL}?variant={n}{suffix}") for n in (1, 2)]
    found = record(product(url=URL, sku="C-1", offers=offers), url=page)
    assert (found.sku, prices(found)) == ("C-2", (2000, 2000))


def test_a_selected_variant_with_no_sku_does_not_get_its_siblings():
    offers = [offer("10", url=f"{URL}?variant=1"), offer("20", sku="C-2", url=f"{URL}?variant=2")]
    assert record(product(sku="C-2", offers=offers), url=f"{URL}?variant=1").sku is None


def shopify_state(*variants):
    listed = [{"id": n, "sku": f"C-{n}", "price": price, "available": True} for n, price in enumerate(variants, 1)]
    state = {"title": "Field Cap", "handle": "cap", "vendor": "Tarnby", "variants": listed}
    return f'<script type="application/json">{json.dumps(state)}</script>'


@pytest.mark.parametrize(
    "offers",
    [
        [offer(sku="C-1", availability=OUT)],
        [offer("10", sku="C-1", availability=OUT), offer(sku="C-2", availability="InStock")],
    ],
)
def test_the_pages_state_tells_which_variant_the_url_selects(offers):
    state = shopify_state(int(float(offers[0]["price"]) * 100), 2000)
    found = record(product(sku="C-1", offers=offers), state, body=PRICE, url=f"{URL}?variant=2")
    assert (found.sku, found.price_minor, found.availability) == ("C-2", 2000, "in_stock")


def test_a_page_may_open_on_a_dearer_variant_than_the_markups_lowest():
    lowest = tags(product__price__amount="10", product__price__currency="EUR")
    assert not codes(record(lowest, shopify_state(1000, 2000), body=PRICE, url=URL))
    assert "price_mismatch" in codes(record(lowest, shopify_state(1500, 2000), body=PRICE, url=URL))


def variations_form(*more):
    variations = [
        {
            "attributes": {"attribute_pa_size": size},
            "display_price": price,
            "is_in_stock": size == "s",
            "sku": f"C-{size}",
        }
        for size, price in (("s", 20), ("l", 24.5), *more)
    ]
    return f'<form data-product_variations="{escape(json.dumps(variations))}"></form>'


VARIABLE = product(sku="C", offers=node("AggregateOffer", lowPrice=20, highPrice=24.5, priceCurrency="EUR"))
RANGE = '<p class="price">20,00 € – 24,50 €</p>'


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ("C", (2000, 2450), None)),
        ("?attribute_pa_size=s", ("C-s", (2000, 2000), "in_stock")),
        ("?attribute_pa_size=L", ("C-l", (2450, 2450), "out_of_stock")),
    ],
)
def test_woocommerces_order_form_gives_the_selected_variant(query, expected):
    found = record(VARIABLE, body=RANGE + variations_form(), url=URL + query)
    assert (found.sku, prices(found), found.availability if query else None) == expected
    assert (found.currency, codes(found)) == ("EUR", set())


def test_woocommerces_order_form_gives_a_row_for_each_variant():
    others = f'<div class="related">{variations_form(("xl", 99))}</div>'
    rows = extracted(VARIABLE, body=RANGE + variations_form() + others, grain="variant").records
    assert [(row.variant_sku, row.options, row.price, row.currency) for row in rows] == [
        ("C-s", {"size": "s"}, "20.00", "EUR"),
        ("C-l", {"size": "l"}, "24.50", "EUR"),
    ]


@pytest.mark.parametrize(
    ("members", "price"),
    [
        ({"price": 49.5, "promoPrice": 39.5}, "39.50"),
        ({"price": 49.5, "salePrice": 39.5, "onSale": False}, "49.50"),
        ({"prices": {"price": "3950", "currency_minor_unit": 2}}, "39.50"),
        ({"price": {"amount": 50, "divisor": 100}}, "0.50"),
        ({"price": {"amount": 3950, "precision": 2}}, None),
    ],
)
def test_state_gives_the_price_in_force_and_in_its_stated_unit(members, price):
    state = json.dumps({"name": "Field Cap", "sku": "C", "currency": "eur", **members})
    assert record(f'<script type="application/json">{state}</script>').price == price


@pytest.mark.parametrize(
    ("message", "stock"), [("5 in stock (can be backordered)", "in_stock"), ("In stock: No", "out_of_stock")]
)
def test_a_stock_message_is_read_to_its_point(message, stock):
    assert record(product(offers=offer()), body=f'<p class="stock">{message}</p>').availability == stock


def test_phone_numbers_in_prose_and_a_sellers_name_in_a_property_are_masked():
    seller = node("PropertyValue", name="Sold by", value="Kim Holt")
    about = "Appelez le 06 12 34 56 78 ou (020) 7946 0000. EAN 0012345678905"
    extraction = extracted(product(sku="0123 456 789", description=about, additionalProperty=[seller]))
    assert extraction.record.description == "Appelez le [masked] ou [masked]. EAN 0012345678905"
    assert extraction.record.sku == "0123 456 789" and "Holt" not in repr(extraction.evidence)
