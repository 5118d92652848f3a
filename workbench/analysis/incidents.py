"""Every host's episodes, grouped so that one incident is one finding however many rates it moved."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from statistics import median_low
from typing import Literal

import numpy as np
from duckdb import DuckDBPyConnection

from workbench.analysis.detection import (
    BASELINE_PERIODS,
    LEAST_DOUBTFUL_RISE,
    SIGNIFICANCE,
    Episode,
    History,
    Restarts,
    Step,
    can_judge,
    chance,
    is_large,
    missing_products,
    rate_episodes,
)
from workbench.analysis.metrics import (
    ACCESS_METRICS,
    FIELD_PREFIX,
    METRICS,
    MISSING_PRODUCTS,
    PRICE_METRICS,
    STRUCTURE_WARNINGS,
)
from workbench.analysis.shifts import COMPARABLE, shift_episodes
from workbench.analysis.tallies import Counts, OtherPages, Tallies
from workbench.analysis.values import LEAST_URLS, Values, host_values, sql_text, watched_fields
from workbench.store.acknowledgements import Acknowledgement

State = Literal["new", "ongoing", "acknowledged", "recovered"]
Acknowledged = list[tuple[Acknowledgement, list[Episode]]]

_GRAVITY = [*ACCESS_METRICS, MISSING_PRODUCTS, "currency_change", "price_jump", "price_change", *PRICE_METRICS]

# By acknowledged week and metric, for each later period: the products that have turned bad since, of so many.
Turned = dict[tuple[str, str], dict[str, tuple[int, int]]]

_TURNED = """
    WITH own AS MATERIALIZED (
        SELECT host, known, product, week, period, bool_or({condition}) AS fails
        FROM classified JOIN (SELECT DISTINCT unnest($hosts) AS host, unnest($weeks) AS known) USING (host)
        WHERE week >= known AND week >= $first AND role {role} GROUP BY ALL
    )
    SELECT host, known, period, count(*) FILTER (fails AND NOT failed), count(*)
    FROM own JOIN (
        SELECT known, product, bool_or(fails) AS failed FROM own WHERE week = known GROUP BY ALL
    ) USING (known, product)
    WHERE week > known GROUP BY ALL
"""


@dataclass(frozen=True)
class Incident:
    host: str
    state: State
    lead: Episode  # the one that names it
    episodes: list[Episode]
    shown_in: str = ""  # its last period before another incident began, and so the one that shows its cause
    invalid_since: str | None = None  # when the host's pages began to have invalid JSON, if they had by then
    acknowledgement: Acknowledgement | None = None

    @property
    def was_survived(self) -> bool:
        """The markup got untidy, and every value is still read."""
        return all(episode.metric in STRUCTURE_WARNINGS for episode in self.episodes)


@dataclass(frozen=True)
class HostHistory:
    """What replaying a host's periods found."""

    host: str
    periods: list[str]
    pages_seen: list[int]
    pages_tried: list[int]
    episodes: list[Episode]
    steps: list[Step]
    is_comparable: bool  # enough of its latest period's products were fetched before
    acknowledged: Acknowledged  # these episodes are not among the others
    spread: dict[tuple[str, str], str]  # by acknowledged week and metric: since when it has been on other products

    @property
    def usual_pages(self) -> int:
        """Before its latest period."""
        return median_low(self.pages_tried[-BASELINE_PERIODS - 1 : -1] or [0])

    @property
    def is_large_enough(self) -> bool:
        return can_judge(self.pages_tried[-1], sum(self.pages_tried[-BASELINE_PERIODS - 1 : -1]))

    def incidents(self, period: str) -> list[Incident]:
        """Those that are open in the period, or end in it."""
        found = []
        for group in self._groups():
            if lasting := [episode for episode in group if episode.ended is None]:
                lead = _lead(lasting)
                is_new = lead.detected == period and lead is _lead([e for e in group if e.ended in {None, period}])
                state: State = "new" if is_new else "ongoing"
                found.append(self._incident(state, lead, lasting, group))
            elif ending := [episode for episode in group if episode.ended == period]:
                lead = _lead(ending)
                if not (lead.is_superseded or self._is_only_hidden(lead)):
                    found.append(self._incident("recovered", lead, ending, group))
        known = [one for entry, group in self.acknowledged if (one := self._acknowledged(entry, group, period))]
        still_open = {_subject(one.lead) for one in known if one.state in ("new", "ongoing")}
        return [one for one in found if one.state != "recovered" or _subject(one.lead) not in still_open] + known

    def _acknowledged(self, entry: Acknowledgement, group: list[Episode], period: str) -> Incident | None:
        """None once it is over, and while a later alert on the same thing tells more."""
        lasting = [episode for episode in group if episode.ended is None]
        episodes = lasting or [episode for episode in group if episode.ended == period]
        if not episodes:
            return None
        lead = _lead(episodes)
        others = [*self.episodes, *(episode for _, others in self.acknowledged for episode in others)]
        later = (one for one in others if _subject(one) == _subject(lead) and one.since > lead.since)
        since = min(filter(None, (self.spread.get((entry.week, one.metric)) for one in lasting)), default=None)
        if any(one.ended is None or (one.ended == period and not since) for one in later):
            return None
        if not lasting:
            return None if lead.is_superseded else self._incident("recovered", lead, episodes, group)
        if since:
            before = self.periods[self.periods.index(since) - 1]
            lead = replace(lead, since=since, detected=since, baseline=before)
            return self._incident("new" if since == period else "ongoing", lead, lasting, group)
        if any(_has_outgrown(episode, entry) for episode in lasting):
            return self._incident("ongoing", lead, lasting, group)
        return replace(self._incident("acknowledged", lead, lasting, group), acknowledgement=entry)

    def _incident(self, state: State, lead: Episode, episodes: list[Episode], group: Sequence[Episode]) -> Incident:
        shown_in = self._last_alone(lead, group)
        invalid = (one.since for one in self.episodes if one.metric == "invalid_json" and one.covers(shown_in))
        return Incident(self.host, state, lead, episodes, shown_in, next(invalid, None))

    def _is_only_hidden(self, ended: Episode) -> bool:
        """Markup that has lost its price no longer differs from the page, and that is no recovery."""
        losses = (one for one in self.episodes if one.metric == "markup_null_price" and one.since == ended.ended)
        return ended.metric == "mismatch" and any(loss.worst - loss.before >= ended.worst / 2 for loss in losses)

    def _last_alone(self, lead: Episode, group: Sequence[Episode]) -> str:
        others = (episode for episode in self.episodes if episode not in group)
        later = [other.since for other in others if other.since > lead.detected and other.covers(lead.last_broken)]
        return self.periods[self.periods.index(min(later)) - 1] if later else lead.last_broken

    def _groups(self) -> list[list[Episode]]:
        groups: list[list[Episode]] = []
        for episode in sorted(self.episodes, key=lambda episode: episode.since):
            group = next((group for group in groups if self._began_together(group[0], episode)), None)
            group.append(episode) if group else groups.append([episode])
        return groups

    def _began_together(self, first: Episode, later: Episode) -> bool:
        """A change in mid-week moves some rates that week and the rest in the next."""
        if (first.metric in ACCESS_METRICS) != (later.metric in ACCESS_METRICS):
            return False
        return first.covers(later.since) and self.periods.index(later.since) - self.periods.index(first.since) <= 1


def _subject(episode: Episode) -> str:
    return episode.field or episode.metric


def _has_outgrown(episode: Episode, entry: Acknowledgement) -> bool:
    """By steps too small for an alert of their own, or later in the very week that was acknowledged."""
    growth = round(episode.after - entry.shares[episode.metric], 3)
    return growth >= LEAST_DOUBTFUL_RISE and round(growth * episode.pages) >= LEAST_URLS


def _lead(episodes: Sequence[Episode]) -> Episode:
    """The gravest of those that are about as widespread as any."""

    def gravity(episode: Episode) -> tuple[int, bool, bool, bool]:
        rank = _GRAVITY.index(episode.metric) if episode.metric in _GRAVITY else len(_GRAVITY)
        return (
            rank,
            episode.metric in STRUCTURE_WARNINGS,
            not episode.metric.startswith(FIELD_PREFIX),
            not episode.shift,
        )

    losses = [episode for episode in episodes if episode.metric not in STRUCTURE_WARNINGS] or episodes
    widest = max(episode.worst - episode.before for episode in losses)
    return min((episode for episode in losses if episode.worst - episode.before >= widest / 2), key=gravity)


def _counts(tallies: Tallies) -> tuple[list[str], dict[str, Counts]]:
    content = [name for name in METRICS if name not in ACCESS_METRICS]
    read = tallies.read.compared(np.hstack([tallies.fails(content), ~tallies.has_field("structured_fields")]))
    tried = tallies.tried.compared(tallies.fails(ACCESS_METRICS))
    names = [*ACCESS_METRICS, *content, *(FIELD_PREFIX + field for field in tallies.fields)]
    return names, {key: np.hstack([tried[key], read[key]]) for key in read}


def replay(
    connection: DuckDBPyConnection, tallies: Tallies, open_week: str, acknowledgements: Sequence[Acknowledgement]
) -> Iterator[HostHistory]:
    """Alerts keep no state: each review works them out again from the first week on. `open_week` is not over."""
    names, counts = _counts(tallies)
    turned = _turned_since(connection, acknowledgements)
    for (host, rows), values in zip(tallies.hosts.items(), host_values(connection, tallies), strict=True):
        site = tallies.settings.site(host)
        periods, tried, seen, matched = (
            tallies.periods[name][rows].tolist() for name in ("period", "pages_tried", "pages_seen", "pages_matched")
        )
        applies = [
            name.removeprefix(FIELD_PREFIX) in site.tracked
            if name.startswith(FIELD_PREFIX)
            else site.sells_products or name not in PRICE_METRICS
            for name in names
        ]
        metrics = [name for name, kept in zip(names, applies, strict=True) if kept]
        history = History(periods, metrics, **{key: count[rows][:, applies] for key, count in counts.items()})
        others = [tallies.others.get((host, period), OtherPages()) for period in periods]
        play = partial(_play, history, values, watched_fields(site), tried, others, open_week)
        own = [entry for entry in acknowledgements if entry.host == host]
        episodes, steps, acknowledged = _play_acknowledged(play, history, own)
        is_comparable = matched[-1] >= COMPARABLE * min(tried[-1], max(tried[:-1], default=0))
        spread = _spread_in(history, turned.get(host, {}))
        yield HostHistory(host, periods, seen, tried, episodes, steps, is_comparable, acknowledged, spread)


def _play(
    history: History,
    values: Values,
    fields: list[str],
    tried: list[int],
    others: list[OtherPages],
    open_week: str,
    restarts: Restarts,
) -> tuple[list[Episode], list[Step]]:
    shifts, shift_steps = shift_episodes(values, history.periods, fields, restarts)
    known = shifts + missing_products(history.periods, tried, others, open_week, restarts)
    episodes, steps = rate_episodes(history, known, restarts)
    return known + episodes, shift_steps + steps


def _play_acknowledged(
    play: Callable[[Restarts], tuple[list[Episode], list[Step]]], history: History, entries: list[Acknowledgement]
) -> tuple[list[Episode], list[Step], Acknowledged]:
    """Set each acknowledgement's episodes aside, and play again with what they changed as the standard."""
    restarts: set[tuple[str, str]] = set()
    acknowledged: Acknowledged = []
    episodes, steps = play(restarts)
    for entry in sorted(entries, key=lambda entry: entry.week):
        periods = [period for period in history.periods if period.partition(" ")[0] <= entry.week]
        candidates = [*episodes, *(episode for _, group in acknowledged for episode in group)]
        meant = [one for one in candidates if one.metric in entry.shares and periods and one.covers(periods[-1])]
        group = list({one.metric: one for one in sorted(meant, key=lambda one: one.since)}.values())
        for episode in group:
            restarts.add((_subject(episode), _last_measured(episode, history, periods)))
            # Only a shop's own choice can be for good, and to go back on it is another change. All else is mended.
            is_choice = episode.shift and (episode.field == "currency" or episode.shift.kind == "changed")
            is_replaced = any(_subject(one) == _subject(episode) and one.since == episode.ended for one in episodes)
            if episode.ended and not is_replaced and (entry.until or not is_choice):
                restarts.add((_subject(episode), episode.ended))
        if group:
            acknowledged = [(old, [one for one in ones if one not in group]) for old, ones in acknowledged]
            acknowledged.append((entry, group))
            episodes, steps = play(restarts)
    return episodes, steps, acknowledged


def _last_measured(episode: Episode, history: History, periods: list[str]) -> str:
    if episode.shares:
        return max(period for period in periods if period in episode.shares)
    return periods[int(np.flatnonzero(history.total[: len(periods), history.metrics.index(episode.metric)])[-1])]


def _turned_since(connection: DuckDBPyConnection, entries: Sequence[Acknowledgement]) -> dict[str, Turned]:
    """By host. An acknowledged rate, though it is no higher, may now come from other products."""
    turned: dict[str, Turned] = defaultdict(lambda: defaultdict(dict))
    for metric in {metric for entry in entries for metric in entry.shares}:
        if metric in METRICS:
            condition = METRICS[metric].condition
        elif metric.startswith(FIELD_PREFIX):
            condition = f"NOT list_contains(structured_fields, {sql_text(metric.removeprefix(FIELD_PREFIX))})"
        else:
            continue  # values are held against the acknowledged week's, product by product
        hosts, weeks = zip(*((entry.host, entry.week) for entry in entries if metric in entry.shares), strict=True)
        query = _TURNED.format(condition=condition, role="<> 'other'" if metric in ACCESS_METRICS else "= 'product'")
        found = connection.execute(query, {"hosts": list(hosts), "weeks": list(weeks), "first": min(weeks)})
        for host, week, period, bad, among in found.fetchall():
            turned[host][week, metric][period] = bad, among
    return turned


def _spread_in(history: History, turned: Turned) -> dict[tuple[str, str], str]:
    """The period since which too many have turned, for each acknowledged week and metric where that still lasts.

    A fault may strike at random. Then as many heal in a week as turn, and those that healed are the measure."""
    spread = {}
    for (week, metric), counts in turned.items():
        if metric not in history.metrics:
            continue
        rows = [row for row, period in enumerate(history.periods) if period.partition(" ")[0] <= week]
        rows, column = rows[-BASELINE_PERIODS:], history.metrics.index(metric)
        healed, paired = history.healed[rows, column], history.paired[rows, column]
        usual = max(healed[-1] / max(paired[-1], 1), healed.sum() / max(paired.sum(), 1))
        total = int(history.total[rows, column].sum())
        many = {
            period
            for period, (bad, among) in counts.items()
            if bad >= LEAST_URLS
            and is_large(usual, bad / among)
            and chance(bad, among, round(usual * total), total) < SIGNIFICANCE
        }
        if lasting := list(takewhile(many.__contains__, sorted(counts, reverse=True))):
            spread[week, metric] = lasting[-1]
    return spread
