"""What a report is about: a run or some tracks, and how far a comparison of two can be trusted."""

import dataclasses
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from workbench import paths
from workbench.paths.steps_and_turns import has_steps, without_steps
from workbench.runs import Run
from workbench.tracks import Tracks
from workbench.tracks.resampling import shared_interval
from workbench.tracks.selection import known_ids
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.units import in_words

COLLAR_INTERVAL = 7200  # s, the least for the finer analyses of a run
SIMULATED = "Simulated, "  # before the generation, in the name of a run that was given none
Result = TypeVar("Result")


def require_source(source: Any, name: str) -> None:
    """Refuse an argument that is neither a run nor tracks."""
    require(source, name, Run | Tracks, "a run or tracks, as from wb.load_run(...) or wb.read_tracks(...)")


class Sample(NamedTuple):
    """A subject's tracks at the interval at which it is compared."""

    original: Tracks  # as they are, or as virtual collars record them
    resampled: Tracks  # at the interval, of the animals that have steps so long
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Subject:
    """One side of a report. `animal` is the one that is drawn on its own, if the user has chosen."""

    name: str
    tracks: Tracks
    daily: Tracks
    run: Run | None
    animal: Any = None
    _results: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, source: Run | Tracks, name: str | None = None) -> "Subject":
        """Take tracks, or the survivors of a run's last generation."""
        require_source(source, "source")
        run = source if isinstance(source, Run) else None
        tracks = source.tracks() if isinstance(source, Run) else source
        if tracks.fixes.empty:
            raise WorkbenchError(f"{name or 'This'} has no {'survivors' if run else 'fixes'} to analyse.")
        if not name:
            name = SIMULATED + tracks.reading.source if run else tracks.reading.source
        tracks = tracks.named(name or "tracks")
        return cls(tracks.reading.source, tracks, paths.daily(tracks), run)

    @property
    def simulated(self) -> bool:
        """Whether its animals are elk of a run or walkers, which are summarised and not listed."""
        return self.run is not None or self.tracks.reading.simulated

    def renamed(self, name: str) -> "Subject":
        """Give the same subject under another name."""
        return dataclasses.replace(self, name=name, tracks=self.tracks.named(name), daily=self.daily.named(name))

    def showing(self, animal: Any) -> "Subject":
        """Give the same subject with this animal to be drawn on its own, or for None the usual one."""
        chosen = None if animal is None else known_ids([animal], self.tracks.animals.index)[0]
        return dataclasses.replace(self, animal=chosen)

    def drawn_animal(self, among: pd.Index) -> Any:
        """Give the animal that the user chose. Failing that, the fittest of these, or the one with most fixes."""
        if self.animal is not None:
            return self.animal
        return self.tracks.animals.loc[among, "fitness" if self.run else "fixes"].idxmax()

    def cached(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Work something out only once, for whichever topic or animal needs it next."""
        if key not in self._results:
            self._results[key] = compute()
        return self._results[key]

    def sampled(self, interval: float) -> Sample:
        """Give the tracks at this interval, in seconds."""
        return self.cached(interval, lambda: self._sample(interval))

    def _sample(self, interval: float) -> Sample:
        if self.run:
            original = self.run.tracks(every=interval)
            note = f"From virtual collars that fix every {in_words(interval)}, without error."
        else:
            original = self.tracks
            note = f"From fixes {in_words(interval)} apart."
        resampled = original if original.interval == interval else paths.at_one_interval(original, interval)
        stepping = has_steps(resampled)
        notes = [note, *without_steps(original, resampled)]
        return Sample(original, resampled if stepping.all() else resampled.where(stepping[resampled.animal]), notes)

    def shares_a_map_with(self, other: "Subject") -> bool:
        """Tell whether both subjects have a CRS, so that they can be drawn on one map."""
        return self.tracks.crs is not None and other.tracks.crs is not None

    def share_off(self, run: Run) -> tuple[float, float]:
        """Give the shares of fixes and of daily positions that lie off a run's map, or where it has no data."""
        grid = run.world.grid
        has_data = np.isfinite(run.maps["forage"].values)

        def share(tracks: Tracks) -> float:
            rows, columns = grid.cells(*tracks.xy_in(grid.crs))
            within = (rows >= 0) & (rows < grid.rows) & (columns >= 0) & (columns < grid.columns)
            return float(1 - has_data[rows[within].astype(int), columns[within].astype(int)].sum() / max(len(rows), 1))

        return share(self.tracks), share(self.daily)

    def coverage(self, other: "Subject | None") -> dict[str, Any]:
        """Count the animals and daily positions that the analyses rest on, and what is lost or off the other's map."""
        facts: dict[str, Any] = {"animals": len(self.tracks.animals), "daily_positions": len(self.daily.fixes)}
        if self.run:
            facts["lost"] = len(self.run.elk) - facts["animals"]
        elif other and other.run and self.shares_a_map_with(other):
            facts["fixes_off_map"], facts["daily_positions_off_map"] = self.share_off(other.run)
        return facts


def other_than(subject: Subject, subjects: list[Subject]) -> Subject | None:
    """Give the subject that this one is compared with, if there is one."""
    return next((other for other in subjects if other is not subject), None)


def compared_at(subjects: list[Subject]) -> float:
    """Give the one interval, in seconds, at which all the subjects' animals are compared."""
    intervals = [paths.usual_interval(subject.tracks) for subject in subjects if not subject.run]
    return shared_interval(intervals, COLLAR_INTERVAL if any(subject.run for subject in subjects) else 0)


def told_apart(subjects: list[Subject]) -> list[Subject]:
    """Give the subjects, numbered if they have the same name."""
    if len({subject.name for subject in subjects}) == len(subjects):
        return subjects
    return [subject.renamed(f"{subject.name} ({position})") for position, subject in enumerate(subjects, 1)]
