import shutil

from playwright.sync_api import expect

from tests.running.lab import edit, errors, run_again, run_all_cells, serving
from tests.running.test_copies import FIXTURES

HOSTILE = "</script><img id=planted src=//e.example/x> $5 and $6"
OWN_CHART = f"""import pandas as pd
hostile = pd.DataFrame({{"image": [{HOSTILE!r}], "n": [1]}})
alt.Chart(hostile).mark_bar().encode(x="n", y="image", tooltip=["image"])"""


def test_the_weekly_report_is_hovered_zoomed_and_edited_offline(browser, demo_workspace, tmp_path):
    workspace = shutil.copytree(demo_workspace, tmp_path / "demo")
    shutil.copytree(FIXTURES / "notebooks-0.1", workspace / "notebooks", dirs_exist_ok=True)
    page, requests = browser.new_page(viewport={"width": 1500, "height": 1000}), []
    page.on("request", lambda request: requests.append(request.url))
    with serving(workspace, tmp_path) as (address, token):
        run_all_cells(page, f"{address}lab/tree/notebooks/weekly_report.ipynb?token={token}")
        assert errors(page) == []
        charts, tooltip = page.locator(".jp-RenderedVegaCommon5 svg.marks"), page.locator("#vg-tooltip-element")
        expect(charts).to_have_count(6, timeout=60_000)

        charts.first.locator(".mark-symbol path").first.hover()
        expect(tooltip).to_contain_text("pages")
        for chart in charts.all():
            labels = chart.locator("text").all_text_contents()
            chart.locator(".role-mark:is(.mark-symbol, .mark-rect) path").first.hover(force=True)
            page.mouse.wheel(0, -600)
            expect(chart.locator("text")).not_to_have_text(labels)

        edit(page, "hosts: list[str] = []", 'hosts: list[str] = ["cobalt-audio.example"]')
        edit(page, "publish_summaries(report)", OWN_CHART)
        run_again(page)
        assert errors(page) == []
        expect(page.locator(".wr-headline")).to_have_text("1 host broke this week.")
        expect(charts.last).to_contain_text("planted")
        charts.last.locator(".mark-rect path").first.hover()
        expect(tooltip).to_contain_text(HOSTILE)
        assert page.locator("#planted, #vg-tooltip-element img").count() == 0

        executed = max((workspace / "reports").glob("????-W??"))  # which Jupyter does not trust
        page.goto(f"{address}lab/workspaces/other/tree/reports/{executed.name}/weekly_report.ipynb?token={token}")
        images = page.get_by_alt_text("Chart", exact=True)
        expect(images).to_have_count(6, timeout=120_000)
        assert images.first.evaluate("image => image.decode().then(() => image.naturalWidth)") > 600
    assert [url for url in requests if not url.startswith((address, "data:", "blob:"))] == []
