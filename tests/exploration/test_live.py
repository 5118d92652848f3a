import json

import pytest

from tests.exploration.shop import product
from tests.fetch.shops import Shop, sitemap
from workbench import Workspace
from workbench.exploration.exploring import Exploration


@pytest.fixture
def shop(tmp_path):
    """Its JSON-LD is added by a script, and robots.txt forbids one of its pages."""
    (tmp_path / "workbench.toml").write_text("[fetch]\ndelay_seconds = 0\n")
    shop = Shop("127.0.0.1")
    for n in (1, 2, 3):
        block = json.dumps({"type": "application/ld+json", "text": json.dumps(product(n, f"{n}.50"))})
        script = f'document.head.append(Object.assign(document.createElement("script"), {block}))'
        shop.routes[f"/products/mug-{n}"] = (
            f"<h1>Mug {n}</h1><p>{n},50 €</p><button>Add to cart</button><script>{script}</script>"
        )
    shop.routes["/sitemap.xml"] = sitemap([shop.url + path for path in shop.routes])
    shop.routes["/robots.txt"] = "User-agent: *\nDisallow: /products/mug-3"
    yield shop
    shop.close()


def test_a_live_site_is_sampled_by_the_rules_and_nothing_is_kept(tmp_path, shop):
    site = Exploration(Workspace(tmp_path), shop.url)
    assert sorted(page.record.title for page in site.products) == ["Mug 1", "Mug 2"]
    assert "/products/mug-3" not in shop.paths
    assert not Workspace(tmp_path).store.exists()
    assert not list(tmp_path.rglob("*.warc*"))


def test_rendering_shows_the_blocks_that_scripts_add(tmp_path, shop, chromium, cli):
    result = cli("explore", shop.url, "--render", "--accept", "-w", tmp_path)

    assert result.returncode == 0, result.stderr
    report = (tmp_path / "reports/explore/127.0.0.1/index.html").read_text("utf-8")
    added = report.rpartition(">What only rendering adds<")[2].partition("<h2")[0]
    assert added.count("json-ld[1]") == 2
    assert "M-2" in added
    assert Workspace(tmp_path).settings.site("127.0.0.1").render
