"""Executing notebooks with nobody watching, and publishing their pages in `reports/`.

Here is the little that a notebook's own process shares with the one that runs it."""

import os
from functools import cache
from pathlib import Path
from urllib.parse import quote

from workbench.errors import WorkbenchError

ASSETS = Path(__file__).with_name("assets")
OUTPUT_VARIABLE = "WORKBENCH_OUTPUT"  # names the folder whose files are published with the page
MESSAGE_FILE = ".message"  # in that folder, for the terminal
# What `workbench explore` accepts: `no`, `yes`, or a currency. It is no parameter, since those can be saved.
ACCEPT_VARIABLE = "WORKBENCH_ACCEPT"
SUMMARY_JSON = "summary.json"  # in that folder, for the command that asked for a weekly report
EMPTY_CLASS = "wb-empty"  # of an output that only says that there is nothing to show


@cache
def output_assets() -> str:
    """The style and script of an output. Each carries its own, since any cell may be run or cleared alone."""
    style, script = ((ASSETS / name).read_text("utf-8") for name in ("outputs.css", "outputs.js"))
    return f"<style>{style}</style><script>{script}</script>"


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


def tell(message: str) -> None:
    """Add a line for the terminal of the command that runs this notebook, if one does."""
    if is_published():
        with Path(os.environ[OUTPUT_VARIABLE], MESSAGE_FILE).open("a", encoding="utf-8") as file:
            print(message, file=file)
