"""The records of a WARC, and the places where one can be split. warcio parses; the checks that it omits are here."""

import io
import re
import zlib
from collections.abc import Iterator
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from workbench.corpus.files import File
from workbench.corpus.shards import SHARD_BYTES, SHARD_PAGES
from workbench.corpus.streams import CHUNK_BYTES, GZIP_MAGIC, READ_ERRORS, Stream, chunks_of, decoded, read_limited

Record = Any  # warcio's ArcWarcRecord

# The headers that `workbench fetch` adds to its records.
SKIPPED_HEADER = "Workbench-Skipped"
FAILURE_HEADER = "Workbench-Failure"
REQUESTED_HEADER = "Workbench-Requested-URI"
DONE_HEADER = "Workbench-Done"

_PARSE_ERRORS = (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError)
_LAST_CHUNK = re.compile(rb"(?:^|\r\n)0+(?:;[^\r\n]*)?\r\n(?=(?:[\w-]+:[^\r\n]*\r\n)*(?:\r\n)*\Z)")


class Records:
    """warcio takes damaged compression for the end of the file, so it is given bytes that are already unpacked."""

    def __init__(self, stream: Stream, parses_http: bool = True) -> None:
        self.damage: Exception | None = None
        self._chunks = chunks_of(stream)
        self._parser = WARCIterator(self, no_record_parse=not parses_http)
        self._parser.reader.set_decomp(None)
        self._parser.INC_RECORD = ""  # it would print the stray bytes

    def read(self, _size: int) -> bytes:
        try:
            return next(self._chunks, b"")
        except READ_ERRORS as error:
            self.damage = error
            return b""

    def __iter__(self) -> Iterator[Record]:
        try:
            for record in self._parser:
                yield record
                if record.length is None:
                    raise EOFError
        except (EOFError, *_PARSE_ERRORS) as error:
            self.damage = self.damage or (error if isinstance(error, EOFError) else OSError("not a valid WARC record"))

    def finish(self, record: Record) -> None:
        """Read past the record, and raise if it turns out to be incomplete."""
        faults = self._parser.err_count
        self._parser.read_to_end()
        if record.length is None or record.raw_stream.limit or "CRC" in str(self.damage):
            raise self.damage or EOFError
        if self._parser.err_count > faults:
            raise OSError("the WARC record is longer than it says")

    @property
    def offset(self) -> int:
        """Where the next record starts in the unpacked bytes, once the current one is passed."""
        self._parser.read_to_end()
        return int(self._parser.offset)


def payload(record: Record) -> bytes:
    """The body, free of transfer and content encodings."""
    body = read_limited(iter(lambda: record.raw_stream.read(CHUNK_BYTES), b""))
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
    with file.open_raw() as stream:
        inflater = zlib.decompressobj(wbits=31)
        try:
            first = inflater.decompress(stream.read(SHARD_BYTES), 8 * SHARD_BYTES)
        except zlib.error:
            return False
    return first.startswith(b"WARC/") and inflater.eof and b"\r\n\r\nWARC/1." not in first


def stretches(file: File) -> Iterator[tuple[int, int]]:
    """Byte ranges of whole records that together make up a splittable file."""
    start, size = 0, file.size()
    for end in _plain_cuts(file) if file.is_plain() else _gzip_cuts(file):
        if start < end < size:
            yield start, end
            start = end
    yield start, size


def _plain_cuts(file: File) -> Iterator[int]:
    with file.open_raw() as stream:
        records = Records(stream, parses_http=False)
        for number, _ in enumerate(records, 1):
            if number % (2 * SHARD_PAGES) == 0:  # a request comes with each response
                yield records.offset


def _gzip_cuts(file: File) -> Iterator[int]:
    """Jump ahead and look for a record's start, so that planning unpacks next to nothing."""
    cut: int | None = 0
    while cut is not None:
        yield cut
        cut = next_gzip_record(file, cut + SHARD_BYTES)


def next_gzip_record(file: File, position: int) -> int | None:
    size = file.size()
    for start in range(position, size, CHUNK_BYTES):
        with file.part(start, min(size, start + CHUNK_BYTES + len(GZIP_MAGIC))).open_raw() as stream:
            for match in re.finditer(re.escape(GZIP_MAGIC), stream.read()):
                if _starts_records(file.part(start + match.start(), size)):
                    return start + match.start()
    return None


def _starts_records(rest: File) -> bool:
    # A downloaded WARC can lie verbatim inside a record, but deflate interrupts such a copy at least every 64 KiB.
    with rest.open_raw() as stream:
        packed = stream.read(2 * CHUNK_BYTES)
    try:
        while packed:
            inflater = zlib.decompressobj(wbits=31)
            if not b"WARC/".startswith(inflater.decompress(packed, 5)):
                return False
            while inflater.unconsumed_tail and not inflater.eof:
                inflater.decompress(inflater.unconsumed_tail, 16 * CHUNK_BYTES)
            packed = inflater.unused_data
    except zlib.error:
        return False
    return True
