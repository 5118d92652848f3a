"""The command line. Commands only call `Workspace`; progress goes to stderr and data to stdout."""

import importlib.util

import typer

from workbench.cli.common import complain
from workbench.errors import UsageError, WorkbenchError

app = typer.Typer(
    help="Profile, validate and monitor the schema.org markup of shops. Start with: workbench demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for _name in ("notebooks", "extracting", "storing", "fetching", "reporting"):
    if importlib.util.find_spec(f"workbench.cli.{_name}"):
        app.add_typer(importlib.import_module(f"workbench.cli.{_name}").commands)


def main() -> None:
    try:
        app()
    except WorkbenchError as error:
        complain(f"Error: {error}")
        raise SystemExit(2 if isinstance(error, UsageError) else 1) from None
