"""When two inputs are the same page."""

import hashlib
from datetime import UTC

from workbench.extraction.text import without_surrogates
from workbench.page import Page
from workbench.urls import normalise_url


def page_keys(page: Page, url: str | None, position: int = 0) -> tuple[str, str]:
    """The `page_key` and `url_key`. `position` tells apart the products of one response."""
    # With no URL a page is known by its body, but inputs that could not be read all have the same, empty one.
    body = hashlib.sha256(page.body if page.body or url else _bytes(page.origin)).hexdigest()
    url_key = normalise_url(without_surrogates(url)) if url else f"unknown:{body[:32]}-{position}"
    stated_time = "" if page.time_source == "file" else page.fetched_at.astimezone(UTC).isoformat()
    return hashlib.sha256(_bytes(f"{url_key}\n{stated_time}\n{body}\n{position}")).hexdigest()[:32], url_key


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
