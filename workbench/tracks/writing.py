"""Writing tracks and tables as CSV, GeoPackage or Parquet."""

import io
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from workbench.io.delimited import NEEDS_APOSTROPHE
from workbench.io.table import PLAIN_METRES
from workbench.tracks.saved import table_to_save
from workbench.tracks.track_data import TrackData
from workbench.utils.errors import WorkbenchError
from workbench.utils.files import PathLike, full_path, place_for, write_atomically
from workbench.utils.projections import crs_text

# Without it, GIS programs would take a plane's metres for degrees.
LOCAL_PLANE = 'LOCAL_CS["Local plane",UNIT["metre",1],AXIS["Easting",EAST],AXIS["Northing",NORTH]]'
FIRST_COLUMNS = ["id", "time", "x", "y"]


def _fixes(tracks: TrackData, reserved: tuple[str, ...], spelling: Callable[[str], str] = str) -> pd.DataFrame:
    """Give the table to write, with one type in each column, and names that are distinct and not `reserved`."""
    others, taken = {}, {*FIRST_COLUMNS, *reserved}
    for column, values in table_to_save(tracks).drop(columns=FIRST_COLUMNS).items():
        name = str(column)
        while spelling(name) in taken:
            name += "_in_file"
        taken.add(spelling(name))
        mixed = values.dtype == object and pd.api.types.infer_dtype(values) != "string"
        others[name] = values.astype("string") if mixed else values
    return pd.concat([tracks.fixes[FIRST_COLUMNS], pd.DataFrame(others, tracks.fixes.index)], axis="columns")


def _iso(times: pd.Series) -> pd.Series:
    utc = times.dt.tz_convert(None).to_numpy("M8[us]")
    whole_seconds = ((utc == utc.astype("M8[s]")) | np.isnat(utc)).all()
    text = utc.astype("M8[s]" if whole_seconds else "M8[us]").astype("S27").astype(str)
    return (pd.Series(text, times.index) + "Z").where(times.notna())


def as_csv(table: pd.DataFrame, encoding: str = "utf-8") -> bytes:
    """Write a table's columns as CSV, with ISO times, and with text that a spreadsheet will not take for a formula."""
    table = table.infer_objects()
    for position, (_, values) in enumerate(list(table.items())):
        if isinstance(values.dtype, pd.DatetimeTZDtype):
            table.isetitem(position, _iso(values))
        elif not pd.api.types.is_numeric_dtype(values):
            table.isetitem(position, values.astype("string").str.replace(f"^({NEEDS_APOSTROPHE})", r"'\1", regex=True))
    header = [re.sub(f"^({NEEDS_APOSTROPHE})", r"'\1", str(name)) for name in table]
    file = io.BytesIO()
    table.to_csv(file, index=False, header=header, lineterminator="\n", encoding=encoding)
    return file.getvalue()


def _csv(tracks: TrackData) -> bytes:
    fixes = _fixes(tracks, ("lon", "lat", "crs"))
    if tracks.crs:
        lon, lat = tracks.xy_in(4326)
        fixes.insert(4, "lon", np.round(lon, 8))
        fixes.insert(5, "lat", np.round(lat, 8))
    fixes["crs"] = crs_text(tracks.crs).removeprefix("+") if tracks.crs else PLAIN_METRES  # + starts a formula
    return as_csv(fixes)


def _points(tracks: TrackData, fixes: pd.DataFrame) -> Any:
    import geopandas

    points = geopandas.points_from_xy(*tracks.xy, crs=tracks.crs or LOCAL_PLANE)
    return geopandas.GeoDataFrame(fixes, geometry=points)


def as_geopackage(shapes: Any, layer: str, **options: Any) -> bytes:
    """Write a GeoDataFrame as one layer of a GeoPackage. The `options` are those of ``pyogrio.write_dataframe``."""
    import pyogrio

    if not shapes.crs:
        shapes = shapes.set_crs(LOCAL_PLANE)
    file = io.BytesIO()
    # Programs built on an older GDAL warn about later versions.
    pyogrio.write_dataframe(shapes, file, layer, "GPKG", dataset_options={"VERSION": "1.2"}, **options)
    return file.getvalue()


def _geopackage(tracks: TrackData) -> bytes:
    points = _points(tracks, _fixes(tracks, ("fid", "geom", "geometry"), str.lower))
    for name in points.select_dtypes("timedelta"):
        points[name] = points[name].dt.total_seconds()
    return as_geopackage(points, "fixes", geometry_type="Point")


def _parquet(tracks: TrackData) -> bytes:
    file = io.BytesIO()
    _points(tracks, _fixes(tracks, ("geometry",))).to_parquet(file, index=False)
    return file.getvalue()


FORMATS = {".csv": _csv, ".gpkg": _geopackage, ".parquet": _parquet}


def write_tracks(tracks: TrackData, path: PathLike, overwrite: bool = False) -> None:
    """Write tracks to a file, in the format that its ending names. `Tracks.save` describes the arguments."""
    target = full_path(path)
    if target.suffix.lower() not in FORMATS:
        raise WorkbenchError(f"Tracks are saved as .csv, .gpkg or .parquet, so the path cannot be {target.name!r}.")
    place = place_for(path, overwrite, inputs=tracks.reading.files)
    write_atomically(place, FORMATS[target.suffix.lower()](tracks))
