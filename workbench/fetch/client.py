"""The only way out to the network. Every request, and every redirect it leads to, passes every rule here."""

import json
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import httpx
import turbohtml
from protego import Protego
from w3lib.encoding import html_to_unicode

from workbench.fetch import network
from workbench.fetch.network import NOT_HTTP, PRODUCT_TOKEN, Declined, Exchange, Failed, Guard, Network, Unreachable
from workbench.fetch.pace import BUSY_STATUSES, GivenUp, Pace, server_of
from workbench.fetch.robots import parse_robots
from workbench.model import limits
from workbench.model.urls import host_of
from workbench.settings import Settings

_RESERVED = "text and data mining is reserved"
_TDM_UNKNOWN = "tdmrep.json could not be read, so mining may be reserved"
_TDM_PATH = "/.well-known/tdmrep.json"
_TDM_NAME = "tdm-reservation"
_TDM_VALUES = {"1": True, "0": False}

_Reservation = tuple[Protego, bool]


_DISALLOWED = "disallowed by robots.txt"
NOT_COLLECTED = "the site has collect = false"
MAX_REDIRECTS = 10
_ROBOTS_BYTES = 1024 * 1024
_ROBOTS_LIFE = timedelta(hours=24)
_REDIRECT_STATUSES = {301, 302, 303, 307, 308}
_LOGIN_PATH = re.compile(r"/(password|log[-_]?[io]n|sign[-_]?in)(\.\w+)?/?$", re.IGNORECASE)

_Check = Callable[[httpx.URL], None]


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
    reserved: list[_Reservation] | None = None
    robots_lock: threading.Lock = field(default_factory=threading.Lock)
    reserved_lock: threading.Lock = field(default_factory=threading.Lock)


class _Login(Failed):
    """We never go on to a login page."""


class Client:
    """Shared by all threads of a run, so that a host is paced as one whichever site leads to it."""

    def __init__(self, settings: Settings, folder: Path, connector: Network, guard: Guard) -> None:
        self.settings = settings
        self.stop = threading.Event()
        self._folder, self._network, self._guard = folder, connector, guard
        self._paces: dict[str, Pace] = {}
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
                self._pace(url).slow_to(_crawl_delay(origin.robots.rules))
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
        if _site_reserves(origin.reserved, str(url)):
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

    def _read_reservations(self, url: httpx.URL) -> list[_Reservation]:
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
        return _reservations(answer.body) if answer.is_success else []

    def _pace(self, url: httpx.URL) -> Pace:
        server = server_of(url)
        if server not in self._paces:
            self._paces.setdefault(server, Pace(server, self.settings.fetch.delay_seconds, self._folder, self.stop))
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


def _reservations(body: bytes) -> list[_Reservation]:
    """By the W3C's TDM Reservation Protocol, with which a site reserves its text-and-data-mining rights."""
    try:
        entries = json.loads(body)
    except (ValueError, RecursionError):
        return []
    return [
        # A location is a robots.txt pattern.
        (
            Protego.parse(f"User-agent: *\nDisallow: {entry['location']}"),
            _TDM_VALUES.get(str(entry.get(_TDM_NAME)), False),
        )
        for entry in (entries if isinstance(entries, list) else [entries])
        if isinstance(entry, dict) and isinstance(entry.get("location"), str)
    ]


def _site_reserves(rules: Sequence[_Reservation], url: str) -> bool:
    """
    >>> stated = b'[{"location": "/free/*", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]'
    >>> rules = _reservations(stated)
    >>> _site_reserves(rules, "https://shop.example/free/1"), _site_reserves(rules, "https://shop.example/p/1")
    (False, True)
    """
    return next((reserved for location, reserved in rules if not location.can_fetch(url, "*")), False)


def _response_reserves(exchange: Exchange) -> bool:
    """The page's `<meta>` overrides the header."""
    stated = exchange.headers.get_list(_TDM_NAME, split_commas=True)
    if _TDM_NAME.encode() in exchange.body.lower() and exchange.body.count(b"<") <= limits.TAGS:
        tree = turbohtml.parse(html_to_unicode(exchange.headers.get("content-type"), exchange.body)[1])
        stated += [str(meta.attrs.get("content")) for meta in tree.select(f'meta[name="{_TDM_NAME}" i]')]
    return next((_TDM_VALUES[value.strip()] for value in reversed(stated) if value.strip() in _TDM_VALUES), False)


def _host(url: httpx.URL) -> str:
    try:
        return host_of(f"//[{url.host}]" if ":" in url.host else f"//{url.host}")  # which refuses a malformed `xn--`
    except ValueError:
        raise Declined(NOT_HTTP) from None


def _is_unavailable(answer: Exchange) -> bool:
    return answer.status >= 500 or answer.status == 429


def _unreserved(exchanges: list[Exchange]) -> list[Exchange]:
    if exchanges[-1].is_success and _response_reserves(exchanges[-1]):
        raise Declined(_RESERVED)
    return exchanges


def _crawl_delay(rules: Protego) -> float:
    rate = rules.request_rate(PRODUCT_TOKEN)
    return max(rules.crawl_delay(PRODUCT_TOKEN) or 0, rate.seconds / rate.requests if rate and rate.requests else 0)
