"""A sample of one host's pages, which can be extracted again under other settings."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from workbench.corpus import ReadOptions, read_pages
from workbench.exploration.page import Extraction
from workbench.extraction.pipeline import gather, resolve
from workbench.extraction.shopify import shopify_key
from workbench.ingestion.extract import stored_companion
from workbench.ingestion.preview import preview
from workbench.model.evidence import Evidence
from workbench.model.folders import ARCHIVES
from workbench.model.page import Page, Skipped
from workbench.model.record import Context
from workbench.model.urls import host_of, normalise_url
from workbench.running.targets import Targets
from workbench.settings import Settings
from workbench.store import Store
from workbench.store.snapshot import pinned
from workbench.workspace import Workspace

SAMPLE = 40  # of saved or stored pages

_WEAKEST_HOST = """
    SELECT host FROM latest WHERE week = (SELECT max(week) FROM latest WHERE fetched_at <= now() + INTERVAL 1 DAY)
        AND page_kind = 'product'
    GROUP BY host ORDER BY avg((null_reason IS NOT NULL)::INT) DESC, count(*) DESC, host LIMIT 1
"""
_STORED_KEYS = """
    SELECT page_key FROM latest WHERE host = $host AND fetched_at <= now() + INTERVAL 1 DAY
    QUALIFY week = max(week) OVER () ORDER BY hash(url_key) LIMIT $size
"""
_STATED_CURRENCIES = """
    SELECT host, currency, count(DISTINCT url_key) FROM pages
    WHERE host IN (SELECT unnest($hosts::VARCHAR[])) AND field_sources['currency'] <> 'settings' GROUP BY ALL
"""


@dataclass(frozen=True)
class KeptPage:
    """A stored page, in the context that its record was made in."""

    evidence: Evidence
    context: Context

    def extraction(self, settings: Settings) -> Extraction:
        """With no HTML to run on, a configured selector gives what the ingest noted for it, if anything."""
        site, values = settings.site(host_of(self.evidence.url)), self.evidence.display.selector_values
        noted: dict[str, str] = {
            field: selector
            for field, selectors in site.selectors.items()
            for selector in reversed(selectors)
            if selector in values.get(field, ())
        }
        context = Context(self.context.learned | noted, self.context.companion)
        return Extraction(self.evidence, resolve(self.evidence, site, context), site)


def kept_pages(store: Store, page_keys: Sequence[str]) -> dict[str, KeptPage]:
    """By key, in the order given. Each week's files are read once, however many of the pages they hold."""
    query = """SELECT week, page_key, field_sources, provenance FROM pages
        WHERE page_key IN (SELECT unnest($keys::VARCHAR[]))"""
    weeks, kept = store.query(query, {"keys": list(page_keys)}).groupby("week"), {}
    with pinned(store.path) as snapshot:
        for week, rows in weeks:
            keys = list(rows["page_key"])
            pages, blocks = snapshot.pages(keys, str(week)), snapshot.blocks(keys, str(week))
            for _, key, sources, origins in rows[rows["page_key"].isin(list(pages))].itertuples(index=False):
                evidence = replace(pages[key].evidence, blocks=blocks.get(key, []))
                learned = {
                    field: origins[field]["pointer"] for field, source in sources.items() if source == "selector"
                }
                companion = stored_companion(store, evidence) if "shopify" in sources.values() else None
                kept[key] = KeptPage(evidence, Context(learned, companion))
    return {key: kept[key] for key in page_keys if key in kept}


def stated_currencies(workspace: Workspace, hosts: list[str]) -> dict[str, Counter[str]]:
    """For each host, how many of its stored URLs have stated each code."""
    stated = {host: Counter[str]() for host in hosts}
    if workspace.store.exists():
        for host, currency, count in workspace.sql(_STATED_CURRENCIES, {"hosts": hosts}).itertuples(index=False):
            stated[host][currency] = count
    return stated


@dataclass
class Selection:
    workspace: Workspace
    host: str | None = None
    saved: list[Page] = field(default_factory=list)
    kept: list[KeptPage] = field(default_factory=list)
    rendered: dict[str, Page] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    urls_by_host: Counter[str] = field(default_factory=Counter)  # all that the sources hold

    def extracted(self, settings: Settings) -> list[Extraction]:
        if self.kept:
            return [kept.extraction(settings) for kept in self.kept]
        site = settings.site(self.host or "")
        rendered = {url: page for url, page in self.rendered.items() if site.render and not page.failure}
        pages = [rendered.get(page.url or "", page) for page in self.saved]
        # Every input gives one result, except a Shopify response, which gives none or many.
        documents = (page for page in pages if not gather(page, settings)[0].is_shopify_response)
        return [
            Extraction(evidence, outcome, site, None if evidence.is_shopify_response else next(documents))
            for evidence, outcome in preview(pages, settings, self.workspace.path)
        ]


def select(workspace: Workspace, targets: Targets, sample: int | None, render: bool) -> Selection:
    if not targets.paths and not targets.urls:
        return _from_store(workspace, targets.host, sample or SAMPLE)
    selection = Selection(workspace, targets.host)
    live: list[Page | Skipped] = []
    if targets.urls:
        from workbench.fetch import sample_pages

        taken = sample_pages(targets.urls, workspace.settings, workspace.path / ARCHIVES, sample=sample, render=render)
        live, selection.rendered = [*taken.pages, *taken.skipped], taken.rendered

    def everything() -> Iterable[Page | Skipped]:
        yield from live
        yield from read_pages(targets.paths, ReadOptions.checked()) if targets.paths else ()

    _sample(selection, everything, max(sample or SAMPLE, len(live)))
    selection.host = selection.host or next(map(host_of, targets.urls), None)
    return selection


def _from_store(workspace: Workspace, host: str | None, size: int) -> Selection:
    """The host's last week. With no host, the one whose prices are null most often."""
    if not workspace.store.exists():
        return Selection(workspace, host)
    host = host or next(iter(workspace.sql(_WEAKEST_HOST)["host"]), None)
    keys = workspace.sql(_STORED_KEYS, {"host": host, "size": size})["page_key"]
    return Selection(workspace, host, kept=list(kept_pages(workspace.store, list(keys)).values()))


def _sample(selection: Selection, everything: Callable[[], Iterable[Page | Skipped]], size: int) -> None:
    """Read twice, so that only the sample is ever held: the latest fetch of some URLs of the host that has most."""
    settings = selection.workspace.settings
    fetches: dict[str, dict[str, tuple[datetime, int]]] = defaultdict(dict)
    for number, page in enumerate(everything()):
        if isinstance(page, Skipped):
            selection.skipped[page.reason] += 1
            continue
        url = page.url or gather(page, settings)[0].url
        latest, key = fetches[host_of(url)], normalise_url(page.url) if page.url else page.origin
        latest[key] = max(latest.get(key, (page.fetched_at, number)), (page.fetched_at, number))
    selection.urls_by_host = Counter({host: len(latest) for host, latest in fetches.items()})
    selection.host = selection.host or next((host for host, _ in selection.urls_by_host.most_common(1)), None)
    latest = fetches[selection.host or ""]
    # A Shopify page and its product JSON sort together, so that the sample holds both or neither.
    spread = sorted(latest, key=lambda key: zlib.crc32((shopify_key(key) or key).encode(errors="replace")))
    chosen = {latest[key][1] for key in spread[:size]}
    if chosen:
        numbered = zip(range(max(chosen) + 1), everything(), strict=False)
        selection.saved = [page for number, page in numbered if number in chosen and isinstance(page, Page)]
