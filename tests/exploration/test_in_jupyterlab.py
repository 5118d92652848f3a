import shutil

import httpx
from playwright.sync_api import expect

from tests.exploration.shop import page as shop_page
from tests.exploration.shop import product, save
from tests.running.lab import PATIENCE, edit, errors, run_again, run_all_cells, serving
from tests.running.test_copies import FIXTURES
from workbench import Workspace
from workbench.running.copies import advice_on


def test_exploring_two_shops_in_one_notebook(browser, tmp_path):
    workspace = Workspace(tmp_path / "shops")
    for name, shown in (("euro", "19,90 €"), ("dollar", "$19.90 or $5")):
        (workspace.path / name).mkdir(parents=True)
        markups = [product(n, "19.90", None, review={"author": "Kim"}, color="<img src=x>") for n in range(3)]
        save(workspace.path / name, [shop_page(n, shown, markups[n], host=f"{name}.example") for n in range(3)])
    with serving(workspace.path, tmp_path) as (address, token):
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        run_all_cells(page, f"{address}lab/tree/notebooks/explore_site.ipynb?token={token}")
        expect(page.get_by_text("There are no pages here")).to_be_attached()
        edit(page, "list[str] = []", 'list[str] = ["euro"]')
        run_again(page)
        raw = page.locator(".wb-raw")
        assert all(text in raw.inner_text() for text in ('"author": "[masked]"', "<img src=x>", "taken"))

        advised = page.locator(".wb-callout code", has_text="proposal.accept").inner_text()
        edit(page, "site.conclude(proposal)", f"site.conclude(proposal)\n{advised}")
        run_again(page)
        assert workspace.settings.site("euro.example").currency == "EUR"

        edit(page, '["euro"]', '["dollar"]')
        run_again(page)
        expect(page.get_by_text("A call of accept changed nothing for dollar.example")).to_be_attached()
        assert list(workspace.settings.sites) == ["euro.example"]
        assert not errors(page) and not page.locator(".jp-OutputArea :is(img[src=x], mjx-container)").count()


def test_investigating_in_a_workspace_of_the_first_release(browser, demo_workspace, tmp_path):
    workspace = shutil.copytree(demo_workspace, tmp_path / "demo")
    shutil.copytree(FIXTURES / "notebooks-0.1", workspace / "notebooks", dirs_exist_ok=True)
    with serving(workspace, tmp_path) as (address, token):
        assert httpx.get(f"{address}api/contents", trust_env=False, timeout=PATIENCE).status_code == 403
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        run_all_cells(page, f"{address}lab/tree/notebooks/investigate.ipynb?token={token}")
        assert not errors(page)

        chart = page.locator(".jp-RenderedVegaCommon5 svg.marks").first
        bar = chart.locator(".mark-rect.role-mark path").last
        bar.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text("share")
        labels = chart.text_content()
        page.mouse.wheel(0, -400)
        expect(chart).not_to_have_text(labels)

        view = page.locator(".wb-page")
        expect(view).to_contain_text("This is a product page")
        branch = view.locator(".wb-tree > details").first
        branch.locator("summary").first.click()
        expect(branch.get_by_text("name:").first).to_be_visible()

        pages = page.locator(".jp-Cell", has_text="case.pages").locator(".wb-table")
        pages.locator("input").press_sequentially("aster cobalt")
        assert 0 < pages.locator("tbody tr:visible").count() < 5 < pages.locator("tbody tr").count()
        pages.locator("th", has_text="url").click()
        expect(pages.locator("th").first).to_have_attribute("aria-sort", "ascending")

        with page.expect_response(lambda answer: answer.request.method == "PUT" and "/api/contents/" in answer.url):
            page.click(".jp-NotebookPanel-toolbar [data-command='docmanager:save']")
    saved = workspace / "notebooks/investigate.ipynb"
    assert "wb-table" in saved.read_text("utf-8")
    assert not advice_on(saved, workspace), "running and saving counted as an edit"
