"""One HTML5 tree per page, shared by every source, and built only within the limits."""

from dataclasses import dataclass

import turbohtml

from workbench import limits
from workbench.urls import absolute_url

_TOO_DEEP = "/*" * (limits.HTML_DEPTH + 1)


@dataclass(frozen=True, slots=True)
class Document:
    html: str
    tree: turbohtml.Document
    url: str | None  # where it was fetched, else what it calls itself
    own_urls: list[str]  # its canonical link and `og:url`
    base_url: str | None
    language: str | None
    meta: dict[str, str]  # the first content of each `<meta>`, by lower-case property or name
    scripts: list[turbohtml.Element]


def parse_document(html: str, url: str | None) -> Document:
    limits.enforce(html.count("<"), limits.TAGS, "tags")
    tree = turbohtml.parse(html, allow_declarative_shadow_roots=False)
    _check_size(tree)
    meta: dict[str, str] = {}
    scripts = []
    canonical = base = None
    for element in tree.iter_elements(("meta", "link", "base", "script")):
        tag = element.tag
        if tag == "script":
            scripts.append(element)
        elif tag == "meta":
            if name := element.attr("property") or element.attr("name"):
                meta.setdefault(name.strip().lower(), element.attr("content") or "")
        elif tag == "base":
            base = base or element.attr("href")
        elif canonical is None and (element.attr("rel") or "").lower() == "canonical":
            canonical = element.attr("href")
    base = absolute_url(base, url) if base else None
    stated = (absolute_url(link, base or url) for link in (canonical, meta.get("og:url")) if link)
    own_urls = list(dict.fromkeys(link for link in stated if link.lower().startswith(("http://", "https://"))))
    language = tree.root.attr("lang") if tree.root else None
    return Document(html, tree, url or next(iter(own_urls), None), own_urls, base, language, meta, scripts)


def _check_size(tree: turbohtml.Document) -> None:
    count = tree.xpath("count(//*)")
    assert isinstance(count, float)
    limits.enforce(int(count), limits.ELEMENTS, "elements")
    level: list[turbohtml.Node | str] | float | bool | str = tree.xpath(_TOO_DEEP) if count > limits.HTML_DEPTH else []
    limits.enforce(limits.HTML_DEPTH + bool(level), limits.HTML_DEPTH, "levels of nested elements")
