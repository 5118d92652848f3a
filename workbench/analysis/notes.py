"""What changed without being a fault of the site: markup that extraction survived, a new sample, our own code."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median_low
from typing import NamedTuple

import pandas as pd
from duckdb import DuckDBPyConnection

from workbench.analysis.detection import BASELINE_PERIODS, LEAST_PAIRED_SHARE, LEAST_URLS, SIGNIFICANCE, chance
from workbench.analysis.episodes import Step
from workbench.analysis.incidents import HostHistory
from workbench.analysis.metrics import FIELD_PREFIX, METRICS
from workbench.analysis.samples import ShapeCounts, shape_counts
from workbench.analysis.shapes import PathChange, changed_paths, describe
from workbench.analysis.wording import SOURCE_NAMES, percent, sentence, when

LEAST_SHAPE_CHANGE = 0.25
SHRUNK = 0.25  # of the usual number of pages


class Note(NamedTuple):
    host: str
    kind: str  # `shape`, `sample`, `ours` or `volume`
    text: str


def notes_on(
    connection: DuckDBPyConnection, histories: Sequence[HostHistory], sources: pd.DataFrame, week: str, finished: bool
) -> list[Note]:
    seen_twice = [history for history in histories if history.periods[-1] == week and len(history.periods) > 1]
    shapes = shape_counts(connection, [(one.host, period) for one in seen_twice for period in one.periods[-2:]])
    prices = sources[sources["field"] == "price"].sort_values("pages", kind="stable")
    carriers = dict(zip(zip(prices["host"], prices["week"], strict=True), prices["source"], strict=True))
    return [note for history in seen_twice for note in _host_notes(history, shapes, carriers, finished)]


def _host_notes(
    history: HostHistory,
    shapes: Mapping[tuple[str, str], ShapeCounts],
    carriers: Mapping[tuple[str, str], str],
    finished: bool,
) -> Iterator[Note]:
    host, (last, week) = history.host, history.periods[-2:]
    usual = median_low(history.pages_seen[-BASELINE_PERIODS - 1 : -1])
    if finished and history.pages_seen[-1] <= SHRUNK * usual and usual >= 20:
        yield Note(host, "volume", f"Only {history.pages_seen[-1]:,} of the usual {usual:,} pages arrived.")

    incidents = [one for one in history.incidents(week) if one.lead.detected == week or one.state == "recovered"]
    if any(not incident.was_survived for incident in incidents):
        return
    changes = _shape_changes(shapes[host, last], shapes[host, week])
    steps = sorted((step for step in history.steps if step.period == week), key=lambda step: step.reason != "ours")
    if steps:
        yield Note(host, steps[0].reason, _step_text(steps[0], last, changes))
    if steps and steps[0].reason == "ours":
        return
    untidy = [incident.lead for incident in incidents if incident.state == "new"]
    said = [sentence(describe(changes))] if changes else []
    said += [f"{percent(episode.after)} of pages now {METRICS[episode.metric].predicate}." for episode in untidy]
    if said:
        old, new = carriers.get((host, last)), carriers.get((host, week))
        moved = f"{SOURCE_NAMES.get(new, new)} now carries the price, and " if old and new and old != new else ""
        yield Note(host, "shape", " ".join([*said, sentence(f"{moved}no rate of extraction got worse")]))


def _shape_changes(before: ShapeCounts, after: ShapeCounts) -> list[PathChange]:
    same, old, new = after.same_urls.total(), before.all_pages.total(), after.all_pages.total()
    if same >= max(LEAST_URLS, LEAST_PAIRED_SHARE * new):
        return changed_paths(before.same_urls, after.same_urls, max(LEAST_SHAPE_CHANGE, LEAST_URLS / same))

    def is_significant(change: PathChange) -> bool:
        sides = [(round(change.after * new), new), (round(change.before * old), old)]
        more, fewer = reversed(sides) if change.is_loss else sides
        return chance(*more, *fewer) < SIGNIFICANCE

    return list(filter(is_significant, changed_paths(before.all_pages, after.all_pages, LEAST_SHAPE_CHANGE)))


def _step_text(step: Step, last: str, changes: Sequence[PathChange]) -> str:
    if step.metric in METRICS:
        wrong = METRICS[step.metric].predicate
    elif step.metric.startswith(FIELD_PREFIX):
        wrong = f"lack a structured {step.metric.removeprefix(FIELD_PREFIX)}"
    else:
        wrong = "changed currency" if step.metric == "currency_change" else "jumped in price"
    moved = f"{percent(step.after)} of pages {wrong}, up from {percent(step.before)}"
    if step.reason == "sample":
        return f"{moved}, but the URLs also fetched in {when(last, step.period)} are as they were: the sample changed."
    also = f" The markup changed too: {describe(changes)}." if changes else ""
    return (
        f"{moved}, just as the extractor or the site's settings changed, so the step is probably ours.{also} "
        "After `workbench reprocess` the weeks can be compared again."
    )
