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
        names, file = listing = (listed or _listing)(folder)
    except OSError:
        yield folder  # reading it fails in turn, and is reported like any unreadable file
        return
    parts = _SCRAPYS if _is_cached_response(names) else set()
    if parts:
        yield replace(file("response_body"), beside=(file("meta"), file("response_headers")))
    for name in sorted(names.keys() - parts):
        if _is_hidden(name, names):
            yield Skipped(file(name).origin, _HIDDEN)
        elif not names[name]:
            yield file(name)
        elif _holds_assets(name, listing):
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


def _holds_assets(name: str, listing: Listing) -> bool:
    """A browser's "save page" puts the page's frames there, as HTML files that are not pages."""
    if not (parts := _ASSETS_NAME.fullmatch(name)):
        return False
    pages = [page for page in (f"{parts[1]}.html", f"{parts[1]}.htm") if listing.is_folder.get(page) is False]
    return bool(pages) and (is_named_for_assets(name) or _only_embeds(listing.file(pages[0]), name))


def _only_embeds(page: File, folder: str) -> bool:
    """In a mirrored site, `mugs.html` may stand beside `mugs-sale/`, but then it links to the pages there."""
    with suppress(*READ_ERRORS):
        text = as_on_disk(html_to_unicode(None, page.read())[1])
        tags = re.findall(rf"""<(\w+)\b[^<>]{{0,2000}}?=["'](?:\./)?{re.escape(as_on_disk(folder))}/""", text)
        return bool(tags) and "a" not in map(str.lower, tags)
    return False
