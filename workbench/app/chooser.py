"""What is to be evolved: a preset, settings of one's own, or an upload. Any change opens a fresh run."""

from typing import Any

import panel as pn

from workbench.app import parts, uploads
from workbench.app.desk import same_study, scenario_of
from workbench.app.settings import Settings
from workbench.app.view import View
from workbench.errors import WorkbenchError
from workbench.files import file_name
from workbench.runs import Run
from workbench.scenario import FILES, PRESETS, Scenario

GENERATIONS, CHANGED = "evolution.generations", "(your settings)"


class Chooser:
    def __init__(self, view: View) -> None:
        self._view, self._desk, host = view, view.desk, view.desk.host
        self._sources: dict[str, Scenario | Run] = {name: Scenario.preset(name) for name in PRESETS}
        self._sources[host.name] = host.source
        self._settings = Settings(view, scenario_of(self._desk.source), self._edited)
        self._name = view.control(pn.widgets.Select(label="Scenario", sizing_mode="stretch_width"), self._picked)
        self._touched = False
        self._refusal = ""  # why the last settings could not be opened
        self._show(self._desk.source)
        self._settings.show(self._desk.run.world.scenario, only=GENERATIONS)
        received = view.guarded(self._received, given=True)
        saved = parts.folded(
            "Open a saved run or scenario",
            lambda: [uploads.dropper("A run (.nc) or a scenario (.toml)", self._desk.limits.upload, received)],
        )
        self.contents: list[Any] = [self._name, self._settings.front, saved, *self._settings.folds]

    def _show(self, source: Scenario | Run) -> None:
        self._settings.show(scenario := scenario_of(source))
        self._rename(scenario)

    def _rename(self, scenario: Scenario) -> None:
        def matches(name: str) -> bool:
            return same_study(scenario, self._sources[name])

        name = next(filter(matches, [*({self._name.value} & self._sources.keys()), *reversed(self._sources)]), CHANGED)
        with self._view.quietly():
            self._name.param.update(options=[*self._sources, *[CHANGED] * (name == CHANGED)], value=name)

    def _open(self, source: Scenario | Run, like: Run | None) -> None:
        def begin() -> Run:
            try:
                return self._desk.begun(source, like)
            except Exception as error:
                self._refusal = self._desk.explained(error)
                raise

        self._touched = True
        self._desk.background.pause()
        self._view.ask("open", begin, lambda run: self._desk.open(source, run))

    def _picked(self) -> None:
        source = self._sources[self._name.value]
        self._show(source)
        self._open(source, None)

    def _edited(self, name: str) -> None:
        self._touched = True
        if name in FILES or self._view.asking("open") or not self._is_applied():
            self._rename(scenario := self._settings.scenario())
            self._open(scenario, None if name in FILES else self._desk.run)
        else:  # its length was changed, or a slip was mended, so the run goes on
            self._rename(scenario_of(self._desk.source))
            try:
                self._desk.aim_for(self._settings.value(GENERATIONS))
            finally:  # if it was refused, the box goes back to the truth
                self._settings.show(self._desk.run.world.scenario, only=GENERATIONS)

    def _is_applied(self) -> bool:
        applied = scenario_of(self._desk.source)
        try:
            return self._settings.scenario({GENERATIONS: applied.evolution.generations}) == applied
        except WorkbenchError:
            return False

    def require_applied(self) -> None:
        """A run must never start from other settings than those on the page, or go on past the caps."""
        if self._touched and not self._is_applied():
            self._settings.scenario()  # which names a value that is wrong in itself
            raise WorkbenchError(f"{self._refusal} Mend the settings, or press Reset.")
        world = self._desk.run.world
        self._desk.limits.check(world.scenario, world.maps["forage"].size)

    def _received(self, name: str, content: bytes) -> None:
        def read() -> Scenario | Run:
            if (self._desk.uploads / file_name(name)).exists():  # it would be replaced, and then deleted
                raise WorkbenchError(f"One of your rasters is named {name}. If this is a saved run, rename it.")
            path = self._desk.keep(name, content, (".nc", ".toml"))
            try:
                return self._desk.read(path)
            finally:
                path.unlink()

        def opened(source: Scenario | Run) -> None:
            self._show(source)
            self._open(source, None)

        self._view.ask("upload", read, opened)

    def reopen(self) -> None:
        self._view.forget("upload", "open", "start")
        self._show(source := self._desk.source)
        self._desk.open(source, self._desk.begun(source, self._desk.run))

    def go_back(self) -> None:
        if previous := self._desk.previous:
            self._view.forget("upload", "open", "start")
            self._desk.previous = None
            self._desk.open(previous.scenario, previous)
            self._show(previous)
