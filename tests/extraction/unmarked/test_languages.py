# ruff: noqa: E501  (a row for each language)
"""Each language has the concepts that matter most, and an everyday line for each is read."""

from collections import namedtuple
from decimal import Decimal

import pytest

from tests.extraction.unmarked.pages import BUY, product, read
from workbench.extraction.shop_words import LANGUAGES, Phrases, pages, phrases_of, prices, stock
from workbench.extraction.unmarked.stock import parse_stock

CORE = {
    *("price", "price_noun", "sale_price", "from", "former", "regular", "member", "used", "quantity", "pieces"),
    *("period", "credit", "instalment", "aside", "free", "withheld", "tax", "before_tax", "in_stock", "out_of_stock"),
    *("preorder", "notify", "buy", "not_buy", "sku", "brand", "other_products", "not_found", "failure", "login"),
}

Lines = namedtuple("Lines", "member bulk before_tax instalment former sku sold_out buy other_products")
TABLE = """
albanian | Çmimi për anëtarët | për blerje mbi 3 copë | pa TVSH | në muaj | Çmimi i mëparshëm | Kodi i produktit | Nuk ka stok | Shto në shportë | Produkte të ngjashme
arabic | سعر الأعضاء | عند شراء 3 قطع | بدون ضريبة | في الشهر | السعر السابق | رمز الصنف | نفذ المخزون | أضف للعربة | منتجات قد تعجبك
bengali | সদস্য মূল্য | 3টি কিনলে | ভ্যাট ছাড়া | প্রতি মাসে | আগের দাম | পণ্য কোড | স্টকে নেই | কার্টে যোগ করুন | সম্পর্কিত পণ্য
bulgarian | Цена за членове | при покупка на 3 броя | без ДДС | на месец | Предишна цена | Артикулен номер | Няма на склад | Добави в кошницата | Свързани продукти
catalan | Preu per a socis | comprant 3 unitats | sense IVA | al mes | Abans | Codi de producte | Sense estoc | Afegeix a la cistella | Productes relacionats
chinese_simplified | 批发价 | 10件起批 | 未税 | 每月 | 划线价 | 产品编号 | 已抢光 | 加入购物袋 | 猜你喜欢
chinese_traditional | 批發價 | 3件以上 | 不含稅 | 每期 | 建議零售價 | 產品編號 | 銷售一空 | 加入購物袋 | 你可能也喜歡
croatian | Cijena za članove | pri kupnji 3 komada | bez PDV-a | mjesečno | Stara cijena | Šifra proizvoda | Nije na zalihi | Dodaj u košaricu | Povezani proizvodi
czech | Cena pro členy | při nákupu 3 ks | bez DPH | měsíčně | Cena před slevou | Kód produktu | Není na skladě | Vložit do košíku | Mohlo by se vám líbit
danish | Med abonnement | ved køb af 3 stk. | uden moms | om måneden | Tidligere pris | Varekode | Udsolgt | Føj til kurv | Andre købte også
dutch | Met klantenkaart | vanaf 3 stuks | zonder btw | per maand | Vorige prijs | Onze referentie | Uitverkocht | In winkelwagen | Anderen kochten ook
english | Auto-ship price | when you buy 3 | plus GST | per week | Usual price | Our ref | Sold out | Add to basket | You may be interested in
estonian | Liikmehind | alates 3 tk | käibemaksuta | kuus | Vana hind | Toote kood | Laost otsas | Lisa ostukorvi | Sulle võib meeldida
filipino | Presyo ng miyembro | kapag bumili ng 3 | wala pang VAT | kada buwan | Dating presyo | Kodigo ng produkto | Ubos na | Idagdag sa cart | Mga kaugnay na produkto
finnish | Etukortilla | kun ostat 3 kpl | veroton | kuukaudessa | Aiempi hinta | Tuotetunnus | Loppunut varastosta | Lisää ostoskoriin | Muut ostivat myös
french | Prix fidélité | à partir de 3 pièces | HTVA | par mois | Prix initial | Notre référence | Rupture de stock | Ajouter au panier | Ceci pourrait vous plaire
german | Händlerpreis | ab 3 Stück | zzgl. USt. | im Monat | Früherer Preis | Katalognummer | Ausverkauft | In den Korb | Weitere Produkte
greek | Τιμή μέλους | από 3 τεμάχια | προ ΦΠΑ | το μήνα | Παλιά τιμή | Κωδικός είδους | Εξαντλήθηκε | Προσθήκη στο καλάθι | Δείτε επίσης
hebrew | מחיר למנויים | בקניית 3 יחידות | לא כולל מע"מ | בחודש | מחיר מקורי | מספר קטלוגי | אזל מהמלאי | הוסיפי לסל | אולי תאהבו גם
hindi | सदस्य मूल्य | 3 या अधिक खरीदने पर | जीएसटी अतिरिक्त | प्रति माह | पुरानी कीमत | उत्पाद कोड | स्टॉक खत्म | अभी खरीदें | संबंधित उत्पाद
hungarian | Tagi ár | 3 db vásárlása esetén | áfa nélkül | havonta | Régi ár | Termékazonosító | Elfogyott | Megrendelem | Ajánlott termékek
icelandic | Verð í áskrift | 3+ stk | án vsk | á mánuði | Verð áður | Vörunúmer | Ekki til á lager | Setja í körfu | Tengdar vörur
indonesian | Harga grosir | min. beli 3 pcs | belum termasuk PPN | per bulan | Harga sebelumnya | Kode barang | Stok habis | Masukkan keranjang | Produk sejenis
italian | Con carta fedeltà | acquistando 3 pezzi | senza IVA | al mese | Prezzo pieno | Nostro codice | Esaurito | Aggiungi al carrello | Potrebbe interessarti
japanese | 卸価格 | 3本以上 | +税 | 毎月 | 値下げ前 | カタログ番号 | 在庫がございません | バッグに追加 | 最近チェックした商品
korean | 정기배송 | 3개 이상 구매 시 | 부가세 별도 | 매월 | 할인 전 | 품번 | 재고가 없습니다 | 주문하기 | 함께 본 상품
latvian | Cena ar klienta karti | pērkot 3 gab. | bez PVN | mēnesī | Iepriekšējā cena | Preces kods | Nav pārdošanā | Ielikt grozā | Saistītās preces
lithuanian | Kaina nariams | nuo 3 vnt. | be PVM | per mėnesį | Sena kaina | Prekės kodas | Laikinai nėra | Į krepšelį | Susijusios prekės
macedonian | Цена за членови | при купување 3 парчиња | без ДДВ | месечно | Претходна цена | Шифра на производ | Не е на залиха | Додај во кошничка | Слични производи
malay | Harga ahli | untuk pembelian 3 unit | sebelum cukai | sebulan | Harga asal | Kod produk | Tiada stok | Tambah ke troli | Produk berkaitan
norwegian | Med abonnement | ved kjøp av 3 stk | eks. mva | i måneden | Tidligere pris | Artikkelnummer | Utsolgt | Legg i handlekurv | Andre kjøpte også
persian | قیمت عمده | خرید 3 عدد | بدون مالیات | ماهانه | قیمت قبلی | شناسه کالا | ناموجود | اضافه به سبد خرید | محصولات مشابه
polish | Cena hurtowa | od 3 szt. | + VAT | miesięcznie | Cena przed obniżką | Numer produktu | Produkt niedostępny | Do koszyka | Zobacz także
portuguese | Preço de atacado | a partir de 3 unidades | IVA não incluído | ao mês | Preço de tabela | Código do artigo | Esgotado | Adicionar à sacola | Quem viu, viu também
romanian | Preț pentru membri | dacă cumperi 3 bucăți | + TVA | pe lună | Preț anterior | Codul produsului | Fără stoc | Adaugă în coș | Produse recomandate
russian | Цена для участников | от 3 шт. | без учёта НДС | ежемесячно | Прежняя цена | Каталожный номер | Нет в наличии | В корзину | Вам может понравиться
serbian | Цена за чланове | od 3 komada | без ПДВ-а | mesečno | Prethodna cena | Шифра производа | Није на стању | Dodaj u korpu | Слични производи
slovak | Cena pre členov | pri kúpe 3 ks | bez DPH | mesačne | Cena pred zľavou | Objednávacie číslo | Nie je k dispozícii | Do košíka | Mohlo by sa vám páčiť
slovene | Cena za člane | ob nakupu 3 kosov | brez DDV | na mesec | Prejšnja cena | Koda izdelka | Ni zaloge | Dodaj v košarico | Sorodni izdelki
spanish | Precio mayorista | a partir de 3 piezas | más IVA | mensuales | Precio sugerido | Nuestra referencia | Agotado | Lo quiero | Te puede interesar
swedish | Med prenumeration | vid köp av 3 st | utan moms | i månaden | Rekommenderat pris | Varunummer | Slutsålt | Lägg i kundvagnen | Andra köpte även
thai | ราคาขายส่ง | 3 ชิ้นขึ้นไป | ราคาก่อนภาษี | ต่อเดือน | ราคาเต็ม | หมายเลขสินค้า | หมดสต๊อก | เพิ่มไปยังตะกร้า | สินค้าแนะนำ
turkish | Bayi fiyatı | 3 adet ve üzeri | KDV'siz | aylık | Önceki fiyat | Ürün numarası | Stokta bulunmuyor | Sepete at | İlginizi çekebilir
ukrainian | Гуртова ціна | від 3 шт. | без урахування ПДВ | щомісяця | Попередня ціна | Каталожний номер | Немає у наявності | Замовити | Вам може сподобатися
vietnamese | Giá sỉ | mua từ 3 chiếc | chưa bao gồm VAT | mỗi tháng | Giá bìa | Mã số sản phẩm | Cháy hàng | Chọn mua | Có thể bạn quan tâm
"""
LINES = {name: Lines(*lines) for name, *lines in (row.split(" | ") for row in TABLE.strip().splitlines())}
LOW, PRICE, HIGH = (f'<b class="price">{value},00 €</b>' for value in (30, 45, 60))


def role_of(value, details):
    return read(product(details + BUY)).roles[f"{value}.00"]


IS_READ = Lines(
    member=lambda line: role_of(30, f"<p>{line}: {LOW}</p><p>{PRICE}</p>") == "member",
    bulk=lambda line: role_of(30, f"<p>{LOW} {line}</p><p>{PRICE}</p>") == "bulk",
    before_tax=lambda line: read(product(f"<p>{LOW} {line}</p>{BUY}")).display.prices[0].before_tax,
    instalment=lambda line: role_of(30, f"<p>{LOW} {line}</p><p>{PRICE}</p>") == "instalment",
    former=lambda line: role_of(60, f"<p>{line}: {HIGH}</p>") == "former",
    sku=lambda line: read(product(f"<p>{PRICE}</p><p>{line}: OS-2041</p>{BUY}")).field("sku") == "OS-2041",
    sold_out=lambda line: read(product(f"<p>{PRICE}</p><p>{line}</p>")).stock == "out_of_stock",
    buy=lambda line: read(product(f"<p>{PRICE}</p><button>{line}</button>")).stock == "in_stock",
    other_products=lambda line: not read(product(f"{BUY}<div><h2>{line}</h2><p>{LOW}</p></div>")).roles,
)


@pytest.mark.parametrize("language", sorted(LANGUAGES.keys() - {"any", "other"}))
def test_a_language_has_the_core_concepts_and_its_lines_are_read(language):
    assert CORE - LANGUAGES[language].keys() == set()
    assert [line for is_read, line in zip(IS_READ, LINES[language], strict=True) if not is_read(line)] == []


@pytest.mark.parametrize("concept", Lines._fields)
def test_unknown_words_are_not_read(concept):
    assert not getattr(IS_READ, concept)("lorem 3 ipsum" if concept == "bulk" else "lorem ipsum")


def test_the_files_and_the_code_name_the_same_concepts():
    values = [value for module in (pages, prices, stock) for value in vars(module).values()]
    named = {concept for value in values if isinstance(value, Phrases) for concept in value.concepts}
    assert set().union(*LANGUAGES.values()) == named | {"price_ending", "from_to"}
    assert [phrase for phrase in phrases_of(*named) if "*" in phrase[:-1] or phrase == "*"] == []


@pytest.mark.parametrize("label", ["MSI Katana", "Rat trap", "Hard drive", "ドローン", "슬리퍼", "品牌價", "Половник"])
def test_a_word_that_is_a_condition_only_in_another_language_or_word_is_none(label):
    assert role_of(45, f"<p>{label}: {PRICE}</p>") == "current"


@pytest.mark.parametrize(
    "line", ["Sắp hết hàng", "即将售罄", "完売間近", "ใกล้หมดแล้ว", "Nästan slutsåld", "Hindi edition in stock"]
)
def test_a_line_that_only_resembles_sold_out_is_not(line):
    assert read(product(f"<p>{PRICE}</p><p>{line}</p>")).stock != "out_of_stock"


@pytest.mark.parametrize(
    ("text", "amount"),
    [("90 sen", "0.90"), ("50 สตางค์", "0.50"), ("450 টাকা", "450"), ("499 रुपये", "499"), ("45 ευρώ", "45"), ("12 тысяч рублей", "12000"), ("3 百萬元", "3000000")],
)  # fmt: skip
def test_money_in_words(text, amount):
    assert Decimal(read(product(f"<p>{text}</p>{BUY}")).price) == Decimal(amount)


def test_a_lone_surrogate_does_not_stop_a_search():
    assert stock.ANY_STATEMENT.among(["\ud83d", "\ud83d Sold out"]) == [1]


def test_no_label_of_the_selling_price_holds_a_word_that_rules_it_out():
    labels = (phrase.rstrip("*") for phrase in phrases_of("price", "sale_price", "regular", "tax", "before_tax"))
    roles = {label: role_of(45, f"<p>{label}: {PRICE}</p>") for label in labels}
    assert roles == dict.fromkeys(roles, "current")


@pytest.mark.parametrize("state", stock.STATEMENTS)
def test_no_stock_message_is_taken_for_another(state):
    lines = (phrase.rstrip("*") for phrase in phrases_of(state))
    assert [line for line in lines if parse_stock(line) != state] == []
