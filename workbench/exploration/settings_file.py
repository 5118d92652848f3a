"""Proposed settings as TOML, and their way into `workbench.toml` with the user's own text left as it is."""

import codecs
import shutil
import tomllib
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable, Table

from workbench.errors import SettingsError
from workbench.model.urls import named_host, named_path
from workbench.output import replacing
from workbench.settings import Settings
from workbench.wording import for_terminal, listed

Tables = MutableMapping[str, Any]


@dataclass(frozen=True, repr=False)
class Line:
    """One setting, and why it is proposed."""

    key: str  # such as `grain` or `selectors.price`
    value: str | bool | list[str]
    evidence: str

    @property
    def comment(self) -> str:
        return for_terminal(" ".join(self.evidence.split()))

    @property
    def toml(self) -> str:
        return f"{self.key} = {_item(self.value).as_string()}"

    def __repr__(self) -> str:
        return self.toml


def _item(value: str | bool | list[str]) -> Any:
    """
    >>> print(_item([r"\\d+$", "a[b='c']"]).as_string())
    ['\\d+$', "a[b='c']"]
    """
    if isinstance(value, bool):
        return tomlkit.item(value)
    if isinstance(value, list):
        return tomlkit.item([_item(member) for member in value])
    reads_better_literal = ("\\" in value or '"' in value) and "'" not in value and value.isprintable()
    return tomlkit.string(value, literal=reads_better_literal)


def with_lines(text: str, host: str, lines: Sequence[Line]) -> str:
    """The settings text with the lines in the host's table. A list goes before what the key already has."""
    document = tomlkit.parse(text)
    sites = _own_key(document, "sites")
    if sites not in document:
        document[sites] = tomlkit.table(is_super_table=True)
    tables: Any = document[sites]
    name = next((name for name in tables if named_host(name) == host and not named_path(name)), None)
    if name is None and not isinstance(tables, InlineTable):
        # A new table goes at the end, where it cannot come between a comment and what that comment is about.
        header = f"[{sites}.{tomlkit.string(host).as_string()}]\n"
        body = "".join(f"# {line.comment}\n{line.toml}\n" for line in lines)
        return f"{text.rstrip()}\n\n{header}{body}".lstrip()
    if name is None:
        name, tables[host] = host, tomlkit.inline_table()
    for line in lines:
        _set(tables[name], line)
    return tomlkit.dumps(document)


def _own_key(table: Tables, key: str) -> str:
    return next((own for own in table if own.lower() == key), key)


def _set(table: Tables, line: Line) -> None:
    outer, _, inner = line.key.partition(".")
    key: Any = _own_key(table, outer)
    if inner and (key in table or isinstance(table, InlineTable)):
        table.setdefault(key, tomlkit.inline_table())
        table = table[key]
        key = _own_key(table, inner)
    elif inner:
        key = tomlkit.key([outer, inner])
    if inner and isinstance(key, str) and key in table:
        if isinstance(table[key], str):
            table[key] = [table[key]]
        for member in reversed(_item(line.value)):
            if member in table[key]:
                table[key].remove(member)
            table[key].insert(0, member)
    elif isinstance(key, str) and key in table:
        table[key] = _item(line.value)
    else:
        item = _item(line.value)
        table[key] = item.comment(line.comment) if isinstance(table, Table) else item


def settings_with(path: Path, host: str, lines: Sequence[Line]) -> tuple[str, Settings]:
    """What the settings file would say with the lines added, and what that would mean."""
    return settings_with_all(path, {host: lines})


def settings_with_all(path: Path, lines: Mapping[str, Sequence[Line]]) -> tuple[str, Settings]:
    """The same, with lines for each of several hosts."""
    text = path.read_text("utf-8-sig") if path.exists() else ""
    try:
        for host, own in lines.items():
            text = with_lines(text, host, own) if own else text
        return text, Settings.checked(tomllib.loads(text), f"the proposal for {listed(list(lines), 3)}")
    except (TOMLKitError, tomllib.TOMLDecodeError) as error:
        raise SettingsError(
            f"{path}: the proposal does not fit into this file ({error}); paste it in by hand"
        ) from None


def write_settings(path: Path, text: str) -> None:
    """Replace the file at once, keeping its line ends, byte-order mark, permissions and any link to it."""
    path = path.resolve()
    try:
        old = path.read_bytes() if path.exists() else b""
        encoding = "utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"
        with replacing(path) as draft:
            draft.write_text(text, encoding, newline="\r\n" if b"\r\n" in old else "\n")
            if path.exists():
                shutil.copymode(path, draft)
    except OSError as error:
        raise SettingsError(f"cannot write {path}: {error.strerror}") from None
