"""What the user asks to explore: a stored host, saved pages, or live URLs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import SourceError, UsageError
from workbench.model.folders import STORE
from workbench.model.urls import is_web_url, named_host
from workbench.store import Store

_HOST = re.compile(r"[\w-]+(\.[\w-]+)*(:\d+)?/?")
_FILE_NAME = re.compile(r".*\.(html?|gz|jsonl?|csv|warc|wacz|har|tar|parquet|txt)", re.IGNORECASE)


@dataclass(frozen=True)
class Targets:
    paths: list[Path]
    urls: list[str]
    host: str | None  # alone it means the stored pages; beside the others it chooses among their hosts


def sort_targets(targets: Sequence[str | Path], folders: Sequence[Path]) -> Targets:
    """Only what starts with http is fetched, so a mistyped file name never reaches the network."""
    paths, urls, hosts = [], [], []
    for target in map(str, targets):
        places = (folder / Path(target).expanduser() for folder in folders)
        if is_web_url(target):
            urls.append(target)
        elif path := next((place for place in places if target and place.exists()), None):
            paths.append(path.resolve())
        elif _HOST.fullmatch(target) and not _FILE_NAME.fullmatch(target):
            hosts.append(named_host(target))
        else:
            raise SourceError(f"{target}: no such file or folder")
    if len(set(hosts)) > 1:
        raise UsageError(f"explore one host at a time, not {' and '.join(hosts)}")
    return Targets(paths, urls, next(iter(hosts), None))


def checked_targets(targets: Sequence[str | Path], workspace: Path, render: bool) -> tuple[list[str], str]:
    """The targets as a notebook can use them from any folder, and a name for their report."""
    asked = sort_targets(targets, [Path()])
    if render and not asked.urls:
        raise UsageError("only live pages can be rendered; give a URL that starts with https://")
    if asked.host and not asked.paths and not asked.urls and not _is_stored(asked.host, Store(workspace / STORE)):
        raise UsageError(
            f"{asked.host} is neither a file nor a host in the store of {workspace}; "
            f"to fetch a sample of the site, write https://{asked.host}"
        )
    names = [asked.host, *map(named_host, asked.urls), *(path.name for path in asked.paths), "stored"]
    return [*map(str, asked.paths), *asked.urls, *filter(None, [asked.host])], next(filter(None, names))


def _is_stored(host: str, store: Store) -> bool:
    return store.exists() and not store.query("SELECT 1 FROM pages WHERE host = $host LIMIT 1", {"host": host}).empty
