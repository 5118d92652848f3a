"""Accuracy on real shop pages, for the shops used in tuning and for those held aside.

python -m benchmarks.accuracy ../shared
python -m benchmarks.accuracy ../shared --misses --set wide-pages/products
python -m benchmarks.accuracy ../shared --check

Misses are listed only for the tuning shops. Whoever reads a held-aside page spoils the figure that it stands for.
"""

import argparse
import gzip
import hashlib
import json
import re
import runpy
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from workbench.extraction.pipeline import gather, resolve
from workbench.model.evidence import Display
from workbench.model.money import EXPONENTS
from workbench.model.page import Page
from workbench.model.sources import MARKUP_SOURCES
from workbench.model.urls import host_of
from workbench.settings import Settings, Site

Row = dict[str, Any]
Scorer = dict[str, Any]  # the names that score.py defines

PARTS = ("tuning", "held-aside", "all")
SETS = ("real-pages/2021", "real-pages/recent", "wide-pages/products", "wide-pages/others")
# For all of a set's pages, a little short of what is measured.
FLOORS: dict[str, dict[str, float]] = {
    "real-pages/2021": {
        "price_f1": 0.95,
        "sku_f1": 0.87,
        "out_of_stock_f1": 0.75,
        "trusted_share": 0.85,
        "markup_price_f1": 0.72,
    },
    "real-pages/recent": {"price_f1": 0.95, "sku_f1": 0.87, "out_of_stock_f1": 0.75, "trusted_share": 0.85},
    "wide-pages/products": {
        "price_f1": 0.975,
        "out_of_stock_f1": 0.88,
        "trusted_share": 0.85,
        "confirmed_share": 0.65,
        "visible_right": 274,
    },
    "wide-pages/others": {},
}
CEILINGS: dict[str, dict[str, float]] = {
    "real-pages/2021": {"trusted_but_wrong": 1, "confirmed_but_wrong": 0, "false_mismatches": 2, "visible_wrong": 3},
    "real-pages/recent": {"trusted_but_wrong": 1, "confirmed_but_wrong": 0, "false_mismatches": 2, "visible_wrong": 2},
    "wide-pages/products": {
        "trusted_but_wrong": 1,
        "confirmed_but_wrong": 0,
        "false_mismatches": 4,
        "visible_wrong": 7,
    },
    "wide-pages/others": {"priced_non_products": 3},
}

_SUFFIX = re.compile(r"(\.(co|com|net|org|ne|or))?\.[a-z]+$")
_CODES = "|".join(sorted(EXPONENTS))
# Generous on purpose: a page that wrongly counts as stating a code can only lower the trusted share.
_STATED_CODE = re.compile(rf"(?i:currency)[^<>\n]{{0,40}}?\b(?:{_CODES})\b|\d\s?(?:{_CODES})\b|\b(?:{_CODES})\s?\W?\d")


@dataclass(frozen=True)
class Result:
    labels: Row
    record: Row
    markup_record: Row
    visible_price: str | None  # as the reader of the visible page gave it
    states_currency: bool


def shop_of(url: str) -> str:
    """The name that all of a shop's country domains share."""
    return _SUFFIX.sub("", host_of(url)).rpartition(".")[2]


def part_of(url: str) -> str:
    return "held-aside" if hashlib.sha256(shop_of(url).encode()).digest()[0] % 3 == 0 else "tuning"


def labelled_pages(folder: Path, part: str) -> Iterator[tuple[Page, Row]]:
    manifest, answers = (
        [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
        for name in ("pages.jsonl", "expected.jsonl")
    )
    for row, labels in zip(manifest, answers, strict=True):
        if part in ("all", part_of(row["url"])):
            body = gzip.decompress((folder / row["file"]).read_bytes())
            fetched_at = datetime.fromisoformat(row["fetched_at"])
            yield Page(body, fetched_at, row["url"], content_type=row.get("content_type")), labels


def result_for(page: Page, labels: Row) -> Result:
    (evidence,) = gather(page, Settings())
    markup = [reading for reading in evidence.readings if reading.source in MARKUP_SOURCES]
    markup_alone = msgspec.structs.replace(evidence, readings=markup, display=Display())
    record, markup_record = (msgspec.to_builtins(resolve(each, Site()).summary) for each in (evidence, markup_alone))
    visible = evidence.reading("visible")
    shown = next((offer.price.raw for offer in visible.offers if offer.price), None) if visible else None
    return Result(labels, record, markup_record, shown, bool(_STATED_CODE.search(page.body.decode(errors="replace"))))


def figures(results: list[Result], scorer: Scorer, show_misses: bool) -> dict[str, float]:
    right = [
        result.record
        for result in results
        if result.states_currency
        and scorer["answer"]("price", result.record) in (scorer["accepted"]("price", result.labels) or ())
    ]
    trusted = list(filter(scorer["is_trusted"], right))
    priced = [result.record for result in results if result.record["price"]]
    markup_f1 = scorer["f1"]("price", [(result.labels, result.markup_record) for result in results], False)
    return {
        "pages": len(results),
        **scorer["score_pages"]([(result.labels, result.record) for result in results], show_misses),
        "trusted_share": round(len(trusted) / max(1, len(right)), 3),
        "confirmed_share": round(sum(each["price_trust"] == "confirmed" for each in priced) / max(1, len(priced)), 3),
        "markup_price_f1": round(markup_f1, 3),
        "right_markup_prices": sum(_is_right(result.markup_record["price"], result, scorer) for result in results),
        "prices": sum(bool(result.record["price"]) for result in results if "price" in result.labels),
        "lacking_currency": sum(bool(result.record["price"] and not result.record["currency"]) for result in results),
        **_visible_counts(results, scorer, show_misses),
    }


def _is_right(amount: str | None, result: Result, scorer: Scorer) -> bool:
    return scorer["answer"]("price", {"price": amount}) in (scorer["accepted"]("price", result.labels) or ())


def _visible_counts(results: list[Result], scorer: Scorer, show_misses: bool) -> dict[str, int]:
    """The reader of the visible page alone, on the pages that have a price or were given one."""
    counts = dict.fromkeys(("visible_right", "visible_wrong", "visible_silent"), 0)
    for result in results:
        labels, shown = result.labels, result.visible_price
        if "price" in labels and (shown or labels["price"]):
            outcome = "right" if _is_right(shown, result, scorer) else "wrong" if shown else "silent"
            counts[f"visible_{outcome}"] += 1
            if show_misses and outcome != "right":
                print(f"{labels['file']}: the visible price is {shown}, not one of {labels['price']}")
    return counts


def shortfalls(collection: str, measured: dict[str, float]) -> Iterator[str]:
    for name, floor in FLOORS[collection].items():
        if measured[name] < floor:
            yield f"{collection}: {name} is {measured[name]}, below its floor of {floor}"
    for name, ceiling in CEILINGS[collection].items():
        if measured[name] > ceiling:
            yield f"{collection}: {name} is {measured[name]}, above its ceiling of {ceiling}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder that holds score.py and the sets")
    parser.add_argument("--misses", action="store_true", help="list the tuning shops' wrong or missing values")
    parser.add_argument("--set", choices=SETS, action="append", dest="sets", help="read only this set")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--part", choices=PARTS, help="read only these pages")
    only.add_argument("--check", action="store_true", help="exit 1 when a figure on all pages is below its floor")
    options = parser.parse_args()
    if not (options.shared / "score.py").is_file():
        parser.error(f"{options.shared} holds no score.py")
    scorer = runpy.run_path(str(options.shared / "score.py"))
    faults: list[str] = []
    for collection in options.sets or SETS:
        pages = labelled_pages(options.shared / collection, options.part or "all")
        results = [(part_of(page.url or ""), result_for(page, labels)) for page, labels in pages]
        for part in [options.part] if options.part else PARTS:
            chosen = [result for own_part, result in results if part in ("all", own_part)]
            measured = figures(chosen, scorer, options.misses and part == "tuning")
            print(json.dumps({"set": collection, "part": part, **measured}))
        if options.check:
            faults += shortfalls(collection, measured)
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
