"""Which element names the page's subject."""

import re
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from workbench.extraction.document import Document
from workbench.extraction.text import words as text_words
from workbench.extraction.unmarked.region import SEAM, is_hidden, lineage, shown_text, tidy

_OTHER_HEADINGS = "h2, h3, h4, [itemprop=name], [class*=title i], [class*=name i], [id*=title i], [id*=name i]"
_LINKED = "a[href] *, a[href], :has(> a[href]:only-child)"  # the name of a product that has a page of its own
_BOILERPLATE = "nav, footer, title, a[href='/'], [class*=breadcrumb i], [id*=breadcrumb i]"
_MOST_CANDIDATES = 150
_LONGEST = 400
_ALIKE = 0.45
_CLEARLY = 0.1  # by how much a later heading must beat an earlier one


@dataclass(frozen=True, slots=True)
class Heading:
    element: Element
    text: str


def words_of(text: str) -> set[str]:
    return set(text_words(text))


def likeness(words: set[str], other: set[str]) -> float:
    """From 0 to 1. A title often adds the shop's name to the heading, so words missing from `other` cost more."""
    shared = len(words & other)
    return shared / len(words) * shared / (0.6 * len(words) + 0.4 * len(other)) if shared else 0.0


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
    stated = [*names, *own_names(document), page_title(document)]
    titles = [title for title in map(words_of, dict.fromkeys(stated)) if title and title != site_name]
    score, element = _likeliest(document.tree.select("h1"), titles, site_name)
    if score < _ALIKE:
        other_score, other = _likeliest(document.tree.select(_OTHER_HEADINGS), titles, site_name)
        if other_score >= max(_ALIKE, score + 0.3) and other and not other.matches(_LINKED):
            element = other
    if element is None:
        return None
    shown = shown_text(element)
    # A heading may also hold a badge, a code or words for a screen reader.
    exact = (part for part in map(tidy, shown.split(SEAM)) if words_of(part) in titles)
    return Heading(element, next(exact, None) or tidy(shown.replace("\n", " ")))


def _likeliest(elements: list[Element], titles: list[set[str]], site_name: set[str]) -> tuple[float, Element | None]:
    best: tuple[float, Element | None] = (-1.0, None)
    for element in elements[:_MOST_CANDIDATES]:
        words = words_of(" ".join(islice(element.stripped_strings, 12)))
        score = max((likeness(words, title) for title in titles), default=0.0)
        if not words or words == site_name or score < best[0] + _CLEARLY or element.closest(_BOILERPLATE):
            continue
        score -= 0.3 * any(map(is_hidden, lineage(element)))
        score -= 0.2 * bool(element.closest("a[href]") or element.select_one("a[href='/']"))
        if score >= best[0] + _CLEARLY and 0 < len(tidy(shown_text(element))) <= _LONGEST:
            best = score, element
    return best
