"""The same pages as each kind of source, to set against a WARC."""

# mypy: allow-untyped-calls

import gzip
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import extruct
import fsspec
import pandas as pd
import psutil  # type: ignore[import-untyped]
from scrapy.http import HtmlResponse

from tests.corpus import samples
from tests.corpus.buckets import local_s3
from workbench import Workspace
from workbench.corpus import Source

Pages = list[tuple[str, str]]  # each one's URL and HTML
_BASE = "WARC"


def compare_formats(pages: Pages, folder: Path, rounds: int) -> None:
    """By the CPU time of the ingest and its one worker, the least of some rounds that take turns."""
    with local_s3():
        sources, numbers = dict(_sources(pages, folder)), count()
        seconds: dict[str, float] = {}
        Workspace(folder / "warm").ingest(sources[_BASE](), workers=1)
        for name in [*sources] * rounds:
            source, started = sources[name](), _cpu()
            summary = Workspace(folder / str(next(numbers))).ingest(source, fetched_at=samples.STAMP, workers=1)
            seconds[name] = min(_cpu() - started, seconds.get(name, float("inf")))
            if (summary.added, summary.failed) != (len(pages), 0):
                raise SystemExit(f"{name}: {summary}")
    for name, spent in seconds.items():
        print(f"{name:28}{spent / len(pages) * 1000:6.1f} ms a page{seconds[_BASE] / spent:6.0%} of a WARC's speed")


def _cpu() -> float:
    workers = (each for each in psutil.Process().children() if "workbench.ingestion.worker" in each.cmdline())
    return float(sum(psutil.Process().cpu_times()[:4]) + sum(sum(each.cpu_times()[:2]) for each in workers))


def _sources(pages: Pages, folder: Path) -> Iterator[tuple[str, Callable[[], Source]]]:
    def saved(name: str, files: dict[str, Any]) -> tuple[str, Callable[[], Source]]:
        place = samples.folder_of(folder / name, files)
        return name, lambda: place

    def uploaded(name: str, files: dict[str, bytes]) -> tuple[str, Callable[[], Source]]:
        fsspec.filesystem("s3").pipe({f"crawls/{name}/{file}": body for file, body in files.items()})
        return name, lambda: f"s3://crawls/{name}"

    def each(suffix: str, save: Callable[[str, str], Any]) -> dict[str, Any]:
        return {f"{number}{suffix}": save(url, html) for number, (url, html) in enumerate(pages)}

    warc = {"a.warc.gz": samples.gzipped_each(samples.warc_record(url, html) for url, html in pages)}
    rows = [{"url": url, "html": html, "crawl_id": 7} for url, html in pages]
    yield saved(_BASE, warc)
    yield "DataFrame", lambda: pd.DataFrame(rows)
    yield "dicts", lambda: iter(rows)
    headers = {"Content-Type": samples.HTML}
    yield "Scrapy's responses", lambda: (HtmlResponse(url, headers=headers, body=html.encode()) for url, html in pages)
    packed = {"Content-Encoding": "gzip"}
    cached = (samples.cached_response(url, gzip.compress(html.encode()), headers=packed) for url, html in pages)
    yield saved("Scrapy's cache", {name: content for files in cached for name, content in files.items()})
    yield saved(
        "extruct's output", {"a.jsonl": samples.json_lines({"url": url} | _markup(html) for url, html in pages)}
    )
    yield saved("MHTML", each(".mhtml", samples.mhtml))
    yield saved("Safari's web archive", each(".webarchive", samples.web_archive))
    yield saved("SingleFile", each(".html", samples.single_file))
    complete = each(".html", samples.saved_from) | each("_files/frame.html", lambda url, html: "<p>")
    yield saved("Web page, complete", complete)
    listed = [["url", "file"], *([url, f"{number}.html"] for number, (url, _) in enumerate(pages))]
    yield saved("Excel manifest", each(".html", lambda url, html: html) | {"a.xlsx": samples.workbook(Pages=listed)})
    yield uploaded("WARC in S3", warc)
    yield uploaded("An object a page in S3", each(".html", lambda url, html: samples.saved_from(url, html).encode()))


@cache
def _markup(html: str) -> dict[str, Any]:
    return dict(extruct.extract(html.encode(), errors="ignore", syntaxes=["json-ld", "microdata", "opengraph", "rdfa"]))
