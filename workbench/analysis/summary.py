"""A week's review in one sentence, and as the plain data of `summary.json`."""

import hashlib
import json
from typing import Any

import pandas as pd

from workbench.analysis.findings import ALERT_COLUMNS, Finding
from workbench.analysis.overview import Overview
from workbench.analysis.review import STANDINGS
from workbench.model.urls import UNKNOWN_HOST
from workbench.wording import counted, listed, sentence, slug


def summary(report: Overview) -> dict[str, Any]:
    review = report.review

    def alert(finding: Finding) -> dict[str, Any]:
        names = [*ALERT_COLUMNS, "cause_kind", "summary", "also_moved", "wrong_prices", "missing_prices", "command"]
        return {name: getattr(finding, name) for name in names} | {
            "csv": csv_name(finding) if finding.failing else None
        }

    standings = {name.replace(" ", "_"): count for name, count in review.standings.items()}
    seen = report.current[report.current["pages_seen"] > 0]
    return {
        "week": review.week,
        "partial": review.is_partial,
        "stale": review.is_stale,
        "first_look": report.is_first_look,
        "only": list(report.only),
        "headline": headline(report),
        "last_fetched_at": review.last_fetched_at and review.last_fetched_at.isoformat(),
        "pages": int(seen["pages_seen"].sum()),
        "hosts": {"expected": len(report.hosts), "seen": seen["host"].nunique()} | standings,
        "alerts": list(map(alert, review.findings)),
        "notes": [note._asdict() | {"is_doubt": note.is_doubt} for note in review.notes],
        "suspect_prices": json.loads(review.suspect_prices.to_json(orient="records")),
        "shops": json.loads(report.shops.to_json(orient="records")),
    }


def shop_tally(shops: pd.DataFrame) -> dict[str, int]:
    """How many shops have a page of each kind. The first three are all of them, and the others overlap with those."""
    has = shops.set_index("host") > 0
    kinds = {
        "usable": has["usable"],
        "no_price": has["product_pages"] & ~has["usable"],
        "other": ~has["product_pages"],
        "disputed": has["disputed"],
        "quarantined": has["quarantined"],
    }
    return {name: int(shops.sum()) for name, shops in kinds.items()}


def _first_look(shops: pd.DataFrame) -> str:
    count, opening = shop_tally(shops), f"A first look at {counted(len(shops), 'shop')}"
    if nameless := int(shops.loc[shops["host"] == UNKNOWN_HOST, "pages"].sum()):
        opening += f", where “{UNKNOWN_HOST}” stands for {counted(nameless, 'page')} with no URL"
    if not shops["product_pages"].any():
        return f"{opening}: no page is a product's."
    kinds = [
        counted(count["usable"], "gives usable prices", "give usable prices"),
        counted(count["no_price"], "gives none", "give none"),
        counted(count["other"], "has no product page", "have no product page"),
    ]
    doubts = [f"{name} on {counted(count[name], 'shop')}" for name in ("disputed", "quarantined") if count[name]]
    said = listed([kind for number, kind in enumerate(kinds) if not (number and kind.startswith("0 "))])
    return f"{opening}: {said}." + (f" Prices are {listed(doubts)}." if doubts else "")


def headline(report: Overview) -> str:
    if report.is_first_look:
        return _first_look(report.shops)
    review = report.review
    standings = review.standings
    verbs = {name: standing.verbs for name, standing in STANDINGS.items() if standing.verbs}
    told = [(standings[name], verb[standings[name] > 1]) for name, verb in verbs.items() if standings[name]]
    if told:
        clauses = [f"{counted(n, 'host') if number == 0 else f'{n:,}'} {verb}" for number, (n, verb) in enumerate(told)]
        return sentence(listed(clauses))
    if standings["steady"]:
        return f"Nothing broke on the {counted(standings['steady'], 'host')} that could be judged."
    if standings["not comparable"]:
        return "Too few products were fetched before for their values to be compared."
    if standings["too small"]:
        return "No host has enough pages yet for a change to be judged."
    if standings["first week"]:
        return f"A first look at {counted(standings['first week'], 'host')}: changes show from the second week."
    return (
        "Too few pages have arrived for this week."
        if review.hosts["pages_seen"].any()
        else "No pages have arrived for this week."
    )


def csv_name(finding: Finding) -> str:
    """Two hosts can share a slug, so the name ends in a digest."""
    digest = hashlib.sha256(f"{finding.host} {finding.metric} {finding.since}".encode()).hexdigest()[:6]
    return f"findings/{slug(finding.host)}-{finding.metric}-{digest}.csv"
