"""What a worker does with a shard, here or on a cluster: read its pages, and stage their rows as Parquet."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property

from workbench.batches import batches
from workbench.corpus import Shard
from workbench.extraction.last_resort import Model
from workbench.extraction.text import without_surrogates
from workbench.ingestion.guarded import evidence_of, lost
from workbench.ingestion.keys import page_keys
from workbench.ingestion.rows import Rows, html_settings, is_up_to_date, made_by, storable
from workbench.ingestion.taught import Taught
from workbench.page import Page, Skipped
from workbench.settings import Settings
from workbench.store.manifest import File
from workbench.store.schema import Row, StoredPage
from workbench.store.snapshot import Snapshot
from workbench.store.staging import Staging
from workbench.urls import host_of
from workbench.version import EXTRACTOR_VERSION
from workbench.weeks import week_of
from workbench.wording import with_place

BATCH_BYTES = 8 * 1024 * 1024  # of pages held at a time
FAILURES_SHOWN = 3

Watch = Callable[[int], AbstractContextManager[None]]  # held while the input with this number is being extracted

_LOOKED_UP = [
    "page_key",
    "host",
    "fetched_at",
    "status",
    "status_reason",
    "read_by",
    "read_with",
    "updated_by",
    "extractor_version",
    "settings_hash",
]


@dataclass
class Staged:
    """The result of a shard."""

    files: list[File] = field(default_factory=list)
    inputs: int = 0
    counts: Counter[str] = field(default_factory=Counter)  # named as the fields of the ingest's summary
    skipped: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)  # each with its place
    touched: set[tuple[str, str]] = field(default_factory=set)  # week and host
    replacing: set[str] = field(default_factory=set)  # the weeks in which stored pages give way

    def absorb(self, other: "Staged") -> None:
        self.files += other.files
        self.counts.update(other.counts)
        self.skipped.update(other.skipped)
        self.failures = (self.failures + other.failures)[:FAILURES_SHOWN]
        self.touched |= other.touched
        self.replacing |= other.replacing


@dataclass
class Job:
    """All that an ingest's shards share. The writer's lock is held, so the stored files stay as they are."""

    settings: Settings
    model: Model | None
    stored: Snapshot
    staging: Staging

    @cached_property
    def taught(self) -> Taught:
        """Usually final. Where this ingest teaches more, the commit redoes the pages concerned."""
        return Taught(self.stored)

    def look_up(self, pages: Mapping[str, Page]) -> dict[str, Row]:
        """What is stored under the keys of some pages."""
        times = [page.fetched_at for page in pages.values() if page.time_source != "file"]
        weeks, oldest = {week_of(time) for time in times}, min(times, default=self.staging.started)
        files = [
            file
            for file in self.stored.select("records")
            if (file.week in weeks and (file.keyed_until or oldest) >= oldest)
            or (file.keyed_until is None and len(times) < len(pages))
        ]
        found = self.stored.find(files, "page_key", pages, _LOOKED_UP)
        return {row["page_key"]: row for rows in found for row in rows.to_pylist(maps_as_pydicts="strict")}

    def is_current(self, row: Row) -> bool:
        site = self.settings.site(row["host"])
        is_read_so = (row["read_by"], row["read_with"]) == (EXTRACTOR_VERSION, html_settings(self.settings, site))
        return is_read_so and is_up_to_date(row["updated_by"], row["extractor_version"], row["settings_hash"], site)


def stage_shard(job: Job, shard: Shard, fatal: Mapping[int, str], watch: Watch) -> Staged:
    """`fatal` holds the inputs that ended an earlier attempt, each with the reason."""
    stager = _Stager(job)
    for batch in map(dict, batches(stager.collectable(shard.read()), lambda pair: len(pair[1].body), BATCH_BYTES)):
        # Where the source gives a URL, a stored page is recognised before the cost of extracting it.
        early = {number: page_keys(page, page.url)[0] for number, page in batch.items() if page.url}
        stored = job.look_up({key: batch[number] for number, key in early.items()})
        gathered: list[tuple[int, StoredPage]] = []
        for number, page in batch.items():
            if not stager.count_if_unchanged(page, stored.get(early.get(number, ""))):
                with watch(number):
                    gathered += [(number, new) for new in _gather(job, page, fatal.get(number))]
        stored |= job.look_up({new.page_key: batch[n] for n, new in gathered if new.page_key != early.get(n)})
        for number, new in gathered:
            if not stager.count_if_unchanged(batch[number], stored.get(new.page_key)):
                with watch(number):
                    stager.add(new, stored.get(new.page_key))
    stager.staged.files = stager.rows.write(job.staging)
    return stager.staged


class _Stager:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.staged = Staged()
        self.rows = Rows(job.settings)
        self._keys: set[str] = set()

    def collectable(self, inputs: Iterable[Page | Skipped]) -> Iterator[tuple[int, Page]]:
        for number, page in enumerate(inputs):
            self.staged.inputs += 1
            if isinstance(page, Skipped):
                self.staged.skipped[page.reason] += 1
            elif page.url and not self.job.settings.site(host_of(page.url)).collect:
                self.staged.counts["not_collected"] += 1
            else:
                yield number, page

    def count_if_unchanged(self, page: Page, stored: Row | None) -> bool:
        if not (stored and self.job.is_current(stored)):
            return False
        self._count("unchanged", stored, without_surrogates(page.origin), page.time_source == "file")
        return True

    def add(self, page: StoredPage, stored: Row | None) -> None:
        host = host_of(page.evidence.url)
        if not self.job.settings.site(host).collect:
            self.staged.counts["not_collected"] += 1
            return
        if page.page_key in self._keys:
            self.staged.counts["repeated"] += 1
            return
        self._keys.add(page.page_key)
        if stored:
            page.evidence.fetched_at = stored["fetched_at"]  # copying a file must not move its page to another week
        week = week_of(page.evidence.fetched_at)
        row = self.rows.add_records(page, self.job.taught.before(host, week))
        self.rows.add_evidence(page)
        self.rows.add_blocks(page)
        self._count("added", row, page.origin, page.undated)
        self.staged.touched.add((week, host))
        if stored:
            self.staged.replacing.add(week)

    def _count(self, fate: str, row: Row, origin: str, undated: bool) -> None:
        self.staged.counts.update({fate: 1, "file_times": int(undated)})
        if row["status"] == "failed":
            self.staged.counts["failed"] += 1
            self.staged.failures.append(with_place(origin, row["status_reason"] or ""))


def _gather(job: Job, page: Page, fatal: str | None) -> Iterator[StoredPage]:
    found = [lost(page, job.settings, fatal)] if fatal else evidence_of(page, job.settings, job.model)
    for position, evidence in enumerate(found):
        outage = any(notice.code == "llm_unavailable" for reading in evidence.readings for notice in reading.notices)
        site = job.settings.site(host_of(evidence.url))
        yield storable(
            StoredPage(
                *page_keys(page, evidence.url, position),
                origin=page.origin,
                stored_at=job.staging.started,
                undated=page.time_source == "file",
                read_by="" if fatal or outage else EXTRACTOR_VERSION,
                read_with=html_settings(job.settings, site),
                updated_by=made_by(site),
                evidence=evidence,
            )
        )
