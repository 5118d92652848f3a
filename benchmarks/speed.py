"""CPU time of `workbench.extract` beside extruct's and a bare parse, page by page, and where that time goes.

python -m benchmarks.speed ../shared
"""

import argparse
import gc
import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from statistics import mean, median
from unittest.mock import patch

import extruct
import turbohtml

import workbench
from benchmarks.accuracy import labelled_pages, part_of
from benchmarks.caches import empty_caches
from workbench.extraction.pipeline import decoded
from workbench.model.page import Page

SYNTAXES = ["json-ld", "microdata", "opengraph"]
OURS = "workbench.extract"
CONTESTANTS: dict[str, Callable[[Page], object]] = {
    OURS: lambda page: workbench.extract(page.body, page.url),
    "extruct": lambda page: extruct.extract(page.body, base_url=page.url, syntaxes=SYNTAXES, errors="ignore"),
    "bare parse": lambda page: turbohtml.parse(decoded(page)),
}
_PIPELINE, _UNMARKED = "workbench.extraction.pipeline", "workbench.extraction.unmarked"
STAGES = {
    "decoding, parsing and limits": [f"{_PIPELINE}.html_to_unicode", f"{_PIPELINE}.parse_document"],
    "markup to blocks": [f"{_PIPELINE}.{syntax}_blocks" for syntax in ("jsonld", "microdata", "rdfa", "opengraph")],
    "masking": [f"{_PIPELINE}.storable", f"{_PIPELINE}.scrubbed"],
    "graph, subject and offers": [f"{_PIPELINE}.read_markup"],
    "visible price and stock": [f"{_UNMARKED}.{step}" for step in ("find_heading", "read_area", "read_visible")],
    "state, currency and page kind": [
        f"{_UNMARKED}.{step}" for step in ("_products_in_state", "read_embedded", "page_kind")
    ],
    "noting selectors": [f"{_UNMARKED}.selector_table"],
    "validation and merging": ["workbench.exploration.page.resolve"],
}


def milliseconds(work: Callable[[Page], object], page: Page) -> float:
    started = time.process_time()
    work(page)
    return (time.process_time() - started) * 1000


def one_round(pages: list[Page], order: random.Random) -> list[dict[str, float]]:
    """Every page and shop is new to the workbench, and no contestant always comes after the same other."""
    empty_caches()
    timings = []
    for page in pages:
        turns = order.sample(list(CONTESTANTS), len(CONTESTANTS))
        timings.append({name: milliseconds(CONTESTANTS[name], page) for name in turns})
    return timings


def stage_shares(pages: list[Page]) -> dict[str, float]:
    spent: Counter[str] = Counter()

    def timed(stage: str, step: Callable[..., object], *arguments: object, **options: object) -> object:
        started = time.process_time_ns()
        result = step(*arguments, **options)
        spent[stage] += time.process_time_ns() - started
        return result

    with ExitStack() as patches:
        for stage, steps in STAGES.items():
            for step in steps:
                patches.enter_context(patch(step, partial(timed, stage, resolve_name(step))))
        whole = sum(timings[OURS] for timings in one_round(pages, random.Random(0))) * 1e6
    return {stage: spent[stage] / whole for stage in STAGES} | {"the rest": 1 - spent.total() / whole}


def print_ratios(title: str, costs: list[dict[str, float]]) -> None:
    print(f"{title}: {len(costs)} pages")
    ours = mean(cost[OURS] for cost in costs)
    for name in CONTESTANTS:
        theirs, typical = mean(cost[name] for cost in costs), median(cost[OURS] / cost[name] for cost in costs)
        print(f"  {name:20}{theirs:6.2f} ms; ours is {ours / theirs:.2f} times that, {typical:.2f} on the median page")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds wide-pages/")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    folder = options.shared / "wide-pages" / "products"
    if not folder.is_dir():
        parser.error(f"{options.shared} holds no wide-pages/products")
    pages = [page for page, _ in labelled_pages(folder, "all")]
    order = random.Random(0)
    one_round(pages[:20], order)  # imports, and patterns that compile on first use
    gc.freeze()  # or whoever sets off a full collection pays for everybody's modules
    rounds = [one_round(pages, order) for _ in range(options.rounds)]
    costs = [{name: median(run[name] for run in runs) for name in CONTESTANTS} for runs in zip(*rounds, strict=True)]
    print_ratios("All shops", costs)
    aside = [cost for page, cost in zip(pages, costs, strict=True) if part_of(page.url or "") == "held-aside"]
    print_ratios("Shops held aside", aside)
    for stage, share in stage_shares(pages).items():
        print(f"{stage:32}{share:5.0%}")


if __name__ == "__main__":
    main()
