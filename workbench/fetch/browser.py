"""Running a page's scripts in Chromium. The browser has no network: `Client` answers all that it asks for."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.fetch.client import BUSY_STATUSES, Client, GivenUp, parse_url
from workbench.fetch.network import Declined, Exchange, Failed, Unreachable, user_agent
from workbench.model import limits
from workbench.model.urls import host_of
from workbench.settings import Fetching

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Request, Route

MAX_REQUESTS = 60
_QUIET_SECONDS = 1.0
_SETTLE_SECONDS = 10.0
_SCRIPT_CACHE_BYTES = 32 * 1024 * 1024
_BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# Whatever slips past Playwright's routing, such as a preconnect or WebRTC, finds no address and no way out.
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_PASSED_HEADERS = ("content-type", "access-control-allow-origin", "access-control-allow-credentials")
_SERIALISE = "limit => '<!DOCTYPE html>' + document.documentElement.outerHTML.slice(0, limit)"


@contextmanager
def open_browser(settings: Fetching) -> Iterator["Browser"]:
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise WorkbenchError("rendering needs Playwright: in the workbench's clone, pip install '.[render]'") from None
    found = next(filter(None, map(shutil.which, _BROWSER_NAMES)), None)
    executable = (shutil.which(settings.chromium) or settings.chromium) if settings.chromium else found
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium has no sandbox
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=executable, args=_NO_NETWORK, chromium_sandbox=not is_root
            )
        except Error as error:
            advice = "Install it, or give its path as `chromium` under [fetch]"
            raise WorkbenchError(f"Chromium did not start ({error.message.splitlines()[0]}). {advice}") from None
        yield browser


class Renderer:
    """Serves one host's pages, on one thread, as Playwright requires."""

    def __init__(self, browser: "Browser", client: Client) -> None:
        self._browser, self._client = browser, client
        self._scripts: dict[str, Exchange | None] = {}  # a shop's pages share theirs, so each is asked for once

    def render(self, served: Exchange) -> bytes:
        from playwright.sync_api import Error

        settings = self._client.settings.fetch
        try:
            with self._browser.new_context(
                user_agent=user_agent(settings), service_workers="block", accept_downloads=False
            ) as context:
                context.set_default_timeout(settings.timeout_seconds * 1000)
                waiting: list[Route] = []
                context.route("**/*", lambda route: _admit(route, waiting))
                context.route("**/*", lambda route: _fulfil(route, served), times=1)  # the later rule goes first
                html = self._load(context.new_page(), served, waiting)
        except Error as error:
            raise Failed(f"it could not be rendered ({error.message.splitlines()[0][:200]})") from None
        if len(html) > limits.PAGE_BYTES:
            raise Failed(f"once rendered, it is over the limit of {limits.PAGE_BYTES:,} bytes")
        return html

    def _load(self, tab: "Page", served: Exchange, waiting: list["Route"]) -> bytes:
        tab.goto(str(served.url), wait_until="commit")
        # Only the browser's own time counts, not the pauses that politeness puts between requests.
        quiet, spent, requests = 0.0, 0.0, 0
        while spent < _SETTLE_SECONDS and (quiet < _QUIET_SECONDS or _is_loading(tab)):
            started = time.monotonic()
            tab.wait_for_timeout(50)
            quiet += time.monotonic() - started
            spent += time.monotonic() - started
            while waiting:
                quiet, route = 0, waiting.pop(0)
                requests += route.request.url not in self._scripts
                answer = self._resource(route.request, served) if requests <= MAX_REQUESTS else None
                # A redirect that is left over would be followed by the browser itself, past the rules.
                if answer and not 300 <= answer.status < 400:
                    _fulfil(route, answer)
                else:
                    route.abort()
        # Unlike `content`, this gives up on a page whose script never ends.
        return str(tab.wait_for_function(_SERIALISE, arg=limits.PAGE_BYTES).json_value()).encode(errors="replace")

    def _resource(self, request: "Request", page: Exchange) -> Exchange | None:
        url, is_script = request.url, request.resource_type == "script"
        if url in self._scripts:
            return self._scripts[url]
        answer = None
        try:
            answer = self._client.get_extra(parse_url(url), page.url)
            is_busy = answer.status in BUSY_STATUSES
        except (Declined, Failed) as error:
            is_busy = isinstance(error, GivenUp | Unreachable)
        if is_busy and host_of(url) == host_of(str(page.url)):
            # Rendered without it, the page would look like one that has lost its markup.
            raise Failed(f"it could not be rendered: the shop did not serve {url[:200]}")
        if is_script and sum(len(script.body) for script in self._scripts.values() if script) < _SCRIPT_CACHE_BYTES:
            self._scripts[url] = answer
        return answer


def _admit(route: "Route", waiting: list["Route"]) -> None:
    if route.request.is_navigation_request():
        route.fulfill(status=204)  # the browser stays on the page
    elif route.request.method == "GET" and route.request.resource_type in {"script", "xhr", "fetch"}:
        waiting.append(route)
    else:
        route.abort()


def _is_loading(tab: "Page") -> bool:
    return bool(tab.wait_for_function("document.readyState").json_value() != "complete")


def _fulfil(route: "Route", answer: Exchange) -> None:
    headers = {name: answer.headers[name] for name in _PASSED_HEADERS if name in answer.headers}
    route.fulfill(status=answer.status, headers=headers, body=answer.body)
