"""Slips of real templates, each of which once gave a plausible wrong value, a false alarm or a leak."""

import msgspec
import pytest

from tests.extraction.pages import (
    SYNTAXES,
    URL,
    codes,
    extracted,
    node,
    offer,
    prices,
    product,
    record,
    spec,
    tags,
    written,
)

GOLD = node("MemberProgramTier", name="Gold")
TEN_OR_MORE = node("QuantitativeValue", minValue=10)
PER_KILO = node("QuantitativeValue", value=1, unitCode="KGM", valueReference=node("QuantitativeValue", value=250))
LISTED_AT_30 = spec(30, priceType="ListPrice")
ONE_ID = {"@id": "#product"}
MICRODATA = '<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Field Cap</b>{}</div>'


def group(**more):
    variants = [
        product(f"Field Cap {size}", sku=f"FC-{size}", offers=offer(price, url=f"{URL}?variant={price}"), **more)
        for size, price in (("S", 20), ("M", 30))
    ]
    return node("ProductGroup", name="Field Cap", hasVariant=variants)


def inner_offer(price):
    return written(offer(price), "microdata").replace("<div", '<div itemprop="offers"', 1)


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize(
    ("offers", "expected"),
    [
        ([offer(30, priceSpecification=LISTED_AT_30), offer(20)], (2000, 2000)),
        ([offer(30, name="L", priceSpecification=LISTED_AT_30), offer(20, name="S")], (2000, 3000)),
        (offer(30, priceSpecification=LISTED_AT_30), (3000, 3000)),
        ([offer(15, name="Club", priceSpecification=spec(15, validForMemberTier=GOLD)), offer(20)], (2000, 2000)),
        ([offer(15, priceSpecification=spec(15, eligibleQuantity=TEN_OR_MORE)), offer(20)], (2000, 2000)),
        ([offer(15, eligibleCustomerType="Member"), offer(20, eligibleCustomerType="Non-member")], (2000, 2000)),
        (offer(None, priceSpecification=[spec(80, referenceQuantity=PER_KILO), spec(20)]), (2000, 2000)),
        (offer(20, priceSpecification=node("PriceSpecification", minPrice=20, maxPrice=80)), (2000, 8000)),
        (offer(node("MonetaryAmount", value=20, currency="EUR"), None), (2000, 2000)),
        ([offer(20), node("DeliveryChargeSpecification", price=4, priceCurrency="EUR")], (2000, 2000)),
        ([offer(20), offer(4, itemOffered=node("Service", name="Fitting"))], (2000, 2000)),
        ({"moss": offer(20), "rust": offer(30)}, (2000, 3000)),
    ],
)
def test_selling_price(offers, expected, syntax):
    assert prices(record(product(offers=offers), syntax=syntax)) == expected


@pytest.mark.parametrize(
    "html",
    [
        MICRODATA.format(f'{inner_offer(20)}<ul class="related-items"><li>{inner_offer(5)}</li></ul>'),
        MICRODATA.format(f'<div class="old-price">{inner_offer(30)}</div>{inner_offer(20)}'),
        MICRODATA.format("") + '<meta itemprop="price" content="20"><meta itemprop="priceCurrency" content="EUR">',
        f'<div itemscope itemtype="https://schema.org/WebPage">{MICRODATA.format("")}{inner_offer(20)}</div>',
    ],
)
def test_microdata_offers_in_the_wrong_scope(html):
    found = record(html)
    assert (prices(found), found.field_sources["price"]) == ((2000, 2000), "microdata")


def test_the_symbol_on_the_page_chooses_between_equal_amounts():
    found = record(product(offers=[offer(42, "EUR"), offer(42, "GBP")]), body='<p class="price">£42.00</p>')
    assert found.currency == "GBP"


@pytest.mark.parametrize(
    "first_variant", [tags(og__price__amount="20.00", og__price__currency="EUR"), product(sku="FC-S", offers=offer(20))]
)
def test_a_source_about_the_first_variant_yields_to_the_selected_one(first_variant):
    found = record(first_variant, written(group(), "microdata"), url=f"{URL}?variant=30")
    assert (prices(found), found.sku, codes(found)) == ((3000, 3000), "FC-M", set())


def test_opengraph_conflicts_only_where_the_page_does_not_show_its_amount():
    blocks = product(offers=offer(84)), tags(product__price__amount="120", product__price__currency="EUR")
    assert codes(record(*blocks, body='<p class="price"><del>120,00 €</del> 84,00 €</p>')) == set()
    assert codes(record(*blocks, body='<p class="price">84,00 €</p>')) == {"source_conflict"}


def test_two_sources_may_each_name_another_variant():
    opengraph = tags(og__price__amount="20.00", og__price__currency="EUR")
    assert codes(record(product(offers=offer(30)), written(group(), "microdata"), opengraph)) == set()


def test_a_kind_of_in_stock_is_no_contradiction():
    assert record(product(offers=offer(availability=["InStock", "LimitedAvailability"]))).availability == "limited"


@pytest.mark.parametrize(
    "html",
    [
        MICRODATA.format('<b itemprop="price" content=" ">20.00</b>'),
        '<p vocab="https://schema.org/" typeof="Product"><data property="price" value="20.00">twenty</data></p>',
        '<meta name="og:price:amount" value="20.00">',
    ],
)
def test_where_an_element_holds_its_value(html):
    assert record(html).price == "20.00"


def test_a_sku_that_variants_share_matches_none_of_them():
    offers = [offer(price, sku="FC", url=f"{URL}?variant={price}") for price in (10, 20)]
    page = extracted(product(offers=offers), written(product(offers=offers[0]), "microdata"), grain="variant")
    assert [(each.price, codes(each)) for each in page.records] == [("10.00", set()), ("20.00", set())]


def test_a_recommendation_with_the_same_name_is_no_rival():
    assert record(product(sku="A", offers=offer(), isSimilarTo=product(sku="B", offers=offer(7)))).sku == "A"


def test_two_syntaxes_with_unrelated_products_are_ambiguous():
    stool = written(product("Pine Stool", offers=offer(6)), "microdata")
    assert record(product("Oak Tray", offers=offer(5)), stool, heading="Welcome").status == "ambiguous"
    assert record(product("Oak Tray", offers=offer(5)), stool, heading="Small pine stool").price == "6.00"


@pytest.mark.parametrize(
    ("blocks", "code"),
    [
        ([product(brand=node("Brand", name=name), **ONE_ID) for name in ("Tarnby", "Pell")], "conflicting_definition"),
        (
            [product(offers=offer(None, priceSpecification=spec(n)), **ONE_ID) for n in (20, 25)],
            "conflicting_definition",
        ),
        ([product(brand="https://shop.example/#brand")], "unresolved_reference"),
        ([product(offers=offer(20, priceSpecification=spec(20, validThrough="2020-01-01")))], "expired_price"),
        ([product(offers=node("AggregateOffer", priceValidUntil="2020-01-01", offers=[offer()]))], "expired_price"),
        ([product(offers=[offer(gtin="4099999001231"), offer(gtin="4099999001232")])], "invalid_gtin"),
        ([product("[Product_Name]", offers=offer())], "placeholder"),
    ],
)
def test_warning(blocks, code):
    assert code in codes(record(*blocks))


def test_any_node_for_this_page_can_gate_it():
    assert record(node("CreativeWork", url=URL, isAccessibleForFree=False), product()).status == "gated"


def test_an_id_given_twice_in_different_forms():
    assert record({**product(offers=offer()), "@id": {"url": URL}, "id": "7"}).price == "20.00"


@pytest.mark.parametrize(
    "blocks",
    [
        [product(offers=offer(seller="/#seller")), node("Organization", name="Kim Doe", **{"@id": "/#seller"})],
        [product(author=node("Thing", name="Kim Doe"))],
        [product(author={"@value": "Kim Doe", "@type": "xsd:string"})],
        [product(comments=[{"name": "Kim Doe"}])],
        [product(sameAs="mailto:Doe%40shop.example")],
        [product(description="Call us on 020 7946 0000")],
        ['<p typeof="foaf:Person"><b property="foaf:name">Kim Doe</b></p>'],
        [MICRODATA.format('<div itemprop="description">Warm. <p itemprop="reviews">Kim Doe</p></div>')],
    ],
)
def test_personal_data_is_masked(blocks):
    stored = msgspec.json.encode(extracted(*blocks).evidence)
    assert b"Doe" not in stored
    assert b"7946" not in stored


def test_a_rating_may_have_every_digit_of_a_float():
    rating = {"@type": "AggregateRating", "ratingValue": "4.83040000000000002700062395888380706310272216796875"}
    assert record(product(aggregateRating=rating)).rating == 4.8304


def test_a_literal_that_a_script_goes_on_to_fill_in_is_no_markup():
    blank = "{'@context': 'https://schema.org', '@type': 'Product', name: 'Field Cap', offers: {price: '%s'}}"
    assert record(f"<script>data = {blank % '20.00'}</script>").field_sources["price"] == "json-ld"
    assert record(f"<script>data = {blank % ''}</script>").field_sources.get("title") != "json-ld"
