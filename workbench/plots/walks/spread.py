"""A walk's paths, and its spread with theory on top."""

import holoviews as hv
import numpy as np

from workbench.plots.style import BLUE, INK, SERIES, VERMILION, banded, plain
from workbench.plots.track_maps import MAX_POINTS
from workbench.plots.walks.frames import box_around, chart, plane
from workbench.utils.errors import whole_number
from workbench.walks.bands import spread_with_band
from workbench.walks.walk import Walk, require_walk

CURVE_POINTS = 500


def paths(walk: Walk, walkers: int = 5, size: int = 300) -> hv.Overlay:
    """The first few walkers, each with a dot where it ends. Very long paths are thinned."""
    require_walk(walk)
    x, y = (axis[: whole_number(walkers, "walkers", 1, 1000)] for axis in walk.positions)
    kept = np.r_[0 : x.shape[1] - 1 : x.size // MAX_POINTS + 1, -1]
    xy = np.array([x[:, kept], y[:, kept]])
    broken = np.pad(xy, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
    layers = [
        hv.Curve(tuple(broken[:, first :: len(SERIES)].reshape(2, -1)), "x", "y").opts(color=colour, line_width=1)
        for first, colour in enumerate(SERIES[: len(x)])
    ]
    ends = hv.Scatter((*xy[:, :, -1], np.resize(SERIES, len(x))), "x", ["y", "colour"])
    start = hv.Scatter([(0, 0)], "x", "y", label="Start").opts(marker="square", size=8, color=INK, line_color="white")
    layers += [ends.opts(color="colour", size=7, line_color="white", show_legend=False), start]
    name, everyone = plain(walk.reading.source), len(walk.starts) - 1
    title = name[:1].upper() + name[1:] + f" ({len(x):,} of {everyone:,})" * (len(x) < everyone)
    return plane(layers, title, box_around(xy.reshape(2, -1)), size)


def mean_squared_displacement(walk: Walk) -> hv.Overlay:
    """Draw the walkers' mean squared net displacement, and the theory where there is one.

    Parameters
    ----------
    walk : Walk

    Returns
    -------
    holoviews.Overlay
        Its band holds the whole true curve in 95% of samples, and so is wider than each step's own interval.
    """
    table = spread_with_band(walk, CURVE_POINTS)
    table = table.assign(msd_low=table["curve_low"], msd_high=table["curve_high"])
    per, unit = (1e6, "km²") if table["msd"].max() >= 1e5 else (1, "m²")
    layers, theory = banded(table, "msd", BLUE, "Simulated", per), table["theory"].iloc[-1]
    title = "Spread" + (" (infinite in theory)" if np.isinf(theory) else " (no formula)" if np.isnan(theory) else "")
    if np.isfinite(theory):
        curve = hv.Curve((table.index, table["theory"] / per), "x", "y", label="Theory")
        layers.append(curve.opts(color=VERMILION, line_dash="dashed"))
    return chart(layers, title, "Steps", f"Mean squared net displacement ({unit})", ylim=(0, None), padding=(0, 0.05))
