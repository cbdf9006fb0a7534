"""Fitness, grass and paths, drawn while generations run."""

import asyncio
import html
import io
import sys
import time
import weakref
from collections.abc import Callable, Generator
from typing import Any

import panel as pn

from workbench import landscapes
from workbench.app.charts import Charts
from workbench.engine.jit import COMPILING, compiling
from workbench.errors import WorkbenchError
from workbench.runs import Run
from workbench.runs.background import Background, Frame
from workbench.scenario import Scenario

TICK_MS = 200
ACK_SECONDS = 3  # a hidden tab never acknowledges a frame
_VIEWS: "weakref.WeakKeyDictionary[LiveView, str]" = weakref.WeakKeyDictionary()  # the notebook cell of each

if "ipykernel" in sys.modules:
    pn.extension(inline=True)


class LiveView:
    """`run` is the run so far. It can be read, replayed and saved while it goes on."""

    def __init__(self, source: Scenario | Run) -> None:
        self._play = pn.widgets.Button(label="Start", color="primary", width=90, align="end")
        self._play.on_click(self.guarded(lambda: self.pause() if self._background.running else self.start()))
        reset = pn.widgets.Button(label="Reset", width=90, align="end")
        reset.on_click(self.guarded(self.reset))
        self._generations = pn.widgets.IntInput(label="Generations", start=1, step=100, width=110)
        self._download = pn.widgets.FileDownload(
            callback=lambda: io.BytesIO(self.run.to_bytes()), filename="run.nc", label="Save run", align="end"
        )
        self.controls = pn.Row(self._play, reset, self._generations, self._download)
        self._status = pn.pane.HTML(min_height=48, sizing_mode="stretch_width", css_classes=["status"])
        self._figures = pn.FlexBox()
        # The browser echoes each frame's number, and the next waits for it. Otherwise frames queue up.
        self._sent, self._drawn = pn.widgets.IntInput(visible=False), pn.widgets.IntInput(visible=False)
        self._sent.jscallback(
            value="requestAnimationFrame(() => {drawn.value = cb_obj.value})", args={"drawn": self._drawn}
        )
        parts = self.controls, self._status, self._figures, self._sent, self._drawn
        self.layout = pn.Column(*parts, sizing_mode="stretch_width")

        self._ticker: Any = None
        self._awaited = False
        self._shown_in_cell: int | None = None
        self._open(source)
        self._generations.param.watch(self.guarded(self._aim), "value")

    @property
    def run(self) -> Run:
        return self._background.run

    def start(self) -> None:
        self._background.start()
        self._refresh()

    def pause(self) -> None:
        self._background.pause()
        self._refresh()

    def reset(self) -> None:
        """Back to the scenario or run that was opened. An unset seed is drawn anew."""
        self.switch(self._source)

    def switch(self, source: Scenario | Run, so_far: Run | None = None) -> None:
        """Pause this run and show another: a fresh one, or one that was begun from `source` earlier."""
        previous = self._background
        self._open(source, so_far)
        previous.pause()

    def wait(self) -> Run:
        """Block until the run is finished or paused. In a notebook, nothing is drawn meanwhile."""
        return self._background.wait()

    def __await__(self) -> Generator[Any, None, Run]:
        """`await view` waits in a notebook too, but goes on drawing."""
        self._awaited = True
        try:
            while self._background.busy:
                yield from asyncio.sleep(TICK_MS / 1000).__await__()
            self._tick()
        finally:
            self._awaited = False
        return self.wait()

    def close(self) -> None:
        """Stop the run of a page that is gone."""
        self._background.pause()

    def _open(self, source: Scenario | Run, so_far: Run | None = None) -> None:
        self._background = Background(so_far or (source.copy() if isinstance(source, Run) else Run.start(source)))
        self._source = source.copy()
        self._charts = Charts(self.run, self._background.frame)
        self._figures.objects = [pn.pane.Bokeh(self._charts.fitness), pn.pane.Bokeh(self._charts.map)]
        self._frame: Frame | None = None
        self._sent_at, self._problem = 0.0, ""
        self._generations.value = self.run.world.scenario.evolution.generations
        self._refresh()

    def _aim(self) -> None:
        try:
            self.run.aim_for(self._generations.value or 0)
        finally:  # if it was refused, the box goes back to the truth
            self._generations.value = self.run.world.scenario.evolution.generations
        self._charts.show(self._background.frame)

    def guarded(self, action: Callable[[], None]) -> Callable[..., None]:
        """An error goes on the page. In a notebook's callback it would otherwise vanish."""

        def callback(*_: object) -> None:
            self._problem = ""
            try:
                action()
            except Exception as error:
                self._problem = _explained(error)
            self._refresh()

        return callback

    def _refresh(self) -> None:
        self._describe()
        if self._ticker is None or not self._ticker.running:
            self._ticker = pn.state.add_periodic_callback(self._tick, TICK_MS)

    def _tick(self) -> None:
        idle, frame = not self._background.busy, self._background.frame
        patience = 0 if self._awaited else ACK_SECONDS  # a kernel hears no echo while a cell is running
        if self._drawn.value != self._sent.value and time.monotonic() < self._sent_at + patience:
            return
        with pn.io.hold():
            if frame is not self._frame:
                self._frame, self._sent_at = frame, time.monotonic()
                try:
                    self._charts.show(frame)
                except Exception as error:
                    self._problem = _explained(error)
                self._sent.value = (self._sent.value or 0) + 1
            self._describe()
        if idle:
            self._ticker.stop()

    def _describe(self) -> None:
        run, background = self.run, self._background
        scenario, frame = run.world.scenario, self._frame or background.frame
        planned, number = scenario.evolution.generations, frame.generation.number if frame.generation else 0
        finished = run.generations == planned
        running = background.running or (number < run.generations and not background.error)  # until the frame is here
        self._play.param.update(label="Pause" if background.running else "Start", disabled=finished)
        self._download.disabled = not run.generations

        state = "Running" if running else "Finished" if finished else "Paused" if number else "Ready"
        line = f"Generation {number:,} of {planned:,}"
        if frame.generation:
            now = run.fitness.loc[number]
            line += (
                f" · mean fitness {now['mean']:.1f} kg · {now['survivors']:.0f} survived,"
                f" {now['starved']:.0f} starved, {now['left_map']:.0f} left the map"
            )
        if compiling.is_set():
            line += f" · {COMPILING}"
        about = f"{scenario.evolution.elk:,} elk · {scenario.season.days} days · seed {scenario.seed} · "
        about += landscapes.origins(run.world.maps) + ("" if frame.grazed else " · grass shown at the land's capacity")
        problem = self._problem or (background.error and _explained(background.error))
        alert = f'<div role="alert" style="color: #b3261e">{html.escape(problem)}</div>' if problem else ""
        self._status.object = (
            f'<div style="font-size: 15px"><b>{state}</b> · {line}</div>'
            f'<div style="color: #5f6b7a">{html.escape(about)}</div>{alert}'
        )

    def __panel__(self) -> pn.Column:
        return self.layout

    def _ipython_display_(self) -> None:
        """Once in a cell, though `live` shows the view and a bare `wb.live(...)` would show it again."""
        from IPython import get_ipython
        from IPython.display import display

        if (cell := get_ipython().execution_count) != self._shown_in_cell:
            self._shown_in_cell = cell
            display(self.layout)


def _explained(error: Exception) -> str:
    return str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"


def _pause_the_cells_last_view(view: LiveView) -> None:
    """Running a cell again removes its view, Pause button and all, but would leave that run computing unseen."""
    from IPython import get_ipython

    if cell := get_ipython().get_parent().get("metadata", {}).get("cellId"):
        for earlier, its_cell in list(_VIEWS.items()):
            if its_cell == cell and earlier._shown_in_cell != view._shown_in_cell:
                earlier.close()
        _VIEWS[view] = cell


def live(source: Scenario | Run, start: bool = True) -> LiveView:
    """Evolve a scenario, or a copy of a run, in the background. In a notebook it is drawn in the cell as it goes."""
    view = LiveView(source)
    if "ipykernel" in sys.modules:
        view._ipython_display_()
        _pause_the_cells_last_view(view)
    if start:
        view.start()
    return view
