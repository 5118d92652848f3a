"""Collecting pages politely: into the workspace's archives, or into memory for a first look.

docs/fetching.md states the rules, and `client` applies them."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.corpus.readers.warc import asked_for
from workbench.corpus.responses import UTF8_HTML
from workbench.fetch.archive import Archive, header_text, pending_marker, recover, sole_writer
from workbench.fetch.crawl import NOT_CHOSEN, Choices, Log, crawl
from workbench.fetch.network import Visit, user_agent
from workbench.fetch.proxy import proxy_hint
from workbench.fetch.targets import plan_jobs
from workbench.model.page import Page, Skipped
from workbench.model.url_secrets import without_secrets
from workbench.model.urls import host_of
from workbench.settings import Settings
from workbench.wording import FAILED_PAGES, Progress, Summary, counted, listed

EXPLORE_SAMPLE = 8
_HOSTS_SHOWN = 3
_FAILURES_SHOWN = 10


__all__ = ["FetchSummary", "Sample", "fetch", "sample_pages"]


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


def fetch(
    targets: Iterable[str | Path],
    settings: Settings,
    folder: Path,
    *,
    pattern: str | None = None,
    sample: int | None = None,
    render: bool = False,
    progress: Progress | None = None,
) -> FetchSummary:
    """Download URLs, sites, sitemaps and lists into a WARC in the folder. With no target, the sites of the settings."""
    choices, jobs = Choices(pattern, sample, render), plan_jobs(targets, settings)
    with sole_writer(folder):
        left, done = recover(folder)
        archive = Archive(folder, user_agent(settings.fetch))
        summary = FetchSummary(settings.store.retention_days, left)
        crawl(jobs, settings, folder, choices, _ArchiveLog(archive, summary, done, progress))
    summary.archives += [archive.path] if archive.path.exists() else []
    # Once pages arrive, an error status is a shop's own answer, and no firewall's.
    if any(not (summary.fetched and cause.startswith("HTTP ")) for _, cause in summary.failures):
        summary.proxy_hint = proxy_hint(settings.fetch)
    return summary


@dataclass
class Sample:
    pages: list[Page] = field(default_factory=list)  # as served, with failed pages and Shopify's JSON
    rendered: dict[str, Page] = field(default_factory=dict)  # by the URL that was asked for
    skipped: list[Skipped] = field(default_factory=list)


def sample_pages(
    targets: Iterable[str | Path], settings: Settings, folder: Path, *, sample: int | None = None, render: bool = False
) -> Sample:
    """A few pages of each host under the rules of `fetch`. No page is written to the folder."""
    choices = Choices(sample=EXPLORE_SAMPLE if sample is None else sample, render=render)
    log = Log()
    crawl(plan_jobs(targets, settings), settings, folder, choices, log)
    taken, hint = Sample(), proxy_hint(settings.fetch)
    for visit in sorted(log.visits, key=lambda visit: host_of(visit.url)):
        if visit.skipped:
            taken.skipped.append(Skipped(visit.url, visit.skipped, visit.url))
        elif not visit.response:
            blank = Page(b"", visit.at, visit.url, origin=visit.url, final_url=visit.final_url)
            taken.pages.append(replace(blank, failure=". ".join(filter(None, [visit.failure, hint]))))
        else:
            served = visit.response.page(visit.url)
            taken.pages.append(served)
            taken.pages += [extra.page(asked_for(str(extra.url), visit.url)) for extra in visit.product_json]
            if visit.rendered or visit.failure:
                rendered = replace(served, body=visit.rendered or b"", content_type=UTF8_HTML, failure=visit.failure)
                taken.rendered[str(served.url)] = rendered
    return taken


@dataclass
class _ArchiveLog(Log):
    archive: Archive
    summary: FetchSummary
    done: set[str]
    progress: Progress | None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def has(self, url: str) -> bool:
        with self.lock:
            is_done = header_text(without_secrets(url)) in self.done
            self.summary.resumed += is_done
        return is_done

    def add(self, visit: Visit) -> None:
        summary, host = self.summary, host_of(visit.url)
        with self.lock:
            self.archive.add(visit)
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
        with self.lock:
            self.summary.skipped += Counter({reason: count})

    def moved(self, host: str, hosts: set[str]) -> None:
        self.summary.moved[host] = hosts
