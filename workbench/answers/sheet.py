"""An audit's sheet: a sample of prices, stratified by trust, and the answers that come back in it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from workbench.answers.prices import Price
from workbench.corpus.columns import plain_name
from workbench.corpus.files import File
from workbench.corpus.formats import refuse_workbook
from workbench.corpus.streams import READ_ERRORS, explained
from workbench.corpus.tables import Row, csv_header, csv_rows
from workbench.errors import SourceError, UsageError
from workbench.model.codes import PriceTrust
from workbench.output import replacing, write_csv
from workbench.store import Store
from workbench.wording import Summary, counted, listed

LEVELS: tuple[str, ...] = get_args(PriceTrust)
_NEEDED = ("true_price", "currency", "price_trust", "level_size", "page_key")
_COLUMNS = ("source_url", "fetched_at", "title", "price", *_NEEDED)

_PRICED = """
    SELECT page_key, url_key, host, price_trust FROM latest
    SEMI JOIN (SELECT host, max(week) AS week FROM latest GROUP BY host) USING (host, week)
    WHERE price_trust IS NOT NULL
"""
# Even steps through a level's hosts from a random start: each host gets its share, and each price the same chance.
_DRAWN = f"""
    SELECT source_url, fetched_at, title, price_minor, currency_exponent, currency, price_trust, level_size, page_key
    FROM pages JOIN (
        SELECT page_key, count(*) OVER (PARTITION BY price_trust) AS level_size FROM ({_PRICED})
        QUALIFY (
            row_number() OVER (PARTITION BY price_trust ORDER BY md5($seed || host), md5($seed || url_key))
            * map($levels, $quotas)[price_trust] + $start
        ) % level_size < map($levels, $quotas)[price_trust]
    ) USING (page_key)
    ORDER BY md5($seed || page_key) -- so that a sheet filled in halfway is a fair sample too
"""


@dataclass(frozen=True, repr=False)
class AuditSummary(Summary):
    file: Path
    rows: int
    prices: int  # that the rows were drawn from

    def lines(self) -> Iterator[str]:
        yield f"Wrote {self.rows:,} of {counted(self.prices, 'price')} to {self.file}."
        yield "Fill in `true_price` with what each page asked, then run `workbench check` on the file."


def draw(store: Store, file: Path, sample: int, seed: int) -> AuditSummary:
    """Sample the usable prices of each host's latest week."""
    if sample < 1:
        raise UsageError(f"a sample has at least 1 row, not {sample}")
    if file.suffix.lower() != ".csv":
        raise UsageError(f"the sheet is a CSV file, so end its name in .csv, unlike {file}")
    if file.exists() and not _is_blank_sheet(file):
        raise UsageError(f"{file} holds answers or other work, and is left as it is; name another file")
    counts = store.query(f"SELECT price_trust, count(*) FROM ({_PRICED}) GROUP BY ALL")
    sizes: dict[str, int] = dict(counts.itertuples(index=False))
    if not sizes:
        raise UsageError("no host has a usable price in its latest week, so there is nothing to audit")
    chance = {"seed": str(seed), "start": random.Random(seed).getrandbits(48)}
    with store.rows(_DRAWN, chance | {"levels": list(LEVELS), "quotas": _quotas(sizes, sample)}) as (_, found):
        rows = [row | {"price": stored_price(row).amount, "true_price": None} for row in found]
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as text:
        write_csv(rows, _COLUMNS, text)
    return AuditSummary(file, len(rows), int(sum(sizes.values())))


def read_sheet(path: Path) -> Iterator[Row]:
    """Its rows, with the audit's own columns under their own names."""
    file, names = File.at(path), {plain_name(name): name for name in _COLUMNS}
    refuse_workbook(file)
    try:
        if lacking := _lacking(csv_header(file, _is_header)[2]):
            raise SourceError(f"{path} lacks {listed(lacking)}; keep the columns that `workbench audit` wrote")
        for place, cells, fault in csv_rows(file, _is_header):
            if fault:
                raise SourceError(f"{place}: {fault}")
            yield Row(place, {names.get(plain_name(name), name): cell.strip() for name, cell in cells.items()})
    except READ_ERRORS as error:
        raise SourceError(f"{path}: {explained(error)}") from None


def stored_price(row: dict[str, Any]) -> Price:
    return Price.of_record(row["price_minor"], row["currency_exponent"], row["currency"])


def _quotas(sizes: dict[str, int], sample: int) -> list[int]:
    """The same for each level, or a rare one would go unmeasured. What a small level cannot use goes to the others.

    >>> _quotas({"confirmed": 900, "single_source": 90, "disputed": 4}, 50)
    [23, 23, 4]
    """
    quotas = dict.fromkeys(LEVELS, 0)
    for done, level in enumerate(sorted(sizes, key=lambda level: (sizes[level], level))):
        quotas[level] = min(int(sizes[level]), (sample - sum(quotas.values())) // (len(sizes) - done))
    return list(quotas.values())


def _lacking(header: Sequence[str]) -> list[str]:
    return [f"`{name}`" for name in _NEEDED if plain_name(name) not in map(plain_name, header)]


def _is_header(cells: Sequence[str]) -> bool:
    return len(_lacking(cells)) < len(_NEEDED) - 1


def _is_blank_sheet(file: Path) -> bool:
    drawn = set(_COLUMNS) - {"true_price"}
    try:
        return not any(cell for row in read_sheet(file) for name, cell in row.values.items() if name not in drawn)
    except SourceError:
        return False
