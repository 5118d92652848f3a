"""Stored pages as extractions, in the context that their records were made in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from workbench.evidence import Evidence
from workbench.extraction.pipeline import resolve
from workbench.ingestion.pairing import Response, companion, within_window
from workbench.inspection import Extraction
from workbench.record import Context
from workbench.settings import Settings
from workbench.store import Store
from workbench.store.snapshot import Snapshot
from workbench.store.views import create_views, database
from workbench.urls import host_of


class EmptyStore(Store):
    """The views with no rows, so that a notebook runs to its end in a workspace that has no pages yet."""

    @contextmanager
    def connect(self) -> Iterator[DuckDBPyConnection]:
        with database() as connection:
            create_views(connection, Snapshot(self.path, []))
            yield connection


@dataclass(frozen=True)
class KeptPage:
    evidence: Evidence
    context: Context

    def extraction(self, settings: Settings) -> Extraction:
        """With no HTML to run on, a configured selector gives what the ingest noted for it, if anything."""
        site, spots = settings.site(host_of(self.evidence.url)), self.evidence.display.spots
        noted: dict[str, str] = {
            field: selector
            for field, selectors in site.selectors.items()
            for selector in reversed(selectors)
            if selector in spots.get(field, ())
        }
        context = Context(self.context.learned | noted, self.context.companion)
        return Extraction(self.evidence, resolve(self.evidence, site, context), site)


def kept_pages(store: Store, page_keys: list[str]) -> list[KeptPage]:
    query = "SELECT page_key, field_sources, provenance FROM pages WHERE page_key IN (SELECT unnest($keys::VARCHAR[]))"
    kept = {}
    for key, sources, provenance in store.query(query, {"keys": page_keys}).itertuples(index=False):
        evidence = store.evidence(key)
        learned = {field: provenance[field]["pointer"] for field, source in sources.items() if source == "selector"}
        partners = _responses(store, evidence) if "shopify" in sources.values() else []
        kept[key] = KeptPage(evidence, Context(learned, companion(partners)))
    return [kept[key] for key in page_keys if key in kept]


def _responses(store: Store, evidence: Evidence) -> list[Evidence]:
    query = "SELECT fetched_at, page_key FROM stored.records WHERE paired AND shopify_key = $key"
    rows = store.query(query, {"key": evidence.shopify_key}).itertuples(index=False)
    near = within_window(evidence.fetched_at, {Response(time.to_pydatetime(), key) for time, key in rows})
    return [store.evidence(response.page_key) for response in near]
