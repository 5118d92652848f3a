"""DataFrames as tables that show whole values, and can be searched and sorted offline, and as CSV files."""

import hashlib
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from workbench.output import Row, cell_text, write_csv
from workbench.present.html import Html, details, join, link, nothing, tag
from workbench.running import attach, is_published
from workbench.wording import counted

Format = str | Callable[[Any], object]  # a format specification such as ".0%", or a function of the value

SEARCHABLE_FROM = 8
SHOWN_ROWS = 300
EMBEDDED_BYTES = 60_000  # a CSV up to this size can also be inside the page, so that it survives forwarding
# In characters.
_WRAPPED_FROM = 28
_WIDE_FROM = 70
_FOLDED_FROM = 200
_FOLDED_TO = 60


def table(
    frame: pd.DataFrame,
    *,
    formats: Mapping[str, Format] | None = None,
    labels: Mapping[str, str] | None = None,
    empty: str = "Nothing to show.",
    whole: bool = False,
    rows: int = SHOWN_ROWS,
) -> Html:
    """The frame's first `rows`, and on a published page a CSV of them all. Cells are text, unless they are `Html`.

    A long table scrolls, unless it is to be read `whole`.
    """
    if frame.empty:
        return nothing(empty)
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.set_axis(
        [" ".join(map(str, key)).strip() if isinstance(key, tuple) else key for key in frame], axis=1
    )
    headers, columns = [], []
    for key, column in frame.head(rows).items():
        name, values = str(key), _values(column)
        numeric = any(map(_is_number, values)) and all(value is None or _is_number(value) for value in values)
        label = (labels or {}).get(name, name.replace("_", " ") if is_published() else name)
        headers.append(tag("th", label, class_="wb-n" if numeric else None, tabindex=0))
        columns.append([_cell(value, (formats or {}).get(name), numeric) for value in values])
    body = Html("".join(f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True)))
    grid = tag("table", tag("thead", tag("tr", headers)), tag("tbody", body))
    box = tag("div", grid, class_=None if whole else "wb-scroll", style="overflow-x:auto")
    return tag("div", _toolbar(frame, rows), box, class_="wb-table")


def _toolbar(frame: pd.DataFrame, rows: int) -> Html | None:
    if len(frame) < SEARCHABLE_FROM and len(frame) <= rows:
        return None
    # The box stays hidden until the script that makes it work has run.
    box = tag("input", type="search", placeholder="Search", aria_label="Search this table", style="display:none")
    size = join(counted(len(frame), "row"))
    if len(frame) > rows:
        size = join(f"the first {rows:,} of ", size, [" · ", _as_csv(frame)] if is_published() else None)
    return tag("div", box, tag("span", tag("span", class_="wb-found"), size), class_="wb-toolbar")


def _as_csv(frame: pd.DataFrame) -> Html:
    def bare(value: Any) -> Any:
        return value.striptags() if isinstance(value, Html) else value

    columns = {str(name): map(bare, _values(column)) for name, column in frame.items()}
    text = csv_text((dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)), [*columns])
    return csv_link(f"tables/{hashlib.sha256(text.encode()).hexdigest()[:12]}.csv", text, "all as CSV")


def csv_text(rows: Iterable[Row], columns: Sequence[str]) -> str:
    text = io.StringIO()
    write_csv(rows, columns, text)
    return "\ufeff" + text.getvalue()  # the mark tells spreadsheets that it is UTF-8


def csv_link(name: str, content: str, words: str, embedded: bool = False) -> Html:
    """Attach a CSV file. Its link either holds the file too, or says that it needs the page's folder."""
    href, download = attach(name, content), name.rpartition("/")[2]
    if embedded and len(inline := "data:text/csv;charset=utf-8," + quote(content, safe="/:,")) <= EMBEDDED_BYTES:
        return tag("a", words, href=inline, download=download)
    return join(tag("a", words, href=href, download=download), " (needs this page's folder)")


def _values(column: pd.Series) -> list[Any]:
    values = (value.tolist() if isinstance(value, np.ndarray | ExtensionArray) else value for value in column.tolist())
    return [None if pd.api.types.is_scalar(value) and pd.isna(value) else value for value in values]


def _is_number(value: Any) -> bool:
    """An exact price is a decimal string, and sorts as its amount."""
    if isinstance(value, str):
        return bool(re.fullmatch(r"-?(0|[1-9][0-9]{0,9})(\.[0-9]+)?", value))
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _cell(value: Any, form: Format | None, numeric: bool) -> str:
    if value is None:
        return "<td></td>"
    content = join(_plain(value) if form is None else format(value, form) if isinstance(form, str) else form(value))
    if numeric:
        key = f"{float(value):.12g}"
        return f'<td class="wb-n"{"" if key == content else f" data-sort={key}"}>{content}</td>'
    text = content.striptags() if len(content) >= _WRAPPED_FROM else ""
    if len(text) >= _FOLDED_FROM and form is None and not isinstance(value, Html):
        return f'<td class="wb-wrap wb-wide">{details(f"{text[:_FOLDED_TO]}…", content)}</td>'
    if len(text) >= _WRAPPED_FROM:
        return f'<td class="wb-wrap{" wb-wide" * (len(text) >= _WIDE_FROM)}">{content}</td>'
    return f"<td>{content}</td>"


def _plain(value: Any) -> object:
    """
    >>> [str(_plain(value)) for value in (0.30000000000000004, 1e-9, True, ["a", 1], {"size": "M"})]
    ['0.3', '1e-09', 'yes', 'a, 1', 'size: M']
    """
    match value:
        case Html():
            return value
        case str():
            return value if " " in value else link(value)
        case bool() | np.bool_():
            return "yes" if value else "no"
        case float():
            return f"{round(value, 4):.15g}" if abs(value) >= 0.01 else f"{value:.3g}"
        case datetime():
            return value.strftime("%Y-%m-%d %H:%M %Z").strip()
        case date():
            return value.isoformat()
        case list() | tuple() | np.ndarray():
            return join(map(_plain, value), separator=", ")
        case dict():
            return join((join(key, ": ", _plain(item)) for key, item in value.items()), separator=", ")
    return cell_text(value)


def show_frames_as_tables() -> None:
    """Make every DataFrame of this notebook display as a `table`."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    if shell:
        formatter = shell.display_formatter.formatters["text/html"]
        formatter.for_type(pd.DataFrame, lambda frame: table(frame, empty="No rows.")._repr_html_())
