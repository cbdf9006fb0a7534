"""An experiment's folder: its plan, a file for each finished run, and whether another plan may go on from them."""

import contextlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import filelock

from workbench.experiments.migration import BEGUN_IN_FORMAT_1, migrated
from workbench.experiments.plan import Place
from workbench.experiments.record import Record
from workbench.scenario import FILES
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import PathLike, full_path, write_atomically

FORMAT = 2
TITLE = "Herbivore Workbench experiment"
MANIFEST = "experiment.json"
LOCK = ".lock"
MOST_NAMED = 8  # differences


class Shelf:
    """Finished runs, in memory."""

    path: Path | None = None

    def __init__(self) -> None:
        self._records: dict[Place, bytes] = {}

    def manifest(self) -> dict[str, Any] | None:
        return None

    def manifest_of_runs(self) -> dict[str, Any] | None:
        """Return the plan that finished runs bind the next call to, or None if there are none."""
        return None

    def locked(self) -> contextlib.AbstractContextManager[object]:
        """Return a context in which nobody else adds runs."""
        return contextlib.nullcontext()

    def begin(self, manifest: dict[str, Any], other_maps: Iterable[str] = ()) -> None:
        """Nothing here outlives the experiment, so nothing can differ from it."""

    def put(self, place: Place, record: bytes) -> None:
        self._records[place] = record

    def get(self, place: Place) -> Record | None:
        return Record.from_bytes(self._records[place]) if place in self._records else None


class Folder(Shelf):
    """Finished runs, on disk."""

    path: Path

    def __init__(self, path: PathLike) -> None:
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
            title, version = manifest["title"], manifest["format"]
            if title == TITLE and version in (1, FORMAT):
                return migrated(manifest)
        except (ValueError, KeyError, TypeError) as error:
            raise WorkbenchError(f"{file} is not an experiment's, or is damaged.") from error
        raise WorkbenchError(f"{file} has format {version}, and this version reads formats 1 to {FORMAT}.")

    def manifest_of_runs(self) -> dict[str, Any] | None:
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
            if found := list(differences(before, manifest)) or list(dict.fromkeys(other_maps)):
                more = f"; and {len(found) - MOST_NAMED} more" if len(found) > MOST_NAMED else ""
                raise WorkbenchError(
                    f"{self.path} holds another experiment: {'; '.join(found[:MOST_NAMED])}{more}. "
                    "Put that back as it was to go on, or choose another folder."
                )
            longer = {name: manifest[name] + before[name][len(manifest[name]) :] for name in ("points", "files")}
            manifest = manifest | longer | {"replicates": max(before["replicates"], manifest["replicates"])}
            if before.get(BEGUN_IN_FORMAT_1):
                manifest[BEGUN_IN_FORMAT_1] = True
        content = json.dumps({"title": TITLE, "format": FORMAT} | manifest, indent=1)
        write_atomically(self.path / MANIFEST, content.encode())
        (self.path / "runs").mkdir(exist_ok=True)

    def _file(self, place: Place) -> Path:
        return self.path / "runs" / f"{place.scenario}-{place.point}-{place.replicate}.npz"

    def put(self, place: Place, record: bytes) -> None:
        write_atomically(self._file(place), record)

    def get(self, place: Place) -> Record | None:
        """A damaged file counts as none, so its run is done again."""
        try:
            return Record.from_bytes(self._file(place).read_bytes())
        except (FileNotFoundError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error):
            return None


def _changed(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for name in before | now:
        was, value = before.get(name), now.get(name)
        if was != value and not (name in FILES and was and value):  # a file may move: its contents are compared
            yield f"{name} was {'unset' if was is None else was} and is now {'unset' if value is None else value}"


def _other_scenarios(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    if list(before) != list(now):
        yield f"the scenarios were {', '.join(before) or 'one'} and are now {', '.join(now) or 'one'}"
        return
    for name, setting in now.items():
        where = f"in {name}, " if name else ""
        yield from (where + change for change in _changed(before[name]["values"], setting["values"]))
        if before[name]["edits"] != setting["edits"]:
            yield f"{where}the edits to the maps differ"


def _other_points(before: list[dict[str, Any]], now: list[dict[str, Any]]) -> Iterator[str]:
    if before[0].keys() != now[0].keys():
        yield f"the design varied {', '.join(before[0]) or 'nothing'} and now varies {', '.join(now[0]) or 'nothing'}"
    else:
        for number, points in enumerate(zip(before, now, strict=False)):
            yield from (f"at point {number}, {change}" for change in _changed(*points))


def differences(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    """Each thing that could make a run's result differ, in words."""
    yield from _changed(before["versions"], now["versions"])
    yield from _changed(*({name: each[name] for name in ("seed", "paired", "seasons")} for each in (before, now)))
    if before.get("population") != now.get("population"):
        yield "today's population was another"
    values = [*_other_scenarios(before["scenarios"], now["scenarios"]), *_other_points(before["points"], now["points"])]
    yield from values
    if not values:  # other values would change the maps too
        pairs = zip(before["files"], now["files"], strict=False)  # both are in the order of the points
        changed = [file for was, file in pairs if was["digest"] != file["digest"]]
        yield from dict.fromkeys(f"the map from {file['file']} ({file['parameter']}) has changed" for file in changed)
