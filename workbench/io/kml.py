"""KML, as Google Earth and collar makers write it. GDAL is not used, because it can follow links."""

from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import pandas as pd

from workbench.io.columns import NoFixesError
from workbench.io.table import SEGMENT, WGS84, Table
from workbench.io.vectors import frame_of, from_frame, track_names
from workbench.utils.errors import WorkbenchError

MOST_LEVELS = 8  # of folders, in which to look for an animal's name
Placemarks = list[tuple[tuple[str, ...], Element]]  # each with the names of the folders around it


class _NoEntities(ElementTree.TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise WorkbenchError("It declares a DOCTYPE, which KML does not need and which is not read. Remove that line.")


def _text(element: Element, path: str) -> str | None:
    return element.findtext(path, "", {"": "*"}).strip() or None


def _placemarks(parent: Element, folders: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Element]]:
    for child in parent:
        tag = child.tag.rpartition("}")[2]
        if tag == "Placemark":
            yield folders, child
        elif tag in ("Document", "Folder"):
            yield from _placemarks(child, (*folders, _text(child, "name") or ""))


def _table(rows: pd.DataFrame, places: list[list[str]]) -> Table:
    table = from_frame(rows)
    numbers = pd.DataFrame(places).reindex(columns=[0, 1]).apply(pd.to_numeric, errors="coerce")
    table.points, table.crs = numbers.to_numpy(float).T, WGS84
    return table


def _tracks(placemarks: Placemarks) -> Table | None:
    """Read each gx:Track as a segment, of the animal that its placemark names."""
    rows, places, segment = [], [], 0
    for at, (_, placemark) in enumerate(placemarks):
        for track in placemark.iterfind(".//{*}Track"):
            times, coordinates = track.findall("{*}when"), track.findall("{*}coord")
            if len(times) != len(coordinates):
                raise WorkbenchError(f"A track has {len(times):,} times for {len(coordinates):,} positions.")
            rows += [(at, time.text, segment) for time in times]
            places += [(place.text or "").replace(",", " ").split()[:2] for place in coordinates]
            segment += 1
    if not rows:
        return None
    table = _table(pd.DataFrame(rows, columns=["track", "time", SEGMENT]), places)
    titles = [_text(placemark, "name") for _, placemark in placemarks]
    table.rows["track"] = track_names(titles, table.rows["track"], table.rows["time"])
    table.id_column = "track"
    if points := sum(placemark.find(".//{*}Point") is not None for _, placemark in placemarks):
        table.notes.append(f"Its tracks were read, and its separate points passed over: {points:,}.")
    return table


def _points(placemarks: Placemarks) -> Table:
    """Read each point as a fix. Its animal may be in its data, its name or its folder's name."""
    records, places, paths = [], [], []
    for folders, placemark in placemarks:
        if place := _text(placemark, ".//Point/coordinates"):
            record: dict[Any, str | None] = {"name": _text(placemark, "name")}
            for data in placemark.iterfind(".//{*}Data"):
                record[data.get("name")] = _text(data, "value")
            for data in placemark.iterfind(".//{*}SimpleData"):
                record[data.get("name")] = data.text
            if time := _text(placemark, "TimeStamp/when") or _text(placemark, "TimeSpan/begin"):
                record["timestamp"] = time
            records.append(record)
            places.append(place.split(",")[:2])
            paths.append(folders[:MOST_LEVELS])
    if not records:
        raise NoFixesError("It has no points and no tracks. Lines have no times, and links are not followed.")
    rows, levels = frame_of(records), pd.DataFrame(paths).fillna("")
    levels = levels.loc[:, levels.nunique() > 1]
    folder = pd.Series([" ".join(names).strip() for names in levels.to_numpy()])
    if 2 * len(set(zip(folder, rows["name"].fillna(""), strict=True))) > len(rows):
        rows = rows.rename(columns={"name": "point_label"})
    if folder.nunique() > 1:
        rows["folder_id"] = folder
    return _table(rows, places)


def read_kml(documents: list[bytes]) -> Table:
    """Read a KML file, or those in a KMZ."""
    placemarks: Placemarks = []
    for content in documents:
        root = ElementTree.fromstring(content, ElementTree.XMLParser(target=_NoEntities()))
        placemarks += _placemarks(root, ())
    return _tracks(placemarks) or _points(placemarks)
