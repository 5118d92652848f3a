"""How far a price can be trusted, and which one is payable."""

import pytest
from msgspec.structs import replace

import workbench
from tests.extraction.pages import URL, codes, extracted, node, offer, prices, product, record, tags
from workbench.extraction.pipeline import resolve

BUY = "<button>Add to cart</button>"
STATE = '<script type="application/json">{"product": {"name": "Field Cap", "price": 20.5, "currency": "EUR"}}</script>'


def shown(*texts):
    return "".join(f'<p class="price">{text}</p>' for text in texts) + BUY


def at(price, currency="EUR"):
    return product(offers=offer(price, currency))


def tagged(price, currency="EUR"):
    return tags(product__price__amount=price, product__price__currency=currency)


def verdict(found):
    return found.price, found.price_trust, found.markup_price


def test_markup_and_page_confirm_each_other(syntax):
    assert verdict(record(at("20"), syntax=syntax, body=shown("€20.00"))) == ("20.00", "confirmed", "20.00")


@pytest.mark.parametrize(
    ("blocks", "body", "site"),
    [
        ([at("20.50")], "", {}),
        ([at("20.50"), tagged("20.50")], "", {}),
        ([], shown("20.50 EUR"), {"selectors": {"price": ".price"}}),
        ([STATE], shown("€20.50"), {}),
        (
            [product(offers=node("AggregateOffer", lowPrice="20.50", highPrice="30", priceCurrency="EUR"))],
            shown("€30.00"),
            {},
        ),
        ([at(["30", "20.50"])], shown("€20.50"), {}),
    ],
    ids=["markup alone", "two syntaxes", "selector and page", "state and page", "top of a range", "the page chose"],
)
def test_what_is_not_independent_confirms_nothing(blocks, body, site):
    found = record(*blocks, body=body, **site)
    assert (found.price_minor, found.price_trust) == (2050, "single_source")


def test_a_reader_that_may_have_been_steered_confirms_nothing():
    page = extracted(at("20"), body=shown("€20.00"))
    display = page.evidence.display
    several = [*display.prices, replace(display.prices[0], amount="35.00")]

    def trust(**changes):
        return resolve(replace(page.evidence, display=replace(display, **changes)), page.site).summary.price_trust

    assert trust(is_independent=False) == trust(is_independent=True, prices=several) == "confirmed"
    assert trust(is_independent=False, prices=several) == "single_source"


def test_a_price_that_cannot_be_used_has_no_trust():
    assert verdict(record(at("20", None))) == ("20", None, "20")
    assert verdict(record(product())) == (None, None, None)


def test_a_mere_difference_is_disputed():
    assert verdict(record(at("21"), body=shown("€11.00"))) == ("21.00", "disputed", "21.00")
    assert record(at("21"), tagged("11")).price_trust == "disputed"
    assert record(at("21"), tagged("21", "USD"), body=shown("€21.00")).price_trust == "disputed"


def test_the_page_decides_between_syntaxes():
    assert record(at("21"), tagged("11"), body=shown("€21.00")).price_trust == "confirmed"


@pytest.mark.parametrize(
    ("stated", "body"),
    [
        ("30.00", shown("<del>€30.00</del> €24.00")),
        ("20.00", shown("€20.00 excl. VAT", "€24.00 incl. VAT")),
        ("20.17", shown("€24.00") + "<p>VAT included</p>"),
        ("48.00", shown("€48.00 -50%", "€24.00")),
        ("30.00", shown("Van €30.00 voor €24.00")),
        ("20.00", f'<h2 class="price">€24.00</h2><p>Precio sin impuestos nacionales: €20.00</p>{BUY}'),
        ("88.00", shown("€24.00", "AED 88.00")),
        ("20.00", shown("€24.00", "Members pay €20.00")),
        ("20.00", shown("€24.00", "Subscribe and save: €20.00")),
        ("20.00", shown("€24.00") + "<table><tr><th>Nifer<th>Pris<tr><td>1-9 pcs<td>€24.00<tr><td>≥ 10 pcs<td>€20.00"),
        (
            "20.00",
            shown("€24.00") + "<table><tr><th>Quantity<th>Price<tr><td>1<td>€24.00<tr><td>10+<td>€20.00</table>",
        ),
    ],
)
def test_the_price_is_the_payable_one(stated, body):
    found = record(at(stated), body=body)
    assert verdict(found) == ("24.00", "single_source", stated)
    assert (found.currency, found.field_sources["currency"], codes(found)) == ("EUR", "json-ld", {"price_mismatch"})


@pytest.mark.parametrize(
    "texts", [("Regular price €30.00", "€27.00"), ("€30.00 -10%", "Goldcard €27.00"), ("€30.00 -10%", "€27.00 by Pix")]
)
def test_a_discount_that_may_have_conditions_proves_nothing(texts):
    assert verdict(record(at("30"), body=shown(*texts))) == ("30.00", "disputed", "30.00")


@pytest.mark.parametrize("text", ["€24.00", "€24.00 excl. VAT", "€26.50 incl. VAT"])
def test_only_a_note_and_a_usual_rate_together_prove_that_the_markup_lacks_tax(text):
    assert verdict(record(at("20.17"), body=shown(text))) == ("20.17", "disputed", "20.17")


@pytest.mark.parametrize(
    ("stated", "texts"),
    [
        ("50.00", ["€55.00 incl. VAT"]),
        ("2.29", ["€2.49 incl. VAT"]),
        ("49.99", ["€59.99 incl. VAT"]),
        ("40.00", ["€40.00", "€34.00", "Subscribe & save 15%"]),
        ("100.00", ["€100.00", "€80.00", "20% off with code SPRING"]),
        ("50.00", ["€50.00", "-20% €40.00", "Prime"]),
        ("50.00", ["€50.00", '-20% €40.00 <img src="card.png">']),
        ("200.00", ["De €200.00 por €180.00", "à vista no Pix (10% de desconto)"]),
        ("24.99", ["€24.99 per m²", "Sample: €2.50"]),
        ("50.00", ["£50.00", "Matching stool €35.00"]),
    ],
)
def test_what_only_looks_like_a_proof_does_not_overrule_the_markup(stated, texts):
    assert record(at(stated), body=shown(*texts)).price == stated


@pytest.mark.parametrize(
    "texts",
    [
        ["Regular price €20.99 Sale price €19.99 Save 5%"],
        ['<b class="regular">€29.99</b> <b class="now">€19.99</b>', "Join our club and get €10 off your first order"],
        ["€19.99 <a>Financing available</a>"],
        ["Energy A++ <s>€29.00</s> €19.99"],
    ],
)
def test_an_ordinary_sale_or_remark_leaves_right_markup_confirmed(texts):
    assert verdict(record(at("19.99"), body=shown(*texts))) == ("19.99", "confirmed", "19.99")


def test_markup_that_repeats_the_higher_of_two_plain_amounts_is_disputed():
    found = record(at("30"), body=f'<p class="price"><b>€24.00</b> <span class="x7">€30.00</span></p>{BUY}')
    assert verdict(found) == ("30.00", "disputed", "30.00")


def test_markup_that_repeats_a_lower_amount_with_a_note_in_unknown_words_is_disputed():
    found = record(at("4"), body=f"<p>€4.00 y mis am flwyddyn gyfan heb log</p>{shown('Price: €45.00')}")
    assert verdict(found) == ("4.00", "disputed", "4.00")


def test_markup_with_tax_is_not_accused_by_a_price_without():
    found = record(at("24"), body=shown("€20.00 excl. VAT"))
    assert (found.price, found.price_trust, found.warnings) == ("24.00", "single_source", [])


def test_a_payable_price_in_another_currency_replaces_nothing():
    assert verdict(record(at("30"), body=shown("<del>£30.00</del> £24.00"))) == ("30.00", "disputed", "30.00")


def test_another_variants_sale_replaces_nothing():
    sizes = product(offers=[offer("24", sku="CAP-S"), offer("30", sku="CAP-L")])
    found = record(sizes, body=shown("<del>€30.00</del> €24.00"), url="https://shop.example/p/1?sku=CAP-L")
    assert found.price == "30.00"


@pytest.mark.parametrize("source", ["visible", "selector"])
@pytest.mark.parametrize("setting", [{}, {"currency": "EUR"}])
def test_a_source_that_is_put_first_settles_the_dispute(source, setting):
    site = {"sources": {"price": [source]}, "selectors": {"price": ".price"}} | setting
    found = record(at("21"), body=shown("€11.00"), **site)
    assert verdict(found) == ("11.00", "single_source", "21.00")
    assert (found.currency, found.field_sources["currency"], found.warnings) == ("EUR", "json-ld", [])
    assert record(at("11"), body=shown("€11.00"), **site).price_trust == "confirmed"


def test_a_preferred_price_takes_no_currency_that_its_sign_rules_out():
    found = record(at("21"), body=shown("£11.00"), sources={"price": ["visible"]})
    assert (found.price, found.currency, found.price_trust) == ("21.00", "EUR", "disputed")


def test_markup_that_is_put_first_is_trusted_unless_it_is_disproved():
    first = {"sources": {"price": ["json-ld"]}}
    found = record(at("21"), tagged("15"), body=shown("€11.00"), **first)
    assert (found.price_trust, codes(found)) == ("single_source", {"price_mismatch"})
    assert verdict(record(at("21"), body=shown("<del>€21.00</del> €11.00"), **first)) == ("21.00", "disputed", "21.00")


@pytest.mark.parametrize(("text", "trusts"), [("€30.00", ["single_source", "confirmed"]), ("€7.00", ["disputed"] * 2)])
def test_the_page_confirms_only_the_variant_that_it_shows(text, trusts):
    sizes = product(offers=[offer("24", sku="CAP-S"), offer("30", sku="CAP-L")])
    variants = extracted(sizes, body=shown(text), grain="variant").outcome.variants
    assert [each.price_trust for each in variants] == trusts
    assert [each.markup_price for each in variants] == ["24.00", "30.00"]


@pytest.mark.parametrize(
    ("body", "expected"), [("", (2000, 2000)), (shown("€20.00"), (2000, 2000)), (shown("From €10.00"), (1000, 3000))]
)
def test_a_sold_out_offer_does_not_lend_its_price_to_anothers_stock(body, expected):
    stocks = {"10": "OutOfStock", "20": "InStock", "30": "OutOfStock"}
    offers = [offer(price, availability=stock) for price, stock in stocks.items()]
    found = record(product(offers=offers), tagged("10"), body=body)
    assert (prices(found), found.availability, found.warnings) == (expected, "in_stock", [])


@pytest.mark.parametrize(
    ("text", "site"), [("<del>€24.00</del> €19.00", {}), ("€19.00", {"sources": {"price": ["visible"]}})]
)
def test_variants_are_disputed_where_the_page_replaced_their_price(text, site):
    sizes = product(offers=[offer("24", sku="CAP-S"), offer("30", sku="CAP-L")])
    outcome = extracted(sizes, body=shown(text), grain="variant", **site).outcome
    assert (outcome.summary.price, {each.price_trust for each in outcome.variants}) == ("19.00", {"disputed"})


def test_a_sold_out_variant_yields_to_the_one_on_show():
    sizes = [offer("10", sku="CAP-S", availability="OutOfStock"), offer("20", sku="CAP-L", availability="InStock")]
    assert verdict(record(product(offers=sizes), body=shown("€20.00"))) == ("20.00", "confirmed", "20.00")


def test_offers_that_are_all_sold_out_keep_their_range():
    offers = [offer(price, availability="OutOfStock") for price in ("10", "20")]
    assert prices(record(product(offers=offers))) == (1000, 2000)


def test_an_amount_that_the_page_only_strikes_out_is_disputed():
    block = '{"@type": "Product", "name": "Cap", "offers": {"price": "50.00", "priceCurrency": "GBP"}}'
    shown = '<h1>Cap</h1><p class="price"><del>£50.00</del> Save £10.00</p><button>Add to basket</button>'
    found = workbench.extract(f'<script type="application/ld+json">{block}</script>{shown}').record
    assert (found.price, found.price_trust) == ("50.00", "disputed")


@pytest.mark.parametrize(
    ("other", "price"), [("https://shop.example/listing/7", "69.00"), (f"{URL}?variant=7", "8.00")]
)
def test_a_lower_offer_on_another_page_yields_to_this_pages_own(other, price):
    offers = [offer("8.00", url=other), offer("69.00"), offer("80.00", url=f"{other}1")]
    found = record(product(offers=offers), body='<p class="price">69,00 €</p><button>Add to cart</button>')
    assert (found.price, found.price_trust) == (price, "single_source")
