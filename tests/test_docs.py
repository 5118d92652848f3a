"""The reference pages list everything that the code has."""

import re
from pathlib import Path
from typing import get_args

import pytest
import typer

from tests import reference_tables
from workbench import settings
from workbench.cli import app
from workbench.model import codes, limits
from workbench.model.record import Record
from workbench.model.sources import Source
from workbench.model.warnings import NullReason, WarningCode

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands


def section(page, heading):
    return (ROOT / "docs" / page).read_text("utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]


def first_column(text):
    """The names in the first table's first column."""
    table = re.search(r"(?:^\|.*\n?)+", text, re.MULTILINE)[0]
    return {name for row in table.splitlines() for name in re.findall(r"`([^`]+)`", row.split("|")[1])}


@pytest.mark.parametrize(
    ("page", "heading", "names"),
    [
        ("records.md", "Fields", Record.__struct_fields__),
        ("records.md", "Sources", get_args(Source)),
        ("records.md", "Status", get_args(codes.Status)),
        ("records.md", "Null reasons", get_args(NullReason)),
        ("records.md", "Warnings", get_args(WarningCode)),
        ("settings.md", '`[defaults]` and `[sites."host"]`', settings.Site.model_fields),
        ("settings.md", "`[store]`", settings.Storage.model_fields),
        ("settings.md", "`[fetch]`", settings.Fetching.model_fields),
        ("settings.md", "`[notify]`", settings.Notifying.model_fields),
        ("settings.md", "`[llm]`", settings.LanguageModel.model_fields),
        ("commands.md", "Commands", COMMANDS),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_lists_exactly_what_the_code_has(page, heading, names):
    assert first_column(section(page, heading)) == set(names)


def test_the_tables_of_records_are_those_of_the_model():
    text = reference_tables.PAGE.read_text("utf-8")
    assert text == reference_tables.with_tables(text), reference_tables.__doc__


def test_each_warning_has_a_cause_and_a_remedy():
    rows = [row.split("|")[2:4] for row in section("records.md", "Warnings").splitlines() if row.startswith("| `")]
    assert rows and all(cause.strip() and remedy.strip() for cause, remedy in rows)


def test_each_limit_is_stated():
    stated = re.sub(r"(\d+) MiB", lambda size: f"{int(size[1]) * 2**20:,}", section("markup.md", "Limits"))
    assert not [name for name, value in vars(limits).items() if name.isupper() and f"| {value:,}" not in stated]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example(name):
    assert f"workbench {name}" in COMMANDS[name].help


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")]
