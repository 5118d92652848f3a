"""What is worth saying of a host without an alert."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from workbench.analysis.causes import RENDERING, price_move
from workbench.analysis.detection import LEAST_PAIRED_SHARE, SIGNIFICANCE, Step, chance, is_large
from workbench.analysis.incidents import HostHistory
from workbench.analysis.metrics import pages_behind, predicate
from workbench.analysis.samples import ShapeCounts, shape_counts
from workbench.analysis.shapes import PathChange, changed_paths, describe
from workbench.analysis.tallies import Tallies
from workbench.analysis.values import LEAST_URLS
from workbench.model.sources import SOURCE_NAMES
from workbench.settings import Settings
from workbench.wording import counted, percent, sentence, when

LEAST_SHAPE_CHANGE = 0.25
LEAST_LOSS = 0.05  # of coverage, below which extraction counts as having survived
SHRUNK = 0.7  # of the usual number of pages
LEAST_USUAL_PAGES = 10
FEWEST_PRICES = 0.1  # of a host's pages; with no more, it gives none to speak of
DRIFT_PERIODS = 12
DRIFT_METRICS = ("failed", "null_price", "markup_null_price", "mismatch")

# Listings and the like count only for a host that gave no product page.
_DELIVERED = """
    SELECT host, count(*), count(*) FILTER (status = 'ok'), count(price_minor),
        arg_max(reason, (among, reason)) FILTER (price_minor IS NULL)
    FROM (
        SELECT *, count(*) OVER (PARTITION BY host, reason) AS among FROM (
            SELECT host, status, price_minor, if(status = 'no_product', page_kind, null_reason) AS reason
            FROM classified WHERE week = $week
            QUALIFY role <> 'other' OR bool_and(role <> 'product') OVER (PARTITION BY host)))
    GROUP BY host ORDER BY count(*) DESC, host
"""
_EXPLORE = "`workbench explore` shows what the pages hold."
_REMEDIES = {
    "shell": f"The pages are empty JavaScript shells. {RENDERING}",
    "other": f"No product is found on them. {RENDERING}",
    "no_markup": f"The pages have no markup and show no price. {RENDERING}",
    "missing_currency": "The amounts have no currency code: set the site's `currency`.",
    "failed": "The pages fail to load.",
    "wall": "The crawler gets a consent wall or a login page.",
    "listing": "The pages are listings: fetch those of the products.",
}

# Gravest first. With any but the last, a host is not called steady.
NOTE_KINDS = ("prices", "frozen", "stock", "passing", "drift", "volume", "sample", "no_prices", "shape")


class Note(NamedTuple):
    host: str
    kind: str
    text: str

    @property
    def is_doubt(self) -> bool:
        return self.kind != NOTE_KINDS[-1]


def doubts(
    connection: DuckDBPyConnection, histories: Sequence[HostHistory], tallies: Tallies, week: str, finished: bool
) -> list[Note]:
    """The notes of every kind but `shape`."""
    seen_twice = _seen_twice(histories, week)
    notes = [note for one in seen_twice if not _is_told(one) for note in _host_notes(one, finished)]
    notes += [note for history in seen_twice if (note := _drift(history, tallies))]
    told = {one.host for one in histories for incident in one.incidents(week) if not incident.was_survived}
    notes += [note for note in _unpriced(connection, week, tallies.settings) if note.host not in told]
    return sorted(notes, key=lambda note: NOTE_KINDS.index(note.kind))


def shape_notes(
    connection: DuckDBPyConnection,
    histories: Sequence[HostHistory],
    tallies: Tallies,
    week: str,
    carriers: Mapping[tuple[str, str], str],
) -> Iterator[Note]:
    """`carriers` has the source of most prices, by host and week."""
    untold = [history for history in _seen_twice(histories, week) if not _is_told(history)]
    shapes = shape_counts(connection, [(one.host, period) for one in untold for period in one.periods[-2:]])
    for history in untold:
        host, last = history.host, history.periods[-2]
        changes = _shape_changes(shapes[host, last], shapes[host, week])
        untidy = [incident.lead for incident in history.incidents(week) if incident.state == "new"]
        said = [sentence(describe(changes))] if changes else []
        said += [f"{percent(episode.after)} of pages now {predicate(episode.metric)}." for episode in untidy]
        if not said:
            continue
        old, new = carriers.get((host, last)), carriers.get((host, week))
        if old and new and old != new:
            verb = "carry" if new == "selector" else "carries"
            said.append(sentence(f"{SOURCE_NAMES.get(new, new)} now {verb} the price"))
        coverage = tallies.by_period(host, "coverage")
        yield Note(host, "shape", " ".join([*said, _coverage_text(coverage[last], coverage[week])]))


def _seen_twice(histories: Sequence[HostHistory], week: str) -> list[HostHistory]:
    return [history for history in histories if history.periods[-1] == week and len(history.periods) > 1]


def _is_told(history: HostHistory) -> bool:
    """A finding tells what changed in its latest week."""
    week = history.periods[-1]
    return any(
        one.state in ("new", "recovered") or (one.acknowledgement and one.lead.detected == week)
        for one in history.incidents(week)
        if not one.was_survived
    )


def _unpriced(connection: DuckDBPyConnection, week: str, settings: Settings) -> Iterator[Note]:
    """Alerts are about change, so a host that was never any good needs saying too."""
    for host, pages, subjects, priced, reason in connection.execute(_DELIVERED, {"week": week}).fetchall():
        site = settings.site(host)
        usable, wanted = (priced, "usable price") if site.sells_products else (subjects, site.entity)
        if usable <= FEWEST_PRICES * pages:
            among = f"on only {usable:,} of its {pages:,} pages" if usable else f"on its {counted(pages, 'page')}"
            text = f"It gives {'a' if usable else 'no'} {wanted} {among}. {_REMEDIES.get(reason, _EXPLORE)}"
            yield Note(host, "no_prices", text)


def _host_notes(history: HostHistory, finished: bool) -> Iterator[Note]:
    host, (last, week) = history.host, history.periods[-2:]
    usual, pages = history.usual_pages, history.pages_tried[-1]
    if finished and pages <= SHRUNK * usual and usual >= LEAST_USUAL_PAGES:
        yield Note(host, "volume", f"Only {pages:,} of the usual {usual:,} product pages arrived.")
    steps = {step.reason: step for step in reversed(history.steps) if step.period == week}
    yield from (Note(host, reason, _step_text(step, last)) for reason, step in steps.items())


def _drift(history: HostHistory, tallies: Tallies) -> Note | None:
    """A rate that rose too slowly for any week to stand out from the baseline, which rose with it."""
    host, recent = history.host, history.periods[-DRIFT_PERIODS:]
    first, now = recent[0], recent[-1]
    moments = [step.period for step in history.steps if step.reason == "sample"]
    moments += [one.ended or now for one in history.episodes]
    moments += [entry.week for entry, _ in history.acknowledged]
    if len(recent) < DRIFT_PERIODS / 2 or any(moment > first for moment in moments):
        return None
    for metric in DRIFT_METRICS:
        rates, pages = tallies.by_period(host, metric), tallies.by_period(host, pages_behind(metric))
        before, after, old, new = rates[first], rates[now], pages[first], pages[now]
        if is_large(before, after) and chance(round(after * new), new, round(before * old), old) < SIGNIFICANCE:
            start = f"{percent(before)} in {when(first, now)}"
            return Note(host, "drift", f"{percent(after)} of pages {predicate(metric)}, slowly up from {start}.")
    return None


def _coverage_text(was: float, now: float) -> str:
    if was - now >= LEAST_LOSS:
        return f"Coverage fell from {percent(was)} to {percent(now)}, though no new alert is raised."
    return f"Coverage {'rose to' if now - was >= LEAST_LOSS else 'held, at'} {percent(now)}."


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


def _step_text(step: Step, last: str) -> str:
    if step.reason == "prices":
        moved = f"The prices of {percent(step.after)} of the products moved: typically they {price_move(step.factor)}"
        return f"{moved}. No new struck-out price marks it as a sale, so check that this is the shop's own doing."
    if step.reason == "stock":
        return f"{percent(step.after)} of the products that were in stock no longer are, which is much for a season."
    if step.reason == "frozen":
        usual = f"at least {percent(step.before)} do in any other week"
        return f"No price changed, where {usual}: the crawler may be getting old copies."
    moved = f"{percent(step.after)} of pages {predicate(step.metric)}, up from {percent(step.before)}"
    if step.reason == "passing":
        return f"{moved}. It becomes an alert if it lasts."
    return f"{moved}, but the URLs also fetched in {when(last, step.period)} are as they were: the sample changed."
