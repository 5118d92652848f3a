"""Blocks to nodes: wrappers come off, terms are normalised, and references find their definitions."""

import re
from collections.abc import Iterable
from typing import Any

from workbench import limits
from workbench.codes import GRAPH_SYNTAXES, Source
from workbench.evidence import Block, Notice
from workbench.extraction.graph.definitions import join_definitions
from workbench.extraction.graph.nodes import Graph, Literal, Node
from workbench.extraction.graph.terms import DEFAULT_CONTEXT, Context, term, type_terms
from workbench.extraction.markup.blocks import REPEATED, ParsedBlock
from workbench.urls import absolute_url

_LANGUAGE_TAG = re.compile(r"[a-z]{2}(-[A-Za-z]{2,4})?")


def build_graph(blocks: Iterable[Block | ParsedBlock], url: str | None) -> Graph:
    """The graph of a page's JSON-LD, microdata and RDFa. Relative ids are resolved against `url`."""
    builder = _Builder(url)
    for block in blocks:
        if block.syntax in GRAPH_SYNTAXES and not block.error:
            builder.add(ParsedBlock.from_stored(block) if isinstance(block, Block) else block)
    nodes = join_definitions(builder.nodes, url)
    for node in nodes:
        for name, members in node.properties.items():
            for member in members:
                if isinstance(member, Node):
                    member.incoming.append((name, node))
    return Graph(nodes, url)


class _Builder:
    def __init__(self, url: str | None) -> None:
        self.nodes: list[Node] = []
        self._url = url
        self._syntax: Source = "json-ld"

    def add(self, block: ParsedBlock) -> None:
        self._syntax = block.syntax
        self._add_tops(block.data, block.pointer, DEFAULT_CONTEXT)

    def _add_tops(self, data: Any, pointer: str, context: Context) -> None:
        for member in self._members(data, pointer, context):
            if isinstance(member, Node):
                member.is_top = True

    def _members(self, data: Any, pointer: str, context: Context) -> list[Literal | Node]:
        if isinstance(data, list):
            parts = [(f"{pointer}[{index}]", part) for index, part in enumerate(data)]
        elif not isinstance(data, dict):
            return [Literal(data, pointer)]
        elif "@type" in data and "@value" not in data and "0" not in data:  # nearly every object
            return [self._node(data, pointer, context)]
        elif "@value" in data:
            language = data.get("@language")
            value = None if isinstance(data["@value"], list | dict) else data["@value"]
            return [Literal(value, pointer, language if isinstance(language, str) else None)]
        elif "@list" in data or "@set" in data:
            parts = [(pointer, data.get("@list", data.get("@set")))]
        elif not data or any(map(str.isdecimal, data)):  # how PHP writes a list with a gap, or with a key added
            parts = [(f"{pointer}.{key}", part) for key, part in data.items() if key.isdecimal()]
            named = {key: part for key, part in data.items() if not key.isdecimal()}
            parts += [(pointer, named)] if named else []
        elif all(key != "id" and _LANGUAGE_TAG.fullmatch(key) and isinstance(data[key], str) for key in data):
            return [Literal(text, f"{pointer}.{language}", language) for language, text in data.items()]
        else:
            return [self._node(data, pointer, context)]
        return [member for place, part in parts for member in self._members(part, place, context)]

    def _node(self, data: dict[str, Any], pointer: str, context: Context) -> Node:
        if "@context" in data:
            context = context.extended(data["@context"])
        node = Node(self._syntax, pointer)
        self.nodes.append(node)
        limits.enforce(len(self.nodes), limits.MARKUP_NODES, "nodes of markup")
        for key, value in data.items():
            name = term(key, context)
            if name[:1] != "@":
                self._add_property(node, name, value, f"{pointer}.{key}", context)
            elif key != "id" or "@id" not in data:
                self._add_keyword(node, name.lower(), value, context)
        return node

    def _add_keyword(self, node: Node, keyword: str, value: Any, context: Context) -> None:
        if keyword == "@type":
            node.types += type_terms(value, context)
        elif keyword == "@id" and isinstance(value, str) and value.strip():
            node.written_id = value.strip()
            node.id = node.written_id if value.startswith("_:") else absolute_url(value, self._url)
        elif keyword in ("@graph", "@included"):
            self._add_tops(value, f"{node.pointer}.{keyword}", context)
        elif keyword == "@reverse" and isinstance(value, dict):
            for key, owners in value.items():
                name = term(key, context)
                for owner in self._members(owners, f"{node.pointer}.@reverse.{key}", context):
                    if isinstance(owner, Node):
                        owner.spellings.setdefault(name.lower(), name)
                        owner.properties.setdefault(name.lower(), []).append(node)

    def _add_property(self, node: Node, name: str, value: Any, pointer: str, context: Context) -> None:
        if isinstance(value, dict) and value.get(REPEATED) and isinstance(value[REPEATED], list):
            node.conflicts.append(
                Notice("conflicting_definition", name, f"{pointer} is given twice; the first value is used")
            )
            value = next(filter(None, value[REPEATED]), value[REPEATED][0])
        key = name.lower()
        members: list[Literal | Node]
        members = [Literal(value, pointer)] if isinstance(value, str) else self._members(value, pointer, context)
        if key in node.properties:
            node.properties[key] += members
        else:
            node.properties[key], node.spellings[key] = members, name
