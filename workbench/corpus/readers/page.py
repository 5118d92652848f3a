"""A file that is one page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from workbench.corpus.files import File
from workbench.corpus.options import ReadOptions
from workbench.corpus.readers import Entry, Run
from workbench.corpus.readers.browser_saves import Saved, read_saved, without_saved_images
from workbench.corpus.responses import own_names
from workbench.corpus.streams import READ_ERRORS, explained
from workbench.model.page import Page


def read_page(file: File, run: Run) -> Iterator[Entry]:
    yield SavedPage(run.options.blank_page(file, file.origin), file, has_own_url=False)


@dataclass(frozen=True, slots=True)
class SavedPage:
    """A page whose body is a file."""

    blank: Page
    file: File
    has_own_url: bool = True  # any URL in `blank` is a manifest's, and not just `--url`
    pages = 1

    def read(self) -> Iterator[Page]:
        try:
            page = self._as_saved(read_saved(self.file))
        except READ_ERRORS as error:
            page = replace(self.blank, failure=f"{self.file.origin}: {explained(error)}")
        if page.time_source == "path" and not page.url and (own := own_names(page)):
            # Only now can it show that a date in the path is part of the page's own name.
            dated = ReadOptions().blank_page(self.file, page.origin, b" ".join(own).decode(errors="replace"))
            page = replace(page, fetched_at=dated.fetched_at, time_source=dated.time_source, failure=dated.failure)
        yield page

    def _as_saved(self, saved: Saved) -> Page:
        """What a browser noted in the file yields to a manifest."""
        page = self.blank
        is_known = page.url and (self.has_own_url or not saved.is_url_certain)
        url = page.url if is_known else saved.url or page.url
        stated = saved.time if page.time_source != "source" else None
        if stated or (url != page.url and page.time_source == "path"):
            dated = ReadOptions().blank_page(self.file, page.origin, url, stated)
            page = replace(dated, status=page.status, final_url=page.final_url, extra=page.extra)
        is_relinked = url and not (is_known or saved.is_url_certain)
        body = without_saved_images(saved.body, self.file) if is_relinked else saved.body
        bare = replace(self.blank, body=saved.body) if stated or url != self.blank.url else None
        return replace(page, body=body, url=url, content_type=saved.content_type or self.blank.content_type, bare=bare)
