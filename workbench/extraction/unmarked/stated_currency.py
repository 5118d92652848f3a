"""The currency code that a page states in its scripts or attributes, away from any price."""

import re

from workbench.currencies import EXPONENTS
from workbench.evidence import Value
from workbench.extraction.document import Document
from workbench.extraction.unmarked.amounts import Amount
from workbench.extraction.unmarked.state import is_markup
from workbench.extraction.unmarked.vocabulary.state import OTHER_DOLLAR_DOMAINS
from workbench.urls import host_of

_QUOTE = r"""(?:\\*["']|&quot;|&\#0?34;)"""
# It starts inside the word, since a pattern that starts with plain letters is searched far faster.
_STATEMENT = re.compile(
    rf"""urrency(?:[-_]?(?:[cC]ode|[iI]so(?:_?[cC]ode)?|I[dD]|[sS]ymbol|[uU]nit|OfPreference))?
    (?:{_QUOTE}?\s?[:=]\s?\[?|"\ value=|{_QUOTE}?\s?[:=]\s?\{{"(?P<inner>active|code|iso_code|isoCode)":)
    {_QUOTE}(?P<code>[A-Z]{{3}}){_QUOTE}""",
    re.VERBOSE,
)
_PREFIX = re.compile(r"[\w-]*$")
# What the shop keeps its books in, or could switch to, is not what this page charges.
_NOT_THIS_PAGE = re.compile(r"base|default|shop_?c|store|original|from|fallback|ship|^price_?c", re.IGNORECASE)
_MOST_STATEMENTS = 2000


def stated_currency(document: Document, shown: Amount | None) -> Value | None:
    """The only code that the page states and that the sign beside its price allows."""
    html = document.html
    for script in document.scripts:
        if is_markup(script) and "urrency" in (block := script.text):
            html = html.replace(block, "", 1)  # a block that cannot be parsed is never salvaged
            break
    stated: dict[str, str] = {}
    for _, match in zip(range(_MOST_STATEMENTS), _STATEMENT.finditer(html), strict=False):
        code = match["code"]
        if code not in EXPONENTS or (shown and not shown.allows(code)):
            continue
        prefix = _PREFIX.search(html, max(0, match.start() - 20), match.start())
        key = f"{prefix[0] if prefix else ''}urrency"
        if match["inner"] == "active":  # Shopify's word for what the visitor pays in
            return Value(code, "Shopify.currency.active")
        if not _NOT_THIS_PAGE.search(key):
            stated.setdefault(code, key)
    if host_of(document.url).endswith(OTHER_DOLLAR_DOMAINS) and set(stated) == {"USD"}:
        return None
    return next(Value(code, f"page state: {key}") for code, key in stated.items()) if len(stated) == 1 else None
