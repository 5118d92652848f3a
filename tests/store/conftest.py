import shutil

import pytest

from tests.ingestion.shops import MONDAY, add, in_two_sizes, product, products
from workbench import Workspace


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("original"))
    workspace.settings_path.write_text('[sites."sizes.example"]\ngrain = "variant"')
    formula = product(4, name="=HYPERLINK(1) café", currency=None)
    add(workspace, [*products(3), product(1, at=MONDAY.replace(hour=13)), formula, in_two_sizes()])
    return workspace


@pytest.fixture
def workspace(original, tmp_path):
    """In a folder whose name means something to SQL, to a glob and to Hive partitioning."""
    return Workspace(shutil.copytree(original.path, tmp_path / "week=1" / "o'shop [1]*"))
