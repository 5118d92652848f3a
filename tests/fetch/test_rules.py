import gzip
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.corpus.samples import product_page
from tests.fetch.shops import Answer, in_turn, redirect
from workbench.fetch import network
from workbench.model import limits

PAGE = product_page(1)
RESERVED = "text and data mining is reserved"


def test_it_names_itself_and_sends_no_cookies_or_credentials(shop, run_fetch):
    shop.routes = {"/1": Answer(PAGE, headers={"Set-Cookie": "session=secret"}), "/2": PAGE}
    with_login = shop.url.replace("//", "//user:secret@")
    summary, _ = run_fetch(f"{with_login}/1", f"{shop.url}/2", pace={"contact": "data@example.org"})
    assert [request.path for request in shop.log] == ["/robots.txt", "/.well-known/tdmrep.json", "/1", "/2"]
    for request in shop.log:
        assert request.headers["User-Agent"].startswith("markup-workbench/")
        assert request.headers["User-Agent"].endswith("(+data@example.org)")
        assert not {"Cookie", "Authorization"} & request.headers.keys()
    assert b"secret" not in gzip.decompress(summary.archives[0].read_bytes())


@pytest.mark.parametrize(
    ("robots", "allowed"),
    [
        ("User-agent: *\nDisallow: /", []),
        ("\ufeffUser-agent: *\nDisallow: /a\nAllow: /a/open", ["/a/open", "/b.html"]),
        ("User-agent: *\nDisallow: /*.html$", ["/a/open", "/a/shut"]),
        ("User-agent: *\nAllow: /\n\nUser-agent: Markup-Workbench\nDisallow: /a", ["/b.html"]),
        ("#" * 500 * 1024 + "\nUser-agent: *\nDisallow: /a", ["/b.html"]),
        ("User-agent: mark\nAllow: /\nUser-agent: *\nDisallow: /a", ["/b.html"]),
        (redirect("/rules.txt"), ["/rules.txt", "/b.html"]),
        (Answer("User-agent: *\nDisallow: /", 403), ["/a/open", "/a/shut", "/b.html"]),
    ],
    ids=["all", "longest match", "wildcard", "own group", "long", "another's group", "redirected", "4xx"],
)
def test_robots(shop, run_fetch, robots, allowed):
    shop.routes = {"/robots.txt": robots, "/rules.txt": "User-agent: *\nDisallow: /a"}
    shop.otherwise = PAGE
    summary, items = run_fetch(*(shop.url + path for path in ("/a/open", "/a/shut", "/b.html")))
    assert shop.paths == allowed
    assert [getattr(item, "reason", None) for item in items].count("disallowed by robots.txt") == 3 - summary.fetched


@pytest.mark.parametrize("answer", [Answer(status=500), Answer(status=429), lambda _: None])
def test_nothing_is_fetched_while_robots_cannot_be_read(shop, run_fetch, answer):
    shop.routes["/robots.txt"] = answer
    _, [page] = run_fetch(*shop.stock(1))
    assert {request.path for request in shop.log} == {"/robots.txt"}
    assert page.failure.startswith("robots.txt could not be read")


def test_a_redirect_is_checked_against_the_robots_of_where_it_leads(open_shop, run_fetch):
    first, second = open_shop(), open_shop()
    first.routes = {
        "/1": redirect("/a/../shut"),
        "/2": redirect(f"{second.url}/2"),
        "/3": redirect("file:///etc/hosts"),
    }
    first.routes["/robots.txt"] = "User-agent: *\nDisallow: /shut"
    second.routes["/robots.txt"] = "User-agent: *\nDisallow: /"
    summary, _ = run_fetch(*(f"{first.url}/{n}" for n in (1, 2, 3)))
    assert (first.paths, second.paths) == (["/1", "/2", "/3"], [])
    assert summary.skipped == {"disallowed by robots.txt": 2, "not an http or https URL": 1}


def test_a_site_that_is_not_collected_gets_no_request(open_shop, run_fetch):
    first, second = open_shop(), open_shop()
    first.routes["/1"] = redirect(f"{second.url}/1")
    summary, _ = run_fetch(f"{first.url}/1", second.url, tables={"sites": {second.host: {"collect": False}}})
    assert (second.log, summary.skipped) == ([], {"the site has collect = false": 2})


@pytest.mark.parametrize(("robots", "delay"), [("", 0.15), ("User-agent: *\nCrawl-delay: 0.15", 0)])
def test_the_delay_holds_between_all_requests(shop, run_fetch, robots, delay):
    shop.routes["/robots.txt"] = robots
    run_fetch(*shop.stock(3), pace={"delay_seconds": delay})
    assert len(shop.log) == 5
    assert min(shop.gaps) >= 0.15


def test_hosts_run_side_by_side(open_shop, run_fetch):
    shops, meeting = [open_shop(), open_shop()], threading.Barrier(2, timeout=20)
    for shop in shops:
        shop.routes["/1"] = lambda _: (meeting.wait(), PAGE)[1]
    summary, _ = run_fetch(*(f"{shop.url}/1" for shop in shops))
    assert summary.fetched == 2


@pytest.mark.parametrize(
    "value", [lambda: "1", lambda: format_datetime(datetime.now(UTC) + timedelta(seconds=3), usegmt=True)]
)
def test_retry_after_is_waited_out(shop, run_fetch, value):
    busy = iter([True, False])
    shop.routes["/1"] = lambda _: Answer(status=503, headers={"Retry-After": value()}) if next(busy) else PAGE
    _, [page] = run_fetch(f"{shop.url}/1")
    assert (shop.paths, page.status) == (["/1", "/1"], 200)
    assert shop.gaps[-1] >= 1


def test_a_long_retry_after_ends_the_visit_and_holds_for_the_next_run(shop, run_fetch):
    urls = shop.stock(3)
    shop.routes["/products/mug-0"] = Answer(status=429, headers={"Retry-After": "3600"})
    summary, items = run_fetch(*urls)
    assert (shop.paths, items[0].status, summary.skipped.total()) == (["/products/mug-0"], 429, 2)
    shop.log.clear()
    _, items = run_fetch(*urls)
    assert shop.log == []
    assert "Retry-After" in items[0].failure


@pytest.mark.parametrize(("status", "failed", "requests"), [(403, 3, 3), (429, 3, 6), (430, 1, 1), (500, 6, 6)])
def test_it_gives_up_on_a_host_that_refuses(shop, run_fetch, status, failed, requests):
    shop.routes = {f"/{n}": Answer(status=status) for n in range(10)}
    _, items = run_fetch(*(shop.url + path for path in shop.routes))
    assert len(shop.paths) == requests
    assert [page.status for page in items[:failed]] == [status] * failed
    assert [item.reason for item in items[failed:]] == [f"the host refused us (HTTP {status})"] * (10 - failed)


def test_it_backs_off_and_recovers(shop, run_fetch):
    urls = shop.stock(3)
    shop.routes["/products/mug-0"] = in_turn(Answer(status=429))
    summary, _ = run_fetch(*urls, pace={"delay_seconds": 0.1})
    assert (summary.fetched, summary.failed) == (2, 1)
    assert shop.gaps[2] >= 0.2
    assert shop.gaps[3] >= 0.4


def test_missing_pages_are_no_refusal(shop, run_fetch):
    summary, _ = run_fetch(*(f"{shop.url}/{n}" for n in range(10)))
    assert summary.failures == {(shop.host, "HTTP 404"): 10}


def test_a_login_page_is_not_followed(shop, run_fetch):
    shop.routes["/1"] = redirect("/account/login?return=/1")
    _, [page] = run_fetch(f"{shop.url}/1")
    assert (shop.paths, page.url, page.failure) == (["/1"], f"{shop.url}/1", "it redirects to a login page")


def test_a_reservation_for_the_site_prevents_the_request(shop, run_fetch):
    rules = '[{"location": "/products/mug-1", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]'
    shop.routes["/.well-known/tdmrep.json"] = rules
    summary, _ = run_fetch(*shop.stock(3))
    assert (shop.paths, summary.skipped) == (["/products/mug-1"], {RESERVED: 2})


@pytest.mark.parametrize("hidden", ["/.well-known/", "/*.json$"])
@pytest.mark.parametrize("is_moved", [False, True])
def test_robots_cannot_hide_a_reservation(shop, run_fetch, hidden, is_moved):
    rules = '[{"location": "/", "tdm-reservation": 1}]'
    shop.routes = {"/robots.txt": f"User-agent: *\nDisallow: {hidden}", "/files/tdmrep.json": rules}
    shop.routes["/.well-known/tdmrep.json"] = redirect("/files/tdmrep.json") if is_moved else rules
    summary, _ = run_fetch(*shop.stock(1))
    assert (shop.paths, summary.skipped) == (["/files/tdmrep.json"] * is_moved, {RESERVED: 1})


def test_a_missing_reservation_file_leads_to_no_page_that_robots_forbids(shop, run_fetch):
    shop.routes = {"/robots.txt": "User-agent: *\nDisallow: /search", "/.well-known/tdmrep.json": redirect("/search")}
    run_fetch(*shop.stock(1))
    assert shop.paths == ["/products/mug-0"]


@pytest.mark.parametrize("answer", [Answer(status=503), Answer(status=429), None])
def test_no_page_is_requested_while_the_reservation_cannot_be_read(shop, run_fetch, answer):
    shop.routes["/.well-known/tdmrep.json"] = in_turn(answer, answer, Answer(status=404))
    _, pages = run_fetch(*shop.stock(2))
    assert pages[0].failure.startswith("tdmrep.json could not be read")
    assert (shop.paths, pages[1].failure) == (["/products/mug-1"], None)


def test_a_host_whose_reservation_stays_unreadable_is_given_up(shop, run_fetch):
    shop.routes["/.well-known/tdmrep.json"] = Answer(status=500)
    summary, _ = run_fetch(*shop.stock(10))
    assert (shop.paths, summary.failed, summary.skipped.total()) == ([], 6, 4)


@pytest.mark.parametrize(("header", "meta", "is_kept"), [("1", "", False), ("0", "1", False), ("1", "0", True)])
def test_a_page_that_is_reserved_is_not_kept(shop, run_fetch, header, meta, is_kept):
    page = product_page(1, f'<META NAME="TDM-Reservation" content="{meta}">')
    shop.routes["/1"] = Answer(page, headers={"TDM-Reservation": header})
    summary, _ = run_fetch(f"{shop.url}/1")
    assert (b"mug" in gzip.decompress(summary.archives[0].read_bytes())) == is_kept
    assert summary.skipped == ({} if is_kept else {RESERVED: 1})


@pytest.mark.usefixtures("secure_shop")
def test_a_certificate_is_checked_against_the_name(shop, run_fetch, monkeypatch):
    monkeypatch.setattr(network, "resolve", lambda _: [shop.host])
    shop.routes["/1"] = PAGE
    summary, _ = run_fetch(*(f"https://{name}:{shop.server.server_port}/1" for name in ("a.test", "b.test")))
    [(host, cause)] = summary.failures
    assert (summary.fetched, host) == (1, "b.test")
    assert "certificate verify failed" in cause


def dripping(start):
    def answer(handler):
        try:
            handler.wfile.write(start)
            for _ in range(3000):
                handler.wfile.write(b"x")
                time.sleep(0.02)
        except OSError:
            pass

    return answer


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (redirect("/1"), "more than 10 redirects"),
        ("x" * 5001, "over the limit of 5,000 bytes"),
        (Answer(gzip.compress(b"x" * 5001), headers={"Content-Encoding": "gzip"}), "over the limit of 5,000 bytes"),
        (Answer(PAGE, headers={"Content-Length": 4000, "Connection": "close"}), "the connection failed"),
        (dripping(b"HTTP/1.1 200 OK\r\n\r\n"), "no full answer within 1 seconds"),
        (dripping(b"HTTP/1.1 200 OK\r\nX: "), "no full answer within 1 seconds"),
    ],
    ids=["redirects", "size", "unpacked size", "cut", "slow body", "slow headers"],
)
def test_caps(shop, run_fetch, monkeypatch, answer, failure):
    monkeypatch.setattr(limits, "PAGE_BYTES", 5000)
    shop.routes = {"/1": answer, "/2": PAGE}
    _, [bad, good] = run_fetch(f"{shop.url}/1", f"{shop.url}/2", pace={"timeout_seconds": 1})
    assert failure in bad.failure
    assert good.body.decode() == PAGE
