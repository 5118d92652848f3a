"""The names of a workspace's files and folders."""

from pathlib import Path

SETTINGS_FILE, ACKNOWLEDGED_FILE, DECISIONS_FILE = "workbench.toml", "acknowledged.toml", "decisions.csv"
STORE, ARCHIVES, CACHE, REPORTS, NOTEBOOKS, FIXTURES = "store", "archives", "cache", "reports", "notebooks", "fixtures"


def pending_marker(archive: Path) -> Path:
    """An empty file that stands beside an archive until it is ingested."""
    return archive.with_name(f".{archive.name}.pending")
