"""Redoing outdated records before they are judged or shown.

Looking for them reads every week, and loads the settings and the extractor. So the store notes what it was last found
up to date with, and while none of that changes, a query needs none of them."""

import hashlib
from contextlib import suppress
from pathlib import Path

from workbench.model.folders import SETTINGS_FILE, STORE
from workbench.store.manifest import MANIFEST
from workbench.version import BUILD

_NOTE = ".up-to-date"


def restate(workspace: Path) -> None:
    note, state = workspace / STORE / _NOTE, _state(workspace)
    with suppress(OSError):
        if note.read_bytes() == state:
            return
    from workbench.ingestion.reprocess import reprocess_unasked
    from workbench.settings import load_settings

    if not reprocess_unasked(load_settings(workspace), workspace / STORE) and state == _state(workspace):
        with suppress(OSError):  # a read-only store is looked through each time
            note.write_bytes(state)


def _state(workspace: Path) -> bytes:
    digest = hashlib.sha256(BUILD.encode())
    for path in (workspace / SETTINGS_FILE, workspace / STORE / MANIFEST):
        try:
            digest.update(path.read_bytes())
        except OSError as error:  # what that means is for its reader to say
            digest.update(str(error.errno).encode())
    return digest.hexdigest().encode()
