"""Adding pages to a store, all at once or not at all."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from workbench.corpus import Shard
from workbench.ingestion.context import update_context
from workbench.ingestion.erasure import remove_pages
from workbench.ingestion.llm import language_model
from workbench.ingestion.pool import run_shards
from workbench.ingestion.task import Job, ShardResult, stage_shard
from workbench.model.folders import STORE
from workbench.settings import Settings
from workbench.store.manifest import PAGE_TABLES, File
from workbench.store.schema import SCHEMAS
from workbench.store.snapshot import Snapshot
from workbench.store.transaction import Transaction, transaction
from workbench.store.views import database, rows_of
from workbench.wording import FAILED_PAGES, Progress, Summary, counted

_REPEATS = """
    SELECT shard, page_key FROM (
        FROM staged_keys
        QUALIFY row_number() OVER (PARTITION BY page_key ORDER BY capture, read_by = '', fetched_at, shard DESC) > 1
            OR page_key IN (SELECT unnest($disputed::VARCHAR[]))
    ) ORDER BY shard
"""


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
        total, by_shard = ShardResult(), []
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
    schema = pa.schema([*map(SCHEMAS["records"].field, columns), ("shard", pa.int64())])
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
        for rows in change.find(records(shard), "page_key", repeated, ["status", "undated"]):
            failed, undated = rows["status"].to_pylist().count("failed"), sum(rows["undated"].to_pylist())
            dropped.update(added=len(rows), failed=failed, file_times=undated)
        change.remove(by_shard[shard], "page_key", repeated)
    return dropped


def _count_paired(change: Transaction, weeks: set[str]) -> int:
    ours = (pc.field("stored_at") == change.staging.started) & pc.field("paired")
    return sum(
        len(rows.filter(ours)) for rows in change.read(change.select("records", *weeks), ["stored_at", "paired"])
    )
