"""Write the store that later versions must open: `python -m tests.store.make_fixture`.

Run it when the format number rises. The fixture of a format that has been released is never written again.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from tests.ingestion.shops import MONDAY, add, in_two_sizes, product, products, response, rows
from workbench import Workspace
from workbench.model.page import SavedFile
from workbench.store.manifest import FORMAT

PRICES = "SELECT week, source_url, price_minor, currency, field_sources['price'] FROM records ORDER BY ALL"


def main():
    workspace = Workspace(Path(__file__).parents[2] / "fixtures" / f"store-format-{FORMAT}")
    shutil.rmtree(workspace.path, ignore_errors=True)
    workspace.path.mkdir(parents=True)
    workspace.settings_path.write_text(
        '[store]\nretention_days = 36500\n\n[sites."sizes.example"]\ngrain = "variant"\n'
    )
    pages = [
        *products(3),
        replace(product(1, at=MONDAY.replace(hour=18)), extra={"crawl_id": "evening"}),
        response(2, "json", MONDAY, price="22.50"),
        product(3, currency=None),
        replace(product(4), status=403),
        in_two_sizes(),
        replace(product(6), time_source="file", file=SavedFile("/pages/mug-6.html", MONDAY)),
        product(1, week=1, markup=False),
    ]
    add(workspace, pages)
    listed = ",\n".join(map(json.dumps, rows(workspace, PRICES)))
    for name in (".lock", ".up-to-date"):
        (workspace.store.path / name).unlink(missing_ok=True)
    (workspace.path / "prices.json").write_text(f"[\n{listed}\n]\n")


if __name__ == "__main__":
    main()
