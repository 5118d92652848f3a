"""State that a framework has packed, with values that stand for other values."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from workbench.extraction.markup.blocks import SCRIPT_DECODER, Number
from workbench.extraction.shop_words.names import READ_KEYS, plain_key

Follow = Callable[[Any], Any]  # from a value to the one that it stands for, or to itself

_ROW = re.compile(r"[0-9a-f]*:")
_ROW_REFERENCE = re.compile(r"\$@?([0-9a-f]{1,6})")
_INDEXED = re.compile(r'\s*\[(?:\["\w*Reactive",\s?1\]|\{"\w+":\s?[12]\s?[,}])')
_MOST_SEARCHES = 100
_DEPTH, _MOST_VALUES = 8, 20_000


def decoded(text: str, start: int) -> tuple[Any, int]:
    """The value that starts here, or None, and how far the parser came."""
    try:
        return SCRIPT_DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        return None, error.pos
    except RecursionError:
        return None, len(text)


def is_indexed(text: str) -> bool:
    """Nuxt, SvelteKit and React Router write one flat array, in which every member's value is a position."""
    return _INDEXED.match(text) is not None


def indexed_objects(text: str, is_name: Callable[[str], bool]) -> Iterator[dict[str, Any]]:
    """The objects of such an array that hold a string which is one of the names."""
    payload = decoded(text, text.index("["))[0] or []

    def at(position: Any) -> Any:
        is_position = isinstance(position, str) and position.isdecimal() and len(position) < 9
        return payload[int(position)] if is_position and int(position) < len(payload) else None

    def follow(position: Any) -> Any:
        value = at(position) if isinstance(position, Number) else None
        for _ in range(_DEPTH):
            if not (isinstance(value, list) and len(value) == 2 and type(value[0]) is str):
                break
            value = at(value[1])  # wrapped, as in ["Reactive", 3]
        return with_keys(value)

    def with_keys(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {str(at(key[1:]) or key) if key.startswith("_") else key: each for key, each in value.items()}

    named = {str(position) for position, value in enumerate(payload) if type(value) is str and is_name(value)}
    for value in payload if named else ():
        if isinstance(value, dict) and any(isinstance(each, Number) and each in named for each in value.values()):
            yield _expanded(with_keys(value), follow)


def with_references_followed(members: dict[str, Any], text: str) -> dict[str, Any]:
    """Flight data refers to a row as "$1f", and Apollo's cache to an entry as {"__ref": "Price:7"}."""
    if not _ROW.match(text) and '"__ref"' not in text:
        return members
    searches = iter(range(_MOST_SEARCHES))

    def follow(value: Any) -> Any:
        if isinstance(value, dict) and isinstance(value.get("__ref"), str):
            label = f"{json.dumps(value['__ref'], ensure_ascii=False)}:"
        elif isinstance(value, str) and (row := _ROW_REFERENCE.fullmatch(value)):
            label = f"\n{row[1]}:"
        else:
            return None if value == "$undefined" else value
        start = text.find(label) if next(searches, None) is not None else -1
        return value if start < 0 else decoded(text, start + len(label) + text.startswith(" ", start + len(label)))[0]

    return members | _expanded(members, follow)


def _expanded(members: dict[str, Any], follow: Follow) -> dict[str, Any]:
    """The members that are ever read. Empty where references run on without end, since a part could mislead."""
    whole: dict[str, Any] = {}
    queue: list[tuple[Any, Any, int]] = [(members, whole, 0)]
    allowance = _MOST_VALUES
    for source, copy, depth in queue:
        for key, stated in source.items() if isinstance(source, dict) else enumerate(source):
            if isinstance(key, str) and plain_key(key) not in READ_KEYS:
                continue
            value = follow(stated) if depth < _DEPTH else None
            if isinstance(value, dict | list):
                if (allowance := allowance - len(value)) < 0:
                    return {}
                queue.append((value, value := {} if isinstance(value, dict) else [None] * len(value), depth + 1))
            copy[key] = value
    return whole
