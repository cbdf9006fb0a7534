"""What a set of tracks holds, as plain values."""

from typing import Any

import numpy as np
import pandas as pd

from workbench.tracks.track_data import TrackData
from workbench.utils import display
from workbench.utils.projections import crs_name, crs_text
from workbench.utils.units import in_words


def _iso(time: pd.Timestamp) -> str | None:
    return None if pd.isna(time) else time.isoformat().replace("+00:00", "Z")


def _bounds(xy: np.ndarray) -> list[float] | None:
    """Give the west, south, east and north edges of some positions."""
    xy = xy[:, np.isfinite(xy).all(axis=0)]
    return [*xy.min(axis=1).tolist(), *xy.max(axis=1).tolist()] if xy.size else None


def _bounds_lon_lat(lon_lat: np.ndarray) -> list[float] | None:
    """Across the antimeridian west is greater than east, as in GeoJSON."""
    bounds = _bounds(lon_lat)
    if bounds and bounds[2] - bounds[0] > 180:
        lon = np.sort(lon_lat[0, np.isfinite(lon_lat).all(axis=0)])
        gap = np.diff(lon).argmax()
        if lon[gap + 1] - lon[gap] > 360 - (lon[-1] - lon[0]):
            bounds[0], bounds[2] = float(lon[gap + 1]), float(lon[gap])
    return bounds


def _crs(tracks: TrackData) -> str | None:
    if tracks.crs is None:
        return None
    return crs_text(tracks.crs) if tracks.crs.name == "unknown" else crs_name(tracks.crs)


def _by_animal(counts: pd.Series) -> dict[str, int]:
    return {str(animal): int(count) for animal, count in counts.items()}


def _listed(values: dict[str, Any]) -> str:
    return "; ".join(f"{name}: {value}" for name, value in values.items())


def _extent(bounds: list[float] | None, decimals: int) -> str | None:
    if not bounds:
        return None
    west, south, east, north = (f"{edge:,.{decimals}f}" for edge in bounds)
    return f"{west} to {east} east, {south} to {north} north"


class Summary(dict[str, Any]):
    """A dict of plain values, which a notebook shows as sentences and a table of the animals."""

    def _repr_html_(self) -> str:
        animals = pd.DataFrame({"fixes": self["fixes_per_animal"]}).rename_axis("id")
        if self["suspect"]:
            animals["suspect fixes"] = [self["suspect"].get(animal, 0) for animal in animals.index]
        if self["stationary_since"]:
            animals["stationary since"] = [self["stationary_since"].get(animal, "") for animal in animals.index]
        interval = self["median_interval_s"]
        facts = {
            "Times": self["first_time"] and f"{self['first_time']} to {self['last_time']}",
            "Median interval": interval and in_words(interval),
            "CRS": self["crs"],
            "Extent in metres": _extent(self["bounds"], 0),
            "Extent in degrees": _extent(self["bounds_lon_lat"], 4),
            "Columns used": _listed(self["columns"]),
            "Rows left out": _listed(self["dropped"]) or "none",
        }
        lines = [f"{name}: {value}" for name, value in facts.items() if value]
        counts = f"{self['animals']:,} animals, {self['fixes']:,} fixes"
        heading = f"{self['source']}: {counts}" if self["source"] else counts
        return display.cell(heading, animals, notes=[*lines, *self["notes"]])


def summarise(tracks: TrackData) -> Summary:
    """Say what a set of tracks holds, and what was decided in reading it. `Tracks.summary` lists the keys."""
    reading, animals = tracks.reading, tracks.animals
    intervals = np.diff(tracks.seconds)[np.diff(tracks.animal) == 0]
    stationary = animals["stationary_since"].dropna() if "stationary_since" in animals else {}
    facts = {
        "kind": "tracks",
        "source": reading.source or None,
        "animals": len(animals),
        "fixes": len(tracks.fixes),
        "first_time": _iso(animals["first"].min()),
        "last_time": _iso(animals["last"].max()),
        "crs": _crs(tracks),
        "bounds": _bounds(tracks.xy),
        "bounds_lon_lat": _bounds_lon_lat(tracks.lon_lat) if tracks.crs and len(tracks.fixes) else None,
        "median_interval_s": float(np.median(intervals)) if len(intervals) else None,
        "fixes_per_animal": _by_animal(animals["fixes"]),
        "columns": dict(reading.columns),
        "dropped": dict(reading.dropped),
        "suspect": {} if reading.suspect is None else _by_animal(reading.suspect["id"].value_counts().sort_index()),
        "stationary_since": {str(animal): _iso(time) for animal, time in stationary.items()},
        "notes": list(reading.notes),
    }
    return Summary(facts)
