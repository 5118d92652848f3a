"""What schema.org, JSON-LD and OpenGraph allow, and markup that is there but not in a plain block."""

import json

import pytest

from tests.extraction.pages import URL, codes, extracted, node, offer, prices, product, record, spec, tags, written

GOOD_RELATIONS = "http://purl.org/goodrelations/v1#"
ARCHIVE = "https://archive.example/web/20240312094500/"
CAP = {"@context": "https://schema.org"} | product(sku="FC-1", description='A "soft" cap', offers=offer())
SHOWN = '<p class="price">€20.00</p><button>Add to cart</button>'


@pytest.mark.parametrize(
    "terms",
    [
        {"eligibleTransactionVolume": node("PriceSpecification", minPrice="500", priceCurrency="EUR")},
        {"availabilityEnds": "2025-01-31", "priceValidUntil": "2030-01-01"},
        {"availabilityStarts": "2027-01-31"},
        *({"businessFunction": GOOD_RELATIONS + name} for name in ("Repair", "Dispose", "ProvideService")),
    ],
)
def test_an_offer_on_other_terms_is_not_the_price(terms, syntax):
    found = record(product(offers=[offer("15", **terms), offer("20")]), syntax=syntax)
    assert (prices(found), found.warnings) == ((2000, 2000), [])


@pytest.mark.parametrize(
    "terms",
    [
        {"eligibleTransactionVolume": {"minPrice": "10"}},
        {"availabilityStarts": "2027-01-31", "availability": "PreOrder"},
        {"businessFunction": f"{GOOD_RELATIONS}Sell"},
    ],
)
def test_terms_that_any_visitor_meets(terms):
    assert prices(record(product(offers=[offer("15", **terms), offer("20")]))) == (1500, 2000)


def test_a_service_that_is_all_that_is_offered_keeps_its_price():
    assert record(product(offers=offer(businessFunction=f"{GOOD_RELATIONS}ProvideService"))).price == "20.00"


@pytest.mark.parametrize("step", [1, -1])
def test_the_shops_own_former_price_is_the_list_price(step):
    kinds = [spec("40", priceType="MSRP"), spec("25", priceType="https://schema.org/StrikethroughPrice")]
    assert record(product(offers=offer(priceSpecification=kinds[::step]))).list_price_minor == 2500


@pytest.mark.parametrize(
    ("size", "unit", "price"), [("750", "MLT", "20.00"), ("100", "MLT", None), ("1", "KGM", None), ("12", "MON", None)]
)
def test_a_reference_quantity_is_the_pack_unless_it_is_a_base_unit(size, unit, price):
    only = spec("20", referenceQuantity={"value": size, "unitCode": unit})
    assert record(product(offers=offer(None, priceSpecification=only))).price == price


@pytest.mark.parametrize(
    "several", [offer(["30", "20"]), offer(None, priceSpecification=[spec("30"), spec("20")])], ids=["own", "specified"]
)
def test_of_several_prices_in_one_offer_the_page_chooses(several):
    assert record(product(offers=several), body=SHOWN).price == "20.00"
    unseen = record(product(offers=several))
    assert (unseen.price, unseen.price_trust) == ("30.00", "disputed")


def money(name, amount, currency):
    return tags(**{f"{name}__amount": amount, f"{name}__currency": currency})


TWO_PRICES = money("product__price", "250", "SEK") + money("product__price", "25", "EUR")


@pytest.mark.parametrize(
    ("markup", "list_price"),
    [
        (money("product__price", "20", "EUR") + money("product__original_price", "250", "SEK"), None),
        (money("product__price", "20", "EUR") + money("product__original_price", "25", "EUR"), 2500),
        (TWO_PRICES + money("product__sale_price", "20", "EUR"), 2500),
        (TWO_PRICES + money("product__sale_price", "200", "SEK") + money("product__sale_price", "20", "EUR"), 2500),
        (tags(og__price__amount="250") + money("product__price", "20", "EUR") + tags(og__price__currency="SEK"), None),
    ],
)
def test_each_opengraph_amount_keeps_its_currency(markup, list_price):
    found = record(markup, body=SHOWN)
    assert (found.price, found.currency, found.list_price_minor, found.warnings) == ("20.00", "EUR", list_price, [])


@pytest.mark.parametrize("key", ["es-419", "id", "fil", "zh-Hant-TW", "@none"])
@pytest.mark.parametrize("context", [{}, {"name": {"@id": "schema:name", "@container": "@language"}}])
def test_a_language_map_may_have_any_tag(key, context):
    data = product({key: "Taza", "en": ["Cup"]}, offers=offer()) | {"@context": context}
    assert record(data, heading="").title == "Cup"
    assert record(data, heading="", language=key).title == "Taza"


@pytest.mark.parametrize("language", ["fi", "fi-FI", "fi_FI"])
def test_a_language_is_not_matched_by_its_first_letters(language):
    data = product({"fil": "Tasa", "fi-AX": "Kuppi"}, offers=offer())
    assert record(data, heading="", language=language).title == "Kuppi"


def test_value_keywords_may_have_aliases():
    data = product({"val": "Cup", "lang": "en"}, offers=offer({"val": "20.00"}))
    found = record(data | {"@context": ["https://schema.org", {"val": "@value", "lang": "@language"}]}, heading="")
    assert (found.title, found.price) == ("Cup", "20.00")


@pytest.mark.parametrize(("stated", "expected"), [("60%", (60, 100)), ("6 / 10", (6, 10)), ("4,5/5", (4.5, 5))])
def test_a_rating_may_carry_its_scale(stated, expected):
    found = record(product(aggregateRating={"ratingValue": stated, "ratingCount": 12}))
    assert (found.rating, found.rating_best, found.rating_count) == (*expected, 12)


@pytest.mark.parametrize(
    ("stated", "text"), [("Stoneware%20mug%2C%20350%20ml", "Stoneware mug, 350 ml"), ("Save %20 now", "Save %20 now")]
)
def test_a_description_that_is_all_escaped_is_decoded(stated, text):
    assert record(product(description=stated)).description == text


@pytest.mark.parametrize("typed", [{"@type": "ProductModel"}, {}])
@pytest.mark.parametrize(("amounts", "expected"), [(["20"], (2000, 2000)), (["30", "20"], (2000, 3000))])
def test_variants_under_model(typed, amounts, expected):
    models = [typed | {"name": f"Size {each}", "sku": f"FC-{each}", "offers": offer(each)} for each in amounts]
    found = record(product(model=models))
    assert (found.title, prices(found)) == ("Field Cap", expected)


def test_a_template_is_inert_whatever_it_holds():
    other = written({"@graph": [product("Hat Brush", offers=offer("5"))]})
    unfilled = '<script type="application/ld+json">{"price": {{ price }}}</script>'
    found = record(f"<template>{other}{unfilled}</template>", body=SHOWN, currency="EUR")
    assert (found.price, found.warnings) == ("20.00", [])


def flight(payload, cut):
    chunks = (payload[:cut], payload[cut:])
    return "".join(f"<script>self.__next_f.push([1,{json.dumps(chunk)}])</script>" for chunk in chunks)


SCRIPTS = {
    "queued": f"<script>(self.q=self.q||[]).push([0,{json.dumps({'children': json.dumps(CAP, indent=1)})}])</script>",
    "flight": flight(f"5:{json.dumps(['$', 'script', None, {'__html': json.dumps([CAP])}])}\n", 90),
    "flight's text row": flight(f'5:{{"__html":"$1a"}}\n1a:Tc8,{json.dumps(CAP)}6:["$"]\n', 70),
    "built": f"<script>tag.text = JSON.stringify({json.dumps(CAP)}); document.head.append(tag)</script>",
}


@pytest.mark.parametrize("way", SCRIPTS)
def test_json_ld_that_a_script_would_add(way):
    found = record(SCRIPTS[way])
    assert (found.price, found.sku, found.field_sources["price"]) == ("20.00", "FC-1", "json-ld")
    assert found.description == CAP["description"]
    assert len(extracted(CAP, SCRIPTS[way]).evidence.blocks) == 1


def test_code_that_builds_json_ld_is_not_invalid_markup():
    code = '<script>add({"@context": "https://schema.org", "@type": "Product", "offers": {"price": cost}})</script>'
    assert extracted(code).evidence.blocks == []


def test_a_shadow_root_is_shown_with_its_slots_filled():
    inner = '<x-price><template shadowrootmode="closed"><p class="price"><slot name="now">€1.00</slot></p></template>'
    body = f'<x-box><template shadowrootmode="open">{inner}<b slot="now">€20.00</b></x-price>{written(CAP)}</template>'
    found = record(body=f"{body}<button>Add to cart</button></x-box>")
    assert (found.price, found.displayed_price, found.price_trust) == ("20.00", "20.00", "confirmed")


def test_only_the_first_shadow_root_of_an_element_is_shown():
    roots = (f'<template shadowrootmode="open"><p class="price">€{amount}.00</p></template>' for amount in (20, 15))
    assert record(body=f"<x-price>{''.join(roots)}</x-price><button>Add to cart</button>").price == "20.00"


@pytest.mark.parametrize(
    ("mark", "platform"),
    [
        ('<meta name="generator" content="WooCommerce 9.1">', "WooCommerce"),
        ('<script src="/_nuxt/entry.js"></script>', "Nuxt"),
        ('<script type="text/x-magento-init">{}</script>', "Magento"),
        ("<p>We left Magento.</p>", None),
    ],
)
def test_the_platform_is_known_by_its_marks(mark, platform):
    assert extracted(CAP, body=mark).evidence.platform == platform


@pytest.mark.parametrize("own_url", [URL, ARCHIVE + URL, f"/web/20240101000000mp_/{URL}"])
def test_markup_that_a_web_archive_rewrote(own_url, syntax):
    stock = "https://schema.org/OutOfStock"
    data = [product("Cap", url=own_url, offers=offer(availability=stock)), product("Brush", offers=offer("5"))]
    markup = written(data, syntax).replace("https://schema.org", f"{ARCHIVE}https://schema.org")
    found = record(markup, url=ARCHIVE + URL)
    assert (found.price, found.availability, found.sku) == ("20.00", "out_of_stock", None)


@pytest.mark.parametrize(("fragment", "price"), [("/size-l", "30.00"), ("sku=FC-L", "30.00"), ("reviews", "20.00")])
def test_a_fragment_selects_a_variant_that_the_page_does_not_show(fragment, price):
    sizes = [offer("20", sku="FC-S", url=f"{URL}#/size-s"), offer("30", sku="FC-L", url=f"{URL}#/size-l")]
    found = record(product(offers=sizes), body=SHOWN, url=f"{URL}#{fragment}")
    assert (found.price, found.warnings) == (price, [])


def invalid(kind):
    return f'<script type="application/ld+json">{{"@type": ["{kind}"], "name": "Corn soup",}}</script>'


def test_an_entity_whose_block_is_invalid_gets_its_title_from_the_page():
    page = extracted(invalid("Recipe"), tags(og__title="Corn soup - Pots"), heading="Corn soup", entity="Recipe")
    found = page.record
    assert (found.title, found.field_sources["title"], codes(found)) == ("Corn soup", "visible", {"invalid_json"})
    assert (found.properties, page.outcome.facts.structured_fields) == ({}, [])


def test_an_invalid_block_of_another_type_makes_no_entity():
    assert record(invalid("BreadcrumbList"), heading="About us", entity="Recipe").status == "no_product"
