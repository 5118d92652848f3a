"""Changing a store: adding pages, redoing their records, and erasing. Names load late, as `preview` needs none."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workbench.ingestion.adding import IngestSummary, ingest
    from workbench.ingestion.expiry import PruneSummary, prune
    from workbench.ingestion.forgetting import ErasureSummary, forget, forget_gated
    from workbench.ingestion.reprocessing import ReprocessSummary, reprocess

__all__ = [
    "ErasureSummary",
    "IngestSummary",
    "PruneSummary",
    "ReprocessSummary",
    "forget",
    "forget_gated",
    "ingest",
    "prune",
    "reprocess",
]

_MODULES = {
    "adding": ("IngestSummary", "ingest"),
    "expiry": ("PruneSummary", "prune"),
    "forgetting": ("ErasureSummary", "forget", "forget_gated"),
    "reprocessing": ("ReprocessSummary", "reprocess"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(name)
