"""The records of a WARC. warcio parses; the checks that it omits are here."""

import io
import logging
import re
from collections.abc import Iterator
from typing import Any

from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from workbench.corpus.streams import CHUNK_BYTES, READ_ERRORS, Stream, chunks_of, decoded, read_limited

Record = Any  # warcio's ArcWarcRecord

# The headers that `workbench fetch` adds to its records.
SKIPPED_HEADER = "Workbench-Skipped"
FAILURE_HEADER = "Workbench-Failure"
REQUESTED_HEADER = "Workbench-Requested-URI"
DONE_HEADER = "Workbench-Done"

logging.getLogger("warcio").setLevel(logging.ERROR)  # its warnings print a site's text as it is

_PARSE_ERRORS = (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError)
_LAST_CHUNK = re.compile(rb"(?:^|\r\n)0+(?:;[^\r\n]*)?\r\n(?=(?:[\w-]+:[^\r\n]*\r\n)*(?:\r\n)*\Z)")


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
