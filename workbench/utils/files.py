"""Writing a file so that it harms no input, and so that a crash or a full disk never harms the one before it."""

import contextlib
import os
import re
import shutil
import stat
import time
import uuid
from collections.abc import Callable, Collection, Iterable
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from workbench.utils.errors import WorkbenchError, require

# A file under one of these would be opened by a program that cannot read it, or may be one part of an input.
FOREIGN_SUFFIXES = (
    r"\.(csv|txt|xlsx|docx|pdf|png|jpg|svg|tif|gpkg|shp|parquet|json|pkl|toml|html|nc|zip"
    r"|dbf|shx|prj|cpg|xml|tfw|hdr|bil|bip|bsq|flt|img|grd|gri|sgrd|sdat|rdc|rst|adf)"
)
ANY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
PathLike = str | os.PathLike[str]


class UnavailableFileError(WorkbenchError):
    """A file is locked or may not be read, so what it holds is unknown."""


def full_path(path: PathLike) -> Path:
    """Check that an argument is a path, and make it absolute, with ``~`` and links resolved."""
    require(path, "path", str | os.PathLike, "the path of a file or folder")
    return Path(path).expanduser().resolve()


def file_name(path: str) -> str:
    """Turn the last part of a path from any system into a name that stays inside the folder it is put in."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(path).name).strip(" .")
    return f"_{name}" if not name or re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", name) else name


def existing_file(path: PathLike) -> Path:
    """Return the absolute path of a file, and refuse a path at which there is no file."""
    found = full_path(path)
    if not found.is_file():
        raise WorkbenchError(f"There is no file {str(path)!r}.")
    return found


class Kind(NamedTuple):
    """A kind of file that may replace an earlier file of the same kind without being asked to.

    Attributes
    ----------
    name : str
        The kind in words, for messages.
    ending : str
        Its usual suffix, with the dot.
    recognises : callable
        Tells whether the file at a path is of this kind.
    """

    name: str
    ending: str
    recognises: Callable[[Path], object]


def _is_one_of(path: Path, others: Iterable[PathLike | None]) -> bool:
    for other in filter(None, others):
        with contextlib.suppress(OSError):
            if path.samefile(full_path(other)):
                return True
    return False


def require_not_input(path: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Refuse to write over an input, under whatever name or link it is given.

    Parameters
    ----------
    path : path
        The file that is to be written.
    inputs : iterable of paths
        The files that the result is made from. Any that are None, or do not exist, are passed over.
    """
    if _is_one_of(full_path(path), inputs):
        raise WorkbenchError(f"{path} already exists, and is an input, which is never replaced. Choose another name.")


def _require_not_read_only(path: Path) -> None:
    """Renaming over a file needs no permission on it, and an administrator has every permission."""
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & ANY_WRITE):
        raise WorkbenchError(f"{path} is read-only, so it is not replaced. Choose another name, or make it writable.")


def _is_of_kind(path: Path, kind: Kind) -> bool:
    try:
        return bool(kind.recognises(path))
    except UnavailableFileError:
        raise
    except WorkbenchError:
        return False


def place_for(path: PathLike, overwrite: bool, kind: Kind | None = None, inputs: Collection[PathLike] = ()) -> Path:
    """Check that a file may be written. An input or a read-only file is never replaced.

    Parameters
    ----------
    path : path
    overwrite : bool
        Whether it may replace a file that is not of its own `kind`.
    kind : Kind, optional
        The files that it may replace unasked, because they are earlier states of the same thing.
    inputs : collection of paths, optional
        The files that it is made from.

    Returns
    -------
    pathlib.Path
        The full path.
    """
    target = full_path(path)
    if target.is_dir() or not target.parent.is_dir():
        raise WorkbenchError(f"Cannot write {path}: it is a folder, or its folder does not exist.")
    _require_not_read_only(target)
    is_free = not target.exists() or (overwrite and not _is_one_of(target, inputs))
    if not is_free and not (kind and _is_of_kind(target, kind)):
        require_not_input(path, inputs)
        other = f", and is not {kind.name}" if kind else ""
        raise WorkbenchError(f"{path} already exists{other}. Choose another name, or give overwrite=True.")
    if kind and target.suffix.lower() != kind.ending and re.fullmatch(FOREIGN_SUFFIXES, target.suffix.lower()):
        raise WorkbenchError(f"This is written as {kind.ending}, so its name cannot end in {target.suffix}.")
    return target


def _copy_permissions(path: Path, temporary: Path) -> None:
    """There may be no earlier file, some disks have no permissions, and not everyone may give a file away."""
    with contextlib.suppress(OSError):
        shutil.copymode(path, temporary)
        if hasattr(os, "chown"):
            os.chown(temporary, -1, path.stat().st_gid)
            os.chown(temporary, path.stat().st_uid, -1)


def _replace(temporary: Path, path: Path) -> None:
    """Windows refuses while a virus scanner or a sync client has the file open, which is usually brief."""
    for _ in range(10):
        with contextlib.suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(0.2)
    temporary.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file in one step, so that a reader finds either all of it or the earlier one.

    Parameters
    ----------
    path : pathlib.Path
        A file that is there already keeps its permissions, and is not replaced if it is read-only.
    content : bytes
    """
    _require_not_read_only(path)
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with temporary.open("xb") as file:
            _copy_permissions(path, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(temporary, path)
    except OSError as error:
        raise WorkbenchError(f"Could not write {path}: {error.strerror}. No earlier file was changed.") from error
    finally:
        if temporary.exists():
            temporary.unlink()
