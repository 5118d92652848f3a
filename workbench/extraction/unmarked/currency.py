"""The currency code that a page states in its scripts, attributes or switcher, away from any price."""

import re
from decimal import Decimal
from functools import cache
from itertools import islice

from ahocorasick_rs import BytesAhoCorasick

from workbench.extraction.document import Document
from workbench.extraction.shop_words.money import CODES_OF_SIGN, DOUBTFUL, OTHER_DOLLAR_DOMAINS, allows
from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.values import possible_amounts
from workbench.model.evidence import Reading, Value
from workbench.model.money import EXPONENTS
from workbench.model.urls import host_of

_QUOTE = r"""(?:\\*["']|&quot;|\\*&\#0?3[49];|\\+&quot;|\\+u0022|%22)"""
_WORD = BytesAhoCorasick([b"urrency"])  # in either letter case; `re` takes seven times as long over a whole page
_STATEMENT = re.compile(
    rf"""urrency(?:[-_]?(?:[cC]ode|[iI]so(?:[-_]?[cC]ode)?|ISO|I[dD]|[sS]ymbol|[uU]nit|[nN]ame|[oO]f-?[pP]reference))?
    (?:{_QUOTE}?\s?(?:[:=]|%3[AD])\s{{0,2}}\[?|\]?"\ (?:value|content)=|{_QUOTE},\ ?
    |{_QUOTE}?\s?[:=]\s?\{{{_QUOTE}?(?P<inner>active|code|iso_code|isoCode|isocode){_QUOTE}?:\ ?)
    {_QUOTE}?(?P<code>[A-Z]{{3}})(?:{_QUOTE}|&)""".encode(),
    re.VERBOSE,
)
# Around a code that no key calls a currency, with the code written `§`. Best first.
_CHOSEN = "the selected option"
_MENTIONS = {
    _CHOSEN: r"<option(?=[^<>]*\sselected)(?:[^<>]*=.?§|[^<>]*>\s*(?:[^<>\w]{0,5}|[^<>]{0,40}\()§[^<>\w]*<)",
    "a note on prices": r"(?:prices|preise|prix|precios|preços|prezzi|prijzen|priser|ceny)(?: \w+){0,4} "
    r"(?:in|en|em|i|w|v) \(?§",
    "a parameter": r"\b(?:cur|curr|ccy|cc|cu|currency(?:_?code)?|moneda|moeda|valuta|waluta|waehrung|devise)"
    r"\W{0,2}[:=]\W{0,3}§",
    "the switcher": r"(?:(?:currency|locale)[^<>]*>\s*(?:<[^<>]*>\s*){0,2}[^<>\w]{0,4}|>[^<>]{2,40} \| )§[^<>\w]*<",
}
_MOST_MENTIONS = 40
_PREFIX = re.compile(rb"(?:[A-Za-z_][\w-]*)?$")
# What the shop keeps its books in, or could switch to, is not what this page charges.
_NOT_THIS_PAGE = re.compile(r"base|default|shop_?c|store|original|from|fallback|ship|^price_?c", re.IGNORECASE)
_MOST_STATEMENTS = 300
_LONGEST_BLOCK = 50_000


def stated_currency(document: Document, shown: Amount | None) -> Value | None:
    """The only code that the page states and that the sign beside its price allows."""
    stated = _under_keys(document, shown)
    if len(stated) != 1 and shown and shown.sign:
        mentioned = _mentioned(document, shown)
        chosen = {code: where for code, where in mentioned.items() if where == _CHOSEN}
        stated = chosen or stated or mentioned
    if host_of(document.url).endswith(OTHER_DOLLAR_DOMAINS) and set(stated) == {"USD"}:
        return None
    return next(Value(code, where) for code, where in stated.items()) if len(stated) == 1 else None


def _under_keys(document: Document, shown: Amount | None) -> dict[str, str]:
    """Each code under a key such as `currencyCode`, with where it stands."""
    html = document.source
    statements = (_STATEMENT.match(html, start) for start in document.places(_WORD))
    stated: dict[str, str] = {}
    for match in islice(filter(None, statements), _MOST_STATEMENTS):
        code = match["code"].decode()
        if code not in EXPONENTS or (shown and not shown.allows(code)):
            continue
        prefix = _PREFIX.search(html, max(0, match.start() - 20), match.start())
        key = f"{prefix[0].decode() if prefix else ''}urrency"
        if match["inner"] == b"active":  # Shopify's word for what the visitor pays in
            return {code: "Shopify.currency.active"}
        if code not in stated and not _NOT_THIS_PAGE.search(key) and not _is_in_markup(html, match.start()):
            stated[code] = f"page state: {key}"
            if shown and len(CODES_OF_SIGN.get(shown.sign or "", ())) == 1:  # no other code could fit
                break
    return stated


def _mentioned(document: Document, shown: Amount) -> dict[str, str]:
    """Each code in a switcher, a note or a tracker's parameter. A code alone may be a word, as CAD is."""
    found: dict[str, str] = {}
    html = document.source
    places = (
        (start, start + 3)
        for start in document.places(_codes_allowed(shown.sign, shown.code))
        if not (html[start - 1 : start].isalpha() or html[start + 3 : start + 4].isalnum())
    )
    around = [
        (html[start:end].decode(), _around(html, start, end))
        for start, end in islice(places, _MOST_MENTIONS)
        if not _is_in_markup(html, start)
    ]
    for where, pattern in _MENTIONS.items():
        for code, text in around:
            if (
                code not in found
                and (match := re.search(pattern, text, re.IGNORECASE))
                and not _NOT_THIS_PAGE.search(text[max(0, match.start() - 10) : match.start() + 12])
            ):
                found[code] = where
    return found


@cache
def _codes_allowed(sign: str | None, code: str | None) -> BytesAhoCorasick:
    return BytesAhoCorasick([each.encode() for each in EXPONENTS if each not in DOUBTFUL and allows(sign, code, each)])


def _around(html: bytes, start: int, end: int) -> str:
    before, after = (
        part.decode(errors="replace").replace("§", "")
        for part in (html[max(0, start - 200) : start], html[end : end + 100])
    )
    return f"{before}§{after}"


def code_stated_with(amount: Decimal, markup: list[Reading]) -> Value | None:
    """The code that the markup gives for this very amount."""
    for offer in (offer for reading in markup for offer in reading.offers):
        if (
            offer.price
            and offer.currency
            and offer.currency.raw in EXPONENTS
            and amount in possible_amounts(offer.price)
        ):
            return offer.currency
    return None


def _is_in_markup(html: bytes, offset: int) -> bool:
    """What a JSON-LD block says is for its own reader, which never salvages a block that it cannot parse."""
    opening = html.rfind(b"<script", max(0, offset - _LONGEST_BLOCK), offset)
    return (
        opening >= 0
        and b"ld+json" in html[opening : html.find(b">", opening)]
        and html.find(b"</script", opening, offset) < 0
    )
