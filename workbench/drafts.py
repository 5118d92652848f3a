"""Writing a file so that a reader, a kill or a power cut finds the old one or the new one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT_PREFIX = ".draft-"
_NAME_KEPT = 50  # characters; more could make a name that is too long


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the file's place once the block ends without an error."""
    # It bears the file's name, so that expiry and erasure also find one that a kill has left.
    draft = path.with_name(f"{DRAFT_PREFIX}{secrets.token_hex(4)}-{path.name[:_NAME_KEPT]}")
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Make a file, or a folder's list of names, outlast a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
