"""When a field's values have shifted in a way that the host's own past does not show, and when they are back."""

from collections.abc import Iterator, Sequence
from statistics import median_low
from typing import get_args

import numpy as np

from workbench.analysis.detection import (
    BASELINE_PERIODS,
    LEAST_PAIRED_SHARE,
    LEAST_RISE,
    SIGNIFICANCE,
    Episode,
    Restarts,
    Step,
    chance,
)
from workbench.analysis.values import (
    ABSENT,
    DEEPEST_UNMARKED,
    FALLBACK,
    FAR,
    IN_STOCK,
    LEAST_URLS,
    OUT_OF_STOCK,
    STEEP,
    Comparison,
    Extent,
    Kind,
    Mask,
    Rows,
    Shift,
    Values,
    beyond,
    commonest,
    greatest_gain,
    is_round_discount,
)
from workbench.store.products import ORDINARY

# The least shares of a host's products. docs/alerts.md gives the reasons.
FEW, SOME, THIRD, MANY, MOST = 0.05, 0.25, 0.3, 0.4, 0.55
COMPARABLE = 0.5  # with fewer of its products fetched before, a host is also judged by its spread alone
# Under what chance moves of each size are odd. These are loose, since the moves as a whole are tested too.
UNUSUAL = {ORDINARY: 0.01, STEEP**2: 0.03}
SETTLED_PERIODS = 5  # before so many, a rise may be the end of a sale that began before our data

_SHARED_BY_NATURE = ("brand", "category")


def shift_episodes(
    values: Values, periods: Sequence[str], fields: Sequence[str], restarts: Restarts = ()
) -> tuple[list[Episode], list[Step]]:
    watches = [(_PriceWatch if field == "price" else _Watch)(values, field) for field in fields]
    origins = {field: values.columns.get(f"{field} origin", np.zeros(0)) for field in fields}
    watches += [_FallbackWatch(values, field, " origin") for field in fields if FALLBACK in origins[field]]
    for watch in watches:
        if np.all((watch.column == 0) | (watch.column == watch.column.max(initial=0))):
            continue  # only to save time: one value throughout, as most currencies and many brands have
        for period, rows in zip(periods, values.periods, strict=True):
            watch.look(period, rows)
            if (watch.field, period) in restarts:
                watch.restart(period, rows)
    return [one for watch in watches for one in watch.episodes], [step for watch in watches for step in watch.steps]


class _Watch:
    """Follows one field of one host. Nothing is learnt during an incident, so it lasts until the values are back."""

    def __init__(self, values: Values, field: str, aspect: str = "") -> None:
        self.values, self.field, self.name = values, field, field + aspect
        self.column = values.columns[self.name]
        self.trusted = np.full(len(values.products), -1)  # each product's last row outside an incident
        self.former = np.zeros(len(values.products))  # the value that each last left, and may return to
        self.healthy: list[tuple[str, Rows]] = []
        self.counts: dict[Kind, list[tuple[int, int]]] = {"changed": [], "scattered": []}  # of so many products
        self.gap = 0  # periods since the last healthy one
        self.episodes: list[Episode] = []
        self.steps: list[Step] = []

    def look(self, period: str, rows: Rows) -> None:
        rows = rows[self.column[rows] > 0]
        self.gap += 1
        if not len(rows):
            return
        earlier = self.trusted[self.values.products[rows]]
        matched = self._matched(earlier[earlier >= 0], rows[earlier >= 0])
        comparisons = [matched] if len(matched.new) >= LEAST_URLS else []
        if self.healthy and (strangers := self._unmatched(rows, rows[earlier < 0])) is not None:
            heap = np.concatenate([rows for _, rows in self.healthy[-BASELINE_PERIODS:]])
            comparisons.append(Comparison(self.field, self.values.columns, heap, strangers, is_matched=False))
        episode = self.episodes[-1] if self.episodes and not self.episodes[-1].ended else None
        if episode:
            self._follow(episode, period, comparisons, len(rows))
        found = next((one for comparison in comparisons for one in self._news(comparison, period, len(rows))), None)
        if found and (not episode or episode.ended or _rank(found) < _rank(episode)):
            if episode:
                episode.ended, episode.is_superseded = period, True
            self.episodes.append(found)
        elif not episode or episode.ended:
            self._learn(period, rows, matched)

    def restart(self, period: str, rows: Rows) -> None:
        """These values stand in for all earlier ones. The host keeps its age, and its usual pace of change."""
        if self.episodes and not self.episodes[-1].ended:
            self.episodes.pop()
        rows = rows[self.column[rows] > 0]
        if len(rows):
            self.trusted[:], self.former[:] = -1, 0
            self.healthy = [(period, rows)] * len(self.healthy)
            self._learn(period, rows, self._matched(rows[:0], rows[:0]))

    def _unmatched(self, rows: Rows, new: Rows) -> Rows | None:
        """The rows to judge as a heap. A new range beside the old one may well have one brand, or one price."""
        return rows if len(rows) - len(new) < COMPARABLE * len(rows) else None

    def _matched(self, old: Rows, new: Rows) -> Comparison:
        return Comparison(self.name, self.values.columns, old, new, True, former=self.former[self.values.products[new]])

    def _left(self, matched: Comparison) -> Mask:
        """Those whose old value becomes their `former` one."""
        return matched.changed

    def _learn(self, period: str, rows: Rows, matched: Comparison) -> None:
        self.trusted[self.values.products[rows]] = rows
        self.healthy.append((period, rows))
        self.gap = 0
        if len(matched.new):
            self.counts["changed"].append((int(matched.changed.sum()), len(matched.new)))
        if matched.changed.any():
            left = self._left(matched)
            self.former[self.values.products[matched.new[left]]] = self.column[matched.old[left]]

    def _follow(self, episode: Episode, period: str, comparisons: list[Comparison], pages: int) -> None:
        assert episode.shift
        alike_first = sorted(comparisons, key=lambda comparison: comparison.is_matched != episode.same_urls)
        extent = next(filter(None, (comparison.extent(episode.shift) for comparison in alike_first)), None)
        if extent is None and pages >= episode.pages:
            episode.ended, episode.left_sample = period, True
        if extent is None or extent.pages < min(episode.pages / 2, LEAST_URLS / episode.after):
            return  # too few pages to tell
        episode.after, episode.pages = extent.share, extent.pages
        episode.worst, episode.shares[period] = max(episode.worst, extent.share), extent.share
        if extent.excess >= 0.6 * episode.shift.least and len(extent.rows) >= LEAST_URLS - 1:
            episode.last_broken, episode.products = period, self._products(extent)
        else:
            episode.ended = period

    def _news(self, comparison: Comparison, period: str, pages: int) -> Iterator[Episode]:
        if comparison.is_matched and np.count_nonzero(comparison.changed) < LEAST_URLS:
            return
        for shift in self._candidates(comparison):
            if shift.kind == "same_value" and shift.least > FEW and not _shows_spread(comparison, pages):
                continue
            extent = comparison.extent(shift)
            if not (extent and self._stands_out(shift, extent, comparison.is_matched)):
                continue
            has_sold_out = self.field == "availability" and shift.value == OUT_OF_STOCK
            if has_sold_out and not _is_beyond_seasons(extent):
                self.steps.append(Step("availability_change", period, "stock", extent.before, extent.excess))
            else:
                is_price_jump = shift.kind in ("far", "factor")
                metric = "price_jump" if is_price_jump else f"{self.field}_change"
                share, baseline = extent.share, self.healthy[-1][0]
                episode = Episode(metric, period, period, baseline, extent.before, share, extent.pages, period, share)
                episode.shift, episode.field, episode.same_urls = shift, self.field, comparison.is_matched
                episode.shares, episode.products = {period: share}, self._products(extent)
                yield episode

    def _products(self, extent: Extent) -> frozenset[int]:
        """Without those that always had the value which took over."""
        earlier = self.trusted[self.values.products[extent.rows]]
        rows = extent.rows[(earlier < 0) | (self.column[earlier] != self.column[extent.rows])]
        return frozenset(self.values.columns["product"][rows].tolist())

    def _stands_out(self, shift: Shift, extent: Extent, is_matched: bool) -> bool:
        least = shift.least if is_matched else max(shift.least, 0.5)
        if len(extent.rows) - extent.before * extent.pages < LEAST_URLS - 1e-9 or extent.excess < least - 1e-9:
            return False
        if shift.kind in ("same_value", "form") and extent.before and self._was_ever_so(shift, extent):
            return False
        if is_matched and shift.least == FEW:  # never by chance
            return True
        total = sum(len(rows) for _, rows in self.healthy[-BASELINE_PERIODS:])
        usual = round(extent.before * total)
        if shift.kind in self.counts:
            usual, total = _usual(self.counts[shift.kind])
            # With no past to go by, these might be values that change with every fetch.
            untouched = (1 - usual / total) ** self.gap if total else 0
            if 1 - extent.share >= untouched * (1 - least + 1e-9):
                return False
        return chance(len(extent.rows), extent.pages, usual, total) < SIGNIFICANCE

    def _was_ever_so(self, shift: Shift, extent: Extent) -> bool:
        """A return to a spread that the host has had is the repair of something too small to alert."""
        column = self.column if shift.kind == "same_value" else self.values.columns[f"{self.field} form"]
        return any(np.mean(column[rows] == shift.value) >= extent.share for _, rows in self.healthy if len(rows) >= 10)

    def _candidates(self, comparison: Comparison) -> Iterator[Shift]:
        if self.field == "currency":
            yield Shift("same_value", FEW, greatest_gain(*comparison.sides()))
        elif self.field == "availability":
            yield from self._stock(comparison)
        elif not self._is_repair(comparison):
            yield from self._collapse(comparison)
            yield Shift("form", SOME, greatest_gain(*comparison.sides(f"{self.field} form")))
            yield Shift("changed", THIRD)

    def _stock(self, comparison: Comparison) -> Iterator[Shift]:
        """Seasons sell out a part of a range, and deliveries fill it again."""
        state = greatest_gain(*comparison.sides())
        if state != IN_STOCK:
            yield Shift("same_value", MOST if state == OUT_OF_STOCK else MANY, state)
        elif len(self.healthy) >= SETTLED_PERIODS and all(
            0.4 <= np.mean(self.column[rows] == IN_STOCK) <= 0.75 for _, rows in self.healthy
        ):
            yield Shift("same_value", 1, state)

    def _collapse(self, comparison: Comparison) -> Iterator[Shift]:
        """One value on far more pages than any value used to be."""
        old, new = comparison.sides()
        value, share = commonest(new)
        past = [old] if comparison.is_matched else [self.column[rows] for _, rows in self.healthy[-BASELINE_PERIODS:]]
        usual = max(commonest(values)[1] for values in past)
        if share >= 2.5 * usual or share - usual > 0.6 * (1 - usual):
            # Where a shop has a few price points, a sale merges them.
            yield Shift("same_value", SOME if self.field != "price" else 0.3 if usual <= 0.15 else 0.5, value)

    def _is_repair(self, comparison: Comparison) -> bool:
        """Of a fault that is older than our data: those that shared one value, and no others, now have their own."""
        old, new = comparison.sides()
        value, share = commonest(old)
        others = comparison.changed[old != value] if comparison.is_matched else np.zeros(0)
        spreads = share >= 0.5 > 2 * commonest(new)[1] and 2 * others.sum() <= len(others)
        return spreads and self.field not in _SHARED_BY_NATURE


class _FallbackWatch(_Watch):
    """A value that the markup never had is in no rate, so its loss would pass unseen."""

    def _unmatched(self, rows: Rows, new: Rows) -> None:
        return None

    def _candidates(self, comparison: Comparison) -> Iterator[Shift]:
        # A value that came for a while, as where a fallback stood in for broken markup, may go again.
        was = max(np.mean(self.column[rows] == ABSENT) for _, rows in self.healthy)
        if np.mean(comparison.sides()[1] == ABSENT) >= was + SOME:
            yield Shift("lost", MANY, ABSENT)


class _PriceWatch(_Watch):
    """Prices also have a size, so it can be told how they moved, and whether a shop would move them so."""

    def __init__(self, values: Values, field: str) -> None:
        super().__init__(values, field)
        self.highest = np.zeros(len(values.products))
        self.steep: list[float] = []  # the share of prices that moved steeply, in each period in which any moved
        self.unlike_sales: dict[float, list[tuple[int, int]]] = {size: [] for size in UNUSUAL}  # as `counts`

    def restart(self, period: str, rows: Rows) -> None:
        self.highest[:] = 0
        super().restart(period, rows)

    def _matched(self, old: Rows, new: Rows) -> Comparison:
        products = self.values.products[new]
        return Comparison(
            self.field, self.values.columns, old, new, True, self.highest[products], self.former[products]
        )

    def _left(self, matched: Comparison) -> Mask:
        return matched.moved(FAR)

    def _unmatched(self, rows: Rows, new: Rows) -> Rows | None:
        """But a new range does not cost many times what the shop's other goods do."""
        whole = super()._unmatched(rows, new)
        return new if whole is None and len(new) >= max(SOME * len(rows), 2 * LEAST_URLS) else whole

    def _candidates(self, comparison: Comparison) -> Iterator[Shift]:
        if self._is_repair(comparison):
            return
        yield from self._collapse(comparison)
        if not comparison.is_matched:
            if not 1 / FAR < (factor := float(np.median(comparison.ratios))) < FAR:
                yield Shift("far", MANY, factor)
            return
        if far := comparison.common_factor(FAR, tolerance=0.2):
            yield Shift("far", FEW, far[0])
        yield Shift("form", MANY)
        if (common := self._widespread_factor(comparison)) and not self._is_shops_factor(comparison, *common):
            yield Shift("factor", SOME, common[0])
        if (moved := comparison.moved(ORDINARY)).any() and not self._is_shops_repricing(comparison, moved):
            yield Shift("scattered", SOME)

    def _widespread_factor(self, comparison: Comparison) -> tuple[float, Mask] | None:
        common = comparison.common_factor(ORDINARY, tolerance=0.006)
        return common if common and np.count_nonzero(common[1]) >= max(SOME * len(comparison.new), 5) else None

    def _is_shops_factor(self, comparison: Comparison, factor: float, moved: Mask) -> bool:
        """A new price list, or the start or end of a sale that shows no former prices."""
        if _has_lesser_source(comparison, moved):
            return False
        cut = min(factor, 1 / factor)
        if cut > 1 / STEEP:
            return True
        if cut < DEEPEST_UNMARKED:
            return False
        cuts = [cut]
        if not moved.all():  # a sale may come with a new price list, which the other products show
            cuts.append(cut / np.median(comparison.ratios[~moved]))
        if factor < 1:  # or follow another sale
            cuts.append(1 / np.median(comparison.depths[moved]))
        is_rounded = any(map(is_round_discount, cuts)) or not comparison.is_exact(factor, moved)
        if factor > 1:
            return is_rounded and self._may_end_a_sale(factor)
        old_list, new_list = comparison.sides("list price")
        is_struck_out = np.mean(((new_list > 0) & (new_list >= old_list))[moved]) > 0.5
        return bool(is_rounded or is_struck_out)

    def _is_shops_repricing(self, comparison: Comparison, moved: Mask) -> bool:
        """The same, with a factor for each product. A sale only lowers prices, and a price list adds a little."""
        if _has_lesser_source(comparison, moved):
            return False
        if not any(self._has_odd_moves(comparison, size) for size in UNUSUAL):
            return True
        if np.mean(moved & (comparison.ratios < 1)) >= LEAST_RISE:
            return False
        steep = comparison.ratios[comparison.moved(STEEP**2)]
        return len(steep) < SOME * len(moved) or self._may_end_a_sale(float(np.median(steep)))

    def _has_odd_moves(self, comparison: Comparison, size: float) -> bool:
        odd, (usual, total) = comparison.unlike_sales(size), _usual(self.unlike_sales[size])
        return bool(odd.mean() >= LEAST_RISE) and chance(int(odd.sum()), len(odd), usual, total) < UNUSUAL[size]

    def _may_end_a_sale(self, factor: float) -> bool:
        return len(self.healthy) < SETTLED_PERIODS and factor * DEEPEST_UNMARKED <= 1

    def _learn(self, period: str, rows: Rows, matched: Comparison) -> None:
        moved, products = 0, self.values.products
        if matched.changed.any():
            self._note_moves(period, matched)
            moved = int(np.sum(beyond(matched.ratios, ORDINARY) & ~matched.on_sale))
        elif len(counts := self.counts["changed"][-BASELINE_PERIODS:]) >= LEAST_URLS and len(matched.new):
            least, among = min(counts, key=lambda count: count[0] / count[1])
            if least and chance(least * len(counts), among * len(counts), 0, len(matched.new)) < SIGNIFICANCE:
                self.steps.append(Step("price_change", period, "frozen", least / among, 0))
        if len(matched.new):
            self.counts["scattered"].append((moved, len(matched.new)))
            for size, past in self.unlike_sales.items():
                past.append((int(matched.unlike_sales(size).sum()) if moved else 0, len(matched.new)))
            # Products that are first fetched during a sale have no earlier price to return to, so ask the others.
            first = rows[self.trusted[products[rows]] < 0]
            self.highest[products[first]] = self.column[first] * np.quantile(matched.depths, 0.8, method="higher")
        self.highest[products[rows]] = np.maximum(self.highest[products[rows]], self.column[rows])
        super()._learn(period, rows, matched)

    def _note_moves(self, period: str, matched: Comparison) -> None:
        ratios, moved = matched.ratios, matched.moved(ORDINARY)
        # Earlier sales and small weekly revisions raise the usual share of moves, but not the median of steep ones.
        usual, steep = np.median(self.steep[-BASELINE_PERIODS:] or [0]), float(np.mean(matched.moved(STEEP**2)))
        self.steep.append(steep)
        if np.count_nonzero(moved) < LEAST_URLS:
            return
        extent, common = Extent(matched.new[moved], len(ratios)), self._widespread_factor(matched)
        if steep >= usual + SOME or self._stands_out(Shift("scattered", SOME), extent, is_matched=True):
            factor = common[0] if common else float(np.median(ratios[moved]))
            self.steps.append(Step("price_change", period, "prices", 0, extent.share, factor))
        elif common:
            self.steps.append(Step("price_change", period, "prices", 0, float(np.mean(common[1])), common[0]))


def _usual(counts: list[tuple[int, int]]) -> tuple[int, int]:
    """So many of so many in the last periods, without those that stand far out, as a sale's first and last do."""
    recent = counts[-BASELINE_PERIODS:]
    typical = median_low([count / among for count, among in recent] or [0])
    kept = [(count, among) for count, among in recent if count / among <= typical + MANY]
    return sum(count for count, _ in kept), sum(among for _, among in kept)


def _shows_spread(comparison: Comparison, pages: int) -> bool:
    return len(comparison.new) >= (LEAST_PAIRED_SHARE if comparison.is_matched else 1) * pages


def _has_lesser_source(comparison: Comparison, among: Mask) -> bool:
    return bool(np.mean(np.less(*comparison.sides("price source"))[among]) > 0.5)


def _is_beyond_seasons(extent: Extent) -> bool:
    """A season can sell out nearly half of a range, and more of a small sample of it."""
    return extent.excess >= min(0.47 + 1.15 / (extent.pages * (1 - extent.before)) ** 0.5, 1)


def _rank(episode: Episode) -> int:
    return get_args(Kind).index(episode.shift.kind) if episode.shift else 0
