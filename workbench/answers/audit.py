"""How many prices are wrong, judged by a filled sheet."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from scipy.special import betaincinv

from workbench.answers.prices import Price
from workbench.answers.sheet import LEVELS, read_sheet, stored_price
from workbench.corpus.columns import plain_name
from workbench.errors import SourceError
from workbench.extraction.values import possible_amounts, quoted
from workbench.model.evidence import Value
from workbench.store import Store
from workbench.wording import Summary, counted, listed

_TAIL = 0.025
_TODAY = """
    SELECT page_key, source_url, price_minor, currency_exponent, currency FROM pages
    WHERE page_key IN (SELECT unnest($keys::VARCHAR[]))
"""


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
    rows = list(read_sheet(file))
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
            if not expected.is_met_by(found := stored_price(today[key])):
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
