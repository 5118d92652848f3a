"""A JavaScript object of plain values, respelt as JSON. Nothing is evaluated, so one that holds code stays invalid."""

import re

_TOKEN = re.compile(
    r""""(?:[^"\\\n]|\\.)*+"?|'(?P<text>(?:[^'\\\n]|\\.)*+)'?|(?P<word>[A-Za-z_$][\w$]*+)(?P<colon>\s*+:)?"""
    r"|(?P<last>,)(?=\s*+[]}])"
)
_ESCAPE = re.compile(r'\\.|"')
_LONGEST = 20_000


def as_json(script: str, start: int) -> str:
    """The text from here on, as far as such an object may reach.

    >>> print(as_json('''x = {name: 'Kim\\\\'s "cap"', sizes: [1, 2,], new: true};''', 4))
    {"name": "Kim's \\"cap\\"", "sizes": [1, 2], "new": true};
    """
    return _TOKEN.sub(_respelt, script[start : start + _LONGEST])


def _respelt(token: re.Match[str]) -> str:
    if token["text"] is not None:
        return '"{}"'.format(_ESCAPE.sub(lambda found: {'"': '\\"', "\\'": "'"}.get(found[0], found[0]), token["text"]))
    return f'"{token["word"]}":' if token["colon"] else "" if token["last"] else token[0]
