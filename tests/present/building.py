import ast

import altair as alt
import nbformat
import pandas as pd
from nbformat import v4

from workbench.present.charts import use_charts
from workbench.present.html import Html
from workbench.present.tables import table
from workbench.running.copies import packaged_notebooks
from workbench.running.pages import notebook_page


def write_notebook(path, *sources, parameters=None):
    """A source that starts with `# ` is prose."""
    cells = [v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})] if parameters else []
    cells += [(v4.new_markdown_cell if source.startswith("# ") else v4.new_code_cell)(source) for source in sources]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=cells), path)
    return path


def page_of(name, workspace, edits=(), **parameters):
    """A shipped notebook's page, with its cells run in this process. Each edit replaces the first match of a text."""
    notebook, names = nbformat.read(packaged_notebooks()[name], as_version=4), {}
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for old, new in edits:
        cell = next(cell for cell in cells if old in cell.source)
        cell.source = cell.source.replace(old, new, 1)
    for cell in cells:
        *statements, last = ast.parse(cell.source).body
        exec(ast.unparse(statements), names)
        shown = (eval if isinstance(last, ast.Expr) else exec)(ast.unparse(last), names)
        cell.outputs = [] if shown is None else [output_of(shown)]
        names |= {"workspace": str(workspace), **parameters} if "parameters" in cell.metadata.get("tags", []) else {}
    return Html(notebook_page(notebook, name).partition("<main>")[2])


def output_of(shown):
    """What a cell that ends in it displays."""
    if isinstance(shown, alt.TopLevelMixin):
        use_charts()
        bundle = alt.renderers.get()(shown.to_dict())
    else:
        bundle = {"text/html": (table(shown) if isinstance(shown, pd.DataFrame) else shown)._repr_html_()}
    return v4.new_output("display_data", bundle[0] if isinstance(bundle, tuple) else bundle)
