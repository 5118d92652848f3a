"""Invented pages, and short ways to store and read them."""

import json
import os
import signal
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow.parquet as pq

from workbench.corpus import Shard
from workbench.ingestion import ingest
from workbench.model.page import Page

MONDAY = datetime(2026, 3, 2, 12, tzinfo=UTC)  # in 2026-W10


def product(number, week=0, *, host="shop.example", markup=True, shown=None, at=None, css="price", **stated):
    price = f"{20 + number}.50"
    offer = {"@type": "Offer", "price": price, "priceCurrency": stated.pop("currency", "EUR")}
    sign = "€" if offer["priceCurrency"] else ""
    data = {"@context": "https://schema.org", "@type": "Product", "name": f"Mug {number}", "offers": offer} | stated
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>' if markup else ""
    html = f"""<html><head><title>Mug {number}</title>{script}</head><body><main><h1>Mug {number}</h1>
        <p class="{css}">{sign}{shown or price}</p><button>Add to cart</button><i class="code">K{number}77</i></main>"""
    url = f"https://{host}/products/mug-{number}"
    return Page(html.encode(), at or MONDAY + timedelta(weeks=week), url, origin=f"mug-{number}.html")


def products(count, week=0, **options):
    return [product(number, week, **options) for number in range(count)]


def in_two_sizes():
    variants = [
        {"@type": "Product", "sku": size, "size": size, "offers": {"price": price, "priceCurrency": "EUR"}}
        for size, price in (("S", "25.50"), ("L", "29.00"))
    ]
    return product(5, host="sizes.example", offers=[], hasVariant=variants, **{"@type": "ProductGroup"})


def response(number, suffix, at, *, price="19.00", host="shop.example"):
    """Shopify's `.js` has stock and hundredths; its `.json` has a currency."""
    variant = {"id": 7, "sku": f"S-{number}", "title": "Default Title"}
    data = {"id": 1, "handle": f"mug-{number}", "title": f"Mug {number}"}
    if suffix == "js":
        data["variants"] = [variant | {"price": int(price.replace(".", "")), "available": False}]
    else:
        data = {"product": data | {"variants": [variant | {"price": price, "price_currency": "CHF"}]}}
    return Page(json.dumps(data).encode(), at, f"https://{host}/products/mug-{number}.{suffix}")


def add(workspace, pages, per_shard=100, **options):
    workspace.path.mkdir(exist_ok=True)
    shards = [Shard(tuple(pages[start : start + per_shard])) for start in range(0, len(pages), per_shard)]
    return ingest.ingest(shards, workspace.settings, workspace.path, **{"workers": 1} | options)


def rows(workspace, sql):
    """With amounts as a record writes them."""
    with workspace.store.rows(sql) as (_, found):
        return [tuple(row.values()) for row in found]


def stored_text(workspace):
    """Everything in the store's folder, unpacked, whether or not the manifest lists it."""
    files = [path for path in workspace.store.path.rglob("*") if path.is_file()]
    return "".join(
        str(pq.read_table(path).to_pylist()) if path.suffix == ".parquet" else path.read_text() for path in files
    )


@dataclass(frozen=True)
class Trap:
    """A shard's entry that makes the extractor misbehave on one page, inside the worker."""

    page: Page
    fault: str
    once: Path | None = None

    def read(self):
        extract = ingest.evidence_of

        def faulty(page, *arguments):
            if page is self.page:
                self._spring()
                ingest.evidence_of = extract
            return extract(page, *arguments)

        ingest.evidence_of = faulty
        yield self.page

    def _spring(self):
        if self.once and self.once.exists():
            return
        if self.once:
            self.once.touch()
        if self.fault == "hang":
            time.sleep(600)
        if self.fault == "kill the Dask worker":
            os.kill(os.getppid(), signal.SIGKILL)
        os._exit(1)
