"""RDFa Lite with `about` and `rel`, read in document order and with every value kept as written."""

import re
from dataclasses import dataclass, field, replace

from turbohtml import Element

from workbench.extraction.document import Document
from workbench.extraction.markup.blocks import ParsedBlock
from workbench.extraction.markup.items import (
    Item,
    TextReader,
    add_property,
    blocks_of,
    enclosing,
    is_linked_name,
    new_item,
    reference_to,
    struck_last,
)
from workbench.model import limits

_MARKED = "[typeof], [property], [about], [resource], [vocab], [rel*=':'], [vocab] [rel]"
_LINK_TYPES = {"nofollow", "noopener", "noreferrer", "canonical", "stylesheet", "tag", "bookmark", "preload", "icon"}


@dataclass(slots=True)
class _Scope:
    """What an element hands down to those inside it."""

    subject: Item | None = None
    vocabulary: str = ""
    open_links: list[str] = field(default_factory=list)  # a `rel` that waits for its object
    unnamed: Item | None = None  # that object, where properties came without one


def rdfa_blocks(document: Document) -> list[ParsedBlock]:
    if not document.marked_with("[typeof]"):
        return []
    marked = document.tree.select(_MARKED)
    limits.enforce(len(marked), limits.MARKUP_NODES, "marked-up elements")
    walk = _Walk(_prefixes(document))
    for element in struck_last(marked, "property"):
        walk.visit(element)
    return blocks_of("rdfa", walk.tops)


def _prefixes(document: Document) -> dict[str, str]:
    prefixes: dict[str, str] = {}
    seen = set()
    for typed in document.tree.select("[typeof], [prefix]"):
        element: object = typed
        while isinstance(element, Element) and element not in seen:
            seen.add(element)
            prefixes.update(re.findall(r"([\w.-]{1,30}):\s+(\S+)", element.attr("prefix") or ""))
            prefixes.update((name[6:], element.attr(name) or "") for name in element.attrs if name.startswith("xmlns:"))
            element = element.parent
    return prefixes


class _Walk:
    def __init__(self, prefixes: dict[str, str]) -> None:
        self.tops: list[tuple[Element, Item]] = []
        self._prefixes = prefixes
        self._scopes: dict[Element | None, _Scope] = {}
        self._reader = TextReader()

    def visit(self, element: Element) -> None:
        scope = self._scopes.get(enclosing(element, _MARKED)) or _Scope()
        if (vocabulary := element.attr("vocab")) is not None:
            scope = replace(scope, vocabulary=vocabulary)
        types, names, links = (self._terms(element, attribute, scope) for attribute in ("typeof", "property", "rel"))
        typed = "typeof" in element.attrs
        target = element.attr("resource") or element.attr("href") or element.attr("src")
        if (about := element.attr("about")) is not None:
            scope, typed, types = self._start(element, _item(about, types), scope), False, []
        elif not links and not names and (typed or element.attr("resource")):
            scope = self._start(element, _item(target, types), scope)
        if links:
            self._describe(element, names, scope, None)
            scope = self._link(element, links, _item(target, types) if typed or target else None, scope)
        elif names and typed and "content" not in element.attrs:
            scope = self._link(element, names, _item(target, types), scope)
        else:
            self._describe(element, names, scope, target)
        self._scopes[element] = scope

    def _terms(self, element: Element, attribute: str, scope: _Scope) -> list[str]:
        terms = []
        for term in dict.fromkeys((element.attr(attribute) or "").split()):
            prefix, colon, name = term.partition(":")
            if colon and prefix not in ("og", "product", "fb", "article"):  # OpenGraph is a source of its own
                terms.append(self._prefixes[prefix] + name if prefix in self._prefixes else term)
            elif not colon and scope.vocabulary and term.lower() not in _LINK_TYPES:
                terms.append(term if "schema.org" in scope.vocabulary else f"{scope.vocabulary.rstrip('/#')}/{term}")
        return [term for term in terms if not term.startswith("@")]

    def _start(self, element: Element, item: Item, scope: _Scope) -> _Scope:
        if scope.subject is not None and scope.open_links:
            _attach(scope.subject, scope.open_links, item, element)
        else:
            self.tops.append((element, item))
        return _Scope(item, scope.vocabulary)

    def _link(self, element: Element, names: list[str], item: Item | None, scope: _Scope) -> _Scope:
        subject = _subject(scope, element)
        if item is None:
            return _Scope(subject, scope.vocabulary, names)
        if subject is not None:
            _attach(subject, names, item, element)
        elif "@type" in item:
            self.tops.append((element, item))
        return _Scope(item, scope.vocabulary)

    def _describe(self, element: Element, names: list[str], scope: _Scope, target: str | None) -> None:
        if not names or (subject := _subject(scope, element)) is None:
            return
        for name in names:
            address = None if is_linked_name(element, name) else target
            stated = element.attr("content") or element.attr("datetime") or element.attr("value") or address
            add_property(subject, name, stated or self._reader.text(element, name))


def _item(identifier: str | None, types: list[str]) -> Item:
    return new_item(types, None if identifier is None else identifier.strip("[]") or "#")


def _subject(scope: _Scope, element: Element) -> Item | None:
    if scope.subject is None or not scope.open_links:
        return scope.subject
    if scope.unnamed is None:
        scope.unnamed = {}
        _attach(scope.subject, scope.open_links, scope.unnamed, element)
    return scope.unnamed


def _attach(subject: Item, names: list[str], item: Item, element: Element) -> None:
    add_property(subject, names[0], item)
    for name in names[1:]:
        add_property(subject, name, reference_to(item, element))
