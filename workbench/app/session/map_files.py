"""The rasters and release sites that one visitor's scenarios can name: their uploads, and those that were served."""

import contextlib
import io
import itertools
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from workbench import landscapes
from workbench.app.session import uploads
from workbench.landscapes.checksums import DIGITS, checksum_of, with_sidecars
from workbench.runs.world import World
from workbench.scenario import FILES, Scenario
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import file_name, write_atomically
from workbench.utils.thread_warnings import collected_warnings

FOLDER, ABSENT = "maps", "absent"
CHECKSUM = f"[0-9a-f]{{{DIGITS}}}"
MOST_TRIED = 8  # sets of uploads, to find those from which a saved run's maps were made


def upload_checksum(path: str | Path) -> str | None:
    """Give the checksum of an uploaded map, or None for any other file."""
    folder = Path(path).parent
    return folder.name if folder.parent.name == FOLDER and re.fullmatch(CHECKSUM, folder.name) else None


def files_of(values: Mapping[str, Any]) -> dict[str, str]:
    """Pick out the files from a scenario's values."""
    return {name: values[name] for name in FILES if values.get(name)}


def zipped(paths: Iterable[str]) -> bytes:
    """Pack uploaded maps with their sidecars, each in a folder named for its checksum."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for part in sorted({part for path in paths for part in with_sidecars(Path(path))}):
            archive.write(part, f"{part.parent.name}/{part.name}")
    return packed.getvalue()


class MapFiles:
    """Each upload is kept with its sidecars in a folder named for their checksum, and is never changed.

    Parameters
    ----------
    folder : Path
        The visitor's uploads.
    served : Scenario
        Its files are the only others that a visitor can use.
    """

    def __init__(self, folder: Path, served: Scenario) -> None:
        self._uploads, self._folder = folder, folder / FOLDER
        self._scenario = served
        self._served = {file_name(path): Path(path) for path in files_of(served.to_dict()).values()}

    def keep(self, name: str, files: Mapping[str, bytes]) -> Path:
        """Keep a map whose files have been checked.

        Parameters
        ----------
        name : str
            Of the file that a scenario will name.
        files : mapping
            The contents of that file and its sidecars, by name.

        Returns
        -------
        Path
            The same whenever the names and contents are.
        """
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            (arriving := Path(scratch) / "map").mkdir()
            for part, content in files.items():
                write_atomically(arriving / part, content)
            place = self._folder / checksum_of(arriving / name)
            if not place.exists():
                arriving.rename(place)
        os.utime(place)  # so that it is the latest of its name
        return place / name

    def remove_all_but(self, wanted: Iterable[str]) -> None:
        """Delete every uploaded map except these."""
        kept = set(map(upload_checksum, wanted))
        for folder in self._folder.glob("*"):
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)

    def references(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Put a scenario's values in a form to be kept, in which files do not depend on where this folder is."""
        named = {name: [file_name(path), upload_checksum(path)] for name, path in files_of(values).items()}
        return {**values, **named}

    def paths(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Undo `references`."""
        found = dict(values)
        for parameter in files_of(values):
            name, checksum = values[parameter]
            path = self._folder / checksum / name if checksum else self._served.get(name, self._absent(name))
            found[parameter] = str(path)
        return found

    def located(self, scenario: Scenario) -> Scenario:
        """Take each file that an uploaded scenario names as the latest upload of that name, or else a served one."""
        choices = {name: self._named(name, path) for name, path in files_of(scenario.to_dict()).items()}
        return scenario.updated({name: paths[0] for name, paths in choices.items()})

    def located_for(self, world: World, most_cells: int) -> Scenario:
        """Give an uploaded run's scenario with the files that make its own maps, or else with none that exists."""
        files = files_of(world.scenario.to_dict())
        choices = itertools.product(*(self._named(name, path) for name, path in files.items()))
        for paths in itertools.islice(choices, MOST_TRIED if files else 0):
            scenario = world.scenario.updated(dict(zip(files, paths, strict=True)))
            with contextlib.suppress(WorkbenchError), collected_warnings():
                uploads.require_confined(scenario, self._scenario)
                maps = landscapes.build(scenario, most_cells)
                if all(maps[layer].variable.equals(world.maps[layer].variable) for layer in maps.data_vars):
                    return scenario
        return world.scenario.updated({name: self._absent(file_name(path)) for name, path in files.items()})

    def _absent(self, name: str) -> Path:
        return self._folder / ABSENT / name

    def _named(self, parameter: str, path: str) -> list[Path]:
        """The files that a name could mean, likeliest first."""
        name = file_name(path)
        found = [folder / name for folder in self._folder.glob("*") if (folder / name).is_file()]
        loose = self._uploads / name  # it came through another box, or the first release kept it
        if not found and loose.is_file() and loose.suffix.lower() in uploads.kinds_for(parameter):
            found = [self.keep(name, {part.name: part.read_bytes() for part in with_sidecars(loose)})]
        found.sort(key=lambda each: each.parent.stat().st_mtime_ns, reverse=True)
        if name in self._served:
            found.append(self._served[name])
        return found or [self._absent(name)]

    def without_folders(self, message: str) -> str:
        """Take the server's folders out of a message, and leave the files' bare names."""
        inner = [self._folder / ABSENT, *self._folder.glob("*")]
        for folder in [*inner, self._uploads, self._uploads.parent, *(path.parent for path in self._served.values())]:
            if folder.name:
                plain = f"{folder}{os.sep}"
                message = message.replace(repr(plain)[1:-1], "").replace(plain, "")
        return message
