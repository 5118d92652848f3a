"""Which code made a record."""

import hashlib
from importlib.metadata import version
from pathlib import Path


def _extraction_digest() -> str:
    """Derived from the source, because a number that is raised by hand gets forgotten."""
    digest = hashlib.sha256()
    for path in sorted((Path(__file__).parent / "extraction").rglob("*.py")):
        digest.update(path.read_text("utf-8").encode())
    return digest.hexdigest()[:8]


VERSION = version("markup-workbench")
EXTRACTOR_VERSION = f"{VERSION}+{_extraction_digest()}"
