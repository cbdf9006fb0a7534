"""Handing a plan's runs to workers, and saving each as it comes back."""

import collections
import queue
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from workbench.experiments.executors import Pool
from workbench.experiments.folder import ResultStore
from workbench.experiments.job import Job, JobProgress, run_job
from workbench.experiments.map_cache import MapCache
from workbench.experiments.plan import Plan, RunIndex, Setting
from workbench.experiments.versions import VERSIONS
from workbench.runs.interrupts import interrupts_held
from workbench.utils.display import progress_bar
from workbench.utils.errors import explained

MAX_PENDING = 4096  # runs submitted at once
MAX_MAP_BYTES = 2**30  # sent to them, beyond which the next run waits
GENERATED = -1  # in place of a landscape's number, if workers make the maps themselves


class SentMaps(NamedTuple):
    """A landscape that workers can reach: what stands for it in a job's arguments, and its size."""

    handle: Any
    nbytes: int


def _job_at(plan: Plan, index: RunIndex) -> Job:
    if not plan.seasons:
        return Job(plan.setting_at(index), VERSIONS)
    sites = tuple(plan.setting_at(index._replace(scenario=site)) for site in range(len(plan.scenarios)))
    return Job(plan.setting_at(index), VERSIONS, sites, plan.seasons, index.scenario, plan.genomes)


def _run_to_bytes(*arguments: Any) -> bytes:
    return run_job(*arguments).to_bytes()


def _landscape_numbers(plan: Plan, indices: list[RunIndex]) -> dict[RunIndex, list[int]]:
    """Number the distinct landscapes, and list those that each run needs: its home's, and then its sites'."""
    numbers: dict[str, int] = {}
    by_point: dict[tuple[int, int], list[int]] = {}
    for index in indices:
        if (index.scenario, index.point) not in by_point:
            job = _job_at(plan, index)
            by_point[index.scenario, index.point] = [
                GENERATED if setting.generated else numbers.setdefault(setting.map_key, len(numbers))
                for setting in (job.home, *job.sites)
            ]
    return {index: by_point[index.scenario, index.point] for index in indices}


class Dispatcher:
    """The queue of a plan's unfinished runs.

    Only the calling thread reads and writes files. Each landscape is sent once, and dropped after its last run.
    """

    def __init__(
        self, plan: Plan, indices: list[RunIndex], store: ResultStore, map_cache: MapCache, pool: Pool
    ) -> None:
        self.plan = plan
        self.store = store
        self.map_cache = map_cache
        self.pool = pool
        self.errors: dict[RunIndex, str] = {}
        self._landscapes = _landscape_numbers(plan, indices)
        self._waiting = collections.deque(sorted(indices, key=lambda index: self._landscapes[index]))
        self._uses_left = collections.Counter(number for index in indices for number in self._landscapes[index])
        self._sent: dict[int, SentMaps] = {}
        self._pending: dict[Future[bytes], tuple[RunIndex, JobProgress]] = {}
        self._finished: queue.SimpleQueue[Future[bytes]] = queue.SimpleQueue()
        self._stop = threading.Event()

    def run_all(self, progress: bool, label: str) -> None:
        """Do every run, and put its record in the store or its message in `errors`. Ctrl-C keeps finished runs."""
        total = len(self.plan.indices)
        done = total - len(self._waiting)
        bar = progress_bar("{desc} {percentage:.0f}%", done, total, progress, desc=label, miniters=0, smoothing=0)
        with interrupts_held() as interrupted, bar:
            try:
                while (self._waiting or self._pending) and not interrupted:
                    if self._finished.empty() and self._can_submit():
                        self._submit(self._waiting.popleft())
                    else:
                        self._collect(timeout=0.2)
                        self._update_bar(bar)
                while not self._finished.empty():
                    self._collect(timeout=0)
            finally:
                self._stop.set()
                for future in self._pending:
                    future.cancel()

    def _can_submit(self) -> bool:
        if not self._waiting or len(self._pending) >= MAX_PENDING:
            return False
        needed = self._landscapes[self._waiting[0]]
        if not self._pending or all(number == GENERATED or number in self._sent for number in needed):
            return True
        return sum(maps.nbytes for maps in self._sent.values()) <= MAX_MAP_BYTES

    def _maps_handle(self, number: int, setting: Setting) -> Any:
        if number == GENERATED:
            return None
        if number not in self._sent:
            maps = self.map_cache.build(setting)
            self.map_cache.save_copy(maps)
            self._sent[number] = SentMaps(self.pool.send(maps), maps.nbytes)
        return self._sent[number].handle

    def _submit(self, index: RunIndex) -> None:
        job = _job_at(self.plan, index)
        progress = JobProgress(self._stop)
        shares_memory = isinstance(self.pool.executor, ThreadPoolExecutor)
        future: Future[bytes]
        try:
            maps = list(map(self._maps_handle, self._landscapes[index], (job.home, *job.sites)))
            future = self.pool.executor.submit(_run_to_bytes, job, progress if shares_memory else None, *maps)
        except Exception as error:
            future = Future()
            future.set_exception(error)
        self._pending[future] = index, progress
        future.add_done_callback(self._finished.put)

    def _collect(self, timeout: float) -> None:
        try:
            future = self._finished.get(timeout=timeout)
        except queue.Empty:
            return
        index, _ = self._pending.pop(future)
        if future.cancelled():
            self.errors[index] = "The run was cancelled, as when a cluster is shut down."
        elif error := future.exception():
            self.errors[index] = explained(error)
        else:
            self.store.put(index, future.result())
        for number in self._landscapes[index]:
            self._uses_left[number] -= 1
            if not self._uses_left[number]:
                self._sent.pop(number, None)

    def _update_bar(self, bar: Any) -> None:
        total = len(self.plan.indices)
        ended = total - len(self._waiting) - len(self._pending)
        failed = f", {len(self.errors):,} failed" if self.errors else ""
        bar.set_postfix_str(f"{ended:,} of {total:,} runs{failed}", refresh=False)
        under_way = sum(progress.share for _, progress in self._pending.values())
        bar.update(max(0, min(ended + under_way, bar.total) - bar.n))
