"""Reading a user's rasters."""

import contextlib
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio import windows
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from workbench.errors import WorkbenchError
from workbench.files import PathLike, existing_file
from workbench.landscapes.grid import Grid
from workbench.proj import crs_name, pyproj

DRIVERS = ["GTiff", "AAIGrid"]  # other formats can point to further files, or to the network
MAX_PIXELS = 400_000_000  # read from one raster


def affine(grid: Grid) -> rasterio.Affine:
    return rasterio.Affine(grid.cell_size, 0, grid.west, 0, -grid.cell_size, grid.north)


@contextlib.contextmanager
def _readable(path: PathLike) -> Iterator[None]:
    try:
        yield
    except RasterioError as error:
        cause = error.__cause__ or error
        raise WorkbenchError(f"{path} cannot be read as a GeoTIFF or an ESRI ASCII grid: {cause}") from error


@contextlib.contextmanager
def open_raster(path: PathLike) -> Iterator[DatasetReader]:
    with rasterio.Env():
        with _readable(path), warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            raster = DatasetReader(str(existing_file(path)), driver=DRIVERS)
        with raster:
            yield raster


def _check_ascii_grid(raster: DatasetReader) -> None:
    """GDAL reads a word such as NA as 0, and 1,207.5 as 1.207, and shears the map if ncols is too small."""
    count = 0
    with Path(raster.name).open("rb") as file:
        for number, line in enumerate(file, 1):
            if not count and re.match(rb"(?i)\W*(ncols|nrows|[xy]ll|cellsize|d[xy]|nodata)", line):
                continue
            if line.lower().replace(b"nan", b"").translate(None, b"0123456789+-.,e \t\r\n") or (
                b"," in line and b"." in line
            ):
                raise WorkbenchError(
                    f"{raster.name}, line {number}, has something other than plain numbers. "
                    "Write missing cells as the header's NODATA_value, such as -9999."
                )
            count += len(line.split())
    if count != raster.width * raster.height:
        raise WorkbenchError(
            f"{raster.name} has {count:,} values, not nrows × ncols = {raster.height} × {raster.width}."
        )


def read_band(raster: DatasetReader, band: int, window: windows.Window) -> np.ndarray:
    """Values in the file's own unit, with NaN for no data."""
    if (pixels := int(window.width * window.height)) > MAX_PIXELS:
        raise WorkbenchError(f"{raster.name} has {pixels:,} pixels to read, past the limit of {MAX_PIXELS:,}.")
    with _readable(raster.name):
        values = raster.read(band, window=window, out_dtype=np.float32)
        values[raster.read_masks(band, window=window) == 0] = np.nan
    if raster.driver == "AAIGrid":
        _check_ascii_grid(raster)
    values *= raster.scales[band - 1]
    values += raster.offsets[band - 1]
    return values


def describe_raster(path: PathLike) -> dict[str, Any]:
    """What the file holds, before any alignment."""
    with open_raster(path) as raster:
        crs = pyproj.CRS(raster.crs) if raster.crs else None
        bands = []
        for band in raster.indexes:
            values = read_band(raster, band, windows.Window(0, 0, raster.width, raster.height))
            known = values[np.isfinite(values)]
            low, high = (float(known.min()), float(known.max())) if known.size else (None, None)
            bands.append({"min": low, "max": high, "nodata_cells": values.size - known.size})
        return {
            "kind": "raster",
            "shape": list(raster.shape),
            "bands": raster.count,
            "crs": crs and crs_name(crs),
            "cell_size": list(raster.res),
            "cell_unit": crs and crs.axis_info[0].unit_name.lower(),
            "bounds_wsen": list(raster.bounds),
        } | (bands[0] if len(bands) == 1 else {key: [band[key] for band in bands] for key in bands[0]})
