"""One elk's days and decisions: what it perceived, what its networks put out, and what it chose."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from workbench.engine.season import Season
from workbench.engine.senses import CLASSES, SENSES
from workbench.engine.state import BEHAVIOURS, BLOCKS, COLUMN_STEP, DIRECTIONS, EXPLORE, FORAGE, IDLE, ROW_STEP
from workbench.runs.clock import solar_offset
from workbench.runs.world import World

# For each network: the bouts in which it runs, the field that holds its sums, and its outputs' names.
NETWORKS = {
    "switch": ((FORAGE, IDLE, EXPLORE), "switch_sums", ("forage", "explore", "time")),
    "diet": ((FORAGE, IDLE), "diet_sums", CLASSES),
    "forage": ((FORAGE, IDLE), "move_sums", DIRECTIONS),
    "explore": ((EXPLORE,), "move_sums", DIRECTIONS),
}
CHOICES = {"forage": "forage", "idle": "forage", "explore": "explore"}  # the switch's, behind each behaviour


def network_tables(season: Season) -> dict[str, pd.DataFrame]:
    """Return each network's inputs and output sums, for the bouts that a season has logged."""
    behaviour = season.bouts()["behaviour"]
    tables = {}
    for name, (behaviours, sums, outputs) in NETWORKS.items():
        bouts = np.flatnonzero(np.isin(behaviour, behaviours))
        values = np.hstack([season.log.activations[field][bouts] for field in (f"{name}_senses", sums)])
        tables[name] = pd.DataFrame(values, bouts, [*SENSES[name], *(f"sum_{output}" for output in outputs)])
    return tables


def diary(bouts: pd.DataFrame) -> pd.DataFrame:
    """Sum up one elk's bouts by day, as the table of `Replay.diary`."""
    hours = {name: bouts["duration"].where(bouts["behaviour"] == name, 0.0) / 3600 for name in BEHAVIOURS}
    rules = {"fat": "first", "gut": "max"} | dict.fromkeys([*CLASSES, *BEHAVIOURS], "sum")
    return bouts.assign(**hours).groupby("day").agg(rules)


@dataclass(frozen=True)
class Decision:
    """One decision of one elk: what it perceived, what its networks put out, and what it did.

    Attributes
    ----------
    bout : pandas.Series
        What it did, as a row of `Replay.bouts`.
    senses : pandas.Series
        Every input, by network and name.
    outputs : pandas.DataFrame
        By network and node: its ``sum``, its ``output``, and whether it was ``chosen`` and ``tied``.
    surroundings : pandas.DataFrame
        The squares that it saw: cells ``east`` and ``north``, their ``side``, ``food`` (g/m²) and ``risk``.
    solar_offset : pandas.Timedelta or None
        How far the elk's clock is ahead of UTC, if it keeps solar time.
    """

    bout: pd.Series
    senses: pd.Series
    outputs: pd.DataFrame
    surroundings: pd.DataFrame
    solar_offset: pd.Timedelta | None = None

    @property
    def choice(self) -> str:
        """What the switch network chose: "forage", whether or not a meal came of it, or "explore"."""
        return CHOICES[self.bout["behaviour"]]

    def __repr__(self) -> str:
        bout = self.bout
        moves = self.outputs.loc[self.choice]
        step = "had nowhere to step" if pd.isna(bout["direction"]) else f"stepped {bout['direction']}"
        if (moves["chosen"] & moves["tied"]).any() and moves["tied"].sum() > 1:
            step += f", drawn from {moves['tied'].sum()} tied directions"
        elif (moves["chosen"] & (moves["sum"] < moves["sum"].max())).any():
            step += ", the best way open"
        hours = f"{bout['duration'] / 3600:.1f} h"
        if bout["behaviour"] == "forage":
            choice = f"forage for {hours}, ate {bout['intake']:,.0f} g,"
        elif bout["behaviour"] == "idle":
            choice = f"forage but ate nothing, stood idle for {hours},"
        else:
            choice = "explore,"
        if self.solar_offset is None:
            time = f"{bout['time']:%H:%M}"
        else:
            time = f"{bout['time'] + self.solar_offset:%H:%M} solar time"
        return f"On day {bout['day']} at {time}, elk {bout['id']} chose to {choice} and {step}."


class Decisions(Sequence[Decision]):
    """One elk's decisions on one day, as a sequence of `Decision` in the order in which they were made."""

    def __init__(self, world: World, bouts: pd.DataFrame, networks: dict[str, pd.DataFrame]) -> None:
        self.bouts = bouts[bouts["behaviour"] != "rest"]
        self._network_settings = world.scenario.networks
        self._networks = networks
        self._solar_offset = solar_offset(world)

    def __len__(self) -> int:
        return len(self.bouts)

    def __getitem__(self, index: int) -> Decision:  # type: ignore[override]
        bout = self.bouts.iloc[index]
        rows = {name: table.loc[bout.name] for name, table in self._networks.items() if bout.name in table.index}
        senses = pd.concat({name: row[SENSES[name]] for name, row in rows.items()}, names=["network", "input"])
        sums = {name: row.drop(SENSES[name]).set_axis(NETWORKS[name][2]) for name, row in rows.items()}
        outputs = pd.concat(sums, names=["network", "node"]).to_frame("sum")
        choice = CHOICES[bout["behaviour"]]
        chosen = outputs.index.isin([("switch", choice), (choice, bout["direction"])])
        tied = outputs["sum"] >= self._network_settings.saturation
        outputs = outputs.assign(output=expit(2 * outputs["sum"]), chosen=chosen, tied=tied)
        return Decision(bout, senses, outputs, self._surroundings(senses), self._solar_offset)

    def _surroundings(self, senses: pd.Series) -> pd.DataFrame:
        here = senses["switch"]
        squares = [(0, 0, 1, here[list(CLASSES)].sum(), here["risk"])]
        for direction, east, north in zip(DIRECTIONS, COLUMN_STEP, -ROW_STEP, strict=True):
            if "forage" in senses:
                squares.append(
                    (east, north, 1, senses["forage", f"food_{direction}"], senses["forage", f"risk_{direction}"])
                )
                continue
            for side in BLOCKS:
                *grass, risk = (senses["explore", f"{name}_{direction}_{side}"] for name in (*CLASSES, "risk"))
                squares.append((east * side, north * side, side, sum(grass), risk))
        table = pd.DataFrame(squares, columns=["east", "north", "side", "food", "risk"])
        return table.assign(food=table["food"] * self._network_settings.food_scale)

    def __repr__(self) -> str:
        return f"<{len(self):,} decisions>"
