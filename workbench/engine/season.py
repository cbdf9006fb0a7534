"""The engine as Python sees it: release a herd on a landscape, and let days pass."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.engine import state
from workbench.engine.behaviour import live_days
from workbench.engine.grass import growth_table, map_grass
from workbench.engine.jit import entry_point
from workbench.engine.lanes import aligned_zeros
from workbench.engine.scheduler import empty_queue
from workbench.engine.state import MARGIN, REGION, Herd, Log, Pasture

DECISIONS_A_CALL = 300_000  # Python hears Ctrl-C and Pause only between calls


def constants_record(values: Mapping[str, Any]) -> state.Constants:
    """Pack named values into the record that kernels read as `p`. Only names and types are compiled in, not values."""
    kinds = {bool: "?", int: "i8", float: "f8", tuple: "3f4"}
    layout = _layout(tuple((name, kinds[type(value)]) for name, value in values.items()))
    return np.array([tuple(values.values())], layout)[0]


@functools.cache
def _layout(fields: tuple[tuple[str, str], ...]) -> np.dtype:
    return state.record(*fields)  # numba recognises a dtype quickly only if it is the same object


class Season:
    """One herd's season on one landscape. Each release starts a new one, on fresh grass."""

    def __init__(self, terrain: state.Terrain, shape: tuple[int, int], constants: Mapping[str, Any]) -> None:
        height, stride = (side + 2 * MARGIN for side in shape)
        derived = {
            "rows": shape[0],
            "columns": shape[1],
            "stride": stride,
            "per_food_scale": 1 / constants["food_scale"],
        }
        self.p = constants_record({**constants, **derived})
        self.pasture = Pasture(
            *terrain,
            aligned_zeros(height * stride, state.GRAZING),
            aligned_zeros(height * stride, state.GRAZING),
            aligned_zeros(terrain.blocks.shape[:-1], state.TILE_OF_BLOCKS),
            np.zeros((height // REGION + 1, stride // REGION + 1), state.BITES),
            growth_table(*(constants[name] for name in ("maturing", "regrowth", "head_start", "days"))),
            np.zeros(1, state.TODAY)[0],
        )

    def release(self, genomes: np.ndarray, rows: np.ndarray, columns: np.ndarray, rng_state: np.ndarray) -> None:
        """Start a new season on fresh grass, with a genome, a cell and a random state for each elk."""
        p = self.p
        today = self.pasture.today
        count = len(genomes)
        elk = np.zeros(count, state.ELK)
        elk["row"] = rows + MARGIN
        elk["column"] = columns + MARGIN
        elk["rng_state"] = rng_state
        elk["lean"] = p["start_lean"]
        elk["fat"] = p["start_fat"]
        activations = aligned_zeros(1, state.ACTIVATIONS)[0]
        blindfold = np.zeros(1, state.ACTIVATIONS)[0]
        decision_cache = np.zeros((count, 8, 8), state.CACHED_DECISION)
        self.herd = Herd(elk, genomes, decision_cache, empty_queue(count), activations, blindfold)
        morning_cells = np.full((p["days"] + 1, count), -1, np.int32)
        morning_cells[0] = elk["row"] * p["stride"] + elk["column"]
        fed = np.zeros((p["days"], count), bool)
        self.log = Log(
            morning_cells, np.zeros_like(morning_cells), fed, np.zeros(0, state.BOUT), np.zeros(0, state.ACTIVATIONS)
        )
        self.pasture.bites.view(np.uint8).fill(0)
        today["stamp"] += len(self.pasture.growth)
        today["day"] = 0
        today["bouts"] = 0
        today["ungrazed"] = self.pasture.growth["ungrazed"][0]

    def watch(self, elk: np.ndarray, bouts: int, activations: bool = False) -> None:
        """Log so many of these elk's next bouts, and with `activations` also their networks' inputs and outputs."""
        self.herd.elk["watched"][elk] = True
        self.pasture.today["bouts"] = 0
        logged = np.zeros(bouts if activations else 0, state.ACTIVATIONS)
        self.log = self.log._replace(bouts=np.zeros(bouts, state.BOUT), activations=logged)

    def blindfold(self, held: Mapping[str, np.ndarray]) -> None:
        """For the switch and move networks, hold each input that is not NaN at this value."""
        self.herd.elk["blindfolded"] = True
        for network, values in held.items():
            self.herd.blindfold[f"{network}_senses"] = values

    @property
    def day(self) -> int:
        """The day of the season, counted from 0 at the release."""
        return int(self.pasture.today["day"])

    def advance(self, until: int) -> int:
        """Simulate towards the morning of a day, for no more than a moment, and return the day that was reached."""
        kernel = entry_point(live_days, self.herd.genomes.dtype, self.p.dtype)
        kernel(self.pasture, self.herd, self.log, self.p, int(until), DECISIONS_A_CALL)
        return self.day

    def live(self, until: int) -> None:
        """Simulate up to the morning of a day."""
        while self.advance(until) < until:
            pass

    def bouts(self) -> np.ndarray:
        """Return the BOUT records that have been logged for the watched elk."""
        return self.log.bouts[: self.pasture.today["bouts"]]

    def grass(self, cells: tuple[slice, slice]) -> np.ndarray:
        """Return this morning's grass in g/m², as [row, column, class]."""
        rows = np.arange(self.p["rows"])[cells[0]].copy()
        columns = np.arange(self.p["columns"])[cells[1]].copy()
        out = np.empty((len(rows), len(columns), 3), np.float32)
        entry_point(map_grass, self.p.dtype)(self.pasture, rows, columns, self.p, out)
        return out

    def rows_and_columns(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the map's rows and columns of logged cells. Both are −1 where an elk was lost."""
        stride = int(self.p["stride"])
        rows = cells // stride
        return np.maximum(rows - MARGIN, -1), np.where(cells < 0, -1, cells - rows * stride - MARGIN)
