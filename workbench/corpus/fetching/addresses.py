"""Which network addresses a request may reach. Links come from strangers, so they must not lead into our network."""

import socket
import threading
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from workbench.corpus.fetching.outcomes import Declined, Unreachable

PRIVATE_ADDRESS = "leads to a private or local address"
NOT_HTTP = "not an http or https URL"

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Sequence[str]]

_CARRY_IPV4 = [ip_network(prefix) for prefix in ("::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")]
_METADATA_SERVICES = {ip_address(text) for text in ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254")}


def resolve(name: str) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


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


class Guard:
    """Looks each name up once, and requests go to the address it returns. So a name cannot change sides mid-run."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._known: dict[str, list[Address]] = {}
        self._lock = threading.Lock()

    def addresses(self, url: httpx.URL, referrer: httpx.URL | None) -> list[str]:
        """Where to connect. Only the user, who is no referrer, or a local host can name a local host."""
        if url.scheme not in {"http", "https"} or not url.raw_host or not 0 <= (url.port or 0) < 2**16:
            raise Declined(NOT_HTTP)
        found = self._lookup(url)
        is_from_public = referrer is not None and any(map(_is_public, self._lookup(referrer)))
        if not found or (is_from_public and not _is_public(found[0])):
            raise Declined(PRIVATE_ADDRESS)
        return [str(address) for address in found]

    def _lookup(self, url: httpx.URL) -> list[Address]:
        name = url.raw_host.decode()
        if name not in self._known:
            try:
                found = [ip_address(text) for text in dict.fromkeys(self._resolver(name))]
            except (OSError, ValueError):
                raise Unreachable(f"the name {name} was not found") from None
            usable = [address for address in found if not _is_never_a_shop(address)]
            with self._lock:
                self._known.setdefault(name, [address for address in usable if _is_public(address)] or usable)
        return self._known[name]
