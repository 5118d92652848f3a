"""Through a proxy on loopback, which passes every name on to the test's own shop and to nothing else."""

import base64
import gzip
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlsplit

import pytest

from tests.corpus.samples import product_page
from tests.fetch.shops import Answer, Shop, redirect
from tests.fetch.test_address_guard import PRIVATE, PUBLIC
from workbench.errors import SettingsError
from workbench.fetch import network, sample_pages
from workbench.settings import Settings

PASSWORD = "hunter2/@#"
LOGIN = base64.b64encode(f"kim:{PASSWORD}".encode()).decode()
PAGE = product_page(1)


class Proxy(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.asked.append(self.path)
        if self.headers["Proxy-Authorization"] != f"Basic {LOGIN}":
            return self.send_error(407, str(self.headers["Proxy-Authorization"]))
        if "blocked" in self.path:
            return self.send_error(403, explain=str(self.headers))
        with socket.create_connection(self.server.shop.server.server_address) as shop:
            if self.command == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=relay, args=(self.connection, shop), daemon=True).start()
            else:
                url = urlsplit(self.path)
                shop.sendall(f"GET {url.path} HTTP/1.1\r\nHost: {url.netloc}\r\nConnection: close\r\n\r\n".encode())
            return relay(shop, self.connection)

    do_GET = do_CONNECT

    def log_message(self, *_):
        pass


def relay(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)


@pytest.fixture
def names(monkeypatch):
    """What this machine can look up. Nothing connects to these addresses."""
    known = {"shop.example": [PUBLIC], "inside.example": ["10.0.0.5"], "both.example": [PUBLIC, "10.0.0.5"]}
    monkeypatch.setattr(network, "resolve", lambda name: known.get(name, [name]))
    connect = socket.create_connection

    def on_loopback(address, *more, **options):
        assert address[0].startswith("127."), "a request went past the proxy"
        return connect(address, *more, **options)

    monkeypatch.setattr(socket, "create_connection", on_loopback)


@pytest.fixture
def proxy(shop, names, monkeypatch):
    monkeypatch.setenv("PROXY_PASSWORD", PASSWORD)
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.shop, server.asked = shop, []
        server.setting = {"proxy": f"http://kim:${{PROXY_PASSWORD}}@127.0.0.1:{server.server_port}"}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def all_that_is_kept(summary):
    return str(summary) + gzip.decompress(summary.archives[0].read_bytes()).decode()


@pytest.mark.parametrize("host", ["shop.example", "known-to-the-proxy.example"])
def test_robots_and_pacing_hold(shop, proxy, run_fetch, host):
    shop.routes = {"/robots.txt": "User-agent: *\nDisallow: /2\nCrawl-delay: 0.1", "/1": PAGE, "/2": PAGE}
    summary, items = run_fetch(f"http://{host}/1", f"http://{host}/2", pace=proxy.setting)
    assert proxy.asked == [f"http://{host}{path}" for path in ("/robots.txt", "/.well-known/tdmrep.json", "/1")]
    assert (items[0].body.decode(), summary.skipped) == (PAGE, {"disallowed by robots.txt": 1})
    assert min(shop.gaps) >= 0.1


@pytest.mark.parametrize("host", ["shop.example", "known-to-the-proxy.example"])
def test_a_public_host_cannot_send_the_proxy_inside(shop, proxy, run_fetch, host):
    places = ["inside.example", "both.example", "10.0.0.5", "unchecked.example", f"www.{host}"]
    shop.routes = {f"/{n}": redirect(f"http://{place}/mug") for n, place in enumerate(places)} | {"/mug": PAGE}
    summary, _ = run_fetch(*(f"http://{host}/{n}" for n in range(len(places))), pace=proxy.setting)
    assert {urlsplit(url).netloc for url in proxy.asked} == {host, f"www.{host}"}
    assert (summary.fetched, summary.failed, summary.skipped) == (1, 1, {PRIVATE: 3})
    assert "unchecked.example was not found, so its address cannot be checked" in str(summary)


def test_a_rendered_page_loads_through_it_under_the_same_rules(shop, proxy, run_fetch, chromium):
    scripts = "".join(f'<script src="{url}"></script>' for url in ("/a.js", "/no.js", "http://inside.example/b.js"))
    shop.routes = {"/robots.txt": "User-agent: *\nDisallow: /no", "/1": product_page(1, scripts)}
    shop.routes["/a.js"] = Answer("document.title = 'Ren' + 'dered'", headers={"Content-Type": "text/javascript"})
    _, items = run_fetch("http://shop.example/1", render=True, pace=proxy.setting)
    assert proxy.asked[2:] == ["http://shop.example/1", "http://shop.example/a.js"]
    assert b"<title>Rendered" in items[-1].body


def test_https_is_tunnelled_and_its_certificate_checked(secure_shop, proxy, run_fetch):
    secure_shop.routes["/1"] = PAGE
    summary, _ = run_fetch("https://a.test/1", "https://b.test/1", pace=proxy.setting)
    [(host, cause)] = summary.failures
    assert (summary.fetched, host, set(proxy.asked)) == (1, "b.test", {"a.test:443", "b.test:443"})
    assert "certificate verify failed" in cause
    assert not [request for request in secure_shop.log if "Proxy-Authorization" in request.headers]


@pytest.mark.parametrize(("scheme", "cause"), [("http", "HTTP 403"), ("https", "the proxy answered HTTP 403")])
def test_the_password_is_not_kept_even_where_the_proxy_quotes_it(proxy, run_fetch, scheme, cause):
    setting = {"proxy": f"kim:{quote(PASSWORD, safe='')}@127.0.0.1:{proxy.server_port}"}
    summary, _ = run_fetch(f"{scheme}://blocked.example/1", pace=setting)
    assert cause in str(summary)
    kept = all_that_is_kept(summary) + repr(Settings(fetch=setting))
    assert "hunter2" not in kept and LOGIN not in kept


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_wrong_password_is_named_as_the_proxys_refusal(shop, proxy, run_fetch, monkeypatch, scheme):
    monkeypatch.setenv("PROXY_PASSWORD", "wrong")
    summary, _ = run_fetch(f"{scheme}://shop.example/1", pace=proxy.setting)
    assert ("the proxy wants another user name or password" in str(summary), shop.log) == (True, [])
    assert "Basic" not in all_that_is_kept(summary)


def test_nothing_goes_past_a_proxy_that_is_down(shop, run_fetch):
    closed = Shop("127.0.0.1")
    closed.close()
    summary, _ = run_fetch(*shop.stock(1), pace={"proxy": closed.url})
    assert ("the connection through the proxy failed" in str(summary), shop.log) == (True, [])


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("socks5://kim:hunter2@proxy.example", "not an HTTP or HTTPS proxy's address"),
        ("http://kim:hunter2#1@proxy.example", "not an HTTP or HTTPS proxy's address"),
        ("http://kim:12/hunter2@proxy.example", "not an HTTP or HTTPS proxy's address"),
        (["http://kim:hunter2@proxy.example"], "fetch.proxy: Input should be a valid string"),
        ("$UNSET_PROXY", "the environment variable UNSET_PROXY"),
    ],
)
def test_a_bad_setting_is_refused_and_not_repeated(shop, run_fetch, address, message):
    with pytest.raises(SettingsError, match=message) as refusal:
        run_fetch(*shop.stock(1), pace={"proxy": address})
    assert ("hunter2" in str(refusal.value), shop.log) == (False, [])


def test_a_failure_points_to_a_proxy_variable_that_is_not_used(shop, proxy, run_fetch, monkeypatch, tmp_path):
    monkeypatch.setenv("HTTPS_PROXY", f"http://kim:hunter2@127.0.0.1:{proxy.server_port}")
    hint = 'proxy = "${HTTPS_PROXY}" under [fetch]'
    failed, _ = run_fetch("https://gone.example/1")
    assert hint in str(failed) and "hunter2" not in str(failed)
    assert hint in sample_pages(["https://gone.example/1"], Settings(), tmp_path).pages[0].failure
    missing, _ = run_fetch(*shop.stock(1), f"{shop.url}/missing")
    assert (missing.failed, hint in str(missing), proxy.asked) == (1, False, [])
