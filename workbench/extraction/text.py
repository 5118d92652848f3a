"""Tidying and comparing the text that markup holds."""

import html
import re
import unicodedata
from functools import lru_cache

import turbohtml

# Only entities that end in a semicolon: `&copy=1` in a URL is a parameter.
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_FORMATTING = re.compile(r"</?(?:p|br|div|span|ul|ol|li|b|i|em|strong|h[1-6]|table|a)\b[^<>]*>", re.IGNORECASE)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")

_TRAILING_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_GARBLED = re.compile(
    f"\ufffd|[ÂÃ]{_TRAILING_BYTE}|[a-z][ÄÅ]{_TRAILING_BYTE}|(?:[ÎÏÐÑ×ØÙ]{_TRAILING_BYTE}){{2}}"
    f"|[à-ï]{_TRAILING_BYTE}{{2}}|(?:[РС][°-»Ђ-Џђ-џҐґ‚‹›†‡€№]){{2}}"
)


def clean(text: str) -> str:
    """
    >>> clean(" Salt &amp;amp;  Pepper\\u200b "), clean("/p?a=1&copy=2")
    ('Salt & Pepper', '/p?a=1&copy=2')
    """
    if "&" in text:  # templates often escape twice
        text = _ENTITY.sub(_unescaped, _ENTITY.sub(_unescaped, text))
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    return " ".join(text.split())


def _unescaped(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])


def without_tags(text: str) -> str:
    """
    >>> without_tags("<p>Oak.</p><p>Fits 2 < 3.</p>"), without_tags("size <M>")
    ('Oak. Fits 2 < 3.', 'size <M>')
    """
    if not _FORMATTING.search(text):
        return text
    spaced = re.sub(r"(?i)<(?=/?(?:p|br|div|li|tr|td|th|h[1-6])\b)", " <", text)
    return clean(turbohtml.parse_fragment(spaced).remove("script, style").text)


def without_surrogates(text: str) -> str:
    """JSON can spell half a character, which no store can hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def is_garbled(text: str) -> bool:
    """Whether the text shows the marks of having been decoded with the wrong charset.

    >>> is_garbled("CafÃ© table"), is_garbled("Ð§Ð°Ð¹"), is_garbled("«CAFÉ» São João Ø½")
    (True, True, False)
    """
    return not text.isascii() and bool(_GARBLED.search(text))


@lru_cache(maxsize=1024)
def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text[:400]).casefold()))


def same_name(one: str, other: str) -> bool:
    return bool(words(one)) and words(one) == words(other)


def similar_names(one: str, other: str) -> bool:
    """Whether most words of the shorter name occur in the longer.

    >>> similar_names("Field Cap", "Tarnby field cap, moss | Shop"), similar_names("Field Cap", "Cap Brush")
    (True, False)
    """
    return is_mostly_in(one, other) or is_mostly_in(other, one)


def is_mostly_in(name: str, text: str) -> bool:
    own = set(words(name))
    return len(own.intersection(words(text))) > 0.6 * len(own)


def quoted(text: str) -> str:
    """A site's text, short enough for a message."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
