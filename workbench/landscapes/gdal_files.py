"""Opening the rasters that GDAL reads, and mending what it overlooks."""

import contextlib
import functools
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import rasterio
import rasterio.shutil
from rasterio import windows
from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from workbench.landscapes import ascii_grid
from workbench.landscapes.bands import Band, Raster
from workbench.landscapes.formats import GZIPPED_GRID, Format, beside
from workbench.landscapes.legends import read_legends
from workbench.landscapes.value_units import declared_units, height_unit
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import pyproj

HEADER_ENDINGS = {"EHdr": ".hdr", "ENVI": ".hdr", "SAGA": ".sgrd", "RRASTER": ".grd"}
HEADER_FIELD = re.compile(r"^ *(\w[\w ]*?)[ \t]*=[ \t]*(.*?)\s*$|^ *(\w+)[ \t]+(\S+)\s*$", re.MULTILINE)


@contextlib.contextmanager
def open_with_gdal(path: Path, kind: Format) -> Iterator[Raster]:
    """Open a raster with only its own format's drivers.

    Parameters
    ----------
    path : Path
        An existing file.
    kind : Format
        What it is taken for.

    Yields
    ------
    Raster
    """
    if kind.companion and not beside(path, kind.companion):
        raise WorkbenchError(f"{path} cannot be read without {path.stem}{kind.companion}, which goes with it.")
    with contextlib.ExitStack() as stack:
        stack.enter_context(rasterio.Env(CPL_VSIL_GZIP_WRITE_PROPERTIES=False))
        plain = stack.enter_context(ascii_grid.unzipped(path)) if kind is GZIPPED_GRID else path
        with _readable(path, kind), warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            dataset = stack.enter_context(DatasetReader(str(plain), driver=list(kind.drivers)))
            raster = _as_raster(dataset, path, kind)
        yield raster


@contextlib.contextmanager
def _readable(path: Path, kind: Format) -> Iterator[None]:
    try:
        yield
    except (RasterioError, CRSError, UnicodeDecodeError, ElementTree.ParseError) as error:
        raise WorkbenchError(
            f"{path} cannot be read as {kind.name}. "
            "It is damaged or cut short, lacks a file that goes with it, or is not what its name says."
        ) from error


def _as_raster(dataset: DatasetReader, path: Path, kind: Format) -> Raster:
    if dataset.get_tag_item("OVERVIEW_FILE", "OVERVIEWS"):  # GDAL would open it with any driver
        raise WorkbenchError(f"{path} points to another file for its overviews. Export it again, without them.")
    if not dataset.count:
        raise WorkbenchError(f"{path} holds several rasters, or none. Export the one that you want as a GeoTIFF.")
    header = _fields(beside(path, HEADER_ENDINGS[dataset.driver]) or path) if dataset.driver in HEADER_ENDINGS else {}
    if dataset.driver == "AAIGrid":
        ascii_grid.check_text(Path(dataset.name), dataset.shape, str(path))
    elif dataset.driver in ("EHdr", "ENVI", "RRASTER"):
        _check_size(dataset, path, header)

    projection = path.with_name("prj.adf") if dataset.driver == "AIG" else beside(Path(dataset.name), ".prj")
    crs = pyproj.CRS(dataset.crs) if dataset.crs else None
    # In a header or a .prj, plain "units" are those of x and y.
    shared_tags = {"its tags": dataset.tags(), "its header": header | {"units": ""}}
    if projection and projection.is_file():
        crs = crs or _crs_in(projection)
        shared_tags["its .prj"] = {"zunits": _fields(projection).get("zunits", "")}
    listed = _listed_bands(dataset)
    bands = []
    for number, (band, legend) in enumerate(zip(listed, read_legends(dataset, listed, path), strict=True), 1):
        name, unit = band.findtext("Description"), band.findtext("UnitType")
        own_unit = {"unit": unit} if unit and unit != height_unit(crs) else {}  # GDAL copies it from a vertical CRS
        tags = {"its band": own_unit, "its band's tags": dataset.tags(number)} | shared_tags
        reader = functools.partial(_read, dataset, number, _scaling(dataset, number, header), path, kind)
        bands.append(Band(reader, name, units=declared_units(tags, name, crs), legend=legend))
    return Raster(path.name, dataset.driver, dataset.shape, dataset.transform, crs, bands)


def _listed_bands(dataset: DatasetReader) -> list[ElementTree.Element]:
    """As GDAL lists them in a VRT. rasterio gives no category names or tables, and no name that is not UTF-8."""
    with rasterio.MemoryFile(ext=".vrt") as memory:
        try:
            rasterio.shutil.copy(dataset, memory.name, driver="VRT")
        except Exception as error:  # GDAL's own errors have no public class
            raise RasterioError(str(error)) from error
        return ElementTree.fromstring(memory.read().decode(errors="replace")).findall("VRTRasterBand")


def _crs_in(projection: Path) -> pyproj.CRS | None:
    """GDAL looks for a .prj beside only some formats."""
    try:
        return pyproj.CRS(rasterio.CRS.from_wkt(projection.read_text(encoding="utf-8-sig", errors="replace")))
    except CRSError:
        return None


def _fields(header: Path) -> dict[str, str]:
    """The lines "name = value" or "name value" of a text file, with the names in lower case."""
    text = header.read_text(encoding="utf-8", errors="replace")
    found = HEADER_FIELD.findall(re.sub(r"\{[^{}]*\}", "", text))  # ENVI's lists run over several lines
    return {(name or word).lower(): value or after for name, value, word, after in found}


def _number(header: dict[str, str], name: str, default: float) -> float:
    try:
        return float(header.get(name, "").replace(",", ".") or default)
    except ValueError as error:
        raise RasterioError(f"{name} in the header is not a number") from error


def _check_size(dataset: DatasetReader, path: Path, header: dict[str, str]) -> None:
    """GDAL fills a short file with zeros, and shears a long one."""
    if _number(header, "file compression", 0):
        raise WorkbenchError(f"{path} is a compressed ENVI image. Save it uncompressed, or as a GeoTIFF.")
    values = beside(path, ".gri") or path if dataset.driver == "RRASTER" else path
    bits = _number(header, "nbits", 8 * np.dtype(dataset.dtypes[0]).itemsize)
    skipped = _number(header, "header offset", 0) + _number(header, "skipbytes", 0)
    expected, size = skipped + dataset.count * dataset.height * dataset.width * bits / 8, values.stat().st_size
    if not expected <= size < expected + dataset.height:  # a stray byte at the end is harmless
        raise WorkbenchError(
            f"{values} has {size:,} bytes, but its header describes {expected:,.0f}. "
            "It is cut short, or the header is another file's."
        )


def _scaling(dataset: DatasetReader, number: int, header: dict[str, str]) -> tuple[float, float]:
    """Scale and offset. GDAL ignores SAGA's."""
    if dataset.driver == "SAGA":
        return _number(header, "z_factor", 1), _number(header, "z_offset", 0)
    return dataset.scales[number - 1], dataset.offsets[number - 1]


def _read(
    dataset: DatasetReader, number: int, scaling: tuple[float, float], path: Path, kind: Format, window: windows.Window
) -> np.ndarray:
    with _readable(path, kind):
        values = dataset.read(number, window=window, out_dtype=np.float32)
        values[dataset.read_masks(number, window=window) == 0] = np.nan
    values *= scaling[0]
    values += scaling[1]
    return values
