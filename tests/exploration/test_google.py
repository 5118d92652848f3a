import json

import pytest

from workbench.exploration.google import unmet_rules
from workbench.exploration.page import extract

URL = "https://shop.example/p/mug"
OFFER = {"@type": "Offer", "price": "20.00", "priceCurrency": "EUR"}
MUG = {"@type": "Product", "name": "Mug", "image": "/mug.jpg", "offers": OFFER}
GROUP = {"@type": "ProductGroup", "@id": "#g", "name": "Mug", "productGroupID": "G1"}
OF_GROUP = {"isVariantOf": {"@id": "#g"}}


def unmet(*nodes):
    markup = json.dumps({"@context": "https://schema.org", "@graph": nodes})
    page = extract(f'<script type="application/ld+json">{markup}</script><h1>Mug</h1>', url=URL)
    chosen = {each.pointer for reading in page.evidence.readings for each in reading.candidates if each.chosen}
    return unmet_rules([node for node in page.graph.nodes if node.pointer in chosen], page.graph)


@pytest.mark.parametrize(
    ("nodes", "lacking"),
    [
        ([GROUP, MUG | OF_GROUP, {"@type": "Product", "url": "/p/cup"} | OF_GROUP], []),
        ([GROUP, *(MUG | {"sku": sku, "inProductGroupWithID": "G1"} for sku in "ab")], []),
        ([GROUP, MUG | OF_GROUP, MUG | OF_GROUP | {"sku": "b", "image": None}], ["image"]),
        ([MUG | {"@type": "Car"}], ["the type Product"]),
        ([MUG | {"@type": "Book"}], ["the type Product"]),
        ([MUG | {"@type": ["Product", "Car"]}], []),
        ([MUG | {"@type": ["Book", "Product"]}], []),
    ],
)
def test_what_is_required(nodes, lacking):
    assert [rule.property for rule in unmet(*nodes) if "required" in rule] == lacking


@pytest.mark.parametrize(
    ("stated", "counts"),
    [
        ({"gtin": "04012345678901"}, True),
        ({"offers": OFFER | {"gtin13": 4012345678901}}, True),
        ({"isbn": "978-3-16-148410-0"}, True),
        ({"gtin": "https://id.shop.example/01/04012345678901"}, False),
        ({"gtin": "n/a"}, False),
        ({"gtin13": "4012345678902"}, False),
    ],
)
def test_a_gtin_is_its_digits(stated, counts):
    assert ("gtin" not in [rule.property for rule in unmet(MUG | stated)]) == counts


@pytest.mark.parametrize(
    ("of_shop", "of_offer"),
    [("hasMerchantReturnPolicy", "offers.hasMerchantReturnPolicy"), ("hasShippingService", "offers.shippingDetails")],
)
def test_the_shops_policy_stands_for_the_offers(of_shop, of_offer):
    shop = {"@type": "OnlineStore", "name": "Shop", of_shop: {"name": "Standard"}}
    assert [rule.property for rule in set(unmet(MUG)) - set(unmet(MUG, shop))] == [of_offer]
