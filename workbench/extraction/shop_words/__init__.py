"""The words of shops, apart from the logic that weighs them.

`languages/` has a file for each language, with a key for each concept. Phrases are separated by commas or line ends,
and a closing `*` takes any ending. Letter case and accents do not count. All languages are pooled when a page is read,
and scripts without spaces match inside words, so a word that means something else anywhere does harm.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib.resources import files

from ahocorasick_rs import AhoCorasick, Implementation

LANGUAGES: dict[str, dict[str, str]] = {
    file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8"))
    for file in files(__package__).joinpath("languages").iterdir()
    if file.name.endswith(".toml")
}

# The scripts that put spaces between words: Latin, Greek, Cyrillic, Armenian, Hebrew and Arabic.
LETTER = "[A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0370-\u05ff\u0620-\u064a\u066e-\u06d3]"

# Lone surrogates go too: a script's string may hold one, and the automaton takes only valid text.
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0655\u200b-\u200f\ud800-\udfff]")
_LETTERS = frozenset(re.findall(LETTER, "".join(map(chr, range(0x700)))))
_WORD_END = re.compile(r"(?!\w)")
_ALL = re.compile(".+", re.DOTALL)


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


def phrases_of(*concepts: str) -> set[str]:
    """What all the languages have for these concepts, folded."""
    listings = (language.get(concept, "") for language in LANGUAGES.values() for concept in concepts)
    return {fold(entry) for entry in ",".join(listings).replace("\n", ",").split(",")} - {""}


class Phrases:
    """The phrases of some concepts. Has the methods of a pattern for folded text, which prefers the longest phrase.

    >>> [match[0] for match in Phrases("out_of_stock", "in_stock").finditer(fold("Agotada, restocked, not in stock"))]
    ['agotada', 'not in stock']
    """

    def __init__(self, *concepts: str) -> None:
        self.concepts = concepts

    def search(self, text: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
        spans = self._spans(text[:end], start)
        return _ALL.match(text, *spans[0]) if spans else None

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        spans = self._spans(text, start)
        return _ALL.match(text, *spans[0]) if spans and spans[0][0] == start else None

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return _ALL.match(text) if (0, len(text)) in self._spans(text) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        taken = 0
        for start, end in self._spans(text):
            if start >= taken and (match := _ALL.match(text, start, end)):
                taken = end
                yield match

    def among(self, lines: list[str]) -> list[int]:
        """The indexes of the lines, not yet folded, that hold a phrase.

        >>> Phrases("out_of_stock").among(["Sold  Out", "sold", "ÉPUISÉE", "unsold outfit"])
        [0, 2]
        """
        text = " ".join("\0".join(map(_plain, lines)).split())
        return sorted({text.count("\0", 0, start) for start, _ in self._spans(text)})

    def _spans(self, text: str, first: int = 0) -> list[tuple[int, int]]:
        """Where phrases stand as whole words, the leftmost and longest first."""
        if not text:
            return []
        automaton, is_stem = self._automaton
        spans = []
        for index, start, end in automaton.find_matches_as_indexes(text, overlapping=True):
            if start < first or (start and text[start - 1] in _LETTERS):
                continue
            if is_stem[index] and (word_end := _WORD_END.search(text, end)):
                spans.append((start, word_end.end()))
            elif text[end : end + 1] not in _LETTERS or text[end - 1] not in _LETTERS:
                spans.append((start, end))
        return sorted(spans, key=lambda span: (span[0], -span[1])) if len(spans) > 1 else spans

    @cached_property
    def _automaton(self) -> tuple[AhoCorasick, list[bool]]:
        """Unlike a regular expression, it is quick to build, and no slower to run for each language that is added."""
        entries = phrases_of(*self.concepts)
        automaton = AhoCorasick([entry.rstrip("*") for entry in entries], implementation=Implementation.ContiguousNFA)
        return automaton, [entry.endswith("*") for entry in entries]


def any_of(entries: Iterable[str]) -> str:
    """Alternatives grouped by first character, since `re` would otherwise try hundreds in turn at every word."""
    endings: dict[str, list[str]] = {}
    for entry in sorted(entries, key=lambda entry: (-len(entry), entry)):
        endings.setdefault(entry[0], []).append(re.escape(entry[1:]).replace(r"\*", r"\w*"))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())
