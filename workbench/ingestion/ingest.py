"""Adding pages to a store, all at once or not at all.

Each worker runs `stage_shard`, which reads a shard's pages and stages their rows as Parquet. `ingest` commits them."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from struct import iter_unpack
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from msgspec.structs import replace

from workbench.corpus import Shard
from workbench.extraction.values import without_surrogates
from workbench.ingestion.context import update_context
from workbench.ingestion.extract import evidence_of, failed_evidence, masked_extra
from workbench.ingestion.llm import language_model
from workbench.ingestion.matches import Content, Match, capture_rank, has_refused_time, match, sighting, stored_rank
from workbench.ingestion.pool import Job, ShardResult, Watch, run_shards
from workbench.ingestion.rows import RowWriter, html_settings, is_up_to_date, made_by, remove_pages, storable
from workbench.model.evidence import Evidence
from workbench.model.folders import STORE
from workbench.model.page import Page, Skipped
from workbench.model.urls import host_of
from workbench.model.weeks import week_of
from workbench.settings import Settings
from workbench.store.manifest import PAGE_TABLES, File
from workbench.store.schema import AsRead, Row, StoredPage, arrow_schema, as_table
from workbench.store.snapshot import Snapshot
from workbench.store.transaction import Transaction, batches, transaction
from workbench.store.views import database, rows_of
from workbench.version import EXTRACTOR_VERSION
from workbench.wording import FAILED_PAGES, Progress, Summary, counted, with_place

_REPEATS = """
    SELECT shard, page_key FROM (
        FROM staged_keys
        QUALIFY row_number() OVER (PARTITION BY page_key ORDER BY capture, read_by = '', fetched_at, shard DESC) > 1
            OR page_key IN (SELECT unnest($disputed::VARCHAR[]))
    ) ORDER BY shard
"""

_BATCH_BYTES = 8 * 1024 * 1024  # of pages held at a time
_FAILURES_SHOWN = 3


@dataclass(frozen=True, repr=False)
class IngestSummary(Summary):
    """Every input is added, replaced, unchanged, repeated, not collected or skipped."""

    workspace: Path
    added: int = 0
    replaced: int = 0  # other code or settings had made their records, or they now have a stated time or better capture
    unchanged: int = 0
    repeated: int = 0  # the same new page again, among these inputs
    not_collected: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # by reason
    failed: int = 0  # among the added, replaced and unchanged, as are the next two
    file_times: int = 0
    paired: int = 0
    first_failures: list[str] = field(default_factory=list)

    @property
    def pages(self) -> int:
        return self.added + self.replaced + self.unchanged

    def lines(self) -> Iterator[str]:
        fates = f"{self.added:,} added, {self.replaced:,} replaced, {self.unchanged:,} unchanged"
        yield f"Ingested {counted(self.pages, 'page')}: {fates}."
        if self.paired:
            yield f"  {self.paired:,} of them went to their product pages as Shopify's evidence."
        if self.failed:
            where = "" if self.workspace == Path.cwd() else f" -w {shlex.quote(str(self.workspace))}"
            yield f'  {self.failed:,} of them failed. To list them: workbench sql{where} "{FAILED_PAGES}"'
            yield from (f"    {failure[:300]}" for failure in self.first_failures)
        if self.file_times:
            yield (
                f"  {self.file_times:,} of them had no date, so the file's own time was used. "
                "To give them another, ingest them again with --fetched-at."
            )
        if self.repeated:
            yield f"Left out {counted(self.repeated, 'repeat')} of the same page, with the same URL, time and body."
        if self.not_collected:
            yield f"Left out {counted(self.not_collected, 'page')} of sites with collect = false."
        for reason, count in sorted(self.skipped.items()):
            yield f"Skipped {counted(count, 'input')}: {reason}."


@dataclass
class _Staged(ShardResult):
    skipped: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)  # each with its place
    replacing: set[str] = field(default_factory=set)  # the weeks in which stored pages give way
    moved: dict[str, str] = field(default_factory=dict)  # the keys of stored pages that get a stated time, with weeks
    redated: set[str] = field(default_factory=set)  # their new keys
    sightings: list[File] = field(default_factory=list)  # apart from `files`, since those of a repeat are kept
    corrected: set[str] = field(default_factory=set)  # the keys of stored pages that get only another `extra`
    confirmed: bytearray = field(default_factory=bytearray)  # those whose `extra` an input repeats, packed

    def absorb(self, other: "_Staged") -> None:
        self.files += other.files
        self.counts.update(other.counts)
        self.skipped.update(other.skipped)
        self.failures = (self.failures + other.failures)[:_FAILURES_SHOWN]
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


def ingest(
    shards: Iterable[Shard],
    settings: Settings,
    workspace_folder: Path,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> IngestSummary:
    workspace_folder = workspace_folder.resolve()
    with transaction(workspace_folder / STORE) as change:
        stored = Snapshot(change.store, list(change.files))
        model = language_model(settings, workspace_folder, Path(change.staging.folder).name)
        total, by_shard = _Staged(), []
        job = Job(settings, model, stored, change.staging)
        for staged in run_shards(job, shards, workers, scheduler, progress, stage_shard):
            total.absorb(staged)
            by_shard.append(staged.files)
        counts = total.counts
        if total.touched:
            disputed = total.disputed()
            counts["replaced"] = sum(_remove_replaced(change, week, total.files, disputed) for week in total.replacing)
            counts["replaced"] += len(total.redated)
            remove_pages(change, total.moved, set(total.moved.values()))
            change.add(total.files)
            with database("512MB") as connection:
                repeats = _drop_repeats(change, connection, by_shard, disputed)
                counts.subtract(repeats)
                counts["repeated"] += repeats["added"]
                counts["added"] -= counts["replaced"]
                change.compact()
                update_context(change, connection, settings, total.touched, stored.weeks())
            counts["paired"] = _count_paired(change, {week for week, _ in total.touched})
        change.add(total.sightings)
    return IngestSummary(workspace_folder, skipped=dict(total.skipped), first_failures=total.failures, **counts)


def _remove_replaced(change: Transaction, week: str, staged: list[File], disputed: list[str]) -> int:
    """Remove the stored pages that staged ones replace, and return their number."""
    records = [file for file in staged if (file.table, file.week) == ("records", week)]
    keys = pa.concat_tables(change.read(records, ["page_key"]))["page_key"].combine_chunks()
    keys = keys.filter(pc.invert(pc.is_in(keys, pa.array(disputed, keys.type))))
    return {table: change.remove(change.select(table, week), "page_key", keys) for table in PAGE_TABLES}["records"]


def _drop_repeats(
    change: Transaction, connection: DuckDBPyConnection, by_shard: list[list[File]], disputed: list[str]
) -> Counter[str]:
    """Of a page that several shards staged, keep the best. Returns what the others had added to the counts."""

    def records(shard: int) -> list[File]:
        return [file for file in by_shard[shard] if file.table == "records"]

    columns = ["page_key", "capture", "read_by", "fetched_at"]
    schema = pa.schema([*map(arrow_schema("records").field, columns), ("shard", pa.int64())])
    keys = (
        pa.record_batch([*(rows[name].combine_chunks() for name in columns), pa.repeat(shard, len(rows))], schema)
        for shard in range(len(by_shard))
        for rows in change.read(records(shard), columns)
    )
    dropped: Counter[str] = Counter()
    if len(by_shard) < 2 and not disputed:
        return dropped
    connection.register("staged_keys", pa.RecordBatchReader.from_batches(schema, keys))
    for shard, group in groupby(rows_of(connection, _REPEATS, {"disputed": disputed}), itemgetter(0)):
        repeated = [key for _, key in group]
        for rows in change.find(records(shard), "page_key", repeated, ["status", "status_reason", "undated"]):
            dropped.update(name for row in rows.to_pylist() for name in _counted_as("added", row))
        change.remove(by_shard[shard], "page_key", repeated)
    return dropped


def _counted_as(fate: str, row: Row) -> list[str]:
    """The summary's counts that a page adds to. One whose date was refused is filed by another, but had one."""
    also = {"failed": row["status"] == "failed", "file_times": row["undated"] and not has_refused_time(row)}
    return [fate, *filter(also.get, also)]


def _count_paired(change: Transaction, weeks: set[str]) -> int:
    ours = (pc.field("stored_at") == change.staging.started) & pc.field("paired")
    return sum(
        len(rows.filter(ours)) for rows in change.read(change.select("records", *weeks), ["stored_at", "paired"])
    )


class _Input(NamedTuple):
    """A page that is to be stored, unless the shard holds a better one with its key."""

    number: int
    page: StoredPage
    found: Match


def stage_shard(job: Job, shard: Shard, fatal: Mapping[int, str], watch: Watch) -> _Staged:
    """`fatal` holds the inputs that ended an earlier attempt, each with the reason."""
    selection = _Selection(job)
    for batch in map(dict, batches(selection.collectable(shard.read()), lambda pair: len(pair[1].body), _BATCH_BYTES)):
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
        self.result = _Staged()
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
        if not (is_worse or (rank == held and self._is_current(stored) and not self._corrects_extra(page, stored))):
            return False
        self._count("unchanged", stored, without_surrogates(page.origin))
        if page.time_source == "file":
            self._sight(page, found, content.url_key, stored["host"], stored["week"])
        return True

    def _is_current(self, row: Row) -> bool:
        site = self.job.settings.site(row["host"])
        is_read_so = (row["read_by"], row["read_with"]) == (EXTRACTOR_VERSION, html_settings(self.job.settings, site))
        return is_read_so and is_up_to_date(row["updated_by"], row["extractor_version"], row["settings_hash"], site)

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

    def finish(self, watch: Watch) -> _Staged:
        rows = RowWriter(self.job.settings)
        for number, page, found in self._best.values():
            host, week = host_of(page.evidence.url), week_of(page.evidence.fetched_at)
            with watch(number):
                row = rows.add_records(page, self.job.selectors.in_force(host, week))
                rows.add_evidence(page)
                rows.add_blocks(page)
            self._count("added", row, page.origin)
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

    def _count(self, fate: str, row: Row, origin: str) -> None:
        self.result.counts.update(_counted_as(fate, row))
        if row["status"] == "failed":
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
