"""Extraction as a run calls it, with the selectors and Shopify responses that other pages contribute.

Whatever goes wrong with a page makes one failed page, and never stops the run."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec import structs

from workbench.extraction.llm import Model
from workbench.extraction.pipeline import gather, reread, resolve
from workbench.extraction.shopify import combined
from workbench.extraction.values import without_surrogates
from workbench.ingestion.extra import masked_extra
from workbench.model.evidence import Evidence, Reading
from workbench.model.page import Page
from workbench.model.record import Context, Outcome
from workbench.model.url_secrets import without_secrets_in
from workbench.model.urls import host_of
from workbench.settings import Settings, Site
from workbench.store import Store

_WINDOW = timedelta(hours=1)


def evidence_of(page: Page, settings: Settings, model: Model | None) -> list[Evidence]:
    try:
        return [_with_extra(evidence, page, settings) for evidence in gather(page, settings, model)]
    except OSError:  # a full disk under the model's cache is not the page's fault
        raise
    except Exception as error:
        return [failed_evidence(page, settings, _explained(error))]


def failed_evidence(page: Page, settings: Settings, reason: str) -> Evidence:
    entity = settings.site(host_of(page.url)).entity
    evidence = Evidence(page.url, page.fetched_at, entity, page.final_url, http_status=page.status, failure=reason)
    return _with_extra(evidence, page, settings)


def _with_extra(evidence: Evidence, page: Page, settings: Settings) -> Evidence:
    evidence.extra = masked_extra(page.extra, settings.site(host_of(evidence.url)).keep_personal_data)
    return evidence


def reread_or_keep(evidence: Evidence, site: Site) -> Evidence:
    """Blocks that today's code cannot read leave the values that were read from them before."""
    try:
        fresh = reread(evidence, site)
    except Exception:
        return evidence
    return evidence if fresh.failure else fresh


def site_for(site: Site, **changes: str | bool) -> Site:
    if all(getattr(site, name) == value for name, value in changes.items()):
        return site
    untracked = {"tracked_fields": None} if "entity" in changes else {}  # they were chosen for another type
    return Site.model_validate(site.model_dump() | untracked | changes)


def outcome_of(evidence: Evidence, site: Site, learned: dict[str, str], companion: Reading | None) -> Outcome:
    """Evidence that was read for another type, and cannot be read again, gives a record of that type."""
    outcome = _outcome_or_failure(evidence, site_for(site, entity=evidence.entity), learned, companion)
    for record in (outcome.summary, *outcome.variants):
        record.settings_hash, record.extra = site.hash, evidence.extra
    return outcome


def _outcome_or_failure(evidence: Evidence, site: Site, learned: dict[str, str], companion: Reading | None) -> Outcome:
    try:
        outcome = _in_context(evidence, site, learned, companion)
        values = (value for record in (outcome.summary, *outcome.variants) for value in structs.astuple(record))
        if any(type(value) is int and value.bit_length() > 63 for value in values):
            raise OverflowError("a number does not fit in 64 bits")
    except Exception as error:
        blank = Evidence(evidence.url, evidence.fetched_at, evidence.entity, evidence.final_url)
        return resolve(structs.replace(blank, failure=_explained(error)), site)
    return outcome


def _in_context(evidence: Evidence, site: Site, learned: dict[str, str], companion: Reading | None) -> Outcome:
    """What a page teaches, and whether it wants a selector, are judged without one: none confirms itself."""
    plain = resolve(evidence, site, Context(companion=companion))
    if not (learned and site.learn_selectors and plain.facts.wants_selector):
        return plain
    outcome = resolve(evidence, site, Context(learned, companion))
    outcome.facts.selector_checks, outcome.facts.wants_selector = plain.facts.selector_checks, True
    return outcome


def _explained(error: Exception) -> str:
    return without_surrogates(
        f"the extractor failed on it ({type(error).__name__}: {without_secrets_in(str(error))[:200]})"
    )


class Response(NamedTuple):
    fetched_at: datetime
    page_key: str


def pairing_key(evidence: Evidence) -> str | None:
    """None also where the shop did not serve the page: then its response is the better page, and stays one."""
    return None if evidence.failure or evidence.display.kind in ("blocked", "not_found") else evidence.shopify_key


def within_window(fetched_at: datetime, responses: Iterable[Response]) -> list[Response]:
    """Of one product's responses, those that belong to its page of that time, nearest first."""
    near = (response for response in responses if abs(response.fetched_at - fetched_at) <= _WINDOW)
    return sorted(near, key=lambda response: (abs(response.fetched_at - fetched_at), response))


def companion(responses: Iterable[Evidence]) -> Reading | None:
    readings = [reading for response in responses if (reading := response.reading("shopify"))]
    return combined(readings) if readings else None


def stored_companion(store: Store, evidence: Evidence) -> Reading | None:
    """What the responses that a store has paired with this page say."""
    query = "SELECT fetched_at, page_key FROM stored.records WHERE paired AND shopify_key = $key"
    rows = store.query(query, {"key": pairing_key(evidence)}).itertuples(index=False)
    near = within_window(evidence.fetched_at, {Response(time.to_pydatetime(), key) for time, key in rows})
    return companion(store.evidence(response.page_key) for response in near)
