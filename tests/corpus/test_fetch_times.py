"""A product's name is no fetch time, and no fetch time is in the future."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.corpus.samples import har_entry, har_text, json_lines, pages_in, product_page, url_of, warc_record, written
from workbench import Workspace
from workbench.corpus import times
from workbench.errors import UsageError

BODY, FUTURE = product_page(1), "2062-01-01T00:00:00Z"


@pytest.mark.parametrize(
    ("name", "head"),
    [
        *(
            (name, "")
            for name in ("bulb-2062-W5.html", "lamp-2024-W12.html", "lamp_2024_W12.html", "calendar-2025-01-01.html")
        ),
        *((name, "") for name in ("lamp-2024-W12/index.html", "bulb-2062-W5/en.html", "products/20240105/index.html")),
        ("poster-2025-01-01.html", "<title>Poster, New Year 2025</title>"),
        ("gigs/2025-01-01/a.html", "<link rel=canonical href=https://shop.example/gigs/2025-01-01/a>"),
    ],
)
def test_a_name_is_passed_over(tmp_path, name, head):
    [bare] = pages_in(written(tmp_path / name, product_page(1, head)))
    [dated] = pages_in(written(tmp_path / "2026-03-04" / name, product_page(1, head)))
    assert (bare.time_source, bare.failure, dated.fetched_at) == ("file", None, datetime(2026, 3, 4, tzinfo=UTC))


@pytest.mark.parametrize(
    "name", ["2026-W10-mug.html", "mug_2026-W10.html", "acme-2026-W10/mug.html", "crawl-2026-W10/index.html"]
)
def test_a_date_that_was_put_to_a_name_counts(tmp_path, name):
    assert pages_in(written(tmp_path / name, BODY))[0].fetched_at == datetime(2026, 3, 2, tzinfo=UTC)


@pytest.mark.parametrize("year", [2024, 2062])
def test_models_of_other_years_are_no_series(tmp_path, year):
    for each in (2025, year):
        written(tmp_path / f"bulb-{each}-W5.html", BODY)
    assert [page.time_source for page in pages_in(tmp_path)] == ["file", "file"]


def test_a_series_is_dated(tmp_path):
    for week in (10, 11):
        written(tmp_path / f"mug-2026-W{week}.html", BODY)
    assert [page.fetched_at.day for page in pages_in(tmp_path)] == [2, 9]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.jsonl", json_lines([{"url": url_of(1), "html": BODY, "fetched_at": FUTURE}])),
        ("a.warc", warc_record(url_of(1), BODY, Date=FUTURE)),
        ("a.har", har_text([har_entry(url_of(1), BODY) | {"startedDateTime": FUTURE}])),
        ("2062-01-01/a.html", BODY),
        ("touched.html", BODY),
    ],
    ids=["manifest", "WARC", "HAR", "path", "file"],
)
def test_a_future_time_is_refused_by_name(tmp_path, name, content):
    os.utime(written(tmp_path / name, content), (datetime.fromisoformat(FUTURE).timestamp(),) * 2)
    [page] = pages_in(tmp_path / name)
    assert f"{FUTURE} is in the future" in page.failure and name in page.failure
    assert page.fetched_at <= datetime.now(UTC)


@pytest.mark.slow
def test_a_refused_date_is_not_said_to_be_missing(tmp_path):
    times = [FUTURE, "yesterday", None]
    rows = [{"url": url_of(number), "html": BODY, "fetched_at": time} for number, time in enumerate(times)]
    sources = written(tmp_path / "m.jsonl", json_lines(rows)), written(tmp_path / "2062-01-01" / "a.html", BODY)
    for _ in range(2):
        summary = Workspace(tmp_path / "shops").ingest(*sources, workers=1)
        assert (summary.pages, summary.failed, summary.file_times) == (4, 3, 1)


def test_a_future_option_is_an_error(tmp_path):
    with pytest.raises(UsageError, match="is in the future"):
        pages_in(written(tmp_path / "a.html", BODY), fetched_at=FUTURE)


def test_a_local_time_is_accepted_but_opens_no_week(monkeypatch):
    sunday = datetime(2026, 3, 8, 18, tzinfo=UTC)
    monkeypatch.setattr(times, "datetime", type("Clock", (datetime,), {"now": staticmethod(lambda _: sunday)}))
    assert times.not_in_future(sunday + timedelta(hours=2)) == sunday + timedelta(hours=2)
    assert times.not_in_future(sunday + timedelta(hours=13)).date() == sunday.date()
