"""Execute a notebook with papermill in this interpreter, and publish its page only when every cell has run."""

import json
import logging
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from filelock import FileLock
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.engines import papermill_engines
from papermill.iorw import load_notebook_node

from workbench.errors import SettingsError, SourceError, StoreError, UsageError, WorkbenchError
from workbench.model.folders import REPORTS, STORE
from workbench.model.url_secrets import without_secrets_in
from workbench.running import MESSAGE_FILE, OUTPUT_VARIABLE
from workbench.running.copies import advice_on, find_notebook, packaged_notebooks, update_copies
from workbench.running.pages import PAGE, notebook_page
from workbench.running.parameters import declared_parameters, hide_secrets, inject_parameters
from workbench.store.manifest import read_manifest
from workbench.wording import slug

_PUBLISHED = ".published.json"  # the files of the last run, so that the next removes those and no others
_STAGING = ".running-"
_ABANDONED_AFTER = 24 * 3600  # seconds
_NEED_A_STORE = ("weekly_report", "host_profile", "investigate", "triage")
_OWN_ERRORS = {kind.__name__: kind for kind in (WorkbenchError, UsageError, SettingsError, SourceError, StoreError)}
# jsonschema spends a second on importing this optional checker of IRIs, which no notebook or chart needs.
_WITHOUT_IRIS = "--IPKernelApp.code_to_run=__import__('sys').modules.update(rfc3987_syntax=None)"

Destination = Path | Callable[[Path], Path]  # or what finds it, given the folder of the files that the run attached

# A fault is reported once, by the caller, and Ctrl-C is none.
logging.getLogger("papermill").addHandler(logging.NullHandler())
logging.getLogger("asyncio").addFilter(lambda record: not (record.exc_info and record.exc_info[0] is DeadKernelError))


class _Fault(NamedTuple):
    cell: str
    error: str  # its type's name, if there is one
    message: str


class NotebookError(WorkbenchError):
    """A notebook cannot be read, or one of its cells failed."""


@dataclass(frozen=True)
class NotebookRun:
    html: Path
    notebook: Path  # executed, with its outputs
    files: tuple[Path, ...] = ()  # what the notebook attached
    message: str = ""  # what it had to tell

    @property
    def folder(self) -> Path:
        return self.html.parent

    def _repr_html_(self) -> str:
        return f"<p>Written to <code>{escape(str(self.html))}</code></p>"


def run_notebook(
    workspace: Path,
    notebook: str | Path,
    parameters: Mapping[str, Any],
    destination: Destination | None = None,
    **environment: str,
) -> NotebookRun:
    """Execute a notebook into a folder, by default `reports/<its name>`. A `workspace` parameter is filled in."""
    stand_ins = update_copies(workspace)
    path = find_notebook(workspace, notebook)
    path = stand_ins.get(path.resolve(), path)
    if path.stem in _NEED_A_STORE:
        read_manifest(workspace / STORE)  # in the wrong folder, an empty page would mislead
    try:
        return _run(workspace, path, parameters, destination or workspace / REPORTS / slug(path.stem), environment)
    except (NotebookError, UsageError) as error:
        raise type(error)(f"{error}{advice_on(path, workspace)}") from None


def _run(
    workspace: Path, path: Path, parameters: Mapping[str, Any], destination: Destination, environment: Mapping[str, str]
) -> NotebookRun:
    node = _read(path)
    own = {"workspace": str(workspace)} if "workspace" in declared_parameters(node, path.name) else {}
    inject_parameters(node, path.name, own | dict(parameters))
    reports = workspace / REPORTS
    names = [slug(path.stem), *([destination.name] if isinstance(destination, Path) else [])]
    failed = reports / "failed" / f"{'-'.join(dict.fromkeys(names))}.ipynb"
    # A notebook works in its own folder, as it does in JupyterLab.
    folder = workspace if path in packaged_notebooks().values() else path.parent
    try:
        reports.mkdir(exist_ok=True)
        _sweep(reports)
        with tempfile.TemporaryDirectory(prefix=_STAGING, dir=reports) as temporary:
            staged = Path(temporary)
            fault = _execute(node, folder, {**environment, OUTPUT_VARIABLE: temporary})
            hide_secrets(node)
            if fault:
                _write(node, failed)
                raise _error(fault, path, failed)
            destination = destination if isinstance(destination, Path) else destination(staged)
            message = _taken(staged / MESSAGE_FILE)
            attached = sorted(file.relative_to(staged) for file in staged.rglob("*") if file.is_file())
            _write(node, staged / path.name)
            (staged / PAGE).write_text(notebook_page(node, path.stem), "utf-8", errors="replace")
            with FileLock(reports / ".lock"):
                _publish(staged, destination)
        failed.unlink(missing_ok=True)
    except OSError as error:
        raise WorkbenchError(f"cannot write {error.filename or reports}: {error.strerror}") from None
    files = tuple(destination / file for file in attached)
    return NotebookRun(destination / PAGE, destination / path.name, files, message)


def _execute(notebook: NotebookNode, folder: Path, environment: Mapping[str, str]) -> _Fault | None:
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
            return _Fault(_named(notebook, running), "", "the kernel died, perhaps for lack of memory")
    for cell in notebook.cells:
        # Papermill lets sys.exit(0) pass, although the cells after it never ran, and also a chart that cannot be drawn.
        errors = [(out.ename, out.evalue) for out in cell.get("outputs", ()) if out.output_type == "error"]
        if cell.metadata.papermill.get("exception") or (errors and "raises-exception" not in cell.metadata.tags):
            return _Fault(_named(notebook, cell), *next(iter(errors), ("", "it raised an exception")))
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


def _error(fault: _Fault, notebook: Path, kept: Path) -> WorkbenchError:
    """One of our own is meant for the user, so its message comes first."""
    where, what = f"{notebook.name} failed in {fault.cell}", ": ".join(filter(None, [fault.error, fault.message]))
    text = f"{fault.message}\n{where}." if fault.error in _OWN_ERRORS else f"{where}: {what}"
    return _OWN_ERRORS.get(fault.error, NotebookError)(f"{without_secrets_in(text)}\nThe failed run is kept as {kept}")


def _read(path: Path) -> NotebookNode:
    try:
        text = path.read_text("utf-8-sig")
        node: NotebookNode = load_notebook_node(nbformat.reads(text, as_version=4))  # type: ignore[no-untyped-call]
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        raise NotebookError(f"{path} cannot be read as a notebook: {error}") from None
    return node


def _sweep(reports: Path) -> None:
    """A run that was killed could not tidy up after itself."""
    for folder in reports.glob(f"{_STAGING}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_AFTER:
                shutil.rmtree(folder)


def _taken(path: Path) -> str:
    text = path.read_text("utf-8").strip() if path.exists() else ""
    path.unlink(missing_ok=True)
    return text


def _write(node: NotebookNode, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(nbformat.writes(node), "utf-8", errors="replace")  # type: ignore[no-untyped-call]


def _publish(staged: Path, destination: Path) -> None:
    """Rename each file into place, the page last: a reader always finds a whole page, and all that it links to."""
    names = [file.relative_to(staged).as_posix() for file in staged.rglob("*") if file.is_file()]
    record = destination / _PUBLISHED
    earlier = json.loads(record.read_bytes()) if record.exists() else []
    (staged / _PUBLISHED).write_text(json.dumps(sorted(names)), "utf-8")
    for name in [*sorted(names, key=lambda name: name == PAGE), _PUBLISHED]:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).replace(destination / name)
    stale = set(earlier) - set(names)
    for file in list(destination.rglob("*")):
        if file.relative_to(destination).as_posix() in stale:
            file.unlink()
