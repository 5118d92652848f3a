"""Text from a site stays text in a terminal and in a spreadsheet."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def for_terminal(text: str) -> str:
    r"""
    >>> for_terminal("\x1b[2Jmug")
    '\\x1b[2Jmug'
    """
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def for_spreadsheet(text: str) -> str:
    """
    >>> [for_spreadsheet(text) for text in ("=1+1", " @SUM(A1)", "-5.20", "mug")]
    ["'=1+1", "' @SUM(A1)", '-5.20', 'mug']
    """
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠"))
    return f"'{text}" if is_formula and not _NUMBER.fullmatch(text) else text
