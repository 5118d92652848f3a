"""Which of Shopify's responses are evidence for a page."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from workbench.evidence import Evidence, Reading
from workbench.extraction.shopify import combined
from workbench.store import Store

WINDOW = timedelta(hours=1)


class Response(NamedTuple):
    fetched_at: datetime
    page_key: str


def pairing_key(evidence: Evidence) -> str | None:
    """None also where the shop did not serve the page: then its response is the better page, and stays one."""
    return None if evidence.failure or evidence.display.kind in ("blocked", "not_found") else evidence.shopify_key


def within_window(fetched_at: datetime, responses: Iterable[Response]) -> list[Response]:
    """Of one product's responses, those that belong to its page of that time, nearest first."""
    near = (response for response in responses if abs(response.fetched_at - fetched_at) <= WINDOW)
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
