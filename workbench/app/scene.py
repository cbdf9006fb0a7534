"""The map of the live view, with what chooses its layer and moves it through generations and days."""

from collections.abc import Callable
from typing import Any

import panel as pn

from workbench.app import parts
from workbench.app.charts import Map
from workbench.app.view import View
from workbench.plots import seasons
from workbench.runs.snapshot import Snapshot

LAYERS = {
    "All grass": "grass",
    "Young grass": "young",
    "Medium grass": "medium",
    "Mature grass": "mature",
    "Grazing": "grazing",
    "Risk": "risk",
    "Terrain": "elevation",
}
COLOURINGS = {"By behaviour": "behaviour", "By fitness": "fitness"}


class Scene:
    def __init__(self, view: View, clicked: Callable[[int], None]) -> None:
        self._view, background = view, view.desk.background
        labels = {label for labels in seasons.COLOURINGS.values() for label in labels}
        self.map = Map(background.run.world, background.frame, labels, view.guarded(clicked, given=True), view.wake)
        self.layer = view.control(pn.widgets.Select(label="Map", options=LAYERS, width=130), self.look)
        self.colouring = view.control(pn.widgets.Select(label="Paths", options=COLOURINGS, width=130), self.look)
        self._generation = self._slider("Generation", self._scrub)
        self._day = self._slider("Day", self._turn_to_day)
        self._play = parts.button("Play season", view.guarded(self._toggle), width=100, align="center")
        self.playing = False
        self._shown: tuple[Snapshot, str] | None = None
        self.timeline = pn.Row(self._generation, self._day, self._play, margin=(0, 5))

    def _slider(self, label: str, action: Callable[[], None]) -> Any:
        return self._view.control(parts.slider(label, end=1, width=190, disabled=True), action)

    def look(self, **changes: Any) -> None:
        background = self._view.desk.background
        wanted = background.look._replace(layer=self.layer.value, window=self.map.window(), **changes)
        if wanted != background.look:
            background.show(wanted)

    def _scrub(self) -> None:
        background = self._view.desk.background
        background.pause()
        self.playing = False
        self.look(generation=min(max(self._generation.value, 1), background.run.generations))

    def _turn_to_day(self) -> None:
        self._view.desk.background.pause()
        self.playing = False
        self.look(day=self._day.value)

    def _toggle(self) -> None:
        self._view.desk.background.pause()
        self.playing = not self.playing
        if self.playing:
            self.look(day=(self._day.value + 1) % (self._day.end + 1))

    def is_behind(self, frame: Snapshot) -> bool:
        return not self._shown or self._shown[0] is not frame or self._shown[1] != self.colouring.value

    def show(self, frame: Snapshot) -> int:
        background = self._view.desk.background
        world, self._shown = background.run.world, (frame, self.colouring.value)
        size = self.map.show(world, frame, seasons.herd_marks(world, frame, self.colouring.value))
        if frame.look == background.look:
            self.playing &= frame.day < world.scenario.season.days
            if self.playing:
                self.look(day=frame.day + 1)
        return size

    def follow(self, frame: Snapshot) -> None:
        """Only for a browser that is in step. A notebook echoes the sliders, and a late echo would pass for a drag."""
        scenario, number = self._view.desk.run.world.scenario, frame.number
        if frame.look != self._view.desk.background.look and not self.playing:
            return  # a slider is being dragged on
        with self._view.quietly():
            self._generation.param.update(end=scenario.evolution.generations, value=number, disabled=not number)
            self._day.param.update(end=scenario.season.days, value=frame.day, disabled=not number)

    def describe(self) -> None:
        self._play.param.update(label="Stop" if self.playing else "Play season", disabled=self._day.disabled)
