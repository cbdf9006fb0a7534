"""Where runs are done: this machine's threads, a Dask cluster, or any `concurrent.futures` executor."""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, NamedTuple

from workbench.utils.errors import WorkbenchError, whole_number
from workbench.utils.threads import usable_cores

MAX_WORKERS = 1024
CONNECT_SECONDS = 10


class Pool(NamedTuple):
    executor: Executor
    send: Callable[[Any], Any] = lambda maps: maps  # gives what stands for the maps in a job's arguments


@contextlib.contextmanager
def opened(workers: int | None = None, scheduler: Any = None, executor: Executor | None = None) -> Iterator[Pool]:
    if sum(choice is not None for choice in (workers, scheduler, executor)) > 1:
        raise WorkbenchError("Give only one of workers, scheduler and executor.")
    if executor is not None:
        if not isinstance(executor, Executor):
            raise WorkbenchError(f"executor must be a concurrent.futures.Executor, not {executor!r}.")
        yield Pool(executor)
    elif scheduler is not None:
        with _client(scheduler) as client:
            yield Pool(client.get_executor(pure=False), lambda maps: _lodged(client, maps))
    else:
        count = usable_cores() if workers is None else whole_number(workers, "workers", 1, MAX_WORKERS)
        with ThreadPoolExecutor(count, "experiment") as threads:
            yield Pool(threads)


def _client(scheduler: Any) -> Any:
    """A context for it, which closes only a client that it opened."""
    try:
        from distributed import Client
    except ImportError as error:
        raise WorkbenchError(
            "A cluster needs Dask: install the extra `cluster`, or `pip install distributed`."
        ) from error
    if isinstance(scheduler, Client):
        return contextlib.nullcontext(scheduler)
    if not (address := getattr(scheduler, "scheduler_address", scheduler)) or not isinstance(address, str):
        raise WorkbenchError(f"scheduler must be an address, a Dask cluster or a Dask client, not {scheduler!r}.")
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"No Dask scheduler answers at {address}: {error}") from error


def _same(maps: Any) -> Any:
    return maps


def _lodged(client: Any, maps: Any) -> Any:
    """Sent once, as a task that the scheduler keeps. Scattered data would be lost with the workers that held it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_same, maps, pure=False)
