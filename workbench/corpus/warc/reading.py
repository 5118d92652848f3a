"""Pages from WARC files."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from workbench.corpus.files import File
from workbench.corpus.options import ReadOptions
from workbench.corpus.responses import NOT_A_PAGE, skip_reason, sorted_out
from workbench.corpus.shards import SHARD_PAGES, Entry
from workbench.corpus.streams import READ_ERRORS, explained
from workbench.corpus.times import parse_time
from workbench.corpus.warc.records import FAILURE_HEADER, SKIPPED_HEADER, Record, Records, payload
from workbench.corpus.warc.revisits import Originals, content_type_of, status_of
from workbench.corpus.warc.splitting import after_damage, is_splittable, stretches
from workbench.page import Page, Skipped
from workbench.urls import is_web_url

NO_ORIGINAL = "revisit whose original is not among the sources"
_WITH_CONTENT = {"response", "resource", "revisit", "conversion"}
_SILENT_CUT = 1024 * 1024  # Common Crawl's older crawls cut bodies here, and did not always say so


def plan_warc(file: File, options: ReadOptions, originals: Originals) -> Iterator[Entry]:
    if is_splittable(file):
        yield from (_Stretch(file, options, originals, span) for span in stretches(file))
    else:
        yield from _Stretch(file, options, originals, None).read()


@dataclass(frozen=True, slots=True)
class _Stretch:
    file: File
    options: ReadOptions
    originals: Originals
    span: tuple[int, int] | None  # None for all of a file that can only be read from its start
    pages = SHARD_PAGES

    def read(self) -> Iterator[Page | Skipped]:
        start, end = self.span or (0, 0)
        while True:
            rest = self.file.part(start, end) if self.span else self.file
            place = f"{self.file.origin}, from byte {start}" if start else self.file.origin
            damage_at = yield from self._until_damage(replace(rest, origin=place))
            if damage_at is None or not self.span or (step := after_damage(rest, damage_at)) is None:
                return
            start += step

    def _until_damage(self, file: File) -> Generator[Page | Skipped, None, int | None]:
        """Returns how many unpacked bytes came before the damage, if there is any."""
        blank = self.options.blank_page(file, file.origin)
        is_reported, damage_at = False, None
        try:
            with file.open() as stream:
                records = Records(stream)
                for number, record in enumerate(records, 1):
                    blank = self._blank(record, f"{file.origin}, record {number}")
                    if item := self._item(blank, record, records):
                        yield item
                    with suppress(*READ_ERRORS):
                        records.finish(record)
                    is_reported = isinstance(item, Page) and bool(item.failure) and records.spoiled is record
                if records.damage:
                    damage_at = records.skip()
                    raise records.damage
        except READ_ERRORS as error:
            is_rest_lost = not self.span and not isinstance(error, EOFError)
            if is_rest_lost or not is_reported:
                failure = f"{blank.origin}: {explained(error)}" + ("; the rest is unread" if is_rest_lost else "")
                yield Page(b"", blank.fetched_at, time_source=blank.time_source, origin=blank.origin, failure=failure)
        return damage_at

    def _blank(self, record: Record, origin: str) -> Page:
        stated = None
        with suppress(ValueError):
            stated = parse_time(record.rec_headers.get_header("WARC-Date"))
        url = record.rec_headers.get_header("WARC-Target-URI")
        blank = self.options.blank_page(self.file, origin, url, stated)
        return replace(blank, status=status_of(record), content_type=content_type_of(record))

    def _item(self, page: Page, record: Record, records: Records) -> Page | Skipped | None:
        header = record.rec_headers.get_header
        if reason := header(SKIPPED_HEADER):
            return Skipped(page.origin, reason, page.url)
        if failure := header(FAILURE_HEADER):
            return replace(page, failure=failure)
        if record.rec_type not in _WITH_CONTENT:
            return None
        if record.rec_type == "revisit" and page.status == 304:
            page = replace(page, status=None)
        if reason := skip_reason(page) if is_web_url(page.url) else NOT_A_PAGE:
            return Skipped(page.origin, reason, page.url)
        if record.rec_type == "revisit":
            return self._revisited(page, record)
        return sorted_out(_with_body(page, record, records))

    def _revisited(self, page: Page, record: Record) -> Page | Skipped:
        if original := self.originals.find(record):
            status, content_type = page.status or original.status, page.content_type or original.content_type
            return sorted_out(replace(page, body=original.body, status=status, content_type=content_type))
        return page if (page.status or 0) >= 400 else Skipped(page.origin, NO_ORIGINAL, page.url)


def _with_body(page: Page, record: Record, records: Records) -> Page:
    header = record.rec_headers.get_header
    try:
        body = payload(record)
        records.finish(record)
    except READ_ERRORS as error:
        return replace(page, failure=f"the body is {explained(error)}")
    is_part = page.status == 206 or header("WARC-Segment-Number")
    is_cut = len(body) == _SILENT_CUT and b"</html>" not in body[-1024:].lower()
    if reason := header("WARC-Truncated") or ("length" if is_part or is_cut else None):
        return replace(page, failure=f"the crawler cut the body short ({reason})")
    return replace(page, body=body)
