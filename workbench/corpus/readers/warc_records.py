"""The records of a WARC: their bodies, the records that they point to, and where reading can start among them.

warcio parses; the checks that it omits are here."""

import io
import logging
import re
import sqlite3
import threading
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, count
from typing import Any, NamedTuple

import pyzstd
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from workbench.corpus.files import File
from workbench.corpus.readers import SHARD_BYTES, SHARD_PAGES
from workbench.corpus.streams import (
    CHUNK_BYTES,
    GZIP_MAGIC,
    READ_ERRORS,
    Stream,
    chunks_of,
    decoded,
    read_limited,
)
from workbench.corpus.times import parse_time

Record = Any  # warcio's ArcWarcRecord

# The headers that `workbench fetch` adds to its records.
SKIPPED_HEADER = "Workbench-Skipped"
FAILURE_HEADER = "Workbench-Failure"
REQUESTED_HEADER = "Workbench-Requested-URI"
DONE_HEADER = "Workbench-Done"

logging.getLogger("warcio").setLevel(logging.ERROR)  # its warnings print a site's text as it is

_PARSE_ERRORS = (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError)
_LAST_CHUNK = re.compile(rb"(?:^|\r\n)0+(?:;[^\r\n]*)?\r\n(?=(?:[\w-]+:[^\r\n]*\r\n)*(?:\r\n)*\Z)")


_PLAIN_START = re.compile(rb"WARC/1\.[01]\r\n[\w-]+:")
_GZIP_START = re.compile(re.escape(GZIP_MAGIC))

_lock = threading.RLock()


class Records:
    """warcio takes damaged compression for the end of the file, so it is given bytes that are already unpacked."""

    def __init__(self, stream: Stream, parses_http: bool = True) -> None:
        self.damage: Exception | None = None
        self.spoiled: Record | None = None  # the last record that was found incomplete
        self._size = 0
        self._chunks = chunks_of(stream)
        self._parser = WARCIterator(self, no_record_parse=not parses_http)
        self._parser.reader.set_decomp(None)
        self._parser.INC_RECORD = ""  # it would print the stray bytes

    def read(self, _size: int) -> bytes:
        try:
            chunk = next(self._chunks, b"")
        except READ_ERRORS as error:
            self.damage = error
            return b""
        self._size += len(chunk)
        return chunk

    def __iter__(self) -> Iterator[Record]:
        try:
            for record in self._parser:
                # An interim answer, such as 103 Early Hints, stands before the real one.
                while (status_of(record) or 200) < 200 and record.length and record.raw_stream.limit:
                    record.http_headers = self._parser.loader.http_parser.parse(record.raw_stream)
                yield record
                if record.length is None:
                    raise EOFError
            if self._parser.offset < self._size:  # warcio passes over a last record that is cut after its headers
                raise EOFError
        except (EOFError, *_PARSE_ERRORS) as error:
            self.damage = self.damage or (error if isinstance(error, EOFError) else OSError("not a valid WARC record"))

    def finish(self, record: Record) -> None:
        """Read past the record, and raise if it turns out to be incomplete."""
        faults = self._parser.err_count
        self.skip()
        if record.length is None or record.raw_stream.limit or "CRC" in str(self.damage):
            self.spoiled = record
            self.damage = self.damage or EOFError()
            raise self.damage
        if self._parser.err_count > faults:
            self.spoiled = record
            raise OSError("longer than its WARC record says")

    def skip(self) -> int:
        """Read past the current record. Returns where the next starts in the unpacked bytes."""
        self._parser.read_to_end()
        return int(self._parser.offset)


def status_of(record: Record) -> int | None:
    code = record.http_headers.get_statuscode() if record.http_headers else ""
    return int(code) if code.isdecimal() and len(code) == 3 else None


def content_type_of(record: Record) -> str | None:
    if record.http_headers:
        return record.http_headers.get_header("Content-Type") or None
    return None if "application/http" in (record.content_type or "") else record.content_type or None


def _block_of(record: Record) -> Iterator[bytes]:
    return iter(lambda: record.raw_stream.read(CHUNK_BYTES), b"")


def payload(record: Record, continued: Iterable[bytes] = ()) -> bytes:
    """The body, with that of any further segments, free of transfer and content encodings."""
    body = read_limited(chain(_block_of(record), continued))
    headers = record.http_headers
    if not headers:
        return body
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        body = _unchunked(body)
    elif (length := headers.get_header("Content-Length", "").strip()).isdecimal() and len(body) < int(length[:18]):
        raise EOFError
    return decoded(body, headers.get_header("Content-Encoding"))


def _unchunked(body: bytes) -> bytes:
    if not re.match(rb"[0-9a-fA-F]+ *(;[^\r\n]*)?\r\n", body):
        return body  # the crawler undid it and kept the header
    last = _LAST_CHUNK.search(body, max(0, len(body) - 4096))
    if not last:
        raise EOFError
    return bytes(ChunkedDataReader(io.BytesIO(body[: last.end()] + b"\r\n")).read())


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


class Original(NamedTuple):
    body: bytes
    status: int | None
    content_type: str | None


@dataclass(frozen=True)
class Originals:
    """What a record points to, in any WARC of the run: a revisit's original, and a long record's further segments.

    It costs nothing until one turns up. Then each process reads the run's WARCs twice, once."""

    warcs: Callable[[], Iterator[File]] = field(compare=False)
    run: uuid.UUID = field(default_factory=uuid.uuid4)

    def find(self, revisit: Record) -> Original | None:
        with _lock:
            for key in _references(revisit):
                query = "SELECT originals.* FROM originals JOIN wanted ON originals.rowid = found WHERE key = ?"
                if row := _index(self).execute(query, [key]).fetchone():
                    return Original(pyzstd.decompress(row[0]), *row[1:])
        return None

    def continued(self, record: Record) -> Iterator[bytes]:
        """The blocks of the segments that follow this record, if it is the first of several."""
        header = record.rec_headers.get_header
        if not header("WARC-Segment-Number"):
            return
        for number in count(2):
            with _lock:
                query = "SELECT block, is_last FROM segments WHERE origin = ? AND number = ?"
                row = _segments(self).execute(query, [header("WARC-Record-ID"), str(number)]).fetchone()
            if not row:
                raise OSError(f"split into segments, of which number {number} is not among the sources")
            yield pyzstd.decompress(row[0])
            if row[1]:
                return

    def has_start(self, continuation: Record) -> bool:
        with _lock:
            origin = continuation.rec_headers.get_header("WARC-Segment-Origin-ID")
            return bool(_segments(self).execute("SELECT 1 FROM starts WHERE id = ?", [origin]).fetchone())


def _references(revisit: Record) -> list[str]:
    header = revisit.rec_headers.get_header
    fetches = _fetches(header("WARC-Refers-To-Target-URI") or header("WARC-Target-URI"), header("WARC-Refers-To-Date"))
    # A "not modified" revisit's digest may be that of its own empty body.
    digest = None if "server-not-modified" in header("WARC-Profile", "") else header("WARC-Payload-Digest")
    return [key for key in (header("WARC-Refers-To"), fetches[0], digest, fetches[1]) if key]


def _names(original: Record) -> list[str]:
    header = original.rec_headers.get_header
    fetches = _fetches(header("WARC-Target-URI"), header("WARC-Date"))
    return [header("WARC-Record-ID"), header("WARC-Payload-Digest"), *fetches]


def _fetches(url: str | None, date: str | None) -> tuple[str, str]:
    """A fetch by its instant, and by its second, since either record may give the date without a fraction."""
    try:
        url, time = (url or "").strip("<>"), parse_time(date)
    except ValueError:
        return "", ""
    return f"{url} {time.isoformat()}", f"{url} within {time.replace(microsecond=0).isoformat()}"


@lru_cache(maxsize=1)
def _segments(originals: Originals) -> sqlite3.Connection:
    index = sqlite3.connect("", check_same_thread=False)
    index.execute("CREATE TABLE starts (id PRIMARY KEY)")
    index.execute("CREATE TABLE segments (origin, number, is_last, block, PRIMARY KEY (origin, number))")
    for records, record in _all_records(originals):
        header = record.rec_headers.get_header
        if record.rec_type != "continuation":
            if header("WARC-Segment-Number"):
                index.execute("INSERT OR IGNORE INTO starts VALUES (?)", [header("WARC-Record-ID")])
        elif not header("WARC-Truncated"):
            with suppress(*READ_ERRORS):  # then it is missing
                block = pyzstd.compress(read_limited(_block_of(record)), 1)
                records.finish(record)
                place = header("WARC-Segment-Origin-ID"), header("WARC-Segment-Number")
                row = *place, bool(header("WARC-Segment-Total-Length")), block
                index.execute("INSERT OR IGNORE INTO segments VALUES (?, ?, ?, ?)", row)
    return index


@lru_cache(maxsize=1)
def _index(originals: Originals) -> sqlite3.Connection:
    index = sqlite3.connect("", check_same_thread=False)  # a temporary file, gone with the process
    index.executescript("CREATE TABLE wanted (key PRIMARY KEY, found); CREATE TABLE originals (body, status, type)")
    for _, record in _all_records(originals):
        if record.rec_type == "revisit" and not (content_type_of(record) or "").startswith(("image", "video", "font")):
            index.executemany("INSERT OR IGNORE INTO wanted VALUES (?, NULL)", [[key] for key in _references(record)])
    unfound = "key IN (?, ?, ?, ?) AND found IS NULL"
    for records, record in _all_records(originals):
        if record.rec_type not in {"response", "resource"} or record.rec_headers.get_header("WARC-Truncated"):
            continue
        if index.execute(f"SELECT 1 FROM wanted WHERE {unfound}", _names(record)).fetchone():
            with suppress(*READ_ERRORS):
                body = pyzstd.compress(payload(record, originals.continued(record)), 1)
                records.finish(record)
                row = body, status_of(record), content_type_of(record)
                found = index.execute("INSERT INTO originals VALUES (?, ?, ?)", row).lastrowid
                index.execute(f"UPDATE wanted SET found = ? WHERE {unfound}", [found, *_names(record)])
    return index


def _all_records(originals: Originals) -> Iterator[tuple[Records, Record]]:
    for file in originals.warcs():
        with suppress(*READ_ERRORS), file.open() as stream:  # reported where the file's own pages are read
            records = Records(stream)
            yield from ((records, record) for record in records)
