"""Collecting the warnings of one thread. Python's own `catch_warnings` would take those of every thread."""

import contextlib
import threading
import warnings
from collections.abc import Iterator
from typing import Any

_LOCK = threading.Lock()
_collecting: dict[int, list[list[Warning]]] = {}  # by thread, with the innermost block's list last
_usual_display = warnings.showwarning
_own_filter: Any = None


def _display(message: Warning | str, category: type[Warning], *place: Any) -> None:
    lists = _collecting.get(threading.get_ident())
    if lists and category is UserWarning:  # the other kinds are for a programmer
        lists[-1].append(UserWarning(str(message)))
    else:
        _usual_display(message, category, *place)


def _listen() -> None:
    global _usual_display, _own_filter
    if warnings.showwarning is not _display:
        _usual_display, warnings.showwarning = warnings.showwarning, _display  # type: ignore[assignment]
    # Or a warning would be given only once, to the first visitor who caused it.
    warnings.filterwarnings("always", category=UserWarning, module=r"workbench\.")
    _own_filter = warnings.filters[0]


def _stop_listening() -> None:
    if warnings.showwarning is _display:
        warnings.showwarning = _usual_display
    with contextlib.suppress(ValueError):
        warnings.filters.remove(_own_filter)  # type: ignore[attr-defined]


@contextlib.contextmanager
def collected_warnings() -> Iterator[list[Warning]]:
    """Collect the warnings that this thread gives to a user, in place of printing them.

    Yields
    ------
    list of Warning
        It fills as they are given.
    """
    thread, collected = threading.get_ident(), list[Warning]()
    with _LOCK:
        _collecting.setdefault(thread, []).append(collected)
        _listen()
    try:
        yield collected
    finally:
        with _LOCK:
            _collecting[thread].pop()
            if not _collecting[thread]:
                del _collecting[thread]
            if not _collecting:
                _stop_listening()
