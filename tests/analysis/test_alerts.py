import pandas as pd
import pytest

from tests.analysis.crawls import GOOD, NO_BRAND, ON_REQUEST, broken, week
from tests.analysis.kinds import Kind
from workbench.analysis.judging import judge
from workbench.errors import UsageError
from workbench.settings import Settings

HEALTHY = [1, 2, 3, 4]
REMOVED = broken("markup removed")


def test_an_alert_stays_ongoing_until_it_has_recovered(crawls):
    crawls.add(HEALTHY, [GOOD] * 20).add(range(5, 25), [REMOVED] * 20).add([25, 26], [GOOD] * 20)
    assert [crawls.told(number) for number in (4, 5, 24, 25, 26)] == [
        [],
        [("null_price", "new")],
        [("null_price", "ongoing")],
        [("null_price", "recovered")],
        [],
    ]
    [alert] = crawls.review(24).alerts.to_dict("records")
    assert (alert["since"], alert["before"], alert["after"], alert["pages"]) == (week(5), 0, 1, 20)


def test_a_partial_repair_is_no_recovery(crawls):
    crawls.add(HEALTHY, [GOOD] * 100).add(5, [REMOVED] * 100).add(6, [REMOVED] * 20 + [GOOD] * 80)
    assert crawls.told(6) == [("null_price", "ongoing")]


def test_a_few_good_pages_early_in_the_week_are_no_recovery(crawls):
    crawls.add(HEALTHY, [GOOD] * 100).add(5, [GOOD] * 70 + [REMOVED] * 30).add(6, [GOOD] * 4)
    assert crawls.told(6, finished=False) == [("null_price", "ongoing")]


def test_dropping_the_broken_urls_is_not_called_a_repair(crawls):
    crawls.add(HEALTHY, [GOOD] * 40).add(5, [GOOD] * 25 + [REMOVED] * 15).add(6, [GOOD] * 25)
    assert "no longer among those fetched" in crawls.review(6).findings[0].summary


@pytest.mark.parametrize(
    ("pages", "before", "after", "alerts"),
    [(5, 0, 1, False), (20, 0, 2, False), (20, 1, 14, True), (1000, 10, 80, True), (1000, 200, 270, False)],
)
def test_an_alert_needs_both_significance_and_size(crawls, pages, before, after, alerts):
    crawls.add(HEALTHY, [ON_REQUEST] * before + [GOOD] * (pages - before))
    crawls.add(5, [ON_REQUEST] * after + [GOOD] * (pages - after))
    assert bool(crawls.told(5)) == alerts


def test_a_small_host_is_judged_on_pooled_weeks(crawls):
    crawls.add(HEALTHY, [GOOD] * 6).add([5, 6], [REMOVED] * 3 + [GOOD] * 3)
    [finding] = crawls.review(6).findings
    assert (crawls.told(5), finding.state, finding.since) == ([], "new", week(5))


def test_the_second_week_can_alert(crawls):
    assert crawls.add(1, [GOOD] * 10).add(2, [REMOVED] * 10).told(2) == [("null_price", "new")]


def test_a_changed_sample_is_a_note(crawls):
    crawls.add(HEALTHY, [GOOD] * 100).add([5, 6], [GOOD] * 70).add([5, 6], [ON_REQUEST] * 30, first=100)
    review = crawls.review(5)
    assert (review.findings, [note.kind for note in review.notes]) == ([], ["sample"])
    assert (crawls.told(6), crawls.review(6).notes) == ([], [])


def test_a_break_is_caught_when_every_url_changes_too(crawls):
    [finding] = crawls.add(HEALTHY, [GOOD] * 30).add(5, [REMOVED] * 30, first=100).review(5).findings
    assert finding.cause_kind == "markup_removed"
    assert "Few of the products were fetched before" in finding.summary


def test_a_host_that_got_better_is_held_to_it(crawls):
    crawls.add(range(1, 8), [ON_REQUEST] * 30).add(8, [GOOD] * 30).add(9, [ON_REQUEST] * 20 + [GOOD] * 10)
    [finding] = crawls.review(9).findings
    assert (finding.state, finding.before) == ("new", 0)


def test_warnings_that_return_with_the_markup_are_no_new_alert(crawls):
    untidy = [Kind(habit="bad gtin")] * 30
    crawls.add(HEALTHY, untidy).add(range(5, 15), [REMOVED] * 30).add(15, untidy)
    assert crawls.told(15) == [("null_price", "recovered")]


def test_a_second_incident_is_new_while_the_first_goes_on(crawls):
    crawls.add(HEALTHY, [GOOD] * 30).add([5, 6, 7], [NO_BRAND] * 30).add(8, [broken("HTTP 403")] * 20 + [NO_BRAND] * 10)
    assert crawls.told(8) == [("failed", "new"), ("coverage", "ongoing")]


@pytest.mark.parametrize("change", [{"extractor_version": "other"}, {"settings_hash": "other"}, {"read_by": "other"}])
def test_a_step_that_comes_with_a_change_of_ours_alerts_and_says_so(crawls, change):
    crawls.add(HEALTHY, [GOOD] * 30).add([5, 6], [ON_REQUEST] * 30, **change)
    [finding] = crawls.review(5).findings
    assert (finding.state, crawls.told(6)) == ("new", [("null_price", "ongoing")])
    assert "Our own extractor or settings changed in the same week" in finding.cause


@pytest.mark.parametrize(("fault", "cause"), [("markup removed", "markup_removed"), ("HTTP 403", "http_error")])
def test_a_new_setting_does_not_excuse_what_only_the_site_can_do(crawls, fault, cause):
    crawls.add(HEALTHY, [GOOD] * 30).add(5, [broken(fault)] * 30, settings_hash="other")
    assert [(finding.state, finding.cause_kind) for finding in crawls.review(5).findings] == [("new", cause)]


def test_a_slow_worsening_is_a_note(crawls):
    for number in range(1, 11):
        crawls.add(number, [ON_REQUEST] * 2 * (number + 9) + [GOOD] * 2 * (91 - number))
    crawls.add(11, [ON_REQUEST] * 44 + [GOOD] * 156).add(12, [ON_REQUEST] * 48 + [GOOD] * 152)
    assert crawls.review(8).notes == []
    review = crawls.review(12)
    assert review.findings == []
    assert [note.text for note in review.notes] == ["24% of pages have no usable price, slowly up from 10% in W01."]


def test_a_configured_host_without_pages_is_expected_unless_it_is_not_collected(crawls):
    crawls.add(HEALTHY, [GOOD] * 30, url="https://other.example/products/{}")
    review = crawls.review(4)
    assert dict(review.hosts[["host", "standing"]].to_numpy()) == {
        "other.example": "steady",
        "shop.example": "never seen",
    }
    assert review.findings == []
    assert list(crawls.review(4, collect=False).hosts["host"]) == ["other.example"]


def test_a_placeholder_in_another_field_does_not_hide_the_cause(crawls):
    old = [{"code": "placeholder", "field": "brand", "message": "brand is 'N/A'"}]
    new = {"code": "placeholder", "field": "price", "message": "price is 'TBD'"}
    crawls.add(HEALTHY, [GOOD] * 30, warnings=old, warning_codes=["placeholder"])
    crawls.add(5, [GOOD] * 30, warnings=[*old, new], warning_codes=["placeholder"], markup_null_reason="placeholder")
    [finding] = crawls.review(5).findings
    assert finding.fault == "The markup holds placeholders: `price is 'TBD'`."


def test_an_upgrade_during_one_incident_does_not_excuse_the_next(crawls):
    crawls.add(HEALTHY, [GOOD] * 30).add([5, 6], [NO_BRAND] * 30).add(7, [NO_BRAND] * 30, extractor_version="other")
    crawls.add(8, [Kind(habit="no brand", event="price moved")] * 30, extractor_version="other")
    new, ongoing = crawls.review(8).findings
    assert (new.state, new.cause_kind, ongoing.metric) == ("new", "property_moved", "coverage")
    assert "brand" not in new.cause
    assert ongoing.cause == "As of W07, `brand` went from 100% of pages to 0%."


def test_a_stray_invalid_block_is_a_note_while_every_value_is_read(crawls):
    stray = {"warning_codes": ["invalid_json"]}
    review = crawls.add(HEALTHY, [GOOD] * 30).add(5, [GOOD] * 30, **stray).review(5)
    assert review.findings == []
    assert "100% of pages now have the warning invalid_json" in review.notes[0].text


def test_a_refusal_is_never_put_down_to_our_own_change(crawls):
    crawls.add(HEALTHY, [GOOD] * 30).add(5, [broken("HTTP 403")] * 30, extractor_version="other")
    assert crawls.told(5) == [("failed", "new")]


def test_a_change_that_extraction_survived_is_a_note(crawls):
    review = crawls.add(HEALTHY, [GOOD] * 30).add(5, [Kind("microdata")] * 30).review(5)
    [note] = review.notes
    assert review.findings == []
    assert "JSON-LD `Product` block is gone" in note.text
    assert "Microdata now carries the price" in note.text


def test_a_host_too_small_to_alert_gets_a_note_that_does_not_call_it_well(crawls):
    review = crawls.add(HEALTHY, [GOOD] * 2).add(5, [REMOVED] * 2).review(5)
    assert review.findings == []
    assert "Coverage fell from 100% to 0%" in review.notes[1].text
    assert list(review.hosts["standing"]) == ["no prices"]


def test_a_past_week_uses_no_later_data(crawls):
    earlier = crawls.add(HEALTHY, [GOOD] * 20).add(5, [REMOVED] * 20).review(5)
    later = crawls.add(6, [GOOD] * 40).add(6, [GOOD] * 9, url="https://late.example/p/{}").review(5)
    assert (later.findings, later.last_fetched_at) == (earlier.findings, earlier.last_fetched_at)
    for name in ("rates", "hosts", "sources"):
        pd.testing.assert_frame_equal(getattr(later, name), getattr(earlier, name))


@pytest.mark.parametrize("factor", [100, 0.01, 10, 2])
def test_prices_that_jump_by_a_common_factor_alert_until_they_return(crawls, factor):
    crawls.add(range(1, 9), [GOOD] * 20).add([9, 10], [GOOD] * 20, scale=factor).add([11, 12], [GOOD] * 20)
    states = [[("price_jump", state)] for state in ("new", "ongoing", "recovered")]
    assert [crawls.told(number) for number in (9, 10, 11, 12)] == [*states, []]
    assert len(crawls.review(10).findings[0].failing) == 20
    summary = "Of 20 pages that were fetched before, 100% jumped in price by a common factor."
    assert crawls.review(9).findings[0].summary == summary


@pytest.mark.parametrize(("scale", "columns"), [(0.8, {}), (0.5, {}), (0.25, {}), (0.1, {"list_price_minor": 4000})])
def test_a_sale_is_no_alert_when_it_starts_or_ends(crawls, scale, columns):
    crawls.add(HEALTHY, [GOOD] * 30).add([5, 6], [GOOD] * 30, scale=scale, **columns).add(7, [GOOD] * 30)
    assert crawls.told(5) == crawls.told(7) == []


def test_the_end_of_a_sale_is_no_alert_on_urls_that_came_during_it(crawls):
    crawls.add(range(1, 9), [GOOD] * 30).add(9, [GOOD] * 30, first=25, scale=0.5).add(10, [GOOD] * 30, first=25)
    assert crawls.told(10) == []


def test_the_end_of_a_sale_that_began_before_our_data_is_no_alert(crawls):
    assert crawls.add(HEALTHY, [GOOD] * 30, scale=0.3).add(5, [GOOD] * 30).told(5) == []


def test_a_price_jump_recovers_on_a_sample_that_rotates(crawls):
    crawls.add(HEALTHY, [GOOD] * 60).add(5, [GOOD] * 20, scale=100).add(6, [GOOD] * 20, first=15)
    assert crawls.told(6) == [("price_jump", "recovered")]


def test_a_changed_currency_alerts_until_it_returns(crawls):
    crawls.add(HEALTHY, [GOOD] * 20).add(5, [GOOD] * 20, currency="USD", scale=1.3).add(6, [GOOD] * 20)
    assert "from GBP to USD" in crawls.review(5).findings[0].cause
    assert crawls.told(6) == [("currency_change", "recovered")]


def test_a_silent_host_is_never_judged_on_an_unfinished_week(crawls):
    crawls.add(HEALTHY, [GOOD] * 20).add(7, [GOOD] * 20).add(range(1, 8), [GOOD] * 9, url="https://other.example/p/{}")
    partial = crawls.review(5, finished=False)
    assert (partial.is_partial, partial.findings, partial.standings["awaited"]) == (True, [], 1)
    assert crawls.told(5) == [("silent", "new")]
    assert crawls.told(6, finished=False) == [("silent", "ongoing")]
    assert crawls.told(7) == [("silent", "recovered")]


def test_a_host_that_is_no_longer_collected_is_not_expected(crawls):
    review = crawls.add(HEALTHY, [GOOD] * 20).review(5, collect=False)
    assert (review.findings, len(review.hosts)) == ([], 0)


def test_a_host_is_expected_by_its_own_rhythm(crawls):
    crawls.add([1, 3, 5], [GOOD] * 20)
    assert (crawls.told(6), crawls.told(7)) == ([], [("silent", "new")])


def test_pages_from_long_ago_make_no_host_silent_unless_it_was_a_feed(crawls):
    crawls.add(1, [GOOD] * 20).add([1, 20, 23], [GOOD] * 20, url="https://seldom.example/p/{}")
    crawls.add(HEALTHY, [GOOD] * 20, url="https://feed.example/p/{}")
    assert [finding.host for finding in crawls.review(45).findings] == ["feed.example"]


def test_hosts_that_cannot_be_judged_are_counted_apart(crawls):
    crawls.add(HEALTHY, [GOOD] * 2).add(HEALTHY, [GOOD] * 20, url="https://a.example/p/{}")
    standings = crawls.add(4, [GOOD] * 50, url="https://b.example/p/{}").review(4).standings
    assert (standings["too small"], standings["steady"], standings["first week"]) == (1, 1, 1)


def test_a_single_day_is_judged_against_what_came_before(crawls):
    crawls.add(HEALTHY, [GOOD] * 20).add(5, [GOOD] * 20, day=0).add(5, [REMOVED] * 20, day=1)
    store = crawls.add(5, [REMOVED] * 20, day=2).add(5, [GOOD] * 20, day=3).stored()
    days = [judge(store, Settings(), day=f"2026-01-{day}").alerts for day in (26, 27, 28, 29)]
    assert [list(alerts["state"]) for alerts in days] == [[], ["new"], ["ongoing"], ["recovered"]]
    assert days[1]["since"].tolist() == ["2026-01-27"]
    with pytest.raises(UsageError, match="no page was fetched on 2026-01-30"):
        judge(store, Settings(), day="2026-01-30")


def test_findings_do_not_depend_on_how_many_hosts_are_read_at_once(crawls, monkeypatch):
    for host, scale in {"a": 100, "b": 1, "c": 0.01, "d": 1}.items():
        url = f"https://{host}.example/products/{{}}"
        crawls.add(HEALTHY, [GOOD] * 20, url=url).add(5, [GOOD] * 20, url=url, scale=scale)
    together = crawls.review(5).alerts
    monkeypatch.setattr("workbench.analysis.values.PAGES_AT_ONCE", 150)
    assert together["host"].tolist() == ["a.example", "c.example"]
    assert crawls.review(5).alerts.equals(together)
