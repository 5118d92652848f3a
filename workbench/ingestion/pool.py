"""Running shards side by side, on this machine or on a Dask cluster.

Either way a thread hands its shard to a worker process and watches it, so that a page can crash or hang nothing else.
Workers are fresh interpreters and never import `__main__`: a notebook or a script needs no guard.
"""

import atexit
import logging
import os
import pickle
import signal
import subprocess
import sys
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from workbench.errors import StoreError, UsageError, WorkbenchError
from workbench.extraction.llm import Model
from workbench.ingestion.context import LearnedSelectors
from workbench.model import limits
from workbench.settings import Settings
from workbench.store.manifest import File
from workbench.store.snapshot import Snapshot
from workbench.store.transaction import Staging
from workbench.version import BUILD
from workbench.wording import Progress

Shard = TypeVar("Shard")
Result = TypeVar("Result", bound="ShardResult")
Watch = Callable[[int], AbstractContextManager[None]]  # held while the input with this number is being extracted

_ATTEMPTS = 2  # a worker can be killed from outside, so one death does not condemn the page that it was on
_abandoned: set[Path] = set()


@dataclass
class Job:
    """All that a run's shards share. The writer's lock is held, so the stored files stay as they are."""

    settings: Settings
    model: Model | None
    stored: Snapshot
    staging: Staging

    @cached_property
    def selectors(self) -> LearnedSelectors:
        """Usually final. Where this run teaches more, the commit redoes the pages concerned."""
        return LearnedSelectors(self.stored)


@dataclass
class ShardResult:
    files: list[File] = field(default_factory=list)
    inputs: int = 0
    counts: Counter[str] = field(default_factory=Counter)  # named as the fields of the run's summary
    touched: set[tuple[str, str]] = field(default_factory=set)  # week and host


@dataclass(frozen=True)
class _Request:
    """The task is pickled once with its job, and a worker unpickles it once."""

    task: bytes
    staging: Path
    folder: Path  # that relative paths start from
    version: str
    seconds: float


_Runner = tuple[Callable[[_Request, object], Future[Any]], Callable[[], int]]  # it starts a shard; how many run at once


def run_shards(
    job: Job,
    shards: Iterable[Shard],
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
    task: Callable[[Job, Shard, Mapping[int, str], Watch], Result],
) -> Generator[Result, None, None]:
    """Results in the order of the shards, of which only a few are in flight at a time."""
    if workers is not None and (workers < 1 or scheduler):
        raise UsageError("--workers takes a number from 1 up, and does not go with --scheduler")
    staging = job.staging.store / job.staging.folder
    request = _Request(pickle.dumps(partial(task, job)), staging, Path.cwd(), BUILD, limits.PAGE_SECONDS)
    with _cluster(scheduler) if scheduler else _threads(workers, request) as (submit, width):
        queue: deque[Future[Result]] = deque()
        running: set[Future[Result]] = set()

        def finish_some() -> Iterator[Result]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                running.remove(future)
                inputs = future.result().inputs
                if progress:
                    progress(inputs)
            while queue and queue[0] not in running:
                yield queue.popleft().result()

        for shard in shards:
            queue.append(submit(request, shard))
            running.add(queue[-1])
            while len(running) >= 2 * width():
                yield from finish_some()
        while running:
            yield from finish_some()


def run_shard(request: _Request, shard: object) -> ShardResult:
    """The task of a local thread and of a Dask worker alike."""
    if not request.staging.is_dir():
        raise StoreError(f"a worker cannot see {request.staging}; the workspace must be on storage that all share")
    fatal: dict[int, str] = {}
    deaths: Counter[int | None] = Counter()
    while True:
        try:
            with _worker(request) as worker:
                result = worker.run(request, shard, fatal)
        except _Died as death:
            deaths[death.number] += 1
            ending = signal.strsignal(-death.status) if death.status < 0 else f"exit status {death.status}"
            if deaths[death.number] > 2 * _ATTEMPTS:
                raise StoreError(
                    f"a worker keeps dying ({ending}) while reading its inputs; nothing was stored"
                ) from None
            if death.number is not None and death.status == -signal.SIGALRM:
                fatal[death.number] = f"over the limit of {request.seconds:g} seconds for a page"
            elif death.number is not None and deaths[death.number] >= _ATTEMPTS:
                fatal[death.number] = f"it crashed its worker ({ending})"
        else:
            if isinstance(result, WorkbenchError):
                raise result
            return result


@atexit.register
def release_workers(keep: int = 0) -> None:
    with suppress(IndexError):
        while len(_idle) > keep:
            _idle.popleft().stop()


@contextmanager
def _threads(workers: int | None, request: _Request) -> Iterator[_Runner]:
    """Processes start as shards need them. One stays, so that the next small ingest starts none."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    executor = ThreadPoolExecutor(workers or cores)
    try:
        yield lambda request, shard: executor.submit(run_shard, request, shard), lambda: workers or cores
    except BaseException:
        _abandoned.add(request.staging)
        for worker in list(_busy):
            if worker.staging == request.staging:
                worker.process.kill()
        raise
    finally:
        executor.shutdown(cancel_futures=True)
        release_workers(keep=1)


@contextmanager
def _cluster(address: str) -> Iterator[_Runner]:
    try:
        dask = import_module("distributed")
    except ImportError:
        raise UsageError("--scheduler needs Dask: in the workbench's clone, pip install '.[cluster]'") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it would tell a lost scheduler in pages of traceback
    try:
        dask.comm.get_address_host_port(address)  # a client made with a malformed address hangs as it is closed
        client = dask.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
            yield partial(_submit, client), lambda: max(1, sum(client.nthreads().values()))
        except (dask.KilledWorker, CancelledError, TimeoutError, ConnectionError, ImportError) as error:
            raise WorkbenchError(f"the Dask cluster at {address} failed, and nothing was stored: {error!r}") from None
        client.run(release_workers, on_error="ignore")


def _submit(client: Any, request: _Request, shard: object) -> Future[ShardResult]:
    """Dask's own executor fails where a worker leaves just as its result is fetched; `result` waits for the rerun."""
    local: Future[ShardResult] = Future()

    def relay(remote: Any) -> None:
        try:
            local.set_result(remote.result())
        except BaseException as error:  # a cancellation too must end the wait
            local.set_exception(error)

    client.submit(run_shard, request, shard, pure=False).add_done_callback(relay)
    return local


class _Died(Exception):
    def __init__(self, number: int | None, status: int) -> None:
        self.number = number  # of the input being extracted
        self.status = status


class _Worker:
    def __init__(self) -> None:
        self.environment = _environment()
        self.staging: Path | None = None
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "workbench.ingestion.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self.environment,
            process_group=0,  # Ctrl-C is for the command, which then stops its workers
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._answers = cast(IO[bytes], self.process.stdout)

    def run(self, request: _Request, shard: object, fatal: dict[int, str]) -> ShardResult | WorkbenchError:
        number = None
        try:
            places = request.staging.parents[1], request.folder
            self._requests.write(pickle.dumps((request.version, request.task, *places, shard, fatal, request.seconds)))
            self._requests.flush()
            while not isinstance(message := pickle.load(self._answers), ShardResult | WorkbenchError):
                number = message
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self.process.wait()
            self.stop()
            raise _Died(number, status) from None
        return message

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self._requests.close()
        self._answers.close()


_idle: deque[_Worker] = deque()
_busy: set[_Worker] = set()


def _environment() -> dict[str, str]:
    threads = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    packages = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return {**os.environ, **threads, "PYTHONPATH": packages}


@contextmanager
def _worker(request: _Request) -> Iterator[_Worker]:
    worker = None
    with suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None or worker.environment != _environment():
            worker.stop()
            worker = None
    worker = worker or _Worker()
    worker.staging = request.staging
    _busy.add(worker)
    try:
        if request.staging in _abandoned:
            raise StoreError("the command was stopped")
        yield worker
    except BaseException:
        worker.stop()
        raise
    else:
        _idle.append(worker)
    finally:
        _busy.discard(worker)
