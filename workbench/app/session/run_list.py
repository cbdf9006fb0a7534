"""A visitor's runs, each named by what was changed. None that has lived a generation goes unless it is deleted."""

import hashlib
import threading
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench.app.components import wording
from workbench.app.session.map_files import files_of
from workbench.runs import Run
from workbench.scenario import FILES, Scenario
from workbench.scenario.applicability import effective_changes
from workbench.utils.files import file_name

GENERATIONS = "evolution.generations"


class Origin(NamedTuple):
    """The preset or file from which a run's settings were reached."""

    name: str
    values: dict[str, Any]


class RunContents(NamedTuple):
    """What was opened, to which Reset returns, and the run that came of it."""

    source: Scenario | Run
    run: Run


def scenario_of(source: Scenario | Run) -> Scenario:
    """Give a copy of a scenario, or of a run's."""
    return source.scenario if isinstance(source, Run) else source.copy()


def origin_of(name: str, source: Scenario | Run) -> Origin:
    """Make the origin of runs that start from a preset or a file of this name."""
    return Origin(name, scenario_of(source).to_dict())


def fingerprint(source: Scenario | Run) -> str:
    """Compute what tells a scenario, or a run as far as it has gone, from any other."""
    history = source.fitness.to_numpy().tobytes() if isinstance(source, Run) else b""
    return hashlib.sha256(scenario_of(source).to_toml(names_only=True).encode() + history).hexdigest()[:16]


def differences(scenario: Scenario, other: Scenario) -> list[str]:
    """Put in the page's words each setting of a scenario that makes it another study, whatever its length."""
    changes = effective_changes(scenario, other)
    changes.pop(GENERATIONS, None)
    theirs, phrases = other.to_dict(), []
    for name, value in changes.items():
        phrase = wording.setting(name, value)
        if name in FILES and phrase == wording.setting(name, theirs[name]):
            phrase += " (another file of that name)"
        phrases.append(phrase)
    return phrases


@dataclass(eq=False)
class ListedRun:
    """All that the list says of a run. Its `contents` may be on disk only."""

    number: int
    origin: Origin
    changes: list[str]  # from its origin, in the page's words
    settings: dict[str, Any]  # as the form has them, so the seed may be unset
    seed: int
    file: str
    warnings: list[str] = field(default_factory=list)  # about its maps
    opened_from: str | None = None  # the fingerprint of the saved run that it continues
    opened_at: int = 0  # the generations of that run
    saved: int = 0  # the generations that are on disk
    contents: RunContents | None = None

    @property
    def generations(self) -> int:
        """How many have finished."""
        contents = self.contents
        return contents.run.generations if contents else self.saved

    @property
    def title(self) -> str:
        """Such as "Run 3"."""
        return f"Run {self.number}"

    @property
    def name(self) -> str:
        """Such as "Run 3: classroom, Elk 40"."""
        return f"{self.title}: {', '.join([self.origin.name, *self.changes])}"


class RunList:
    """The runs in the order that they were made. The page changes it while another thread saves it."""

    def __init__(self) -> None:
        self.entries: tuple[ListedRun, ...] = ()
        self.deleted: list[ListedRun] = []  # until their files have gone too
        self.last_number = 0
        self.shown: ListedRun | None = None
        self.compared: ListedRun | None = None
        self._lock = threading.Lock()

    @property
    def started(self) -> list[ListedRun]:
        """Those that have lived a generation."""
        return [entry for entry in self.entries if entry.generations]

    def add(self, contents: RunContents, origin: Origin, warnings: list[str]) -> ListedRun:
        """List a run, in place of any that was never started.

        Parameters
        ----------
        contents : RunContents
        origin : Origin
        warnings : list of str
            What was said when its maps were read.

        Returns
        -------
        ListedRun
        """
        source, run = contents
        unstarted = [entry for entry in self.entries if not entry.generations]
        for entry in unstarted:
            self.delete(entry)
        if not any(entry.number == self.last_number for entry in unstarted):
            self.last_number += 1
        number, settings = self.last_number, scenario_of(source)
        changes = differences(settings, Scenario().updated(origin.values))
        changes += self._namesakes(settings.to_dict(), number)
        seed, file = run.world.scenario.seed, f"run-{number}.nc"
        entry = ListedRun(number, origin, changes, settings.to_dict(), seed, file, warnings, contents=contents)
        if isinstance(source, Run) and source.generations:
            entry.opened_from, entry.opened_at = fingerprint(source), source.generations
        self.entries += (entry,)
        return entry

    def _namesakes(self, values: dict[str, Any], number: int) -> list[str]:
        """What tells a run's files from others of the same names that earlier runs used."""
        phrases = []
        for name, path in files_of(values).items():
            earlier = [(entry.number, files_of(entry.settings).get(name)) for entry in self.entries]
            namesakes = [(at, used) for at, used in earlier if used and file_name(used) == file_name(path)]
            if namesakes and namesakes[0][1] != path:
                first = next((at for at, used in namesakes if used == path), number)
                phrases.append(f"with the {file_name(path)} that came with Run {first}")
        return phrases

    def untouched(self, source: Scenario | Run) -> ListedRun | None:
        """Find a saved run that is listed already, just as it was opened."""
        wanted = fingerprint(source)
        same = (entry for entry in self.entries if entry.opened_from == wanted)
        return next((entry for entry in same if entry.generations == entry.opened_at), None)

    def show(self, entry: ListedRun, contents: RunContents) -> None:
        """Make this the run on the page."""
        with self._lock:
            entry.contents, self.shown = contents, entry

    def unload(self, entry: ListedRun) -> None:
        """Free a run's memory, if it is all on disk and is not on the page."""
        with self._lock:
            if entry is not self.shown and 0 < entry.saved == entry.generations:
                entry.contents = None

    def delete(self, entry: ListedRun) -> None:
        """Take a run off the list."""
        self.entries = tuple(other for other in self.entries if other is not entry)
        if entry.generations:
            self.deleted.append(entry)
        if self.compared is entry:
            self.compared = None
