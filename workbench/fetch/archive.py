"""The WARCs of `fetch`: writing one, mending what an interrupted run left, and erasing from them."""

import gzip
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from http.client import responses
from pathlib import Path
from urllib.parse import quote

import filelock
import httpx
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from workbench.corpus.files import File
from workbench.corpus.readers.warc_records import (
    DONE_HEADER,
    FAILURE_HEADER,
    REQUESTED_HEADER,
    SKIPPED_HEADER,
    Record,
    Records,
    payload,
)
from workbench.corpus.responses import UTF8_HTML
from workbench.corpus.streams import READ_ERRORS, stream_of, unpacked
from workbench.corpus.times import parse_time
from workbench.errors import StoreError
from workbench.fetch import network
from workbench.fetch.network import Exchange, Visit
from workbench.model.folders import pending_marker
from workbench.model.url_secrets import without_secrets, without_secrets_in
from workbench.model.weeks import week_of
from workbench.output import TEMPORARY_PREFIX, replacing

_SUPERSEDED = "served page, kept beside its rendering"
_RESUME_WITHIN = timedelta(hours=24)
_LINK = re.compile(r"""(?:https?:|(?<=["'=>\s])[/?])[^\s"'<>]+""")
_PRINTABLE = "".join(map(chr, range(32, 127)))


class Archive:
    """Appends each visit in one write, so that a kill costs the visit under way and no more."""

    def __init__(self, folder: Path, software: str) -> None:
        self.path = folder / f"fetch-{network.now():%Y%m%dT%H%M%S-%f}.warc.gz"
        self._software = software

    def add(self, visit: Visit) -> None:
        writer = BufferWARCWriter(gzip=True, warc_version="1.1")
        if not self.path.exists():
            pending_marker(self.path).touch()
            about = {"software": self._software, "format": "WARC File Format 1.1", "robots": "obey"}
            writer.write_record(writer.create_warcinfo_record(self.path.name, about))
        records = list(_records(writer, _without_echoes(visit)))
        if visit.response and not visit.has_failed:
            records[-1].rec_headers.add_header(DONE_HEADER, "true")
        for record in records:
            record.rec_headers.add_header(REQUESTED_HEADER, header_text(without_secrets(visit.url)))
            writer.write_record(record)
        with self.path.open("ab") as stream:
            stream.write(writer.get_contents())


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / ".lock", timeout=0):
            for temporary in folder.glob(
                f"{TEMPORARY_PREFIX}*"
            ):  # a killed rewrite's, which may hold what is to be erased
                temporary.unlink(missing_ok=True)
            yield
    except filelock.Timeout:
        raise StoreError(f"{folder}: a fetch is running in this workspace; try again when it has finished") from None
    except OSError as error:
        raise StoreError(f"{error.filename or folder}: {error.strerror or error}") from None


def recover(folder: Path) -> tuple[list[Path], set[str]]:
    """The archives that still await ingest, mended, and the URLs in them that need no second request."""
    archives, done = [], set()
    now = network.now()
    for marker in sorted(folder.glob(".*.pending")):
        archive = marker.with_name(marker.stem.removeprefix("."))
        if not archive.exists() or not _rewrite(archive, keep=lambda _: True):
            marker.unlink()
            continue
        archives.append(archive)
        for headers, _ in _whole_records(archive):
            if headers.get_header(DONE_HEADER):
                at = parse_time(headers.get_header("WARC-Date"))
                if now - at < _RESUME_WITHIN and week_of(at) == week_of(now):
                    done.add(headers.get_header(REQUESTED_HEADER))
    return archives, done


def erase_from_archives(folder: Path, matches: Callable[[str], bool], only: Iterable[Path] | None = None) -> int:
    """Remove each matching URL with its redirects, product JSON and rendering. Returns how many fetches went."""
    if not folder.is_dir():
        return 0
    with sole_writer(folder):
        return sum(_erase(path, matches) for path in sorted(only or folder.glob("*.warc*")) if path.exists())


def header_text(text: str | bytes) -> str:
    r"""
    >>> header_text("café\r\nWARC-Type: response")
    'caf%C3%A9%0D%0AWARC-Type: response'
    """
    return quote(text.encode(errors="replace") if isinstance(text, str) else text, safe=_PRINTABLE)


def _without_echoes(visit: Visit) -> Visit:
    """A server writes a URL's secrets back into its links. Only then is a body kept otherwise than it was served."""
    if all(without_secrets(url) == url for url in (visit.url, *map(str, visit.targets))):
        return visit
    return replace(
        visit,
        redirects=[each.with_body(b"") for each in visit.redirects],
        response=visit.response and visit.response.with_body(_without_secret_links(visit.response.body)),
        rendered=visit.rendered and _without_secret_links(visit.rendered),
    )


def _without_secret_links(body: bytes) -> bytes:
    text = _LINK.sub(lambda link: without_secrets_in(link[0]), body.decode(errors="surrogateescape"))
    return text.encode(errors="surrogateescape")


def _records(writer: BufferWARCWriter, visit: Visit) -> Iterator[Record]:
    for exchange in (*visit.redirects, *visit.product_json):
        yield from _exchange(writer, exchange)
    url = visit.final_url
    if visit.response:
        request, response = _exchange(writer, visit.response)
        if visit.rendered or visit.failure:
            response.rec_headers.add_header(SKIPPED_HEADER, _SUPERSEDED)
        yield from (request, response)
        if visit.rendered:
            headers = _dated(visit.response.at) | {"WARC-Refers-To": response.rec_headers.get_header("WARC-Record-ID")}
            yield _record(writer, "conversion", url, visit.rendered, headers, warc_content_type=UTF8_HTML)
    for name, reason in ((SKIPPED_HEADER, visit.skipped), (FAILURE_HEADER, visit.failure)):
        if reason:
            fields = f"{name}: {header_text(reason)}\r\n".encode()
            yield _record(writer, "metadata", url, fields, _dated(visit.at) | {name: header_text(reason)})


def _exchange(writer: BufferWARCWriter, exchange: Exchange) -> tuple[Record, Record]:
    url, headers = str(exchange.url), _dated(exchange.at)
    if exchange.address:
        headers["WARC-IP-Address"] = exchange.address
    status = f"{exchange.status} {responses.get(exchange.status, 'Unknown')}"
    answer = StatusAndHeaders(status, _pairs(exchange.headers), protocol="HTTP/1.1")
    response = _record(writer, "response", url, exchange.sent, headers, http_headers=answer)
    line = f"GET {without_secrets(exchange.url.raw_path.decode())} HTTP/1.1"
    question = StatusAndHeaders(line, _pairs(exchange.request_headers), is_http_request=True)
    headers["WARC-Concurrent-To"] = response.rec_headers.get_header("WARC-Record-ID")
    return _record(writer, "request", url, b"", headers, http_headers=question), response


def _record(
    writer: BufferWARCWriter, kind: str, url: str, block: bytes, headers: dict[str, str], **more: object
) -> Record:
    url = header_text(without_secrets(url)).replace(" ", "%20")
    return writer.create_warc_record(url, kind, io.BytesIO(block), len(block), warc_headers_dict=headers, **more)


def _dated(moment: datetime) -> dict[str, str]:
    return {"WARC-Date": f"{moment:%Y-%m-%dT%H:%M:%S.%fZ}"}


def _pairs(headers: httpx.Headers) -> list[tuple[str, str]]:
    # The chunking is already undone, and a session cookie has no place in an archive.
    dropped = {b"transfer-encoding", b"set-cookie"}
    return [
        (header_text(name), without_secrets_in(header_text(value)))
        for name, value in headers.raw
        if name.lower() not in dropped
    ]


def _erase(path: Path, matches: Callable[[str], bool]) -> int:
    visits = {_visit(headers) for headers, block in _whole_records(path) if any(map(matches, _urls(headers, block)))}
    # A torn record at the end of an interrupted run cannot be judged, so it goes too.
    if visits or pending_marker(path).exists():
        _rewrite(path, keep=lambda headers: _visit(headers) not in visits)
    return len(visits)


def _urls(headers: StatusAndHeaders, block: bytes) -> Iterator[str]:
    """What a record is about. Shopify's `/products.json` stands for the response of each product in it."""
    target = headers.get_header("WARC-Target-URI", "")
    yield from filter(None, (_visit(headers), target))
    address = target.partition("?")[0]
    if headers.get_header("WARC-Type") == "response" and address.endswith("/products.json"):
        with suppress(ValueError, LookupError, TypeError, RecursionError, *READ_ERRORS):
            for record in Records(stream_of(iter([_record_bytes(headers, block)]))):
                for product in json.loads(payload(record).decode("utf-8-sig", "replace"), strict=False)["products"]:
                    yield f"{address.removesuffix('.json')}/{product['handle']}.json"


def _visit(headers: StatusAndHeaders) -> str:
    return str(headers.get_header(REQUESTED_HEADER) or headers.get_header("WARC-Target-URI") or "")


def _whole_records(path: Path) -> Iterator[tuple[StatusAndHeaders, bytes]]:
    """Each record's WARC headers and block, up to the first that is torn."""
    with File.at(path).open_raw() as stream, suppress(*READ_ERRORS):
        records = Records(unpacked(stream), parses_http=False)
        for record in records:
            block = record.raw_stream.read()
            records.finish(record)
            yield record.rec_headers, block


def _record_bytes(headers: StatusAndHeaders, block: bytes) -> bytes:
    return bytes(headers.to_bytes(encoding="utf-8")) + block + b"\r\n\r\n"


def _rewrite(path: Path, keep: Callable[[StatusAndHeaders], bool]) -> bool:
    """Replace the file in one step, keeping its time, since that decides when it expires. True if it still exists."""
    before, has_content = path.stat(), False
    with replacing(path) as temporary:
        with temporary.open("wb") as stream:
            for headers, block in _whole_records(path):
                if keep(headers):
                    has_content |= headers.get_header("WARC-Type") != "warcinfo"
                    record = _record_bytes(headers, block)
                    stream.write(gzip.compress(record, 6) if path.suffix == ".gz" else record)
        os.utime(temporary, ns=(before.st_atime_ns, before.st_mtime_ns))
    if not has_content:
        path.unlink()
    return has_content
