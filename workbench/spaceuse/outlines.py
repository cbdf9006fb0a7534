"""Polygons drawn around a density's cells."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import contourpy
import numpy as np
import pandas as pd
import shapely

from workbench.spaceuse.tiles import SIDE, Tiles
from workbench.utils.projections import moved_shapes

if TYPE_CHECKING:
    import geopandas

RESERVED_COLUMNS = ("level", "area", "geometry", "geom", "fid")  # in a table of polygons, or its GeoPackage
BLOCK = 16 * SIDE  # cells on the side of what is contoured at once


def outline(tiles: Tiles, threshold: float) -> shapely.MultiPolygon:
    """Draw polygons around where the mass of a cell, interpolated between centres, is over `threshold`."""
    corners = np.array(tiles.corners()).T[tiles.mass.max(axis=(1, 2)) > threshold]
    # A contour reaches into the next tile on every side. Blocks share their edges, so their pieces join.
    near = (corners[:, None] + [[-1, -1], [-1, SIDE], [SIDE, -1], [SIDE, SIDE]]).reshape(-1, 2)
    pieces = []
    for block in np.unique(near // BLOCK, axis=0) * BLOCK:
        low, high = np.maximum(block, near.min(axis=0)), np.minimum(block + BLOCK, near.max(axis=0))
        if (low < high).all():
            x, y = np.meshgrid(*(np.arange(low[axis], high[axis] + 1) * tiles.cell for axis in (0, 1)))
            mass = tiles.at(x.ravel(), y.ravel()).reshape(x.shape)
            filled: Any = contourpy.contour_generator(x, y, mass, fill_type="OuterOffset").filled(threshold, 2)
            for points, offsets in zip(*filled, strict=True):
                shell, *holes = np.split(points, offsets[1:-1])
                pieces.append(shapely.Polygon(shell, holes))
    parts = shapely.get_parts(shapely.union_all(shapely.make_valid(pieces)))
    return shapely.MultiPolygon([part for part in parts if part.area])


def polygon_table(
    keys: pd.Index, levels: Sequence[float], shapes: Sequence[Any], planes: Sequence[Any], crs: Any
) -> "geopandas.GeoDataFrame":
    """Make a table of polygons in one CRS. Each area is measured in the shape's own plane."""
    import geopandas

    table = keys.to_frame(index=False)
    table = table.rename(columns={name: f"{name}_in_file" for name in table if name.lower() in RESERVED_COLUMNS})
    geometry = [moved_shapes(shape, plane, crs) for shape, plane in zip(shapes, planes, strict=True)]
    return geopandas.GeoDataFrame(table.assign(level=levels, area=shapely.area(shapes)), geometry=geometry, crs=crs)
