"""A store of ten million pages beside the demo's: the weekly report, the views, adding a day, and small ingests.

python -m benchmarks.scale
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import measure
from tests.ingestion.trials import folder_bytes, shop_pages, write_manifest
from tests.store.generated_rows import append_generated
from workbench import Workspace
from workbench.demo import build_demo
from workbench.demo.shops import SHOPS, WEEKS
from workbench.ingestion.context import update_context
from workbench.model.weeks import shift_week, week_start
from workbench.store.manifest import read_manifest
from workbench.store.products import PRODUCT_VIEWS
from workbench.store.transaction import transaction
from workbench.store.views import database

MOST_MB = 2000
HOSTS = 1000
STORED_WEEKS = 52
TROUBLED_ROUNDS = 2  # of the demo's shops, which relive its incidents; the other hosts stay as in its first week
QUERY = "SELECT host, week, avg(coverage) FROM latest GROUP BY ALL ORDER BY ALL LIMIT 1"

_COPIES = """
    SELECT template.* REPLACE (
        md5(concat(round, url_key, copy, $week)) AS page_key,
        round || '.' || host AS host,
        concat(replace(source_url, host, round || '.' || host), '-', copy) AS source_url,
        concat(replace(url_key, host, round || '.' || host), '-', copy) AS url_key,
        concat(title, ' ', hash(round, url_key, copy) % 100000) AS title,
        concat(sku, '-', hash(copy, url_key, round) % 100000) AS sku,
        $week AS week, $time::TIMESTAMPTZ AS fetched_at, false AS wants_selector
    )
    FROM template JOIN shops USING (host), range($rounds) rounds(round), range($copies) copies(copy)
    WHERE week = if(round < $troubled, $story_week, $first_week)
        AND round * $shops + position < $hosts AND copy * pages + slot < $per_host
"""


def generated(demo: Workspace, weeks: list[str], pages: int) -> Iterator[pa.Table]:
    """The demo's stored rows, copied to other hosts, URLs and weeks."""
    story = weeks[-WEEKS:]
    with demo.store.connect() as connection:
        connection.register("shops", pa.table({"host": [shop.host for shop in SHOPS], "position": range(len(SHOPS))}))
        connection.execute("""
            CREATE TABLE template AS
            SELECT *, count(*) OVER crawl AS pages, row_number() OVER (crawl ORDER BY url_key) - 1 AS slot
            FROM stored.records WINDOW crawl AS (PARTITION BY host, week)
        """)
        per_host = -(-pages // (HOSTS * len(weeks)))
        fixed = {"hosts": HOSTS, "shops": len(SHOPS), "rounds": HOSTS // len(SHOPS) + 1, "troubled": TROUBLED_ROUNDS}
        fixed |= {"per_host": per_host, "copies": per_host}
        for week in weeks:
            times = {"week": week, "time": week_start(week) + timedelta(days=5)}
            parameters = fixed | times | {"story_week": max(week, story[0]), "first_week": story[0]}
            yield connection.sql(_COPIES, params=parameters).to_arrow_table().drop_columns(["pages", "slot"])


def build(big: Workspace, demo: Workspace, pages: int) -> None:
    build_demo(demo)
    last = demo.sql("SELECT max(week) AS week FROM pages").week[0]
    weeks = [shift_week(last, back + 1 - STORED_WEEKS) for back in range(STORED_WEEKS)]
    append_generated(big.store, generated(demo, weeks, pages))
    hosts = big.sql("SELECT DISTINCT host FROM pages").host
    with transaction(big.store.path) as change, database() as connection:  # learn the selectors, as ingests would have
        update_context(change, connection, big.settings, [(week, host) for week in weeks for host in hosts], ())


def small_ingests(big: Workspace, folder: Path, week: str, count: int) -> None:
    before, files = measure("sql", QUERY, "-w", big.path), len(read_manifest(big.store.path))
    rows, seconds = shop_pages(1, week_start(week) + timedelta(days=6, hours=9)), []
    for _ in range(count):
        manifest = write_manifest(folder / "small.jsonl", islice(rows, 10))
        started = time.perf_counter()
        big.ingest(manifest)
        seconds.append(time.perf_counter() - started)
    print(f"{count} ingests of 10 pages: the 2nd to 11th take {sum(seconds[1:11]) / 10:.2f} s each, ", end="")
    print(
        f"the last ten {sum(seconds[-10:]) / 10:.2f} s; files go from {files} to {len(read_manifest(big.store.path))}"
    )
    print(f"{'query of all weeks, before them':36}{before}")
    print(f"{'query of all weeks, after them':36}{measure('sql', QUERY, '-w', big.path)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000_000)
    parser.add_argument("--day", type=int, help="pages in the added day; by default a seventh of a week's")
    parser.add_argument("--small-ingests", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="keep the stores in this folder, and use those it has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = options.keep or Path(name)
        demo, big = Workspace(folder / "demo"), Workspace(folder / "big")
        if not big.store.exists():
            build(big, demo, options.pages)
        sizes = "SELECT count(*), count(DISTINCT host), list(DISTINCT week ORDER BY week) FROM pages"
        pages, hosts, weeks = big.sql(sizes).iloc[0]
        print(f"{pages:,} pages of {hosts:,} hosts in {len(weeks)} weeks: {folder_bytes(big.store.path) / 1e6:,.0f} MB")

        small, large = (measure("report", "-w", workspace.path) for workspace in (demo, big))
        print(f"{'report of the demo':36}{small}")
        print(f"{'report of the large store':36}{large}  {large.seconds / small.seconds:.2f} x")

        peaks = {"the report": large.peak_mb}
        for view in PRODUCT_VIEWS:
            cost = measure("export", folder / "view.parquet", "--query", f"FROM {view}", "-w", big.path)
            print(f"{f'export of {view}':36}{cost}{pq.read_metadata(folder / 'view.parquet').num_rows:12,} rows")
            peaks[view] = cost.peak_mb

        count = options.day or options.pages // (7 * STORED_WEEKS)
        sunday = week_start(weeks[-1]) + timedelta(days=6)
        day = write_manifest(folder / "day.jsonl", islice(shop_pages(1, sunday), count))
        empty, full = (measure("ingest", day, "-w", path) for path in (folder / "empty", big.path))
        print(f"{f'{count:,} pages into an empty store':36}{empty}")
        print(f"{f'{count:,} pages into the large store':36}{full}  {full.seconds / empty.seconds:.2f} x")
        small_ingests(big, folder, weeks[-1], options.small_ingests)
    if over := [name for name, megabytes in peaks.items() if megabytes > MOST_MB]:
        raise SystemExit(f"over {MOST_MB:,} MB: {', '.join(over)}")


if __name__ == "__main__":
    main()
