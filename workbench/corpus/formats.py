"""The input formats, and which of them a file has. Its content decides, since names lie; the name settles the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.corpus.columns import PAGE_KEYS, Columns, find_columns, first_keys, holds_pages, wrapped_rows
from workbench.corpus.files import File
from workbench.corpus.readers import Entry, Reader, Run
from workbench.corpus.readers.har import read_har
from workbench.corpus.readers.manifest import (
    CsvManifest,
    JsonLinesManifest,
    JsonManifest,
    Manifest,
    ParquetManifest,
    WorkbookManifest,
)
from workbench.corpus.readers.page import MHTML, WEB_ARCHIVE, read_page
from workbench.corpus.readers.scrapy import read_cached
from workbench.corpus.readers.warc import read_warc
from workbench.corpus.responses import NOT_A_PAGE, looks_like_json, looks_like_page
from workbench.errors import SourceError
from workbench.model.page import Skipped


class Format(NamedTuple):
    read: Reader | None  # None for an archive, which is read as a folder
    suffixes: str = ""
    magic: bytes = b""  # a pattern for its first bytes
    manifest: type[Manifest] | None = None  # in a folder these are read first, since they name other files
    attaches: bool = False  # it is no table, but names other files too
    can_nest: bool = True  # it can be read inside an archive

    @property
    def is_one_page(self) -> bool:
        """Then only the worker that reads it need open it."""
        return self.read in (read_page, read_cached)


def _table(manifest: type[Manifest], suffixes: str = "", magic: bytes = b"", can_nest: bool = True) -> Format:
    return Format(manifest.read, suffixes, magic, manifest, can_nest=can_nest)


def _skip(file: File, run: Run) -> Iterator[Entry]:
    yield Skipped(file.origin, NOT_A_PAGE)


FORMATS = {
    "page": Format(read_page, ".html .htm .xhtml .shtml .jsonld"),
    "mhtml": Format(read_page, ".mhtml .mht", MHTML),
    "web archive": Format(read_page, ".webarchive", WEB_ARCHIVE),
    "scrapy": Format(read_cached),
    "warc": Format(read_warc, ".warc", b"WARC/"),
    "har": Format(read_har, ".har", attaches=True),
    "csv": _table(CsvManifest, ".csv .tsv"),
    "json lines": _table(JsonLinesManifest, ".jsonl .ndjson .jl .jsonlines"),
    "json": _table(JsonManifest),
    "parquet": _table(ParquetManifest, ".parquet", b"PAR1", can_nest=False),
    "workbook": _table(WorkbookManifest),
    "zip": Format(None, ".zip .wacz", rb"PK(\x03\x04|\x05\x06)", can_nest=False),
    "tar": Format(None, ".tar .tgz", b"(?s).{257}ustar", can_nest=False),
    "other text": Format(_skip),
    "other": Format(_skip),
}
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"}
_XLSX = rb"(?s)PK\x03\x04.{26}(xl/|(\[Content_Types|_rels/|docProps/).*?xl/)"  # by the name of its first member
_BY_SUFFIX = {suffix: name for name, kind in FORMATS.items() for suffix in kind.suffixes.split()}


def format_of(file: File, chosen: Columns) -> str:
    named = "scrapy" if file.beside else _BY_SUFFIX.get(file.suffix)
    if named and FORMATS[named].is_one_page:
        return named
    head = file.head()
    if file.suffix in _WORKBOOKS or re.match(_XLSX, head):
        # Many programs give a CSV file this suffix, so that Excel opens it.
        named = "csv" if head and b"\0" not in head else "workbook"
    if named == "workbook":
        return named
    if by_magic := next((name for name, kind in FORMATS.items() if kind.magic and re.match(kind.magic, head)), None):
        return by_magic
    if looks_like_json(head) and named != "csv":
        return _json_format(head, named, chosen)
    if named or looks_like_page(head):
        return named or "page"
    return "other" if b"\0" in head or head.lstrip().startswith((b"<", b"%PDF")) else "other text"


def refuse_workbook(file: File) -> None:
    """For the tables that must be text."""
    if file.suffix in _WORKBOOKS:
        raise SourceError(f"{file.origin}: a spreadsheet's own format is not read; save the sheet as CSV")


def _json_format(head: bytes, named: str | None, chosen: Columns) -> str:
    keys = first_keys(head)
    if named == "har" or keys[:1] == ["log"]:
        return "har"
    if named == "json lines" or (holds_pages(find_columns(keys, chosen)) and PAGE_KEYS.isdisjoint(keys)):
        is_spread = re.match(rb"\s*(\[\s*[{\"]|\{\s*\n)", head)
        return "json" if is_spread else "json lines"
    if looks_like_page(head):
        return "page"
    return "json" if wrapped_rows(head, chosen) else "other text"
