"""One season lived again, in as much detail as is asked for."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from workbench.engine.season import Season
from workbench.engine.senses import CLASSES
from workbench.engine.state import BEHAVIOURS, DIRECTIONS
from workbench.runs.blinding import BLINDABLE, Blindfold, blindfold, mean_senses, worth
from workbench.runs.clock import clock_times
from workbench.runs.collars import as_recorded, scheduled_fixes
from workbench.runs.generation import Generation
from workbench.runs.inspection import Decisions, diary, network_tables
from workbench.runs.snapshot import Snapshot, Viewport, snapshot
from workbench.runs.world import Stream, World, most_bouts_a_day
from workbench.tracks import Tracks
from workbench.utils import display
from workbench.utils.errors import WorkbenchError, seeded, whole_number
from workbench.utils.units import Duration, seconds, several

MAX_BOUTS = 20_000_000


class Replay:
    """A generation's season. Nothing but its outcome is stored: each question lives the season again."""

    def __init__(self, world: World, number: int, genomes: np.ndarray, blindfold: Blindfold | None = None) -> None:
        self.world, self._genomes, self.generation, self._blindfold = world, genomes, number, blindfold
        self._season = world.new_season()
        self._released().live(self._days)
        self.end = Generation.at_end_of(self._season, number)

    @property
    def _days(self) -> int:
        return int(self.world.scenario.season.days)

    def _released(self) -> Season:
        self.world.release(self._season, self.generation, self._genomes)
        if self._blindfold:
            self._season.blindfold(self._blindfold)
        return self._season

    def _on_the_morning_of(self, day: int) -> Season:
        season = self._season if day >= self._season.day else self._released()
        season.live(day)
        return season

    def _watched(self, elk: int | Sequence[int] | None, day: int | None, minds: bool = False) -> Season:
        everyone = range(len(self._genomes))
        asked = several(everyone if elk is None else elk)
        if len(asked) == len(everyone) and all(isinstance(one, bool | np.bool_) for one in asked):
            asked = np.flatnonzero(asked).tolist()
        ids = sorted({whole_number(one, "elk", 0, everyone[-1]) for one in asked})
        first = 0 if day is None else whole_number(day, "day", 0, self._days - 1)
        outcome = self.end.outcome[ids]
        count = int(outcome["decisions"].sum() + outcome["days"].sum())
        count = count if day is None else min(count, len(ids) * most_bouts_a_day(self.world.scenario))
        if count > MAX_BOUTS:
            raise WorkbenchError(f"That is {count:,} bouts, past the limit of {MAX_BOUTS:,}. Ask for fewer, with elk=.")
        season = self._released()
        season.live(first)
        season.watch(np.array(ids, int), count, minds)
        season.live(self._days if day is None else first + 1)
        return season

    @property
    def elk(self) -> pd.DataFrame:
        """Each elk's fitness, fate and body at the season's end."""
        return self.end.elk_table()

    def tracks(
        self,
        survivors_only: bool = True,
        *,
        every: Duration = "1D",
        gps_error: float = 0,
        missed: float = 0,
        seed: int | None = None,
    ) -> Tracks:
        """Virtual collars, from the release on. Each fix keeps its true `behaviour`, `true_x` and `true_y`.

        `gps_error` is a standard deviation on each axis, in metres, and `missed` the chance that a fix fails.
        Both are drawn from the run's seed, unless another is given.
        """
        elk = self.elk
        bouts = self.bouts(elk["fate"] == "alive" if survivors_only else None)
        rng = self.world.rng(Stream.COLLARS, self.generation) if seed is None else np.random.default_rng(seeded(seed))
        fixes = as_recorded(scheduled_fixes(self.world, self.end, bouts, every), gps_error, missed, rng)
        return Tracks(
            fixes, self.world.grid.crs, elk, self.end.reading(self.world, survivors_only), seconds(every, "every")
        )

    def bouts(self, elk: int | Sequence[int] | None = None, day: int | None = None) -> pd.DataFrame:
        """List the season's bouts, in the order lived.

        Parameters
        ----------
        elk : int, or a list or mask of them, optional
            Whose bouts. All elk's unless given.
        day : int, optional
            Only this day's. Day 0 is the release.

        Returns
        -------
        pandas.DataFrame
            `id`, `time` (UTC), `day`, `duration` (s), `behaviour`, the cell, the `direction` of the closing step,
            `intake` (g, and by class), `gut` (g) and `fat` (kg). The behaviour is "forage" only where there was a
            meal. It is "idle" where the elk chose to forage and ate nothing, and otherwise "explore" or "rest".
        """
        return self._bout_table(self._watched(elk, day))

    def _bout_table(self, season: Season) -> pd.DataFrame:
        log = season.bouts()
        rows, columns = season.rows_and_columns(log["cell"])
        x, y = self.world.grid.centres(rows, columns)
        table = {
            "id": log["elk"].astype(np.int64),
            "time": clock_times(self.world, log["day"], log["start"]),
            "day": log["day"],
            "duration": log["hours"] * 3600,
            "behaviour": pd.Categorical.from_codes(log["behaviour"], BEHAVIOURS),
            "row": rows,
            "column": columns,
            "x": x,
            "y": y,
            "direction": pd.Categorical.from_codes(log["direction"], DIRECTIONS),
            "intake": log["meal"] @ np.ones(len(CLASSES), np.float32),
            **dict(zip(CLASSES, log["meal"].T, strict=True)),
            "gut": log["gut"],
            "fat": log["fat"],
        }
        return pd.DataFrame(table)

    def networks(self, elk: int, day: int | None = None) -> dict[str, pd.DataFrame]:
        """For each network, what one elk perceived and the sums at its output nodes, indexed like `bouts(elk)`."""
        return network_tables(self._watched(self._one(elk), day, minds=True))

    def _one(self, elk: int) -> int:
        return whole_number(elk, "elk", 0, len(self._genomes) - 1)

    def decisions(self, elk: int, day: int) -> Decisions:
        """One elk's decisions on one day, in order: for each, what it perceived, put out and chose."""
        season = self._watched(self._one(elk), day, minds=True)
        return Decisions(self.world, self._bout_table(season), network_tables(season))

    def diary(self, elk: int) -> pd.DataFrame:
        """One elk's days: morning fat (kg), evening gut and each class eaten (g), and hours by behaviour."""
        return diary(self.bouts(self._one(elk)))

    @functools.cached_property
    def _mean_senses(self) -> Blindfold:
        return mean_senses(self._released(), self.world.scenario)

    def blinded(self, sense: str) -> "Replay":
        """The same season again, with the inputs of one sense held at their means in this one.

        The senses are "risk", "far vision", "position" and "date".
        """
        return Replay(self.world, self.generation, self._genomes, blindfold(sense, self._mean_senses, self._blindfold))

    def worth(self, senses: str | Iterable[str] = tuple(BLINDABLE)) -> pd.DataFrame:
        """A row for each sense: how the herd fares without it, and the fitness lost, with a 95% interval."""
        return worth(self.end, {sense: self.blinded(sense).end for sense in several(senses)})

    def snapshot(self, look: Viewport) -> Snapshot:
        day = self._days if look.day is None else whole_number(look.day, "day", 0, self._days)
        return snapshot(self.world, look, self.end, self._on_the_morning_of(day))

    def grass(self, day: int, every: int = 1) -> xr.DataArray:
        """Usable grass in g/m², by class, on the morning of a day. Day 0 is the release. `every` thins the cells."""
        season = self._on_the_morning_of(whole_number(day, "day", 0, self._days))
        every = whole_number(every, "every", 1, max(self.world.grid.shape))
        forage, grass = self.world.maps["forage"][::every, ::every], season.grass(np.s_[::every, ::every])
        grass[np.isnan(forage.values)] = np.nan
        about = {name: value for name, value in forage.attrs.items() if name == "grid_mapping"} | {"units": "g m-2"}
        coords = {"grass_class": list(CLASSES), **forage.coords}
        return xr.DataArray(np.moveaxis(grass, 2, 0), coords, ("grass_class", "y", "x"), "grass", about)

    def __repr__(self) -> str:
        return f"<Replay of generation {self.generation}: mean fitness {self.end.outcome['fitness'].mean():.1f} kg>"

    def _repr_html_(self) -> str:
        fates = self.elk.groupby("fate", observed=True)
        table = fates[["fitness", "fat", "survival", "days"]].mean()
        table.insert(0, "elk", fates.size())
        note = "Means by fate, with fitness and fat in kg. replay.elk has each elk, and replay.bouts() all they did."
        return display.cell(repr(self)[1:-1], table, notes=[note])
