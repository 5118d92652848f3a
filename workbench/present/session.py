"""What a running notebook calls: its set-up, and what it hands to the command that runs it."""

from pathlib import Path

from workbench.present.charts import use_charts
from workbench.present.tables import show_frames_as_tables
from workbench.running import attach, is_published, tell
from workbench.store import Store
from workbench.workspace import Workspace

__all__ = ["attach", "restated_store", "start", "tell"]


def start(workspace: str | Path = "..") -> Workspace:
    """Open the workspace, and make charts and DataFrames display offline and safely."""
    use_charts()
    show_frames_as_tables()
    return Workspace(workspace)


def restated_store(workspace: Workspace) -> Store:
    """The store with no outdated records. A command sees to that before it runs a notebook."""
    return workspace.store if is_published() else workspace.up_to_date_store()
