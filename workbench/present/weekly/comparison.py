"""A block from before a change beside the one from after it, cut down to the lines that differ."""

from difflib import SequenceMatcher

import msgspec

from workbench.analysis.examples import Example
from workbench.evidence import Block
from workbench.present.html import Html, Tone, code_block, join, link, muted, side_by_side, tag
from workbench.wording import SOURCE_NAMES

COMPARED_LINES = 2_000
SHOWN_LINES = 18
CONTEXT_LINES = 3
LINE_LENGTH = 300
GAP = "  ⋮"


def before_and_after(example: Example, baseline_week: str) -> Html:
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
