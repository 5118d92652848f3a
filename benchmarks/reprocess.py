"""`reprocess` after a change of settings: two cores against one, and memory at ten times the pages.

python -m benchmarks.reprocess ../shared
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.ingest import real_pages
from benchmarks.measure import Cost, measure
from tests.ingestion.trials import contents, write_manifest
from workbench import Workspace


def restated(original: Workspace, cores: int) -> tuple[Cost, Workspace]:
    """A copy, by a command whose every process and thread is held to so many cores."""
    shutil.rmtree(place := f"{original.path}-on-{cores}", ignore_errors=True)
    copy = Workspace(shutil.copytree(original.path, place))
    copy.settings_path.write_text('[defaults]\ncurrency = "GBP"', "utf-8")
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        return measure("reprocess", "-w", copy.path), copy
    finally:
        os.sched_setaffinity(0, allowed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds real-pages/")
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        few, many = Workspace(Path(name, "few")), Workspace(Path(name, "many"))
        for workspace, count in ((few, options.pages // 10), (many, options.pages)):
            workspace.ingest(write_manifest(Path(name, "pages.jsonl"), real_pages(options.shared, count)))
        small, _ = restated(few, 2)
        print(f"{options.pages // 10:7,} pages, 2 cores {small}")
        ratios = []
        for _ in range(options.rounds):  # in turns, since a machine's speed drifts
            (one, on_one), (two, on_two) = restated(many, 1), restated(many, 2)
            ratios.append(two.seconds / one.seconds)
            print(f"{options.pages:7,} pages, 1 core  {one}")
            print(f"{options.pages:7,} pages, 2 cores {two}  {ratios[-1]:.2f} x")
        print(f"time on two cores over one: {median(ratios):.2f} at the median")
        print(f"peak memory at ten times the pages: {two.peak_mb / small.peak_mb - 1:+.0%}")
        if contents(on_one) != contents(on_two):
            raise SystemExit("the records differ between one core and two")


if __name__ == "__main__":
    main()
