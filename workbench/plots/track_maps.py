"""Maps of any tracks."""

from collections.abc import Mapping
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
import xarray as xr

from workbench.landscapes import Grid
from workbench.plots.maps import map_frame, require_maps, vegetation
from workbench.plots.sides import sides_of_tracks
from workbench.plots.style import SERIES, plain
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError

MAX_POINTS = 30_000  # drawn of one set of tracks
MAX_LISTED = 48  # animals named in a legend
MAX_HOVERED = 200  # animals named by the pointer


def _drawn_rows(tracks: Tracks) -> np.ndarray:
    """Every n-th fix, and each animal's ends."""
    every = len(tracks.fixes) // MAX_POINTS + 1
    return np.unique(np.r_[0 : len(tracks.fixes) : every, tracks.starts[:-1], tracks.starts[1:] - 1])


def _line(xy: np.ndarray, animal: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(np.insert(xy, np.flatnonzero(np.diff(animal)) + 1, np.nan, axis=1))


def path_line(tracks: Tracks) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    """Give the positions that are drawn of some tracks, and the same as one line that breaks between animals."""
    rows = _drawn_rows(tracks)
    return tracks.xy[:, rows], _line(tracks.xy[:, rows], tracks.animal[rows])


def suspect_positions(tracks: Tracks, crs: Any) -> np.ndarray:
    """Give, as [x or y, fix], the fixes that were set aside and that a map in this CRS can hold."""
    suspect = tracks.reading.suspect
    if suspect is None or suspect.empty:
        return np.empty((2, 0))
    xy = tracks.replace(suspect).xy_in(crs)
    return xy[:, np.isfinite(xy).all(axis=0)]


def square_around(xy: np.ndarray, size: int = 520) -> dict[str, Any]:
    """Give the options of a square map, `size` pixels wide, that holds positions given as [x or y, point]."""
    low, high = (xy.min(1), xy.max(1)) if xy.size else (np.zeros(2), np.zeros(2))
    half = 0.53 * max(*(high - low), 100)
    x, y = (low + high) / 2
    return map_frame(1, 1, size) | {"xlim": (x - half, x + half), "ylim": (y - half, y + half)}


def line_for_each(lines: Mapping[str, np.ndarray], width: float, legend: bool = True) -> list[Any]:
    """Draw a line in its own colour for each name. Among many, the pointer names one and picks it out.

    Parameters
    ----------
    lines : mapping
        By name, points as [point, x or y], with NaN where the line breaks.
    width : float
        In pixels.
    legend : bool, default True
        Whether to list many names too, if a legend can hold them.

    Returns
    -------
    list
        The layers of an overlay.
    """
    if len(lines) <= len(SERIES):
        return [
            hv.Curve(line, "x", "y", label=plain(name)).opts(color=colour, line_width=width, alpha=0.8)
            for (name, line), colour in zip(lines.items(), SERIES, strict=False)
        ]
    if len(lines) > MAX_HOVERED:
        gap = np.full((1, 2), np.nan)
        ended = [np.vstack([line, gap]) for line in lines.values()]
        by_colour = [np.vstack(ended[first :: len(SERIES)]) for first in range(len(SERIES))]
        return [
            hv.Curve(line, "x", "y").opts(color=colour, line_width=width, alpha=0.7)
            for line, colour in zip(by_colour, SERIES, strict=True)
        ]
    paths = [{"x": line[:, 0], "y": line[:, 1], "animal": name} for name, line in lines.items() if len(line)]
    options = {"color": "animal", "cmap": "glasbey_dark", "line_width": width, "alpha": 0.8}
    hover_options = {
        "tools": ["hover"],
        "hover_tooltips": ["animal"],
        "hover_line_color": "black",
        "hover_line_alpha": 1,
    }
    listed = legend and len(lines) <= MAX_LISTED
    return [hv.Contours(paths, ["x", "y"], "animal").opts(**options, **hover_options, show_legend=listed)]


def legend_for(count: int) -> dict[str, Any]:
    """Give the options of a legend for so many lines."""
    if count <= len(SERIES):
        return {"legend_position": "bottom", "legend_cols": 4}
    return {"legend_position": "bottom", "legend_cols": 6, "legend_opts": {"glyph_height": 12, "label_height": 12}}


def _animal_paths(tracks: Tracks, xy: np.ndarray, animal: np.ndarray) -> list[Any]:
    by_animal = np.split(xy.T, np.flatnonzero(np.diff(animal)) + 1)
    lines = dict(zip(map(str, tracks.animals.index), by_animal, strict=False))
    return line_for_each(lines, 1, legend=not tracks.reading.simulated)


def tracks(tracks: Tracks, beside: Tracks | None = None, maps: xr.Dataset | None = None) -> hv.Overlay:
    """Map each animal's path, with any fixes that were set aside.

    Parameters
    ----------
    tracks : Tracks
        The animals to draw. Up to 48 are named in a legend. Among more than eight, pointing at a path names it.
    beside : Tracks, optional
        Other tracks to draw on the same map. Each set then has one colour.
    maps : xarray.Dataset, optional
        A run's maps, `run.maps`, whose forage goes beneath the paths.

    Returns
    -------
    holoviews.Overlay
        The map, in kilometres. Tracks of over 30,000 fixes are thinned.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> figure = wb.plots.tracks(walk)
    """
    sides = sides_of_tracks(tracks, beside)
    crs: Any = tracks.crs
    layers, extents = [], []
    if maps is not None:
        require_maps(maps, "maps", ["forage"])
        grid = Grid.of(maps)
        crs = grid.crs or crs
        layers.append(vegetation(maps["forage"]).opts(clabel="Peak forage (g/m²)"))
        extents.append(np.reshape(grid.bounds, (2, 2)).T)
    # A run's elk keep to its map, where wider-ranging animals would hide them.
    for side in sides[::-1] if maps is None else sides:
        rows = _drawn_rows(side.data)
        xy = side.data.xy_in(crs)[:, rows]
        animal = side.data.animal[rows]
        extents.append(xy)
        if beside is None:
            layers += _animal_paths(tracks, xy, animal)
        else:
            curve = hv.Curve(_line(xy, animal), "x", "y", label=side.label)
            layers.append(curve.opts(color=side.colour, line_width=1, alpha=0.7))
    aside = suspect_positions(tracks, crs)
    if aside.size:
        aside = aside[:, :: aside.shape[1] // MAX_POINTS + 1]
        marks = hv.Scatter(tuple(aside), "x", "y", label="Set aside")
        layers.append(marks.opts(marker="x", size=8, line_color="black", line_width=1.5))
        # A wild fix must not shrink the rest to a dot, so only near ones widen the view.
        seen = np.hstack(extents)
        extents.append(aside[:, (np.abs(aside.T - seen.mean(1)) < np.ptp(seen, axis=1).max()).all(1)])
    figure = hv.Overlay(layers or [hv.Curve([], "x", "y")])
    legend = legend_for(len(tracks.animals) if beside is None else 2)
    return figure.opts(title="Paths", **legend, **square_around(np.hstack(extents)))


def along_track(tracks: Tracks, values: pd.Series) -> hv.Overlay:
    """Map the fixes, each coloured by its residence time, its number of visits or its first-passage time.

    Parameters
    ----------
    tracks : Tracks
        The animals to draw.
    values : pandas.Series
        One value for each fix of the same tracks, from `wb.paths.residence_time`, `visits` or `first_passage_time`.
        Unless the series is named "visits", its values are taken as seconds and shown as hours.

    Returns
    -------
    holoviews.Overlay
        The map, in kilometres, with a colour bar.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> figure = wb.plots.along_track(walk, wb.paths.residence_time(walk, radius=50))
    """
    require_tracks(tracks)
    if not isinstance(values, pd.Series) or len(values) != len(tracks.fixes):
        raise WorkbenchError("values must be one for each fix of these same tracks, as from wb.paths.residence_time.")
    xy, line = path_line(tracks)
    is_count = values.name == "visits"
    shown = values.to_numpy()[_drawn_rows(tracks)] / (1 if is_count else 3600)
    order = np.argsort(np.nan_to_num(shown))
    name = str(values.name).replace("_", " ").capitalize()
    dots = hv.Points((*xy[:, order], shown[order]), ["x", "y"], "value")
    path = hv.Curve(line, "x", "y").opts(color="#b8bec6", line_width=0.7)
    options = {
        "color": "value",
        "cmap": "viridis_r",
        "size": 4,
        "colorbar": True,
        "clabel": name + ("" if is_count else " (h)"),
    }
    return (path * dots.opts(**options)).opts(title=plain(name), **square_around(xy, 440))
