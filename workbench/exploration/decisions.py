"""The workspace's `decisions.csv`: a row for each open decision, with a cell for the user's answer."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from workbench.corpus.columns import plain_name
from workbench.corpus.files import File
from workbench.corpus.formats import refuse_workbook
from workbench.corpus.tables import csv_header, csv_rows
from workbench.errors import SourceError
from workbench.model.urls import named_host
from workbench.output import replacing, write_csv

CURRENCY, PREFER_PAGE, ACKNOWLEDGE = "currency", "prefer page", "acknowledge"
_NEEDED = ("host", "decision", "answer")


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
    def is_agreed(self) -> bool:
        return self.answer.lower() not in ("", "no")


# The answer comes first, where a text editor needs no counting of commas.
COLUMNS = ["answer", "host", "decision", "suggested", "products", "evidence", "example", "until"]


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


def write_decisions(path: Path, decisions: list[Decision]) -> None:
    with replacing(path.resolve()) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(map(asdict, decisions), COLUMNS, file)
