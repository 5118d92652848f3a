"""What stands behind a finding: its failing URLs, a CSV of them, a block before and after, and the next command."""

from difflib import SequenceMatcher

import msgspec
import pandas as pd

from workbench.analysis.findings import Finding
from workbench.analysis.overview import csv_name
from workbench.analysis.samples import Example
from workbench.model.evidence import Block
from workbench.model.sources import SOURCE_NAMES
from workbench.present.html import Html, Tone, code, code_block, details, join, link, muted, side_by_side, tag
from workbench.present.tables import csv_link, csv_text, table
from workbench.wording import counted

COMPARED_LINES = 2_000
SHOWN_LINES = 18
CONTEXT_LINES = 3
LINE_LENGTH = 300
TITLE_LENGTH = 80
GAP = "  ⋮"
LISTED_URLS = 7

_COLUMNS = {
    "failed": ["http_status"],
    "gated": [],
    "mismatch": ["markup_price", "displayed_price", "currency"],
    "price_jump": ["price_before", "price", "currency"],
    "price_change": ["price_before", "price", "currency"],
    "currency_change": ["price_before", "value_before", "price", "value"],
    "missing_products": ["status"],
    "null_price": ["price_before", "null_reason", "final_url"],
    "markup_null_price": ["markup_null_reason", "price", "price_source"],
}


def proof(finding: Finding) -> Html:
    also = join(map(code, finding.also_moved), separator=", ")
    pages = f"{counted(len(finding.failing), 'failing URL')} with CSV" if finding.failing else None
    contents = [pages, "Before and after" if finding.example else None, "How to investigate"]
    return details(
        join(contents, separator=" · "),
        muted("The same incident also moved ", also, ".") if also else None,
        _before_and_after(finding.example, finding.baseline_week) if finding.example else None,
        _urls(finding),
        muted("To investigate, run:"),
        code_block(finding.command),
    )


def failing_csv(finding: Finding, embedded: bool) -> Html | None:
    """Publish the failing pages beside the report, and link to them."""
    if not finding.failing:
        return None
    content = csv_text(finding.failing, list(finding.failing[0]))
    return csv_link(csv_name(finding), content, f"CSV of {counted(len(finding.failing), 'page')}", embedded)


def _urls(finding: Finding) -> Html | None:
    if not finding.failing:
        return None
    pages = pd.DataFrame(finding.failing[:LISTED_URLS], dtype=object)
    pages["title"] = pages["title"].map(lambda title: title and title[:TITLE_LENGTH])
    usual = ["value_before", "value"] if "value" in pages else ["warnings"]
    shown = pages[["url", "title", *_COLUMNS.get(finding.metric, usual)]].replace("", None)
    first = f"These are the first {LISTED_URLS}. " if len(finding.failing) > LISTED_URLS else ""
    field = finding.metric.removesuffix("_change")
    labels = {"value_before": f"{field} before", "value": field}
    return join(
        table(shown.dropna(axis=1, how="all"), labels=labels), muted(first, failing_csv(finding, embedded=True))
    )


def _before_and_after(example: Example, baseline_week: str) -> Html:
    """A block from before a change beside the one from after it, cut down to the lines that differ."""
    old, new = _lines(example.before), _lines(example.after)
    changes = []
    if old and example.after and not example.after.error:
        matcher = SequenceMatcher(None, [line.rstrip(",") for line in old], [line.rstrip(",") for line in new])
        changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    before = _excerpt(old, [range(start, end) for _, start, end, _, _ in changes], "info")
    after = _excerpt(new, [range(start, end) for _, _, _, start, end in changes], "bad")
    return join(
        muted("The markup of ", link(example.url), ", masked as it was stored:"),
        side_by_side(
            _column(f"Before, in {baseline_week}", example.before, example.before_is_kept, before),
            _column("After", example.after, example.after_is_kept, after),
        ),
    )


def _column(label: str, block: Block | None, is_kept: bool, excerpt: Html) -> Html:
    if block is None:
        absence = "The page has no such block." if is_kept else "No block is kept: it expired, or was not fetched."
        return join(muted(label), code_block(absence))
    caption = muted(f"{label}: {SOURCE_NAMES[block.syntax]} block {block.number}")
    return join(
        caption,
        code_block(excerpt),
        muted(f"Only the text around the error is kept: {block.error}") if block.error else None,
    )


def _lines(block: Block | None) -> list[str]:
    if block is None:
        return []
    try:
        text = block.text if block.error else msgspec.json.format(block.text, indent=2)
    except msgspec.DecodeError:
        text = block.text
    return text.split("\n")[:COMPARED_LINES]


def _excerpt(lines: list[str], changed: list[range], tone: Tone) -> Html:
    """The first lines and those around what changed or, where nothing can be compared, around the price."""
    marked = {number for span in changed for number in span}
    about_price = {number for number, line in enumerate(lines) if "price" in line.lower()}
    centres = {0} | (marked | {span.start for span in changed} if changed else about_price)
    near = {centre + offset for centre in centres for offset in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}
    numbers = [number for number in range(len(lines)) if number in near or len(lines) <= SHOWN_LINES][:SHOWN_LINES]
    shown: list[object] = []
    for number in numbers:
        line = lines[number][:LINE_LENGTH]
        shown.append(tag("mark", line, class_=f"wb-{tone}") if number in marked else line)
        if number + 1 < len(lines) and number + 1 not in numbers:
            shown.append(GAP)
    return join(shown, separator="\n")
