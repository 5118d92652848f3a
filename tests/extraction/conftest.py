import pytest

from tests.extraction.pages import SYNTAXES


@pytest.fixture(params=SYNTAXES)
def syntax(request):
    return request.param
