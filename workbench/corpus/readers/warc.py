"""Pages from WARC files."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count, islice
from urllib.parse import urlsplit

from workbench.corpus.files import File
from workbench.corpus.readers import SHARD_PAGES, Entry, ReadOptions, Run
from workbench.corpus.readers.warc_records import (
    FAILURE_HEADER,
    REQUESTED_HEADER,
    SKIPPED_HEADER,
    Originals,
    Record,
    Records,
    after_damage,
    content_type_of,
    is_splittable,
    payload,
    status_of,
    stretches,
)
from workbench.corpus.responses import (
    NOT_A_PAGE,
    RedirectChains,
    Redirected,
    has_end_tag,
    page_or_skipped,
    pages_for,
    skip_reason,
)
from workbench.corpus.streams import READ_ERRORS, explained
from workbench.corpus.times import parse_time
from workbench.model.page import Page, Skipped
from workbench.model.product_urls import is_json_path
from workbench.model.urls import absolute_url, bare_url, host_of, is_web_url, respelt

_NO_ORIGINAL = "revisit whose original is not among the sources"
_NO_START = "segment of a record whose start is not among the sources"
_WITH_CONTENT = {"response", "resource", "revisit", "conversion"}
_SILENT_CUT = 1024 * 1024  # Common Crawl's older crawls cut bodies here, and did not always say so


def read_warc(file: File, run: Run) -> Iterator[Entry]:
    if "warc" not in run.memo:
        originals = Originals(partial(run.files, "warc"))
        run.memo["warc"] = originals, _trace_redirects(chain([file], originals.warcs()), run.options, originals)
    originals, redirected = run.memo["warc"]
    for stretch in _stretches(file, run.options, originals):
        stretch = replace(stretch, redirected=redirected.get(stretch.name, {}))
        yield from [stretch] if stretch.span else stretch.read()


def _trace_redirects(
    files: Iterable[File], options: ReadOptions, originals: Originals
) -> dict[str, dict[int, Redirected]]:
    """A chain may cross stretches and files, so the headers of all are read before any is dealt out."""
    chains, seen = RedirectChains(), set()
    for file in files:
        if file.name in seen:
            continue
        seen.add(file.name)
        with suppress(*READ_ERRORS):  # reported where the file's pages are read
            for stretch in () if _is_ours(file) else _stretches(file, options, originals):
                deque(stretch.read(chains), maxlen=0)
    return chains.redirected()


def _is_ours(file: File) -> bool:
    """Each record that `fetch` writes says what was asked for."""
    with file.open() as stream:
        return any(record.rec_headers.get_header(REQUESTED_HEADER) for record in islice(Records(stream), 2))


def _stretches(file: File, options: ReadOptions, originals: Originals) -> Iterator["_Stretch"]:
    spans = stretches(file) if is_splittable(file) else [None]
    return (_Stretch(file, options, originals, span) for span in spans)


@dataclass(frozen=True, slots=True)
class _Stretch:
    file: File
    options: ReadOptions
    originals: Originals
    span: tuple[int, int] | None  # None for all of a file that can only be read from its start
    redirected: dict[int, Redirected] = field(default_factory=dict)
    pages = SHARD_PAGES

    @property
    def name(self) -> str:
        return f"{self.file.name!a} {self.span}"

    def read(self, chains: RedirectChains | None = None) -> Iterator[Page | Skipped]:
        """With `chains`, each response is only added to them, and its body is not read."""
        start, end = self.span or (0, 0)
        numbers = count()
        while True:
            rest = self.file.part(start, end) if self.span else self.file
            place = f"{self.file.origin}, from byte {start}" if start else self.file.origin
            damage_at = yield from self._until_damage(replace(rest, origin=place), chains, numbers)
            if damage_at is None or not self.span or (step := after_damage(rest, damage_at)) is None:
                return
            start += step

    def _until_damage(
        self, file: File, chains: RedirectChains | None, numbers: Iterator[int]
    ) -> Generator[Page | Skipped, None, int | None]:
        """Returns how many unpacked bytes came before the damage, if there is any."""
        blank = self.options.blank_page(file, file.origin)
        is_reported, damage_at = False, None
        try:
            with file.open() as stream:
                records = Records(stream)
                for number, record in enumerate(records, 1):
                    blank = self._blank(record, f"{file.origin}, record {number}")
                    yield from (items := self._pages(next(numbers), blank, record, records, chains))
                    with suppress(*READ_ERRORS):
                        records.finish(record)
                    is_reported = records.spoiled is record and any(
                        isinstance(one, Page) and one.failure for one in items
                    )
                if records.damage:
                    damage_at = records.skip()
                    raise records.damage
        except READ_ERRORS as error:
            is_rest_lost = not self.span and not isinstance(error, EOFError)
            if is_rest_lost or not is_reported:
                failure = f"{blank.origin}: {explained(error)}" + ("; the rest is unread" if is_rest_lost else "")
                yield Page(b"", blank.fetched_at, time_source=blank.time_source, origin=blank.origin, failure=failure)
        return damage_at

    def _pages(
        self, number: int, blank: Page, record: Record, records: Records, chains: RedirectChains | None
    ) -> list[Page | Skipped]:
        if not chains:
            item = self._item(blank, record, records)
            return list(pages_for(item, blank, self.redirected.get(number))) if item else []
        if record.rec_type in _WITH_CONTENT and (url := record.rec_headers.get_header("WARC-Target-URI")):
            location = record.http_headers and record.http_headers.get_header("Location")
            chains.add(self.name, number, url, blank.fetched_at, blank.status, location)
        return []

    def _blank(self, record: Record, origin: str) -> Page:
        stated = None
        with suppress(ValueError):
            stated = parse_time(record.rec_headers.get_header("WARC-Date"))
        url = record.rec_headers.get_header("WARC-Target-URI")
        blank = self.options.blank_page(self.file, origin, url, stated)
        asked = asked_for(url, record.rec_headers.get_header(REQUESTED_HEADER))
        blank = replace(blank, url=asked, final_url=url) if asked else blank
        return replace(blank, status=status_of(record), content_type=content_type_of(record))

    def _item(self, page: Page, record: Record, records: Records) -> Page | Skipped | None:
        header = record.rec_headers.get_header
        if reason := header(SKIPPED_HEADER):
            if record.rec_type == "metadata" and bare_url(page.served_url or "") != bare_url(page.url or ""):
                return replace(page, failure=f"it redirects to a URL that was skipped: {reason}")
            return Skipped(page.origin, reason, page.url)
        if failure := header(FAILURE_HEADER):
            return replace(page, failure=failure)
        if record.rec_type == "continuation" and not self.originals.has_start(record):
            return Skipped(page.origin, _NO_START, page.url)
        if record.rec_type not in _WITH_CONTENT:
            return None
        if record.rec_type == "revisit" and page.status == 304:
            page = replace(page, status=None)
        if reason := skip_reason(page) if is_web_url(page.url) else NOT_A_PAGE:
            return Skipped(page.origin, reason, page.url)
        if record.rec_type == "revisit":
            return self._revisited(page, record)
        return page_or_skipped(_with_body(page, record, records, self.originals))

    def _revisited(self, page: Page, record: Record) -> Page | Skipped:
        if original := self.originals.find(record):
            status, content_type = page.status or original.status, page.content_type or original.content_type
            return page_or_skipped(replace(page, body=original.body, status=status, content_type=content_type))
        return page if (page.status or 0) >= 400 else Skipped(page.origin, _NO_ORIGINAL, page.url)


def asked_for(url: str | None, requested: str | None) -> str | None:
    """A product's JSON is saved with its page's visit, and goes to the same host."""
    if not url or not requested or respelt(url) == respelt(requested):
        return None
    if not is_json_path(url.partition("?")[0]) or is_json_path(requested.partition("?")[0]):
        return requested
    on_any_host = urlsplit(url)._replace(scheme="", netloc="").geturl()  # with its query, which may choose the market
    return None if host_of(url) == host_of(requested) else absolute_url(on_any_host, requested)


def _with_body(page: Page, record: Record, records: Records, originals: Originals) -> Page:
    header = record.rec_headers.get_header
    try:
        body = payload(record, originals.continued(record))
        records.finish(record)
    except READ_ERRORS as error:
        return replace(page, failure=f"the body is {explained(error)}")
    is_cut = len(body) == _SILENT_CUT and not has_end_tag(body)
    if reason := header("WARC-Truncated") or ("length" if page.status == 206 or is_cut else None):
        return replace(page, failure=f"the crawler cut the body short ({reason})")
    return replace(page, body=body)
