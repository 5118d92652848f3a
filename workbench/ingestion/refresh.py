"""Applying to a page's evidence those changes of code and settings that need no HTML.

A setting may be a slip, so what it hides is set aside, and comes back when the setting is undone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from workbench.extraction.masks import mask_description, scrubbed, without_contacts
from workbench.ingestion.extra import masked_extra
from workbench.ingestion.extract import reread_or_keep, site_for
from workbench.ingestion.rows import RowWriter, html_settings, made_by
from workbench.ingestion.task import Job, ShardResult, Watch
from workbench.model.evidence import Display, Evidence, Reading, Value
from workbench.model.sources import GRAPH_SYNTAXES, MARKUP_SOURCES
from workbench.model.url_secrets import without_secrets_in
from workbench.model.urls import host_of, is_web_url, normalise_url
from workbench.settings import Settings, Site
from workbench.store.manifest import File
from workbench.store.schema import AsRead, StoredPage
from workbench.store.snapshot import Snapshot


class Outdated(NamedTuple):
    """A shard of stored pages."""

    evidence: File
    keys: list[str]
    may_erase: bool


@dataclass
class Restated(ShardResult):
    week: str = ""
    keys: list[str] = field(default_factory=list)
    with_new_blocks: list[str] = field(default_factory=list)


def restate_shard(job: Job, shard: Outdated, fatal: Mapping[int, str], watch: Watch) -> Restated:
    """What a worker does. A page that ended an earlier attempt keeps its evidence, and gets a failed record."""
    week, rows = shard.evidence.week, RowWriter(job.settings)
    result = Restated(inputs=len(shard.keys), week=week, keys=shard.keys)
    blocks = job.stored.blocks(shard.keys, week)
    for number, (key, page) in enumerate(Snapshot(job.stored.store, [shard.evidence]).pages(shard.keys).items()):
        host, url_key = host_of(page.evidence.url), page.url_key
        site = job.settings.site(host)
        result.touched.add((week, host))
        if number in fatal:
            failed = replace(page.evidence, failure=fatal[number])
            rows.add_records(replace(page, evidence=failed, read_by="", updated_by=made_by(site)), {})
            rows.add_evidence(page)
            continue
        page.evidence.blocks = blocks.get(key, [])
        result.counts["without_blocks"] += page.evidence.has_expired
        with watch(number):
            bring_up_to_date(page, job.settings, site, shard.may_erase)
            rows.add_records(page, job.selectors.in_force(host, week))
        rows.add_evidence(page)
        if page.evidence.blocks != blocks.get(key, []) or page.url_key != url_key:
            rows.add_blocks(page)
            result.with_new_blocks.append(key)
    result.files = rows.write(job.staging)
    return result


def bring_up_to_date(page: StoredPage, settings: Settings, site: Site, may_erase: bool) -> None:
    """Also notes which settings the evidence now reflects. Personal data goes only with `may_erase`."""
    page.url_key = normalise_url(page.url_key) if is_web_url(page.url_key) else page.url_key  # without its secrets
    page.origin = without_secrets_in(page.origin)
    source = page.as_read or AsRead(scrubbed(page.evidence), page.read_with)
    blocks = page.evidence.blocks
    is_unwanted = "keep_personal_data" in source.read_with and not site.keep_personal_data
    reading_site = site_for(site, keep_personal_data=True) if is_unwanted and not may_erase else site
    own = reread_or_keep(replace(source.evidence, blocks=blocks), site_for(reading_site, entity=source.evidence.entity))
    others, read_with = dict(source.for_other_entities), dict(source.read_with)
    if is_unwanted and may_erase:
        own = _without_personal_data(own, own.has_expired)
        others = {entity: _without_personal_data(each, expired=True) for entity, each in others.items()}
        del read_with["keep_personal_data"]

    evidence, wanted = own, html_settings(settings, site)
    applied = {*read_with, *wanted} if own.failure else set()
    if site.entity != own.entity and (other := _for_entity(own, others, reading_site)):
        evidence = other
        if not site.sells_products:  # a product is also read from the visible page
            applied |= {"entity", "scripts"}
        if any(each.source in GRAPH_SYNTAXES and each.verdict == "subject" for each in other.readings):
            others[site.entity] = replace(other, blocks=[])
    if not site.selectors:
        evidence = replace(evidence, readings=[each for each in evidence.readings if each.source != "selector"])
        applied.add("selectors")

    page.as_read = AsRead(replace(own, blocks=[]), read_with, others) if others or evidence != own else None
    page.evidence, page.updated_by = replace(evidence, blocks=own.blocks), made_by(site)
    page.read_with = {name: value for name, value in read_with.items() if name not in applied}
    page.read_with |= {name: value for name, value in wanted.items() if name in applied}


def _for_entity(own: Evidence, others: dict[str, Evidence], site: Site) -> Evidence | None:
    """None where the markup has expired, and was never read for this type."""
    if own.has_expired:
        return others.get(site.entity)
    evidence = replace(reread_or_keep(own, site), entity=site.entity)
    return evidence if site.sells_products else _without_product(evidence)


def _without_product(evidence: Evidence) -> Evidence:
    """For another entity, the page gives only its heading."""
    readings = [each for each in evidence.readings if each.source in (*MARKUP_SOURCES, "selector")]
    if (visible := evidence.reading("visible")) and "title" in visible.fields:
        readings.append(Reading("visible", fields={"title": visible.fields["title"]}))
    kind = evidence.display.kind if evidence.display.kind in ("not_found", "blocked") else "other"
    return replace(evidence, readings=readings, display=Display(kind, evidence.display.heading))


def _without_personal_data(evidence: Evidence, expired: bool) -> Evidence:
    """Blocks are masked as they are read again. Values that outlived theirs and may name a person go."""
    evidence = replace(evidence, extra=masked_extra(evidence.extra, keeps_personal_data=False))
    if evidence.entity == "Person":
        kept = [] if expired else [each for each in evidence.readings if each.source in GRAPH_SYNTAXES]
        return replace(evidence, headings=[], readings=kept, display=Display())
    for reading in evidence.readings:
        if expired and reading.source in MARKUP_SOURCES:
            reading.properties = {}
            fields = ((name, value) for name, value in reading.fields.items() if name != "brand")
            reading.fields = {name: Value(without_contacts(value.raw), value.pointer) for name, value in fields}
        mask_description(reading)
    return evidence
