"""Errors whose message is meant for the user. The command line prints them without a traceback."""


class WorkbenchError(Exception):
    """The base of every expected failure."""

    def _render_traceback_(self) -> list[str]:
        """In a notebook too, the message is all that the user needs."""
        return [f"{type(self).__name__}: {self}"]


class UsageError(WorkbenchError):
    """An argument that makes no sense, such as a week that does not exist."""


class SettingsError(WorkbenchError):
    """`workbench.toml` cannot be understood."""


class SourceError(WorkbenchError):
    """A file, archive or manifest cannot be read."""


class StoreError(WorkbenchError):
    """The store is missing, damaged, too new or cannot be written."""


class OverLimit(WorkbenchError):
    """A page is past one of the limits in `workbench.model.limits`."""


class ModelUnavailable(WorkbenchError):
    """The language model gave no usable answer. That costs one source, never the page."""
