"""The places in a WARC where reading can start: for a worker, or after damage."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

from workbench.corpus.files import File
from workbench.corpus.shards import SHARD_BYTES, SHARD_PAGES
from workbench.corpus.streams import CHUNK_BYTES, GZIP_MAGIC, Stream
from workbench.corpus.warc.records import Records

_PLAIN_START = re.compile(rb"WARC/1\.[01]\r\n[\w-]+:")
_GZIP_START = re.compile(re.escape(GZIP_MAGIC))


def is_splittable(file: File) -> bool:
    """Whether reading can start at any record: the file is plain, or gzipped record by record."""
    if file.zip_entry or file.is_plain():
        return not file.zip_entry
    with file.open() as stream:
        records = Records(stream, parses_http=False)
        next(iter(records), None)
        left = records.skip()
    with file.open_raw() as stream, suppress(zlib.error):
        for start, size in _members(stream):
            if start or (left := left - size) < 0:
                return left == 0  # the first member held the first record and no more
    return False


def stretches(file: File) -> Iterator[tuple[int, int]]:
    """Byte ranges of whole records that together make up a splittable file."""
    start, size = 0, file.size()
    for end in _plain_cuts(file) if file.is_plain() else _gzip_cuts(file):
        if start < end < size:
            yield start, end
            start = end
    yield start, size


def after_damage(file: File, offset: int) -> int | None:
    """Where the next record starts in a splittable file, given how many unpacked bytes were understood."""
    if file.is_plain():
        return next(_matches(file, _PLAIN_START, offset + 1), None)
    position = unpacked = 0
    with file.open_raw() as stream, suppress(zlib.error):
        for position, size in _members(stream):  # noqa: B007 (it ends as the start of the damaged member)
            if (unpacked := unpacked + size) > offset:
                break
    return _next_gzip_record(file, position + 1)


def _plain_cuts(file: File) -> Iterator[int]:
    with file.open_raw() as stream:
        records = Records(stream, parses_http=False)
        for number, _ in enumerate(records, 1):
            if number % (2 * SHARD_PAGES) == 0:  # a request comes with each response
                yield records.skip()


def _gzip_cuts(file: File) -> Iterator[int]:
    """Jump ahead and look for a record's start, so that planning unpacks next to nothing."""
    cut: int | None = 0
    while cut is not None:
        yield cut
        cut = _next_gzip_record(file, cut + SHARD_BYTES)


def _next_gzip_record(file: File, position: int) -> int | None:
    starts = _matches(file, _GZIP_START, position)
    return next((start for start in starts if _starts_records(file.part(start, file.size()))), None)


def _matches(file: File, pattern: re.Pattern[bytes], position: int) -> Iterator[int]:
    size = file.size()
    for start in range(position, size, CHUNK_BYTES):
        with file.part(start, min(size, start + CHUNK_BYTES + 100)).open_raw() as stream:
            yield from (start + match.start() for match in pattern.finditer(stream.read()))


def _starts_records(rest: File) -> bool:
    # A downloaded WARC can lie verbatim inside a record, but deflate interrupts such a copy at least every 64 KiB.
    with rest.part(0, min(rest.size(), 2 * CHUNK_BYTES)).open_raw() as stream, suppress(zlib.error):
        is_warc = zlib.decompressobj(wbits=31).decompress(stream.peek(), 5) == b"WARC/"
        return is_warc and bool(list(_members(stream)))
    return False


def _members(stream: Stream) -> Iterator[tuple[int, int]]:
    """Each gzip member's start, first with 0 and then with the size of each piece that it unpacks to."""
    position, inflater = 0, None
    while packed := stream.read(1024):
        position += len(packed)
        while packed:
            if not inflater or inflater.eof:
                start, inflater = position - len(packed), zlib.decompressobj(wbits=31)
                yield start, 0
            yield start, len(inflater.decompress(packed))
            packed = inflater.unused_data
