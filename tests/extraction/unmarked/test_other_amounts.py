# ruff: noqa: E501  (a theme's markup is easier to recognise unbroken)
"""Amounts that stand where the price might, and are not it."""

from decimal import Decimal

import pytest

from tests.extraction.unmarked.pages import BUY, page, product, read

# The price is 45. Each with the other amount's role, where the page proves one.
OTHER_AMOUNTS = {
    "estimate, table": ('<table><tr><td>Valeur estimée</td><td class="prix">60,00 €</td><tr><td>Prix outlet</td><td class="prix">45,00 €</td></table>', "former"),
    "estimate, below": ('<div><div><b class="price">60,00 €</b><p>Geschätzter Wert</p></div><div><b class="price">45,00 €</b><p>Unser Preis</p></div></div>', "former"),
    "estimate, unknown words": ('<div class="prices"><p>Gwerth <b>£60.00</b></p><p>Ein pris ni <b>£45.00</b></p><p>Arbed <b>£15.00</b></p></div>', "former"),
    "estimate, one word": ('<ul><li>Valore: <span class="price">60,00 €</span></li><li>Da noi: <span class="price">45,00 €</span></li></ul>', "former"),
    "trade-in, above": ('<div><p>Avec reprise de votre ancien mobile</p><p class="price">30,00 €</p></div><div><p>Sans reprise</p><p class="price">45,00 €</p></div>', "member"),
    "trade-in, one line": ('<p><b class="price">30,00 €</b> mit Inzahlungnahme <b class="price">45,00 €</b> ohne Inzahlungnahme</p>', "member"),
    "trade-in, capitals": ('<div><p class="price">30,00 €</p><p>Entregando tu antiguo móvil</p><p class="price">45,00 €</p><p>Sin Plan Renove</p></div>', "member"),
    "trade-in, no other note": ('<p>Vanaf <span class="price">€ 30,00</span> na inruil van je oude toestel</p><p class="price">€ 45,00</p>', "member"),
    "trade-in, japanese": ('<dl><dt>下取り適用時</dt><dd class="price">30円</dd><dt>通常価格</dt><dd class="price">45円</dd></dl>', "member"),
    "trade-in, unknown words": ('<div><p class="price">£30.00</p><p>with Swapscheme</p><p class="price">£45.00</p></div>', None),
    "bid, one line": ('<p>Aktuelles Gebot: <b class="price">30,00 €</b></p><button>Bieten</button><p>Sofort-Kaufen: <b class="price">45,00 €</b></p>', None),
    "bid, below": ('<div><span class="price">30,00 €</span><div>3 enchères</div><button>Enchérir</button></div><div><span class="price">45,00 €</span><button>Achat immédiat</button></div>', None),
    "bid, on the button": ('<div><p class="price">30 kr</p><p>Slutar om 2 dagar</p><button>Lägg bud</button></div><div><p class="price">45 kr</p><button>Köp nu</button></div>', None),
    "bid, spanish": ('<table><tr><th>Puja actual</th><td class="precio">30,00 €</td><tr><th>Cómpralo ya</th><td class="precio">45,00 €</td></table>', None),
    "multi-buy, before": ('<p>Ab 3 Stück je <span class="price">30,00 €</span></p><p>Einzelpreis <span class="price">45,00 €</span></p>', "bulk"),
    "multi-buy, after": ('<div><b class="price">30,00 zł</b> <small>przy zakupie 2 szt.</small></div><div><b class="price">45,00 zł</b> <small>za 1 szt.</small></div>', "bulk"),
    "multi-buy, above": ('<div><p>Llevando 3 unidades</p><p class="price">$30</p></div><div><p>Llevando 1</p><p class="price">$45</p></div>', "bulk"),
    "multi-buy, total": ('<p class="price">3 för 120 kr</p><p class="price">45 kr/st</p>', "bulk"),
    "multi-buy, each": ('<p><span class="price">30,00 €</span> l\'unité par 6</p><p><span class="price">45,00 €</span> l\'unité</p>', "bulk"),
    "multi-buy, in words": ('<p><span class="price">£30.00</span> each when you buy two</p><p class="price">£45.00</p>', None),
    "30-day low, below": ('<div><p class="price">30,00 €</p><p>Prezzo più basso degli ultimi 30 giorni</p></div><div><p class="price">45,00 €</p></div>', "former"),
    "30-day low, above": ('<p>Laagste prijs in de afgelopen 30 dagen</p><p class="price">€ 30,00</p><p>Nu</p><p class="price">€ 45,00</p>', "former"),
    "30-day low, by its days": ('<p class="price">45,00 €</p><p>30-Tage-Bestpreis: <span class="price">30,00 €</span></p>', "former"),
    "30-day low, long": ('<p>Najniższa cena tego produktu w okresie 30 dni przed wprowadzeniem obecnej obniżki: <b class="price">30,00 zł</b></p><p class="price">45,00 zł</p>', "former"),
    "voucher, before": ('<p>Recevez un bon d\'achat de <b class="price">30,00 €</b></p><p class="price">45,00 €</p>', None),
    "voucher, below": ('<div><p class="price">30,00 €</p><p>Gutschein für Ihren nächsten Einkauf</p></div><p class="price">45,00 €</p>', None),
    "voucher, after": ('<p><b class="price">30,00 €</b> in buono sconto per il prossimo acquisto</p><p class="price">45,00 €</p>', None),
    "voucher, unknown words": ('<p><b class="price">£30.00</b> o daleb am ddim gyda phob archeb</p><p class="price">£45.00</p>', None),
    "size, radio": ('<label><input type="radio"> S <b class="price">30,00 €</b></label><label><input type="radio" checked> M <b class="price">45,00 €</b></label>', None),
    "size, buttons": ('<div class="sizes"><button aria-pressed="false">S <b>30,00 €</b></button><button aria-pressed="true">M <b>45,00 €</b></button></div>', None),
    "size, class": ('<div><div class="tile"><p>Klein</p><p class="price">30,00 €</p></div><div class="tile tile--active"><p>Groß</p><p class="price">45,00 €</p></div></div>', None),
    "size, links": ('<ul><li><a href="/s">S <b class="price">30,00 €</b></a></li><li class="on"><span>M <b class="price">45,00 €</b></span></li></ul>', None),
    "companion, no headings": ('<div><p>Oak Shelf Wandhalter kaufen</p><p class="price">30,00 €</p></div><div><p>Oak Shelf kaufen</p><p class="price">45,00 €</p></div>', None),
    "companion, other name": (f'<section><h3>Bande originale</h3><p class="price">30,00 €</p>{BUY}</section><section><h3>Oak Shelf</h3><p class="price">45,00 €</p></section>', None),
    "add-on": ('<div><input type="checkbox" id="a"><label for="a">Montaggio <b class="price">30,00 €</b></label></div><p class="price">45,00 €</p>', None),
    "card, below": ('<div><div class="reg-price">45,00 €</div><div class="sale-price">30,00 €<p>Hind kliendikaardiga</p></div><p>-33%</p></div>', "member"),
    "wholesale, portuguese": ('<p>Preço no atacado <b class="price">R$ 30,00</b></p><p class="price">R$ 45,00</p>', "member"),
    "carton, polish": ('<p>Cena za 1 szt. <b class="price">45,00 zł</b></p><p>Karton <b class="price">400,00 zł</b></p>', None),
    "rebate of an amount": ('<p><b>$30.00</b> after $15.00 mail-in rebate</p><p>You pay today: <b>$45.00</b></p>', "member"),
    "tiers, vietnamese": ('<table><tr><th>Số lượng<th>Đơn giá<tr><td>1 – 19 cái<td>45₫<tr><td>Từ 20 cái<td>30₫</table>', "bulk"),
    "rating, vietnamese": ('<p>Điểm đánh giá: <b>9 đ</b></p><p>Giá tại Sơn Ca: <b>45 đ</b></p>', None),
    "members' saving, between": ('<p>Regular price</p><p class="price">$45.00</p><p>$15.00 off Club Exclusive</p><p class="price now">$30.00</p>', "member"),
    "net, below": ('<div><p class="price">30,00 €</p><p>excl. btw</p><p class="price">45,00 €</p><p>incl. btw</p></div>', None),
}  # fmt: skip


@pytest.mark.parametrize("layout", OTHER_AMOUNTS)
def test_another_amount_is_not_taken(layout):
    details, role = OTHER_AMOUNTS[layout]
    result = read(product(details + BUY))
    assert Decimal(result.price) == 45
    assert role is None or role in result.roles.values()


# Notes that follow a price without limiting it. The higher amount is struck by a style sheet.
@pytest.mark.parametrize(
    "note",
    [
        "Members earn double points",
        "Join the club",
        "Buy 2, get 1 free",
        "5 pcs in stock",
        "in 3 colours",
        "Pay by card or in cash",
        "Lowest price guaranteed",
        "Trade in your old shelf",
        "Get the app",
        "Gift card available",
    ],
)
def test_a_note_below_the_price_gives_it_no_role(note):
    result = read(product(f'<div class="price"><span>$60.00</span><span>$45.00</span><p>{note}</p></div>{BUY}'))
    assert (result.price, result.roles["45.00"]) == ("45.00", "current")


@pytest.mark.parametrize("name", ["price-list", "tiered-prices", "price price-per-unit"])
def test_a_class_name_gives_the_only_price_no_role(name):
    assert read(product(f'<p class="{name}">$45.00</p>{BUY}')).roles == {"45.00": "current"}


def test_an_auction_with_no_other_price_costs_its_bid():
    assert read(product('<p>Current bid: <b class="price">$45.00</b></p><button>Place bid</button>')).price == "45.00"


def test_the_size_that_the_heading_names_has_the_price():
    rows = "".join(
        f'<tr><td>{size} ml</td><td class="price">{price},00 €</td>' for size, price in ((30, 29), (50, 45), (100, 70))
    )
    assert read(page(f"<h1>Oak Shelf Oil 50ml</h1><table>{rows}</table>{BUY}")).price == "45.00"


SOLD_OUT = '<h1>Oak Shelf</h1><p class="stock">Derzeit nicht verfügbar</p>'
NO_PRICE = {
    "add-on, withheld": '<h1>Oak Shelf</h1><p>Connectez-vous pour voir le prix</p><p>Coffret <b class="price">30,00 €</b></p>',
    "add-on, by name": '<h1>Oak Shelf</h1><div><h3>Servicio de montaje</h3><p class="price">30,00 €</p></div>',
    "add-on, checkbox": '<h1>Oak Shelf</h1><p><input type="checkbox"> Gosod <b class="price">£30.00</b></p>',
    "substitute, linked": f'{SOLD_OUT}<div><a href="/pine">Pine Board</a><p class="price">30,00 €</p>{BUY}</div>',
    "substitute, by words": f'{SOLD_OUT}<p>Unsere Alternative: Pine Board <b class="price">30,00 €</b></p>',
    "substitute, first": f'<aside><p>Essayez plutôt</p><p>Pine Board</p><p class="price">30,00 €</p>{BUY}</aside>{SOLD_OUT}',
    "substitute, alike": f'{SOLD_OUT}<div><h2>Nachfolger</h2><a href="/2">Oak Shelf 2</a><p class="price">30,00 €</p></div>',
}  # fmt: skip


@pytest.mark.parametrize("layout", NO_PRICE)
def test_another_amount_does_not_stand_in_for_a_missing_price(layout):
    assert read(page(NO_PRICE[layout])).price is None


def test_a_price_above_the_word_on_stock_is_no_substitutes():
    html = product('<a href="/brand">Similar products from Thornwick</a><p>$45.00</p><p class="stock">Sold out</p>')
    assert read(html).price == "45.00"


def test_a_sold_out_product_keeps_its_own_price():
    assert read(page(f'{SOLD_OUT}<div><a href="/brand">Thornwick</a><p class="price">45,00 €</p></div>')).price


@pytest.mark.parametrize(
    "multipack",
    [
        "<ul><li>1 Stück <b>45,00 €</b></li><li>4er-Pack <s>180,00 €</s> <b>160,00 €</b></li></ul>",
        "<p>Lot de 2 : <del>90,00 €</del> 80,00 €</p>",
        "<table><tr><td>3 x</td><td><del>135,00 €</del></td><td>120,00 €</td></table>",
    ],
)
def test_a_multipacks_former_price_is_not_the_products(multipack):
    result = read(product(f'<p class="price">45,00 €</p>{multipack}{BUY}'))
    assert (result.price, result.offered("list_price")) == ("45.00", None)


# The heading, what follows it, and the price.
IN_OTHER_LANGUAGES = {
    "estimate, de": ("Notebook Falke 15", '<div class="box"><p>Geschätzter Wert <span class="preis">1.199,00 €</span></p><p>Webpreis <span class="preis">899,00 €</span></p><p>Sie sparen 300,00 €</p></div><button>In den Warenkorb</button>', "899"),
    "estimate, pt": ("Portátil Aurora", '<table><tr><th>Valor de referência</th><td>R$ 4.000,00</td></tr><tr><th>Preço outlet</th><td>R$ 3.100,00</td></tr></table><button>Comprar</button>', "3100"),
    "estimate, fi": ("Kannettava Aura", '<div><div>Arvo</div><div class="price">900,00 €</div><div>Outlet-hinta</div><div class="price">700,00 €</div></div><button>Lisää ostoskoriin</button>', "700"),
    "estimate, ja": ("ノートPC 桜", '<ul><li>推定価格 <span class="price">98,000円</span></li><li>アウトレット価格 <span class="price">79,800円</span></li></ul><button>カートに入れる</button>', "79800"),
    "trade-in, it": ("Telefono Vela", '<div class="prezzi"><p class="prezzo">399,00 €<small>con permuta del tuo usato</small></p><p class="prezzo">699,00 €<small>prezzo senza permuta</small></p></div><button>Aggiungi al carrello</button>', "699"),
    "trade-in, de": ("Handy Vela", '<p>Ab <strong class="price">399,00 €</strong>, wenn du dein altes Gerät eintauschst</p><p>Kaufpreis: <strong class="price">699,00 €</strong></p><button>In den Warenkorb</button>', "699"),
    "trade-in, fr": ("Mobile Vela", '<ul><li><span>Prix après reprise</span><b class="price">399,00 €</b></li><li><span>Prix comptant</span><b class="price">699,00 €</b></li></ul><button>Ajouter au panier</button>', "699"),
    "trade-in, sv": ("Mobil Vela", '<section><h2>Med inbyte av din gamla mobil</h2><div class="price">3 990 kr</div></section><section><h2>Utan inbyte</h2><div class="price">6 990 kr</div></section><button>Köp</button>', "6990"),
    "trade-in, es": ("Móvil Vela", '<p><span class="precio">399 €</span> al entregar tu móvil antiguo</p><p><span class="precio">699 €</span> precio normal</p><button>Añadir al carrito</button>', "699"),
    "bid, nl": ("Camera Valk", '<dl><dt>Hoogste bod</dt><dd class="price">€ 80,00</dd><dt>Direct kopen</dt><dd class="price">€ 300,00</dd></dl><button>Bied mee</button><button>Koop nu</button>', "300"),
    "bid, it": ("Fotocamera Falco", '<div><span>Offerta più alta:</span> <span class="price">80,00 €</span> <a href="#o">5 offerte</a></div><button>Fai un\'offerta</button><div><span>Compralo subito:</span> <span class="price">300,00 €</span></div><button>Compra</button>', "300"),
    "bid, ja": ("カメラ 鷹", '<dl><dt>現在</dt><dd class="price">8,000円</dd></dl><a class="btn">入札する</a><dl><dt>即決</dt><dd class="price">30,000円</dd></dl><button>今すぐ落札</button>', "30000"),
    "bid, fr": ("Appareil Faucon", '<p>Offre actuelle : <b class="prix">80,00 €</b> (4 offres)</p><p>Achat immédiat : <b class="prix">300,00 €</b></p><button>Acheter</button>', "300"),
    "multi-buy, fr": ("Shampooing Lin", '<p><span class="price">2,50 €</span> l\'unité dès 3 achetés</p><p><span class="price">3,90 €</span> à l\'unité</p><button>Ajouter au panier</button>', "3.90"),
    "multi-buy, pt": ("Champô Linho", '<div class="promo">Leve 3 e pague <b class="price">R$ 9,90</b> cada</div><div class="price">R$ 14,90</div><button>Comprar</button>', "14.90"),
    "multi-buy, hu": ("Sampon Nyír", '<div><p>2 db vásárlása esetén</p><p class="price">799 Ft/db</p></div><div><p>1 db ára</p><p class="price">1 099 Ft</p></div><button>Kosárba</button>', "1099"),
    "multi-buy, de": ("Shampoo Birke", '<table><tr><td>ab 6 Flaschen</td><td class="price">2,49 €</td></tr><tr><td>1 Flasche</td><td class="price">3,49 €</td></tr></table><button>In den Warenkorb</button>', "3.49"),
    "multi-buy, nl": ("Shampoo Berk", '<div class="price">€ 2,49 <small>per stuk bij 3 stuks</small></div><div class="price">€ 3,49 <small>per stuk</small></div><button>In winkelwagen</button>', "3.49"),
    "multi-buy, es": ("Champú Abedul", '<p>2ª unidad a <span class="price">1,75 €</span></p><p class="price">3,49 €</p><button>Añadir al carrito</button>', "3.49"),
    "30-day low, fr": ("Pyjama Lune", '<p><span class="price">34,90 €</span> : prix le plus bas des 30 derniers jours</p><p>Prix actuel <span class="price">39,90 €</span></p><button>Ajouter au panier</button>', "39.90"),
    "30-day low, es": ("Pijama Luna", '<dl><dt>Precio mínimo en 30 días</dt><dd class="price">34,90 €</dd><dt>Hoy</dt><dd class="price">39,90 €</dd></dl><button>Añadir al carrito</button>', "39.90"),
    "30-day low, de": ("Pyjama Mond", '<div><span class="price">34,90 €</span><br><small>Günstigster Preis der vergangenen 30 Tage</small></div><div><span class="price">39,90 €</span></div><button>In den Warenkorb</button>', "39.90"),
    "30-day low, hr": ("Pidžama Luna", '<p>Cijena u zadnjih 30 dana: <b class="price">34,90 €</b></p><p><b class="price">39,90 €</b></p><button>Dodaj u košaricu</button>', "39.90"),
    "voucher, es": ("Batería Duna", '<div class="promo">Llévate un cupón de <span class="price">10,00 €</span> para tu próxima compra</div><div class="price">54,95 €</div><button>Añadir al carrito</button>', "54.95"),
    "voucher, pl": ("Powerbank Wydma", '<div><h3>Karta podarunkowa gratis</h3><span class="price">50,00 zł</span></div><div><span class="price">199,00 zł</span></div><button>Do koszyka</button>', "199"),
    "voucher, de": ("Akku Düne", '<p><b class="price">20 €</b>-Gutschein geschenkt</p><p class="price">15,95 €</p><button>In den Warenkorb</button>', "15.95"),
    "voucher, fr": ("Batterie Dune", '<div><span class="price">10,00 €</span><span>offerts sur votre prochaine commande</span></div><div><span class="price">54,95 €</span></div><button>Ajouter au panier</button>', "54.95"),
    "size, de": ("Matratze Wolke 140 x 200 cm", '<table><tr><td>90 x 200 cm</td><td class="price">199,00 €</td></tr><tr><td>140 x 200 cm</td><td class="price">299,00 €</td></tr><tr><td>180 x 200 cm</td><td class="price">399,00 €</td></tr></table><button>In den Warenkorb</button>', "299"),
    "size, fr": ("Parfum Iris 100 ml", '<div class="options"><a href="/iris-50" class="option">50 ml<br><span class="price">49,00 €</span></a><a href="/iris-100" class="option is-active">100 ml<br><span class="price">79,00 €</span></a></div><button>Ajouter au panier</button>', "79"),
    "size, es": ("Móvil Vela 256 GB", '<fieldset><input type="radio" id="a"><label for="a">128 GB <span class="price">599 €</span></label><input type="radio" id="b" checked><label for="b">256 GB <span class="price">699 €</span></label></fieldset><button>Añadir al carrito</button>', "699"),
    "size, it": ("Crocchette Fido 12 kg", '<ul class="sizes"><li class="size"><span class="price">19,90 €</span> 3 kg</li><li class="size current"><span class="price">59,90 €</span> 12 kg</li></ul><button>Aggiungi al carrello</button>', "59.90"),
    "add-on, fr": ("Moulin G9", '<p>Prix réservé aux professionnels. Identifiez-vous.</p><ul><li>Extension de garantie 3 ans <span class="price">49,00 €</span></li></ul><a href="/login">Connexion</a>', None),
    "add-on, es": ("Molinillo G9", '<p>Inicia sesión para ver el precio</p><div><h3>Servicios opcionales</h3><p>Puesta en marcha</p><p class="price">49,00 €</p></div>', None),
    "add-on, it": ("Macinino G9", '<p>Prezzo visibile solo ai clienti registrati</p><table><tr><td><input type="checkbox"></td><td>Consegna al piano</td><td class="price">49,00 €</td></tr></table>', None),
    "add-on, nl": ("Molen G9", '<div class="price">Prijs op aanvraag</div><div class="extra">Onderhoudscontract <span class="price">€ 49,00</span></div><button>Offerte aanvragen</button>', None),
    "substitute, es": ("Mopa Marea S4", '<p class="stock">Agotado</p><div><p>Te recomendamos este producto</p><p>Mopa Norte</p><p class="price">22,99 €</p><button>Añadir al carrito</button></div>', None),
    "substitute, it": ("Scopa Marea S4", '<p>Attualmente non disponibile.</p><p>Al suo posto: <a href="/p/2">Scopa Nord</a> a <span class="price">22,99 €</span></p>', None),
    "substitute, pl": ("Mop Fala S4", '<p>Produkt niedostępny</p><div class="box"><h3>Sprawdź dostępny model</h3><img src="a.jpg"><span>Mop Północ</span><span class="price">99,00 zł</span><button>Do koszyka</button></div>', None),
    "companion, de": ("Hafenlichter", '<table><tr><td>Hafenlichter – Artbook</td><td class="price">4,99 €</td><td><button>In den Warenkorb</button></td></tr><tr><td>Hafenlichter</td><td class="price">24,99 €</td><td><button>In den Warenkorb</button></td></tr></table>', "24.99"),
    "companion, ja": ("港の灯り", '<div><h2>港の灯り 設定資料集を購入する</h2><div class="price">¥ 500</div><button>カートに入れる</button></div><div><h2>港の灯りを購入する</h2><div class="price">¥ 2,500</div><button>カートに入れる</button></div>', "2500"),
    "companion, fr": ("Liseuse Plume 6", '<div class="buy"><b>Étui pour Liseuse Plume 6</b> <span class="price">19,99 €</span><button>Ajouter au panier</button></div><div class="buy"><b>Liseuse Plume 6</b> <span class="price">129,99 €</span><button>Ajouter au panier</button></div>', "129.99"),
    "companion, es": ("Luces del Puerto", '<article><h3>Comprar el libro de arte</h3><p class="price">4,99 €</p><button>Comprar</button></article><article><h3>Comprar Luces del Puerto</h3><p class="price">24,99 €</p><button>Comprar</button></article>', "24.99"),
    "number, 1": ("Pan", '<p>Precio: <b>99 céntimos</b></p><button>Añadir al carrito</button>', "0.99"),
    "number, 2": ("Roll", '<p>Price: 85p</p><button>Add to basket</button>', "0.85"),
    "number, 3": ("Baguette", '<div class="prix"><span>,</span><span>95</span><span>€</span></div><button>Ajouter au panier</button>', "0.95"),
    "number, 4": ("Motor", '<p>Harga: <b>Rp 18,5</b> <span>Juta</span></p><button>Beli sekarang</button>', "18500000"),
    "number, 5": ("Xe", '<p class="price">1tr250 ₫</p><button>Mua ngay</button>', "1250000"),
    "number, 6": ("Kettle", '<p>Price: <b>R 499</b></p><button>Add to cart</button>', "499"),
    "number, 7": ("Ceainic", '<p>Preț: <strong>249 L</strong></p><p>Volum 1,7 L</p><button>Adaugă în coș</button>', "249"),
    "number, 8": ("Чайник", '<p class="price">2 490 с</p><button>В корзину</button>', "2490"),
    "number, 9": ("Auto", '<p class="price">2 millones 500 mil pesos</p><button>Comprar</button>', "2500000"),
    "number, 10": ("Brezel", '<div class="price"><span>-.</span><sup>59</sup></div><button>In den Warenkorb</button>', "0.59"),
    "number, 11": ("Чайник", '<p class="price">12 490 ₸</p><p>1,7 л</p><button>В корзину</button>', "12490"),
    "number, 12": ("Araba", '<p class="fiyat">1 milyon 250 bin TL</p><button>Satın al</button>', "1250000"),
}  # fmt: skip


@pytest.mark.parametrize("name", IN_OTHER_LANGUAGES)
def test_whole_pages_in_other_languages(name):
    heading, details, price = IN_OTHER_LANGUAGES[name]
    result = read(page(f"<h1>{heading}</h1>{details}", head=f"<title>{heading} | Larkfield</title>"))
    assert (result.price and Decimal(result.price)) == (price and Decimal(price))
    assert (result.stock == "out_of_stock") == name.startswith("substitute")


@pytest.mark.parametrize("note", ["30-day returns", "120 sold in the last 30 days"])
def test_thirty_days_alone_make_no_former_price(note):
    assert read(product(f'<div><p>{note}</p><p class="price">$45.00</p></div>{BUY}')).roles == {"45.00": "current"}


# What is left on a page whose own price a script would draw.
FACTS = "<p>Solid oak</p>" * 8
LEFT_OVER = {
    "a bundle's total": f'{FACTS}<p>Prezzo totale: <span class="price">111,99 €</span></p>',
    "the price for both": f'{FACTS}<p>Price for both items</p><p class="price">$179.98</p>',
    "bought together": f'{FACTS}<div><h2>Comprados juntos habitualmente</h2><p class="price">54,98 €</p></div>',
    "free delivery, latvian": '<p>Bezmaksas no <span class="price">100,00 €</span></p>',
    "a surcharge, with tax and without": '<p>+ <span class="price">£26.00</span> <span class="price">£21.67</span></p>',
    "financing by the month": '<p class="price">As low as $37 a month</p>',
    "financing in parts": '<p class="price">4 payments of $12.50</p>',
    "a fee in chinese prose": "<p>訂單異動一律取消處理，酌收$50訂單處理費用。</p>",
}


@pytest.mark.parametrize("layout", LEFT_OVER)
def test_no_amount_stands_in_for_a_price_that_is_not_drawn(layout):
    assert read(product(LEFT_OVER[layout] + BUY)).price is None


def test_a_substitute_of_the_same_size_is_still_a_substitute():
    instead = (
        f'<div><p>Try this instead:</p><a href="/p/pine">Pine Board 60 cm</a><p class="price">$30.00</p>{BUY}</div>'
    )
    result = read(page(f"<h1>Oak Shelf 60 cm</h1><p>This item is not available.</p>{instead}"))
    assert (result.price, result.stock) == (None, "out_of_stock")


def test_a_subscriptions_fee_is_its_price():
    assert read(product(f'<p class="price">$39.00 every month</p>{BUY}')).price == "39.00"


def test_a_sign_that_starts_like_a_code_is_read_whole():
    (shown,) = read(product("<p>Price:</p><p>CDN$ 130.00</p>")).display.prices
    assert (shown.sign, shown.role) == ("CDN$", "current")
