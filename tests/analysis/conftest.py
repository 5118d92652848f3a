import pytest

from tests.analysis.crawls import Crawls


@pytest.fixture
def crawls(tmp_path):
    return Crawls(tmp_path)
