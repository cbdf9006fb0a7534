"""Grass (eq. 2), worked out only where an elk looks.

With μ0 proportional to Qmax, eq. 2 is affine. A cell's grass is Qmax times one curve that all cells share, plus
the deficit left by grazing, on which each day acts as a 3 × 3 matrix.
"""

import numpy as np

from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, load, maximum, prefetch, store, weighted_sums
from workbench.engine.state import GROWTH, MARGIN, REGION, Constants, Elk, Grazing, Growth, Pasture
from workbench.engine.terrain import cell_at, flush_to_zero


def regrowth_eq2(maturing: float, regrowth: float) -> np.ndarray:
    """Return one night's growth, as a matrix that takes (Q1, Q2, Q3, Qmax) to the next day's values."""
    d, r = maturing, regrowth
    return np.array([[1 - d - r, -r, -r, r], [d, 1 - d, 0, 0], [0, d, 1, 0], [0, 0, 0, 1]])


def growth_table(maturing: float, regrowth: float, head_start: int, days: int) -> np.ndarray:
    """Return a GROWTH record for each day, and a last one of zeros, which erases the grazing of past seasons."""
    night = regrowth_eq2(maturing, regrowth)
    at_release = np.linalg.matrix_power(night, head_start)[:, 3]
    table = np.zeros(days + 2, GROWTH)
    nights = np.eye(4)
    for day in range(days + 1):
        table[day] = flush_to_zero(nights @ at_release)[:3], flush_to_zero(nights[:3, :3].T)
        nights = night @ nights
    return table


@kernel
def growth_since(pasture: Pasture, stamp: int) -> Growth:
    """Return the GROWTH record for the number of days that have passed since a day's stamp."""
    return pasture.growth[np.uint64(min(pasture.today.stamp - stamp, pasture.growth.size - 1))]


@kernel
def deficit(pasture: Pasture, grazing: Grazing) -> Lanes:
    """Return what is left today of a cell's past grazing, in g/m² by class."""
    return weighted_sums(grazing.deficit, growth_since(pasture, grazing.stamp).recovery)


@kernel
def grass_given(pasture: Pasture, capacity: float, deficit: Lanes) -> Lanes:
    """Return today's grass in g/m² by class, from a capacity and a deficit. Rounding never makes it negative."""
    return maximum(capacity * load(pasture.today.ungrazed) + deficit, 0.0)


@kernel
def standing_grass(pasture: Pasture, cell: np.uint64) -> Lanes:
    """Return today's grass in a cell, in g/m² by class."""
    return grass_given(pasture, pasture.ground[cell].capacity, deficit(pasture, pasture.grazing[cell]))


@kernel
def graze(pasture: Pasture, elk: Elk, bite: Lanes, p: Constants) -> None:
    """Take g/m² from the elk's cell, and note that the block means have not seen it yet."""
    cell = cell_at(elk.row, elk.column, p)
    grazing = pasture.grazing[cell]
    prefetch(pasture.grazing_seen[cell])
    store(grazing.deficit, deficit(pasture, grazing) - bite)
    grazing.stamp = pasture.today.stamp
    bites = pasture.bites[np.uint64(elk.row // REGION), np.uint64(elk.column // REGION)]
    bites.count += 1
    bites.unseen_rows |= 1 << elk.row % REGION
    bites.unseen[elk.row % REGION] |= 1 << elk.column % REGION


@kernel
def set_day(pasture: Pasture, day: int) -> None:
    """Move the pasture on to a day of the season."""
    today = pasture.today
    today.stamp += day - today.day
    today.day = day
    store(today.ungrazed, load(pasture.growth[day].ungrazed))


def map_grass(pasture: Pasture, rows: np.ndarray, columns: np.ndarray, p: Constants, out: np.ndarray) -> None:
    """Fill out[row, column, class] with today's grass in these rows and columns."""
    for row in range(rows.size):
        for column in range(columns.size):
            cell = cell_at(MARGIN + rows[row], MARGIN + columns[column], p)
            store(out[row, column], standing_grass(pasture, cell))
