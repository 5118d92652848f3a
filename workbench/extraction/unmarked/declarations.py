"""What a page's software says that the page is. Each of these is wrong on some shop, so none decides alone."""

import re
from itertools import islice

from ahocorasick_rs import BytesAhoCorasick

from workbench.extraction.document import Document
from workbench.extraction.shop_words.names import KIND_OF_TEMPLATE
from workbench.extraction.subject.identity import address_of
from workbench.model.codes import PageKind
from workbench.model.product_urls import LISTING_PATH, PRODUCT_PATH, is_home, is_wall

_AROUND_NAME = re.compile(r"^(?:template|page|route|is)[-_]+(?:type[-_]+)?|[-_]*(?:template|page)$|[-_ ]")
_LISTING_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:Collection|SearchResults)Page"')
_SEARCH_STEP = re.compile(r"/(?:s|sch|such\w*|recherche|busca\w*|busqueda|ricerca|cerca|zoek\w*|szukaj|sok|arama)\b")
_OF_A_LISTING = re.compile(r"q|k|_nkw|query|keywords?|search_?(?:term|text|query)?|sort(?:_?by)?|order_?by")
_ERROR_PATH = re.compile(r"/(?:(?:errors?[-_]?)?404|(?:page[-_]?)?not[-_]?found|no-?route)(?:\.\w+)?$")
_KEYS = [BytesAhoCorasick([key]) for key in (b"ageType", b"age_type", b"agetype")]  # quicker apart than together
_PAGE_TYPE = re.compile(rb"""age_?[tT]ype\\?["']?\s?[:=]\s?\\?["']([\w -]{3,30})\\?["']""")


def declared_kinds(document: Document) -> list[PageKind]:
    """One kind at most from each of the theme, the page's type and its address."""
    return [kind for kind in (_by_theme(document), _by_type(document), _by_address(document)) if kind]


def kind_in_analytics(document: Document) -> PageKind | None:
    """The `pageType` that is reported to trackers. Dearer to find than the others."""
    places = sorted(start for key in _KEYS for start in document.places(key))
    statements = (_PAGE_TYPE.match(document.source, start) for start in places)
    return _only_kind([found[1].decode() for found in islice(filter(None, statements), 10)])


def _by_theme(document: Document) -> PageKind | None:
    frames = document.tree.select("body")[:1] + document.tree.select("main")[:1]
    names = (frame.attr(name) or "" for frame in frames for name in ("class", "id", "data-template"))
    return _only_kind(" ".join(names)[:2000].split())


def _only_kind(names: list[str]) -> PageKind | None:
    """
    >>> _only_kind(["dark", "template-collection"]), _only_kind(["search", "pdp"]), _only_kind(["has-search"])
    ('listing', 'product', None)
    """
    kinds = {KIND_OF_TEMPLATE.get(_AROUND_NAME.sub("", name.lower())) for name in names} - {None}
    return "product" if "product" in kinds else kinds.pop() if len(kinds) == 1 else None


def _by_type(document: Document) -> PageKind | None:
    is_group = document.meta.get("og:type", "").lower() == "product.group"
    return "listing" if is_group or has_type(document, _LISTING_TYPE) else None


def has_type(document: Document, pattern: re.Pattern[str]) -> bool:
    """Whether any JSON-LD block names such a type."""
    return any(pattern.search(script.text) for script in document.tree.select("script[type*='ld+json' i]"))


def _by_address(document: Document) -> PageKind | None:
    """The canonical link goes first, since another page may have been served under a product's URL."""
    for url in filter(None, (*document.own_urls[:1], document.url)):
        address = address_of(url)
        if is_home(url):
            return "home"
        if is_wall(url):
            return "wall"
        if PRODUCT_PATH.search(address.path):
            return "product"
        if _ERROR_PATH.search(address.path):
            return "not_found"
        is_search = _SEARCH_STEP.search(address.path) and any(_OF_A_LISTING.fullmatch(key) for key, _ in address.query)
        if is_search or LISTING_PATH.search(address.path):
            return "listing"
    return None
