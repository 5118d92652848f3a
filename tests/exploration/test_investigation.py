import pandas as pd
import pytest

from tests.exploration.cells import Cells
from tests.exploration.shop import HOST, page, product, save
from workbench import Workspace
from workbench.errors import UsageError
from workbench.exploration.investigation import Investigation

pytestmark = pytest.mark.slow


def url(number):
    return f"https://{HOST}/products/mug-{number}"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """In the second week one page loses its currency, one its markup, one errs by 100, and two new ones are odd."""
    workspace = Workspace(tmp_path_factory.mktemp("investigation"))
    pages = {n: page(n, f"2{n},00 €", product(n, f"2{n}.00")) for n in range(8)}
    workspace.ingest(save(workspace.path, pages.values()), fetched_at="2024-03-04", workers=1)
    pages[1] = page(1, "21,00 €", product(1, "21.00", None))
    pages[2] = page(2, "22,00 EUR")
    pages[3] = page(3, "23,00 €", product(3, "2300"))
    pages[8] = page(8, "28,00 €", product(8, "28.00", sku="M-7"))
    pages[9] = page(9, "0,29 €", product(9, "0.29"))
    pages[10] = page(0, "5,00 €", product(0, "5.00"), host="other.example").replace("/products/", "/shop/")
    workspace.ingest(save(workspace.path, pages.values()), fetched_at="2024-03-18", workers=1)
    return workspace


@pytest.mark.parametrize(
    ("warning", "numbers"), [("", [1, 2]), ("null_price", [1]), ("price_mismatch", [3]), ("invalid_json", [])]
)
def test_from_a_rate_to_its_pages(workspace, warning, numbers):
    assert Investigation(workspace, HOST, warning=warning).pages["url"].tolist() == list(map(url, numbers))


def test_the_pages_behind_a_rate_say_whether_their_price_is_trusted(workspace):
    assert set(Investigation(workspace, HOST, warning="mismatch").pages["price_trust"]) == {"disputed"}


def test_from_a_page_to_the_evidence_of_its_stored_record(workspace):
    case = Investigation(workspace, url=url(2) + "?utm_source=mail")
    history = case.history()
    assert history[["week", "price_source"]].values.tolist() == [["2024-W10", "json-ld"], ["2024-W12", "selector"]]
    assert (history["price_minor"].dtype, str(history["fetched_at"].dt.tz)) == (pd.Int64Dtype(), "UTC")
    assert case.page().record.field_sources["price"] == "selector"
    assert case.page(week="2024-W10").record.field_sources["price"] == "json-ld"


@pytest.mark.parametrize("weeks", ["", "2024-W12", "2024-w12, 2024-W10", "2024-W09..2024-W20"])
def test_two_weeks_side_by_side(workspace, weeks):
    case = Investigation(workspace, HOST, weeks)
    assert (case.first_week, case.last_week) == ("2024-W10", "2024-W12")
    changes = case.changed_pages()
    assert changes["url"].tolist() == [url(1), url(3), url(2)]
    assert changes["price_ratio"][1] == 100
    assert "json-ld:Product.offers.priceCurrency" in set(case.shape_changes()["path"])


def test_outliers_duplicates_and_quarantine(workspace):
    case = Investigation(workspace, HOST)
    assert dict(case.outliers()[["url", "why"]].values) == {
        url(3): "far from its own earlier prices",
        url(9): "far from the other products",
    }
    assert case.duplicates()[["value", "titles", "urls"]].values.tolist() == [["M-7", 2, [url(7), url(8)]]]
    assert case.quarantine()[["url", "reason", "raw_price"]].values.tolist() == [[url(1), "missing_currency", "21.00"]]
    assert Investigation(workspace, HOST, "2024-W10").quarantine().empty


@pytest.mark.parametrize(
    ("selection", "said"),
    [
        ({"weeks": "2024-W10"}, "no earlier week"),
        ({"weeks": "2024-W11"}, "Those stored run from 2024-W10 to 2024-W12"),
        ({"host": "shop.exmple", "warning": "price_jump"}, f"did you mean '{HOST}'"),
        ({"host": "x'OR'1'='1"}, "No pages fit"),
        ({"url": url(99)}, f"no fetch of {url(99)}"),
        ({"warning": "gated"}, "No page is behind"),
    ],
)
def test_the_notebook_runs_on_any_selection(workspace, selection, said):
    assert said in Cells("investigate", workspace, **selection).text


def test_the_notebook_takes_an_analysts_edits(workspace):
    cells = Cells(
        "investigate",
        workspace,
        ("[case.rate]  #", '[case.rate, "quarantined"]  #'),
        ('by = "section"', 'by = "host"'),
        ('sort_values("week", ascending', 'sort_values("price", ascending'),
        host=f"{HOST}, other.example",
    )
    shares = cells.result("alt.Row").data.set_index(["rate", "week"])["share"]
    assert shares["quarantined"].fillna(-1).to_dict() == {"2024-W10": 0, "2024-W11": -1, "2024-W12": 1 / 11}
    assert cells.result("case.segments").data.values.tolist() == [[HOST, 2, 10, 0.2], ["other.example", 0, 1, 0]]
    assert cells.column("case.pages") == [url(2), url(1)]


def test_a_pile_of_pages_is_taken_whole(tmp_path):
    workspace, long = Workspace(tmp_path), "-".join(["große"] * 9)
    for year, name in ((2020, long), (2022, 1), (2024, 2)):
        html = page(name, "5 €", product(name, "5", "EUR" if year > 2020 else None))
        workspace.ingest(save(tmp_path, [html]), fetched_at=f"{year}-03-04", workers=1)
        (tmp_path / "pages").rename(tmp_path / f"pages-{name}")
    cells = Cells("investigate", workspace, host=HOST)
    assert "2020-W10 to 2024-W10 · 3 of 3 pages" in cells.text
    assert cells.names["compared"].loc["quarantined", "points"] == -100
    [printed] = cells.column("case.quarantine")
    assert printed.endswith("…") and Investigation(workspace, url=printed).url == url(long)


def test_a_rate_splits_by_section(workspace):
    segments = Investigation(workspace, warning="null_price").segments
    assert segments[["section", "pages", "behind"]].values.tolist() == [["/shop/", 1, 0], ["/products/", 10, 1]]


@pytest.mark.parametrize(
    "selection",
    [
        {"url": f"{HOST}/products/mug-2"},
        {"url": f"http://www.{HOST}/products/mug-2/"},
        {"url": "/products/mug-2", "host": HOST},
        {"url": "/products/mug%2D2"},
    ],
)
def test_a_url_is_found_however_it_is_written(workspace, selection):
    case = Investigation(workspace, **selection)
    assert (case.host, case.url, len(case.history())) == (HOST, url(2), 2)
    assert case.page("/products/mug-3").record.title == "Mug 3"


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """Three shops whose markup and page move together, and one that falls silent."""
    workspace = Workspace(tmp_path_factory.mktemp("moved"))
    now = {"price_jump": ("2{}00.00", "EUR"), "currency_change": ("2{}.00", "USD"), "missing_products": None}
    for day, shops in (("2024-03-04", dict.fromkeys([*now, "silent"], ("2{}.00", "EUR"))), ("2024-03-11", now)):
        pages = [
            page(n, f"{(shop or usual)[0].format(n)} {(shop or usual)[1]}", markup, host=host)
            for metric, shop in shops.items()
            for n in range(20 if shop else 2)
            for usual, host in [(("2{}.00", "EUR"), f"{metric.replace('_', '-')}.example")]
            for markup in [product(n, (shop or usual)[0].format(n), (shop or usual)[1])]
        ]
        (workspace.path / day).mkdir()
        workspace.ingest(save(workspace.path / day, pages), fetched_at=day, workers=1)
    return workspace


@pytest.mark.parametrize(
    ("metric", "pages", "first"),
    [
        ("price_jump", 20, ["20.00", "2000.00"]),
        ("currency_change", 20, ["EUR", "USD"]),
        ("missing_products", 18, []),
        ("silent", 20, []),
    ],
)
def test_a_finding_that_is_no_rate_opens_on_its_pages(moved, metric, pages, first):
    host = f"{metric.replace('_', '-')}.example"
    cells = Cells("investigate", moved, host=host, weeks="2024-W10,2024-W11", warning=metric)
    behind = cells.names["case"].pages
    assert (len(behind), behind.filter(["before", "after"]).values.tolist()[0]) == (pages, first)
    if metric != "missing_products":  # one week's smaller crawl is no finding yet
        assert cells.result("alt.Row").data["share"].tolist() == [0, 1]
        assert Investigation(moved, host).rate == metric


def test_a_jump_too_small_for_a_finding_has_its_pages_too(workspace):
    assert Investigation(workspace, HOST, warning="price_jump").pages["url"].tolist() == [url(3)]


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"weeks": "last"}, "not an ISO week"),
        ({"warning": "mismach"}, "no warning code"),
        ({"host": "other.example", "url": url(1)}, f"a page of {HOST}, not of other.example"),
        ({"url": "/absent"}, "no stored page"),
    ],
)
def test_a_wrong_selection_is_named(workspace, selection, message):
    with pytest.raises(UsageError, match=message):
        Investigation(workspace, **selection)
