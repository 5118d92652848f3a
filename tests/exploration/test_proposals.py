import pytest

from tests.exploration.shop import HOST, explore, page, product, save
from workbench import Workspace
from workbench.errors import SettingsError, UsageError
from workbench.exploration.exploring import Exploration
from workbench.exploration.suggestions import product_url_pattern

NO_CURRENCY = [page(n, f"{n}1,90 €", product(n, f"{n}1,90", None)) for n in (1, 2, 3)] + [page(4, "41,90 €")]


def proposed(site):
    return {line.key: line.value for line in site.propose().lines}


@pytest.mark.slow
def test_the_rates_that_are_promised_are_those_of_the_ingest(tmp_path):
    (tmp_path / "workbench.toml").write_text("# my notes\n")
    proposal = explore(tmp_path, NO_CURRENCY).propose()
    assert proposal.rates.loc["null price"].to_dict() == {"before": 1, "after": 1, "after, with EUR": 0}
    assert proposal.rates.loc["price guessed from the page"].tolist() == [0.25, 0, 0]
    assert (tmp_path / "workbench.toml").read_text() == "# my notes\n"

    proposal.accept(currency="eur")

    workspace = Workspace(tmp_path)
    workspace.ingest(tmp_path / "pages", fetched_at="2024-03-04", workers=1)
    stored = workspace.sql("SELECT price_minor, currency, field_sources['price'] FROM pages ORDER BY 1")
    assert stored.values.tolist() == [*([n, "EUR", "json-ld"] for n in (1190, 2190, 3190)), [4190, "EUR", "selector"]]
    rates = workspace.rates().iloc[0]
    promised = proposal.rates["after, with EUR"]
    assert (rates["markup_null_price"], rates["coverage"]) == pytest.approx(
        (promised["null price, markup alone"], promised["structured coverage"])
    )
    assert workspace.settings_path.read_text("utf-8").startswith("# my notes\n")
    again = Exploration(workspace, tmp_path / "pages").propose()
    assert (again.lines, again.currency) == ([], None)


def test_a_currency_is_written_only_when_it_is_named(tmp_path):
    proposal = explore(tmp_path, NO_CURRENCY).propose()
    proposal.accept()
    site = Workspace(tmp_path).settings.site(HOST)
    assert (proposal.currency.value, site.currency, site.decimal_mark) == ("EUR", None, ",")

    before = (tmp_path / "workbench.toml").read_text("utf-8")
    with pytest.raises(SettingsError, match="EURO"):
        proposal.accept(currency="EURO")
    assert (tmp_path / "workbench.toml").read_text("utf-8") == before


@pytest.mark.parametrize(
    ("host", "language", "shown", "stated", "expected"),
    [
        ("shop.com.au", "en", "$5.00", None, "AUD"),
        ("shop.example", "en-CA", "$5.00", None, "CAD"),
        ("shop.example", "en", "$5.00", None, None),
        ("shop.de", "de", "$5.00", None, None),
        ("shop.example", "en", "$5.00", "NZD", "NZD"),
        ("shop.example", "en", "5,00 €", "NZD", None),
    ],
)
def test_a_currency_is_proposed_only_where_the_signs_agree(tmp_path, host, language, shown, stated, expected):
    pages = [page(1, shown, product(1, "5.00", None), host=host, language=language)]
    pages += [page(2, "9.00", product(2, "9.00", stated), host=host)] if stated else []
    currency = explore(tmp_path, pages).propose().currency
    assert (currency and currency.value) == expected


def test_a_displayed_comma_says_nothing_of_markup_that_writes_a_point(tmp_path):
    site = explore(tmp_path, [page(n, f"{n}1,90 €", product(n, f"{n}1.90")) for n in (1, 2)])
    assert proposed(site) == {"grain": "product", "product_url_pattern": "/products/[^/?]"}


@pytest.mark.parametrize(("skus", "expected"), [(["S", "L"], "variant"), ([None, None], "product")])
def test_variant_grain_is_for_named_variants_that_differ(tmp_path, skus, expected):
    offers = [product(1, price)["offers"] | {"sku": sku} for price, sku in zip(("5.00", "7.00"), skus, strict=True)]
    assert proposed(explore(tmp_path, [page(1, "5,00 €", product(1, "5.00", offers=offers))]))["grain"] == expected


def test_what_the_user_has_set_is_left_alone(tmp_path):
    (tmp_path / "workbench.toml").write_text(f'[sites."{HOST}"]\ndecimal_mark = "."\nselectors.price = ".mine"\n')
    assert proposed(explore(tmp_path, NO_CURRENCY)).keys() == {"grain", "product_url_pattern"}


def test_a_default_of_variant_grain_is_not_undone(tmp_path):
    (tmp_path / "workbench.toml").write_text('[defaults]\ngrain = "variant"\n')
    assert "grain" not in proposed(explore(tmp_path, NO_CURRENCY))


@pytest.mark.slow
def test_the_currency_that_a_host_used_to_state_outweighs_its_language(tmp_path):
    Workspace(tmp_path).ingest(save(tmp_path, [page(1, "$5.00", product(1, "5.00", "CAD"))]), workers=1)
    site = explore(tmp_path, [page(1, "$5.00", product(1, "5.00", None), language="en-US")])
    assert site.propose().currency.value == "CAD"


def test_a_selector_that_contradicts_one_page_is_not_proposed(tmp_path):
    makers = {1: ("Norrby", "Norrby"), 2: ("Verano", "Verano"), 3: ("Tessaly", None)}

    def site():
        extra = '<div><i class="who">{}</i></div>'.format
        pages = [page(n, "5 €", product(n, "5", brand=brand), extra(shown)) for n, (shown, brand) in makers.items()]
        return explore(tmp_path, pages)

    assert proposed(site())["selectors.brand"][0].endswith(".who")
    makers[4] = ("Free delivery", "Norrby")
    assert "selectors.brand" not in proposed(site())
    [own] = [line for line in site().propose({"brand": ".who"}).lines if line.key == "selectors.brand"]
    assert "CONTRADICTS the record on 1" in own.evidence
    with pytest.raises(SettingsError, match="not a CSS or XPath selector"):
        site().propose({"brand": "p["})


@pytest.mark.slow
def test_a_stored_host_is_explored_from_its_evidence(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest(save(tmp_path, NO_CURRENCY), fetched_at="2024-03-04", workers=1)
    site = Exploration(workspace, f"WWW.{HOST}")
    from_files = Exploration(Workspace(tmp_path / "pages"), tmp_path / "pages")
    assert proposed(site) == proposed(from_files)
    assert site.propose().rates["after, with EUR"].equals(from_files.propose().rates["after, with EUR"])
    assert set(site.find("11,90")["kind"]) == {"path", "selector"}


def test_a_site_of_events_is_offered_their_type(tmp_path):
    events = [page(n, "", {"@type": "Event", "name": f"Mug {n}", "startDate": "2024-05-01"}) for n in (1, 2)]
    site = explore(tmp_path, [html.replace("<button>Add to cart</button>", "") for html in events])
    assert proposed(site) == {"entity": "Event"}
    assert site.propose().rates.loc["structured coverage"].tolist() == [0, 1]
    site.propose().accept()
    assert len(Exploration(Workspace(tmp_path), tmp_path / "pages").products) == 2


def test_pages_without_a_url_can_be_explored_but_have_no_settings(tmp_path):
    site = explore(tmp_path, [html.replace("canonical", "other") for html in NO_CURRENCY])
    assert len(site.products) == 4
    with pytest.raises(UsageError, match="no URL"):
        site.propose().accept()


@pytest.mark.parametrize(
    ("products", "others", "menus", "expected"),
    [
        (["/a/dp/B01", "/dp/B02?x=1"], [], [], "/dp/[^/?]"),
        (["/mug/p", "/jug/p"], [], [], r"/p/?(\?|$)"),
        (["/view.php?id=1", "/view.php?a=b&id=2"], [], [], r"view\.php/?\?(.*&)?id="),
        (["/mug-1234", "/jug-5678"], ["/kitchen-4321"], [], None),
        (["/mug-1234", "/jug-5678"], [], ["/kitchen-4321", "/help"], None),
        ([f"/en-gb/mug{letter}" for letter in "abcde"], [], [], None),
        ([f"/shop/mug{letter}" for letter in "abcde"], [], [], "/shop/[^/?]"),
        (["/products/mug"], [], [], None),
    ],
)
def test_url_patterns(products, others, menus, expected):
    assert (
        product_url_pattern(*([f"https://{HOST}{path}" for path in paths] for paths in (products, others, menus)))
        == expected
    )
