"""Stored pages as extractions, in the context that their records were made in."""

from dataclasses import dataclass

from workbench.evidence import Evidence
from workbench.extraction.pipeline import resolve
from workbench.ingestion.pairing import stored_companion
from workbench.inspection import Extraction
from workbench.record import Context
from workbench.settings import Settings
from workbench.store import Store
from workbench.urls import host_of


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
        companion = stored_companion(store, evidence) if "shopify" in sources.values() else None
        kept[key] = KeptPage(evidence, Context(learned, companion))
    return [kept[key] for key in page_keys if key in kept]
