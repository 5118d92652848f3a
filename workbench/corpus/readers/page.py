"""A file that is one page, plain or a browser's save (MHTML, Safari's web archive, SingleFile, "web page, complete").

A save gives the page itself, and what the file says of it. One that is damaged raises OSError or EOFError."""

import binascii
import io
import plistlib
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.parser import HeaderParser
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

from w3lib.encoding import html_body_declared_encoding

from workbench.corpus.files import HEAD_BYTES, File
from workbench.corpus.folders import as_on_disk, is_named_for_assets
from workbench.corpus.readers import Entry, ReadOptions, Run
from workbench.corpus.responses import has_end_tag, own_names
from workbench.corpus.streams import READ_ERRORS, Stream, chunks_of, explained, read_limited
from workbench.corpus.times import parse_time
from workbench.model import limits
from workbench.model.page import Page
from workbench.model.urls import is_web_url

_WITH_ASSETS = 8  # how many times the limit of a page such a file may take
MHTML = rb"(?:\xef\xbb\xbf)?\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,40}?(?i:content-type:\s*multipart/related)"
WEB_ARCHIVE = rb"(?s)(?:bplist00|<\?xml.{0,300}<plist).{0,8000}?Web(?:MainResource|Subresources)"

_COMMENT_BYTES = 8192
_SAVED_FROM = re.compile(rb"<!--\s*saved from url=\(\d+\)(\S+?)\s*-->")
_SINGLEFILE = re.compile(rb"<!--\s*(?:Page saved with|Archive processed by) SingleFile(.*?)-->", re.DOTALL)
_BLANK_LINE = re.compile(rb"\n[ \t]*\r?\n")


def read_page(file: File, run: Run) -> Iterator[Entry]:
    yield SavedPage(run.options.blank_page(file, file.origin), file, has_own_url=False)


class Saved(NamedTuple):
    body: bytes
    url: str | None = None
    time: datetime | None = None
    content_type: str | None = None
    is_url_certain: bool = True  # a comment may also be left over from the page that a template was copied from


@dataclass(frozen=True, slots=True)
class SavedPage:
    """A page whose body is a file."""

    blank: Page
    file: File
    has_own_url: bool = True  # any URL in `blank` is a manifest's, and not just `--url`
    pages = 1

    def read(self) -> Iterator[Page]:
        try:
            page = self._as_saved(_read_saved(self.file))
        except READ_ERRORS as error:
            page = replace(self.blank, failure=f"{self.file.origin}: {explained(error)}")
        if page.time_source == "path" and not page.url and (own := own_names(page)):
            # Only now can it show that a date in the path is part of the page's own name.
            dated = ReadOptions().blank_page(self.file, page.origin, b" ".join(own).decode(errors="replace"))
            page = replace(page, fetched_at=dated.fetched_at, time_source=dated.time_source, failure=dated.failure)
        yield page

    def _as_saved(self, saved: Saved) -> Page:
        """What a browser noted in the file yields to a manifest."""
        page = self.blank
        is_known = page.url and (self.has_own_url or not saved.is_url_certain)
        url = page.url if is_known else saved.url or page.url
        stated = saved.time if page.time_source != "source" else None
        if stated or (url != page.url and page.time_source == "path"):
            dated = ReadOptions().blank_page(self.file, page.origin, url, stated)
            page = replace(dated, status=page.status, final_url=page.final_url, extra=page.extra)
        is_relinked = url and not (is_known or saved.is_url_certain)
        body = _without_saved_images(saved.body, self.file) if is_relinked else saved.body
        bare = replace(self.blank, body=saved.body) if stated or url != self.blank.url else None
        return replace(page, body=body, url=url, content_type=saved.content_type or self.blank.content_type, bare=bare)


def _read_saved(file: File) -> Saved:
    with file.open() as stream:
        head = stream.peek(_COMMENT_BYTES)[:_COMMENT_BYTES]
        if re.match(MHTML, head) or (file.suffix in {".mhtml", ".mht"} and not head.lstrip().startswith(b"<")):
            with file.open_utf8() as text:
                return _mhtml(text)
        if head.startswith(b"bplist") or re.match(WEB_ARCHIVE, head) or file.suffix == ".webarchive":
            return _web_archive(read_limited(chunks_of(stream), _WITH_ASSETS * limits.PAGE_BYTES))
        if re.search(rb"<html[^<>]* data-sfz", head[:200]):
            return _commented(_zipped_page(read_limited(chunks_of(stream), _WITH_ASSETS * limits.PAGE_BYTES)))
        return _commented(read_limited(chunks_of(stream)))


def _without_saved_images(body: bytes, file: File) -> bytes:
    """The browser has pointed them at its folder of assets, which under the page's URL would be a wrong address."""
    stem = as_on_disk(file.name.rpartition("/")[2].rpartition(".")[0])
    encoding = html_body_declared_encoding(body) or "utf-8"

    def kept(source: re.Match[bytes]) -> bytes:
        folder = as_on_disk(source[2].decode(encoding, "replace"))
        # The page may have been renamed since. Chrome starts such an address with a dot, which shops seldom do.
        return b"" if is_named_for_assets(folder, stem) and (source[1] or folder.startswith(stem)) else source[0]

    return re.sub(rb' src="(\./)?([^"/:]+)/[^"]*"', kept, body)


def _commented(body: bytes) -> Saved:
    head = body[:HEAD_BYTES].replace(b"\0", b"")  # it may be in UTF-16, and behind an <html> with a long style
    if comment := _SINGLEFILE.search(head):
        lines = (line.partition(":") for line in comment[1].decode(errors="replace").splitlines())
        said = {name.strip(): value for name, _, value in reversed(list(lines))}
        return Saved(_whole(body), _url(said.get("url")), _time(said.get("saved date")))
    comment = _SAVED_FROM.search(head, 0, _COMMENT_BYTES)
    # Chrome escapes a second hyphen, which would end the comment.
    url = _url(comment[1].decode(errors="replace").replace("-%2D", "--")) if comment else None
    return Saved(_whole(body) if url else body, url, is_url_certain=False)


def _whole(body: bytes) -> bytes:
    """SingleFile leaves out the last end tags, but no browser stops inside a tag, script or style."""
    if not has_end_tag(body):
        text = body.lower()
        rest = text[max(text.rfind(b"</script"), text.rfind(b"</style"), 0) :]
        if re.search(rb"<(script|style)[\s>]", rest) or re.search(rb"</?[a-z]", rest.rpartition(b">")[2]):
            raise EOFError
    return body


def _zipped_page(content: bytes) -> bytes:
    """SingleFile's self-extracting page is a zip archive behind a script."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open("index.html") as page:
            return read_limited(iter(lambda: page.read(limits.PAGE_BYTES + 1), b""))
    except (KeyError, RuntimeError, ValueError, zipfile.BadZipFile) as error:
        raise OSError(f"damaged or encrypted zip archive in a page that SingleFile saved ({error})") from None


def _mhtml(stream: Stream) -> Saved:
    """The `email` package reads the headers. It would take longer over the parts than extraction does."""
    top = _headers(_top_lines(stream))
    if not (boundary := top.get_boundary()):
        parts = iter([(top, _whole(read_limited(chunks_of(stream))))])
    else:
        parts = _parts(stream, b"\n--" + boundary.encode(errors="replace"))
    start = str(top.get_param("start") or "").strip("<>")
    for part, content in parts:
        if part["Content-ID"] and start and part["Content-ID"].strip("<> ") != start:
            continue
        if inner := part.get_boundary():  # Outlook's alternatives, of which the last is the richest
            *_, (part, content) = _parts(io.BytesIO(content + b"\n"), b"\n--" + inner.encode(errors="replace"))
        if "html" in part.get_content_type():
            url = (
                _url(top["Snapshot-Content-Location"])
                or _url(part["Content-Location"])
                or _url(top["Content-Location"])
            )
            body = _transfer_decoded(content, part.get("Content-Transfer-Encoding", "").strip().lower())
            return Saved(body, url or _commented(body).url, _time(top["Date"]), " ".join(part["Content-Type"].split()))
    raise OSError("an MHTML file with no HTML part")


def _top_lines(stream: Stream) -> bytes:
    lines = bytearray()
    while (line := stream.readline(HEAD_BYTES)).strip() or not lines:
        if not line or len(lines) > HEAD_BYTES:
            break
        lines += line if line.strip() else b""
    if not line:
        raise EOFError
    return bytes(lines)


def _headers(text: bytes) -> Message:
    return HeaderParser().parsestr(text.decode(errors="replace"))


def _parts(stream: io.BufferedIOBase, delimiter: bytes) -> Iterator[tuple[Message, bytes]]:
    """One at a time, so that the assets behind the page are never read."""
    held, is_preamble = bytearray(b"\n"), True
    for chunk in chunks_of(stream):
        searched = max(len(held) - len(delimiter), 0)
        held += chunk
        limits.enforce(len(held), 3 * limits.PAGE_BYTES, "bytes")  # quoted-printable can triple a page
        while (end := held.find(delimiter, searched)) >= 0:
            part = bytes(held[:end]).removesuffix(b"\r")
            del held[: end + len(delimiter)]
            if not is_preamble:
                headers, *content = _BLANK_LINE.split(part, 1)
                yield _headers(headers.partition(b"\n")[2]), b"".join(content)
            searched, is_preamble = 0, False
    if is_preamble or not held.startswith(b"--"):
        raise EOFError


def _transfer_decoded(content: bytes, encoding: str) -> bytes:
    try:
        if encoding == "base64":
            return binascii.a2b_base64(content.translate(None, b" \t\r\n"), strict_mode=True)
    except binascii.Error as error:
        raise OSError(f"damaged MHTML ({error})") from None
    if encoding != "quoted-printable":
        return content
    return binascii.a2b_qp(re.sub(rb"=[ \t]+(?=\r?\n)", b"=", content))  # mail and editors pad lines


def _web_archive(content: bytes) -> Saved:
    try:
        main = plistlib.loads(content)["WebMainResource"]
        body, charset = main["WebResourceData"] + b"", main.get("WebResourceTextEncodingName")
        content_type = main.get("WebResourceMIMEType", "text/html") + (f"; charset={charset}" if charset else "")
        return Saved(body, _url(main.get("WebResourceURL")), _response_date(main), content_type)
    except (AttributeError, LookupError, TypeError, ValueError, ExpatError, RecursionError, MemoryError):
        raise OSError("a Safari web archive that is damaged or cut off, or has no main resource") from None


def _response_date(resource: dict[str, Any]) -> datetime | None:
    """The response's headers are a dictionary within an archive of Cocoa's, whose members refer to each other."""
    with suppress(AttributeError, LookupError, TypeError, ValueError, ExpatError):
        objects = plistlib.loads(resource["WebResourceResponse"])["$objects"]
        for headers in (each for each in objects if isinstance(each, dict) and "NS.keys" in each):
            for name, value in zip(headers["NS.keys"], headers["NS.objects"], strict=True):
                if str(objects[name.data]).lower() == "date":
                    return _time(objects[value.data])
    return None


def _url(text: str | None) -> str | None:
    """A long header is folded, and a page that was opened from a disk has no URL."""
    if text and text.lstrip().startswith("=?"):  # mail's encoding of a header that is not ASCII
        with suppress(HeaderParseError, LookupError, ValueError):
            text = str(make_header(decode_header(text.strip())))
    url = re.sub(r"\s*\n\s*", "", text or "").strip()
    return url if is_web_url(url) else None


def _time(text: str | None) -> datetime | None:
    with suppress(ValueError):
        return parse_time(text)
    return None
