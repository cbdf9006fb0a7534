"""Sums of Gaussian kernels, on a grid that is stored only where it has mass. An empty expanse costs nothing.

Cell (column, row) is centred on (column × cell, row × cell), so grids of one cell size line up.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.utils.kernels import kernel, tight

BITS = 5
SIDE = 1 << BITS  # cells on a tile's side
REACH = 4.0  # standard deviations
NARROW = 0.75  # cells; a narrower kernel is integrated over each cell, not sampled at its centre
WIDE = 6  # cells; wider kernels may be summed on a coarser grid first
HALF = 1 << 30  # tiles from the origin to the edge of the world


class Kernels(NamedTuple):
    """Weighted circular Gaussians, with their centres and widths in metres."""

    x: np.ndarray
    y: np.ndarray
    h: np.ndarray  # standard deviation on each axis
    weight: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Kernels":
        """Select some of the kernels."""
        return Kernels(*(values[rows] for values in self))


class Tiles(NamedTuple):
    """A sparse grid, of which only the square tiles that hold some mass are stored."""

    cell: float
    keys: np.ndarray  # sorted
    mass: np.ndarray  # [tile, row, column]

    def corners(self) -> tuple[np.ndarray, np.ndarray]:
        """Give each tile's first column and row."""
        return (self.keys % (2 * HALF) - HALF) * SIDE, (self.keys // (2 * HALF) - HALF) * SIDE

    def cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give the column, row and mass of every cell that has any mass."""
        west, south = self.corners()
        index = np.flatnonzero(self.mass)
        tile = index // SIDE**2
        columns = west[tile] + (index & (SIDE - 1))
        rows = south[tile] + ((index >> BITS) & (SIDE - 1))
        return columns, rows, self.mass.ravel()[index].astype(float)

    def at(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Look up the mass of the cell that each point lies in."""
        return _look_up(self.keys, self.mass, x, y, self.cell)


@tight
def _key(column: int, row: int) -> int:
    """Give the key of the tile in this column and row of tiles."""
    return (row + HALF) * 2 * HALF + column + HALF


@tight
def _span(centre: float, h: float) -> tuple[int, int]:
    return math.floor(centre - REACH * h + 0.5), math.floor(centre + REACH * h + 0.5)


@kernel
def _look_up(keys: np.ndarray, mass: np.ndarray, x: np.ndarray, y: np.ndarray, cell: float) -> np.ndarray:
    values, last, tile = np.zeros(len(x)), -1, 0
    for i in range(len(x)):
        if max(abs(x[i]), abs(y[i])) < HALF * cell:
            column, row = math.floor(x[i] / cell + 0.5), math.floor(y[i] / cell + 0.5)
            key = _key(column >> BITS, row >> BITS)
            if key != last:
                last, tile = key, min(int(np.searchsorted(keys, key)), len(keys) - 1)
            if keys[tile] == key:
                values[i] = mass[tile, row & SIDE - 1, column & SIDE - 1]
    return values


@kernel
def _touched_tiles(x: np.ndarray, y: np.ndarray, h: np.ndarray, max_tiles: int) -> np.ndarray:
    """List the keys of the tiles that kernels reach, or none if they are too many. Lengths are in cells."""
    keys, last = {np.int64(0)}, (0, 0, -1, -1)
    keys.clear()
    for i in range(len(x)):
        (west, east), (south, north) = _span(x[i], h[i]), _span(y[i], h[i])
        box = west >> BITS, south >> BITS, east >> BITS, north >> BITS
        if box != last:
            last = box
            for row in range(box[1], box[3] + 1):
                for column in range(box[0], box[2] + 1):
                    keys.add(_key(column, row))
                    if len(keys) > max_tiles:
                        return np.empty(0, np.int64)
    return np.array(list(keys))


@tight
def _profile(shares: np.ndarray, first: float, count: int, h: float) -> float:
    """Fill in a kernel's shares along one axis, from the cell that is `first` from its centre. Returns their sum."""
    total = 0.0
    if h < NARROW:
        scale, below = 1 / (math.sqrt(2) * max(h, 1e-12)), -1.0
        for i in range(count):
            above = math.erf((first + i + 0.5) * scale) if i < count - 1 else 1.0
            shares[i], below = above - below, above
        return 2.0
    # Neighbouring values of a Gaussian differ by a ratio that itself changes by a constant one.
    value, ratio, change = 1.0, math.exp(-(first + 0.5) / h**2), math.exp(-1 / h**2)
    for i in range(count):
        shares[i] = value
        total += value
        value *= ratio
        ratio *= change
    return total


@kernel
def _add(keys: np.ndarray, x: np.ndarray, y: np.ndarray, h: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Add kernels to the tiles, each with exactly its weight. Lengths are in cells."""
    mass = np.zeros(len(keys) * SIDE * SIDE)
    across, up = np.zeros((2, int(2 * REACH * h.max()) + 3))
    for i in range(len(x)):
        (west, east), (south, north) = _span(x[i], h[i]), _span(y[i], h[i])
        scale = weight[i] / _profile(across, west - x[i], east - west + 1, h[i])
        scale /= _profile(up, south - y[i], north - south + 1, h[i])
        for band in range(south >> BITS, (north >> BITS) + 1):
            tile = np.searchsorted(keys, _key(west >> BITS, band))
            for left in range(west >> BITS << BITS, east + 1, SIDE):
                first, last = max(west, left), min(east, left + SIDE - 1)
                for row in range(max(south, band << BITS), min(north + 1, band + 1 << BITS)):
                    # Unsigned, so that no test for negative indices keeps the loop from being vectorised.
                    target, source = (
                        np.uint64((tile * SIDE + (row & SIDE - 1)) * SIDE + first - left),
                        np.uint64(first - west),
                    )
                    height = scale * up[row - south]
                    for j in range(np.uint64(last - first + 1)):
                        mass[target + j] += height * across[source + j]
                tile += 1
    return mass.reshape(-1, SIDE, SIDE)


def _keys(kernels: Kernels, cell: float, max_cells: float) -> np.ndarray:
    x, y, h = (values / cell for values in kernels[:3])
    fits = max(np.abs(x).max(), np.abs(y).max()) + REACH * h.max() < HALF
    return np.sort(_touched_tiles(x, y, h, int(max_cells) // SIDE**2)) if fits else np.empty(0, np.int64)


def _summed(kernels: Kernels, cell: float, keys: np.ndarray) -> Tiles:
    x, y, h, weight = kernels
    return Tiles(cell, keys, _add(keys, x / cell, y / cell, h / cell, weight))


def _merge_wide_kernels(kernels: Kernels, cell: float) -> Kernels:
    """Give the same sum from fewer kernels: a wide Gaussian is a narrow one, summed coarsely and blurred again."""
    wide = kernels.h >= WIDE * cell
    if wide.sum() < 100:
        return kernels
    octave = np.where(wide, np.log2(np.maximum(kernels.h / kernels.h[wide].min(), 1)), -1).astype(int)
    parts = [kernels.take(~wide)]
    for scale in np.unique(octave[wide]):
        part = kernels.take(octave == scale)
        coarse, blur = part.h.min() / 2, part.h.min() / math.sqrt(2)
        first = part._replace(h=np.sqrt(part.h**2 - blur**2))
        keys = _keys(first, coarse, 1e7)
        if len(keys):
            column, row, mass = _summed(first, coarse, keys).cells()
            if len(mass) * blur**2 < (part.h**2).sum():
                part = Kernels(column * coarse, row * coarse, np.full(len(mass), blur), mass)
        parts.append(part)
    return Kernels(*map(np.concatenate, zip(*parts, strict=True)))


def sum_kernels(kernels: Kernels, cell: float, max_cells: float) -> Tiles:
    """Sum kernels on a grid, to a mass of 1. The cell is doubled until `max_cells` are enough."""
    while not len(_keys(kernels, cell, max_cells)):
        cell *= 2
    kernels = _merge_wide_kernels(kernels._replace(weight=kernels.weight / kernels.weight.sum()), cell)
    tiles = _summed(kernels, cell, _keys(kernels, cell, 9 * max_cells))
    return tiles._replace(mass=tiles.mass.astype(np.float32))
