"""A visitor's list of runs on disk: an index, and a NetCDF file for each run that has started."""

import contextlib
import json
import re
import sys
from pathlib import Path
from typing import Any

from workbench.app.session.map_files import MapFiles, files_of
from workbench.app.session.run_list import GENERATIONS, ListedRun, Origin, RunContents, RunList, origin_of
from workbench.runs import Run, store
from workbench.scenario import Scenario
from workbench.scenario.groups import MAX_CELLS
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import write_atomically

INDEX = "runs.json"
OPENED = "opened"  # the folder of saved runs as they were opened, to which Reset returns
PLAIN_FIELDS = ("number", "changes", "seed", "file", "warnings", "opened_from", "opened_at", "saved")


class RunFolder:
    """Reads and writes a `RunList`. Only the index is read until a run is wanted.

    Parameters
    ----------
    path : Path
        The visitor's folder.
    maps : MapFiles
    offer : str
        The fingerprint of what the server offers. If that has changed, no kept run is shown at first.
    """

    def __init__(self, path: Path, maps: MapFiles, offer: str) -> None:
        self._path, self._maps, self._offer = path, maps, offer
        self._index: dict[str, Any] = {}  # as last written

    def read(self) -> RunList:
        """Read the list. A run that the index lacks, as after a crash or an upgrade, is added to it."""
        runs = RunList()
        if (self._path / INDEX).exists():
            try:
                runs = self._listed(json.loads((self._path / INDEX).read_bytes()))
            except (OSError, ValueError, KeyError, TypeError) as error:
                print(f"A visitor's list of runs could not be read, and is made anew: {error}", file=sys.stderr)
        files = sorted(self._path.glob("*.nc"), key=lambda file: file.stat().st_mtime)
        numbers = [int(found[1]) for file in files if (found := re.fullmatch(r"run-(\d+)\.nc", file.name))]
        runs.last_number = max([runs.last_number, *numbers])
        for entry in runs.entries:
            if not entry.saved and (self._path / entry.file).exists():  # the server stopped between the two files
                with contextlib.suppress(WorkbenchError):
                    entry.saved = self.load(entry).run.generations
        for file in files:
            if file.name not in {entry.file for entry in runs.entries}:
                try:
                    self._adopt(runs, file)
                except WorkbenchError as error:
                    print(f"A visitor's run could not be read: {error}", file=sys.stderr)
        return runs

    def _listed(self, index: dict[str, Any]) -> RunList:
        runs, entries = RunList(), {}
        for record in index["runs"]:
            origin = Origin(record["origin"], self._maps.paths(record["origin_values"]))
            plain = {name: record[name] for name in PLAIN_FIELDS}
            entries[record["number"]] = ListedRun(origin=origin, settings=self._maps.paths(record["settings"]), **plain)
        runs.entries, runs.last_number = tuple(entries.values()), index["last_number"]
        runs.shown = entries.get(index["shown"]) if index["offer"] == self._offer else None
        runs.compared = entries.get(index["compared"])
        return runs

    def _adopt(self, runs: RunList, file: Path) -> None:
        world, lineage = store.read(file, file.parent)
        world.scenario = self._maps.located_for(world, MAX_CELLS)
        run, preset = Run(world, lineage), world.scenario.nearest_preset()
        entry = runs.add(RunContents(run.scenario, run), origin_of(preset, Scenario.preset(preset)), [])
        entry.file, entry.saved = file.name, run.generations

    def load(self, entry: ListedRun) -> RunContents:
        """Read a run that has started. A server's caps never stop it from being seen and downloaded."""
        source: Scenario | Run = Scenario().updated(entry.settings)
        if entry.opened_from:
            source = self._run_in(self._opened_file(entry), entry)
        if isinstance(source, Run) and not (self._path / entry.file).exists():
            run = source.copy()
        else:
            run = self._run_in(self._path / entry.file, entry)
        run.aim_for(max(entry.settings[GENERATIONS], run.generations))
        return RunContents(source, run)

    def _run_in(self, file: Path, entry: ListedRun) -> Run:
        world, lineage = store.read(file, file.parent)
        world.scenario = world.scenario.updated(files_of(entry.settings))
        return Run(world, lineage)

    def _opened_file(self, entry: ListedRun) -> Path:
        return self._path / OPENED / f"{entry.opened_from}.nc"

    def write(self, runs: RunList, but: ListedRun | None = None) -> bool:
        """Bring the folder up to date, and free the memory of runs that are not on the page.

        Parameters
        ----------
        runs : RunList
        but : ListedRun, optional
            A run whose new generations can wait.

        Returns
        -------
        bool
            Whether any run was written.
        """
        self._path.mkdir(parents=True, exist_ok=True)
        deleted = list(runs.deleted)
        for entry in deleted:  # first, in case the disk is full
            (self._path / entry.file).unlink(missing_ok=True)
            if entry.opened_from and entry.opened_from not in {other.opened_from for other in runs.entries}:
                self._opened_file(entry).unlink(missing_ok=True)
        del runs.deleted[: len(deleted)]
        written = [self._write_run(entry) for entry in runs.entries if entry is not but]
        if (index := self._index_of(runs)) != self._index:
            write_atomically(self._path / INDEX, json.dumps(index).encode())
            self._index = index
        for entry in runs.entries:
            runs.unload(entry)
        return any(written)

    def _write_run(self, entry: ListedRun) -> bool:
        contents = entry.contents
        if not contents or contents.run.generations == entry.saved:
            return False
        source, run = contents
        generations = run.generations
        if entry.opened_from and isinstance(source, Run) and not self._opened_file(entry).exists():
            self._opened_file(entry).parent.mkdir(exist_ok=True)
            write_atomically(self._opened_file(entry), source.to_bytes(names_only=True))
        if generations > entry.opened_at:
            write_atomically(self._path / entry.file, run.to_bytes(names_only=True))
        entry.saved = generations
        return True

    def _index_of(self, runs: RunList) -> dict[str, Any]:
        records = [
            {name: getattr(entry, name) for name in PLAIN_FIELDS}
            | {
                "origin": entry.origin.name,
                "origin_values": self._maps.references(entry.origin.values),
                "settings": self._maps.references(entry.settings),
            }
            for entry in runs.entries
        ]
        shown, compared = (entry and entry.number for entry in (runs.shown, runs.compared))
        numbers = {"shown": shown, "compared": compared, "last_number": runs.last_number}
        return {"offer": self._offer, **numbers, "runs": records}
