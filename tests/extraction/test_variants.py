import pytest

from tests.extraction.pages import URL, extracted, node, offer, prices, product, record, tags

MOSS = {"sku": "FC-M", "color": "Moss", "offers": offer("20", availability="OutOfStock", url=f"{URL}?variant=1")}
RUST = {"sku": "FC-R", "color": "Rust", "offers": offer("30", availability="InStock", url=f"{URL}?variant=2")}
GROUP = node("ProductGroup", name="Field Cap", brand="Tarnby", productGroupID="FC")


def variants(**more):
    return [product("Field Cap - Moss", **MOSS, **more), product("Field Cap - Rust", **RUST, **more)]


WAYS = {
    "hasVariant": [GROUP | {"hasVariant": variants()}],
    "hasVariant and an aggregate": [
        GROUP
        | {
            "hasVariant": variants(),
            "offers": node("AggregateOffer", lowPrice="20", highPrice="30", priceCurrency="EUR"),
        }
    ],
    "isVariantOf": [*variants(isVariantOf={"@id": "#group"}), GROUP | {"@id": "#group"}],
    "isVariantOf, written out each time": variants(isVariantOf=GROUP),
    "inProductGroupWithID": [*variants(inProductGroupWithID="FC"), GROUP],
    "a group that is only named": variants(inProductGroupWithID="FC", brand="Tarnby"),
    "siblings": variants(brand="Tarnby"),
    "offers": [
        product(
            brand="Tarnby",
            offers=[each["offers"] | {"sku": each["sku"], "color": each["color"]} for each in (MOSS, RUST)],
        )
    ],
}
ways = pytest.mark.parametrize("way", WAYS)


@ways
def test_product_grain_gives_the_range_and_the_best_stock(way, syntax):
    found = record(*WAYS[way], syntax=syntax)
    assert (found.title, found.brand, prices(found), found.availability) == (
        "Field Cap",
        "Tarnby",
        (2000, 3000),
        "in_stock",
    )
    assert found.sku in (None, "FC")
    assert not found.warnings


@ways
def test_variant_grain_gives_a_record_each(way, syntax):
    found = extracted(*WAYS[way], syntax=syntax, grain="variant").records
    assert [(each.variant_sku, each.options, each.price, each.availability, each.brand) for each in found] == [
        ("FC-M", {"color": "Moss"}, "20.00", "out_of_stock", "Tarnby"),
        ("FC-R", {"color": "Rust"}, "30.00", "in_stock", "Tarnby"),
    ]


@ways
@pytest.mark.parametrize("query", ["variant=1&utm_source=mail", "sku=FC-M", "color=moss"])
def test_a_url_selects_a_variant(way, query, syntax):
    found = record(*WAYS[way], syntax=syntax, url=f"{URL}?{query}")
    assert (found.sku, prices(found), found.availability) == ("FC-M", (2000, 2000), "out_of_stock")


def test_a_variant_on_its_own_page_is_selected_there():
    pages = [product(sku="FC-M", url="/moss", offers=offer("20")), product(sku="FC-R", url="/rust", offers=offer("30"))]
    found = record(GROUP | {"hasVariant": pages}, url="https://shop.example/rust")
    assert (found.sku, prices(found)) == ("FC-R", (3000, 3000))


def test_variants_inherit_the_groups_one_offer():
    group = GROUP | {"offers": offer(), "hasVariant": [product(sku="FC-M"), product(sku="FC-R")]}
    assert [each.price for each in extracted(group, grain="variant").records] == ["20.00", "20.00"]


def test_an_aggregate_alone_is_one_row_with_its_range():
    (found,) = extracted(
        product(offers=node("AggregateOffer", lowPrice="20", highPrice="30", priceCurrency="EUR")), grain="variant"
    ).records
    assert prices(found) == (2000, 3000)


def test_a_variant_without_a_price_borrows_none():
    group = GROUP | {"hasVariant": [product(**MOSS), product(sku="FC-R")]}
    found = extracted(group, tags(product__price__amount="20", product__price__currency="EUR"), grain="variant").records
    assert [(each.price, each.null_reason) for each in found] == [("20.00", None), (None, "not_stated")]


def test_one_offer_in_two_currencies_is_one_variant():
    assert len(extracted(product(offers=[offer("20"), offer("17", "GBP")]), grain="variant").records) == 1


def test_offers_that_share_an_id_stay_apart():
    offers = [offer(price, sku=price) | {"@id": "#offer"} for price in ("20", "30")]
    assert prices(record(product(offers=offers))) == (2000, 3000)
