"""A reader for each input format. It turns one file into entries: pages, or pointers to pages for a worker to read.

A new format is a `Reader` here and a row in `formats.FORMATS`. `har.py` is a short example."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from typing import Any, Protocol, Self

from workbench.corpus.columns import FIELDS, Columns, plain_name
from workbench.corpus.files import File
from workbench.corpus.times import not_in_future, parse_time, time_in_path
from workbench.errors import UsageError
from workbench.model.page import Page, Skipped, TimeSource
from workbench.model.url_secrets import without_secrets
from workbench.model.urls import UNKNOWN_HOST, host_of, is_web_url

SHARD_PAGES = 100
SHARD_BYTES = 4 * 1024 * 1024
_HELD_BYTES = 4 * SHARD_BYTES  # of pages that are in the shard itself, and so not compressed
_READ_AHEAD = 12

Locate = Callable[[File, str], File]  # the file that a manifest means by a name
Walk = Callable[[], Iterator[File | Skipped]]

_REMEDIES = {
    "path": "; it comes from the path, so give the right one with --fetched-at",
    "file": "; it is the file's own, so give the right one with --fetched-at",
}


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """What the user says about sources that do not say it themselves."""

    url: str | None = None
    fetched_at: datetime | None = None
    columns: Columns = field(default_factory=dict)

    @classmethod
    def checked(
        cls,
        *,
        url: str | None = None,
        fetched_at: str | date | datetime | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> Self:
        known = {plain_name(name): name for name in FIELDS}
        for name in columns or {}:
            if plain_name(name) not in known:
                raise UsageError(f"--column: a manifest has no field {name!r}; its fields are {', '.join(FIELDS)}")
        try:
            return cls(
                url=web_address(url) if url else None,
                fetched_at=not_in_future(parse_time(fetched_at)) if fetched_at else None,
                columns={known[plain_name(name)]: column for name, column in (columns or {}).items()},
            )
        except ValueError as error:
            raise UsageError(str(error)) from None

    def blank_page(self, file: File, origin: str, url: str | None = None, stated: datetime | None = None) -> Page:
        """A page with no body yet, with the best URL and time there are for it."""
        url = url or self.url
        moment, source = self._time(file, stated, url)
        saved = None if stated else file.saved()
        try:
            return Page(b"", not_in_future(moment), url, time_source=source, file=saved, origin=origin)
        except ValueError as error:
            failure = f"{origin}: {error}{_REMEDIES.get(source, '')}"
            now = datetime.now(UTC)
            moment = own if (own := file.modified_at()) <= now else datetime.combine(now, time.min, UTC)
            return Page(b"", moment, url, time_source="file", origin=origin, failure=failure)

    def _time(self, file: File, stated: datetime | None, url: str | None) -> tuple[datetime, TimeSource]:
        if stated:
            return stated, "source"
        if self.fetched_at:
            return self.fetched_at, "option"
        if in_path := time_in_path(file.name, url or ""):
            return in_path, "path"
        return file.modified_at(), "file"


class Pointer(Protocol):
    """Where some pages are, for a worker to read them itself."""

    @property
    def file(self) -> File: ...

    @property
    def pages(self) -> int:
        """About how many."""

    def read(self) -> Iterator[Page | Skipped]: ...


# A format that can only be read from its start, such as a gzipped CSV, gives its pages themselves.
Entry = Page | Skipped | Pointer


@dataclass(frozen=True)
class Run:
    """What a reader may need beside its own file."""

    options: ReadOptions
    files: Callable[[str], Iterator[File]]  # all of a format among the sources; workers can call it too
    read_folder: Callable[[Walk, Locate, "Run"], Iterator[Entry]]  # for a file that holds others
    locate: Locate = File.anywhere
    memo: dict[str, Any] = field(default_factory=dict)  # what a reader works out once for all its files

    def failed(self, file: File, failure: str) -> Page:
        return replace(self.options.blank_page(file, file.origin), failure=failure)


Reader = Callable[[File, Run], Iterator[Entry]]


def read_entries(entries: Iterable[Entry]) -> Iterator[Page | Skipped]:
    for entry in entries:
        if isinstance(entry, Page | Skipped):
            yield entry
        else:
            yield from entry.read()


def with_remote_read(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Only this process reaches object storage, so workers need no credentials. Single pages are fetched ahead."""
    waiting: deque[Iterable[Entry] | Future[list[Page | Skipped]]] = deque()

    def ready(keep: int) -> Iterator[Entry]:
        while waiting and (len(waiting) > keep or not isinstance(waiting[0], Future)):
            first = waiting.popleft()
            yield from first.result() if isinstance(first, Future) else first

    with ThreadPoolExecutor(_READ_AHEAD) as threads:
        for entry in entries:
            if isinstance(entry, Page | Skipped) or not entry.file.is_remote:
                waiting.append([entry])
            else:
                waiting.append(threads.submit(list, entry.read()) if entry.pages == 1 else entry.read())
            yield from ready(_READ_AHEAD)
        yield from ready(0)


@dataclass(frozen=True, slots=True)
class Shard:
    entries: tuple[Entry, ...]

    def read(self) -> Iterator[Page | Skipped]:
        return read_entries(self.entries)


def gather_shards(entries: Iterable[Entry]) -> Iterator[Shard]:
    held: list[Entry] = []
    pages = size = 0
    for entry in entries:
        held.append(entry)
        pages += 1 if isinstance(entry, Page | Skipped) else entry.pages
        size += len(entry.body) if isinstance(entry, Page) else 0
        if pages >= SHARD_PAGES or size >= _HELD_BYTES:
            yield Shard(tuple(held))
            held, pages, size = [], 0, 0
    if held:
        yield Shard(tuple(held))


def web_address(text: str) -> str:
    """
    >>> web_address(" shop.example/p/1 "), web_address("HTTP://shop.example")
    ('https://shop.example/p/1', 'HTTP://shop.example')
    """
    url = text.strip()
    if re.match(r"(//)?([\w-]+\.)+[^\W_]{2,}(:\d+)?([/?#]|$)", url):
        url = f"https://{url.removeprefix('//')}"
    if not is_web_url(url) or host_of(url) == UNKNOWN_HOST:
        raise ValueError(f"{without_secrets(text)[:80]!r} is not a URL such as https://shop.example/p/1")
    return url
