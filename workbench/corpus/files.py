"""Files as small values that any process can open, wherever they are: on a disk, in a bucket or in an archive."""

import codecs
import io
import os
import posixpath
import re
import shutil
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Self

from w3lib.encoding import read_bom

from workbench.corpus import remote
from workbench.corpus.streams import (
    CHUNK_BYTES,
    READ_ERRORS,
    Stream,
    chunks_of,
    is_packed,
    read_limited,
    stream_of,
    unpacked,
)
from workbench.model.page import SavedFile
from workbench.model.url_secrets import without_secrets

_exists = os.path.exists  # unlike pathlib, it takes a name that is too long for one that is missing

HEAD_BYTES = 64 * 1024


@dataclass(frozen=True, slots=True)
class File:
    path: str  # absolute, since a worker may start in another folder
    name: str  # the same, or for an archive's member its path below the archive's
    origin: str  # as the user would write it
    span: tuple[int, int] | None = None
    zip_entry: zipfile.ZipInfo | None = None  # where the span is compressed by a zip
    modified: float | None = None
    remote_size: int | None = None  # where a listing gave it
    beside: tuple["File", ...] = ()  # for a body in Scrapy's cache, its `meta` and its headers

    @classmethod
    def at(cls, path: str | Path) -> Self:
        if isinstance(path, str) and remote.is_address(path):
            return cls(path, path, without_secrets(path))
        absolute = os.path.abspath(path)  # noqa: PTH100 (a link keeps its own name, which may hold the date)
        return cls(absolute, absolute.replace(os.sep, "/"), str(path).encode(errors="replace").decode())

    @property
    def is_remote(self) -> bool:
        return remote.is_address(self.path)

    def child(self, name: str, facts: remote.Facts | None = None) -> "File":
        shown = name.encode(errors="replace").decode()
        return File(
            f"{self.path.rstrip('/')}/{name}",
            f"{self.name.rstrip('/')}/{name}",
            shown if self.origin == "." else f"{self.origin.rstrip('/')}/{shown}",
            modified=facts and facts.modified,
            remote_size=facts and facts.size,
        )

    def anywhere(self, name: str) -> "File":
        """Like `sibling`, for a manifest that the user named. One that was merely found may not lead to other hosts."""
        return File.at(name) if remote.is_address(name) else self.sibling(name)

    def sibling(self, name: str) -> "File":
        """The file that a manifest means by a name, which may have been written on Windows or macOS."""
        name, folder = name.encode(errors="replace").decode().removeprefix("file://"), Path(self.path).parent
        portable = name.replace("\\", "/")
        if root := self.is_remote and re.match(r".*?://[^/]*", self.path):
            inner = posixpath.join(posixpath.dirname(self.path[root.end() :]), portable.removeprefix(root[0]))
            return File.at(root[0] + posixpath.normpath(f"/{inner.lstrip('/')}"))
        spellings = name, unicodedata.normalize("NFC", portable), unicodedata.normalize("NFD", portable)
        name = next((spelling for spelling in spellings if _exists(folder / spelling)), portable)
        return replace(File.at(folder / name), origin=str(Path(self.origin).parent / name))

    def identity(self) -> int:
        """The same however the file was reached, and small enough to keep for millions of files."""
        return hash(self._real_name())

    def saved(self) -> SavedFile | None:
        """None for a pipe, which is read from a copy, and for a program's rows. Neither has a time of its own."""
        is_pipe = self.modified is None and self.path != self.name
        return None if is_pipe or not self.name else SavedFile(self._real_name(), self.modified_at())

    def _real_name(self) -> str:
        folder, _, name = self.name.rpartition("/")
        return f"{_real_path(folder)}/{unicodedata.normalize('NFC', name)}"

    @property
    def suffix(self) -> str:
        """The suffix that tells the format, under any that tells the compression."""
        steps = self.name.rpartition("/")[2].lower().split(".")[1:]
        return next((f".{step}" for step in reversed(steps) if step not in {"gz", "bz2", "xz", "zst"}), "")

    def size(self) -> int:
        if self.span:
            return self.span[1] - self.span[0]
        return self.remote_size or remote.facts(self.path).size if self.is_remote else Path(self.path).stat().st_size

    def modified_at(self) -> datetime:
        """The file's own time; for a missing file, that of the nearest folder."""
        if self.modified is not None:
            return datetime.fromtimestamp(self.modified, UTC)
        if self.is_remote:
            with suppress(OSError):
                return datetime.fromtimestamp(remote.facts(self.path).modified, UTC)
            return datetime.now(UTC)
        nearest = next(path for path in (Path(self.path), *Path(self.path).parents) if _exists(path))
        return datetime.fromtimestamp(int(nearest.stat().st_mtime), UTC)

    def part(self, start: int, end: int) -> Self:
        base = self.span[0] if self.span else 0
        return replace(self, span=(base + start, base + end))

    def is_plain(self) -> bool:
        """Whether an offset in the content is an offset in the file."""
        with self.open_raw() as stream:
            return not self.zip_entry and not is_packed(stream.peek(6))

    def open_whole(self) -> Stream:
        """All of the file at `path`, in which one can seek."""
        if self.is_remote:
            return io.BufferedReader(remote.RemoteFile(self.path, self.remote_size), CHUNK_BYTES)
        if not os.path.isfile(self.path):  # noqa: PTH113 (faster; and opening a pipe would wait for ever)
            raise OSError("not a readable file" if _exists(self.path) else "no such file")
        return open(self.path, "rb", CHUNK_BYTES)  # type: ignore[return-value]  # noqa: PTH123

    @contextmanager
    def open_raw(self) -> Iterator[Stream]:
        with self.open_whole() as whole:
            stream = stream_of(_stretch(whole, *self.span)) if self.span else whole
            yield stream_of(_unzipped(stream, self.zip_entry)) if self.zip_entry else stream

    @contextmanager
    def open(self) -> Iterator[Stream]:
        with self.open_raw() as stream:
            yield unpacked(stream)

    @contextmanager
    def open_utf8(self) -> Iterator[Stream]:
        """The text in UTF-8, without a byte-order mark."""
        with self.open() as stream:
            encoding, mark = read_bom(stream.peek(4))
            stream.read(len(mark or b""))
            if encoding in {None, "utf-8"}:
                yield stream
            else:
                yield stream_of(text.encode() for text in codecs.iterdecode(chunks_of(stream), encoding, "replace"))

    def head(self) -> bytes:
        """The start of the text. Damage further in is left for whoever reads it all."""
        head = b""
        try:
            with self.open_utf8() as stream:
                for chunk in chunks_of(stream):
                    if len(head := head + chunk) >= HEAD_BYTES:
                        break
        except READ_ERRORS:
            if not head:
                raise
        return head

    def read(self, limit: int | None = None) -> bytes:
        with self.open() as stream:
            return read_limited(chunks_of(stream), limit)


@contextmanager
def replayable(file: File) -> Iterator[File]:
    """A pipe's content as a file, since telling a format means reading its start twice."""
    with tempfile.NamedTemporaryFile(prefix="workbench-") as scratch, Path(file.path).open("rb") as pipe:
        shutil.copyfileobj(pipe, scratch)
        scratch.flush()
        yield replace(file, path=scratch.name)


@lru_cache(maxsize=256)
def _real_path(folder: str) -> str:
    return folder if "\0" in folder or remote.is_address(folder) else os.path.realpath(folder)


def _stretch(stream: io.BufferedReader, start: int, end: int) -> Iterator[bytes]:
    stream.seek(start)
    for position in range(start, end, CHUNK_BYTES):
        size = min(CHUNK_BYTES, end - position)
        yield (chunk := stream.read(size))
        if len(chunk) < size:
            raise EOFError


def _unzipped(stream: Stream, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & 1:
        raise OSError("encrypted with a password")
    try:
        member = zipfile.ZipExtFile(stream, "r", entry)
    except NotImplementedError as error:
        raise OSError(str(error)) from None
    yield from chunks_of(member)
