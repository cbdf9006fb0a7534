"""The notebooks, as students and teachers get them.

A lesson's one source is its worked solution. For students, cells tagged `solution` are left out, and on each line that
ends with `# solution`, what is assigned or returned gives way to dots.
"""

import copy
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.utils.errors import WorkbenchError
from workbench.utils.files import PathLike, full_path, write_atomically

START = "start-here.ipynb"
_PACKAGE = Path(__file__).parents[1]
NOTEBOOKS = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"  # a checkout
_ANSWER = re.compile(r'^( *(?:return |\w+ = |"\w+": )).*?(,?)  # solution$', re.MULTILINE)


def for_students(notebook: dict[str, Any]) -> dict[str, Any]:
    """Make the students' version of a lesson, without its solutions."""
    cells = [copy.deepcopy(cell) for cell in notebook["cells"] if "solution" not in cell["metadata"].get("tags", [])]
    for cell in cells:
        cell["source"] = _ANSWER.sub(r"\1...\2", "".join(cell["source"])).splitlines(keepends=True)
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)  # a solution saved after a run would show its answers
    return notebook | {"cells": cells}


def _handouts(solutions: bool) -> Iterator[tuple[str, bytes]]:
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        yield path.name, path.read_bytes()
    for path in sorted(NOTEBOOKS.glob("lessons/*.ipynb")):
        yield f"lessons/{path.name}", json.dumps(for_students(json.loads(path.read_bytes())), indent=1).encode()
        if solutions:
            yield f"solutions/{path.name}", path.read_bytes()


def hand_out(folder: PathLike, solutions: bool = False) -> dict[str, Any]:
    """Copy the notebooks that the folder lacks. Those that it has are kept as they are."""
    place, copied, kept = full_path(folder), list[str](), list[str]()
    if place.exists() and not place.is_dir():
        raise WorkbenchError(f"{folder} is a file. Name a folder for the notebooks.")
    if place.is_relative_to(NOTEBOOKS.resolve()):
        raise WorkbenchError(f"{folder} holds the originals. Name another folder for the copies.")
    for name, content in _handouts(solutions):
        if (path := place / name).exists() or path.is_symlink():
            kept.append(name)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
        copied.append(name)
    return {"folder": str(place), "copied": copied, "kept": kept}
