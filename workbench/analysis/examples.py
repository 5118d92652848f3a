"""A masked block of one page from before and after a change, while the store still has it."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from workbench.analysis.samples import SampledPage
from workbench.evidence import Block

_TELLING = ("price", "offer", "product")


class Example(NamedTuple):
    """A block is None where the page had none like it, or it has expired."""

    url: str | None
    before: Block | None
    after: Block | None
    before_is_kept: bool  # False for a page that was not fetched then, or whose blocks have expired
    after_is_kept: bool


def examples_of(
    connection: DuckDBPyConnection, pairs: Sequence[tuple[SampledPage | None, SampledPage] | None]
) -> list[Example | None]:
    """For each page, given before and after, its block that differs."""
    keys = [page.page_key for pair in pairs for page in pair or () if page]
    query = """SELECT page_key, syntax, number, line, text, error FROM blocks
        WHERE page_key IN (SELECT unnest($keys::VARCHAR[])) ORDER BY page_key, syntax, number"""
    blocks = defaultdict(list)
    for key, *block in connection.execute(query, {"keys": keys}).fetchall():
        blocks[key].append(Block(*block))

    def example(earlier: SampledPage | None, page: SampledPage) -> Example | None:
        old, new = blocks[earlier.page_key] if earlier else [], blocks[page.page_key]
        before, after = _differing(old, new)
        before_is_kept = earlier is not None and bool(old or not earlier.shape)
        return (
            Example(page.url, before, after, before_is_kept, bool(new or not page.shape)) if before or after else None
        )

    return [example(*pair) if pair else None for pair in pairs]


def _interest(block: Block) -> tuple[bool, int, bool, int]:
    text = block.text.lower()
    return bool(block.error), sum(word in text for word in _TELLING), block.syntax != "opengraph", len(text)


def _differing(old: list[Block], new: list[Block]) -> tuple[Block | None, Block | None]:
    old_texts, new_texts = {block.text for block in old}, {block.text for block in new}
    gone = [block for block in old if block.text not in new_texts]
    come = [block for block in new if block.text not in old_texts]
    if not gone and not come:
        same = max(new, key=_interest, default=None)
        return same, same
    before = max(gone, key=_interest, default=None)
    if before is None or any(block.error for block in come):
        return before, max(come, key=_interest, default=None)
    return before, max(
        come, key=lambda block: SequenceMatcher(None, before.text, block.text).quick_ratio(), default=None
    )
