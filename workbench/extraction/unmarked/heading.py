"""Which element names the page's subject."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from workbench.extraction.document import Document
from workbench.extraction.text import words as text_words
from workbench.extraction.unmarked.region import is_hidden, lineage, shown_text, tidy

_OTHER_HEADINGS = "h2, h3, h4, [itemprop=name], [class*=title i], [class*=name i], [id*=title i], [id*=name i]"
_BOILERPLATE = "nav, footer, title, a[href='/'], [class*=breadcrumb i], [id*=breadcrumb i]"
_MOST_CANDIDATES = 150
_LONGEST = 400
_ALIKE = 0.45


@dataclass(frozen=True, slots=True)
class Heading:
    element: Element
    text: str


def words_of(text: str) -> set[str]:
    return set(text_words(text))


def likeness(words: set[str], other: set[str]) -> float:
    """From 0 to 1. A title often adds the shop's name to the heading, so words missing from `other` cost more."""
    shared = len(words & other)
    return shared / (0.6 * len(words) + 0.4 * len(other)) if shared else 0.0


def page_title(document: Document) -> str:
    title = next(document.tree.iter_elements("title"), None)
    return tidy(title.text) if title else ""


def own_names(document: Document) -> list[str]:
    """What a page that has no heading calls its subject: a title up to the shop's name."""
    titles = (document.meta.get("og:title", ""), page_title(document))
    return [re.split(r" [|–—-] ", title)[0] for title in titles if title]


def find_heading(document: Document, names: list[str]) -> Heading | None:
    """The `h1` most like what the page calls itself, else another element that is, else the first `h1`."""
    site_name = words_of(document.meta.get("og:site_name", ""))
    titles = [words_of(name) for name in (*names, document.meta.get("og:title", ""), page_title(document))]
    titles = [title for title in titles if title and title != site_name]
    first_rank = _ranked(document.tree.iter_elements("h1"), titles, site_name)
    if first_rank and first_rank[0][0] >= _ALIKE:
        return first_rank[0][1]
    second_rank = _ranked(document.tree.select(_OTHER_HEADINGS), titles, site_name, at_least=_ALIKE)
    if second_rank and second_rank[0][0] >= (first_rank[0][0] + 0.3 if first_rank else _ALIKE):
        return second_rank[0][1]
    return first_rank[0][1] if first_rank else None


def _ranked(
    elements: Iterable[Element], titles: list[set[str]], site_name: set[str], at_least: float = 0.0
) -> list[tuple[float, Heading]]:
    ranked = []
    for element in islice(elements, _MOST_CANDIDATES):
        words = words_of(" ".join(islice(element.stripped_strings, 12)))
        score = max((likeness(words, title) for title in titles), default=0.0)
        if not words or words == site_name or score < at_least or element.closest(_BOILERPLATE):
            continue
        if any(map(is_hidden, lineage(element))):
            score -= 0.3
        if element.closest("a[href]") or element.select_one("a[href='/']"):
            score -= 0.2
        text = tidy(shown_text(element))
        if 0 < len(text) <= _LONGEST:
            ranked.append((score, Heading(element, text)))
    return sorted(ranked, key=lambda pair: -round(pair[0], 1))
