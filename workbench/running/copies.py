"""The shipped notebooks, and a workspace's copies: an unedited copy follows the package, an edited one is left alone.

A copy carries in its metadata the digest of the cells that it was given. While they still have it, it is unedited."""

import hashlib
import json
import logging
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import UsageError, WorkbenchError
from workbench.model.folders import NOTEBOOKS
from workbench.output import replacing

_PACKAGE = Path(__file__).parents[1]
_STAMP = "workbench_digest"
# Of the notebooks that were copied before copies carried their digest. The list never grows.
_UNSTAMPED = {
    "fe7ace8e38f25174",  # explore_site
    "4c07de437f4ee08a",  # explore_site
    "b63abec0ff801277",  # host_profile
    "ac1f20201d898f99",  # host_profile
    "d8ee8212083a3f17",  # host_profile
    "8d89ec5caca2a222",  # investigate
    "64f520d5e4502690",  # investigate
    "c86ef4382e20a94b",  # weekly_report
    "ab179753f3a16a4f",  # weekly_report
    "86989c019aa8ef8a",  # weekly_report
}

_log = logging.getLogger(__name__)


class _Copy(NamedTuple):
    is_edited: bool
    is_behind: bool  # it was made from another version of the shipped notebook
    metadata: dict[str, Any]


def packaged_notebooks() -> dict[str, Path]:
    """A wheel holds them inside the package, and a checkout beside it."""
    folder = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"
    return {path.stem: path for path in sorted(folder.glob("*.ipynb"))}


def copy_notebooks(workspace: Path) -> list[Path]:
    """Give the workspace the notebooks that it lacks, and return those."""
    missing = {copy: shipped for copy, shipped in _places(workspace).items() if not copy.exists()}
    try:
        (workspace / NOTEBOOKS).mkdir(parents=True, exist_ok=True)
        for copy, shipped in missing.items():
            _write(copy, shipped, {})
    except OSError as error:
        raise WorkbenchError(f"cannot copy the notebooks to {workspace / NOTEBOOKS}: {error.strerror}") from None
    return list(missing)


def update_copies(workspace: Path) -> dict[Path, Path]:
    """Replace the outdated, unedited copies. Returns those that cannot be written, each with the one to run instead."""
    stand_ins = {}
    for copy, shipped in _places(workspace).items():
        found = _compared(copy, shipped)
        if found.is_behind and not found.is_edited and not copy.samefile(shipped):
            try:
                _write(copy, shipped, found.metadata)
                _log.warning("Updated %s, which had no edits, to this version.", copy)
            except OSError as error:
                _log.warning("Cannot update %s to this version: %s.", copy, error.strerror)
                stand_ins[copy.resolve()] = shipped
    return stand_ins


def find_notebook(workspace: Path, notebook: str | Path) -> Path:
    """A path as it is. For a name, the workspace's own copy, else the packaged one."""
    path = Path(notebook).expanduser()
    if path.suffix == ".ipynb" and path.is_file():
        return path.resolve()
    known = packaged_notebooks() | {own.stem: own for own in (workspace / NOTEBOOKS).glob("*.ipynb")}
    if len(path.parts) == 1 and (found := known.get(path.name.removesuffix(".ipynb"))):
        return found
    if path.suffix == ".ipynb" and (workspace / path).is_file():
        return workspace / path
    raise UsageError(
        f"no notebook {str(notebook)!r}; give a path to an .ipynb file or one of: {', '.join(sorted(known))}"
    )


def advice_on(notebook: Path, workspace: Path) -> str:
    """Lines to add to a notebook's failure, if it is an edited copy of a shipped one."""
    for copy, shipped in _places(workspace).items():
        if copy.resolve() == notebook.resolve() and (found := _compared(copy, shipped)).is_edited:
            age = " It is from another version, and may use names that have changed since." if found.is_behind else ""
            return (
                f"\n{copy} was edited, so no upgrade replaces it.{age}\nTo get this version's beside it, rename yours "
                f"and run `workbench init -w {shlex.quote(str(workspace))}`. Then carry your edits over."
            )
    return ""


def _places(workspace: Path) -> dict[Path, Path]:
    return {workspace / NOTEBOOKS / shipped.name: shipped for shipped in packaged_notebooks().values()}


def _compared(copy: Path, shipped: Path) -> _Copy:
    try:
        notebook = json.loads(copy.read_bytes())
        digest, metadata = _digest(notebook), notebook["metadata"]
        given = metadata.get(_STAMP)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return _Copy(True, False, {})  # whatever it holds is not ours to replace
    current = _digest(json.loads(shipped.read_bytes()))
    return _Copy(digest not in (given, current, *_UNSTAMPED), given != current, metadata)


def _digest(notebook: dict[str, Any]) -> str:
    """Of what a person writes. Running and saving add outputs, counts, ids and often an empty last cell."""
    cells = [
        (cell["cell_type"], source, cell["metadata"].get("tags", []))
        for cell in notebook["cells"]
        if (source := "".join(cell["source"]).replace("\r\n", "\n").strip())
    ]
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:16]


def _write(copy: Path, shipped: Path, metadata: dict[str, Any]) -> None:
    """An earlier copy's metadata, such as its kernel, stays. So do its permissions and any link to it."""
    notebook = json.loads(shipped.read_bytes())
    notebook["metadata"] |= metadata | {_STAMP: _digest(notebook)}
    with replacing(copy.resolve()) as draft:
        draft.write_text(json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", "utf-8")
