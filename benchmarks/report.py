"""The demo's `workbench report`, against the least that a published notebook costs.

The yardstick is papermill on a notebook with one Altair chart, and then nbconvert. The two take turns."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from nbformat import v4

from workbench import Workspace
from workbench.demo import build_demo

CHART = """
import altair as alt
import pandas as pd

alt.renderers.enable("svg")  # the default needs the network
alt.Chart(pd.DataFrame({"week": range(12), "rate": range(12)})).mark_line().encode(x="week", y="rate")
"""


def cost(*commands: list[object]) -> tuple[float, float]:
    """Seconds on the clock and of CPU, for Python modules that run one after another."""
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    for command in commands:
        subprocess.run([sys.executable, "-m", *map(str, command)], capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--demo", type=Path, help="a demo workspace to use, in place of a new one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not options.demo:
            build_demo(Workspace(folder / "demo"))
        report: list[object] = ["workbench", "report", "-w", options.demo or folder / "demo"]
        notebook, executed = folder / "chart.ipynb", folder / "executed.ipynb"
        cells = [v4.new_code_cell(CHART)]  # type: ignore[no-untyped-call]
        notebook.write_text(json.dumps(v4.new_notebook(cells=cells)))  # type: ignore[no-untyped-call]
        execute: list[object] = ["papermill", notebook, executed, "--kernel", "python3", "--language", "python"]
        rounds = [
            (cost(report), cost(execute, ["nbconvert", "--to", "html", executed])) for _ in range(options.rounds + 1)
        ]
    for column, unit in enumerate(("on the clock", "of CPU")):
        ours, least = (median(costs[side][column] for costs in rounds[1:]) for side in (0, 1))  # the first warms up
        print(f"report {ours:5.1f} s, one chart {least:5.1f} s {unit}: {ours / least:.2f} x")


if __name__ == "__main__":
    main()
