"""An open raster and its bands, the same whatever format they came from."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import rasterio
from rasterio import transform, windows

from workbench.landscapes.value_units import DeclaredUnit
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import pyproj

MAX_PIXELS = 400_000_000  # read from one band

Bounds = tuple[float, float, float, float]


class Legend(NamedTuple):
    """What in a file marks a band's values as the codes of classes."""

    mark: str  # as in "it has a colour table"
    names: Mapping[int, str] = {}  # by code
    certain: bool = True  # a colour table is not: it may only be there to draw a quantity


@dataclasses.dataclass(frozen=True)
class Band:
    """One grid of values: in NetCDF, one variable on one date.

    Attributes
    ----------
    reader : callable
        From a window to float32 values, with scale and offset applied, and NaN for no data.
    name : str or None
        The band's description, or the variable's name.
    date : str or None
        In ISO 8601, where the file gives one in the ordinary calendar.
    level : str or None
        Where it lies along any other dimension, as in ``"depth 10"``.
    units : tuple of DeclaredUnit
        Every unit that the file declares for it, with the one that counts first.
    legend : Legend or None
        What the file says of its classes.
    """

    reader: Callable[[windows.Window], np.ndarray]
    name: str | None = None
    date: str | None = None
    level: str | None = None
    units: tuple[DeclaredUnit, ...] = ()
    legend: Legend | None = None

    @property
    def unit(self) -> DeclaredUnit | None:
        """The unit that counts, if any is declared."""
        return self.units[0] if self.units else None

    @property
    def label(self) -> str:
        """What tells it from the raster's other bands, which may be nothing."""
        return " ".join(filter(None, (self.name, self.date, self.level)))


@dataclasses.dataclass(frozen=True)
class Raster:
    """Bands on one grid. No values are in memory until `read` asks for them.

    Attributes
    ----------
    name : str
        What messages call it: a file's name.
    format : str
        GDAL's short name for its format.
    shape : tuple of int
        Rows and columns.
    transform : rasterio.Affine
        From column and row to x and y. It may be any way up.
    crs : pyproj.CRS or None
    bands : list of Band
    """

    name: str
    format: str
    shape: tuple[int, int]
    transform: rasterio.Affine
    crs: pyproj.CRS | None
    bands: list[Band]

    @property
    def bounds(self) -> Bounds:
        """West, south, east and north, whichever way up the raster is."""
        height, width = self.shape
        x, y = np.array(transform.xy(self.transform, [0, height, 0, height], [0, 0, width, width], offset="ul"))
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    def read(self, band: Band, window: windows.Window | None = None) -> np.ndarray:
        """Read a band's values.

        Parameters
        ----------
        band : Band
            One of `bands`.
        window : rasterio.windows.Window, optional
            The pixels to read. By default, all.

        Returns
        -------
        numpy.ndarray
            float32 values in the file's own unit, with NaN for no data.
        """
        window = window or windows.Window(0, 0, self.shape[1], self.shape[0])
        if (pixels := int(window.width * window.height)) > MAX_PIXELS:
            raise WorkbenchError(f"{self.name} has {pixels:,} pixels to read, past the limit of {MAX_PIXELS:,}.")
        return band.reader(window)
