"""What causes are read from: the pages of a few hosts and periods, one by one, and their blocks."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple, TypeVar

from duckdb import DuckDBPyConnection

from workbench.analysis.detection import Episode
from workbench.analysis.metrics import ACCESS_METRICS, FIELD_PREFIX, METRICS, MISSING_PRODUCTS, STATED_PRICE
from workbench.analysis.shapes import PathChange, Shape, across_host, changed_paths
from workbench.analysis.values import PAGE_LIMIT, SAMPLE_ORDER, sql_text, text_fields, text_of
from workbench.model.evidence import Block
from workbench.settings import Settings

T = TypeVar("T", bound=Hashable)

_TELLING = ("price", "offer", "product")

_FAILS = ", ".join(f"if({metric.condition}, '{name}', NULL)" for name, metric in METRICS.items())
# Naming the weeks spares DuckDB the files of all others.
_IN_WEEKS = "week IN getvariable('wanted_weeks')"
_CHOSEN = f"classified SEMI JOIN wanted USING (host, period) WHERE {_IN_WEEKS}"
_MAKERS = f"""
    SELECT host, week, list_sort(list(DISTINCT hash(read_by, read_with, extractor_version, settings_hash)))
    FROM stored.records WHERE {_IN_WEEKS} AND host IN (SELECT host FROM wanted) AND read_by <> ''
    GROUP BY ALL
"""


class SampledPage(NamedTuple):
    product: int
    page_key: str
    url: str | None
    final_url: str | None
    fetched_at: datetime
    role: str
    page_kind: str
    status: str
    status_reason: str | None
    http_status: int | None
    title: str | None
    price: str | None
    currency: str | None
    stated_price: str | None  # the markup's, also where the payable price took its place
    displayed_price: str | None
    null_reason: str | None
    markup_null_reason: str | None
    price_source: str | None
    structured_fields: list[str]
    warnings: list[dict[str, str]]
    failed_metrics: list[str]
    values: dict[str, str | None]  # of the watched fields
    shape: Shape

    @property
    def money(self) -> str:
        return f"{self.price} {self.currency or ''}".strip()

    def counts_for(self, metric: str) -> bool:
        return self.role == "product" or (metric in ACCESS_METRICS and self.role != "other")

    def fails(self, metric: str) -> bool:
        if metric.startswith(FIELD_PREFIX):
            return self.role == "product" and metric.removeprefix(FIELD_PREFIX) not in self.structured_fields
        return self.counts_for(metric) and metric in self.failed_metrics


@dataclass
class Change:
    """A host's pages in the last healthy period and in the last broken one."""

    episode: Episode
    before: list[SampledPage]
    after: list[SampledPage]
    invalid_since: str | None = None
    is_past: bool = False  # `after` is not of the period under review

    @cached_property
    def earlier(self) -> dict[int, SampledPage]:
        return {page.product: page for page in self.before}

    @cached_property
    def failing(self) -> list[SampledPage]:
        """Those that were fine before come first."""
        return sorted(filter(self._fails, self.after), key=lambda page: not self._was_fine(page))

    @cached_property
    def turned(self) -> list[SampledPage]:
        """The failing pages that tell of this incident, without those that always failed."""
        return list(filter(self._was_fine, self.failing)) or self.failing

    @cached_property
    def paths(self) -> list[PathChange]:
        """What changed on the pages that turned, as shares of all the host's pages."""
        were = [self.earlier[page.product] for page in self.turned if self._was_fine(page)]
        # On the same URLs even a minority's change means something, as where a shop has several templates.
        least = 0.2 if len(were) >= 10 else 0.5
        were = were or [page for page in self.before if not page.fails(self.episode.metric)]
        changes = changed_paths(_shapes(were), _shapes(self.turned), least)
        return across_host(changes, _shapes(self.before), _shapes(self.after))

    @cached_property
    def pairs(self) -> list[tuple[SampledPage, SampledPage]]:
        """The pages that turned and were fetched before, as they were and as they are."""
        return [(self.earlier[page.product], page) for page in self.turned if page.product in self.earlier]

    def gained(self, page: SampledPage) -> list[dict[str, str]]:
        """Its warnings that are new. One that it always had on another field must not hide them."""
        earlier = self.earlier.get(page.product)
        had = {(notice["code"], notice["field"]) for notice in earlier.warnings} if earlier else set()
        return [notice for notice in page.warnings if (notice["code"], notice["field"]) not in had]

    def _was_fine(self, page: SampledPage) -> bool:
        earlier = self.earlier.get(page.product)
        return (
            earlier is not None and earlier.counts_for(self.episode.metric) and not earlier.fails(self.episode.metric)
        )

    def _fails(self, page: SampledPage) -> bool:
        if self.episode.metric == MISSING_PRODUCTS:
            return page.role == "other" and (page.page_kind != "listing" or page.product not in self.earlier)
        return page.product in self.episode.products if self.episode.shift else page.fails(self.episode.metric)


def _shapes(pages: Iterable[SampledPage]) -> Counter[tuple[str, ...]]:
    return Counter(page.shape for page in pages if page.role == "product")


def most_common(values: Iterable[T]) -> T | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)


class Samples:
    """Reads the store once for all the hosts and periods wanted, and hands out one at a time."""

    def __init__(self, connection: DuckDBPyConnection, wanted: Iterable[tuple[str, str]], settings: Settings) -> None:
        self._connection = connection
        fields = ["currency", "availability", *text_fields(settings)]
        values = ", ".join(f"{sql_text(field)}: {text_of(field)}" for field in fields)
        _choose(connection, wanted)
        connection.execute(f"""
            CREATE TEMP TABLE sampled AS
            SELECT host, period, product, page_key, source_url, final_url, fetched_at, role, page_kind, status,
                status_reason, http_status, title, price, currency, {STATED_PRICE}, displayed_price, null_reason,
                markup_null_reason, field_sources['price'], structured_fields, warnings, list_distinct([{_FAILS}]),
                MAP {{{values}}}, shape_id
            FROM {_CHOSEN}
            QUALIFY row_number() OVER (PARTITION BY host, period ORDER BY {SAMPLE_ORDER}, url_key) <= {PAGE_LIMIT}
            ORDER BY host, period""")
        self._shapes = _shapes_by_id(connection, "SELECT shape_id FROM sampled")
        self._makers = {(host, week): makers for host, week, makers in connection.execute(_MAKERS).fetchall()}

    def pages(self, host: str, period: str) -> list[SampledPage]:
        query = "SELECT * EXCLUDE (host, period) FROM sampled WHERE host = ? AND period = ? ORDER BY source_url"
        rows = self._connection.execute(query, [host, period]).fetchall()
        return [SampledPage._make([*row[:-1], self._shapes[row[-1]]]) for row in rows]

    def were_read_alike(self, host: str, one: str, other: str) -> bool:
        """False where restating could not bring two periods' records under one version and one set of settings."""
        makers = [self._makers.get((host, period.partition(" ")[0])) for period in (one, other)]
        return None in makers or makers[0] == makers[1]


class ShapeCounts(NamedTuple):
    all_pages: Counter[Shape]
    same_urls: Counter[Shape]  # of the products that the host's other period has too


def shape_counts(
    connection: DuckDBPyConnection, wanted: Iterable[tuple[str, str]]
) -> Mapping[tuple[str, str], ShapeCounts]:
    """Product pages per shape, for two periods of each host."""
    _choose(connection, wanted)
    connection.execute(f"""
        CREATE TEMP TABLE shape_pages AS
        SELECT host, period, shape_id, count(*) AS pages, count(*) FILTER (periods > 1) AS same
        FROM (SELECT host, period, shape_id, count(*) OVER (PARTITION BY product) AS periods
            FROM {_CHOSEN} AND role = 'product')
        GROUP BY ALL""")
    shapes = _shapes_by_id(connection, "SELECT shape_id FROM shape_pages")
    counts: dict[tuple[str, str], ShapeCounts] = defaultdict(lambda: ShapeCounts(Counter(), Counter()))
    for host, period, shape_id, pages, same in connection.execute("FROM shape_pages").fetchall():
        counts[host, period].all_pages[shapes[shape_id]] += pages
        if same:
            counts[host, period].same_urls[shapes[shape_id]] += same
    return counts


def _choose(connection: DuckDBPyConnection, wanted: Iterable[tuple[str, str]]) -> None:
    """Point `_CHOSEN` at some hosts' periods."""
    pairs = [{"host": host, "period": period} for host, period in sorted(set(wanted))]
    table = "CREATE OR REPLACE TEMP TABLE wanted AS SELECT unnest(?::STRUCT(host TEXT, period TEXT)[], max_depth := 2)"
    connection.execute(table, [pairs])
    connection.execute("SET VARIABLE wanted_weeks = ?::TEXT[]", [sorted({pair["period"][:8] for pair in pairs})])


def _shapes_by_id(connection: DuckDBPyConnection, ids: str) -> dict[object, Shape]:
    query = (
        f"SELECT shape_id, any_value(shape) FROM stored.pages WHERE {_IN_WEEKS} AND shape_id IN ({ids}) GROUP BY ALL"
    )
    return {shape_id: tuple(shape) for shape_id, shape in connection.execute(query).fetchall()}


class Example(NamedTuple):
    """A block is None where the page had none like it, or it has expired."""

    url: str | None
    before: Block | None
    after: Block | None
    before_is_kept: bool  # False for a page that was not fetched then, or whose blocks have expired
    after_is_kept: bool


def examples_of(
    connection: DuckDBPyConnection, pairs: Sequence[tuple[SampledPage | None, SampledPage] | None]
) -> list[Example | None]:
    """For each page, given before and after, its block that differs."""
    keys = [page.page_key for pair in pairs for page in pair or () if page]
    query = """SELECT page_key, syntax, number, line, text, error FROM blocks
        WHERE page_key IN (SELECT unnest($keys::VARCHAR[])) ORDER BY page_key, syntax, number"""
    blocks = defaultdict(list)
    for key, *block in connection.execute(query, {"keys": keys}).fetchall():
        blocks[key].append(Block(*block))

    def example(earlier: SampledPage | None, page: SampledPage) -> Example | None:
        old, new = blocks[earlier.page_key] if earlier else [], blocks[page.page_key]
        before, after = _differing(old, new)
        before_is_kept = earlier is not None and bool(old or not earlier.shape)
        return (
            Example(page.url, before, after, before_is_kept, bool(new or not page.shape)) if before or after else None
        )

    return [example(*pair) if pair else None for pair in pairs]


def _interest(block: Block) -> tuple[bool, int, bool, int]:
    text = block.text.lower()
    return bool(block.error), sum(word in text for word in _TELLING), block.syntax != "opengraph", len(text)


def _differing(old: list[Block], new: list[Block]) -> tuple[Block | None, Block | None]:
    old_texts, new_texts = {block.text for block in old}, {block.text for block in new}
    gone = [block for block in old if block.text not in new_texts]
    come = [block for block in new if block.text not in old_texts]
    if not gone and not come:
        same = max(new, key=_interest, default=None)
        return same, same
    before = max(gone, key=_interest, default=None)
    if before is None or any(block.error for block in come):
        return before, max(come, key=_interest, default=None)
    return before, max(
        come, key=lambda block: SequenceMatcher(None, before.text, block.text).quick_ratio(), default=None
    )
