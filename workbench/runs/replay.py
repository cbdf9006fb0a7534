"""One season lived again, in as much detail as is asked for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr

from workbench.engine.season import Season
from workbench.engine.senses import CLASSES, SENSES
from workbench.engine.state import BEHAVIOURS, DIRECTIONS, EXPLORE, FORAGE
from workbench.errors import WorkbenchError, whole_number
from workbench.runs.collars import as_recorded, scheduled_fixes
from workbench.runs.generation import Generation, clock_times
from workbench.runs.world import Stream, World
from workbench.tracks import Tracks
from workbench.units import Duration, seconds

MAX_BOUTS = 20_000_000
# For each network: the bouts in which it runs, the field that holds its sums, and its outputs' names.
NETWORKS = {
    "switch": ((FORAGE, EXPLORE), "switch_sums", ("forage", "explore", "time")),
    "diet": ((FORAGE,), "diet_sums", CLASSES),
    "forage": ((FORAGE,), "move_sums", DIRECTIONS),
    "explore": ((EXPLORE,), "move_sums", DIRECTIONS),
}


class Replay:
    """A generation's season. Nothing but its outcome is stored: each question lives the season again."""

    def __init__(self, world: World, number: int, genomes: np.ndarray) -> None:
        self.world, self._genomes, self.generation = world, genomes, number
        self._season = world.new_season()
        self._released().live(self._days)
        self.end = Generation.at_end_of(self._season, number)

    @property
    def _days(self) -> int:
        return int(self.world.scenario.season.days)

    def _released(self) -> Season:
        self.world.release(self._season, self.generation, self._genomes)
        return self._season

    def _watched(self, elk: int | Sequence[int] | None, minds: bool = False) -> Season:
        everyone = range(len(self._genomes))
        asked = np.ravel(everyone if elk is None else elk)
        if asked.dtype == bool and len(asked) == len(everyone):
            asked = np.flatnonzero(asked)
        ids = sorted({whole_number(one, "elk", 0, everyone[-1]) for one in asked.tolist()})
        outcome = self.end.outcome[ids]
        if (count := int(outcome["decisions"].sum() + outcome["days"].sum())) > MAX_BOUTS:
            raise WorkbenchError(f"That is {count:,} bouts, past the limit of {MAX_BOUTS:,}. Ask for fewer, with elk=.")
        season = self._released()
        season.watch(np.array(ids, int), count, minds)
        season.live(self._days)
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
        rng = self.world.rng(Stream.COLLARS, self.generation) if seed is None else np.random.default_rng(seed)
        fixes = as_recorded(scheduled_fixes(self.world, self.end, bouts, every), gps_error, missed, rng)
        return Tracks(
            fixes, self.world.grid.crs, elk, self.end.reading(self.world, survivors_only), seconds(every, "every")
        )

    def bouts(self, elk: int | Sequence[int] | None = None) -> pd.DataFrame:
        """Every bout of all elk, or of these ids or this mask, in the order lived. Intake and gut are in grams."""
        season = self._watched(elk)
        log = season.bouts()
        rows, columns = season.rows_and_columns(log["cell"])
        x, y = self.world.grid.centres(rows, columns)
        table = {
            "id": log["elk"].astype(np.int64),
            "time": clock_times(self.world.scenario, log["day"], log["start"]),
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

    def networks(self, elk: int) -> dict[str, pd.DataFrame]:
        """For each network, what one elk perceived and the sums at its output nodes, indexed like `bouts(elk)`."""
        season = self._watched(whole_number(elk, "elk", 0, len(self._genomes) - 1), minds=True)
        behaviour, tables = season.bouts()["behaviour"], {}
        for name, (behaviours, sums, outputs) in NETWORKS.items():
            bouts = np.flatnonzero(np.isin(behaviour, behaviours))
            values = np.hstack([season.log.minds[field][bouts] for field in (f"{name}_senses", sums)])
            tables[name] = pd.DataFrame(values, bouts, [*SENSES[name], *(f"sum_{output}" for output in outputs)])
        return tables

    def grass(self, day: int, every: int = 1) -> xr.DataArray:
        """Usable grass in g/m², by class, on the morning of a day. Day 0 is the release. `every` thins the cells."""
        day = whole_number(day, "day", 0, self._days)
        season = self._season if day >= self._season.day else self._released()
        season.live(day)
        return grass_map(self.world, season, whole_number(every, "every", 1, max(self.world.grid.shape)))

    def __repr__(self) -> str:
        return f"<Replay of generation {self.generation}: mean fitness {self.end.outcome['fitness'].mean():.1f} kg>"


def grass_map(world: World, season: Season, every: int = 1) -> xr.DataArray:
    """The season's grass as it stands, in every n-th cell."""
    forage = world.maps["forage"][::every, ::every]
    grass = season.grass(every)
    grass[np.isnan(forage.values)] = np.nan
    about = {name: value for name, value in forage.attrs.items() if name == "grid_mapping"} | {"units": "g m-2"}
    coords = {"grass_class": list(CLASSES), **forage.coords}
    return xr.DataArray(np.moveaxis(grass, 2, 0), coords, ("grass_class", "y", "x"), "grass", about)
