"""Erasing a host or a URL from the archives that `fetch` wrote."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders

from workbench.corpus.fetching.archive import sole_writer
from workbench.corpus.fetching.editing import pending_marker, record_bytes, rewrite, whole_records
from workbench.corpus.streams import READ_ERRORS, stream_of
from workbench.corpus.warc.records import REQUESTED_HEADER, Records, payload


def erase_from_archives(folder: Path, matches: Callable[[str], bool], only: Iterable[Path] | None = None) -> int:
    """Remove each matching URL with its redirects, product JSON and rendering. Returns how many fetches went."""
    if not folder.is_dir():
        return 0
    with sole_writer(folder):
        return sum(_erase(path, matches) for path in sorted(only or folder.glob("*.warc*")) if path.exists())


def _erase(path: Path, matches: Callable[[str], bool]) -> int:
    visits = {_visit(headers) for headers, block in whole_records(path) if any(map(matches, _urls(headers, block)))}
    # A torn record at the end of an interrupted run cannot be judged, so it goes too.
    if visits or pending_marker(path).exists():
        rewrite(path, keep=lambda headers: _visit(headers) not in visits)
    return len(visits)


def _urls(headers: StatusAndHeaders, block: bytes) -> Iterator[str]:
    """What a record is about. Shopify's `/products.json` stands for the response of each product in it."""
    target = headers.get_header("WARC-Target-URI", "")
    yield from filter(None, (_visit(headers), target))
    address = target.partition("?")[0]
    if headers.get_header("WARC-Type") == "response" and address.endswith("/products.json"):
        with suppress(ValueError, LookupError, TypeError, RecursionError, *READ_ERRORS):
            for record in Records(stream_of(iter([record_bytes(headers, block)]))):
                for product in json.loads(payload(record).decode("utf-8-sig", "replace"), strict=False)["products"]:
                    yield f"{address.removesuffix('.json')}/{product['handle']}.json"


def _visit(headers: StatusAndHeaders) -> str:
    return str(headers.get_header(REQUESTED_HEADER) or headers.get_header("WARC-Target-URI") or "")
