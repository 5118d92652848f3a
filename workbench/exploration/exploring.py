"""A new site, from a sample of its pages to settings that were checked on them."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.analysis.rates import SECTION
from workbench.analysis.shapes import changed_paths, path_name
from workbench.errors import UsageError
from workbench.exploration.google import unmet_rules
from workbench.exploration.page import Extraction, extract
from workbench.exploration.proposal import NO_HOST, Line, Proposal, announce, product_pages, recognised
from workbench.exploration.sample import select, stated_currencies
from workbench.exploration.search import find_value
from workbench.exploration.suggestions import currency_line, suggested_lines
from workbench.extraction.markup.graph import Literal, Node
from workbench.extraction.pipeline import gather, resolve
from workbench.model.evidence import Offer, Reading, Value
from workbench.model.folders import SETTINGS_FILE
from workbench.model.record import FIELDS, LEADING_FIELDS
from workbench.model.sources import SOURCES, STRUCTURED_SOURCES
from workbench.model.urls import UNKNOWN_HOST, named_host
from workbench.present.html import Html, callout, join, muted, prose, tag
from workbench.running import ACCEPT_VARIABLE, tell
from workbench.running.targets import sort_targets
from workbench.settings import Settings
from workbench.wording import counted, listed
from workbench.workspace import Workspace

_MOST_HOSTS = 8
_ENOUGH_PRODUCTS = 3
# These steer the choice of subject, variant or price, although no field points at them.
_CONSULTED = re.compile(
    r"url|mainEntityOfPage|itemCondition|priceType|valueAddedTaxIncluded|offerCount|validForMemberTier"
    r"|referenceQuantity|eligibleQuantity|variesBy|isVariantOf|inProductGroupWithID|itemOffered|minPrice|maxPrice",
    re.IGNORECASE,
)
_FOLLOWED = {"offers", "hasvariant", "pricespecification", "itemoffered"}
_MOST_MEMBERS = 50
_MOST_PATHS = 6


class Exploration:
    """A sample of a stored host, saved pages or a live site, under the workspace's settings. Nothing is stored.

    Its DataFrames are tidy, and have the page's `url`. All but `records` and `rendering` hold product pages only."""

    def __init__(
        self,
        workspace: Workspace,
        targets: str | Path | Sequence[str | Path] = (),
        sample: int | None = None,
        render: bool = False,
    ) -> None:
        if sample and sample < 0:
            raise UsageError(f"a sample cannot be {sample} pages")
        asked = sort_targets([targets] if isinstance(targets, str | Path) else targets, [Path(), workspace.path])
        self.selection = select(workspace, asked, sample or None, render)
        self.host, self.settings = self.selection.host, workspace.settings
        self.pages = self.selection.extracted(self.settings)
        self.products = product_pages(self.pages)

    def __repr__(self) -> str:
        return f"<Exploration of {self.host}: {counted(len(self.pages), 'page')}>"

    def _repr_html_(self) -> str:
        title = tag("h1", f"Exploring {'a new site' if self.host in (None, UNKNOWN_HOST) else self.host}")
        return join(
            title, muted(self._origin()), (callout(told, tone="warn") for told in self._cautions())
        )._repr_html_()

    def _origin(self) -> str:
        """What the sample is, and what the sources hold beyond it."""
        selection, urls = self.selection, self.selection.urls_by_host
        notes = [f"{counted(len(self.pages), 'page')}, {'from the store' if selection.kept else 'not stored'}."]
        if platforms := sorted({page.evidence.platform for page in self.pages if page.evidence.platform}):
            notes.append(f"The shop runs on {listed(platforms)}.")
        if (total := urls[self.host or ""]) > len(selection.saved):
            notes.append(f"This is a sample of the host's {total:,} URLs.")
        notes += [f"Skipped {count:,}: {reason}." for reason, count in selection.skipped.items()]
        if others := [f"{host} ({count:,})" for host, count in urls.most_common() if host != self.host]:
            notes.append(f"The sources also hold {listed(others, _MOST_HOSTS)}. Add a host's name to explore that one.")
        return " ".join(notes)

    def _cautions(self) -> Iterator[str]:
        if not self.pages:
            yield "There are no pages here. Set targets to a stored host, saved pages, or a URL with https://."
        elif len(self.products) < _ENOUGH_PRODUCTS:
            found = counted(len(self.products), "product page")
            yield f"With {found}, the figures can mislead. Ten from different categories are safer."
        if self.host == UNKNOWN_HOST:
            yield NO_HOST
        if expired := sum(page.evidence.has_expired for page in self.products):
            yield f"The raw blocks of {counted(expired, 'page')} have expired. Explore saved or live pages to see them."

    @cached_property
    def by_variant(self) -> list[Extraction]:
        """The same pages at variant grain."""
        return self.selection.extracted(self.settings.overridden(grain="variant"))

    @property
    def records(self) -> pd.DataFrame:
        """A row per page: its `kind`, `platform`, URL `section`, and the record's status, price and `warnings`.

        `null_price`, `markup_null_price`, `quarantined`, `mismatch` and `guessed` are flags, so their mean is a rate.
        `price_check` and `stock_check` say how the markup compares with what the page shows.
        """
        columns: dict[str, Any] = dict.fromkeys(["url", "kind", "platform", "section", "status"], "str")
        columns |= {"price": float}
        columns |= dict.fromkeys(["currency", "price_source", "price_trust", "price_check", "stock_check"], "str")
        columns |= dict.fromkeys(["null_price", "markup_null_price", "quarantined", "mismatch", "guessed"], bool)
        columns |= {"coverage": float, "warnings": object}
        return pd.DataFrame(map(_record, self.pages), columns=list(columns)).astype(columns)

    @property
    def warnings(self) -> pd.DataFrame:
        """A row per warning: its `code`, `field` and `message`."""
        rows = [
            (page.name, warning.code, warning.field or "", warning.message)
            for page in self.products
            for warning in page.record.warnings
        ]
        return pd.DataFrame(rows, columns=["url", "code", "field", "message"])

    @property
    def shapes(self) -> pd.DataFrame:
        """A row per page: its markup's `shape`, numbered from the commonest, its `blocks`, and what it `lacks` and
        `adds` against shape 1. Pages have one shape where their syntaxes, types and property paths are the same."""
        shapes = [shape for shape, _ in Counter(tuple(page.evidence.shape) for page in self.products).most_common()]
        rows = []
        for page in self.products:
            shape = tuple(page.evidence.shape)
            changes = changed_paths({shapes[0]: 1}, {shape: 1}, 1)
            blocks = dict.fromkeys(
                "opengraph" if path.startswith("opengraph:") else path.split(".")[0] for path in shape
            )
            lacks, adds = (
                listed([path_name(one.path).replace("`", "") for one in changes if one.is_loss == loss], _MOST_PATHS)
                for loss in (True, False)
            )
            rows.append((page.name, shapes.index(shape) + 1, ", ".join(blocks) or "none", lacks, adds))
        return pd.DataFrame(rows, columns=["url", "shape", "blocks", "lacks", "adds"])

    @property
    def claims(self) -> pd.DataFrame:
        """A row per page, `field` and `source` that states it: the `raw` value, whether that is `usable`, and whether
        it is `taken` for the record. The categories of `field` also hold those that no page states."""
        rows = [
            (page.name, field, claim.source, claim.value.raw, claim.parsed is not None, claim.fate == "used")
            for page in self.products
            for field, claims in page.outcome.trace.items()
            for claim in claims
        ]
        claims = pd.DataFrame(rows, columns=["url", "field", "source", "raw", "usable", "taken"])
        site = self.settings.site(self.host or "")
        fields = [*([*LEADING_FIELDS, *FIELDS] if site.sells_products else ()), *site.tracked, *claims["field"]]
        sources = [source for source in (*SOURCES, "settings") if source in set(claims["source"])]
        orders = {"field": list(dict.fromkeys(fields)), "source": sources}
        return claims.astype({name: pd.CategoricalDtype(order) for name, order in orders.items()})

    @property
    def offers(self) -> pd.DataFrame:
        """A row per page: the `layout` of its offers, its `variants`, whether those `differ` in price or stock, and
        the names of their `options`."""
        rows = [
            (
                page.name,
                "; ".join(f"{node.syntax}: {_layout(node, page)}" for node in page.subjects)
                or ("markup that has expired" if page.evidence.has_expired else "no schema.org product"),
                len(page.records),
                len({(record.price, record.availability) for record in page.records}) > 1,
                ", ".join(sorted({name for record in page.records for name in record.options})),
            )
            for page in product_pages(self.by_variant)
        ]
        return pd.DataFrame(rows, columns=["url", "layout", "variants", "differ", "options"])

    @property
    def unmapped(self) -> pd.DataFrame:
        """A row per page and `property` of its product that no record of the sample holds, with its first `value`."""
        mapped, rows = set(), []
        for page in self.products:
            readings = page.evidence.readings
            pointers = {pointer for reading in readings for pointer in _pointers(reading)}
            options = {name.lower() for each in readings for offer in each.offers for name in offer.options}
            for subject in page.subjects:
                for path, member in _properties(subject, f"{subject.syntax}:", {subject}):
                    is_option = re.split("[.:]", path)[-1].lower() in options
                    if member.pointer in pointers or is_option or _is_read(member, pointers):
                        mapped.add(path)
                    elif text := _example(member):
                        rows.append((page.name, path, text))
        frame = pd.DataFrame([row for row in rows if row[1] not in mapped], columns=["url", "property", "value"])
        return frame.drop_duplicates(["url", "property"], ignore_index=True)

    @property
    def google(self) -> pd.DataFrame:
        """A row per page and `property` that Google asks for and the page lacks. For a product `snippet` and for a
        merchant `listing`, it is `required`, `recommended` or neither. Pages whose blocks have expired are left out."""
        pages = [page for page in self.products if page.site.sells_products and not page.evidence.has_expired]
        rows = [(page.name, *rule[:3]) for page in pages for rule in unmet_rules(page.subjects, page.graph)]
        return pd.DataFrame(rows, columns=["url", "property", "snippet", "listing"])

    @cached_property
    def rendering(self) -> pd.DataFrame:
        """A row per `block` that a page has only after its scripts ran, with its `text` and whether it `adds_price`;
        and a row per page that could not be rendered."""
        site, rows = self.settings.site(self.host or ""), list[tuple[object, ...]]()
        for page in self.selection.saved:
            if (rendered := self.selection.rendered.get(page.url or "")) is None:
                continue
            before, after = (gather(version, self.settings)[0] for version in (page, rendered))
            has_price = [resolve(evidence, site).facts.markup_null_reason is None for evidence in (before, after)]
            served = {(block.syntax, block.text) for block in before.blocks}
            rows += [
                (before.url, f"{block.syntax}[{block.number}]", has_price == [False, True], block.text)
                for block in after.blocks
                if (block.syntax, block.text) not in served
            ]
            rows += [(before.url, "not rendered", False, after.failure)] if after.failure else []
        return pd.DataFrame(rows, columns=["url", "block", "adds_price", "text"])

    def page(self, part_of_url: str = "") -> Extraction:
        """By default a product page of the commonest markup shape, with a price if any has one."""
        if part_of_url:
            if found := next((page for page in self.pages if part_of_url in page.name), None):
                return found
            raise UsageError(f"none of the {len(self.pages)} pages has {part_of_url!r} in its URL")
        shapes = Counter(tuple(page.evidence.shape) for page in self.products)
        pages = [page for page in self.products if page.record.price] or self.products or self.pages
        # With no page it is an empty one, so that a notebook still runs to its end.
        return max(pages, key=lambda page: shapes[tuple(page.evidence.shape)]) if pages else extract("")

    def find(self, value: str) -> pd.DataFrame:
        """A row per JSON path or selector (`place`) at which the value occurs, each tried on the `other_pages`:
        `found` counts those with a value there, and `agree` those where it is their own value of `field`."""
        return find_value(self.pages, str(value))

    def propose(self, selectors: Mapping[str, str] | None = None, *, host: str = "") -> Proposal:
        """Settings that the host lacks. `selectors` are your own, by field; with a `host`, only for that one."""
        own = dict(selectors or {}) if not host or named_host(host) == self.host else {}
        Settings.checked({"defaults": {"selectors": own}}, "your selectors")
        name, pages = self.host or UNKNOWN_HOST, self.by_variant
        site = self.settings.site(name)
        lines = suggested_lines(pages, site, own)
        if gains := self.rendering["url"][self.rendering["adds_price"].astype(bool)].nunique():
            why = f"markup with a price exists only after rendering on {counted(gains, 'page')}"
            lines.append(Line("render", True, why))
        settled = self.settings.sites[name].model_fields_set if name in self.settings.sites else set()
        settled = settled | {"grain"} if site.grain == "variant" else settled
        new = [line for line in lines if line.key not in settled]
        stated = stated_currencies(self.selection.workspace, [name])[name]
        currency = None if site.currency else currency_line(pages, name, stated)
        return Proposal(self.selection, name, new, currency, is_unclaimed=bool(own and not host))

    def conclude(self, proposal: Proposal) -> Html:
        """Tell what was found and how to accept it. Only `workbench explore --accept` makes this accept anything."""
        tell(f"{self.host or 'No host'}: {counted(len(self.pages), 'page')}, {recognised(self.pages)}.")
        if (answer := os.environ.get(ACCEPT_VARIABLE, "no")) != "no":
            if proposal.is_unclaimed:
                announce("The notebook's own selectors name no `host`, so they are left out.", "warn")
                proposal = self.propose()
            proposal.accept(None if answer == "yes" else answer, host=proposal.host)
            return join()
        if not proposal.toml:
            return join()
        if self.host == UNKNOWN_HOST:
            tell(f"\n{proposal.toml}\n{NO_HOST}")
            return callout(NO_HOST, tone="warn")
        code = str(proposal.currency.value) if proposal.currency else ""
        command = f"repeat the command with `--accept{f' --currency {code}' if code else ''}`"
        tell(f"\n{proposal.toml}\nTo add this to {SETTINGS_FILE}, {command}.")
        advice = f"To add this to `{SETTINGS_FILE}`, {command}, or run `{proposal.call(code)}` in a new cell."
        return callout(prose(advice), " Leave the currency out unless you know that it is right." * bool(code))


def _record(page: Extraction) -> dict[str, object]:
    record, facts = page.record, page.outcome.facts
    codes = sorted({warning.code for warning in record.warnings})

    def check(field: str, mismatch: str) -> str:
        if mismatch in codes:
            return "disagrees"
        if record.field_sources.get(field) not in STRUCTURED_SOURCES and not getattr(record, f"markup_{field}", None):
            return "not in the markup"
        return "agrees" if getattr(record, f"displayed_{field}") else "not found on the page"

    section = re.match(SECTION, page.name)
    return {name: getattr(record, name) for name in ("status", "price", "currency", "price_trust", "coverage")} | {
        "url": page.name,
        "kind": facts.page_kind,
        "platform": page.evidence.platform or "unknown",
        "section": f"/{section[1] if section else ''}",
        "price_source": record.field_sources.get("price"),
        "price_check": check("price", "price_mismatch"),
        "stock_check": check("availability", "stock_mismatch"),
        "null_price": page.site.sells_products and record.null_reason is not None,
        "markup_null_price": page.site.sells_products and facts.markup_null_reason is not None,
        "quarantined": record.status == "quarantined",
        "mismatch": "price_mismatch" in codes,
        "guessed": record.field_sources.get("price") in ("visible", "llm"),
        "warnings": codes,
    }


def _layout(product: Node, page: Extraction) -> str:
    if variants := product.nodes("hasVariant") + product.referrers("isVariantOf"):
        return (
            f"a group of variants, each with {_offers_layout(max(variants, key=lambda node: len(node.all('offers'))))}"
        )
    reading = page.evidence.reading(product.syntax)
    prices = [offer.price for offer in reading.offers if offer.price] if reading else []
    owners = {price.pointer.partition(".offers")[0] for price in prices}
    layout = _offers_layout(product)
    return f"sibling products, each with {layout}" if layout.startswith("one Offer") and len(owners) > 1 else layout


def _offers_layout(product: Node) -> str:
    offers = product.nodes("offers") or product.referrers("itemOffered")
    if not offers:
        return "no offers"
    if aggregate := next((offer for offer in offers if offer.is_a("AggregateOffer")), None):
        return "an AggregateOffer" + " that lists its offers" * bool(aggregate.nodes("offers"))
    specified = any(offer.nodes("priceSpecification") for offer in offers)
    return ("one Offer" if len(offers) == 1 else "a list of Offers") + " with priceSpecification" * specified


def _pointers(reading: Reading) -> Iterator[str]:
    yield from (value.pointer for value in reading.fields.values())
    yield from (stated.pointer for stated in reading.properties.values())
    for offer in reading.offers:
        members = [*(getattr(offer, name) for name in Offer.__struct_fields__), *offer.identity.values()]
        yield from (member.pointer for member in members if isinstance(member, Value))


def _is_read(member: Literal | Node, pointers: set[str]) -> bool:
    return isinstance(member, Node) and any(inner.pointer in pointers for inner in member.all(*member.properties))


def _properties(node: Node, prefix: str, seen: set[Node]) -> Iterator[tuple[str, Literal | Node]]:
    for key, members in node.properties.items():
        path = f"{prefix}{node.spellings.get(key, key)}"
        for member in members[:_MOST_MEMBERS]:
            if key in _FOLLOWED and isinstance(member, Node):
                if member not in seen:
                    seen.add(member)
                    yield from _properties(member, f"{path}.", seen)
            elif not _CONSULTED.fullmatch(key):
                yield path, member


def _example(member: Literal | Node) -> str:
    if isinstance(member, Literal):
        return str(member.value).lower() if isinstance(member.value, bool) else member.text
    texts = (f"{member.spellings.get(key, key)}: {text}" for key in member.properties if (text := member.text(key)))
    return ", ".join(texts) or ", ".join(member.types) or member.written_id or ""
