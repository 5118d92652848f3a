import json
import os
import sys

import pytest

from tests.present.building import write_notebook
from workbench import Workspace
from workbench.errors import UsageError, WorkbenchError
from workbench.present.session import attach
from workbench.running.copies import find_notebook, packaged_notebooks
from workbench.running.notebooks import NotebookError

ATTACHING = "from workbench.present.session import attach\nprint(attach(name, 'a,b'))"
UNDRAWABLE = "import altair, pandas\naltair.Chart(pandas.DataFrame({'n': [1]})).mark_bar().encode(x='m')"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_uses_this_interpreter_hides_the_code_and_is_quiet(tmp_path, cli):
    workspace = tmp_path / "my {shops}"
    workspace.mkdir()
    notebook = write_notebook(
        tmp_path / "own.ipynb",
        "# My title",
        "import sys\nprint(sys.executable, repr(sku), n + 1)",
        parameters='sku = ""\nn = 1',
    )
    shadow = tmp_path / "kernels" / "python3"
    shadow.mkdir(parents=True)
    (shadow / "kernel.json").write_text(json.dumps({"argv": ["false"], "display_name": "x", "language": "python"}))
    environment = os.environ | {"JUPYTER_PATH": str(tmp_path)}

    result = cli("run", notebook, "-p", "sku", "00123", "-w", workspace, "-p", "n", "-5", env=environment)

    assert (result.returncode, result.stderr) == (0, "")
    page = (workspace / "reports/own/index.html").read_text("utf-8")
    assert f"{sys.executable} &#x27;00123&#x27; -4" in page
    assert "<title>My title</title>" in page
    assert "import sys" not in page
    assert "import sys" in (workspace / "reports/own/own.ipynb").read_text("utf-8")


def test_a_failure_names_the_cell_and_leaves_the_last_good_report(tmp_path, cli):
    write_notebook(tmp_path / "notebooks/own.ipynb", ATTACHING, "1 / n", parameters='name = "old.csv"\nn = 1')
    first = Workspace(tmp_path).run("own")
    (first.folder / "my notes.txt").write_text("mine")
    before = contents(first.folder)

    failed = cli("run", "own", "-p", "n", "0", "-p", "name", "half.csv", "-w", tmp_path)

    assert failed.returncode == 1
    assert "cell 4 (1 / n): ZeroDivisionError" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert contents(first.folder) == before
    assert "ZeroDivisionError" in (tmp_path / "reports/failed/own.ipynb").read_text("utf-8")

    again = Workspace(tmp_path).run("own", {"name": "rows/new.csv"})

    assert again.files == (first.folder / "rows/new.csv",)
    assert contents(first.folder).keys() == before.keys() - {"old.csv"} | {"rows/new.csv"}
    assert not (tmp_path / "reports/failed/own.ipynb").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "cause"),
    [("sys.exit(0)", "SystemExit"), ("os._exit(1)", "the kernel died"), (UNDRAWABLE, "Unable to determine data type")],
)
def test_a_notebook_that_stops_early_is_not_published(tmp_path, source, cause):
    notebook = write_notebook(tmp_path / "own.ipynb", "import os, sys", source, "print('the rest')")
    with pytest.raises(NotebookError, match=f"cell 2 .*{cause}"):
        Workspace(tmp_path).run(notebook)
    assert not (tmp_path / "reports/own").exists()


def test_the_workspace_copy_wins_and_is_never_overwritten(tmp_path):
    assert find_notebook(tmp_path, "investigate") == packaged_notebooks()["investigate"]
    own = write_notebook(tmp_path / "notebooks/investigate.ipynb", "1")
    edited = own.read_bytes()

    created = Workspace(tmp_path).init()

    assert tmp_path / "notebooks/explore_site.ipynb" in created
    assert own.read_bytes() == edited
    assert find_notebook(tmp_path, "investigate") == find_notebook(tmp_path, "investigate.ipynb") == own
    assert Workspace(tmp_path).init() == []


def test_an_unknown_notebook_lists_the_known_ones(tmp_path):
    with pytest.raises(UsageError, match=r"no notebook 'investgate'.*investigate"):
        Workspace(tmp_path).run("investgate")


@pytest.mark.parametrize("text", ["", "print(1)", "[]", "{}", '{"nbformat": 4}'])
def test_a_file_that_is_no_notebook_is_named(tmp_path, text):
    (tmp_path / "own.ipynb").write_text(text)
    with pytest.raises(NotebookError, match=r"own\.ipynb cannot be read as a notebook"):
        Workspace(tmp_path).run(tmp_path / "own.ipynb")


@pytest.mark.parametrize("arguments", [["explore_site", "-p", "sampel", "1"], ["investigate", "-p", "host"]])
def test_wrong_parameters_are_wrong_usage(tmp_path, cli, arguments):
    result = cli("run", "-w", tmp_path, *arguments)
    assert result.returncode == 2
    assert "-p" in result.stderr or "did you mean 'sample'" in result.stderr


def test_a_mistyped_workspace_is_not_created(tmp_path):
    with pytest.raises(WorkbenchError, match="there is no workspace"):
        Workspace(tmp_path / "dmeo").run("investigate")
    assert not list(tmp_path.iterdir())


def test_an_attachment_stays_in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert attach("a b.csv", "x") == "attachments/a%20b.csv"
    with pytest.raises(WorkbenchError, match="inside its folder"):
        attach("../a.csv", "x")
