"""An area that a user gives: a circle or polygons."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import shapely

from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import crs_name, is_centred, moved, moved_shapes
from workbench.utils.units import metres


class Circle(NamedTuple):
    """A circular area, by its centre and radius in metres."""

    x: float
    y: float
    radius: float


def _refuse_degrees(bounds: Any, crs: Any) -> None:
    """Refuse bounds that look like degrees. As metres, they would be far from every animal."""
    if crs and not is_centred(crs) and (np.abs(bounds) <= [360, 90, 360, 90]).all():
        raise WorkbenchError(
            f"The area looks like longitudes and latitudes, but the tracks are in metres of {crs_name(crs)}. "
            "Give it in those, or as a GeoDataFrame with its CRS."
        )


def area_of(area: Any, crs: Any, plane: Any = None) -> Circle | shapely.Geometry:
    """Check the argument `area`, and put it on the plane of an analysis.

    Parameters
    ----------
    area : tuple, shapely.Geometry, geopandas.GeoDataFrame or geopandas.GeoSeries
        A circle as (x, y, radius) or a polygon, in `crs`, or polygons in their own CRS.
    crs : pyproj.CRS or None
        The tracks' CRS.
    plane : pyproj.CRS, optional
        The CRS of the result. The default is `crs`.

    Returns
    -------
    Circle or shapely.Geometry
    """
    plane = plane or crs
    if isinstance(area, tuple | list | np.ndarray) and len(area) == 3 and all(isinstance(part, Real) for part in area):
        if np.isfinite(area[:2]).all():
            _refuse_degrees([area[0], area[1]] * 2, crs)
            x, y = moved(area[0], area[1], crs, plane)
            return Circle(float(x), float(y), metres(area[2], "The area's radius"))
    elif hasattr(area, "union_all"):
        area_crs = None if area.crs is None or area.crs.is_engineering else area.crs
        _refuse_degrees(area.total_bounds, None if area_crs else crs)
        area = moved_shapes(area.geometry.make_valid().union_all(), area_crs or crs, plane)
    elif isinstance(area, shapely.Geometry):
        _refuse_degrees(area.bounds, crs)
        area = moved_shapes(area, crs, plane)
    if not isinstance(area, shapely.Geometry) or not 0 < (area := shapely.make_valid(area)).area < np.inf:
        raise WorkbenchError(
            "area must be a circle as (x, y, radius), a shapely polygon, or a GeoDataFrame of polygons."
        )
    shapely.prepare(area)
    return area


def as_shape(area: Circle | shapely.Geometry) -> shapely.Geometry:
    """Give an area as a polygon, which for a circle has 256 sides."""
    return shapely.Point(area.x, area.y).buffer(area.radius, 64) if isinstance(area, Circle) else area
