"""The files of a folder, in an order that is the same on every machine."""

import os
from collections.abc import Container, Iterator
from pathlib import Path

from workbench.corpus.files import File
from workbench.layout import CACHE, NOTEBOOKS, REPORTS, STORE
from workbench.page import Skipped
from workbench.settings import SETTINGS_FILE

HIDDEN = "hidden, or the workspace's own"
PAGE_ASSETS = "assets of a saved page"
_WORKSPACE_OWN = {SETTINGS_FILE, STORE, REPORTS, CACHE, NOTEBOOKS}


def reason_to_pass(name: str, siblings: Container[str]) -> str | None:
    if name.startswith(".") or name == "__MACOSX" or (name in _WORKSPACE_OWN and SETTINGS_FILE in siblings):
        return HIDDEN
    # A browser's "save page" puts the page's frames here, as HTML files that are not pages.
    stem = name.removesuffix("_files")
    return PAGE_ASSETS if stem != name and (f"{stem}.html" in siblings or f"{stem}.htm" in siblings) else None


def walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[File | Skipped]:
    real = folder.resolve()
    if real in above:
        yield Skipped(File.at(folder).origin, "link to a folder above it")
        return
    try:
        with os.scandir(folder) as entries:
            is_folder = {entry.name: entry.is_dir() for entry in entries}
    except OSError:
        yield File.at(folder)  # reading it fails in turn, and is reported like any unreadable file
        return
    for name in sorted(is_folder):
        if reason := reason_to_pass(name, is_folder):
            yield Skipped(File.at(folder / name).origin, reason)
        elif is_folder[name]:
            yield from walk(folder / name, (*above, real))
        else:
            yield File.at(folder / name)
