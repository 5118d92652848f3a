"""Compression, undone a piece at a time so that no input can unpack past its limit."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import pyzstd

from workbench.errors import OverLimit
from workbench.model import limits

CHUNK_BYTES = 64 * 1024
GZIP_MAGIC = b"\x1f\x8b\x08"
_MAX_LAYERS = 3

Stream = io.BufferedReader
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, pyzstd.ZstdError, zipfile.BadZipFile, OverLimit)

_DICTIONARY_BYTES = 16 * 1024 * 1024
_SKIPPABLE = [bytes([first]) + b"\x2a\x4d\x18" for first in range(0x50, 0x60)]  # frames that Zstandard passes over
_WARC_DICTIONARY = _SKIPPABLE[0xD]


def _unzstd(stream: Stream) -> Any:
    """A WARC may start with the dictionary for its records, which may be compressed itself."""
    if not stream.peek(4).startswith(_WARC_DICTIONARY):
        return pyzstd.open(stream)
    size = int.from_bytes(stream.read(8)[4:], "little")
    limits.enforce(size, _DICTIONARY_BYTES, "bytes in a compression dictionary")
    if len(content := stream.read(size)) < size:
        raise EOFError
    content = decoded(content, "zstd", _DICTIONARY_BYTES)
    is_dictionary = content.startswith(b"\x37\xa4\x30\xec")
    return pyzstd.open(stream, zstd_dict=pyzstd.ZstdDict(content) if is_dictionary else None)


_UNPACKERS: dict[bytes, Callable[[Stream], Any]] = {
    GZIP_MAGIC: gzip.open,
    **dict.fromkeys([b"\x28\xb5\x2f\xfd", *_SKIPPABLE], _unzstd),
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def stream_of(chunks: Iterator[bytes]) -> Stream:
    return io.BufferedReader(_Chunks(chunks), CHUNK_BYTES)


def chunks_of(stream: io.BufferedIOBase) -> Iterator[bytes]:
    """Unlike `read`, this gives up nothing that came before an error."""
    return iter(lambda: stream.read1(CHUNK_BYTES), b"")


def is_packed(head: bytes) -> bool:
    return head.startswith(tuple(_UNPACKERS))


def unpacked(stream: Stream) -> Stream:
    """The stream's content, whichever compression its first bytes show."""
    for _ in range(_MAX_LAYERS):
        head = stream.peek(6)
        unpack = next((unpack for magic, unpack in _UNPACKERS.items() if head.startswith(magic)), None)
        if not unpack:
            break
        stream = stream_of(chunks_of(unpack(stream)))
    return stream


def read_limited(chunks: Iterator[bytes], limit: int | None = None) -> bytes:
    pieces, size = [], 0
    for piece in chunks:
        size += len(piece)
        limits.enforce(size, limit or limits.PAGE_BYTES, "bytes")
        pieces.append(piece)
    return b"".join(pieces)


def decoded(body: bytes, content_encoding: str | None, limit: int | None = None) -> bytes:
    """An HTTP body without its content encoding. Crawlers often undo that and keep the header, so it is only a hint."""
    limit = limit or limits.PAGE_BYTES
    for encoding in reversed((content_encoding or "").lower().replace(",", " ").split()):
        if encoding in {"br", "deflate"} and body:
            try:
                body = _unbrotli(body, limit) if encoding == "br" else _inflate(body, limit)
            except (OSError, EOFError, zlib.error):
                if not body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{", b"[")):
                    raise
        elif encoding in {"compress", "dcb", "dcz"}:
            raise OSError(f"the content encoding {encoding!r} is not supported")
        elif is_packed(body):
            body = read_limited(chunks_of(unpacked(stream_of(iter([body])))), limit)
    return body


def _inflate(body: bytes, limit: int) -> bytes:
    has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    inflater = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    content = read_limited(iter([inflater.decompress(body, limit + 1)]), limit)
    if not inflater.eof:
        raise EOFError
    return content


def _unbrotli(body: bytes, limit: int) -> bytes:
    import brotlicffi

    decompressor = brotlicffi.Decompressor()

    def pieces(packed: bytes) -> Iterator[bytes]:
        while not decompressor.is_finished():
            if not (piece := decompressor.process(packed, output_buffer_limit=CHUNK_BYTES * 16)):
                break
            yield piece
            packed = b""

    try:
        content = read_limited(pieces(body), limit)
    except brotlicffi.error as error:
        raise OSError("damaged Brotli data") from error
    if not decompressor.is_finished():
        raise EOFError
    return content


def explained(error: Exception) -> str:
    """One of `READ_ERRORS`, in words for the user."""
    if isinstance(error, EOFError):
        return "cut off before its end"
    if isinstance(error, OverLimit):
        return str(error)
    if isinstance(error, OSError) and not isinstance(error, gzip.BadGzipFile):
        return error.strerror.lower() if error.strerror else str(error)
    return f"damaged ({error})"
