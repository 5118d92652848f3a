"""Applying to a page's evidence those changes of code and settings that need no HTML."""

from msgspec.structs import replace

from workbench.codes import GRAPH_SYNTAXES, MARKUP_SOURCES
from workbench.evidence import Display, Evidence, Reading, Value
from workbench.extraction.masking import mask_description, without_contacts
from workbench.extraction.pipeline import reread
from workbench.ingestion.rows import html_settings, made_by
from workbench.settings import Settings, Site
from workbench.store.schema import StoredPage


def bring_up_to_date(page: StoredPage, settings: Settings, site: Site) -> None:
    """Also notes which settings the evidence now reflects."""
    expired, wanted = page.evidence.has_expired, html_settings(settings, site)
    evidence = reread(page.evidence, site)
    applied = {*page.read_with, *wanted} if evidence.failure else set()
    if not expired:
        evidence.entity = site.entity
        if not site.sells_products:  # a product is also read from the visible page
            evidence = _without_product(evidence)
            applied |= {"entity", "scripts"}
    if not site.selectors:
        evidence.readings = [reading for reading in evidence.readings if reading.source != "selector"]
        applied.add("selectors")
    if "keep_personal_data" in page.read_with and not site.keep_personal_data:
        evidence = _without_personal_data(evidence, expired)
        applied.add("keep_personal_data")
    page.evidence, page.updated_by = evidence, made_by(site)
    page.read_with = {name: value for name, value in page.read_with.items() if name not in applied}
    page.read_with |= {name: value for name, value in wanted.items() if name in applied}


def _without_product(evidence: Evidence) -> Evidence:
    """For another entity, the page gives only its heading."""
    readings = [each for each in evidence.readings if each.source in (*MARKUP_SOURCES, "selector")]
    if visible := evidence.reading("visible"):
        readings.append(Reading("visible", fields={"title": visible.fields["title"]}))
    kind = evidence.display.kind if evidence.display.kind in ("not_found", "blocked") else "other"
    return replace(evidence, readings=readings, display=Display(kind, evidence.display.heading))


def _without_personal_data(evidence: Evidence, expired: bool) -> Evidence:
    """Blocks are masked as they are read again. Values that outlived theirs and may name a person go."""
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
