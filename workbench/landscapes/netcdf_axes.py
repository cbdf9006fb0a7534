"""Where on Earth a NetCDF grid lies: its two axes, and its CRS."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import rasterio
import xarray as xr

from workbench.landscapes.value_units import Measure, parse_unit
from workbench.utils.crs_files import names_a_file
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import pyproj

# Matched against a coordinate's name, axis, standard name and unit.
DEGREES = {"x": r"lon|long|longitude|degrees?_?e(ast)?", "y": r"lat|latitude|degrees?_?n(orth)?"}
PLANE = {
    "x": r"x|easting|projection_x_coordinate|grid_longitude",
    "y": r"y|northing|projection_y_coordinate|grid_latitude",
}
# CF names the first. The others are written by GDAL, ArcGIS and R.
CRS_ATTRIBUTES = (
    "crs_wkt",
    "spatial_ref",
    "esri_pe_string",
    "proj4",
    "proj4string",
    "proj4_params",
    "crs",
    "epsg_code",
)
UNEVENNESS = 0.05  # of a cell, for coordinates that were rounded


def axis_of(data: xr.Dataset, axis: str, name: str) -> xr.DataArray:
    """Find the coordinate that runs along one axis of a grid.

    Parameters
    ----------
    data : xarray.Dataset
    axis : {"x", "y"}
    name : str
        What messages call the file.

    Returns
    -------
    xarray.DataArray
        Of one dimension.
    """
    lines = [data[key] for key, array in data.variables.items() if array.ndim == 1 and array.dtype.kind in "iuf"]
    found = [line for line in lines if _is(line, PLANE[axis]) or _is(line, DEGREES[axis])]
    found = [line for line in found if line.name in line.dims] or found
    if not found:
        raise WorkbenchError(
            f"{name} has no {axis} or {'longitude' if axis == 'x' else 'latitude'} axis, so it is not a raster on a "
            "regular grid. If it is a map, warp it to a GeoTIFF."
        )
    if len({line.dims for line in found}) > 1:
        raise WorkbenchError(
            f"{name} has several grids, along {' and '.join(str(line.name) for line in found)}. "
            "Save the variable that you want in a file of its own."
        )
    return found[0]


def centred_on_greenwich(data: xr.Dataset, x: xr.DataArray) -> xr.Dataset:
    """Turn a grid that circles the globe from 0° to 360°, so that a map across 0° is in one piece.

    Parameters
    ----------
    data : xarray.Dataset
    x : xarray.DataArray
        Its x axis, from `axis_of`.

    Returns
    -------
    xarray.Dataset
        From −180° to 180°, with no values read. Any other grid is returned as it is.
    """
    if not _is(x, DEGREES["x"]) or x.size < 2:
        return data
    longitudes = x.values
    span = np.ptp(longitudes) * x.size / (x.size - 1)
    if not np.isclose(span, 360, rtol=0, atol=UNEVENNESS * span / x.size) or not 180 < longitudes.max() <= 360:
        return data
    turned = (longitudes + 180) % 360 - 180
    return data.assign_coords({x.name: x.variable.copy(data=turned)}).isel({x.dims[0]: np.argsort(turned)})


def georeferencing(
    data: xr.Dataset, grid: xr.DataArray, x: xr.DataArray, y: xr.DataArray, name: str
) -> tuple[rasterio.Affine, pyproj.CRS | None]:
    """Work out where a variable's cells are.

    Parameters
    ----------
    data : xarray.Dataset
    grid : xarray.DataArray
        One of its variables.
    x, y : xarray.DataArray
        The centres of its cells, from `axis_of`.
    name : str
        What messages call the file.

    Returns
    -------
    transform : rasterio.Affine
        From column and row to x and y, in the CRS's unit.
    crs : pyproj.CRS or None
        WGS 84 for longitude and latitude, unless the file names another datum.
    """
    in_kilometres = parse_unit(str(x.attrs.get("units"))) == Measure(1000, length=1)
    crs = _declared_crs(data, grid, in_kilometres, name)
    # R calls the axes longitude and latitude even when they are metres.
    in_degrees = _is(x, DEGREES["x"]) and _is(y, DEGREES["y"]) and float(abs(y).max()) <= 90
    if in_degrees and not (crs and crs.is_geographic):
        crs = (crs and crs.geodetic_crs) or pyproj.CRS(4326)
    scale = 1.0
    if in_kilometres:
        scale = 1000 / (crs.axis_info[0].unit_conversion_factor if crs else 1)
    (left, width), (top, height) = _edge_and_step(x, in_degrees, name), _edge_and_step(y, False, name)
    return rasterio.Affine(width * scale, 0, left * scale, 0, height * scale, top * scale), crs


def _is(coordinate: xr.DataArray, pattern: str) -> bool:
    words = [coordinate.name, *(coordinate.attrs.get(key) for key in ("axis", "standard_name", "units"))]
    return any(re.fullmatch(pattern, str(word), re.IGNORECASE) for word in words)


def _edge_and_step(coordinate: xr.DataArray, is_longitude: bool, name: str) -> tuple[float, float]:
    centres = coordinate.values.astype(float)
    if len(centres) < 2:
        raise WorkbenchError(f"{name} has only one {coordinate.name}, so the size of its cells is not known.")
    if is_longitude:
        centres = np.unwrap(centres, period=360)
    even, step = np.linspace(centres[0], centres[-1], len(centres), retstep=True)
    precision = np.spacing(np.abs(coordinate.values).max())  # of float32, a few per cent of a 30 m cell
    if not step or not np.abs(centres - even).max() <= UNEVENNESS * abs(step) + precision:
        raise WorkbenchError(f"{name} has unevenly spaced values of {coordinate.name}. Warp it to a regular grid.")
    return float(centres[0] - step / 2), float(step)


def _declared_crs(data: xr.Dataset, grid: xr.DataArray, in_kilometres: bool, name: str) -> pyproj.CRS | None:
    mapping = str(grid.attrs.get("grid_mapping") or grid.encoding.get("grid_mapping")).partition(":")[0]
    holders = [data[key].attrs for key in (mapping, "spatial_ref", "crs") if key in data.variables]
    for attributes in [*holders, grid.attrs, data.attrs]:
        try:
            if crs := _crs_in(attributes, in_kilometres, name):
                return crs
        except (pyproj.exceptions.CRSError, KeyError) as error:
            raise WorkbenchError(f"{name} has a CRS that cannot be understood. Write it again, as WKT.") from error
    return None


def _crs_in(attributes: Mapping[str, Any], in_kilometres: bool, name: str) -> pyproj.CRS | None:
    texts = [str(attributes[key]).strip() for key in CRS_ATTRIBUTES if key in attributes]
    text = next((text for text in texts if text not in ("", "NA")), None)
    if text is None and "grid_mapping_name" not in attributes:
        return None
    for used in [text] if text else map(str, attributes.values()):
        if "{" in used or names_a_file(used.encode()):  # JSON could spell a path in any way
            raise WorkbenchError(f"{name} has a CRS that may point to another file. Write it again, as plain WKT.")
    if text:
        return pyproj.CRS(text)
    parameters = {key: value for key, value in attributes.items() if key not in CRS_ATTRIBUTES}
    for key in parameters.keys() & {"false_easting", "false_northing"}:  # CF gives these in the axes' unit
        parameters[key] = parameters[key] * (1000.0 if in_kilometres else 1.0)
    return pyproj.CRS(pyproj.CRS.from_cf(parameters))  # its own subclass cannot be made two-dimensional
