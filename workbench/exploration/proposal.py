"""Proposed settings: what they would do to the pages, and their way into `workbench.toml` once the user accepts them.

The user's own text in that file is left as it is."""

import codecs
import logging
import os
import re
import tomllib
from collections import Counter
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
import tomlkit
from IPython.core.getipython import get_ipython
from IPython.display import display
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable, Table

from workbench.errors import SettingsError, UsageError
from workbench.exploration.page import Extraction
from workbench.exploration.sample import Selection
from workbench.exploration.search import agrees
from workbench.model.folders import SETTINGS_FILE
from workbench.model.record import Claim, used_claim
from workbench.model.urls import UNKNOWN_HOST, named_host, named_path
from workbench.output import replacing
from workbench.present.html import Tone, callout, code_block, join, muted, paragraph, prose, tag
from workbench.present.tables import table
from workbench.running import ACCEPT_VARIABLE, tell
from workbench.settings import Settings
from workbench.wording import counted, for_terminal, listed, percent

Pages = Sequence[Extraction]
Tables = MutableMapping[str, Any]

NO_HOST = (
    "Settings belong to a host, and these pages have no URL or canonical link. "
    "List them in a CSV file with the columns url and file, and explore and ingest that file."
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Line:
    """One setting, and why it is proposed."""

    key: str  # such as `grain` or `selectors.price`
    value: str | bool | list[str]
    evidence: str

    @property
    def comment(self) -> str:
        return for_terminal(" ".join(self.evidence.split()))

    @property
    def toml(self) -> str:
        return f"{self.key} = {_item(self.value).as_string()}"

    def __repr__(self) -> str:
        return self.toml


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
        if self.currency and self.currency.value == code:
            return [*self.lines, self.currency]
        return [*self.lines, Line("currency", code, "your choice")]

    def _tried(self, lines: list[Line]) -> list[Extraction]:
        return self.selection.extracted(settings_with(self.selection.workspace.settings_path, {self.host: lines})[1])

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
        runs = {name: self._tried(lines) for name, lines in cases.items()}
        are_products = [any(page.is_product for page in versions) for versions in zip(*runs.values(), strict=True)]
        products = {
            name: [page for page, counts in zip(run, are_products, strict=True) if counts] for name, run in runs.items()
        }
        figures = {name: _rates(pages, products["before"]) for name, pages in products.items() if pages}
        return pd.DataFrame(figures).rename_axis("rate")

    def shortfalls(self, currency: str | None = None) -> list[str]:
        """Where accepting would not change the records as the lines promise, and what would."""
        lines = self._lines(currency)
        return shortfalls(self._tried(lines), lines) if lines else []

    def call(self, currency: str | None) -> str:
        """The cell that accepts this proposal, and no other host's."""
        return f'proposal.accept(host="{self.host}"' + (f', currency="{currency}")' if currency else ")")

    def accept(self, currency: str | None = None, *, host: str = "") -> list[Line]:
        """Add the lines to `workbench.toml`, keeping its comments. A currency is written only if it is named here.

        A notebook is run again on other sites, so there the call must name the host that it is meant for.
        """
        if refusal := self._refusal(host, currency):
            announce(f"A call of accept changed nothing for {self.host}: {refusal}", "warn")
            return []
        if self.host == UNKNOWN_HOST:
            raise UsageError(NO_HOST)
        if not (lines := self._lines(currency)):
            announce(f"There is nothing to add for {self.host}.", "good")
            return []
        path = self.selection.workspace.settings_path
        text, settings = settings_with(path, {self.host: lines})
        write_settings(path, text)
        pages = self.selection.extracted(settings)
        afterwards = (
            "`workbench reprocess` redoes the stored" if self.selection.kept else "`workbench ingest` stores the"
        )
        told = [f"Added to `{SETTINGS_FILE}` for {self.host}:", *(f"  `{line.toml}`" for line in lines)]
        announce("\n".join([*told, f"With these settings: {recognised(pages)}. {afterwards} pages."]), "good")
        for shortfall in shortfalls(pages, lines):
            announce(shortfall, "warn")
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


def announce(message: str, tone: Tone) -> None:
    """Under the cell and in the terminal. A script hears only of what went wrong."""
    if get_ipython():
        tell(message)
        lines = (paragraph(prose(line)) for line in message.splitlines())
        display(callout(lines, tone=tone))  # type: ignore[no-untyped-call]
    elif tone == "warn":
        _log.warning("%s", message)


def recognised(pages: Pages) -> str:
    products = product_pages(pages)
    usable = sum(page.record.null_reason is None for page in products)
    is_priced = products and products[0].site.sells_products
    return f"{len(products)} recognised" + (f", {usable} with a usable price" if is_priced else "")


def _rates(pages: list[Extraction], before: list[Extraction]) -> dict[str, float]:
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


def shortfalls(pages: Pages, lines: Sequence[Line]) -> list[str]:
    """Where the lines do not do what they promise, and why. The pages must have been extracted with them."""
    products = product_pages(pages)
    told = []
    for line in lines:
        kind, _, field = line.key.partition(".")
        if kind == "currency":
            reasons = Counter(_why_no_currency(page, str(line.value)) for page in products)
        elif kind in ("selectors", "sources"):
            source = "selector" if kind == "selectors" else line.value[0] if isinstance(line.value, list) else ""
            reasons = Counter(_why_not_taken(page, field, source) for page in products)
            if kind == "selectors" and not any(_claim(page, field, source) for page in products):
                reasons["it finds nothing there"] = len(products)
        else:
            continue
        told += [
            f"`{line.key}` changes nothing on {share_of(n, products)}: {why}."
            for why, n in reasons.items()
            if why and n
        ]
    return told


def _why_no_currency(page: Extraction, code: str) -> str | None:
    record = page.record
    if record.currency:
        return None if record.currency == code else f"the shop states {record.currency}, which no setting overrules"
    if record.null_reason not in ("missing_currency", "unknown_currency"):
        return None
    stated = (claim.value.raw for claim in page.outcome.trace.get("currency", []) if not claim.parsed)
    if other := next((text for text in stated if re.fullmatch("[A-Z]{3,4}", text)), None):
        remedy = Line("placeholders.currency", [other], "").toml
        return f"the markup states {other}, which may be another unit; if it means {code}, add `{remedy}`"
    return f"the sign or code on the page rules out {code}"


def _claim(page: Extraction, field: str, source: str) -> Claim | None:
    return next((claim for claim in page.outcome.trace.get(field, []) if claim.source == source), None)


def _why_not_taken(page: Extraction, field: str, source: str) -> str | None:
    """None also where the source has no value, or the one that the record has anyway."""
    claim, used = _claim(page, field, source), used_claim(page.outcome.trace.get(field, []))
    if not claim or claim is used or (used and agrees(page, field, claim.value.raw, or_displayed=False)):
        return None
    if used and claim.fate != "refused" and source not in page.site.sources.get(field, ()):
        remedy = Line(f"sources.{field}", [source], "").toml
        return f"{used.source} goes first and says otherwise; to overrule it, add `{remedy}`"
    return f"its value is refused{f' as {claim.warnings[-1].code}' if claim.warnings else ''}"


def product_pages(pages: Pages) -> list[Extraction]:
    return [page for page in pages if page.is_product]


def share_of(count: int, pages: Pages) -> str:
    return f"{count} of {counted(len(pages), 'product page')}"


def _item(value: str | bool | list[str]) -> Any:
    """
    >>> print(_item([r"\\d+$", "a[b='c']"]).as_string())
    ['\\d+$', "a[b='c']"]
    """
    if isinstance(value, bool):
        return tomlkit.item(value)
    if isinstance(value, list):
        return tomlkit.item([_item(member) for member in value])
    reads_better_literal = ("\\" in value or '"' in value) and "'" not in value and value.isprintable()
    return tomlkit.string(value, literal=reads_better_literal)


def with_lines(text: str, host: str, lines: Sequence[Line]) -> str:
    """The settings text with the lines in the host's table. A list goes before what the key already has."""
    document = tomlkit.parse(text)
    sites = _own_key(document, "sites")
    if sites not in document:
        document[sites] = tomlkit.table(is_super_table=True)
    tables: Any = document[sites]
    name = next((name for name in tables if named_host(name) == host and not named_path(name)), None)
    if name is None and not isinstance(tables, InlineTable):
        # A new table goes at the end, where it cannot come between a comment and what that comment is about.
        header = f"[{sites}.{tomlkit.string(host).as_string()}]\n"
        body = "".join(f"# {line.comment}\n{line.toml}\n" for line in lines)
        return f"{text.rstrip()}\n\n{header}{body}".lstrip()
    if name is None:
        name, tables[host] = host, tomlkit.inline_table()
    for line in lines:
        _set(tables[name], line)
    return tomlkit.dumps(document)


def _own_key(table: Tables, key: str) -> str:
    return next((own for own in table if own.lower() == key), key)


def _set(table: Tables, line: Line) -> None:
    outer, _, inner = line.key.partition(".")
    key, item = _own_key(table, outer), _item(line.value)
    if inner and (key in table or isinstance(table, InlineTable)):
        table.setdefault(key, tomlkit.inline_table())
        table, key, inner = table[key], _own_key(table[key], inner), ""
    if key not in table:
        name: Any = tomlkit.key([key, inner]) if inner else key
        table[name] = item.comment(line.comment) if isinstance(table, Table) else item
    elif isinstance(line.value, list):
        if isinstance(table[key], str):
            table[key] = [table[key]]
        for member in reversed(item):
            if member in table[key]:
                table[key].remove(member)
            table[key].insert(0, member)
    else:
        table[key] = item


def settings_with(path: Path, lines: Mapping[str, Sequence[Line]]) -> tuple[str, Settings]:
    """What the settings file would say with each host's lines added, and what that would mean."""
    text = path.read_text("utf-8-sig") if path.exists() else ""
    try:
        for host, own in lines.items():
            text = with_lines(text, host, own) if own else text
        return text, Settings.checked(tomllib.loads(text), f"the proposal for {listed(list(lines), 3)}")
    except (TOMLKitError, tomllib.TOMLDecodeError) as error:
        raise SettingsError(
            f"{path}: the proposal does not fit into this file ({error}); paste it in by hand"
        ) from None


def write_settings(path: Path, text: str) -> None:
    """Replace the file at once, keeping its line ends, byte-order mark, permissions and any link to it."""
    path = path.resolve()
    try:
        old = path.read_bytes() if path.exists() else b""
        encoding = "utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"
        with replacing(path) as draft:
            draft.write_text(text, encoding, newline="\r\n" if b"\r\n" in old else "\n")
    except OSError as error:
        raise SettingsError(f"cannot write {path}: {error.strerror}") from None
