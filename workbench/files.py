"""Writing a file so that a crash or a full disk never harms the one before it."""

import contextlib
import os
import re
import time
import uuid
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from workbench.errors import WorkbenchError, require

# A file under one of these would be opened by a program that cannot read it.
OTHERS_ENDINGS = r"\.(csv|txt|xlsx|docx|pdf|png|jpg|svg|tif|gpkg|shp|parquet|json|pkl|toml|html|nc)"
PathLike = str | os.PathLike[str]


def full_path(path: PathLike) -> Path:
    require(path, str | os.PathLike, "the path of a file or folder")
    return Path(path).expanduser().resolve()


def file_name(path: str) -> str:
    """The last part of a path from any system, as a name that stays inside whatever folder it is put in."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(path).name).strip(" .")
    return f"_{name}" if not name or re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", name) else name


def existing_file(path: PathLike) -> Path:
    found = full_path(path)
    if not found.is_file():
        raise WorkbenchError(f"There is no file {str(path)!r}.")
    return found


class Kind(NamedTuple):
    """Of file that may take the place of another like it."""

    name: str
    ending: str
    recognises: Callable[[Path], object]


def place_for(path: PathLike, overwrite: bool, kind: Kind | None = None) -> Path:
    """Where a file may be written. Unless told to overwrite, it takes the place only of its own `kind`."""
    place, free = full_path(path), False
    if place.is_dir() or not place.parent.is_dir():
        raise WorkbenchError(f"Cannot write {path}: it is a folder, or its folder does not exist.")
    with contextlib.suppress(WorkbenchError):
        free = bool(overwrite or not place.exists() or (kind and kind.recognises(place)))
    if not free:
        other = f", and is not {kind.name}" if kind else ""
        raise WorkbenchError(f"{path} already exists{other}. Choose another name, or give overwrite=True.")
    if kind and place.suffix.lower() != kind.ending and re.fullmatch(OTHERS_ENDINGS, place.suffix.lower()):
        raise WorkbenchError(f"This is written as {kind.ending}, so its name cannot end in {place.suffix}.")
    return place


def _replace(part: Path, path: Path) -> None:
    """Windows refuses while a virus scanner or a sync client has the file open, which is usually brief."""
    for _ in range(10):
        with contextlib.suppress(PermissionError):
            part.replace(path)
            return
        time.sleep(0.2)
    part.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    part = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with part.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(part, path)
    except OSError as error:
        raise WorkbenchError(f"Could not write {path}: {error.strerror}. No earlier file was changed.") from error
    finally:
        if part.exists():
            part.unlink()
