"""What changed without an alert: markup that extraction survived, a new sample of URLs, our own code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from workbench.analysis.detection import (
    BASELINE_PERIODS,
    LEAST_PAIRED_SHARE,
    LEAST_URLS,
    SIGNIFICANCE,
    chance,
    is_large,
)
from workbench.analysis.episodes import Step
from workbench.analysis.incidents import HostHistory
from workbench.analysis.metrics import ACCESS_METRICS, predicate
from workbench.analysis.samples import ShapeCounts, shape_counts
from workbench.analysis.shapes import PathChange, changed_paths, describe
from workbench.wording import SOURCE_NAMES, percent, sentence, when

LEAST_SHAPE_CHANGE = 0.25
LEAST_LOSS = 0.05  # of coverage, below which extraction counts as having survived
SHRUNK = 0.25  # of the usual number of pages
LEAST_USUAL_PAGES = 20
DRIFT_PERIODS = 12
DRIFT_METRICS = ("failed", "null_price", "markup_null_price", "mismatch")


class Note(NamedTuple):
    host: str
    kind: str  # `shape`, `sample`, `ours`, `drift` or `volume`
    text: str


@dataclass(frozen=True)
class _Facts:
    """Each by host and week."""

    shapes: Mapping[tuple[str, str], ShapeCounts]
    coverage: Mapping[tuple[str, str], float]
    carriers: Mapping[tuple[str, str], str]  # the source of most prices


def notes_on(
    connection: DuckDBPyConnection,
    histories: Sequence[HostHistory],
    rates: pd.DataFrame,
    sources: pd.DataFrame,
    week: str,
    finished: bool,
) -> list[Note]:
    seen_twice = [history for history in histories if history.periods[-1] == week and len(history.periods) > 1]
    prices = sources[sources["field"] == "price"].sort_values("pages", kind="stable")
    facts = _Facts(
        shapes=shape_counts(connection, [(one.host, period) for one in seen_twice for period in one.periods[-2:]]),
        coverage={(host, period): share for host, period, share in rates[["host", "week", "coverage"]].to_numpy()},
        carriers={(host, period): source for host, period, source in prices[["host", "week", "source"]].to_numpy()},
    )
    notes = [note for history in seen_twice for note in _host_notes(history, facts, finished)]
    by_host = rates.groupby("host")
    notes += [note for history in seen_twice if (note := _drift(history, by_host.get_group(history.host)))]
    return sorted(notes, key=lambda note: ("ours", "drift", "volume", "shape", "sample").index(note.kind))


def _host_notes(history: HostHistory, facts: _Facts, finished: bool) -> Iterator[Note]:
    host, (last, week) = history.host, history.periods[-2:]
    usual = median_low(history.pages_seen[-BASELINE_PERIODS - 1 : -1])
    if finished and history.pages_seen[-1] <= SHRUNK * usual and usual >= LEAST_USUAL_PAGES:
        yield Note(host, "volume", f"Only {history.pages_seen[-1]:,} of the usual {usual:,} pages arrived.")

    incidents = [one for one in history.incidents(week) if one.state != "ongoing"]
    if any(not incident.was_survived for incident in incidents):
        return  # the finding tells what changed
    changes = _shape_changes(facts.shapes[host, last], facts.shapes[host, week])
    steps = sorted((step for step in history.steps if step.period == week), key=lambda step: step.reason != "ours")
    if steps:
        yield Note(host, steps[0].reason, _step_text(steps[0], last, changes))
    if steps and steps[0].reason == "ours":
        return
    untidy = [incident.lead for incident in incidents if incident.state == "new"]
    said = [sentence(describe(changes))] if changes else []
    said += [f"{percent(episode.after)} of pages now {predicate(episode.metric)}." for episode in untidy]
    if said:
        yield Note(host, "shape", " ".join([*said, *_effects(facts, (host, last), (host, week))]))


def _drift(history: HostHistory, rates: pd.DataFrame) -> Note | None:
    """A rate that rose too slowly for any week to stand out from the baseline, which rose with it."""
    recent = rates.tail(DRIFT_PERIODS)
    first, now = recent.iloc[0], recent.iloc[-1]
    moments = [step.period for step in history.steps] + [one.ended or now["week"] for one in history.episodes]
    if len(recent) < DRIFT_PERIODS / 2 or any(moment > first["week"] for moment in moments):
        return None
    for metric in DRIFT_METRICS:
        before, after = first[metric], now[metric]
        old, new = (week["pages_tried" if metric in ACCESS_METRICS else "pages"] for week in (first, now))
        if is_large(before, after) and chance(round(after * new), new, round(before * old), old) < SIGNIFICANCE:
            start = f"{percent(before)} in {when(first['week'], now['week'])}"
            return Note(
                history.host, "drift", f"{percent(after)} of pages {predicate(metric)}, slowly up from {start}."
            )
    return None


def _effects(facts: _Facts, before: tuple[str, str], after: tuple[str, str]) -> Iterator[str]:
    old, new = facts.carriers.get(before), facts.carriers.get(after)
    if old and new and old != new:
        yield sentence(f"{SOURCE_NAMES.get(new, new)} now {'carry' if new == 'selector' else 'carries'} the price")
    was, now = facts.coverage[before], facts.coverage[after]
    if was - now >= LEAST_LOSS:
        yield f"Coverage fell from {percent(was)} to {percent(now)}, though no new alert is raised."
    else:
        yield f"Coverage {'rose to' if now - was >= LEAST_LOSS else 'held, at'} {percent(now)}."


def _shape_changes(before: ShapeCounts, after: ShapeCounts) -> list[PathChange]:
    same, old, new = after.same_urls.total(), before.all_pages.total(), after.all_pages.total()
    if same and same >= LEAST_PAIRED_SHARE * new:
        # A host of one or two pages can raise no alert, but a change on all of them is worth a note.
        least = max(LEAST_SHAPE_CHANGE, min(LEAST_URLS, new) / same)
        return changed_paths(before.same_urls, after.same_urls, least)

    def is_significant(change: PathChange) -> bool:
        sides = [(round(change.after * new), new), (round(change.before * old), old)]
        more, fewer = reversed(sides) if change.is_loss else sides
        return chance(*more, *fewer) < SIGNIFICANCE

    return list(filter(is_significant, changed_paths(before.all_pages, after.all_pages, LEAST_SHAPE_CHANGE)))


def _step_text(step: Step, last: str, changes: Sequence[PathChange]) -> str:
    moved = f"{percent(step.after)} of pages {predicate(step.metric)}, up from {percent(step.before)}"
    if step.reason == "sample":
        return f"{moved}, but the URLs also fetched in {when(last, step.period)} are as they were: the sample changed."
    also = f" The markup changed too: {describe(changes)}." if changes else ""
    return (
        f"{moved}, just as the extractor or the site's settings changed, so the step is probably ours.{also} "
        "After `workbench reprocess` the weeks can be compared again."
    )
