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
    extraction = extracted(body=f'{PRICE}<section class="related"><a href="/brush">See</a>{brush}</section>')
    assert (extraction.record.price, extraction.record.sku) == ("20.00", None)


def test_a_wrapper_of_the_heading_is_no_recommendation_whatever_its_class():
    cap = written(product("Cap, moss", sku="C-1", offers=offer()), "microdata")
    assert workbench.extract(f'<div class="has-related"><h1>Feldmütze</h1>{cap}</div>', URL).record.sku == "C-1"


def test_properties_of_a_recommendation_or_a_review_are_not_the_products():
    html = """<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Field Cap</h1>
        <div class="upsells"><a href="/brush">Brush</a><span itemprop="sku">B-1</span></div>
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
    about = "Part 0445 110 183 for Fax 2820 2920, +1.00 1.50 2.00. Appelez Marie au 06 12 34 56 78"
    extraction = extracted(product(sku="0123 456 789", description=about, additionalProperty=[seller]))
    assert extraction.record.description == about.replace("06 12 34 56 78", "[masked]")
    assert extraction.record.sku == "0123 456 789" and "Holt" not in repr(extraction.evidence)


def card(inner=""):
    return f'<a href="/brush"><img src="/b.jpg"><h3>Hat Brush</h3></a><p class="price">9.00 EUR</p>{inner}'


def marked(kind, inner, name=""):
    return f'<div {name and f"itemprop={name}"} itemscope itemtype="https://schema.org/{kind}">{inner}</div>'


def marked_offer(price):
    return marked("Offer", f'<meta itemprop="price" content="{price} EUR">', "offers")


def test_an_offer_in_another_products_card_is_not_ours_whatever_the_box_is_called():
    inner = f"<h1 itemprop=name>Field Cap</h1>{marked_offer(20)}<section>{card(marked_offer(9))}</section>"
    assert prices(workbench.extract(marked("Product", inner), URL).record) == (2000, 2000)


@pytest.mark.parametrize("wrapper", ["has-related-products", "product_tag-recommended", "product-related-info"])
def test_a_class_that_merely_mentions_recommendations_hides_nothing(wrapper):
    inner = f'<h2 itemprop="name">Cap</h2><div class="{wrapper}"><i itemprop="sku">C-1</i></div>{marked_offer(20)}'
    found = workbench.extract(f'<div class="{wrapper}">{marked("Product", inner)}</div>', URL).record
    assert (found.sku, found.price_minor) == ("C-1", 2000)


@pytest.mark.parametrize(
    ("heading", "body"),
    [
        ("Page not found", PRICE),
        ("Caps", f"<div>{card('<button>Add to cart</button>')}</div>"),
        ("Caps", marked("Product", card(f'<meta itemprop="name" content="Hat Brush">{marked_offer(9)}'))),
        ("Caps", '<p class="price">Price: 0 € - 500 €</p>'),
        ("Caps", "<p>The highest price is $500.00</p>"),
        ("Shipping rates", "<table><tr><td>Standard</td><td>$4.95</td></tr></table>"),
    ],
)
def test_an_amount_on_a_page_that_sells_nothing_makes_no_product(heading, body):
    assert record(heading=heading, body=body).status == "no_product"


def test_json_ld_in_a_template_counts_only_if_it_names_the_pages_product():
    def inert(name):
        return f"<template>{written(product(name, sku='T-1', offers=offer('20')))}</template>"

    assert [record(inert(name), body=PRICE).sku for name in ("Hat Brush", "Field Cap")] == [None, "T-1"]


def test_the_url_selects_among_variants_that_share_a_sku():
    offers = [offer(f"{n}0", sku="C", url=f"{URL}?variant={n}") for n in (1, 2)]
    assert prices(record(product(offers=offers), url=f"{URL}?variant=2")) == (2000, 2000)


def test_a_selected_variant_is_not_compared_with_the_range_above_the_form():
    found = record(VARIABLE, body=RANGE + variations_form(("m", 22)), url=f"{URL}?attribute_pa_size=m")
    assert (found.price, codes(found)) == ("22.00", set())


def test_the_whole_products_stock_is_not_the_selected_variants():
    markup = product(offers=offer("20", availability="InStock"))
    found = record(markup, body=PRICE + variations_form(("m", 20)), url=f"{URL}?attribute_pa_size=m")
    assert found.availability == "out_of_stock"


def test_an_add_ons_order_form_gives_no_variants():
    body = f'<p class="price">49.00 EUR</p>{variations_form()}'
    assert [row.price for row in extracted(product(offers=offer("49")), body=body, grain="variant").records] == [
        "49.00"
    ]


def test_models_with_offers_are_variants_and_a_bare_link_is_none():
    models = [node("ProductModel", sku=size, offers=offer(price)) for size, price in (("S", "20"), ("L", "40"))]
    for markup in (product(model=models), node("ProductGroup", name="Field Cap", hasVariant=[*models, {"url": "/b"}])):
        assert [row.variant_sku for row in extracted(markup, grain="variant").records] == ["S", "L"]


def test_a_second_plug_ins_description_is_no_variant():
    found = record(product(sku="C", brand="Tarnby", offers=offer("20")), product(sku="7712", offers=offer("24")))
    assert (found.sku, prices(found), codes(found)) == ("C", (2000, 2000), {"source_conflict"})


def test_a_page_may_open_on_a_variant_that_is_sold_out():
    offers = [offer(sku="S", availability=OUT), offer(sku="L", availability="InStock")]
    body = '<p class="stock">Sold out</p>'
    assert not codes(record(product(offers=offers), body=body))
    assert codes(record(product(offers=offers[1:]), body=body)) == {"stock_mismatch"}


@pytest.mark.parametrize("text", ["商品番号：C-1", "Art.-Nr. C-1", "SKU C-1"])
def test_a_label_in_a_marked_up_element_needs_no_colon(text):
    assert record(product(sku=text), syntax="microdata").sku == "C-1"
