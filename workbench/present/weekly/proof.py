"""What stands behind a finding: its failing URLs, a CSV of them, a block before and after, and the next command."""

import hashlib
import io
from difflib import SequenceMatcher
from urllib.parse import quote

import msgspec
import pandas as pd

from workbench.analysis.examples import Example
from workbench.analysis.findings import Finding
from workbench.analysis.wording import SOURCE_NAMES, listed
from workbench.evidence import Block
from workbench.present.html import Html, Tone, code_block, counted, details, join, link, muted, side_by_side, slug, tag
from workbench.present.session import attach
from workbench.present.tables import table
from workbench.present.weekly.words import rate_name
from workbench.rows import write_csv

LISTED_URLS = 8
EMBEDDED_BYTES = 60_000  # a CSV up to this size is also inside the page, so it survives forwarding
COMPARED_LINES = 2_000
SHOWN_LINES = 18
CONTEXT_LINES = 3
LINE_LENGTH = 300

_COLUMNS = {
    "failed": ["http_status"],
    "gated": [],
    "mismatch": ["price", "displayed_price", "currency"],
    "price_jump": ["price_before", "price", "currency"],
    "currency_change": ["price_before", "price", "currency"],
    "null_price": ["price_before", "null_reason"],
    "markup_null_price": ["markup_null_reason", "price", "price_source"],
}
_LABELS = {
    "url": "URL",
    "title": "Title",
    "http_status": "HTTP status",
    "price": "Price",
    "price_before": "Price before",
    "displayed_price": "On the page",
    "currency": "Currency",
    "null_reason": "Reason",
    "markup_null_reason": "Markup",
    "price_source": "Read from",
    "warnings": "Warnings",
}


def csv_name(finding: Finding) -> str:
    """Two hosts can share a slug, so the name ends in a digest."""
    digest = hashlib.sha256(f"{finding.host} {finding.metric} {finding.since}".encode()).hexdigest()[:6]
    return f"findings/{slug(finding.host)}-{finding.metric}-{digest}.csv"


def failing_csv(finding: Finding, embedded: bool) -> Html | None:
    """Publish the failing pages beside the report, and link to them."""
    if not finding.failing:
        return None
    text = io.StringIO()
    write_csv(finding.failing, list(finding.failing[0]), text)
    name, content = csv_name(finding), "\ufeff" + text.getvalue()  # the mark tells spreadsheets that it is UTF-8
    href = attach(name, content)
    inline = "data:text/csv;charset=utf-8," + quote(content, safe="/:,")
    if embedded and len(inline) <= EMBEDDED_BYTES:
        href = inline
    return tag("a", f"CSV of {counted(len(finding.failing), 'page')}", href=href, download=name.rpartition("/")[2])


def proof(finding: Finding) -> Html:
    also = [rate_name(metric).lower().replace(", ", " ") for metric in finding.also_moved]
    parts = [counted(len(finding.failing), "URL") if finding.failing else None, finding.example and "before and after"]
    return details(
        ", ".join(filter(None, [*parts, "how to investigate"])).capitalize().replace("url", "URL"),
        muted(f"The same incident moved: {listed(also)}.") if also else None,
        _before_and_after(finding.example, finding) if finding.example else None,
        _urls(finding),
        muted("To investigate, run this in the workspace:"),
        code_block(finding.command),
    )


def _urls(finding: Finding) -> Html | None:
    if not finding.failing:
        return None
    pages = pd.DataFrame(finding.failing[:LISTED_URLS], dtype=object)
    pages["title"] = pages["title"].map(lambda title: title and title[:LINE_LENGTH])
    shown = pages[["url", "title", *_COLUMNS.get(finding.metric, ["warnings"])]].replace("", None)
    first = f"These are the first {LISTED_URLS}. " if len(finding.failing) > LISTED_URLS else ""
    return join(
        table(shown.dropna(axis=1, how="all"), labels=_LABELS), muted(first, failing_csv(finding, embedded=True))
    )


def _lines(block: Block | None) -> list[str]:
    if block is None:
        return []
    try:
        text = block.text if block.error else msgspec.json.format(block.text, indent=2)
    except msgspec.DecodeError:
        text = block.text
    return text.split("\n")[:COMPARED_LINES]


def _before_and_after(example: Example, finding: Finding) -> Html:
    old, new = _lines(example.before), _lines(example.after)
    matcher = SequenceMatcher(None, [line.rstrip(",") for line in old], [line.rstrip(",") for line in new])
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    is_comparable = bool(old and new and example.after and not example.after.error)
    sides: list[tuple[str, Block | None, bool, list[str], list[range], Tone]] = [
        (f"Before, {finding.baseline_week}", example.before, example.before_is_kept, old,
         [range(start, end) for _, start, end, _, _ in changes], "info"),
        ("After", example.after, example.after_is_kept, new, [range(start, end) for *_, start, end in changes], "bad"),
    ]  # fmt: skip
    columns = []
    for label, block, is_kept, lines, changed, tone in sides:
        if block is None:
            absence = "The page has no such block." if is_kept else "No block is kept: it expired, or was not fetched."
            columns.append(join(muted(label), code_block(absence)))
        else:
            place = f"{label}: {SOURCE_NAMES[block.syntax]} block {block.number}" + (
                f", {block.error}" if block.error else ""
            )
            columns.append(join(muted(place), _excerpt(lines, changed if is_comparable else [], tone)))
    return join(muted("From ", link(example.url), ", with personal data masked:"), side_by_side(*columns))


def _excerpt(lines: list[str], changed: list[range], tone: Tone) -> Html:
    """The lines around what changed or, where nothing can be compared, around the price."""
    marked = {number for span in changed for number in span}
    centres = marked | {span.start for span in changed} or {
        n for n, line in enumerate(lines) if "price" in line.lower()
    }
    near = {n for centre in centres | {0} for n in range(centre - CONTEXT_LINES, centre + CONTEXT_LINES + 1)}
    numbers = [n for n in range(len(lines)) if n in near or len(lines) <= SHOWN_LINES / 2][:SHOWN_LINES]
    shown: list[object] = []
    for previous, number in zip([-1, *numbers], numbers, strict=False):
        line = lines[number][:LINE_LENGTH]
        shown += ["  ⋮"] * (number > previous + 1) + [
            tag("mark", line, class_=f"wb-{tone}") if number in marked else line
        ]
    return code_block(join(shown, "  ⋮" if numbers[-1] < len(lines) - 1 else None, separator="\n"))
