import pytest

from tests.extraction.pages import URL, codes, extracted, node, offer, prices, product, record, written


def script(text, media_type="application/ld+json"):
    return f'<script type="{media_type}">{text}</script>'


CAP = '{"@type": "Product", "name": "Field Cap", "offers": {"price": 20.0, "priceCurrency": "EUR"}}'


@pytest.mark.parametrize(
    "wrapped", ["<![CDATA[{}]]>", "//<![CDATA[\n{}\n//]]>", "/* <![CDATA[ */ {} /* ]]> */", "<!-- {} -->", "\ufeff{}"]
)
def test_a_wrapper_around_a_whole_block_comes_off(wrapped):
    found = record(script(wrapped.format(CAP), " Application/LD+JSON "))
    assert (found.price, found.warnings) == ("20.00", [])


@pytest.mark.parametrize(
    "broken",
    [
        CAP + ";",
        CAP + CAP,
        CAP.replace('"', "'"),
        CAP.replace("20.0", "NaN"),
        CAP.replace("Field ", "Field\n"),
        CAP[:-1],
    ],
)
def test_invalid_json_is_never_repaired(broken):
    found = extracted(script(broken))
    assert (found.record.price, codes(found.record)) == (None, {"invalid_json"})
    assert "json-ld:!invalid" in found.evidence.shape


def test_a_json_error_has_its_place_and_only_an_excerpt():
    (block,) = extracted(
        "\n\n" + script('{"author": "Kim Vale", "padding": "' + "x" * 80 + '",\n "a": 1,}')
    ).evidence.blocks
    assert block.error.endswith("at line 4, column 9")
    assert "Kim" not in block.text


def test_a_repeated_key_is_reported():
    found = record(script(CAP.replace('"price": 20.0', '"price": 20.0, "price": 30')))
    assert (prices(found), codes(found)) == ((2000, 2000), {"conflicting_definition"})


def test_long_numbers_keep_their_digits():
    assert (
        record(script('{"@type": "Product", "name": "Field Cap", "sku": 12345678901234567890123}')).sku
        == "12345678901234567890123"
    )


@pytest.mark.parametrize(
    "data",
    [
        {"@context": {"s": "https://schema.org/"}, "@type": "s:Product", "s:name": "Field Cap", "s:offers": offer()},
        {"@context": [{"label": {"@id": "schema:name"}}], "type": "Product", "label": "Field Cap", "offers": offer()},
        {
            "@type": ["http://schema.org/Product"],
            "http://schema.org/name": [{"@value": "Field Cap"}],
            "offers": {"@list": [offer()]},
        },
        [[{"@graph": {"@graph": [product(offers=offer())]}}]],
        {"0": product(offers={"3": offer()})},
        product(**{"@reverse": {"itemOffered": offer()}}),
        {"@graph": [product(offers="#offer"), offer() | {"@id": f"{URL}#offer"}]},
        {"@graph": [product(offers={"@id": "#offer", "@type": "Offer"}), offer() | {"@id": "/p/1#offer"}]},
        product(offers=offer(), **{"foaf:name": "Other", "@id": "#a", "isVariantOf": {"@id": "#a"}}),
    ],
)
def test_json_ld_spellings(data):
    found = record(data, heading="Shop")
    assert (found.title, found.price, found.field_sources["title"]) == ("Field Cap", "20.00", "json-ld")


def test_a_cycle_of_references_ends(syntax):
    looped = node("AggregateOffer", lowPrice="20", priceCurrency="EUR", offers={"@id": "#o"}) | {"@id": "#o"}
    one = product(offers=looped, hasVariant={"@id": "#b"}) | {"@id": "#a"}
    assert record(one, product(hasVariant={"@id": "#a"}) | {"@id": "#b"}, syntax=syntax).price == "20.00"


@pytest.mark.parametrize("order", [1, -1])
def test_a_breadcrumb_with_the_same_id_does_not_rename_the_product(order, syntax):
    crumbs = node("BreadcrumbList", itemListElement=node("ListItem", item={"@id": URL, "name": "Item 14"}))
    blocks = [
        crumbs,
        node("WebPage", name="Shop") | {"@id": URL},
        product("Tarnby No. 4", offers=offer()) | {"@id": URL},
    ]
    found = record(*blocks[::order], syntax=syntax)
    assert (found.title, found.price, found.warnings) == ("Tarnby No. 4", "20.00", [])


def test_two_prices_under_one_id_are_a_conflict_and_no_range(syntax):
    found = record(*[product(offers=offer(price)) | {"@id": "#p"} for price in ("20", "30")], syntax=syntax)
    assert (prices(found), codes(found)) == ((2000, 2000), {"conflicting_definition"})


def test_two_products_under_one_id_are_not_mixed():
    found = record(product("Boot Brush", sku="BB-1") | {"@id": "#p"}, product(offers=offer()) | {"@id": "#p"})
    assert (found.title, found.sku) == ("Field Cap", None)
    assert "conflicting_definition" in codes(found)


@pytest.mark.parametrize("name", ["brand", "offers", "aggregateRating", "hasVariant"])
def test_an_unknown_id_stays_unresolved(name, syntax):
    found = record(product(**{name: {"@id": "#nowhere"}}), syntax=syntax)
    assert (found.brand, codes(found)) == (None, {"unresolved_reference"})


@pytest.mark.parametrize(
    "name",
    [[{"@value": "Cap", "@language": "en"}, {"@value": "Mütze", "@language": "de"}], {"en": "Cap", "de": "Mütze"}],
)
def test_the_pages_language_chooses_among_names(name):
    assert record(product(name), language="de-CH", heading="Shop").title == "Mütze"


def test_each_value_has_its_pointer_and_raw_text():
    found = record(node("WebSite", name="Shop"), {"@graph": [product(offers=[offer("30"), offer("20,00")])]})
    assert (found.provenance["price"].pointer, found.provenance["price"].raw) == (
        "json-ld[2].@graph[0].offers[1].price",
        "20,00",
    )


def test_the_shape_has_paths_and_no_values():
    shape = extracted(
        product(sku="", offers=offer()), written(node("Organization", name="Shop"), "microdata")
    ).evidence.shape
    paths = ["", ".name", ".offers", ".offers.price", ".offers.priceCurrency"]
    assert shape == [f"json-ld:Product{path}" for path in paths] + ["microdata:Organization"]
