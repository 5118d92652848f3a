"""The three steps that the rest of the package calls: `gather`, `resolve` and `reread`."""

from collections import Counter
from typing import Any

from msgspec.structs import replace
from w3lib.encoding import html_to_unicode

from workbench.errors import OverLimit
from workbench.extraction import shopify
from workbench.extraction.document import Document, parse_document, platform_of
from workbench.extraction.llm import Model, ask_model
from workbench.extraction.markup.blocks import ParsedBlock, as_list, jsonld_block, jsonld_blocks
from workbench.extraction.markup.microdata import microdata_blocks
from workbench.extraction.markup.opengraph import opengraph_blocks
from workbench.extraction.markup.rdfa import rdfa_blocks
from workbench.extraction.masks import mask_description, scrubbed, storable, without_contacts
from workbench.extraction.merge.resolve import resolve
from workbench.extraction.merge.verdict import is_moved
from workbench.extraction.subject import read_markup
from workbench.extraction.unmarked import read_unmarked
from workbench.extraction.values import clean, without_surrogates
from workbench.model import limits
from workbench.model.evidence import Evidence, Reading
from workbench.model.page import MARKUP_ONLY, Page
from workbench.model.urls import host_of, is_web_url
from workbench.settings import Settings, Site

__all__ = ["decoded", "gather", "reread", "resolve"]


def decoded(page: Page) -> str:
    return html_to_unicode(page.content_type, page.body)[1]


def gather(page: Page, settings: Settings, model: Model | None = None) -> list[Evidence]:
    """The page's evidence: one, except that Shopify's `/products.json` gives one for each product."""
    return list(map(scrubbed, _gathered(page, settings, model)))


def _gathered(page: Page, settings: Settings, model: Model | None) -> list[Evidence]:
    site = settings.site(host_of(page.url))
    blank = Evidence(page.url, page.fetched_at, site.entity, page.final_url, http_status=page.status)
    if page.status and page.status >= 400:
        return [replace(blank, failure=f"HTTP {page.status}")]
    if page.failure or not page.body or page.body.isspace():
        return [replace(blank, failure=page.failure or "the page is empty")]
    try:
        encoding, text = _text_within_limits(page)
        if page.content_type == MARKUP_ONLY:
            return [_from_blocks(text, blank, site.at(page.url))]
        if _is_json(text):
            return _from_json(text, blank, settings)
        document = parse_document(text, page.served_url, page.body if encoding == "utf-8" else None)
        return [_from_html(document, blank, settings, model)]
    except OverLimit as limit:
        return [replace(blank, failure=str(limit))]


def reread(evidence: Evidence, site: Site) -> Evidence:
    """The evidence with its markup read again from its blocks, under today's code and settings."""
    if not evidence.blocks:
        return evidence
    try:
        return _with_markup(evidence, [ParsedBlock.from_stored(block) for block in evidence.blocks], site)
    except OverLimit as limit:
        return replace(evidence, failure=str(limit))


def _text_within_limits(page: Page) -> tuple[str, str]:
    """What would cost the parser gigabytes is refused before it starts."""
    limits.enforce(len(page.body), limits.PAGE_BYTES, "bytes")
    encoding, text = html_to_unicode(page.content_type, page.body)
    if len(page.body) > limits.UNCOUNTED_BYTES:
        limits.enforce(page.body.count(b"<"), limits.TAGS, "tags")
        limits.enforce(text.count("\0") if b"\0" in page.body else 0, limits.TAGS, "NUL characters")
    return encoding, text


def _is_json(text: str) -> bool:
    start = text[:2000].lstrip()
    return start.startswith(("{", "[")) and (text.rstrip().endswith(("}", "]")) or "<" not in start)


def _with_markup(evidence: Evidence, blocks: list[ParsedBlock], site: Site) -> Evidence:
    return read_markup(storable(blocks, site, evidence.base_url or evidence.served_url), evidence, site)


def _from_html(document: Document, blank: Evidence, settings: Settings, model: Model | None) -> Evidence:
    url = blank.url or document.url
    site = settings.site(host_of(url)).at(url)
    shown = [element.text for element in document.tree.select("h1")[:3]]
    evidence = replace(
        blank,
        url=url,
        own_urls=document.own_urls,
        base_url=document.base_url,
        language=document.language,
        headings=_as_headings([*shown, document.meta.get("og:title", ""), document.title]),
        platform=platform_of(document),
        shopify_key=shopify.shopify_key(document.url, url),
    )
    blocks = jsonld_blocks(document) + microdata_blocks(document) + rdfa_blocks(document) + opengraph_blocks(document)
    evidence.recommended = [block.pointer for block in blocks if block.is_recommended]
    evidence.invalid_types = sorted({name for block in blocks for name in block.named_types})
    evidence = _with_markup(evidence, blocks, site)
    if evidence.gated:
        return evidence
    if site.entity == "Person" and not site.keep_personal_data:  # the heading would be the name
        return replace(
            evidence, headings=[], readings=[each for each in evidence.readings if each.source != "opengraph"]
        )
    evidence.display, unmarked = read_unmarked(document, site, evidence.readings)
    evidence.readings += [_masked(reading, site) for reading in unmarked]
    if model and site.collect and site.sells_products and _needs_model(evidence, site):
        evidence.readings += ask_model(model, url, document, evidence.display)
    return evidence


def _as_headings(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (without_contacts(clean(text[:1000]))[:300] for text in texts))))


def _masked(reading: Reading, site: Site) -> Reading:
    if not site.keep_personal_data:
        mask_description(reading)
    return reading


def _needs_model(evidence: Evidence, site: Site) -> bool:
    outcome = resolve(evidence, site)
    kind = outcome.facts.page_kind if is_moved(evidence) or outcome.facts.page_kind != "home" else evidence.display.kind
    is_unrecognised = outcome.summary.status == "no_product" and (
        kind == "other" or (kind == "wall" and not evidence.final_url)
    )
    return is_unrecognised or (outcome.summary.status == "ok" and outcome.summary.price is None)


def _from_blocks(text: str, blank: Evidence, site: Site) -> Evidence:
    """Markup that was kept without its page, of which only OpenGraph's tags still tell."""
    limits.enforce(text.count(","), limits.JSON_VALUES, "JSON values")
    counts: Counter[str] = Counter()
    blocks = []
    for syntax, data in jsonld_block(text, 1, 1).data:
        counts[syntax] += 1
        blocks.append(ParsedBlock(syntax, counts[syntax], None, data))
    tags: dict[str, Any] = next((block.data for block in blocks if block.syntax == "opengraph"), {})
    evidence = replace(
        blank,
        own_urls=list(filter(is_web_url, as_list(tags.get("og:url", []))[:1])),
        headings=_as_headings(as_list(tags.get("og:title", []))[:1]),
        shopify_key=shopify.shopify_key(blank.served_url, blank.url),
    )
    return _with_markup(evidence, blocks, site)


def _from_json(text: str, blank: Evidence, settings: Settings) -> list[Evidence]:
    limits.enforce(text.count(","), limits.JSON_VALUES, "JSON values")
    block = jsonld_block(text, 1, 1)
    products = shopify.products_in(block.data)
    if products:
        return [_from_shopify(path, product, blank, settings) for path, product in products]
    url = blank.url or _own_url(block.data)
    return [_with_markup(replace(blank, url=url), [block], settings.site(host_of(url)))]


def _own_url(data: Any) -> str | None:
    """A bare JSON-LD file has no canonical link, but one entity alone at its top can say where it is from."""
    tops = as_list(data.get("@graph", data) if isinstance(data, dict) else data)
    url = tops[0].get("url") if len(tops) == 1 and isinstance(tops[0], dict) else None
    return without_surrogates(url) if isinstance(url, str) and is_web_url(url) else None


def _from_shopify(path: str, product: dict[str, Any], blank: Evidence, settings: Settings) -> Evidence:
    url = shopify.page_url(blank.url, product)
    site = settings.site(host_of(url))
    pointer = f"shopify.{path}".rstrip(".")
    reading = shopify.read_product(product, url=blank.served_url, source="shopify", pointer=pointer, currency=None)
    return replace(
        blank,
        url=url,
        final_url=blank.final_url and shopify.page_url(blank.final_url, product),
        platform="Shopify",
        shopify_key=shopify.shopify_key(url),
        is_shopify_response=True,
        shape=["shopify:product"],
        readings=[_masked(reading, site)] if reading and site.sells_products else [],
    )
