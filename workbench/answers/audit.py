"""An audit: a sheet of sampled prices, stratified by trust, and how many are wrong by the answers filled into it."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, get_args

from scipy.special import betaincinv

from workbench.answers.prices import Price
from workbench.corpus.columns import plain_name
from workbench.corpus.files import File
from workbench.corpus.formats import refuse_workbook
from workbench.corpus.streams import READ_ERRORS, explained
from workbench.corpus.tables import Row, csv_header, csv_rows
from workbench.errors import SourceError, UsageError
from workbench.extraction.values import possible_amounts, quoted
from workbench.model.codes import PriceTrust
from workbench.model.evidence import Value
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


_TAIL = 0.025
_TODAY = """
    SELECT page_key, source_url, price_minor, currency_exponent, currency FROM pages
    WHERE page_key IN (SELECT unnest($keys::VARCHAR[]))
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
        rows = [row | {"price": _stored_price(row).amount, "true_price": None} for row in found]
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as text:
        write_csv(rows, _COLUMNS, text)
    return AuditSummary(file, len(rows), int(sum(sizes.values())))


def _read_sheet(path: Path) -> Iterator[Row]:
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


def _stored_price(row: dict[str, Any]) -> Price:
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
        return not any(cell for row in _read_sheet(file) for name, cell in row.values.items() if name not in drawn)
    except SourceError:
        return False


class ErrorRate(NamedTuple):
    wrong: int
    checked: int
    prices: int  # that the checked rows stand for
    rate: float
    low: float
    high: float

    @classmethod
    def estimated(cls, levels: Sequence[tuple[int, int, int]]) -> Self:
        """From each level's wrong rows, checked rows and size. The interval is Clopper and Pearson's, on Kish's
        effective sample size, which for one level is the number of its rows."""
        wrong, checked, prices = map(sum, zip(*levels, strict=True))
        rate = sum(size * errors / rows for errors, rows, size in levels) / prices
        effective = prices**2 / sum(size**2 / rows for _, rows, size in levels)
        bad, good = rate * effective, (1 - rate) * effective
        low = float(betaincinv(bad, good + 1, _TAIL)) if wrong else 0.0
        high = float(betaincinv(bad + 1, good, 1 - _TAIL)) if wrong < checked else 1.0
        return cls(wrong, checked, prices, rate, low, high)


class WrongPrice(NamedTuple):
    place: str
    url: str | None
    found: Price
    expected: Price


@dataclass(frozen=True, repr=False)
class AuditResult(Summary):
    levels: dict[str, ErrorRate]  # by the trust that a price had when it was drawn
    overall: ErrorRate
    wrong: list[WrongPrice]
    unfilled: int
    gone: int  # filled rows whose page is not in the store
    unmeasured: list[str]  # levels in the sheet that have no checked row

    def lines(self) -> Iterator[str]:
        yield f"{'Trust':14}{'Prices':>11}{'Checked':>9}{'Wrong':>7}{'Error rate':>12}  95% interval"
        for name, (wrong, checked, prices, rate, low, high) in (self.levels | {"overall": self.overall}).items():
            yield f"{name:14}{prices:11,}{checked:9,}{wrong:7,}{rate:12.1%}  {low:.1%} to {high:.1%}"
        yield "The overall rate weighs each level by its prices."
        if self.unmeasured:
            yield f"It says nothing of {listed(self.unmeasured)} prices, since none was checked."
        if self.unfilled:
            yield f"Left out: {counted(self.unfilled, 'row')} with no `true_price`."
        if self.gone:
            yield f"Left out: {counted(self.gone, 'row')} whose `page_key` is not in the store."
        for place, url, found, expected in self.wrong:
            yield f"Wrong: {url or 'a page with no URL'} gives {found}, not {expected} ({place})"


class _Answer(NamedTuple):
    price: Price
    level: str
    level_size: int


def check_sheet(store: Store, file: Path) -> AuditResult:
    """Hold each answer against today's record of the very fetch that was drawn, since later prices may differ."""
    rows = list(_read_sheet(file))
    filled = [row for row in rows if row.values["true_price"]]
    answers: dict[str, tuple[str, _Answer]] = {}
    for place, cells, _ in filled:
        answer = _answer(place, cells)
        first, earlier = answers.setdefault(cells["page_key"].lower(), (place, answer))
        if earlier != answer:
            raise SourceError(f"{place}: the same page has another answer in {first}")
    if not answers:
        raise SourceError(f"{file}: nothing to check; it has {counted(len(rows), 'row')}, and no `true_price` in any")
    with store.rows(_TODAY, {"keys": list(answers)}) as (_, stored):
        today = {row["page_key"]: row for row in stored}
    if not today:
        raise SourceError(f"{file}: none of its pages is in {store.path}; name the workspace that it was drawn from")

    checked: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    sizes: dict[str, int] = {}
    wrong = []
    for key, (place, (expected, level, size)) in answers.items():
        if key in today:
            checked[level] += 1
            sizes[level] = max(size, sizes.get(level, 0))
            if not expected.is_met_by(found := _stored_price(today[key])):
                errors[level] += 1
                wrong.append(WrongPrice(place, today[key]["source_url"], found, expected))
    counts = {level: (errors[level], checked[level], sizes[level]) for level in LEVELS if checked[level]}
    drawn = {_level(row.values) for row in rows}
    return AuditResult(
        levels={level: ErrorRate.estimated([count]) for level, count in counts.items()},
        overall=ErrorRate.estimated(list(counts.values())),
        wrong=wrong,
        unfilled=len(rows) - len(filled),
        gone=len(answers) - len(today),
        unmeasured=[level for level in LEVELS if level in drawn and level not in counts],
    )


def _answer(place: str, cells: dict[str, str]) -> _Answer:
    level, sizes = _level(cells), possible_amounts(Value(cells["level_size"], ""))
    if not level or not sizes or sizes[-1] < 1:
        written = " and ".join(quoted(cells[name]) for name in ("price_trust", "level_size"))
        raise SourceError(f"{place}: {written} are not the `price_trust` and `level_size` that `workbench audit` wrote")
    try:
        return _Answer(Price.typed(cells["true_price"], cells["currency"].upper() or None), level, int(sizes[-1]))
    except ValueError as error:
        raise SourceError(f"{place}: the true_price {error}") from None


def _level(cells: dict[str, str]) -> str | None:
    return next((level for level in LEVELS if plain_name(level) == plain_name(cells["price_trust"])), None)
