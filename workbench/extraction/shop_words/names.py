"""What shops' programmers call things: the words in the names of elements, and the keys of a page's own JSON."""

from typing import Literal

from workbench.extraction.shop_words import word_set
from workbench.model.codes import PageKind

# What the words in a class, an id or a test attribute suggest. Two adjacent words also count as one.
Hint = Literal[
    "price", "current", "former", "regular", "member", "unit", "instalment", "aside", "cents", "before_tax",
    "foreign", "slides", "buy", "stock", "badge", "option", "chosen", "disabled", "sku", "product_title",
]  # fmt: skip

# Also found inside longer words.
PRICE_STEMS = ["price", "preis", "prix", "precio", "preco", "prezzo", "prijs", "pricing", "fiyat"]

_WORDS: dict[Hint, str] = {
    "price": "pris cena hinta hind kaina pret prc cost amount money harga",
    "current": """current final now special saleprice pricesale newprice pricenew ourprice actual selling offerprice
        topay mainprice pricemain dealprice reduced discounted itemsale precopor""",
    "former": """old was oldprice priceold wasprice pricewas strike striked strikethrough strikeout stroke struck
        crossed crossout linethrough rrp msrp mrp uvp listprice pricelist compareat compareprice pricecompare previous
        prevprice beforeprice pricebefore former barre tachado streichpreis omnibus lowestprice
        precode""",
    "regular": "regular original standard normal retail compare before initial fullprice baseprice nonsale",
    "member": "member members membership club loyalty vip subscription subscribe tier tiered wholesale",
    "unit": "unitprice priceunit perunit priceper grundpreis ppu pricebyunit",
    "instalment": """installment installments instalment instalments financing finance monthly klarna afterpay affirm
        bnpl cuotas parcelas parcelamento taksit credit leasing""",
    "aside": """shipping delivery postage saving savings save saved yousave discountamount coupon voucher cashback
        bonus reward rewards points warranty insurance deposit ecotax fee subtotal converted giftwrap""",
    "cents": "cents cent decimal decimals fraction fractional sup superscript pence centavos minor",
    "before_tax": "exvat excvat exclvat excltax extax excludingtax withouttax novat netto",
    "foreign": """related recommended recommendation recommendations recommend recs upsell upsells crosssell
        crosssells xsell similar recently alsobought alsoviewed accessories accessory complementary sponsored minicart
        cartdrawer minibasket headercart cartheader cartdropdown cartpreview announcement promobar topbar megamenu
        zubehoer newsletter cookie filter filters facet facets addon addons productnav prevnext""",
    "slides": "carousel slider swiper slick owl splide flickity glide productcard producttile productgrid productlist",
    "buy": "addtocart tocart addcart tobasket tobag buybutton buynow btnbuy btncart buttoncart cartbutton atc",
    "stock": """stock instock outofstock availability available unavailable inventory soldout avail disponibilite
        disponibilidad lager verfuegbarkeit""",
    "badge": "badge badges ribbon sticker flag overlay",
    "option": "swatch swatches option options size sizes sizeselector variantinput chip picker store stores pickup",
    "chosen": "active selected checked chosen",
    "disabled": "disabled disable inactive greyed grayed",
    "product_title": "producttitle productname productheading pdptitle itemtitle goodsname",
    "sku": "sku productcode itemcode itemnumber articlenumber productnumber artnr productref productreference",
}
HINT_OF_WORD: dict[str, Hint] = {word: hint for hint, words in _WORDS.items() for word in words.split()}

# What themes and trackers call a kind of page, without separators or a word such as `template`.
_TEMPLATES: dict[PageKind, str] = {
    "product": "product singleproduct catalogproductview productdetail productdetails productview pdp detail item",
    "listing": """collection collections listcollections category catalogcategoryview productcategory taxproductcat
        taxproducttag posttypearchiveproduct search searchresult searchresults catalogsearchresultindex productsearch
        plp productlist productlisting manufacturer ctlnavigation ctllisting ctlsearch""",
    "home": "home index front cmshome cmsindexindex commonhome",
    "not_found": "404 error404 404error notfound pagenotfound errornotfound cmsnorouteindex cmsindexnoroute",
    "error": "error 500 error500 servererror maintenance",
    "wall": "password login consent consentwall cookiewall paywall",
}
KIND_OF_TEMPLATE: dict[str, PageKind] = {name: kind for kind, names in _TEMPLATES.items() for name in names.split()}

# Classes that tell one product, state or layout from another, and so make poor selectors.
UNSTABLE_WORDS = word_set("""
    active selected open loaded loading visible hidden first last odd even disabled is has in out instock
    outofstock soldout onsale on no available unavailable success danger col row flex grid block inline clearfix
    left right center bold sm md lg xl xs font
""")


# Keys of a product in a page's own JSON, in lower case and without separators, best first.
NAME = (
    *("name", "title", "productname", "producttitle", "itemname", "displayname"),
    *("nombre", "nom", "nome", "naam", "nazwa", "nama", "namn", "navn", "titel", "titre", "titolo", "titulo"),
)
SKU = (
    *("sku", "productsku", "skucode", "articlenumber", "itemnumber", "productnumber", "productcode", "itemcode"),
    *("artikelnummer", "artikelnr", "artnr", "varenummer", "artikul", "stokkodu", "codice"),
)
ADDRESS = ("slug", "handle", "urlkey", "id", "productid", "sku")  # what a URL may name the product by
BRAND = ("brand", "brandname", "vendor", "itembrand", "manufacturer")
CURRENCY = (
    "currency",
    "currencycode",
    "currencyiso",
    "pricecurrency",
    "currencyunit",
    "moneda",
    "moeda",
    "waluta",
    "devise",
    "valuta",
)

SALE_PRICE = (
    *("saleprice", "specialprice", "offerprice", "discountedprice", "discountprice", "promoprice", "promotionprice"),
    "promotionalprice",
)
ON_SALE = ("onsale", "isonsale", "issale", "hasdiscount", "isdiscounted")
# A price is reached through a chain of these, such as `priceRange.minVariantPrice.amount`.
PRICE = (
    *(SALE_PRICE[0], "finalprice", "currentprice", "sellingprice", "bestprice", *SALE_PRICE[1:]),
    *("price", "pricev2", "prices", "priceinfo", "pricing", "pricerange", "minvariantprice", "minimumprice"),
    *("pricecents", "priceincents", "preis", "prix", "precio", "preco", "prezzo", "prijs", "pris", "cena"),
    *("harga", "fiyat"),
)
AMOUNT = (
    "current",
    "sale",
    "sales",
    "final",
    "now",
    "discounted",
    "withtax",
    "gross",
    "withouttax",
    "centamount",
    "amount",
    "value",
    "valor",
    "valore",
)
FORMATTED = (
    *("formatted", "formattedvalue", "formattedprice", "priceformatted", "bestpriceformated", "pricestring"),
    *("displayprice", "text"),
)
IN_MINOR_UNITS = frozenset({"centamount", "pricecents", "priceincents"})

DECIMALS = ("currencyminorunit", "minorunit")  # `precision` may only say how many are shown
IN_STOCK = ("availableforsale", "instock", "isinstock", "available", "isavailable", "hasstock", "issalable")
SOLD_OUT = ("soldout", "issoldout", "outofstock", "isoutofstock")
STOCK_STATUS = ("availability", "availabilitystatus", "stockstatus", "inventorystatus", "stocklevelstatus")
STOCK = ("stock", "inventory", "availability")  # an object that holds one of those
# In the name of an object that has a price and no product's name.
NOT_THE_PRODUCT = word_set("""
    cart basket bag order related recommended recommendation upsell cross addon accessory warranty gift shipping
    delivery promo promotion featured bundle next previous
""")
READ_KEYS = frozenset(
    (*NAME, *SKU, *ADDRESS, *BRAND, *CURRENCY, *ON_SALE, *PRICE, *AMOUNT, *FORMATTED, *DECIMALS, *IN_STOCK, *SOLD_OUT)
) | {*STOCK_STATUS, *STOCK, *word_set("variants nodes edges node code status divisor compareatprice")}


def plain_key(key: str) -> str:
    return key.replace("_", "").replace("-", "").lower()
