"""A page as a value: extraction neither knows nor cares where it came from."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from workbench.model.url_secrets import without_secrets, without_secrets_in

TimeSource = Literal["source", "option", "path", "file"]

# The content type of markup that was kept without its page. The body is JSON: a `[syntax, data]` for each block.
MARKUP_ONLY = "application/x-markup-blocks+json; charset=utf-8"


class SavedFile(NamedTuple):
    path: str  # the same however it was spelt
    saved_at: datetime


@dataclass(frozen=True, slots=True)
class Page:
    body: bytes  # free of transfer and content encodings
    fetched_at: datetime  # in UTC
    url: str | None = None  # as it was asked for; None leaves it to the page's canonical link
    status: int | None = None
    content_type: str | None = None
    time_source: TimeSource = "source"
    file: SavedFile | None = None  # where the source itself states no time
    origin: str = ""  # the file, line or archive member, for messages
    failure: str | None = None  # why the body is missing or incomplete
    final_url: str | None = None  # where a redirect ended
    extra: dict[str, str] = field(default_factory=dict, hash=False)  # the source's own columns, not yet masked
    live_times: tuple[datetime, ...] = ()  # from a cache: what the run that filled it may have taken for its time
    # Both URLs with their secrets. A store of format 1 may know the page by either.
    written_urls: frozenset[str] = field(default=frozenset(), repr=False, compare=False)
    # Its file without what a browser or Scrapy noted of it, which is how a store of format 1 may hold it.
    bare: "Page | None" = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        url, final = (each and without_secrets(each) for each in (self.url, self.final_url))
        if final or url != self.url:
            object.__setattr__(self, "written_urls", self.written_urls.union(filter(None, (self.url, self.final_url))))
        object.__setattr__(self, "url", url or final)
        is_redirected = url and final and url.partition("#")[0] != final.partition("#")[0]
        object.__setattr__(self, "final_url", final if is_redirected else None)
        object.__setattr__(self, "origin", without_secrets_in(self.origin))
        object.__setattr__(self, "failure", self.failure and without_secrets_in(self.failure))

    @property
    def served_url(self) -> str | None:
        return self.final_url or self.url


@dataclass(frozen=True, slots=True)
class Skipped:
    """An input that is not a page, kept so that a summary can account for it."""

    origin: str
    reason: str  # one of a few fixed phrases, so that reasons can be counted
    url: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "origin", without_secrets_in(self.origin))
        object.__setattr__(self, "url", self.url and without_secrets(self.url))
