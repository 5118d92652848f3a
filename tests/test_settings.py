import pytest

from workbench.errors import SettingsError
from workbench.settings import load_settings


def load(folder, text, encoding="utf-8"):
    (folder / "workbench.toml").write_bytes(text.encode(encoding))
    return load_settings(folder)


def test_a_site_inherits_the_defaults(tmp_path):
    defaults = '[defaults]\ngrain = "variant"\nselectors.title = "h1"\n'
    settings = load(tmp_path, defaults + '[sites."shop.example"]\ncurrency = "EUR"\nselectors.price = ".now"')
    site = settings.site("shop.example")
    assert (site.grain, site.currency, site.selectors) == ("variant", "EUR", {"title": ["h1"], "price": [".now"]})
    assert settings.site("other.example").currency is None
    assert settings.overridden(grain="product", entity=None).site("shop.example").grain == "product"


def test_settings_as_people_save_them(tmp_path):
    clean = load(tmp_path, '[sites."shop.example"]\ngrain = "variant"\ncurrency = "EUR"')
    typed = load(
        tmp_path, '\r\n[Sites."https://WWW.Shop.example/"]\r\nGrain = "Variant"\r\nCURRENCY = " eur"\r\n', "utf-8-sig"
    )
    assert typed.site("shop.example") == clean.site("shop.example")


def test_only_what_shapes_records_changes_the_hash(tmp_path):
    hashes = [load(tmp_path, f"[defaults]\n{line}").defaults.hash for line in ("", "sample = 5", 'currency = "EUR"')]
    assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[sites."shop.example"]\ncurency = "EUR"',
            r"""sites."shop.example": unknown setting 'curency'; did you mean 'currency'""",
        ),
        ('[sites.shop.example]\ncurrency = "EUR"', "a host goes in quotes"),
        ('[defaults]\ncurrency = "€"', "not an ISO 4217"),
        ('[defaults]\ngrain = "sku"', "'product' or 'variant', not 'sku'"),
        ('[defaults]\nselectors.prize = ".a"', "selectors.prize"),
        ('[defaults]\nselectors.price = "a[["', "not a CSS or XPath selector"),
        ('[defaults]\nproduct_url_pattern = "("', "not a regular expression"),
        ('[defaults]\ntracked_fields = ["title", "prize"]', "'prize'"),
        ('[sites."a.example"]\n[sites."www.a.example"]', "the same host"),
        ("[defaults]\ngrain = product", "line 2"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(SettingsError, match=rf"workbench\.toml.*{message}"):
        load(tmp_path, text)
