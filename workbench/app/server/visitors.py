"""Each visitor's session: in memory while their page is open, and on disk for when they come back."""

import hashlib
import re
import secrets
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from workbench.app.session.session import Session, Setup
from workbench.utils.errors import WorkbenchError

SAVE_SECONDS = 30  # between saves of a run that is going on
BETWEEN_SAVES = 0.6  # seconds, while others are at work: writing holds up their pages
TOKEN = "[0-9a-f]{32}"


def token_from(cookie: str | None) -> str:
    """Give the token that a browser's cookie holds, or else a new one."""
    return cookie if cookie and re.fullmatch(TOKEN, cookie) else secrets.token_hex(16)


@dataclass
class _Visitor:
    session: Session
    leave: Callable[[], None] | None = None  # closes the page that has it
    saved_at: float = field(default_factory=time.monotonic)  # when the run on the page was last all on disk


class Visitors:
    """Everyone who uses one server. Nothing that they keep is ever deleted, except by them.

    Parameters
    ----------
    setup : Setup
    folder : Path
        It gets a folder for each visitor who does anything.
    """

    def __init__(self, setup: Setup, folder: Path) -> None:
        self.setup, self._folder = setup, folder
        self._closing = False
        self._present: dict[str, _Visitor] = {}
        self._admitting, self._saving = threading.Lock(), threading.Lock()

    def _folder_of(self, token: str) -> Path:
        """Not named for the token itself, which is all that a visitor needs to show."""
        return self._folder / f"visitor-{hashlib.sha256(token.encode()).hexdigest()[:32]}"

    def admit(self, token: str, leave: Callable[[], None]) -> Session:
        """Give a visitor's session to their newest page, and tell any page that had it to `leave`."""
        with self._admitting:
            if token not in self._present:
                if sum(bool(visitor.leave) for visitor in self._present.values()) >= self.setup.limits.visitors:
                    raise WorkbenchError(f"All {self.setup.limits.visitors} places are taken. Try again in a while.")
                self._present[token] = _Visitor(Session(self.setup, self._folder_of(token)))
            visitor = self._present[token]
            earlier, visitor.leave = visitor.leave, leave
        if earlier:
            earlier()
        return visitor.session

    def left(self, token: str, leave: Callable[[], None]) -> None:
        """Pause the run of a page that has gone, unless a newer page has its session."""
        if (visitor := self._present.get(token)) and visitor.leave == leave:
            visitor.session.background.pause()
            visitor.leave = None

    def save(self, everything: bool = False) -> None:
        """Save what is due, and let go of the sessions of those who have left. An unsaved one stays in memory.

        Parameters
        ----------
        everything : bool
            Whether the server is stopping, so that nothing can wait.
        """
        self._closing |= everything
        with self._saving:
            for token, visitor in list(self._present.items()):
                gone = not visitor.leave and not visitor.session.background.busy
                if self._save(visitor, everything) and gone:
                    with self._admitting:
                        if not visitor.leave:
                            del self._present[token]

    def _save(self, visitor: _Visitor, everything: bool) -> bool:
        session = visitor.session
        due = everything or not session.background.running or time.monotonic() > visitor.saved_at + SAVE_SECONDS
        try:
            wrote_a_run = session.save(under_way=due)
        except Exception as error:  # which would otherwise end all saving
            if not session.unsaved:
                print(f"A visitor's run could not be kept: {error}", file=sys.stderr)
            session.unsaved = True
            return False
        session.unsaved = False
        if due:
            visitor.saved_at = time.monotonic()
        if wrote_a_run and self.setup.workers.tasks > 1 and not self._closing:
            time.sleep(BETWEEN_SAVES)
        return True

    def save_regularly(self) -> None:
        """Save for ever, in a thread of its own."""
        while True:
            time.sleep(1)
            self.save()
