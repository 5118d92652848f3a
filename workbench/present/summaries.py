"""The report for schedulers and chat: `summary.json` and `summary.md`."""

import json
import re
from collections.abc import Iterator

from workbench.analysis.findings import MOST_FINDINGS, leading
from workbench.analysis.notes import Note
from workbench.analysis.overview import Overview
from workbench.analysis.shops import TROUBLES, next_steps
from workbench.analysis.summary import headline, summary
from workbench.present import words
from workbench.present.files import attach
from workbench.present.html import Html, join, muted, tag
from workbench.running import SUMMARY_JSON
from workbench.wording import counted, listed, quoted

SUMMARY_MARKDOWN = "summary.md"

_TROUBLES = {"disputed": "disputed", "quarantined": "quarantined", "no_price": "without a price", "failed": "failed"}


def publish_summaries(report: Overview) -> Html:
    """Write both beside the report, and link to them."""
    as_json = attach(SUMMARY_JSON, json.dumps(summary(report), indent=2) + "\n")
    as_markdown = attach(SUMMARY_MARKDOWN, _markdown(report))
    return muted(
        f"Made on {report.review.reviewed_at:%Y-%m-%d} by the markup workbench. In this page's folder: ",
        join(tag("a", SUMMARY_JSON, href=as_json), tag("a", SUMMARY_MARKDOWN, href=as_markdown), separator=" and "),
        ".",
    )


def _markdown(report: Overview) -> str:
    review = report.review
    facts = [words.days_of(report.since, review.week), *words.extent(report), words.freshness(review)]
    parts = [
        f"# {words.title(report)}{' (partial)' if review.is_partial and not report.is_first_look else ''}",
        f"**{headline(report)}**",
        f"{'; '.join(facts)}.",
        *(_first_look(report) if report.is_first_look else ()),
        *_findings(report),
        words.early_pages(review),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _first_look(report: Overview) -> Iterator[str]:
    shops = report.shops[report.shops[TROUBLES].any(axis=1)].head(MOST_FINDINGS)
    if len(shops):
        yield "The shops with the most pages in trouble:"
    yield "\n".join(
        f"- {_host(shop['host'])}: of {counted(shop['pages'], 'page')}, "
        + listed([f"{shop[kind]:,} {_TROUBLES[kind]}" for kind in TROUBLES if shop[kind]])
        for shop in shops.to_dict("records")
    )
    if len(steps := next_steps(report.outcomes)):
        yield "Why, and what to do next:"
    yield "\n".join(
        f"- **{words.outcome_name(outcome).capitalize()}.** {why}: {counted(pages, 'page')} of "
        f"{listed(list(map(_host, hosts)), words.NAMED_HOSTS)}. {step}"
        for outcome, why, step, pages, hosts in steps.itertuples(index=False)
    )
    yield words.AFTER_FIRST_LOOK


def _findings(report: Overview) -> Iterator[str]:
    review, lines = report.review, []
    told, rest = leading(review.findings)
    for finding in told:
        story = _markdown_prose(f"{finding.summary} {finding.cause} {words.remark(finding)}".strip())
        lines.append(f"- {_host(finding.host)} ({finding.state}, {words.onset(finding, review.week)}): {story}")
    if rest:
        lines.append(f"- The report has {counted(len(rest), 'more finding')}.")
    notes = [Note(*row) for row in report.notes.to_numpy()]
    doubts = [note for note in notes if note.is_doubt][:MOST_FINDINGS]
    yield "\n".join([*lines, *(f"- {_host(note.host)} (no alert): {_markdown_prose(note.text)}" for note in doubts)])
    rests = {
        "further note" if doubts else "note": len(notes) - len(doubts),
        "suspect price": len(review.suspect_prices),
    }
    if also := [counted(count, noun) for noun, count in rests.items() if count]:
        yield f"The report also has {listed(also)}."


def _host(name: str) -> str:
    return quoted(name, 260)


def _markdown_prose(text: str) -> str:
    r"""Site text is only ever between backticks, where Markdown leaves it alone.

    >>> print(_markdown_prose("<1% lack `a_b`"))
    \<1% lack `a_b`
    """
    parts = text.split("`")
    return "`".join(
        part if number % 2 else re.sub(r"[\\*\[\]<>&]", r"\\\g<0>", part) for number, part in enumerate(parts)
    )
