"""The only way out to the network. Every request, and every redirect it leads to, passes every rule here."""

import hashlib
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import httpx
from protego import Protego

from workbench.corpus.times import parse_time
from workbench.fetch import network
from workbench.fetch.network import NOT_HTTP, PRODUCT_TOKEN, Declined, Exchange, Failed, Guard, Network, Unreachable
from workbench.fetch.permissions import (
    Reservation,
    crawl_delay,
    parse_reservations,
    parse_robots,
    response_reserves,
    site_reserves,
)
from workbench.model.urls import host_of
from workbench.settings import Settings

_RESERVED = "text and data mining is reserved"
_TDM_UNKNOWN = "tdmrep.json could not be read, so mining may be reserved"
_TDM_PATH = "/.well-known/tdmrep.json"


_DISALLOWED = "disallowed by robots.txt"
NOT_COLLECTED = "the site has collect = false"
MAX_REDIRECTS = 10
_ROBOTS_BYTES = 1024 * 1024
_ROBOTS_LIFE = timedelta(hours=24)
_REDIRECT_STATUSES = {301, 302, 303, 307, 308}
_LOGIN_PATH = re.compile(r"/(password|log[-_]?[io]n|sign[-_]?in)(\.\w+)?/?$", re.IGNORECASE)

_Check = Callable[[httpx.URL], None]

_LONGEST_WAIT_SECONDS = 120
BUSY_STATUSES = {429, 502, 503, 504}
_LONGEST_STAY_AWAY_SECONDS = 7 * 24 * 3600
_FINAL_STATUSES = {402, 430}  # Shopify's answers for a frozen shop and for a visitor that it has rejected
_REFUSALS = {401, 403, 407, 429, 451}
_STRIKES = 6  # three refusals in a row, or six errors


@dataclass(frozen=True)
class Robots:
    rules: Protego
    url: httpx.URL  # after redirects
    read_at: datetime
    failure: str | None = None


@dataclass
class _Origin:
    """What one scheme, host and port has told us."""

    robots: Robots | None = None
    reserved: list[Reservation] | None = None
    robots_lock: threading.Lock = field(default_factory=threading.Lock)
    reserved_lock: threading.Lock = field(default_factory=threading.Lock)


class _Login(Failed):
    """We never go on to a login page."""


class GivenUp(Declined):
    """The host will not be asked again in this run."""


class _Pace:
    """One request at a time, each after a pause that grows while the host is busy."""

    def __init__(self, server: str, delay: float, folder: Path, stop: threading.Event) -> None:
        self._delay = delay
        self._stop = stop
        self._turn = threading.Lock()
        self._finished = -float("inf")
        self._strain = self._strikes = 0
        self._given_up: str | None = None
        # An empty file, whose time is when the host wants us back, carries Retry-After over to the next run.
        self._reminder = folder / f".wait-{hashlib.sha256(server.encode()).hexdigest()[:16]}"
        self._not_before = 0.0
        with suppress(FileNotFoundError):
            self._stay_away(self._reminder.stat().st_mtime - network.now().timestamp())

    def slow_to(self, delay: float) -> None:
        self._delay = max(self._delay, min(delay, _LONGEST_WAIT_SECONDS))
        if delay > _LONGEST_WAIT_SECONDS:
            self._given_up = f"the crawl delay is over {_LONGEST_WAIT_SECONDS} seconds"

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._turn:
            if self._given_up:
                raise GivenUp(self._given_up)
            backoff = min(max(self._delay, 0.05) * 2**self._strain, _LONGEST_WAIT_SECONDS) if self._strain else 0
            ready = max(self._finished + max(self._delay, backoff), self._not_before)
            if self._stop.wait(max(ready - time.monotonic(), 0)):
                raise CancelledError
            try:
                yield
            finally:
                self._finished = time.monotonic()

    def note(self, exchange: Exchange | None) -> None:
        """Learn from an answer, or from the lack of one."""
        is_busy = exchange is None or exchange.status in BUSY_STATUSES
        self._strain = min(self._strain + 1, 4) if is_busy else max(self._strain - 1, 0)
        if exchange and exchange.status >= 300 and (seconds := _retry_after(exchange)):
            self._reminder.parent.mkdir(parents=True, exist_ok=True)
            self._reminder.touch()
            os.utime(self._reminder, (network.now().timestamp() + seconds,) * 2)
            self._stay_away(seconds)
        if exchange and exchange.status in _FINAL_STATUSES:
            self._given_up = f"the host refused us (HTTP {exchange.status})"

    def judge(self, status: int | None) -> None:
        """Count how a page or sitemap ended, after any retry, and give up on a host that keeps refusing."""
        if status in _REFUSALS:
            self._strikes += 2
        else:
            self._strikes = self._strikes + 1 if status is None or status >= 500 else 0
        if self._strikes >= _STRIKES:
            self._given_up = f"the host refused us (HTTP {status})" if status else "the host stopped answering"

    def _stay_away(self, seconds: float) -> None:
        self._not_before = time.monotonic() + seconds
        if seconds > _LONGEST_WAIT_SECONDS:
            self._given_up = "the host asked us to come back later (Retry-After)"
        elif seconds <= 0:
            self._reminder.unlink(missing_ok=True)


class Client:
    """Shared by all threads of a run, so that a host is paced as one whichever site leads to it."""

    def __init__(self, settings: Settings, folder: Path, connector: Network) -> None:
        self.settings = settings
        self.stop = threading.Event()
        self._folder, self._network, self._guard = folder, connector, Guard(bool(settings.fetch.proxy))
        self._paces: dict[str, _Pace] = {}
        self._origins: dict[httpx.URL, _Origin] = {}

    def get(
        self,
        url: httpx.URL,
        referrer: httpx.URL | None,
        limit: int | None = None,
        targets: list[httpx.URL] | None = None,
    ) -> list[Exchange]:
        """A page or sitemap: any redirects, then the answer. Refusals count towards giving up on the host.

        Each redirect's target is added to `targets`, so that a failure too can say where it was.
        """
        try:
            exchanges = self._follow(url, referrer, self._check_rules, limit=limit, targets=targets)
        except Unreachable:
            self._pace(url).judge(None)
            raise
        for server in {server_of(url), server_of(exchanges[-1].url)}:
            self._paces[server].judge(exchanges[-1].status)
        return _unreserved(exchanges)

    def get_extra(self, url: httpx.URL, page: httpx.URL) -> Exchange:
        """Something that goes with a page. The rules are the same, but it is asked for only once."""
        return _unreserved(self._follow(url, page, self._check_rules, may_retry=False))[-1]

    def robots(self, url: httpx.URL) -> Robots:
        """The rules for a URL that the user named or that has passed the guard."""
        origin = self._origin(url)
        with origin.robots_lock:
            if not origin.robots or network.now() - origin.robots.read_at > _ROBOTS_LIFE:
                origin.robots = self._read_robots(url.join("/robots.txt"))
                self._pace(url).slow_to(crawl_delay(origin.robots.rules))
        if origin.robots.failure:
            raise Failed(f"robots.txt could not be read, so nothing may be fetched: {origin.robots.failure}")
        return origin.robots

    def _follow(
        self,
        url: httpx.URL,
        referrer: httpx.URL | None,
        check: _Check,
        limit: int | None = None,
        may_retry: bool = True,
        targets: list[httpx.URL] | None = None,
    ) -> list[Exchange]:
        exchanges = []
        for _ in range(MAX_REDIRECTS + 1):
            if not self.settings.site(_host(url)).collect:
                raise Declined(NOT_COLLECTED)
            addresses = self._guard.addresses(url, referrer)
            check(url)
            exchanges.append(answer := self._ask(url, addresses, limit, may_retry))
            if answer.status not in _REDIRECT_STATUSES or "location" not in answer.headers:
                return exchanges
            url, referrer = parse_url(answer.headers["location"], url), url
            if targets is not None:
                targets.append(url)
            if _LOGIN_PATH.search(url.path):
                raise _Login("it redirects to a login page")
        raise Failed(f"more than {MAX_REDIRECTS} redirects")

    def _ask(self, url: httpx.URL, addresses: list[str], limit: int | None, may_retry: bool) -> Exchange:
        pace, answer = self._pace(url), None
        try:
            with pace.turn():
                try:
                    answer = self._network.get(url, addresses, limit)
                finally:
                    pace.note(answer)
        except Unreachable:
            if not may_retry:
                raise
        if answer and not (may_retry and answer.status in BUSY_STATUSES):
            return answer
        try:
            return self._ask(url, addresses, limit, may_retry=False)
        except GivenUp:
            if answer:
                return answer
            raise

    def _check_robots(self, url: httpx.URL) -> None:
        if not self.robots(url).rules.can_fetch(str(url), PRODUCT_TOKEN):
            raise Declined(_DISALLOWED)

    def _check_rules(self, url: httpx.URL) -> None:
        self._check_robots(url)
        origin = self._origin(url)
        with origin.reserved_lock:
            if origin.reserved is None:
                origin.reserved = self._read_reservations(url.join(_TDM_PATH))
        if site_reserves(origin.reserved, str(url)):
            raise Declined(_RESERVED)

    def _read_robots(self, url: httpx.URL) -> Robots:
        no_rules = Protego.parse("")
        try:
            answer = self._follow(url, None, check=lambda _: None)[-1]
        except _Login:
            return Robots(no_rules, url, network.now())  # as for a 401
        except GivenUp:
            raise
        except (Failed, Declined) as error:
            return Robots(no_rules, url, network.now(), str(error))
        if _is_unavailable(answer):
            return Robots(no_rules, url, answer.at, f"HTTP {answer.status}")
        text = answer.body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace") if answer.is_success else ""
        return Robots(parse_robots(text), answer.url, answer.at)

    def _read_reservations(self, url: httpx.URL) -> list[Reservation]:
        """While the server cannot answer, a reservation is unknown: the page fails, and the next one asks again."""

        def check(step: httpx.URL) -> None:
            # The file is meant for crawlers, so robots.txt cannot hide it. A redirect to some page is another matter.
            if not step.path.endswith(".json"):
                self._check_robots(step)

        try:
            answer = self._follow(url, None, check, _ROBOTS_BYTES)[-1]
        except Unreachable as error:
            raise Unreachable(f"{_TDM_UNKNOWN}: {error}") from None
        except (Declined, Failed):
            return []
        if _is_unavailable(answer):
            self._pace(url).judge(answer.status)
            raise Failed(f"{_TDM_UNKNOWN}: HTTP {answer.status}")
        return parse_reservations(answer.body) if answer.is_success else []

    def _pace(self, url: httpx.URL) -> _Pace:
        server = server_of(url)
        if server not in self._paces:
            self._paces.setdefault(server, _Pace(server, self.settings.fetch.delay_seconds, self._folder, self.stop))
        return self._paces[server]

    def _origin(self, url: httpx.URL) -> _Origin:
        return self._origins.setdefault(url.join("/"), _Origin())


def parse_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """Without a fragment, and without credentials, which are neither sent nor stored."""
    try:
        url = base.join(text.strip()) if base else httpx.URL(text.strip())
        return url.copy_with(userinfo=b"", fragment=None, raw_path=url.raw_path)
    except (httpx.InvalidURL, ValueError):
        raise Declined(NOT_HTTP) from None


def _host(url: httpx.URL) -> str:
    try:
        return host_of(f"//[{url.host}]" if ":" in url.host else f"//{url.host}")  # which refuses a malformed `xn--`
    except ValueError:
        raise Declined(NOT_HTTP) from None


def _is_unavailable(answer: Exchange) -> bool:
    return answer.status >= 500 or answer.status == 429


def _unreserved(exchanges: list[Exchange]) -> list[Exchange]:
    if exchanges[-1].is_success and response_reserves(exchanges[-1]):
        raise Declined(_RESERVED)
    return exchanges


def server_of(url: httpx.URL) -> str:
    """
    >>> server_of(httpx.URL("https://www.shop.example/p/1")), server_of(httpx.URL("http://localhost:8000"))
    ('shop.example', 'localhost:8000')
    """
    return host_of(str(url)) + (f":{url.port}" if url.port else "")


def _retry_after(exchange: Exchange) -> float:
    text = exchange.headers.get("retry-after", "").strip()
    with suppress(ValueError):
        if text.replace(".", "", 1).isdecimal():
            return min(float(text), _LONGEST_STAY_AWAY_SECONDS)
        # The server's own clock counts where it gives one, since ours may differ.
        since: datetime = parse_time(exchange.headers.get("date") or exchange.at)
        return min(max((parse_time(text) - since).total_seconds(), 0), _LONGEST_STAY_AWAY_SECONDS)
    return 0
