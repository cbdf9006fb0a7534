"""One elk's days and decisions, in the terms in which one would ask it why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from workbench.engine.season import Season
from workbench.engine.senses import CLASSES, SENSES
from workbench.engine.state import BEHAVIOURS, BLOCKS, COLUMN_STEP, DIRECTIONS, EXPLORE, FORAGE, ROW_STEP
from workbench.scenario import Scenario

# For each network: the bouts in which it runs, the field that holds its sums, and its outputs' names.
NETWORKS = {
    "switch": ((FORAGE, EXPLORE), "switch_sums", ("forage", "explore", "time")),
    "diet": ((FORAGE,), "diet_sums", CLASSES),
    "forage": ((FORAGE,), "move_sums", DIRECTIONS),
    "explore": ((EXPLORE,), "move_sums", DIRECTIONS),
}


def network_tables(season: Season) -> dict[str, pd.DataFrame]:
    behaviour, tables = season.bouts()["behaviour"], {}
    for name, (behaviours, sums, outputs) in NETWORKS.items():
        bouts = np.flatnonzero(np.isin(behaviour, behaviours))
        values = np.hstack([season.log.minds[field][bouts] for field in (f"{name}_senses", sums)])
        tables[name] = pd.DataFrame(values, bouts, [*SENSES[name], *(f"sum_{output}" for output in outputs)])
    return tables


def diary(bouts: pd.DataFrame) -> pd.DataFrame:
    hours = {name: (bouts["behaviour"] == name) * bouts["duration"] / 3600 for name in BEHAVIOURS}
    rules = {"fat": "first", "gut": "max"} | dict.fromkeys([*CLASSES, *BEHAVIOURS], "sum")
    return bouts.assign(**hours).groupby("day").agg(rules)


@dataclass(frozen=True)
class Decision:
    bout: pd.Series  # what it chose: a row of `Replay.bouts`
    senses: pd.Series  # every input, by network and name
    outputs: pd.DataFrame  # by network and name: the node's `sum`, its `output`, and whether it was `chosen`
    surroundings: pd.DataFrame  # the squares that it saw: cells `east` and `north`, `side`, `food` (g/m²) and `risk`

    def __repr__(self) -> str:
        bout, moves = self.bout, self.outputs.loc[self.bout["behaviour"]]
        step = "had nowhere to step" if pd.isna(bout["direction"]) else f"stepped {bout['direction']}"
        if (moves["chosen"] & moves["tied"]).any() and moves["tied"].sum() > 1:
            step += f", drawn from {moves['tied'].sum()} tied directions"
        elif (moves["chosen"] & (moves["sum"] < moves["sum"].max())).any():
            step += ", the best way open"
        meal = f" for {bout['duration'] / 3600:.1f} h, ate {bout['intake'] / 1000:.2f} kg,"
        choice = f"forage{meal}" if bout["behaviour"] == "forage" else "explore,"
        return f"On day {bout['day']} at {bout['time']:%H:%M}, elk {bout['id']} chose to {choice} and {step}."


class Decisions(Sequence[Decision]):
    def __init__(self, scenario: Scenario, bouts: pd.DataFrame, networks: dict[str, pd.DataFrame]) -> None:
        self.bouts = bouts[bouts["behaviour"] != "rest"]
        self._sizes, self._networks = scenario.networks, networks

    def __len__(self) -> int:
        return len(self.bouts)

    def __getitem__(self, index: int) -> Decision:  # type: ignore[override]
        bout = self.bouts.iloc[index]
        rows = {name: table.loc[bout.name] for name, table in self._networks.items() if bout.name in table.index}
        senses = pd.concat({name: row[SENSES[name]] for name, row in rows.items()}, names=["network", "input"])
        sums = {name: row.drop(SENSES[name]).set_axis(NETWORKS[name][2]) for name, row in rows.items()}
        outputs = pd.concat(sums, names=["network", "node"]).to_frame("sum")
        chosen = outputs.index.isin([("switch", bout["behaviour"]), (bout["behaviour"], bout["direction"])])
        tied = outputs["sum"] >= self._sizes.saturation
        outputs = outputs.assign(output=expit(2 * outputs["sum"]), chosen=chosen, tied=tied)
        return Decision(bout, senses, outputs, self._surroundings(senses))

    def _surroundings(self, senses: pd.Series) -> pd.DataFrame:
        here = senses["switch"]
        squares = [(0, 0, 1, here[list(CLASSES)].sum(), here["risk"])]
        for way, east, north in zip(DIRECTIONS, COLUMN_STEP, -ROW_STEP, strict=True):
            if "forage" in senses:
                squares.append((east, north, 1, senses["forage", f"food_{way}"], senses["forage", f"risk_{way}"]))
                continue
            for side in BLOCKS:
                *grass, risk = (senses["explore", f"{what}_{way}_{side}"] for what in (*CLASSES, "risk"))
                squares.append((east * side, north * side, side, sum(grass), risk))
        table = pd.DataFrame(squares, columns=["east", "north", "side", "food", "risk"])
        return table.assign(food=table["food"] * self._sizes.food_scale)

    def __repr__(self) -> str:
        return f"<{len(self):,} decisions>"
