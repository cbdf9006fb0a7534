"""One visitor's work, which all of their views share."""

import contextlib
import functools
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from workbench import landscapes
from workbench.app.components import wording
from workbench.app.session import uploads
from workbench.app.session.background import Background
from workbench.app.session.limits import Limits
from workbench.app.session.map_files import MapFiles, files_of
from workbench.app.session.run_folder import RunFolder
from workbench.app.session.run_list import (
    GENERATIONS,
    ListedRun,
    Origin,
    RunContents,
    RunList,
    fingerprint,
    origin_of,
    scenario_of,
)
from workbench.app.session.workers import WORKERS, Workers
from workbench.landscapes.formats import is_raster
from workbench.runs import Run, store
from workbench.runs.snapshot import GRASS_AND_GRAZING, Viewport
from workbench.scenario import Scenario
from workbench.utils.errors import WorkbenchError
from workbench.utils.thread_warnings import collected_warnings

FRAME_SIDE = 300  # cells; a browser falls behind on many more


@dataclass(frozen=True)
class Setup:
    """What the teacher set, or the notebook's user."""

    source: Scenario | Run
    name: str
    limits: Limits
    workers: Workers = WORKERS
    first: Run | None = None  # of the source, whose maps all visitors can share
    warnings: tuple[str, ...] = ()  # about those maps


def _same_maps(scenario: Scenario, run: Run) -> bool:
    return not any(name.startswith(("landscape.", "release.")) for name in scenario.changes_from(run.world.scenario))


class Session:
    """A visitor's list of runs, the one of them that is on the page, and their uploads.

    Parameters
    ----------
    setup : Setup
    folder : Path, optional
        Where all this is kept, and is found again. A notebook has none.
    """

    background: Background

    def __init__(self, setup: Setup, folder: Path | None = None) -> None:
        self.setup, self.limits, self.workers, self._folder = setup, setup.limits, setup.workers, folder
        self.served = folder is not None
        self.elk: int | None = None  # one that was clicked, until Inspect takes it
        self.compared: Run | None = None  # the run of `runs.compared`
        self.problem: WorkbenchError | None = None  # why the run that was last shown is not
        self.unsaved = False  # whether the last try to write to disk failed
        self._disk = RunFolder(folder, self.maps, fingerprint(setup.source)) if folder else None
        self.runs = self._disk.read() if self._disk else RunList()
        self.is_new = not self.runs.entries  # until anything is done here
        self._restore()

    def _restore(self) -> None:
        shown, compared = self.runs.shown, self.runs.compared
        self.runs.shown = self.runs.compared = None
        try:
            if shown and shown in self.runs.entries:
                self.show(shown, self.contents_of(shown))
        except WorkbenchError as error:
            print(f"A visitor's run could not be read: {error}", file=sys.stderr)
            self.problem = error
        if not self.runs.shown:
            self.open_offered()
        with contextlib.suppress(WorkbenchError):
            if compared and compared is not self.runs.shown:
                self.compare(compared, self.contents_of(compared).run)

    @property
    def listed(self) -> ListedRun:
        """The list's entry for the run on the page."""
        assert self.runs.shown
        return self.runs.shown

    @property
    def source(self) -> Scenario | Run:
        """What the run on the page was opened from."""
        assert self.listed.contents
        return self.listed.contents.source

    @property
    def run(self) -> Run:
        """The run on the page."""
        return self.background.run

    @property
    def compared_title(self) -> str:
        """What the page calls the compared run."""
        return self.runs.compared.title if self.runs.compared else ""

    @functools.cached_property
    def uploads(self) -> Path:
        """The folder of this visitor's uploads."""
        if self._folder:
            return self._folder / "uploads"
        self._temporary = tempfile.TemporaryDirectory()
        (folder := Path(self._temporary.name).resolve() / "uploads").mkdir()
        return folder

    @functools.cached_property
    def maps(self) -> MapFiles:
        """The files that this visitor's scenarios can name."""
        return MapFiles(self.uploads, scenario_of(self.setup.source))

    def begun(self, source: Scenario | Run, like: Run | None = None) -> Run:
        """Make a run of one's own from a source, within the caps.

        Parameters
        ----------
        source : Scenario or Run
        like : Run, optional
            A run whose maps are taken, if they are the same.

        Returns
        -------
        Run
        """
        if isinstance(source, Run):
            self.limits.check(source.world.scenario, source.maps["forage"].size)
            return source.copy()
        self.limits.check(source)
        if like and _same_maps(source, like):
            return Run.start(source, maps=like.maps)
        uploads.require_confined(source, scenario_of(self.setup.source))
        return Run.start(source, maps=landscapes.build(source, self.limits.cells))

    def prepared(self, source: Scenario | Run) -> tuple[RunContents, list[str]]:
        """Make a run for `open`, with the warnings about its maps. It may be slow, and changes nothing here."""
        known = [(self.setup.first, list(self.setup.warnings))]
        if (shown := self.runs.shown) and (contents := shown.contents):
            known.insert(0, (contents.run, shown.warnings))
        for run, said in known:
            if run and _same_maps(scenario_of(source), run):
                return RunContents(source, self.begun(source, run)), said
        with collected_warnings() as warnings:
            return RunContents(source, self.begun(source)), list(map(str, warnings))

    def open(self, contents: RunContents, warnings: list[str], origin: Origin) -> None:
        """Add a run to the list, and show it. The one that it follows stays in the list.

        Parameters
        ----------
        contents, warnings
            From `prepared`.
        origin : Origin
            What the run is named after.
        """
        self._put_away()
        self.show(self.runs.add(contents, origin, warnings), contents)

    def open_offered(self) -> None:
        """Show what the server offers."""
        source = self.setup.source
        if listed := self.runs.untouched(source):
            with contextlib.suppress(WorkbenchError):
                return self.show(listed, self.contents_of(listed))
        self.open(*self.prepared(source.copy()), origin_of(self.setup.name, source))

    def contents_of(self, entry: ListedRun) -> RunContents:
        """Give a listed run, from memory or from disk. It may be slow, and changes nothing here."""
        if contents := entry.contents:
            return contents
        try:
            if self._disk and entry.saved:
                return self._disk.load(entry)
            settings = Scenario().updated(entry.settings)
            return RunContents(settings, self.prepared(settings.updated({"seed": entry.seed}))[0].run)
        except WorkbenchError as error:
            raise WorkbenchError(f"{entry.title} cannot be opened. {self.explained(error)}") from error

    def show(self, entry: ListedRun, contents: RunContents) -> None:
        """Put a listed run on the page, paused. If it was the compared one, the two change places."""
        before = self._put_away()
        if entry is self.runs.compared and self.runs.shown and before and before.generations:
            self.compare(self.runs.shown, before)
        elif entry is self.runs.compared:
            self.compare(None, None)
        self.runs.show(entry, contents)
        self.elk = None
        layer = self.background.viewport.layer if before else GRASS_AND_GRAZING
        self.background = Background(contents.run, Viewport(layer=layer, side=FRAME_SIDE), self.workers)

    def _put_away(self) -> Run | None:
        """The list keeps a copy of the run on the page, since that lacks the engine's large form of the maps."""
        if not (shown := self.runs.shown):
            return None
        self.is_new = False
        self.background.pause()
        shown.contents = RunContents(self.source, self.run.copy())
        return shown.contents.run

    def compare(self, entry: ListedRun | None, run: Run | None) -> None:
        """Set a listed run beside the one on the page, or with None take it away."""
        self.runs.compared, self.compared = entry, run

    def delete(self, entry: ListedRun) -> None:
        """Delete a run that is not on the page."""
        if entry is self.runs.compared:
            self.compared = None
        self.runs.delete(entry)

    def amend(self, settings: Scenario) -> None:
        """Take settings under which the run on the page goes on: they differ only in length, or to no effect."""
        generations = settings.evolution.generations
        if generations != self.run.world.scenario.evolution.generations:
            self.limits.check(self.run.world.scenario.updated({GENERATIONS: generations}))
            self.run.aim_for(generations)
        self.listed.settings, self.is_new = settings.to_dict(), False
        if isinstance(self.source, Scenario):
            self.listed.contents = RunContents(settings, self.run)

    def save(self, under_way: bool = True) -> bool:
        """Write what has changed, but a run that is going on only if `under_way`. Says if any run was written."""
        if not self._disk or (self.is_new and self.run.generations == self.listed.opened_at):
            return False
        return self._disk.write(self.runs, but=None if under_way or not self.background.running else self.runs.shown)

    def keep(self, name: str, content: bytes, kinds: tuple[str, ...]) -> Path:
        """Check an upload, and write it among the uploads under its own name. A map goes to `keep_map` instead."""
        return uploads.keep(self.uploads, name, content, kinds, self.limits.upload)

    def keep_map(self, name: str, files: Mapping[str, bytes], wanted: Iterable[str] = ()) -> Path:
        """Keep a map by its contents. If room is short, maps that no run uses make way.

        Parameters
        ----------
        name : str
            Of the file that a scenario will name.
        files : mapping
            The contents of that file and its sidecars by name, each passed by `uploads.checked_name`.
        wanted : iterable of str
            Maps to spare, besides those of listed runs.

        Returns
        -------
        Path
        """
        size = sum(map(len, files.values()))
        try:
            uploads.require_room(self.uploads, size, self.limits.upload)
        except WorkbenchError:
            used = [path for entry in self.runs.entries for path in files_of(entry.settings).values()]
            self.maps.remove_all_but([*used, *wanted])
            uploads.require_room(self.uploads, size, self.limits.upload)
        return self.maps.keep(name, files)

    def read(self, name: str, content: bytes) -> Scenario | Run:
        """Read an uploaded scenario or run. The files that it names are taken to be uploads, or the teacher's.

        Parameters
        ----------
        name : str
            The name that the browser gave.
        content : bytes

        Returns
        -------
        Scenario or Run
        """
        with tempfile.TemporaryDirectory() as scratch:
            path = uploads.keep(Path(scratch).resolve(), name, content, (".nc", ".toml"), self.limits.upload)
            try:
                return self._read(path)
            except WorkbenchError as error:
                raise WorkbenchError(str(error).replace(str(path), path.name)) from error.__cause__

    def _read(self, path: Path) -> Scenario | Run:
        if path.suffix.lower() == ".toml":
            return self.maps.located(Scenario.load(path, names_only=True))
        if is_raster(path):
            raise WorkbenchError(f"{path.name} is a raster, not a saved run. Drop it under Your own maps.")
        world, lineage = store.read(path, path.parent, self.limits.run_bytes)
        world.scenario = self.maps.located_for(world, self.limits.cells)
        return Run(world, lineage)

    def explained(self, error: Exception) -> str:
        """Put an error or a warning in the page's words, without the server's folders."""
        return self.maps.without_folders(wording.explanation(error))
