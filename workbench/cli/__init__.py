"""The command line. Commands only call `Workspace`; progress goes to stderr and data to stdout."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from workbench.cli import answers, pages, reports
from workbench.cli.common import complain
from workbench.errors import UsageError, WorkbenchError

app = typer.Typer(
    help="Profile, validate and monitor the schema.org markup of shops. Start with: workbench demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (pages, reports, answers):
    app.add_typer(module.commands)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from workbench.version import EXTRACTOR_VERSION, VERSION

        print(f"markup-workbench {VERSION} (extractor {EXTRACTOR_VERSION})")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    # jsonschema, which reads notebooks, would spend a second on loading this optional checker of IRIs.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    # Imports make many objects and no garbage, and collecting among them, also at exit, is a tenth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # data is UTF-8, whatever the locale of a scheduler
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app()
    except (WorkbenchError, OSError) as error:
        complain(f"Error: {error}")
        raise SystemExit(2 if isinstance(error, UsageError) else 1) from None
