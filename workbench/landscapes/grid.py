"""The one metric grid on which a run's maps lie."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.utils.projections import crs_name

if TYPE_CHECKING:
    import xarray as xr


def thinning(shape: tuple[int, ...], side: int) -> int:
    """Return n, so that every n-th cell leaves about `side` on the longer side and at least two on the shorter."""
    return min(math.ceil(max(shape) / side), min(shape) - 1)


class Grid(NamedTuple):
    """A grid of square cells, north up. A generated map has no CRS, and its south-west corner is (0, 0)."""

    west: float
    north: float
    cell_size: float
    rows: int
    columns: int
    crs: str | None = None  # as WKT

    @classmethod
    def of(cls, maps: "xr.Dataset") -> "Grid":
        """Return the grid on which a set of maps lies."""
        size = float(maps.attrs["cell_size"])
        crs = maps["spatial_ref"].attrs["crs_wkt"] if "spatial_ref" in maps.coords else None
        return cls(
            float(maps.x[0]) - size / 2, float(maps.y[0]) + size / 2, size, maps.sizes["y"], maps.sizes["x"], crs
        )

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return self.rows, self.columns

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The west, south, east and north edges, in metres."""
        return self.west, self.north - self.rows * self.cell_size, self.west + self.columns * self.cell_size, self.north

    @property
    def crs_name(self) -> str | None:
        """A short name for the CRS, such as "EPSG:26911", or None if there is no CRS."""
        return crs_name(self.crs) if self.crs else None

    def centres(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the x and y of cells' centres, in metres."""
        return self.west + (columns + 0.5) * self.cell_size, self.north - (rows + 0.5) * self.cell_size

    def cells(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows and columns that hold these points, as floats, which may lie off the map."""
        return np.floor((self.north - y) / self.cell_size), np.floor((x - self.west) / self.cell_size)

    def empty_maps(self) -> "xr.Dataset":
        """Return a Dataset with this grid's coordinates and CRS, and no layers."""
        import xarray as xr  # slow to import, and not needed to tell a raster from tracks

        x, y = self.centres(np.arange(self.rows), np.arange(self.columns))
        maps = xr.Dataset(attrs={"cell_size": self.cell_size})
        for name, centres in ("y", y), ("x", x):
            about = {"units": "m", "axis": name.upper(), "standard_name": f"projection_{name}_coordinate"}
            maps.coords[name] = name, centres, about
        if self.crs:
            maps.coords["spatial_ref"] = (), 0, {"crs_wkt": self.crs}  # as CF, GDAL and rioxarray expect it
        return maps
