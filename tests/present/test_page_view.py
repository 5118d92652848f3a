import json

import pytest
import turbohtml

import workbench
from tests.exploration.shop import page, product

HOSTILE = '</script><img src=x onerror="alert(1)">'


def view(html, **options):
    return turbohtml.parse(workbench.extract(html, **options)._repr_html_()).select_one(".wb")


def rows(shown):
    return [[cell.text for cell in row.select("td")] for row in shown.select("tbody tr")]


def test_it_shows_the_verdict_the_sources_the_candidates_and_the_broken_block():
    other = json.dumps(product(2, "3.00") | {"url": "https://shop.example/products/mug-2"})
    extra = (
        f'<script type="application/ld+json">{other}</script>\n<script type="application/ld+json">{{"a": 1,}}</script>'
    )
    shown = view(page(1, "1.499,00 €", product(1, "1.299,00"), extra))

    assert shown.select_one("h3").text == "Mug 1"
    assert "This is a product page" in shown.text
    price = ["price", "json-ld", "1.299,00", "1299.00", "1.499,00 €", "taken price_mismatch", "json-ld[1].offers.price"]
    assert price in rows(shown)
    assert [row[:2] for row in rows(shown) if row[1].startswith("Mug")] == [["chosen", "Mug 1"], ["", "Mug 2"]]
    assert "at line 5, column" in shown.select_one(".wb-callout").text
    assert "price_mismatch" in shown.text
    assert shown.select_one(".wb-tree details details summary").text.startswith("offers: Offer")


def test_a_value_that_fails_validation_is_shown_as_unusable():
    assert ["gtin", "json-ld", "4006381333932", "unusable"] in [
        row[:4] for row in rows(view(page(1, "5 €", product(1, "5", gtin="4006381333932"))))
    ]


def test_it_points_at_the_offers_that_the_record_used_and_names_the_field_in_every_row():
    stated = [("30.00", "OutOfStock"), ("10.00", "OutOfStock"), ("20.00", "InStock")]
    offers = [{"price": price, "priceCurrency": "EUR", "availability": stock} for price, stock in stated]
    shown = rows(view(page(1, "10,00 €", product(1, "5") | {"offers": offers})))
    fields = {tuple(row[:2]): row[5:] for row in shown if len(row) == 7}

    assert fields["price", "json-ld"] == ["taken the lowest of 3 offers", "json-ld[1].offers[1].price"]
    assert fields["availability", "json-ld"] == ["taken the best of 3 offers", "json-ld[1].offers[2].availability"]
    assert ("price", "visible") in fields and all(field for field, _ in fields)


def test_text_from_the_shop_stays_text():
    markup = product(1, HOSTILE, HOSTILE, name=HOSTILE, sku=HOSTILE) | {HOSTILE: {"@type": HOSTILE, "@id": HOSTILE}}
    shown = view(page(1, "$5 and $6", markup), url=f"javascript:alert(1)//{HOSTILE}")
    assert HOSTILE in shown.text
    assert not shown.select("img, script, a")
    assert shown.matches(".mathjax_ignore")


def test_cycles_and_long_lists_end():
    variants = [product(n, "5") | {"isVariantOf": {"@id": "#group"}} for n in range(1000)]
    shown = view(page(1, "5 €", {"@type": "ProductGroup", "@id": "#group", "name": "Mug 1", "hasVariant": variants}))
    assert "and 950 more" in shown.text
    assert len(shown.html) < 200_000


@pytest.mark.parametrize(
    ("html", "options", "said"),
    [
        ("", {}, "the page is empty"),
        ("<h1>About us</h1>", {}, "The page has no markup"),
        ('{"@type": "Event", "name": "Fair", "startDate": "2024-05-01"}', {"entity": "Event"}, "2024-05-01"),
        ('{"@type": "Product", "name": "Mug", "isAccessibleForFree": false}', {}, "gated"),
    ],
)
def test_pages_without_a_product(html, options, said):
    assert said in view(html, **options).text
