"""Rates and alerts over prices that are confirmed, corrected or preferred, from real records."""

from dataclasses import replace

import pytest

from tests.ingestion.shops import add, product, products
from workbench import Workspace
from workbench.analysis.overview import overview

pytestmark = pytest.mark.slow
PAGES = 20


def weeks_ending_in(tmp_path, last, settings=""):
    workspace = Workspace(tmp_path)
    workspace.settings_path.write_text(settings)
    healthy = [page for week in range(4) for page in products(PAGES, week)]
    add(workspace, healthy + [last(number) for number in range(PAGES)])
    return workspace


def cheaper(number):
    return product(number, 4, shown=f"{17 + number}.00")


def on_sale(number):
    page = cheaper(number)
    return replace(page, body=page.body.replace(b'"price">', f'"price"><del>€{20 + number}.50</del> '.encode()))


def test_the_rate_of_confirmed_prices(tmp_path):
    workspace = weeks_ending_in(tmp_path, lambda number: cheaper(number) if number < 5 else product(number, 4))
    assert workspace.rates()["confirmed"].tolist() == [1, 1, 1, 1, 0.75]


def test_markup_that_misses_a_sale_is_stale_although_its_records_are_right(tmp_path):
    workspace = weeks_ending_in(tmp_path, on_sale)
    report = overview(workspace.store, workspace.settings)
    (finding,) = report.review.findings
    assert finding.metric == "mismatch"
    assert "The markup is stale" in finding.cause
    stated, shown = (report.mismatches[name].astype(float) for name in ("markup_price", "displayed_price"))
    assert set((stated - shown).round(2)) == {3.5}


@pytest.mark.parametrize("currency", ["", 'currency = "EUR"'])
def test_preferring_the_page_raises_no_alert(tmp_path, currency):
    workspace = weeks_ending_in(tmp_path, cheaper, f'[sites."shop.example"]\nsources.price = ["visible"]\n{currency}')
    assert workspace.review().findings == []
    assert workspace.rates()["coverage"].nunique() == 1
