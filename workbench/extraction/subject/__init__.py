"""Blocks to a `Reading` for each syntax, and to the markup's shape: its syntaxes, types and property paths.

All of it can be redone from stored blocks.
"""

import re

from msgspec.structs import replace

from workbench.extraction.markup.blocks import ParsedBlock, as_list
from workbench.extraction.markup.graph import Literal, Node
from workbench.extraction.markup.graph_builder import build_graph
from workbench.extraction.markup.opengraph import read_opengraph
from workbench.extraction.subject.choice import LIKE_HEADING, Choice, Contender, choose_subject
from workbench.extraction.subject.identity import PageIdentity
from workbench.extraction.subject.products import SubjectReader
from workbench.extraction.subject.properties import PropertyReader, impossible_dates
from workbench.model.evidence import Display, Evidence, Reading
from workbench.model.schema_org import family
from workbench.model.sources import GRAPH_SYNTAXES, MARKUP_SOURCES
from workbench.model.warnings import RecordWarning
from workbench.settings import Site

_DEPTH = 4
_SAMPLE = 50  # the members of a long list share their shape
_MOST_PATHS = 400
_NAME = re.compile(r"[A-Za-z_][\w:.-]{0,60}")
_NOT_OURS = {"review", "isrelatedto", "issimilarto", "itemlistelement", "hasmerchantreturnpolicy", "shippingdetails"}

_MOST_WARNINGS = 20


def read_markup(blocks: list[ParsedBlock], evidence: Evidence, site: Site) -> Evidence:
    """The evidence with these masked blocks, and with their readings and shape in place of any that it had."""
    page = PageIdentity(evidence)
    graph = build_graph(blocks, page.base)
    shape = {entry for block in blocks for entry in _block_shape(block)}
    readings, is_gated = [], False
    for syntax in GRAPH_SYNTAXES:
        own_blocks = [block for block in blocks if block.syntax == syntax]
        if not own_blocks:
            continue
        nodes = [node for node in graph.nodes if node.syntax == syntax]
        choice = choose_subject(nodes, site.entity, page)
        reading = Reading(syntax, choice.verdict, choice.reason, candidates=choice.candidates())
        if choice.subject:
            _read_subject(reading, choice.subject, _stray_offers(nodes, choice, page), page, site)
        invalid = [
            RecordWarning("invalid_json", None, f"{block.pointer}: {block.error}")
            for block in own_blocks
            if block.error
        ]
        reading.warnings = list(dict.fromkeys(invalid + reading.warnings))[:_MOST_WARNINGS]
        readings.append(reading)
        shape |= _node_shape(nodes, _described(choice))
        is_gated |= _is_gated(nodes, choice.subject, page)
    evidence = replace(evidence, entity=site.entity, shape=sorted(shape))
    if is_gated:
        return replace(evidence, gated=True, headings=[], readings=[], display=Display(), blocks=[])
    readings += [read_opengraph(block, site.sells_products) for block in blocks if block.syntax == "opengraph"]
    readings += [reading for reading in evidence.readings if reading.source not in MARKUP_SOURCES]
    return replace(evidence, readings=readings, blocks=[block.stored() for block in blocks])


def _read_subject(reading: Reading, subject: Contender, strays: list[Node], page: PageIdentity, site: Site) -> None:
    reader = SubjectReader(subject, page, strays)
    typed = subject.head if subject.head.types or not subject.variants else subject.variants[0]
    wanted = [name for name in typed.types if name in family(site.entity)]
    reading.entity_type = next(iter(wanted or [name for name in typed.types if name in family("Thing")]), site.entity)
    reading.identified = any(sign != LIKE_HEADING for sign in subject.signs)
    reading.fields, reading.offers = reader.fields(), reader.offers()
    if not site.sells_products:
        for node in reversed([subject.head, *subject.twins]):
            reading.properties |= PropertyReader(reader.warnings).read(node)
    reading.warnings = reader.warnings + impossible_dates(subject.head, page.fetched_at)


def _stray_offers(nodes: list[Node], choice: Choice, page: PageIdentity) -> list[Node]:
    """An Offer that stands alone beside the page's only product is that product's."""
    strays = [node for node in nodes if node.is_top and node.is_a("Offer") and not node.incoming]
    # Themes wrap the whole page in a WebPage, which then takes whatever stands outside the product.
    for wrapper in (node for node in nodes if node.is_top and node.is_a("WebPage")):
        strays += [wrapper] if wrapper.all("price") else wrapper.nodes("offers")
    if len(choice.contenders) > 1 or len(strays) != 1 or strays[0].all("itemOffered", "name"):
        return []
    return [] if page.is_elsewhere(strays[0].text("url") or "#") else strays


def _is_gated(nodes: list[Node], subject: Contender | None, page: PageIdentity) -> bool:
    """On an Event or a Place, `isAccessibleForFree: false` only says that entry costs money."""
    own = [subject.head, *subject.twins] if subject else []
    own += [node for node in nodes if _is_the_page(node, page)]
    described = [each for node in own for each in (node, *node.nodes("hasPart"))]
    return any(node.flag("isAccessibleForFree") is False and not node.is_a("Event", "Place") for node in described)


def _is_the_page(node: Node, page: PageIdentity) -> bool:
    if node.is_a("WebPage", "Article") and (node.is_top or node.referrers("mainEntity", "mainEntityOfPage")):
        return not page.is_elsewhere(node.text("url") or node.written_id or "#")
    url = node.text("url") if node.is_top and node.all("isAccessibleForFree") else None
    return url is not None and page.is_here(url)


def _described(choice: Choice) -> list[Node]:
    """The nodes whose paths make the shape. Variants that the group lists appear under its `hasVariant`."""
    if choice.subject is None:
        return [each.head for each in choice.contenders[:1] if choice.verdict == "ambiguous"]
    subject = choice.subject
    return [subject.head, *subject.twins, *([] if subject.head.all("hasVariant") else subject.variants[:3])]


def _block_shape(block: ParsedBlock) -> set[str]:
    if block.error:
        return {f"{block.syntax}:!invalid"}
    if block.syntax != "opengraph":
        return set()
    return {f"opengraph:{name}" for name, value in block.data.items() if any(as_list(value)) and _NAME.fullmatch(name)}


def _node_shape(nodes: list[Node], subjects: list[Node]) -> set[str]:
    shape = {f"{node.syntax}:{name}" for node in nodes if node.is_top for name in node.types if _NAME.fullmatch(name)}
    for subject in subjects[:_SAMPLE]:
        if subject.types and _NAME.fullmatch(subject.types[0]):
            _add_paths(shape, f"{subject.syntax}:{subject.types[0]}", [subject], {subject}, 1)
    return shape


def _add_paths(shape: set[str], path: str, nodes: list[Node], seen: set[Node], depth: int) -> None:
    shape.add(path)
    by_name: dict[str, list[Literal | Node]] = {}
    for node in nodes[:_SAMPLE]:
        for key, members in node.properties.items():
            by_name.setdefault(node.spellings[key], []).extend(members[:_SAMPLE])
    for name, members in by_name.items():
        if len(shape) >= _MOST_PATHS or not _NAME.fullmatch(name):
            continue
        inner = []
        for member in members:
            if isinstance(member, Node) and member not in seen:
                inner.append(member)
            elif isinstance(member, Node) or member.value not in (None, ""):  # empty is absent: that is how it breaks
                shape.add(f"{path}.{name}")
        if inner:
            is_leaf = depth == _DEPTH or name.lower() in _NOT_OURS
            _add_paths(shape, f"{path}.{name}", [] if is_leaf else inner, seen.union(inner), depth + 1)
