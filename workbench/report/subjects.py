"""What a report is about: a run or some tracks, and how far a comparison of two can be trusted."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench import paths
from workbench.errors import WorkbenchError, require
from workbench.runs import Run
from workbench.tracks import Tracks
from workbench.tracks.resampling import shared_interval

COLLAR_INTERVAL = 7200  # s, the least for the finer analyses of a run


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    tracks: Tracks
    daily: Tracks
    run: Run | None
    _collars: dict[float, Tracks] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, source: Run | Tracks, name: str | None = None) -> "Subject":
        require(source, Run | Tracks, "a run or tracks, as from wb.load_run(...) or wb.read_tracks(...)")
        tracks = source.tracks() if isinstance(source, Run) else source
        if tracks.fixes.empty:
            raise WorkbenchError(
                f"{name or 'This'} has no {'survivors' if isinstance(source, Run) else 'fixes'} to analyse."
            )
        name = name or tracks.reading.source or "tracks"
        tracks = tracks.named(name)
        return cls(name, tracks, paths.daily(tracks), source if isinstance(source, Run) else None)

    def finest(self, interval: float) -> Tracks:
        """Give real tracks as they are, or what collars on a run's elk would record at this interval."""
        if self.run and interval not in self._collars:
            self._collars[interval] = self.run.tracks(every=interval)
        return self._collars[interval] if self.run else self.tracks

    def shares_a_map_with(self, other: "Subject") -> bool:
        return self.tracks.crs is not None and other.tracks.crs is not None

    def share_off(self, run: Run) -> tuple[float, float]:
        """Of fixes and of daily positions, the shares that lie off a run's map, or where it has no data."""
        grid, known = run.world.grid, np.isfinite(run.maps["forage"].values)

        def share(tracks: Tracks) -> float:
            rows, columns = grid.cells(*tracks.xy_in(grid.crs))
            within = (rows >= 0) & (rows < grid.rows) & (columns >= 0) & (columns < grid.columns)
            return float(1 - known[rows[within].astype(int), columns[within].astype(int)].sum() / max(len(rows), 1))

        return share(self.tracks), share(self.daily)

    def footing(self, other: "Subject | None") -> dict[str, Any]:
        """How much of it the analyses rest on."""
        facts: dict[str, Any] = {"animals": len(self.tracks.animals), "daily_positions": len(self.daily.fixes)}
        if self.run:
            facts["lost"] = len(self.run.elk) - facts["animals"]
        elif other and other.run and self.shares_a_map_with(other):
            facts["fixes_off_map"], facts["daily_positions_off_map"] = self.share_off(other.run)
        return facts


def compared_at(subjects: list[Subject]) -> float:
    """Give the one interval, in seconds, at which all the subjects' animals are compared."""
    own = [paths.usual_interval(subject.tracks) for subject in subjects if not subject.run]
    return shared_interval(own, COLLAR_INTERVAL if any(subject.run for subject in subjects) else 0)
