"""The files of a folder, a bucket or an archive, in an order that is the same everywhere."""

import html
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from w3lib.encoding import html_to_unicode

from workbench.corpus import remote
from workbench.corpus.files import File
from workbench.corpus.streams import READ_ERRORS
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


class Listing(NamedTuple):
    is_folder: Mapping[str, bool]  # by name
    file: Callable[[str], File]  # also for a name that is missing


def walk(
    folder: File, listed: Callable[[File], Listing] | None = None, above: tuple[str, ...] = ()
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


def _listing(folder: File) -> Listing:
    if folder.is_remote:
        found = remote.listing(folder.path)
        names = {name: facts.is_folder for name, facts in found.items()}
        return Listing(names, lambda name: folder.child(name, found.get(name)))
    with os.scandir(folder.path) as entries:
        return Listing({entry.name: entry.is_dir() for entry in entries}, partial(folder.child, facts=None))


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
