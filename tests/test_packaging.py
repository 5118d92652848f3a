import subprocess
import sys
import tomllib
import zipfile
from itertools import chain
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_wheel_holds_the_notebooks_and_every_file_of_the_package(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    sources = {path.relative_to(ROOT).as_posix() for path in (ROOT / "workbench").rglob("*.*") if path.suffix != ".pyc"}
    notebooks = {f"workbench/notebooks/{path.name}" for path in (ROOT / "notebooks").glob("*.ipynb")}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("workbench/")} == sources | notebooks


def test_every_dependency_has_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    named = chain(project["dependencies"], *project["optional-dependencies"].values())
    assert [name for name in named if ">=" not in name and not name.startswith(project["name"])] == []
