"""The alerts that the user has accepted as known, in the workspace's `acknowledged.toml`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from workbench.errors import SettingsError, UsageError
from workbench.model.folders import ACKNOWLEDGED_FILE
from workbench.model.urls import named_host
from workbench.model.weeks import named_week
from workbench.output import replacing

if TYPE_CHECKING:
    from pandas import DataFrame

_HEADER = "# Written by `workbench acknowledge`. Edit a note or an `until`, or delete an entry to undo it.\n"


class Acknowledgement(msgspec.Struct, forbid_unknown_fields=True):
    host: str
    metric: str
    week: str  # the last in which the alert had been seen; its rates and values are the standard from then on
    note: str
    shares: dict[str, float]  # all that the incident had moved, and on what share of the pages
    until: str | None = None  # the last week in which it holds

    def __post_init__(self) -> None:
        self.host, self.week = named_host(self.host), named_week(self.week)
        self.until = named_week(self.until) if self.until else None

    def holds_in(self, week: str) -> bool:
        return self.week <= week <= (self.until or week)


class _File(msgspec.Struct, forbid_unknown_fields=True):
    alert: list[Acknowledgement] = []


def read_acknowledgements(workspace: Path) -> list[Acknowledgement]:
    return _read(workspace / ACKNOWLEDGED_FILE)[1]


def acknowledgements_frame(entries: Sequence[Acknowledgement]) -> "DataFrame":
    import pandas as pd

    rows = [(entry.host, entry.metric, entry.week, entry.until or "", entry.note) for entry in entries]
    return pd.DataFrame(rows, columns=["host", "metric", "week", "until", "note"], dtype="str")


def add_acknowledgements(workspace: Path, entries: Sequence[Acknowledgement]) -> None:
    """Each takes the place of one for the same alert and week."""
    replaced = {(entry.host, entry.metric, entry.week) for entry in entries}
    _rewrite(workspace, lambda old: (old.host, old.metric, old.week) in replaced, entries)


def remove_acknowledgements(workspace: Path, host: str, metric: str | None = None) -> list[Acknowledgement]:
    def is_meant(entry: Acknowledgement) -> bool:
        return entry.host == named_host(host) and metric in (None, entry.metric)

    removed = list(filter(is_meant, read_acknowledgements(workspace)))
    if not removed:
        raise UsageError(f"no {metric or 'alert'} of {host} is acknowledged; `workbench acknowledge` lists what is")
    _rewrite(workspace, is_meant, [])
    return removed


def _read(path: Path) -> tuple[tomlkit.TOMLDocument, list[Acknowledgement]]:
    try:
        document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else _HEADER)
        return document, msgspec.convert(document.unwrap(), _File).alert
    except (OSError, UnicodeDecodeError, TOMLKitError, msgspec.ValidationError, UsageError) as error:
        raise SettingsError(f"{path}: {error}") from None


def _rewrite(workspace: Path, is_dropped: Callable[[Acknowledgement], bool], added: Sequence[Acknowledgement]) -> None:
    """The other entries stay as they were written, with their comments."""
    path = (workspace / ACKNOWLEDGED_FILE).resolve()
    document, entries = _read(path)
    tables = document.setdefault("alert", tomlkit.aot())
    for number in reversed(range(len(entries))):
        if is_dropped(entries[number]):
            del tables[number]
    for entry in added:
        shares = tomlkit.inline_table()
        shares.update(entry.shares)
        tables.append(
            {key: value for key, value in msgspec.structs.asdict(entry).items() if value is not None}
            | {"shares": shares}
        )
    with replacing(path) as draft:
        draft.write_text(tomlkit.dumps(document), "utf-8")
