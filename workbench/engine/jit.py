"""How the kernels are compiled and cached."""

import functools
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from workbench.utils.kernels import compiled

F = TypeVar("F", bound=Callable[..., Any])

# Kernels allocate nothing, so they run without reference counting, which would cost more than the model.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
INLINE: Any = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

COMPILING = "Compiling the engine, which takes about 10 seconds, and only once"
compiling = threading.Event()


def kernel(function: F) -> F:
    """Compile a function for other kernels to call. It is inlined into its caller, so the call costs nothing."""
    return cast(F, njit(**INLINE)(function))


@functools.cache
def entry_point(function: Callable[..., Any], *layout: object) -> Any:
    """Compile a function for Python to call, and cache it on disk under a name of its own for each layout."""
    return compiled(function, layout, **OPTIONS)


class _CompilingNotice(event.Listener):
    """Explains the wait. Numba reports only real compiling here, not loading from its cache."""

    def on_start(self, started: Any) -> None:
        if self._is_engine(started):
            compiling.set()
            print(f"{COMPILING}.", file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        if self._is_engine(ended):
            compiling.clear()

    @staticmethod
    def _is_engine(compilation: Any) -> bool:
        return bool(compilation.data["dispatcher"].py_func.__qualname__.startswith("live_days_"))


event.register("numba:compile", _CompilingNotice())
