"""Which currency and decimal mark a site's pages point to. Nothing here reaches a record unless the user accepts it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from babel.numbers import get_territory_currencies

from workbench.extraction.shop_words.money import CODES_OF_SIGN
from workbench.extraction.unmarked.amounts import find_amounts
from workbench.extraction.unmarked.region import region_of_text

_GENERIC_DOMAINS = {"ai", "cc", "co", "fm", "io", "me", "to", "tv", "ws"}


def possible_currencies(shown: Sequence[str]) -> tuple[set[str] | None, str]:
    """The codes that fit the sign beside every shown price, and those signs. None where no sign is written."""
    signs = {amount.code or amount.sign for text in shown for amount in find_amounts(region_of_text(text))}
    written = sorted(filter(None, signs))
    fitting = [set(CODES_OF_SIGN.get(sign, [sign])) for sign in written]
    return set.intersection(*fitting) if fitting else None, " and ".join(written)


def likely_currency(host: str, languages: Iterable[str], shown: Sequence[str]) -> tuple[str, str] | None:
    """A currency and the signs for it, from what is written beside the shown prices and from the site's country.

    >>> likely_currency("shop.ca", ["en-US"], ["$5"])
    ('CAD', 'prices are shown with $, and the domain .ca points to CAD')
    >>> likely_currency("shop.de", ["en"], ["$5"]), likely_currency("shop.de", [], ["5 €", "£4"])
    (None, None)
    """
    possible, signs = possible_currencies(shown)
    if possible and len(possible) == 1:
        return possible.pop(), f"prices are shown with {signs}"
    domain = host.rpartition(".")[2]
    places = [("GB" if domain == "uk" else domain.upper(), f"the domain .{domain}")] * (domain not in _GENERIC_DOMAINS)
    places += [(tag[-2:].upper(), f"the language {tag}") for tag in sorted(set(languages)) if tag[2:3] in {"-", "_"}]
    for country, hint in places:
        for code in get_territory_currencies(country)[:1]:
            if possible is None or code in possible:
                return code, f"{f'prices are shown with {signs}, and ' if signs else ''}{hint} points to {code}"
    return None


def decimal_marks(amounts: Iterable[str]) -> Counter[str]:
    """How often each mark is plainly the decimal one. A lone mark before three digits could be either.

    >>> dict(decimal_marks(["71,91 €", "1.299,9", "12.500", "1,299.00", "12"]))
    {',': 2, '.': 1}
    """
    return Counter(found[1] for amount in amounts if (found := re.search(r"\d([.,])\d{1,2}(?![\d.,]*\d)", amount)))
