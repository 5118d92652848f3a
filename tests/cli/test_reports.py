import csv
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from typing import get_args

import pytest

from tests.analysis.crawls import GOOD, Crawls, broken
from workbench import WorkbenchError, Workspace
from workbench.model.warnings import MEANINGS, NullReason, WarningCode
from workbench.model.weeks import shift_week, week_of

pytestmark = pytest.mark.slow

ALERT_KEYS = ["host", "week", "metric", "state", "since", "before", "after", "pages", "cause", "note"]


@pytest.fixture(scope="module")
def demo_report(demo_workspace):
    return max((demo_workspace / "reports").glob("????-W??"))


@pytest.fixture(scope="module")
def demo_summary(demo_report):
    return json.loads((demo_report / "summary.json").read_bytes())


def test_the_demo_finds_what_was_planted_and_nothing_else(demo_summary):
    assert {alert["host"].split("-")[0]: (alert["state"], alert["cause_kind"]) for alert in demo_summary["alerts"]} == {
        "brightwell": ("ongoing", "markup_removed"),
        "cobalt": ("new", "invalid_json"),
        "dunmore": ("new", "property_moved"),
        "eichhorn": ("ongoing", "currency_dropped"),
        "fernhill": ("new", "price_factor"),
        "galerie": ("ongoing", "stale_price"),
        "harbour": ("new", "http_error"),
        "ironwood": ("ongoing", "silent"),
        "juniper": ("recovered", "invalid_json"),
        "larkin": ("ongoing", "currency_changed"),
    }
    assert [(note["host"], note["kind"]) for note in demo_summary["notes"]] == [
        ("saltmarsh-coffee.example", "no_prices"),
        ("kestrel-optics.example", "shape"),
    ]


def test_the_summaries_csv_files_and_index_stand_beside_the_report(demo_report, demo_summary):
    markdown = (demo_report / "summary.md").read_text("utf-8")
    assert all(f"`{alert['host']}`" in markdown for alert in demo_summary["alerts"])
    refused = next(alert for alert in demo_summary["alerts"] if alert["metric"] == "failed")
    pages = list(csv.DictReader(io.StringIO((demo_report / refused["csv"]).read_text("utf-8-sig"))))
    assert (len(pages), pages[0]["http_status"]) == (round(refused["after"] * refused["pages"]), "403")
    index = (demo_report.parent / "index.html").read_text("utf-8")
    assert f'href="{demo_report.name}/index.html"' in index
    assert demo_summary["headline"] in index


def test_alerts_prints_the_reports_findings(cli, demo_workspace, demo_summary):
    result = cli("alerts", "--format", "jsonl", "--fail-on-alert", "-w", demo_workspace)
    assert result.returncode == 3
    printed = list(map(json.loads, result.stdout.splitlines()))
    assert printed == [{key: alert[key] for key in ALERT_KEYS} for alert in demo_summary["alerts"]]


def test_alerts_loads_neither_pandas_nor_the_extractor(demo_workspace):
    Workspace(demo_workspace).up_to_date_store()
    arguments = [sys.executable, "-Ximporttime", "-m", "workbench", "alerts", "-w", demo_workspace]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert loaded & {"duckdb", "pandas", "pyarrow", "scipy", "workbench.extraction"} == {"duckdb"}


def test_a_healthy_past_week_passes(cli, demo_workspace, demo_summary):
    result = cli("alerts", "--week", shift_week(demo_summary["week"], -6), "--fail-on-alert", "-w", demo_workspace)
    assert (result.returncode, result.stdout) == (0, "No alerts.\n")


def test_old_data_fails_a_scheduled_report_but_is_still_reported(cli, tmp_path):
    Crawls(tmp_path).add([1, 2], [GOOD] * 9).stored()
    result = cli("report", "--fail-on-alert", "-w", tmp_path)
    assert result.returncode == 3
    assert "eight days" in result.stderr
    assert result.stdout.strip() == str(tmp_path / "reports" / "2026-W02" / "index.html")


def test_alerts_fail_a_report_whose_notebook_writes_no_summary(tmp_path):
    import nbformat

    Crawls(tmp_path).add([1, 2], [GOOD] * 9).add(3, [broken("HTTP 403")] * 9).stored()
    cell = nbformat.v4.new_code_cell('week: str = ""', metadata={"tags": ["parameters"]})
    (tmp_path / "notebooks").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "notebooks" / "weekly_report.ipynb")
    assert [alert["metric"] for alert in Workspace(tmp_path).report().alerts] == ["failed"]
    assert "2026-W03" in (tmp_path / "reports" / "index.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "--week", "last"], "not an ISO week"),
        (["report", "--week", "2001-W01"], "no pages for 2001-W01"),
        (["report", "--week", shift_week(week_of(datetime.now(UTC)), 3)], "no pages for"),
        (["alerts", "--day", "23.12."], "not a day"),
        (["alerts", "--day", "2026-12-23", "--week", "2026-W52"], "not both"),
        (["profile", "cobalt-audio.exampel"], "did you mean 'cobalt-audio.example'?"),
        (["run", "weekly_report", "-p", "weak", "2026-W52"], "weak"),
    ],
)
def test_wrong_usage_names_its_cause(cli, demo_workspace, arguments, message):
    result = cli(*arguments, "-w", demo_workspace)
    assert (result.returncode, "Traceback" in result.stderr) == (2, False)
    assert message in result.stderr


def test_a_folder_without_a_store_is_an_error_and_gets_no_report(tmp_path):
    with pytest.raises(WorkbenchError, match="no store"):
        Workspace(tmp_path).report()
    with pytest.raises(WorkbenchError, match="no store"):
        Workspace(tmp_path).run("investigate")
    assert not (tmp_path / "reports").exists()


def test_a_profile_ends_in_a_note_about_the_sites_own_markup(demo_workspace, tmp_path):
    workspace = Workspace(shutil.copytree(demo_workspace, tmp_path / "demo"))
    run = workspace.profile("https://www.Dunmore-Cycles.example/")
    page, note = run.html.read_text("utf-8"), (run.folder / "defect-note.txt").read_text("utf-8")
    for chart in ("The source of each field, week by week", "Pages by markup shape", "Prices by currency"):
        assert f'alt="{chart}' in page
    assert "offers.cost" in note
    assert "selector" not in note
    report = max((workspace.path / "reports").glob("????-W??/index.html")).read_text("utf-8")
    assert set(re.findall(r'href="\.\./(hosts/.*?)"', report)) == {"hosts/dunmore-cycles.example/index.html"}
    assert 'href="hosts/dunmore-cycles.example/index.html"' in (workspace.path / "reports/index.html").read_text(
        "utf-8"
    )


def test_a_findings_command_runs_in_any_folder(cli, demo_workspace, tmp_path):
    workspace = Workspace(shutil.copytree(demo_workspace, tmp_path / "my demo"))
    finding = next(finding for finding in workspace.review().findings if finding.metric == "price_jump")
    result = cli(*shlex.split(finding.command)[1:], cwd=tmp_path)
    assert result.stdout.strip() == str(workspace.path / "reports/investigate/index.html"), result.stderr


def test_a_cause_outlives_the_blocks_that_illustrate_it(demo_workspace, tmp_path):
    workspace = Workspace(shutil.copytree(demo_workspace, tmp_path / "demo"))
    kept = next(finding for finding in workspace.review().findings if finding.cause_kind == "property_moved")
    assert ('"price"' in kept.example.before.text, '"cost"' in kept.example.after.text) == (True, True)
    with workspace.settings_path.open("a", encoding="utf-8") as settings:
        settings.write("\n[store]\nretention_days = 0\n")
    workspace.prune()
    expired = next(finding for finding in workspace.review().findings if finding.host == kept.host)
    assert (expired.example, expired.cause) == (None, kept.cause)


def test_every_warning_and_reason_has_plain_words():
    assert {*get_args(WarningCode), *get_args(NullReason)} - set(MEANINGS) == {"failed", "gated"}
