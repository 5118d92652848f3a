"""One HTML5 tree per page, shared by every source, and built only within the limits."""

from itertools import islice

import turbohtml
from ahocorasick_rs import BytesAhoCorasick

from workbench.model import limits
from workbench.model.product_urls import META_NAMES
from workbench.model.url_secrets import without_secrets
from workbench.model.urls import absolute_url, is_web_url

_STRIDE = 250  # divides the limit on elements
_MARKED = "[itemprop], [itemscope], [itemtype], [typeof], [data-product-sku], [data-sku]"
_MOST_SEARCHED = 8 * 1024 * 1024  # every place of a word is listed at once

_GENERATORS = ("WooCommerce", "PrestaShop", "Magento", "Shopware", "OpenCart", "Wix", "Odoo", "nopCommerce", "Drupal")
_SCRIPT_MARKS = {  # in the address or the type of a script
    "/cdn/shopifycloud/": "Shopify",
    "/plugins/woocommerce": "WooCommerce",
    "/static/version": "Magento",
    "/js/mage/": "Magento",
    "x-magento-": "Magento",
    "bigcommerce.com/s-": "BigCommerce",
    "/on/demandware.": "Salesforce Commerce Cloud",
    "/modules/ps_": "PrestaShop",
    "catalog/view/javascript/": "OpenCart",
    "/storefront/js/": "Shopware",
    "squarespace.com/": "Squarespace",
    "/_next/static/": "Next.js",
    "/_nuxt/": "Nuxt",
}


class Document:
    def __init__(self, tree: turbohtml.Document, source: bytes, url: str | None) -> None:
        self.tree = tree
        self.source = source  # in UTF-8, which can be searched ten times as fast as text
        self.language = tree.root.attr("lang") if tree.root else None
        self.scripts = tree.select("script")
        self.marked = tree.select(_MARKED)  # with attributes for machines, found in one pass for all their readers
        named = ((element.attr("property") or element.attr("name"), element) for element in tree.select("meta"))
        self.metas = [(name.strip().lower(), element) for name, element in named if name]
        self.meta = {name: element.attr("content") or "" for name, element in reversed(self.metas)}  # the first counts
        self.base_url = absolute_url(written, url) if (written := _address(tree, "base[href]")) else None
        links = _address(tree, "link[rel~=canonical i][href]"), self.meta.get("og:url")
        stated = (absolute_url(link, self.base_url or url) for link in links if link)
        self.own_urls = list(dict.fromkeys(map(without_secrets, filter(is_web_url, stated))))
        self.url = url or next(iter(self.own_urls), None)  # where it was served, else what it calls itself

    def places(self, words: BytesAhoCorasick) -> list[int]:
        """Where the words stand in the source. For one word this is ten times as fast as `bytes.find`."""
        return [start for _, start, _ in words.find_matches_as_indexes(self.source[:_MOST_SEARCHED])]

    def marked_with(self, selector: str) -> list[turbohtml.Element]:
        return [element for element in self.marked if element.matches(selector)]

    @property
    def title(self) -> str:
        element = self.tree.find("title")
        return element.text if element else ""

    @property
    def content(self) -> turbohtml.Element | None:
        return self.tree.select_one("main") or self.tree.select_one("body")


def parse_document(html: str, url: str | None, utf8: bytes | None = None) -> Document:
    """`utf8` is the same page in that encoding, where the caller has it."""
    tree = turbohtml.parse(html, allow_declarative_shadow_roots=False)
    _check_size(tree)
    _show_shadow_roots(tree)
    return Document(tree, utf8 or html.encode(errors="replace"), url)


def is_json_ld(script: turbohtml.Element) -> bool:
    return (script.attr("type") or "").partition(";")[0].strip().lower() == "application/ld+json"


def platform_of(document: Document) -> str | None:
    """The software behind a shop, by the marks that it leaves in a page."""
    if is_shopify(document):
        return "Shopify"
    generator = document.meta.get("generator", "").lower()
    if named := next((name for name in _GENERATORS if name.lower() in generator), None):
        return named
    marks = " ".join([script.attr("src") or script.attr("type") or "" for script in document.scripts])
    return next((name for mark, name in _SCRIPT_MARKS.items() if mark in marks), None)


def is_shopify(document: Document) -> bool:
    return any(name in document.meta for name in META_NAMES)


def _address(tree: turbohtml.Document, selector: str) -> str | None:
    found = tree.select(selector)  # which uses the index of tags, where `select_one` walks the page
    return found[0].attr("href") if found else None


def _show_shadow_roots(tree: turbohtml.Document) -> None:
    """A browser shows a declarative shadow root without any script, with its host's children in its slots."""
    templates = reversed(tree.select("template:is([shadowrootmode], [shadowroot])"))
    for host, template in {template.parent: template for template in templates}.items():  # only a host's first counts
        content = next(iter(template.children), None)
        if not isinstance(host, turbohtml.Element) or content is None:
            continue
        assigned: dict[str, list[turbohtml.Node]] = {}
        for child in host.children:
            if isinstance(child, turbohtml.Element) and child != template:
                assigned.setdefault(child.attr("slot") or "", []).append(child)
            elif isinstance(child, turbohtml.Text) and child.data.strip():
                assigned.setdefault("", []).append(child)
        for slot in content.select("slot"):
            if nodes := assigned.pop(slot.attr("name") or "", None):
                slot.replace_with(*nodes)
        template.replace_with(*content.children)


def _check_size(tree: turbohtml.Document) -> None:
    """No page is too small for this: the parser reopens formatting tags, so a few KB can pass either limit.

    One walk serves both. An element lies at most one level below the one before it, so a sample shows any deep part.
    """
    sample = list(islice(tree.iter_elements(), 0, limits.ELEMENTS + 1, _STRIDE))
    if len(sample) > limits.ELEMENTS // _STRIDE:
        raise limits.past(limits.ELEMENTS, "elements")
    if any(len(list(element.ancestors)) > limits.HTML_DEPTH - _STRIDE for element in sample) and _is_too_deep(tree):
        raise limits.past(limits.HTML_DEPTH, "levels of nested elements")


def _is_too_deep(tree: turbohtml.Document) -> bool:
    """XPath would not look inside a template, whose content is a level too, as it is for the parser."""
    depths: dict[turbohtml.Node | None, int] = {}
    for node in tree.descendants:
        depths[node] = depths.get(node.parent, 0) + 1
        if depths[node] > limits.HTML_DEPTH and isinstance(node, turbohtml.Element):
            return True
    return False
