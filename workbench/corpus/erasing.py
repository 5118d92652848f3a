"""Erasing a host or a URL from the archives that `fetch` wrote."""

from collections.abc import Callable
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders

from workbench.corpus.fetching.archive import pending_marker, sole_writer
from workbench.corpus.warc_editing import rewrite, whole_records
from workbench.corpus.warc_records import REQUESTED_HEADER


def erase_from_archives(folder: Path, matches: Callable[[str], bool]) -> int:
    """Remove each matching URL with its redirects, product JSON and rendering. Returns how many fetches went."""
    if not folder.is_dir():
        return 0
    with sole_writer(folder):
        return sum(_erase(path, matches) for path in sorted(folder.glob("*.warc*")) if path.exists())


def _erase(path: Path, matches: Callable[[str], bool]) -> int:
    visits = {
        _visit(headers)
        for headers, _ in whole_records(path)
        if any(url and matches(url) for url in (_visit(headers), headers.get_header("WARC-Target-URI")))
    }
    # A torn record at the end of an interrupted run cannot be judged, so it goes too.
    if visits or pending_marker(path).exists():
        rewrite(path, keep=lambda headers: _visit(headers) not in visits)
    return len(visits)


def _visit(headers: StatusAndHeaders) -> str:
    return str(headers.get_header(REQUESTED_HEADER) or headers.get_header("WARC-Target-URI") or "")
