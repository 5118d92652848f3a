"""The members of zip, WACZ and tar archives. Nothing is ever written under a member's own name."""

import posixpath
import shutil
import struct
import tarfile
import tempfile
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import IO, BinaryIO, cast

import pyzstd

from workbench.corpus.files import File
from workbench.corpus.folders import Listing, walk
from workbench.corpus.readers import Entry, Run, read_entries
from workbench.corpus.responses import EMPTY
from workbench.corpus.streams import READ_ERRORS, explained
from workbench.errors import SourceError
from workbench.model.page import Skipped

_DEPTH = 100  # of folders; the rest of a path counts as the name
_ZIP_HEADER = struct.Struct("<4s22xHH")  # before each member: a signature, and the lengths of two fields that follow


def read_bundle(kind: str, file: File, run: Run) -> Iterator[Entry]:
    with open_bundle(file, kind) as bundle:
        if bundle.damage and not bundle.members:
            raise SourceError(f"{file.origin}: {bundle.damage}")
        if not bundle.members:
            yield Skipped(file.origin, EMPTY)
        entries = run.read_folder(bundle.walk, bundle.locate, run)
        yield from read_entries(entries) if bundle.is_temporary else entries
        if bundle.damage:
            yield run.failed(file, f"{file.origin}: {bundle.damage}; the rest is unread")


@dataclass
class Bundle:
    file: File
    members: dict[str, File] = field(default_factory=dict)
    damage: str | None = None  # why the list of members stops short
    is_temporary: bool = False  # the members are in a scratch file that workers cannot count on

    def add(self, name: str, stored: File, modified: float) -> None:
        name = _inner_path(name)
        shown = name.encode(errors="replace").decode()
        self.members[name] = replace(
            stored, name=f"{self.file.name}/{name}", origin=f"{self.file.origin}/{shown}", modified=modified
        )

    def walk(self) -> Iterator[File | Skipped]:
        is_wacz = "datapackage.json" in self.members and any(name.startswith("archive/") for name in self.members)
        folders: dict[str, dict[str, bool]] = defaultdict(dict)
        for name in self.members:
            if not is_wacz or name.startswith("archive/"):  # the rest are indexes of the same pages
                steps = [self.file.name, *name.split("/", _DEPTH)]
                for depth in range(1, len(steps)):
                    folders["/".join(steps[:depth])][steps[depth]] = depth < len(steps) - 1

        def listed(folder: File) -> Listing:
            inner = folder.name.removeprefix(self.file.name)
            return Listing(folders[folder.name], lambda name: self._member(f"{inner}/{name}"[1:]))

        return walk(self.file, listed)

    def locate(self, manifest: File, name: str) -> File:
        """A manifest in an archive reaches only the archive's members."""
        folder = posixpath.dirname(manifest.name.removeprefix(f"{self.file.name}/"))
        return self._member(_inner_path(posixpath.join(folder, name)))

    def _member(self, name: str) -> File:
        return self.members.get(name) or replace(self.file.child(name), path="", modified=self._modified)

    @cached_property
    def _modified(self) -> float:
        return max(member.modified or 0 for member in self.members.values())


@contextmanager
def open_bundle(file: File, kind: str) -> Iterator[Bundle]:
    bundle = Bundle(file)
    if kind == "zip":
        _list_zip(bundle)
        yield bundle
    elif file.is_plain():
        _list_tar(bundle, None)
        yield bundle
    else:
        # A compressed tar reads only from its start, while a manifest in it names members in any order.
        with tempfile.NamedTemporaryFile(prefix="workbench-") as scratch:
            bundle.is_temporary = True
            _list_tar(bundle, scratch)
            scratch.flush()
            yield bundle


def _inner_path(name: str) -> str:
    return posixpath.normpath("/" + unicodedata.normalize("NFC", name).replace("\\", "/")).lstrip("/")


def _list_zip(bundle: Bundle) -> None:
    try:
        with bundle.file.open_whole() as stream, zipfile.ZipFile(stream) as archive:
            for entry in (entry for entry in archive.infolist() if not entry.is_dir()):
                stream.seek(max(entry.header_offset, 0))
                signature, *lengths = _ZIP_HEADER.unpack(stream.read(_ZIP_HEADER.size))
                if signature != b"PK\x03\x04" or entry.header_offset < 0:
                    raise zipfile.BadZipFile(f"no header for {entry.filename!r}")
                start = stream.tell() + sum(lengths)
                stored = bundle.file.part(start, start + entry.compress_size)
                # A stored WARC is left bare, so that it can be split. Its records carry their own checksums.
                is_bare = entry.compress_type == zipfile.ZIP_STORED and ".warc.gz" in entry.filename
                bundle.add(_zip_name(entry), replace(stored, zip_entry=None if is_bare else entry), _zip_time(entry))
    except (zipfile.BadZipFile, struct.error, NotImplementedError, ValueError) as error:
        raise SourceError(f"{bundle.file.origin}: the zip archive is damaged or cut off ({error})") from None


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 without saying so, which zipfile then reads as code page 437."""
    with suppress(UnicodeError):
        return entry.filename.encode("cp437").decode()
    return entry.filename


def _zip_time(entry: zipfile.ZipInfo) -> float:
    with suppress(ValueError):
        return datetime(*entry.date_time, tzinfo=UTC).timestamp()
    return 0


def _list_tar(bundle: Bundle, scratch: IO[bytes] | None) -> None:
    try:
        with bundle.file.open() as stream, tarfile.open(fileobj=stream, mode="r|" if scratch else "r:") as archive:
            for entry in archive:
                if entry.isfile():
                    stored = bundle.file.part(entry.offset_data, entry.offset_data + entry.size)
                    content = archive.extractfile(entry)
                    bundle.add(entry.name, _set_aside(content, scratch) if scratch and content else stored, entry.mtime)
                elif entry.islnk() or entry.issym():
                    folder = posixpath.dirname(entry.name) if entry.issym() else ""
                    target = bundle.members.get(_inner_path(posixpath.join(folder, entry.linkname)))
                    bundle.add(entry.name, target or File("", "", ""), entry.mtime)
            # tarfile takes a cut or damaged header for the end. A true end is followed by nothing but zeros.
            rest = archive.fileobj.read(tarfile.BLOCKSIZE)
            if not rest or any(rest):
                raise EOFError
    except (tarfile.TarError, *READ_ERRORS) as error:
        bundle.damage = explained(error)


def _set_aside(content: IO[bytes], scratch: IO[bytes]) -> File:
    start = scratch.tell()
    with pyzstd.open(cast(BinaryIO, scratch), "wb", level_or_option=1) as writer:
        shutil.copyfileobj(content, writer)
    return File.at(scratch.name).part(start, scratch.tell())
