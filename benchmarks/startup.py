"""How long `sql` and `alerts` take on the demo, over an interpreter that only imports typer.

python -m benchmarks.startup
"""

import argparse
import compileall
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import workbench
from benchmarks.measure import cpu_of_children
from tests.ingestion.trials import command
from workbench.demo import build_demo

QUERY = "SELECT host, count(*), max(price), max(fetched_at) FROM records GROUP BY host"
_ONE_OPTION = "import typer\ndef main(name: str = ''): pass\ntyper.run(main)\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--keep", type=Path, help="keep the demo in this folder, and use one that is there")
    options = parser.parse_args()
    compileall.compile_dir(Path(workbench.__file__).parent, quiet=1)  # as an installation does
    with tempfile.TemporaryDirectory() as name:
        demo = workbench.Workspace(options.keep or name)
        if not demo.store.exists():
            build_demo(demo)
        demo.up_to_date_store()
        commands = {
            "import typer": [sys.executable, "-c", "import typer"],
            "workbench sql": command("sql", QUERY, "-w", demo.path),
            "workbench alerts": command("alerts", "-w", demo.path),
            "an empty typer command": [sys.executable, "-c", _ONE_OPTION],
            "the same with DuckDB": [sys.executable, "-c", _ONE_OPTION.replace("pass", "import duckdb")],
            "the same with pandas too": [sys.executable, "-c", _ONE_OPTION.replace("pass", "import duckdb, pandas")],
        }
        times: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for _ in range(options.rounds):
            for label, arguments in commands.items():
                started, cpu_before = time.perf_counter(), cpu_of_children()
                subprocess.run(arguments, check=True, capture_output=True)
                times[label].append((time.perf_counter() - started, cpu_of_children() - cpu_before))
    medians = {label: [*map(median, zip(*pairs, strict=True))] for label, pairs in times.items()}
    least, least_cpu = medians["import typer"]
    for label, (seconds, cpu) in medians.items():
        print(f"{label:26}{seconds:6.2f} s{seconds / least:6.1f} x{cpu:8.2f} s CPU{cpu / least_cpu:6.1f} x")


if __name__ == "__main__":
    main()
