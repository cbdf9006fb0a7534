"""The raster formats that are read, and how a file of each is recognised. Nothing here loads GDAL."""

import contextlib
import gzip
import re
import sqlite3
import zlib
from pathlib import Path
from typing import NamedTuple

RUN_TITLE = "Herbivore Workbench run"  # what tells a saved run from any other NetCDF file
NETCDF3_START, HDF5_START = b"CDF", b"\x89HDF"
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
SURFER_STARTS = (b"DSAA", b"DSBB", b"DSRB")
ASCII_GRID_START = re.compile(rb"\W*(ncols|nrows|[xy]ll(corner|center)|cellsize)\s+[-\d]", re.IGNORECASE)


class Format(NamedTuple):
    """A kind of raster file.

    GDAL is only ever given the `drivers` that are named here, because others follow paths and URLs in a file.
    """

    name: str
    endings: tuple[str, ...]
    drivers: tuple[str, ...]
    companion: str | None = None  # the ending of a second file, without which it cannot be read


GEOTIFF = Format("a GeoTIFF", (".tif", ".tiff"), ("GTiff",))
ASCII_GRID = Format("an ESRI ASCII grid", (".asc",), ("AAIGrid",))
GZIPPED_GRID = Format("a gzipped ESRI ASCII grid", (".asc.gz",), ("AAIGrid",))
NETCDF = Format("NetCDF", (".nc", ".nc4", ".cdf"), ())
BINARY_GRID = Format("an ESRI or ENVI binary grid", (".bil", ".bip", ".bsq", ".flt"), ("ENVI", "EHdr"), ".hdr")
SURFER_GRID = Format("a Surfer grid", (), ("GSAG", "GSBG", "GS7BG"))
GEOPACKAGE = Format("a GeoPackage raster", (), ("GPKG",))
FORMATS = (
    GEOTIFF,
    ASCII_GRID,
    GZIPPED_GRID,
    NETCDF,
    BINARY_GRID,
    Format("an ERDAS Imagine or ENVI image", (".img",), ("HFA", "ENVI")),
    Format("an R grid", (".grd",), ("RRASTER",), ".gri"),
    Format("a SAGA grid", (".sdat",), ("SAGA",), ".sgrd"),
    Format("an Idrisi raster", (".rst",), ("RST",), ".rdc"),
    Format("an SRTM tile, which keeps a name such as N51W116.hgt", (".hgt", ".hgt.zip"), ("SRTMHGT",)),
    Format("an ArcInfo binary grid", (".adf",), ("AIG",)),
    Format("a USGS DEM", (".dem",), ("USGSDEM", "EHdr")),
    Format("JPEG 2000", (".jp2",), ("JP2OpenJPEG",)),
)
# Of a pair of files, a user may name either. GDAL opens the second.
MAIN_ENDINGS = {
    ".gri": (".grd",),
    ".sgrd": (".sdat",),
    ".rdc": (".rst",),
    ".hdr": (*BINARY_GRID.endings, ".img", ".dat", ""),
}
UNREAD_ENDINGS = (".vrt", ".hdf", ".grib", ".grb", ".grib2", ".grb2", ".ecw", ".sid")


def beside(path: Path, ending: str) -> Path | None:
    """Find the file that goes with another.

    Parameters
    ----------
    path : Path
        A file, such as ``dem.bil``.
    ending : str
        An ending in lower case, such as ``".hdr"``.

    Returns
    -------
    Path or None
        ``dem.hdr`` or ``dem.bil.hdr``, with its ending in either case, if there is one.
    """
    names = [start + end for start in (path.stem, path.name) for end in (ending, ending.upper())]
    others = [path.with_name(name) for name in names if name != path.name]
    return next((other for other in others if other.is_file()), None)


def main_file(path: Path) -> Path:
    """Find the file to open, for a raster that is kept as a header and its values.

    Parameters
    ----------
    path : Path
        Either of the two.

    Returns
    -------
    Path
        The one that GDAL opens, or `path` itself if it has no such partner.
    """
    partners = (beside(path, ending) for ending in MAIN_ENDINGS.get(path.suffix.lower(), ()))
    return next(filter(None, partners), path)


def format_of(path: Path) -> Format | None:
    """Tell a raster's format from how it begins, or else from its name.

    Parameters
    ----------
    path : Path
        An existing file.

    Returns
    -------
    Format or None
        None if it is no raster that is read here.
    """
    with path.open("rb") as file:
        start = file.read(100)
    if re.match(NETCDF3_START + rb"[\1\2\5]", start) or start.startswith(HDF5_START):
        return NETCDF
    ending = path.suffix.lower()
    if ending not in (".gz", *NETCDF.endings):  # a shared server does not check these as GeoTIFFs
        if start.startswith(TIFF_STARTS):
            return GEOTIFF
        if ASCII_GRID_START.match(start):
            return ASCII_GRID
    if ending == ".grd" and start.startswith(SURFER_STARTS):
        return SURFER_GRID
    for known in FORMATS:
        if path.name.lower().endswith(known.endings):
            return known
    if ending == ".gz":
        return GZIPPED_GRID if ASCII_GRID_START.match(_unzipped_start(path)) else None
    if ending == ".gpkg":
        return GEOPACKAGE if _holds_only_rasters(path) else None
    if ending in ("", ".dat", ".bin", ".raw", ".envi") and beside(path, ".hdr"):
        return BINARY_GRID
    return None


def is_raster(path: Path) -> bool:
    """Tell a raster from a saved run, a track file or anything else.

    Parameters
    ----------
    path : Path
        An existing file.

    Returns
    -------
    bool
        True also for a raster that is damaged, or in a format that is not read, so that its reader can say so.
    """
    if path.suffix.lower() in (*MAIN_ENDINGS, *UNREAD_ENDINGS):
        return True
    found = format_of(path)
    return not _may_be_a_run(path) if found is NETCDF else found is not None


def _may_be_a_run(path: Path) -> bool:
    """A file too damaged to tell is left to the reader of runs."""
    import h5py

    with path.open("rb") as file:
        if file.read(len(NETCDF3_START)) == NETCDF3_START:
            return False
    try:
        with h5py.File(path) as file:
            return RUN_TITLE in str(file.attrs.get("title"))
    except (OSError, KeyError, RuntimeError):
        return True


def _unzipped_start(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            return file.read(100)
    except (OSError, EOFError, zlib.error):
        return b""


def _holds_only_rasters(geopackage: Path) -> bool:
    try:
        with contextlib.closing(sqlite3.connect(f"{geopackage.as_uri()}?immutable=1", uri=True)) as database:
            kinds = {kind for (kind,) in database.execute("SELECT data_type FROM gpkg_contents LIMIT 1000")}
    except sqlite3.Error:
        return False
    return "features" not in kinds and bool(kinds & {"tiles", "2d-gridded-coverage"})
