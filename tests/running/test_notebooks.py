import shutil

import nbformat
import pytest

from workbench import Workspace
from workbench.running.copies import packaged_notebooks


@pytest.mark.parametrize("path", packaged_notebooks().values(), ids=packaged_notebooks())
def test_notebooks_are_valid_parameterised_and_stored_without_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert sum("parameters" in cell.metadata.get("tags", ()) for cell in notebook.cells) == 1
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


def outputs(run):
    return [output for cell in nbformat.read(run.notebook, as_version=4).cells for output in cell.get("outputs", ())]


@pytest.mark.parametrize("name", packaged_notebooks())
def test_each_runs_as_it_is_on_the_demo(demo_workspace, tmp_path, name):
    workspace = Workspace(shutil.copytree(demo_workspace, tmp_path / "demo"))
    settings = workspace.settings_path.read_bytes()
    run = workspace.run(name)
    page = run.html.read_text("utf-8")
    assert '<div class="wb-chart">' in page
    assert ".example" in page
    assert not [output for output in outputs(run) if output.output_type == "stream"]
    assert workspace.settings_path.read_bytes() == settings


@pytest.mark.parametrize(("name", "parameters"), [("explore_site", {}), ("investigate", {"host": "absent.example"})])
def test_each_runs_on_an_empty_selection(demo_workspace, tmp_path, name, parameters):
    workspace = Workspace(tmp_path)
    if parameters:
        shutil.copytree(demo_workspace / "store", tmp_path / "store")
    run = workspace.run(name, parameters)
    assert "no pages" in run.html.read_text("utf-8").lower()
    assert not [output for output in outputs(run) if output.output_type == "stream"]
