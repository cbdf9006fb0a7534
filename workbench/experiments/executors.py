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


def _identity(maps: Any) -> Any:
    return maps


class Pool(NamedTuple):
    """An executor, and the function that gives what stands for a landscape in the arguments of its jobs."""

    executor: Executor
    send: Callable[[Any], Any] = _identity


@contextlib.contextmanager
def open_pool(workers: int | None = None, scheduler: Any = None, executor: Executor | None = None) -> Iterator[Pool]:
    """Open the pool that `sweep`'s arguments ask for, and afterwards close only what was opened here."""
    if sum(choice is not None for choice in (workers, scheduler, executor)) > 1:
        raise WorkbenchError("Give only one of workers, scheduler and executor.")
    if executor is not None:
        if not isinstance(executor, Executor):
            raise WorkbenchError(f"executor must be a concurrent.futures.Executor, not {executor!r}.")
        yield Pool(executor)
    elif scheduler is not None:
        with _dask_client(scheduler) as client:
            yield Pool(client.get_executor(pure=False), lambda maps: _send_maps(client, maps))
    else:
        count = usable_cores() if workers is None else whole_number(workers, "workers", 1, MAX_WORKERS)
        with ThreadPoolExecutor(count, "experiment") as threads:
            yield Pool(threads)


def _dask_client(scheduler: Any) -> Any:
    """Return a context that gives a client, and closes it only if it opened it."""
    try:
        from distributed import Client
    except ImportError as error:
        raise WorkbenchError(
            "A scheduler needs Dask: install the extra `cluster`, or `pip install distributed`."
        ) from error
    if isinstance(scheduler, Client):
        return contextlib.nullcontext(scheduler)
    address = getattr(scheduler, "scheduler_address", scheduler)
    if not isinstance(address, str) or not address:
        raise WorkbenchError(f"scheduler must be an address, a Dask cluster or a Dask client, not {scheduler!r}.")
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"No Dask scheduler answers at {address}: {error}") from error


def _send_maps(client: Any, maps: Any) -> Any:
    """Send maps as a task, which the scheduler keeps. Scattered data would be lost with the workers that held it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_identity, maps, pure=False)
