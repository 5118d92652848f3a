"""The words of shops, apart from the logic that weighs them.

Phrases are separated by commas or line ends, and a closing `*` takes any ending. Letter case and accents do not count.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from ahocorasick_rs import BytesAhoCorasick, Implementation

# The scripts that put spaces between words: Latin, Greek, Cyrillic, Armenian, Hebrew and Arabic.
LETTER = "[A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0370-\u05ff\u0620-\u064a\u066e-\u06d3]"

_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0655\u200b-\u200f]")


def fold(text: str) -> str:
    """
    >>> fold(" ÉPUISÉ  ! "), fold("STOKTA YOK") == fold("stokta yok")
    ('epuise !', True)
    """
    return " ".join(_plain(text).split())


def _plain(text: str) -> str:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'").replace("ı", "i")
    return text.casefold()


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


class Phrases:
    """Has the methods of a pattern for folded text, which prefers the longest phrase.

    >>> [match[0] for match in Phrases("sold, sold out, agotad*").finditer(fold("Agotada, unsold outfit, sold out"))]
    ['agotada', 'sold out']
    """

    def __init__(self, *listings: str) -> None:
        self._entries = {fold(entry) for listing in listings for entry in re.split("[,\n]", listing)} - {""}
        pattern = re.compile(f"(?<!{LETTER})(?:{any_of(self._entries)})(?!(?<={LETTER}){LETTER})")
        self.search, self.finditer = pattern.search, pattern.finditer
        self.match, self.fullmatch = pattern.match, pattern.fullmatch

    def among(self, lines: list[str]) -> list[int]:
        """The indexes of the lines, not yet folded, that hold a phrase. The pattern sees only the likely ones.

        >>> Phrases("sold out, épuisé*").among(["Sold  Out", "sold", "ÉPUISÉE", "unsold outfit"])
        [0, 2]
        """
        text = "\0".join(["", *map(_plain, lines)]).encode(errors="replace")
        found = self._words.find_matches_as_indexes(text, overlapping=True)
        likely = {text.count(0, 0, start) - 1 for _, start, _ in found if not text[start - 1 : start].isalpha()}
        return [index for index in sorted(likely) if self.search(fold(lines[index]))]

    @cached_property
    def _words(self) -> BytesAhoCorasick:
        """The longest word of each phrase, since a line may space them in any way."""
        longest = {max(entry.rstrip("*").split(), key=len).encode() for entry in self._entries}
        return BytesAhoCorasick(longest, implementation=Implementation.ContiguousNFA)


def any_of(entries: Iterable[str]) -> str:
    """Alternatives grouped by first character, since `re` would otherwise try hundreds in turn at every word."""
    endings: dict[str, list[str]] = {}
    for entry in sorted(entries, key=lambda entry: (-len(entry), entry)):
        endings.setdefault(entry[0], []).append(re.escape(entry[1:]).replace(r"\*", r"\w*"))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())
