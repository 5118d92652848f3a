"""What a WARC record points to, in any WARC of the run: a revisit's original, and a long record's further segments."""

import sqlite3
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

import msgspec
import pyzstd

from workbench.corpus.files import File
from workbench.corpus.readers.warc_records import (
    Record,
    Records,
    block_of,
    content_type_of,
    payload,
    status_of,
)
from workbench.corpus.streams import READ_ERRORS, read_limited
from workbench.corpus.times import parse_time

_lock = threading.RLock()


class Original(msgspec.Struct):
    body: bytes
    status: int | None
    content_type: str | None


@dataclass(frozen=True)
class Originals:
    """Costs nothing until a revisit turns up. Then each process reads the run's WARCs twice, once."""

    warcs: Callable[[], Iterator[File]] = field(compare=False)
    run: uuid.UUID = field(default_factory=uuid.uuid4)

    def find(self, revisit: Record) -> Original | None:
        with _lock:
            for key in _references(revisit):
                query = "SELECT original FROM originals JOIN wanted ON originals.rowid = found WHERE key = ?"
                if row := _index(self).execute(query, [key]).fetchone():
                    return msgspec.msgpack.decode(pyzstd.decompress(row[0]), type=Original)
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
                block = pyzstd.compress(read_limited(block_of(record)), 1)
                records.finish(record)
                place = header("WARC-Segment-Origin-ID"), header("WARC-Segment-Number")
                row = *place, bool(header("WARC-Segment-Total-Length")), block
                index.execute("INSERT OR IGNORE INTO segments VALUES (?, ?, ?, ?)", row)
    return index


@lru_cache(maxsize=1)
def _index(originals: Originals) -> sqlite3.Connection:
    index = sqlite3.connect("", check_same_thread=False)  # a temporary file, gone with the process
    index.executescript("CREATE TABLE wanted (key PRIMARY KEY, found); CREATE TABLE originals (original)")
    for _, record in _all_records(originals):
        if record.rec_type == "revisit" and not (content_type_of(record) or "").startswith(("image", "video", "font")):
            index.executemany("INSERT OR IGNORE INTO wanted VALUES (?, NULL)", [[key] for key in _references(record)])
    unfound = "key IN (?, ?, ?, ?) AND found IS NULL"
    for records, record in _all_records(originals):
        if record.rec_type not in {"response", "resource"} or record.rec_headers.get_header("WARC-Truncated"):
            continue
        if index.execute(f"SELECT 1 FROM wanted WHERE {unfound}", _names(record)).fetchone():
            try:
                original = Original(
                    payload(record, originals.continued(record)), status_of(record), content_type_of(record)
                )
                records.finish(record)
            except READ_ERRORS:
                continue
            packed = pyzstd.compress(msgspec.msgpack.encode(original), 1)
            found = index.execute("INSERT INTO originals VALUES (?)", [packed]).lastrowid
            index.execute(f"UPDATE wanted SET found = ? WHERE {unfound}", [found, *_names(record)])
    return index


def _all_records(originals: Originals) -> Iterator[tuple[Records, Record]]:
    for file in originals.warcs():
        try:
            with file.open() as stream:
                records = Records(stream)
                yield from ((records, record) for record in records)
        except READ_ERRORS:
            continue  # reported where the file's own pages are read
