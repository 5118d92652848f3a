import json

import extruct
import pandas as pd
import pytest

from tests.corpus.samples import STAMP, csv_text, json_lines, product_markup, url_of, written
from workbench import Workspace

PAGES = {
    "json-ld": f'<script type="application/ld+json">{product_markup(1)}</script>',
    "microdata": """<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Café mug 1</b>
        <b itemprop="sku">M1</b><p itemprop="offers" itemscope itemtype="https://schema.org/Offer">
        <meta itemprop="price" content="11.50"><meta itemprop="priceCurrency" content="EUR"></p></div>""",
    "rdfa": """<div vocab="https://schema.org/" typeof="Product" role="main"><b property="name">Café mug 1</b>
        <b property="sku">M1</b><p property="offers" typeof="Offer">
        <b property="price">11.50</b> <b property="priceCurrency">EUR</b></p></div>""",
    "opengraph": """<meta property="og:type" content="product"><meta property="og:title" content="Café mug 1">
        <meta property="product:retailer_item_id" content="M1"><meta property="product:price:amount" content="11.50">
        <meta property="product:price:currency" content="EUR">""",
}


def output(markup, uniform=False):
    html = f'<html><head><meta charset="utf-8">{markup}</html>'
    return {"url": url_of(1), "fetched_at": STAMP} | extruct.extract(html, base_url=url_of(1), uniform=uniform)


@pytest.mark.parametrize("uniform", [False, True])
@pytest.mark.parametrize("syntax", PAGES)
def test_each_syntax(tmp_path, syntax, uniform):
    [record] = Workspace(tmp_path).records(written(tmp_path / "a.jsonl", json_lines([output(PAGES[syntax], uniform)])))
    assert (record.title, record.sku, record.price_minor, record.currency) == ("Café mug 1", "M1", 1150, "EUR")
    assert (record.source_format, record.price_trust, record.displayed_price) == (syntax, "single_source", None)
    assert (record.extra, record.warnings) == (None, [])


def test_however_it_was_kept(tmp_path):
    rows = [output(markup) | {"crawl_id": "7"} for markup in (*PAGES.values(), "")]
    as_text = [
        {name: json.dumps(cell) if isinstance(cell, list) else cell for name, cell in row.items()} for row in rows
    ]
    workspace, path = Workspace(tmp_path), written(tmp_path / "found" / "a.jsonl", json_lines(rows))
    expected = list(workspace.records(path))
    assert [(record.status, record.extra) for record in expected[3:]] == [
        (status, {"crawl_id": "7"}) for status in ("ok", "no_product")
    ]
    files = written(tmp_path / "a.json", json.dumps(rows, indent=2)), written(tmp_path / "a.csv", csv_text(as_text))
    pd.DataFrame(rows).to_csv(tmp_path / "pandas.csv", index=False)
    for source in (path.parent, rows, pd.DataFrame(rows), tmp_path / "pandas.csv", *files):
        assert list(workspace.records(source)) == expected


@pytest.mark.parametrize("uniform", [False, True])
def test_an_item_that_is_only_its_text(tmp_path, uniform):
    brand = '<b itemprop="brand" itemscope itemtype="https://schema.org/Brand">Kiln</b></div>'
    [record] = Workspace(tmp_path).records(output(PAGES["microdata"].replace("</div>", brand), uniform))
    assert record.brand == "Kiln"


def test_the_page_itself_outranks_it(tmp_path):
    [record] = Workspace(tmp_path).records(output(PAGES["microdata"]) | {"html": PAGES["json-ld"]})
    assert (record.source_format, record.extra) == ("json-ld", None)


def test_its_personal_data_is_masked(tmp_path):
    product = json.loads(product_markup(1)) | {"description": "Ask kim@shop.example", "weight": float("nan")}
    [record] = Workspace(tmp_path).records({"url": url_of(1), "json-ld": [product]})
    assert record.description == "Ask [masked]"


@pytest.mark.parametrize("cells", [{"microdata": 7}, {"opengraph": [{"properties": [1]}]}, {"rdfa": "[{"}])
def test_a_row_that_extruct_cannot_have_written_fails_alone(tmp_path, cells):
    sound = output(PAGES["json-ld"])
    damaged, after = Workspace(tmp_path).records(written(tmp_path / "a.jsonl", json_lines([sound | cells, sound])))
    assert f"line 1: its {next(iter(cells))} is not as extruct writes it" in damaged.status_reason
    assert after.price_minor == 1150
