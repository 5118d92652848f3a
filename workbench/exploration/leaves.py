"""Every value in a page's markup and embedded JSON, with a path that means the same on the site's other pages."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from workbench.exploration.selection import ExploredPage
from workbench.extraction.document import is_json_ld
from workbench.extraction.markup.blocks import SCRIPT_DECODER, ParsedBlock, as_list

_ASSIGNMENT = re.compile(r"""(?:^|(?P<name>[\w$.]{1,80})["'\]]*\s*[=(:])\s*(?=\{\s*"|\[\s*\{)""")
_MOST_TRIES = 200  # per script, since each failed parse may read to its end
_MOST_LEAVES = 300_000


class Leaf(NamedTuple):
    path: str  # with no positions in it
    pointer: str
    text: str


def leaves_of(page: ExploredPage) -> list[Leaf]:
    return list(islice((leaf for root in _roots(page) for leaf in _leaves(*root)), _MOST_LEAVES))


def _roots(page: ExploredPage) -> Iterator[tuple[Any, str, str]]:
    for block in page.evidence.blocks:
        if not block.error:
            parsed = ParsedBlock.from_stored(block)
            yield parsed.data, f"{block.syntax}:", parsed.pointer
    for script in page.document.scripts if page.document else ():
        if not is_json_ld(script):
            for name, data in _json_in(script.text):
                label = name or (f"#{script.attr('id')}" if script.attr("id") else "script")
                yield data, f"embedded:{label}", f"line {script.source_line}: {label}"


def _json_in(script: str) -> Iterator[tuple[str | None, Any]]:
    """The JSON that a script is, assigns or passes on. Nothing is evaluated."""
    position = 0
    for _ in range(_MOST_TRIES):
        start = _ASSIGNMENT.search(script, position)
        if start is None:
            return
        try:
            data, position = SCRIPT_DECODER.raw_decode(script, start.end())
        except (ValueError, RecursionError):
            position = start.end() + 1
        else:
            yield start["name"], data


def _leaves(data: Any, path: str, pointer: str) -> Iterator[Leaf]:
    pending = [(data, path, pointer)]
    while pending:
        data, path, pointer = pending.pop()
        if isinstance(data, list):
            pending += [(data[index], path, f"{pointer}[{index}]") for index in reversed(range(len(data)))]
        elif isinstance(data, dict):
            if path.endswith(":") and "@graph" not in data:
                path += str(next(iter(as_list(data.get("@type", ""))), "")).rpartition("/")[2]
            pending += [(data[key], _below(path, key), f"{pointer}.{key}") for key in reversed(data)]
        elif isinstance(data, str):
            yield Leaf(path, pointer, data)


def _below(path: str, key: str) -> str:
    """A key with a long number in it names one product, and would be another on the next page."""
    if key == "@graph":
        return path
    return f"{path}{'' if path.endswith(':') else '.'}{'*' if re.search('[0-9]{4}', key) else key}"
