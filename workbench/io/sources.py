"""Each kind of file or frame, as a Table."""

import csv
import gzip
import json
import sys
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import WorkbenchError
from workbench.io.columns import Chosen, is_header, listed, no_position, require_chosen
from workbench.io.delimited import read_delimited
from workbench.io.table import (
    HEAD_ROWS,
    MAX_BYTES,
    MAX_ROWS,
    Table,
    check_size,
    unique_names,
    unit_rows,
    units_of,
)

MAX_XLSX_BYTES = 50_000_000  # about a full sheet, which takes minutes
# What the libraries raise for a file that is damaged, or is not what its name says.
UNREADABLE = (
    *(OSError, EOFError, ValueError, KeyError, RuntimeError, SyntaxError),
    *(zipfile.BadZipFile, zlib.error, csv.Error, pd.errors.ParserWarning),
)


def from_frame(frame: pd.DataFrame) -> Table:
    check_size(len(frame), MAX_ROWS, "rows")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None and "time" not in frame.columns:
        frame, levels = frame.rename_axis("time"), ["time"]
    frame = (frame.reset_index(levels) if levels else frame).reset_index(drop=True)
    table = Table(frame)
    geopandas = sys.modules.get("geopandas")  # if it was never imported, this is no GeoDataFrame
    if geopandas and isinstance(frame, geopandas.GeoDataFrame) and frame.active_geometry_name:
        import shapely

        shapes = frame.geometry.to_numpy().copy()
        single = (shapely.get_type_id(shapes) == shapely.GeometryType.MULTIPOINT) & (
            shapely.get_num_geometries(shapes) == 1
        )
        shapes[single] = shapely.get_geometry(shapes[single], 0)
        shapes[shapely.is_empty(shapes)] = None
        if len(others := shapes[shapely.get_type_id(shapes) > 0]):
            raise WorkbenchError(f"It holds a {others[0].geom_type}, but each fix must be a point with its time.")
        points = np.array([shapely.get_x(shapes), shapely.get_y(shapes)])
        table = Table(pd.DataFrame(frame.drop(columns=frame.active_geometry_name)), points, frame.crs)
    table.rows = table.rows.set_axis(unique_names(table.rows.columns), axis="columns")
    return table


def _only(usable: list[str], every: list[str], wanted: str | None, argument: str) -> str:
    """The sheet or layer to read."""
    if wanted is not None and wanted not in every:
        raise WorkbenchError(f"It has no {argument} {wanted!r}, only {listed(every)}.")
    if wanted is None and len(usable) > 1:
        raise WorkbenchError(f"The {argument}s {listed(usable)} all hold positions. Choose one with {argument}=.")
    return wanted or (usable or every)[0]


def _workbook(path: Path, chosen: Chosen, sheet: str | None) -> Table:
    check_size(path.stat().st_size, MAX_XLSX_BYTES, "bytes for a workbook")
    with zipfile.ZipFile(path) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes, unpacked")
    with warnings.catch_warnings(action="ignore", category=UserWarning), pd.ExcelFile(path, engine="openpyxl") as book:
        tops = pd.read_excel(book, None, header=None, nrows=HEAD_ROWS, dtype=object, na_filter=False)
        heads = {name: top.to_numpy().tolist() for name, top in tops.items()}
        headers = {name: [at for at, row in enumerate(rows) if is_header(row, chosen)] for name, rows in heads.items()}
        sheet = _only([name for name in heads if headers[name]], list(heads), sheet, "sheet")
        if not headers[sheet]:
            names = unique_names(max(heads[sheet], key=lambda row: len(row) - row.count(""), default=[]))
            require_chosen(names, chosen)
            raise no_position(names)
        at = headers[sheet][0]
        names, units = unique_names(heads[sheet][at]), unit_rows(heads[sheet][at + 1 : at + 4])
        rows = pd.read_excel(book, sheet, header=None, skiprows=at + 1 + len(units), dtype=object)
    rows = rows.reindex(columns=range(len(names))).set_axis(names, axis="columns").infer_objects()
    return Table(rows, units=units_of(names, units), notes=[f"The sheet {sheet!r} was read."] * (len(heads) > 1))


def _gpx(path: Path, layer: str | None) -> Table:
    """Each track is one animal."""
    import pyogrio

    layers = ["track_points", "waypoints", "route_points"]
    for name in [_only([], layers, layer, "layer")] if layer else layers:
        if len(frame := pyogrio.read_dataframe(path, layer=name)):
            break
    if name == "track_points":
        titles = pyogrio.read_dataframe(path, layer="tracks", read_geometry=False)["name"]
        titles = {at: title if pd.notna(title) and title else f"track {at + 1}" for at, title in titles.items()}
        frame.insert(0, "track", frame.pop("track_fid").map(titles))
    table = from_frame(frame.rename(columns={"name": "point_label"}))
    table.rows = table.rows[table.filled(table.rows)] if len(frame) else table.rows
    return table


def _layer(path: Path, layer: str | None) -> Table:
    import pyogrio

    kinds = dict(pyogrio.list_layers(path))
    points = [name for name, kind in kinds.items() if "Point" in (kind or "")]
    layer = _only(points, list(kinds), layer, "layer")
    check_size(pyogrio.read_info(path, layer=layer)["features"], MAX_ROWS, "rows")
    return from_frame(pyogrio.read_dataframe(path, layer=layer))


def _parquet(path: Path) -> Table:
    from pyarrow import parquet

    about = parquet.read_metadata(path)
    check_size(about.num_rows, MAX_ROWS, "rows")
    if not json.loads((about.metadata or {}).get(b"geo", "{}")):
        return from_frame(pd.read_parquet(path))
    import geopandas

    return from_frame(geopandas.read_parquet(path))


def _text(path: Path, chosen: Chosen) -> Table:
    if path.suffix.lower() != ".gz":
        return read_delimited(path.read_bytes(), chosen)
    content = bytearray()
    with gzip.open(path) as file:
        while chunk := file.read(1 << 24):
            content += chunk
            check_size(len(content), MAX_BYTES, "bytes, unpacked")
    if not content:
        raise WorkbenchError("It is empty.")
    whole = bytes(content)
    del content
    return read_delimited(whole, chosen)


def from_file(path: Path, chosen: Chosen, sheet: Any, layer: Any) -> Table:
    try:
        if not (size := path.stat().st_size):
            raise WorkbenchError("It is empty.")
        check_size(size, MAX_BYTES, "bytes")
        match path.suffix.lower():
            case ".xlsx" | ".xlsm":
                return _workbook(path, chosen, sheet)
            case ".gpx":
                return _gpx(path, layer)
            case ".shp" | ".gpkg":
                return _layer(path, layer)
            case ".parquet" | ".geoparquet" | ".pq":
                return _parquet(path)
            case ".toml":
                raise WorkbenchError("It is a scenario, which has no tracks until it is evolved.")
            case ".xls" | ".ods" | ".zip" | ".kml" | ".kmz" | ".dbf" | ".shx" | ".rds" | ".rda" | ".tif" | ".nc":
                raise WorkbenchError("Tracks are read from CSV, xlsx, GPX, shapefile (.shp), GeoPackage or Parquet.")
        return _text(path, chosen)
    except WorkbenchError:
        raise
    except UNREADABLE as error:
        cause = " ".join(str(error).replace(str(path), path.name).split(";")[0].split())
        raise WorkbenchError(f"It is damaged, or is not what its name says: {cause}") from error
