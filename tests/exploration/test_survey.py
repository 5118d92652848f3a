import pytest

from tests.exploration.cells import Cells
from tests.exploration.shop import HOST, explore, page, product, save
from workbench import Workspace
from workbench.errors import SourceError, UsageError
from workbench.exploration.exploring import Exploration


def state(cents):
    return f'<script>window.STATE = {{"items": {{"{cents}99": {{"cents": {cents}}}}}}};</script>'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    carousel = '<aside><span class="tile">171,91 €</span></aside>'
    pages = [
        page(1, "71<sup>,91</sup> €", product(1, "71.91", color="red"), state(7191) + carousel),
        page(2, "1.299,00 €", product(2, "1299.00", color="blue"), state(129900) + '<b data-amount="1299">.</b>'),
        page(3, "15,00 €", product(3, "12.00")),
        page(4, "9,00 €"),
        page(5, "9,00 €", host="other.example"),
    ]
    return explore(tmp_path_factory.mktemp("survey"), pages)


def test_search_finds_each_spelling_and_tries_it_on_the_other_pages(site):
    hits = site.find("71,91")
    assert set(hits["field"]) == {"price"}
    assert hits[["kind", "other_pages", "found", "agree"]].values.tolist() == [
        ["selector", 3, 3, 3],
        ["path", 3, 2, 2],
        ["path, in cents", 3, 1, 1],
    ]
    assert hits["place"][0].endswith(".sale-price")
    assert list(hits["place"][1:]) == ["json-ld:Product.offers.price", "embedded:window.STATE.items.*.cents"]
    assert hits["where"][1] == "json-ld[1].offers.price"


@pytest.mark.parametrize(
    ("value", "place"),
    [("1299", "[data-amount]::attr(data-amount)"), ("m-2", "json-ld:Product.sku"), ("BLUE", "json-ld:Product.color")],
)
def test_search_finds_attributes_and_text(site, value, place):
    assert place in set(site.find(value)["place"])


@pytest.mark.parametrize("value", ["", " ", "1,91", "(", "absent"])
def test_search_for_what_is_not_there(site, value):
    assert site.find(value).empty


def notebook(site, *edits):
    return Cells("explore_site", site.selection.workspace, *edits, targets=["pages"])


def test_the_notebook_counts_pages(site):
    cells = notebook(site)
    assert cells.names["raw"]["json-ld"][0]["@type"] == "Product"
    shapes = cells.names["shapes"].reset_index()
    assert shapes["pages"].tolist() == [2, 1, 1]
    assert sorted(shapes["lacks"]) == ["", "color", "the JSON-LD Product block"]
    fields = cells.names["fields"].set_index(["field", "source"])["label"]
    assert (fields["price"].tolist(), fields["gtin"].tolist()) == (["3 of 3", "1 of 4"], ["", ""])
    checks = cells.result("crosstab")["price_check"]
    assert checks[checks > 0].to_dict() == {"agrees": 2, "disagrees": 1, "not in the markup": 1}
    assert cells.names["unmapped"].reset_index().values.tolist() == [["json-ld:color", 2, "red"]]


def test_the_notebook_takes_an_analysts_edits(site):
    cells = notebook(
        site,
        ('"mismatch"]', '"mismatch", "guessed"]'),
        ('by = "section"', 'by = "platform"'),
        ('pages.sort_values("url")', 'pages.sort_values("price")'),
    )
    shares = cells.result("alt.Column").data.set_index(["platform", "rate"])["share"]
    assert (shares["unknown", "guessed"], shares["unknown", "mismatch"]) == (0.25, 0.25)
    assert cells.column("pages.sort_values", 3) == ["9.00", "12.00", "71.91", "1299.00"]


@pytest.mark.parametrize("pages", [[], ["<h1>About us</h1>"], ['{"@type": "Event", "name": "Fair"}']])
def test_the_notebook_runs_without_a_product(tmp_path, pages):
    cells = Cells("explore_site", Workspace(tmp_path), targets=[str(save(tmp_path, pages))] * bool(pages))
    assert ("With 0 product pages" if pages else "There are no pages") in cells.text


def test_one_host_is_explored_and_the_others_are_named(site):
    assert (site.host, len(site.pages)) == (HOST, 4)
    assert "other.example (1)" in site._repr_html_()
    workspace = site.selection.workspace
    assert len(Exploration(workspace, [workspace.path / "pages", "other.example"]).pages) == 1
    assert len(Exploration(workspace, workspace.path / "pages", sample=2).pages) == 2


OFFER = product(1, "5.00")["offers"]
AGGREGATE = {"@type": "AggregateOffer", "lowPrice": "5.00", "priceCurrency": "EUR"}
SPECIFIED = {"@type": "UnitPriceSpecification", "price": "5.00", "priceCurrency": "EUR"}
VARIANTS = [{"@type": "Product", "sku": sku, "offers": OFFER} for sku in "ab"]


@pytest.mark.parametrize(
    ("change", "snippet", "listing", "layout"),
    [
        ({}, 1, 1, "one Offer"),
        ({"image": None}, 1, 0, "one Offer"),
        ({"offers": OFFER | {"price": "0"}}, 1, 0, "one Offer"),
        ({"offers": OFFER | {"price": "5,00"}}, 0, 0, "one Offer"),
        ({"offers": OFFER | {"priceCurrency": "€"}}, 1, 0, "one Offer"),
        ({"offers": AGGREGATE}, 1, 0, "an AggregateOffer"),
        ({"offers": {"@type": "Offer", "priceSpecification": [SPECIFIED]}}, 1, 1, "one Offer with priceSpecification"),
        ({"offers": None, "aggregateRating": {"ratingValue": 4, "reviewCount": 2}}, 1, 0, "no offers"),
        ({"aggregateRating": {"ratingValue": 4}}, 0, 0, "one Offer"),
        (
            {"@type": "ProductGroup", "offers": None, "hasVariant": VARIANTS},
            1,
            1,
            "a group of variants, each with one Offer",
        ),
    ],
)
def test_google_requirements_and_offer_layouts(tmp_path, change, snippet, listing, layout):
    site = explore(tmp_path, [page(1, "5,00 €", product(1, "5.00") | change)])
    assert [(site.google[result] != "required").all() for result in ("snippet", "listing")] == [snippet, listing]
    assert site.offers["layout"].tolist() == [f"json-ld: {layout}"]


@pytest.mark.slow
def test_expired_markup_is_not_reported_as_missing(tmp_path):
    workspace = explore(tmp_path, [page(1, "5,00 €", product(1, "5.00"))]).selection.workspace
    workspace.ingest(tmp_path / "pages", workers=1)
    workspace.settings_path.write_text("[store]\nretention_days = 0\n")
    workspace.prune()
    cells = Cells("explore_site", workspace, targets=[HOST])
    assert "have expired" in cells.text and cells.names["gaps"].empty
    assert cells.column("site.offers") == ["markup that has expired"]


@pytest.mark.parametrize(
    ("targets", "options", "error", "message"),
    [
        (["mug.html"], {}, SourceError, "no such file"),
        (["saved/pages"], {}, SourceError, "no such file"),
        ([HOST], {}, UsageError, f"write https://{HOST}"),
        (["a.example", "b.example"], {}, UsageError, "one host at a time"),
        (["."], {"render": True}, UsageError, "only live pages"),
    ],
)
def test_a_wrong_target_is_refused_before_anything_runs(tmp_path, targets, options, error, message):
    with pytest.raises(error, match=message):
        Workspace(tmp_path).explore(*targets, **options)


def test_sibling_products_are_a_layout_of_their_own(tmp_path):
    siblings = [product(1, "5.00", sku=sku, url=f"https://{HOST}/products/mug-1") for sku in ("M-1-S", "M-1-L")]
    site = explore(tmp_path, [page(1, "5,00 €", {"@graph": siblings})])
    assert site.offers["layout"].tolist() == ["json-ld: sibling products, each with one Offer"]
