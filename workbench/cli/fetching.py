"""The `fetch` command."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import WorkspaceOption, complain, counting, say
from workbench.workspace import Workspace

commands = typer.Typer()


@commands.command()
def fetch(
    targets: Annotated[
        list[str] | None,
        typer.Argument(metavar="[URL|SITEMAP|LIST]...", help="Pages, sites, sitemaps, or files that list them."),
    ] = None,
    pattern: Annotated[str | None, typer.Option(metavar="REGEX", help="Fetch only the URLs that contain it.")] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Pages a host; by default 100 of a sitemap, and all of a list.")
    ] = None,
    render: Annotated[bool, typer.Option("--render", help="Run each page's scripts in Chromium.")] = False,
    workspace: WorkspaceOption = Path(),
) -> None:
    """Download pages politely into a WARC, then ingest it.

    With no argument, it fetches the sites in workbench.toml. After an interruption, run it again to resume.

    Example: workbench fetch https://shop.example --pattern /products/ --sample 50
    """
    try:
        with counting("Fetched") as progress:
            fetched, ingested = Workspace(workspace).fetch(
                *targets or (), pattern=pattern, sample=sample, render=render, progress=progress
            )
    except KeyboardInterrupt:
        complain("Interrupted. What was fetched is kept; run the same command again to resume.")
        raise
    say(str(fetched))
    if ingested:
        say(str(ingested))
