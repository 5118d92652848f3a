"""The page's running text: the product's description, and the main text for a language model."""

import re

from turbohtml import Element

from workbench.extraction.document import Document
from workbench.extraction.hints import hints_of, words_in
from workbench.extraction.shop_words import word_set
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.headings import find_heading, own_names
from workbench.extraction.unmarked.neighbours import Neighbours
from workbench.extraction.unmarked.region import Region, region_around, shown_text, tidy

# Only names that leave no doubt: a bare `description` is as often a seller's or a promotion's.
_DESCRIPTIONS = (
    "#tab-description, #product-description, #productDescription, .product-description, .product__description, "
    ".product-single__description, .productView-description .productView-description-tabContent, "
    ".product.attribute.description, .woocommerce-product-details__short-description"
)
_PERSONAL_WORDS = word_set("""
    review reviews comment comments seller author testimonial testimonials question questions contact avis
""")
_CONTACT = re.compile(
    r"[\w.+-]{1,64}@[\w-]+\.[a-z]{2}|(?<![\w.,-])(?:\+\d{1,3}|\(?0\d{1,4}\)?|\(?\d{3}\)?)(?:[ .-]?\d){7,11}\b"
)
_SHORTEST_DESCRIPTION = 40
_LONGEST_DESCRIPTION = 10_000
_MAIN_TEXT_LENGTH = 6000


def find_description(region: Region) -> tuple[Element, str] | None:
    """The fullest element that the theme calls the product's description, if it holds nothing else."""
    found = []
    holders = dict.fromkeys([element for text, element in region.pieces if len(text) > 40])
    prose = [element.closest(_DESCRIPTIONS) for element in holders]
    for element in dict.fromkeys(filter(None, prose)):
        if element in region.around_anchor or element.select_one(
            "form, button, h1, [class*=price i], [class*=review i]"
        ):
            continue
        branch = region.branch(element)
        if any(
            _is_personal(box)
            or "foreign" in hints_of(box)
            or box.matches("a, li, article, [class*=miniature], [class*=card]")
            for box in branch
        ):
            continue
        lines = [line for line in map(tidy, shown_text(element, budget=600).split("\n")) if line]
        has_title = len(lines) > 1 and len(lines[0]) < 25 and element.select_one(":scope > h2:first-child")
        text = " ".join(lines[1:] if has_title else lines)
        if _SHORTEST_DESCRIPTION <= len(text) <= _LONGEST_DESCRIPTION and not _CONTACT.search(text):
            found.append((element, text))
    return max(found, key=lambda pair: len(pair[1]), default=None)


def main_text(document: Document) -> str:
    """The lines around the main heading, without menus, other products, reviews or contact details."""
    heading = find_heading(document, own_names(document))
    anchor = heading.element if heading else document.content
    if anchor is None:
        return ""
    region = region_around(anchor, 40 if heading else 0, 1000, longest=_MAIN_TEXT_LENGTH)
    neighbours = Neighbours(region, find_amounts(region))
    lines = [
        tidy(text)
        for _, offset, text in region.lines(8, 300)
        if text
        and not neighbours.is_foreign(offset)
        and not _CONTACT.search(text)
        and not any(map(_is_personal, region.branch(region.element_at(offset))))
    ]
    return "\n".join(filter(None, lines))[:_MAIN_TEXT_LENGTH]


def _is_personal(element: Element) -> bool:
    return not _PERSONAL_WORDS.isdisjoint(words_in(f"{element.attr('class') or ''} {element.attr('id') or ''}"))
