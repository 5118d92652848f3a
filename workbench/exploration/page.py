"""One page, extracted in Python, with everything that led to its record."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from workbench.errors import UsageError
from workbench.exploration.raw import Raw, is_beyond_extruct, masked
from workbench.extraction.document import Document, parse_document
from workbench.extraction.markup.graph import Graph, Node
from workbench.extraction.markup.graph_builder import build_graph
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

_DEFAULTS = Settings()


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

    @cached_property
    def graph(self) -> Graph:
        return build_graph(self.evidence.blocks, self.evidence.base_url or self.evidence.served_url)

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
        return "The page's microdata is too long or too deep for extruct." * is_beyond_extruct(self.document)

    def masked(self, raw: Mapping[str, list[Any]]) -> Raw:
        """extruct's output for this page, without personal data and the secrets of URLs."""
        return masked(raw, self.site, self.evidence.served_url)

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
        return join(stored, page_html(self.evidence, self.outcome))._repr_html_()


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
