"""Rows from the workbooks of Excel and LibreOffice."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from workbench.corpus.files import File
from workbench.corpus.tables import TITLE_LINES, Row, is_comment, named_row
from workbench.errors import SourceError

Sheet = Any  # calamine's
IsHeader = Callable[[Sequence[str]], bool]


def read_sheets(file: File) -> dict[str, Sheet]:
    """Those that are not hidden, by name."""
    import python_calamine as calamine

    if file.suffix == ".numbers":
        raise SourceError(f"{file.origin}: Numbers' own format is not read; export the sheet for Excel, or as CSV")
    try:
        with file.open() as stream:
            workbook = calamine.CalamineWorkbook.from_filelike(stream)
        shown = (each.name for each in workbook.sheets_metadata if each.visible == calamine.SheetVisibleEnum.Visible)
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
        return {name: sheet for name, sheet in sheets.items() if sheet.start}
    except calamine.PasswordError:
        raise SourceError(f"{file.origin}: the workbook is protected with a password") from None
    except calamine.CalamineError as error:
        raise SourceError(f"{file.origin}: the workbook is damaged or cut off ({error})") from None


def workbook_header(sheets: dict[str, Sheet], is_header: IsHeader) -> list[str]:
    """Where no row passes for the header, the widest is the best guess."""
    tops = [_texts(cells) for sheet in sheets.values() for cells in islice(sheet.iter_rows(), TITLE_LINES)]
    named = [list(filter(None, names)) for names in tops]
    return next(filter(is_header, named), None) or max(named, key=len, default=[])


def workbook_rows(sheets: dict[str, Sheet], origin: str, is_header: IsHeader) -> Iterator[Row]:
    """Those below the header, in every sheet that has one."""
    for name, sheet in sheets.items():
        rows = enumerate(sheet.iter_rows(), 1)
        header = next(filter(is_header, (_texts(cells) for _, cells in islice(rows, TITLE_LINES))), None)
        for number, cells in rows if header else ():
            if header and any(texts := _texts(cells)) and texts != header and not is_comment(texts):
                yield named_row(f"{origin}, sheet {name!r}, row {number}", header, cells)


def _texts(cells: Sequence[Any]) -> list[str]:
    return [str(cell).removesuffix(".0" if isinstance(cell, float) else "").strip() for cell in cells]
