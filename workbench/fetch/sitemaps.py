"""A site's product URLs from its sitemaps, and a sample of them that stays the same from week to week."""

import hashlib
import html
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import httpx
from w3lib.encoding import html_to_unicode

from workbench.corpus.streams import READ_ERRORS, decoded, explained
from workbench.fetch.client import Client, GivenUp, parse_url
from workbench.fetch.network import NOT_HTTP, Declined, Failed
from workbench.model.product_urls import PRODUCT_PAGE, PRODUCT_SITEMAP
from workbench.model.urls import absolute_url, bare_url, host_of, is_web_url

SITEMAP_BYTES = 52_428_800  # the protocol's own limit
MAX_SITEMAPS = 500
OTHER_HOST = "sitemap entry on another host"
UNREAD_SITEMAP = "sitemap that could not be read"
TOO_MANY_SITEMAPS = f"past the limit of {MAX_SITEMAPS} sitemaps"

_ROOT = re.compile(r"<(\w{1,20}:)?(urlset|sitemapindex|rss|feed)[\s>/]")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TEXT = r"\s*+(?:<!\[CDATA\[([^<>]*)\]\]>|([^<]*))"
# RSS and merchant feeds hold the address as text, and Atom as an attribute of a link that is to the entry itself.
_FEED_LINK = re.compile(
    rf"""<(?:\w{{1,20}}:)?link(?:>{_TEXT}|(?![^<>]*\srel=["'](?!alternate))[^<>]*?\shref=["']([^"'<>]*))"""
)


class Sitemap(NamedTuple):
    urls: Iterator[str]
    is_index: bool


def read_sitemap(body: bytes) -> Sitemap:
    """An XML parser would lose the whole file to one bare `&`, which is common, so only the addresses are sought.

    >>> list(read_sitemap(b"<urlset><loc> /p?a=1&amp;b=2&reg=3 </loc><image:loc>/i</image:loc></urlset>").urls)
    ['/p?a=1&b=2&reg=3']
    """
    text = html_to_unicode(None, body)[1]
    if root := _ROOT.search(text):
        prefix, is_feed = root[1] or "", root[2] in ("rss", "feed")
        if f"</{prefix}{root[2]}" not in text and ("link" if is_feed else f"<{prefix}loc") in text:
            raise EOFError
        text = _COMMENT.sub("", text)
        if is_feed:
            found = filter(None, map(_FEED_LINK.search, re.split(rf"<{prefix}(?:item|entry)[\s>]", text)[1:]))
            return Sitemap(_addresses(found), False)
        return Sitemap(_addresses(re.finditer(f"<{prefix}loc>{_TEXT}", text)), root[2] == "sitemapindex")
    if not text.lstrip().startswith("http"):
        raise OSError("not a sitemap")
    return Sitemap((line[0].strip() for line in re.finditer(r"\S[^\r\n]*", text)), False)


def _addresses(matches: Iterable[re.Match[str]]) -> Iterator[str]:
    for match in matches:
        literal, *escaped = match.groups("")
        if url := (literal or re.sub(r"&#?\w{1,8};", lambda found: html.unescape(found[0]), "".join(escaped))).strip():
            yield url


class Sampler:
    """Keeps the URLs with the lowest hashes. So order does not matter, and a new URL displaces one at most."""

    def __init__(self, size: int) -> None:
        self.seen = 0
        self._size = size
        self._kept: dict[bytes, tuple[str, httpx.URL | None]] = {}

    def add(self, url: str, referrer: httpx.URL | None) -> None:
        self.seen += 1
        self._kept.setdefault(hashlib.sha256(bare_url(url).encode(errors="replace")).digest(), (url, referrer))
        if len(self._kept) > 2 * self._size:
            self._kept = {key: self._kept[key] for key in sorted(self._kept)[: self._size]}

    def chosen(self) -> list[tuple[str, httpx.URL | None]]:
        return [self._kept[key] for key in sorted(self._kept)[: self._size]]


@dataclass
class Discovery:
    """Reads one site's sitemaps."""

    client: Client
    pattern: str | None
    wants_products: bool
    skip: Callable[[str, str], None]  # told a URL and the reason
    failure: str | None = None  # why the first unread sitemap was not read
    entries: int = 0

    def sample(self, homes: Sequence[httpx.URL], sitemaps: Sequence[httpx.URL], size: int) -> Sampler:
        every, likely = Sampler(size), Sampler(size)
        for url, referrer in self._pages(homes, sitemaps):
            self.entries += 1
            if not self.pattern or re.search(self.pattern, url):
                every.add(url, referrer)
            if self._guesses and PRODUCT_PAGE.search(url):
                likely.add(url, referrer)
        # A handful of matches among thousands is chance, not the shop's scheme.
        return likely if likely.seen * 10 > every.seen else every

    @property
    def _guesses(self) -> bool:
        return self.wants_products and not self.pattern

    def _pages(self, homes: Sequence[httpx.URL], sitemaps: Sequence[httpx.URL]) -> Iterator[tuple[str, httpx.URL]]:
        hosts = {host_of(str(url)) for url in (*homes, *sitemaps)}
        queue: deque[tuple[str, httpx.URL | None]] = deque((str(url), None) for url in sitemaps)
        for home in homes:
            robots = self.client.robots(home)
            hosts.add(host_of(str(robots.url)))
            listed = self._preferred(list(robots.rules.sitemaps))
            queue += [(text, robots.url) for text in listed] or [(str(home.join("/sitemap.xml")), None)]
        seen: set[str] = set()
        while queue and len(seen) < MAX_SITEMAPS:
            text, referrer = queue.popleft()
            if text in seen:
                continue
            seen.add(text)
            if not (found := self._read(text, referrer)):
                continue
            source, sitemap = found
            if sitemap.is_index:
                queue += [(child, source) for child in self._preferred(list(sitemap.urls))[: MAX_SITEMAPS + 1]]
            else:
                yield from self._on_site(sitemap.urls, source, {*hosts, host_of(str(source))})
        if queue:
            self.skip(queue[0][0], TOO_MANY_SITEMAPS)

    def _preferred(self, sitemaps: list[str]) -> list[str]:
        for_products = [url for url in sitemaps if PRODUCT_SITEMAP.search(url.split("/", 3)[-1])]
        return for_products if self._guesses and for_products else sitemaps

    def _read(self, text: str, referrer: httpx.URL | None) -> tuple[httpx.URL, Sitemap] | None:
        try:
            answer = self.client.get(parse_url(text, referrer), referrer, SITEMAP_BYTES)[-1]
            if not answer.is_success:
                raise Failed(f"HTTP {answer.status}")
            return answer.url, read_sitemap(decoded(answer.body, "gzip", SITEMAP_BYTES))
        except GivenUp as reason:
            self.failure = self.failure or str(reason)
            self.skip(text, str(reason))
        except Declined as reason:
            self.skip(text, str(reason))
        except (Failed, *READ_ERRORS) as error:
            cause = error if isinstance(error, Failed) else explained(error)
            self.failure = self.failure or f"the sitemap {text[:200]} could not be read: {cause}"
            self.skip(text, UNREAD_SITEMAP)
        return None

    def _on_site(self, urls: Iterator[str], source: httpx.URL, hosts: set[str]) -> Iterator[tuple[str, httpx.URL]]:
        subdomains = tuple(f".{host}" for host in hosts)
        for text in urls:
            url = absolute_url(text, str(source)) if text.startswith("/") else text
            if not is_web_url(url):
                self.skip(url, NOT_HTTP)
            elif (host := host_of(url)) in hosts or host.endswith(subdomains):
                yield url, source
            else:
                self.skip(url, OTHER_HOST)
