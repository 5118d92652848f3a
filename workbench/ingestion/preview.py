"""Records as an ingest would make them, with nothing stored."""

import logging
import pickle
import secrets
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from workbench.ingestion.extract import Response, companion, evidence_of, outcome_of, pairing_key, within_window
from workbench.ingestion.llm import language_model
from workbench.ingestion.matches import Content
from workbench.model.evidence import Evidence, Reading
from workbench.model.folders import STORE
from workbench.model.page import Page, Skipped
from workbench.model.record import Outcome
from workbench.model.urls import host_of
from workbench.model.weeks import week_of
from workbench.settings import Settings
from workbench.store import Store
from workbench.wording import counted, for_terminal, with_place

_log = logging.getLogger(__name__)


def preview(
    pages: Iterable[Page | Skipped], settings: Settings, workspace_folder: Path
) -> Iterator[tuple[Evidence, Outcome]]:
    """In input order. A Shopify response that belongs to one of the pages gives no result of its own."""
    with _learned_selectors(Store(workspace_folder / STORE)) as learned:
        for evidence, reading in _paired(_gathered(pages, settings, workspace_folder)):
            host = host_of(evidence.url)
            selectors = learned(host, week_of(evidence.fetched_at))
            yield evidence, outcome_of(evidence, settings.site(host), selectors, reading)


@contextmanager
def _learned_selectors(store: Store) -> Iterator[Callable[[str, str], dict[str, str]]]:
    if not store.exists():
        yield lambda host, week: {}
        return
    from workbench.ingestion.context import LearnedSelectors
    from workbench.store.snapshot import pinned

    with pinned(store.path, lambda file: file.table == "selectors") as snapshot:
        yield LearnedSelectors(snapshot).in_force


def _gathered(pages: Iterable[Page | Skipped], settings: Settings, folder: Path) -> Iterator[tuple[str, Evidence]]:
    """Each piece of evidence, with the key of a response, which settles a tie between two as it does in a store."""
    model = language_model(settings, folder, secrets.token_hex(8))
    skipped: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for page in pages:
        if isinstance(page, Skipped):
            skipped[page.reason] += 1
            examples.setdefault(page.reason, page.origin)
            continue
        if page.failure:
            _log.warning("Could not read %s", for_terminal(with_place(page.origin, page.failure)))
        for position, evidence in enumerate(evidence_of(page, settings, model)):
            time = None if page.time_source == "file" else page.fetched_at
            yield Content.of(page, evidence.url, position).key(time) if evidence.is_shopify_response else "", evidence
    for reason, count in skipped.items():
        _log.warning("Skipped %s (%s), such as %r", counted(count, "input"), reason, examples[reason])


def _paired(gathered: Iterator[tuple[str, Evidence]]) -> Iterator[tuple[Evidence, Reading | None]]:
    for key, evidence in gathered:
        if pairing_key(evidence):
            yield from _paired_at_the_end(chain([(key, evidence)], gathered))
            return
        yield evidence, None


def _paired_at_the_end(gathered: Iterator[tuple[str, Evidence]]) -> Iterator[tuple[Evidence, Reading | None]]:
    """Any later input may be a Shopify page's partner, so from the first such page on, evidence waits in a spool."""
    offsets, response_offsets = [], {}
    responses: dict[str | None, set[Response]] = defaultdict(set)
    page_times = []
    with tempfile.SpooledTemporaryFile(16 * 1024 * 1024) as spool:

        def spooled(offset: int) -> tuple[str, Evidence]:
            spool.seek(offset)
            entry: tuple[str, Evidence] = pickle.load(spool)
            return entry

        for key, evidence in gathered:
            offsets.append(spool.tell())
            pickle.dump((key, evidence), spool)
            if (product := pairing_key(evidence)) and evidence.is_shopify_response:
                responses[product].add(Response(evidence.fetched_at, key))
                response_offsets[key] = offsets[-1]
            elif product:
                page_times.append((product, evidence.fetched_at))
        taken = {near.page_key for product, time in page_times for near in within_window(time, responses[product])}
        for key, evidence in map(spooled, offsets):
            if not evidence.is_shopify_response:
                near = within_window(evidence.fetched_at, responses[pairing_key(evidence)])
                yield evidence, companion(spooled(response_offsets[response.page_key])[1] for response in near)
            elif key not in taken:
                yield evidence, None
