"""Run a notebook's cells with papermill, in the interpreter that called us."""

import logging
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.engines import papermill_engines

# jsonschema spends a second on importing this optional checker of IRIs, which no notebook or chart needs.
_WITHOUT_IRIS = "--IPKernelApp.code_to_run=__import__('sys').modules.update(rfc3987_syntax=None)"

# A fault is reported once, by the caller, and Ctrl-C is none.
logging.getLogger("papermill").addHandler(logging.NullHandler())
logging.getLogger("asyncio").addFilter(lambda record: not (record.exc_info and record.exc_info[0] is DeadKernelError))


class Fault(NamedTuple):
    cell: str
    error: str  # its type's name, if there is one
    message: str


def execute(notebook: NotebookNode, folder: Path, environment: Mapping[str, str]) -> Fault | None:
    """Fill in the notebook's outputs, working in the folder. Returns what went wrong and where, if anything did."""
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    with tempfile.TemporaryDirectory(prefix="wb") as sockets:
        try:
            papermill_engines.execute_notebook_with_engine(
                None,
                notebook,
                kernel_name="python3",
                progress_bar=False,
                start_timeout=300,
                extra_arguments=[_WITHOUT_IRIS],
                kernel_manager_class=_own_kernel(Path(sockets), environment),
                resources={"metadata": {"path": str(folder)}},
            )
        except DeadKernelError:
            running = [cell for cell in notebook.cells if cell.metadata.papermill.get("start_time")][-1]
            return Fault(_named(notebook, running), "", "the kernel died, perhaps for lack of memory")
    for cell in notebook.cells:
        # Papermill lets sys.exit(0) pass, although the cells after it never ran, and also a chart that cannot be drawn.
        errors = [(out.ename, out.evalue) for out in cell.get("outputs", ()) if out.output_type == "error"]
        if cell.metadata.papermill.get("exception") or (errors and "raises-exception" not in cell.metadata.tags):
            return Fault(_named(notebook, cell), *next(iter(errors), ("", "it raised an exception")))
    return None


def _named(notebook: NotebookNode, cell: NotebookNode) -> str:
    first_line = cell.source.strip().partition("\n")[0]
    return f"cell {notebook.cells.index(cell) + 1} ({first_line[:70]})"


def _own_kernel(sockets: Path, environment: Mapping[str, str]) -> type[AsyncKernelManager]:
    class OwnKernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            if os.name == "posix":  # a socket in a private folder, where TCP is open to every local user
                options |= {"transport": "ipc", "ip": str(sockets / "k")}
            # With no folder to search, `python3` can only mean this interpreter.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        def start_kernel(self, *arguments: Any, **options: Any) -> Any:
            # What cells print is kept in the notebook. The process's own streams only repeat it.
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            return super().start_kernel(*arguments, **options | quiet, env={**os.environ, **environment})

    return OwnKernel
