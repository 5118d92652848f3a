"""Each field's raw text, checked and normalised."""

import re
from functools import lru_cache
from typing import get_args
from urllib.parse import unquote, urlsplit

from stdnum import ean, isbn

from workbench.extraction.markup.graph import member_name
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words.pages import ANY_LABEL, SKU_LABEL
from workbench.extraction.values import clean, quoted, without_tags
from workbench.model.codes import Availability
from workbench.model.evidence import Value
from workbench.model.record import FIELDS
from workbench.model.urls import absolute_url, is_web_url
from workbench.model.warnings import RecordWarning, WarningCode
from workbench.settings import Site

_ALWAYS_PLACEHOLDERS = {"n/a", "-", "--", "null", "undefined", "nan", "[object object]", "tbd", "lorem ipsum", "?"}
_NO_IDENTIFIER = {
    *("0", "none", "na", "sku", "mpn", "gtin", "unknown", "false", "array", "does not apply", "not applicable"),
    *("product sku", "your sku"),
}
_PLACEHOLDERS = {
    "title": {
        *("product name", "product title", "item title", "item name", "untitled", "product", "title", "name", "none"),
        *("untitled product", "default title", "sample product", "example product", "your product name"),
        *("product name here", "produktname", "nom du produit", "nombre del producto", "nome prodotto"),
        *("nome do produto", "productnaam", "nazwa produktu", "название товара", "商品名"),
    },
    "brand": {
        *("brand", "brand name", "manufacturer", "vendor", "unknown", "none", "default", "array", "my store"),
        *("your brand", "your brand name", "default brand"),
    },
    "currency": {"xxx", "cur", "xts", "currency"},
    "description": {"description", "product description", "default description", "none"},
    "category": {"category", "uncategorized", "uncategorised", "default category", "none"},
    "sku": _NO_IDENTIFIER,
    "mpn": _NO_IDENTIFIER,
    "gtin": _NO_IDENTIFIER,
}
_LONGEST_PLACEHOLDER = 300
_TEMPLATE_CODE = re.compile(r"\{\{.*\}\}|\{%.*%\}|\$\{.*\}|<\?(php|=)|<%.*%>")
_TEMPLATE_NAME = re.compile(r"%%?\w+%%?|\{\$?[\w.]+\}|\[\[?[a-z]+[_.][\w.]+\]\]?")
_LABELLED = re.compile(r"(?P<label>[^\d:：]+)(?:(?P<colon>[:：]) ?| )(?P<code>(?(colon)[^:]*|\S+))")
_SCALED_RATING = re.compile(r"(?P<rating>[\d.,]+) ?(?:%|/ ?(?P<best>[\d.,]+))")
_ADDRESS = re.compile(r"(https?://|/|_:|#brand)\S*")

STOCK_ORDER: tuple[Availability, ...] = get_args(Availability)
_STOCK: dict[str, Availability] = {member_name(name): name for name in STOCK_ORDER} | {
    "onlineonly": "in_stock",
    "available": "in_stock",
    "limitedavailability": "limited",
    "presale": "preorder",
    "availablefororder": "backorder",
    "soldout": "out_of_stock",
    "oos": "out_of_stock",
    "reserved": "out_of_stock",
    "unavailable": "out_of_stock",
    "notavailable": "out_of_stock",
}


class Invalid(Exception):
    """A value that cannot be used. The record keeps the warning, and the next source is tried."""

    def __init__(self, code: WarningCode, field: str, value: Value, problem: str) -> None:
        self.warning = warning_about(code, field, value, problem)


def warning_about(code: WarningCode, field: str, value: Value, problem: str) -> RecordWarning:
    return RecordWarning(code, field, f"{value.pointer} is {quoted(value.raw)}, {problem}")


def refuse_placeholder(field: str, value: Value, site: Site) -> None:
    text = value.raw.strip()[:_LONGEST_PLACEHOLDER].casefold()
    own = site.placeholders.get(field)
    if (
        text in _ALWAYS_PLACEHOLDERS
        or text.strip("[]<>").replace("_", " ") in _PLACEHOLDERS.get(field, ())
        or (own and text in (each.strip()[:_LONGEST_PLACEHOLDER].casefold() for each in own))
        or _TEMPLATE_CODE.search(text)
        or _TEMPLATE_NAME.fullmatch(text)
    ):
        raise Invalid("placeholder", field, value, "a placeholder")


def checked_text(field: str, value: Value, site: Site, base_url: str | None = None) -> str:
    refuse_placeholder(field, value, site)
    check = FIELDS[field].check
    if check == "url":
        return url if _is_web_address(url := absolute_url(value.raw, base_url)) else ""
    if check == "gtin":
        return _checked_gtin(value)
    if check == "identifier" and (bare := _without_label(value)) is not value:
        refuse_placeholder(field, bare, site)
        return bare.raw
    if check == "name" and _ADDRESS.fullmatch(value.raw):
        raise Invalid("unresolved_reference", field, value, "an address that the page does not define")
    return _plain_description(value.raw) if check == "prose" else value.raw


def _without_label(value: Value) -> Value:
    """A marked-up element often holds the label too. In JSON, `ART 55` is more likely the whole code."""
    found = _LABELLED.fullmatch(value.raw) if len(value.raw) <= 100 else None
    if found is None:
        return value
    label = fold(found["label"]).rstrip(".# ")
    is_in_text = value.pointer.startswith(("microdata", "rdfa"))
    is_plain = found["colon"] or (is_in_text and (found["label"].endswith(".") or SKU_LABEL.fullmatch(label)))
    return Value(found["code"], value.pointer) if is_plain and ANY_LABEL.fullmatch(label) else value


@lru_cache(maxsize=16)  # each of a page's variants has the same, from each source
def _plain_description(text: str) -> str:
    is_escaped = "%20" in text and " " not in text and not is_web_url(text)
    return without_tags(clean(unquote(text) if is_escaped else text))


def _checked_gtin(value: Value) -> str:
    link = re.search(r"^https?://.*/01/(\d{8,14})(?:[/?]|$)", value.raw)  # GS1 Digital Link
    digits: str = link[1] if link else re.sub(r"[ -]|\.0$", "", value.raw)
    if len(digits) == 11 and value.pointer.lower().endswith("gtin12"):  # as a number, it lost its leading zero
        digits = digits.zfill(12)
    if not digits.strip("0"):
        raise Invalid("placeholder", "gtin", value, "a placeholder")
    if len(digits) == 10 and "isbn" in value.pointer.lower() and isbn.is_valid(digits):
        return str(isbn.to_isbn13(digits))
    if not (digits.isascii() and digits.isdecimal() and len(digits) in (8, 12, 13, 14)):
        raise Invalid("invalid_gtin", "gtin", value, "not 8, 12, 13 or 14 digits")
    if not ean.is_valid(digits):
        raise Invalid("invalid_gtin", "gtin", value, "whose check digit is wrong")
    return digits


def _is_web_address(url: str) -> bool:
    try:
        return urlsplit(url).scheme in ("http", "https", "")
    except ValueError:
        return False


def checked_stock(value: Value, site: Site) -> Availability:
    refuse_placeholder("availability", value, site)
    if stock := _STOCK.get(member_name(value.raw)):
        return stock
    raise Invalid("unknown_availability", "availability", value, "not one of schema.org's values")


def stock_or_none(value: Value, site: Site) -> Availability | None:
    try:
        return checked_stock(value, site)
    except Invalid:
        return None


def checked_rating(fields: dict[str, Value]) -> tuple[float, float | None, int | None] | None:
    """The rating, its scale's top and the count, each as stated."""
    rating, best, worst = (_number(fields.get(name)) for name in ("rating", "rating_best", "rating_worst"))
    if scaled := _SCALED_RATING.fullmatch(fields["rating"].raw):
        rating, best = (_number(Value(text, "")) for text in (scaled["rating"], scaled["best"] or "100"))
    stated_count = fields["rating_count"].raw if "rating_count" in fields else ""
    is_count = re.fullmatch(r"\d{1,12}(\.0)?|\d{1,3}([,. ]\d{3}){1,3}", stated_count)
    count = int(re.sub(r"\.0$|\D", "", stated_count)) if is_count else None
    if rating is None:
        raise Invalid("invalid_structure", "rating", fields["rating"], "not a number")
    if rating == 0 and not count:  # how templates say that there are no reviews yet
        return None
    if not (worst or 0) <= rating <= (best or 5):
        raise Invalid("rating_out_of_range", "rating", fields["rating"], f"outside {worst or 0:g} to {best or 5:g}")
    return rating, best, count


def _number(value: Value | None) -> float | None:
    text = value.raw.replace(",", ".") if value else ""
    return float(text) if re.fullmatch(r"-?\d{1,9}(\.\d{1,60})?", text) else None
