"""When two inputs are the same page, which stored fetch an input is, and which capture of it is kept.

A stated time is part of a page's key. A file's own time is not, since copying changes it. So the store notes each path
and time at which it has seen a file, and a later time at a known path is a new fetch."""

import hashlib
import html
import os
import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import accumulate, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, Self

from workbench.corpus import remote
from workbench.corpus.files import File
from workbench.corpus.folders import open_bundle
from workbench.corpus.formats import format_of
from workbench.corpus.responses import own_names
from workbench.corpus.streams import READ_ERRORS
from workbench.corpus.tables import parquet_layout, parquet_rows, read_sheets
from workbench.corpus.times import innermost_date, is_refused_time, time_in_path
from workbench.errors import WorkbenchError
from workbench.extraction.values import without_surrogates
from workbench.model.page import Page, SavedFile
from workbench.model.urls import normalise_url, respelt
from workbench.model.weeks import week_of
from workbench.store import manifest
from workbench.store.schema import Row, digest
from workbench.store.snapshot import Snapshot

_OWN_URL = re.compile(r"""https?://[^\s"'<>]+""")

_LOOKED_UP = [
    *("page_key", "url_key", "host", "week", "fetched_at", "stored_at", "origin", "undated", "capture"),
    *("status", "status_reason", "http_status", "is_sighted", "extra"),
    *("read_by", "read_with", "updated_by", "extractor_version", "settings_hash"),
]

_COMPARED_BYTES = 1024 * 1024
_COMPARED_ROWS = 50


class Content(NamedTuple):
    """What a fetch gave, whenever it was made."""

    url_key: str
    body: str  # a digest
    position: int  # tells apart the products of one response

    @classmethod
    def of(cls, page: Page, url: str | None, position: int = 0) -> Self:
        # With no URL a page is known by its body, but inputs that could not be read all have the same, empty one.
        body = hashlib.sha256(page.body if page.body or url else _bytes(page.origin)).hexdigest()
        return cls(normalise_url(without_surrogates(url)) if url else f"unknown:{body[:32]}-{position}", body, position)

    def key(self, time: datetime | None) -> str:
        """A `page_key`. The first fetch from an undated file has no time in it, so that all its copies share it."""
        stated = time.astimezone(UTC).isoformat() if time else ""
        return hashlib.sha256(_bytes(f"{self.url_key}\n{stated}\n{self.body}\n{self.position}")).hexdigest()[:32]

    def is_in(self, row: Mapping[str, Any]) -> bool:
        return row["page_key"] in (self.key(None), self.key(row["fetched_at"]))


def _former_keys(page: Page, content: Content) -> dict[str, datetime | None]:
    """Format 1 knew a page by its URL's secrets too, by where its redirect ended, and by any date in its path."""
    own = None if page.time_source == "file" else page.fetched_at
    in_path = innermost_date(page.file.path) if page.file and page.time_source != "option" else None
    written = page.written_urls if page.url else _own_urls(page)
    urls = {content.url_key, *(respelt(without_surrogates(url)) for url in written)}
    urls = {url for url in urls if page.url or content.url_key in (url, normalise_url(url))}
    is_kept = page.time_source == "file" and in_path and in_path <= datetime.now(UTC)  # a file's time is no better
    known = {(content.url_key, own), (content.url_key, in_path if is_kept else own)}
    former = {(url, time) for url in urls for time in (own, in_path or own)} - known
    return {content._replace(url_key=url).key(time): time for url, time in former}


def _bare_keys(page: Page) -> dict[str, datetime | None]:
    """Format 1 took a browser's save, or a body in Scrapy's cache, for plain HTML with no URL or time of its own."""
    if not (bare := page.bare):
        return {}
    urls, content = [bare.url] if bare.url else _own_urls(bare), Content.of(bare, None)
    contents = [content, *(content._replace(url_key=respelt(without_surrogates(url))) for url in urls)]
    return {each.key(time): bare.fetched_at for each in contents for time in (None, bare.fetched_at)}


def _own_urls(page: Page) -> list[str]:
    return list(map(html.unescape, _OWN_URL.findall(b"".join(own_names(page)).decode(errors="replace"))))


def capture_rank(page: Page) -> str:
    """Orders the inputs that have one key, the best first: served, with a known status, a charset that fits, and
    most columns of its own."""
    declared = (page.content_type or "").lower().partition("charset")[2].replace("-", "")
    misfit = 2 * (("utf8" in declared) != _is_utf8(page.body)) if declared else 1
    rest = hashlib.sha256(_bytes(f"{page.content_type}\n{page.failure}\n{page.final_url}")).hexdigest()[:8]
    return f"{_service(bool(page.failure), page.status)}{misfit}{max(999 - len(page.extra), 0):03}{rest}"


def stored_rank(row: Mapping[str, Any]) -> str:
    """Format 1 kept no rank, so its page gives way to any that was served as well."""
    rank: str = row["capture"] or f"{_service(row['status'] == 'failed', row['http_status'])}~"
    return rank


def _service(failed: bool, status: int | None) -> str:
    return f"{failed or (status or 0) >= 400:d}{status or 999:03}"


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


class Match(NamedTuple):
    page_key: str
    stored: Row | None = None  # under that key
    misdated: Row | None = None  # the same fetch, stored at another time or under a former key
    is_noted: bool = False  # the store has noted this file, at this path and time


def match(stored: Snapshot, inputs: Sequence[tuple[Page, Content]]) -> list[Match]:
    dated = {
        content.key(time): time
        for page, content in inputs
        for time in (page.fetched_at, *page.live_times)
        if page.time_source != "file"
    }
    by_key = _find(stored, _files_keyed_at(stored, dated.values()), "page_key", dated)
    saved = [(page.file, content) for page, content in inputs if page.file and page.time_source == "path"]
    weeks = {week_of(file.saved_at) for file, _ in saved}
    with_undated = [file for file in stored.select("records") if file.keyed_until is None and file.week in weeks]
    movable = _find(stored, with_undated, "url_key", {content.url_key for _, content in saved})
    undated_urls = {content.url_key for page, content in inputs if page.time_source in ("file", "option")}
    fetches = _find(stored, stored.select("records"), "url_key", undated_urls)
    sightings = _find(stored, stored.select("sightings"), "url_key", undated_urls, None)
    former = _held(stored, [_former_keys(page, content) for page, content in inputs], lambda row: not row["capture"])
    bare = _held(stored, [_bare_keys(page) for page, _ in inputs], lambda row: not row["capture"])
    refused = _held(stored, [_refused_keys(page) for page, _ in inputs], has_refused_time)

    matches = []
    for (page, content), old, as_bare, failed in zip(inputs, former, bare, refused, strict=True):
        history = _History(page, content, fetches[content.url_key], sightings[content.url_key], stored.store.parent)
        if page.time_source in ("file", "option") and not page.file and not page.failure:
            found = history.without_file()
        elif page.time_source == "file":
            found = history.at_file_time(page.fetched_at)
        elif page.time_source == "option" and page.file:
            found = history.at_given_time(page.file)
        else:
            found = _at_stated_time(page, content, by_key, movable[content.url_key])
        if old and old["page_key"] == found.page_key:  # it only looks like a copy of a dated file
            found = Match(content.key(None))
        # The same body at another time is another crawl's.
        if page.bare and as_bare and as_bare["fetched_at"] == page.bare.fetched_at and as_bare != found.stored:
            old = old or as_bare
        matches.append(found._replace(misdated=found.misdated or old or (failed if failed != found.stored else None)))
    return matches


def sighting(page: Page, file: SavedFile) -> Row:
    row = _row_number(page.origin)
    # The page may also be in a file that the row names.
    is_in_table = row and f"{Path(file.path).name}, " in unicodedata.normalize("NFC", page.origin)
    size, last = ending(file, page.origin) if is_in_table else _Ending()
    return {"place": _place_of(file), "saved_at": file.saved_at, "row": row, "size": size, "ending": last}


def _at_stated_time(page: Page, content: Content, by_key: Mapping[str, list[Row]], fetches: list[Row]) -> Match:
    key = next(filter(by_key.get, map(content.key, (page.fetched_at, *page.live_times))), content.key(page.fetched_at))
    saved_at = page.file.saved_at if page.file else None
    undated = (row for row in fetches if row["undated"] and row["fetched_at"] == saved_at and row["page_key"] != key)
    return Match(key, next(iter(by_key[key]), None), next(filter(content.is_in, undated), None))


@dataclass(frozen=True)
class _History:
    """What the store holds of the URL of an input that states no time."""

    page: Page
    content: Content
    fetches: list[Row]
    sightings: list[Row]
    workspace: Path

    def at_file_time(self, time: datetime) -> Match:
        page, content = self.page, self.content
        same = {
            row["page_key"]: row for row in sorted(self.fetches, key=itemgetter("fetched_at")) if content.is_in(row)
        }
        if not same:
            return Match(content.key(None))
        here = [seen for seen in self.sightings if page.file and seen["place"] == _place_of(page.file)]
        unsighted = [row for row in self.fetches if not row["is_sighted"] and self._came_from(row)]
        if old := self._as_old_row(time, same, here, unsighted):
            return old
        for seen in sorted(self.sightings, key=lambda seen: seen not in here):
            if seen["saved_at"] == time and seen["page_key"] in same:
                return Match(seen["page_key"], same[seen["page_key"]], is_noted=seen in here)
        if row := next((row for row in same.values() if row["fetched_at"] == time), None):
            return Match(row["page_key"], row)
        earlier = [seen["saved_at"] for seen in here]
        earlier += [row["fetched_at" if row["undated"] else "stored_at"] for row in unsighted]
        # Saved again at the same path, it is a new fetch. Otherwise it is a copy of the latest.
        return Match(content.key(time)) if any(before < time for before in earlier) else Match(*same.popitem())

    def without_file(self) -> Match:
        """For a program's rows, or a pipe. One body is one fetch within a day, and a time given later moves it."""
        time, key = self.page.fetched_at, self.content.key(self.page.fetched_at)
        same = sorted(filter(self.content.is_in, self.fetches), key=itemgetter("fetched_at"), reverse=True)
        if self.page.time_source == "option":
            undated = (row for row in same if row["undated"] and row["origin"] == self.page.origin)
            stored = next((row for row in same if row["page_key"] == key), None)
            return Match(key, stored, None if stored else next(undated, None))
        today = next((row for row in same if row["fetched_at"].date() == time.date()), None)
        return Match(today["page_key"], today) if today else Match(key if same else self.content.key(None))

    def at_given_time(self, file: SavedFile) -> Match:
        """With `--fetched-at`, a file that was not saved again is one fetch. It moves, unless its path dated it."""
        key, by_key = self.content.key(self.page.fetched_at), {row["page_key"]: row for row in self.fetches}
        for time in filter(None, (time_in_path(file.path), innermost_date(file.path))):
            if not (row := by_key.get(self.content.key(time))) or time > row["stored_at"] or key in by_key:
                continue
            if file.saved_at <= row["stored_at"] or not self._came_from(row):
                return Match(row["page_key"], row)
        found = self.at_file_time(file.saved_at)
        row = found.stored
        # Only the file that was given a time can correct it: a like page in another folder is another crawl's.
        is_movable = row and (row["undated"] or (found.is_noted and self._came_from(row)))
        return Match(key, by_key.get(key), row if is_movable and found.page_key != key else None)

    def _as_old_row(self, time: datetime, same: dict[str, Row], here: list[Row], unsighted: list[Row]) -> Match | None:
        """Where a table was added to, rather than written anew, its later time is not that of its old rows."""
        if not (self.page.file and (number := _row_number(self.page.origin))):
            return None
        last = max((seen for seen in here if seen["row"] == number), key=itemgetter("saved_at"), default=None)
        if not last:  # format 1 noted no ending, and took such a row for an old one
            old = (row for row in unsighted if row["page_key"] in same and _row_number(row["origin"]) == number)
            return next((Match(row["page_key"], row) for row in old), None)
        if last["page_key"] in same and (
            last["saved_at"] == time or _has_grown(self.page.file, self.page.origin, last)
        ):
            return Match(last["page_key"], same[last["page_key"]], is_noted=True)
        return None

    def _came_from(self, row: Row) -> bool:
        """Format 1 kept a path only as it was typed, without the folder that it was typed in."""
        if not (file := self.page.file):
            return False
        # What follows a comma is a line or an entry of the file.
        typed = Path(
            row["origin"] if row["origin"].endswith(Path(file.path).name) else row["origin"].rpartition(", ")[0]
        )
        places = [f"{os.path.realpath(folder / typed.parent)}/{typed.name}" for folder in (Path(), self.workspace)]
        tail = "/".join(step for step in Path(os.path.normpath(typed)).parts if step != "..")
        return file.path in places or (not any(map(os.path.exists, places)) and file.path.endswith(f"/{tail}"))


def _held(stored: Snapshot, keys: list[dict[str, datetime | None]], test: Callable[[Row], bool]) -> list[Row | None]:
    """For each input, the first stored page that has one of its keys and passes the test."""
    weeks = {time and week_of(time) for each in keys for time in each.values()}
    files = [file for file in stored.select("records") if None in weeks or file.week in weeks]
    rows = _find(stored, files, "page_key", {key for each in keys for key in each})
    return [next((row for key in sorted(each) for row in rows[key] if test(row)), None) for each in keys]


def _refused_keys(page: Page) -> dict[str, datetime | None]:
    """What the page was stored as if its time was refused, with its body read or not."""
    if page.failure or page.time_source not in ("file", "option"):
        return {}
    return {Content.of(each, page.url).key(None): None for each in (page, replace(page, body=b""))}


def has_refused_time(row: Row) -> bool:
    return row["status"] == "failed" and is_refused_time(row["status_reason"])


def _files_keyed_at(stored: Snapshot, times: Collection[datetime]) -> list[manifest.File]:
    weeks, oldest = set(map(week_of, times)), min(times, default=None)
    files = (file for file in stored.select("records") if file.week in weeks)
    return [file for file in files if oldest and (file.keyed_until or oldest) >= oldest]


def _find(
    stored: Snapshot,
    files: list[manifest.File],
    column: str,
    values: Collection[str],
    columns: list[str] | None = _LOOKED_UP,
) -> defaultdict[str, list[Row]]:
    found = defaultdict(list)
    for rows in stored.find(files, column, values, columns):
        for row in rows.to_pylist(maps_as_pydicts="strict"):
            found[row[column]].append(row)
    return found


def _place_of(file: SavedFile) -> str:
    return digest(ascii(file.path), length=16)


def _row_number(origin: str) -> int | None:
    return int(found[1]) if (found := re.search(r", (?:line|entry|row) (\d+)$", origin)) else None


def _has_grown(table: SavedFile, origin: str, seen: Row) -> bool:
    size = seen["size"]
    return 0 < size < ending(table, origin).size and ending(table, origin, size) == (size, seen["ending"])


class _Ending(NamedTuple):
    """Where a table's rows end, to tell one that was added to from one that was written anew."""

    size: int = 0  # in bytes, or for Parquet and workbooks in rows
    digest: str = ""  # of what comes last


def ending(table: SavedFile, origin: str, size: int | None = None) -> _Ending:
    """That of a file, an archive's member or the sheet that `origin` names, or of only its first `size`."""
    sheet = found[1] if (found := re.search(r", sheet (.*), row \d+$", origin)) else None
    with suppress(StopIteration):
        if remote.is_address(table.path):
            return _ending(table.path, sheet, size, table.saved_at)
        return _ending(table.path, sheet, size, Path(_outer(table.path).path).stat().st_ctime_ns)
    return _Ending()


@lru_cache(maxsize=1024)
def _ending(path: str, sheet: str | None, size: int | None, _changed_at: object) -> _Ending:
    try:
        with _opened(_outer(path), path) as file:
            if sheet:
                size, last = _last_cells(file, sheet, size)
            else:
                size, last = _last_rows(file, size) if format_of(file, {}) == "parquet" else _last_bytes(file, size)
    except (StopIteration, KeyError, ValueError, WorkbenchError, *READ_ERRORS):  # a cluster may not reach the table
        return _Ending()
    return _Ending(size, hashlib.sha256(last).hexdigest()[:16])


def _outer(path: str) -> File:
    """The file itself, or the archive that holds it."""
    paths = reversed(list(accumulate(path.split("/"), "{}/{}".format)))
    return File.at(next(filter(remote.is_file if remote.is_address(path) else os.path.isfile, paths)))


@contextmanager
def _opened(file: File, path: str) -> Iterator[File]:
    if file.name == path:
        yield file
    else:
        with open_bundle(file, format_of(file, {})) as bundle:
            yield bundle.members[path.removeprefix(f"{file.name}/")]


def _last_bytes(file: File, size: int | None) -> tuple[int, bytes]:
    """An archive's member can only be read from its start."""
    last, end = b"", 0 if file.span else max((size or file.size()) - 2 * _COMPARED_BYTES, 0)
    with file.open() if file.span else file.open_raw() as stream:
        if end:
            stream.seek(end)
        while piece := stream.read(min(_COMPARED_BYTES, size - end) if size else _COMPARED_BYTES):
            last, end = last[-2 * _COMPARED_BYTES :] + piece, end + len(piece)
    rows = last.rstrip(b"]} \t\r\n")  # JSON grows inside its brackets
    return end - len(last) + len(rows), rows[-_COMPARED_BYTES:]


def _last_rows(file: File, size: int | None) -> tuple[int, bytes]:
    counts = parquet_layout(file)[1]
    size, last = size or sum(counts), deque[object](maxlen=_COMPARED_ROWS)
    for group, (count, end) in enumerate(zip(counts, accumulate(counts), strict=True)):
        if end > size - _COMPARED_ROWS and end - count < size:
            last.extend(row.values for row in islice(parquet_rows(file, group), size - (end - count)))
    return size, ascii(last).encode()


def _last_cells(file: File, sheet: str, size: int | None) -> tuple[int, bytes]:
    rows = next(each for name, each in read_sheets(file).items() if repr(name) == sheet).to_python()[:size]
    return len(rows), ascii(rows[-_COMPARED_ROWS:]).encode()
