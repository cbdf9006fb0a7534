"""One picture of a season: a layer of the map, in the part and the detail that a viewer wants."""

import math
from typing import NamedTuple

import numpy as np

from workbench.engine.season import Season
from workbench.engine.senses import CLASSES
from workbench.landscapes import Grid
from workbench.landscapes.grid import thinning
from workbench.runs.generation import Generation
from workbench.runs.world import World
from workbench.utils.errors import one_of

Bounds = tuple[float, float, float, float]  # west, south, east, north
GRASS_AND_GRAZING = "grass_and_grazing"
GRASS_LAYERS = ("grass", *CLASSES, "grazing", GRASS_AND_GRAZING)
MAP_LAYERS = (*GRASS_LAYERS, "risk", "elevation")
HEAVY_GRAZING = 0.3  # of a typical cell's grass, which tops the scale of grazing


class Viewport(NamedTuple):
    """What a viewer wants to see: a generation, a day, a layer, and a part of the map in some detail."""

    generation: int | None = None  # or the latest
    day: int | None = None  # or the season's end
    layer: str = "grass"
    window: Bounds | None = None  # or the whole map
    side: int = 1000  # cells across, at most


class Snapshot(NamedTuple):
    """One layer of the map on one day, with the generation whose paths go with it."""

    viewport: Viewport  # what was asked for
    generation: Generation | None
    day: int
    values: np.ndarray  # [row, column], north first, with NaN for no data
    bounds: Bounds
    limits: tuple[float, float]  # of the layer, over the whole map and season
    under_way: Generation | None = None  # the next, up to `day`; if so, the map is of that
    grazing: np.ndarray | None = None  # to draw over the grass: from 0, for none, to 1, for heavy

    @property
    def number(self) -> int:
        """The number of its generation, or 0 before the first."""
        return self.generation.number if self.generation else 0


def _cells(grid: Grid, viewport: Viewport) -> tuple[tuple[slice, slice], Bounds]:
    """The middle cell of each block stands for it. Blocks keep their places while the window pans."""
    west, south, east, north = viewport.window or grid.bounds
    rows, columns = grid.cells(np.array([west, east]), np.array([north, south]))
    spans = np.clip([rows, columns], 0, np.subtract(grid.shape, 1)[:, None]).astype(int)
    every = min(math.ceil((np.ptp(spans, axis=1).max() + 1) / viewport.side), min(grid.shape))
    blocks = np.minimum(spans // every, (np.subtract(grid.shape, 1 + every // 2) // every)[:, None])
    (top, bottom), (left, right) = ((blocks + np.array([0, 1])) * every).tolist()
    x, y = grid.centres(np.array([bottom, top]) - 0.5, np.array([left, right]) - 0.5)
    cells = np.s_[top + every // 2 : bottom : every, left + every // 2 : right : every]
    return cells, (x[0], y[0], x[1], y[1])


def _typical_forage(world: World) -> float:
    """The g/m² of the cell in which the average gram grows, so that bare ground does not count."""
    every = thinning(world.grid.shape, 100)
    forage = world.maps["forage"].values[::every, ::every]
    total = np.nansum(forage)
    return float(np.nansum(forage**2) / total) if total else world.ranges["forage"][1]


def snapshot(world: World, viewport: Viewport, generation: Generation | None, season: Season | None) -> Snapshot:
    """Take a picture of a season as it stands.

    Parameters
    ----------
    world : World
    viewport : Viewport
        The layer, the part of the map and the detail.
    generation : Generation or None
        Whose paths go with the picture.
    season : Season or None
        Without one, the grass is ungrazed.

    Returns
    -------
    Snapshot
        Its limits are the same on every day of every generation, so that any two pictures can be compared.
    """
    one_of(viewport.layer, "layer", MAP_LAYERS)
    cells, bounds = _cells(world.grid, viewport)
    if season:
        day = season.day
    elif viewport.day is None:
        day = world.scenario.season.days
    else:
        day = viewport.day
    if viewport.layer not in GRASS_LAYERS:
        values = world.maps[viewport.layer].values[cells]
        return Snapshot(viewport, generation, day, values, bounds, world.ranges[viewport.layer])

    share = np.float32(world.scenario.grass.usable_share)
    capacity = world.maps["forage"].values[cells] * share
    classes = np.array([viewport.layer not in CLASSES or viewport.layer == name for name in CLASSES], np.float32)
    through_season = world.ungrazed @ classes
    grass = ungrazed = capacity * through_season[day]
    if season:
        grass = np.where(np.isnan(capacity), np.nan, season.grass(cells) @ classes)
    grass_per_forage = float(share * through_season.max())
    picture = Snapshot(viewport, generation, day, grass, bounds, (0, world.ranges["forage"][1] * grass_per_forage))
    if viewport.layer not in ("grazing", GRASS_AND_GRAZING):
        return picture

    eaten = (ungrazed - grass).clip(0)
    heavy = HEAVY_GRAZING * _typical_forage(world) * grass_per_forage
    if viewport.layer == "grazing":
        return picture._replace(values=eaten, limits=(0, heavy))
    return picture._replace(grazing=np.nan_to_num(eaten / (heavy or 1)).clip(0, 1))
