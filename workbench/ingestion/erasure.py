"""Erasing a host or a URL from all that a workspace keeps."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import pyarrow.compute as pc

from workbench.errors import UsageError
from workbench.extraction.shopify import shopify_key
from workbench.fetch.archive import erase_from_archives
from workbench.ingestion.context import update_context
from workbench.ingestion.llm import forget_answers
from workbench.ingestion.rows import remove_pages
from workbench.model import folders
from workbench.model.folders import ARCHIVES, SETTINGS_FILE, STORE
from workbench.model.product_urls import is_json_path
from workbench.model.url_secrets import without_secrets, without_secrets_in
from workbench.model.urls import UNKNOWN_HOST, bare_url, host_of, normalise_url
from workbench.settings import load_settings
from workbench.store import Store
from workbench.store.acknowledgements import read_acknowledgements, remove_acknowledgements
from workbench.store.manifest import read_manifest
from workbench.store.transaction import transaction
from workbench.store.views import database, rows_of
from workbench.wording import Summary, counted


@dataclass(frozen=True, repr=False)
class ErasureSummary(Summary):
    target: str
    pages: int
    archived: int  # fetches in the archives
    answers: int  # of the language model
    reports: list[Path]  # files that still mention the target
    acknowledgements: int = 0

    def lines(self) -> Iterator[str]:
        hint = " A URL names one page; for a whole site, give its host alone."
        if self.pages or self.archived or self.answers:
            archived, answers = counted(self.archived, "archived download"), counted(self.answers, "cached answer")
            yield f"Erased {self.target}: {counted(self.pages, 'stored page')}, {archived} and {answers}."
            yield from [hint.strip()] if re.fullmatch(r"\w+://[^/?]+/?", self.target) else ()
        else:
            yield f"Nothing is stored for {self.target}.{hint if '/' in self.target else ''}"
        if self.acknowledgements:
            yield f"Removed {counted(self.acknowledgements, 'acknowledged alert')} from {folders.ACKNOWLEDGED_FILE}."
        if self.reports:
            yield "These files still mention it. Edit or delete them, or make them again:"
            yield from (f"  {path}" for path in self.reports)


def forget(target: str, workspace_folder: Path) -> ErasureSummary:
    target = target.strip()
    named, store = _Target.named(target), Store(workspace_folder / STORE)
    if not (workspace_folder / SETTINGS_FILE).exists():
        read_manifest(store.path)  # in the wrong folder, "nothing is stored" would be false comfort
    acknowledged = sum(not named.url and one.host == named.host for one in read_acknowledgements(workspace_folder))
    # First, since it refuses while a fetch is running.
    archived = erase_from_archives(workspace_folder / ARCHIVES, named.matches)
    pages, urls = _erase_pages(store, named) if store.exists() else (0, set())
    answers = sum(
        forget_answers(workspace_folder, one) for one in ({named.url, *urls} if named.url else {named.host, *urls})
    )
    if acknowledged:
        remove_acknowledgements(workspace_folder, named.host)
    mentions = _mentions(workspace_folder, named, urls)
    return ErasureSummary(without_secrets(target), pages, archived, answers, mentions, acknowledged)


def forget_gated(store: Store, archives: list[Path]) -> None:
    """A gated page keeps no content, but only the ingest of an archive shows which pages are gated."""
    sql = "SELECT origin, url_key FROM pages WHERE status = 'gated' AND starts_with(origin, $folder)"
    with store.connect() as connection:
        gated = list(rows_of(connection, sql, {"folder": without_secrets_in(str(archives[0].parent))}))
    for archive in archives:
        if urls := {url for origin, url in gated if origin.startswith(without_secrets_in(str(archive)))}:
            erase_from_archives(archive.parent, partial(_is_among, urls), only=[archive])


@dataclass(frozen=True)
class _Target:
    host: str
    url: str | None
    written: str

    @classmethod
    def named(cls, text: str) -> "_Target":
        url = text if "://" in text else f"https://{text}"
        if host_of(url) == UNKNOWN_HOST != text or re.search(r"[\s*]", host_of(url)):
            raise UsageError(f"{without_secrets(text)!r} is neither a host nor a URL")
        return cls(host_of(url), url if re.search(r"/.|\?", text) else None, text.rstrip("/"))

    def matches(self, url: str, is_response: bool = False) -> bool:
        if self.url is None:
            return host_of(url) == self.host
        is_response = is_response or is_json_path(url.partition("?")[0])
        same_product = is_response and shopify_key(url) is not None and shopify_key(url) == shopify_key(self.url)
        return same_product or bare_url(url) == bare_url(self.url)


def _is_among(url_keys: set[str], url: str) -> bool:
    return normalise_url(url) in url_keys


def _erase_pages(store: Store, target: _Target) -> tuple[int, set[str]]:
    """Returns how many went, and the URLs that were asked for, unless the target is their host."""
    settings = load_settings(store.path.parent)
    erased, urls, touched = 0, set(), set()
    with transaction(store.path) as change, database() as connection:
        weeks = change.weeks()
        for week in weeks:
            keys = []
            columns = ["page_key", "host", "source_url", "final_url", "is_shopify_response"]
            for rows in change.read(change.select("records", week), columns):
                possible = rows.filter((pc.field("host") == target.host) | pc.field("final_url").is_valid())
                for key, host, url, final, is_response in zip(*possible.to_pydict().values(), strict=True):
                    if any(target.matches(each, is_response) for each in (url or "", final or url or "")):
                        keys.append(key)
                        touched.add((week, host))
                        urls |= {url} if target.url or host != target.host else set()
            if keys:
                remove_pages(change, keys, [week])
                erased += len(keys)
        update_context(change, connection, settings, touched, weeks)
    return erased, urls


def _mentions(workspace_folder: Path, target: _Target, urls: set[str]) -> list[Path]:
    if target.url:
        places = {re.sub(r"^\w+://(www\.)?|/$", "", url) for url in (target.url, bare_url(target.url), *urls)}
        spellings = {form for place in places for form in (place, html.escape(place), unquote(place))}
    else:
        spellings = {target.host, target.written}
    choices = b"|".join(re.escape(spelling.encode(errors="replace")) for spelling in spellings)
    # In a notebook's JSON, a name can follow an escaped line break.
    mention = re.compile(rb"(?:(?<![\w-])|(?<=\\n))(?:%s)(?![\w-])" % choices, re.IGNORECASE)
    files = [workspace_folder / name for name in (folders.ACKNOWLEDGED_FILE, folders.DECISIONS_FILE)]
    for name in (folders.REPORTS, folders.NOTEBOOKS, folders.FIXTURES):
        files += (workspace_folder / name).rglob("*")
    return sorted(path for path in files if path.is_file() and mention.search(path.read_bytes()))
