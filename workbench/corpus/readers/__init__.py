"""A reader for each input format. It turns one file into entries: pages, or pointers to pages for a worker to read.

A new format is a `Reader` here and a row in `formats.FORMATS`. `page.py` is the shortest example."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from workbench.corpus.files import File
from workbench.corpus.options import ReadOptions
from workbench.model.page import Page, Skipped

SHARD_PAGES = 100
SHARD_BYTES = 4 * 1024 * 1024
_HELD_BYTES = 4 * SHARD_BYTES  # of pages that are in the shard itself, and so not compressed
_READ_AHEAD = 12

Locate = Callable[[File, str], File]  # the file that a manifest means by a name
Walk = Callable[[], Iterator[File | Skipped]]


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
