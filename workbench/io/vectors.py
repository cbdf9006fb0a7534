"""Frames, and the formats whose rows are points: GPX, shapefile, GeoPackage, Parquet and GeoJSON."""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.io.columns import NoFixesError, unique_names
from workbench.io.coordinates import within_degrees
from workbench.io.delimited import choose_part
from workbench.io.table import SEGMENT, WGS84, Table
from workbench.utils.crs_files import require_plain_crs
from workbench.utils.errors import WorkbenchError

MAX_CELLS = 100_000_000
RowCheck = Callable[[int], None]  # refuses a number of rows before they are read


def from_frame(frame: pd.DataFrame) -> Table:
    """Take a DataFrame or a GeoDataFrame, without changing it."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None and "time" not in frame.columns:
        frame, levels = frame.rename_axis("time"), ["time"]
    frame = (frame.reset_index(levels) if levels else frame).reset_index(drop=True)
    table = Table(frame)
    geopandas = sys.modules.get("geopandas")  # if it was never imported, this is no GeoDataFrame
    if geopandas and isinstance(frame, geopandas.GeoDataFrame) and frame.active_geometry_name:
        import shapely

        shapes = frame.geometry.to_numpy().copy()
        single = shapely.get_type_id(shapes) == shapely.GeometryType.MULTIPOINT
        single &= shapely.get_num_geometries(shapes) == 1
        shapes[single] = shapely.get_geometry(shapes[single], 0)
        shapes[shapely.is_empty(shapes)] = None
        if len(others := shapes[shapely.get_type_id(shapes) > 0]):
            raise NoFixesError(f"It holds a {others[0].geom_type}, but each fix must be a point with its time.")
        points = np.array([shapely.get_x(shapes), shapely.get_y(shapes)])
        table = Table(pd.DataFrame(frame.drop(columns=frame.active_geometry_name)), points, frame.crs)
    table.rows = table.rows.set_axis(unique_names(table.rows.columns), axis="columns")
    for name, values in table.rows.items():
        if values.dtype == object and pd.api.types.infer_dtype(values) == "bytes":  # which are not text
            table.rows[name] = values.map(bytes.hex, na_action="ignore")
    return table


def frame_of(records: list[dict]) -> pd.DataFrame:
    """Give a row for each point's properties. A small file could name a new column in every row."""
    if len(records) * len({name for record in records for name in record}) > MAX_CELLS:
        raise WorkbenchError(f"Its points and their properties are past the limit of {MAX_CELLS:,} values.")
    return pd.DataFrame(records, index=range(len(records)))


def track_names(titles: list[str | None], track: pd.Series, times: pd.Series) -> pd.Series:
    """Name each point's animal by its track's title. Tracks that overlap in time cannot be one animal's."""
    spans = pd.to_datetime(times, utc=True, format="ISO8601", errors="coerce").groupby(track).agg(["min", "max"])
    names: dict[int, str] = {}
    last_seen: dict[str, pd.Timestamp] = {}
    for at, start, end in spans.sort_values("min").itertuples():
        name = titles[at] or f"track {at + 1}"
        if name in last_seen and start < last_seen[name]:
            name = f"{name} (track {at + 1})"
        names[at], last_seen[name] = name, end
    return track.map(names)


def read_gpx(path: Path, layer: str | None) -> Table:
    """Read the tracks of a GPX file, or else its waypoints or routes."""
    import pyogrio

    layers = ["track_points", "waypoints", "route_points"]
    for name in [choose_part([], layers, layer, "layer")] if layer else layers:
        if len(frame := pyogrio.read_dataframe(path, layer=name)):
            break
    table = from_frame(frame.rename(columns={"name": "point_label"}))
    rows = table.rows
    if name == "track_points" and len(rows):
        titles = pyogrio.read_dataframe(path, layer="tracks", read_geometry=False)["name"].fillna("").tolist()
        rows[SEGMENT] = rows.groupby(["track_fid", SEGMENT]).ngroup()  # GDAL counts afresh in each track
        rows.insert(0, "track", track_names(titles, rows.pop("track_fid"), rows["time"]))
        table.id_column = "track"
    table.rows = rows[table.filled(rows)] if len(rows) else rows
    return table


def read_layer(source: Path | bytes, layer: str | None, check_rows: RowCheck) -> Table:
    """Read the points of a GeoPackage or a shapefile."""
    import pyogrio

    kinds = dict(pyogrio.list_layers(source))
    points = [name for name, kind in kinds.items() if "Point" in (kind or "")]
    layer = choose_part(points, list(kinds), layer, "layer")
    check_rows(pyogrio.read_info(source, layer=layer)["features"])
    return from_frame(pyogrio.read_dataframe(source, layer=layer))


def read_parquet(path: Path, check_rows: RowCheck) -> Table:
    """Read Parquet or GeoParquet."""
    from pyarrow import parquet

    about = parquet.read_metadata(path)
    check_rows(about.num_rows)
    if not (geo := json.loads((about.metadata or {}).get(b"geo", "{}"))):
        return from_frame(pd.read_parquet(path))
    import geopandas

    require_plain_crs(str(geo))
    return from_frame(geopandas.read_parquet(path))


def read_geojson(content: bytes) -> Table:
    """Read the points of a FeatureCollection. GDAL is not used, because it would fetch a linked CRS."""
    document = json.loads(content)
    if not isinstance(document, dict) or not isinstance(document.get("features"), list):
        raise NoFixesError("It is not a GeoJSON FeatureCollection.")
    properties, places, shapes = [], [], 0
    for feature in document["features"]:
        geometry = feature.get("geometry") or {"type": "Point"}
        place = geometry.get("coordinates") or [None, None]
        if geometry["type"] == "MultiPoint" and len(place) == 1:
            place = place[0]
        elif re.search("Multi|Line|Polygon|Collection", str(geometry["type"])):
            shapes += 1
            continue
        properties.append(feature.get("properties") or {})
        places.append((place[0], place[1]))
    if shapes and not places:
        raise NoFixesError("It holds lines or areas, but each fix must be a point with its time.")
    table = from_frame(frame_of(properties))
    table.points = np.array(places, float).reshape(-1, 2).T
    if shapes:
        table.notes.append(f"Features that are not points were passed over: {shapes:,}.")
    if crs := document.get("crs"):
        if crs["type"] != "name":
            raise WorkbenchError("Its CRS is a link, which is not followed. Export it again, with an EPSG code.")
        table.crs = str(crs["properties"]["name"])
    elif 2 * within_degrees(table.points).sum() >= np.isfinite(table.points[0]).sum():
        table.crs = WGS84  # as the standard says, though programs also write metres and leave out the CRS
    return table
