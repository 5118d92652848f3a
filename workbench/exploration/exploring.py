"""A new site, from a sample of its pages to settings that were checked on them."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

import pandas as pd
import tomlkit
from IPython.core.getipython import get_ipython
from IPython.display import display

from workbench.errors import UsageError
from workbench.exploration import proposal as proposing
from workbench.exploration.page import extract
from workbench.exploration.sample import ExploredPage, Selection, select
from workbench.exploration.search import find_value
from workbench.exploration.settings_file import Line, settings_with, write_settings
from workbench.exploration.survey import Survey
from workbench.model.folders import SETTINGS_FILE
from workbench.model.urls import UNKNOWN_HOST, named_host
from workbench.present.html import Html, Tone, callout, code_block, join, muted, paragraph, prose, tag
from workbench.present.session import tell
from workbench.present.tables import table
from workbench.running import ACCEPT_VARIABLE
from workbench.running.targets import sort_targets
from workbench.settings import Settings
from workbench.wording import counted, listed, percent
from workbench.workspace import Workspace

NO_HOST = (
    "Settings belong to a host, and these pages have no URL or canonical link. "
    "List them in a CSV file with the columns url and file, and explore and ingest that file."
)

_MOST_HOSTS = 8
_ENOUGH_PRODUCTS = 3

_log = logging.getLogger(__name__)


class Exploration(Survey):
    """A sample of a stored host, saved pages or a live site, with the frames of `Survey`. Nothing is stored."""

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
        super().__init__(select(workspace, asked, sample or None, render))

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

    def page(self, part_of_url: str = "") -> ExploredPage:
        """By default a product page of the commonest markup shape, with a price if any has one."""
        if part_of_url:
            if found := next((page for page in self.pages if part_of_url in page.name), None):
                return found
            raise UsageError(f"none of the {len(self.pages)} pages has {part_of_url!r} in its URL")
        shapes = Counter(tuple(page.evidence.shape) for page in self.products)
        pages = [page for page in self.products if page.record.price] or self.products or self.pages
        if not pages:  # an empty one, so that a notebook still runs to its end
            blank = extract("")
            return ExploredPage(blank.evidence, blank.outcome, blank.site, blank.page)
        return max(pages, key=lambda page: shapes[tuple(page.evidence.shape)])

    def find(self, value: str) -> pd.DataFrame:
        """A row per JSON path or selector (`place`) at which the value occurs, each tried on the `other_pages`:
        `found` counts those with a value there, and `agree` those where it is their own value of `field`."""
        return find_value(self.pages, str(value))

    def propose(self, selectors: Mapping[str, str] | None = None, *, host: str = "") -> "Proposal":
        """Settings that the host lacks. `selectors` are your own, by field; with a `host`, only for that one."""
        own = dict(selectors or {}) if not host or named_host(host) == self.host else {}
        is_unclaimed = bool(own and not host)
        host, pages = self.host or UNKNOWN_HOST, self.by_variant
        Settings.checked({"defaults": {"selectors": own}}, "your selectors")
        site = self.settings.site(host)
        lines = [proposing.pattern_line(pages)]
        if site.sells_products:
            lines = [
                proposing.entity_line(pages),
                proposing.grain_line(pages),
                proposing.decimal_mark_line(pages),
                *lines,
            ]
            lines += [proposing.selector_line(pages, field) for field in proposing.SELECTED_FIELDS if field not in own]
        if gains := self.rendering["url"][self.rendering["adds_price"].astype(bool)].nunique():
            lines.append(
                Line("render", True, f"markup with a price exists only after rendering on {counted(gains, 'page')}")
            )
        lines += [proposing.SelectorTrial.of(pages, field, selector).line for field, selector in own.items()]
        settled = self.settings.sites[host].model_fields_set if host in self.settings.sites else set()
        settled = settled | {"grain"} if site.grain == "variant" else settled
        new = [line for line in lines if line and line.key not in settled]
        currency = None if site.currency else proposing.currency_line(pages, host, self._stored_currencies())
        return Proposal(self.selection, host, new, currency, is_unclaimed)

    def conclude(self, proposal: "Proposal") -> Html:
        """Tell what was found and how to accept it. Only `workbench explore --accept` makes this accept anything."""
        tell(f"{self.host or 'No host'}: {counted(len(self.pages), 'page')}, {_recognised(self.pages)}.")
        if (answer := os.environ.get(ACCEPT_VARIABLE, "no")) != "no":
            if proposal.is_unclaimed:
                _announce("The notebook's own selectors name no `host`, so they are left out.", "warn")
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

    def _stored_currencies(self) -> Counter[str]:
        workspace = self.selection.workspace
        if not workspace.store.exists():
            return Counter()
        query = """SELECT currency, count(DISTINCT url_key) FROM pages
            WHERE host = $host AND field_sources['currency'] <> 'settings' GROUP BY ALL"""
        return Counter(dict(workspace.sql(query, {"host": self.host}).itertuples(index=False)))


@dataclass(frozen=True, repr=False)
class Proposal:
    selection: Selection
    host: str
    lines: list[Line]
    currency: Line | None  # apart from the lines, since only the user can vouch for it
    is_unclaimed: bool = False  # it has the user's own selectors, which may have been meant for another host

    def _lines(self, currency: str | None) -> list[Line]:
        if not currency:
            return self.lines
        code = currency.strip().upper()
        proposed = self.currency and self.currency.value == code
        return [*self.lines, self.currency if self.currency and proposed else Line("currency", code, "your choice")]

    def _settings(self, lines: list[Line]) -> tuple[str, Settings]:
        return settings_with(self.selection.workspace.settings_path, self.host, lines)

    @property
    def toml(self) -> str:
        """The currency is commented out, so that pasting the table accepts none."""
        lines = [f"# {line.comment}\n{line.toml}" for line in self.lines]
        if self.currency:
            lines.append(f"# {self.currency.comment}\n# {self.currency.toml}  # only if you accept it")
        return "\n".join([f"[sites.{tomlkit.string(self.host).as_string()}]", *lines, ""]) if lines else ""

    @cached_property
    def rates(self) -> pd.DataFrame:
        """The same pages as they are extracted now, with the lines, and with the proposed currency too."""
        cases = {"before": [], "after": self.lines}
        if self.currency:
            cases[f"after, with {self.currency.value}"] = [*self.lines, self.currency]
        runs = {name: self.selection.extracted(self._settings(lines)[1]) for name, lines in cases.items()}
        are_products = [any(page.is_product for page in versions) for versions in zip(*runs.values(), strict=True)]
        products = {
            name: [page for page, counts in zip(run, are_products, strict=True) if counts] for name, run in runs.items()
        }
        figures = {name: _rates(pages, products["before"]) for name, pages in products.items() if pages}
        return pd.DataFrame(figures).rename_axis("rate")

    def shortfalls(self, currency: str | None = None) -> list[str]:
        """Where accepting would not change the records as the lines promise, and what would."""
        lines = self._lines(currency)
        return proposing.shortfalls(self.selection.extracted(self._settings(lines)[1]), lines) if lines else []

    def call(self, currency: str | None) -> str:
        """The cell that accepts this proposal, and no other host's."""
        return f'proposal.accept(host="{self.host}"' + (f', currency="{currency}")' if currency else ")")

    def accept(self, currency: str | None = None, *, host: str = "") -> list[Line]:
        """Add the lines to `workbench.toml`, keeping its comments. A currency is written only if it is named here.

        A notebook is run again on other sites, so there the call must name the host that it is meant for.
        """
        if refusal := self._refusal(host, currency):
            _announce(f"A call of accept changed nothing for {self.host}: {refusal}", "warn")
            return []
        if self.host == UNKNOWN_HOST:
            raise UsageError(NO_HOST)
        if not (lines := self._lines(currency)):
            _announce(f"There is nothing to add for {self.host}.", "good")
            return []
        text, settings = self._settings(lines)
        write_settings(self.selection.workspace.settings_path, text)
        pages = self.selection.extracted(settings)
        afterwards = (
            "`workbench reprocess` redoes the stored" if self.selection.kept else "`workbench ingest` stores the"
        )
        told = [f"Added to `{SETTINGS_FILE}` for {self.host}:", *(f"  `{line.toml}`" for line in lines)]
        _announce("\n".join([*told, f"With these settings: {_recognised(pages)}. {afterwards} pages."]), "good")
        for shortfall in proposing.shortfalls(pages, lines):
            _announce(shortfall, "warn")
        return lines

    def _refusal(self, host: str, currency: str | None) -> str:
        if host and named_host(host) != self.host:
            return f"that decision is about {named_host(host)}."
        if not host and get_ipython():
            call = self.call(currency and "...")  # that code is the very thing not to carry over
            return f"it names no host, and may have been saved for another. If you mean this one, write `{call}`."
        return "the command was run without `--accept`." if os.environ.get(ACCEPT_VARIABLE) == "no" else ""

    def __repr__(self) -> str:
        return "\n".join([*(line.toml for line in self.lines), *(f"# {told}" for told in self.shortfalls())])

    def _repr_html_(self) -> str:
        if not self.toml:
            return muted("There is nothing to add to the settings.")._repr_html_()
        lines = [
            tag("span", line, class_="wb-key") if line.startswith("#") else tag("strong", line)
            for line in self.toml.splitlines()
        ]
        effect = table(
            self.rates, formats=dict.fromkeys(self.rates.columns, percent), labels={"rate": "on these pages"}
        )
        unmet = (callout(prose(told), tone="warn") for told in self.shortfalls())
        return join(code_block(join(lines, separator="\n")), unmet, effect)._repr_html_()


def _announce(message: str, tone: Tone) -> None:
    """Under the cell and in the terminal. A script hears only of what went wrong."""
    if get_ipython():
        tell(message)
        lines = (paragraph(prose(line)) for line in message.splitlines())
        display(callout(lines, tone=tone))  # type: ignore[no-untyped-call]
    elif tone == "warn":
        _log.warning("%s", message)


def _recognised(pages: Sequence[ExploredPage]) -> str:
    products = [page for page in pages if page.is_product]
    usable = sum(page.record.null_reason is None for page in products)
    is_priced = products and products[0].site.sells_products
    return f"{len(products)} recognised" + (f", {usable} with a usable price" if is_priced else "")


def _rates(pages: list[ExploredPage], before: list[ExploredPage]) -> dict[str, float]:
    records = [page.record for page in pages]
    prices: dict[str, list[float]] = {
        "null price": [record.null_reason is not None for record in records],
        "null price, markup alone": [page.outcome.facts.markup_null_reason is not None for page in pages],
        "quarantined": [record.status == "quarantined" for record in records],
        "price guessed from the page": [record.field_sources.get("price") in ("visible", "llm") for record in records],
        "price changed by the settings": [
            old.record.price is not None and float(old.record.price) != float(new.price or 0)
            for old, new in zip(before, records, strict=True)
        ],
    }
    fields: dict[str, list[float]] = {
        "with warnings": [bool(record.warnings) for record in records],
        "structured coverage": [record.coverage for record in records],
        "completeness": [len(page.outcome.facts.filled_fields) / len(page.site.tracked) for page in pages],
    }
    shares = prices | fields if pages[0].site.sells_products else fields
    return {name: fmean(values) for name, values in shares.items()}
