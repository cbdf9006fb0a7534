"""Points or polygons that a user drew in a GIS."""

import geopandas
import numpy as np
import pyogrio

from workbench.utils.errors import WorkbenchError
from workbench.utils.files import PathLike, existing_file


def read_places(file: PathLike, name: str) -> geopandas.GeoSeries:
    """`name` says what they are for."""
    path = existing_file(file)
    try:
        layers = [layer for layer, geometry in pyogrio.list_layers(path) if geometry]
        if len(layers) != 1:
            raise WorkbenchError(f"{name} must have one layer of places, and {path} has {len(layers)}.")
        places = geopandas.read_file(path, layer=layers[0]).geometry
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise WorkbenchError(f"{name} {path} is not a GeoPackage, shapefile or GeoJSON.") from error
    if places.crs and places.crs.is_geographic and np.abs(places.total_bounds).max() > 360:
        return places.set_crs(None, allow_override=True)  # a GeoJSON that names no CRS is taken for degrees
    return places
