"""Running a notebook again never repeats a decision for another host."""

import shutil

import nbformat
import pytest

from tests.exploration.shop import HOST, explore, page, product, save
from tests.running.test_copies import FIXTURES
from workbench import WorkbenchError, Workspace
from workbench.running import ACCEPT_VARIABLE

PAGES = [page(n, "19.90", product(n, "19.90", None), '<i class="maker">Acme</i>') for n in range(3)]


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.exploration.proposal.get_ipython", object)
    return explore(tmp_path, PAGES)


def accepted(site):
    return site.selection.workspace.settings.sites.get(HOST)


@pytest.mark.parametrize("call", [{}, {"currency": "EUR"}, {"currency": "EUR", "host": "first.example"}])
def test_a_cell_accepts_only_for_the_host_that_it_names(site, call):
    assert site.propose().accept(**call) == []
    assert not accepted(site)
    site.propose().accept("USD", host=f"https://www.{HOST}/")
    assert accepted(site).currency == "USD"


def test_the_advised_cell_names_the_host(site):
    proposal = site.propose()
    assert proposal.call("") in site.conclude(proposal).striptags()
    assert not accepted(site)
    eval(proposal.call(""))
    assert accepted(site).grain == "product"


def test_the_command_without_accept_changes_nothing_whatever_a_cell_says(site, monkeypatch):
    monkeypatch.setenv(ACCEPT_VARIABLE, "no")
    site.propose().accept("EUR", host=HOST)
    assert not accepted(site)


@pytest.mark.parametrize(("host", "is_taken"), [("", False), ("first.example", False), (HOST, True)])
def test_the_command_accepts_a_saved_selector_only_for_its_host(site, monkeypatch, host, is_taken):
    monkeypatch.setenv(ACCEPT_VARIABLE, "yes")
    site.conclude(site.propose({"brand": ".maker"}, host=host))
    assert (accepted(site).selectors.get("brand") == [".maker"], accepted(site).currency) == (is_taken, None)


def add_cell(path, source):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(source))
    nbformat.write(notebook, path)


@pytest.mark.slow
def test_the_cell_that_the_first_release_advised_does_nothing(tmp_path):
    workspace, copy = Workspace(tmp_path), tmp_path / "notebooks/explore_site.ipynb"
    workspace.init()
    add_cell(copy, 'proposal.accept(currency="EUR")')
    settings, pages = workspace.settings_path.read_bytes(), save(tmp_path, PAGES)
    run = workspace.run("explore_site", {"targets": [str(pages)]})
    assert f"A call of accept changed nothing for {HOST}" in run.message

    shutil.copy(FIXTURES / "notebooks-0.1/explore_site.ipynb", copy)
    add_cell(copy, 'proposal.accept(currency="EUR")')
    with pytest.raises(WorkbenchError, match="workbench init"):
        workspace.explore(pages)
    assert workspace.settings_path.read_bytes() == settings
