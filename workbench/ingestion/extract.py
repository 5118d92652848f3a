"""Extraction as a run calls it, with the source's own columns, and the selectors and responses of other pages.

Whatever goes wrong with a page makes one failed page, and never stops the run."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import structs

from workbench.corpus.columns import plain_name
from workbench.extraction.llm import Model
from workbench.extraction.markup.graph import MASKED
from workbench.extraction.masks import without_contacts
from workbench.extraction.pipeline import gather, reread, resolve
from workbench.extraction.shopify import combined
from workbench.extraction.values import without_surrogates
from workbench.model.evidence import Evidence, Reading
from workbench.model.page import Page
from workbench.model.record import Context, Outcome
from workbench.model.url_secrets import is_credential, without_secrets_in
from workbench.model.urls import host_of
from workbench.settings import Settings, Site
from workbench.store import Store

_WINDOW = timedelta(hours=1)

_PERSONAL = re.compile(
    r"(seller|author|reviewer|contact|user|first|last|given|family|full|sur|customer)_?name"
    r"|sellers?|authors?|reviewers?|reviews?|review(body|text)|contactpoints?"
    r"|.*email(address)?|(contact|seller|customer|user|tele)?phone(number)?|tel|fax(number)?"
)
_SECRET = re.compile(r".*(cookies?|cookieheader|authorization|token)|auth")
# In headers as plain text, or a dict as Python prints it, there is no telling where a name's value ends.
_NAME_IN_TEXT = re.compile(
    r"""^[ \t]*([\w-]+):|["']([\w .-]+)["']\s*:|\(b?["']([\w-]+)["'],|\b(cookie|authorization)(?::|["']\s*,)""",
    re.IGNORECASE | re.MULTILINE,
)
_PROXY_LOGIN = re.compile(r"^[^\s/:@]+:(?!//)\S+@(?=[\w.-]+:\d+$)")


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


def outcome_of(evidence: Evidence, site: Site, learned: dict[str, str], companion: Reading | None) -> Outcome:
    """Evidence that was read for another type, and cannot be read again, gives a record of that type."""
    outcome = _outcome_or_failure(evidence, site.overridden(entity=evidence.entity), learned, companion)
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


def masked_extra(extra: Mapping[str, str] | None, keeps_personal_data: bool) -> dict[str, str] | None:
    """A source's own columns, as they may be stored: without secrets, and by default without personal data.

    >>> masked_extra({"by": "kim@shop.example", "from": "https://a.example/?password=1", "api_key": "k"}, False)
    {'by': '[masked]', 'from': 'https://a.example/', 'api_key': '[masked]'}
    """
    return _masked("", dict(extra), keeps_personal_data) if extra else None


def _masked(name: str, value: Any, keeps_personal_data: bool) -> Any:
    if _is_hidden(name, keeps_personal_data):
        return MASKED
    if isinstance(value, dict):
        label = str(value.get("name", value.get("key", "")))  # a HAR lists its headers as names and values
        return {
            _text(key, keeps_personal_data): _masked(
                f"{label}.{key}" if key == "value" else key, each, keeps_personal_data
            )
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_masked_member(each, keeps_personal_data) for each in value]
    if not isinstance(value, str):
        return value
    if value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            data = json.loads(value)
            safe = _masked(name, data, keeps_personal_data)
            return _text(value, keeps_personal_data) if safe == data else json.dumps(safe, ensure_ascii=False)
    if any(_is_hidden("".join(names), keeps_personal_data) for names in _NAME_IN_TEXT.findall(value)):
        return MASKED
    return _text(_PROXY_LOGIN.sub("", value), keeps_personal_data)


def _masked_member(member: Any, keeps_personal_data: bool) -> Any:
    match member:
        case [str(name), value]:  # headers as pairs, or one of Arrow's maps
            return [_text(name, keeps_personal_data), _masked(name, value, keeps_personal_data)]
    return _masked("", member, keeps_personal_data)


def _text(text: str, keeps_personal_data: bool) -> str:
    text = without_secrets_in(without_surrogates(text))
    return text if keeps_personal_data else without_contacts(text)


@lru_cache(maxsize=1024)
def _is_hidden(name: str, keeps_personal_data: bool) -> bool:
    """A flattened table names a column by its path, as in `request.headers.cookie`."""
    return any(
        is_credential(step) or _SECRET.fullmatch(step) or (not keeps_personal_data and _PERSONAL.fullmatch(step))
        for step in map(plain_name, (name, *name.split(".")))
    )
