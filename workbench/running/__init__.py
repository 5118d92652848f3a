"""Executing notebooks with nobody watching, and publishing their pages in `reports/`.

Here is the little that a notebook's own process shares with the one that runs it."""

from functools import cache
from pathlib import Path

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
