"""The one object that joins the stages. Imports are late, so that a command loads only what it uses."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import StoreError, WorkbenchError
from workbench.model.folders import ARCHIVES, FIXTURES, SETTINGS_FILE, STORE
from workbench.version import BUILD
from workbench.wording import Progress

if TYPE_CHECKING:
    from pandas import DataFrame

    from workbench.analysis.judging import Judgement
    from workbench.analysis.review import WeeklyReview
    from workbench.answers.audit import AuditResult, AuditSummary
    from workbench.answers.fixtures import Answers, Replay, SavedFixture
    from workbench.corpus import Source
    from workbench.fetch import FetchSummary
    from workbench.ingestion.erasure import ErasureSummary
    from workbench.ingestion.expiry import PruneSummary
    from workbench.ingestion.ingest import IngestSummary
    from workbench.ingestion.reprocess import ReprocessSummary
    from workbench.model.record import Record
    from workbench.running.notebooks import NotebookRun
    from workbench.running.notify import NotifySummary
    from workbench.running.reports import Report
    from workbench.settings import Settings
    from workbench.store import Store

_log = logging.getLogger(__name__)
_UP_TO_DATE = ".up-to-date"


class Workspace:
    """A folder with `workbench.toml`, `store/` and `reports/`."""

    def __init__(self, path: str | Path = ".") -> None:
        self.path = Path(path).expanduser().resolve()

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @property
    def settings(self) -> Settings:
        """Read afresh, so that a notebook sees an edit at once."""
        from workbench.settings import load_settings

        if not self.path.is_dir():
            raise WorkbenchError(f"there is no workspace at {self.path}; `workbench init` or `ingest` makes one")
        return load_settings(self.path)

    @property
    def settings_path(self) -> Path:
        return self.path / SETTINGS_FILE

    @property
    def store(self) -> Store:
        from workbench.store import Store

        return Store(self.path / STORE)

    def up_to_date_store(self) -> Store:
        """The store, once the records that other code or settings made are redone.

        Looking for them reads every week, and loads the settings and the extractor. So the store notes what it was
        last found up to date with, and while none of that changes, a query needs none of them."""
        note, state = self.path / STORE / _UP_TO_DATE, self._state()
        with suppress(OSError):
            if not self.store.exists() or note.read_bytes() == state:
                return self.store
        from workbench.ingestion.reprocess import reprocess_unasked

        if not reprocess_unasked(self.settings, self.store.path) and state == self._state():
            with suppress(OSError):  # a read-only store is looked through each time
                note.write_bytes(state)
        return self.store

    def init(self) -> list[Path]:
        """Make the workspace, with its own copies of the notebooks. Returns the new files; no edit is overwritten."""
        from workbench.running.copies import copy_notebooks, update_copies

        created = self._create() + copy_notebooks(self.path)
        update_copies(self.path)
        return created

    def extract(self, *sources: Source, **options: Any) -> DataFrame:
        """The records of saved pages, in input order, with nothing stored. Options are those of `records`."""
        from workbench.store.frames import records_frame

        return records_frame(self.records(*sources, **options))

    def records(
        self,
        *sources: Source,
        url: str | None = None,
        fetched_at: str | date | datetime | None = None,
        columns: Mapping[str, str] | None = None,
        grain: str | None = None,
        entity: str | None = None,
    ) -> Iterator[Record]:
        """Like `extract`, one record at a time."""
        from workbench.corpus import ReadOptions, read_pages
        from workbench.ingestion.preview import preview

        settings = self.settings.overridden(grain=grain, entity=entity)
        pages = read_pages(sources, ReadOptions.checked(url=url, fetched_at=fetched_at, columns=columns))
        for _, outcome in preview(pages, settings, self.path):
            yield from outcome.records

    def ingest(
        self,
        *sources: Source,
        url: str | None = None,
        fetched_at: str | date | datetime | None = None,
        columns: Mapping[str, str] | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> IngestSummary:
        """Add pages to the store, all at once or not at all. A source is a path, an address, a DataFrame or rows."""
        from workbench.corpus import ReadOptions, plan_shards
        from workbench.ingestion.ingest import ingest

        shards = plan_shards(sources, ReadOptions.checked(url=url, fetched_at=fetched_at, columns=columns))
        self._create()
        return ingest(shards, self.settings, self.path, workers=workers, scheduler=scheduler, progress=progress)

    def fetch(
        self,
        *targets: str | Path,
        pattern: str | None = None,
        sample: int | None = None,
        render: bool = False,
        progress: Progress | None = None,
    ) -> tuple[FetchSummary, IngestSummary | None]:
        """Download pages politely into a WARC, then ingest it. With no target, the sites of the settings."""
        from workbench.fetch import fetch
        from workbench.ingestion.erasure import forget_gated

        self._create()
        folder = self.path / ARCHIVES
        fetched = fetch(
            targets, self.settings, folder, pattern=pattern, sample=sample, render=render, progress=progress
        )
        ingested = self.ingest(*fetched.archives) if fetched.archives else None
        if fetched.archives:
            forget_gated(self.store, fetched.archives)
        fetched.mark_ingested()
        return fetched, ingested

    def sql(self, query: str, parameters: Mapping[str, Any] | None = None) -> DataFrame:
        """Query the store's views. Pass values as `$name` parameters."""
        return self.up_to_date_store().query(query, parameters)

    def rows(self, query: str) -> AbstractContextManager[tuple[list[str], Iterable[Mapping[str, Any]]]]:
        """Like `sql`, for a result of any size: its columns, and its rows one at a time."""
        return self.up_to_date_store().rows(query)

    def export(self, file: str | Path, query: str = "SELECT * FROM records") -> int:
        """Write a query's result as CSV, JSON Lines or Parquet, by the file's suffix. Returns the number of rows."""
        from workbench.store.export import export

        return export(self.up_to_date_store(), query, str(file))

    def review(self, week: str | None = None) -> WeeklyReview:
        """A week's rates, alerts and causes; by default the latest week with data."""
        from workbench.analysis.review import review_week

        return review_week(self.up_to_date_store(), self.settings, week)

    def rates(self, week: str | None = None) -> DataFrame:
        """Rates per host and week, up to the given week."""
        return self.review(week).rates

    def alerts(self, week: str | None = None, day: str | date | None = None) -> DataFrame:
        """The report's findings as data, for a week or a single day."""
        return self.judge(week, day).alerts

    def judge(self, week: str | None = None, day: str | date | None = None) -> Judgement:
        """The same as findings, with the notes that cast doubt on a host, and without loading pandas."""
        from workbench.analysis.judging import judge

        return judge(self.up_to_date_store(), self.settings, week, day)

    def acknowledge(self, host: str, note: str, metric: str | None = None, until: str | None = None) -> DataFrame:
        """Accept the host's open alerts as known, for good or up to and including a week. Returns the new entries."""
        from workbench.store.acknowledgements import acknowledgements_frame, add_acknowledgements

        entries = self.review().acknowledging(host, note, metric, until)
        add_acknowledgements(self.path, entries)
        return acknowledgements_frame(entries)

    def acknowledgements(self) -> DataFrame:
        """All entries of `acknowledged.toml`, with those whose end has passed."""
        from workbench.store.acknowledgements import acknowledgements_frame, read_acknowledgements

        _ = self.settings  # in the wrong folder, an empty list would mislead
        return acknowledgements_frame(read_acknowledgements(self.path))

    def unacknowledge(self, host: str, metric: str | None = None) -> DataFrame:
        """Undo the host's acknowledgements. Returns the entries that were removed."""
        from workbench.store.acknowledgements import acknowledgements_frame, remove_acknowledgements

        return acknowledgements_frame(remove_acknowledgements(self.path, host, metric))

    def report(self, week: str | None = None) -> Report:
        """Execute the weekly notebook into `reports/<week>/index.html`."""
        from workbench.running.reports import weekly_report

        self._prepare()
        return weekly_report(self.path, self.store, week)

    def notify(self, report: Report) -> NotifySummary:
        """Send a report's summary to each address under `[notify]` that has not had its news yet."""
        from workbench.running.notify import notify

        return notify(report, self.settings.notify, self.path)

    def profile(self, host: str, week: str | None = None) -> NotebookRun:
        """Execute the host profile notebook."""
        from workbench.running.reports import host_profile

        self._prepare()
        return host_profile(self.path, self.store, host, week)

    def explore(self, *targets: str | Path, **parameters: Any) -> NotebookRun:
        """Execute the exploring notebook on a stored host, saved pages or live URLs."""
        from workbench.running.reports import explore_notebook
        from workbench.settings import Settings

        Settings().overridden(currency=parameters.get("currency"))  # a mistyped code is refused before any fetch
        self._create()
        return explore_notebook(self.path, targets, **parameters)

    def run(
        self, notebook: str | Path, parameters: Mapping[str, Any] | Iterable[tuple[str, str]] | None = None
    ) -> NotebookRun:
        """Execute a notebook, given by name or path, into `reports/`. Pairs of name and text may repeat a name."""
        from workbench.running.notebooks import run_notebook
        from workbench.running.parameters import grouped

        self._prepare()
        return run_notebook(
            self.path, notebook, parameters if isinstance(parameters, Mapping) else grouped(parameters or ())
        )

    def audit(self, file: str | Path, sample: int = 50, seed: int = 0) -> AuditSummary:
        """Write a CSV file of sampled prices, with an empty `true_price`. One that holds answers is never replaced."""
        from workbench.answers.audit import draw

        return draw(self.up_to_date_store(), Path(file).expanduser(), sample, seed)

    def check(self, file: str | Path | None = None) -> AuditResult | Replay:
        """Compare today's records with an audit's filled sheet, or else with `fixtures/`. See the result's `wrong`."""
        from workbench.answers.audit import check_sheet
        from workbench.answers.fixtures import replay

        if file is None:
            return replay(self.path / FIXTURES, self.settings)
        return check_sheet(self.up_to_date_store(), Path(file).expanduser())

    def fixture(
        self,
        source: str | Path,
        answers: Answers | None = None,
        *,
        url: str | None = None,
        fetched_at: str | date | datetime | None = None,
    ) -> SavedFixture:
        """Keep a saved page in `fixtures/` with its right answers, by default today's price and currency."""
        from workbench.answers.fixtures import only_page, save
        from workbench.corpus import ReadOptions, read_pages

        options = ReadOptions.checked(url=url, fetched_at=fetched_at)
        page = only_page(read_pages([source], options), options.url)
        return save(self.path / FIXTURES, self.settings, page, answers or {})

    def reprocess(
        self,
        progress: Progress | None = None,
        repair: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> ReprocessSummary:
        """Redo the records that other code or settings made, from their evidence. `repair` sets damaged files aside."""
        from workbench.ingestion.reprocess import reprocess

        self._expire()
        return reprocess(self.settings, self.path, progress, repair, workers, scheduler)

    def prune(self) -> PruneSummary:
        """Remove the raw blocks, fetched archives and cached answers that have expired."""
        from workbench.ingestion.expiry import prune

        return prune(self.settings, self.path)

    def forget(self, target: str) -> ErasureSummary:
        """Erase a host or a URL from the store, archives and caches."""
        from workbench.ingestion.erasure import forget

        self._expire()
        return forget(target, self.path)

    def _state(self) -> bytes:
        from workbench.store.manifest import MANIFEST

        digest = hashlib.sha256(BUILD.encode())
        for path in (self.settings_path, self.path / STORE / MANIFEST):
            try:
                digest.update(path.read_bytes())
            except OSError as error:  # what that means is for its reader to say
                digest.update(str(error.errno).encode())
        return digest.hexdigest().encode()

    def _create(self) -> list[Path]:
        from workbench.settings import create_workspace

        created = create_workspace(self.path)
        self._expire()
        return created

    def _prepare(self) -> None:
        """For a notebook, which only reads the store, and so must run even where that cannot be changed."""
        _ = self.settings  # a missing workspace or a misspelt setting is named before any cell runs
        try:
            self._expire()
        except StoreError as error:
            _log.warning("What has expired was not removed: %s.", error)
        self.up_to_date_store()

    def _expire(self) -> None:
        if self.store.exists() or self.settings_path.exists():
            self.prune()
