"""When the next frame may be sent. Nothing else slows a sender for a slow browser, or shares out the network."""

import time

import panel as pn

from workbench.runs.workers import Workers

FRAME_SECONDS = 0.16
ACK_SECONDS = 3  # a hidden tab never acknowledges a frame
FRAMES_A_SECOND, BYTES_A_SECOND = 50, 4e6  # for all visitors together


class Flow:
    """The browser echoes each frame's number once it has drawn it, and the next waits for that."""

    def __init__(self, workers: Workers) -> None:
        self._sent, self._drawn = pn.widgets.IntInput(visible=False), pn.widgets.IntInput(visible=False)
        self._sent.jscallback(
            value="const n = cb_obj.value; requestAnimationFrame(() => {drawn.value = n})", args={"drawn": self._drawn}
        )
        self.widgets = [self._sent, self._drawn]
        self.echoed = True  # a kernel hears no echo while a cell is running
        self._workers, self._sent_at, self._bytes = workers, 0.0, 0

    def is_free(self, paced: bool) -> bool:
        """An answer to a control is not `paced`."""
        since = time.monotonic() - self._sent_at
        share = self._workers.tasks * max(1 / FRAMES_A_SECOND, self._bytes / BYTES_A_SECOND)
        heard = not self.echoed or self._drawn.value == self._sent.value or since > ACK_SECONDS
        return heard and (not paced or since >= max(FRAME_SECONDS, share))

    def sent(self, size: int) -> None:
        self._sent_at, self._bytes = time.monotonic(), size
        self._sent.value = (self._sent.value or 0) + 1
