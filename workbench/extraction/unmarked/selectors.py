"""Selectors that are likely to hold on a shop's other pages, and after its markup is gone."""

import re
from functools import lru_cache
from itertools import chain, islice

from turbohtml import Element

from workbench.extraction.hints import TEST_ATTRIBUTES, TESTED, words_in
from workbench.extraction.shop_words.names import UNSTABLE_WORDS

_TAG = re.compile(r"[a-z][a-z0-9-]*")
_WORDS_ONLY = re.compile(r"[A-Za-z][A-Za-z_-]{2,60}")
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|ng|emotion)-|[A-Z]{2}[a-z]|[a-z][A-Z]{2}|[A-Z][a-z]?[A-Z]|[^aeiouyAEIOUY_-]{6}"
)
# A CSS module keeps its author's name in front of a hash that changes with each release.
_CSS_MODULE = re.compile(r"(?<!\S)[A-Za-z][A-Za-z-]+_[A-Za-z-]+__(?=[\w-]{5}(?!\S))")
_UTILITY = re.compile(r"(?:[mp][trblxy]?|[wh]|d|text|bg|border|items|justify|gap|leading|tracking|align|rounded)-")
_MEANINGFUL = re.compile(
    r"product|price|pdp|detail|summary|main|buy|offer|stock|avail|sku|title|name|info", re.IGNORECASE
)
_MOST_CLASSES = 2
_MOST_COMPARED = 6
_SCOPE_LEVELS = 7


@lru_cache(maxsize=8192)
def is_stable(name: str) -> bool:
    """Whether a class or an id reads as a person's name for a part of the page.

    >>> list(filter(is_stable, ["product-price", "css-xkqzrt", "price-8812", "is-active", "bXeQr", "mt-auto"]))
    ['product-price']
    """
    if not _WORDS_ONLY.fullmatch(name) or _GENERATED.search(name) or _UTILITY.match(name):
        return False
    return UNSTABLE_WORDS.isdisjoint(words_in(name))


def _names(element: Element) -> list[str]:
    """Microdata attributes are left out: they vanish with the markup, just when a selector is needed."""
    names = [f"#{name}"] if (name := element.attr("id")) and is_stable(name) else []
    if element.matches(TESTED):
        names += [f'[{key}="{name}"]' for key in TEST_ATTRIBUTES if (name := element.attr(key)) and is_stable(name)]
    return names + _class_names((element.attr("class") or "")[:400])


@lru_cache(maxsize=4096)
def _class_names(classes: str) -> list[str]:
    stable = sorted(filter(is_stable, classes.split()), key=lambda name: not _MEANINGFUL.search(name))
    modules = [f'[class*="{match[0]}"]' for match in _CSS_MODULE.finditer(classes)]
    return [*(f".{name}" for name in stable), *modules][:_MOST_CLASSES]


def _scopes(element: Element) -> list[str]:
    """The nearest ancestor with a name, and the nearest beyond it whose name speaks of the product."""
    named = (
        (box.tag, names[0])
        for box in islice(element.ancestors, _SCOPE_LEVELS)
        if isinstance(box, Element) and (names := _names(box)) and _TAG.fullmatch(box.tag)
    )
    scopes = next(named, None), next((scope for scope in named if _MEANINGFUL.search(scope[1])), None)
    return ["".join(scope) for scope in scopes if scope]


def robust_selectors(element: Element) -> list[str]:
    """CSS selectors, best first, whose every match on the page reads as this element does.

    None has a generated name, a position or a product's own id.

    >>> import turbohtml
    >>> page = turbohtml.parse('<div class="buy-box"><b class="css-1x9 price">5</b></div><b class="price">9</b>')
    >>> robust_selectors(page.select_one("b"))
    ['div.buy-box b.price']
    """
    tag = element.tag
    if not _TAG.fullmatch(tag):
        return []
    *_, root = element, *element.ancestors
    # The document keeps an index of tags, so a selector that names one is found without a pass over the page.
    steps = [tag + name for name in _names(element)] + [tag] * (tag == "h1" or "-" in tag)
    rivals = {step: _rivals(element, root.select(step)) for step in steps}
    selectors = [step for step in steps if not rivals[step]]
    if selectors and (tag == "h1" or "#" in selectors[0]):  # these will be as unique on other pages
        return selectors
    step = steps[0] if steps else tag
    for scope in _scopes(element):
        if steps:
            is_unique = not any(other.matches(f"{scope} {step}") for other in rivals[step])
        else:
            boxes = root.select(scope)
            inside = dict.fromkeys(chain.from_iterable(box.iter_elements(tag) for box in boxes[:_MOST_COMPARED]))
            is_unique = len(boxes) <= _MOST_COMPARED and not _rivals(element, list(inside))
        selectors += [f"{scope} {step}"] * is_unique
    if element.matches("h1 + *") and not _rivals(element, root.select(f"h1 + {step}")):
        selectors.append(f"h1 + {step}")
    return selectors


def _rivals(element: Element, matches: list[Element]) -> list[Element]:
    if len(matches) > _MOST_COMPARED:
        return [match for match in matches if match != element]
    text = element.text.split() if len(matches) > 1 else None
    return [match for match in matches if match != element and match.text.split() != text]


def path_to(element: Element) -> str:
    """A short pointer for a person: the element's name in CSS, and its line."""
    name = element.attr("id")
    classes = (element.attr("class") or "").split()
    suffix = f"#{name}" if name else f".{classes[0]}" if classes else ""
    return f"{element.tag[:30]}{suffix[:60]} at line {element.source_line}"
