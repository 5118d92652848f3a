"""All hosts' open decisions in `decisions.csv`, what the user's answers would change, and applying them at once."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import mode

import pandas as pd

from workbench.analysis.review import WeeklyReview
from workbench.corpus.columns import plain_name
from workbench.corpus.files import File
from workbench.corpus.formats import refuse_workbook
from workbench.corpus.tables import csv_header, csv_rows
from workbench.errors import SourceError, UsageError
from workbench.exploration.page import Extraction
from workbench.exploration.proposal import Line, settings_with, shortfalls, write_settings
from workbench.exploration.sample import Selection, kept_pages, stated_currencies
from workbench.exploration.suggestions import currency_line, possible_currencies
from workbench.model.folders import DECISIONS_FILE
from workbench.model.money import EXPONENTS
from workbench.model.urls import UNKNOWN_HOST, named_host
from workbench.output import replacing, write_csv
from workbench.settings import Settings
from workbench.store.acknowledgements import Acknowledgement, add_acknowledgements
from workbench.wording import counted, quoted
from workbench.workspace import Workspace

CURRENCY, PREFER_PAGE, ACKNOWLEDGE = "currency", "prefer page", "acknowledge"
# The answer comes first, where a text editor needs no counting of commas.
COLUMNS = ["answer", "host", "decision", "suggested", "products", "evidence", "example", "until"]
SAMPLE = 5  # pages behind each decision's evidence and preview
LEAST_DISPUTES, LEAST_DISPUTED_SHARE = 2, 0.25  # of a host's products; fewer are no pattern

_NEEDED = ("host", "decision", "answer")
_NAMED_CODES = 4
_NOT_OPEN = "No such decision is open, so this answer is ignored."

# Each product URL counts by its latest fetch.
_UNSETTLED = f"""
    WITH products AS (
        SELECT host, url_key, arg_max(page_key, fetched_at) AS page_key, arg_max(CASE
            WHEN null_reason IN ('missing_currency', 'unknown_currency') THEN '{CURRENCY}'
            WHEN price_trust = 'disputed' AND list_contains(warning_codes, 'price_mismatch') THEN '{PREFER_PAGE}'
            ELSE '' END, fetched_at) AS decision
        FROM latest WHERE page_kind = 'product' AND host <> '{UNKNOWN_HOST}' GROUP BY host, url_key)
    SELECT host, decision, count(*) AS products, min_by(page_key, hash(url_key), {SAMPLE}) AS page_keys
    FROM products GROUP BY host, decision
    QUALIFY decision = '{CURRENCY}' OR (decision = '{PREFER_PAGE}'
        AND count(*) >= greatest({LEAST_DISPUTES}, {LEAST_DISPUTED_SHARE} * sum(count(*)) OVER (PARTITION BY host)))
    ORDER BY count(*) DESC, host, decision
"""


@dataclass(frozen=True)
class Decision:
    host: str
    decision: str  # one of the three kinds; `acknowledge` is followed by the alert's metric
    suggested: str = ""
    answer: str = ""
    until: str = ""
    products: int = 0  # that a setting would put right, or whose price an alert has made wrong or missing
    evidence: str = ""
    example: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.host, self.decision

    @property
    def kind(self) -> str:
        return ACKNOWLEDGE if self.decision.startswith(ACKNOWLEDGE) else self.decision

    @property
    def metric(self) -> str:
        return self.decision.removeprefix(ACKNOWLEDGE).strip()

    @property
    def currency(self) -> str:
        """The code that the answer names."""
        return (self.suggested if self.answer.lower() == "yes" else self.answer.upper()) * (self.kind == CURRENCY)


class Triage:
    """Reads the answers in `decisions.csv`. Only `apply` changes settings or acknowledges anything."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.path = workspace, workspace.path / DECISIONS_FILE
        self._settings = workspace.settings
        self._samples: dict[tuple[str, str], Selection] = {}
        self._open: list[Decision] = []
        if workspace.store.exists():
            self._unsettled = workspace.sql(_UNSETTLED)
            self._open = [*self._open_settings(), *self._open_alerts()]

    def __repr__(self) -> str:
        return f"<Triage of {counted(len(self._open), 'decision')}>"

    @property
    def decisions(self) -> pd.DataFrame:
        """A row per decision, with the columns of `decisions.csv` and its `kind`. Settings come first, by the
        `products` that they would put right, then alerts by their harm."""
        rows = [asdict(row) | {"kind": row.kind} for row in self._rows()]
        return pd.DataFrame(rows, columns=[*COLUMNS, "kind"])

    @property
    def disputes(self) -> pd.DataFrame:
        """A row per sampled page behind a `prefer page`: the `markup`'s price, the `page`'s, and their `pattern`."""
        rows = [
            (host, page.record.title, page.record.price, page.record.displayed_price, _dispute(page), page.name)
            for (host, decision), sample in self._samples.items()
            if decision == PREFER_PAGE
            for page in sample.extracted(self._settings)
        ]
        return pd.DataFrame(rows, columns=["host", "title", "markup", "page", "pattern", "url"])

    def save(self) -> None:
        """Bring the file up to date. Its answers stay."""
        _write_decisions(self.path, self._rows())

    def preview(self) -> pd.DataFrame:
        """What each answer would do. A setting is tried on a sample of the pages that it is meant for."""
        agreed = self._agreed()
        settings = self._settings_with(agreed)[1]
        rows = [(row.host, *self._effect(row, settings)) for row in agreed]
        return pd.DataFrame(rows, columns=["host", "change", "effect"])

    @property
    def code(self) -> str:
        """Names these very answers, so that an `apply` left in a notebook or a script applies no later ones."""
        answers = sorted((*row.key, row.answer, row.until, row.currency) for row in self._agreed())
        return hashlib.sha256(repr(answers).encode()).hexdigest()[:6] if answers else ""

    @property
    def next_step(self) -> str:
        rows, agreed = self._rows(), self._agreed()
        strays = [f"{row.host}, {row.decision}: {row.evidence}" for row in rows if row.evidence == _NOT_OPEN]
        if agreed:
            how = f"run this again with `-p apply {self.code}`, or set `apply` to that code in the notebook"
            step = f"Nothing has been changed. To apply {counted(len(agreed), 'answer')}, {how}."
        elif waiting := sum(not row.answer for row in rows):
            advice = f"Fill in `answer` in {self.path}, and run this again to see what would change."
            step = f"{counted(waiting, 'open decision')}. {advice}"
        else:
            step = "There is nothing to decide."
        return "\n".join([*strays, step])

    def apply(self, code: str) -> str:
        """Apply all answers if the code is theirs, or else none and fail. Returns what happened."""
        agreed, rows = self._agreed(), self._rows()
        if not agreed or code.strip().lower() != self.code:
            why = "is not the code of the answers in" if agreed else "is the code of nothing: no answer is waiting in"
            raise UsageError(
                f"{code!r} {why} {self.path}, so nothing was applied. "
                "Run this without `apply` to see what is open, what the answers would change, and their code"
            )
        text = self._settings_with(agreed)[0]
        if entries := [entry for row in agreed if row.kind == ACKNOWLEDGE for entry in self._entries(row)]:
            add_acknowledgements(self.workspace.path, entries)
        if hosts := [row.host for row in agreed if row.kind != ACKNOWLEDGE]:
            write_settings(self.workspace.settings_path, text)
        self._open = [row for row in self._open if row.key not in {done.key for done in agreed}]
        _write_decisions(self.path, [row for row in rows if row not in agreed])
        return f"Applied {counted(len(agreed), 'answer')}.{self._outcome(hosts) if hosts else ''}"

    def _outcome(self, hosts: list[str]) -> str:
        """Asking redoes the records under the new settings."""
        before = self._unsettled.query("host in @hosts")["products"].sum()
        after = self.workspace.sql(_UNSETTLED).query("host in @hosts")["products"].sum()
        return f" Their hosts had {counted(before, 'product')} waiting for a decision, and now have {after:,}."

    @cached_property
    def _review(self) -> WeeklyReview:
        return self.workspace.review()

    def _open_settings(self) -> Iterator[Decision]:
        stated = stated_currencies(self.workspace, list(self._unsettled["host"]))
        kept = kept_pages(self.workspace.store, [key for keys in self._unsettled["page_keys"] for key in keys])
        for host, decision, products, keys in self._unsettled.itertuples(index=False):
            site = self._settings.site(host)
            if not site.collect or (site.currency if decision == CURRENCY else "price" in site.sources):
                continue
            sample = Selection(self.workspace, host, kept=[kept[key] for key in keys])
            self._samples[host, decision], pages = sample, sample.extracted(self._settings)
            if decision == CURRENCY:
                suggested, evidence = _currency_evidence(pages, host, stated[host])
            else:
                suggested, evidence = "", _dispute_evidence(pages)
            yield Decision(host, decision, suggested, products=products, evidence=evidence, example=pages[0].name)

    def _open_alerts(self) -> Iterator[Decision]:
        for found in self._review.findings:
            if found.is_open:
                yield Decision(
                    found.host,
                    f"{ACKNOWLEDGE} {found.metric}",
                    products=max(found.wrong_prices, found.missing_prices),
                    evidence=f"Since {found.since}: {found.summary} {found.cause}",
                    example=next((page["url"] or "" for page in found.failing), ""),
                )

    def _rows(self) -> list[Decision]:
        """An answer to what is not open is kept and marked, since its host may only be mistyped."""
        answers = read_answers(self.path)
        rows = {row.key: row for row in self._open}
        for key, given in answers.items():
            row = rows.get(key) or replace(given, evidence=_NOT_OPEN)
            rows[key] = replace(row, answer=given.answer, until=given.until)
        return list(rows.values())

    def _agreed(self) -> list[Decision]:
        keys = {row.key for row in self._open}
        return [row for row in self._rows() if row.answer.lower() not in ("", "no") and row.key in keys]

    def _refusal(self, row: Decision, reason: str) -> UsageError:
        return UsageError(f"{self.path}: {row.host}, {row.decision}: {reason}")

    def _line(self, row: Decision) -> Line:
        if row.until:
            raise self._refusal(row, "a setting has no end, so leave `until` empty")
        if row.kind == PREFER_PAGE:
            if row.answer.lower() != "yes":
                raise self._refusal(row, f"answer yes or no, not {row.answer!r}")
            return Line("sources.price", ["visible"], row.evidence)
        if (code := row.currency) not in EXPONENTS:
            raise self._refusal(row, f"{row.answer!r} names no ISO 4217 code, such as EUR")
        return Line("currency", code, row.evidence if code == row.suggested else "your choice")

    def _entries(self, row: Decision) -> list[Acknowledgement]:
        try:
            return self._review.acknowledging(row.host, row.answer, row.metric, row.until)
        except UsageError as error:
            raise self._refusal(row, str(error)) from None

    def _settings_with(self, agreed: list[Decision]) -> tuple[str, Settings]:
        lines: dict[str, list[Line]] = {}
        for row in agreed:
            if row.kind != ACKNOWLEDGE:
                lines.setdefault(row.host, []).append(self._line(row))
        return settings_with(self.workspace.settings_path, lines)

    def _effect(self, row: Decision, settings: Settings) -> tuple[str, str]:
        if row.kind == ACKNOWLEDGE:
            until = self._entries(row)[0].until
            change = f'{ACKNOWLEDGE} "{row.metric}" {f"until {until}" if until else "for good"}'
            return change, "The alert stays in the report, and sets no exit status."
        line, sample = self._line(row), self._samples[row.key]
        pages = sample.extracted(settings)
        prices = zip(map(_price, sample.extracted(self._settings)), map(_price, pages), strict=True)
        changes = [f"{old} to {new}" for old, new in prices if old != new]
        such = f", such as {changes[0]}" if changes else ""
        effect = f"The price changes on {len(changes)} of {counted(len(pages), 'page')} tried{such}."
        return line.toml, " ".join([effect, *shortfalls(pages, [line])])


def _price(page: Extraction) -> str:
    record = page.record
    return f"{record.price} ({record.null_reason})" if record.null_reason else f"{record.price} {record.currency}"


def _currency_evidence(pages: list[Extraction], host: str, stated: Counter[str]) -> tuple[str, str]:
    """The code that the evidence points to, if there is one, and that evidence."""
    if line := currency_line(pages, host, stated):
        return str(line.value), line.evidence.partition("; ")[2]
    evidence = pages[0].evidence
    shown = next((price.text for price in evidence.display.prices if price.role == "current"), pages[0].record.price)
    possible, _ = possible_currencies([shown or ""])
    facts = [
        f"a price reads {quoted(shown or '')}",
        0 < len(possible or ()) <= _NAMED_CODES and f"that can be {' or '.join(sorted(possible or ()))}",
        evidence.language and f"the language is {quoted(evidence.language)}",
        stated and f"other pages state {', '.join(sorted(stated))}",
    ]
    return "", f"nothing points to one code: {'; '.join(str(fact) for fact in facts if fact)}"


def _dispute(page: Extraction) -> str:
    """The likely kind, with which the warning's message ends."""
    messages = (warning.message for warning in page.record.warnings if warning.code == "price_mismatch")
    return next(messages, "").rpartition("; ")[2]


def _dispute_evidence(pages: list[Extraction]) -> str:
    kinds = list(map(_dispute, pages))
    record = pages[kinds.index(kind := mode(kinds))].record
    among = f"on {kinds.count(kind)} of {counted(len(pages), 'sampled page')}"
    return f"the markup says {record.price} where the page shows {record.displayed_price}; {among}: {kind}"


def read_answers(path: Path) -> dict[tuple[str, str], Decision]:
    """The rows that have an answer, however a spreadsheet saved them."""
    if not path.exists() or not path.stat().st_size:
        return {}
    file, answers = File.at(path), dict[tuple[str, str], Decision]()
    refuse_workbook(file)
    if not set(_NEEDED) <= set(map(plain_name, csv_header(file, _is_header)[2])):
        raise SourceError(f"{path} needs the columns {', '.join(_NEEDED)}; delete it to start afresh")
    for place, cells, fault in csv_rows(file, _is_header):
        if fault:
            raise SourceError(f"{place}: {fault}")
        typed = {plain_name(name): _typed(cell) for name, cell in cells.items()}
        host, decision, answer, until = (typed.get(name, "") for name in (*_NEEDED, "until"))
        if answer and not host:
            raise SourceError(f"{place}: the answer {answer!r} has no host beside it; is there a comma too many?")
        row = Decision(named_host(host), decision.lower(), answer=answer, until=until)
        if answer and answers.setdefault(row.key, row) != row:
            raise SourceError(f"{place}: an earlier row gives {host} another answer on {decision}")
    return answers


def _is_header(names: Sequence[str]) -> bool:
    return "answer" in map(plain_name, names)


def _typed(cell: str) -> str:
    """What is not UTF-8 was saved by Excel on Windows. A leading apostrophe is our guard against formulas."""
    raw = cell.strip().removeprefix("'").encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")


def _write_decisions(path: Path, decisions: list[Decision]) -> None:
    with replacing(path.resolve()) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(map(asdict, decisions), COLUMNS, file)
