"""One page, extracted in Python, with everything that led to its record, and what extruct makes of it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from workbench.errors import UsageError
from workbench.extraction.document import Document, parse_document
from workbench.extraction.markup.blocks import SCRIPT_DECODER, ParsedBlock, as_list
from workbench.extraction.markup.graph import MASKED, Graph, Node
from workbench.extraction.markup.graph_builder import build_graph
from workbench.extraction.masks import storable
from workbench.extraction.merge.readings import with_decimal_marks
from workbench.extraction.pipeline import decoded, gather, resolve
from workbench.extraction.subject.choice import choose_subject
from workbench.extraction.subject.identity import PageIdentity
from workbench.model.evidence import Evidence
from workbench.model.folders import FIXTURES
from workbench.model.page import Page
from workbench.model.record import Outcome, Record
from workbench.model.urls import host_of
from workbench.settings import Settings, Site
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench.answers.fixtures import SavedFixture
    from workbench.present.html import Html

Raw = dict[str, list[Any]]

_DEFAULTS = Settings()
# extruct's microdata is quadratic, and running out of stack in it can hang its next call.
_MOST_MARKED, _MOST_NESTED = 25_000, 50
_MARKED = "*[@itemscope or @itemprop]"
_PERSONAL_MICROFORMATS = {"h-card", "h-review", "h-cite"}
_RUNNING_TEXT = {"content", "html"}  # of a microformat: whole parts of the page, with their reviews


@dataclass(repr=False)
class Extraction:
    """In a notebook it displays itself."""

    evidence: Evidence
    outcome: Outcome
    site: Site
    page: Page | None = None  # absent where the evidence came from a store

    def __post_init__(self) -> None:
        self.evidence = with_decimal_marks(self.evidence, self.site)

    @property
    def record(self) -> Record:
        """The page at product grain."""
        return self.outcome.summary

    @property
    def records(self) -> list[Record]:
        """One record for each variant at variant grain, else just `record`."""
        return self.outcome.records

    @property
    def name(self) -> str:
        return self.evidence.url or (self.page.origin if self.page else "a page with no URL")

    @property
    def is_product(self) -> bool:
        return self.outcome.facts.page_kind == "product"

    @cached_property
    def graph(self) -> Graph:
        return build_graph(self.evidence.blocks, self.evidence.base_url or self.evidence.served_url)

    @cached_property
    def subjects(self) -> list[Node]:
        """The node that describes the page's subject, in each syntax that has one."""
        candidates = (candidate for reading in self.evidence.readings for candidate in reading.candidates)
        chosen = {candidate.pointer for candidate in candidates if candidate.chosen}
        return [node for node in self.graph.nodes if node.pointer in chosen]

    def main(self, entity: str) -> Node | None:
        """The page's main entity of a type, chosen as a record's subject is. None if there is none, or a tie."""
        wanted = Settings().overridden(entity=entity).defaults.entity
        for syntax in dict.fromkeys(node.syntax for node in self.graph.nodes):
            nodes = [node for node in self.graph.nodes if node.syntax == syntax]
            if subject := choose_subject(nodes, wanted, PageIdentity(self.evidence)).subject:
                return subject.head if subject.head.properties else subject.variants[0]
        return None

    @cached_property
    def document(self) -> Document | None:
        if self.page is None or self.evidence.failure or self.evidence.gated:
            return None
        return parse_document(decoded(self.page), self.evidence.served_url)

    @property
    def html(self) -> str:
        """The page as text, for extruct. Empty where there is none to show, or extruct would hang on it."""
        return "" if self._why_no_html() or not self.page else re.sub(r"^\s*<\?xml[^>]*>", "", decoded(self.page))

    def _why_no_html(self) -> str:
        if self.page is None:
            return (
                "extruct needs HTML, which a stored page or Shopify's JSON lacks. Explore saved or live pages for it."
            )
        if self.document is None or (self.site.entity == "Person" and not self.site.keep_personal_data):
            return "The page is not given to extruct: it failed, is gated or is about a person."
        return "The page's microdata is too long or too deep for extruct." * _is_beyond_extruct(self.document)

    def masked(self, raw: Mapping[str, list[Any]]) -> Raw:
        """extruct's output for this page, without personal data and the secrets of URLs."""
        return _masked(raw, self.site, self.evidence.served_url)

    def beside(self, raw: Mapping[str, list[Any]]) -> "Html":
        """Each syntax of extruct's output, masked, beside what the record takes from it and why."""
        from workbench.present.page_view import syntaxes_html

        return syntaxes_html(self.masked(raw), self._why_no_html(), self.evidence, self.outcome)

    def raw(self) -> Raw:
        """Every syntax as extruct reads it, microformats and Dublin Core too. Nothing in it is masked or checked."""
        import extruct

        if self.page is None:
            raise UsageError("raw() needs the page itself, and a store keeps only its evidence")
        return dict(extruct.extract(decoded(self.page).encode(), base_url=self.evidence.served_url, errors="ignore"))

    def save_fixture(self, workspace: Workspace, **answers: Any) -> "SavedFixture":
        """Keep the page in the workspace's `fixtures/` with its right answers, by default this price and currency."""
        from workbench.answers.fixtures import save

        if self.page is None:
            raise UsageError("a fixture needs the page itself, and a store keeps only its evidence")
        return save(workspace.path / FIXTURES, workspace.settings, self.page, answers, self.record)

    def __repr__(self) -> str:
        record = self.record
        price = (
            f"{record.price} {record.currency or '(no currency)'}"
            if record.price
            else f"no price ({record.null_reason})"
        )
        return f"<Extraction {record.status}: {record.title!r}, {price}, {len(record.warnings)} warnings>"

    def _repr_html_(self) -> str:
        from workbench.present.html import join, muted  # late, since `extract` alone needs no display code
        from workbench.present.page_view import page_html

        stored = None if self.page else muted(f"Fetched {self.evidence.fetched_at:%Y-%m-%d %H:%M} UTC")
        return join(stored, page_html(self.evidence, self.outcome, self.graph))._repr_html_()


def extract(
    html: str | bytes,
    url: str | None = None,
    *,
    grain: str | None = None,
    entity: str | None = None,
    fetched_at: datetime | None = None,
    settings: Settings | None = None,
) -> Extraction:
    """Extract one page, JSON-LD document or Shopify product. Dates are judged against `fetched_at`, or now."""
    if not isinstance(html, str | bytes):
        raise UsageError(
            f"extract takes a page's text or bytes, not {type(html).__name__}; "
            "Workspace.extract takes paths, DataFrames, dicts and Scrapy responses"
        )
    when = fetched_at or datetime.now(UTC)
    when = when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)
    if isinstance(html, str):
        page = Page(html.encode(errors="replace"), when, url, content_type="text/html; charset=utf-8")
    else:
        page = Page(html, when, url)
    settings = (settings or _DEFAULTS).overridden(grain=grain, entity=entity)
    evidence, *more = gather(page, settings)
    if more:
        raise UsageError(f"this response lists {len(more) + 1} products; Workspace.extract reads such a file")
    site = settings.site(host_of(evidence.url))
    return Extraction(evidence, resolve(evidence, site), site, page)


def _is_beyond_extruct(document: Document) -> bool:
    tree = document.tree
    return (
        len(tree.select("[itemscope], [itemprop]")) > _MOST_MARKED
        or len(tree.select("[itemref]")) > _MOST_NESTED
        or bool(tree.xpath(f"//{_MARKED}[count(ancestor::{_MARKED}) > {_MOST_NESTED}]"))
    )


def _masked(raw: Mapping[str, list[Any]], site: Site, url: str | None) -> Raw:
    """extruct's output in its own shapes, masked as stored blocks are."""

    def mask(*parts: Any) -> list[Any]:
        blocks = [ParsedBlock("json-ld", 1, None, SCRIPT_DECODER.decode(json.dumps(part))) for part in parts]
        return [json.loads(block.stored().text) for block in storable(blocks, site, url)]

    def named(name: str, value: Any) -> Any:
        """Other vocabularies name the same roles: `DC.creator`, `article:author`, `http://ogp.me/ns#email`."""
        role = "givenName" if re.search("profile[#:]", name) else re.split("[#/:.]", name)[-1]
        for key in (role, f"og:{role}"):
            value = mask({key: value})[0][key]
        return value

    def item(syntax: str, data: dict[str, Any]) -> dict[str, Any]:
        match syntax, data:
            case "opengraph", {"properties": list(pairs)}:
                return data | {"properties": [[name, named(name, value)] for name, value in pairs]}
            case "dublincore", _:
                return data | {key: list(map(element, data.get(key, ()))) for key in ("elements", "terms")}
            case "microformat", _:
                return dict(data if site.keep_personal_data else _without_people(data))
            case "rdfa" | "opengraph", _:
                return {name: value if "schema.org" in name else named(name, value) for name, value in data.items()}
        return data

    def element(tag: dict[str, str]) -> dict[str, str]:
        return tag | {key: named(tag.get("URI", ""), tag[key]) for key in ("content", "href") if key in tag}

    # All at once, since one syntax may name by its id a person whom another describes.
    flat = {syntax: _flat(items) if syntax.startswith("micro") else items for syntax, items in raw.items()}
    return {
        syntax: [item(syntax, data) for data in (_nested(items) if syntax.startswith("micro") else items)]
        for syntax, items in zip(flat, mask(*flat.values()), strict=True)
    }


def _flat(data: Any) -> Any:
    """An item of microdata or a microformat in the shape of JSON-LD, which the masks understand.

    >>> item = {"type": "Product", "properties": {"type": "mug", "brand": {"value": "Acme"}}}
    >>> _flat(item), _nested(_flat(item)) == item
    ({'@type': 'Product', 'type': 'mug', 'brand': {'@value': 'Acme'}}, True)
    """
    if not isinstance(data, dict):
        return list(map(_flat, data)) if isinstance(data, list) else data
    own = {key if key[:1] == "@" else f"@{key}": value for key, value in data.items() if key != "properties"}
    return {key: _flat(value) for key, value in (own | data.get("properties", {})).items()}


def _nested(data: Any) -> Any:
    if not isinstance(data, dict):
        return list(map(_nested, data)) if isinstance(data, list) else data
    own = {key[1:]: _nested(value) for key, value in data.items() if key[:1] == "@"}
    properties = {key: _nested(value) for key, value in data.items() if key[:1] != "@"}
    return own | {"properties": properties} if properties else own


def _without_people(data: Any, is_personal: bool = False) -> Any:
    if not isinstance(data, dict):
        if isinstance(data, list):
            return [_without_people(member, is_personal) for member in data]
        return MASKED if is_personal else data
    is_personal |= any(kind in _PERSONAL_MICROFORMATS for kind in map(str, as_list(data.get("type"))))
    return {
        key: value if key == "type" else _without_people(value, is_personal or key in _RUNNING_TEXT)
        for key, value in data.items()
    }
