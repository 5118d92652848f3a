"""Profile, validate and monitor the schema.org markup of the shops you collect data from."""

from workbench.errors import WorkbenchError
from workbench.workspace import Workspace

__all__ = ["WorkbenchError", "Workspace"]
