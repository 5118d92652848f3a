"""Object storage and the other addresses that fsspec knows, with the credentials that each one's package finds.

A file that is missing is an OSError, as on a disk. Anything else ends the run: an outage is no fault of the pages."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from workbench.corpus.times import parse_time
from workbench.errors import WorkbenchError
from workbench.model.url_secrets import without_secrets_in

_BLOCK_BYTES = 2 * 1024 * 1024
_ADDRESS = re.compile(r"(?:\w+::)*(?!https?:|file:)[a-z][a-z\d+.-]+://", re.IGNORECASE)  # the web is for `fetch`
_COLONS = "\uffff"  # stands for `::` in a key, which fsspec would take for a chain of addresses
_TIMES = ("LastModified", "mtime", "updated", "last_modified", "modify", "created")  # each store has its own name


class Facts(NamedTuple):
    is_folder: bool
    size: int
    modified: float


def is_address(text: str) -> bool:
    """
    >>> [is_address(text) for text in ("s3://crawls/a.warc", "https://shop.example/", "C://pages", "pages/")]
    [True, False, False, False]
    """
    return bool(_ADDRESS.match(text))


def matching(pattern: str) -> list[str]:
    """The addresses that a source stands for, as they are now. No shell can expand a `*` in one."""
    with _afresh(pattern) as (system, path):
        if "*" not in path:
            return [pattern]
        return [pattern.removesuffix(path) + found for found in sorted(system.glob(path))] or [pattern]


def facts(address: str) -> Facts:
    """An object may bear a prefix's name, and then a last slash means the prefix."""
    with _reaching(address) as (system, path):
        found = _facts(system.info(path))
    return found._replace(is_folder=found.is_folder or address.endswith("/"))


def is_file(address: str) -> bool:
    with _afresh(address) as (system, path):
        return bool(system.isfile(path))


def listing(address: str) -> dict[str, Facts]:
    with _reaching(address) as (system, path):
        prefix, found = f"{path.rstrip('/')}/", system.ls(path, detail=True)
        if any(info["name"] == prefix and info["type"] == "directory" for info in found):  # keys with a doubled slash
            found = [
                *found,
                *(info for name, info in system.find(path, detail=True).items() if name.startswith(f"{prefix}/")),
            ]
        system.invalidate_cache(path)  # or it keeps every folder's listing
    named = [
        (info["name"].rstrip("/").removeprefix(prefix), _facts(info))
        for info in found
        if f"{info['name'].rstrip('/')}/" != prefix
    ]
    files = {name: facts for name, facts in named if not facts.is_folder}
    # Consoles stand an empty object for a folder, which then lists itself. A mirror may have both `mug` and `mug/`.
    return files | {f"{name}/" if name in files else name: facts for name, facts in named if facts.is_folder}


def upload(file: Path, address: str) -> None:
    """An object store shows it only once it is complete."""
    with _reaching(address) as (system, path):
        system.put_file(str(file), path)


class RemoteFile(io.RawIOBase):
    """Read in blocks, of which the last few are kept: telling a file's format opens it several times."""

    def __init__(self, address: str, size: int | None) -> None:
        self._address, self._size, self._position = address, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self._size is None:
            self._size = facts(self._address).size
        position = offset + (0, self._position, self._size or 0)[whence]
        if position < 0:
            raise OSError("the file is too short")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._size is not None and self._position >= self._size:
            return 0
        number, start = divmod(self._position, _BLOCK_BYTES)
        piece = _block(self._address, number)[start : start + len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)


@lru_cache(maxsize=8)
def _block(address: str, number: int) -> bytes:
    start = number * _BLOCK_BYTES
    with _reaching(address) as (system, path):
        try:
            return bytes(system.cat_file(path, start=start, end=start + _BLOCK_BYTES))
        except OSError:  # asking for each size beforehand would double the requests
            if start < system.size(path):
                raise
            return b""


def _facts(info: dict[str, Any]) -> Facts:
    modified = datetime.now(UTC)
    with suppress(StopIteration, ValueError):
        modified = parse_time(next(info[name] for name in _TIMES if info.get(name)))
    return Facts(info["type"] == "directory", info.get("size") or 0, int(modified.timestamp()))


@contextmanager
def _afresh(address: str) -> Iterator[tuple[Any, str]]:
    """Without what an earlier run in this process has seen."""
    _block.cache_clear()
    with _reaching(address) as (system, path):
        system.invalidate_cache()
        yield system, path


@contextmanager
def _reaching(address: str) -> Iterator[tuple[Any, str]]:
    protocol, _, rest = address.partition("://")
    try:
        if "::" in rest and "://" in rest:
            raise ValueError("a chain of addresses is not read; name the archive itself")
        import fsspec

        system, path = fsspec.url_to_fs(f"{protocol.lower()}://{rest.replace('::', _COLONS)}")
        yield system, path.replace(_COLONS, "::")
    except FileNotFoundError:
        raise FileNotFoundError("no such file or bucket") from None
    except ImportError as error:
        advice = "it needs an extra: in the workbench's clone, pip install '.[s3]'"
        advice = advice if address.startswith("s3") else f"it needs fsspec and its store's own package ({error})"
        raise WorkbenchError(without_secrets_in(f"{address}: {advice}")) from None
    except Exception as error:  # each store's package has errors of its own
        cause = str(error) or type(error).__name__
        if login := re.match(r"[^/]*@", rest):  # it may be quoted as part of a bucket's name
            cause = cause.replace(login[0], "")
        raise WorkbenchError(without_secrets_in(f"{address}: {cause}")) from None
