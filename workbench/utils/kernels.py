"""How kernels are compiled, and cached on disk. The engine adds rules of its own, in `engine/jit.py`."""

import functools
import hashlib
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])

INLINE: Any = {"error_model": "numpy", "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
ROOT = Path(__file__).parents[2]  # the folder that holds the package
IMPORT = re.compile(r"^from (workbench[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

inner = njit(**INLINE)  # written into the kernel that calls it
tight = njit(**INLINE | {"_nrt": False})  # and, as it allocates nothing, without the cost of counting references


def kernel(function: F) -> F:
    """Compile a function of an analysis or a walk, for Python to call."""
    return cast(F, compiled(function, error_model="numpy"))


def compiled(function: Callable[..., Any], layout: object = None, **options: Any) -> Any:
    """Compile a function when it is first called, and cache it under a name that changes with its sources.

    Numba looks only at a function's own file to see whether its cache is stale, but compiles in functions and
    constants from others. So the name covers every module of this package that the function's imports, at any remove.

    Parameters
    ----------
    function : callable
        Defined at the top level of a module.
    layout : object, optional
        Anything else, by its ``repr``, for which the function is to have a cache of its own.
    **options
        Numba's.

    Returns
    -------
    callable
        It releases the GIL.
    """
    digest = hashlib.sha256(f"{_sources_digest(function.__module__)} {layout!r}".encode()).hexdigest()[:12]
    renamed = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    renamed.__qualname__ = f"{function.__name__}_{digest}"
    try:
        return njit(cache=True, nogil=True, **options)(renamed)
    except RuntimeError:  # numba can write neither beside the package nor in the user's cache
        _warn_of_no_cache()
        return njit(nogil=True, **options)(renamed)


@functools.cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "Compiled code cannot be saved here, so it is compiled again at every start. "
        "To keep it, set the environment variable NUMBA_CACHE_DIR to a folder that you can write to.",
        stacklevel=1,
    )


@functools.cache
def _source(module: str) -> str:
    """Read a module's source, or give an empty string for a name that is no module."""
    path = ROOT.joinpath(*module.split("."))
    for file in path.with_suffix(".py"), path / "__init__.py":
        if file.is_file():
            return file.read_text(encoding="utf-8")
    return ""


@functools.cache
def _imported(module: str) -> set[str]:
    """List the modules that a module's top level imports from, and the names, which may be modules too."""
    found = set()
    for parent, names in IMPORT.findall(_source(module)):
        found |= {parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))}
    return found


@functools.cache
def _sources_digest(module: str) -> str:
    reached, waiting = set[str](), {module}
    while waiting:
        reached |= waiting
        waiting = {imported for importer in waiting for imported in _imported(importer)} - reached
    return hashlib.sha256("".join(map(_source, sorted(reached))).encode()).hexdigest()
