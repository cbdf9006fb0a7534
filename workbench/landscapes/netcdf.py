"""Opening NetCDF grids that follow the CF conventions. Each variable, on each date, is a band.

They are read with xarray, because not every build of GDAL reads NetCDF.
"""

import contextlib
import functools
import itertools
import math
import warnings
from collections.abc import Hashable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from rasterio import windows

from workbench.landscapes.bands import Band, Legend, Raster
from workbench.landscapes.classes import flag_legend
from workbench.landscapes.formats import NETCDF3_START, RUN_TITLE
from workbench.landscapes.hdf5 import require_readable
from workbench.landscapes.netcdf_axes import axis_of, centred_on_greenwich, georeferencing
from workbench.landscapes.value_units import declared_units
from workbench.scenario.groups import Landscape
from workbench.utils.errors import WorkbenchError

MAX_BANDS = Landscape.param.forage_band.bounds[1]
MAX_SIDE = 10_000_000  # of any dimension, whose coordinates are read whole
# What the NetCDF library leaves in a cell that was never written.
DEFAULT_FILLS = {"i2": -32767, "i4": -2147483647, "f4": 9.969209968386869e36, "f8": 9.969209968386869e36}
DAMAGE = (OSError, LookupError, ValueError, TypeError, RuntimeError, OverflowError)


@contextlib.contextmanager
def open_netcdf(path: Path) -> Iterator[Raster]:
    """Open a NetCDF 3 or 4 file as a raster.

    Parameters
    ----------
    path : Path
        An existing file.

    Yields
    ------
    Raster
    """
    with path.open("rb") as file:
        start = file.read(4)
    if start == NETCDF3_START + b"\5":
        raise WorkbenchError(f"{path} is in NetCDF's CDF-5 format. Convert it, as with: nccopy -k nc4")
    with contextlib.ExitStack() as stack:
        with _readable(str(path)), warnings.catch_warnings(action="ignore"):
            if start.startswith(NETCDF3_START):
                stored = xr.open_dataset(path, engine="scipy", decode_cf=False, create_default_indexes=False)
            else:
                require_readable(path)
                stored = xr.open_dataset(
                    path, engine="h5netcdf", decode_cf=False, create_default_indexes=False, phony_dims="sort"
                )
            stack.enter_context(stored)
            if str(stored.attrs.get("title")) == RUN_TITLE:
                raise WorkbenchError(f"{path} is a saved run, not a raster.")
            if max(stored.sizes.values(), default=0) > MAX_SIDE:
                raise WorkbenchError(f"{path} has a dimension longer than the limit of {MAX_SIDE:,}.")
            raster = raster_from(_decoded(stored), path.name)
        yield raster


def raster_from(data: xr.Dataset, name: str) -> Raster:
    """Take the gridded variables of an xarray dataset as a raster.

    Parameters
    ----------
    data : xarray.Dataset
        With evenly spaced x and y, or longitude and latitude, in any order and direction.
    name : str
        What messages call it.

    Returns
    -------
    Raster
        Its bands are in the order of the variables, and within each in the order of its dates.
    """
    data = centred_on_greenwich(data, axis_of(data, "x", name))
    x, y = axis_of(data, "x", name), axis_of(data, "y", name)
    plane = (y.dims[0], x.dims[0])
    grids = [grid for grid in data.data_vars.values() if set(plane) <= set(grid.dims) and grid.dtype.kind in "iufb"]
    if not grids or plane[0] == plane[1]:
        raise WorkbenchError(f"{name} has no variable on a grid of {x.name} and {y.name}, so it is not a raster.")
    if (count := sum(grid.size // max(1, x.size * y.size) for grid in grids)) > MAX_BANDS:
        raise WorkbenchError(f"{name} has {count:,} grids, past the limit of {MAX_BANDS:,}. Keep fewer dates.")
    if not count:
        raise WorkbenchError(f"{name} is empty.")
    transform, crs = georeferencing(data, grids[0], x, y, name)

    bands = []
    for grid in grids:
        tags = {"its attributes": grid.attrs} | ({"the file's attributes": data.attrs} if len(grids) == 1 else {})
        units, legend = declared_units(tags, str(grid.attrs.get("long_name", "")), crs), _legend(grid)
        for index, date, level in _slices(grid, plane):
            reader = functools.partial(_read, grid, index, plane, name)
            bands.append(Band(reader, str(grid.name), date, level, units, legend))
    return Raster(name, "netCDF", (y.size, x.size), transform, crs, bands)


@contextlib.contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except WorkbenchError:
        raise
    except DAMAGE as error:
        raise WorkbenchError(
            f"{name} cannot be read as NetCDF. It is damaged or cut short, or another program is writing it."
        ) from error


def _decoded(stored: xr.Dataset) -> xr.Dataset:
    """With scale, offset and fill values applied, lazily."""
    for variable in stored.data_vars.values():
        fill = DEFAULT_FILLS.get(variable.dtype.str[1:])
        if fill and variable.ndim >= 2 and not {"_FillValue", "missing_value", "_Unsigned"} & variable.attrs.keys():
            variable.attrs["_FillValue"] = variable.dtype.type(fill)
    return xr.decode_cf(stored, decode_times=False, decode_timedelta=False)


def _slices(grid: xr.DataArray, plane: tuple[Hashable, Hashable]) -> Iterator[tuple[dict, str | None, str | None]]:
    """For each band of a variable: its index along the other dimensions, its date and its level."""
    others = [dimension for dimension in grid.dims if dimension not in plane]
    coordinates = {dimension: grid[dimension].load() for dimension in others}
    dates = {dimension: found for dimension in others if (found := _dates(coordinates[dimension]))}
    levels = {
        dimension: [f"{dimension} {value}" for value in coordinate.values.astype(str)]
        for dimension, coordinate in coordinates.items()
        if dimension not in dates and coordinate.size > 1
    }
    for position in itertools.product(*(range(grid.sizes[dimension]) for dimension in others)):
        index = dict(zip(others, position, strict=True))
        date = next((labels[index[dimension]] for dimension, labels in dates.items()), None)
        level = ", ".join(labels[index[dimension]] for dimension, labels in levels.items())
        yield index, date, level or None


def _dates(coordinate: xr.DataArray) -> list[str]:
    """Empty if it is not time, or is in a model's calendar, such as one of 360 days."""
    try:
        values = xr.coders.CFDatetimeCoder(use_cftime=False).decode(coordinate.variable).values
    except (ValueError, OverflowError):
        return []
    if values.dtype.kind != "M":
        return []
    return [time.isoformat().removesuffix("T00:00:00") for time in pd.DatetimeIndex(values).round("s")]


def _stored_numbers(grid: xr.DataArray, attribute: str) -> np.ndarray:
    """An attribute that is given as values are stored, in the values' own unit."""
    numbers = np.ravel(grid.attrs.get(attribute, []))
    if numbers.dtype.kind not in "iuf":
        return np.array([])
    if numbers.dtype.kind == "f" and np.dtype(grid.encoding.get("dtype", float)).kind != "f":
        return numbers  # floats beside packed integers are already unpacked
    if numbers.dtype.kind == "i" and str(grid.encoding.get("_Unsigned")).lower() == "true":
        numbers = numbers.astype(f"u{numbers.itemsize}")
    return numbers.astype(float) * grid.encoding.get("scale_factor", 1) + grid.encoding.get("add_offset", 0)


def _valid_range(grid: xr.DataArray) -> tuple[float, float]:
    """CF calls values outside it missing, and xarray does not apply it."""
    both = _stored_numbers(grid, "valid_range")
    low = min([*both, *_stored_numbers(grid, "valid_min")], default=-math.inf)
    high = max([*both, *_stored_numbers(grid, "valid_max")], default=math.inf)
    is_packed = np.dtype(grid.encoding.get("dtype", float)).kind != "f"
    rounding = abs(grid.encoding.get("scale_factor", 0)) / 2 if is_packed else 0
    return float(low - rounding), float(high + rounding)


def _legend(grid: xr.DataArray) -> Legend | None:
    """Flags outside the valid range, such as for cloud in NDVI, only say why a value is missing."""
    flags, (low, high) = _stored_numbers(grid, "flag_values"), _valid_range(grid)
    if flags.size and ((flags < low) | (flags > high)).all():
        return None
    return flag_legend(grid.attrs)


def _read(
    grid: xr.DataArray, index: dict, plane: tuple[Hashable, Hashable], name: str, window: windows.Window
) -> np.ndarray:
    with _readable(name):
        part = grid.variable.isel(index | dict(zip(plane, window.toslices(), strict=True))).load()
        values = np.array(part.transpose(*plane), np.float32, order="C")
        low, high = _valid_range(grid)
    with np.errstate(over="ignore"):
        values[(values < np.float32(low)) | (values > np.float32(high))] = np.nan
    return values
