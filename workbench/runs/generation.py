"""How one generation's season ended, and its tables."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from workbench.engine import body
from workbench.engine.season import Season
from workbench.engine.state import ALIVE, EXPLORE, FATES, FORAGE, IDLE, LEFT_MAP, STARVED
from workbench.landscapes import origins
from workbench.runs.clock import clock_times
from workbench.runs.world import World
from workbench.tracks import Reading, Tracks

# What is kept of each elk, and of each generation: the type, and what it is.
ELK_COLUMNS = {
    "fitness": ("f8", "fat times survival, in kg; 0 for the lost"),
    "fate": ("u1", ", ".join(f"{code} {fate}" for code, fate in enumerate(FATES))),
    "fat": ("f8", "kg"),
    "lean": ("f8", "kg"),
    "survival": ("f8", "chance of having escaped predators"),
    "days": ("i4", "days lived to their end"),
    "decisions": ("i8", "bouts other than the night's rest"),
    "explorations": ("i8", "bouts of exploring"),
}
HISTORY_COLUMNS = {
    "mean": ("f8", "mean fitness, in kg; the lost count as 0"),
    "best": ("f8", "highest fitness, in kg"),
    "sd": ("f8", "standard deviation of fitness, in kg"),
    "survivors": ("i4", "elk that neither starved nor left the map"),
    "starved": ("i4", "elk whose fat ran out"),
    "left_map": ("i4", "elk that stepped off the map"),
    "predation": ("f8", "survivors that predators are expected to have killed"),
    "decisions": ("i8", "bouts other than the night's rest"),
    "explorations": ("i8", "bouts of exploring"),
    "checksum": ("u4", "CRC-32 of the outcome, which a replay must match"),
}
OUTCOME = np.dtype([(name, kind) for name, (kind, _) in ELK_COLUMNS.items()])
HISTORY = np.dtype([(name, kind) for name, (kind, _) in HISTORY_COLUMNS.items()])


def history_table(history: np.ndarray) -> pd.DataFrame:
    """Turn HISTORY records into the table of `Run.fitness`."""
    return pd.DataFrame(history, pd.RangeIndex(1, len(history) + 1, name="generation")).drop(columns="checksum")


@dataclass(frozen=True)
class Generation:
    """One generation at the end of its season: its genomes, each elk's outcome, and their daily positions."""

    number: int
    genomes: np.ndarray
    outcome: np.ndarray  # an OUTCOME for each elk
    rows: np.ndarray  # [day, elk] each morning; −1 once lost
    columns: np.ndarray
    # [day, elk]: EXPLORE if most of that day's steps were, or else FORAGE if it had a meal, or else IDLE. Not saved.
    behaviours: np.ndarray | None = None

    @classmethod
    def at_end_of(cls, season: Season, number: int) -> Self:
        """Collect the outcome of a season, as far as it has been simulated."""
        elk = season.herd.elk
        hazard = season.p["hazard"]
        derived = {"fitness": body.fitness(elk, hazard), "survival": body.survival(elk, hazard)}
        outcome = np.empty(len(elk), OUTCOME)
        for name in ELK_COLUMNS:
            outcome[name] = derived[name] if name in derived else elk[name]
        explored = np.diff(season.log.net_explorations, axis=0) > 0
        behaviours = np.where(explored, np.uint8(EXPLORE), np.where(season.log.fed, np.uint8(FORAGE), np.uint8(IDLE)))
        return cls(number, season.herd.genomes, outcome, *season.rows_and_columns(season.log.morning_cells), behaviours)

    def checksum(self) -> int:
        """Return a checksum of where each elk was every day, and of its fat to single precision."""
        bodies = self.outcome["fat"].astype(np.float32)
        return zlib.crc32(b"".join(part.tobytes() for part in (self.rows, self.columns, bodies)))

    def history_row(self) -> tuple[float, ...]:
        """Return the generation's values for the columns of HISTORY."""
        elk = self.outcome
        fitness = elk["fitness"]
        fates = np.bincount(elk["fate"], minlength=len(FATES))
        predation = (1 - elk["survival"][elk["fate"] == ALIVE]).sum()
        losses = fates[ALIVE], fates[STARVED], fates[LEFT_MAP], predation
        bouts = elk["decisions"].sum(), elk["explorations"].sum()
        return fitness.mean(), fitness.max(), fitness.std(), *losses, *bouts, self.checksum()

    def elk_table(self) -> pd.DataFrame:
        """Return the table of `Run.elk`."""
        table = pd.DataFrame(self.outcome).rename_axis("id")
        return table.assign(fate=pd.Categorical.from_codes(table["fate"], FATES), delta=self.genomes["delta"])

    def positions(self, world: World) -> tuple[np.ndarray, np.ndarray]:
        """Return x and y in metres as [day, elk], with NaN once an elk is lost."""
        x, y = world.grid.centres(self.rows, self.columns)
        return np.where(self.rows < 0, np.nan, x), np.where(self.rows < 0, np.nan, y)

    def tracks(self, world: World, survivors_only: bool) -> Tracks:
        """Return the elk's positions at the start of each day, as tracks."""
        wanted = self.outcome["fate"] == ALIVE if survivors_only else True
        elk, day = np.nonzero(((self.rows >= 0) & wanted).T)
        x, y = world.grid.centres(self.rows[day, elk], self.columns[day, elk])
        fixes = pd.DataFrame({"id": elk, "time": clock_times(world, day), "x": x, "y": y})
        return Tracks(fixes, world.grid.crs, self.elk_table(), self.reading(world, survivors_only))

    def reading(self, world: World, survivors_only: bool) -> Reading:
        """Return the notes that tell a reader of its tracks that they are simulated, and which elk are left out."""
        elk = len(self.outcome)
        lost = int((self.outcome["fate"] != ALIVE).sum())
        notes = [f"These elk are simulated, with {origins(world.maps)}."]
        if survivors_only and lost:
            notes.append(f"Only survivors are here: {lost} of {elk} elk ({lost / elk:.0%}) starved or left the map.")
        return Reading(f"generation {self.number}", notes=tuple(notes), simulated=True, files=world.scenario.files())
