"""One HTTP request, to an address that was checked, capped in size and time."""

import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from urllib.parse import quote

import httpx

from workbench import limits
from workbench.corpus.fetching import outcomes
from workbench.corpus.fetching.outcomes import Exchange, Failed, Unreachable
from workbench.corpus.streams import READ_ERRORS, decoded, explained, read_limited
from workbench.settings import Fetching
from workbench.version import VERSION

PRODUCT_TOKEN = "markup-workbench"
_ADDRESSES_TRIED = 3


def user_agent(settings: Fetching) -> str:
    """
    >>> user_agent(Fetching(contact="https://example.org/bot")).split(" ", 1)[1]
    '(+https://example.org/bot)'
    """
    contact = f" (+{quote(settings.contact, safe=':/@?=&%+# ')})" if settings.contact else ""
    return f"{PRODUCT_TOKEN}/{VERSION}{contact}"


def open_transport() -> httpx.BaseTransport:
    # A bare transport has no cookies, credentials, proxies or redirects of its own. Connections are not kept, since
    # they are pooled by address, and one that was verified for one name must not serve another.
    return httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))


class Network:
    def __init__(self, settings: Fetching, transport: httpx.BaseTransport) -> None:
        self._seconds = settings.timeout_seconds
        self._transport = transport
        self._headers = {
            "User-Agent": user_agent(settings),
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip, br",
            "Connection": "close",
        }

    def get(self, url: httpx.URL, addresses: Sequence[str], limit: int | None = None) -> Exchange:
        # One of each family comes first, for a machine that reaches only one.
        families = {":" in address: address for address in reversed(addresses)}
        *others, last = sorted(addresses, key=lambda address: address not in families.values())[:_ADDRESSES_TRIED]
        try:
            for address in others:
                with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                    return self._get(url, address, limit or limits.PAGE_BYTES)
            return self._get(url, last, limit or limits.PAGE_BYTES)
        except httpx.TimeoutException:
            raise Unreachable(f"no full answer within {self._seconds:g} seconds") from None
        except httpx.TransportError as error:
            raise Unreachable(f"the connection failed ({str(error)[:200] or type(error).__name__})") from None
        except READ_ERRORS as error:
            raise Failed(f"the body is {explained(error)}") from None

    def _get(self, url: httpx.URL, address: str, limit: int) -> Exchange:
        with _deadline(self._seconds) as trace:
            request = httpx.Request(
                "GET",
                url.copy_with(host=address),
                headers={"Host": url.netloc.decode(), **self._headers},
                extensions={
                    "sni_hostname": url.raw_host.decode(),  # the certificate is checked against the name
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
        return Exchange(
            url, outcomes.now(), address, request.headers, response.status_code, response.headers, sent, body
        )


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
