"""Selectors that are likely to hold on a shop's other pages, and after its markup is gone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Node

from workbench.extraction.unmarked.hints import TEST_ATTRIBUTES, words_in
from workbench.extraction.unmarked.region import lineage, tidy
from workbench.extraction.unmarked.vocabulary.names import UNSTABLE_WORDS

_WORDS_ONLY = re.compile(r"[A-Za-z][A-Za-z_-]{2,60}")
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|ng|emotion)-|[A-Z]{2}[a-z]|[a-z][A-Z]{2}|[A-Z][a-z]?[A-Z]|[^aeiouyAEIOUY_-]{6}"
)
_UTILITY = re.compile(r"(?:[mp][trblxy]?|[wh]|d|text|bg|border|items|justify|gap|leading|tracking|align|rounded)-")
_MEANINGFUL = re.compile(
    r"product|price|pdp|detail|summary|main|buy|offer|stock|avail|sku|title|name|info", re.IGNORECASE
)
_MOST_CLASSES = 2
_MOST_SCOPES = 2
_SCOPE_LEVELS = 8


@dataclass(frozen=True, slots=True)
class Spot:
    """An element that might show a field, and the value that it shows."""

    field: str
    element: Element
    value: str


@lru_cache(maxsize=8192)
def is_stable(name: str) -> bool:
    """Whether a class or an id reads as a person's name for a part of the page.

    >>> [name for name in ("product-price", "css-xkqzrt", "price-8812", "is-active", "bXeQr", "mt-auto") if is_stable(name)]
    ['product-price']
    """
    if not _WORDS_ONLY.fullmatch(name) or _GENERATED.search(name) or _UTILITY.match(name):
        return False
    return UNSTABLE_WORDS.isdisjoint(words_in(name))


def _own_selectors(element: Element) -> list[str]:
    """Microdata attributes are left out: they vanish with the markup, just when a selector is needed."""
    selectors = [f"#{name}"] if (name := element.attr("id")) and is_stable(name) else []
    selectors += [f'[{key}="{name}"]' for key in TEST_ATTRIBUTES if (name := element.attr(key)) and is_stable(name)]
    classes = sorted(
        filter(is_stable, (element.attr("class") or "").split()), key=lambda name: not _MEANINGFUL.search(name)
    )
    return selectors + [f".{name}" for name in classes[:_MOST_CLASSES]]


def _candidates(element: Element) -> Iterator[tuple[str, str]]:
    """Each selector, after its last step."""
    own = _own_selectors(element)
    tag = element.tag if re.fullmatch("[a-z][a-z0-9-]*", element.tag) else "*"
    if tag == "h1" or "-" in tag:
        own.append(tag)
    yield from ((selector, selector) for selector in own)
    step = own[0] if own else tag
    if step.startswith("#"):
        return
    named = (names[0] for box in islice(lineage(element), 1, _SCOPE_LEVELS) if (names := _own_selectors(box)))
    scopes = list(named)
    for scope in dict.fromkeys([*scopes[:1], *filter(_MEANINGFUL.search, scopes)][: _MOST_SCOPES + 1]):
        yield step, f"{scope} {step}"
    previous = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
    if previous is not None and previous.tag == "h1":
        yield step, f"h1 + {step}"


def unambiguous_selectors(root: Node, spots: Iterable[Spot]) -> dict[str, dict[str, str]]:
    """Field, then selector, then value, for each selector whose every match on the page shows that value."""
    trials = [(spot, step, selector) for spot in spots for step, selector in _candidates(spot.element)]
    if not trials:
        return {}
    # One pass over the page serves them all.
    pool = root.select(", ".join(dict.fromkeys(step if step[0] in "#.[" else whole for _, step, whole in trials)))
    found: dict[str, dict[str, str]] = {}
    for spot, _, selector in trials:
        rivals = (element for element in pool if element.matches(selector) and element != spot.element)
        if all(tidy(rival.text) == tidy(spot.element.text) for rival in rivals):
            found.setdefault(spot.field, {}).setdefault(selector, spot.value)
    return found


def robust_selectors(element: Element) -> list[str]:
    """CSS selectors for the element, best first, with no generated name, position or product's own id.

    >>> import turbohtml
    >>> page = turbohtml.parse('<div class="buy-box"><b class="css-1x9 price">5</b></div><b class="price">9</b>')
    >>> robust_selectors(page.select_one("b"))
    ['.buy-box .price']
    """
    *_, root = lineage(element)
    return list(unambiguous_selectors(root, [Spot("", element, "")]).get("", ()))


def path_to(element: Element) -> str:
    """A short pointer for a person: the element's name in CSS, and its line."""
    name = element.attr("id")
    classes = (element.attr("class") or "").split()
    suffix = f"#{name}" if name else f".{classes[0]}" if classes else ""
    return f"{element.tag[:30]}{suffix[:60]} at line {element.source_line}"
