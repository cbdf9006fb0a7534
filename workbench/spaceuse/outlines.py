"""Polygons: drawn around a density's cells, or given by a user as an area."""

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import contourpy
import numpy as np
import pandas as pd
import shapely

from workbench.errors import WorkbenchError
from workbench.proj import crs_name, is_centred, moved
from workbench.spaceuse.tiles import SIDE, Tiles
from workbench.units import metres

if TYPE_CHECKING:
    import geopandas

TAKEN = ("level", "area", "geometry", "geom", "fid")  # by a table of polygons, or by its GeoPackage
BLOCK = 16 * SIDE  # cells on the side of what is contoured at once


class Circle(NamedTuple):
    x: float
    y: float
    radius: float


def shape_in(shape: shapely.Geometry, source: Any, target: Any) -> shapely.Geometry:
    return shapely.transform(shape, lambda xy: np.column_stack(moved(xy[:, 0], xy[:, 1], source, target)))


def _refuse_degrees(bounds: Any, crs: Any) -> None:
    """As metres, they would be an area far from every animal, with a share of 0."""
    if crs and not is_centred(crs) and (np.abs(bounds) <= [360, 90, 360, 90]).all():
        raise WorkbenchError(
            f"The area looks like longitudes and latitudes, but the tracks are in metres of {crs_name(crs)}. "
            "Give it in those, or as a GeoDataFrame with its CRS."
        )


def area_of(area: Any, crs: Any, plane: Any = None) -> Circle | shapely.Geometry:
    """From (x, y, radius) or a shapely polygon in `crs`, or a GeoDataFrame or GeoSeries in its own, to any `plane`."""
    plane = plane or crs
    if isinstance(area, tuple | list | np.ndarray) and len(area) == 3 and all(isinstance(one, Real) for one in area):
        if np.isfinite(area[:2]).all():
            _refuse_degrees([area[0], area[1]] * 2, crs)
            x, y = moved(area[0], area[1], crs, plane)
            return Circle(float(x), float(y), metres(area[2], "The area's radius"))
    elif hasattr(area, "union_all"):
        own = None if area.crs is None or area.crs.is_engineering else area.crs
        _refuse_degrees(area.total_bounds, None if own else crs)
        area = shape_in(area.geometry.make_valid().union_all(), own or crs, plane)
    elif isinstance(area, shapely.Geometry):
        _refuse_degrees(area.bounds, crs)
        area = shape_in(area, crs, plane)
    if not isinstance(area, shapely.Geometry) or not 0 < (area := shapely.make_valid(area)).area < np.inf:
        raise WorkbenchError(
            "area must be a circle as (x, y, radius), a shapely polygon, or a GeoDataFrame of polygons."
        )
    shapely.prepare(area)
    return area


def as_shape(area: Circle | shapely.Geometry) -> shapely.Geometry:
    return shapely.Point(area.x, area.y).buffer(area.radius, 64) if isinstance(area, Circle) else area


def outline(tiles: Tiles, least: float) -> shapely.MultiPolygon:
    """Around where the mass of a cell, interpolated between centres, is over `least`."""
    corners = np.array(tiles.corners()).T[tiles.mass.max(axis=(1, 2)) > least]
    # A contour reaches into the next tile on every side. Blocks share their edges, so their pieces join.
    near = (corners[:, None] + [[-1, -1], [-1, SIDE], [SIDE, -1], [SIDE, SIDE]]).reshape(-1, 2)
    pieces = []
    for block in np.unique(near // BLOCK, axis=0) * BLOCK:
        low, high = np.maximum(block, near.min(axis=0)), np.minimum(block + BLOCK, near.max(axis=0))
        if (low < high).all():
            x, y = np.meshgrid(*(np.arange(low[axis], high[axis] + 1) * tiles.cell for axis in (0, 1)))
            mass = tiles.at(x.ravel(), y.ravel()).reshape(x.shape)
            filled: Any = contourpy.contour_generator(x, y, mass, fill_type="OuterOffset").filled(least, 2)
            for points, offsets in zip(*filled, strict=True):
                shell, *holes = np.split(points, offsets[1:-1])
                pieces.append(shapely.Polygon(shell, holes))
    parts = shapely.get_parts(shapely.union_all(shapely.make_valid(pieces)))
    return shapely.MultiPolygon([part for part in parts if part.area])


def polygon_table(
    keys: pd.Index, levels: Sequence[float], shapes: Sequence[Any], planes: Sequence[Any], crs: Any
) -> "geopandas.GeoDataFrame":
    """In one CRS. Each area is measured in the shape's own plane."""
    import geopandas

    table = keys.to_frame(index=False).rename(columns=lambda name: name + "_in_file" * (name.lower() in TAKEN))
    geometry = [shape_in(shape, plane, crs) for shape, plane in zip(shapes, planes, strict=True)]
    return geopandas.GeoDataFrame(table.assign(level=levels, area=shapely.area(shapes)), geometry=geometry, crs=crs)
