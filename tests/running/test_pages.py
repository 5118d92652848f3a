import json

import turbohtml
from nbformat import v4

from workbench.present.html import nothing, paragraph
from workbench.running.pages import index_page, notebook_page


def test_the_index_lists_every_week_latest_first_and_text_stays_text(tmp_path):
    told = {"partial": True, "headline": "<b>x</b>", "hosts": {"newly_broken": 2, "seen": 3}, "pages": 1200}
    for week, summary in {"2026-W01": json.dumps(told), "2026-W02": "{}", "2026-W03": "no JSON"}.items():
        (tmp_path / week).mkdir()
        (tmp_path / week / "index.html").touch()
        (tmp_path / week / "summary.json").write_text(summary)

    page = turbohtml.parse(index_page(tmp_path))

    assert [[cell.text for cell in row.select("td")] for row in page.select("tbody tr")] == [
        ["2026-W03", "", "", "", ""],
        ["2026-W02", "", "", "", ""],
        ["2026-W01", "Partial. <b>x</b>", "2", "3", "1,200"],
    ]


def test_only_a_tagged_section_is_left_out_when_it_has_nothing_to_show():
    def section(title, tags, *shown):
        outputs = [v4.new_output("display_data", {"text/html": html._repr_html_()}) for html in shown]
        return v4.new_markdown_cell(f"## {title}", metadata={"tags": tags}), v4.new_code_cell(outputs=outputs)

    cells = [
        *section("Kept", [], nothing("None here.")),
        *section("Gone", ["remove-if-empty"], nothing("No rows.")),
        *section("Half", ["remove-if-empty"], nothing("No rows."), paragraph("One row.")),
    ]
    page = turbohtml.parse(notebook_page(v4.new_notebook(cells=cells), ""))
    assert [part.text for part in page.select("main h2, main p")] == ["Kept", "None here.", "Half", "One row."]
