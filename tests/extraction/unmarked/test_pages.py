# ruff: noqa: E501  (a theme's markup is easier to recognise unbroken)
"""The kind of page, its heading, identifiers and prose."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.extraction.unmarked.pages import BUY, URL, cards, page, product, read
from workbench.extraction.document import parse_document
from workbench.extraction.unmarked import main_text
from workbench.extraction.unmarked.identifiers import identifier_in_url
from workbench.model.evidence import Offer, Reading, Value

OFFER = f'<p class="price">$45.00</p>{BUY}'
WOO_CARD = """<li class="product type-product post-{n} status-publish"><a href="/product/{n}"><img src="x"><h2 class="woocommerce-loop-product__title">Shelf {n}</h2>
    <span class="price">${n}9.00</span></a><a href="?add-to-cart={n}" class="button add_to_cart_button">Add to cart</a></li>"""
GRID_CARD = """<div class="col"><div class="x"><a href="/p/{n}"><img src="x"></a><h3 class="product-title"><a href="/p/{n}">Oak Shelf {n}</a></h3>
    <div class="price">${n}9.00</div><p class="stock">In stock</p><p>SKU: A{n}00</p><button>Add to cart</button></div></div>"""
UNLINKED_CARD = (
    '<div class="tile"><img src="x"><h3>Shelf {n}</h3><p class="price">${n}9.00</p><button>Add to cart</button></div>'
)
FILTER = '<aside><h3>Price</h3><div class="price_label"><span>$10</span> — <span>$90</span></div></aside>'
PROSE = "<p>" + "Oak moves with the seasons, so leave room for it. " * 8 + "</p>"
FAR = "<p></p>" * 1000
ARTICLE = '<meta property="og:type" content="article"><title>Ten shelves we love</title>'

KINDS = {
    "product": [
        product(OFFER),
        product(f"<p>Yours for forty-five euros.</p>{BUY}"),
        product(f"{OFFER}<ul>{cards(12)}</ul>"),
        product(OFFER, head='<meta property="og:type" content="article">'),
        product(f'<p class="stock">Sold out</p><ul>{cards(12)}</ul>'),
        page(f"<h1>Error 404 T-shirt, not found</h1>{OFFER}"),
        page(f"<h1>Forbidden Planet poster</h1>{OFFER}"),
    ],
    "listing": [
        page(f"<h1>Shelves</h1><ul>{cards(3)}</ul>"),
        page(f"<h1>Shelves</h1><ul>{cards(8, WOO_CARD)}</ul>"),
        page(f"<h1>Shelves</h1>{FILTER}<div>{cards(8, GRID_CARD)}</div>"),
        page(f"<h1>Shelves</h1><div>{cards(8, UNLINKED_CARD)}</div>"),
        page(f"<div>{cards(8, GRID_CARD)}</div>", head="<title>Oak Shelf range</title>"),
        page(f"<ul>{cards(8)}</ul>", head="<title>Larkfield</title>"),
    ],
    "article": [
        page(f"<h1>Ten shelves we love</h1>{PROSE}<p>The first costs $45.00 at most shops.</p>", head=ARTICLE),
        page(f"<h1>Ten shelves we love</h1>{PROSE}<h2>Pine</h2><p>$45.00</p><a class='btn' href='//x.example'>Buy now</a>", head=ARTICLE),
        page(f"<article><h1>Caring for oak</h1><time>3 May</time>{PROSE}</article>"),
    ],
    "not_found": [
        page("<h1>Page not found</h1>"),
        page(f"<h1>404</h1><ul>{cards()}</ul>"),
        page("<h1>Oops!</h1>", head="<title>404 | Larkfield</title>"),
        page("<h1>Seite nicht gefunden</h1>"),
        page("<h1>Страница не найдена</h1>"),
        page("<h1>お探しのページは見つかりませんでした</h1>"),
        page("<h2>Sorry, we couldn’t find that product</h2>", head="<title>Larkfield</title>"),
        page(f"<h1>Oops!</h1><p>The page you requested does not exist.</p><ul>{cards()}</ul>"),
    ],
    "blocked": [
        "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>",
        "<title>Access Denied</title><h1>Access Denied</h1>You don't have permission to access this server.",
        '<title>Shop</title><h4>Type what you see</h4><form action="/errors/validateCaptcha"></form>',
        '<title>shop.example</title><iframe src="https://geo.captcha-delivery.example/c"></iframe>',
        "<h1>Доступ ограничен</h1>",
    ],
    "other": [
        page("<h1>About us</h1>" + PROSE),
        page("<h1>Delivery</h1><p>Standard delivery: $4.95</p><p>Express delivery: $9.95</p>"),
        page("<h1>Contact</h1><form><p>This site is protected by a captcha.</p></form>" + PROSE),
        page('<h1>Your cart</h1><p>Oak Shelf</p><p class="price">$45.00</p>'),
        "",
    ],
}  # fmt: skip


@pytest.mark.parametrize(("kind", "number"), [(kind, number) for kind in KINDS for number in range(len(KINDS[kind]))])
def test_kinds_of_page(kind, number):
    result = read(KINDS[kind][number], url="https://shop.example/x/123456")
    assert result.display.kind == kind
    assert bool(result.readings) == (kind == "product")


@pytest.mark.parametrize(
    ("markup", "main", "kind"),
    [
        (Reading("json-ld", identified=True, offers=[Offer()]), f"<ul>{cards()}</ul>", "product"),
        (Reading("json-ld", identified=True, offers=[Offer(aggregate=True)]), f"<ul>{cards()}</ul>", "listing"),
        (Reading("json-ld", "ambiguous"), f"<ul>{cards()}</ul>", "listing"),
        (Reading("json-ld", "ambiguous"), "<p>Jute Basket $20.00</p><p>Reed Basket $25.00</p>", "product"),
        (Reading("json-ld", identified=True, entity_type="Event", offers=[Offer()]), PROSE, "other"),
        (Reading("json-ld", identified=True, entity_type="Event", offers=[Offer()]), OFFER, "product"),
    ],
)
def test_only_markup_for_one_product_overrules_the_layout(markup, main, kind):
    assert read(product(main), markup=[markup]).display.kind == kind


@pytest.mark.parametrize(
    "main",
    [
        '<h1 class="logo"><a href="/">Larkfield</a></h1><h1>Oak Shelf</h1>',
        "<h1>Added to your basket</h1><h1>Oak Shelf</h1>",
        '<h1><a href="/">Larkfield</a></h1><h2>Oak Shelf</h2>',
        '<ol class="breadcrumb"><li class="name">Oak Shelf</li></ol><div class="product-name">Oak Shelf</div>',
        "<h1><span>Details about</span> Oak Shelf</h1>",
        "<h1>Oak<br>Shelf</h1>",
        '<div class="breadcrumb-area"><h1>Oak Shelf</h1></div>',
    ],
)
def test_the_heading_is_the_one_that_names_the_page(main):
    assert read(page(main + OFFER)).field("title") == "Oak Shelf"


@pytest.mark.parametrize("title", ["Larkfield - Oak Shelf", "Larkfield.example: Oak Shelf", "Oak Shelf | Larkfield"])
def test_the_shops_name_is_not_the_heading_wherever_the_title_puts_it(title):
    html = page(f"<h1>Larkfield</h1><h1>Oak Shelf</h1>{OFFER}", head=f"<title>{title}</title>")
    assert read(html, url="https://larkfield.example/1").field("title") == "Oak Shelf"


def test_the_markups_title_helps_to_find_the_heading():
    markup = Reading("json-ld", fields={"title": Value("Ash Stool", "")})
    assert (
        read(page(f"<h1>Summer sale</h1><h2>Ash Stool</h2>{OFFER}", head=""), markup=[markup]).field("title")
        == "Ash Stool"
    )


@pytest.mark.parametrize(
    ("details", "sku"),
    [
        ("<p>SKU: OS-204</p>", "OS-204"),
        ('<span>SKU: <span class="sku">OS-204</span></span> <span>Category: <a href="/c">Shelves</a></span>', "OS-204"),
        ("<p>Item #204118</p>", "204118"),
        ("<p>Art.-Nr. 204.118.55</p>", "204.118.55"),
        ("<p>Model: X100 | SKU: 204118</p>", "204118"),
        ("<dl><dt>Référence</dt><dd>OS204</dd></dl>", "OS204"),
        ("<table><tr><th>商品番号</th><td>os-204</td></tr></table>", "os-204"),
        ("<p>商品編號：204118</p>", "204118"),
        ("<p>Артикул: 204118</p>", "204118"),
        ("<p>Артикул: ПД-204</p>", "ПД-204"),
        ('<p>מק"ט: 204118</p>', "204118"),
        ("<p>รหัสสินค้า 204118</p>", "204118"),
        ("<p>Code: X100</p><p>Product code: 204118</p>", "204118"),
        ('<p class="product-sku">204118</p>', "204118"),
        (FAR + "<table><tr><th>Item no.</th><td>204118</td></tr></table>", "204118"),
        (FAR + "<table><tr><th>Item no.</th><td>204119</td><td>204118</td></tr></table>", None),
        ("<p>Product SKU: 204118</p>", "204118"),
        ("<p>SKU</p><p>OAK_shelf-US</p>", "OAK_shelf-US"),
        ('<form data-product-sku="OS-204"></form>', "OS-204"),
        ('<input type="hidden" name="sku" value="OS-204">', "OS-204"),
        ('<form><input type="hidden" name="itemCode" value="CARE-01"></form>', None),
        ("<p>Spring sale • Code: SPRING20</p>", None),
        ("<p>Diskon 10% untuk pesanan pertama</p><p>Kode: HEMAT10</p>", None),
        ("<p>Code: FREESHIP</p><p>Code: 15OFF</p><p>Código: Verano2027</p><p>Style: CLASSIC</p>", None),
        ('<div class="coupon-box"><p>Code: <b>X7K2P9</b></p></div>', None),
        ("<p>Code: WELCOME10</p><p>Ref: 204118</p>", "204118"),
        ("<p>Save 20%</p><p>Code: OS204</p>", "OS204"),
        ("<p>SKU: SHELF10</p>", "SHELF10"),
        ("<p>Katalognummer: 88985-1</p><p>Artikelnummer: OS-204</p>", "OS-204"),
        ("<p>Marque : Thornwick — Réf. fabricant : X100 — Code article : OS-204</p>", "OS-204"),
        ("<table><tr><td>Kode Barang<td>:<td>OS-204</table>", "OS-204"),
        ('<b data-sku="OS-204"></b><b data-sku="OS-205"></b>', None),
        ('<div class="related"><b data-sku="PS-9"></b></div>', None),
        ('<select><option data-sku="" value="39098520">Oak</option></select>', None),
        ("<p>SKU: N/A</p>", None),
        ("<p>SKU:</p><p>Weight: 12 kg</p>", None),
        ("<p>MPN: X100</p><p>Manufacturer product code: X100</p><p>EAN: 4099999001231</p>", None),
        ("<p>Use code: SAVE10</p><p>Promo <b>code: SAVE10</b></p>", None),
    ],
)
def test_labelled_identifiers(details, sku):
    assert read(product(OFFER + details)).field("sku") == sku


@pytest.mark.parametrize(
    "own",
    [
        f'<div data-product-sku="OS-204"><h1>Oak Shelf</h1>{OFFER}</div>',
        '<h1>Oak Shelf</h1><p class="price">$45.00</p><button data-sku="OS-204">Add to cart</button>',
        f'<h1>Oak Shelf</h1><form><input type="hidden" name="Artikel_Nr" value="OS-204">{OFFER}</form>',
        f'<div data-sku="OS-204"><h1>Oak Shelf</h1><form><input type="checkbox" data-sku="WRAP-1">{OFFER}</form></div>',
    ],
)
def test_of_several_codes_in_attributes_the_products_own_is_taken(own):
    assert read(page(f'{own}<div><a data-sku="PS-9">Quick view</a></div>')).field("sku") == "OS-204"


@pytest.mark.parametrize(
    ("details", "brand"),
    [
        ('<p>Brand: <a href="/b">Thornwick</a></p>', "Thornwick"),
        ("<table><tr><td>Hersteller</td><td>Thornwick</td></tr></table>", "Thornwick"),
        ("<p>Brand</p><p>Gifts</p>", None),
    ],
)
def test_labelled_brands(details, brand):
    assert read(product(OFFER + details)).field("brand") == brand


@pytest.mark.parametrize(
    ("path", "sku"),
    [
        ("/itm/302474151804", "302474151804"),
        ("/Oak-Shelf/dp/B07XJ8C8F5/ref=sr_1", "B07XJ8C8F5"),
        ("/listing/615442107/oak-shelf", "615442107"),
        ("/ad/oak-shelf/7235216655.html", "7235216655"),
        ("/store/122725?pid=260591", "260591"),
        ("/shelves/104233-oak-shelf.html", "104233"),
        ("/products/oak-shelf?variant=41234567890", None),
        ("/products/power-bank-20000", None),
        ("/products/shelf-1200x300", None),
        ("/2024/05/oak-shelf", None),
        ("/auction/v1160803398", "v1160803398"),
        ("/p/11", None),
    ],
)
def test_identifiers_in_urls(path, sku):
    value = identifier_in_url(f"https://shop.example{path}")
    assert (value and value.raw) == sku


TEXT = "A solid oak shelf, oiled by hand and cut to any length."


@pytest.mark.parametrize(
    ("details", "description"),
    [
        (
            f'<div class="product__description rte"><p>{TEXT}</p><p>Fixings included.</p></div>',
            f"{TEXT} Fixings included.",
        ),
        (f'<div id="tab-description"><h2>Description</h2><p>{TEXT}</p></div>', TEXT),
        (f'<div class="description">{TEXT}</div>', None),
        (f'<div class="reviews"><div class="product-description">{TEXT}</div></div>', None),
        (f'<div class="product-description">{TEXT} Write to ann@shop.example.</div>', None),
        (f'<div class="product-description">{TEXT} Call 020 7946 0123.</div>', None),
        (f'<div class="related"><div class="product-description">{TEXT}</div></div>', None),
    ],
)
def test_a_description_is_given_only_when_it_is_clearly_one(details, description):
    assert read(product(OFFER + details)).field("description") == description


def test_main_text_leaves_out_menus_other_products_and_people():
    extras = f'<p>Write to ann@shop.example</p><div class="review"><p>Ann Example loved it</p></div><ul>{cards()}</ul>'
    document = parse_document(product(f"{OFFER}<p>{TEXT}</p><script>var a</script>{extras}"), URL)
    assert main_text(document).splitlines()[-4:] == ["Oak Shelf", "$45.00", "Add to cart", TEXT]


def test_main_text_keeps_long_sentences_whole():
    assert "yours for 45 euros" in main_text(
        parse_document(product(f"<p>{TEXT * 4} It is yours for 45 euros.</p>"), URL)
    )


def test_a_site_of_another_entity_gets_only_its_title():
    result = read(product(OFFER), url="https://shop.example/123456", entity="Event")
    assert [(reading.source, list(reading.fields), reading.offers) for reading in result.readings] == [
        ("visible", ["title"], [])
    ]


def test_deep_nesting_within_the_limit_is_read():
    assert read(product("<div>" * 480 + OFFER)).price == "45.00"


FRAGMENTS = [
    *[
        "<h1>",
        "</h1>",
        "<p>",
        "</p>",
        "<del>",
        "</del>",
        "<li>",
        "<br>",
        "<table>",
        "<td>",
        "<button>",
        "</button>",
        "<sup>",
        "<h2>",
        "</div>",
        "<svg>",
        "<frameset>",
    ],
    *[
        '<div class="price">',
        '<a href="/x">',
        '<input type="submit">',
        '<b class="sku">',
        '<i class="stock">',
        " ",
        "\x1f",
    ],
    *[
        "$",
        "€",
        "EUR",
        "1",
        "99",
        ",",
        ".",
        "-",
        "0",
        "%",
        "SKU:",
        "Brand",
        "Sold out",
        "Related",
        "Buy",
        "Oak Shelf",
        "²",
    ],
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40))
def test_no_page_raises(fragments):
    for html in ("".join(fragments), product("".join(fragments))):
        assert all(float(price.amount) > 0 for price in read(html).display.prices)
        assert "\x1f" not in main_text(parse_document(html, URL))
