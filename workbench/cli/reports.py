"""The commands that judge hosts, make a workspace and execute notebooks in it."""

import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import Format, FormatOption, WorkspaceOption, complain, print_rows, say
from workbench.errors import UsageError
from workbench.output import counting
from workbench.workspace import Workspace

commands = typer.Typer()

ALERT_STATUS = 3
FAILING_STATES = ("new", "ongoing")

WeekOption = Annotated[
    str | None,
    typer.Option("--week", metavar="WEEK", help="An ISO week, as 2026-W52. By default the latest that is mostly in."),
]
FailOption = Annotated[
    bool,
    typer.Option("--fail-on-alert", help="Exit 3 for a new or ongoing alert, or latest data over eight days old."),
]


@commands.command()
def report(
    week: WeekOption = None,
    fail_on_alert: FailOption = False,
    notify: Annotated[bool, typer.Option("--notify", help="Send any news to the addresses under [notify].")] = False,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Write the weekly report to reports/WEEK/index.html.

    Example: workbench report --week 2026-W52 --fail-on-alert
    """
    opened = Workspace(workspace)
    made = opened.report(week)
    _announce(f"{made.week}: {made.headline}", made.html)
    if notify:
        complain(str(opened.notify(made)))
    is_stale = made.is_stale and (fail_on_alert or not made.is_first_look)  # saved pages may be of any age
    _finish((alert["state"] for alert in made.alerts), is_stale, fail_on_alert)


@commands.command()
def alerts(
    week: WeekOption = None,
    day: Annotated[str | None, typer.Option(metavar="DATE", help="Judge the pages of one day (UTC).")] = None,
    output: FormatOption = Format.TABLE,
    fail_on_alert: FailOption = False,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Print the report's findings as data.

    Example: workbench alerts --format jsonl
    """
    judged = Workspace(workspace).judge(week, day)
    for note in judged.notes:
        complain(f"{note.host}: {note.text}")
    columns, rows = judged.rows
    if not rows and output is Format.TABLE:
        say("No alerts.")
    else:
        print_rows(rows, columns, output)
    _finish((finding.state for finding in judged.findings), judged.is_stale, fail_on_alert)


@commands.command()
def acknowledge(
    host: Annotated[str | None, typer.Argument(metavar="[HOST]", help="With none, list what is acknowledged.")] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Why; it is shown with the alert.")] = None,
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="Only the alert with this metric.")] = None,
    until: Annotated[str | None, typer.Option(metavar="WEEK", help="The last week in which it holds.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Remove the host's acknowledgements.")] = False,
    output: FormatOption = Format.TABLE,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Accept a host's open alerts as known. They set no exit status, and a later or worse break alerts again.

    Example: workbench acknowledge shop.example --note "Moved to the euro"
    """
    opened = Workspace(workspace)
    if not host:
        if note or metric or until or undo:
            raise UsageError('name a host, as in: workbench acknowledge shop.example --note "Moved to the euro"')
        entries = opened.acknowledgements()
    elif undo:
        if note or until:
            raise UsageError("--undo takes no --note or --until")
        entries = opened.unacknowledge(host, metric)
        complain("No longer acknowledged:")
    elif not note:
        raise UsageError("say why with --note, or remove an acknowledgement with --undo")
    else:
        entries = opened.acknowledge(host, note, metric, until)
        complain("Acknowledged:")
    if entries.empty and output is Format.TABLE:
        say("Nothing is acknowledged.")
    else:
        columns = list(entries.columns)
        print_rows((dict(zip(columns, row, strict=True)) for row in entries.to_numpy()), columns, output)


@commands.command()
def profile(
    host: Annotated[str, typer.Argument(metavar="HOST", help="A host in the store.")],
    week: WeekOption = None,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Write one host's profile, with a note for its operator, to reports/hosts/HOST/index.html.

    Example: workbench profile shop.example
    """
    say(str(Workspace(workspace).profile(host, week).html))


def _finish(states: Iterable[str], is_stale: bool, fail_on_alert: bool) -> None:
    if is_stale:
        complain("No page is from the last eight days: has the crawl stopped?")
    if fail_on_alert and (is_stale or any(state in FAILING_STATES for state in states)):
        raise typer.Exit(ALERT_STATUS)


@commands.command()
def demo(workspace: WorkspaceOption = Path("demo")) -> None:
    """Build a sample workspace and its weekly report, offline.

    Example: workbench demo -w demo
    """
    from workbench.demo import NEW_SHOP_FOLDER, build_demo

    opened = Workspace(workspace)
    complain("Ingesting twelve weeks of pages from invented shops...")
    with counting("Ingesting") as progress:
        build_demo(opened, progress)
    complain("Executing the weekly report...")
    report = opened.report()
    say(f"{report.headline}\nOpen {report.html}")
    place = shlex.quote(str(workspace))
    complain(
        f"\nThen explore a new shop:  workbench explore {shlex.quote(str(workspace / NEW_SHOP_FOLDER))} -w {place}"
    )
    complain(f"or open the notebooks:    workbench lab -w {place}")


@commands.command()
def init(workspace: WorkspaceOption = Path()) -> None:
    """Make a workspace with its own copies of the notebooks. Nothing that you edited is overwritten.

    Example: workbench init -w shops
    """
    opened = Workspace(workspace)
    created = opened.init()
    for path in created:
        say(f"Created {path}")
    if not created:
        say(f"{opened.path} already has its settings and notebooks.")


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(context: typer.Context, workspace: WorkspaceOption = Path()) -> None:
    """Open JupyterLab in the workspace. Other options go to JupyterLab, whose authentication stays on.

    Example: workbench lab -w shops --port 8899
    """
    opened = Workspace(workspace)
    opened.init()
    os.chdir(opened.path)
    # A `python3` kernel from another environment would not have the workbench.
    environment = {"JUPYTER_PREFER_ENV_PATH": "1", **os.environ}
    start = ["-m", "jupyterlab", "--FileContentsManager.preferred_dir=notebooks"]
    os.execve(sys.executable, [sys.executable, *start, *context.args], environment)


@commands.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    words: Annotated[
        list[str],
        typer.Argument(metavar="NOTEBOOK [-p NAME VALUE]...", help="A name or a path, and values for its parameters."),
    ],
    workspace: WorkspaceOption = Path(),
) -> None:
    """Execute a notebook into reports/<name>/index.html. Each value is read as its parameter's declared type.

    Example: workbench run investigate -p host shop.example -p warning price_mismatch
    """
    notebook, parameters = _notebook_and_parameters(words)
    done = Workspace(workspace).run(notebook, parameters)
    _announce(done.message, done.html)


def _notebook_and_parameters(words: list[str]) -> tuple[str, list[tuple[str, str]]]:
    """Typer has no option that both repeats and takes two values."""
    notebooks, parameters = [], []
    remaining = iter(words)
    for word in remaining:
        if word not in {"-p", "--parameter"}:
            notebooks.append(word)
            continue
        name, value = next(remaining, None), next(remaining, None)
        if name is None or value is None:
            raise UsageError("-p takes a name and a value, as in: -p host shop.example")
        parameters.append((name, value))
    if len(notebooks) != 1:
        raise UsageError(f"expected one notebook and any number of -p NAME VALUE, not: {shlex.join(words)}")
    return notebooks[0], parameters


@commands.command()
def explore(
    targets: Annotated[
        list[str], typer.Argument(metavar="HOST|SOURCE|URL...", help="A stored host, saved pages, or live URLs.")
    ],
    workspace: WorkspaceOption = Path(),
    sample: Annotated[int | None, typer.Option(min=1, help="How many pages to look at.")] = None,
    render: Annotated[bool, typer.Option("--render", help="Also load live pages in Chromium.")] = False,
    find: Annotated[str | None, typer.Option(metavar="VALUE", help="A value to search the pages for.")] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Add the proposal to workbench.toml.")] = False,
    currency: Annotated[str | None, typer.Option(metavar="CODE", help="The currency to accept with it.")] = None,
) -> None:
    """Profile a site's markup and propose settings for it.

    Example: workbench explore saved-pages/ --find 71,91
    """
    if currency and not accept:
        raise UsageError("--currency names the currency to accept; add --accept")
    options = {"sample": sample, "render": render, "find": find, "accept": accept, "currency": currency}
    done = Workspace(workspace).explore(*targets, **options)
    _announce(done.message, done.html)


def _announce(message: str, page: Path) -> None:
    if message:
        complain(message)
    say(str(page))
