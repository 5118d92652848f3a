"""Which element names the page's subject."""

import re
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from workbench.extraction.document import Document
from workbench.extraction.text import words as text_words
from workbench.extraction.unmarked.hints import hints_of
from workbench.extraction.unmarked.region import SEAM, is_in_hidden, shown_text, tidy

_OTHER_HEADINGS = ":is(h2, h3, h4, [itemprop=name], [class*=title i], [class*=name i], [id*=title i], [id*=name i]):not(a, a *, nav *)"
_LINKED = ":has(> a[href]:only-child)"  # the name of a product that has a page of its own
_BEFORE_SHOP_NAME = re.compile(r" [|–—-] ")
_BOILERPLATE = "nav, footer, title, a[href='/'], [class*=breadcrumb i], [id*=breadcrumb i]"
_MOST_CANDIDATES = 250
_LONGEST = 400
_ALIKE = 0.45
_CLEARLY = 0.1  # by how much a later heading must beat an earlier one


@dataclass(frozen=True, slots=True)
class Heading:
    element: Element
    text: str
    whole_text: str

    @property
    def is_product_title(self) -> bool:
        """Whether the theme names it so."""
        return any("product_title" in hints_of(part) for part in (self.element, *self.element.select("span")[:3]))


def words_of(text: str) -> set[str]:
    return set(text_words(text))


def likeness(words: set[str], other: set[str]) -> float:
    """From 0 to 1. A title often adds the shop's name to the heading, so words missing from `other` cost more."""
    shared = len(words & other)
    return shared / len(words) * shared / (0.6 * len(words) + 0.4 * len(other)) if shared else 0.0


def page_title(document: Document) -> str:
    title = document.tree.select_one("title")
    return tidy(title.text) if title else ""


def own_names(document: Document) -> list[str]:
    """What the page calls itself, first without the shop's name and then whole."""
    titles = [title for title in (document.meta.get("og:title"), page_title(document)) if title]
    return [_BEFORE_SHOP_NAME.split(title, 1)[0] for title in titles] + titles


def find_heading(document: Document, names: list[str]) -> Heading | None:
    """The `h1` most like one of the names, else another element that is, else the first `h1`."""
    site_name = words_of(document.meta.get("og:site_name", ""))
    titles = [title for title in map(words_of, dict.fromkeys(names)) if title and title != site_name]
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
    return Heading(element, next(exact, None) or tidy(shown), tidy(shown))


def _likeliest(elements: list[Element], titles: list[set[str]], site_name: set[str]) -> tuple[float, Element | None]:
    best: tuple[float, Element | None] = (-1.0, None)
    for element in elements[:_MOST_CANDIDATES]:
        words = words_of(" ".join(islice(element.stripped_strings, 12)))
        score = max((likeness(words, title) for title in titles), default=0.0)
        if not words or words == site_name or score < best[0] + _CLEARLY or element.closest(_BOILERPLATE):
            continue
        score -= 0.3 * is_in_hidden(element)
        score -= 0.2 * bool(element.closest("a[href]") or element.select_one("a[href='/']"))
        if score >= best[0] + _CLEARLY and 0 < len(tidy(shown_text(element))) <= _LONGEST:
            best = score, element
            if score > 1 - _CLEARLY:
                break
    return best
