"""What a worker does with a shard, here or on a cluster: read its pages, and stage their rows as Parquet."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from struct import iter_unpack
from typing import NamedTuple

from msgspec.structs import replace

from workbench.corpus import Shard
from workbench.extraction.llm import Model
from workbench.extraction.values import without_surrogates
from workbench.ingestion.extra import masked_extra
from workbench.ingestion.extract import evidence_of, failed_evidence
from workbench.ingestion.keys import Content, capture_rank, stored_rank
from workbench.ingestion.matches import Match, match, sighting
from workbench.ingestion.rows import RowWriter, html_settings, is_up_to_date, made_by, storable
from workbench.ingestion.selectors import LearnedSelectors
from workbench.model.evidence import Evidence
from workbench.model.page import Page, Skipped
from workbench.model.urls import host_of
from workbench.model.weeks import week_of
from workbench.settings import Settings
from workbench.store.manifest import File
from workbench.store.schema import AsRead, Row, StoredPage, as_table
from workbench.store.snapshot import Snapshot
from workbench.store.transaction import Staging, batches
from workbench.version import EXTRACTOR_VERSION
from workbench.wording import with_place

BATCH_BYTES = 8 * 1024 * 1024  # of pages held at a time
FAILURES_SHOWN = 3

Watch = Callable[[int], AbstractContextManager[None]]  # held while the input with this number is being extracted


@dataclass
class ShardResult:
    files: list[File] = field(default_factory=list)
    inputs: int = 0
    counts: Counter[str] = field(default_factory=Counter)  # named as the fields of the ingest's summary
    skipped: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)  # each with its place
    touched: set[tuple[str, str]] = field(default_factory=set)  # week and host
    replacing: set[str] = field(default_factory=set)  # the weeks in which stored pages give way
    moved: dict[str, str] = field(default_factory=dict)  # the keys of stored pages that get a stated time, with weeks
    redated: set[str] = field(default_factory=set)  # their new keys
    sightings: list[File] = field(default_factory=list)  # apart from `files`, since those of a repeat are kept
    corrected: set[str] = field(default_factory=set)  # the keys of stored pages that get only another `extra`
    confirmed: bytearray = field(default_factory=bytearray)  # those whose `extra` an input repeats, packed

    def absorb(self, other: "ShardResult") -> None:
        self.files += other.files
        self.counts.update(other.counts)
        self.skipped.update(other.skipped)
        self.failures = (self.failures + other.failures)[:FAILURES_SHOWN]
        self.touched |= other.touched
        self.replacing |= other.replacing
        self.moved |= other.moved
        self.redated |= other.redated
        self.sightings += other.sightings
        self.corrected |= other.corrected
        self.confirmed += other.confirmed

    def disputed(self) -> list[str]:
        """Corrections that another input contradicts. Made, they would take turns at each rerun."""
        keys = iter_unpack("16s", self.confirmed) if self.corrected else ()
        return sorted(self.corrected.intersection(key.hex() for (key,) in keys))


@dataclass
class Job:
    """All that an ingest's shards share. The writer's lock is held, so the stored files stay as they are."""

    settings: Settings
    model: Model | None
    stored: Snapshot
    staging: Staging

    @cached_property
    def selectors(self) -> LearnedSelectors:
        """Usually final. Where this ingest teaches more, the commit redoes the pages concerned."""
        return LearnedSelectors(self.stored)

    def is_current(self, row: Row) -> bool:
        site = self.settings.site(row["host"])
        is_read_so = (row["read_by"], row["read_with"]) == (EXTRACTOR_VERSION, html_settings(self.settings, site))
        return is_read_so and is_up_to_date(row["updated_by"], row["extractor_version"], row["settings_hash"], site)


class _Input(NamedTuple):
    """A page that is to be stored, unless the shard holds a better one with its key."""

    number: int
    page: StoredPage
    found: Match


def stage_shard(job: Job, shard: Shard, fatal: Mapping[int, str], watch: Watch) -> ShardResult:
    """`fatal` holds the inputs that ended an earlier attempt, each with the reason."""
    selection = _Selection(job)
    for batch in map(dict, batches(selection.collectable(shard.read()), lambda pair: len(pair[1].body), BATCH_BYTES)):
        # Where the source gives a URL, a stored page is recognised before the cost of extracting it.
        early = {(number, Content.of(page, page.url)) for number, page in batch.items() if page.url}
        matches = _matched(job, batch, early)
        known = {number: (content, matches[number, content]) for number, content in early}
        gathered: list[tuple[int, Content, Evidence]] = []
        for number, page in batch.items():
            if not (number in known and selection.count_if_unchanged(page, *known[number])):
                with watch(number):
                    gathered += [(number, *new) for new in _gather(job, page, fatal.get(number))]
        matches |= _matched(job, batch, {(number, content) for number, content, _ in gathered} - early)
        for number, content, evidence in gathered:
            page, found = batch[number], matches[number, content]
            if not selection.count_if_unchanged(page, content, found, is_lost=number in fatal):
                new = _stored_page(job, page, content, found, evidence, is_lost=number in fatal)
                selection.offer(page, _Input(number, new, found))
    return selection.finish(watch)


def _matched(job: Job, batch: dict[int, Page], inputs: set[tuple[int, Content]]) -> dict[tuple[int, Content], Match]:
    found = match(job.stored, [(batch[number], content) for number, content in inputs])
    return dict(zip(inputs, found, strict=True))


class _Selection:
    """Keeps the best input for each key, and counts what became of the others."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.result = ShardResult()
        self._best: dict[str, _Input] = {}
        self._sightings: dict[str, list[Row]] = defaultdict(list)  # by week

    def collectable(self, inputs: Iterable[Page | Skipped]) -> Iterator[tuple[int, Page]]:
        for number, page in enumerate(inputs):
            self.result.inputs += 1
            urls = filter(None, (page.url, page.final_url if isinstance(page, Page) and page.body else None))
            if isinstance(page, Skipped):
                self.result.skipped[page.reason] += 1
            elif not all(self.job.settings.site(host_of(url)).collect for url in urls):
                self.result.counts["not_collected"] += 1
            else:
                yield number, page

    def count_if_unchanged(self, page: Page, content: Content, found: Match, is_lost: bool = False) -> bool:
        """A stored page never gives way to a worse capture of the same fetch, nor to a crash."""
        if not (stored := found.stored) or found.misdated:
            return False
        rank, held = capture_rank(page), stored_rank(stored)
        is_worse = rank > held or (is_lost and stored["status"] != "failed")
        if not (is_worse or (rank == held and self.job.is_current(stored) and not self._corrects_extra(page, stored))):
            return False
        self._count("unchanged", stored, without_surrogates(page.origin), stored["undated"])
        if page.time_source == "file":
            self._sight(page, found, content.url_key, stored["host"], stored["week"])
        return True

    def _corrects_extra(self, page: Page, stored: Row) -> bool:
        """An undated copy in another table may be another crawl's, and so corrects nothing."""
        if not page.extra or (page.time_source == "file" and page.file and page.origin != stored["origin"]):
            return False
        if masked_extra(page.extra, self.job.settings.site(stored["host"]).keep_personal_data) == stored["extra"]:
            self.result.confirmed += bytes.fromhex(stored["page_key"])
            return False
        self.result.corrected.add(stored["page_key"])
        return True

    def offer(self, page: Page, new: _Input) -> None:
        key, evidence = new.page.page_key, new.page.evidence
        if not self.job.settings.site(host := host_of(evidence.url)).collect:
            self.result.counts["not_collected"] += 1
            return
        self._sight(page, new.found, new.page.url_key, host, week_of(evidence.fetched_at))
        if misdated := new.found.misdated:
            self.result.moved[misdated["page_key"]] = misdated["week"]
            self.result.touched.add((misdated["week"], misdated["host"]))
            self.result.redated |= set() if new.found.stored else {key}
        self.result.counts["repeated"] += key in self._best
        self._best[key] = min(new, self._best.get(key, new), key=_preference)

    def finish(self, watch: Watch) -> ShardResult:
        rows = RowWriter(self.job.settings)
        for number, page, found in self._best.values():
            host, week = host_of(page.evidence.url), week_of(page.evidence.fetched_at)
            with watch(number):
                row = rows.add_records(page, self.job.selectors.in_force(host, week))
                rows.add_evidence(page)
                rows.add_blocks(page)
            self._count("added", row, page.origin, page.undated)
            self.result.touched.add((week, host))
            if found.stored:
                self.result.replacing.add(week)
        self.result.files = rows.write(self.job.staging)
        for week, seen in self._sightings.items():
            self.result.sightings += self.job.staging.write("sightings", week, [as_table("sightings", seen)])
        return self.result

    def _sight(self, page: Page, found: Match, url_key: str, host: str, week: str) -> None:
        if page.file and page.time_source != "path" and not found.is_noted:
            keys = {"page_key": found.page_key, "url_key": url_key, "host": host}
            self._sightings[week].append(keys | sighting(page, page.file))

    def _count(self, fate: str, row: Row, origin: str, undated: bool) -> None:
        self.result.counts.update({fate: 1, "file_times": int(undated)})
        if row["status"] == "failed":
            self.result.counts["failed"] += 1
            self.result.failures.append(with_place(origin, row["status_reason"] or ""))


def _preference(new: _Input) -> tuple[str, bool, datetime]:
    """Of equals, the last is kept. The commit chooses among shards in the same way."""
    return new.page.capture, not new.page.read_by, new.page.evidence.fetched_at


def _gather(job: Job, page: Page, fatal: str | None) -> Iterator[tuple[Content, Evidence]]:
    found = [failed_evidence(page, job.settings, fatal)] if fatal else evidence_of(page, job.settings, job.model)
    return ((Content.of(page, evidence.url, position), evidence) for position, evidence in enumerate(found))


def _stored_page(job: Job, page: Page, content: Content, found: Match, evidence: Evidence, is_lost: bool) -> StoredPage:
    outage = any(notice.code == "llm_unavailable" for reading in evidence.readings for notice in reading.warnings)
    site = job.settings.site(host_of(evidence.url))
    new = StoredPage(
        found.page_key,
        content.url_key,
        origin=page.origin,
        stored_at=job.staging.started,
        undated=page.time_source == "file",
        read_by="" if is_lost or outage else EXTRACTOR_VERSION,
        read_with=html_settings(job.settings, site),
        updated_by=made_by(site),
        evidence=evidence,
        is_sighted=page.file is not None,
        capture=capture_rank(page),
    )
    if (stored := found.stored) and (new.undated or content.key(page.fetched_at) != found.page_key):
        # Copying a file must not move its page to another week.
        evidence.fetched_at = stored["fetched_at"]
        new.origin, new.undated, new.is_sighted = stored["origin"], stored["undated"], bool(stored["is_sighted"])
    if stored and not site.sells_products and not evidence.failure:
        # The setting may be a slip, and only the HTML shows a product that has no markup.
        settings = job.settings.overridden(entity="Product")
        for sold in evidence_of(page, settings, None)[content.position : content.position + 1]:
            read_with = html_settings(settings, settings.site(host_of(evidence.url)))
            sold = replace(sold, fetched_at=evidence.fetched_at, blocks=[])
            if sold.display.kind == "product":
                new.as_read = AsRead(sold, read_with, {site.entity: replace(evidence, blocks=[])})
    return storable(new)
