"""Each visitor's desk: in memory while their page is open, and on disk for when they come back."""

import contextlib
import hashlib
import re
import secrets
import shutil
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.app.desk import Desk, Host, same_study, scenario_of
from workbench.errors import WorkbenchError
from workbench.files import write_atomically
from workbench.runs import Run

KEPT_DAYS = 7
SAVE_SECONDS = 30  # between saves of a run that is going on
BETWEEN_SAVES = 0.6  # seconds, while others are at work: writing holds up their pages
TOKEN = "[0-9a-f]{32}"


def token_from(cookie: str | None) -> str:
    return cookie if cookie and re.fullmatch(TOKEN, cookie) else secrets.token_hex(16)


@dataclass
class _Seat:
    desk: Desk
    leave: Callable[[], None] | None = None  # closes the page that has it
    saved: dict[str, tuple[object, ...]] = field(default_factory=dict)  # the very objects that each file was made from
    rested_at: float = 0
    saved_at: float = field(default_factory=time.monotonic)

    def has_saved(self, name: str, state: tuple[object, ...]) -> bool:
        return name in self.saved and list(map(id, self.saved[name])) == list(map(id, state))


class Visitors:
    def __init__(self, host: Host, folder: Path) -> None:
        self.host, self._folder = host, folder
        self._closing = False
        self._seats: dict[str, _Seat] = {}
        self._seating, self._saving = threading.Lock(), threading.Lock()
        done = host.source.generations if isinstance(host.source, Run) else 0
        self._offer = hashlib.sha256(f"{scenario_of(host.source).to_toml()}{done}".encode()).hexdigest()

    def _folder_of(self, token: str) -> Path:
        """Not named for the token itself, which is all that a visitor needs to show."""
        return self._folder / f"visitor-{hashlib.sha256(token.encode()).hexdigest()[:32]}"

    def seat(self, token: str, leave: Callable[[], None]) -> Desk:
        """The newest page gets the desk, and any that had it is told to `leave`."""
        with self._seating:
            if token not in self._seats:
                if sum(bool(seat.leave) for seat in self._seats.values()) >= self.host.limits.visitors:
                    raise WorkbenchError(f"All {self.host.limits.visitors} places are taken. Try again in a while.")
                self._seats[token] = self._restored(self._folder_of(token))
            seat = self._seats[token]
            earlier, seat.leave = seat.leave, leave
        if earlier:
            earlier()
        return seat.desk

    def left(self, token: str, leave: Callable[[], None]) -> None:
        if (seat := self._seats.get(token)) and seat.leave == leave:
            seat.desk.background.pause()
            seat.leave = None

    def _restored(self, folder: Path) -> _Seat:
        """Today's caps may stop a kept run from going on, but never from being seen and downloaded."""
        seat = _Seat(desk := Desk(self.host, folder))
        runs: dict[str, Any] = {}
        for name in "run", "previous", "pinned":
            try:
                runs[name] = desk.read(path, capped=False) if (path := folder / f"{name}.nc").exists() else None
            except WorkbenchError as error:
                print(f"A visitor's run could not be read: {error}", file=sys.stderr)
                runs[name], seat.saved[name] = None, ()  # so its file is left alone
        run, settings = runs["run"], folder / f"{self._offer}.toml"
        if settings.exists():
            with contextlib.suppress(WorkbenchError):
                source = desk.read(settings)
                if run and not same_study(run, source):  # the server stopped between writing the two
                    source = run.scenario
                elif run and isinstance(self.host.source, Run) and _continues(run, self.host.source):
                    source = self.host.source
                desk.open(source, run or desk.begun(source))
        desk.previous, desk.pinned = runs["previous"], runs["pinned"]
        if run and desk.run is not run:  # the server now offers something else, which must show first
            desk.previous = run
        return seat

    def _save(self, token: str, seat: _Seat) -> None:
        desk, folder = seat.desk, self._folder_of(token)
        runs = {"previous": desk.previous, "pinned": desk.pinned, "run": desk.run if desk.run.generations else None}
        if not seat.saved and not any(runs.values()) and desk.source == self.host.source and not folder.exists():
            return
        folder.mkdir(exist_ok=True)
        for name, run in runs.items():
            if not seat.has_saved(name, state := (run.last, run.world.scenario) if run else ()):
                path = folder / f"{name}.nc"
                write_atomically(path, run.to_bytes(names_only=True)) if run else path.unlink(missing_ok=True)
                seat.saved[name], seat.saved_at = state, time.monotonic()
        if not seat.has_saved("source", (source := desk.source,)):
            for earlier in set(folder.glob("*.toml")) - {path := folder / f"{self._offer}.toml"}:
                earlier.unlink()
            write_atomically(path, scenario_of(source).to_toml(names_only=True).encode())
            seat.saved["source"] = (source,)

    def save(self, everything: bool = False) -> None:
        """Also lets go of the desks of those who have left. One that cannot be saved stays in memory."""
        self._closing |= everything
        with self._saving:
            for token, seat in list(self._seats.items()):
                going_on, gone = seat.desk.background.busy, not seat.leave
                if not going_on:
                    seat.rested_at = time.monotonic()
                since = max(seat.saved_at, seat.rested_at)
                if everything or not going_on or time.monotonic() > since + SAVE_SECONDS:
                    try:
                        self._save(token, seat)
                    except Exception as error:  # which would otherwise end all saving
                        print(f"A visitor's run could not be kept: {error}", file=sys.stderr)
                        continue
                    if seat.saved_at > since and self.host.workers.tasks > 1 and not self._closing:
                        time.sleep(BETWEEN_SAVES)
                with self._seating:
                    if gone and not going_on and not seat.leave:
                        del self._seats[token]

    def _sweep(self) -> None:
        here = {self._folder_of(token) for token in list(self._seats)}
        for folder in self._folder.iterdir():
            old = (
                re.fullmatch(f"visitor-{TOKEN}", folder.name)
                and folder.stat().st_mtime < time.time() - KEPT_DAYS * 86400
            )
            if old and folder not in here:
                shutil.rmtree(folder, ignore_errors=True)

    def keep_house(self) -> None:
        """For a thread of its own."""
        self._sweep()
        while True:
            time.sleep(1)
            self.save()


def _continues(run: Run, served: Run) -> bool:
    return same_study(run, served) and run.fitness[: served.generations].equals(served.fitness)
