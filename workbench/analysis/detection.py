"""When a host's rate has really risen or its pages stopped coming, and when that is over. See docs/alerts.md."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from math import lgamma
from statistics import median_low

import numpy as np
from numpy.typing import NDArray

from workbench.analysis.metrics import MISSING_PRODUCTS, STRUCTURE_WARNINGS
from workbench.analysis.tallies import Counts, OtherPages
from workbench.analysis.values import LEAST_URLS, Shift
from workbench.model.weeks import shift_week, weeks_between

SIGNIFICANCE = 0.001
LEAST_RISE = 0.10
LEAST_RELATIVE_RISE = 0.05  # enough where the rate also tripled, which only a large host can show
LEAST_DOUBTFUL_RISE = 0.20  # below it, a rise that may pass must last for a second period
LEAST_LEAP = 0.25  # by which an open incident must worsen to be new again
BEYOND_SAMPLES = 0.45  # no other choice of URLs excuses such a rise
BASELINE_PERIODS = 8
POOLED_PERIODS = 4
LEAST_PAIRED_SHARE = 0.25  # of a period's pages, for the same URLs to speak for the host

LEAST_PAGES = 5  # a host that was seen once, with fewer pages than this, was a look and not a feed
LEAST_MISSING = 0.25  # of the usual product pages
LONGEST_RHYTHM = 5  # weeks; a host that comes more seldom is not waited for
ESTABLISHED_WEEKS = 3  # with fewer regular weeks, a host is missed for no longer than the longest rhythm

# A metric or a field, and a period that is its standard from then on, whatever came before.
Restarts = Collection[tuple[str, str]]


@dataclass
class Episode:
    """One metric's departure from its baseline on one host, from the first period to the recovery."""

    metric: str
    since: str  # the first period that was off
    detected: str  # the period that made it certain; later than `since` where weeks had to be pooled
    baseline: str  # the last period before it
    before: float
    after: float  # at the latest look, which for an ended episode is the recovery
    pages: int  # behind `after`
    last_broken: str
    worst: float
    ended: str | None = None
    same_urls: bool = True  # False where the periods had too few URLs in common to compare them
    worsened_from: float | None = None  # the rate before its latest leap, which `detected` then dates
    left_sample: bool = False  # it ended because its URLs are no longer fetched
    shares: dict[str, float] = field(default_factory=dict)  # by period, where the metric is no column of the rates
    shift: Shift | None = None  # how a field's values moved; the next three go with it
    field: str = ""
    products: frozenset[int] = frozenset()  # those that it reached in `last_broken`
    is_superseded: bool = False  # it ended because the values went wrong in another way

    def covers(self, period: str) -> bool:
        return self.since <= period and (self.ended is None or period < self.ended)


@dataclass(frozen=True)
class Step:
    """A change that may be the shop's own doing, or the crawl's."""

    metric: str
    period: str
    reason: str  # `sample`, `passing`, `prices`, `frozen` or `stock`
    before: float
    after: float
    factor: float = 1  # of the prices that moved


@dataclass(frozen=True)
class History:
    """One host's counts, by period (rows) and metric (columns). `paired` pages were also fetched earlier."""

    periods: list[str]
    metrics: list[str]
    total: Counts
    failing: Counts
    paired: Counts
    failed_before: Counts
    worsened: Counts
    healed: Counts


@lru_cache(maxsize=65536)
def chance(failing: int, total: int, failing_before: int, total_before: int) -> float:
    """Fisher's one-sided test: how likely so many failures are if nothing changed.

    scipy has it, but importing that takes about as long as all of `workbench alerts`.

    >>> chance(3, 5, 0, 40) < SIGNIFICANCE < chance(2, 5, 0, 40)
    True
    """
    good, good_before = total - failing, total_before - failing_before
    seen = _log_ways(total, failing) + _log_ways(total_before, failing_before)
    seen -= _log_ways(total + total_before, failing + failing_before)
    # Each worse table has one more of the failures among the later pages.
    more = np.arange(min(good, failing_before), dtype=float)
    steps = (good - more) * (failing_before - more) / ((failing + more + 1) * (good_before + more + 1))
    return float(np.exp(seen + np.r_[0, np.log(steps).cumsum()]).sum())


def _log_ways(among: int, chosen: int) -> float:
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)


def is_large(before: float, after: float) -> bool:
    """
    >>> is_large(0.01, 0.08), is_large(0.20, 0.27), is_large(0.20, 0.35)
    (True, False, True)
    """
    rise = round(after - before, 9)
    return rise >= LEAST_RISE or (rise >= LEAST_RELATIVE_RISE and after >= 3 * before)


def can_judge(pages: int, baseline_pages: int) -> bool:
    """Whether a fault on half the pages of a flawless host would be caught at once."""
    return pages // 2 >= LEAST_URLS and chance(pages // 2, pages, 0, baseline_pages) < SIGNIFICANCE


@dataclass
class _Watch:
    """Follows one metric of one host through its periods."""

    history: History
    column: int
    may_rise: list[bool]
    baseline: list[int] = field(default_factory=list)  # of the latest episode
    episodes: list[Episode] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    start: int | None = None  # the row of its latest restart

    def __post_init__(self) -> None:
        history, column = self.history, self.column
        self.metric = history.metrics[column]
        self.total, self.failing, self.paired, self.failed_before, self.worsened, self.healed = (
            list[int](counts[:, column].tolist())
            for counts in (
                history.total,
                history.failing,
                history.paired,
                history.failed_before,
                history.worsened,
                history.healed,
            )
        )

    @property
    def open(self) -> Episode | None:
        return self.episodes[-1] if self.episodes and self.episodes[-1].ended is None else None

    def rate(self, rows: Sequence[int]) -> float:
        return _sum(self.failing, rows) / _sum(self.total, rows)

    def chance(self, rows: Sequence[int], earlier: Sequence[int]) -> float:
        failing, total = self.failing, self.total
        return chance(_sum(failing, rows), _sum(total, rows), _sum(failing, earlier), _sum(total, earlier))

    def look(self, now: int, healthy: list[int]) -> None:
        if not self.total[now]:
            return
        if episode := self.open:
            self._follow(episode, now)
        elif self.may_rise[now]:
            usable = [row for row in healthy if self.total[row]]
            if self.start is not None:
                usable = [self.start, *(row for row in usable if row > self.start)]
            for pooled in range(min(POOLED_PERIODS, len(usable))):
                earlier, window = usable[: len(usable) - pooled], [*usable[len(usable) - pooled :], now]
                if now - window[0] > pooled or self._judge(window, earlier[-BASELINE_PERIODS:]):
                    break

    def restart(self, now: int) -> None:
        if self.open:
            self.episodes.pop()
        self.start, self.worsened[now] = now, 0  # the pages that turned then are no measure of how many usually do

    def _judge(self, window: list[int], baseline: list[int]) -> bool:
        """Open an episode or note a step if the window is worse than the baseline. True once an episode is settled."""
        now, last = window[-1], baseline[-1]
        after = self.rate([now])
        if after - min(self.rate([last]), self.rate(baseline)) < LEAST_RELATIVE_RISE:
            return False
        baseline = self._since_last_improvement(baseline)
        before = self.rate(baseline)
        if not is_large(before, after):
            return False
        has_lasted = all(is_large(before, self.rate([row])) for row in window)
        if not has_lasted and self.rate(window) - before < LEAST_RISE:
            return False

        paired = _sum(self.paired, window)
        same_urls = paired >= max(LEAST_URLS * len(window), LEAST_PAIRED_SHARE * _sum(self.total, window))
        turned = _sum(self.worsened, window) - _sum(self.healed, window)
        period = self.history.periods[now]
        rise = turned * len(window) / paired if same_urls else 0
        if same_urls and not (turned >= LEAST_URLS and is_large(before, before + rise)):
            if after - before < BEYOND_SAMPLES:
                if len(window) == 1 and self._new_urls_stand_out(now, last):
                    self.steps.append(Step(self.metric, period, "sample", self.rate([last]), after))
                return False
            same_urls = False
        # The host's rate is evidence only where most of its rise is on the same URLs, and not on new ones.
        rate_speaks = not same_urls or after - before >= BEYOND_SAMPLES or rise >= 2 / 3 * (self.rate(window) - before)
        # Where one week would do, each longer window is one more try, and reaches into weeks whose sample differed.
        tries = len(window) ** 2 if can_judge(self.total[now], _sum(self.total, baseline)) else 1
        is_significant = rate_speaks and self.chance(window, baseline) < SIGNIFICANCE / tries
        if not (is_significant or (same_urls and self._many_turned(now, baseline))):
            return False
        # While another incident lasts the baseline grows old, so what changed is asked of the period just before.
        last = max(row for row in range(window[0]) if self.total[row])
        # No test of chance allows for a server's bad hour, other products' habits, or what drifted during an incident.
        may_pass = self.metric == "failed" or not same_urls or last != baseline[-1]
        if may_pass and len(window) == 1 and not self._was_passing(last) and after - before < LEAST_DOUBTFUL_RISE:
            self.steps.append(Step(self.metric, period, "passing", before, after))
            return False
        since, healthy = self.history.periods[window[0]], self.history.periods[last]
        self.episodes.append(
            Episode(self.metric, since, period, healthy, before, after, self.total[now], period, after)
        )
        self.episodes[-1].same_urls, self.baseline = same_urls, baseline
        return True

    def _was_passing(self, row: int) -> bool:
        return any(step.reason == "passing" and step.period == self.history.periods[row] for step in self.steps)

    def _since_last_improvement(self, baseline: list[int]) -> list[int]:
        """A host that got better is held to its new standard."""
        for start in range(len(baseline) - 1, 0, -1):
            older, newer = baseline[start - 1 : start], baseline[start:]
            if self.rate(older) - self.rate(newer) >= 2 * LEAST_RISE and self.chance(older, newer) < SIGNIFICANCE:
                return newer
        return baseline

    def _many_turned(self, now: int, baseline: list[int]) -> bool:
        """Compare how many good URLs turned bad with how many usually do: pages that always fail add no noise."""
        at_risk = self.paired[now] - self.failed_before[now]
        usually_at_risk = _sum(self.paired, baseline) - _sum(self.failed_before, baseline)
        if not usually_at_risk:  # in the second week, all there is to go by is how many turned the other way
            return chance(self.worsened[now], self.paired[now], self.healed[now], self.paired[now]) < SIGNIFICANCE
        return chance(self.worsened[now], at_risk, _sum(self.worsened, baseline), usually_at_risk) < SIGNIFICANCE

    def _new_urls_stand_out(self, now: int, last: int) -> bool:
        turned = (self.worsened[now] - self.healed[now]) / self.paired[now]
        before, after = self.rate([last]), self.rate([now])
        return is_large(before, after) and turned < (after - before) / 2 and self.chance([now], [last]) < SIGNIFICANCE

    def _follow(self, episode: Episode, now: int) -> None:
        periods = self.history.periods
        onset, broken = periods.index(episode.since), periods.index(episode.last_broken)
        rate = self.rate([now])
        if self.total[now] < self.total[broken] / 2 and self.chance([broken], [now]) >= 0.01 and rate < episode.after:
            return  # a few good pages early in a week prove nothing
        if self._has_leapt(episode, now, broken, onset):
            episode.detected, episode.worsened_from = periods[now], episode.after
        episode.after, episode.pages, episode.worst = rate, self.total[now], max(episode.worst, rate)

        turned, healed = _sum(self.worsened, range(onset, now + 1)), _sum(self.healed, range(onset + 1, now + 1))
        if self._is_back(episode, now, mended=healed / turned if episode.same_urls else 0):
            episode.ended = periods[now]
            episode.left_sample = episode.same_urls and healed < turned / 4
        else:
            episode.last_broken = periods[now]

    def _has_leapt(self, episode: Episode, now: int, broken: int, onset: int) -> bool:
        """A small incident must not hide a large one. Its second period may only complete a change in mid-week."""
        is_far_worse = now - onset > 1 and self.rate([now]) - episode.worst >= LEAST_LEAP
        return is_far_worse and self.chance([now], [broken]) < SIGNIFICANCE

    def _is_back(self, episode: Episode, now: int, mended: float) -> bool:
        """Most of the rise is gone, and the rest is small, or chance, or a drift of the sample."""
        rate = self.rate([now])
        rest = (rate - episode.before) / (episode.worst - episode.before)
        is_small = not is_large(episode.before, rate) or (rate - episode.before) * self.total[now] < LEAST_URLS - 1
        is_chance = (rest <= 1 / 3 or mended >= 0.75) and self.chance([now], self.baseline) >= SIGNIFICANCE
        is_drift = mended >= 0.9 and rate < 3 * episode.before
        return rest <= 1 / 2 and (is_small or is_chance or is_drift)


def _sum(counts: list[int], rows: Sequence[int]) -> int:
    return sum(counts[row] for row in rows)


def _may_rise(history: History) -> NDArray[np.bool_]:
    """Where the rules could find anything. This only saves time: nearly every rate is flat in nearly every week."""
    turned = history.worsened - history.healed
    share = turned / np.maximum(history.paired, 1)
    rates = history.failing / np.maximum(history.total, 1)
    is_unpaired = history.paired < np.maximum(LEAST_URLS, LEAST_PAIRED_SHARE * history.total)
    is_unpaired[0] = False
    # A rise on the same URLs, over pooled weeks too, shows in at least one of them.
    stirs = is_unpaired | (share >= LEAST_RELATIVE_RISE / 2)
    lately = np.stack([np.roll(stirs, back, axis=0) for back in range(POOLED_PERIODS)]).any(axis=0)
    jumps = rates - np.roll(rates, 1, axis=0) >= LEAST_RELATIVE_RISE - 1e-9
    return np.asarray((history.failing >= LEAST_URLS) & (lately | jumps))


def rate_episodes(
    history: History, known: Sequence[Episode], restarts: Restarts = ()
) -> tuple[list[Episode], list[Step]]:
    """Replay the host's periods in order. A period inside any episode, a known one too, is no baseline for any rate."""
    may_rise = _may_rise(history)
    watches = [_Watch(history, int(column), may_rise[:, column].tolist()) for column in np.flatnonzero(may_rise.any(0))]
    healthy: list[int] = []
    for now, period in enumerate(history.periods):
        for watch in watches:
            watch.look(now, healthy)
            if (watch.metric, period) in restarts:
                watch.restart(now)
        open_since = [
            episode.since for watch in watches if (episode := watch.open) and watch.metric not in STRUCTURE_WARNINGS
        ]
        if open_since:
            healthy = [row for row in healthy if history.periods[row] < min(open_since)]
        elif not any(episode.covers(period) for episode in known):
            healthy = [*healthy[-4 * BASELINE_PERIODS :], now]
    return [e for watch in watches for e in watch.episodes], [step for watch in watches for step in watch.steps]


def next_due(weeks: Sequence[str], pages: Sequence[int]) -> str | None:
    """The week in which a host is expected again, going by its usual rhythm.

    >>> next_due(["2026-W01", "2026-W03", "2026-W05"], [9, 9, 9]), next_due(["2026-W01"], [2])
    ('2026-W07', None)
    """
    if not weeks or (len(weeks) == 1 and pages[0] < LEAST_PAGES):
        return None
    gaps = sorted(weeks_between(*pair) for pair in pairwise(weeks[-BASELINE_PERIODS - 1 :]))
    # The upper quartile suits a monthly rhythm of four or five weeks, and forgets a lone outage.
    rhythm = gaps[(len(gaps) - 1) * 3 // 4] if gaps else 1
    return shift_week(weeks[-1], rhythm) if rhythm <= LONGEST_RHYTHM else None


def silence(weeks: Sequence[str], pages: Sequence[int], week: str, finished: bool) -> Episode | None:
    """The host's silence, if it lasts in the given week or ends in it. An unfinished week never starts one."""
    is_back = weeks[-1] == week
    earlier = len(weeks) - is_back
    since = next_due(weeks[:earlier], pages[:earlier])
    last_judged = week if finished and not is_back else shift_week(week, -1)
    if since is None or since > last_judged:
        return None
    regular = sum(weeks_between(*pair) <= LONGEST_RHYTHM for pair in pairwise(weeks[:earlier][-BASELINE_PERIODS:]))
    if regular + 1 < ESTABLISHED_WEEKS and weeks_between(since, week) > LONGEST_RHYTHM:
        return None
    usual = median_low(pages[:earlier][-BASELINE_PERIODS:])
    now = pages[-1] if is_back else 0
    return Episode(
        "silent", since, since, weeks[earlier - 1], usual, now, now, last_judged, 0, week if is_back else None
    )


def missing_products(
    periods: Sequence[str],
    products: Sequence[int],
    others: Sequence[OtherPages],
    open_week: str,
    restarts: Restarts = (),
) -> list[Episode]:
    """Product pages that gave way to others. A crawl that keeps only final URLs shows a redirect in no other way."""
    episodes: list[Episode] = []
    healthy: list[int] = []
    for now, period in enumerate(periods):
        episode = episodes[-1] if episodes and not episodes[-1].ended else None
        is_whole = period < open_week
        baseline = healthy[-BASELINE_PERIODS:] or [now]
        usual = max(median_low(products[row] for row in baseline), products[baseline[-1]])  # the range may have grown
        lost = usual - products[now]
        extra, stand_ins = (
            others[now][kind] - max(others[row][kind] for row in baseline) for kind in range(len(OtherPages._fields))
        )
        has_cause = extra >= max(LEAST_URLS, lost / 2) or (is_whole and (stand_ins > 0 or lost >= 0.9 * usual))
        share = max(lost / max(usual, 1), 0)
        if has_cause and lost >= LEAST_PAGES and share >= LEAST_MISSING:
            if not episode:
                episode = Episode(MISSING_PRODUCTS, period, period, periods[baseline[-1]], 0, 0, usual, period, 0)
                episodes.append(episode)
            episode.last_broken, episode.worst = period, max(episode.worst, share)
        elif episode and (is_whole or share < LEAST_MISSING):
            episode.ended = period
        elif episode:
            continue
        if episode:
            episode.after = episode.shares[period] = share
        if (MISSING_PRODUCTS, period) in restarts:
            episodes, healthy = [one for one in episodes if one.ended], [now]
        elif not episode or episode.ended:
            healthy.append(now)
    return episodes
