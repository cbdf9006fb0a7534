"""Changing a map within a polygon: a burn, a clear-cut, a pack removed."""

import math
import os
from numbers import Real
from typing import Any

import numpy as np
import xarray as xr

from workbench.landscapes import Grid
from workbench.scenario import LAYERS
from workbench.utils.errors import WorkbenchError


class Edit:
    """Set a layer to `value`, or `multiply` it and then `add` to it, in the cells whose centres are `within` an area.

    The area is corners, a shapely polygon, a GeoDataFrame or a file of polygons, or the whole map if none is given.
    Corners and shapely polygons are in the map's coordinates, unless `crs` says otherwise.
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
        if not isinstance(layer, str) or layer not in LAYERS:
            raise WorkbenchError(f"An edit changes {', '.join(LAYERS[:-1])} or {LAYERS[-1]}, not {layer!r}.")
        if (value is None) == (multiply is None and add is None):
            raise WorkbenchError("An edit needs either value=, or multiply= or add=.")
        multiply, add = (
            (1 if multiply is None else multiply, 0 if add is None else add) if value is None else (0, value)
        )
        for number in multiply, add:
            if isinstance(number, bool) or not isinstance(number, Real) or not math.isfinite(number):
                raise WorkbenchError(f"An edit's value, multiply and add are numbers, not {number!r}.")
        self.layer = layer
        self.multiply, self.add = float(multiply), float(add)
        self.within, self.crs = (None, None) if within is None else _area(within, crs)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Edit":
        """The reverse of `vars`."""
        edit = cls.__new__(cls)
        vars(edit).update(saved)
        return edit

    def cells(self, grid: Grid) -> np.ndarray:
        """Whether each cell is within the area."""
        if self.within is None:
            return np.ones(grid.shape, bool)
        from rasterio.features import rasterize

        from workbench.landscapes.rasters import affine

        return rasterize([self.area(grid)], grid.shape, transform=affine(grid), dtype=np.uint8).astype(bool)

    def area(self, grid: Grid) -> Any:
        """As shapely's, in the map's coordinates."""
        import shapely

        from workbench.utils.projections import moved_shapes

        if self.crs and not grid.crs:
            raise WorkbenchError(
                "An edit's area has a CRS, but a generated map is nowhere on Earth. Give plain metres."
            )
        area = shapely.from_wkt(self.within)
        return moved_shapes(area, self.crs, grid.crs) if self.crs else area

    def applied(self, maps: xr.Dataset) -> xr.Dataset:
        grid, layer = Grid.of(maps), maps[self.layer]
        cells = self.cells(grid) & np.isfinite(layer.values)
        if not cells.any():
            extent = "({:.0f}, {:.0f}) to ({:.0f}, {:.0f})".format(*grid.bounds)
            raise WorkbenchError(
                f"The edit of {self.layer} covers no cell that has data. The map runs from {extent}."
                + (" Degrees go as (longitude, latitude), with crs EPSG:4326." if grid.crs else "")
            )
        values = np.where(cells, layer.values * self.multiply + self.add, layer.values)
        if self.layer != "elevation" and (lowest := np.nanmin(values)) < 0:
            raise WorkbenchError(f"The edit takes {self.layer} down to {lowest:g}, and it cannot be negative.")
        source = layer.attrs["source"].removesuffix(", edited") + ", edited"
        return maps.assign({self.layer: layer.copy(data=values).assign_attrs(source=source)})

    def __repr__(self) -> str:
        change = f"multiply={self.multiply:g}, add={self.add:g}" if self.multiply else f"value={self.add:g}"
        return f"<Edit of {self.layer} {'within a polygon' if self.within else 'everywhere'}: {change}>"


def _area(within: Any, crs: Any) -> tuple[str, str | None]:
    """Its WKT and its CRS, so that the edit no longer depends on a file."""
    import geopandas  # slow to import
    import shapely

    from workbench.landscapes.places import read_places
    from workbench.utils.projections import crs_text, parse_crs

    try:
        if isinstance(within, str | os.PathLike):
            within = read_places(within, "An edit's file")
        elif not isinstance(within, geopandas.GeoDataFrame | geopandas.GeoSeries):
            within = geopandas.GeoSeries([within if isinstance(within, shapely.Geometry) else shapely.Polygon(within)])
    except WorkbenchError:
        raise
    except (TypeError, ValueError) as error:
        raise WorkbenchError(
            f"An edit's area is three or more (x, y) corners, a polygon, or a file of polygons, not {within!r}."
        ) from error
    shapes = within.geometry[~(within.geometry.isna() | within.geometry.is_empty)]
    if (kinds := set(shapes.explode().geom_type)) != {"Polygon"}:
        raise WorkbenchError(f"An edit's area must hold only polygons, not {sorted(kinds) or 'nothing'}.")
    crs = parse_crs(crs, "The edit's crs") if crs else shapes.crs
    return shapely.to_wkt(shapes.make_valid().union_all(), rounding_precision=-1), crs_text(crs) if crs else None
