"""Measuring a command with all its processes."""

import resource
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil  # type: ignore[import-untyped]

from tests.ingestion.trials import command


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # resident memory, summed over the command's processes

    def __str__(self) -> str:
        return f"{self.seconds:8.1f} s{self.cpu_seconds:8.1f} s CPU{self.peak_mb:8,.0f} MB"


def measure(*arguments: object) -> Cost:
    started, cpu_before, peak = time.perf_counter(), cpu_of_children(), 0
    process = psutil.Popen(command(*arguments), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"workbench {arguments[0]} failed with status {process.returncode}")
    return Cost(time.perf_counter() - started, cpu_of_children() - cpu_before, peak / 1e6)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
