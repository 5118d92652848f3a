"""OpenGraph: flat tags that describe the page as a whole, wherever in it they stand."""

import re

from workbench.extraction.document import Document
from workbench.extraction.markup.blocks import ParsedBlock, as_list
from workbench.extraction.markup.items import Item, add_property
from workbench.extraction.values import clean
from workbench.model.evidence import Offer, Reading, Value

_FIELDS = {
    "title": ["title"],
    "description": ["description"],
    "image": ["image", "image:url", "image:secure_url"],
    "brand": ["brand"],
    "category": ["category"],
    "sku": ["retailer_item_id", "retailer_part_no", "sku"],
    "mpn": ["mfr_part_no"],
    "gtin": ["gtin", "ean", "upc"],
}
_SEPARATORS = (" | ", " – ", " — ", " · ", " - ")
PRODUCT_TYPES = {"product", "og:product", "product.item", "product:item"}

_Money = tuple[Value, Value | None]  # an amount and its currency


def opengraph_blocks(document: Document) -> list[ParsedBlock]:
    tags: Item = {}
    line = None
    for name, element in document.metas:
        if name.startswith(("og:", "product:")):
            line = line or element.source_line
            add_property(tags, name, element.attr("content") or element.attr("value") or "")
    return [ParsedBlock("opengraph", 1, line, tags)] if tags else []


class _Tags:
    def __init__(self, block: ParsedBlock) -> None:
        self._values: dict[str, list[Value]] = {}
        pointer = block.pointer
        for name, contents in block.data.items():
            key = name.removeprefix("og:").removeprefix("product:")
            for text in filter(None, map(clean, as_list(contents))):
                self._values.setdefault(key, []).append(Value(text, f"{pointer}.{name}"))

    def all(self, *names: str) -> list[Value]:
        for name in names:
            if name in self._values:
                return self._values[name]
        return []

    def first(self, *names: str) -> Value | None:
        values = self.all(*names)
        return values[0] if values else None


def read_opengraph(block: ParsedBlock, sells_products: bool) -> Reading:
    """The verdict is `none` unless the tags say product, but their title and image can still fill a gap."""
    tags = _Tags(block)
    fields = {field: value for field, names in _FIELDS.items() if (value := tags.first(*names))}
    if "title" in fields and (site_name := tags.first("site_name")):
        rest = fields["title"].raw.removesuffix(site_name.raw)
        if rest.endswith(_SEPARATORS):
            fields["title"] = Value(rest[:-3], fields["title"].pointer)
    offers = _offers(tags) if sells_products else []
    kind = tags.first("type")
    if sells_products and (any(offer.price for offer in offers) or (kind and kind.raw.lower() in PRODUCT_TYPES)):
        return Reading("opengraph", "subject", "its tags describe a product", True, "Product", fields, offers)
    return Reading("opengraph", "none", "its tags describe no product", fields=fields, offers=offers)


def _offers(tags: _Tags) -> list[Offer]:
    """Amounts repeat once for each currency, and a former price goes only with a price in its own."""
    currencies, availability = tags.all("price:currency", "currency"), tags.first("availability")
    regular = _paired(tags.all("price:amount", "price"), currencies)
    usual = regular[0][1] if regular else next(iter(currencies), None)
    former = _paired(tags.all("original_price:amount", "price:standard_amount"), tags.all("original_price:currency"))
    sales = _paired(tags.all("sale_price:amount"), tags.all("sale_price:currency") or currencies)

    def in_currency(amounts: list[_Money], wanted: Value | None) -> Value | None:
        return next((amount for amount, own in amounts if _code(own or usual) in (_code(wanted), None)), None)

    offers = [
        Offer(
            price=amount,
            list_price=in_currency(former + regular, currency),
            currency=currency,
            availability=availability,
            valid_from=tags.first("sale_price_dates:start"),
            valid_until=tags.first("sale_price_dates:end"),
            on_sale=True,
        )
        for amount, currency in sales
        if re.search("[1-9]", amount.raw)
    ]
    for amount, currency in regular:
        list_price = in_currency(former, currency) if currency else next((value for value, _ in former), None)
        offers.append(Offer(amount, list_price=list_price, currency=currency, availability=availability))
    if not offers and (availability or currencies):
        offers.append(Offer(currency=usual, availability=availability))
    return offers


def _paired(amounts: list[Value], currencies: list[Value]) -> list[_Money]:
    """Each amount with a currency under its own prefix, if there is one. If counts differ, one pair is certain."""
    if len(amounts) <= 1 and len(currencies) <= 1:  # nearly every page
        return [(amount, currencies[0] if currencies else None) for amount in amounts]
    pairs: list[_Money] = []
    for prefix in dict.fromkeys(map(_prefix, amounts)):
        own = [amount for amount in amounts if _prefix(amount) == prefix]
        codes = [currency for currency in currencies if _prefix(currency) == prefix] or currencies
        pairs += zip(own, codes, strict=True) if len(own) == len(codes) else [(own[0], next(iter(codes), None))]
    # Two prefixes that differ in one currency are no range of prices.
    first = {_code(currency): _prefix(amount) for amount, currency in reversed(pairs)}
    return [(amount, currency) for amount, currency in pairs if first[_code(currency)] == _prefix(amount)]


def _prefix(tag: Value) -> str:
    return tag.pointer.partition(":")[0]


def _code(currency: Value | None) -> str | None:
    return currency.raw.upper() if currency else None
