"""The Evolve view: settings, controls, and fitness, grass and paths drawn while generations run."""

import asyncio
import contextlib
import math
import weakref
from collections.abc import Callable, Generator, Iterator
from typing import Any

import panel as pn

from workbench import plots
from workbench.app.components import elements, python_lines
from workbench.app.components.charts import HistoryCharts
from workbench.app.components.downloads import DownloadOffers, Downloads
from workbench.app.components.view import View, session_for
from workbench.app.evolve import pattern_table, status
from workbench.app.evolve.frame_rate import FrameThrottle
from workbench.app.evolve.map_controls import MapControls
from workbench.app.evolve.question import Question
from workbench.app.evolve.run_menu import RunMenu
from workbench.app.evolve.scenario_controls import ScenarioControls
from workbench.app.session import map_files
from workbench.app.session.session import Session
from workbench.engine.jit import compiling
from workbench.engine.state import ALIVE
from workbench.runs import Run
from workbench.scenario import Scenario
from workbench.utils.display import in_notebook
from workbench.utils.errors import without_traceback

DAY_BY_DAY, FULL_SPEED = "Day by day", "Full speed"
PACES = {DAY_BY_DAY: 10, **{f"{pace} gen. a second": pace for pace in (1, 3, 10, 30)}, FULL_SPEED: math.inf}
_VIEWS: "weakref.WeakKeyDictionary[LiveView, str]" = weakref.WeakKeyDictionary()  # the notebook cell of each


class LiveView(View):
    """The Evolve view, which draws a run while it evolves. `wb.live` makes one, shows it and starts it.

    Parameters
    ----------
    source : Scenario or Run
        What to evolve. A run is copied.
    inspect : callable, optional
        What opens the Inspect view, when an elk is clicked.

    Examples
    --------
    >>> view = wb.app.LiveView(wb.Scenario.preset("classroom"))
    >>> view.run.generations
    0
    """

    def __init__(self, source: Scenario | Run | Session, inspect: Callable[[], object] | None = None) -> None:
        super().__init__(session_for(source))
        self._inspect, self._question = inspect, Question(self)
        self._scenario_controls, self._throttle = (
            ScenarioControls(self, self._question),
            FrameThrottle(self.session.workers, self.wake),
        )
        self._menu = RunMenu(self, self._scenario_controls, self._question)
        self._map_controls, self._history = MapControls(self, self._pick), HistoryCharts(self.run)
        self._play = elements.button("Run", self.guarded(self._toggle), color="primary", width=70, margin=(5, 3, 5, 10))
        self._step = elements.button("Step", self.guarded(lambda: self.start(1)))
        speed = DAY_BY_DAY if self.session.served else FULL_SPEED
        speeds = pn.widgets.Select(label="Speed", options=list(PACES), value=speed, width=128, margin=(5, 3, 5, 10))
        self._speed = self.control(speeds, self._pace)
        self._status = elements.words(min_height=40, margin=(0, 10), css_classes=["status"])
        self._caption = elements.words(margin=(2, 10, 4, 10), css_classes=["caption"])
        self._patterns = pattern_table.PatternTable(self)
        self._downloads = Downloads(self, {}, width=150)
        self._frame = self.session.background.frame
        self._drawn_history: tuple[Any, ...] = ()
        self._offered: tuple[Any, ...] = ()
        self._reported: Exception | None = None
        self._lay_out()
        self.show_error(self.session.problem)
        self.session.problem = None
        self.draw()
        self.wake()

    def _lay_out(self) -> None:
        scene, reset = self._map_controls, elements.button("Reset", self.guarded(self.reset))
        controls = [self._play, self._step, reset, self._speed, scene.layer, scene.colouring]
        curves: list[Any] = [self._caption, *self._history.panes, self._patterns.pane]
        if self.session.served:
            controls.append(self._downloads.layout)
        else:  # a cell is too narrow for one row of them all
            curves.append(self._downloads.layout)
        body = pn.FlexBox(
            pn.Column(
                scene.map.pane, scene.timeline, styles={"flex": "none", "width": "min-content", "max-width": "100%"}
            ),
            pn.Column(*curves, styles={"flex": "1 1 320px", "min-width": "0", "max-width": "680px"}),
        )
        self.arrange(
            [*self._scenario_controls.front, *self._menu.contents, *self._scenario_controls.folds],
            pn.FlexBox(*controls, align_items="end"),
            self._status,
            self._question.layout,
            self.alert,
            body,
            *self._throttle.widgets,
        )

    @property
    def run(self) -> Run:
        """The run so far. It can be read, replayed and saved while it goes on."""
        return self.session.run

    def start(self, generations: float = math.inf) -> None:
        """Start or continue the run in the background, as the Run button does.

        Parameters
        ----------
        generations : int, optional
            How many more to evolve before pausing. By default it goes on to the scenario's last.

        Examples
        --------
        >>> view = wb.app.LiveView(wb.Scenario.preset("classroom"))
        >>> view.start(2)
        >>> view.wait().generations
        2
        """
        if self._scenario_controls.is_opening:  # a field was left by this very click
            self.ask("start", lambda: None, lambda _: self.start(generations))
            return
        self._scenario_controls.require_applied()
        self._question.withdraw()
        if self.run.generations:
            self._go(generations)
        else:
            self._scenario_controls.with_room(lambda: self._go(generations))

    def _go(self, generations: float) -> None:
        self._scenario_controls.require_applied()
        self.session.is_new = False
        self._pace()
        self.session.background.start(generations)
        self._describe()
        self.wake()

    def pause(self) -> None:
        """Pause the run within a moment, as the Pause button does.

        Examples
        --------
        >>> view = wb.live(wb.Scenario.preset("classroom"))
        >>> view.pause()
        """
        self.forget("start")
        self.session.background.pause()
        self._describe()

    def reset(self) -> None:
        """Start again from the scenario or run that was opened. An unset seed is drawn anew.

        The run so far stays in the view's list of runs.

        Examples
        --------
        >>> view = wb.app.LiveView(wb.Scenario.preset("classroom"))
        >>> view.start(1)
        >>> _ = view.wait()
        >>> view.reset()
        >>> view.run.generations
        0
        """
        self._scenario_controls.reopen()
        self.wake()

    def wait(self) -> Run:
        """Block until the run is finished or paused.

        In a notebook, nothing is drawn meanwhile, so write ``await view`` there.

        Returns
        -------
        Run
            The run so far.

        Examples
        --------
        >>> scenario = wb.Scenario.preset("classroom").updated({"evolution.generations": 2})
        >>> wb.live(scenario).wait().generations
        2
        """
        with self._paused_if_interrupted():
            return self.session.background.wait()

    @contextlib.contextmanager
    def _paused_if_interrupted(self) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, asyncio.CancelledError) as error:  # a notebook cancels a cell that awaits
            self.pause()
            without_traceback(error, "Interrupted, so the run is paused. Press Run to go on with it.")
            raise

    def __await__(self) -> Generator[Any, None, Run]:
        """`await view` waits in a notebook too, but goes on drawing."""
        self._throttle.listening = False
        try:
            with self._paused_if_interrupted():
                while self.session.background.busy:
                    yield from asyncio.sleep(0.1).__await__()
            self.tick()
        finally:
            self._throttle.listening = True
        return self.wait()

    def close(self) -> None:
        """Pause the run, and stop drawing.

        Examples
        --------
        >>> view = wb.app.LiveView(wb.Scenario.preset("classroom"))
        >>> view.close()
        """
        if not self._closed:  # by now, another page may have the session
            self.session.background.pause()
        super().close()

    def _toggle(self) -> None:
        with pn.io.hold():
            if self.session.background.running:
                self.pause()
            else:
                self.start()

    def _pace(self) -> None:
        background = self.session.background
        background.pace, background.day_by_day = PACES[self._speed.value], self._speed.value == DAY_BY_DAY

    def _pick(self, elk: int) -> None:
        if self._inspect:
            self.pause()
            self.session.elk = elk
            self.session.background.show(generation=self._frame.number, day=self._frame.viewport.day)
            self._inspect()

    def draw(self) -> bool:
        """Send the latest frame if the browser is ready, and tell whether more will come.

        :meta private:
        """
        self._scenario_controls.open_next_upload()
        if not self.in_front:
            return False
        self._map_controls.update_viewport()
        background, other = self.session.background, self.session.compared
        busy, running, frame = background.busy, background.running, background.frame
        done = frame.number if running and not frame.viewport.generation else self.run.generations
        history = self.run, done, other, self.run.world.scenario.evolution.generations
        behind = self._map_controls.is_behind(frame) or history != self._drawn_history
        sending = behind and self._throttle.is_free(paced=running or background.playing)
        if running and not sending and not compiling.is_set() and self._play.label == "Pause":
            return True  # most ticks of a busy server end here
        if self._throttle.in_step and (sending or not behind):
            self._map_controls.follow(frame)
        if sending:
            size = self._map_controls.show(frame)
            if history != self._drawn_history:
                size += self._history.show(self.run, done, other, self.session.compared_title)
            self._history.mark(frame.viewport.generation)
            self._frame, self._drawn_history = frame, history
            self._throttle.sent(size)
        if background.error is not self._reported:
            self._reported = background.error
            if background.error:
                self.show_error(background.error)
        if self._drawn_history[0] is self.run:
            self._patterns.show(self._frame.generation, running)
        self._describe()
        return busy or behind

    def _describe(self) -> None:
        session, run = self.session, self.run
        finished = run.generations == run.world.scenario.evolution.generations
        self._play.param.update(label="Pause" if session.background.running else "Run", disabled=finished)
        self._step.disabled = finished
        self._map_controls.describe()
        self._menu.describe()
        self.warn("run", map(UserWarning, status.warnings_about(session)))
        self._caption.object = status.caption(self._frame.viewport.layer)
        if self._drawn_history and self._drawn_history[0] is run:
            opening, applied = self._scenario_controls.is_opening, self._scenario_controls.is_applied
            self._status.object = status.status_lines(session, self._frame, opening, applied, bool(self._inspect))
        if (offered := (session.listed, session.compared, bool(run.generations))) != self._offered:
            self._offered = offered
            self._downloads.offer(self._offers())

    def _map_options(self) -> dict[str, Any]:
        viewport = self._frame.viewport
        return {
            "day": viewport.day,
            "layer": viewport.layer,
            "colour_by": self._map_controls.colouring.value,
            "window": self._map_controls.map.window(0),
        }

    def _figures(self) -> list[Any]:
        season = plots.season(self.run, self._frame.number or None, **self._map_options())
        return [season, plots.fitness(self.run, self.session.compared), plots.losses(self.run)]

    def _recipe(self) -> str:
        run, other, shown, number = self.run, self.session.compared, self._frame.generation, self._frame.number or 1
        lines = [*(python_lines.run_lines(other, "other") if other else []), *python_lines.run_lines(run)]
        if shown and (shown.outcome["fate"] == ALIVE).any():
            lines.append(f"print(wb.paths.patterns(run.tracks(generation={number})))")
        if other and other.fitness["survivors"].iloc[-1]:
            lines.append("print(wb.paths.patterns(other.tracks()))")
        season = python_lines.call("wb.plots.season", "run", str(number), **self._map_options())
        fitness = "wb.plots.fitness(run, other)" if other else "wb.plots.fitness(run)"
        return python_lines.script(lines, [season, fitness, "wb.plots.losses(run)"])

    def _offers(self) -> DownloadOffers:
        session, run = self.session, self.run
        stem = f"run-{session.listed.number}"

        def shown() -> Any:
            return self._frame.generation or run.last

        def patterns() -> Any:
            table = pattern_table.beside_the_paper(
                run, self._frame.generation, session.compared, session.compared_title
            )
            return table.rename_axis("pattern")

        offers: DownloadOffers = {
            "Run (.nc)": (f"{stem}.nc", lambda: run.to_bytes(names_only=True)),
            "Scenario (.toml)": (f"{stem}.toml", lambda: run.world.scenario.to_toml(names_only=True)),
            "Fitness (.csv)": (f"{stem}-fitness.csv", lambda: run.fitness),
            "Patterns (.csv)": (f"{stem}-patterns.csv", patterns),
            "Elk (.csv)": (f"{stem}-elk.csv", lambda: shown().elk_table()),
            "Daily paths (.csv)": (f"{stem}-paths.csv", lambda: shown().tracks(run.world, survivors_only=False)),
            "Figures (.html)": (f"{stem}-figures.html", self._figures),
            "Python (.py)": ("remake.py", self._recipe),
        }
        scenarios = [each.world.scenario.to_dict() for each in (run, session.compared) if each]
        files = [path for values in scenarios for path in map_files.files_of(values).values()]
        if uploaded := list(filter(map_files.upload_checksum, files)):
            offers["Maps (.zip)"] = "maps.zip", lambda: map_files.zipped(uploaded)
        return offers


def _pause_the_cells_last_view(view: LiveView) -> None:
    """Running a cell again removes its view, Pause button and all, but would leave that run computing unseen."""
    from IPython import get_ipython

    if cell := get_ipython().get_parent().get("metadata", {}).get("cellId"):
        for earlier, its_cell in list(_VIEWS.items()):
            if its_cell == cell and earlier._shown_in_cell != view._shown_in_cell:
                earlier.pause()
        _VIEWS[view] = cell


def live(source: Scenario | Run, start: bool = True) -> LiveView:
    """Evolve elk in the background, and draw the run in a notebook's cell as it goes.

    Parameters
    ----------
    source : Scenario or Run
        What to evolve. A run is copied, and the copy goes on.
    start : bool, default True
        Whether to start at once, or wait for the Run button.

    Returns
    -------
    LiveView
        Its ``run`` is the run so far, and ``await view`` waits for the end.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"evolution.generations": 2})
    >>> view = wb.live(scenario)
    >>> len(view.wait().fitness)
    2
    """
    view = LiveView(source)
    if in_notebook():
        view._ipython_display_()
        _pause_the_cells_last_view(view)
    if start:
        view.start()
    return view
