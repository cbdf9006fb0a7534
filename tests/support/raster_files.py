"""Small rasters in each format, for the tests."""

import gzip

import numpy as np
import pyproj
import rasterio.shutil
import xarray as xr

from support.scenarios import small, write_raster
from workbench.landscapes import build

WEST, NORTH, CELL, CRS = 581_460, 5_740_540, 30, "EPSG:32611"
SLOPE = np.arange(100, 700, dtype="f4").reshape(20, 30)  # no two cells alike, so any turn or shift shows
SURFER_BLANK = 1.701410009187828e38
DRIVERS = {
    "a.img": "HFA",
    "envi.img": "ENVI",
    "a.bil": "EHdr",
    "a.flt": "EHdr",
    "A.BSQ": "ENVI",
    "a.dat": "ENVI",
    "envi": "ENVI",
    "a.asc.gz": "AAIGrid",
    "a.txt.gz": "AAIGrid",
    "a.txt": "AAIGrid",
    "a.grd": "RRASTER",
    "surfer.grd": "GS7BG",
    "a.sdat": "SAGA",
    "a.rst": "RST",
    "a.gpkg": "GPKG",
}


def maps_of(**landscape):
    return build(small({"release.square": 1} | {f"landscape.{name}": value for name, value in landscape.items()}))


def layer_of(layer, path, **landscape):
    """One layer, in cells that are the raster's own."""
    return maps_of(**{layer: path, "cell_size": CELL} | landscape)[layer]


def geotiff(path, values, unit=None, crs=CRS, **options):
    write_raster(path, values, cell=CELL, crs=crs, **options)
    if unit:
        with rasterio.open(path, "r+") as raster:
            raster.units = [unit]
    return path


def write_format(path, values, **options):
    """In the format that DRIVERS gives for its name."""
    source = geotiff(path.with_name("source.tif"), values, **options)
    plain = path.with_suffix("") if path.suffix == ".gz" else path
    if DRIVERS[path.name] == "GS7BG":  # GDAL 3.12 can copy only a square raster to this format
        blanked = np.where(values == options.get("nodata"), SURFER_BLANK, values.astype(float))
        write_raster(plain, blanked, cell=CELL, crs=None, driver="GS7BG", dtype="float64")
        path.with_suffix(".prj").write_text(pyproj.CRS(CRS).to_wkt("WKT1_ESRI"))
    else:
        rasterio.shutil.copy(source, plain, driver=DRIVERS[path.name])
    source.unlink()
    if plain != path:
        path.write_bytes(gzip.compress(plain.read_bytes()))
        plain.unlink()
    return path


def grid(values, **attributes):
    """A CF dataset of one variable, v, where `geotiff` would put it."""
    rows, columns = np.shape(values)
    x, y = WEST + CELL * (np.arange(columns) + 0.5), NORTH - CELL * (np.arange(rows) + 0.5)
    variables = {"v": (("y", "x"), values, attributes | {"grid_mapping": "crs"})}
    return xr.Dataset(variables | {"crs": ((), 0, {"crs_wkt": pyproj.CRS(CRS).to_wkt()})}, {"x": x, "y": y})


def write_netcdf(path, data, version=4, **encoding):
    data.to_netcdf(path, engine={3: "scipy", 4: "h5netcdf"}[version], encoding={"v": encoding} if encoding else None)
    return path
