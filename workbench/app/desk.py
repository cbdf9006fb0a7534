"""One visitor's work, which all of their views share."""

import functools
import math
import operator
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from workbench import landscapes
from workbench.app import uploads, wording
from workbench.app.limits import Limits
from workbench.errors import WorkbenchError
from workbench.files import file_name
from workbench.landscapes.formats import is_raster
from workbench.runs import Run, store
from workbench.runs.background import Background
from workbench.runs.snapshot import Look
from workbench.runs.workers import WORKERS, Workers
from workbench.scenario import FILES, Scenario

FRAME_SIDE = 300  # cells; a browser falls behind on many more


@dataclass(frozen=True)
class Host:
    """What the teacher set, or the notebook's user."""

    source: Scenario | Run
    name: str
    limits: Limits
    workers: Workers = WORKERS
    first: Run | None = None  # of the source, whose maps all visitors can share


def scenario_of(source: Scenario | Run) -> Scenario:
    return source.scenario if isinstance(source, Run) else source.copy()


def same_study(a: Scenario | Run, b: Scenario | Run) -> bool:
    """Whatever their seeds and lengths."""
    return scenario_of(a).changes_from(scenario_of(b)).keys() <= {"seed", "evolution.generations"}


class Desk:
    def __init__(self, host: Host, folder: Path | None = None) -> None:
        self.host, self.limits, self.workers, self._folder = host, host.limits, host.workers, folder
        self.served = folder is not None
        self.previous: Run | None = None  # what the last change of settings replaced
        self.pinned: Run | None = None
        self.elk: int | None = None  # one that was clicked, until Inspect takes it
        self.source, run = host.source.copy(), self.begun(host.source, host.first)
        self.background = Background(run, Look(side=FRAME_SIDE), self.workers)

    @property
    def run(self) -> Run:
        return self.background.run

    @functools.cached_property
    def uploads(self) -> Path:
        if self._folder:
            return self._folder / "uploads"
        self._temporary = tempfile.TemporaryDirectory()
        return Path(self._temporary.name).resolve()

    def begun(self, source: Scenario | Run, like: Run | None = None) -> Run:
        """A run of one's own from a source. It takes the maps of `like`, if they are the same."""
        if isinstance(source, Run):
            self.limits.check(source.world.scenario, source.maps["forage"].size)
            return source.copy()
        self.limits.check(source)
        if like and not any(
            name.startswith(("landscape.", "release.")) for name in source.changes_from(like.world.scenario)
        ):
            return Run.start(source, maps=like.maps)
        self._check_crs(source)
        self._check_files(source)
        return Run.start(source, maps=landscapes.build(source, self.limits.cells))

    def _check_crs(self, scenario: Scenario) -> None:
        for name, value in scenario.changes_from(scenario_of(self.host.source)).items():
            if name.endswith(".crs"):
                uploads.plain_crs(value, name)

    def _check_files(self, scenario: Scenario) -> None:
        offered = scenario_of(self.host.source)
        trusted = {operator.attrgetter(name)(offered) for name in FILES}
        for name in FILES:
            path = operator.attrgetter(name)(scenario)
            if path and path not in trusted:
                uploads.require_kind(Path(path), name)

    def open(self, source: Scenario | Run, run: Run) -> None:
        """The run that this replaces is kept. One that is just as it was opened does not push out another."""
        old = self.background
        old.pause()
        opened_at = self.source.generations if isinstance(self.source, Run) and self.previous else 0
        if old.run.generations > opened_at:
            self.previous = old.run.copy()
        self.source, self.elk = source, None
        self.background = Background(run, Look(layer=old.look.layer, side=FRAME_SIDE), self.workers)
        self.background.pace = old.pace

    def aim_for(self, generations: int) -> None:
        changes = {"evolution.generations": generations}
        self.limits.check(self.run.world.scenario.updated(changes))
        self.run.aim_for(generations)
        if isinstance(self.source, Scenario):
            self.source = self.source.updated(changes)

    def keep(self, name: str, content: bytes, kinds: tuple[str, ...]) -> Path:
        return uploads.keep(self.uploads, name, content, kinds, self.limits.upload)

    def read(self, path: Path, capped: bool = True) -> Scenario | Run:
        """A scenario or run in this desk's folder. The files that it names are uploads, or the teacher's."""
        if path.suffix.lower() == ".toml":
            return self._with_host_files(Scenario.load(path, names_only=True))
        if is_raster(path):
            raise WorkbenchError(f"{path.name} is a raster, not a saved run. Drop it under Your own maps.")
        world, lineage = store.read(path, path.parent, self.limits.run_bytes if capped else math.inf)
        world.scenario = self._with_host_files(world.scenario)
        return Run(world, lineage)

    def _with_host_files(self, scenario: Scenario) -> Scenario:
        values, offered = scenario.to_dict(), scenario_of(self.host.source).to_dict()
        theirs = {file_name(offered[name]): offered[name] for name in FILES if offered[name]}
        own = {name: self.uploads / file_name(values[name]) for name in FILES if values[name]}
        return scenario.updated(
            {name: path if path.exists() else theirs.get(path.name, path) for name, path in own.items()}
        )

    def explained(self, error: Exception) -> str:
        """Put an error or a warning in the page's words, without the server's folders."""
        message = wording.explanation(error)
        offered = scenario_of(self.host.source).to_dict()
        for folder in [self.uploads, *(Path(offered[name]).parent for name in FILES if offered[name])]:
            for form in repr(f"{folder}{os.sep}")[1:-1], f"{folder}{os.sep}":
                message = message.replace(form, "") if folder.name else message
        return message
