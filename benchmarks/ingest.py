"""Ingest of real pages: two workers against one, memory at ten times the pages, the cost of a page, each format.

python -m benchmarks.ingest ../shared
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from w3lib.url import add_or_replace_parameter

from benchmarks.ingest_formats import compare_formats
from benchmarks.measure import measure
from tests.ingestion.trials import folder_bytes, write_manifest
from workbench import Workspace
from workbench.corpus import read_pages
from workbench.extraction.pipeline import decoded
from workbench.model.page import Page
from workbench.output import Row


def real_pages(shared: Path, count: int) -> Iterator[Row]:
    """The same files again and again, each time as another fetch on one day."""
    listed = [
        {"url": row["url"], "file": str(manifest.resolve().parent / row["file"])}
        for manifest in sorted(shared.glob("real-pages/*/pages.jsonl"))
        for row in map(json.loads, manifest.read_text("utf-8").splitlines())
    ]
    if not listed:
        raise SystemExit(f"{shared} holds no real-pages/*/pages.jsonl")
    for number, row in enumerate(islice(cycle(listed), count)):
        yield row | {"fetched_at": f"2026-03-02T12:00:00.{number:06}Z"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds real-pages/")
    parser.add_argument("--pages", type=int, default=6400)
    parser.add_argument("--rounds", type=int, default=3, help="over the formats, each with a tenth of the pages")
    parser.add_argument("--only-formats", action="store_true")
    options = parser.parse_args()
    if not options.only_formats:
        measure_scaling(options.shared, options.pages)
    read = read_pages([real_pages(options.shared, options.pages // 10)])
    pages = [
        (add_or_replace_parameter(page.url or "", "copy", str(number)), decoded(page))
        for number, page in enumerate(read)
        if isinstance(page, Page)
    ]
    with tempfile.TemporaryDirectory() as name:
        compare_formats(pages, Path(name), options.rounds)


def measure_scaling(shared: Path, pages: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        once, few, many = (
            write_manifest(folder / f"{label}.jsonl", real_pages(shared, count))
            for label, count in (("once", 128), ("few", pages // 10), ("many", pages))
        )
        small = measure("ingest", few, "-w", folder / "small", "--workers", 2)
        one = measure("ingest", many, "-w", folder / "one", "--workers", 1)
        two = measure("ingest", many, "-w", folder / "two", "--workers", 2)
        again = measure("ingest", many, "-w", folder / "two", "--workers", 2)
        print(f"{pages // 10:7,} pages, 2 workers {small}")
        print(f"{pages:7,} pages, 1 worker  {one}")
        print(f"{pages:7,} pages, 2 workers {two}")
        print(f"{'the same again':23} {again}")
        print(f"two workers against one: {one.seconds / two.seconds:.2f} times as fast")
        print(f"peak memory at ten times the pages: {two.peak_mb / small.peak_mb - 1:+.0%}")
        print(f"CPU for each further page: {(two.cpu_seconds - small.cpu_seconds) / (0.9 * pages) * 1000:.1f} ms")

        # Repeats of a page compress to nothing, so sizes come from each page stored once.
        Workspace(folder / "once").ingest(once)
        for table in ("records", "evidence", "blocks"):
            print(f"bytes of {table} for a page: {folder_bytes(folder / 'once/store' / table) / 128:,.0f}")
        own_cpu = []
        for label, manifest in (("few", few), ("many", many)):
            started = time.process_time()
            Workspace(folder / label).ingest(manifest)
            own_cpu.append(time.process_time() - started)
        print(f"CPU of the coordinating process for a page: {(own_cpu[1] - own_cpu[0]) / (0.9 * pages) * 1000:.2f} ms")


if __name__ == "__main__":
    main()
