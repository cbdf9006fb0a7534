"""Densities as GeoTIFF, and polygons as GeoPackage."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

import numpy as np
import xarray as xr

from workbench.landscapes.grid import Grid
from workbench.tracks.writing import LOCAL_PLANE, as_geopackage
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import PathLike, full_path, place_for, write_atomically


def _geotiff(values: xr.DataArray) -> bytes:
    import rasterio  # GDAL is slow to import

    from workbench.landscapes.rasters import affine

    grid = Grid.of(values.to_dataset().assign_attrs(values.attrs))
    profile = {"width": grid.columns, "height": grid.rows, "crs": grid.crs or LOCAL_PLANE, "transform": affine(grid)}
    with rasterio.MemoryFile() as memory:
        with memory.open(driver="GTiff", count=1, dtype="float32", compress="deflate", tiled=True, **profile) as file:
            file.write(values.to_numpy().astype(np.float32), 1)
            file.descriptions, file.units = [values.attrs["long_name"]], [values.attrs["units"]]
        return memory.read()


def _geopackage(polygons: Any) -> bytes:
    cores_on_top = polygons.sort_values("level", ascending=False, kind="stable")
    return as_geopackage(cores_on_top, "ranges", promote_to_multi=True)


def _escaped(text: str) -> str:
    """Make text safe in a file's name. Letters of any alphabet stay as they are."""
    return re.sub(r"[^\w .-]", lambda match: quote(match[0], safe=""), text)


def write_densities(path: PathLike, densities: Mapping[str, Any], contours: Callable[[], Any], overwrite: bool) -> None:
    """Write a GeoTIFF for each density, or one GeoPackage of `contours`. Nothing is written if a name is taken.

    The key of each density is the text that is added to its GeoTIFF's name.
    """
    target = full_path(path)
    if target.suffix.lower() not in (".tif", ".tiff", ".gpkg"):
        raise WorkbenchError(f"Densities are saved as .tif or .gpkg, so the path cannot end in {target.name!r}.")
    rasters = target.suffix.lower() != ".gpkg"
    files = [target.with_stem(target.stem + _escaped(ending)) for ending in densities] if rasters else [target]
    if len({file.name.lower() for file in files}) < len(files):
        raise WorkbenchError("Two ids differ only in case, which some disks ignore. Save them one at a time.")
    long = [file.name for file in files if len(file.name.encode()) > 255]
    if long:
        raise WorkbenchError(f"{long[0][:40]}… is too long for a file's name. Save that density under a shorter one.")
    inputs = {file for density in densities.values() for file in density.files}
    files = [place_for(file, overwrite, inputs=inputs) for file in files]
    for file, density in zip(files, densities.values(), strict=False):
        write_atomically(file, _geotiff(density.grid) if rasters else _geopackage(contours()))
