"""What the words beside an amount say that it is."""

from workbench.extraction.shop_words import Phrases

PRICE = Phrases("""
    price, now, only, our price, sale, from, starting at, as low as, bid, buy it now, each, ea, pc, pcs, preis, jetzt
    nur, ab, stk, stück, prix, à partir de, dès, precio, ahora, desde, preço, por, a partir de, prezzo, da, prijs, nu
    vanaf, pris, fra, från, hinta, hind, cena, kaina, od, ár, ára, preț, cijena, fiyat*, τιμή, tk, ks, szt, gab, цена
    ціна, стоимость, от, від, шт, מחיר, السعر, سعر, قیمت, ราคา, giá, harga, कीमत, मूल्य, 価格, 値段, 税込, 价格, 價格
    售价, 售價, 特價, 特价, 现价, 優惠價, 促销价, 판매가, 할인판매가, 販売価格, 特価, sale price, special price, 가격
    할인가
""")

FROM = Phrases("""
    from, price from, starting at, starting from, starts at, as low as, ab, à partir de, dès, desde, a partir de
    a partire da, vanaf, fra, från, alkaen, od, от, від
""")
# A pair of words that turns the first amount into the former one.
FROM_TO = {("de", "por"), ("de", "para"), ("van", "voor"), ("van", "nu"), ("da", "a"), ("de", "por apenas")}
WITH = Phrases("with, after, for, in, mit, nach, für, avec, après, con, com, met, med")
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
WORTH = Phrases("value, wert, de valeur")
# Labels of the selling price that hold a word for some other amount.
SALE_PRICE = Phrases("""
    price before tax, price incl. delivery, discount price, price after discount, price with discount, prix après remise
    precio con descuento, preço com desconto, prezzo con sconto, preis nach rabatt, cena po rabacie, cena po slevě
    цена со скидкой, со скидкой, ціна зі знижкою, מחיר לאחר הנחה, السعر بعد الخصم, 割引価格, giá đã giảm, harga diskon
""")

FORMER = Phrases("""
    was, rrp, msrp, srp, list price, list, old price, previous price, previously, compare at, compare to, comp. value
    retail value, suggested, recommended retail, lowest price, typical price, originally, before, instead of, uvp, statt
    vorher, bisher, ehemalig*, alter preis, unverb*, niedrigster, ursprünglich*, ancien prix, au lieu de, avant
    prix conseillé, prix de vente conseillé, prix barré, le plus bas, prix de référence, antes, precio anterior, pvpr
    precio recomendado, más bajo, precio de lista, preço anterior, preço antigo, prezzo consigliato, listino, anziché
    invece di, prezzo precedente, più basso, adviesprijs, oude prijs, tidigare, før, førpris, vejl*, veil*
    rek. pris, lägsta pris, laveste pris, ovh, ennen, alin hinta, najniższa cena, stara cena, poprzednia cena
    cena katalogowa, původn*, pôvodn*, nejnižší cena, najnižšia cena, eredeti ár, korábbi ár, preț vechi, prp
    eski fiyat, piyasa fiyatı, liste fiyatı, αρχική τιμή, προτεινόμενη, старая цена, стара ціна, стара цена, было
    без скидки, ррц, במקום, מחיר קודם, מחיר מחירון, بدلا من, قبل, كان, ราคาเดิม, giá gốc, giá cũ, giá niêm yết
    giá thị trường, harga awal, harga asli, 参考価格, 希望小売価格, 原价, 原價, 市场价, 市價, 市售價, 建議售價, 소비자가
    시중가
""")

# The selling price where it stands alone, and the former one beside a lower price.
REGULAR = Phrases("""
    regular, reg, original, normal, norm, ord. pris, standard price, retail, normalpreis, regulär*, originalpreis
    habituel, régulier
    habitual, normale, originale, oorspronkelijke, ordinarie, normalpris, normaalihinta, tavahind, regularna, běžná
    bežná, mrp, m.r.p, 定価, 定價, 定价, 정가, обычная цена, звичайна ціна, מחיר רגיל, ราคาปกติ, 通常価格, 정상가
""")

MEMBER = Phrases("""
    after trade-in, with trade-in, after rebate, new customers, first order, app price, rent, rental
    member*, club*, loyalty, vip, subscribe*, subscription, subscriber*, autoship, auto-delivery, with card, with code
    with coupon, trade price, wholesale, bulk, or more, student*, mitglied*, abo, spar-abo, mit code, kundenkarte
    adhérent*, membre*, abonn*, avec la carte, avec le code, socio*, miembro*, suscri*, con tarjeta, con cupón
    assinante*, soci, abbonat*, leden*, medlem*, klubb*, klub*, jäsen*, kliendi*, lojal*, z kodem, s kódem, üye*
    sepette, по карте, с картой, клуб*, подписк*, опт, оптов*, по промокоду, з карткою, מועדון, לחברי, للأعضاء, สมาชิก
    thành viên, 会員, 会员, 會員, 定期, 회원
""")

INSTALMENT = Phrases("""
    instalment*, installment*, payments of, interest-free, interest free, financ*, per month, p/m, pcm, a month
    monthly, pay in
    klarna, afterpay, clearpay, affirm, sezzle, tabby, tamara, scalapay, raten, rate, monatlich*, mtl, finanzier*
    par mois, mensualité*, sans frais, fois, cuota*, al mes, meses, sin interes*, plazos, parcela*, sem juros, rata
    al mese, per maand, termijn*, delbetal*, per månad, osamaks*, järelmaks*, kuumakse, raty, miesięcznie, splátk*
    měsíčně, részlet*, taksit*, δόσεις, рассрочк*, кредит*, в месяц, частями, частинами, на місяць, תשלומים, לחודש
    دفعات, أقساط, قسط, شهريا, ผ่อน, trả góp, cicilan, emi, 分割, 月々, 分期, 할부
""")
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
ASIDE = Phrases("""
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
""")
FREE = Phrases("""
    free, incl*, inkl*, included, kostenlos*, gratis, gratuit*, offert*, calculated, compris*, darmow*, zdarma, zadarmo
    ücretsiz, бесплатн*, безкоштовн*, חינם, مجان*, ฟรี, 無料, 込, 免, 무료
""")

NO_CHARGE = Phrases("free, free to play, free download, gratis, kostenlos, gratuit*, бесплатно, 無料, 免费, 免費, 무료")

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
