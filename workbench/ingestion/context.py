"""What pages contribute to each other: Shopify's responses, and selectors learned from pages that have markup.

After pages come or go, the records whose context has changed are redone. The context is a function of what the store
holds, so neither batching nor order can change a record."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from msgspec import structs

from workbench.ingestion.extract import Response, companion, within_window
from workbench.ingestion.rows import RowWriter, selectors_digest
from workbench.model.urls import UNKNOWN_HOST, host_of
from workbench.model.weeks import weeks_between
from workbench.settings import Settings
from workbench.store.manifest import File
from workbench.store.schema import Links, arrow_schema, as_table, digest
from workbench.store.snapshot import Snapshot, text_array
from workbench.store.transaction import Transaction
from workbench.store.views import attach, attach_week, rows_of

_SUPERSEDED = r"""
    SELECT page_key FROM week_pages
    WHERE NOT paired AND url_key IN (SELECT url_key FROM week_pages GROUP BY ALL HAVING count(*) > 1)
    QUALIFY row_number() OVER (
        PARTITION BY url_key ORDER BY fetched_at DESC, status = 'failed',
            try_cast(regexp_extract(origin, ', (?:line|entry|row) (\d+)$', 1) AS BIGINT) DESC, page_key
    ) > 1
"""


_PRODUCTS = """
    SELECT shopify_key, page_key, week, fetched_at, is_shopify_response, read_by, companions, paired
    FROM nearby_pages
    WHERE shopify_key IN (
        SELECT shopify_key FROM nearby_pages
        WHERE (is_shopify_response OR companions <> '') AND host IN (SELECT unnest($hosts))
    )
    ORDER BY shopify_key
"""
_WANTING = """
    SELECT page_key FROM week_pages JOIN (SELECT unnest($hosts) AS host, unnest($digests) AS due) USING (host)
    WHERE wants_selector AND learned <> due
"""

_PROOF_URLS = 3
_AGREEMENT = 0.9  # of a week's pages; on a few, the markup itself is wrong
CANDIDATES = 8  # kept for a host and field
_FADING = 0.25  # what earlier weeks weigh against a new one

_TALLIES = f"""
    WITH pages AS (
        SELECT host, (md5_number(url_key) >> 64)::UBIGINT AS url, lessons FROM week_pages
        WHERE host IN (SELECT unnest($hosts)) AND host <> '{UNKNOWN_HOST}' AND NOT paired
    ), by_url AS (
        SELECT host, field, selector, url, bool_and(agrees) AS agrees
        FROM (SELECT host, url, unnest(lessons, recursive := true) FROM pages) GROUP BY ALL
    )
    SELECT host, field, selector, count(*) FILTER (agrees), count(*) FILTER (NOT agrees),
        coalesce(min(url, {_PROOF_URLS}) FILTER (agrees), [])::VARCHAR[]
    FROM by_url GROUP BY ALL ORDER BY host, field
"""


def update_context(
    change: Transaction,
    connection: DuckDBPyConnection,
    settings: Settings,
    touched: Iterable[tuple[str, str]],
    weeks_before: Collection[str],
) -> None:
    """`touched` holds each week and host that has gained or lost pages since the store had `weeks_before`."""
    hosts_in: dict[str, set[str]] = defaultdict(set)
    for week, host in touched:
        hosts_in[week].add(host)
    weeks = change.weeks()
    relearned: set[str] = set()
    for week in sorted({*weeks, *hosts_in}):
        if week not in weeks:
            change.drop(change.select("selectors", week) + change.select("superseded", week))
            relearned |= hosts_in[week]
            continue
        hosts = relearned.union(*(hosts_in[near] for near in _around(week, hosts_in)))
        redone = bool(hosts) and _redo_week(change, connection, settings, week, hosts)
        if redone or week in hosts_in:
            mark_superseded(change, connection, week)
        if redone or week in hosts_in or relearned:
            attach_week(connection, change, week)
            relearned = _learn(change, connection, week, hosts, is_new=week not in weeks_before)


def mark_superseded(change: Transaction, connection: DuckDBPyConnection, week: str) -> None:
    """A URL counts once a week. The fetches that do not are listed when a week changes, not in every query."""
    change.drop(change.select("superseded", week))
    attach_week(connection, change, week)
    batches = connection.sql(_SUPERSEDED).to_arrow_reader(65536)
    parts = (pa.table(batch).cast(arrow_schema("superseded")) for batch in batches)
    change.add(change.staging.write("superseded", week, parts))


def _around(week: str, among: Iterable[str]) -> list[str]:
    """A page and its response can lie on either side of Sunday midnight."""
    return [other for other in among if abs(weeks_between(week, other)) <= 1]


def _redo_week(
    change: Transaction, connection: DuckDBPyConnection, settings: Settings, week: str, hosts: set[str]
) -> bool:
    selectors = LearnedSelectors(change)
    pairs = _Pairs(change, connection, week, hosts)
    attach_week(connection, change, week)
    digests = [selectors_digest(selectors.in_force(host, week), settings.site(host)) for host in hosts]
    wanting = rows_of(connection, _WANTING, {"hosts": list(hosts), "digests": digests})
    if not (keys := pairs.outdated | {key for (key,) in wanting}):
        return False
    staged = []
    done: list[str] = []
    for pages in change.pages_in_chunks(keys, week):
        responses = change.pages({key for page in pages for key in pairs.responses.get(page, ())}, *pairs.weeks)
        rows = RowWriter(settings)
        for key, page in pages.items():
            reading = companion(responses[response].evidence for response in pairs.responses.get(key, ()))
            rows.add_records(page, selectors.in_force(host_of(page.evidence.url), week), reading, pairs.links.get(key))
        staged += rows.write(change.staging)
        done += pages
    change.remove(change.select("records", week), "page_key", done)
    change.add(staged)
    return True


class _Pairs:
    """How the Shopify pages and responses of one week belong together."""

    def __init__(self, change: Transaction, connection: DuckDBPyConnection, week: str, hosts: set[str]) -> None:
        self.links: dict[str, Links] = {}
        self.responses: dict[str, list[str]] = {}  # of each page, nearest first
        self.outdated: set[str] = set()
        self.weeks = _around(week, change.weeks())
        attach(connection, "nearby_pages", change, "records", change.select("records", *self.weeks))
        for _, rows in groupby(rows_of(connection, _PRODUCTS, {"hosts": list(hosts)}), itemgetter(0)):
            self._pair([_Fetch(*row[1:]) for row in rows], week)

    def _pair(self, fetches: list["_Fetch"], week: str) -> None:
        responses = {Response(one.fetched_at, one.page_key): one.read_by for one in fetches if one.is_response}
        pages = (one for one in fetches if not one.is_response)
        near = {page.page_key: within_window(page.fetched_at, responses) for page in pages}
        taken = {response.page_key for own in near.values() for response in own}
        for fetch in (one for one in fetches if one.week == week):
            own = near.get(fetch.page_key, [])
            companions = digest([(response, responses[response]) for response in own]) if own else ""
            links = Links(companions=companions, paired=fetch.page_key in taken)
            self.links[fetch.page_key] = links
            self.responses[fetch.page_key] = [response.page_key for response in own]
            if (links.companions, links.paired) != (fetch.companions, fetch.paired):
                self.outdated.add(fetch.page_key)


class _Fetch(NamedTuple):
    page_key: str
    week: str
    fetched_at: datetime
    is_response: bool
    read_by: str
    companions: str
    paired: bool


class LearnedSelectors:
    """The selectors in force, by host and week.

    Each week's file holds all that is known at its end, so a page needs only the file of the week before, and
    a selector lasts through any number of weeks without markup."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._weeks = snapshot.weeks()
        self._chosen: dict[str, dict[str, dict[str, str]]] = {}

    def in_force(self, host: str, week: str) -> dict[str, str]:
        previous = _week_before(self._weeks, week)
        if previous not in self._chosen:
            self._chosen[previous] = defaultdict(dict)
            for rows in self._snapshot.read(self._snapshot.select("selectors", previous)):
                for row in rows.filter(rows["chosen"]).select(["host", "field", "selector"]).to_pylist():
                    self._chosen[previous][row["host"]][row["field"]] = row["selector"]
        return self._chosen[previous].get(host, {})


class Tally(NamedTuple):
    """How a selector did in one week, in distinct URLs."""

    host: str
    field: str
    selector: str
    agreed: int
    disagreed: int
    urls: list[str]


class Candidate(msgspec.Struct, frozen=True, order=True):
    host: str
    field: str
    selector: str
    last_agreed: str = ""
    urls: tuple[str, ...] = ()  # digests of as many as make a proof
    pages: int = 0
    score: float = 0.0
    chosen: bool = False


def _learn(
    change: Transaction, connection: DuckDBPyConnection, week: str, hosts: Collection[str], is_new: bool
) -> set[str]:
    """Redo what some hosts know at the end of the week in `week_pages`. Returns those for which that changed."""
    earlier = change.select("selectors", _week_before(change.weeks(), week))
    standing = change.select("selectors", week)
    names = text_array(hosts)

    def candidates(files: list[File]) -> list[Candidate]:
        found = change.find(files, "host", names)
        return [msgspec.convert(row, Candidate) for rows in found for row in rows.to_pylist()]

    base = earlier if is_new else standing
    tallies = (Tally(*row) for row in rows_of(connection, _TALLIES, {"hosts": list(hosts)}))
    known = sorted(advance(candidates(earlier), tallies, week))
    changed = {candidate.host for candidate in set(known).symmetric_difference(candidates(base))}
    if changed or is_new:
        others = [rows.filter(pc.invert(pc.is_in(rows["host"], names))) for rows in change.read(base)]
        change.drop(standing)
        change.add(
            change.staging.write("selectors", week, [*others, as_table("selectors", msgspec.to_builtins(known))])
        )
    return set(hosts) if is_new else changed


def advance(known: Iterable[Candidate], tallies: Iterable[Tally], week: str) -> Iterator[Candidate]:
    """The candidates after one more week, whose tallies come grouped. A field with no lessons keeps what it had."""
    waiting: dict[tuple[str, str], list[Candidate]] = defaultdict(list)
    for candidate in known:
        waiting[candidate.host, candidate.field].append(candidate)
    for key, group in groupby(tallies, lambda tally: (tally.host, tally.field)):
        yield from _ranked(_tried(waiting.pop(key, []), group, week))
    for untried in waiting.values():
        yield from untried


def _week_before(weeks: list[str], week: str) -> str:
    position = bisect_left(weeks, week)
    return weeks[position - 1] if position else ""


def _tried(known: list[Candidate], tallies: Iterable[Tally], week: str) -> Iterable[Candidate]:
    kept = {candidate.selector: structs.replace(candidate, score=candidate.score * _FADING) for candidate in known}
    for tally in tallies:
        old = kept.pop(tally.selector, Candidate(tally.host, tally.field, tally.selector))
        if tally.agreed >= _AGREEMENT * (tally.agreed + tally.disagreed):
            urls = tuple(sorted({*old.urls, *tally.urls})[:_PROOF_URLS])
            kept[tally.selector] = structs.replace(
                old, last_agreed=week, urls=urls, pages=old.pages + tally.agreed, score=old.score + tally.agreed
            )
    return kept.values()


def _ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The one that holds on most pages comes first, then the shortest, which has the least to break."""
    best = sorted(candidates, key=lambda one: (-one.score, len(one.selector), one.selector))[:CANDIDATES]
    chosen = next((one for one in best if len(one.urls) >= _PROOF_URLS), None)
    return [structs.replace(one, chosen=one is chosen) for one in best]
