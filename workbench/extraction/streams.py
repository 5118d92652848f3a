"""React's flight data and React Router's stream, which are cut anywhere and sent in many scripts."""

import json
import re
from contextlib import suppress

from turbohtml import Element

Script = tuple[Element, str]

_PIECE = re.compile(r'(?:__next_f\.push\(\[1,|streamController\.enqueue\()\s?(?=")')
_DECODER = json.JSONDecoder(strict=False)


def with_stream_joined(scripts: list[Script]) -> list[Script]:
    """The whole stream counts as its first script's, and comes last."""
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
