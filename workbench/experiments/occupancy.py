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
CELLS_A_SIDE = 40  # in a map of change. In finer ones, a herd's few paths show more than its preferences
LONG_NAMES = {
    "baseline": "time spent in the baseline",
    "treated": "time spent under the treatment",
    "change": "mean paired change in time spent",
    "sd": "standard deviation of the change across replicates",
    "low": "lower end of the mean change's 95% interval",
    "high": "upper end of the mean change's 95% interval",
}


def time_spent(replay: Replay) -> np.ndarray:
    """Map the hours spent in each cell for each elk released, rest included, as [row, column].

    An elk counts until it starves or leaves the map, and each hour by its chance of having escaped predators so far.
    """
    world = replay.world
    elk = replay.end.outcome
    risk = world.maps["risk"].values.reshape(-1)
    hours = np.zeros(world.grid.rows * world.grid.columns)
    batches = np.cumsum(elk["decisions"] + elk["days"]) // BOUTS_AT_ONCE
    for batch in np.unique(batches):
        bouts = replay.bouts(np.flatnonzero(batches == batch).tolist())
        cells = bouts["row"].to_numpy(np.int64) * world.grid.columns + bouts["column"].to_numpy()
        duration = bouts["duration"] / 3600
        is_exposed = bouts["behaviour"] != "rest"
        hazard = (world.scenario.predation.hazard * duration * risk[cells]).where(is_exposed, 0)
        earlier_hazard = hazard.groupby(bouts["id"]).cumsum() - hazard
        survival_in_bout = (-np.expm1(-hazard) / hazard).fillna(1)  # its mean over the bout
        hours += np.bincount(cells, duration * np.exp(-earlier_hazard) * survival_in_bout, len(hours))
    return hours.reshape(world.grid.shape) / len(elk)


def common_grid(first_maps: xr.Dataset, second_maps: xr.Dataset, cell: float | None) -> Grid:
    """Make a grid that covers two landscapes, in cells that are whole blocks of the first's."""
    first = Grid.of(first_maps)
    second = Grid.of(second_maps)
    block_side = max(first.shape) / CELLS_A_SIDE if cell is None else metres(cell, "cell") / first.cell_size
    blocks = first._replace(cell_size=first.cell_size * max(1, round(block_side)))
    covered = []
    for grid in first, second:
        rows, columns = np.meshgrid(*(np.linspace(0, side - 1, 50) for side in grid.shape))
        x, y = moved(*grid.centres(rows, columns), grid.crs, first.crs)
        covered.append(np.reshape(blocks.cells(x, y), (2, -1)))
    top, left = np.hstack(covered).min(1)
    bottom, right = np.hstack(covered).max(1)
    shape = bottom - top + 1, right - left + 1
    if not math.prod(shape) <= MAX_CELLS:
        raise WorkbenchError("The two maps are too far apart for one map of change. Raise cell.")
    size = blocks.cell_size
    return Grid(first.west + left * size, first.north - top * size, size, int(shape[0]), int(shape[1]), first.crs)


def sum_onto_grid(cells: np.ndarray, hours: np.ndarray | None, maps: xr.Dataset, grid: Grid) -> np.ndarray:
    """Sum the hours in some cells of a landscape within each cell of another grid. With no hours, count the cells."""
    source = Grid.of(maps)
    rows, columns = np.divmod(cells, source.columns)
    x, y = moved(*source.centres(rows, columns), source.crs, grid.crs)
    flat = np.ravel_multi_index([axis.astype(np.int64) for axis in grid.cells(x, y)], grid.shape, mode="clip")
    return np.bincount(flat, hours, grid.rows * grid.columns).reshape(grid.shape)


def change_map(pairs: Iterable[tuple[np.ndarray, np.ndarray]], grid: Grid) -> xr.Dataset:
    """Map the mean change from each replicate's hours before and after, taken one by one by Welford's method."""
    runs = 0
    baseline, change, squares = np.zeros((3, *grid.shape))
    for runs, (before, after) in enumerate(pairs, 1):
        baseline += (before - baseline) / runs
        deviation = after - before - change
        change += deviation / runs
        squares += deviation * (after - before - change)
    sd = np.sqrt(squares.clip(0) / (runs - 1 or np.nan))
    half_width = margin(sd, runs)
    maps = grid.empty_maps()
    mapping = {"grid_mapping": "spatial_ref"} if grid.crs else {}
    layers = baseline, (baseline + change).clip(0), change, sd, change - half_width, change + half_width
    for (name, long_name), values in zip(LONG_NAMES.items(), layers, strict=True):
        maps[name] = ("y", "x"), values, {"long_name": f"{long_name}, for each elk released", "units": "h"} | mapping
    return maps.assign_attrs(runs=runs)
