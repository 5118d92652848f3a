import pytest

from tests.analysis.crawls import GOOD, Crawls, broken
from tests.analysis.test_trust import cheaper, weeks_ending_in
from workbench.analysis.profile import profile_host
from workbench.model.warnings import MARKUP_DEFECTS
from workbench.present.operator_note import FIXES, operator_note
from workbench.settings import Settings

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("price moved", 'To fix it, rename "cost" to "price".'),
        ("currency dropped", 'To fix it, put "offers.priceCurrency" back.'),
        ("block invalid", "of the page's HTML source."),
    ],
)
def test_a_break_is_told_once_in_plain_words_with_what_to_change(tmp_path, fault, words):
    store = Crawls(tmp_path).add([1, 2], [GOOD] * 20).add(3, [broken(fault)] * 20).stored()
    note = operator_note(profile_host(store, Settings()))
    assert words in note
    assert "on all 20 pages." in note
    assert "This began in the week of 12 to 18 January 2026." in note
    assert not [text for text in ("\n2. ", "`", "W03", "json-ld[") if text in note]


def test_one_page_is_no_share_and_its_url_survives_as_a_link(tmp_path):
    store = Crawls(tmp_path).add(1, [broken("stale prices")], url="https://shop.example/p/a lamp ü{}").stored()
    note = operator_note(profile_host(store, Settings()))
    assert "visitors see, on that page.\n   Example: https://shop.example/p/a%20lamp%20%C3%BC0\n" in note


def test_our_own_settings_are_not_held_against_the_site(tmp_path):
    settings = '[sites."shop.example"]\nsources.price = ["visible"]\ncurrency = "EUR"'
    workspace = weeks_ending_in(tmp_path, cheaper, settings)
    note = operator_note(profile_host(workspace.store, workspace.settings))
    assert "1. The markup's price is not the one that visitors see" in note
    assert "the markup says 20.50 but the page shows 17.00; likely a stale price" in note
    assert "\n2. " not in note


def test_every_defect_has_a_fix():
    assert set(FIXES) == set(MARKUP_DEFECTS)
