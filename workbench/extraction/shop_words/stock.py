"""How shops say whether something can be bought."""

from workbench.extraction.shop_words import Phrases
from workbench.model.codes import Availability

_OUT_OF_STOCK = """
    stock: 0, nicht zur verfügung, no hay suficientes productos, terminato, stokta kalmadı, stok kosong, موجود نمی باشد
    在庫:×, 补货中, no longer in stock, none in stock, auction has ended, bidding has ended, listing has expired
    nicht bestellbar, nicht mehr vorrätig, sin inventario, fuera de inventario
    no quedan, お取り扱いできません, 取り扱いがありません, 販売しておりません, 暂时无货, 판매중지, 구매 불가
    sin disponibilidad, fora de stock, ruptura de stock, rutura de stock, niet meer op voorraad, niet bestelbaar
    ej tillgänglig, slut online, slut i webblager, chwilowy brak, chwilowo brak, brak w sprzedaży, není v prodeji
    készlethiány, nema na lageru, temin edilemiyor, stoklarımızda yok, товар продан, out stock
    out of stock, out-of-stock, outofstock, sold out, sold-out, soldout, unavailable, not available, not in stock
    no stock, not currently available, not currently in stock, has been sold, has sold, listing has ended
    listing was ended, ausverkauft, vergriffen, nicht verfügbar, nicht lieferbar, nicht auf lager, nicht vorrätig
    nicht erhältlich, nicht mehr auf lager, nicht am lager, nicht lagernd, épuisé*, rupture, indisponible
    non disponible, pas disponible, plus en stock, pas en stock, hors stock, victime de son succès, agotad*, sin stock
    sin existencias, no disponible, no está disponible, fuera de stock, no hay stock, no hay existencias, esgotad*
    indisponível, sem estoque, sem stock, fora de estoque, não disponível, não está disponível, exhaurit, esaurit*
    non disponibile, non è disponibile, uitverkocht, niet op voorraad, niet leverbaar, niet beschikbaar
    niet verkrijgbaar, geen voorraad, slutsåld, slut i lager, slut på lager, tillfälligt slut, ej i lager, inte i lager
    inte tillgänglig, udsolgt, utsolgt, ikke på lager, tomt på lager, ikke tilgjengelig, ikke tilgængelig, uppselt
    loppuunmyyty, loppu varastosta, varasto loppu, tilapäisesti loppu, tuote on loppu, ei varastossa, ei saatavilla
    läbi müüdud, välja müüdud, laost otsas, otsas, ei ole saadaval, pole saadaval, ei ole laos, pole laos, izpārdot*
    nav pieejam*, nav noliktavā, išparduot*, nėra sandėlyje, neturime, nėra prekyboje, niedostępn*, wyprzedan*
    brak w magazynie, brak na stanie, brak towaru, brak produktu, nie jest dostępn*, vyprodáno, vyprodan*, není skladem
    není k dispozici, nedostupn*, vypredan*, nie je skladom, nie je na sklade, elfogyott, nincs készleten
    nincs raktáron, nem elérhető, nem rendelhető, nem kapható, stoc epuizat, epuizat*, indisponibil*, nu este în stoc
    lipsă stoc, rasprodan*, razprodan*, nema na zalihi, nema na stanju, nije dostupn*, ni na zalogi, ni na voljo
    tükendi, tükenmiştir, stokta yok, stok yok, mevcut değil, stokta bulunmamaktadır, εξαντλήθηκε, εξαντλημέν*
    μη διαθέσιμ*, δεν είναι διαθέσιμ*, εκτός αποθέματος, нет в наличии, не в наличии, нет на складе, нет в продаже
    распродан*, закончил*, раскупили, отсутствует, недоступ*, немає в наявності, нема в наявності, не в наявності
    немає на складі, розпродан*, закінчив*, відсутній, изчерпан*, няма наличност, не е наличен, няма в наличност
    неналичен, нема на стању, нема на залиха, אזל, אזלה, חסר במלאי, לא במלאי, אין במלאי, לא זמין, אינו זמין
    לא קיים במלאי, غير متوفر*, غير متاح*, نفد*, نفذت الكمية, نفذ من المخزون, نفذت, انتهى من المخزن, ناموجود, موجود نیست
    اتمام موجودی, สินค้าหมด, หมดสต็อก, หมดชั่วคราว, ไม่มีสินค้า, ขายหมดแล้ว, hết hàng, stok habis, habis terjual, habis
    kehabisan stok, tidak tersedia, स्टॉक में नहीं, उपलब्ध नहीं, স্টক শেষ, არ არის მარაგში, առկա չէ, 在庫切れ, 在庫なし
    在庫無し, 在庫がありません, 売り切れ, 売切れ, 売切, 品切れ, 完売, 欠品, 入荷待ち, 售罄, 缺货, 无货, 已售完, 售完
    卖完, 库存不足, 缺貨, 無庫存, 補貨中, 庫存不足, 품절, 일시품절, 매진, 재고 없음, 재고없음
"""

_DISCONTINUED = """
    discontinued, no longer available, no longer sold, no longer for sale, nicht mehr verfügbar, nicht mehr lieferbar
    nicht mehr erhältlich, n'est plus disponible, n'est plus en vente, descatalogad*, ya no está disponible
    descontinuad*, fuori produzione, non più disponibile, non è più disponibile, niet meer leverbaar
    niet meer verkrijgbaar, niet meer beschikbaar, utgått, udgået, poistunut, wycofan*, prodej ukončen, prodej skončil
    predaj ukončený, megszűnt, satıştan kaldırıl*, снят с производства, снят с продажи, снято с производства
    знято з виробництва, ngừng kinh doanh, 販売終了, 生産終了, 廃番, 已下架, 停产, 停產, 단종, 판매종료
"""

_PREORDER = """
    pre-order*, preorder*, pre order, presale, pre-sale, vorbestell*, précommande*, pré-commande*, preventa, pré-venda
    pré-encomenda, preordin*, pre-ordin*, förhandsbok*, forudbestil*, forhåndsbestil*, ennakkotila*, eeltelli*
    przedsprzedaż, předobjedn*, predobjedn*, előrendel*, precomand*, ön sipariş, προπαραγγελία, предзаказ*, передзамов*
    הזמנה מוקדמת, طلب مسبق, พรีออเดอร์, đặt trước, 予約受付, 予約注文, 予約商品, 预售, 预订, 預購, 예약판매
"""

_BACKORDER = """
    backorder*, back-order*, back order, nachbestell*, lieferrückstand, im zulauf, en réapprovisionnement, sur commande
    bajo pedido, sob encomenda, su ordinazione, nabestelling, restnoterad, beställningsvara, restordre, bestillingsvare
    tilaustuote, tellimisel, na zamówienie, na objednávku, na objednanie, rendelésre, la comandă, κατόπιν παραγγελίας
    под заказ, під замовлення, お取り寄せ, para reserva, por encomenda, op bestelling, jälkitoimit*, utánrendel*
    po narudžbi, nachliefer*, restorder, kan bestilles, на заказ, pagal užsakymą, pēc pasūtījuma
    järeltellimis*, po naročilu, по поръчка, ships when restocked, pendiente de reposición
"""

_MADE_TO_ORDER = "made to order, built to order, auf bestellung gefertigt, fabriqué à la commande, 受注生産, 주문제작"

_LIMITED = """
    low stock, low in stock, limited stock, few left, last items in stock, nur noch wenige, geringer bestand
    stock limité, derniers articles en stock, últimas unidades, ultimi articoli, ultimi pezzi, få kvar, få på lager
    ostatnie sztuki, poslední kus*, осталось мало, заканчивается, закінчується, 残りわずか, 在庫わずか
"""

# A line with a word of each of these says that only the branches sell it, in whatever order.
ONLY = Phrases("""
    only, exclusive*, nur, ausschließlich, exklusiv, uniquement, seulement, exclusi*, solo, solamente, únicamente
    apenas, somente, só, soltanto, esclusiv*, alleen, uitsluitend, enkel, endast, enbart, bara, kun, bare, vain, ainult
    tikai, tik, tylko, wyłącznie, pouze, jen, iba, len, csak, kizárólag, doar, numai, samo, sadece, yalnızca, μόνο
    только, лише, тільки, само, רק, בלבד, فقط, เฉพาะ, chỉ, hanya, のみ, 限定, 仅, 僅, 전용, 에서만
""")
_IN_BRANCHES = """
    in store, in stores, in-store, instore, store only, stores only, in our stores, in select stores, in selected stores
    in shops, in branch, filiale*, im markt, im laden, im geschäft, ladengeschäft, in märkten, en magasin*, en boutique*
    nos magasins, nos boutiques, exclusivité magasin, exclusif magasin, en tienda*, nuestras tiendas, tienda física
    tiendas físicas, sucursal*, em loja*, nas lojas, na loja, loja física, lojas físicas, in negozio, nei negozi
    punti vendita, punto vendita, in de winkel*, in onze winkel*, in winkel*, i butik*, i våra butiker, i varuhus*
    i varehus*, myymäl*, kauplus*, veikalos, parduotuvėse, stacjonarn*, w sklepach, w salon*, w market*, prodejn*
    predajn*, üzlet*, áruház*, în magazin*, u trgovin*, v trgovin*, poslovnic*, mağazada, mağazalar*, κατάστημα
    καταστήματα, в магазин*, у магазин*, розничн*, בסניפים, בחנויות, الفروع, المعارض, สาขา, หน้าร้าน, tại cửa hàng
    w sklepie, establecimiento*, varuhus*, varehus*, butiken, butikken, filiaal, filialen, vestiging*, pobočk*, showroom
    das lojas, de loja, de tienda, de tiendas, bouwmarkt*, baumarkt*, supermarkt*, fachmarkt, fachhandel, möbelhaus
    einrichtungshaus, supermercado*, at stores
    at our stores, retail stores, retail locations, physical store*, vor ort, point de vente, points de vente
    punto de venta, puntos de venta, boltban, boltjainkban, în showroom, di toko, 店舗, 店頭, 门店, 門市, 매장
"""
IN_BRANCHES = Phrases(_IN_BRANCHES)
ONLINE = Phrases(
    "internet*, web*, virtual*, интернет*, інтернет*, online store, online shop, tienda online, loja online"
)
NOT_ONLINE = Phrases("""
    not available online, not sold online, nicht online, online nicht, pas en ligne, pas vendu en ligne
    non disponible en ligne, no disponible online, no se vende online, non disponibile online, niet online, ej online
    inte online, ikke online, ikke på nett, ei verkkokaupasta, niedostępny online, nelze online, nelze koupit online
""")
# With these it is an offer or a service that only the branches have.
OF_A_SERVICE = Phrases("""
    price*, offer*, deal*, discount*, coupon*, promo*, return*, pay*, preis*, angebot*, rabat*, rückgabe, prix, offre*
    retour*, precio*, oferta*, descuento*, preço*, prezz*, prijs, pris*, cena, ceny, цен*, скидк*, акци*, 価格, 价格
""")

_IN_STOCK = """
    in stock, in-stock, instock, available, ready to ship, auf lager, lagernd, vorrätig, lieferbar, verfügbar, en stock
    disponible, disponibles, en existencia*, hay existencias, em estoque, em stock, disponível, disponibile, disponibili
    in magazzino, disponibilità immediata, op voorraad, leverbaar, i lager, på lager, varastossa, saatavilla, laos
    saadaval, noliktavā, pieejams, pieejama, sandėlyje, turime, dostępny, dostępna, dostępne, w magazynie, na stanie
    skladem, skladom, na sklade, raktáron, készleten, în stoc, disponibil, na zalihi, na stanju, na zalogi, dostupno
    stokta, stoklarımızda, διαθέσιμο, σε απόθεμα, άμεσα διαθέσιμ*, в наличии, на складе, в наявності, на складі
    в наличност, наличен, на стању, במלאי, זמין, متوفر*, متاح, في المخزون, موجود, มีสินค้า, พร้อมส่ง, còn hàng, tersedia
    quedan, restam, rimasti, pezzi disponibili, kvar i lager, ihned k odeslání, sofort versandbereit
    स्टॉक में, 在庫あり, 在庫有り, 在庫有, 有货, 现货, 有貨, 現貨, 有庫存, 尚有庫存, 재고 있음, 재고있음
"""

# "Not in stock" holds "in stock", so the order matters.
STATEMENTS: dict[Availability, Phrases] = {
    "discontinued": Phrases(_DISCONTINUED),
    "out_of_stock": Phrases(_OUT_OF_STOCK),
    "preorder": Phrases(_PREORDER),
    "backorder": Phrases(_BACKORDER),
    "made_to_order": Phrases(_MADE_TO_ORDER),
    "limited": Phrases(_LIMITED),
    "in_stock": Phrases(_IN_STOCK),
}
ANY_STATEMENT = Phrases(
    _DISCONTINUED, _OUT_OF_STOCK, _PREORDER, _BACKORDER, _MADE_TO_ORDER, _IN_BRANCHES, _LIMITED, _IN_STOCK
)

# Before a word for "in stock". Spanish "no" and Romanian "nu" are other words elsewhere, so their phrases are listed.
NEGATION = Phrases("""
    not, isn't, no longer, nicht, kein*, pas, non, não, niet, geen, inte, ej, ikke, ei, pole, nav, nėra, nie, není, nem
    nincs, nu este, nu mai, nije, δεν, не, нет, немає, לא, אין, אינו, אינה, غير, ليس, ไม่, không, tidak
""")
LATER = Phrases("""
    soon, again, from, expected, bald, wieder, ab, bientôt, à partir, pronto, próximamente, em breve, a breve
    binnenkort, weer, snart, wkrótce, brzy, скоро, ожидается, בקרוב, قريبا
""")

# Classes of a stock message, which hold in any language.
_ON_BACKORDER = ".available-on-backorder, .on-backorder, .backorder, .back-order, [class*=--backorder], .is-backorder"
MESSAGE = f".stock, {_ON_BACKORDER}"
CLASSES: dict[Availability, str] = {
    "backorder": f"{_ON_BACKORDER}, .onbackorder",
    "out_of_stock": ".out-of-stock, .outofstock, .unavailable",
    "in_stock": ".in-stock, .instock, .available",
}

STOCK_LABEL = Phrases("""
    availability, stock, stock status, status, verfügbarkeit, lagerbestand, lieferstatus, disponibilité, disponibilidad
    disponibilidade, disponibilità, beschikbaarheid, voorraad, lagerstatus, saatavuus, saadavus, laoseis, pieejamība
    prieinamumas, dostępność, dostupnost*, elérhetőség, készlet*, disponibilitate, stok durumu, διαθεσιμότητα, наличие
    доступность, наявність, наличност, זמינות, מלאי, التوفر, حالة التوفر, สถานะสินค้า, tình trạng, 在庫, 在庫状況, 库存
    庫存, 재고
""")

NOTIFY = Phrases("""
    when available, when in stock, when back in stock, when it's back, when it's available, back in stock, restock*
    join the waitlist, join waitlist, wenn verfügbar, sobald verfügbar, bei verfügbarkeit, wieder verfügbar
    retour en stock, lorsque le produit est disponible, cuando esté disponible, quando chegar, quando disponibile
    weer op voorraad, powiadom o dostępności, hlídat dostupnost, gelince haber ver, о поступлении, о наличии
    про наявність, коли з'явиться, כשחוזר למלאי, عند التوفر, عند توفره, 再入荷, 入荷お知らせ, 入荷通知, 到货通知
    貨到通知, 到貨通知, 재입고
""")

_BRANCH = """
    store, stores, filiale*, markt, magasin*, tienda*, loja*, negozi*, winkel*, butik*, myymäl*, kauplus*, veikal*
    salon*, sklepie, sklepach, prodejn*, predajn*, üzlet*, mağaza*, магазин*, סניף, בסניפים, الفرع, สาขา, 店舗, 门店
    門市, 매장
"""
BRANCH = Phrases(_BRANCH)
# The statement is about a branch, a variant, a service or the future, and not about the product now.
_ELSEWHERE = """
    paypal, shipping, express, service, xs, xl, xxl, pickup, pick-up, pick up, collect*, delivery, size, sizes
    colour*, color*, option*, combination, variant*, image, video, chat, review*, when, if, notify, alert, almost
    nearly, until, before, back in stock, payment*, financ*, offer*, seller*, coupon*, discount*, wrap*
    waitlist, wait list, waiting list
    language*, abholung, größe*, farbe*, bild, wenn, sobald, fast, benachrichtig*, retrait, taille*, couleur*
    vendeur*, lorsque, quand, presque, talla*, cuando, casi, tamanho*, cores, quando, taglia, taglie, venditor*
    immagine, maat, maten, zodra, bijna, storlek*, rozmiar*, powiadom*, velikost*, beden, размер*, цвет*
    сообщить, уведомить, когда, кредит*, розмір*, повідомити, מידה, المقاس, عند, サイズ, 場合, 次第, 為止, 为止, 임박
"""
ELSEWHERE = Phrases(_BRANCH, _ELSEWHERE)

BUY = Phrases("""
    add to cart, add to basket, add to bag, add to trolley, add to shopping, add to my, add to order, add item, buy
    purchase, buy now, buy it now, añadir al carrito, añadir a la cesta, agregar al carrito, aggiungi al carrello
    dodaj do koszyka, adicionar ao carrinho, добавить в корзину, додати в кошик, přidat do košíku, lägg i varukorg*
    order now, book now, place bid, submit bid, get tickets, in den warenkorb, zum warenkorb hinzufügen
    in den einkaufswagen, in die tasche, kaufen, bestellen, ajouter au panier, ajouter, acheter, commander, j'achète
    añadir, agregar, comprar, adicionar, aggiungi, acquista*, compra, in winkelwagen, in winkelmand*, in mijn winkel*
    toevoegen aan winkel*, bestel, koop, lägg i, lägg till i, köp, læg i, tilføj til kurv, køb, legg i, legg til i, kjøp
    lisää ostoskoriin, lisää koriin, osta, lisa ostukorvi, lisa korvi, ielikt grozā, pievienot grozam, pirkt, į krepšelį
    pirkti, do koszyka, kup, kupuję, do košíku, do košíka, koupit, kúpiť, kosárba, megveszem, adaugă în coș, cumpără
    u košaricu, u korpu, v košarico, kupi, sepete ekle, satın al, hemen al, στο καλάθι, αγορά, в корзину, купить
    заказать, в кошик, до кошика, у кошик, купити, в количката, купи, у корпу, הוסף לסל, הוספה לסל, הוסף לעגלה
    הוספה לעגלה, הוסיפו לסל, קנה, קנו, לרכישה, أضف إلى, أضف للسلة, إضافة إلى السلة, إضافة للسلة, اشتر*, افزودن به سبد
    ใส่ตะกร้า, ลงตะกร้า, รถเข็น, ซื้อ, thêm vào giỏ, mua ngay, tambah ke keranjang, beli, कार्ट में, カートに入れる
    カートに追加, カートへ, かごに入れる, カゴに入れる, かごに追加, 購入, 今すぐ買う, 加入购物车, 立即购买, 加入購物車
    放入購物車, 購買, 장바구니, 구매하기, 바로구매
""")
NOT_BUY = Phrases("""
    wish*, watch*, list, lists, favo*, compar*, registry, review, how, again, together, both, all, wunsch*, merk*
    vergleich*, liste, lista, envies, deseos, desideri, preferiti, избранн*, сравнен*, как, المفضلة, 方法, 履歴
""")
