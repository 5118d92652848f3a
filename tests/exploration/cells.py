"""A shipped notebook's cells, run without a kernel and with the edits that an analyst would make."""

import ast

import altair as alt
import nbformat
import pandas as pd
import turbohtml

from workbench.present.tables import table
from workbench.running.copies import packaged_notebooks


class Cells:
    def __init__(self, name, workspace, *edits, **parameters):
        cells = [cell for cell in nbformat.read(packaged_notebooks()[name], 4).cells if cell.cell_type == "code"]
        for old, new in edits:
            [cell] = [cell for cell in cells if old in cell.source]
            cell.source = cell.source.replace(old, new, 1)
        self.names, self._results = {}, {}
        for cell in cells:
            *statements, last = ast.parse(cell.source).body
            is_shown = isinstance(last, ast.Expr)
            exec(compile(ast.Module(statements + [last] * (not is_shown), []), name, "exec"), self.names)
            if is_shown:
                self._results[cell.source] = eval(compile(ast.Expression(last.value), name, "eval"), self.names)
            if "parameters" in cell.metadata.get("tags", ()):
                self.names |= {"workspace": str(workspace.path)} | parameters
        self.text = " ".join(turbohtml.parse(_html(result)).root.text for result in self._results.values())

    def result(self, part_of_cell):
        [found] = [result for source, result in self._results.items() if part_of_cell in source]
        return found

    def column(self, part_of_cell, number=0):
        rows = turbohtml.parse(_html(self.result(part_of_cell))).select("tbody tr")
        return [row.select("td")[number].text for row in rows]


def _html(result):
    if isinstance(result, alt.TopLevelMixin):
        result.to_dict()  # which validates it
        return ""
    return "" if result is None else (table(result) if isinstance(result, pd.DataFrame) else result)._repr_html_()
