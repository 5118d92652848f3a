"""Tables that list pages: a URL, and the page's file or its HTML.

A row that cannot be understood becomes a failed page that names its place, so the run goes on and the row is counted.
A fault that spoils the whole table, such as a missing column, is an error."""

import re
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial
from itertools import islice
from typing import Any

from workbench.corpus import tables
from workbench.corpus.columns import (
    SYNTAXES,
    Columns,
    filled_cells,
    find_columns,
    first_keys,
    holds_markup,
    holds_pages,
    http_status,
    is_plainly,
    own_cells,
    wrapped_rows,
)
from workbench.corpus.files import File
from workbench.corpus.readers import (
    SHARD_BYTES,
    SHARD_PAGES,
    Entry,
    Locate,
    ReadOptions,
    Run,
    read_entries,
    web_address,
)
from workbench.corpus.readers.extruct_output import markup_body, parsed_cell
from workbench.corpus.readers.page import SavedPage
from workbench.corpus.responses import REDIRECT, as_utf8, dead_end, is_redirect, looks_like_page, skip_reason
from workbench.corpus.streams import READ_ERRORS, decoded, explained
from workbench.corpus.tables import Row
from workbench.corpus.times import AmbiguousDate, ends_in_year, not_in_future, parse_time, shows_day_first
from workbench.errors import SourceError
from workbench.model import limits
from workbench.model.page import MARKUP_ONLY, Page, Skipped
from workbench.model.product_urls import is_home, is_wall
from workbench.model.urls import absolute_url, bare_url, is_web_url
from workbench.model.weeks import week_of

SAMPLE_ROWS = 50
_LARGEST_SHARED_GROUP = 10 * SHARD_PAGES
_FULL_CELL = 32_000  # Excel's limit is 32,767 characters, and a line's end may have counted twice
_CUT_CELL = "the HTML fills its cell, so Excel has cut it short; use a `file` column, or another format"
_saved: dict[uuid.UUID, set[int]] = {}

_NOTICE_BYTES = 1000
_CONTENT = re.compile(rb"ld\+json|itemscope|<meta property|price", re.IGNORECASE)  # which a redirect's notice lacks


class CachedRow(Row):
    """A response that Scrapy took from its cache."""

    live_times: tuple[datetime, ...]  # as a `Page` has them


@dataclass(frozen=True)
class Manifest(ABC):
    """A table format says how its rows are read, and where it can, how workers may share them."""

    file: File
    options: ReadOptions
    run: uuid.UUID = field(default_factory=uuid.uuid4)

    @classmethod
    def read(cls, file: File, run: Run) -> Iterator[Entry]:
        manifest = cls(file, run.options)
        if objection := manifest.objection():
            raise SourceError(objection)
        return manifest.plan(run.locate)

    def objection(self) -> str | None:
        """Why this table is no manifest."""
        if not self._names:
            first = next(self._rows(), None)
            return f"{first.place}: {first.fault or 'no columns'}" if first else f"{self.file.origin}: it is empty"
        listed = f"its columns are {', '.join(repr(name[:80]) for name in self._names[:20])}"
        for fact, name in self.options.columns.items():
            if name and fact not in self._columns:
                return f"{self.file.origin}: no column {name!r}; {listed}"
        if not holds_pages(self._columns):
            advice = "Name it with --column file=NAME or --column html=NAME; a list of URLs goes to `workbench fetch`"
            return f"{self.file.origin}: no `file` or `html` column; {listed}. {advice}"
        if "url" not in self._columns and not self.options.url:
            return f"{self.file.origin}: no `url` column; {listed}. Name it with --column url=NAME"
        return None

    def is_convincing(self, locate: Locate) -> bool:
        """Whether a table that was merely found is a manifest. Scraped items have a `url` and a `text` too."""
        if self.objection() or "url" not in self._columns:
            return False
        if any(is_plainly(fact, self._columns.get(fact, "")) for fact in ("file", "html")):
            return True
        pages = read_entries(self.entries(self._first_rows(), locate))
        return any(
            isinstance(page, Page) and (page.content_type == MARKUP_ONLY or looks_like_page(page.body))
            for page in pages
        )

    def plan(self, locate: Locate) -> Iterator[Entry]:
        if any(ends_in_year(str(self._time_cell(row))) for row in self._first_rows()):
            _ = self._day_first  # settled once here, rather than by every worker
        portions = None if "file" in self._columns else self._portions()
        return portions or self.entries(self._rows(), locate)

    def entries(self, rows: Iterable[Row | Skipped], locate: Locate = File.sibling) -> Iterator[Entry]:
        latest = None
        try:
            for row in rows:
                if isinstance(row, Skipped):
                    yield row
                    continue
                columns = find_columns(row.values, self.options.columns)
                cells, extra = filled_cells(row.values, columns), own_cells(row.values, columns)
                file = locate(self.file, str(cells["file"]).strip()) if "file" in cells else None
                live_times = row.live_times if isinstance(row, CachedRow) else ()
                url = final = None
                try:
                    url, final = _row_urls(cells)
                    stated = self._time(row, cells["fetched_at"]) if "fetched_at" in cells else None
                    stated = stated and not_in_future(stated)
                    latest = stated or latest
                    if row.fault:
                        raise ValueError(row.fault)
                    blank = self.options.blank_page(file or self.file, row.place, url, stated)
                    blank = replace(blank, final_url=final, extra=extra, live_times=live_times)
                    yield _row_entry(blank, cells, file, partial(self._is_saved, stated))
                except (ValueError, *READ_ERRORS) as error:
                    # Filed with the row above, so that it does not open a week of its own at the file's time.
                    blank = self.options.blank_page(self.file, row.place, url, latest or self._first_time)
                    cause = error if isinstance(error, ValueError) else explained(error)
                    yield replace(blank, failure=f"{row.place}: {cause}", extra=extra)
        except READ_ERRORS as error:
            blank = self.options.blank_page(self.file, self.file.origin, stated=latest)
            yield replace(blank, failure=f"{self.file.origin}: {explained(error)}; the rest is unread")

    def _is_saved(self, stated: datetime | None, url: str) -> bool:
        if self.run not in _saved:  # kept for the process, since each shard brings its own copy of the manifest
            _saved.clear()
            _saved[self.run] = self._saved_urls()
        return hash((bare_url(url), stated and week_of(stated))) in _saved[self.run]

    def _saved_urls(self) -> set[int]:
        """Each URL that has a page, with its week. They are read only if some row is a redirect."""
        saved: set[int] = set()
        with suppress(*READ_ERRORS):
            for row in self._rows():
                cells = filled_cells(row.values, find_columns(row.values, self.options.columns))
                with suppress(ValueError):
                    if not is_redirect(http_status(cells.get("status"))):
                        week = week_of(self._time(row, cells["fetched_at"])) if "fetched_at" in cells else None
                        saved.update(hash((bare_url(url), week)) for url in _row_urls(cells) if url)
        return saved

    @abstractmethod
    def _rows(self) -> Iterator[Row]: ...

    def _portions(self) -> Iterator[Entry] | None:
        """Pointers to rows that hold their HTML, if the table can be read from elsewhere than its start."""
        return None

    @cached_property
    def _names(self) -> list[str]:
        return list({name: None for row in self._first_rows() for name in row.values})

    def _is_header(self, names: Sequence[str]) -> bool:
        columns = find_columns(names, self.options.columns)
        return holds_pages(columns) and ("url" in columns or bool(self.options.url))

    def _first_rows(self) -> Iterator[Row]:
        try:
            yield from islice(self._rows(), SAMPLE_ROWS)
        except (SourceError, *READ_ERRORS):
            return  # reported when the rows are read

    @property
    def _columns(self) -> Columns:
        return find_columns(self._names, self.options.columns)

    @cached_property
    def _first_time(self) -> datetime | None:
        for row in self._first_rows():
            with suppress(ValueError):
                return not_in_future(parse_time(self._time_cell(row)))
        return None

    def _time_cell(self, row: Row) -> Any:
        """Each sheet of a workbook may have its own name for it."""
        name = find_columns(row.values, self.options.columns).get("fetched_at")
        return row.values[name] if name else None

    def _time(self, row: Row, value: Any) -> datetime:
        try:
            return parse_time(value)
        except AmbiguousDate as error:
            if self._day_first is None:
                raise SourceError(f"{row.place}: {error}") from None
            return parse_time(value, self._day_first)

    @cached_property
    def _day_first(self) -> bool | None:
        """The order of day and month, where the table's other dates all show the same one."""
        orders: set[bool | None] = set()
        with suppress(*READ_ERRORS):
            orders.update(shows_day_first(str(self._time_cell(row))) for row in self._rows())
        orders.discard(None)
        return orders.pop() if len(orders) == 1 else None


class CsvManifest(Manifest):
    def _rows(self) -> Iterator[Row]:
        return tables.csv_rows(self.file, self._is_header)

    @cached_property
    def _names(self) -> list[str]:
        return tables.csv_header(self.file, self._is_header)[2]


class WorkbookManifest(Manifest):
    def _rows(self) -> Iterator[Row]:
        for row in tables.workbook_rows(self._sheets, self.file.origin, self._is_header):
            html = row.values.get(find_columns(row.values, self.options.columns).get("html", ""))
            is_cut = isinstance(html, str) and len(html.encode("utf-16-le", "replace")) >= 2 * _FULL_CELL
            yield row._replace(fault=_CUT_CELL) if is_cut else row

    @cached_property
    def _sheets(self) -> dict[str, tables.Sheet]:
        return tables.read_sheets(self.file)

    @cached_property
    def _names(self) -> list[str]:
        return tables.workbook_header(self._sheets, self._is_header)


class JsonManifest(Manifest):
    def _rows(self) -> Iterator[Row]:
        head, chosen = self.file.head(), self.options.columns
        is_bare = holds_pages(find_columns(first_keys(head), chosen))
        return tables.json_items(self.file, None if is_bare else wrapped_rows(head, chosen))


class JsonLinesManifest(Manifest):
    def _rows(self) -> Iterator[Row]:
        return tables.json_lines(self.file)

    def _portions(self) -> Iterator[Entry] | None:
        with self.file.open_raw() as stream:
            return self._line_ranges() if self.file.is_plain() and stream.peek(1).startswith(b"{") else None

    def _line_ranges(self) -> Iterator[Entry]:
        start = end = lines = 0
        first_line = 1
        with self.file.open_raw() as stream:
            for _, size in tables.sized_lines(stream):
                end, lines = end + size, lines + 1
                if lines == SHARD_PAGES or end - start >= 8 * SHARD_BYTES:
                    yield _Portion(self, partial(tables.json_lines, self.file.part(start, end), first_line), lines)
                    start, first_line, lines = end, first_line + lines, 0
        if lines:
            yield _Portion(self, partial(tables.json_lines, self.file.part(start, end), first_line), lines)


class ParquetManifest(Manifest):
    def _rows(self, group: int | None = None, first_row: int = 1) -> Iterator[Row]:
        return tables.parquet_rows(self.file, group, first_row)

    @cached_property
    def _names(self) -> list[str]:
        return tables.parquet_layout(self.file)[0]

    def _portions(self) -> Iterator[Entry]:
        first_row = 1
        for number, rows in enumerate(tables.parquet_layout(self.file)[1]):
            group = _Portion(self, partial(self._rows, number, first_row), rows)
            # A row group can only be read from its start, so a large one is read here and dealt out.
            yield from [group] if rows <= _LARGEST_SHARED_GROUP else group.read()
            first_row += rows


@dataclass(frozen=True, slots=True)
class _Portion:
    manifest: Manifest
    rows: Callable[[], Iterator[Row]]
    pages: int

    @property
    def file(self) -> File:
        return self.manifest.file

    def read(self) -> Iterator[Page | Skipped]:
        return read_entries(self.manifest.entries(self.rows()))


def _row_entry(blank: Page, cells: dict[str, Any], file: File | None, is_saved: Callable[[str], bool]) -> Entry:
    """`is_saved` tells whether another row has a URL's page."""
    status = http_status(cells.get("status"))
    content_type = _cell_string(cells["content_type"]).strip() if "content_type" in cells else None
    is_from_cache = status == 304 and (file or "html" in cells or holds_markup(cells))
    page = replace(blank, status=200 if is_from_cache else status, content_type=content_type)
    if is_redirect(status):
        body = _text(cells["html"]) if "html" in cells else _content(file)
        has_markup = any(cells.get(syntax) for syntax in SYNTAXES)
        # Where another row has the page, it counts there; but a wall's row stands for no product.
        if is_saved(page.served_url or "") and not (is_home(page.final_url) or is_wall(page.final_url)):
            return Skipped(page.origin, REDIRECT, page.url)
        if len(body) < _NOTICE_BYTES and not _CONTENT.search(body) and not has_markup:
            return dead_end(page, page.final_url)
        page = replace(page, status=None)  # the first answer's status, with the last one's body
    if reason := skip_reason(page):
        return Skipped(page.origin, reason, page.url)
    if "html" in cells:
        return _with_html(page, cells["html"])
    if file:
        _cell_string(cells["file"])
        return SavedPage(page, file)
    if holds_markup(cells):
        if not page.url:
            raise ValueError("no URL is given")
        return replace(page, body=markup_body(cells), content_type=MARKUP_ONLY)
    if (status or 0) < 400:
        raise ValueError("neither a file nor HTML is given")
    return page


def _row_urls(cells: dict[str, Any]) -> tuple[str | None, str | None]:
    """The URL that was asked for, and where it ended. `url` is whichever of the two has no column of its own.

    >>> _row_urls({"url": "https://c.example/", "request_url": "['http://a.example/1,2', 'https://b.example/']"})
    ('http://a.example/1,2', 'https://c.example/')
    """
    url = web_address(_cell_string(cells["url"])) if "url" in cells else None
    first = re.split(r"""['"]?[,;|\s]+['"]?https?://|['"]\]$""", str(cells.get("request_url", "")).lstrip("['\" "))[0]
    asked, final = first if is_web_url(first) else url, str(cells.get("final_url", "")).strip()
    # A column named `location` may as well hold a town.
    final = absolute_url(final, asked) if final.startswith("/") else final
    return asked, final if is_web_url(final) else url


def _text(html: Any) -> bytes:
    return html if isinstance(html, bytes) else str(html).encode(errors="replace")


def _content(file: File | None) -> bytes:
    with suppress(*READ_ERRORS):
        return file.read() if file else b""
    return b""


def _with_html(page: Page, html: Any) -> Page:
    if isinstance(html, str) and html.startswith(("b'", 'b"')):  # pandas writes bytes so, in CSV and in Excel
        with suppress(SyntaxError, ValueError):
            html = parsed_cell(html)
    if isinstance(html, bytes):
        page = replace(page, body=decoded(html, "gzip"))
    else:
        page = replace(page, body=_cell_string(html).encode(), content_type=as_utf8(page.content_type))
    limits.enforce(len(page.body), limits.PAGE_BYTES, "bytes")
    if not re.search(rb"[<{]", page.body) and (page.status or 0) < 400:
        start = page.body[:40].decode(errors="replace")
        raise ValueError(f"{start!r} is not HTML; name the right column with --column")
    return page


def _cell_string(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{str(value)[:40]!r} should be text")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError("text that is not UTF-8; save the file as UTF-8") from None
    return value
