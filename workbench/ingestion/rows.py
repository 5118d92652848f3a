"""From a page's evidence to the rows that are stored for it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime

import msgspec
from msgspec import structs

from workbench.extraction.values import without_surrogates
from workbench.ingestion.extract import outcome_of, pairing_key
from workbench.model.evidence import Reading
from workbench.model.urls import host_of
from workbench.model.weeks import week_of
from workbench.settings import Settings, Site
from workbench.store.manifest import PAGE_TABLES, File, Table
from workbench.store.schema import Links, Row, StoredPage, as_table, blocks_rows, digest, evidence_row, records_row
from workbench.store.transaction import Staging, Transaction
from workbench.version import EXTRACTOR_VERSION

# The settings that act on a page's HTML, and so cannot be applied to its evidence afterwards.
_APPLIED_TO_HTML = ("entity", "selectors", "keep_personal_data")


class RowWriter:
    """The rows of some pages, on their way to staged files."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rows: dict[tuple[Table, str, datetime | None], list[Row]] = defaultdict(list)

    def add_records(
        self, page: StoredPage, learned: dict[str, str], companion: Reading | None = None, links: Links | None = None
    ) -> Row:
        site = self._settings.site(host_of(page.evidence.url))
        outcome = outcome_of(page.evidence, site, learned, companion)
        used = selectors_digest(learned, site) if outcome.facts.wants_selector else ""
        row = records_row(page, outcome, structs.replace(links or Links(), learned=used))
        row["shopify_key"] = pairing_key(page.evidence)
        self._add("records", page, [row])
        return row

    def add_evidence(self, page: StoredPage) -> None:
        self._add("evidence", page, [evidence_row(page, host_of(page.evidence.url))])

    def add_blocks(self, page: StoredPage) -> None:
        if self._settings.store.retention_days:
            self._add("blocks", page, blocks_rows(page, host_of(page.evidence.url)))

    def write(self, staging: Staging) -> list[File]:
        files = []
        for (table, week, stored_at), rows in self._rows.items():
            files += staging.write(table, week, [as_table(table, rows)], stored_at)
        return files

    def _add(self, table: Table, page: StoredPage, rows: list[Row]) -> None:
        stored_at = page.stored_at if table == "blocks" else None  # rewriting blocks must not prolong their life
        self._rows[table, week_of(page.evidence.fetched_at), stored_at].extend(rows)


def remove_pages(change: Transaction, keys: Collection[str], weeks: Iterable[str]) -> None:
    """A copy of a page's file may have been seen in any week."""
    files = [file for week in weeks for table in PAGE_TABLES for file in change.select(table, week)]
    change.remove(files + change.select("sightings"), "page_key", keys)


def storable(page: StoredPage) -> StoredPage:
    """A lone surrogate, from a file's name or a JSON escape, would make Arrow refuse every page beside it."""
    try:
        msgspec.json.encode(page)
    except UnicodeEncodeError:
        text = json.dumps(msgspec.to_builtins(page), ensure_ascii=False)
        return msgspec.convert(json.loads(without_surrogates(text)), StoredPage)
    return page


def html_settings(settings: Settings, site: Site) -> dict[str, str]:
    """A digest of each such setting that is not at its default."""
    applied = site.model_dump(include=set(_APPLIED_TO_HTML), exclude_defaults=True)
    marks = {path: own.decimal_marks for path, own in site.by_path.items() if own.decimal_marks != site.decimal_marks}
    if (site.decimal_marks or marks) and site.selectors.keys() & {"price", "list_price"}:
        applied["selectors"] = [applied["selectors"], site.decimal_marks, *sorted(marks.items())]
    if site.searches_all_scripts:
        applied["scripts"] = True
    if settings.llm:
        applied["llm"] = [settings.llm.provider, settings.llm.model]
    return {name: digest(value) for name, value in applied.items()}


def made_by(site: Site) -> str:
    return f"{EXTRACTOR_VERSION} {site.hash}"


def is_up_to_date(updated_by: str, extractor_version: str, settings_hash: str, site: Site) -> bool:
    """Whether today's code and settings have gone over both a page's evidence and its records."""
    return (updated_by, extractor_version, settings_hash) == (made_by(site), EXTRACTOR_VERSION, site.hash)


def selectors_digest(learned: dict[str, str], site: Site) -> str:
    return digest(learned) if learned and site.learn_selectors else ""
