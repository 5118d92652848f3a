"""The files that a notebook publishes beside its page."""

import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from workbench.errors import WorkbenchError
from workbench.output import Row, write_csv
from workbench.present.html import Html, join, tag
from workbench.running import OUTPUT_VARIABLE

EMBEDDED_BYTES = 60_000  # a CSV up to this size can also be inside the page, so that it survives forwarding


def is_published() -> bool:
    """Whether a command runs this notebook, and will make a page of it."""
    return OUTPUT_VARIABLE in os.environ


def attach(name: str, content: str | bytes) -> str:
    """Publish a file with the exported page, and return its relative link. In JupyterLab it goes to `attachments/`."""
    folder = Path(os.environ.get(OUTPUT_VARIABLE, "attachments")).resolve()
    path = (folder / name).resolve()
    if folder not in path.parents:
        raise WorkbenchError(f"an attachment's name must stay inside its folder, unlike {name!r}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return quote(name if is_published() else f"attachments/{name}")


def csv_text(rows: Iterable[Row], columns: Sequence[str]) -> str:
    text = io.StringIO()
    write_csv(rows, columns, text)
    return "\ufeff" + text.getvalue()  # the mark tells spreadsheets that it is UTF-8


def csv_link(name: str, content: str, words: str, embedded: bool = False) -> Html:
    """Attach a CSV file. Its link either holds the file too, or says that it needs the page's folder."""
    href, download = attach(name, content), name.rpartition("/")[2]
    if embedded and len(inline := "data:text/csv;charset=utf-8," + quote(content, safe="/:,")) <= EMBEDDED_BYTES:
        return tag("a", words, href=inline, download=download)
    return join(tag("a", words, href=href, download=download), " (needs this page's folder)")
