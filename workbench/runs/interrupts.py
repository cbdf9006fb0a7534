"""Ctrl-C, heard at a moment of our choosing."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def interrupts_held() -> Iterator[list[int]]:
    """Within the block Ctrl-C is only noted in the list, and takes effect at its end.

    Raised at once, it could cut a save short, or be swallowed by one of HDF5's finalisers.
    """
    pressed, usual = list[int](), signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield pressed
        return
    signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        usual(signal.SIGINT, None)
