# ruff: noqa: E501  (a theme's markup is easier to recognise unbroken)
import pytest

from tests.extraction.unmarked.pages import BUY, cards, page, product, read
from workbench.extraction.unmarked import parse_stock
from workbench.model.evidence import Offer, Reading, Value

PRICE = '<p class="price">$45.00</p>'

SOLD_OUT = """Sold out|Currently unavailable.|This product is currently out of stock and unavailable.|Leider ausverkauft
    |Derzeit nicht auf Lager|Rupture de stock|Ce produit n'est pas disponible|ÉPUISÉ|Agotado|Producto no disponible
    |Produto indisponível|Esaurito|Tijdelijk uitverkocht|Slut i lager|Udsolgt|Ikke på lager|Loppu varastosta
    |Toode pole hetkel saadaval|Nav pieejams|Išparduota|Produkt niedostępny|Vyprodáno|Nie je skladom|Elfogyott
    |Stoc epuizat|Nema na zalihi|TÜKENDİ|Εξαντλήθηκε|Нет в наличии|Товар закончился|Немає в наявності|Изчерпан
    |אזל מהמלאי|המוצר אינו במלאי|غير متوفر حالياً|نفدت الكمية|ناموجود|สินค้าหมด|Hết hàng|Stok habis|在庫切れ
    |ただいま品切れ中です|この商品は売り切れました|暂时缺货|商品已售完|품절|Sold out - notify me when available"""
IN_STOCK = """In stock|12 in stock|Auf Lager|Sofort lieferbar|En stock|Disponibile|Nu op voorraad|Finns i lager|Skladem
    |Dostępny|Stokta var|Есть в наличии|В наявності|במלאי|متوفر|มีสินค้า|在庫あり|有货|재고 있음"""


@pytest.mark.parametrize("message", [message.strip() for message in SOLD_OUT.split("|")])
def test_sold_out_in_many_languages(message):
    assert read(product(f"{PRICE}<p>{message}</p>")).stock == "out_of_stock"


@pytest.mark.parametrize("message", [message.strip() for message in IN_STOCK.split("|")])
def test_in_stock_in_many_languages(message):
    assert read(product(f"{PRICE}<p>{message}</p>")).stock == "in_stock"


@pytest.mark.parametrize(
    ("message", "availability"),
    [
        ("Pre-order", "preorder"),
        ("Available on backorder", "backorder"),
        ("Made to order", "made_to_order"),
        ("No longer available", "discontinued"),
        ("Low stock", "limited"),
        ("In store only", "in_store_only"),
        ("Nur in unseren Filialen erhältlich", "in_store_only"),
        ("Disponible exclusivement en magasin", "in_store_only"),
        ("Produkt dostępny tylko w sklepach stacjonarnych", "in_store_only"),
        ("Säljs endast i butik", "in_store_only"),
        ("店舗限定", "in_store_only"),
        ("Only 2 left in store", None),
        ("In-store price only", None),
        ("Available soon", None),
        ("10 in stock", "in_stock"),
        ("0 in stock", "out_of_stock"),
        ("In stock, 0% finance", "in_stock"),
        ("Stockholm", None),
    ],
)
def test_parse_stock(message, availability):
    assert parse_stock(message) == availability


DAWN_BADGES = (
    '<span class="badge price__badge-sale">Sale</span> <span class="badge price__badge-sold-out">Sold out</span>'
)
THEMES = {
    "dawn, sold out": (f'{DAWN_BADGES}<button name="add" disabled><span>Sold out</span></button>', "out_of_stock"),
    "dawn, whose style sheet hides the badge": (f'{DAWN_BADGES}<button name="add"><span>Add to cart</span></button>', None),
    "woocommerce": ('<p class="stock out-of-stock">Out of stock</p>', "out_of_stock"),
    "magento": ('<div class="stock unavailable" title="Availability"><span>Out of stock</span></div>', "out_of_stock"),
    "prestashop": (
        '<button class="add-to-cart" disabled>Ajouter au panier</button><span id="product-availability"><i>block</i> Rupture de stock</span>',
        "out_of_stock",
    ),
    "opencart": (f"<ul><li>Availability: Out Of Stock</li></ul>{BUY}", "out_of_stock"),
    "an old submit button": ('<input type="submit" name="add" value="Sold Out" disabled>', "out_of_stock"),
    "a waiting list": ("<button>Email me when available</button>", "out_of_stock"),
    "a button alone": (BUY, "in_stock"),
    "a disabled button alone": ("<button disabled>Add to cart</button>", None),
    "a hidden message": (f'<p class="stock" style="display:none">Out of stock</p>{BUY}', "in_stock"),
    "one size": (f'<ul class="sizes"><li>S</li><li>M <span>Sold out</span></li></ul>{BUY}', "in_stock"),
    "one size in a menu": (f"<select><option>M - Sold out</option></select>{BUY}", "in_stock"),
    "one size, with no names": ("<p>38 - Sold out</p>", None),
    "one variant's label": (f"<label>Red <span>Variant sold out or unavailable</span></label>{BUY}", "in_stock"),
    "a branch": (f"<p>Unavailable for store pickup</p>{BUY}", "in_stock"),
    "a branch named above": ("<p>Magasin Lyon:</p><p>Épuisé</p>", None),
    "a way of delivery named above": ("<p>Pickup</p><p>Unavailable</p>", None),
    "branches alone": ("<p>Not available online</p><p>This item is sold in stores only</p>", "in_store_only"),
    "a back order by its class": (f'<p class="stock available-on-backorder">Saatavilla</p>{BUY}', "backorder"),
    "a class in an unknown language": ('<div class="stock unavailable"><span>Allan o stoc</span></div>', "out_of_stock"),
    "a branch's class": (f'<p class="stock unavailable">Unavailable for pickup</p>{BUY}', "in_stock"),
    "words against a class": ('<div class="stock available">Out of stock</div>', "out_of_stock"),
    "a neighbour that is sold out": (f'<aside><a href="/case">Hülle</a><p class="stock">Ausverkauft</p></aside>{BUY}', "in_stock"),
    "a neighbour in stock": ('<p><a href="/case">Case</a> <b class="stock">In stock</b></p><p>Sold out</p>', "out_of_stock"),
    "a brand's link": ('<div><a href="/thornwick">Thornwick</a><p class="stock">Sold out</p></div>', "out_of_stock"),
    "a button far down": ("<p></p>" * 1000 + '<button name="add" disabled>Agotado</button>', "out_of_stock"),
    "another's button far down": ("<p></p>" * 1000 + '<li><button name="add" disabled>Agotado</button></li>', None),
    "a question": ("<p>Sold out? Ask us.</p>", None),
    "a warning": (f"<p>Almost sold out</p>{BUY}", "in_stock"),
    "a service": ("<p>PayPal is not available</p>", None),
    "another product": (
        BUY + cards(template='<div><a href="/p/{n}">Pine</a><p class="stock">Sold out</p><p>${n}.00</p></div>'),
        "in_stock",
    ),
    "another product that shows no price": (
        cards(template='<div><a href="/p/{n}"><img src="x">Pine</a><p class="stock">Sold out</p></div>'),
        None,
    ),
}  # fmt: skip


@pytest.mark.parametrize("theme", THEMES)
def test_themes(theme):
    details, availability = THEMES[theme]
    assert read(product(PRICE + details)).stock == availability


def test_woocommerce_in_an_unknown_language():
    assert (
        read(page(f'<div class="product outofstock"><h1>Oak Shelf</h1>{PRICE}<p>Allan o stoc</p></div>')).stock
        == "out_of_stock"
    )


def test_a_buy_button_does_not_contradict_the_markup():
    markup = Reading("json-ld", offers=[Offer(availability=Value("OutOfStock", ""))])
    assert read(product(PRICE + BUY), markup=[markup]).stock is None


@pytest.mark.parametrize(("in_state", "shown"), [("true", "in_stock"), ("false", None)])
def test_a_buy_button_counts_where_the_state_bears_it_out(in_state, shown):
    markup = Reading("json-ld", offers=[Offer(availability=Value("OutOfStock", ""))])
    state = f'<script>a = {{"name": "Oak Shelf", "price": 45.0, "inStock": {in_state}}}</script>'
    assert read(product(PRICE + BUY + state), markup=[markup]).offered("availability", "visible") == shown


def test_an_unavailable_product_takes_no_price_from_what_is_offered_instead():
    filler = "<p>Solid oak.</p>" * 8
    result = read(product(f'<p id="availability">Currently unavailable.</p>{filler}<p class="price">$19.00</p>'))
    assert (result.stock, result.price) == ("out_of_stock", None)


def test_a_closed_waiting_list_says_nothing_of_stock():
    assert read(product('<p class="price">$45.00</p><p>No longer available for waitlist.</p>')).stock is None


@pytest.mark.parametrize(
    ("line", "stock"),
    [
        ('Goes with: <a href="/pine-bracket">Pine Bracket</a> <em class="stock">Sold out</em>', "in_stock"),
        ('Brand: <a href="/larkfield">Larkfield</a> <em class="stock">Sold out</em>', "out_of_stock"),
    ],
)
def test_a_label_before_a_link_says_whose_message_follows(line, stock):
    assert read(product(f'<p>{line}</p><p class="price">$45.00</p>{BUY}')).stock == stock


def test_a_greyed_link_is_no_working_button():
    links = '<a class="btn btn-disable">Add to cart</a><a class="btn" href="/notify">Email when available</a>'
    assert read(product(f'<p class="price">$45.00</p>{links}')).stock == "out_of_stock"
