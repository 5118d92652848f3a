"""`reprocess` after a change of settings: two cores against one, and memory at ten times the pages.

python -m benchmarks.reprocess ../shared
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.ingest import real_pages
from benchmarks.measure import Cost, measure
from tests.ingestion.trials import contents, write_manifest
from workbench import Workspace


def restated(original: Workspace, cores: int) -> tuple[Cost, Workspace]:
    """A copy, by a command whose every process and thread is held to so many cores."""
    copy = Workspace(shutil.copytree(original.path, f"{original.path}-on-{cores}"))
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
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        few, many = Workspace(Path(name, "few")), Workspace(Path(name, "many"))
        for workspace, count in ((few, options.pages // 10), (many, options.pages)):
            workspace.ingest(write_manifest(Path(name, "pages.jsonl"), real_pages(options.shared, count)))
        (small, _), (one, on_one), (two, on_two) = restated(few, 2), restated(many, 1), restated(many, 2)
        print(f"{options.pages // 10:7,} pages, 2 cores {small}")
        print(f"{options.pages:7,} pages, 1 core  {one}")
        print(f"{options.pages:7,} pages, 2 cores {two}")
        print(f"time on two cores over one: {two.seconds / one.seconds:.2f}")
        print(f"peak memory at ten times the pages: {two.peak_mb / small.peak_mb - 1:+.0%}")
        if contents(on_one) != contents(on_two):
            raise SystemExit("the records differ between one core and two")


if __name__ == "__main__":
    main()
