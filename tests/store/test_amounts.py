import json
import re
from decimal import Decimal
from pathlib import Path

import altair as alt
import pandas as pd
import pyarrow.parquet as pq
import pytest

from tests.ingestion.shops import add, product, rows
from workbench import Workspace


def priced(number, price, currency="EUR", **options):
    offer = {"@type": "Offer", "price": price, "priceCurrency": currency}
    return product(number, shown=price, currency=None, offers=offer, **options)


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("shops"))
    pages = [priced(1, "98.50", gtin="036000291452"), priced(2, "186.50"), priced(3, "0.35"), priced(4, "1200", "JPY")]
    add(workspace, [*pages, priced(5, "0.0045"), priced(1, "97.00", host="other.example", gtin="0036000291452")])
    return workspace


@pytest.mark.parametrize("view", ["records", "pages", "latest"])
def test_amounts_compare_as_numbers(shops, view):
    query = f"SELECT max(price), max(markup_price), min(price) FROM {view} WHERE currency = 'EUR'"
    assert rows(shops, query) == [("186.50", "186.50", "0.0045")]


@pytest.fixture
def frame(shops):
    return shops.sql(
        "SELECT host, price, price_minor FROM records WHERE currency = 'EUR' AND status = 'ok' ORDER BY price"
    )


def test_a_frame_has_exact_decimals(frame):
    price, exact = frame.price, [Decimal(text) for text in ("0.35", "97.00", "98.50", "186.50")]
    assert [(isinstance(one, Decimal), str(one)) for one in price] == [(True, str(one)) for one in exact]
    assert (price - 0.34).tolist() == [one - Decimal("0.34") for one in exact]
    assert (price * 1.19).tolist() == (price * Decimal("1.19")).tolist() == [one * Decimal("1.19") for one in exact]
    assert (frame.price_minor * price).tolist() == [100 * one * one for one in exact]
    assert price.apply(lambda one: one * 3).tolist() == [3 * one for one in exact]
    assert (pd.concat([price[:1]] * 3).sum(), (price + 0.665).round(2)[0]) == (Decimal("1.05"), Decimal("1.02"))
    assert frame.groupby("host").price.sum().tolist() == [Decimal("97"), Decimal("285.35")]
    assert [(price == one).sum() for one in (0.35, exact[0], price.min())] == [1, 1, 1]
    assert (price.isin(exact[:2]).sum(), price.max() * 1.1, price[0] == 0.35) == (2, Decimal("205.15"), True)


def test_remainders_and_mixed_lists_are_exact_too(frame):
    assert (frame.price % 1 == 0.35).tolist() == [True, False, False, False]
    assert (frame.price % Decimal("0.1")).tolist() == [Decimal("0.05"), 0, 0, 0]
    assert ((frame.price // 0.1).tolist(), 1.05 // frame.price[0]) == ([3, 970, 985, 1865], 3)
    assert frame.price.isin([Decimal("0.35"), 97.0]).sum() == 2


@pytest.mark.parametrize("how", ["inner", "left", "right", "outer"])
@pytest.mark.parametrize("kind", [object, "Float64", float])
def test_a_frame_joins_its_own_export(shops, frame, tmp_path, how, kind):
    shops.export(
        tmp_path / "prices.parquet", "SELECT price, host, page_key FROM records WHERE price BETWEEN 0.1 AND 999"
    )
    exported = pd.read_parquet(tmp_path / "prices.parquet").astype({"price": kind})
    assert len(frame.merge(exported.astype({"price": "Float64"}), on="price")) == 4
    for other in (exported, exported.sort_values("price"), exported.sort_values("price", ascending=False)):
        for on in ("price", ["price", "host"]):
            for joined in (frame.merge(other, how, on), other.merge(frame, how, on)):
                assert len(joined) == len(joined.dropna(subset=["price_minor", "page_key"])) == 4
    assert len(frame.set_index("price").join(exported.set_index("price").page_key, how="inner")) == 4
    assert pd.concat([frame, exported]).price.nunique() == 4


def test_a_frame_with_a_column_of_objects_keeps_its_rows_and_its_json(shops):
    frame = shops.sql("SELECT price, [1] AS extra FROM records WHERE price = 0.35")
    assert (frame.iloc[0].tolist(), len(frame.melt())) == ([Decimal("0.35"), [1]], 2)
    assert json.loads(frame.to_json(orient="records")) == [{"price": 0.35, "extra": [1]}]


def test_a_frame_sorts_averages_joins_and_draws_them(frame, tmp_path):
    assert frame.price.sort_values(ascending=False).tolist() == [186.5, 98.5, 97, 0.35]
    assert frame.price.mean() == frame.describe().price["mean"] == pytest.approx(95.5875)
    assert frame.groupby("host").price.describe()["max"].tolist() == [97, 186.5]
    assert (len(frame.merge(frame, on="price")), frame.groupby("price").size()[0.35]) == (4, 1)
    frame.loc[1, "price"], frame.loc[2, "price"] = None, Decimal("1.15")
    chart = json.loads(alt.Chart(frame).mark_bar().encode(x="price").to_json())
    assert chart["encoding"]["x"]["type"] == "quantitative"
    assert [row["price"] for rows in chart["datasets"].values() for row in rows] == [0.35, None, 1.15, 186.5]
    frame.to_parquet(tmp_path / "own.parquet")
    assert pd.read_parquet(tmp_path / "own.parquet").price[0] == 0.35


def test_parquet_has_decimals_and_the_other_formats_the_records_text(shops, tmp_path):
    written = ["0.0045", "0.35", "97.00", "98.50", "186.50", "1200"]
    for suffix in ("parquet", "csv", "jsonl"):
        shops.export(tmp_path / f"prices.{suffix}", "SELECT price, currency FROM records ORDER BY price")
    assert pq.read_table(tmp_path / "prices.parquet")["price"].to_pylist() == list(map(Decimal, written))
    assert [line.split(",")[0] for line in (tmp_path / "prices.csv").read_text("utf-8").split()[1:]] == written
    assert [json.loads(line)["price"] for line in (tmp_path / "prices.jsonl").read_text().split()] == written


def test_the_documented_query_joins_a_upc_and_an_ean(shops):
    text = (Path(__file__).parents[2] / "docs" / "prices.md").read_text("utf-8")
    [query] = re.findall(r"```sql\n(SELECT gtin14.*?)```", text, re.DOTALL)
    assert rows(shops, query) == [("00036000291452", "EUR", "97.00", "other.example", 2)]


def test_each_record_has_its_own_warning_codes_and_its_pages_url_key(original):
    found = rows(original, "SELECT warning_codes, warnings, url_key, source_url FROM records")
    assert any(codes for codes, *_ in found)
    for codes, warnings, url_key, url in found:
        assert (codes, url_key) == (sorted({warning["code"] for warning in warnings}), url)
