"""The `url` source: the shop's identifier for the product, where the page's address holds one."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from workbench.evidence import Reading, Value
from workbench.extraction.document import Document
from workbench.extraction.unmarked.identifiers import CODE

# Best first, in lower case and without separators.
_ID_PARAMETERS = (
    *("sku", "skuid", "productid", "productsid", "prodid", "pid", "itemid", "goodsno", "goodsid", "idproduct"),
    *("productno", "itemno", "articleid", "icode", "id"),
)
_EXTENSION = re.compile(r"\.(?:s?html?|php|aspx?|jsp|do|prd)$", re.IGNORECASE)
_WHOLE_STEP = re.compile(r"(?:[A-Za-z]-|p|id)?(\d{5,20})|((?=.*\d)(?=.*[A-Z])[A-Z0-9]{6,20})")
_END_OF_SLUG = re.compile(r"[-_.,](?!\d{3}00$)[a-z]{0,2}(\d{5,20})$")
_START_OF_SLUG = re.compile(r"(?:[A-Za-z]-)?(\d{5,20})[-_]")
_PRODUCT_STEP = frozenset({"product", "products", "prod", "p", "item", "itm", "dp", "ip", "goods", "listing"})
_GROUPING_STEP = re.compile(r"categor|^cat$|^c$|^store$|^shop$|^seller$|^brand$|^page$", re.IGNORECASE)


def read_url(document: Document) -> Reading | None:
    identifiers = (identifier_in_url(url) for url in (document.url, *document.own_urls) if url)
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
        if re.fullmatch(CODE, value):
            return Value(value, f"URL parameter {name}")
    steps = [_EXTENSION.sub("", unquote(step)) for step in parts.path.split("/") if step]
    for before, step in reversed(list(zip(["", *steps], steps, strict=False))):
        whole = _WHOLE_STEP.fullmatch(step)
        if whole and not _GROUPING_STEP.search(before):
            return Value(whole[1] or whole[2], "URL path")
        if before.lower() in _PRODUCT_STEP and re.fullmatch(r"\d{4}", step):
            return Value(step, "URL path")
    in_slug = steps and (_END_OF_SLUG.search(steps[-1]) or _START_OF_SLUG.match(steps[-1]))
    return Value(in_slug[1], "URL path") if in_slug else None
