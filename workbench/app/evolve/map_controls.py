"""The map of the live view, with what chooses its layer and moves it through generations and days."""

from collections.abc import Callable
from typing import Any

import panel as pn

from workbench.app.components import elements
from workbench.app.components.charts import Map
from workbench.app.components.view import View
from workbench.plots import seasons
from workbench.runs.snapshot import GRASS_AND_GRAZING, Snapshot

LAYERS = {
    "All grass": "grass",
    "Grass and grazing": GRASS_AND_GRAZING,
    "Young grass": "young",
    "Medium grass": "medium",
    "Mature grass": "mature",
    "Grazing": "grazing",
    "Risk": "risk",
    "Terrain": "elevation",
}
COLOURINGS = {"None": "none", "By behaviour": "behaviour", "By fitness": "fitness"}
# The pixels of the window, across and down, that the view does not get or that its controls take.
TAKEN_ON_A_PAGE, TAKEN_IN_A_NOTEBOOK = (262, 270), (450, 360)


class MapControls:
    """The map and its controls. `clicked` gets the elk that a visitor clicks."""

    def __init__(self, view: View, clicked: Callable[[int], None]) -> None:
        self._view, background = view, view.session.background
        labels = {label for labels in seasons.COLOURINGS.values() for label in labels}
        self.map = Map(background.run.world, background.frame, labels, view.guarded(clicked, given=True), view.wake)
        self.map.fit_to_window(*(TAKEN_ON_A_PAGE if view.session.served else TAKEN_IN_A_NOTEBOOK))
        layer = pn.widgets.Select(
            label="Map", options=LAYERS, value=background.viewport.layer, width=156, margin=(5, 3)
        )
        self.layer = view.control(layer, self.update_viewport)
        colouring = pn.widgets.Select(label="Paths", options=COLOURINGS, width=124, margin=(5, 3))
        self.colouring = view.control(colouring, self.update_viewport)
        self._generation = self._slider("Generation", self._scrub)
        self._day = self._slider("Day", self._turn_to_day)
        self._play = elements.button("Play season", view.guarded(self._toggle), width=100, align="center")
        self._shown: tuple[Snapshot, str] | None = None
        self.timeline = pn.Row(
            self._generation, self._day, self._play, sizing_mode="stretch_width", css_classes=["timeline"]
        )

    def _slider(self, label: str, action: Callable[[], None]) -> Any:
        slider = elements.slider(label, end=1, disabled=True, sizing_mode="stretch_width", margin=(0, 10))
        return self._view.control(slider, action)

    def update_viewport(self, **changes: Any) -> None:
        """Ask for pictures of the chosen layer and the part of the map in view, with any other changes of look."""
        background = self._view.session.background
        changes |= {"layer": self.layer.value, "window": self.map.window()}
        if background.viewport._replace(**changes) != background.viewport:
            background.show(**changes)

    def _scrub(self) -> None:
        background = self._view.session.background
        background.pause()
        if done := background.run.generations:
            self.update_viewport(generation=min(max(self._generation.value, 1), done))
        self._shown = None  # so that a slider that went too far comes back

    def _turn_to_day(self) -> None:
        self._view.session.background.pause()
        self.update_viewport(day=self._day.value)

    def _toggle(self) -> None:
        background = self._view.session.background
        if background.playing and not background.running:
            background.pause()
        else:
            background.play()

    def is_behind(self, frame: Snapshot) -> bool:
        """Tell whether the map shows anything but this frame."""
        return not self._shown or self._shown[0] is not frame or self._shown[1] != self.colouring.value

    def show(self, frame: Snapshot) -> int:
        """Draw a frame, and return the bytes sent."""
        world, self._shown = self._view.session.run.world, (frame, self.colouring.value)
        return self.map.show(world, frame, seasons.herd_marks(world, frame, self.colouring.value))

    def follow(self, frame: Snapshot) -> None:
        """Only for a browser that is in step. A notebook echoes the sliders, and a late echo would pass for a drag."""
        background = self._view.session.background
        scenario, number = background.run.world.scenario, frame.number
        if frame.viewport != background.viewport and not background.playing:
            return  # a slider is being dragged on
        with self._view.quietly():
            last = scenario.evolution.generations
            first = 1 if number and last > 1 else 0  # a slider's ends must differ
            self._generation.param.update(start=first, end=last, value=number, disabled=not number)
            self._day.param.update(end=scenario.season.days, value=frame.day, disabled=not number)

    def describe(self) -> None:
        """Bring the button up to date."""
        background = self._view.session.background
        label = "Stop" if background.playing and not background.running else "Play season"
        self._play.param.update(label=label, disabled=self._day.disabled)
