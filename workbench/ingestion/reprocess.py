"""Redoing records from kept evidence, after a change of code or settings, or damage to a file that has no backup.

Only changes that need no HTML can be applied. A setting may be a slip, so what it hides is set aside, and comes back
when the setting is undone."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby, product
from math import ceil
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection
from msgspec.structs import replace

from workbench.errors import StoreError
from workbench.extraction.masks import mask_description, scrubbed, without_contacts
from workbench.ingestion.context import update_context
from workbench.ingestion.extract import masked_extra, reread_or_keep
from workbench.ingestion.pool import Job, ShardResult, Watch, run_shards
from workbench.ingestion.rows import RowWriter, html_settings, is_up_to_date, made_by
from workbench.model.evidence import Display, Evidence, Reading, Value
from workbench.model.folders import STORE
from workbench.model.sources import GRAPH_SYNTAXES, MARKUP_SOURCES
from workbench.model.url_secrets import without_secrets_in
from workbench.model.urls import host_of, is_web_url, normalise_url
from workbench.output import counting
from workbench.settings import Settings, Site
from workbench.store.manifest import DamagedFile, File, Table, read_manifest
from workbench.store.schema import AsRead, StoredPage
from workbench.store.snapshot import Snapshot, pinned, text_array
from workbench.store.transaction import Transaction, transaction
from workbench.store.views import attach, attach_week, database, rows_of
from workbench.version import EXTRACTOR_VERSION
from workbench.wording import Progress, Summary, counted, listed

_log = logging.getLogger(__name__)
_MOST_NAMED = 5
_SHARD_PAGES = 250
_MAKER = "host, updated_by, extractor_version, settings_hash, read_with['keep_personal_data']"
_CHANGES = {
    "selectors": "a configured selector",
    "entity": "another entity type",
    "keep_personal_data": "keep_personal_data",
    "scripts": "the search of all scripts that `placeholders` and `sources` ask for",
    "llm": "the language model",
    "version": "this version's reading of the visible page",
}


@dataclass(repr=False)
class ReprocessSummary(Summary):
    rebuilt: int = 0
    current: int = 0
    without_blocks: int = 0  # among the rebuilt: their markup could not be read again
    needs_html: dict[str, Counter[str]] = field(default_factory=dict)  # by the kind of change, pages per host
    damaged: list[str] = field(default_factory=list)  # files that a repair gave up
    lost: int = 0  # pages whose evidence was in them

    def lines(self) -> Iterator[str]:
        if self.damaged:
            yield f"Gave up {counted(len(self.damaged), 'damaged file')}: {listed(self.damaged, _MOST_NAMED)}."
            yield f"  {counted(self.lost, 'page')} could not be recovered{'; ingest them again' if self.lost else ''}."
        yield f"Rebuilt the records of {counted(self.rebuilt, 'page')}; {self.current:,} were up to date."
        if self.without_blocks:
            yield (
                f"  For {self.without_blocks:,} of them the raw blocks have expired, so their markup could not be "
                "read again; the values read before were used."
            )
        for change, hosts in self.needs_html.items():
            pages = f"{counted(hosts.total(), 'page')} of {listed(sorted(hosts), _MOST_NAMED)}"
            yield f"Could not apply {_CHANGES[change]} to {pages}: that needs the HTML. Ingest those pages again."


class _Outdated(NamedTuple):
    """A shard of stored pages."""

    evidence: File
    keys: list[str]
    may_erase: bool


@dataclass
class _Restated(ShardResult):
    week: str = ""
    keys: list[str] = field(default_factory=list)
    with_new_blocks: list[str] = field(default_factory=list)


def reprocess(
    settings: Settings,
    workspace_folder: Path,
    progress: Progress | None = None,
    repair: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
) -> ReprocessSummary:
    """With `repair`, damaged files are given up, and what can be made from the other files is made again."""
    read_manifest(workspace_folder / STORE)
    with transaction(workspace_folder / STORE) as change, database() as connection:
        run = _Reprocess(change, connection, settings, may_erase=True)
        if repair:
            run.repair()
        change.locate_all(change.files)
        return run.redo_outdated(progress, workers, scheduler)


def reprocess_unasked(settings: Settings, store: Path) -> int:
    """The same before records are shown, so that like compares with like. Returns how many were outdated.

    It erases nothing, and never waits. Where the store cannot be changed now, its records stay as they are."""
    with pinned(store) as snapshot, database() as connection:
        outdated = 0
        for week in _due(snapshot, connection, settings, may_erase=False):
            keys = _outdated(snapshot, connection, settings, week, may_erase=False)
            outdated += sum(map(len, snapshot.find(snapshot.select("evidence", week), "page_key", keys, ["page_key"])))
    if not outdated:
        return 0
    pages = counted(outdated, "page")
    try:
        with transaction(store, wait=False) as change, database() as connection:
            _log.warning("Redoing the records of %s, since the settings or the extractor have changed.", pages)
            summary = _Reprocess(change, connection, settings, may_erase=False).redo_outdated()
    except StoreError as error:
        _log.warning("The outdated records of %s are used as they are: %s.", pages, error)
        return outdated
    held = summary.needs_html.get("keep_personal_data", Counter())
    if hosts := sorted(host for host in held if not settings.site(host).keep_personal_data):
        _log.warning(
            "Personal data of %s is still stored; `workbench reprocess` erases it.", listed(hosts, _MOST_NAMED)
        )
    return outdated


@dataclass
class _Reprocess:
    change: Transaction
    connection: DuckDBPyConnection
    settings: Settings
    may_erase: bool
    summary: ReprocessSummary = field(default_factory=ReprocessSummary)
    touched: set[tuple[str, str]] = field(default_factory=set)  # week and host

    def redo_outdated(
        self, progress: Progress | None = None, workers: int | None = None, scheduler: str | None = None
    ) -> ReprocessSummary:
        change = self.change
        due = _due(change, self.connection, self.settings, self.may_erase)
        job = Job(self.settings, None, Snapshot(change.store, list(change.files)), change.staging)
        if workers is None and not scheduler and due.total() <= _SHARD_PAGES:
            workers = 1  # a second would take longer to start than to help
        with counting("Rebuilt", due.total(), progress) as advance:
            results = run_shards(job, self._shards(sorted(due)), workers, scheduler, advance, restate_shard)
            with closing(results):
                for week, of_week in groupby(results, attrgetter("week")):
                    self._replace(week, list(of_week))
            change.compact()
            update_context(change, self.connection, self.settings, self.touched, change.weeks())
        self._count_needs()
        self.summary.current = sum(file.rows for file in change.select("records")) - self.summary.rebuilt
        return self.summary

    def repair(self) -> None:
        """Pages are lost only with their evidence: all else can be made again, or spared."""
        change = self.change
        damaged = [file for file in change.files if not _is_sound(change, file)]
        change.drop(damaged)
        self.summary.damaged = [file.path for file in damaged]
        self.summary.lost = sum(file.rows for file in damaged if file.table == "evidence")
        if not (weeks := {file.week for file in damaged if file.table not in ("blocks", "sightings")}):
            return
        for week in weeks:
            kept = _values(change, "evidence", "page_key", week)
            for table in ("records", "blocks"):
                change.remove(change.select(table, week), "page_key", _values(change, table, "page_key", week) - kept)
            for pages in change.pages_in_chunks(kept - _values(change, "records", "page_key", week), week):
                rows = RowWriter(self.settings)
                for page in pages.values():
                    rows.add_records(page, {})
                change.add(rows.write(change.staging))
        lost = _values(change, "sightings", "page_key") - _values(change, "records", "page_key")
        change.remove(change.select("sightings"), "page_key", lost)
        # The hosts of lost pages are not known, so every host's context is updated.
        hosts = _values(change, "records", "host") | _values(change, "selectors", "host")
        update_context(change, self.connection, self.settings, product(weeks, hosts), set(change.weeks()) - weeks)

    def _shards(self, weeks: Iterable[str]) -> Iterator[_Outdated]:
        """Each lies within one row group of the evidence, so that a worker reads little else."""
        for week in weeks:
            outdated = _outdated(self.change, self.connection, self.settings, week, self.may_erase)
            for file in self.change.select("evidence", week):
                for rows in self.change.find([file], "page_key", outdated, ["page_key"]):
                    keys = rows["page_key"].to_pylist()
                    size = ceil(len(keys) / ceil(len(keys) / _SHARD_PAGES))
                    for start in range(0, len(keys), size):
                        yield _Outdated(file, keys[start : start + size], self.may_erase)

    def _replace(self, week: str, results: list[_Restated]) -> None:
        change = self.change
        keys = [key for result in results for key in result.keys]
        change.remove(change.select("records", week) + change.select("evidence", week), "page_key", keys)
        change.remove(
            change.select("blocks", week), "page_key", [key for one in results for key in one.with_new_blocks]
        )
        for result in results:
            change.add(result.files)
            self.summary.rebuilt += result.inputs
            self.summary.without_blocks += result.counts["without_blocks"]
            self.touched |= result.touched

    def _count_needs(self) -> None:
        attach(self.connection, "all_pages", self.change, "records", self.change.select("records"))
        sql = """
            SELECT host, read_by, read_with, null_reason IS NOT NULL AND status = 'ok', count(*) FROM all_pages
            WHERE status NOT IN ('failed', 'gated') AND NOT is_shopify_response GROUP BY ALL ORDER BY host
        """
        for host, read_by, pairs, unpriced, pages in rows_of(self.connection, sql):
            had, wanted = dict(pairs or ()), html_settings(self.settings, self.settings.site(host))
            changes = {name for name in had.keys() | wanted.keys() if had.get(name) != wanted.get(name)}
            changes -= set() if unpriced and self.settings.llm else {"llm"}
            changes |= {"version"} if read_by not in ("", EXTRACTOR_VERSION) else set()
            for name in sorted(changes):
                self.summary.needs_html.setdefault(name, Counter())[host] += pages


def _due(snapshot: Snapshot, connection: DuckDBPyConnection, settings: Settings, may_erase: bool) -> Counter[str]:
    """How many pages of each week are outdated. A week without evidence has nothing to be redone from."""
    with_evidence = {file.week for file in snapshot.select("evidence")}
    files = [file for file in snapshot.select("records") if file.week in with_evidence]
    attach(connection, "all_pages", snapshot, "records", files)
    due: Counter[str] = Counter()
    for *maker, week, pages in rows_of(connection, f"SELECT {_MAKER}, week, count(*) FROM all_pages GROUP BY ALL"):
        if _is_outdated(maker, settings, may_erase):
            due[week] += pages
    return due


def _outdated(
    snapshot: Snapshot, connection: DuckDBPyConnection, settings: Settings, week: str, may_erase: bool
) -> pa.Array:
    attach_week(connection, snapshot, week)
    groups = rows_of(connection, f"SELECT {_MAKER}, list(page_key) FROM week_pages GROUP BY ALL")
    return text_array([key for *maker, keys in groups if _is_outdated(maker, settings, may_erase) for key in keys])


def _is_outdated(maker: list[Any], settings: Settings, may_erase: bool) -> bool:
    host, updated_by, version, settings_hash, is_personal = maker
    site = settings.site(host)
    must_erase = may_erase and is_personal and not site.keep_personal_data
    return must_erase or not is_up_to_date(updated_by, version, settings_hash, site)


def _is_sound(change: Transaction, file: File) -> bool:
    try:
        change.locate(file)
    except DamagedFile:
        return False
    return True


def _values(change: Transaction, table: Table, column: str, *weeks: str) -> set[str]:
    parts = change.read(change.select(table, *weeks), [column])
    return {value for rows in parts for value in rows[column].unique().to_pylist()}


def restate_shard(job: Job, shard: _Outdated, fatal: Mapping[int, str], watch: Watch) -> _Restated:
    """What a worker does. A page that ended an earlier attempt keeps its evidence, and gets a failed record."""
    week, rows = shard.evidence.week, RowWriter(job.settings)
    result = _Restated(inputs=len(shard.keys), week=week, keys=shard.keys)
    blocks = job.stored.blocks(shard.keys, week)
    for number, (key, page) in enumerate(Snapshot(job.stored.store, [shard.evidence]).pages(shard.keys).items()):
        host, url_key = host_of(page.evidence.url), page.url_key
        site = job.settings.site(host)
        result.touched.add((week, host))
        if number in fatal:
            failed = replace(page.evidence, failure=fatal[number])
            rows.add_records(replace(page, evidence=failed, read_by="", updated_by=made_by(site)), {})
            rows.add_evidence(page)
            continue
        page.evidence.blocks = blocks.get(key, [])
        result.counts["without_blocks"] += page.evidence.has_expired
        with watch(number):
            _bring_up_to_date(page, job.settings, site, shard.may_erase)
            rows.add_records(page, job.selectors.in_force(host, week))
        rows.add_evidence(page)
        if page.evidence.blocks != blocks.get(key, []) or page.url_key != url_key:
            rows.add_blocks(page)
            result.with_new_blocks.append(key)
    result.files = rows.write(job.staging)
    return result


def _bring_up_to_date(page: StoredPage, settings: Settings, site: Site, may_erase: bool) -> None:
    """Also notes which settings the evidence now reflects. Personal data goes only with `may_erase`."""
    page.url_key = normalise_url(page.url_key) if is_web_url(page.url_key) else page.url_key  # without its secrets
    page.origin = without_secrets_in(page.origin)
    source = page.as_read or AsRead(scrubbed(page.evidence), page.read_with)
    blocks = page.evidence.blocks
    is_unwanted = "keep_personal_data" in source.read_with and not site.keep_personal_data
    reading_site = site.overridden(keep_personal_data=True) if is_unwanted and not may_erase else site
    own = reread_or_keep(
        replace(source.evidence, blocks=blocks), reading_site.overridden(entity=source.evidence.entity)
    )
    others, read_with = dict(source.for_other_entities), dict(source.read_with)
    if is_unwanted and may_erase:
        own = _without_personal_data(own, own.has_expired)
        others = {entity: _without_personal_data(each, expired=True) for entity, each in others.items()}
        del read_with["keep_personal_data"]

    evidence, wanted = own, html_settings(settings, site)
    applied = {*read_with, *wanted} if own.failure else set()
    if site.entity != own.entity and (other := _for_entity(own, others, reading_site)):
        evidence = other
        if not site.sells_products:  # a product is also read from the visible page
            applied |= {"entity", "scripts"}
        if any(each.source in GRAPH_SYNTAXES and each.verdict == "subject" for each in other.readings):
            others[site.entity] = replace(other, blocks=[])
    if not site.selectors:
        evidence = replace(evidence, readings=[each for each in evidence.readings if each.source != "selector"])
        applied.add("selectors")

    page.as_read = AsRead(replace(own, blocks=[]), read_with, others) if others or evidence != own else None
    page.evidence, page.updated_by = replace(evidence, blocks=own.blocks), made_by(site)
    page.read_with = {name: value for name, value in read_with.items() if name not in applied}
    page.read_with |= {name: value for name, value in wanted.items() if name in applied}


def _for_entity(own: Evidence, others: dict[str, Evidence], site: Site) -> Evidence | None:
    """None where the markup has expired, and was never read for this type."""
    if own.has_expired:
        return others.get(site.entity)
    evidence = replace(reread_or_keep(own, site), entity=site.entity)
    return evidence if site.sells_products else _without_product(evidence)


def _without_product(evidence: Evidence) -> Evidence:
    """For another entity, the page gives only its heading."""
    readings = [each for each in evidence.readings if each.source in (*MARKUP_SOURCES, "selector")]
    if (visible := evidence.reading("visible")) and "title" in visible.fields:
        readings.append(Reading("visible", fields={"title": visible.fields["title"]}))
    kind = evidence.display.kind if evidence.display.kind in ("not_found", "blocked") else "other"
    return replace(evidence, readings=readings, display=Display(kind, evidence.display.heading))


def _without_personal_data(evidence: Evidence, expired: bool) -> Evidence:
    """Blocks are masked as they are read again. Values that outlived theirs and may name a person go."""
    evidence = replace(evidence, extra=masked_extra(evidence.extra, keeps_personal_data=False))
    if evidence.entity == "Person":
        kept = [] if expired else [each for each in evidence.readings if each.source in GRAPH_SYNTAXES]
        return replace(evidence, headings=[], readings=kept, display=Display())
    for reading in evidence.readings:
        if expired and reading.source in MARKUP_SOURCES:
            reading.properties = {}
            fields = ((name, value) for name, value in reading.fields.items() if name != "brand")
            reading.fields = {name: Value(without_contacts(value.raw), value.pointer) for name, value in fields}
        mask_description(reading)
    return evidence
