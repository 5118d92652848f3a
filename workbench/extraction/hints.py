"""What an element's names and links say that it is."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from operator import add

from turbohtml import Element, Node

from workbench.extraction.shop_words.names import HINT_OF_WORD, PRICE_STEMS, Hint

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PRICE_STEM = re.compile("|".join(PRICE_STEMS))
# Names that do not say what the element is: a state's utility class, a font size, a category or a feature that it has.
_INCIDENTAL = re.compile(
    r"[:\[]|(?:font|text)-size|size-(?:mini|small|base|medium|large|extra|x?[sl]|sm|md|lg|full|\d)"
    r"|^(?:product_cat|product_tag|category|tag)-|(?:^|--)(?:has|no|with|without)-"
)
TEST_ATTRIBUTES = ("data-testid", "data-test", "data-test-id", "data-qa", "data-qa-qualifier", "data-hook", "data-cy")
TESTED = ", ".join(f"[{name}]" for name in TEST_ATTRIBUTES)
PAGE_LINK = "a[href]:not([href^='#'], [href^=javascript i], [href=''], [href*=cart i], [href*='variant='])"
_NO_HINTS: frozenset[Hint] = frozenset()


def words_in(name: str) -> list[str]:
    """
    >>> words_in("ProductPrice_was__3xk")
    ['product', 'price', 'was', 'xk']
    """
    return " ".join(_WORD.findall(name)).lower().split()


@lru_cache(maxsize=8192)
def _hints_in(name: str) -> frozenset[Hint]:
    words = [word.lower() for word in _WORD.findall(name) if len(word) > 1]  # a generated dUTOlD is no "old"
    hints = list(filter(None, map(HINT_OF_WORD.get, (*words, *map(add, words, words[1:])))))
    if _PRICE_STEM.search(name.lower()):
        hints.append("price")
    return frozenset(hints) if hints and not _INCIDENTAL.search(name) else _NO_HINTS


@lru_cache(maxsize=4096)
def _hints_in_all(names: str) -> frozenset[Hint]:
    return _NO_HINTS.union(*map(_hints_in, names.split()))


def hints_of(element: Element) -> frozenset[Hint]:
    names = f"{element.attr('class') or ''} {element.attr('id') or ''}"
    if element.matches(TESTED):
        names = " ".join([names, *(element.attr(name) or "" for name in TEST_ATTRIBUTES)])
    return _hints_in_all(names[:400])


def lineage(element: Element) -> Iterator[Element]:
    """The element, then its ancestors."""
    node: Node | None = element
    while isinstance(node, Element):
        yield node
        node = node.parent


def named_as(hint: Hint, element: Element, levels: int = 3) -> bool:
    """Whether the element or one of its nearest ancestors has the hint."""
    return any(hint in hints_of(member) for member in islice(lineage(element), levels))


def card_link(box: Element) -> Element | None:
    """With no twin to go by, a box is another product's card if its picture and its heading lead to one page."""
    pictures = box.find_all("img", limit=3)
    links = {link.attr("href") for picture in pictures if (link := picture.closest(PAGE_LINK))}
    if not links or len(pictures) > 2 or (heading := box.select_one("h1, h2, h3, h4")) is None or heading.tag == "h1":
        return None
    link = heading.closest(PAGE_LINK) or heading.select_one(PAGE_LINK)
    return link if link is not None and link.attr("href") in links else None
