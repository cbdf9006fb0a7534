"""Files from a browser. They are kept in the visitor's own folder, and may not point to any other file."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn

from workbench import io
from workbench.landscapes.checksums import RASTER_SIDECARS
from workbench.scenario import FILES, Scenario
from workbench.utils.crs_files import names_a_file
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import file_name, write_atomically

# Only formats in which every way of naming another file is known, and refused. A .gz is read as an ASCII grid.
RASTERS = (
    ".tif",
    ".tiff",
    ".asc",
    ".gz",
    ".nc",
    ".nc4",
    ".img",
    ".bil",
    ".bip",
    ".bsq",
    ".flt",
    ".grd",
    ".sdat",
    ".rst",
    ".hgt",
)
PLACES = (".gpkg", ".shp")
TEXTS = (".csv", ".tsv", ".txt", ".dat", ".gz")
COLLARS = io.SUFFIXES
HEADERS = (".prj", ".hdr", ".grd", ".sgrd", ".rdc", ".ref")
FILES_KEPT = 10  # times the limit of one upload, in all
# How a GeoTIFF names its overviews, and how an ERDAS image names its overviews, its parent or a file of its values.
POINTER = re.compile(rb"OVERVIEW_FILE|(?:RRDNamesList|DependentFile|ExternalRaster(?:DMS)?)\0", re.IGNORECASE)
SPOT_NAMES = ("imspatio", "haspatio")  # for a binary grid of either name, GDAL searches every folder above it
# How each begins. GDAL would read GeoJSON under any of these names, and GeoJSON can link to its CRS.
OPENINGS = {
    ".gpkg": rb"SQLite format 3\0",
    ".shp": rb"\0\0'\n",
    ".dbf": rb"[\x02-\x05\x30-\x32\x83\x8b\xf5]",
    ".gpx": rb"(\xef\xbb\xbf)?\s*<",
}
# A file that has arrived is shown by the view, which can also say if it was of any use.
DROPPER = """
.bk-input.filepond--root {font-size: 12px; padding: 0; min-height: 0; flex: none; border: 1px dashed #9aa5b1}
.filepond--item[data-filepond-item-state="processing-complete"] {display: none}
"""
VECTOR_DRIVERS = {"GPKG", "ESRI Shapefile", "GPX", "GeoJSON", "MEM", "Memory"}


def confine_gdal() -> None:
    """GDAL picks a reader by a file's contents, and some readers follow paths and URLs. This process drops them."""
    import pyogrio

    others = set(pyogrio.list_drivers()) - VECTOR_DRIVERS
    pyogrio.set_gdal_config_options({"OGR_SKIP": ",".join(others)})
    pyogrio.core._register_drivers()


def plain_crs(text: str | None, name: str) -> None:
    """A longer form of CRS can name a file to read."""
    if text and not re.fullmatch(r"[\w :]+", text):
        raise WorkbenchError(f"On this page, give {name} as a code, such as EPSG:26911.")


def kinds_for(parameter: str) -> tuple[str, ...]:
    """Give the endings that an upload may have, to be a scenario's file of this name."""
    return PLACES if parameter == "release.file" else RASTERS


def require_confined(scenario: Scenario, served: Scenario) -> None:
    """Refuse a visitor's scenario whose maps could not safely be built.

    A CRS may not name a file. An upload that was let in as something else was not checked as a map.

    Parameters
    ----------
    scenario : Scenario
    served : Scenario
        The teacher's, whose files and CRSs are trusted.
    """
    trusted = [served.to_dict()[name] for name in FILES]
    for name, value in scenario.changes_from(served).items():
        if name.endswith(".crs"):
            plain_crs(value, name)
        if name in FILES and value and value not in trusted and Path(value).suffix.lower() not in kinds_for(name):
            what = "a raster" if kinds_for(name) == RASTERS else "the release sites"
            endings = ", ".join(kinds_for(name))
            raise WorkbenchError(f"{file_name(value)} cannot be {what} here. Its name should end in {endings}.")


def _points_elsewhere(suffix: str, content: bytes) -> bool:
    if suffix in (*TEXTS, ".nc", ".nc4", ".toml"):  # GDAL never sees these, or sees only a grid of numbers
        return False
    if suffix in HEADERS:
        lines = [line.partition(b"\0")[0].strip() for line in content.splitlines()]
        if names_a_file(b"".join(lines)):  # as GDAL joins them
            return True
        if any(re.match(rb"(?i)ref\. *system.*[/\\]", line) for line in lines):  # Idrisi's CRS is the name of a file
            return True
    return bool(POINTER.search(content)) or names_a_file(content)


def checked_name(name: str, content: bytes, kinds: tuple[str, ...], limit: int) -> str:
    """Check an upload, and give the name under which it may be kept.

    Parameters
    ----------
    name : str
        The name that the browser gave.
    content : bytes
    kinds : tuple of str
        The endings that are wanted. The sidecars of rasters or shapefiles are taken along with them.
    limit : int
        The largest upload, in MB.

    Returns
    -------
    str
    """
    path = Path(file_name(name))
    suffix = path.suffix.lower()
    sidecars = (*RASTER_SIDECARS, ".dbf", ".cpg") if kinds == RASTERS else io.SHAPEFILE_PARTS if ".shp" in kinds else ()
    if suffix not in (*kinds, *sidecars):
        raise WorkbenchError(f"{path.name} cannot be used here. Its name should end in {', '.join(kinds)}.")
    if len(content) > limit * 1e6:
        raise WorkbenchError(f"{path.name} is larger than the limit of {limit:,} MB.")
    if not re.match(OPENINGS.get(suffix, b""), content):
        raise WorkbenchError(f"{path.name} is damaged, or is not what its name says.")
    if path.stem.lower() in SPOT_NAMES:
        raise WorkbenchError(f"{path.name} cannot be used under that name. Rename it.")
    if _points_elsewhere(suffix, content):
        raise WorkbenchError(
            f"{path.name} points to another file. Export it again, with a plain EPSG code and no separate pyramids."
        )
    return path.name


def require_room(folder: Path, size: int, limit: int) -> None:
    """Refuse so many more bytes, if a visitor's folder has no room for them. `limit` is the largest upload, in MB."""
    if sum(each.stat().st_size for each in folder.rglob("*") if each.is_file()) + size > FILES_KEPT * limit * 1e6:
        raise WorkbenchError(
            f"Your uploads together would pass the limit of {FILES_KEPT * limit:,} MB. "
            "Remove a collar file, or delete the runs that use a map."
        )


def keep(folder: Path, name: str, content: bytes, kinds: tuple[str, ...], limit: int) -> Path:
    """Check an upload, and write it into a visitor's folder in place of any of its name.

    Parameters
    ----------
    folder : Path
    name, content, kinds, limit
        As for `checked_name`.

    Returns
    -------
    Path
        Where it was written.
    """
    path = folder / checked_name(name, content, kinds, limit)
    require_room(folder, len(content) - (path.stat().st_size if path.exists() else 0), limit)
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)
    return path


def dropper(label: str, limit: int, received: Callable[[str, bytes], None]) -> pn.Column:
    """Takes several files at once, so that a .prj can come with its raster."""
    widget = pn.widgets.FileDropper(
        multiple=True,
        previews=[],
        layout="compact",
        max_file_size=f"{limit}MB",
        chunk_size=2_000_000,
        sizing_mode="stretch_width",
        margin=(2, 10, 4, 10),
        stylesheets=[DROPPER],
    )

    def take(_: Any) -> None:
        while widget.value:  # emptied, or every upload would stay in memory
            name, content = widget.value.popitem()
            received(name, content.encode() if isinstance(content, str) else content)

    widget.param.watch(take, "value")
    return pn.Column(
        pn.pane.HTML(label, margin=(4, 10, 0, 10)), widget, sizing_mode="stretch_width", css_classes=["dropper"]
    )
