"""From the sources that a user names to pages. docs/sources.md describes the formats.

`formats.FORMATS` lists each input format with its reader from `readers/`. The other modules serve those readers."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from workbench.corpus import remote
from workbench.corpus.files import File, replayable
from workbench.corpus.folders import open_bundle, walk
from workbench.corpus.formats import FORMATS, format_of
from workbench.corpus.readers import SHARD_BYTES, SHARD_PAGES, Entry, Locate, ReadOptions, Run, read_entries
from workbench.corpus.readers.objects import is_one_row, is_table, read_objects
from workbench.corpus.responses import EMPTY
from workbench.corpus.streams import READ_ERRORS, explained
from workbench.errors import SourceError, UsageError
from workbench.model.page import Page, Skipped
from workbench.model.url_secrets import without_secrets
from workbench.model.urls import is_web_url

_NOT_A_MANIFEST = "table that is not a manifest"
_NESTED = "archive or Parquet file inside an archive"
_NAMED_TEXT = {".json": "page", ".js": "page", ".txt": "csv", "": "csv"}  # where the content shows no format
_HELD_BYTES = 4 * SHARD_BYTES  # of pages that are in the shard itself, and so not compressed
_READ_AHEAD = 12

Source = str | os.PathLike[str] | Iterable[Any]  # the last is a DataFrame, or rows

__all__ = ["ReadOptions", "Shard", "Source", "plan_shards", "read_pages"]


@dataclass(frozen=True, slots=True)
class Shard:
    entries: tuple[Entry, ...]

    def read(self) -> Iterator[Page | Skipped]:
        return read_entries(self.entries)


def read_pages(sources: Iterable[Source], options: ReadOptions | None = None) -> Iterator[Page | Skipped]:
    """Everything in the sources, in order."""
    return read_entries(_entries(sources, options))


def plan_shards(sources: Iterable[Source], options: ReadOptions | None = None) -> Iterator[Shard]:
    """The same in portions, planned as they are asked for. A missing path is refused at once."""
    return _gather_shards(_entries(sources, options))


def _entries(sources: Iterable[Source], options: ReadOptions | None) -> Iterator[Entry]:
    found = [each for source in sources for each in _resolved(source)]
    run = Run(options or ReadOptions(), partial(_files, [each for each in found if isinstance(each, _Place)]))
    read = (_source(each, run) if isinstance(each, _Place) else read_objects(each, run) for each in found)
    return _with_remote_read(chain.from_iterable(read))


def _gather_shards(entries: Iterable[Entry]) -> Iterator[Shard]:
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


def _with_remote_read(entries: Iterable[Entry]) -> Iterator[Entry]:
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


class _Place(NamedTuple):
    file: File
    is_folder: bool


def _resolved(source: Source) -> list[_Place | Iterable[Any]]:
    if isinstance(source, str | os.PathLike):
        return list(_existing(str(source) if remote.is_address(str(source)) else os.fspath(source)))
    if is_one_row(source):
        return [[source]]
    if is_table(source):
        return [source]
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        kinds = "a path, a DataFrame, or an iterable of dicts or Scrapy responses"
        raise UsageError(f"a source is {kinds}, not {type(source).__name__}")
    rest = iter(source)
    first = list(islice(rest, 1))
    items = source if isinstance(source, Sequence) else chain(first, rest)
    if first and isinstance(first[0], str | os.PathLike):
        return [each for item in items for each in _resolved(item)]
    return [items]


def _existing(source: str) -> Iterator[_Place]:
    try:
        if remote.is_address(source):
            for address in remote.matching(source):
                is_folder, size, modified = remote.facts(address)
                yield _Place(replace(File.at(address), modified=modified, remote_size=size), is_folder)
            return
        # pathlib raises for a name such as ~draft.html
        path = Path(os.path.expanduser(source.removeprefix("file://")))  # noqa: PTH111
        path.stat()
    except (OSError, ValueError) as error:
        advice = "; to download a URL, use `workbench fetch`" if is_web_url(source.replace(":/", "://", 1)) else ""
        if "<" in source:
            source, advice = f"{source[:40]!r}", "; for a page's text, use `workbench.extract`"
        raise SourceError(
            f"{without_secrets(source) if ':/' in source else source}: {explained(error)}{advice}"
        ) from None
    if not os.access(path, os.R_OK):
        raise SourceError(f"{source}: permission denied")
    yield _Place(File.at(path), path.is_dir())


def _source(place: _Place, run: Run) -> Iterator[Entry]:
    file = place.file
    try:
        if place.is_folder:
            yield from _folder(partial(walk, file), File.sibling, run)
        elif file.is_remote or Path(file.path).is_file():
            yield from _named(file, run)
        else:
            with replayable(file) as copy:
                yield from read_entries(_named(copy, run))
    except READ_ERRORS as error:
        raise SourceError(f"{file.origin}: {explained(error)}") from None


def _named(file: File, run: Run) -> Iterator[Entry]:
    """A file that the user named is held to be a source, where one found in a folder may be anything."""
    kind = format_of(file, run.options.columns)
    return _read(file, _NAMED_TEXT.get(file.suffix, kind) if kind == "other text" else kind, run)


def _folder(contents: Callable[[], Iterator[File | Skipped]], locate: Locate, run: Run) -> Iterator[Entry]:
    """The pages of manifests and HAR files first, then every file that none of them names."""
    claimed: set[int] = set()

    def claim(manifest: File, name: str) -> File:
        file = locate(manifest, name)
        claimed.add(file.identity())
        return file

    for file in contents():
        if isinstance(file, File) and (entries := _listed(file, locate, replace(run, locate=claim))):
            claimed.add(file.identity())
            yield from entries
    for file in contents():
        if isinstance(file, Skipped):
            yield file
        elif not claimed or file.identity() not in claimed:
            yield from _found(file, run)


def _listed(file: File, locate: Locate, claiming: Run) -> Iterator[Entry] | None:
    with suppress(SourceError, *READ_ERRORS):  # reported with the other files
        kind = FORMATS[format_of(file, claiming.options.columns)]
        if kind.attaches:
            return _found(file, claiming)
        if kind.manifest and (kind.can_nest or not file.span):
            manifest = kind.manifest(file, claiming.options)
            return manifest.plan(claiming.locate) if manifest.is_convincing(locate) else None
    return None


def _found(file: File, run: Run) -> Iterator[Entry]:
    try:
        kind = format_of(file, run.options.columns)
        if file.span and not FORMATS[kind].can_nest:
            yield Skipped(file.origin, _NESTED)
        elif manifest := FORMATS[kind].manifest:
            manifest(file, run.options).objection()  # raises if it is damaged
            yield Skipped(file.origin, _NOT_A_MANIFEST)
        else:
            yield from _read(file, kind, run)
    except SourceError as error:
        yield run.failed(file, str(error))
    except READ_ERRORS as error:
        yield run.failed(file, f"{file.origin}: {explained(error)}")


def _read(file: File, kind: str, run: Run) -> Iterator[Entry]:
    if not (FORMATS[kind].is_one_page or FORMATS[kind].manifest or file.size()):
        return iter([Skipped(file.origin, EMPTY)])
    return read(file, run) if (read := FORMATS[kind].read) else _bundle(file, kind, run)


def _bundle(file: File, kind: str, run: Run) -> Iterator[Entry]:
    with open_bundle(file, kind) as bundle:
        if bundle.damage and not bundle.members:
            raise SourceError(f"{file.origin}: {bundle.damage}")
        if not bundle.members:
            yield Skipped(file.origin, EMPTY)
        entries = _folder(bundle.walk, bundle.locate, run)
        yield from read_entries(entries) if bundle.is_temporary else entries
        if bundle.damage:
            yield run.failed(file, f"{file.origin}: {bundle.damage}; the rest is unread")


def _files(sources: list[_Place], kind: str) -> Iterator[File]:
    for file, is_folder in sources:
        yield from _files_among(walk(file) if is_folder else [file], kind)


def _files_among(found: Iterable[File | Skipped], wanted: str) -> Iterator[File]:
    for file in (item for item in found if isinstance(item, File)):
        with suppress(SourceError, *READ_ERRORS):
            kind = format_of(file, {})
            if kind == wanted:
                yield file
            elif not FORMATS[kind].read and not file.span:
                with open_bundle(file, kind) as bundle:
                    yield from _files_among(bundle.walk(), wanted)
