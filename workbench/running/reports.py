"""Run the weekly report and a host's profile into the workspace's `reports/`.

The notebook does the analysis, so its libraries are imported here only where they are needed."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from workbench.errors import WorkbenchError
from workbench.model.folders import REPORTS
from workbench.model.weeks import named_week
from workbench.output import replacing
from workbench.running import SUMMARY_JSON
from workbench.running.notebooks import NotebookRun, run_notebook
from workbench.running.pages import PAGE, PROFILES, index_page, weekly_pages, with_profile_links
from workbench.settings import load_settings
from workbench.store import Store
from workbench.wording import slug


class Doubt(NamedTuple):
    host: str
    kind: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Report(NotebookRun):
    week: str
    headline: str
    alerts: list[dict[str, Any]]  # as in `summary.json`
    doubts: list[Doubt]  # the notes that cast doubt on a host's data
    is_stale: bool  # it is of the latest week, and that week's data is over eight days old
    is_first_look: bool


def weekly_report(workspace: Path, store: Store, week: str | None = None) -> Report:
    week = _checked_week(store, week, [])
    told: dict[str, Any] = {}

    def folder_of(staged: Path) -> Path:
        written = staged / SUMMARY_JSON
        told.update(json.loads(written.read_bytes()) if written.exists() else _summary(workspace, store, week))
        return workspace / REPORTS / named_week(told["week"])

    run = run_notebook(workspace, "weekly_report", {"week": week}, folder_of)
    _link_up(workspace / REPORTS)
    return Report(
        **vars(run),
        week=told["week"],
        headline=told["headline"],
        alerts=told["alerts"],
        doubts=[Doubt(note["host"], note["kind"], note["text"]) for note in told["notes"] if note["is_doubt"]],
        is_stale=told["stale"],
        is_first_look=told["first_look"],
    )


def _summary(workspace: Path, store: Store, week: str) -> dict[str, Any]:
    """Deleting a cell from the workspace's notebook must not switch `--fail-on-alert` off."""
    from workbench.analysis.overview import overview
    from workbench.analysis.summary import summary

    return summary(overview(store, load_settings(workspace), week))


def host_profile(workspace: Path, store: Store, host: str, week: str | None = None) -> NotebookRun:
    """Execute `host_profile` into `reports/hosts/<host>`, or `reports/hosts/<host>/<week>` for a given week."""
    from workbench.analysis.review import stored_hosts

    [name] = stored_hosts(store, [host])
    week, reports = _checked_week(store, week, [name]), workspace / REPORTS
    run = run_notebook(workspace, "host_profile", {"host": name, "week": week}, reports / PROFILES / slug(name) / week)
    _link_up(reports)
    return run


def _checked_week(store: Store, week: str | None, hosts: list[str]) -> str:
    """A slip is named before a kernel starts."""
    if not week:
        return ""
    from workbench.analysis.review import chosen_week

    with store.connect() as connection:
        return chosen_week(connection, week, datetime.now(UTC), hosts)


def _link_up(reports: Path) -> None:
    """Write the index, and link the hosts in the latest report to their profiles."""
    try:
        with FileLock(reports / ".lock"):
            pages = {reports / PAGE: index_page(reports, SUMMARY_JSON)}
            pages |= {page: with_profile_links(page.read_text("utf-8"), reports) for page in weekly_pages(reports)[:1]}
            for page, text in pages.items():
                with replacing(page) as draft:
                    draft.write_text(text, "utf-8")
    except OSError as error:
        raise WorkbenchError(f"cannot write {error.filename or reports}: {error.strerror}") from None
