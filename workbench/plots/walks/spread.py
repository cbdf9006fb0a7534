"""A walk's paths, and its spread with theory on top."""

import holoviews as hv
import numpy as np

from workbench.plots.style import BLUE, INK, SERIES, VERMILION, banded, plain
from workbench.plots.track_maps import MAX_POINTS
from workbench.plots.walks.frames import box_around, chart, map_in_metres
from workbench.utils.errors import whole_number
from workbench.walks.bands import spread_with_band
from workbench.walks.walk import Walk, require_walk

CURVE_POINTS = 500


def paths(walk: Walk, walkers: int = 5, size: int = 300) -> hv.Overlay:
    """Map the paths of a walk's first few walkers, each with a dot where it ends.

    Parameters
    ----------
    walk : Walk
        A whole walk, as from `wb.walks.correlated`.
    walkers : int, default 5
        The most walkers to draw, up to 1,000.
    size : int, default 300
        The side of the map, in pixels.

    Returns
    -------
    holoviews.Overlay
        The map, in metres. Very long paths are thinned.

    Examples
    --------
    >>> figure = wb.plots.walks.paths(wb.walks.levy(seed=1), walkers=3)
    """
    require_walk(walk)
    x, y = (axis[: whole_number(walkers, "walkers", 1, 1000)] for axis in walk.positions)
    kept = np.r_[0 : x.shape[1] - 1 : x.size // MAX_POINTS + 1, -1]
    xy = np.array([x[:, kept], y[:, kept]])
    with_breaks = np.pad(xy, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
    layers = [
        hv.Curve(tuple(with_breaks[:, first :: len(SERIES)].reshape(2, -1)), "x", "y").opts(color=colour, line_width=1)
        for first, colour in enumerate(SERIES[: len(x)])
    ]
    ends = hv.Scatter((*xy[:, :, -1], np.resize(SERIES, len(x))), "x", ["y", "colour"])
    start = hv.Scatter([(0, 0)], "x", "y", label="Start").opts(marker="square", size=8, color=INK, line_color="white")
    layers += [ends.opts(color="colour", size=7, line_color="white", show_legend=False), start]
    name = plain(walk.reading.source)
    title = name[:1].upper() + name[1:]
    total = len(walk.starts) - 1
    if len(x) < total:
        title += f" ({len(x):,} of {total:,})"
    return map_in_metres(layers, title, box_around(xy.reshape(2, -1)), size)


def mean_squared_displacement(walk: Walk) -> hv.Overlay:
    """Draw the walkers' mean squared net displacement, and the theory where there is one.

    Parameters
    ----------
    walk : Walk
        A whole walk, as from `wb.walks.correlated`.

    Returns
    -------
    holoviews.Overlay
        The curve, against steps. Its band holds the whole true curve in 95% of samples, and so is wider than each
        step's own interval.

    Examples
    --------
    >>> figure = wb.plots.walks.mean_squared_displacement(wb.walks.correlated(walkers=50, steps=50, seed=1))
    """
    table = spread_with_band(walk, CURVE_POINTS)
    table = table.assign(msd_low=table["curve_low"], msd_high=table["curve_high"])
    divisor, unit = (1e6, "km²") if table["msd"].max() >= 1e5 else (1, "m²")
    layers = banded(table, "msd", BLUE, "Simulated", divisor)
    theory = table["theory"].iloc[-1]
    title = "Spread"
    if np.isinf(theory):
        title += " (infinite in theory)"
    elif np.isnan(theory):
        title += " (no formula)"
    else:
        curve = hv.Curve((table.index, table["theory"] / divisor), "x", "y", label="Theory")
        layers.append(curve.opts(color=VERMILION, line_dash="dashed"))
    return chart(layers, title, "Steps", f"Mean squared net displacement ({unit})", ylim=(0, None), padding=(0, 0.05))
