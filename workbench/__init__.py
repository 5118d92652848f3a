"""Profile, validate and monitor the schema.org markup of the shops you collect data from."""

from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.version import VERSION
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench.exploration.page import Extraction, extract

__all__ = ["Extraction", "WorkbenchError", "Workspace", "extract"]
__version__ = VERSION


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    """The extractor loads on first use, so that commands which do not extract start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    from workbench.exploration import page

    return getattr(page, name)
