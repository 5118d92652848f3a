"""The shop's identifier for the product and its brand, where the page labels them or its URL holds one."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec import Struct
from turbohtml import Element

from workbench.extraction.document import Document
from workbench.extraction.hints import PAGE_LINK, hints_of, named_as
from workbench.extraction.shop_words import fold
from workbench.extraction.shop_words import names as keys
from workbench.extraction.shop_words.pages import ANY_LABEL, BRAND_LABEL, PROMOTION, SKU_LABEL, WEAK_SKU_LABEL
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.region import SEAM, Line, lines_saying, tidy
from workbench.model.evidence import Reading, Value
from workbench.model.product_urls import GROUPING_STEP, STEPS_BEFORE_NUMBER
from workbench.model.urls import unarchived

_LINES_BEFORE, _LINES_AFTER = 12, 150
_LONGEST_LINE = 80
_MOST_CODES = 20
_MOST_CELLS = 50
_SYMBOLS = "A-Za-z0-9А-Я"
# It has a digit or is plainly no word, and groups of digits may follow it, as in "204 118 55".
_CODE = (
    r"(?=[\w./-]{0,39}\d|[A-Z]+[-_][A-Za-z]|[A-Z]{4,}\b)"
    rf"[{_SYMBOLS}][{_SYMBOLS}_./-]{{1,38}}[{_SYMBOLS}](?:(?<=\d)(?: \d{{2,4}})+)?"
)
_CODE_LAST = re.compile(rf"(?<![{_SYMBOLS}_./-])({_CODE})[\s).|]*$")
_CODE_FIRST = re.compile(rf"[\s:：#№.]*({_CODE})(?= *$| *[{SEAM}|,;)]| +[|/•·–-] )")
_CODE_ALONE = re.compile(rf"{SEAM} ?#?({_CODE}) ?(?=[\n{SEAM}])")
# A voucher's code is made to be remembered: a word, and perhaps a discount or a year.
_MEMORABLE = re.compile(r"(?=[A-Z]*[AEIOUY])[A-Z]{4,}(?:\d\d?|20[23]\d)?|\d\d?(?:OFF|[A-Z]{4,})", re.IGNORECASE)
_LABEL_END = re.compile(r"[:：#№]")
_CLEAR, _VAGUE = 2, 1
_CELL = "dt, th, td"
_SKU_ATTRIBUTES = ("data-product-sku", "data-sku", "content", "value")
_SKU_DATA = "[data-product-sku], [data-sku]"
_SKU_META = "meta:is([itemprop=sku], [name=sku]):not([itemscope] *)"
_MOST_FIELDS = 300
_DASH = re.compile(" [—–·•] ")  # only a clear label counts after one, unlike "Sale • Code: SPRING20"
_PLAINLY_SKU = ("sku", "productsku", "productcode")  # a form's field that is no add-on's own code
_PUNCTUATION = " .:#()|"
# Best first, in lower case and without separators.
_ID_PARAMETERS = (
    *("sku", "skuid", "productid", "productsid", "prodid", "pid", "itemid", "goodsno", "goodsid", "idproduct"),
    *("productno", "itemno", "articleid", "icode", "id"),
)
_EXTENSION = re.compile(r"\.(?:s?html?|php|aspx?|jsp|do|prd)$", re.IGNORECASE)
_WHOLE_STEP = re.compile(r"(?:[A-Za-z]-|p|id)?(\d{5,20})|((?=.*\d)(?=.*[A-Z])[A-Z0-9]{6,20}|[a-z]{1,4}\d{7,20})")
_END_OF_SLUG = re.compile(r"[-_.,](?!\d{3}00$)[a-z]{0,2}(\d{5,20})$")
_START_OF_SLUG = re.compile(r"(?:[A-Za-z]-)?(\d{5,20})[-_]")


class Labelled(Struct, frozen=True):
    text: str
    element: Element


def find_labelled(neighbours: Neighbours) -> dict[str, Labelled]:
    """The `sku` and the `brand`: of each, the first under the clearest label."""
    region = neighbours.region
    found: dict[str, tuple[int, Labelled]] = {}
    lines = region.lines(_LINES_BEFORE, _LINES_AFTER)
    for index in lines_saying(ANY_LABEL, lines, _LONGEST_LINE):
        _, offset, text = lines[index]
        following = (line for line in lines[index + 1 : index + 3] if tidy(line[2]) != ":")  # a column of colons
        for field, clarity, value, place in _pairs_in(text, offset, next(following, (0, offset, ""))):
            is_loose = field == "brand" and not _LABEL_END.search(text) and not region.element_at(offset).closest(_CELL)
            if clarity <= found.get(field, (0,))[0] or is_loose or neighbours.is_foreign(place):
                continue
            candidate = Labelled(value, region.element_at(place))
            if not (field == "sku" and clarity == _VAGUE and _could_be_voucher(candidate)):
                found[field] = clarity, candidate
    labelled = {field: best for field, (_, best) in found.items()}
    if "sku" not in labelled and (named := _code_named_as_sku(neighbours)):
        labelled["sku"] = named
    return labelled


def _could_be_voucher(code: Labelled) -> bool:
    return bool(_MEMORABLE.fullmatch(code.text)) or named_as("aside", code.element)


def sku_far_away(document: Document, heading: Element, button: Element | None) -> Labelled | None:
    return _sku_in_table(document) or _sku_in_attribute(document, heading, button)


def _sku_in_attribute(document: Document, heading: Element, button: Element | None) -> Labelled | None:
    """What the order form or a widget is told. Of several codes, only that around the heading or its button counts."""
    found: dict[str, Element] = {}
    own: dict[str, Element] = {}
    form = button and button.closest("form")
    fields = document.tree.select("input[type=hidden][name]")[:_MOST_FIELDS]
    ordered = [field for field in fields if form and field.closest("form") == form]
    holders = [
        field
        for field in fields
        if keys.plain_key(field.attr("name") or "") in (keys.SKU if field in ordered else _PLAINLY_SKU)
    ]
    holders += document.marked_with(_SKU_DATA) + document.tree.select(_SKU_META)
    for element in sorted(holders, key=lambda holder: holder.position or ())[:_MOST_CODES]:
        code = next((text for text in map(element.attr, _SKU_ATTRIBUTES) if text is not None), "").strip()
        is_others = element.closest(f"li, {PAGE_LINK}") or named_as("foreign", element, levels=10)
        if re.fullmatch(_CODE, code) and not is_others:
            found.setdefault(code, element)
            if element in (button, form, *heading.ancestors, *ordered):
                own.setdefault(code, element)
    found = own or found
    return Labelled(*found.popitem()) if len(found) == 1 else None


def _sku_in_table(document: Document) -> Labelled | None:
    """A table of specifications may lie far below the heading. One that compares products has more columns."""
    for cell in (*document.tree.select("th")[:_MOST_CELLS], *document.tree.select("dt")[:_MOST_CELLS]):
        if len(label := cell.text.strip()) < 30 and SKU_LABEL.fullmatch(fold(label).strip(_PUNCTUATION)):
            values = list(islice((node for node in cell.next_siblings if isinstance(node, Element)), 2))
            is_pair = values and values[0].tag in ("td", "dd") and (cell.tag == "dt" or len(values) == 1)
            if (
                is_pair
                and not named_as("foreign", cell, levels=8)
                and (code := _CODE_FIRST.fullmatch(tidy(values[0].text)))
            ):
                return Labelled(code[1], values[0])
    return None


def read_url(document: Document) -> Reading | None:
    identifiers = (identifier_in_url(unarchived(url)) for url in (document.url, *document.own_urls) if url)
    identifier = next(filter(None, identifiers), None)
    return Reading("url", fields={"sku": identifier}) if identifier else None


def identifier_in_url(url: str) -> Value | None:
    """
    >>> urls = "/dp/B07XJ8C8F5", "/oak-shelf-p104233.html", "/view?pid=5521", "/category/92374/mugs", "/lamp-2024"
    >>> [value and value.raw for value in map(identifier_in_url, urls)]
    ['B07XJ8C8F5', '104233', '5521', None, None]
    """
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    query = {re.sub("[_-]", "", name).lower(): (name, value) for name, value in parse_qsl(parts.query)}
    for name, value in (query[key] for key in _ID_PARAMETERS if key in query):
        if re.fullmatch(_CODE, value):
            return Value(value, f"URL parameter {name}")
    steps = [_EXTENSION.sub("", unquote(step)) for step in parts.path.split("/") if step]
    for before, step in reversed(list(zip(["", *steps], steps, strict=False))):
        whole = _WHOLE_STEP.fullmatch(step)
        if whole and not GROUPING_STEP.search(before):
            return Value(whole[1] or whole[2], "URL path")
        if before.lower() in STEPS_BEFORE_NUMBER and re.fullmatch(r"\d{4}", step):
            return Value(step, "URL path")
    in_slug = steps and (_END_OF_SLUG.search(steps[-1]) or _START_OF_SLUG.match(steps[-1]))
    return Value(in_slug[1], "URL path") if in_slug else None


def _code_named_as_sku(neighbours: Neighbours) -> Labelled | None:
    for code in islice(_CODE_ALONE.finditer(neighbours.region.text), _MOST_CODES):
        element = neighbours.region.element_at(code.start(1))
        if "sku" in hints_of(element) and not neighbours.is_foreign(code.start(1)):
            return Labelled(code[1], element)
    return None


def _pairs_in(text: str, offset: int, below: Line) -> Iterator[tuple[str, int, str, int]]:
    """Field, clarity, value and its place, for `Label: value`, `Label value` and a label above its value."""
    splits = [mark.start() for mark in _LABEL_END.finditer(text)]
    if not splits:
        code = _CODE_LAST.search(text) if len(text) < 50 else None
        splits = [code.start()] if code else [len(text)] if len(text) < 30 else []
    for split in splits:
        label = fold(text[:split]).strip(_PUNCTUATION)
        if text[split : split + 1] in ("#", "№"):
            label += " #"
        rest, place = (text[split:], offset + split) if text[split + 1 :].strip(f" :{SEAM}") else (below[2], below[1])
        if BRAND_LABEL.fullmatch(label):
            name = rest.lstrip(f" :：{SEAM}")
            if 1 < len(brand := tidy(name.partition(SEAM)[0])) <= 40 and ":" not in name:
                yield "brand", 1, brand, place + len(rest) - len(name)
        elif (clarity := _sku_clarity(label, text[:split])) and (code := _CODE_FIRST.match(rest)):
            yield "sku", clarity, code[1], place + code.start(1)


def _sku_clarity(label: str, text: str) -> int:
    if SKU_LABEL.fullmatch(label) or SKU_LABEL.fullmatch(label.removesuffix(" #")):
        return _CLEAR
    if WEAK_SKU_LABEL.fullmatch(label.removesuffix(" #")):
        return _VAGUE
    # Several labels may share a line, as in "Model: X1 | SKU: 204".
    last = re.split(f"[{SEAM}|]", text.rstrip(f" {SEAM}"))[-1]
    if SKU_LABEL.fullmatch(fold(_DASH.split(last)[-1]).strip(_PUNCTUATION)):
        return _CLEAR
    clarity = _sku_clarity(fold(last).strip(_PUNCTUATION), last) if len(last) + 3 < len(text) else 0
    return 0 if clarity < _CLEAR and PROMOTION.search(label) else clarity
