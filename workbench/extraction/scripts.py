"""The JSON within a page's JavaScript. Nothing is evaluated."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from turbohtml import Element

from workbench.extraction.document import Document, is_json_ld

Script = tuple[Element, str]

_PIECE = re.compile(r'(?:__next_f\.push\(\[1,|streamController\.enqueue\()\s?(?=")')

_TOKEN = re.compile(
    r""""(?:[^"\\\n]|\\.)*+"?|'(?P<text>(?:[^'\\\n]|\\.)*+)'?|(?P<word>[A-Za-z_$][\w$]*+)(?P<colon>\s*+:)?"""
    r"|(?P<last>,)(?=\s*+[]}])"
)
_ESCAPE = re.compile(r'\\.|"')
_LONGEST_LITERAL = 20_000

# How an object starts, within any number of string literals.
_START = re.compile(r'\{(?:\s|\\{1,8}[nrt]){0,200}(\\{0,15})"@(?:context|type|graph|id)\\*"')
_LITERAL_START = re.compile(r"""\{\s*(['"])@context\1\s*:\s*['"]https?://schema""")
_PRICED = re.compile(r'[pP]rice"\s*:\s*"?[1-9]')
_DECODER = json.JSONDecoder(strict=False)
_MOST_STARTS = 40  # in one text, since each that fails may have been read to the text's end
_MOST_BLOCKS = 20
_MOST_LEVELS = 3
_MOST_LITERALS = 3


def with_stream_joined(scripts: list[Script]) -> list[Script]:
    """React's flight data and React Router's stream are cut anywhere and sent in many scripts.

    The whole stream counts as its first script's, and comes last.
    """
    others, streamed, pieces = [], [], []
    for script, text in scripts:
        if not _PIECE.search(text, 0, 120):
            others.append((script, text))
            continue
        streamed.append(script)
        for found in _PIECE.finditer(text):
            with suppress(json.JSONDecodeError):
                pieces.append(_DECODER.raw_decode(text, found.end())[0])
    return [*others, (streamed[0], "".join(pieces))] if streamed else others


def as_json(script: str, start: int) -> str:
    """A JavaScript object of plain values, respelt as JSON, with the text after it. One that holds code stays invalid.

    >>> print(as_json('''x = {name: 'Kim\\\\'s "cap"', sizes: [1, 2,], new: true};''', 4))
    {"name": "Kim's \\"cap\\"", "sizes": [1, 2], "new": true};
    """
    return _TOKEN.sub(_respelt, script[start : start + _LONGEST_LITERAL])


def _respelt(token: re.Match[str]) -> str:
    if token["text"] is not None:
        return '"{}"'.format(_ESCAPE.sub(lambda found: {'"': '\\"', "\\'": "'"}.get(found[0], found[0]), token["text"]))
    return f'"{token["word"]}":' if token["colon"] else "" if token["last"] else token[0]


def scripted_json_ld(document: Document) -> list[tuple[str, int]]:
    """JSON-LD that a script would put into the page: queued by a framework, sent as flight data, or held in state.

    Gives each distinct JSON text with a context of its own, and its script's line.
    """
    found: dict[str, int] = {}
    for script, code in with_stream_joined([(each, each.text) for each in document.scripts if not is_json_ld(each)]):
        if "@context" in code:
            texts = list(islice(_objects_in(code, _MOST_LEVELS), _MOST_BLOCKS)) or _literals_in(code)
            for text in islice(texts, _MOST_BLOCKS - len(found)):
                found.setdefault(text, script.source_line or 1)
    return list(found.items())


def _literals_in(code: str) -> Iterator[str]:
    """One without a price is a blank that the script goes on to fill in."""
    for start in islice(_LITERAL_START.finditer(code), _MOST_LITERALS):
        yield from filter(_PRICED.search, islice(_objects_in(as_json(code, start.start()), 0), 1))


def _objects_in(text: str, levels: int) -> Iterator[str]:
    position = 0
    for _ in range(_MOST_STARTS):
        start = _START.search(text, position)
        if start is None:
            return
        position = start.end()
        try:
            if not start[1]:
                data, position = _DECODER.raw_decode(text, start.start())
                if "schema.org" in str(data.get("@context")):
                    yield text[start.start() : position]
            elif levels:
                literal, length = _DECODER.raw_decode(f'"{text[start.start() :]}')
                position = start.start() + length - 1
                yield from _objects_in(literal, levels - 1)
        except (ValueError, RecursionError):  # code, or a template
            continue
