"""Working through each host's URLs, with the hosts side by side."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from workbench.corpus.responses import looks_like_json, page_or_skipped
from workbench.errors import UsageError
from workbench.fetch import network
from workbench.fetch.archive import header_text
from workbench.fetch.browser import Renderer, open_browser
from workbench.fetch.client import NOT_COLLECTED, Client, GivenUp, parse_url
from workbench.fetch.network import Declined, Exchange, Failed, Visit
from workbench.fetch.sitemaps import Discovery, Sampler
from workbench.fetch.targets import HostJob
from workbench.model.folders import pending_marker
from workbench.model.page import Skipped
from workbench.model.product_urls import META_NAMES, market_query, product_path
from workbench.model.url_secrets import without_secrets, without_secrets_in
from workbench.model.urls import host_of, normalise_url
from workbench.settings import Settings
from workbench.wording import FAILED_PAGES, Progress, Summary, counted, listed

_SIGNS_IN_HEADERS = re.compile(r"x-shopid|x-shopify-|_shopify_|powered-by: shopify", re.IGNORECASE)
_SIGNS_IN_PAGE = re.compile("|".join([*META_NAMES, "ShopifyAnalytics", r"Shopify\.(shop|theme)\b"]).encode())


NOT_CHOSEN = "outside the pattern or the sample"
_BROWSERS = 3
_HOSTS_SHOWN = 3
_FAILURES_SHOWN = 10
_SKIPPED_ENTRIES_KEPT = 100  # for each reason; a sitemap may hold 50,000 that are all alike
_ENDPOINT_MISSES = 3

Chosen = list[tuple[str, httpx.URL | None]]  # each URL with the sitemap that listed it


@dataclass(repr=False)
class FetchSummary(Summary):
    retention_days: int
    archives: list[Path] = field(default_factory=list)  # to ingest, with any that an interrupted run left
    fetched: int = 0
    product_json: int = 0
    rendered: int = 0
    resumed: int = 0  # pages that an interrupted run had fetched
    failures: Counter[tuple[str, str]] = field(default_factory=Counter)  # by host and cause
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    skipped_hosts: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    moved: dict[str, set[str]] = field(default_factory=dict)  # the hosts whose pages a site's sitemaps list instead
    proxy_hint: str = ""

    @property
    def failed(self) -> int:
        return self.failures.total()

    def mark_ingested(self) -> None:
        """Until this is called, the next fetch resumes this one."""
        for archive in self.archives:
            pending_marker(archive).unlink(missing_ok=True)

    def lines(self) -> Iterator[str]:
        extras = {"with Shopify's JSON": self.product_json, "rendered": self.rendered}
        extra = ", ".join(f"{count:,} {label}" for label, count in extras.items() if count)
        left_out = self.skipped[NOT_CHOSEN]
        yield (
            f"Fetched {counted(self.fetched, 'page')}{f' ({extra})' if extra else ''}; "
            f"{self.failed:,} failed, {self.skipped.total() - left_out:,} skipped."
        )
        if self.resumed:
            yield f"  {self.resumed:,} kept from an interrupted run"
        for (host, cause), count in sorted(self.failures.items())[:_FAILURES_SHOWN]:
            yield f"  {count:,} failed on {host}: {cause}"
        if len(self.failures) > _FAILURES_SHOWN:
            yield f'  For the other failures: workbench sql "{FAILED_PAGES}"'
        if self.proxy_hint:
            yield f"  {self.proxy_hint}."
        for reason, hosts in sorted(self.skipped_hosts.items()):
            yield f"  {self.skipped[reason]:,} skipped on {listed(sorted(hosts), _HOSTS_SHOWN)}: {reason}"
        for host, hosts in sorted(self.moved.items()):
            yield (
                f"  {host} lists its pages on {listed(sorted(hosts), _HOSTS_SHOWN)}. They count under that name, "
                f"so give it any settings that {host} has."
            )
        if left_out:
            yield f"  {left_out:,} listed but {NOT_CHOSEN}"
        yield from (f"Archive: {archive}" for archive in self.archives)
        yield f"Archives and raw blocks are deleted {self.retention_days} days after they are stored; records stay."


@dataclass
class Log:
    """Where a crawl's results go, from several threads."""

    keep: Callable[[Visit], None]
    summary: FetchSummary
    done: Collection[str] = ()  # what an interrupted run has fetched already
    progress: Progress | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def has(self, url: str) -> bool:
        with self.lock:
            is_done = header_text(without_secrets(url)) in self.done
            self.summary.resumed += is_done
        return is_done

    def add(self, visit: Visit) -> None:
        summary, host = self.summary, host_of(visit.url)
        with self.lock:
            self.keep(visit)
            if visit.skipped:
                summary.skipped[visit.skipped] += 1
                summary.skipped_hosts[visit.skipped].add(host)
            elif visit.has_failed:
                summary.failures[host, visit.failure or f"HTTP {visit.response and visit.response.status}"] += 1
            else:
                summary.fetched += 1
                summary.product_json += bool(visit.product_json)
                summary.rendered += bool(visit.rendered)
            if self.progress and not visit.skipped:
                self.progress(1)

    def pass_over(self, reason: str, count: int) -> None:
        """Count URLs that are too many to record one by one."""
        with self.lock:
            self.summary.skipped += Counter({reason: count})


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
    with (
        closing(network.Network(settings.fetch)) as connector,
        ThreadPoolExecutor(settings.fetch.parallel_hosts) as pool,
    ):
        client = Client(settings, folder, connector)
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
            found = [(url, referrer) for url, referrer in self._discovered() if normalise_url(url) not in job.pages]
            for text, referrer in self._named() + found:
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
            self._log.summary.moved[host_of(home)] = hosts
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
