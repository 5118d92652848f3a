"""Incidents put into words, with the pages and blocks that prove them."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import isnan
from typing import Any, get_args

from duckdb import DuckDBPyConnection

from workbench.analysis.causes import Cause, explain
from workbench.analysis.detection import LEAST_RISE
from workbench.analysis.incidents import Incident, State
from workbench.analysis.metrics import (
    ACCESS_METRICS,
    FIELD_PREFIX,
    MISSING_PRODUCTS,
    PRICE_METRICS,
    WARNING_CODES,
    predicate,
)
from workbench.analysis.samples import Change, Example, SampledPage, Samples, examples_of
from workbench.analysis.shapes import PathChange
from workbench.analysis.tallies import Tallies
from workbench.analysis.values import LEAST_URLS
from workbench.settings import Site
from workbench.store.acknowledgements import Acknowledgement
from workbench.wording import counted, listed, percent, sentence, when

ALERT_COLUMNS = ["host", "week", "metric", "state", "since", "before", "after", "pages", "cause", "note"]

MOST_MESSAGES = 3  # per page
MOST_FINDINGS = 10  # told in full
MOST_SILENT = 3  # among them, while other findings wait: a crawl that stopped must not hide the rest

_OUR_CHANGE = (
    "Our own extractor or settings changed in the same week, and the earlier pages could not be wholly redone; "
    "ingest them again to rule that out."
)
_BACK = {"": "The product pages are", "price": "Prices are"}
_WRONG_PRICES = ("price_jump", "price_change", "currency_change", "mismatch")
_MISSING_PRICES = (*ACCESS_METRICS, MISSING_PRODUCTS, "null_price", "quarantined")


@dataclass(frozen=True)
class Finding:
    host: str
    week: str
    metric: str
    state: State
    since: str
    before: float  # the baseline's rate; for a silent host, its usual number of pages
    after: float
    pages: int  # behind `after`
    cause: str
    cause_kind: str
    fault: str  # the cause without what our fallbacks make of it
    summary: str  # what happened, in a sentence
    baseline_week: str  # the last healthy one
    wrong_prices: int  # about how many products have a wrong price through it,
    missing_prices: int  # and how many have none
    acknowledgement: Acknowledgement = field(repr=False)  # the one that holds, or else one to fill in that would
    also_moved: list[str] = field(default_factory=list)
    is_current: bool = True  # False where the cause was last seen in an earlier week
    shares: dict[str, float] = field(default_factory=dict, repr=False)  # by week, where the metric is no rate
    failing: list[dict[str, Any]] = field(default_factory=list, repr=False)
    example: Example | None = field(default=None, repr=False)
    paths: list[PathChange] = field(default_factory=list, repr=False)  # how the markup of the failing pages changed
    workspace: str = field(default=".", repr=False)

    @property
    def is_open(self) -> bool:
        return self.state in ("new", "ongoing")

    @property
    def note(self) -> str:
        """The user's, on an acknowledged alert."""
        return self.acknowledgement.note

    @property
    def command(self) -> str:
        """What to run, in any folder, to look into it."""
        weeks = ",".join(dict.fromkeys([self.baseline_week, self.week]))
        parameters = ["-p", "host", self.host, "-p", "weeks", weeks, "-p", "warning", self.metric]
        return shlex.join(["workbench", "run", "investigate", "-w", self.workspace, *parameters])

    @property
    def weight(self) -> float:
        """Roughly how many pages' worth of data is at stake."""
        if self.metric == "silent":
            return self.before
        is_grave = self.metric not in WARNING_CODES and self.metric != "markup_null_price"
        return abs(self.after - self.before) * self.pages * (1 if is_grave else 0.25)


def find(connection: DuckDBPyConnection, incidents: Sequence[Incident], tallies: Tallies, period: str) -> list[Finding]:
    findings = [_silence(incident, period) for incident in incidents if incident.lead.metric == "silent"]
    if others := [incident for incident in incidents if incident.lead.metric != "silent"]:
        findings += _explained(connection, others, tallies, period)
    return ranked(findings)


def ranked(findings: Sequence[Finding]) -> list[Finding]:
    """The open ones first, by their harm. A wrong price does more than a missing one, since it gets used."""

    def rank(found: Finding) -> tuple[int, int, int, int, float, str]:
        state = get_args(State).index(found.state)
        group = 0 if found.is_open else state
        return group, -found.wrong_prices, -found.missing_prices, state, -found.weight, found.host

    return sorted(findings, key=rank)


def leading(findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """The findings that are told in full, and the rest."""
    surplus = [number for number, finding in enumerate(findings) if finding.metric == "silent"][MOST_SILENT:]
    order = sorted(range(len(findings)), key=lambda number: (not findings[number].is_open, number in surplus))
    told = set(order[:MOST_FINDINGS])
    return [findings[number] for number in sorted(told)], [one for n, one in enumerate(findings) if n not in told]


def _explained(
    connection: DuckDBPyConnection, incidents: Sequence[Incident], tallies: Tallies, period: str
) -> list[Finding]:
    wanted = [
        (one.host, moment)
        for one in incidents
        for moment in (one.lead.baseline, one.lead.since, one.lead.last_broken, one.shown_in)
    ]
    samples = Samples(connection, wanted, tallies.settings)
    findings, pairs = [], []
    for incident in incidents:
        host, lead = incident.host, incident.lead
        before, after = samples.pages(host, lead.baseline), samples.pages(host, lead.last_broken)
        change = Change(lead, before, after, incident.invalid_since, is_past=incident.shown_in != period)
        cause = _cause(incident, change, samples, tallies.settings.site(host))
        finding = _finding(incident, cause, _summary(incident, period), period)
        if lead.metric not in ACCESS_METRICS and not samples.were_read_alike(host, lead.baseline, lead.since):
            finding = replace(finding, cause=f"{finding.cause} {_OUR_CHANGE}")
        if lead.metric.startswith(FIELD_PREFIX):
            coverage = tallies.by_period(host, "coverage")
            was, now = coverage[lead.baseline], [share for share in coverage.values() if not isnan(share)][-1]
            finding = replace(finding, before=round(was, 4), after=round(now, 4))
        findings.append(replace(finding, failing=[_row(page, change) for page in change.failing], paths=change.paths))
        page = change.turned[0] if change.turned and change.turned[0].role == "product" else None
        pairs.append((change.earlier.get(page.product), page) if page else None)
    return [
        replace(finding, example=shown) for finding, shown in zip(findings, examples_of(connection, pairs), strict=True)
    ]


def _cause(incident: Incident, change: Change, samples: Samples, site: Site) -> Cause:
    lead = incident.lead
    if incident.shown_in != lead.last_broken:
        return explain(replace(change, after=samples.pages(incident.host, incident.shown_in)), site)
    cause = explain(change, site)
    # Two faults can begin in one week, each on its own pages.
    told = {page.product for page in change.failing}
    rest = [page for page in change.after if page.product not in told]
    for episode in incident.episodes:
        if episode is not lead and episode.metric in PRICE_METRICS:
            other = replace(change, episode=episode, after=rest)
            is_many = len(other.turned) >= max(LEAST_URLS, LEAST_RISE * len(change.after))
            if is_many and episode.worst > lead.worst and (second := explain(other, site)).kind != cause.kind:
                more = f"On {counted(len(other.turned), 'other page')}, {_in_mid_sentence(second.fault)}"
                return cause._replace(fault=f"{cause.fault} {more}")
    return cause


def _in_mid_sentence(text: str) -> str:
    return text[0].lower() + text[1:] if text[1].islower() else text


def _public_name(metric: str) -> str:
    return "coverage" if metric.startswith(FIELD_PREFIX) else metric


def _finding(incident: Incident, cause: Cause, summary: str, period: str) -> Finding:
    lead, metric = incident.lead, _public_name(incident.lead.metric)
    text = f"{cause.fault} {cause.rescue}".strip()
    if incident.state == "recovered" and metric != "silent":
        text = f"What was wrong: {_in_mid_sentence(cause.fault)}"
    elif metric != "silent" and incident.shown_in != period:
        text = f"As of {when(incident.shown_in, period)}, {_in_mid_sentence(cause.fault)}"
    return Finding(
        host=incident.host,
        week=period.partition(" ")[0],
        metric=metric,
        state=incident.state,
        since=lead.since.rpartition(" ")[2],
        before=round(lead.before, 4),
        after=round(lead.after, 4),
        pages=lead.pages,
        cause=text,
        cause_kind=cause.kind,
        fault=cause.fault,
        summary=summary,
        baseline_week=lead.baseline.partition(" ")[0],
        wrong_prices=_reach(incident, _WRONG_PRICES),
        missing_prices=round(lead.before)
        if metric == "silent" and not lead.ended
        else _reach(incident, _MISSING_PRICES),
        acknowledgement=incident.acknowledgement or _blank_acknowledgement(incident),
        also_moved=sorted({_public_name(episode.metric) for episode in incident.episodes} - {metric}),
        shares=lead.shares,
        is_current=incident.shown_in == period,
    )


def _reach(incident: Incident, metrics: Sequence[str]) -> int:
    lasting = (one for one in incident.episodes if one.metric in metrics and not one.ended)
    return max([0, *(round((one.after - one.before) * one.pages) for one in lasting)])


def _blank_acknowledgement(incident: Incident) -> Acknowledgement:
    week = max(episode.last_broken for episode in incident.episodes).partition(" ")[0]
    shares = {episode.metric: round(float(episode.after), 4) for episode in incident.episodes}
    return Acknowledgement(incident.host, _public_name(incident.lead.metric), week, "", shares)


def _silence(incident: Incident, period: str) -> Finding:
    lead = incident.lead
    last = when(lead.baseline, period)
    if incident.state == "recovered":
        cause, summary = f"Nothing was ingested between {last} and this week.", "Pages are coming again."
    else:
        cause = f"Nothing has been ingested since {last}, not even a failed fetch, so check the crawl."
        summary = f"No pages arrived, where {lead.before:,.0f} a week {'is' if lead.before == 1 else 'are'} usual."
    return _finding(incident, Cause("silent", cause), summary, period)


def _what_is_wrong(incident: Incident) -> str:
    if not incident.lead.metric.startswith(FIELD_PREFIX):
        return predicate(incident.lead.metric)
    metrics = [episode.metric for episode in incident.episodes if episode.metric.startswith(FIELD_PREFIX)]
    return predicate(FIELD_PREFIX + listed([metric.removeprefix(FIELD_PREFIX) for metric in metrics]))


def _summary(incident: Incident, period: str) -> str:
    lead = incident.lead
    wrong = _what_is_wrong(incident)
    if lead.left_sample:
        return f"The pages that {wrong} are no longer among those fetched; the site may not have been mended."
    if incident.state == "recovered":
        if lead.shift or lead.metric == MISSING_PRODUCTS:
            return f"{_BACK.get(lead.field, f'The {lead.field} is')} back as before."
        return f"The share of pages that {wrong} is back from {percent(lead.worst)} to {percent(lead.after)}."
    share, pages = percent(lead.after), f"{lead.pages:,}"
    if lead.metric == MISSING_PRODUCTS:
        text = f"{share} of the usual {pages} product pages did not arrive"
    elif lead.shift and (lead.before or (lead.shift.kind == "same_value" and lead.field != "currency")):
        what = {"same_value": "have the same", "form": "have the same form of"}.get(lead.shift.kind, "have an outlying")
        text = f"{share} of {pages} pages {what} {lead.field}, up from {percent(lead.before)}"
    elif lead.shift:
        text = f"Of {pages} pages{' that were fetched before' * lead.same_urls}, {share} {wrong}"
    else:
        text = f"{share} of {pages} pages {wrong}, up from {percent(lead.before)}"
    if lead.worsened_from is not None and lead.detected == period:
        text += f" at first and {percent(lead.worsened_from)} at the last look"
    if lead.last_broken != period:
        text += f" (as of {when(lead.last_broken, period)})"
    # What was told last week must not vanish behind a graver rate.
    older = [one for one in incident.episodes if one.since < lead.since and one.metric.startswith(FIELD_PREFIX)]
    if older and not lead.metric.startswith(FIELD_PREFIX):
        text += f". Since {when(older[0].since, period)}, {percent(older[0].after)} {predicate(older[0].metric)}"
    return sentence(text) + ("" if lead.same_urls else " Few of the products were fetched before.")


def _row(page: SampledPage, change: Change) -> dict[str, Any]:
    earlier, field = change.earlier.get(page.product), change.episode.field
    values = {"value_before": earlier and earlier.values.get(field), "value": page.values.get(field)}
    return {
        "url": page.url,
        "final_url": page.final_url,
        "title": page.title,
        "fetched_at": page.fetched_at,
        "status": page.status,
        "http_status": page.http_status,
        "price_before": earlier.price if earlier else None,
        "price": page.price,
        "currency": page.currency,
        "markup_price": page.stated_price,
        "displayed_price": page.displayed_price,
        "price_source": page.price_source,
        "null_reason": page.null_reason,
        "markup_null_reason": page.markup_null_reason,
        "warnings": " ".join(sorted({notice["code"] for notice in page.warnings})),
        "messages": "; ".join(notice["message"] for notice in page.warnings[:MOST_MESSAGES]),
    } | (values if field in page.values else {})
