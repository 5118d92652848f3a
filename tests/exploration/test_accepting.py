import tomllib

import pytest

from workbench.exploration.proposal import Line, settings_with, with_lines, write_settings

LINES = [
    Line("grain", "variant", 'prices differ\n[sites."x"]\x1b'),
    Line("product_url_pattern", r"-\d+\.html$", "it fits"),
    Line("selectors.price", ["span[data-role='price']"], "it agrees"),
    Line("selectors.sku", ['[id="sku"]'], "it agrees"),
]

STYLES = {
    "empty": "",
    "no sites": "# mine\n[defaults]\nsample = 5 # also mine",
    "other site": '# mine\n[sites."other.example"]\nsample = 5\n\n# about fetching\n[fetch]\ndelay_seconds = 3\n',
    "own table": '# mine\n[sites."WWW.shop.example"] # also mine\nsample = 5\n\n[fetch]\ndelay_seconds = 3\n',
    "own grain": '[Sites."shop.example"]\nGrain = "product" # mine\n',
    "dotted": '[sites."shop.example"]\nselectors.price = ".mine" # mine\n',
    "subtable": '[sites."shop.example".selectors]\n# mine\nprice = [".mine"]\n',
    "subtable apart": '[sites."shop.example"]\n[fetch]\n[sites."shop.example".selectors]\nprice = [".mine"]\n',
    "other subtable": '[sites."shop.example"]\nsample = 5\n[sites."shop.example".placeholders]\nsku = ["0"] # mine\n',
    "inline site": '[sites]\n"shop.example" = { sample = 5, selectors = { price = ".mine" } } # mine\n',
    "inline bare site": '[sites]\n"shop.example" = { sample = 5 } # mine\n',
    "inline sites": 'sites = { "other.example" = { sample = 5 } } # mine\n',
    "dotted site": '[sites]\n"shop.example".sample = 5 # mine\n',
}


@pytest.mark.parametrize("text", STYLES.values(), ids=STYLES)
def test_lines_join_any_style_of_file_and_keep_what_it_said(tmp_path, text):
    path = tmp_path / "workbench.toml"
    path.write_text(text)
    _, before = settings_with(path, {"shop.example": []})

    written, after = settings_with(path, {"shop.example": LINES})

    site = after.site("shop.example")
    assert (site.grain, site.product_url_pattern) == ("variant", r"-\d+\.html$")
    assert site.selectors == {"price": LINES[2].value + [".mine"] * (".mine" in text), "sku": LINES[3].value}
    assert site.sample == before.site("shop.example").sample
    assert site.placeholders == before.site("shop.example").placeholders
    assert (after.fetch, after.site("other.example")) == (before.fetch, before.site("other.example"))
    for line in text.splitlines():
        assert line.partition("#")[2] in written

    path.write_text(written)
    assert settings_with(path, {"shop.example": LINES})[0] == written


def test_a_file_from_windows_stays_one(tmp_path):
    path = tmp_path / "workbench.toml"
    original = b"\xef\xbb\xbf# mine\r\n[defaults]\r\n"
    path.write_bytes(original)
    write_settings(path, settings_with(path, {"shop.example": LINES})[0])
    assert path.read_bytes().startswith(original)
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    assert tomllib.loads(path.read_text("utf-8-sig"))["sites"]["shop.example"]["grain"] == "variant"


def test_a_hosts_lines_stay_out_of_its_paths_tables():
    text = with_lines('[sites."shop.example/uk"]\ncurrency = "GBP"\n', "shop.example", [Line("currency", "EUR", "why")])
    assert tomllib.loads(text)["sites"] == {"shop.example/uk": {"currency": "GBP"}, "shop.example": {"currency": "EUR"}}
