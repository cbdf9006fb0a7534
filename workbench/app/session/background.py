"""A run that goes on in the workers' threads, for a view to watch."""

import math
import threading
import time
from typing import Any

from workbench.app.session.workers import WORKERS, Workers
from workbench.engine.season import Season
from workbench.runs.generation import Generation
from workbench.runs.replay import Replay
from workbench.runs.run import Run
from workbench.runs.snapshot import Snapshot, Viewport, snapshot
from workbench.utils.errors import ReplayError

FRAME_SECONDS = 0.13
FRAMES_A_SECOND = 50  # for all visitors together
DAYS_A_SECOND, LONGEST_PLAY = 6, 15  # a season that would take over so many seconds is played faster
FEWEST_FRAMES = 6  # of a played season, however busy the workers are
WATCHED_EVERY = 20  # generations, when a run goes day by day
LONGEST_WAIT = 0.5  # seconds, after which a season is shown unfinished
LONGEST_REST = 0.05  # seconds, so that a slow pace is no slower to pause


class Background:
    """Evolves a run and takes pictures of it. A worker never touches a plot, and watching changes no result.

    Parameters
    ----------
    run : Run
    viewport : Viewport
        What the pictures are of. While a season plays, its day moves on by itself.
    workers : Workers
    """

    def __init__(self, run: Run, viewport: Viewport, workers: Workers = WORKERS) -> None:
        self.run, self.viewport, self._workers = run, viewport, workers
        self.pace = math.inf  # generations a second, at most
        self.day_by_day = False  # whether the run waits while its first, last and every 20th season are played
        self.playing = False
        self.error: Exception | None = None
        self.busy = False
        self.frame: Snapshot = snapshot(run.world, viewport, run.last if run.generations else None, None)
        self.grazed = False  # whether the frame's grass is that of its season
        self._goal = self._due = self._drawn_at = 0.0
        self._steps = run.steps()
        self._ended: tuple[Generation, Season] | None = None  # until the next begins
        self._replay: Replay | None = None
        self._unseen = bool(run.generations)  # the frame lacks its season
        self._changed = threading.Condition()
        self._wake()

    @property
    def running(self) -> bool:
        """Whether there are generations still to evolve before the next pause."""
        return self.run.generations < min(self._goal, self.run.world.scenario.evolution.generations)

    def start(self, generations: float = math.inf) -> None:
        """Evolve this many more, or all, and follow them."""
        with self._changed:
            self._goal, self._due = self.run.generations + generations, time.monotonic()
            was_playing = self.viewport.day is not None and self.viewport.generation in (None, self.run.generations)
            self.playing = self.day_by_day and generations == math.inf and was_playing
            self._drawn_at = time.monotonic() if self.playing else self._drawn_at
            self.show(generation=None, day=self.viewport.day if self.playing else None)

    def play(self) -> None:
        """Pause the run, and play the season on the map from its day, or from its start if it has ended."""
        with self._changed:
            self.pause()
            self.playing, self._drawn_at = bool(self.run.generations), time.monotonic()
            ended = self.frame.day == self.run.world.scenario.season.days
            self.show(day=0 if ended else self.frame.day)

    def pause(self) -> None:
        """Stop evolving or playing. It returns at once, and the worker stops within a moment."""
        with self._changed:
            self._goal, self.playing = 0, False

    def show(self, **changes: Any) -> None:
        """Change these fields of `viewport`."""
        with self._changed:
            self.viewport, self.error = self.viewport._replace(**changes), None
            self._wake()

    def wait(self) -> Run:
        """Until the run is finished or paused. Raises whatever stopped it."""
        with self._changed:
            while self.busy:
                self._changed.wait(0.1)  # without a timeout, Windows would not hear Ctrl-C
        if self.error:
            raise self.error
        return self.run

    def _wake(self) -> None:
        if not self.busy and (self.running or self.playing or not self._is_shown()):
            self.busy = True
            self._workers.submit(self._turn)

    def _turn(self) -> float | None:
        try:
            if self.playing:
                self._play_on()
            elif not self.running:
                self._draw()
            else:
                if time.monotonic() >= self._due:
                    self._evolve()
                if self._ended and time.monotonic() >= self._drawn_at + self._between_frames(FRAME_SECONDS):
                    self._draw()
        except Exception as error:
            self.pause()
            self.error, self._ended = error, None
            self._steps = self.run.steps()
        with self._changed:
            if self.playing:
                return LONGEST_REST
            if self.running:
                return min(max(self._due - time.monotonic(), 0), LONGEST_REST)
            self._goal = 0  # so that a finished run does not start by itself when it is given more generations
            if not self.error and not self._is_shown():
                return 0
            self.busy = False
            self._changed.notify_all()
            return None

    def _between_frames(self, least: float) -> float:
        return max(least, self._workers.tasks / FRAMES_A_SECOND)

    def _play_on(self) -> None:
        days = self.run.world.scenario.season.days
        rate, since = max(DAYS_A_SECOND, days / LONGEST_PLAY), time.monotonic() - self._drawn_at
        with self._changed:
            if self.playing and self._is_shown() and since >= self._between_frames(1 / DAYS_A_SECOND):
                if self.frame.day == days or (self.running and not self.day_by_day):
                    self.playing, day = False, None
                else:
                    step = min(round(since * rate), math.ceil(days / FEWEST_FRAMES))
                    day = min(self.frame.day + step, days)
                self.viewport = self.viewport._replace(day=day)
        self._draw()

    def _play_if_watched(self) -> None:
        number = self.run.generations
        chosen = number in (1, self.run.world.scenario.evolution.generations) or number % WATCHED_EVERY == 0
        with self._changed:
            if chosen and self.day_by_day and self._goal == math.inf:
                self.playing, self.viewport = True, self.viewport._replace(day=0)

    def _evolve(self) -> None:
        self._ended = self._replay = None
        if (season := next(self._steps, None)) is None:
            self._steps = self.run.steps()
        elif season.day == self.run.world.scenario.season.days:
            self._ended = self.run.last, season
            self._due = max(self._due, time.monotonic() - LONGEST_REST) + 1 / self.pace
            self._play_if_watched()
        elif time.monotonic() > max(self._drawn_at, self._due) + LONGEST_WAIT:
            run, self._drawn_at = self.run, time.monotonic()
            frame = snapshot(run.world, self.viewport, run.last if run.generations else None, season)
            self.frame, self.grazed = frame._replace(under_way=Generation.at_end_of(season, run.generations + 1)), True

    def _is_shown(self) -> bool:
        wanted = self.viewport, self.viewport.generation or self.run.generations
        return not (self._unseen or self.frame.under_way) and (self.frame.viewport, self.frame.number) == wanted

    def _draw(self) -> None:
        if self._is_shown():
            return
        self._unseen, self._drawn_at, run, viewport = False, time.monotonic(), self.run, self.viewport
        number = viewport.generation or run.generations
        if not number:
            self.frame, self.grazed = snapshot(run.world, viewport, None, None), False
        elif self._ended and self._ended[0].number == number and viewport.day is None:
            self.frame, self.grazed = snapshot(run.world, viewport, *self._ended), True
        else:
            try:
                if not self._replay or self._replay.generation != number:
                    self._replay = run.replay(number)
                self.frame, self.grazed = self._replay.snapshot(viewport), True
            except ReplayError:
                if number < run.generations:
                    raise
                self.frame, self.grazed = snapshot(run.world, viewport, run.last, None), False  # its paths are saved
