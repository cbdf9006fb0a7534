"""An experiment's folder: its plan, a file for each finished run, and whether another plan may go on from them."""

import contextlib
import json
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import filelock

from workbench.experiments.migration import BEGUN_IN_FORMAT_1, migrated
from workbench.experiments.plan import RunIndex
from workbench.experiments.record import Record
from workbench.scenario import FILES
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.files import PathLike, full_path, write_atomically

FORMAT = 2
TITLE = "Herbivore Workbench experiment"
MANIFEST = "experiment.json"
LOCK = ".lock"
MAX_LISTED = 8  # differences in a message


class ResultStore:
    """A store that keeps finished runs in memory."""

    path: Path | None = None

    def __init__(self) -> None:
        self._records: dict[RunIndex, bytes] = {}

    def manifest(self) -> dict[str, Any] | None:
        """Return the saved plan, which only a folder has."""
        return None

    def manifest_of_runs(self) -> dict[str, Any] | None:
        """Return the plan that finished runs bind the next call to, or None if there are none."""
        return None

    def locked(self) -> contextlib.AbstractContextManager[object]:
        """Return a context in which nobody else adds runs."""
        return contextlib.nullcontext()

    def begin(self, manifest: dict[str, Any], other_maps: Iterable[str] = ()) -> None:
        """Record the plan of the runs to come. In memory there are no earlier runs, so there is nothing to do."""

    def put(self, index: RunIndex, record: bytes) -> None:
        """Keep a finished run's record."""
        self._records[index] = record

    def get(self, index: RunIndex) -> Record | None:
        """Return a run's record, or None if it has not finished."""
        return Record.from_bytes(self._records[index]) if index in self._records else None


class Folder(ResultStore):
    """A store that keeps finished runs on disk. `argument` is the name under which the user gave its path."""

    path: Path

    def __init__(self, path: PathLike, argument: str = "out") -> None:
        require(path, argument, str | os.PathLike, "the path of a folder")
        self.path = full_path(path)

    def manifest(self) -> dict[str, Any] | None:
        """Return the folder's plan in today's format, or None if the folder is new or empty."""
        file = self.path / MANIFEST
        if not file.is_file():
            if self.path.is_file() or any(not entry.name.startswith(".") for entry in self.path.glob("*")):
                raise WorkbenchError(f"{self.path} exists, and is not an experiment's folder. Choose another.")
            return None
        try:
            manifest = json.loads(file.read_bytes())
            title = manifest["title"]
            version = manifest["format"]
            if title == TITLE and version in (1, FORMAT):
                return migrated(manifest)
        except (ValueError, KeyError, TypeError) as error:
            raise WorkbenchError(f"{file} is not an experiment's, or is damaged.") from error
        raise WorkbenchError(f"{file} has format {version}, and this version reads formats 1 to {FORMAT}.")

    def manifest_of_runs(self) -> dict[str, Any] | None:
        """Return the folder's plan if any of its runs has finished, and otherwise None."""
        manifest = self.manifest()
        return manifest if manifest and any(self.path.glob("runs/*.npz")) else None

    def locked(self) -> contextlib.AbstractContextManager[object]:
        """Make the folder and lock it, until the context or the process ends. If it is locked already, refuse."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            return filelock.FileLock(self.path / LOCK).acquire(blocking=False)
        except filelock.Timeout as error:
            raise WorkbenchError(
                f"Another experiment is running in {self.path}. Wait for it to end, or choose another folder."
            ) from error
        except OSError as error:
            raise WorkbenchError(f"Cannot write in the folder {self.path}: {error.strerror}.") from error

    def begin(self, manifest: dict[str, Any], other_maps: Iterable[str] = ()) -> None:
        """Refuse to mix these runs with others. Only the number of replicates, and of points at the end, may differ."""
        if before := self.manifest_of_runs():
            differences = list(_differences(before, manifest)) or list(dict.fromkeys(other_maps))
            if differences:
                more = f"; and {len(differences) - MAX_LISTED} more" if len(differences) > MAX_LISTED else ""
                raise WorkbenchError(
                    f"{self.path} holds another experiment: {'; '.join(differences[:MAX_LISTED])}{more}. "
                    "Put that back as it was to go on, or choose another folder."
                )
            longer = {name: manifest[name] + before[name][len(manifest[name]) :] for name in ("points", "files")}
            manifest = manifest | longer | {"replicates": max(before["replicates"], manifest["replicates"])}
            if before.get(BEGUN_IN_FORMAT_1):
                manifest[BEGUN_IN_FORMAT_1] = True
        content = json.dumps({"title": TITLE, "format": FORMAT} | manifest, indent=1)
        write_atomically(self.path / MANIFEST, content.encode())
        (self.path / "runs").mkdir(exist_ok=True)

    def _file(self, index: RunIndex) -> Path:
        return self.path / "runs" / f"{index.scenario}-{index.point}-{index.replicate}.npz"

    def put(self, index: RunIndex, record: bytes) -> None:
        """Write a finished run's record to its file."""
        write_atomically(self._file(index), record)

    def get(self, index: RunIndex) -> Record | None:
        """Read a run's record. A damaged file counts as none, so its run is done again."""
        try:
            return Record.from_bytes(self._file(index).read_bytes())
        except (FileNotFoundError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error):
            return None


def _value_differences(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for name in before | now:
        was, value = before.get(name), now.get(name)
        if was != value and not (name in FILES and was and value):  # a file may move: its contents are compared
            yield f"{name} was {'unset' if was is None else was} and is now {'unset' if value is None else value}"


def _scenario_differences(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    if list(before) != list(now):
        yield f"the scenarios were {', '.join(before) or 'one'} and are now {', '.join(now) or 'one'}"
        return
    for name, setting in now.items():
        where = f"in {name}, " if name else ""
        yield from (where + change for change in _value_differences(before[name]["values"], setting["values"]))
        if before[name]["edits"] != setting["edits"]:
            yield f"{where}the edits to the maps differ"


def _point_differences(before: list[dict[str, Any]], now: list[dict[str, Any]]) -> Iterator[str]:
    if before[0].keys() != now[0].keys():
        yield f"the design varied {', '.join(before[0]) or 'nothing'} and now varies {', '.join(now[0]) or 'nothing'}"
    else:
        for number, points in enumerate(zip(before, now, strict=False)):
            yield from (f"at point {number}, {change}" for change in _value_differences(*points))


def _differences(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    """Describe each thing that could make a run's result differ."""
    yield from _value_differences(before["versions"], now["versions"])
    for name in "seed", "paired", "seasons":
        yield from _value_differences({name: before[name]}, {name: now[name]})
    if before.get("population") != now.get("population"):
        yield "today's population was another"
    values = [
        *_scenario_differences(before["scenarios"], now["scenarios"]),
        *_point_differences(before["points"], now["points"]),
    ]
    yield from values
    if not values:  # other values would change the maps too
        pairs = zip(before["files"], now["files"], strict=False)  # both are in the order of the points
        changed = [file for was, file in pairs if was["digest"] != file["digest"]]
        yield from dict.fromkeys(f"the map from {file['file']} ({file['parameter']}) has changed" for file in changed)
