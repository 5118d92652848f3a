"""Rewriting a WARC without some of its records."""

import gzip
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders

from workbench.corpus.files import File
from workbench.corpus.streams import READ_ERRORS, unpacked
from workbench.corpus.warc.records import Records
from workbench.drafts import replacing


def pending_marker(archive: Path) -> Path:
    """An empty file that stands beside an archive until it is ingested."""
    return archive.with_name(f".{archive.name}.pending")


def whole_records(path: Path) -> Iterator[tuple[StatusAndHeaders, bytes]]:
    """Each record's WARC headers and block, up to the first that is torn."""
    with File.at(path).open_raw() as stream, suppress(*READ_ERRORS):
        records = Records(unpacked(stream), parses_http=False)
        for record in records:
            block = record.raw_stream.read()
            records.finish(record)
            yield record.rec_headers, block


def record_bytes(headers: StatusAndHeaders, block: bytes) -> bytes:
    return bytes(headers.to_bytes(encoding="utf-8")) + block + b"\r\n\r\n"


def rewrite(path: Path, keep: Callable[[StatusAndHeaders], bool]) -> bool:
    """Replace the file in one step, keeping its time, since that decides when it expires. True if it still exists."""
    before, has_content = path.stat(), False
    with replacing(path) as draft:
        with draft.open("wb") as stream:
            for headers, block in whole_records(path):
                if keep(headers):
                    has_content |= headers.get_header("WARC-Type") != "warcinfo"
                    record = record_bytes(headers, block)
                    stream.write(gzip.compress(record, 6) if path.suffix == ".gz" else record)
        os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))
    if not has_content:
        path.unlink()
    return has_content
