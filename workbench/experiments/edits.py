"""Changing a map within a polygon: a burn, a clear-cut, a pack removed."""

import os
from typing import Any

import numpy as np
import xarray as xr

from workbench.landscapes import Grid
from workbench.scenario import LAYERS
from workbench.utils.errors import WorkbenchError, number, one_of
from workbench.utils.files import full_path

LARGEST = 1e12  # for an edit's numbers, so that the maps stay finite


class Edit:
    """A change to one layer of the landscape within an area, as a treatment for `compare`.

    The layer is set to `value`, or else multiplied and then added to, in the cells whose centres lie in the area.

    Parameters
    ----------
    layer : {"forage", "elevation", "risk"}
        The layer to change. Forage is in g/m², elevation in metres, and risk has no unit. Only elevation may become
        negative.
    within : sequence of (x, y), shapely polygon, GeoDataFrame or path, optional
        The area, as corners, polygons or a file of polygons. By default it is the whole map.
    value : float, optional
        The new value, in the layer's unit. It cannot go with `multiply` or `add`.
    multiply : float, optional
        The factor by which to multiply the layer.
    add : float, optional
        The amount to add after multiplying, in the layer's unit.
    crs : str, int or pyproj.CRS, optional
        The coordinate system of the area, such as "EPSG:4326". By default it is that of the file or GeoDataFrame, and
        coordinates that have none are the map's.

    Examples
    --------
    >>> wb.experiments.Edit("risk", multiply=0.5)
    <Edit of risk everywhere: multiply=0.5, add=0>
    >>> wb.experiments.Edit("forage", [(0, 0), (900, 0), (900, 900)], value=0)
    <Edit of forage within a polygon: value=0>
    """

    within: str | None
    crs: str | None

    def __init__(
        self,
        layer: str,
        within: Any = None,
        *,
        value: float | None = None,
        multiply: float | None = None,
        add: float | None = None,
        crs: Any = None,
    ) -> None:
        # These attributes, in this order, are what an experiment's folder saves of an edit.
        self.layer = one_of(layer, "An edit's layer", LAYERS)
        if (value is None) == (multiply is None and add is None):
            raise WorkbenchError("An edit needs either value=, or multiply= or add=.")
        if value is None:
            self.multiply = 1.0 if multiply is None else number(multiply, "multiply", -LARGEST, LARGEST)
            self.add = 0.0 if add is None else number(add, "add", -LARGEST, LARGEST)
        else:
            self.multiply = 0.0
            self.add = number(value, "value", -LARGEST, LARGEST)
        if within is None:
            self.within = None
            self.crs = None
        else:
            self.within, self.crs = _area_as_text(within, crs)

    def __repr__(self) -> str:
        change = f"multiply={self.multiply:g}, add={self.add:g}" if self.multiply else f"value={self.add:g}"
        return f"<Edit of {self.layer} {'within a polygon' if self.within else 'everywhere'}: {change}>"


def edit_from_dict(saved: dict[str, Any]) -> Edit:
    """Make an edit again from its `vars`, as a folder saves them."""
    edit = Edit.__new__(Edit)
    vars(edit).update(saved)
    return edit


def edited_area(edit: Edit, grid: Grid) -> Any:
    """Return an edit's area as a shapely geometry, in the map's coordinates."""
    import shapely

    from workbench.utils.projections import moved_shapes

    if edit.crs and not grid.crs:
        raise WorkbenchError("An edit's area has a CRS, but a generated map is nowhere on Earth. Give plain metres.")
    area = shapely.from_wkt(edit.within)
    return moved_shapes(area, edit.crs, grid.crs) if edit.crs else area


def _edited_cells(edit: Edit, grid: Grid) -> np.ndarray:
    if edit.within is None:
        return np.ones(grid.shape, bool)
    from rasterio.features import rasterize

    from workbench.landscapes.rasters import affine

    return rasterize([edited_area(edit, grid)], grid.shape, transform=affine(grid), dtype=np.uint8).astype(bool)


def apply_edit(edit: Edit, maps: xr.Dataset) -> xr.Dataset:
    """Return a landscape's maps with an edit made. Those given are left as they are."""
    grid = Grid.of(maps)
    layer = maps[edit.layer]
    cells = _edited_cells(edit, grid) & np.isfinite(layer.values)
    if not cells.any():
        extent = "({:.0f}, {:.0f}) to ({:.0f}, {:.0f})".format(*grid.bounds)
        hint = " Degrees go as (longitude, latitude), with crs EPSG:4326." if grid.crs else ""
        raise WorkbenchError(
            f"The edit of {edit.layer} covers no cell that has data. The map runs from {extent}.{hint}"
        )
    values = np.where(cells, layer.values * edit.multiply + edit.add, layer.values)
    lowest = np.nanmin(values)
    if edit.layer != "elevation" and lowest < 0:
        raise WorkbenchError(f"The edit takes {edit.layer} down to {lowest:g}, and it cannot be negative.")
    source = layer.attrs["source"].removesuffix(", edited") + ", edited"
    return maps.assign({edit.layer: layer.copy(data=values).assign_attrs(source=source)})


def _area_as_text(within: Any, crs: Any) -> tuple[str, str | None]:
    """Return an area's WKT and its CRS, so that the edit no longer depends on a file."""
    import geopandas  # slow to import
    import shapely

    from workbench.landscapes.places import read_places
    from workbench.utils.projections import crs_text, parse_crs

    refusal = f"within must be three or more (x, y) corners, a polygon, or a file of polygons, not {within!r:.200}."
    if isinstance(within, str | os.PathLike):
        if not full_path(within).is_file():
            raise WorkbenchError(f"{refusal} There is no such file.")
        within = read_places(within, "An edit's file")
    elif isinstance(within, shapely.Geometry):
        within = geopandas.GeoSeries([within])
    elif not isinstance(within, geopandas.GeoDataFrame | geopandas.GeoSeries):
        try:
            within = geopandas.GeoSeries([shapely.Polygon(within)])
        except (TypeError, ValueError) as error:
            raise WorkbenchError(refusal) from error
    shapes = within.geometry[~(within.geometry.isna() | within.geometry.is_empty)]
    kinds = set(shapes.explode().geom_type)
    if kinds != {"Polygon"}:
        raise WorkbenchError(f"within must hold only polygons, not {sorted(kinds) or 'nothing'}.")
    crs = shapes.crs if crs is None else parse_crs(crs, "The edit's crs")
    return shapely.to_wkt(shapes.make_valid().union_all(), rounding_precision=-1), crs_text(crs) if crs else None
