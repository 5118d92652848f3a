"""A reader for each input format. It turns one file into entries: pages, or pointers to pages for a worker to read.

A new format is a `Reader` here and a row in `formats.FORMATS`. `har.py` is a short example."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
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

Locate = Callable[[File, str], File]  # the file that a manifest means by a name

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
