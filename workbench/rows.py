"""Rows as JSON Lines, or as CSV that is safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, TextIO

import msgspec

from workbench.safe_text import for_spreadsheet

Row = Mapping[str, Any]

_json = msgspec.json.Encoder(enc_hook=str)


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bool | list | tuple | dict | msgspec.Struct):
        return _json.encode(value).decode()
    return str(value)


def write_jsonl(rows: Iterable[Row], file: TextIO) -> None:
    for row in rows:
        # Some readers split lines at these two as well.
        file.write(_json.encode(row).decode().replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n")


def write_csv(rows: Iterable[Row], columns: Sequence[str], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(map(for_spreadsheet, columns))
    writer.writerows([for_spreadsheet(cell_text(row[column])) for column in columns] for row in rows)
