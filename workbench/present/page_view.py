"""One page's extraction, laid out so that an analyst can check it by eye."""

import json
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

import pandas as pd
from msgspec.structs import asdict

from workbench.extraction.markup.blocks import ParsedBlock, as_list
from workbench.extraction.markup.graph import Graph, Literal, Node
from workbench.model.evidence import Block, Evidence, ShownPrice
from workbench.model.money import amount_text
from workbench.model.record import LEADING_FIELDS, Claim, Outcome, Record, used_claim
from workbench.model.sources import MARKUP_SOURCES
from workbench.present import html
from workbench.present.html import Html, Tone, badge, code, join, muted, tag
from workbench.present.tables import Format, table
from workbench.wording import listed

STATUS_TONES: dict[str, Tone] = {"ok": "good", "quarantined": "warn", "ambiguous": "warn", "failed": "bad"}

_KINDS = {
    "product": "a product page",
    "listing": "a listing, not a product page",
    "article": "an article, not a product page",
    "not_found": "a page that was not found",
    "error": "an error page",
    "blocked": "a block page",
    "shell": "an empty JavaScript shell",
    "wall": "a consent wall or a login page",
    "home": "the home page",
    "other": "not recognised as a product page",
}
_TRUST = {
    "confirmed": "It is confirmed: two independent readings agree.",
    "single_source": "It has a single source: no independent reading confirms it.",
    "disputed": "It is disputed: readings disagree, and nothing decides.",
}
_SHOWN_MEMBERS = 50  # of one list, so that a page of 5,000 variants does not stall the browser
_SHOWN_NODES = 2_000
_SHOWN_DEPTH = 20
_SHOWN_CHARACTERS = 160
_SHOWN_VALUE = 66  # characters; the rest is in its tooltip
_SHOWN_RAW = 40_000  # characters of one syntax
_SAME, _UNUSABLE = tag("span", "the same", class_="wb-key"), badge("unusable", "warn")
_OF_OTHER_SOURCES = ["field", "source", "raw", "why", "where"]
_OF_VARIANTS = ["variant_sku", "options", "price", "price_trust", "currency", "availability"]
_UNREAD_SYNTAXES = ("microformat", "dublincore")


def page_html(evidence: Evidence, outcome: Outcome, graph: Graph) -> Html:
    """The verdict, the blocks, the candidates, each field by source, the warnings and the graph."""
    sections = {
        "Fields by source": _table(_claim_rows(evidence, outcome)),
        "Variants": _table(map(asdict, outcome.variants), _OF_VARIANTS, whole=False),
        "Warnings": _warnings(outcome.summary),
        "Blocks": _blocks(evidence, graph),
        "Candidates": _candidates(evidence),
        "Prices on the page": _table(map(_shown_price, evidence.display.prices)),
        "Entity graph": _Tree().of(graph),
    }
    parts = [join(tag("h4", title), section) for title, section in sections.items() if section]
    return tag("div", _verdict(evidence, outcome), parts, class_="wb-page")


def syntaxes_html(raw: Mapping[str, list[Any]], why_no_html: str, evidence: Evidence, outcome: Outcome) -> Html:
    """Each syntax as extruct gave it, beside the claims that were read from it. The other sources come last."""
    rows = _claim_rows(evidence, outcome)
    parts, absent = [_verdict(evidence, outcome), html.callout(why_no_html) if why_no_html else None], []
    for syntax in (*MARKUP_SOURCES, *_UNREAD_SYNTAXES):
        items = [item for item in raw.get(syntax, ()) if syntax != "dublincore" or item["elements"] or item["terms"]]
        blocks = [block for block in evidence.blocks if block.syntax == syntax]
        if not items and not blocks:
            absent.append(syntax)
            continue
        own = [_brief(row) for row in rows if row["source"] == syntax]
        found = join(muted("extruct"), _json(items)) if items else _as_read(blocks, bool(why_no_html), syntax in raw)
        made = join(muted("The workbench"), _verdict_on(syntax, evidence), _faults(blocks), _table(own))
        parts += [tag("h4", syntax), html.side_by_side(found, made)]
    if absent and not why_no_html:
        parts.append(muted(f"Neither finds anything in {listed(absent)}."))
    if others := [row for row in rows if row["source"] not in MARKUP_SOURCES]:
        parts += [tag("h4", "Beyond the markup"), _table(others, _OF_OTHER_SOURCES)]
    return tag("div", parts, class_="wb-raw")


def _as_read(blocks: list[Block], had_no_html: bool, was_finished: bool) -> Html:
    why = "extruct finds none" if was_finished else "extruct gives up, since one fault costs it the whole syntax"
    title = "The blocks as they are stored" if had_no_html else f"{why}. These are the blocks that we can read:"
    return join(muted(title), _json([json.loads(block.text) for block in blocks if not block.error]))


def _json(data: Any) -> Html:
    text = json.dumps(data, indent=2, ensure_ascii=False)
    rest = len(text) - _SHOWN_RAW
    return html.code_block(text[:_SHOWN_RAW], f"\n… and {rest:,} more characters" if rest > 0 else None)


def _verdict_on(syntax: str, evidence: Evidence) -> Html:
    if syntax in _UNREAD_SYNTAXES:
        return html.paragraph("It does not read this syntax.")
    reading = next((each for each in evidence.readings if each.source == syntax and each.reason), None)
    if reading is None:
        return html.paragraph(f"It finds no {evidence.entity} here.", " OpenGraph is read apart." * (syntax == "rdfa"))
    chosen = next((each.pointer for each in reading.candidates if each.chosen), None)
    return html.paragraph(["It reads ", code(chosen), ": "] if chosen else "It finds that ", reading.reason, ".")


def _brief(row: dict[str, object]) -> dict[str, object]:
    value = row["raw"] if row["parsed"] in (None, _SAME, _UNUSABLE) else row["parsed"]
    return {"field": row["field"], "value, and why": join(value, tag("div", row["why"]))}


def status_badge(status: str) -> Html:
    return badge(status, STATUS_TONES.get(status, "neutral"))


def path_link(url: str) -> Html:
    """A link that leaves out the host, for tables about one site."""
    return html.link(url, shortened(unquote(re.sub(r"^https?://[^/]+", "", url)) or "/", 48))


def shortened(text: str, limit: int = _SHOWN_CHARACTERS) -> Html:
    return join(text) if len(text) <= limit else tag("span", f"{text[: limit - 1]}…", title=text[:2000])


# For `table`, where all pages are of one host.
PAGE_FORMATS: dict[str, Format] = dict.fromkeys(["url", "example"], path_link) | {"status": status_badge}
PAGE_FORMATS |= dict.fromkeys(["price", "displayed_price"], amount_text)


def _verdict(evidence: Evidence, outcome: Outcome) -> Html:
    record, kind = outcome.summary, outcome.facts.page_kind
    is_other_entity = kind == "product" and evidence.entity != "Product"
    facts = [
        f"This is {f'a page about one {record.entity_type or evidence.entity}' if is_other_entity else _KINDS[kind]}."
    ]
    if record.price is not None:
        currency = record.currency or "in an unknown currency"
        facts.append(f"Its price is {record.price} {currency}, from {record.field_sources.get('price')}.")
    if record.price_trust:
        facts.append(_TRUST[record.price_trust])
    if record.markup_price not in (None, record.price):
        facts.append(f"The markup says {record.markup_price}.")
    if record.status_reason:
        facts.append(f"The reason for its status: {record.status_reason}.")
    elif record.null_reason and kind == "product" and not is_other_entity:
        facts.append(f"It has no usable price: {record.null_reason}.")
    codes = [badge(name, "warn") for name in dict.fromkeys(warning.code for warning in record.warnings)]
    about = [html.link(evidence.url) or None, evidence.platform, evidence.language]
    return join(
        tag("h3", shortened(evidence.display.heading or record.title or "A page with no heading")),
        muted(join(about, separator=" · ")),
        html.paragraph(status_badge(record.status), " ", " ".join(facts), " ", join(codes, separator=" ")),
    )


def _claim_rows(evidence: Evidence, outcome: Outcome) -> list[dict[str, object]]:
    """A row stands alone, since tables can be sorted, and in words, since styles can be lost."""
    prices, trace = evidence.display.prices, outcome.trace
    displayed: dict[str, str | None] = {
        field: claim.value.raw for field in trace for claim in trace[field] if claim.source == "visible"
    }
    displayed["title"] = evidence.display.heading
    displayed["price"] = next((each.text for each in prices if each.amount == outcome.summary.displayed_price), None)
    displayed["list_price"] = next((each.text for each in prices if each.role == "former"), None)
    return [
        {
            "field": tag("strong", field) if claim.fate == "used" else field,
            "source": claim.source,
            "raw": shortened(claim.value.raw, _SHOWN_VALUE),
            "parsed": _parsed(field, claim),
            "displayed": _beside(displayed.get(field), claim.value.raw),
            "why": _why(claim, used_claim(trace[field])),
            "where": tag("span", shortened(claim.value.pointer, _SHOWN_VALUE), class_="wb-key"),
        }
        for field in dict.fromkeys([*LEADING_FIELDS, *trace])
        for claim in trace.get(field, ())
    ]


def _parsed(field: str, claim: Claim) -> Html | None:
    match field, claim.parsed:
        case _, None:
            return None if claim.fate == "unused" else _UNUSABLE
        case "price", (Decimal() as low, Decimal() as high):
            return join(f"{low:f}" if low == high else f"{low:f} to {high:f}")
        case "rating", (float(rating), best, _):
            return join(f"{rating:g}{f' of {best:g}' if best else ''}, the shop's own figure")
    return _beside(str(claim.parsed), claim.value.raw)


def _why(claim: Claim, used: Claim | None) -> Html:
    fate = {"used": badge(tag("strong", "taken"), "good"), "refused": badge("refused", "warn")}.get(claim.fate)
    rank = f"{used.source} is preferred" if used and not fate and not claim.why else None
    codes = dict.fromkeys(warning.code for warning in (*claim.warnings, claim.conflict) if warning)
    confirms = badge("confirms", "good") if claim.confirms else None
    return join([fate, claim.why or rank, confirms, *(badge(name, "warn") for name in codes)], separator=" ")


def _beside(text: str | None, raw: str) -> Html | None:
    if text is None:
        return None
    return _SAME if text == raw and len(text) > 24 else shortened(text, _SHOWN_VALUE)


def _table(rows: Iterable[Mapping[str, object]], columns: list[str] | None = None, whole: bool = True) -> Html:
    return table(pd.DataFrame(list(rows), columns=columns, dtype=object), whole=whole, empty="")


def _warnings(record: Record) -> Html:
    rows = ({"code": badge(one.code, "warn"), "field": one.field, "message": one.message} for one in record.warnings)
    return _table(rows) or muted("None.")


def _blocks(evidence: Evidence, graph: Graph) -> Html:
    if not evidence.blocks:
        return muted("The raw blocks have expired." if evidence.has_expired else "The page has no markup.")
    types: dict[str, dict[str, None]] = {}
    for node in graph.nodes:
        types.setdefault(node.pointer.partition("]")[0] + "]", {}).update(dict.fromkeys(node.types))
    rows: list[dict[str, object]] = [
        {
            "block": _name(block),
            "line": block.line,
            "types": badge("invalid", "bad") if block.error else _tags(block) or list(types.get(_name(block), ())),
        }
        for block in evidence.blocks
    ]
    return join(_table(rows, whole=False), _faults(evidence.blocks))


def _faults(blocks: list[Block]) -> Html:
    return join(
        html.callout(code(_name(block)), " ", block.error, html.code_block(block.text), tone="bad")
        for block in blocks
        if block.error
    )


def _name(block: Block) -> str:
    return f"{block.syntax}[{block.number}]"


def _tags(block: Block) -> list[str]:
    return as_list(ParsedBlock.from_stored(block).data.get("og:type", [])) if block.syntax == "opengraph" else []


def _candidates(evidence: Evidence) -> Html:
    readings = [reading for reading in evidence.readings if reading.candidates]
    rows = [
        {
            "": badge("chosen", "good") if candidate.chosen else "",
            "candidate": shortened(candidate.title or "(no name)", 90),
            "where": candidate.pointer,
            "signs": candidate.signs,
        }
        for reading in readings
        for candidate in sorted(reading.candidates, key=lambda candidate: not candidate.chosen)
    ]
    reasons = [html.paragraph(tag("strong", reading.source), ": ", reading.reason, ".") for reading in readings]
    return join(reasons, _table(rows, whole=False))


def _shown_price(price: ShownPrice) -> dict[str, object]:
    return {"text": shortened(price.text), "amount": price.amount, "role": price.role, "where": price.pointer}


class _Tree:
    """The graph as nested lists that fold. A node is spelt out once, so cycles and shared nodes end."""

    def __init__(self) -> None:
        self._seen: set[Node] = set()

    def of(self, graph: Graph) -> Html | None:
        tops = [node for node in graph.tops if node.properties or node.types]
        self._seen.update(tops[:_SHOWN_MEMBERS])
        shown = [self._spelt_out(node, node.pointer, 0) for node in tops[:_SHOWN_MEMBERS]]
        return tag("div", shown, _more(len(tops)), class_="wb-tree") if tops else None

    def _node(self, node: Node, key: str, depth: int) -> Html:
        if node.is_reference:
            return tag("div", _label(node, key), " ", badge("not defined on this page"))
        if node in self._seen or len(self._seen) > _SHOWN_NODES or depth > _SHOWN_DEPTH:
            return tag("div", _label(node, key), " ", badge(f"at {node.pointer}"))
        self._seen.add(node)
        return self._spelt_out(node, key, depth)

    def _spelt_out(self, node: Node, key: str, depth: int) -> Html:
        lines: list[Html | None] = []
        for name, members in node.properties.items():
            lines += [
                self._member(member, node.spellings.get(name, name), depth) for member in members[:_SHOWN_MEMBERS]
            ]
            lines.append(_more(len(members)))
        return html.details(_label(node, key), tag("div", lines))

    def _member(self, member: Literal | Node, key: str, depth: int) -> Html:
        if isinstance(member, Node):
            return self._node(member, key, depth + 1)
        words: dict[object, str] = {None: "null", True: "true", False: "false", "": '""'}
        return tag("div", _key(key), shortened(words.get(member.value, str(member.value))))


def _label(node: Node, key: str) -> Html:
    name = shortened(node.text("name", "headline") or node.written_id or "", 80)
    return join(_key(key), tag("strong", ", ".join(node.types)), " ", name)


def _key(name: str) -> Html:
    return tag("span", name, ": ", class_="wb-key")


def _more(members: int) -> Html | None:
    return muted(f"and {members - _SHOWN_MEMBERS:,} more") if members > _SHOWN_MEMBERS else None
