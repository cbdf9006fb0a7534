"""Deferring Ctrl-C until it is safe to stop."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def interrupts_held() -> Iterator[list[int]]:
    """Defer Ctrl-C to the end of a block. Until then, each press is only noted in the list that is yielded.

    Raised at once, it could cut a save short, or be swallowed by one of HDF5's finalisers.
    """
    pressed = list[int]()
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield pressed
        return
    signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, handler)
    if pressed:
        handler(signal.SIGINT, None)
