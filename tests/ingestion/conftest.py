import pytest

from workbench import Workspace


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "shops").mkdir()
    return Workspace(tmp_path / "shops")
