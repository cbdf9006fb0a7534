"""The fixed part of the landscape, laid out for the kernels."""

import numpy as np
from scipy.ndimage import uniform_filter

from workbench.engine.jit import kernel
from workbench.engine.lanes import Lanes, aligned_zeros, lanes, where
from workbench.engine.state import (
    BLOCK,
    BLOCKS,
    COLUMN_STEP,
    GROUND,
    MARGIN,
    ROW_STEP,
    STEP_LENGTH,
    TILE,
    Constants,
    Elk,
    Records,
    Terrain,
)


def flush_to_zero(values: np.ndarray) -> np.ndarray:
    """Replace by zero any value so small that arithmetic on it underflows, which some processors do very slowly."""
    return np.where(np.abs(values) < 1e-15, 0, values)


def build_terrain(capacity: np.ndarray, risk: np.ndarray, elevation: np.ndarray, barrier_edge: bool) -> Terrain:
    """Lay out each cell of the map, and the means of the blocks around it, with a margin on every side.

    A cell with NaN in any layer is barred, and looks bare and safe. So does all beyond a barrier edge. Beyond an
    open edge, the land seems to go on as it is at the edge.
    """
    known = ~(np.isnan(capacity) | np.isnan(risk) | np.isnan(elevation))

    def extended(layer: np.ndarray) -> np.ndarray:
        layer = np.where(known, layer, False)
        return np.pad(layer, MARGIN) if barrier_edge else np.pad(layer, MARGIN, mode="edge")

    passable = extended(known).astype(np.uint8)
    ground = aligned_zeros(passable.shape, GROUND)
    blocks = aligned_zeros((len(BLOCKS) - 1, *(side // TILE + 1 for side in ground.shape), TILE * TILE), BLOCK)
    for name, layer in ("capacity", extended(capacity)), ("risk", extended(risk)):
        ground[name] = flush_to_zero(layer)
        for means, side in zip(blocks[name], BLOCKS[1:], strict=True):
            means[:] = _in_tiles(flush_to_zero(uniform_filter(layer, side).clip(0)))
    ground["elevation"] = extended(elevation)
    ground["on_map"] = np.pad(known, MARGIN)
    steps = enumerate(zip(ROW_STEP, COLUMN_STEP, strict=True))
    ground["open"] = sum(np.roll(passable, (-down, -right), (0, 1)) << direction for direction, (down, right) in steps)
    return Terrain(ground.reshape(-1), blocks)


def _in_tiles(layer: np.ndarray) -> np.ndarray:
    layer = np.pad(layer, [(0, TILE - side % TILE) for side in layer.shape])
    down, across = (side // TILE for side in layer.shape)
    return layer.reshape(down, TILE, across, TILE).swapaxes(1, 2).reshape(down, across, -1)


@kernel
def cell_at(row: int, column: int, p: Constants) -> np.uint64:
    """Return a cell's index in the flat maps. It is unsigned, which spares numba its test for negative indices."""
    return np.uint64(row * p.stride + column)


@kernel
def cell_towards(elk: Elk, direction: int, p: Constants) -> np.uint64:
    """Return the index of the cell next to an elk in one direction."""
    return cell_at(elk.row + ROW_STEP[direction], elk.column + COLUMN_STEP[direction], p)


@kernel
def slopes(ground: Records, elk: Elk, p: Constants) -> Lanes:
    """Return the rise over run in each direction from an elk, or 0 where that direction is barred."""
    here = ground[cell_at(elk.row, elk.column, p)]

    def height(direction: int) -> float:
        return ground[cell_towards(elk, direction, p)].elevation

    heights = lanes((height(0), height(1), height(2), height(3), height(4), height(5), height(6), height(7)))
    return where(here.open, (heights - here.elevation) / (lanes(STEP_LENGTH) * p.cell_size), 0.0)
