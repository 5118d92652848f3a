"""The files of a folder, a bucket or a zip, WACZ or tar archive, in an order that is the same everywhere.

Nothing is ever written under the name of an archive's member."""

import html
import os
import posixpath
import re
import shutil
import struct
import tarfile
import tempfile
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import IO, BinaryIO, NamedTuple, cast
from urllib.parse import unquote

import pyzstd
from w3lib.encoding import html_to_unicode

from workbench.corpus import remote
from workbench.corpus.files import File
from workbench.corpus.streams import READ_ERRORS, explained
from workbench.errors import SourceError
from workbench.model.folders import CACHE, FIXTURES, NOTEBOOKS, REPORTS, SETTINGS_FILE, STORE
from workbench.model.page import Skipped

_HIDDEN = "hidden, or the workspace's own"
_PAGE_ASSETS = "assets of a saved page"
_WORKSPACE_OWN = {SETTINGS_FILE, STORE, REPORTS, CACHE, NOTEBOOKS, FIXTURES}
# What browsers and Windows put after a page's name, for the folder of its assets.
_FILES = (
    "files file archivos arquivos bestanden bylos dateien datoteke dosyalar elemei failid fails fajlovi ficheiros "
    "fichiers filer fitxers fitxategiak pliki soubory tiedostot"
)
_ASSETS_NAME = re.compile(r"(.+)[-_. ]([^-_. ]+)")
_TAG = re.compile(r"<(\w+)\b([^<>]*)")
_INTO_FOLDER = re.compile(r"""=(["'])(?:\./)?((?:(?!\1)[^/]){1,255})/""")
_SCRAPYS = {
    "meta",
    "pickled_meta",
    "request_body",
    "request_headers",
    "response_body",
    "response_data",
    "response_headers",
}

_DEPTH = 100  # of folders; the rest of a path counts as the name
_ZIP_HEADER = struct.Struct("<4s22xHH")  # before each member: a signature, and the lengths of two fields that follow


class _Listing(NamedTuple):
    is_folder: Mapping[str, bool]  # by name
    file: Callable[[str], File]  # also for a name that is missing


def walk(
    folder: File, listed: Callable[[File], _Listing] | None = None, above: tuple[str, ...] = ()
) -> Iterator[File | Skipped]:
    real = folder.name if listed or folder.is_remote else os.path.realpath(folder.path)
    if real in above:
        yield Skipped(folder.origin, "link to a folder above it")
        return
    try:
        names, file = (listed or _listing)(folder)
    except OSError:
        yield folder  # reading it fails in turn, and is reported like any unreadable file
        return
    parts = _SCRAPYS if _is_cached_response(names) else set()
    if parts:
        yield replace(file("response_body"), beside=(file("meta"), file("response_headers")))
    assets = _asset_folders(names, file)
    for name in sorted(names.keys() - parts):
        if _is_hidden(name, names):
            yield Skipped(file(name).origin, _HIDDEN)
        elif not names[name]:
            yield file(name)
        elif name in assets:
            yield Skipped(file(name).origin, _PAGE_ASSETS)
        else:
            yield from walk(file(name), listed, (*above, real))


def _listing(folder: File) -> _Listing:
    if folder.is_remote:
        found = remote.listing(folder.path)
        names = {name: facts.is_folder for name, facts in found.items()}
        return _Listing(names, lambda name: folder.child(name, found.get(name)))
    with os.scandir(folder.path) as entries:
        return _Listing({entry.name: entry.is_dir() for entry in entries}, partial(folder.child, facts=None))


def _is_hidden(name: str, siblings: Mapping[str, bool]) -> bool:
    is_workspace_own = name in _WORKSPACE_OWN and SETTINGS_FILE in siblings
    return name.startswith((".", "~$")) or name == "__MACOSX" or is_workspace_own  # Excel's lock starts with ~$


def _is_cached_response(names: Mapping[str, bool]) -> bool:
    """Any two of the files will do, since a crawl that is killed leaves only the first."""
    return sum(name in names for name in ("meta", "pickled_meta", "response_body", "response_headers")) > 1


def is_named_for_assets(folder: str, page_stem: str | None = None) -> bool:
    """Whether it ends in one of the usual words, or else adds a word to the page's name."""
    parts = _ASSETS_NAME.fullmatch(folder)
    return bool(parts and (parts[2].lower() in _FILES.split() or parts[1] == page_stem))


def as_on_disk(text: str) -> str:
    """A page names its folder with the escapes of HTML or of URLs, and macOS takes accents apart."""
    return unicodedata.normalize("NFC", unquote(html.unescape(text)))


def _asset_folders(names: Mapping[str, bool], file: Callable[[str], File]) -> set[str]:
    """A browser's "save page" puts the page's frames there, as HTML files that are not pages."""
    by_name, doubtful, witnesses = set(), set(), set()
    pages = {name for name in names if name.lower().endswith((".html", ".htm")) and not names[name]}
    for parts in filter(None, map(_ASSETS_NAME.fullmatch, filter(names.get, names))):
        own = pages.intersection([f"{parts[1]}.html", f"{parts[1]}.htm"])
        if own and is_named_for_assets(parts[0]):
            by_name.add(parts[0])
        elif own or is_named_for_assets(parts[0]) or not parts[2].isascii():
            doubtful.add(parts[0])
            witnesses |= own or pages  # its page may have been renamed
    uses = {use for page in witnesses for use in _folders_used(file(page))}
    # In a mirrored site, `mugs.html` may stand beside `mugs-sale/`, but then it links to the pages there.
    only_embedded = {folder for folder, _ in uses} - {folder for folder, tag in uses if tag == "a"}
    return by_name | {name for name in doubtful if as_on_disk(name) in only_embedded}


def _folders_used(page: File) -> Iterator[tuple[str, str]]:
    """Each folder beside it that a page points into, with the tag that does."""
    with suppress(*READ_ERRORS):
        for tag, attributes in _TAG.findall(as_on_disk(html_to_unicode(None, page.read())[1])):
            yield from ((folder, tag.lower()) for _, folder in _INTO_FOLDER.findall(attributes))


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

        def listed(folder: File) -> _Listing:
            inner = folder.name.removeprefix(self.file.name)
            return _Listing(folders[folder.name], lambda name: self._member(f"{inner}/{name}"[1:]))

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
