"""Repairs, and faults that come on top of others."""

from tests.analysis.crawls import GOOD, NO_BRAND, broken

HEALTHY = [1, 2, 3, 4]
INVALID, ZERO, CENTS = broken("block invalid"), broken("placeholders"), broken("prices times 100")


def test_the_repair_of_a_fault_that_is_older_than_our_data_is_no_jump(crawls):
    crawls.add([1, 2], [CENTS] * 20).add([3, 4], [GOOD] * 20)
    assert crawls.told(3) == crawls.told(4) == []


def test_a_small_incident_is_new_again_when_it_becomes_a_large_one(crawls):
    crawls.add(HEALTHY, [GOOD] * 24).add([5, 6, 7], [broken("HTTP 500")] * 7 + [GOOD] * 17)
    crawls.add([8, 9], [broken("HTTP 403")] * 24)
    assert [crawls.told(number)[0][1] for number in (5, 7, 8, 9)] == ["new", "ongoing", "new", "ongoing"]
    assert "and 29% at the last look" in crawls.review(8).findings[0].summary


def test_a_cause_that_another_has_replaced_is_told_as_past(crawls):
    crawls.add(HEALTHY, [GOOD] * 20).add([5, 6, 7], [INVALID] * 20).add(8, [ZERO] * 20)
    [earlier] = [finding for finding in crawls.review(8).findings if finding.cause_kind == "invalid_json"]
    assert (earlier.cause, earlier.is_current) == ("As of W07, the JSON-LD block was invalid JSON.", False)


def test_two_faults_of_one_week_are_both_named(crawls):
    crawls.add(HEALTHY, [GOOD] * 24).add(5, [INVALID] * 12 + [ZERO] * 12)
    [finding] = crawls.review(5).findings
    assert "invalid JSON" in finding.cause and "placeholder" in finding.cause


def test_each_fault_keeps_its_own_first_week(crawls):
    crawls.add(HEALTHY, [GOOD] * 20).add(5, [NO_BRAND] * 20).add(6, [NO_BRAND._replace(event="placeholders")] * 20)
    [finding] = crawls.review(6).findings
    assert finding.since == "2026-W06" and "Since W05, 100% lack a structured brand" in finding.summary


def test_invalid_json_is_dated_by_itself(crawls):
    crawls.add(HEALTHY, [GOOD] * 20).add(5, [broken("markup removed")] * 20).add(6, [INVALID] * 20)
    assert "invalid JSON since W06" in crawls.review(6).findings[0].cause


def test_a_mismatch_does_not_recover_by_the_markup_losing_its_price(crawls):
    crawls.add(HEALTHY, [GOOD] * 20).add([5, 6, 7], [broken("stale prices")] * 20).add(8, [ZERO] * 20)
    assert [state for _, state in crawls.told(8)] == ["new"]
