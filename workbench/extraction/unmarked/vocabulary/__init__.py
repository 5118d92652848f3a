"""The words of shops, apart from the logic that weighs them.

Phrases are separated by commas or line ends, and a closing `*` takes any ending. Letter case and accents do not count.
"""

import re
import unicodedata
from collections.abc import Iterable

# The scripts that put spaces between words: Latin, Greek, Cyrillic, Armenian, Hebrew and Arabic.
LETTER = "[A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0370-\u05ff\u0620-\u064a\u066e-\u06d3]"

_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0655\u200b-\u200f]")


def fold(text: str) -> str:
    """
    >>> fold(" ÉPUISÉ  ! "), fold("STOKTA YOK") == fold("stokta yok")
    ('epuise !', True)
    """
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'").replace("ı", "i")
    return " ".join(text.casefold().split())


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def phrases(*listings: str) -> re.Pattern[str]:
    """A pattern for folded text, which prefers the longest phrase.

    >>> phrases("sold, sold out, agotad*").findall(fold("Agotada, unsold outfit, sold out"))
    ['agotada', 'sold out']
    """
    entries = {fold(entry) for listing in listings for entry in re.split("[,\n]", listing)} - {""}
    return re.compile(f"(?<!{LETTER})(?:{any_of(entries)})(?!(?<={LETTER}){LETTER})")


def any_of(entries: Iterable[str]) -> str:
    """Alternatives grouped by first character, since `re` would otherwise try hundreds in turn at every word."""
    endings: dict[str, list[str]] = {}
    for entry in sorted(entries, key=lambda entry: (-len(entry), entry)):
        endings.setdefault(entry[0], []).append(re.escape(entry[1:]).replace(r"\*", r"\w*"))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())
