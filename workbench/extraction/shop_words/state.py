"""Keys of a product in a page's own JSON, in lower case and without separators, best first."""

NAME = ("name", "title", "productname", "producttitle", "itemname", "displayname")
SKU = ("sku", "productsku", "skucode", "articlenumber", "itemnumber", "productnumber", "productcode")
ADDRESS = ("slug", "handle", "urlkey", "id", "productid", "sku")  # what a URL may name the product by
BRAND = ("brand", "brandname", "vendor", "itembrand", "manufacturer")
CURRENCY = ("currency", "currencycode", "currencyiso", "pricecurrency", "currencyunit")

SALE_PRICE = (
    *("saleprice", "specialprice", "offerprice", "discountedprice", "discountprice", "promoprice", "promotionprice"),
    "promotionalprice",
)
ON_SALE = ("onsale", "isonsale", "issale", "hasdiscount", "isdiscounted")
# A price is reached through a chain of these, such as `priceRange.minVariantPrice.amount`.
PRICE = (
    *(SALE_PRICE[0], "finalprice", "currentprice", "sellingprice", *SALE_PRICE[1:]),
    *("price", "pricev2", "prices", "priceinfo", "pricing", "pricerange", "minvariantprice", "minimumprice"),
    *("pricecents", "priceincents"),
)
AMOUNT = ("current", "sale", "sales", "final", "now", "discounted", "withtax", "gross", "centamount", "amount", "value")
FORMATTED = ("formatted", "formattedvalue", "formattedprice", "priceformatted", "pricestring", "displayprice", "text")
IN_MINOR_UNITS = frozenset({"centamount", "pricecents", "priceincents"})

DECIMALS = ("currencyminorunit", "minorunit")  # `precision` may only say how many are shown
IN_STOCK = ("availableforsale", "instock", "isinstock", "available", "isavailable")
SOLD_OUT = ("soldout", "issoldout", "outofstock", "isoutofstock")
STOCK_STATUS = ("availability", "availabilitystatus", "stockstatus", "inventorystatus")

# Countries whose own dollar or peso is written `$`, where an analytics snippet's default USD proves nothing.
OTHER_DOLLAR_DOMAINS = (".ca", ".au", ".nz", ".sg", ".hk", ".tw", ".mx", ".ar", ".cl", ".com.co", ".uy", ".do", ".br")
