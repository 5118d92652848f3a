"""A worker process. It takes pickled requests on stdin and answers on stdout, until stdin closes."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import BinaryIO

from workbench.errors import StoreError, WorkbenchError
from workbench.version import BUILD

_OTHER_VERSION = (
    "a worker has workbench {}, not {}, so nothing was stored. If the code has changed since this program or "
    "notebook's kernel started, restart it; on a cluster, install the same version on every machine"
)


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    while True:
        version, pickled_task, store, folder, shard, fatal, seconds = pickle.load(requests)
        with suppress(OSError):  # another machine need not have it
            os.chdir(folder)
        if version != BUILD:
            _send(answers, StoreError(_OTHER_VERSION.format(BUILD, version)))
            continue
        task = _task(pickled_task)
        try:
            _send(answers, task(shard, fatal, partial(_watch, answers, seconds)))
        except WorkbenchError as error:
            _send(answers, error)
        except OSError as error:
            _send(answers, StoreError(f"cannot write to the store {store}: {error.strerror or error}"))


@lru_cache(maxsize=1)
def _task(pickled: bytes) -> Callable[..., object]:
    task: Callable[..., object] = pickle.loads(pickled)
    return task


def _send(answers: BinaryIO, message: object) -> None:
    answers.write(pickle.dumps(message))
    answers.flush()


@contextmanager
def _watch(answers: BinaryIO, seconds: float, number: int) -> Iterator[None]:
    """Say which page is at work. The alarm has no handler, so it ends the process even in C code or a deadlock."""
    _send(answers, number)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    _send(answers, None)


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # with the command gone, there is nobody to tell
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the answers
    with suppress(EOFError, pickle.UnpicklingError):
        serve(sys.stdin.buffer, pipe)
