"""One graph for JSON-LD, microdata and RDFa, so that each shape is handled once.

Wrappers come off, terms are normalised, and references find their definitions.
"""

import re
from collections.abc import Iterable
from typing import Any

from workbench.extraction.markup.blocks import REPEATED, ParsedBlock, as_list
from workbench.extraction.markup.graph import DEFAULT_CONTEXT, Context, Graph, Literal, Node, term, type_terms
from workbench.extraction.values import quoted, similar_names
from workbench.model import limits
from workbench.model.evidence import Block
from workbench.model.schema_org import family
from workbench.model.sources import GRAPH_SYNTAXES, Source
from workbench.model.urls import absolute_url
from workbench.model.warnings import RecordWarning

# Where schema.org expects an entity, a bare string can be its `@id`.
_LINKS = {
    *("offers", "pricespecification", "itemoffered", "hasvariant", "isvariantof", "brand", "aggregaterating"),
    *("mainentity", "organizer", "location", "event", "publisher", "hiringorganization"),
}
_MANY_VALUED = {"image", "sameas", "keywords", "url", "description", "category", "review"}
_MOST_NAMESAKES = 8  # comparing with every earlier definition of an id would be quadratic

_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*|@none")
_PLAINLY_A_LANGUAGE = re.compile(r"(?!id$)[a-z]{2}(-.+)?|@none")  # unlike `id`, `sku` or `url`

_Definitions = dict[tuple[str, str], list[Node]]  # by syntax and id


def build_graph(blocks: Iterable[Block | ParsedBlock], url: str | None) -> Graph:
    """The graph of a page's JSON-LD, microdata and RDFa. Relative ids are resolved against `url`."""
    builder = _Builder(url)
    for block in blocks:
        if block.syntax in GRAPH_SYNTAXES and not block.error:
            builder.add(ParsedBlock.from_stored(block) if isinstance(block, Block) else block)
    nodes = _join_definitions(builder.nodes, url)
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
        if context.value_aliases and isinstance(data, dict):
            data = {context.value_aliases.get(key, key): value for key, value in data.items()}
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
        elif _looks_like_language_map(data):
            return _by_language(data, pointer)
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
            name, place = term(key, context), f"{pointer}.{key}"
            if key in context.language_maps and isinstance(value, dict):
                _add(node, name, _by_language(value, place))
            elif name[:1] == "@":
                if key != "id" or "@id" not in data:
                    self._add_keyword(node, name.lower(), value, context)
            elif isinstance(value, str):
                _add(node, name, [Literal(value, place)])
            else:
                _add(node, name, self._members(_unrepeated(value, node, name, place), place, context))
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
                for owner in self._members(owners, f"{node.pointer}.@reverse.{key}", context):
                    if isinstance(owner, Node):
                        _add(owner, term(key, context), [node])


def _add(node: Node, name: str, members: list[Literal | Node]) -> None:
    key = name.lower()
    if key in node.properties:
        node.properties[key] += members
    else:
        node.properties[key], node.spellings[key] = members, name


def _unrepeated(value: Any, node: Node, name: str, pointer: str) -> Any:
    if not (isinstance(value, dict) and value.get(REPEATED) and isinstance(value[REPEATED], list)):
        return value
    message = f"{pointer} is given twice; the first value is used"
    node.conflicts.append(RecordWarning("conflicting_definition", name, message))
    return next(filter(None, value[REPEATED]), value[REPEATED][0])


def _looks_like_language_map(data: dict[str, Any]) -> bool:
    """Shops write them without declaring them."""
    return (
        all(map(_LANGUAGE_TAG.fullmatch, data))
        and any(map(_PLAINLY_A_LANGUAGE.fullmatch, data))
        and all(isinstance(text, str) for texts in data.values() for text in as_list(texts))
    )


def _by_language(data: dict[str, Any], pointer: str) -> list[Literal | Node]:
    return [
        Literal(text, f"{pointer}.{language}", None if language == "@none" else language)
        for language, texts in data.items()
        for text in as_list(texts)
        if isinstance(text, str)
    ]


def _join_definitions(nodes: list[Node], url: str | None) -> list[Node]:
    """The distinct nodes, with every reference replaced by what it refers to.

    Nodes that share an `@id` become one, unless they plainly describe different things.
    """
    defined: _Definitions = {}
    replaced: dict[Node, Node] = {}
    # Typed definitions go first, so that a breadcrumb's label cannot rename the product that it links to.
    for node in sorted((node for node in nodes if node.id and node.properties), key=lambda node: not node.types):
        namesakes = defined.setdefault((node.syntax, node.id or ""), [])
        first = next((other for other in namesakes[:_MOST_NAMESAKES] if _same_thing(other, node)), None)
        if first:
            _absorb(first, node)
            replaced[node] = first
        else:
            namesakes.append(node)
    if defined:
        _link(nodes, defined, replaced, url)
    return [node for node in nodes if node not in replaced]


def _link(nodes: list[Node], defined: _Definitions, replaced: dict[Node, Node], url: str | None) -> None:
    for node in nodes:
        if node.id and not node.properties and (definition := _definition(defined, node.id, node.syntax, node.types)):
            definition.types = definition.types or node.types
            replaced[node] = definition
    for node in nodes:
        for name, members in () if node in replaced else node.properties.items():
            for position, member in enumerate(members):
                if isinstance(member, Node):
                    members[position] = replaced.get(member, member)
                elif name in _LINKS and ("#" in member.text or "/" in member.text):
                    named = _definition(defined, absolute_url(member.text, url), node.syntax, [])
                    members[position] = named if named and named is not node else member


def _definition(defined: _Definitions, identifier: str, syntax: str, types: list[str]) -> Node | None:
    others = () if identifier.startswith("_:") else GRAPH_SYNTAXES
    namesakes = (node for each in (syntax, *others) for node in defined.get((each, identifier), [])[:_MOST_NAMESAKES])
    return next((node for node in namesakes if _compatible(node.types, types)), None)


def _compatible(one: list[str], other: list[str]) -> bool:
    if not one or not other:
        return True
    return any(b in family(a) or a in family(b) for a in one for b in other if "Thing" not in (a, b)) or one == other


def _same_thing(first: Node, later: Node) -> bool:
    if not _compatible(first.types, later.types):
        return False
    if not later.types:
        return not first.types or ".itemlistelement" not in later.pointer.lower()
    names = first.text("name"), later.text("name")
    renamed = bool(names[0] and names[1] and not similar_names(names[0], names[1]))
    # Templates give one id to every offer or variant in a list.
    in_one_list = first.pointer.rpartition("[")[0] == later.pointer.rpartition("[")[0] and not later.is_top
    if in_one_list and any(_differ(first, later, name) for name in ("name", "sku", "price", "url", "pricecurrency")):
        return False
    if renamed:
        message = f"{first.pointer} and {later.pointer} have one @id but different names; they are kept apart"
        for node in (first, later):
            node.conflicts.append(RecordWarning("conflicting_definition", "name", message))
    return not renamed


def _differ(first: Node, later: Node, name: str) -> bool:
    texts = [[_comparable(value.raw) for value in node.values(name)] for node in (first, later)]
    return bool(texts[0] and texts[1]) and texts[0] != texts[1]


def _comparable(text: str) -> str:
    """`40`, `40.0` and `40.00` agree, as do two spellings of schema.org's address."""
    is_decimal = "." in text and text.replace(".", "", 1).isdecimal()
    return text.rstrip("0").rstrip(".") if is_decimal else text.rpartition("schema.org/")[2].casefold()


def _absorb(first: Node, later: Node) -> None:
    first.types += [name for name in later.types if name not in first.types]
    first.is_top |= later.is_top
    first.conflicts += later.conflicts
    for name, members in later.properties.items():
        kept = first.properties.get(name)
        if kept is None or not any(isinstance(member, Node) or member.text for member in kept):
            first.properties[name], first.spellings[name] = members, later.spellings[name]
        elif (name == "offers" and _rival_offers(first, later)) or (name == "brand" and _rival_brands(first, later)):
            first.conflicts.append(_conflict(first, later, name))
        elif name in _MANY_VALUED or any(isinstance(member, Node) or member.language for member in members):
            kept += members
        elif _differ(first, later, name):
            first.conflicts.append(_conflict(first, later, name))


def _rival_offers(first: Node, later: Node) -> bool:
    """Whether two definitions put different prices on what nothing tells apart. Together they would fake a range."""
    offers = [
        [offer for offer in node.properties["offers"][:_MOST_NAMESAKES] if isinstance(offer, Node)]
        for node in (first, later)
    ]
    return any(
        _differ(_price_holder(one), _price_holder(other), "price")
        and not any(_differ(one, other, name) for name in ("sku", "url", "name", "pricecurrency", "itemcondition"))
        for one in offers[0]
        for other in offers[1]
    )


def _price_holder(offer: Node) -> Node:
    specifications = offer.nodes("priceSpecification")
    return specifications[0] if len(specifications) == 1 and not offer.value("price") else offer


def _rival_brands(first: Node, later: Node) -> bool:
    one, other = (
        next((each.text("name") if isinstance(each, Node) else each.text for each in node.all("brand")), None)
        for node in (first, later)
    )
    return bool(one and other and not similar_names(one, other))


def _conflict(first: Node, later: Node, name: str) -> RecordWarning:
    spelling = later.spellings[name]
    message = f"{quoted(first.written_id or '')} has another {spelling} at {later.pointer}; {first.pointer} is used"
    return RecordWarning("conflicting_definition", spelling, message)
