"""Prices on the same URLs that jumped by a common factor or changed currency. An ordinary sale is neither."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench.analysis.detection import BASELINE_PERIODS, LEAST_RELATIVE_RISE, LEAST_URLS
from workbench.analysis.episodes import Episode, Step

BEYOND_SALES = 8  # no ordinary sale starts or ends with such a factor, unless a list price says so
DEEPEST_SALE = 20  # even with one
LEAST_FACTOR = 1.8  # a smaller jump is a price rise
LEAST_MODEST_URLS = 10
SETTLED_PERIODS = 8  # before so many, a modest jump may be the end of a sale that began before our data
TOLERANCE = 1.08


class Move(NamedTuple):
    """Pages whose prices did the same since their URL last had one."""

    since: str
    factor: float
    seen_before: bool  # a rise to a price that the URL has had
    list_price_explains: bool
    mends_mismatch: bool  # the markup has come to agree with the page
    old_currency: str | None
    new_currency: str | None
    pages: int


class PricePeriod(NamedTuple):
    period: str
    maker: int
    moves: Sequence[Move]

    @property
    def priced_twice(self) -> int:
        return sum(move.pages for move in self.moves)


def same_factor(one: float, other: float) -> bool:
    return 1 / TOLERANCE <= one / other <= TOLERANCE


def _is_far(factor: float) -> bool:
    return not 1 / BEYOND_SALES < factor < BEYOND_SALES


def _is_suspect(move: Move) -> bool:
    if move.new_currency or (move.list_price_explains and 1 / DEEPEST_SALE <= move.factor <= DEEPEST_SALE):
        return False
    return _is_far(move.factor) or (move.factor >= LEAST_FACTOR and not move.seen_before)


def _may_end_a_sale(factor: float, earlier: Sequence[PricePeriod]) -> bool:
    """URLs that were first fetched during a sale have no earlier price to return to, so ask the others."""
    falls = (move.factor for period in earlier for move in period.moves if move.factor < 1)
    return len(earlier) < SETTLED_PERIODS or any(same_factor(1 / fall, factor) for fall in falls)


def _still_moved(factor: float, earlier: Sequence[PricePeriod]) -> int:
    """Pages that lately jumped by the factor and stayed so. The repair of a few is no incident of its own."""
    moves = [move for period in earlier[-BASELINE_PERIODS:] for move in period.moves]
    there = sum(move.pages for move in moves if same_factor(move.factor, factor))
    back = sum(move.pages for move in moves if same_factor(move.factor, 1 / factor))
    return max(there - back, 0) if there < LEAST_URLS else 0


def _common_factor(now: PricePeriod, earlier: Sequence[PricePeriod]) -> tuple[float, int] | None:
    suspects = [move for move in now.moves if _is_suspect(move)]
    support = {
        move.factor: sum(other.pages for other in suspects if same_factor(move.factor, other.factor))
        for move in sorted(suspects, key=lambda move: -move.pages)[:20]
    }
    if not support:
        return None
    factor = max(support, key=support.__getitem__)
    pages = support[factor]
    if _is_far(factor):
        is_common = pages >= max(LEAST_URLS, LEAST_RELATIVE_RISE * now.priced_twice)
        is_common = is_common and pages > 2 * _still_moved(1 / factor, earlier)
    else:
        is_common = pages >= max(LEAST_MODEST_URLS, now.priced_twice / 2) and not _may_end_a_sale(factor, earlier)
    return (factor, pages) if is_common else None


def _currency_changes(now: PricePeriod) -> Mapping[tuple[str, str], int]:
    changes: Counter[tuple[str, str]] = Counter()
    for move in now.moves:
        if move.old_currency and move.new_currency:
            changes[move.old_currency, move.new_currency] += move.pages
    return changes


def _pages_moving(episode: Episode, now: PricePeriod, back: bool) -> int:
    if episode.currencies:
        old, new = episode.currencies
        return _currency_changes(now).get((new, old) if back else (old, new), 0)
    factor = (episode.factor or 1) ** (-1 if back else 1)
    # A sale may start or end in the very week of the repair, so a far jump need not be undone exactly.
    slack = min(4, max(factor, 1 / factor) ** 0.4) if _is_far(factor) else TOLERANCE
    return sum(move.pages for move in now.moves if not move.new_currency and 1 / slack <= move.factor / factor <= slack)


def _candidates(now: PricePeriod, earlier: Sequence[PricePeriod]) -> list[Episode]:
    baseline = earlier[-1].period
    # A repair is no jump, even where the fault is older than our data.
    moves = [move._replace(factor=1, new_currency=None) if move.mends_mismatch else move for move in now.moves]
    now = now._replace(moves=moves)

    def episode(metric: str, pages: int) -> Episode:
        share = pages / now.priced_twice
        return Episode(metric, now.period, now.period, baseline, 0.0, share, now.priced_twice, now.period, share)

    found = []
    if common := _common_factor(now, earlier):
        found.append(episode("price_jump", common[1]))
        found[-1].factor = common[0]
    changes = _currency_changes(now)
    if changes and max(changes.values()) >= max(LEAST_URLS, LEAST_RELATIVE_RISE * now.priced_twice):
        found.append(episode("currency_change", max(changes.values())))
        found[-1].currencies = max(changes, key=changes.__getitem__)
    return found


def _follow(episode: Episode, now: PricePeriod) -> None:
    back = _pages_moving(episode, now, back=True)
    # A URL that was last fetched during the episode shows a repair by jumping back; any other, by not jumping.
    carried = episode.after * sum(move.pages for move in now.moves if move.since >= episode.since)
    still_off = max(carried + _pages_moving(episode, now, back=False) - back, 0)
    if not back and not still_off and now.priced_twice * episode.after < LEAST_URLS:
        return  # too few pages to tell
    episode.after, episode.pages = min(still_off / now.priced_twice, 1.0), now.priced_twice
    episode.worst = max(episode.worst, episode.after)
    if episode.after <= episode.worst / 5 or (back > still_off and still_off < LEAST_URLS):
        episode.ended = now.period
    else:
        episode.last_broken = now.period


def _is_echo(candidate: Episode, earlier: Episode, now: PricePeriod, recent: str) -> bool:
    """More of an open episode, or the way back from one, which URLs that are seldom fetched show late."""
    if candidate.metric != earlier.metric or (earlier.ended is not None and earlier.ended < recent):
        return False
    moving = _pages_moving(earlier, now, back=True) + (0 if earlier.ended else _pages_moving(earlier, now, back=False))
    return moving >= round(candidate.after * now.priced_twice)


def price_episodes(periods: Sequence[PricePeriod]) -> tuple[list[Episode], list[Step]]:
    episodes: list[Episode] = []
    steps = []
    for number, now in enumerate(periods):
        if not now.priced_twice:
            continue
        for episode in episodes:
            if episode.ended is None:
                _follow(episode, now)
        last, recent = periods[number - 1], periods[max(number - BASELINE_PERIODS, 0)].period
        for candidate in _candidates(now, periods[:number]):
            if any(_is_echo(candidate, earlier, now, recent) for earlier in episodes):
                continue
            if now.maker != last.maker:
                steps.append(Step(candidate.metric, now.period, "ours", 0.0, candidate.after))
            else:
                episodes.append(candidate)
        for episode in episodes:
            if episode.ended in {None, now.period}:
                episode.moved_shares[now.period] = episode.after
    return episodes, steps
