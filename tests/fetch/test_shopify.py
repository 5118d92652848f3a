"""From a shop's answers to the stored record."""

import json

import pytest

from tests.corpus.samples import written
from tests.fetch.shops import Answer
from workbench import Workspace

pytestmark = pytest.mark.slow


def page(price, currency):
    offer = {"@type": "Offer", "price": price, "priceCurrency": currency}
    markup = json.dumps({"@type": "Product", "name": "Mug", "sku": "M", "offers": offer})
    html = f'<script type="application/ld+json">{markup}</script><h1>Mug</h1><p class="price">{price} {currency}</p>'
    return Answer(html, headers={"X-ShopId": 1})


def response(*variants):
    product = {"handle": "mug", "title": "Mug", "options": ["Size"], "variants": variants}
    body = product if "available" in variants[0] else {"product": product}
    return Answer(json.dumps(body), headers={"Content-Type": "application/json"})


def fetched(folder, grain, *urls):
    written(folder / "workbench.toml", f'[fetch]\ndelay_seconds = 0\n[defaults]\ngrain = "{grain}"')
    workspace = Workspace(folder)
    workspace.fetch(*urls)
    return workspace


def test_the_country_chooses_the_market(shop, tmp_path):
    markets = {"": ("25.00", "USD"), "?country=DE": ("20.00", "EUR"), "?country=FR": ("22.00", "EUR")}
    for query, (price, currency) in markets.items():
        shop.routes[f"/products/mug{query}"] = page(price, currency)
        shop.routes[f"/products/mug.json{query}"] = response({"id": 1, "price": price, "price_currency": currency})
    workspace = fetched(tmp_path, "product", *(f"{shop.url}/products/mug{query}" for query in markets))
    query = "SELECT price, currency, field_sources['price'], len(warnings) FROM records ORDER BY source_url"
    expected = [[float(price), currency, "shopify", 0] for price, currency in markets.values()]
    assert workspace.sql(query).values.tolist() == expected
    current = workspace.sql("SELECT coalesce(market, ''), price FROM current_prices ORDER BY 1")
    assert current.values.tolist() == [["", 25], ["de", 20], ["fr", 22]]


def test_each_variant_gets_its_stock(shop, tmp_path):
    sizes = [{"id": 1, "option1": "S"}, {"id": 2, "option1": "L"}]
    shop.routes = {
        "/products/mug": page("20.00", "EUR"),
        "/products/mug.json": response(*(size | {"price": "20.00", "price_currency": "EUR"} for size in sizes)),
        "/products/mug.js": response(*(size | {"price": 2000, "available": size["id"] == 1} for size in sizes)),
    }
    workspace = fetched(tmp_path, "variant", f"{shop.url}/products/mug")
    records = workspace.sql("SELECT price, currency, availability FROM records ORDER BY availability")
    assert records.values.tolist() == [[20, "EUR", "in_stock"], [20, "EUR", "out_of_stock"]]
