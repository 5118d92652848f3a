"""Blocks to readings, one for each syntax. Everything here can be redone from stored blocks."""

from dataclasses import dataclass, field

from workbench.codes import GRAPH_SYNTAXES
from workbench.evidence import Evidence, Notice, Reading
from workbench.extraction.graph import Node, build_graph
from workbench.extraction.markup.blocks import ParsedBlock
from workbench.extraction.markup.opengraph import read_opengraph
from workbench.extraction.subject.addresses import PageIdentity
from workbench.extraction.subject.candidates import LIKE_HEADING, Contender
from workbench.extraction.subject.choice import Choice, choose_subject
from workbench.extraction.subject.products import SubjectReader
from workbench.extraction.subject.properties import PropertyReader, impossible_dates
from workbench.extraction.subject.shape import block_shape, node_shape
from workbench.settings import Site
from workbench.vocabulary import family

_MOST_NOTICES = 20


@dataclass(slots=True)
class Markup:
    readings: list[Reading] = field(default_factory=list)
    shape: set[str] = field(default_factory=set)
    gated: bool = False


def read_markup(blocks: list[ParsedBlock], evidence: Evidence, site: Site) -> Markup:
    page = PageIdentity(evidence)
    graph = build_graph(blocks, page.base)
    markup = Markup(shape={entry for block in blocks for entry in block_shape(block)})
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
            Notice("invalid_json", None, f"{block.pointer}: {block.error}") for block in own_blocks if block.error
        ]
        reading.notices = list(dict.fromkeys(invalid + reading.notices))[:_MOST_NOTICES]
        markup.readings.append(reading)
        markup.shape |= node_shape(nodes, _described(choice))
        markup.gated |= _is_gated(nodes, choice.subject, page)
    markup.readings += [read_opengraph(block, site.sells_products) for block in blocks if block.syntax == "opengraph"]
    return markup


def _read_subject(reading: Reading, subject: Contender, strays: list[Node], page: PageIdentity, site: Site) -> None:
    reader = SubjectReader(subject, page, strays)
    typed = subject.head if subject.head.types or not subject.variants else subject.variants[0]
    wanted = [name for name in typed.types if name in family(site.entity)]
    reading.entity_type = next(iter(wanted or [name for name in typed.types if name in family("Thing")]), site.entity)
    reading.identified = any(sign != LIKE_HEADING for sign in subject.signs)
    reading.fields, reading.offers = reader.fields(), reader.offers()
    if not site.sells_products:
        for node in reversed([subject.head, *subject.twins]):
            reading.properties |= PropertyReader(reader.notices).read(node)
    reading.notices = reader.notices + impossible_dates(subject.head, page.fetched_at)


def _stray_offers(nodes: list[Node], choice: Choice, page: PageIdentity) -> list[Node]:
    """An Offer that stands alone beside the page's only product is that product's."""
    strays = [node for node in nodes if node.is_top and node.is_a("Offer") and not node.incoming]
    # Themes wrap the whole page in a WebPage, which then takes whatever stands outside the product.
    for wrapper in (node for node in nodes if node.is_top and node.is_a("WebPage")):
        strays += [wrapper] if wrapper.all("price") else wrapper.nodes("offers")
    if len(choice.contenders) > 1 or len(strays) != 1 or strays[0].all("itemOffered", "name"):
        return []
    return [] if page.is_elsewhere(strays[0].text("url") or "#") else strays


def _described(choice: Choice) -> list[Node]:
    """The nodes whose paths make the shape. Variants that the group lists appear under its `hasVariant`."""
    if choice.subject is None:
        return [each.head for each in choice.contenders[:1] if choice.verdict == "ambiguous"]
    subject = choice.subject
    return [subject.head, *subject.twins, *([] if subject.head.all("hasVariant") else subject.variants[:3])]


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
