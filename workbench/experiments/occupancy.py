"""Where elk spend their time, counting those that die."""

import math
from collections.abc import Iterable

import numpy as np
import xarray as xr

from workbench.landscapes import Grid
from workbench.runs import Replay
from workbench.scenario.groups import MAX_CELLS
from workbench.utils.errors import WorkbenchError
from workbench.utils.intervals import margin
from workbench.utils.projections import moved
from workbench.utils.units import metres

BOUTS_AT_ONCE = 2_000_000
SIDE = 40  # cells along a map of change. In finer ones, a herd's few paths show more than its habits
ABOUT = {
    "baseline": "time spent in the baseline",
    "treated": "time spent under the treatment",
    "change": "mean paired change in time spent",
    "sd": "standard deviation of the change across replicates",
    "low": "lower end of the mean change's 95% interval",
    "high": "upper end of the mean change's 95% interval",
}


def time_spent(replay: Replay) -> np.ndarray:
    """Hours in each cell for each elk released, rest included, as [row, column].

    An elk counts until it starves or leaves the map, and each hour by its chance of having escaped predators so far.
    """
    world, elk = replay.world, replay.end.outcome
    risk, hours = world.maps["risk"].values.reshape(-1), np.zeros(world.grid.rows * world.grid.columns)
    batches = np.cumsum(elk["decisions"] + elk["days"]) // BOUTS_AT_ONCE
    for batch in np.unique(batches):
        bouts = replay.bouts(np.flatnonzero(batches == batch).tolist())
        cells = bouts["row"].to_numpy(np.int64) * world.grid.columns + bouts["column"].to_numpy()
        lasting = bouts["duration"] / 3600
        danger = world.scenario.predation.hazard * lasting * risk[cells] * (bouts["behaviour"] != "rest")
        before = danger.groupby(bouts["id"]).cumsum() - danger
        within = (-np.expm1(-danger) / danger).fillna(1)  # the mean chance of lasting through the bout
        hours += np.bincount(cells, lasting * np.exp(-before) * within, len(hours))
    return hours.reshape(world.grid.shape) / len(elk)


def common_grid(landscapes: list[xr.Dataset], cell: float | None) -> Grid:
    """It covers both, in cells that are whole blocks of the first's."""
    first, second = map(Grid.of, landscapes)
    wanted = max(first.shape) / SIDE if cell is None else metres(cell, "cell") / first.cell_size
    blocks = first._replace(cell_size=first.cell_size * max(1, round(wanted)))
    corners = []
    for grid in first, second:
        rows, columns = np.meshgrid(*(np.linspace(0, side - 1, 50) for side in grid.shape))
        corners.append(np.reshape(blocks.cells(*moved(*grid.centres(rows, columns), grid.crs, first.crs)), (2, -1)))
    (top, left), (bottom, right) = np.hstack(corners).min(1), np.hstack(corners).max(1)
    shape = bottom - top + 1, right - left + 1
    if not math.prod(shape) <= MAX_CELLS:
        raise WorkbenchError("The two maps are too far apart for one map of change. Raise cell.")
    size = blocks.cell_size
    return Grid(first.west + left * size, first.north - top * size, size, int(shape[0]), int(shape[1]), first.crs)


def gathered(cells: np.ndarray, hours: np.ndarray | None, maps: xr.Dataset, grid: Grid) -> np.ndarray:
    """Summed in the grid's cells, from these cells of a landscape."""
    own = Grid.of(maps)
    places = grid.cells(*moved(*own.centres(*np.divmod(cells, own.columns)), own.crs, grid.crs))
    flat = np.ravel_multi_index([axis.astype(np.int64) for axis in places], grid.shape, mode="clip")
    return np.bincount(flat, hours, grid.rows * grid.columns).reshape(grid.shape)


def change_map(pairs: Iterable[tuple[np.ndarray, np.ndarray]], grid: Grid) -> xr.Dataset:
    """From each replicate's hours before and after. They are taken one by one, by Welford's method."""
    runs, (baseline, change, squares) = 0, np.zeros((3, *grid.shape))
    for runs, (before, after) in enumerate(pairs, 1):
        baseline += (before - baseline) / runs
        surprise = after - before - change
        change += surprise / runs
        squares += surprise * (after - before - change)
    sd = np.sqrt(squares.clip(0) / (runs - 1 or np.nan))
    half = margin(sd, runs)
    maps, mapping = grid.empty_maps(), {"grid_mapping": "spatial_ref"} if grid.crs else {}
    layers = baseline, (baseline + change).clip(0), change, sd, change - half, change + half
    for (name, about), values in zip(ABOUT.items(), layers, strict=True):
        maps[name] = ("y", "x"), values, {"long_name": f"{about}, for each elk released", "units": "h"} | mapping
    return maps.assign_attrs(runs=runs)
