"""Maps of any tracks."""

import itertools
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
import xarray as xr

from workbench.errors import WorkbenchError, require
from workbench.landscapes import Grid
from workbench.plots.maps import map_frame, vegetation
from workbench.plots.style import INK, SERIES, plain
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks

MAX_POINTS = 30_000  # drawn of one set of tracks


def _kept(tracks: Tracks) -> np.ndarray:
    """Every n-th fix, and each animal's ends."""
    every = len(tracks.fixes) // MAX_POINTS + 1
    return np.unique(np.r_[0 : len(tracks.fixes) : every, tracks.starts[:-1], tracks.starts[1:] - 1])


def _line(xy: np.ndarray, animal: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(np.insert(xy, np.flatnonzero(np.diff(animal)) + 1, np.nan, axis=1))


def path_line(tracks: Tracks) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    """Give the positions that are drawn of some tracks, and the same as one line that breaks between animals."""
    rows = _kept(tracks)
    return tracks.xy[:, rows], _line(tracks.xy[:, rows], tracks.animal[rows])


def suspect_positions(tracks: Tracks, crs: Any) -> np.ndarray:
    """Give, as [x or y, fix], the fixes that were set aside and that a map in this CRS can hold."""
    suspect = tracks.reading.suspect
    if suspect is None or suspect.empty:
        return np.empty((2, 0))
    xy = tracks.replace(suspect).xy_in(crs)
    return xy[:, np.isfinite(xy).all(axis=0)]


def square_around(xy: np.ndarray, size: int = 520) -> dict[str, Any]:
    low, high = (xy.min(1), xy.max(1)) if xy.size else (np.zeros(2), np.zeros(2))
    half, (x, y) = 0.53 * max(*(high - low), 100), (low + high) / 2
    return map_frame(1, 1, size) | {"xlim": (x - half, x + half), "ylim": (y - half, y + half)}


def tracks(tracks: Tracks, beside: Tracks | None = None, maps: xr.Dataset | None = None) -> hv.Overlay:
    """Each animal's path, with any fixes that were set aside. `beside` adds other tracks, and `maps` their forage."""
    require_tracks(tracks)
    require_tracks(tracks if beside is None else beside)
    require(maps, xr.Dataset | None, "a run's maps")
    grid = None if maps is None else Grid.of(maps)
    crs = (grid and grid.crs) or tracks.crs
    layers, extents = [], []
    if grid and maps is not None:
        layers.append(vegetation(maps["forage"]).opts(clabel="Peak forage (g/m²)"))
        extents.append(np.reshape(grid.bounds, (2, 2)).T)
    groups = [tracks] if beside is None else [beside, tracks]
    colours = itertools.cycle(SERIES) if beside is None else iter([INK, SERIES[1]])
    for group in groups:
        rows = _kept(group)
        xy, animal = group.xy_in(crs)[:, rows], group.animal[rows]
        extents.append(xy)
        named = beside is None and len(group.animals) <= len(SERIES)
        parts = [np.ones(len(rows), bool)] if beside else [animal % len(SERIES) == n for n in range(len(SERIES))]
        for part in filter(np.any, parts):
            label = group.animals.index[animal[part][0]] if named else group.reading.source if beside else ""
            curve = hv.Curve(_line(xy[:, part], animal[part]), "x", "y", label=plain(label))
            layers.append(curve.opts(color=next(colours), line_width=1, alpha=0.7))
    if (aside := suspect_positions(tracks, crs)).size:
        aside = aside[:, :: aside.shape[1] // MAX_POINTS + 1]
        marks = hv.Scatter(tuple(aside), "x", "y", label="Set aside")
        layers.append(marks.opts(marker="x", size=8, line_color="black", line_width=1.5))
        # A wild fix must not shrink the rest to a dot, so only near ones widen the view.
        seen = np.hstack(extents)
        extents.append(aside[:, (np.abs(aside.T - seen.mean(1)) < np.ptp(seen, axis=1).max()).all(1)])
    figure = hv.Overlay(layers or [hv.Curve([], "x", "y")])
    return figure.opts(title="Paths", legend_position="bottom", legend_cols=4, **square_around(np.hstack(extents)))


def along_track(tracks: Tracks, values: pd.Series) -> hv.Overlay:
    """Fixes coloured by one value each: residence time, visits or first-passage time."""
    require_tracks(tracks)
    if not isinstance(values, pd.Series) or len(values) != len(tracks.fixes):
        raise WorkbenchError("values must be one for each fix of these same tracks, as from wb.paths.residence_time.")
    (xy, line), is_count = path_line(tracks), values.name == "visits"
    shown = values.to_numpy()[_kept(tracks)] / (1 if is_count else 3600)
    order = np.argsort(np.nan_to_num(shown))
    name = str(values.name).replace("_", " ").capitalize()
    dots = hv.Points((*xy[:, order], shown[order]), ["x", "y"], "value")
    path = hv.Curve(line, "x", "y").opts(color="#b8bec6", line_width=0.7)
    look = {
        "color": "value",
        "cmap": "viridis_r",
        "size": 4,
        "colorbar": True,
        "clabel": name + ("" if is_count else " (h)"),
    }
    return (path * dots.opts(**look)).opts(title=plain(name), **square_around(xy, 440))
