"""The commands that make a workspace and execute notebooks in it."""

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.common import WorkspaceOption, complain, counting, say
from workbench.errors import UsageError
from workbench.settings import Settings
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench.running.notebooks import NotebookRun

commands = typer.Typer()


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
    """Make a workspace with its own copies of the notebooks. Nothing is overwritten.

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
    _announce(Workspace(workspace).run(notebook, parameters))


def _notebook_and_parameters(words: list[str]) -> tuple[str, dict[str, list[str]]]:
    """Typer has no option that both repeats and takes two values."""
    from workbench.running.parameters import Repeated

    notebooks, parameters = [], dict[str, list[str]]()
    remaining = iter(words)
    for word in remaining:
        if word not in {"-p", "--parameter"}:
            notebooks.append(word)
            continue
        name, value = next(remaining, None), next(remaining, None)
        if name is None or value is None:
            raise UsageError("-p takes a name and a value, as in: -p host shop.example")
        parameters.setdefault(name, Repeated()).append(value)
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
    Settings().overridden(currency=currency)  # a mistyped code is refused before any page is fetched
    options = {"sample": sample, "render": render, "find": find, "accept": accept, "currency": currency}
    _announce(Workspace(workspace).explore(*targets, **options))


def _announce(done: "NotebookRun") -> None:
    if done.message:
        complain(done.message)
    say(str(done.html))
