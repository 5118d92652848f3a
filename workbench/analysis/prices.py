"""Prices on the same URLs that jumped by a common factor or changed currency. An ordinary sale is neither."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench.analysis.detection import BASELINE_PERIODS, LEAST_RISE, LEAST_URLS
from workbench.analysis.episodes import Episode, Step

BEYOND_SALES = 8  # no ordinary sale starts or ends with such a factor, unless a list price says so
DEEPEST_SALE = 20  # even with one
LEAST_FACTOR = 1.8  # a smaller jump is a price rise
SETTLED_PERIODS = 4  # before so many, a modest jump may be the end of a sale that began before our data
TOLERANCE = 1.08


class Move(NamedTuple):
    factor: float
    seen_before: bool  # a rise to a price that the URL has had
    list_price_explains: bool
    old_currency: str | None
    new_currency: str | None
    pages: int


class PricePeriod(NamedTuple):
    period: str
    maker: int
    priced_twice: int  # URLs with a price now and at an earlier fetch
    moves: Sequence[Move]


def same_factor(one: float, other: float) -> bool:
    return 1 / TOLERANCE <= one / other <= TOLERANCE


def _is_suspect(move: Move, settled: bool) -> bool:
    if move.new_currency or (move.list_price_explains and 1 / DEEPEST_SALE <= move.factor <= DEEPEST_SALE):
        return False
    extreme = not 1 / BEYOND_SALES < move.factor < BEYOND_SALES
    return extreme or (settled and move.factor >= LEAST_FACTOR and not move.seen_before)


def _common_factor(now: PricePeriod, settled: bool) -> tuple[float, int] | None:
    suspects = [move for move in now.moves if _is_suspect(move, settled)]
    support = {
        move.factor: sum(other.pages for other in suspects if same_factor(move.factor, other.factor))
        for move in sorted(suspects, key=lambda move: -move.pages)[:20]
    }
    if not support:
        return None
    factor = max(support, key=support.__getitem__)
    least_share = 0.5 if 1 < factor < BEYOND_SALES else LEAST_RISE / 2
    return (factor, support[factor]) if support[factor] >= max(LEAST_URLS, least_share * now.priced_twice) else None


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
    slack = 2.5 if not 1 / BEYOND_SALES < factor < BEYOND_SALES else TOLERANCE
    return sum(move.pages for move in now.moves if not move.new_currency and 1 / slack <= move.factor / factor <= slack)


def _candidates(now: PricePeriod, baseline: str, settled: bool) -> list[Episode]:
    def episode(metric: str, pages: int) -> Episode:
        share = pages / now.priced_twice
        return Episode(metric, now.period, now.period, baseline, 0.0, share, now.priced_twice, now.period, share)

    found = []
    if common := _common_factor(now, settled):
        found.append(episode("price_jump", common[1]))
        found[-1].factor = common[0]
    changes = _currency_changes(now)
    if changes and max(changes.values()) >= max(LEAST_URLS, LEAST_RISE / 2 * now.priced_twice):
        found.append(episode("currency_change", max(changes.values())))
        found[-1].currencies = max(changes, key=changes.__getitem__)
    return found


def _follow(episode: Episode, now: PricePeriod) -> None:
    back = _pages_moving(episode, now, back=True)
    share = episode.after + (_pages_moving(episode, now, back=False) - back) / now.priced_twice
    episode.after, episode.pages = min(max(share, 0.0), 1.0), now.priced_twice
    episode.worst = max(episode.worst, episode.after)
    if back and (episode.after <= episode.worst / 3 or episode.after * now.priced_twice < LEAST_URLS - 1):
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
        for candidate in _candidates(now, last.period, settled=number >= SETTLED_PERIODS):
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
