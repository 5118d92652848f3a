"""The words of shops, apart from the logic that weighs them.

Phrases are separated by commas or line ends, and a closing `*` takes any ending. Letter case and accents do not count.
"""

import re
import unicodedata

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


def phrases(listing: str) -> re.Pattern[str]:
    """A pattern for folded text, which prefers the longest phrase.

    >>> phrases("sold out, agotad*").findall(fold("Agotada, unsold outfit"))
    ['agotada']
    """
    entries = sorted(
        {fold(entry) for entry in re.split("[,\n]", listing)} - {""}, key=lambda entry: (-len(entry), entry)
    )
    choices = "|".join(re.escape(entry).replace(r"\*", r"\w*") for entry in entries)
    return re.compile(f"(?<!{LETTER})(?:{choices})(?!(?<={LETTER}){LETTER})")
