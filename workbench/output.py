"""What commands write: files that are replaced in one step, rows as JSON Lines or CSV, and their progress."""

import csv
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any, TextIO

import msgspec

from workbench.wording import Progress, for_spreadsheet

TEMPORARY_PREFIX = ".draft-"
_NAME_KEPT = 50  # characters; more could make a name that is too long


Row = Mapping[str, Any]

_json = msgspec.json.Encoder(enc_hook=str)
# JSON allows these as they are, but a terminal obeys them, and some readers split lines at the first two.
_UNSAFE = re.compile("[\u2028\u2029\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file that takes the file's place and permissions once the block ends without an error.

    A reader, a kill or a power cut finds the old file or the new one."""
    # It bears the file's name, so that expiry and erasure also find one that a kill has left.
    temporary = path.with_name(f"{TEMPORARY_PREFIX}{secrets.token_hex(4)}-{path.name[:_NAME_KEPT]}")
    try:
        yield temporary
        sync(temporary)
        with suppress(FileNotFoundError):
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Make a file, or a folder's list of names, outlast a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool | list | tuple | dict | msgspec.Struct):
        return _json.encode(value).decode()
    return str(value)


def write_jsonl(rows: Iterable[Row], file: TextIO) -> None:
    for row in rows:
        file.write(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", _json.encode(row).decode()) + "\n")


def write_csv(rows: Iterable[Row], columns: Sequence[str], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(map(for_spreadsheet, columns))
    writer.writerows([for_spreadsheet(cell_text(row[column])) for column in columns] for row in rows)


@contextmanager
def counting(activity: str, total: int | None = None, instead: Progress | None = None) -> Iterator[Progress | None]:
    """A running count of pages on stderr, with a bar where the total is known, unless the caller shows its own."""
    if instead or not sys.stderr.isatty():
        yield instead
        return
    from rich.console import Console
    from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
    from rich.progress import Progress as Display

    count = TextColumn(f"{activity} {{task.completed:,}}{f' of {total:,}' if total else ''} pages")
    columns = (count, BarColumn(), TimeRemainingColumn()) if total else (SpinnerColumn(), count, TimeElapsedColumn())
    with Display(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task(activity, total=total)
        yield lambda pages: display.advance(task, pages)
