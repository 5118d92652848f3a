"""One HTTP request, capped in size and time, to an address that was checked, or through the proxy of the settings.

Links come from strangers, so they must not lead into our network. No message repeats the proxy's address, which may
hold a password."""

import os
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any
from urllib.parse import quote

import httpx

from workbench.corpus.streams import READ_ERRORS, decoded, explained, read_limited
from workbench.errors import SettingsError
from workbench.model import limits
from workbench.model.folders import SETTINGS_FILE
from workbench.model.page import Page
from workbench.model.urls import host_of
from workbench.settings import Fetching, with_variables
from workbench.version import VERSION

PRODUCT_TOKEN = "markup-workbench"
_ADDRESSES_TRIED = 3
_PROXY_LOGIN = "the proxy wants another user name or password (HTTP 407)"


PRIVATE_ADDRESS = "leads to a private or local address"
NOT_HTTP = "not an http or https URL"

Address = IPv4Address | IPv6Address

_CARRY_IPV4 = [ip_network(prefix) for prefix in ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")]
_METADATA_SERVICES = {ip_address(text) for text in ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254")}

_PROXY_VARIABLES = ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy")


class Declined(Exception):
    """A rule says not to fetch or keep this. The message is a fixed phrase, so that it can be counted."""


class Failed(Exception):
    """There is no usable answer."""


class Unreachable(Failed):
    """The network failed, which may not last."""


@dataclass(frozen=True)
class Exchange:
    url: httpx.URL
    at: datetime
    address: str | None  # unknown behind a proxy
    request_headers: httpx.Headers
    status: int
    headers: httpx.Headers
    sent: bytes  # the body in its content encoding
    body: bytes

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def with_body(self, body: bytes) -> "Exchange":
        kept = [pair for pair in self.headers.raw if pair[0].lower() not in (b"content-encoding", b"content-length")]
        return replace(self, headers=httpx.Headers(kept), sent=body, body=body)

    def page(self, asked: str | None = None) -> Page:
        url, content_type = str(self.url), self.headers.get("content-type")
        return Page(self.body, self.at, asked or url, self.status, content_type, origin=url, final_url=url)


@dataclass
class Visit:
    """All that came of one listed URL."""

    url: str
    at: datetime
    redirects: list[Exchange] = field(default_factory=list)
    targets: list[httpx.URL] = field(default_factory=list)  # of the redirects, whether or not they answered
    response: Exchange | None = None
    product_json: list[Exchange] = field(default_factory=list)
    rendered: bytes | None = None
    skipped: str | None = None
    failure: str | None = None  # beside a response, it is the rendering that failed

    @property
    def final_url(self) -> str:
        return str(self.response.url if self.response else self.targets[-1] if self.targets else self.url)

    @property
    def has_failed(self) -> bool:
        return bool(self.failure) or bool(self.response and self.response.status >= 400)


class Network:
    def __init__(self, settings: Fetching) -> None:
        self._seconds = settings.timeout_seconds
        self._has_proxy = bool(settings.proxy)
        self._way = " through the proxy" if settings.proxy else ""
        self._transport = open_transport(_chosen_proxy(settings))
        self._headers = {
            "User-Agent": user_agent(settings),
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip, br",
            "Connection": "close",
        }

    def close(self) -> None:
        self._transport.close()

    def get(self, url: httpx.URL, addresses: Sequence[str], limit: int | None = None) -> Exchange:
        limit = limit or limits.PAGE_BYTES
        try:
            return self._get_by_proxy(url, limit) if self._has_proxy else self._get_directly(url, addresses, limit)
        except httpx.TimeoutException:
            raise Unreachable(f"no full answer within {self._seconds:g} seconds{self._way}") from None
        except httpx.ProxyError as error:
            status = str(error)[:3]  # the rest is the proxy's own text
            raise Unreachable(_PROXY_LOGIN if status == "407" else f"the proxy answered HTTP {status}") from None
        except httpx.TransportError as error:
            cause = str(error)[:200] or type(error).__name__
            raise Unreachable(f"the connection{self._way} failed ({cause})") from None
        except READ_ERRORS as error:
            raise Failed(f"the body is {explained(error)}") from None

    def _get_directly(self, url: httpx.URL, addresses: Sequence[str], limit: int) -> Exchange:
        # One of each family comes first, for a machine that reaches only one.
        families = {":" in address: address for address in reversed(addresses)}
        *others, last = sorted(addresses, key=lambda address: address not in families.values())[:_ADDRESSES_TRIED]
        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return self._get(url, address, limit)
        return self._get(url, last, limit)

    def _get_by_proxy(self, url: httpx.URL, limit: int) -> Exchange:
        """By name, since that is what proxies admit sites by."""
        answer = self._get(url, None, limit)
        if answer.status == 407:
            raise Unreachable(_PROXY_LOGIN)
        # Without TLS an error page may be the proxy's own, and those can quote the request with its password.
        return answer.with_body(b"") if url.scheme == "http" and answer.status >= 400 else answer

    def _get(self, url: httpx.URL, address: str | None, limit: int) -> Exchange:
        with _deadline(self._seconds) as trace:
            request = httpx.Request(
                "GET",
                url.copy_with(host=address) if address else url,
                headers={"Host": url.netloc.decode(), **self._headers},
                extensions={
                    "sni_hostname": address and url.raw_host.decode(),  # the certificate is checked against the name
                    "timeout": httpx.Timeout(self._seconds).as_dict(),
                    "trace": trace,
                },
            )
            response = self._transport.handle_request(request)
            try:
                assert isinstance(response.stream, httpx.SyncByteStream)
                sent = read_limited(iter(response.stream), limit)
            finally:
                response.close()
        body = decoded(sent, response.headers.get("content-encoding"), limit)
        return Exchange(url, now(), address, request.headers, response.status_code, response.headers, sent, body)


class Guard:
    """Looks each name up once, and requests go to the address it returns. So a name cannot change sides mid-run."""

    def __init__(self, has_proxy: bool) -> None:
        self._has_proxy = has_proxy
        self._known: dict[str, list[Address] | None] = {}  # None for a name that only the proxy may know

    def addresses(self, url: httpx.URL, referrer: httpx.URL | None) -> list[str]:
        """Where to connect. Only the user, who is no referrer, or a local host can name a local host."""
        if url.scheme not in {"http", "https"} or not url.raw_host or not 0 <= (url.port or 0) < 2**16:
            raise Declined(NOT_HTTP)
        found = self._lookup(url)
        is_from_public = referrer is not None and not self._is_local(referrer)
        if found is None:
            if is_from_public and host_of(str(url)) != host_of(str(referrer)):
                raise Failed(f"the name {url.host} was not found, so its address cannot be checked for the proxy")
            return []
        if not found or (is_from_public and not _is_public(found[0])):
            raise Declined(PRIVATE_ADDRESS)
        return [str(address) for address in found]

    def _is_local(self, url: httpx.URL) -> bool:
        found = self._lookup(url)
        return found is not None and not any(map(_is_public, found))

    def _lookup(self, url: httpx.URL) -> list[Address] | None:
        name = url.raw_host.decode()
        if name not in self._known:
            chosen = None
            try:
                found = [ip_address(text) for text in dict.fromkeys(resolve(name))]
            except (OSError, ValueError):
                if not self._has_proxy:
                    raise Unreachable(f"the name {name} was not found") from None
            else:
                usable = [address for address in found if not _is_never_a_shop(address)]
                chosen = [address for address in usable if _is_public(address)] or usable
                if self._has_proxy and chosen != found:  # the proxy might take one of the others
                    chosen = []
            self._known.setdefault(name, chosen)  # of two threads, the first decides
        return self._known[name]


def now() -> datetime:
    return datetime.now(UTC)


def user_agent(settings: Fetching) -> str:
    """
    >>> user_agent(Fetching(contact="https://example.org/bot")).split(" ", 1)[1]
    '(+https://example.org/bot)'
    """
    contact = f" (+{quote(settings.contact, safe=':/@?=&%+# ')})" if settings.contact else ""
    return f"{PRODUCT_TOKEN}/{VERSION}{contact}"


def open_transport(proxy: httpx.Proxy | None) -> httpx.BaseTransport:
    # A bare transport has no cookies, credentials, proxies or redirects of its own. Connections are not kept, since
    # they are pooled by address, and one that was verified for one name must not serve another.
    return httpx.HTTPTransport(proxy=proxy, limits=httpx.Limits(max_keepalive_connections=0))


def resolve(name: str) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


@contextmanager
def _deadline(seconds: float) -> Iterator[Callable[[str, Any], None]]:
    """httpx times each read, so a server that drips bytes could hold a request for ever. This cuts the connection."""
    connections: list[socket.socket] = []
    expired = threading.Event()

    def cut() -> None:
        expired.set()
        for connection in connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    with ExitStack() as stack:

        def trace(event: str, details: Any) -> None:
            if event == "connection.connect_tcp.complete":
                connections.append(stack.enter_context(details["return_value"].get_extra_info("socket").dup()))
                if expired.is_set():
                    cut()

        timer = threading.Timer(seconds, cut)
        timer.start()
        try:
            yield trace
        except httpx.TransportError:
            if not expired.is_set():
                raise
        finally:
            timer.cancel()
    if expired.is_set():
        raise httpx.ReadTimeout("")


def _destination(address: Address) -> Address:
    if isinstance(address, IPv4Address):
        return address
    if any(address in prefix for prefix in _CARRY_IPV4):
        return IPv4Address(address.packed[-4:])
    return address.sixtofour or address


def _is_never_a_shop(address: Address) -> bool:
    address = _destination(address)
    return address.is_link_local or address.is_multicast or address.is_unspecified or address in _METADATA_SERVICES


def _is_public(address: Address) -> bool:
    address = _destination(address)
    return address.is_global and not address.is_reserved and not getattr(address, "is_site_local", False)


def _chosen_proxy(settings: Fetching) -> httpx.Proxy | None:
    if not settings.proxy:
        return None
    text = with_variables(settings.proxy, "fetch.proxy")
    with suppress(httpx.InvalidURL, ValueError):
        url = httpx.URL(text if "://" in text else f"http://{text}")
        # What follows the host is the rest of a password that was not escaped.
        if url.scheme in {"http", "https"} and url.host and url.raw_path == b"/" and not url.fragment:
            return httpx.Proxy(url)
    raise SettingsError(
        'fetch.proxy is not an HTTP or HTTPS proxy\'s address, such as "http://user:${PASSWORD}@proxy.example:3128"'
    )


def proxy_hint(settings: Fetching) -> str:
    """What to add to a failure where the environment has a proxy and the settings have none."""
    name = next(filter(os.environ.get, _PROXY_VARIABLES), None)
    if settings.proxy or not name:
        return ""
    return f'{name} is set, but is not used unless {SETTINGS_FILE} has proxy = "${{{name}}}" under [fetch]'
