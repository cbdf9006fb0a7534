"""The Evolve view: settings, controls, and fitness, grass and paths drawn while generations run."""

import asyncio
import html
import math
import weakref
from collections.abc import Callable, Generator
from typing import Any

import panel as pn

from workbench import landscapes, plots
from workbench.app import comparison, parts, recipes
from workbench.app.charts import History
from workbench.app.chooser import Chooser
from workbench.app.desk import Desk
from workbench.app.downloads import Downloads, Offers
from workbench.app.flow import Flow
from workbench.app.scene import Scene
from workbench.app.view import View, desk_for
from workbench.display import in_notebook
from workbench.engine.jit import COMPILING, compiling
from workbench.engine.state import ALIVE
from workbench.runs import Run
from workbench.scenario import Scenario

SPEEDS = {str(pace): pace for pace in (1, 3, 10, 30)} | {"Full speed": math.inf}
_VIEWS: "weakref.WeakKeyDictionary[LiveView, str]" = weakref.WeakKeyDictionary()  # the notebook cell of each


class LiveView(View):
    """`run` is the run so far. It can be read, replayed and saved while it goes on."""

    def __init__(self, source: Scenario | Run | Desk, inspect: Callable[[], object] | None = None) -> None:
        super().__init__(desk_for(source))
        self._inspect, guarded = inspect, self.guarded
        self._chooser, self._flow = Chooser(self), Flow(self.desk.workers, self.wake)
        self._scene, self._history = Scene(self, self._pick), History(self.run)
        self._play = parts.button("Run", guarded(self._toggle), color="primary", width=80, margin=(5, 3, 5, 10))
        self._step = parts.button("Step", guarded(lambda: self.start(1)))
        self._pin = parts.button("Pin run", guarded(self._toggle_pin), width=76)
        self._back = parts.button("Previous run", guarded(self._chooser.go_back))
        self._speed = self.control(
            pn.widgets.Select(
                label="Speed (generations/s)", options=SPEEDS, width=140, value=10 if inspect else math.inf
            ),
            self._pace,
        )
        self._status = parts.words(height=40, margin=(2, 10), css_classes=["status"])
        self._patterns = comparison.Patterns(self)
        self._frame = self.desk.background.frame
        self._drawn_history: tuple[Any, ...] = ()
        self._reported: Exception | None = None
        self._pace()

        buttons = self._play, self._step, parts.button("Reset", guarded(self.reset)), self._speed, self._pin, self._back
        controls = pn.FlexBox(*buttons, Downloads(self, self._offers()).layout, align_items="end")
        left = pn.Column(pn.Row(self._scene.layer, self._scene.colouring), self._scene.map.pane, self._scene.timeline)
        body = pn.FlexBox(left, pn.Column(*self._history.panes, self._patterns.pane))
        self.arrange(self._chooser.contents, controls, self._status, self.alert, body, *self._flow.widgets)
        self.draw()
        self.wake()

    @property
    def run(self) -> Run:
        return self.desk.run

    def start(self, generations: float = math.inf) -> None:
        """Evolve to the end, or for this many more generations."""
        if self.asking("open"):  # a field was left by this very click
            return self.ask("start", lambda: None, lambda _: self.start(generations))
        self._chooser.require_applied()
        self._scene.playing = False
        self.desk.background.start(generations)
        self._describe()
        self.wake()

    def pause(self) -> None:
        self.desk.background.pause()
        self._describe()

    def reset(self) -> None:
        """Back to the scenario or run that was opened. An unset seed is drawn anew."""
        self._chooser.reopen()
        self.wake()

    def wait(self) -> Run:
        """Block until the run is finished or paused. In a notebook, nothing is drawn meanwhile."""
        return self.desk.background.wait()

    def __await__(self) -> Generator[Any, None, Run]:
        """`await view` waits in a notebook too, but goes on drawing."""
        self._flow.listening = False
        try:
            while self.desk.background.busy:
                yield from asyncio.sleep(0.1).__await__()
            self.tick()
        finally:
            self._flow.listening = True
        return self.wait()

    def close(self) -> None:
        if not self._closed:  # by now, another page may have the desk
            self.desk.background.pause()
        super().close()

    def _toggle(self) -> None:
        with pn.io.hold():
            self.pause() if self.desk.background.running else self.start()

    def _pace(self) -> None:
        self.desk.background.pace = self._speed.value

    def _toggle_pin(self) -> None:
        self.desk.pinned = None if self.desk.pinned else self.run.copy()

    def _pick(self, elk: int) -> None:
        if self._inspect:
            self.pause()
            self.desk.elk = elk
            self.desk.background.show(self._frame.look._replace(generation=self._frame.number))
            self._inspect()

    def draw(self) -> bool:
        if not self.in_front:
            return False
        self._scene.look()
        background = self.desk.background
        busy, running, frame = background.busy, background.running, background.frame
        done = frame.number if running and not frame.look.generation else self.run.generations
        history = self.run, done, self.desk.pinned, self.run.world.scenario.evolution.generations
        behind = self._scene.is_behind(frame) or history != self._drawn_history
        sending = behind and self._flow.is_free(paced=running or self._scene.playing)
        if running and not sending and not compiling.is_set() and self._play.label == "Pause":
            return True  # most ticks of a busy server end here
        if self._flow.in_step and (sending or not behind):
            self._scene.follow(frame)
        if sending:
            size = self._scene.show(frame)
            if history != self._drawn_history:
                size += self._history.show(self.run, done, self.desk.pinned)
            self._history.mark(frame.look.generation)
            self._frame, self._drawn_history = frame, history
            self._flow.sent(size)
        if background.error is not self._reported:
            self._reported, self._scene.playing = background.error, False
            self.complain(background.error)
        if self._drawn_history[0] is self.run:
            self._patterns.show(self._frame.generation, running)
        self._describe()
        return busy or behind or self._scene.playing

    def _describe(self) -> None:
        run, background, frame = self.run, self.desk.background, self._frame
        scenario, number = run.world.scenario, frame.number
        planned, running = scenario.evolution.generations, background.running
        finished = run.generations == planned
        self._play.param.update(label="Pause" if running else "Run", disabled=finished)
        self._step.disabled, self._back.disabled = finished, not self.desk.previous
        self._pin.param.update(
            label="Unpin" if self.desk.pinned else "Pin run", disabled=not (self.desk.pinned or run.generations)
        )
        self._scene.describe()

        arrived = number == (background.look.generation or run.generations)
        state = "Finished" if finished and arrived else "Paused" if run.generations else "Ready"
        state = "Preparing" if self.asking("open") else "Running" if running or (finished and not arrived) else state
        line = f"Generation {number:,} of {planned:,}"
        if frame.generation:
            mean, _, _, alive, starved, left, *_ = frame.generation.history_row()
            line += f" · mean fitness {mean:.1f} kg · {alive:,} survived, {starved:,} starved, {left:,} left the map"
        elif compiling.is_set():
            line += f" · {COMPILING}"
        elif not running:
            line += " · Press Run. The first elk have random brains, and the fattest leave the most young."
        days = scenario.season.days
        about = f"{scenario.evolution.elk:,} elk · {days} day{'s' * (days != 1)} · seed {scenario.seed} · "
        about += landscapes.origins(run.world.maps) + ("" if background.grazed else " · grass shown ungrazed")
        about += " · click an elk to inspect it" if self._inspect and number else ""
        self._status.object = (
            f'<div style="font-size: 15px"><b>{state}</b> · {line}</div><div class="quiet">{html.escape(about)}</div>'
        )

    def _map_options(self) -> dict[str, Any]:
        look = self._frame.look
        return {
            "day": look.day,
            "layer": look.layer,
            "colour_by": self._scene.colouring.value,
            "window": self._scene.map.window(0),
        }

    def _figures(self) -> list[Any]:
        season = plots.season(self.run, self._frame.number or None, **self._map_options())
        return [season, plots.fitness(self.run, self.desk.pinned), plots.losses(self.run)]

    def _recipe(self) -> str:
        run, pinned, shown, number = self.run, self.desk.pinned, self._frame.generation, self._frame.number or 1
        lines = [*(recipes.run_lines(pinned, "pinned") if pinned else []), *recipes.run_lines(run)]
        if shown and (shown.outcome["fate"] == ALIVE).any():
            lines.append(f"print(wb.paths.patterns(run.tracks(generation={number})))")
        season = recipes.call("wb.plots.season", "run", str(number), **self._map_options())
        return recipes.script(
            lines, [season, f"wb.plots.fitness(run{', pinned' * bool(pinned)})", "wb.plots.losses(run)"]
        )

    def _offers(self) -> Offers:
        def shown() -> Any:
            return self._frame.generation or self.run.last

        def patterns() -> Any:
            return comparison.beside_the_paper(self.run, self._frame.generation, self.desk.pinned)

        return {
            "Run (.nc)": ("run.nc", lambda: self.run.to_bytes(names_only=True)),
            "Scenario (.toml)": ("scenario.toml", lambda: self.run.world.scenario.to_toml(names_only=True)),
            "Fitness (.csv)": ("fitness.csv", lambda: self.run.fitness),
            "Patterns (.csv)": ("patterns.csv", lambda: patterns().rename_axis("pattern")),
            "Elk (.csv)": ("elk.csv", lambda: shown().elk_table()),
            "Daily paths (.csv)": ("paths.csv", lambda: shown().tracks(self.run.world, survivors_only=False)),
            "Figures (.html)": ("figures.html", self._figures),
            "Python (.py)": ("remake.py", self._recipe),
        }


def _pause_the_cells_last_view(view: LiveView) -> None:
    """Running a cell again removes its view, Pause button and all, but would leave that run computing unseen."""
    from IPython import get_ipython

    if cell := get_ipython().get_parent().get("metadata", {}).get("cellId"):
        for earlier, its_cell in list(_VIEWS.items()):
            if its_cell == cell and earlier._shown_in_cell != view._shown_in_cell:
                earlier.pause()
        _VIEWS[view] = cell


def live(source: Scenario | Run, start: bool = True) -> LiveView:
    """Evolve a scenario, or a copy of a run, in the background. In a notebook it is drawn in the cell as it goes."""
    view = LiveView(source)
    if in_notebook():
        view._ipython_display_()
        _pause_the_cells_last_view(view)
    if start:
        view.start()
    return view
