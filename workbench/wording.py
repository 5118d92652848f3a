"""Phrases that summaries and reports share."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "page"), counted(1200, "page")
    ('1 page', '1,200 pages')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
