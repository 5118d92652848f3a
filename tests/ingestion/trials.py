"""Commands in processes of their own, and the faults that they are put through. The benchmarks use these too."""

import json
import random
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from workbench import Workspace
from workbench.demo.pages import crawl
from workbench.demo.shops import SHOPS
from workbench.output import Row
from workbench.store.manifest import read_manifest
from workbench.store.transaction import STAGING, leftovers

MONDAY = datetime(2026, 3, 2, 12, tzinfo=UTC)
OWN_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"]

Process = subprocess.Popen[str]


def contents(workspace: Workspace) -> list[list[str]]:
    """All that must not depend on how the pages arrived."""
    views = ("* FROM records", "* EXCLUDE (stored_at, origin) FROM latest", "* FROM blocks", "* FROM selectors")
    with workspace.store.connect() as connection:
        return [sorted(map(str, connection.sql(f"SELECT {view}").to_arrow_table().to_pylist())) for view in views]


def start(arguments: list[str], **options: Any) -> Process:
    return subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition: Callable[[], object], process: Process) -> None:
    while not condition() and process.poll() is None:
        time.sleep(0.0005)


@contextmanager
def cluster(folder: Path) -> Iterator[tuple[str, list[Process]]]:
    """A scheduler and two workers on loopback, each its own process."""
    contact = folder / "scheduler.json"
    with ExitStack() as running:

        def launch(role: str, *options: str) -> Process:
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            arguments = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--scheduler-file", str(contact)]
            process = subprocess.Popen([*arguments, *local, *options], stderr=subprocess.DEVNULL, text=True)
            running.enter_context(process)
            running.callback(process.kill)
            return process

        scheduler = launch("scheduler", "--port", "0")
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"), scheduler)
        options = ("--no-nanny", "--nthreads", "1", "--local-directory", str(folder))
        yield json.loads(contact.read_text())["address"], [launch("worker", *options) for _ in range(2)]


@dataclass
class Tally:
    seen: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    def require(self, holds: object, fault: str) -> None:
        if not holds:
            self.faults.append(fault)


class Trial:
    """A store, and a batch that adds pages, replaces some, and teaches selectors to a week that is already stored.

    With `restates`, the batch is stored already, and it is `reprocess` that is tried."""

    def __init__(self, folder: Path, pages: int, restates: bool = False) -> None:
        self.folder = folder
        late = list(islice(shop_pages(12, MONDAY + timedelta(weeks=1)), pages // 2))
        batch = [*islice(shop_pages(1, MONDAY), pages - pages // 4), *late[-(pages // 4) :]]
        self.batch = write_manifest(folder / "batch.jsonl", batch)
        self.original = Workspace(folder / "original")
        self.original.ingest(write_manifest(folder / "late.jsonl", late))
        self.arguments = ["reprocess"] if restates else ["ingest", self.batch]
        if restates:
            self.original.ingest(self.batch)
        self.original.settings_path.write_text('[defaults]\ncurrency = "GBP"')
        self.before = contents(self.original)
        workspace = self._fresh()
        process = self._start(workspace)
        wait_until((workspace.store.path / STAGING).exists, process)
        started = time.perf_counter()
        process.communicate()
        self.seconds = time.perf_counter() - started
        self.after = contents(workspace)

    def kills(self, times: int) -> Tally:
        """One in three comes while files are being published, which chance alone would rarely hit."""
        tally, chance = Tally(), random.Random(times)
        while tally.seen.total() < times:
            workspace = self._fresh()
            process, records = self._start(workspace), workspace.store.path / "records"
            if tally.seen.total() % 3 == 2:
                wait_until(partial(_has_changed, records, records.stat().st_mtime_ns), process)
                time.sleep(chance.uniform(0, 0.02))
            else:
                wait_until((workspace.store.path / STAGING).exists, process)
                time.sleep(chance.uniform(0, self.seconds))
            process.kill()
            process.communicate()
            if process.returncode < 0:
                self._check(workspace, tally)
        return tally

    def refused_writes(self, file_sizes: Iterable[int]) -> Tally:
        tally = Tally()
        for size in file_sizes:
            workspace = self._fresh()
            limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
            process = self._start(workspace, preexec_fn=limit)
            self._check_refusal(process, "File too large", tally)
            self._check(workspace, tally)
        return tally

    def full_disks(self, free_bytes: Iterable[int]) -> Tally:
        """On a small tmpfs in a mount namespace of its own, which needs Linux and no privileges."""
        tally, disk = Tally(), self.folder / "disk"
        disk.mkdir(exist_ok=True)
        for free in free_bytes:
            workspace = self._fresh()
            steps = [
                ["mount", "-t", "tmpfs", "-o", f"size={folder_bytes(workspace.path) + free}", "tmpfs", str(disk)],
                ["cp", "-a", f"{workspace.path}/.", str(disk)],
                ["rm", "-r", str(workspace.path)],
                ["trap", shlex.join(["cp", "-a", str(disk), str(workspace.path)]), "EXIT"],
                command(*self.arguments, "-w", disk),
            ]
            process = start([*OWN_MOUNTS, "sh", "-c", " && ".join(map(shlex.join, steps))])
            self._check_refusal(process, "No space left", tally)
            self._check(workspace, tally)
        return tally

    def rivals(self, rounds: int) -> Tally:
        tally = Tally()
        for _ in range(rounds):
            workspace = self._fresh()
            processes = [self._start(workspace) for _ in range(2)]
            while any(process.poll() is None for process in processes):
                tally.require(contents(workspace) in (self.before, self.after), "a reader saw part of a batch")
                tally.seen["reads meanwhile"] += 1
            for process in processes:
                errors = process.communicate()[1]
                tally.require(process.returncode == 0, errors)
                tally.seen["waited for the other"] += "Waiting" in errors
            self._check(workspace, tally)
        return tally

    def lost_dask_worker(self) -> Tally:
        tally, workspace = Tally(), self._fresh()
        with cluster(self.folder) as (address, workers):
            process = self._start(workspace, "--scheduler", address)
            wait_until(lambda: len(list((workspace.store.path / STAGING).glob("*/*"))) >= 6, process)
            tally.require(process.poll() is None, "the ingest ended before a worker could be killed")
            workers[0].kill()
            errors = process.communicate()[1]
        tally.require(process.returncode == 0, errors)
        self._check(workspace, tally)
        return tally

    def _fresh(self) -> Workspace:
        return Workspace(shutil.copytree(self.original.path, Path(tempfile.mkdtemp(dir=self.folder), "workspace")))

    def _start(self, workspace: Workspace, *arguments: str, **options: Any) -> Process:
        return start(command(*self.arguments, "-w", workspace.path, *arguments), **options)

    def _check_refusal(self, process: Process, cause: str, tally: Tally) -> None:
        errors = process.communicate()[1]
        is_clear = process.returncode == 1 and cause in errors and "Traceback" not in errors
        tally.require(is_clear or process.returncode == 0, errors)
        tally.seen["refused"] += is_clear

    def _check(self, workspace: Workspace, tally: Tally) -> None:
        found = contents(workspace)
        tally.require(found in (self.before, self.after), "the store holds part of a batch")
        tally.seen["all of the batch" if found == self.after else "none of the batch"] += 1
        workspace.ingest(self.batch) if self.batch in self.arguments else workspace.reprocess()
        tally.require(contents(workspace) == self.after, "a rerun differs from an uninterrupted run")
        tally.require(not leftovers(workspace.store.path, read_manifest(workspace.store.path)), "files were left over")


def _has_changed(folder: Path, modified_ns: int) -> bool:
    return folder.stat().st_mtime_ns != modified_ns


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "workbench", *map(str, arguments)]


def shop_pages(story_week: int, fetched_at: datetime) -> Iterator[Row]:
    """The demo's pages of one week, without end: each round has its own hosts, such as `3.rowan-maps.example`."""
    for number in count():
        for shop in SHOPS:
            host = f"{number}.{shop.host}"
            for url, status, html in crawl(shop, story_week):
                moved = {"url": url.replace(shop.host, host), "html": html.replace(shop.host, host)}
                yield moved | {"status": status, "fetched_at": fetched_at.isoformat()}


def write_manifest(path: Path, rows: Iterable[Row]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
