"""Collecting pages politely: into the workspace's archives, or into memory for a first look.

docs/fetching.md states the rules, and `client` applies them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.corpus.readers.warc import asked_for
from workbench.corpus.responses import UTF8_HTML
from workbench.fetch.archive import Archive, recover, sole_writer
from workbench.fetch.crawl import Choices, FetchSummary, Log, crawl
from workbench.fetch.network import Visit, proxy_hint, user_agent
from workbench.fetch.targets import plan_jobs
from workbench.model.page import Page, Skipped
from workbench.model.urls import host_of
from workbench.settings import Settings
from workbench.wording import Progress

EXPLORE_SAMPLE = 8


__all__ = ["FetchSummary", "Sample", "fetch", "sample_pages"]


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
        crawl(jobs, settings, folder, choices, Log(archive.add, summary, done, progress))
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
    visits: list[Visit] = []
    log = Log(visits.append, FetchSummary(settings.store.retention_days))
    crawl(plan_jobs(targets, settings), settings, folder, choices, log)
    taken, hint = Sample(), proxy_hint(settings.fetch)
    for visit in sorted(visits, key=lambda visit: host_of(visit.url)):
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
