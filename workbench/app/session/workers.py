"""A few threads, shared fairly among many long tasks that each work a turn at a time."""

import collections
import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from workbench.utils.thread_warnings import collected_warnings
from workbench.utils.threads import usable_cores

Turn = Callable[[], float | None]  # works briefly and never raises; returns the seconds to its next turn, if any


@dataclass(eq=False)
class _QueueEntry:
    turn: Turn
    served: float  # seconds of work, on the pool's own clock
    due: float = 0


class Workers:
    """A pool of threads, in which the task that has had the least time goes next."""

    def __init__(self, count: int | None = None) -> None:
        self.count = count or usable_cores()
        self.tasks = 0  # waiting or at work
        self._threads, self._clock = 0, 0.0
        self._waiting: list[_QueueEntry] = []
        self._changed = threading.Condition()

    def submit(self, turn: Turn) -> None:
        """Add a task, which takes turns until it returns None."""
        with self._changed:
            self.tasks += 1
            self._waiting.insert(0, _QueueEntry(turn, self._clock))
            self._changed.notify()
            if self._threads < min(self.count, self.tasks):
                self._threads += 1
                threading.Thread(target=self._work, daemon=True).start()

    def _next(self) -> _QueueEntry:
        with self._changed:
            while not (ready := [task for task in self._waiting if task.due <= time.monotonic()]):
                soonest = min((task.due for task in self._waiting), default=math.inf)
                self._changed.wait(None if soonest == math.inf else soonest - time.monotonic())
            task = min(ready, key=lambda task: task.served)
            self._waiting.remove(task)
            self._clock = task.served = max(self._clock, task.served)  # resting earns no credit
            return task

    def _take_turn(self, task: _QueueEntry) -> None:
        began = time.thread_time()  # not the clock, which also runs while it waits for the page's thread
        rest = task.turn()
        with self._changed:
            if rest is None:
                self.tasks -= 1
            else:
                task.served, task.due = task.served + time.thread_time() - began, time.monotonic() + rest
                self._waiting.append(task)

    def _work(self) -> None:
        while True:
            self._take_turn(self._next())


class Task:
    """Calls a function, or takes one item of an iterator each turn, and keeps its `results`, `warnings` and `error`."""

    def __init__(self, workers: Workers, work: Callable[[], Any] | Iterator[Any]) -> None:
        self.results: collections.deque[Any] = collections.deque()
        self.error: Exception | None = None
        self.warnings: list[Warning] = []
        self.done = self.cancelled = False
        self._work = work
        workers.submit(self._turn)

    def _turn(self) -> float | None:
        with collected_warnings() as given:
            more = self._step()
        self.warnings += given
        self.done = not more
        return 0 if more else None

    def _step(self) -> bool:
        try:
            if self.cancelled:
                pass
            elif callable(self._work):
                self.results.append(self._work())
            else:
                self.results.append(next(self._work))
                return True
        except StopIteration:
            pass
        except Exception as error:
            self.error = error
        return False


WORKERS = Workers()  # for the views of one notebook or script
