"""A run that goes on in a thread of its own, for a view to watch."""

import threading
import time
from typing import NamedTuple

import xarray as xr

from workbench.errors import ReplayError
from workbench.landscapes.grid import thinning
from workbench.runs.generation import Generation
from workbench.runs.replay import grass_map
from workbench.runs.run import Run

FRAME_SECONDS = 0.15
FRAME_SIDE = 440  # cells; a browser falls behind on more


class Frame(NamedTuple):
    generation: Generation | None
    grass: xr.DataArray  # g/m² in all classes, at the end of that generation's season
    grazed: bool  # if not, the grass is the land's capacity


class Background:
    """The thread only ever rebinds `frame` and `error`. It never touches a plot, and watching changes no result."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.error: Exception | None = None
        self._every = thinning(run.world.grid.shape, FRAME_SIDE)
        capacity = run.maps["forage"][:: self._every, :: self._every] * run.world.scenario.grass.usable_share
        self.frame = Frame(run.last if run.generations else None, capacity, grazed=False)
        self._steps = run.steps()
        self._wanted = self.busy = False
        self._changed = threading.Condition()
        if run.generations:
            self._wake()

    @property
    def running(self) -> bool:
        return self._wanted

    def start(self) -> None:
        with self._changed:
            self._wanted, self.error = True, None
            self._wake()

    def pause(self) -> None:
        """Returns at once. The thread stops within a moment."""
        self._wanted = False

    def wait(self) -> Run:
        """Until the run is finished or paused. Raises whatever stopped it."""
        with self._changed:
            while self.busy:
                self._changed.wait(0.1)  # without a timeout, Windows would not hear Ctrl-C
        if self.error:
            raise self.error
        return self.run

    def _wake(self) -> None:
        if not self.busy:
            self.busy = True
            threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while True:
            try:
                self._evolve()
                self._catch_up()
            except Exception as error:
                self.error, self._wanted, self._steps = error, False, self.run.steps()
            with self._changed:
                if not self._wanted:
                    self.busy = False
                    return self._changed.notify_all()

    def _evolve(self) -> None:
        due, days = 0.0, self.run.world.scenario.season.days
        while self._wanted:
            season = next(self._steps, None)
            if season is None:
                self._wanted, self._steps = False, self.run.steps()
            elif season.day == days and (time.monotonic() >= due or not self._wanted):
                self._show(self.run.last, grass_map(self.run.world, season, self._every))
                due = time.monotonic() + FRAME_SECONDS

    def _catch_up(self) -> None:
        """At rest, the frame shows the run's last generation."""
        if self.run.generations and not (self.frame.grazed and self.frame.generation is self.run.last):
            try:
                replay = self.run.replay()
            except ReplayError:
                return  # its tracks are saved, and they are shown on the land's capacity
            grass = replay.grass(self.run.world.scenario.season.days, every=self._every)
            self._show(self.run.last, grass)

    def _show(self, generation: Generation, grass: xr.DataArray) -> None:
        self.frame = Frame(generation, grass.sum("grass_class", skipna=False), grazed=True)
