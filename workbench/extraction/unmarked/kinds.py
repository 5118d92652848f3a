"""What kind of page this is."""

import re
from urllib.parse import urlsplit

from workbench.codes import PageKind
from workbench.evidence import Reading
from workbench.extraction.document import Document
from workbench.extraction.unmarked.heading import page_title
from workbench.extraction.unmarked.region import shown_text
from workbench.extraction.unmarked.showcase import Showcase
from workbench.extraction.unmarked.stock import SOLD_OUT
from workbench.extraction.unmarked.vocabulary import fold
from workbench.extraction.unmarked.vocabulary.pages import BLOCKED, NOT_FOUND

_BARE_404 = re.compile(r"(?:^|[|–:-] )(?:oops\W+)?404(?:$| ?[|–:!.-])")
_CHALLENGE = (
    "#challenge-form, #challenge-running, #challenge-error-text, #px-captcha, form[action*=captcha i], "
    "iframe[src*=captcha-delivery], iframe[src*=_Incapsula_], script[src*=captcha-delivery]"
)
_SHORT_PAGE = 1500  # characters of text
_ARTICLE_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting)"')
_ARTICLE_PATH = re.compile(r"/(?:blogs?|news|magazine?|journal|stories|20\d\d/\d\d)/.")
_LISTING_CARDS = 3


def page_kind(document: Document, showcase: Showcase | None, markup: list[Reading], has_state: bool) -> PageKind:
    sells = bool(showcase and showcase.price and showcase.buttons)
    if not sells and not (showcase and showcase.price and showcase.price.line <= 3):
        if refusal := refusal_kind(document, showcase.heading.text if showcase else ""):
            return refusal
    subjects = [reading for reading in markup if reading.verdict in ("subject", "ambiguous")]
    if any(reading.source != "opengraph" or reading.offers for reading in subjects):
        return "product"
    if any(reading.verdict == "listing" for reading in markup) and not (sells and showcase and showcase.is_plain):
        return "listing"
    declared = document.meta.get("og:type", "").lower()
    if has_state and not (showcase and showcase.cards >= _LISTING_CARDS):
        return "product"
    if showcase is None:
        return "article" if _is_article(document, declared) else "other"
    return "product" if sells and showcase.is_plain else _kind_by_layout(document, showcase, declared)


def _kind_by_layout(document: Document, showcase: Showcase, declared: str) -> PageKind:
    says_product = "product" in declared and "group" not in declared
    has_sku = "sku" in showcase.labelled
    is_sold_out = bool(showcase.stock and showcase.stock.availability in SOLD_OUT and showcase.stock.line <= 12)
    if not has_sku and not says_product and _is_article(document, declared) and not showcase.is_plain:
        return "article"
    is_offered = bool(showcase.buttons) or bool(showcase.stock and showcase.stock.is_named)
    if showcase.cards >= _LISTING_CARDS and not (has_sku or is_sold_out or is_offered or showcase.is_plain):
        return "listing"
    if showcase.price or says_product or has_sku or is_sold_out:
        return "product"
    return "product" if showcase.buttons and showcase.stock else "other"


def refusal_kind(document: Document, heading: str) -> PageKind | None:
    """`not_found` or `blocked`, for a page that says so whatever its HTTP status."""
    titles = [fold(text) for text in (heading, page_title(document)) if 0 < len(text) < 120]
    if any(NOT_FOUND.search(title) or _BARE_404.search(title) for title in titles):
        return "not_found"
    body = next(document.tree.iter_elements("body"), None)
    if body is None or len(text := shown_text(body)) > _SHORT_PAGE or body.select_one("nav a ~ a, nav li ~ li"):
        return None
    if any(BLOCKED.search(each) for each in (*titles, fold(text[:400]))) or body.select_one(_CHALLENGE):
        return "blocked"
    return "not_found" if not heading and NOT_FOUND.search(fold(text[:300])) else None


def _is_article(document: Document, declared: str) -> bool:
    if declared == "article" or "article:published_time" in document.meta:
        return True
    if document.url and "//[" not in document.url and _ARTICLE_PATH.search(urlsplit(document.url).path):
        return True
    blocks = (script.text for script in document.scripts if "ld+json" in (script.attr("type") or ""))
    return any(map(_ARTICLE_TYPE.search, blocks)) or bool(
        document.tree.select_one("[itemtype$=Article], [itemtype$=BlogPosting], article:has(h1) time")
    )
