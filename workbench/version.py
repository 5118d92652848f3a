"""Which code made a record."""

import hashlib
from importlib.metadata import version
from pathlib import Path

_ALSO_SHAPING = ("codes", "currencies", "limits", "schema_types", "shopify_paths", "urls", "vocabulary")


def _extraction_digest() -> str:
    """Derived from the source, because a number that is raised by hand gets forgotten."""
    digest = hashlib.sha256()
    package = Path(__file__).parent
    for path in [*sorted((package / "extraction").rglob("*.py")), *(package / f"{name}.py" for name in _ALSO_SHAPING)]:
        digest.update(path.read_text("utf-8").encode())
    return digest.hexdigest()[:8]


VERSION = version("markup-workbench")
EXTRACTOR_VERSION = f"{VERSION}+{_extraction_digest()}"
