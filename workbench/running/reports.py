"""Run the notebooks that have a command of their own: the weekly report, a host's profile, and exploring a site.

The notebook does the analysis, so its libraries are imported here only where they are needed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from workbench.errors import WorkbenchError
from workbench.model.folders import REPORTS
from workbench.model.weeks import named_week
from workbench.output import replacing
from workbench.running import ACCEPT_VARIABLE, SUMMARY_JSON
from workbench.running.notebooks import NotebookRun, run_notebook
from workbench.running.pages import PAGE, PROFILES, index_page, weekly_pages, with_profile_links
from workbench.running.targets import checked_targets
from workbench.settings import load_settings
from workbench.store import Store
from workbench.wording import slug


@dataclass(frozen=True, kw_only=True)
class Report(NotebookRun):
    week: str
    headline: str
    alerts: list[dict[str, Any]]  # as in `summary.json`
    doubts: list[dict[str, Any]]  # the notes that cast doubt on a host's data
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
        doubts=[note for note in told["notes"] if note["is_doubt"]],
        is_stale=told["stale"],
        is_first_look=told["first_look"],
    )


def _summary(workspace: Path, store: Store, week: str) -> dict[str, Any]:
    """Deleting a cell from the workspace's notebook must not switch `--fail-on-alert` off."""
    from workbench.analysis.overview import overview, summary

    return summary(overview(store, load_settings(workspace), week))


def host_profile(workspace: Path, store: Store, host: str, week: str | None = None) -> NotebookRun:
    """Execute `host_profile` into `reports/hosts/<host>`, or `reports/hosts/<host>/<week>` for a given week."""
    from workbench.analysis.review import stored_hosts

    [name] = stored_hosts(store, [host])
    week, reports = _checked_week(store, week, [name]), workspace / REPORTS
    run = run_notebook(workspace, "host_profile", {"host": name, "week": week}, reports / PROFILES / slug(name) / week)
    _link_up(reports)
    return run


def explore_notebook(
    workspace: Path, targets: Sequence[str | Path], accept: bool = False, currency: str | None = None, **parameters: Any
) -> NotebookRun:
    """Execute `explore_site` into `reports/explore/<target>`. A parameter that is None keeps its default."""
    checked, name = checked_targets(targets, workspace, parameters.get("render", False))
    given = {"targets": checked} | {key: value for key, value in parameters.items() if value is not None}
    decision = {ACCEPT_VARIABLE: currency or "yes" if accept else "no"}
    return run_notebook(workspace, "explore_site", given, workspace / REPORTS / "explore" / slug(name), **decision)


def _checked_week(store: Store, week: str | None, hosts: list[str]) -> str:
    """A slip is named before a kernel starts."""
    if not week:
        return ""
    from workbench.analysis.judging import arrivals, chosen_week

    with store.connect() as connection:
        return chosen_week(arrivals(connection, hosts), week, datetime.now(UTC))


def _link_up(reports: Path) -> None:
    """Write the index, and link the hosts in the latest report to their profiles."""
    try:
        with FileLock(reports / ".lock"):
            pages = {reports / PAGE: index_page(reports)}
            pages |= {page: with_profile_links(page.read_text("utf-8"), reports) for page in weekly_pages(reports)[:1]}
            for page, text in pages.items():
                with replacing(page) as draft:
                    draft.write_text(text, "utf-8")
    except OSError as error:
        raise WorkbenchError(f"cannot write {error.filename or reports}: {error.strerror}") from None
