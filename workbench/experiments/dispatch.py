"""Handing a plan's runs to workers, and saving each as it comes back."""

import collections
import queue
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from workbench.experiments.executors import Pool
from workbench.experiments.folder import Shelf
from workbench.experiments.job import Job, Watch, work
from workbench.experiments.map_cache import Atlas
from workbench.experiments.plan import Place, Plan, Setting
from workbench.experiments.versions import VERSIONS
from workbench.runs.interrupts import interrupts_held
from workbench.utils.display import progress_bar
from workbench.utils.errors import explained

MOST_PENDING = 4096  # runs handed out at once
MOST_MAP_BYTES = 2**30  # lent to them, beyond which the next run waits


def job_at(plan: Plan, place: Place) -> Job:
    if not plan.seasons:
        return Job(plan.setting_at(place), VERSIONS)
    sites = tuple(plan.setting_at(place._replace(scenario=site)) for site in range(len(plan.scenarios)))
    return Job(plan.setting_at(place), VERSIONS, sites, plan.seasons, place.scenario, plan.genomes)


def _packed(*arguments: Any) -> bytes:
    return work(*arguments).to_bytes()


class Dispatch:
    """Only the calling thread reads and writes files. Each landscape is sent once, and dropped after its last run."""

    def __init__(self, plan: Plan, places: list[Place], shelf: Shelf, atlas: Atlas, pool: Pool) -> None:
        self.plan, self.shelf, self.atlas, self.pool = plan, shelf, atlas, pool
        self.errors: dict[Place, str] = {}
        self._lands: dict[tuple[int, int], list[str]] = {}
        numbers: dict[str, str] = {}
        for place in places:
            if place[:2] not in self._lands:
                job = job_at(plan, place)
                lands = ["" if each.generated else each.land for each in (job.home, *job.sites)]
                self._lands[place[:2]] = [land and numbers.setdefault(land, f"{len(numbers):06}") for land in lands]
        self._waiting = collections.deque(sorted(places, key=lambda place: self._lands[place[:2]]))
        self._uses = collections.Counter(land for place in places for land in self._lands[place[:2]])
        self._lent: dict[str, tuple[Any, int]] = {}  # what stands for each landscape, and its bytes
        self._pending: dict[Future[bytes], tuple[Place, Watch]] = {}
        self._back: queue.SimpleQueue[Future[bytes]] = queue.SimpleQueue()
        self._stop = threading.Event()

    def complete(self, progress: bool, label: str) -> None:
        total = len(self.plan.places)
        done, pace = total - len(self._waiting), {"miniters": 0, "smoothing": 0}
        bar = progress_bar("{desc} {percentage:.0f}%", done, total, progress, desc=label, **pace)
        with interrupts_held() as interrupted, bar:
            try:
                while (self._waiting or self._pending) and not interrupted:
                    if self._back.empty() and self._may_hand_out():
                        self._hand_out(self._waiting.popleft())
                    else:
                        self._take_back(0.2)
                        self._show(bar)
                while not self._back.empty():
                    self._take_back(0)
            finally:
                self._stop.set()
                for future in self._pending:
                    future.cancel()

    def _may_hand_out(self) -> bool:
        if not self._waiting or len(self._pending) >= MOST_PENDING:
            return False
        needs_more = any(land and land not in self._lent for land in self._lands[self._waiting[0][:2]])
        return not (needs_more and self._pending and sum(size for _, size in self._lent.values()) > MOST_MAP_BYTES)

    def _lend(self, land: str, setting: Setting) -> Any:
        if land and land not in self._lent:
            maps = self.atlas.build(setting)
            self.atlas.keep(maps)
            self._lent[land] = self.pool.send(maps), maps.nbytes
        return self._lent[land][0] if land else None

    def _hand_out(self, place: Place) -> None:
        job, watch, executor = job_at(self.plan, place), Watch(self._stop), self.pool.executor
        future: Future[bytes]
        try:
            maps = list(map(self._lend, self._lands[place[:2]], (job.home, *job.sites)))
            future = executor.submit(_packed, job, watch if isinstance(executor, ThreadPoolExecutor) else None, *maps)
        except Exception as error:
            future = Future()
            future.set_exception(error)
        self._pending[future] = place, watch
        future.add_done_callback(self._back.put)

    def _take_back(self, patience: float) -> None:
        try:
            future = self._back.get(timeout=patience)
        except queue.Empty:
            return
        place, _ = self._pending.pop(future)
        if future.cancelled():
            self.errors[place] = "The run was cancelled, as when a cluster is shut down."
        elif error := future.exception():
            self.errors[place] = explained(error)
        else:
            self.shelf.put(place, future.result())
        for land in self._lands[place[:2]]:
            self._uses[land] -= 1
            if not self._uses[land]:
                self._lent.pop(land, None)

    def _show(self, bar: Any) -> None:
        ended = len(self.plan.places) - len(self._waiting) - len(self._pending)
        failed = f", {len(self.errors):,} failed" if self.errors else ""
        bar.set_postfix_str(f"{ended:,} of {len(self.plan.places):,} runs{failed}", refresh=False)
        bar.update(max(0, min(ended + sum(watch.share for _, watch in self._pending.values()), bar.total) - bar.n))
