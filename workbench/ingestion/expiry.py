"""Removing raw blocks, fetched archives and cached answers once they have been kept long enough.

Every report begins with this, so it loads neither the extractor nor the fetcher."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from workbench.errors import StoreError
from workbench.model.folders import ARCHIVES, CACHE, STORE, pending_marker
from workbench.settings import Settings
from workbench.store import Store
from workbench.store.manifest import File, read_manifest
from workbench.store.transaction import StoreBusy, leftovers, transaction
from workbench.wording import Summary, counted


@dataclass(frozen=True, repr=False)
class PruneSummary(Summary):
    retention_days: int
    blocks: int = 0
    archives: int = 0
    cached: int = 0
    postponed: bool = False  # another command was writing, so expired blocks are left for the next

    def lines(self) -> Iterator[str]:
        age = f"older than {counted(self.retention_days, 'day')}"
        if self.blocks or self.archives or self.cached:
            blocks, archives = counted(self.blocks, "raw block"), counted(self.archives, "archive file")
            yield f"Removed {blocks}, {archives} and {counted(self.cached, 'cached file')} {age}. Records stay."
        elif not self.postponed:
            yield f"Nothing is {age}."
        if self.postponed:
            yield "Another command is writing to the store, so its expired blocks remain. Prune again afterwards."


def prune(settings: Settings, workspace_folder: Path) -> PruneSummary:
    days = settings.store.retention_days
    cutoff = datetime.now(UTC) - timedelta(days=min(days, 365_000))
    archives = _expire_archives(workspace_folder / ARCHIVES, cutoff)
    cached = _remove_older((workspace_folder / CACHE).rglob("*"), cutoff)
    store = Store(workspace_folder / STORE)
    files = read_manifest(store.path) if store.exists() else []
    try:
        return PruneSummary(days, _expire_blocks(store, files, cutoff), archives, cached)
    except StoreBusy:
        return PruneSummary(days, 0, archives, cached, postponed=bool(_expired(files, cutoff)))


def _expire_archives(folder: Path, cutoff: datetime) -> int:
    """One that awaits its ingest gets a day more, or with `retention_days = 0` no fetch would ever be stored."""
    archives = {path for path in folder.glob("*.warc*") if path.suffix != ".pending"}
    waiting = {path for path in archives if pending_marker(path).exists()}
    return _remove_older(archives - waiting, cutoff) + _remove_older(waiting, cutoff - timedelta(days=1))


def _expired(files: list[File], cutoff: datetime) -> list[File]:
    return [file for file in files if file.table == "blocks" and file.stored_at <= cutoff]


def _expire_blocks(store: Store, files: list[File], cutoff: datetime) -> int:
    """Never waits for a writer, since a report begins with this. Any change also sweeps up after a killed one."""
    if not (_expired(files, cutoff) or leftovers(store.path, files)):
        return 0
    with transaction(store.path, wait=False) as change:
        expired = _expired(change.files, cutoff)
        change.drop(expired)
    return sum(file.rows for file in expired)


def _remove_older(paths: Iterable[Path], cutoff: datetime) -> int:
    removed = 0
    for path in sorted(paths):
        try:
            if path.is_file() and path.stat().st_mtime <= cutoff.timestamp():
                path.unlink()
                removed += 1
        except FileNotFoundError:  # another command was quicker
            continue
        except OSError as error:
            raise StoreError(f"cannot remove the expired file {path}: {error.strerror}") from None
    return removed
