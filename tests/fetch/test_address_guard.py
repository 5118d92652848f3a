"""Names go to a fake resolver and requests to a mock transport: nothing here opens a socket."""

import socket

import httpx
import pytest

from tests.corpus.samples import product_page
from tests.fetch.shops import sitemap, sitemap_index
from workbench.fetch import network

PUBLIC = "93.184.216.34"
PRIVATE = "leads to a private or local address"
NOT_PUBLIC = [
    *("127.0.0.1", "10.0.0.5", "172.16.0.1", "192.168.1.1", "169.254.0.7", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
    *("::1", "::", "fe80::1", "fc00::1", "fec0::1", "::ffff:10.0.0.5", "64:ff9b::a00:5", "2002:a00:5::", "::a00:5"),
]


class Web:
    def __init__(self):
        self.names = {"shop.example": [PUBLIC]}
        self.routes, self.requests = {}, []

    def resolve(self, name):
        answer = self.names.get(name, [name])
        return answer() if callable(answer) else answer

    def handle(self, request):
        self.requests.append(request)
        default = (200, {}, product_page(1)) if request.url.path.startswith("/p") else (404, {}, "")
        status, headers, text = self.routes.get(request.headers["host"] + request.url.path, default)
        return httpx.Response(status, headers=headers, text=text)

    def redirect(self, source, location):
        self.routes[source] = 302, {"Location": location}, ""

    @property
    def reached(self):
        return {request.url.host for request in self.requests}


@pytest.fixture
def web(monkeypatch):
    web = Web()
    monkeypatch.setattr(network, "resolve", web.resolve)
    monkeypatch.setattr(network, "open_transport", lambda _: httpx.MockTransport(web.handle))
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("the real network was used"))
    return web


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_a_public_host_cannot_redirect_inside(web, run_fetch, address):
    web.names["inside.example"] = [address]
    web.redirect("shop.example/p/1", "http://inside.example/p")
    web.redirect("shop.example/p/2", f"http://[{address}]/p" if ":" in address else f"http://{address}/p")
    summary, _ = run_fetch("https://shop.example/p/1", "https://shop.example/p/2")
    assert (web.reached, summary.skipped) == ({PUBLIC}, {PRIVATE: 2})


@pytest.mark.parametrize(
    "routes",
    [
        {"/robots.txt": (302, {"Location": "http://in.shop.example/robots.txt"}, "")},
        {"/robots.txt": (200, {}, "Sitemap: http://in.shop.example/sitemap.xml")},
        {"/sitemap.xml": (200, {}, sitemap_index(["http://in.shop.example/sitemap.xml"]))},
        {"/sitemap.xml": (200, {}, sitemap(["http://in.shop.example/p/1"]))},
    ],
)
def test_nor_can_its_robots_or_sitemaps_lead_there(web, run_fetch, routes):
    web.names["in.shop.example"] = ["10.0.0.5"]
    web.routes = {f"shop.example{path}": answer for path, answer in routes.items()}
    summary, _ = run_fetch("shop.example")
    assert web.reached == {PUBLIC}
    assert PRIVATE in str(summary)


def test_a_name_that_changes_its_answer_is_held_to_the_first(web, run_fetch):
    answers = iter([[PUBLIC]])
    web.names["shop.example"] = lambda: next(answers, ["10.0.0.5"])
    web.redirect("shop.example/p/1", "/p/2")
    summary, _ = run_fetch("https://shop.example/p/1")
    assert (web.reached, summary.fetched) == ({PUBLIC}, 1)
    assert {(request.headers["host"], request.extensions["sni_hostname"]) for request in web.requests} == {
        ("shop.example", "shop.example")
    }


def test_a_name_with_both_kinds_of_address_is_reached_only_at_the_public_one(web, run_fetch):
    web.names["shop.example"] = ["10.0.0.5", PUBLIC]
    run_fetch("https://shop.example/p/1")
    assert web.reached == {PUBLIC}


def test_naming_a_local_host_does_not_open_it_to_a_public_one(web, run_fetch):
    web.names["staging.example"] = ["10.0.0.5"]
    web.redirect("staging.example/p/2", "https://shop.example/p/2")
    web.redirect("shop.example/p/2", "http://staging.example/private")
    summary, _ = run_fetch("http://staging.example/p/1", "http://staging.example/p/2")
    assert (summary.fetched, summary.skipped) == (1, {PRIVATE: 1})
    assert "/private" not in {request.url.path for request in web.requests}


def test_a_link_local_address_is_never_reached(web, run_fetch):
    web.names["shop.example"] = ["169.254.0.7"]
    summary, _ = run_fetch("https://shop.example/p/1")
    assert (web.requests, summary.skipped) == ([], {PRIVATE: 1})


@pytest.mark.parametrize("location", ["ftp://shop.example/p", "javascript:1", "http://[x", "http://xn--/", "//:99999"])
def test_a_strange_location_costs_one_page(web, run_fetch, location):
    web.redirect("shop.example/p/1", location)
    summary, _ = run_fetch("https://shop.example/p/1", "https://shop.example/p/2")
    assert (summary.fetched, summary.failed + summary.skipped.total()) == (1, 1)


def test_a_name_that_is_not_found_is_a_failed_page(web, run_fetch):
    _, [page] = run_fetch("gone.example")
    assert page.url == "https://gone.example/"
    assert page.failure.endswith("the name gone.example was not found")


def test_a_rendered_page_cannot_reach_inside_either(web, run_fetch, chromium):
    web.names |= {"inside.example": ["10.0.0.5"]}
    web.redirect("shop.example/hop.js", "https://inside.example/hop.js")
    scripts = '<script src="https://inside.example/a.js"></script><script src="/hop.js"></script>'
    web.routes["shop.example/p/1"] = 200, {"Content-Type": "text/html"}, product_page(1, scripts)
    summary, _ = run_fetch("https://shop.example/p/1", render=True)
    assert (summary.rendered, web.reached) == (1, {PUBLIC})
    assert web.requests[-1].url.path == "/hop.js"
