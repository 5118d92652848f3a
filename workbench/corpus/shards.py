"""Portions of a corpus that workers can read side by side."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

from workbench.page import Page, Skipped

SHARD_PAGES = 100
SHARD_BYTES = 4 * 1024 * 1024


class Pointer(Protocol):
    """Where some pages are, for a worker to read them itself."""

    @property
    def pages(self) -> int:
        """About how many."""

    def read(self) -> Iterator[Page | Skipped]: ...


# A format that can only be read from its start, such as a gzipped CSV, gives its pages themselves.
Entry = Page | Skipped | Pointer


def read_entries(entries: Iterable[Entry]) -> Iterator[Page | Skipped]:
    for entry in entries:
        if isinstance(entry, Page | Skipped):
            yield entry
        else:
            yield from entry.read()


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
        if pages >= SHARD_PAGES or size >= SHARD_BYTES:
            yield Shard(tuple(held))
            held, pages, size = [], 0, 0
    if held:
        yield Shard(tuple(held))
