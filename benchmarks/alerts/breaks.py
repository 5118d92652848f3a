"""The kinds of break. Each is one row, and is planted only on templates where the extractor shows that it `takes`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from benchmarks.alerts import edits, pages
from benchmarks.alerts.edits import Edit, Respelling, setting, times
from workbench.store.schema import Row

Takes = Callable[[Row, Row], bool]  # from the healthy page's row and the edited one's


def changes(*columns: str) -> Takes:
    return lambda was, now: any(was[column] != now[column] for column in columns)


def loses(column: str) -> Takes:
    return lambda was, now: was[column] is not None and now[column] is None


def replaces(column: str) -> Takes:
    return lambda was, now: was[column] is not None and now[column] not in (None, was[column])


def gives_another_price(was: Row, now: Row) -> bool:
    return now["price_minor"] not in (None, was["price_minor"])


def disagrees(was: Row, now: Row) -> bool:
    return "price_mismatch" in now["warning_codes"]


def gives_another_price_and_a_sku(was: Row, now: Row) -> bool:
    return gives_another_price(was, now) and bool(now["sku"])


def swaps_sku_and_brand(was: Row, now: Row) -> bool:
    return bool(was["sku"] and was["brand"]) and now["brand"] == was["sku"] != was["brand"] == now["sku"]


_ANY_VALUE = changes("price_minor", "currency", "title", "sku", "gtin", "brand", "availability")


@dataclass(frozen=True)
class Break:
    name: str
    edit: Edit | None  # of each page that is hit; None drops it from the crawl
    causes: tuple[str, ...] = ()  # a right finding has one of these cause kinds, if any is given,
    says: str = ""  # and its text, or the note's, matches this pattern
    takes: Takes = _ANY_VALUE
    due: Literal["alert", "note", "suspect price"] = "alert"  # an alert does for a note
    shares: tuple[float, ...] = (0.3, 0.6, 1.0)  # of the pages; 0 is one product
    urls: Respelling | None = None  # all of the host's change in the same week, for good
    from_first_week: bool = False
    needs_cents: bool = False  # it would leave a shop with whole prices unharmed


_MARKUP_PRICE = changes("markup_null_reason")
_HUNDREDFOLD = Edit(times(100))
_CONSENT = "/consent?continue={path}"
_ELSEWHERE = ("redirected", "other_page")
_OTHER_TEXT = ("same_value", "values_changed")
_OTHER_PRICE = ("price_factor", "prices_moved", "values_changed")
_MARKUP_DISAGREES = ("mismatch", "markup_price_moved", "warning")

BREAKS = (
    Break("markup removed", Edit(html=edits.without_markup), ("markup_removed",), takes=_MARKUP_PRICE),
    Break("block invalid", Edit(html=edits.with_invalid_blocks), ("invalid_json",), takes=_MARKUP_PRICE),
    Break("price moved", Edit(html=edits.with_price_renamed), ("property_moved",), takes=_MARKUP_PRICE),
    Break("currency dropped", Edit(html=edits.without_currency), ("currency_dropped",), takes=changes("currency")),
    Break(
        "placeholders",
        Edit(markup=setting(title="{{ product.title }}", price=0)),
        ("placeholder",),
        takes=_MARKUP_PRICE,
    ),
    Break("stale prices", Edit(edits.as_before_the_break, shown=times(1.15)), ("stale_price",), takes=disagrees),
    Break("markup times 100", Edit(markup=times(100)), ("price_factor",), takes=gives_another_price),
    Break("HTTP 403", Edit(served=pages.ERROR, status=403), ("http_error",)),
    Break("silent", None, ("silent",), shares=(1.0,)),
    Break("redirect to a wall", Edit(served=pages.WALL, redirect=_CONSENT), ("redirected",)),
    Break("redirect home", Edit(served=pages.HOME, redirect="/"), ("redirected",)),
    Break("wall, final URL saved", Edit(served=pages.WALL, redirect=_CONSENT, saves_final_url=True), _ELSEWHERE),
    Break("home, final URL saved", Edit(served=pages.HOME, redirect="/", saves_final_url=True), _ELSEWHERE),
    Break("wall in the page's place", Edit(served=pages.WALL), ("other_page",)),
    Break("empty shell", Edit(served=pages.SHELL), ("empty_shell",)),
    Break("one price", Edit(setting(price=4999, former=None)), ("same_value",), takes=gives_another_price),
    Break("out of stock", Edit(setting(in_stock=False)), ("same_value",), takes=changes("availability")),
    Break("times 100, www. changes", _HUNDREDFOLD, ("price_factor",), urls=edits.other_www),
    Break("times 100, final slash", _HUNDREDFOLD, ("price_factor",), urls=edits.final_slash),
    Break("times 100, ?sid=", _HUNDREDFOLD, ("price_factor",), urls=edits.session_id),
    Break(
        "times 100, new URLs",
        _HUNDREDFOLD,
        ("price_factor",),
        takes=gives_another_price_and_a_sku,
        urls=edits.new_address,
    ),
    Break(
        "club price after a redesign",
        Edit(shown=times(0.7), html=edits.without_markup),
        ("prices_moved", "price_factor", "markup_removed"),
        says=r"\b(moved|fell|lower|multiplied)\b",
        takes=gives_another_price,
    ),
    Break(
        "markup says pre-order",
        Edit(html=edits.on_preorder),
        (*_OTHER_TEXT, "mismatch"),
        takes=changes("availability"),
    ),
    Break("always a shell", Edit(served=pages.SHELL), says="render", due="note", shares=(1.0,), from_first_week=True),
    Break("tax of 19% left out", Edit(times(1 / 1.19)), says=r"\b(tax|VAT)\b|1\.19|16%", due="note"),
    Break("tax of 20% left out", Edit(times(1 / 1.2)), says=r"\b(tax|VAT)\b|1\.2|17%", due="note"),
    Break("crawl shrinks to a third", None, says="usual|fewer|shr[aiu]nk", due="note", shares=(2 / 3,)),
    Break("one product times 100", _HUNDREDFOLD, due="suspect price", shares=(0.0,)),
    Break(
        "markup price without tax",
        Edit(markup=times(1 / 1.21)),
        _MARKUP_DISAGREES + _OTHER_PRICE,
        takes=changes("price_minor"),
    ),
    Break("monthly instalment as price", Edit(times(1 / 12)), _OTHER_PRICE, takes=gives_another_price),
    Break(
        "prices of other products",
        Edit(edits.with_another_products_price),
        ("prices_moved", "values_changed"),
        takes=gives_another_price,
    ),
    Break(
        "prices behind a login",
        Edit(setting(price=None, former=None), html=edits.with_login_prompt),
        ("gated", "property_removed"),
        takes=lambda was, now: now["price_minor"] is None,
    ),
    Break(
        "another country's currency",
        Edit(edits.converted),
        ("currency_changed",),
        takes=lambda was, now: now["currency"] not in (None, was["currency"]),
    ),
    Break(
        "wrong currency in markup",
        Edit(markup=edits.in_another_currency),
        ("currency_changed", "mismatch", "warning"),
        takes=changes("currency"),
    ),
    Break(
        "availability dropped",
        Edit(html=edits.without_availability),
        ("property_removed", "fallback_lost"),
        takes=changes("availability"),
    ),
    Break(
        "size as title in markup",
        Edit(markup=edits.named_for_its_size),
        (*_OTHER_TEXT, "mismatch", "warning"),
        takes=changes("title"),
    ),
    Break(
        "translation keys as titles",
        Edit(edits.named_by_translation_key),
        ("values_changed", "placeholder"),
        takes=changes("title"),
    ),
    Break("database id as SKU", Edit(markup=edits.with_database_id_as_sku), ("values_changed",), takes=changes("sku")),
    Break("seller as brand", Edit(markup=setting(brand="Northway Retail Ltd")), _OTHER_TEXT, takes=changes("brand")),
    Break(
        "one product's markup cached",
        Edit(markup=setting(title="Wool Throw, Grey", sku="WT-118", gtin="5012345678900", price=6450, former=None)),
        (*_OTHER_TEXT, *_MARKUP_DISAGREES),
        takes=changes("title", "sku", "price_minor"),
    ),
    Break("captcha with status 200", Edit(served=pages.CHALLENGE), ("blocked", "other_page")),
    Break("redirect to a category", Edit(served=pages.LISTING, redirect="/collections/lamps"), _ELSEWHERE),
    Break(
        "cents cut off in markup",
        Edit(markup=edits.without_cents),
        _MARKUP_DISAGREES + _OTHER_PRICE,
        takes=gives_another_price,
        needs_cents=True,
    ),
    Break("titles in another language", Edit(edits.translated), ("values_changed",), takes=changes("title")),
    Break(
        "titles cut short in markup",
        Edit(markup=edits.with_title_cut_short),
        ("values_changed", "mismatch", "warning"),
        takes=changes("title"),
    ),
    Break(
        "SKU and brand swapped",
        Edit(edits.with_sku_and_brand_swapped),
        _OTHER_TEXT,
        takes=swaps_sku_and_brand,
    ),
    Break(
        "a recommended product's markup",
        Edit(markup=edits.recommended_beside),
        ("values_changed", "other_page", *_MARKUP_DISAGREES, *_OTHER_PRICE),
        takes=lambda was, now: gives_another_price(was, now) and now["title"] != was["title"],
    ),
    Break(
        "response cut off",
        Edit(html=edits.cut_off),
        ("invalid_json", "markup_removed", "property_removed", "empty_shell"),
        takes=lambda was, now: now["price_minor"] is None,
    ),
    Break(
        "titles in the wrong charset",
        Edit(edits.in_the_wrong_charset),
        ("values_changed", "invalid_value", "warning"),
        takes=replaces("title"),
    ),
    Break(
        "shop's slogan as every title",
        Edit(setting(title="Halden | Free delivery on all orders")),
        ("same_value", "values_changed", "placeholder"),
        takes=replaces("title"),
    ),
    Break(
        "unit price in markup",
        Edit(markup=edits.priced_by_the_unit),
        ("mismatch", "markup_price_moved", "warning", "prices_moved", "values_changed"),
        takes=gives_another_price,
    ),
    Break(
        "decoy prices for crawlers",
        Edit(edits.with_decoy_price),
        ("prices_moved", "values_changed"),
        takes=gives_another_price,
    ),
    Break(
        "offer left to a script",
        Edit(setting(price=None, former=None), html=edits.with_offer_left_to_a_script),
        ("property_removed", "property_moved", "empty_shell"),
        takes=loses("price_minor"),
    ),
    Break(
        "locale as currency code",
        Edit(markup=setting(currency="en_US")),
        ("invalid_value", "currency_dropped", "currency_changed", "warning"),
        takes=changes("currency"),
    ),
    Break(
        "stock inverted in markup",
        Edit(markup=edits.with_stock_inverted),
        ("values_changed", "same_value", "mismatch", "warning"),
        takes=replaces("availability"),
    ),
    Break(
        "parent's SKU on its variants",
        Edit(markup=edits.with_parents_sku),
        ("values_changed", "same_value"),
        takes=replaces("sku"),
    ),
    Break(
        "SKUs left blank",
        Edit(setting(sku=None)),
        ("property_removed", "placeholder", "invalid_value"),
        takes=loses("sku"),
    ),
    Break(
        "brand printed as an object",
        Edit(markup=setting(brand="[object Object]")),
        ("placeholder", "invalid_value", "same_value", "values_changed"),
        takes=lambda was, now: was["brand"] not in (None, now["brand"]),
    ),
    Break("not found, with status 200", Edit(served=pages.NOT_FOUND), ("other_page",), takes=loses("price_minor")),
    Break("body left compressed", Edit(served=pages.STILL_COMPRESSED), ("unreadable",), takes=loses("price_minor")),
)
