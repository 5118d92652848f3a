# ruff: noqa: E501  (a theme's markup is easier to recognise unbroken)
"""Ordinary pages that resemble a trap, and must keep their price."""

import pytest

from tests.extraction.unmarked.pages import BUY, page, product, read

PRICE = '<p class="price">45,00 €</p>'
# The price is 45.
ORDINARY = {
    "a subtitle that names a section": f"<h2>Accessories</h2>{PRICE}",
    "a price that needs an option": f"<p>Select a size to see the price</p>{PRICE}",
    "a link to earlier prices": f"<p>Click to see price history</p>{PRICE}",
    "a bonus for signing in": f'<div class="price-box"><p>Log in and collect your points today</p></div>{PRICE}',
    "a slogan beside an unnamed former price": f'<div>{PRICE}<p>Summer clearance weeks</p></div><p class="css-1x9">60,00 €</p>',
    "measures as options": f"<ul><li>1,5 L</li><li>20 L</li><li>30p</li></ul>{PRICE}",
    "a model's number": f"<p>R 200</p><p>Solid wood</p>{PRICE}",
    "a size after the price": '<p><b class="price">€45</b> M</p>',
    "a rating above the price": f"<p>12 avaliações</p>{PRICE}",
    "a button to share the page": f"<p>Share this page</p>{PRICE}",
    "a consent banner below": f"<p>Holds a jar of cookies.</p>{PRICE}{BUY}<div><p>We use cookies</p><button>Accept</button></div>",
    "a buy button above": f'{BUY}<div><p>Weekend special</p><p class="price">45,00 €</p></div>',
    "a bare amount with a remark": '<p><span class="price">45.00</span><span> + delivery charges may apply</span></p>',
}


@pytest.mark.parametrize("name", ORDINARY)
def test_the_price_is_still_read(name):
    assert float(read(product(ORDINARY[name] + BUY)).price or 0) == 45


def test_a_price_under_a_subheading_is_the_products_where_the_title_names_it():
    details = f"<h1>Oak Shelf</h1><div><h2>Order yours</h2>{PRICE}{BUY}</div>"
    assert read(page(details)).price == "45.00"
    assert read(page(details, head="<title>Fine things</title>")).price is None


def test_a_side_column_may_hold_the_products_own_stock():
    assert read(product(f"{PRICE}<aside><p>Online</p><p class='stock'>Sold out</p></aside>")).stock == "out_of_stock"


def test_only_in_the_web_shop_is_not_only_in_the_branches():
    assert read(product(f"{PRICE}<p>Dostępny tylko w sklepie internetowym</p>{BUY}")).stock == "in_stock"


@pytest.mark.parametrize(("written", "price"), [("$1.2M", "1200000"), ("1,2 M€", "1200000"), ("890 e Ft", "890000")])
def test_a_letter_that_touches_the_amount_multiplies_it(written, price):
    assert read(product(f'<p class="price">{written}</p>{BUY}')).price == price
