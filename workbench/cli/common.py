"""The options and the output that commands share."""

import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from workbench.output import Row, cell_text, write_csv, write_jsonl
from workbench.wording import for_terminal

_MOST_COLUMNS = 14


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


WorkspaceOption = Annotated[Path, typer.Option("--workspace", "-w", metavar="DIR", help="The workspace folder.")]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]


def say(message: str) -> None:
    print(for_terminal(message))


def complain(message: str) -> None:
    print(for_terminal(message), file=sys.stderr)


def print_rows(rows: Iterable[Row], columns: Sequence[str], output: Format) -> None:
    if output is Format.JSONL:
        write_jsonl(rows, sys.stdout)
    elif output is Format.CSV:
        shown = ({key: for_terminal(cell_text(row[key])) for key in columns} for row in rows)
        write_csv(shown if sys.stdout.isatty() else rows, columns, sys.stdout)
    elif len(columns) > _MOST_COLUMNS:  # side by side they would be a few letters wide each
        for row in rows:
            cells = ((column, " ".join(cell_text(row[column]).split())) for column in columns)
            say("".join(f"{column:20} {text}\n" for column, text in cells if text))
    else:
        from rich import box
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column in columns:
            table.add_column(Text(for_terminal(column)), overflow="fold")
        for row in rows:
            table.add_row(*(Text(for_terminal(cell_text(row[column]))) for column in columns))
        Console(width=None if sys.stdout.isatty() else 400).print(table)
