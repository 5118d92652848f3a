"""What the user asked to fetch, sorted into one job for each host."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from workbench.corpus import tables
from workbench.corpus.columns import find_columns
from workbench.corpus.files import File
from workbench.corpus.formats import format_of, refuse_workbook
from workbench.corpus.readers import web_address
from workbench.corpus.streams import CHUNK_BYTES, READ_ERRORS, explained
from workbench.errors import SourceError, UsageError
from workbench.fetch.client import parse_url, server_of
from workbench.fetch.network import Declined
from workbench.fetch.sitemaps import SITEMAP_BYTES, read_sitemap
from workbench.model.folders import SETTINGS_FILE
from workbench.model.url_secrets import without_secrets
from workbench.model.urls import host_of, is_web_url, normalise_url
from workbench.settings import Settings, Site

_SITEMAP_PATH = re.compile(
    r"\.(xml|rss|atom)(\.gz)?$|sitemap[^/]*\.(txt|gz|php|as[hp]x)$|/sitemaps?([-_]?index)?/?$", re.IGNORECASE
)
_FILE_NAME = re.compile(r"[^/]*\.(txt|csv|tsv|jsonl?|xml|gz|list|html?|xlsx?|ods)", re.IGNORECASE)
_URL_START = re.compile(r"\w+:/|[\w.-]+\.\w{2,}(/|:\d|$)")


@dataclass
class HostJob:
    """The targets on one host."""

    site: Site
    pages: dict[str, httpx.URL] = field(default_factory=dict)  # by normalised URL
    sitemaps: list[httpx.URL] = field(default_factory=list)
    homes: list[httpx.URL] = field(default_factory=list)  # whose sitemaps are still to be found

    def add(self, url: httpx.URL) -> None:
        if url.raw_path in {b"/", b"/robots.txt"}:
            self.homes.append(url.join("/"))
        elif _SITEMAP_PATH.search(url.path):
            self.sitemaps.append(url)
        else:
            self.pages.setdefault(normalise_url(str(url)), url)


def plan_jobs(targets: Iterable[str | Path], settings: Settings) -> list[HostJob]:
    jobs: dict[str, HostJob] = {}
    named = [(url, settings.site(host_of(str(url)))) for target in targets for url in _urls(target)]
    for url, site in named or _configured(settings):
        jobs.setdefault(server_of(url), HostJob(site)).add(url)
    if not jobs:
        raise UsageError(
            f'nothing to fetch: give URLs or a list of them, or add a [sites."shop.example"] table to {SETTINGS_FILE}'
        )
    return list(jobs.values())


def _configured(settings: Settings) -> Iterator[tuple[httpx.URL, Site]]:
    for host in settings.sites:
        site = settings.site(host)
        for text in site.start_urls or [f"https://{host}/"]:
            yield _checked(text, f'{SETTINGS_FILE}: sites."{host}".start_urls'), site


def _checked(text: str, place: str) -> httpx.URL:
    try:
        text.encode()
        if re.search(r"\s+https?://|[,;]https?://", text.partition("?")[0]):
            raise ValueError("more than one URL; put each on a line of its own")
        return parse_url(web_address(text))
    except UnicodeError:
        raise SourceError(f"{place}: text that is not UTF-8; save the file as UTF-8") from None
    except Declined:
        raise SourceError(f"{place}: {without_secrets(text)[:80]!r} is not a valid URL") from None
    except ValueError as error:
        raise SourceError(f"{place}: {error}") from None


def _urls(target: str | Path) -> list[httpx.URL]:
    text = os.path.expanduser(target)  # noqa: PTH111 (pathlib would fold a URL's slashes)
    # A folder is never a list, and one of saved pages is often named after its shop.
    if not os.path.isfile(text) and isinstance(target, str) and not _FILE_NAME.fullmatch(text):  # noqa: PTH113
        try:
            return [_checked(text, "fetch")]
        except SourceError:
            if "://" in text:
                raise UsageError(f"{without_secrets(text)[:80]!r} is not an http or https URL") from None
    try:
        # Every line is checked before the first request, so that a bad one costs the shops nothing.
        urls = [_checked(url, place) for place, url in _listed(File.at(text))]
    except READ_ERRORS as error:
        raise SourceError(f"{text}: {explained(error)}") from None
    if not urls:
        raise SourceError(f"{text}: no URLs in it")
    return urls


def _listed(file: File) -> Iterator[tuple[str, str]]:
    refuse_workbook(file)
    kind = format_of(file, {})
    if file.suffix in {".xml", ".rss", ".atom"}:
        yield from ((file.origin, url) for url in read_sitemap(file.read(SITEMAP_BYTES)).urls)
    elif kind == "json lines" or file.suffix == ".json":
        yield from _url_column(tables.json_lines(file) if kind == "json lines" else tables.json_items(file))
    elif kind not in {"csv", "other text"}:
        raise SourceError(f"{file.origin}: not a list of URLs; saved pages go to `workbench ingest`")
    elif _is_header(tables.csv_header(file, _is_header)[2]):
        yield from _url_column(tables.csv_rows(file, _is_header))
    else:
        yield from _bare_lines(file)


def _is_header(names: Iterable[str]) -> bool:
    """A single column is read as bare lines, since its URLs may hold commas that nobody quoted."""
    names = [name for name in names if name.strip()]
    return len(names) > 1 and "url" in find_columns(names, {}) and not any("://" in name for name in names)


def _url_column(rows: Iterable[tables.Row]) -> Iterator[tuple[str, str]]:
    for row in rows:
        name = find_columns(row.values, {}).get("url")
        if row.fault or not name:
            raise SourceError(f"{row.place}: {row.fault or 'no `url`'}")
        if row.values[name]:
            yield row.place, str(row.values[name])


def _bare_lines(file: File) -> Iterator[tuple[str, str]]:
    # Where the first URL stands among other cells, the file is a table with no header. Else commas are in the URLs.
    is_table = None
    with tables.text_lines(file) as lines:
        for number, line in enumerate(lines, 1):
            text = re.sub(r"(^|\s)#.*", "", line).strip("\ufeff\x1a\xa0\u200b,; \t\r\n")
            cells = [cell.strip() for cell in tables.split_line(text[:CHUNK_BYTES])[1]]
            urls = [cell for cell in cells if is_web_url(cell)]
            if is_table is None and (urls or _URL_START.match(text)):
                is_table = len(cells) > 1 and (file.suffix == ".csv" or "\t" in text or not _URL_START.match(text))
            # Whatever stands above the first URL is a title or a column's name.
            if text and is_table is not None:
                yield (
                    f"{file.origin}, line {number}",
                    urls[0] if len(urls) == 1 and (is_table or text[0] == '"') else text,
                )
