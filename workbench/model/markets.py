"""The storefront that a URL's path names."""

import re

# Not any two letters: shops also begin paths with `/dp/`, `/ip/`, `/pd/`, `/gp/`, `/tv/` and `/pc/`.
_CODE = (
    "(?:ae|ar|at|au|be|bg|bh|br|ca|ch|cl|cn|co|cs|cy|cz|da|de|dk|ee|eg|el|en|es|et|eu|fi|fr|gb|gr|he|hk|hr|hu|id|ie|il"
    "|in|is|it|ja|jp|ko|kr|kw|kz|lt|lu|lv|ma|ms|mt|mx|my|nb|ng|nl|no|nz|om|pe|ph|pl|pt|qa|ro|rs|ru|sa|se|sg|si|sk|sl|sr"
    "|sv|th|tr|tw|ua|uk|us|vi|vn|za|zh)"
)
LOCALE = rf"(?:{_CODE}(?:[-_][a-z]{{2}})?|intl?|global)"
_MARKET = re.compile(rf"(?!id/\d)({LOCALE}(?:/(?!id/){LOCALE})?)/")


def market_in(path: str) -> str | None:
    """The country or language that leads a path, which is in lower case and has no first slash.

    >>> [market_in(path) for path in ("uk/mug/", "en-gb/p/1/", "ch/fr/mug/", "dp/b07/", "id/77/", "ukulele/")]
    ['uk', 'en-gb', 'ch/fr', None, None, None]
    """
    found = _MARKET.match(path)
    return found[1] if found else None
