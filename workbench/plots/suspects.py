"""The fixes that were set aside, on the map and in time."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.plots.style import BLUE, FIGURE, GREY, INK, PURPLE, VERMILION, own_axes, plain
from workbench.plots.track_maps import MAX_POINTS, path_line, square_around, suspect_positions
from workbench.tracks import Tracks
from workbench.tracks.tracks import require_tracks
from workbench.utils.errors import WorkbenchError

# A colour and a marker for each reason, so that neither has to tell them apart alone.
MARKERS = {
    "before_deployment": (BLUE, "square"),
    "stationary": (PURPLE, "circle"),
    "after_deployment": ("#009e73", "diamond"),
    "between_deployments": ("#e69f00", "square"),
    "spike": (VERMILION, "x"),
    "wrong_clock": ("#8c6d31", "triangle"),
    "repeated_time": ("#56b4e9", "cross"),
    "marked_outlier": ("#cc79a7", "inverted_triangle"),
    "failed_fix": ("#cc79a7", "asterisk"),
    "other_sensor": ("#56b4e9", "hex"),
    "outside_deployment": (INK, "square"),
    "by_user": (INK, "circle"),
}
# Each reason in a few words, for legends and tables.
LABELS = {
    "before_deployment": "Before deployment",
    "stationary": "Collar lay still",
    "after_deployment": "After deployment",
    "between_deployments": "Between deployments",
    "spike": "Wild fix",
    "wrong_clock": "Wrong clock",
    "repeated_time": "Repeated time",
    "marked_outlier": "Marked as invalid",
    "failed_fix": "Marked as failed",
    "other_sensor": "Coarser sensor",
    "outside_deployment": "Outside the dates given",
    "by_user": "At your request",
}
DOUBT_COLOUR = "#f0c75e"
MAX_ROWS = 40  # animals in the panel of time


def _without_zone(times: pd.Series) -> np.ndarray:
    return times.dt.tz_convert(None).to_numpy()


def _marks(suspect: pd.DataFrame, x: str, y: str) -> list[hv.Scatter]:
    """A layer for each reason."""
    layers = []
    for reason, (colour, marker) in MARKERS.items():
        fixes = suspect[suspect["reason"] == reason]
        if len(fixes):
            fixes = fixes.iloc[:: len(fixes) * len(MARKERS) // MAX_POINTS + 1]
            dots = hv.Scatter(fixes[[x, y, "animal", "fix"]], x, [y, "animal", "fix"], label=LABELS[reason])
            options = {"color": colour, "marker": marker, "size": 8, "line_width": 1.5}
            layers.append(dots.opts(**options, tools=["hover"], hover_tooltips=["animal", "fix"]))
    return layers


def _map(tracks: Tracks, suspect: pd.DataFrame) -> hv.Overlay:
    xy, line = path_line(tracks)
    kept = hv.Curve(line, "x", "y", label="Kept").opts(color=GREY, line_width=1)
    placed = suspect[np.isfinite(suspect[["x", "y"]]).all(axis=1)]
    frame = square_around(np.hstack([xy, suspect_positions(tracks, tracks.crs)]), 380)
    legend: dict[str, Any] = {"legend_position": "bottom", "legend_cols": 3}
    return hv.Overlay([kept, *_marks(placed, "x", "y")]).opts(title="Set aside, on the map", **legend, **frame)


def _timeline(tracks: Tracks, suspect: pd.DataFrame, doubtful: pd.DataFrame) -> hv.Overlay:
    affected = pd.concat([suspect["id"], doubtful["id"]]).value_counts().index
    shown = (affected if len(affected) else tracks.animals.index)[:MAX_ROWS].sort_values()
    row = pd.Series(range(len(shown)), shown)

    def spans(ids: Any, start: pd.Series, end: pd.Series, label: str) -> hv.Segments:
        ends = _without_zone(start), row[ids].to_numpy(), _without_zone(end), row[ids].to_numpy()
        return hv.Segments(ends, ["when", "row", "until", "same_row"], label=label)

    animals = tracks.animals[tracks.animals.index.isin(shown)]
    doubtful = doubtful[doubtful["id"].isin(shown)]
    layers = [spans(animals.index, animals["first"], animals["last"], "Kept").opts(color=GREY, line_width=4)]
    if len(doubtful):
        band = spans(doubtful["id"], doubtful["start"], doubtful["end"], "Kept, in doubt")
        layers.append(band.opts(color=DOUBT_COLOUR, line_width=10, line_cap="round"))
    suspect = suspect[suspect["id"].isin(shown)]
    layers += _marks(suspect.assign(row=row[suspect["id"]].to_numpy()), "when", "row")
    times = np.concatenate([_without_zone(animals["first"]), _without_zone(animals["last"]), suspect["when"]])
    margin = max(np.ptp(times) / 30, np.timedelta64(1, "h"))
    how_many = f", for {len(shown)} of {len(affected):,} animals" if len(affected) > len(shown) else ""
    return own_axes(layers, "set aside").opts(
        title=f"Set aside, in time{how_many}",
        xlabel="Time (UTC)",
        ylabel="",
        yticks=[(place, plain(animal)) for animal, place in row.items()],
        ylim=(len(shown) - 0.3, -0.7),
        xlim=(times.min() - margin, times.max() + margin),
        frame_width=420,
        frame_height=int(np.clip(22 * len(shown), 70, 560)),
        legend_position="bottom",
        legend_cols=3,
        shared_axes=False,
        **FIGURE,
    )


def suspects(tracks: Tracks) -> hv.Layout:
    """Draw the fixes that were set aside, by reason, on the map and through time.

    Parameters
    ----------
    tracks : Tracks
        Tracks from `wb.read_tracks`. Select an animal to see its own fixes more closely.

    Returns
    -------
    holoviews.Layout
        The map, and a timeline with a row for each animal that has fixes set aside or kept in doubt, up to 40 animals.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> on_map, in_time = wb.plots.suspects(walk)
    """
    require_tracks(tracks)
    if tracks.fixes.empty:
        raise WorkbenchError("These tracks have no fixes.")
    suspect, doubtful = tracks.reading.suspect, tracks.reading.doubtful
    if suspect is None:
        suspect = tracks.fixes[:0].assign(reason="")
    if doubtful is None:
        doubtful = suspect[["id"]][:0]
    suspect = suspect[["id", "time", "x", "y", "reason"]].assign(
        when=_without_zone(suspect["time"]),
        animal=suspect["id"].astype(str),
        fix=suspect["time"].dt.strftime("%Y-%m-%d %H:%M"),
    )
    return (_map(tracks, suspect) + _timeline(tracks, suspect, doubtful)).opts(shared_axes=False)
