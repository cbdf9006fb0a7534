"""When the next frame may be sent. Nothing else slows a sender for a slow browser, or shares out the network."""

import time
from collections.abc import Callable

import panel as pn

from workbench.app.session.background import FRAMES_A_SECOND
from workbench.app.session.workers import Workers

FRAME_SECONDS = 0.16
ACK_SECONDS = 3  # a hidden tab never acknowledges a frame
BYTES_A_SECOND = 4e6  # for all visitors together


class FrameThrottle:
    """The browser acknowledges each frame's number once it has drawn it, and the next waits for that."""

    def __init__(self, workers: Workers, heard: Callable[[], None]) -> None:
        self._sent, self._drawn = (pn.widgets.IntInput(label=name, visible=False) for name in ("sent", "drawn"))
        self._sent.jscallback(
            value="const n = cb_obj.value; requestAnimationFrame(() => {drawn.value = n})", args={"drawn": self._drawn}
        )
        self._drawn.param.watch(lambda _: heard(), "value")
        self.widgets = [self._sent, self._drawn]
        self.listening = True  # a kernel hears nothing while a cell is running
        self._workers, self._sent_at, self._bytes = workers, 0.0, 0
        self._number = -1  # frame 0 comes with the page. Not the widget's value, which a notebook's echo can set back

    @property
    def in_step(self) -> bool:
        """Whether the browser has drawn the last frame that was sent."""
        return (self._drawn.value or 0) >= self._number

    def is_free(self, paced: bool) -> bool:
        """Tell whether a frame may be sent now. An answer to a control is not `paced`."""
        since = time.monotonic() - self._sent_at
        share = self._workers.tasks * max(1 / FRAMES_A_SECOND, self._bytes / BYTES_A_SECOND)
        heard = self.in_step or not self.listening or since > ACK_SECONDS
        return heard and (not paced or since >= max(FRAME_SECONDS, share))

    def sent(self, size: int) -> None:
        """Note that a frame of so many bytes has gone."""
        self._sent_at, self._bytes, self._number = time.monotonic(), size, self._number + 1
        self._sent.value = self._number
