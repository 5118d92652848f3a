"""One host in depth: its review, its markup shapes over time, its prices and its defects."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from workbench.analysis.overview import Overview, overview_of
from workbench.analysis.review import reviewing
from workbench.analysis.shapes import Shape, changed_paths, path_name
from workbench.model.urls import named_host
from workbench.model.warnings import MEANINGS
from workbench.settings import Settings
from workbench.store import Store
from workbench.wording import listed, sentence

NAMED_SHAPES = "ABCDEF"
NAMED_PATHS = 4
OTHER_SHAPES = "others"

_SHAPES = """
    SELECT week, any_value(shape), count(*), min(source_url) FROM classified
    WHERE role = 'product' AND week >= $first GROUP BY week, shape_id ORDER BY week, shape_id
"""

# A tenth of a power of ten per bin, so that prices which are a hundred times too high stand apart.
_PRICES = """
    WITH priced AS (
        SELECT currency, price::DOUBLE AS amount, floor(10 * log10(amount) + 1e-9) AS bin FROM classified
        WHERE role = 'product' AND week >= $since AND price_minor > 0)
"""
_PRICE_BINS = f"""{_PRICES}
    SELECT currency, pow(10, bin / 10) AS low, pow(10, (bin + 1) / 10) AS high, count(*) AS pages
    FROM priced GROUP BY currency, bin ORDER BY ALL"""
_PRICE_RANGES = f"""{_PRICES}
    SELECT currency, count(*) AS pages,
        min(amount) AS lowest, quantile_disc(amount, 0.5) AS median, max(amount) AS highest
    FROM priced GROUP BY currency ORDER BY pages DESC, currency"""

# A price that is missing for a reason with a warning of its own is not listed twice, and an amount from the
# visible page that lacks a currency code is no defect of the markup. Where the settings prefer the page, a
# record has no warning, but the markup is as wrong as before.
_DEFECTS = """
    WITH product AS (FROM classified WHERE role = 'product' AND week >= $since), defects AS (
        SELECT * EXCLUDE (markup_null_reason) FROM (
            SELECT url_key, source_url, markup_null_reason, unnest(warnings, recursive := true) FROM product)
        WHERE code <> 'missing_currency' OR markup_null_reason = 'missing_currency'
        UNION ALL SELECT url_key, source_url, markup_null_reason, 'price', NULL FROM product
        WHERE $sells_products
            AND markup_null_reason IN ('no_markup', 'not_stated', 'restricted_price', 'ambiguous_subject')
        UNION ALL SELECT url_key, source_url, 'price_mismatch', 'price',
            format('the markup says {} but the page shows {}; likely a stale price', markup_price, price)
        FROM product WHERE markup_price::DOUBLE <> price::DOUBLE AND field_sources['price'] IN ('visible', 'selector')
            AND NOT list_contains(warning_codes, 'price_mismatch'))
    SELECT code, count(DISTINCT url_key) AS pages,
        first(source_url ORDER BY url_key, message) AS url, first(message ORDER BY url_key, message) AS message
    FROM defects GROUP BY code ORDER BY pages DESC, code
"""


@dataclass(frozen=True)
class HostProfile:
    host: str
    report: Overview
    shape_weeks: pd.DataFrame = field(repr=False)  # pages per week and shape
    shapes: pd.DataFrame = field(repr=False)  # the commonest, each told by how it differs from a commoner one
    price_bins: pd.DataFrame = field(repr=False)
    price_ranges: pd.DataFrame = field(repr=False)
    defects: pd.DataFrame = field(repr=False)  # a row per warning code or reason for a missing price, with an example


def profile_host(store: Store, settings: Settings, host: str = "", week: str | None = None) -> HostProfile:
    """With no host, the one with the most pages. With no week, its latest, unless it has fallen silent since."""
    if not host:
        largest = store.query("SELECT host FROM pages GROUP BY host ORDER BY count(*) DESC, host LIMIT 1")
        host = next(iter(largest["host"]), "")
    host = named_host(host)
    with reviewing(store, settings, week, [host]) as found:
        report, connection = overview_of(found), found.connection
        covered = {"since": report.since}
        shapes = connection.execute(_SHAPES, {"first": min(report.since, report.review.weeks[0])}).fetchall()
        defects = connection.execute(_DEFECTS, covered | {"sells_products": settings.site(host).sells_products}).df()
        return HostProfile(
            host,
            report,
            *_named_shapes([(week, tuple(shape), pages, url) for week, shape, pages, url in shapes]),
            price_bins=connection.execute(_PRICE_BINS, covered).df(),
            price_ranges=connection.execute(_PRICE_RANGES, covered).df(),
            defects=defects.assign(meaning=defects["code"].map(MEANINGS)),
        )


def _named_shapes(rows: list[tuple[str, Shape, int, str]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Shapes are ranked by their largest share of any week, so that this week's newcomer gets a name."""
    week_pages: Counter[str] = Counter()
    for week, _, pages, _ in rows:
        week_pages[week] += pages
    peaks: dict[Shape, float] = {}
    totals: Counter[Shape] = Counter()
    for week, shape, pages, _ in rows:
        peaks[shape] = max(peaks.get(shape, 0), pages / week_pages[week])
        totals[shape] += pages
    named = sorted(
        sorted(peaks, key=lambda shape: -peaks[shape])[: len(NAMED_SHAPES)], key=lambda shape: -totals[shape]
    )
    names = dict(zip(named, NAMED_SHAPES, strict=False))
    weekly = pd.DataFrame(
        [(week, names.get(shape, OTHER_SHAPES), pages) for week, shape, pages, _ in rows],
        columns=["week", "shape", "pages"],
    )
    described = []
    for shape, name in names.items():
        seen = [(week, url) for week, other, _, url in rows if other == shape]
        described.append(
            (
                name,
                _description(shape, {other: names[other] for other in named[: named.index(shape)]}),
                totals[shape],
                seen[0][0],
                *seen[-1],
            )
        )
    columns = ["shape", "description", "pages", "first_week", "last_week", "example"]
    return weekly.groupby(["week", "shape"], as_index=False).sum(), pd.DataFrame(described, columns=columns)


def _description(shape: Shape, commoner: dict[Shape, str]) -> str:
    if not shape:
        return "No markup."
    nearest = min(commoner, key=lambda other: len(set(other) ^ set(shape)), default=())
    changes = changed_paths({nearest: 1}, {shape: 1}, least=1)
    if not nearest or any(change.is_block and change.is_loss for change in changes):
        blocks = changed_paths({(): 1}, {shape: 1}, least=1)
        return sentence(listed([path_name(block.path) for block in blocks], NAMED_PATHS))
    gained = [path_name(change.path) for change in changes if not change.is_loss]
    lost = [path_name(change.path) for change in changes if change.is_loss]
    differences = [
        f"{word} {listed(names, NAMED_PATHS)}" for word, names in (("without", lost), ("with", gained)) if names
    ]
    return f"Like {commoner[nearest]}, but {', and '.join(differences) or 'with other members'}."
