"""What the words beside an amount say that it is."""

from workbench.extraction.shop_words import Phrases

PRICE = Phrases("""
    price, now, only, our price, sale, from, starting at, as low as, buy it now, each, ea, pc, pcs, preis, jetzt
    nur, ab, stk, stück, prix, à partir de, dès, precio, ahora, desde, preço, por, a partir de, prezzo, da, prijs, nu
    vanaf, pris, fra, från, hinta, hind, cena, kaina, od, ár, ára, preț, cijena, fiyat*, τιμή, tk, ks, szt, gab, цена
    ціна, стоимость, от, від, шт, מחיר, السعر, سعر, قیمت, ราคา, giá, harga, कीमत, मूल्य, 価格, 値段, 税込, 价格, 價格
    售价, 售價, 特價, 特价, 现价, 優惠價, 促销价, 판매가, 할인판매가, 販売価格, 特価, sale price, special price, 가격
    할인가, you pay, your price, sie zahlen, du zahlst, bei uns, vous payez, chez nous, solo, seulement, apenas, slechts
    endast, tylko, csak, doar, всего, pagas, você paga, paghi, jij betaalt, je betaalt, u betaalt
    você leva, רק, du betalar, du betaler, u nas, płacisz, u nás, zaplatíte, nálunk, bizde, у нас, aktuell, 아울렛가
""")

FROM = Phrases("""
    from, price from, starting at, starting from, starts at, as low as, ab, à partir de, dès, desde, a partir de
    a partire da, vanaf, fra, från, alkaen, od, от, від
""")
# A pair of words that turns the first amount into the former one.
FROM_TO = {("de", "por"), ("de", "para"), ("van", "voor"), ("van", "nu"), ("da", "a"), ("de", "por apenas")}
WITH = Phrases("""
    with, after, for, in, if, when, mit, nach, für, bei, avec, après, con, com, tras, dopo, met, bij, na, med, vid, ved
    z, przy, s, při, pri, cu, με, с, при, з, עם, مع, عند, khi, dengan
""")
WITHOUT = Phrases("""
    non, not, no, without, w/o, ohne, nicht*, sans, hors, sin, sem, não, senza, zonder, niet, utan, uten, uden, ikke, ej
    ilman, ilma, bez, be, nélkül, fără, olmadan, takassız, χωρίς, без, ללא, בלי, بدون, دون, ไม่, không, tanpa, なし, 非
    不含, 无, 無し, 미적용, 비회원
""")
OFFER = Phrases("offer, deal, promo*, angebot, aktion*, offre, oferta, offerta, actie, aanbieding, tilbud, kampanj*")
DOWN_PAYMENT = Phrases("down, down payment, anzahlung, d'acompte, de entrada")
QUANTITY = Phrases("""
    quantity, qty, units, anzahl, menge, stückzahl, quantité, qté, cantidad, quantità, quantidade, aantal, antal, määrä
    ilość, množství, počet, mennyiség, cantitate, adet, ποσότητα, количество, кол-во, кількість, כמות, الكمية
    数量, 數量, 수량
""")
UP_TO = Phrases("up to, bis, jusqu'à, hasta, fino a, até, tot, upp till, op til, do, до")
FOR = Phrases("for, für, pour, voor, por, per, för, za, за")
EACH = Phrases("each, ea, apiece, pro stück, je stück, l'unité, pièce, c/u, cada, cad, per stuk")
SINGLE = Phrases("""
    single, individually, buy 1, buy one, einzel*, à l'unité, unitaire, suelt*, individual*, avuls*, singol*, al pezzo
    styckvis, enkeltvis, enkelt*, yksittäin, pojedyncz*, jednotliv*, samostatn*, darabonként, la bucată, tekli
    поштучно, 単品, 单件, 單件, 낱개
""")
PIECES = Phrases("""
    pc, pcs, piece*, unit*, item*, pack*, bottle*, or more, st, stk, stück, flaschen, pièce*, article*, ud, uds, unidad*
    un, pz, pezzi, stuk, stuks, kpl, tk, gab, vnt, szt*, ks, kus*, db, buc*, kom, adet, τεμ*, шт*, бр, יח*, قطع*
    ชิ้น, cái, 個, 点, 本, 件, 개
""")
BUYING = Phrases("""
    buy, buying, purchase of, multibuy, multi-buy, or more, kauf, abnahme, oder mehr, achat de, acheté*, ou plus
    par, par lot, prendi, zgrzew*, carton de, caisse de, case of, box of, im karton, caja de, caixa com, cartone da
    lot de, comprando, compra de, llevando, lleva, o más, levando, leve, ou mais, acquist*, o più, aankoop, afname
    koop, of meer, köp, kjøp, køb, ostat, ostaessa, ostes, pērkot, perkant, zakupie, kupując, kup, nákupu, nákupe
    koupi, kúpe, vásárlás*, esetén, cumperi, achiziți*, kupnj*, kupovin*, alımda, alana, ve üzeri, αγορά, покупке
    покупці, купівлі, покупка на, בקניית, شراء, เมื่อซื้อ, mua, beli, まとめ買い, 個以上, 点以上, 件以上, 件起, 任选
    任選, 개 이상, 구매 시
""")
SEVERAL = Phrases("two, three, zwei, drei, deux, trois, dos, tres, dois, due, tre, twee, drie, två, dwóch, dvou, двух")
WORTH = Phrases("""
    value, worth, wert, valeur, de valeur, valore, waarde, värde, verdi, værdi, arvo, väärtus, vertė, wartość, hodnota
    wycena, odhad, schätzung, stima, tasación, taxatie, värdering
    becslés, appraisal, appraised, takst, 시세
    em produtos, en productos, de produits, in prodotti, of products
    quotazione, gesamtwert, warenwert, 相当, 查定, 査定, érték, valoare, vrijednost, değer*, αξία
""")
# Labels of the selling price that hold a word for some other amount.
SALE_PRICE = Phrases("""
    price before tax, price incl. delivery, discount price, price after discount, price with discount, prix après remise
    precio con descuento, preço com desconto, prezzo con sconto, preis nach rabatt, cena po rabacie, cena po slevě
    цена со скидкой, со скидкой, ціна зі знижкою, מחיר לאחר הנחה, السعر بعد الخصم, 割引価格, giá đã giảm, harga diskon
""")

FORMER = Phrases("""
    pc30, nc30, pc 30, nc 30
    was, rrp, msrp, srp, list price, list, old price, previous price, previously, compare at, compare to, comp. value
    est. value, estimated value, estimated retail, comparable value, market value, valued at, market price, schätzwert
    geschätzter, vergleichspreis, vergleichswert, marktwert, neupreis, listenpreis, valeur estimée, valeur réelle
    prix estimé, prix public, prix neuf, valor estimado, valor de mercado, valor de referencia, precio de referencia
    preço de referência, valore stimato, valore commerciale, valore di mercato, geschatte waarde, winkelwaarde, t.w.v
    nieuwprijs, uppskattat värde, nypris, anslått verdi, anslået værdi, arvioitu arvo, wartość szacunkowa
    szacowana wartość, szacunkowa wartość, wartość rynkowa, cena sugerowana, odhadovaná, doporučená cena
    odporúčaná cena, becsült érték, valoare estimată, tahmini değer, piyasa değeri, εκτιμώμενη αξία, оценочная стоимость
    рыночная цена, שווי, 估值, retail value, suggested, recommended retail, lowest price, typical price, originally
    before, instead of, uvp, statt, vorher, bisher, ehemalig*, alter preis, unverb*, niedrigster, ursprünglich*
    ancien prix, au lieu de, avant, prix conseillé, prix de vente conseillé, prix barré, le plus bas, prix de référence
    antes, precio anterior, pvpr, precio recomendado, más bajo, precio de lista, preço anterior, preço antigo
    prezzo consigliato, listino, anziché, invece di, prezzo precedente, più basso, adviesprijs, oude prijs, tidigare
    før, førpris, vejl*, veil*, rek. pris, lägsta pris, laveste pris, ovh, ennen, alin hinta, najniższa cena
    stara cena, poprzednia cena, cena katalogowa, původn*, pôvodn*, nejnižší cena, najnižšia cena, eredeti ár
    korábbi ár, preț vechi, prp, eski fiyat, piyasa fiyatı, liste fiyatı, αρχική τιμή, προτεινόμενη, старая цена
    стара ціна, стара цена, было, без скидки, ррц, במקום, מחיר קודם, מחיר מחירון, بدلا من, قبل, كان, ราคาเดิม, giá gốc
    giá cũ, giá niêm yết, giá thị trường, harga awal, harga asli, 参考価格, 希望小売価格, 原价, 原價, 市场价, 市價
    市售價, 建議售價, 소비자가, 시중가
""")

# The selling price where it stands alone, and the former one beside a lower price.
REGULAR = Phrases("""
    regular, reg, original, normal, norm, ord. pris, standard price, retail, normalpreis, regulär*, originalpreis
    habituel, régulier
    habitual, normale, originale, oorspronkelijke, ordinarie, normalpris, normaalihinta, tavahind, regularna, běžná
    bežná, mrp, m.r.p, 定価, 定價, 定价, 정가, обычная цена, звичайна ціна, מחיר רגיל, ราคาปกติ, 通常価格, 정상가
""")

_MEMBER = """
    kliendikaardi*, kanta-asiak*, törzsvásárló*, hűségkártyá*, card de fidelitate, s kartou, z kartą, z aplikacją
    after trade-in, with trade-in, after rebate, new customers, first order, app price, rent, rental
    member*, club*, loyalty, vip, subscribe*, subscription, subscriber*, autoship, auto-delivery, with card, with code
    with coupon, trade price, wholesale, bulk, or more, student*, mitglied*, abo, spar-abo, mit code, kundenkarte
    adhérent*, membre*, abonn*, avec la carte, avec le code, socio*, miembro*, suscri*, con tarjeta, con cupón
    assinante*, soci, abbonat*, leden*, medlem*, klubb*, klub*, jäsen*, kliendi*, lojal*, z kodem, s kódem, üye*
    sepette, по карте, с картой, клуб*, подписк*, опт, оптов*, по промокоду, з карткою, מועדון, לחברי, للأعضاء, สมาชิก
    thành viên, 会員, 会员, 會員, 定期, 회원
"""
MEMBER = Phrases(_MEMBER)

# What a lower price may depend on, besides membership.
CONDITION = Phrases("""
    second item, 2nd item, le 2ème, 2ª unidad, segunda unidad, trade-in, trade in, part exchange, exchange, your old
    rebate, contract, activation, code, coupon, card, app, inzahlung*, eintausch*, altgerät*, ankauf*, tausch*, vertrag
    gutscheincode, karte, reprise, ancien appareil, forfait, carte, canje, renove, entregando, entregar, entregas
    tu antiguo, cupón, tarjeta, troca, retoma, cupom, permuta, rottamazione, ritiro dell'usato, supervalutazione
    codice, inruil*, kaart, inbyte*, innbytte*, ombytning, byttepris, vaihto*, vaihdo*, hyvity*, odkup*, wymian*
    ancienne, votre ancien, altes, alten, viejo, antiguo, antigo, vecchio, inlever*, innlever*, inlämning, oude
    gamla, gamle, stary, starý, старый
    oddani*, protiúč*, výkup*, beszámít*, buyback, buy-back, takas*, eskisini, ανταλλαγή, απόσυρση, трейд-ин, трейд-ін
    обмен*, обмін*, сдач*, טרייד אין, استبدال, เครื่องเก่า, thu cũ, tukar tambah, 下取, 以旧换新, 舊換新, 换购, 보상
""")
BID = Phrases("""
    offre actuelle, meilleure offre, oferta actual, oferta más alta, offerta più alta, 現在, bid, bids, bidding
    auction, gebot*, höchstgebot, startgebot, auktion*, bieten, enchère*, enchérir, puja*, subasta, lance, lances
    leilão, licita*, asta, offerta attuale, offerta corrente, offerte, bod, biedingen, bieden, veiling, bud, budgivning
    auksjon*, huuto*, huuda, korkein tarjous, pakkumi*, oksjon*, izsol*, aukcion*, licyt*, aukc*, příhoz*, přihodit
    dražb*, licit*, teklif*, açık artırma, δημοπρασ*, ставк*, аукцион*, аукціон*, наддаван*, מכרז, مزايدة, المزايدة
    مزاد, ประมูล, đấu giá, lelang, 入札, 現在価格, 出价, 出價, 竞拍, 競標, 입찰, 경매
""")
BUY_NOW = Phrases("""
    compra directa, fixed price, festpreis, prix fixe, precio fijo, prezzo fisso, vaste prijs, fast pris, fix ár
    pevná cena
    buy it now, buy now, buyout, sofort-kaufen, sofortkauf*, sofort kaufen, achat immédiat, cómpralo ya, comprar ya
    compra inmediata, comprar já, compre já, compralo subito, compra subito, direct kopen, nu kopen, koop nu, köp nu
    kjøp nå, køb nu, osta heti, osta kohe, kup teraz, kup teď, koupit hned, kúp teraz, villámár, cumpără acum
    kupi odmah, hemen al, купить сейчас, блиц-цена, бліц-ціна, купити зараз, 即決, 一口价, 直購, 즉시구매*
""")
LOWEST = Phrases("""
    lowest, low, best price, niedrigste*, günstigste*, tiefstpreis, bestpreis, plus bas, meilleur prix, más bajo, mínimo
    mais baixo, menor preço, più basso, migliore, laagste, lägsta, laveste, lægste, alin, madalaim, zemākā, mažiausia
    najniższa, nejnižší, najnižšia, legalacsonyabb, cel mai mic, cel mai scăzut, najniž*, en düşük, χαμηλότερη
    geriausia, labākā, parim, paras, bästa, beste, bedste, najlepsza, nejlepší, mejor precio, minimo,
    самая низкая, минимальная, найнижча, най-ниска, הנמוך ביותר, أقل سعر, 最安値, 最低价, 最低價, 최저가
""")
LAST_MONTH = Phrases("""
    last month, past month, letzten monat*, dernier mois, último mes, último mês, ultimo mese, afgelopen maand
    senaste månaden, siste måned, seneste måned, ostatniego miesiąca, poslední měsíc, последний месяц, thirty days
""")
DAYS = Phrases("""
    d, dias, dagars, napos, dnev*, ngày, hari, วัน, днів
    day, days, tage*, jours, días, giorni, dagen, dagar*, dage*, päivä*, päeva, dien*, dni*, dní, dnů, dnech, dana, nap*
    zile, gün*, ημερ*, дн*, ימים, يوم*, 日, 天, 일
""")
_VOUCHERS = """
    gift voucher, geschenkkarte, chèque cadeau, cupón de, cartão presente, carta regalo, karta podarunkowa, dárkov*
    ajándékkártya, подарочная карта, voucher*, gift card, store credit, next order, next purchase, gutschein*
    einkaufsgutschein*, guthaben, nächste bestellung, nächsten einkauf, bon d'achat, en bon, carte cadeau, cagnott*
    prochain achat, prochaine commande, vale, cheque regalo, tarjeta regalo, de regalo, próxima compra, próximo pedido
    de volta, buono, buoni, prossimo acquisto, prossimo ordine, tegoed*, waardebon, cadeaubon, cadeaukaart, shoptegoed
    etuseteli*, em créditos, en créditos, tilgodebevis, primești înapoi, rabattkod
    volgende bestelling, presentkort, värdecheck, nästa köp, gavekort, neste kjøp, næste køb, lahjakort*, kinkekaart
    dāvanu karte, kupon*, bon, kolejne zakupy, następne zakupy, poukaz*, poukáz*, další nákup, utalvány*, card cadou
    vaučer, hediye çeki, δωροεπιταγ*, κουπόνι, купон*, сертификат*, сертифікат*, ваучер, следующую покупку, שובר, قسيمة
    คูปอง, phiếu mua hàng, クーポン, 商品券, ギフト券, 代金券, 禮券, 상품권
"""
VOUCHER = Phrases(_VOUCHERS)
# What is sold with the product.
EXTRA = Phrases("""
    installation, assembly, set-up, engraving, add-on, soundtrack, dlc, season pass, expansion, bundle, total price
    montage*, aufbau*, einrichtung, gravur, erweiterung, gravure, bande originale, bande-son, montaje, instalación
    banda sonora, montagem, instalação, trilha sonora, montaggio, installazione, colonna sonora, installatie, montering
    asennus*, paigaldus*, montaż*, instalac*, ścieżka dźwiękowa, montáž*, összeszerel*, montaj, kurulum, εγκατάσταση
    сборка, установка, саундтрек, התקנה, تركيب, lắp đặt, 設置, サウンドトラック, 安装, 安裝, 原声, 原聲, 설치
    사운드트랙, artbook, art book, monteren, gift wrap*, geschenkverpackung, emballage cadeau, presentinslagning
    cadeauverpakking, confezione regalo, extended warranty, garantieverlängerung, extension de garantie
    garantía extendida, garantia estendida, estensione di garanzia, seguro de, versicherung, assicurazione
    care plan, protection plan, service plan, verzekering, försäkring, forsikring, vakuutus, ubezpieczenie, pojištění
    страховка, for both, for all three, gesamtpreis für, für beide, prix total, precio total, preço total, prezzo totale
    totaalprijs, totalpris, kokonaishinta, łączna cena, cena zestawu, cena sady, toplam fiyat, цена комплекта, 合計価格
""")
BASE_EDITION = Phrases("""
    base game, standard edition, grundspiel, hauptspiel, basisspiel, jeu de base, édition standard, juego base
    edición estándar, jogo base, edição padrão, gioco base, edizione standard, basisspel, gra podstawowa, základní hra
    базовая игра, стандартное издание, 通常版, 本編, 标准版, 標準版, 일반판
""")
# The label of the option that is chosen.
CHOICE = Phrases("""
    size, capacity, selected, größe, gewählt*, ausgewählt*, taille, format, contenance, talla, tamaño, tamanho, taglia
    formato, maat, gekozen, storlek, vald, størrelse, valgt, koko, rozmiar, wybran*, velikost, méret, mărime, boyut
    размер, розмір, サイズ, 容量, 尺寸, 사이즈
""")
# What is offered in the place of a product that is sold out.
SUBSTITUTE = Phrases("""
    recommend*, empfehl*, recommand*, recomend*, consigli*, al suo posto, aanbev*, rekommend*, polecam*, doporuč*
    рекоменд*, おすすめ, instead, alternati*, substitut*, successor, replace*, newer, similar*, consider, try
    stattdessen, nachfolge*, ersatz*, ähnlich*, plutôt, à la place, remplac*, similaire*, en su lugar, sustitu*
    semelhante*, sostitu*, simile, invece, in plaats, opvolger, vergelijkba*, istället, ersätt*, liknande, i stedet
    erstat*, lignende, vaihtoehto*, korvaava, zamiast, que tal
    いかがですか, zamiennik, alternatyw*, podobn*, náhrad*, helyett*, benzer, εναλλακτικ*
    аналог*, замен*, похож*, альтернатив*, חלופ*, بديل, 代替, 後継, 代わり, 替代, 대체
""")

_CREDIT = """
    instalment*, installment*, payments of, interest-free, interest free, financ*, pay in, klarna, afterpay, clearpay
    affirm, sezzle, tabby, tamara, scalapay, raten, finanzier*, mensualité*, sans frais, fois, cuota*, sin interes*
    plazos, parcela*, sem juros, rata, termijn*, delbetal*, osamaks*, järelmaks*, raty, splátk*, részlet*, taksit*
    δόσεις, рассрочк*, кредит*, частями, частинами, תשלומים, دفعات, أقساط, قسط, ผ่อน, trả góp, cicilan, emi, 分割, 分期
    할부
"""
FINANCING = Phrases(_CREDIT, "as low as")
INSTALMENT = Phrases(
    _CREDIT,
    """
    per month, p/m, pcm, a month, monthly, rate, monatlich*, mtl, par mois, al mes, meses, al mese, per maand, per månad
    kuumakse, miesięcznie, měsíčně, в месяц, на місяць, לחודש, شهريا, 月々
""",
)
PERIOD = Phrases("""
    mo, mos, mth, month*, wk, week*, fortnight*, monat*, mois, mes, mês, mese, maand, mnd, mån*, md, kk, kuu, mies*
    měs*, mēn*, hó, lună, ay, μήνα, мес*, міс*, חודש, شهر, เดือน, tháng, bulan, bln, 月, 期, 월
""")

UNIT = Phrases("""
    unit price, price per, grundpreis, prix au, prix unitaire, precio por, precio unitario, preço por, prezzo al
    prezzo unitario, prijs per, eenheidsprijs, jämförpris, jfr-pris, enhetspris, kilopris, kilohinta, cena za
    jednotková, egységár, цена за, ціна за, 単価, 单价
""")
MEASURE = Phrases("""
    kg, kilo*, g, gr, gram*, mg, l, lt, ltr, liter, litre, litro, ml, cl, oz, ounce, fl, lb, pound, m, m2, m3, qm, meter
    metre, metro, mètre, sq, ft, foot, count, ct, 100, 1, 10, 1000, кг, г, л, мл, м, м2, ק"ג, גרם, كجم, กก
""")
PER = Phrases("per, pro, je, par, le, au, por, el, al, za, pr, за, ל, لكل, ต่อ, a, every")

USED = Phrases("""
    used, pre-owned, refurbished, renewed, open box, open-box, second hand, gebraucht*, b-ware, b-stock, occasion
    d'occasion, reconditionné*, usado*, reacondicionado*, segunda mano, usato, usati, ricondizionat*, tweedehands
    begagna*, używan*, použit*, б/у, уценк*, уцінк*, יד שנייה, مستعمل, มือสอง, 中古, 二手, 중고
""")

# Amounts that are not what the product costs: delivery, savings, thresholds, extras and conversions.
ASIDE = Phrases(
    _VOUCHERS,
    """
    highest price, höchste preis, prix le plus élevé, precio más alto, order total
    shipping, delivery, postage, p&p, freight, save, saves, saving*, discount, off, coupon, voucher, gift card, cashback
    reward*, bonus*, earn, points, over, above, orders, spend, under, up to, minimum, deposit, fee, fees, warranty
    protection, insurance, gift wrap*, installation, approx*, subtotal, import charges, worth, trade-in, credit
    versand*, lieferung, spar*, ersparnis, rabatt*, gutschein*, pfand, garantie, bestellwert, ca, ungefähr, livraison
    frais, port, économi*, remise, réduction, éco-part*, ecotaxe, dont, environ, offert*, d'achat*, envío*, gastos
    ahorr*, descuento, dto, garantía, aprox*, frete, portes, entrega, desconto, poupe, poupa*, spedizion*, consegna
    risparmi*, sconto, garanzia, circa, verzend*, bezorg*, bespaar*, korting, voordeel, statiegeld, frakt*, fragt*
    levering, leverans, toimitus*, säästä*, tarne*, transport*, sääst*, garantii, kuud, piegād*, bezmaksas, pristatym*
    sutaup*, dostaw*, wysyłk*, oszczędz*, taniej, doprav*, doručen*, poštovn*, ušetří*, ušetrí*, sleva, zľava
    szállítás*, megtakarítás, kedvezmény, livrare, dostav*, ušted*, kargo, indirim, kazan*, μεταφορικά, αποστολή
    κερδίζ*, доставк*, самовывоз, скидк*, экономи*, выгода, бонус*, кешбэк, кэшбэк, знижк*, економі*, отстъпка
    спестява*, משלוח, חיסכון, חסכת, הנחה, شحن, الشحن, توصيل, التوصيل, وفر, خصم, تخفیف, ارسال, ค่าส่ง, จัดส่ง, ส่งฟรี
    ประหยัด, ส่วนลด, vận chuyển, tiết kiệm, giảm, ongkir, ongkos, hemat, diskon, 送料, 配送, 割引, ポイント, 以上, 引き
    运费, 運費, 免運, 包邮, 优惠券, 折價券, 現省, 节省, 立减, 满, 滿, 배송, 적립, 쿠폰
""",
)
FREE = Phrases("""
    free, incl*, inkl*, included, kostenlos*, gratis, gratuit*, offert*, calculated, compris*, darmow*, zdarma, zadarmo
    ücretsiz, бесплатн*, безкоштовн*, חינם, مجان*, ฟรี, 無料, 込, 免, 무료
""")

_NO_CHARGE = "free, free to play, free download, gratis, kostenlos, gratuit*, бесплатно, 無料, 免费, 免費, 무료"
# With a word for "price", these say that it is not shown.
_WITHHELD = """
    log in, login, logged in, sign in, register, on request, upon request, on application, call for, contact us for
    to see, visible, sichtbar, zu sehen, pour voir, visibles, para ver, per vedere, visibil*, zichtbaar, te zien
    synlig*, för att se, for å se, too low to show, not shown, zobaczyć, widoczn*, pro zobrazení, lépjen be
    megtekintés*, чтобы увидеть
    in cart, in basket, anmeld*, einloggen, angemeldet*, registrier*, anfrage, connect*, connexion, sur demande
    inicia*, inicie*, regístr*, registr*, consult*, accedi, su richiesta, inloggen, op aanvraag, logga in, inloggning
    logg inn, log ind, förfrågan, forespørsel, kirjaudu*, pyynnöstä, logi sisse, zaloguj*, zalogowa*, zapytanie
    přihlá*, prihlá*, na dotaz, na vyžádání, bejelentkez*, jelentkezz*, autentific*, la cerere, prijav*, na upit, giriş
    συνδε*, σύνδεση, войдите, авториз*, по запросу, увійдіть, за запитом, התחבר*, تسجيل الدخول, سجل, đăng nhập, liên hệ
    ログイン, お問い合わせ, 登录, 登入, 로그인, 문의
"""
# With these, what is not shown is a member's price, an option's or an earlier one.
OTHER_PRICE = Phrases(
    _MEMBER,
    """
    select*, choose, option*, histor*, wähl*, auswähl*, preisverlauf, choisi*, sélection*, elige, seleccion*, selecion*
    escolh*, selezion*, scegli, kies, välj, velg, vælg, wybierz, vyberte, выберите
""",
)
NO_CHARGE, WITHHELD, NO_PRICE = Phrases(_NO_CHARGE), Phrases(_WITHHELD), Phrases(_NO_CHARGE, _WITHHELD)
PRICE_NOUN = Phrases("""
    price, prices, pricing, preis, preise, prix, tarif*, precio*, preço*, prezz*, prijs, prijzen, pris, priset, prisen
    priser*, hinta, hinna*, hind, cena, cenę, cenu, ceny, cene, kain*, ár, árat, árak*, preț*, cijen*, fiyat*, τιμ*
    çmim*, prys, verð, preu, qiymət*, narx*, баға*, ფასი, գին*, قیمت, ราคา, कीमत, मूल्य, দাম, presyo
    цена, цену, цены, ціна, ціну, ціни, מחיר*, המחיר, السعر, الأسعار, giá, harga, 価格, 价格, 價格, 가격
""")

# Some languages join "price" to the word before it.
PRICE_ENDINGS = ("preis", "prijs", "pris", "hinta", "hind", "価格", "价", "價")

TAX = Phrases("""
    i.v.a, igic, t.t.c, t.v.a
    vat, gst, tax, taxes, mwst, ust, ttc, tva, iva, impuestos, btw, moms, mva, alv, km-ga, pvn, pvm, dph, áfa, pdv, ddv
    kdv, brutto, φπα, ндс, пдв, ддс, מע"מ, מע״מ, الضريبة, ضريبة, ภาษี, 税込, 含税, 含稅, 부가세
""")
BEFORE_TAX = Phrases("""
    ex vat, ex. vat, exc vat, exc. vat, excl*, ex tax, ex gst, ex. gst, + vat, plus vat, without vat, before tax, net
    netto, exkl*, ekskl*, zzgl. mwst, ohne mwst, ht, hors tax*, sin iva, + iva, sem iva, s/ iva, iva esclusa, iva escl*
    ex btw, ex. btw, ex moms, alv 0, bez dph, bez vat, bez pvn, be pvm, bez pdv*, km-ta, nettó, + áfa, fără tva, + kdv
    kdv hariç, χωρίς φπα, без ндс, без пдв, без ддс, לפני מע"מ, ללא מע"מ, غير شامل, 税抜, 税別, 本体価格, 未稅, 不含税
""")
