"""Showing on a terminal how far a command has got."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.wording import Progress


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
