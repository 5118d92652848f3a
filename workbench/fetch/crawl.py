"""Working through each host's URLs, with the hosts side by side."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import httpx

from workbench.corpus.responses import looks_like_json, page_or_skipped
from workbench.errors import UsageError
from workbench.fetch import network
from workbench.fetch.browser import Renderer, open_browser
from workbench.fetch.client import NOT_COLLECTED, Client, parse_url
from workbench.fetch.network import Declined, Exchange, Failed, Visit
from workbench.fetch.pace import GivenUp
from workbench.fetch.proxy import chosen_proxy
from workbench.fetch.sitemaps import Discovery, Sampler
from workbench.fetch.targets import HostJob
from workbench.model.page import Skipped
from workbench.model.product_urls import META_NAMES, market_query, product_path
from workbench.model.url_secrets import without_secrets_in
from workbench.model.urls import host_of, normalise_url
from workbench.settings import Settings

_SIGNS_IN_HEADERS = re.compile(r"x-shopid|x-shopify-|_shopify_|powered-by: shopify", re.IGNORECASE)
_SIGNS_IN_PAGE = re.compile("|".join([*META_NAMES, "ShopifyAnalytics", r"Shopify\.(shop|theme)\b"]).encode())


NOT_CHOSEN = "outside the pattern or the sample"
_BROWSERS = 3
_SKIPPED_ENTRIES_KEPT = 100  # for each reason; a sitemap may hold 50,000 that are all alike
_ENDPOINT_MISSES = 3

Chosen = list[tuple[str, httpx.URL | None]]  # each URL with the sitemap that listed it


class Log:
    """Where a crawl's results go, from several threads. This one keeps the visits in memory, and nothing else."""

    def __init__(self) -> None:
        self.visits: list[Visit] = []

    def has(self, url: str) -> bool:
        """Whether an interrupted run has already fetched the URL."""
        return False

    def add(self, visit: Visit) -> None:
        self.visits.append(visit)

    def pass_over(self, reason: str, count: int) -> None:
        """Count URLs that are too many to record one by one."""

    def moved(self, host: str, hosts: set[str]) -> None:
        """The host's sitemaps list pages of these hosts alone."""


@dataclass(frozen=True)
class Choices:
    """The options of one run, which override the sites' settings."""

    pattern: str | None = None
    sample: int | None = None
    render: bool = False

    def __post_init__(self) -> None:
        if self.sample is not None and self.sample < 1:
            raise UsageError(f"--sample must be at least 1, not {self.sample}")
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise UsageError(f"--pattern {self.pattern!r} is not a regular expression: {error}") from None


def crawl(jobs: Sequence[HostJob], settings: Settings, folder: Path, choices: Choices, log: Log) -> None:
    proxy = chosen_proxy(settings.fetch)
    with closing(network.open_transport(proxy)) as transport, ThreadPoolExecutor(settings.fetch.parallel_hosts) as pool:
        guard = network.Guard(network.resolve, has_proxy=bool(proxy))
        client = Client(settings, folder, network.Network(settings.fetch, transport), guard)
        browsers = threading.Semaphore(_BROWSERS)
        try:
            crawls = [pool.submit(_HostCrawl(job, client, choices, log).run, browsers) for job in jobs]
            for done in as_completed(crawls):
                done.result()
        finally:
            client.stop.set()
            pool.shutdown(cancel_futures=True)


class _HostCrawl:
    def __init__(self, job: HostJob, client: Client, choices: Choices, log: Log) -> None:
        self._job, self._client, self._choices, self._log = job, client, choices, log
        self._skipped_entries: Counter[str] = Counter()
        self._endpoint_misses: Counter[str] = Counter()
        self._has_failure = False

    def run(self, browsers: threading.Semaphore) -> None:
        job = self._job
        if not job.site.collect:
            for url in (*job.homes, *job.sitemaps, *job.pages.values()):
                self._skip_entry(str(url), NOT_COLLECTED)
            return
        with ExitStack() as stack:
            render = None
            if self._choices.render or job.site.render:
                stack.enter_context(browsers)
                render = Renderer(stack.enter_context(open_browser(self._client.settings.fetch)), self._client).render
            listed = [(url, referrer) for url, referrer in self._discovered() if normalise_url(url) not in job.pages]
            for text, referrer in self._named() + listed:
                if self._client.stop.is_set():
                    return
                if not self._log.has(text):
                    self._add(self._visit(text, referrer, render))

    def _named(self) -> Chosen:
        """Pages that the user named are all wanted, unless this run's own options say otherwise."""
        urls = [str(url) for url in self._job.pages.values() if re.search(self._choices.pattern or "", str(url))]
        chosen: Chosen = [(url, None) for url in urls]
        if self._choices.sample and len(urls) > self._choices.sample:
            sampler = Sampler(self._choices.sample)
            for url in urls:
                sampler.add(url, None)
            chosen = sampler.chosen()
        self._log.pass_over(NOT_CHOSEN, len(self._job.pages) - len(chosen))
        return chosen

    def _discovered(self) -> Chosen:
        job = self._job
        if not job.homes and not job.sitemaps:
            return []
        home = str((job.homes or job.sitemaps)[0].join("/"))
        pattern = self._choices.pattern or job.site.product_url_pattern
        discovery = Discovery(self._client, pattern, job.site.entity == "Product", self._skip_entry)
        chosen = []
        try:
            chosen = discovery.sample(job.homes, job.sitemaps, self._choices.sample or job.site.sample).chosen()
        except (Failed, GivenUp) as error:
            discovery.failure = str(error)
        self._log.pass_over(NOT_CHOSEN, discovery.entries - len(chosen))
        if (hosts := {host_of(url) for url, _ in chosen}) and host_of(home) not in hosts:
            self._log.moved(host_of(home), hosts)
        if not chosen and (discovery.failure or discovery.entries or not self._skipped_entries):
            unmatched = f"none of the {discovery.entries:,} URLs in its sitemaps fits the pattern {pattern!r}"
            failure = discovery.failure or (unmatched if discovery.entries else "its sitemaps list no pages")
            self._add(Visit(home, network.now(), failure=without_secrets_in(failure)))
        return chosen

    def _skip_entry(self, url: str, reason: str) -> None:
        self._skipped_entries[reason] += 1
        if self._skipped_entries[reason] <= _SKIPPED_ENTRIES_KEPT:
            self._add(Visit(url[:2000], network.now(), skipped=reason))
        else:
            self._log.pass_over(reason, 1)

    def _add(self, visit: Visit) -> None:
        self._has_failure |= visit.has_failed
        self._log.add(visit)

    def _visit(self, text: str, referrer: httpx.URL | None, render: Callable[[Exchange], bytes] | None) -> Visit:
        visit = Visit(text, network.now())
        try:
            *visit.redirects, answer = self._client.get(parse_url(text), referrer, targets=visit.targets)
            if isinstance(outcome := page_or_skipped(answer.page()), Skipped):
                raise Declined(outcome.reason)
            visit.response = answer
            if answer.is_success and not looks_like_json(answer.body):
                visit.product_json = self._product_json(answer)
                visit.rendered = render(answer) if render else None
        except Failed as error:
            visit.failure = without_secrets_in(str(error))
        except Declined as reason:
            # A host that turned us away before its first page must not look like one that we never asked.
            if isinstance(reason, GivenUp) and not self._has_failure:
                visit.failure = str(reason)
            else:
                visit.skipped = str(reason)
        return visit

    def _product_json(self, page: Exchange) -> list[Exchange]:
        answers: list[Exchange] = []
        for endpoint in _product_endpoints(page.url) if _is_shopify(page) else ():
            kind = endpoint.path.rpartition(".")[2]
            if self._endpoint_misses[kind] >= _ENDPOINT_MISSES or (answers and self._job.site.grain != "variant"):
                continue
            self._endpoint_misses[kind] += 1
            try:
                answer = self._client.get_extra(endpoint, page.url)
            except (Declined, Failed):
                break
            if answer.is_success and looks_like_json(answer.body):
                self._endpoint_misses[kind] = 0
                answers.append(answer)
            elif answer.status not in {404, 410}:
                break  # the other endpoint is no way around a refusal
        return answers


def _is_shopify(page: Exchange) -> bool:
    headers = "\n".join(f"{name}: {value}" for name, value in page.headers.multi_items())
    return bool(_SIGNS_IN_HEADERS.search(headers) or _SIGNS_IN_PAGE.search(page.body))


def _product_endpoints(page: httpx.URL) -> list[httpx.URL]:
    """Only `.json` states the currency, and only `.js` each variant's stock. The market stays, as it sets the price.

    >>> page = httpx.URL("https://shop.example/de/collections/a/products/mug/?variant=1&country=AT")
    >>> [url.raw_path for url in _product_endpoints(page)]
    [b'/de/products/mug.json?country=AT', b'/de/products/mug.js?country=AT']
    """
    found = product_path(page.raw_path.decode().partition("?")[0])
    if not found or found.is_json:
        return []
    market = market_query(str(page))
    return [page.copy_with(raw_path=f"{found.page}{end}{market}".encode()) for end in (".json", ".js")]
