"""Opening a user's raster, in any format that is read, and saying what it holds."""

import contextlib
import math
from typing import Any

import numpy as np
import rasterio

from workbench.landscapes import formats
from workbench.landscapes.bands import MAX_PIXELS, Band, Raster
from workbench.landscapes.classes import apparent_classes, declared_classes
from workbench.landscapes.gdal_files import open_with_gdal
from workbench.landscapes.grid import Grid
from workbench.landscapes.layers import QUANTITIES, conversion, disagreements
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import PathLike, existing_file
from workbench.utils.projections import crs_name

MOST_CLASSES_LISTED = 256


def affine(grid: Grid) -> rasterio.Affine:
    """Give a grid's transform from column and row to x and y, as rasterio takes it."""
    return rasterio.Affine(grid.cell_size, 0, grid.west, 0, -grid.cell_size, grid.north)


def open_raster(path: PathLike) -> contextlib.AbstractContextManager[Raster]:
    """Open a raster for use in a ``with`` block, without reading its values.

    Parameters
    ----------
    path : str or path
        A file in one of `formats.FORMATS`. Of a header and its values, either will do.

    Returns
    -------
    context manager of Raster
    """
    file = formats.main_file(existing_file(path))
    if file.suffix.lower() in formats.MAIN_ENDINGS:
        raise WorkbenchError(f"{file} is one half of a raster, and the other is not beside it.")
    kind = formats.format_of(file)
    if kind is None:
        endings = ", ".join(known.endings[0] for known in formats.FORMATS)
        raise WorkbenchError(
            f"{file} is not a raster in a format that is read ({endings}). If it is a raster, export it as a GeoTIFF."
        )
    if kind is formats.NETCDF:
        from workbench.landscapes.netcdf import open_netcdf  # HDF5 is slow to import

        return open_netcdf(file)
    return open_with_gdal(file, kind)


def describe_raster(path: PathLike) -> dict[str, Any]:
    """Say what a raster holds, before any alignment.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    dict
        Its format and grid, then its bands' names, dates, units, conversions, classes and ranges, then notes. What is
        said of a band is a list if there are several. `min` and `max` are in the file's own unit.
    """
    with open_raster(path) as raster:
        crs, step = raster.crs, raster.transform
        facts: dict[str, Any] = {
            "kind": "raster",
            "format": raster.format,
            "shape": list(raster.shape),
            "bands": len(raster.bands),
            "crs": crs and crs_name(crs),
            "cell_size": [math.hypot(step.a, step.d), math.hypot(step.b, step.e)],
            "cell_unit": crs and crs.axis_info[0].unit_name.lower(),
            "bounds_wsen": list(raster.bounds),
        }
        notes = [note for band in raster.bands for note in disagreements(band, raster.name)]
        bands = [_declared_facts(band) for band in raster.bands]
        if math.prod(raster.shape) > MAX_PIXELS:
            notes.append(f"Its values were not read, as it has more than {MAX_PIXELS:,} pixels.")
        else:
            for band, about in zip(raster.bands, bands, strict=True):
                about |= _value_facts(band, raster.read(band), notes)

    for key in bands[0]:
        by_band = [band[key] for band in bands]
        if key in ("unit", "min", "max") or any(value is not None for value in by_band):
            facts[key] = by_band[0] if len(by_band) == 1 else by_band
    return facts | {"notes": list(dict.fromkeys(notes))}


def _declared_facts(band: Band) -> dict[str, Any]:
    return {
        "name": band.name,
        "date": band.date,
        "level": band.level,
        "unit": band.unit and band.unit.text,
        "conversion": _conversion_in_words(band),
    }


def _conversion_in_words(band: Band) -> str | None:
    for layer, quantity in QUANTITIES.items():
        factor = conversion(band, layer)
        if factor not in (None, 1):
            return f"× {factor:.7g} to {quantity.unit or 'a share'} as {layer}"
    return None


def _value_facts(band: Band, values: np.ndarray, notes: list[str]) -> dict[str, Any]:
    """Adds to the notes what would keep the band from being used as it is."""
    known = values[np.isfinite(values)]
    facts: dict[str, Any] = {
        "min": float(known.min()) if known.size else None,
        "max": float(known.max()) if known.size else None,
        "nodata_cells": values.size - known.size,
        "classes": None,
        "class_names": None,
    }
    if evidence := declared_classes(band, values) or apparent_classes(band, values):
        notes.append(f"It holds classes ({evidence}), whose codes are not amounts of forage, elevation or risk.")
        facts["classes"] = [int(code) for code in np.unique(known)[:MOST_CLASSES_LISTED]]
        if band.legend and band.legend.names:
            facts["class_names"] = [band.legend.names.get(code) for code in facts["classes"]]
    elif not band.unit:
        notes.append("Values with no declared unit are taken to be g/m² as forage, and metres as elevation.")
    elif not band.unit.measure:
        notes.append(f"The unit {band.unit.text!r} is not one that can be converted to g/m² or metres.")
    return facts
