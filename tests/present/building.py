import nbformat
from nbformat import v4


def write_notebook(path, *sources, parameters=None):
    """A source that starts with `# ` is prose."""
    cells = [v4.new_code_cell(parameters, metadata={"tags": ["parameters"]})] if parameters else []
    cells += [(v4.new_markdown_cell if source.startswith("# ") else v4.new_code_cell)(source) for source in sources]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(v4.new_notebook(cells=cells), path)
    return path
