"""Figures of the path analyses: the paper's Figs 4 to 8, and the lecture's measures by scale."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench import paths
from workbench.plots.sides import LEGEND, NAMES, Side, far_apart, log_axis, positive, sides_of, sides_of_tracks
from workbench.plots.style import BLUE, GREY, INK, SERIES, VERMILION, banded, framed, plain
from workbench.tracks import Tracks
from workbench.utils.display import number
from workbench.utils.errors import WorkbenchError, one_of

SECTORS = 24
MAX_BAND = 3  # times the highest point of a curve
MAX_LINES = 100  # animals drawn one by one
BARS = 25
LINEAR_SPAN = 50  # the highest animal over the lowest median, past which a linear axis flattens the median
DAYS = "Days since the first fix"
GROUPS = {"all": "All", "top 10%": "Fittest 10%", "bottom 10%": "Least fit 10%"}
# For each scale and measure: its label, and what to divide by for that unit.
AXES = {
    "interval": ("Sampling interval (h)", 3600),
    "step_length": ("Step length (m)", 1),
    "radius": ("Radius (m)", 1),
    "mean_step": ("Mean step (m)", 1),
    "mean_cosine": ("Mean cosine of turns", 1),
    "speed": ("Apparent speed (m/h)", 1 / 3600),
    "sinuosity": ("Modelling sinuosity (1/√m)", 1),
    "analysis_sinuosity": ("Analysis sinuosity (1/√m)", 1),
    "straightness": ("Straightness", 1),
    "diffusion": ("Diffusion coefficient (m²/s)", 1),
    "mean_free_path": ("Transport mean free path (m)", 1),
    "residence_time": ("Mean residence time (h)", 3600),
    "first_passage_time": ("Mean first-passage time (h)", 3600),
    "log_passage_variance": ("Variance of log passage time", 1),
    "visits": ("Mean visits", 1),
}
UNBOUNDED = set(AXES) - {"mean_cosine", "straightness", "log_passage_variance"}  # these may need a logarithmic axis


def _animal_lines(table: pd.DataFrame, colour: str, label: str = "") -> hv.Curve:
    """A faint line for each column."""
    values = table.iloc[:, :MAX_LINES].to_numpy(np.float32)
    x = np.tile(np.append(table.index, np.nan), values.shape[1])
    y = np.pad(values, ((0, 1), (0, 0)), constant_values=np.nan).T.ravel()
    return hv.Curve((x, y), "x", "y", label=label).opts(color=colour, alpha=0.3, line_width=1)


def _histogram(values: pd.Series, edges: np.ndarray, side: Side) -> hv.Histogram:
    shares = 100 * np.histogram(values, edges)[0] / max(len(values), 1)
    bars = hv.Histogram((edges, shares), label=side.label)
    return bars.opts(color=side.colour, line_color="white", fill_alpha=0.6 if side.label else 1)


def daily_displacement(tracks: Tracks, beside: Tracks | None = None) -> hv.Overlay:
    """Draw a histogram of the distances between consecutive days, as in Fig. 4 A–C of Morales et al. (2005).

    Parameters
    ----------
    tracks : Tracks
        The animals to draw, which are sampled to one position a day.
    beside : Tracks, optional
        Other tracks to draw in the same bars. If they move far less or far more, the axis is logarithmic.

    Returns
    -------
    holoviews.Overlay
        The histogram. Its last bar also holds the longest 1%. On a logarithmic axis, the first also holds all shorter
        days.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> figure = wb.plots.daily_displacement(walk)
    """
    sides = sides_of_tracks(tracks, beside)
    lengths = [paths.daily_displacement(side.data)["length"] for side in sides]
    tops = [distances.quantile(0.99) if len(distances) else 0 for distances in lengths]
    top = max(*tops, 1)
    per, unit = (1000, "km") if top > 2000 else (1, "m")
    if far_apart(tops):
        bottom = min(np.quantile(positive([distances]), 0.01) for distances in lengths) / 2
        edges = np.geomspace(bottom, top, BARS + 1) / per
        label = f"Distance ({unit}), capped at both ends"
        options = LEGEND | log_axis("x", [edges])
    else:
        edges = np.linspace(0, top, BARS + 1) / per
        label = f"Distance ({unit}), capped at the top 1%"
        options = LEGEND
    bars = [
        _histogram((distances / per).clip(edges[0], edges[-1]), edges, side)
        for distances, side in zip(lengths, sides, strict=True)
    ]
    return framed(bars, "Daily displacement", label, "Days (%)", **options)


def turning_angles(tracks: Tracks, daily: bool = True) -> hv.Overlay:
    """Draw a rose diagram of turning angles, as in Fig. 4 D–F of Morales et al. (2005).

    Parameters
    ----------
    tracks : Tracks
        The animals, whose turns are pooled.
    daily : bool, default True
        Whether to draw the turns between daily positions. If False, they are the turns between fixes.

    Returns
    -------
    holoviews.Overlay
        The rose. Straight on is up, area shows frequency, and the dashed circle is what chance would give.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> figure = wb.plots.turning_angles(walk, daily=False)
    """
    steps = paths.daily_displacement(tracks) if daily else paths.steps(tracks)
    turns = steps["turn"].dropna()
    width = 2 * np.pi / SECTORS
    counts = np.bincount(np.rint(turns / width).astype(int) % SECTORS, minlength=SECTORS)
    radii = np.sqrt(counts * SECTORS / max(len(turns), 1))

    def arc(radius: float, angles: np.ndarray) -> np.ndarray:
        return radius * np.column_stack([-np.sin(angles), np.cos(angles)])

    spans = width * (np.arange(SECTORS)[:, None] + np.linspace(-0.5, 0.5, 5))
    petals = [np.vstack([[0, 0], arc(radius, span)]) for radius, span in zip(radii, spans, strict=True)]
    reach = 1.15 * max(radii.max(), 1)
    x, y = arc(reach, np.arange(4) * np.pi / 2).T
    names = (1.12 * x, y, ["on", "left", "back", "right"])
    layers = [
        hv.Polygons(petals).opts(fill_color=BLUE, line_color="white"),
        hv.Path([arc(1, np.linspace(0, 2 * np.pi, 100))]).opts(color=INK, line_dash="dashed"),
        hv.Labels(names, ["x", "y"], "text").opts(text_font_size="9pt", text_color=INK),
    ]
    limits = (-1.35 * reach, 1.35 * reach)
    title = f"{'Daily turns' if daily else 'Turns'} (n = {len(turns):,})"
    return framed(layers, title, "", "", xlim=limits, ylim=limits, xaxis=None, yaxis=None)


def net_displacement(tracks: Tracks, beside: Tracks | None = None) -> hv.Overlay:
    """Draw each animal's distance from its first fix, day by day.

    This is Fig. 8 of Morales et al. (2005), without the squaring.

    Parameters
    ----------
    tracks : Tracks
        The animals to draw, which are sampled to one position a day.
    beside : Tracks, optional
        Other tracks to draw on the same axes, which are logarithmic if the two differ greatly.

    Returns
    -------
    holoviews.Overlay
        A line for each animal, up to 100 from each set of tracks, in kilometres.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> figure = wb.plots.net_displacement(walk)
    """
    sides = sides_of_tracks(tracks, beside)
    tables = [paths.net_displacement(side.data) / 1000 for side in sides]
    options = LEGEND
    if far_apart(tables):
        tables = [table.where(table > 0) for table in tables]
        options = LEGEND | log_axis("y", tables)
    lines = [_animal_lines(table, side.colour, side.label) for table, side in zip(tables, sides, strict=True)]
    return framed(lines, "Net displacement", DAYS, "Distance from the first fix (km)", **options)


def limits_within_band(table: pd.DataFrame, name: str, per: float = 1) -> tuple[float, float | None]:
    """Give axis limits from zero that cut off a column's interval, where a very wide one would flatten its curve."""
    top = MAX_BAND * table[name].max()
    return 0, top / per if table[f"{name}_high"].max() > top else None


def _by_day(sides: list[Side], name: str, per: float, title: str, y: str) -> hv.Overlay:
    """A column of each side's table against the day, within its interval."""
    columns = [name, f"{name}_low", f"{name}_high"]
    tables = [side.data[columns] for side in sides]
    options = dict(LEGEND)
    if len(sides) == 2 and far_apart([table[name] for table in tables]):
        tables = [table.where(table > 0) for table in tables]
        options |= log_axis("y", [room * table[name] / per for table in tables for room in (1, 2)])
    else:
        options["ylim"] = limits_within_band(pd.concat(tables), name, per)
    layers = []
    for table, side in zip(tables, sides, strict=True):
        layers += banded(table, name, side.colour, side.label, per)
    return framed(layers, title, DAYS, y, **options)


def mean_squared_displacement(tracks: Tracks, beside: Tracks | None = None) -> hv.Overlay:
    """Draw the mean squared distance from the first fix, day by day, as in Fig. 5 of Morales et al. (2005).

    Parameters
    ----------
    tracks : Tracks
        The animals to draw, which are sampled to one position a day. Simulated elk that are drawn alone also have
        curves for the fittest and the least fit tenth.
    beside : Tracks, optional
        Other tracks to draw on the same axes, which are logarithmic if the two differ greatly.

    Returns
    -------
    holoviews.Overlay
        The curves, in km², within their 95% intervals.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> figure = wb.plots.mean_squared_displacement(walk)
    """
    sides = [side._replace(data=paths.mean_squared_displacement(side.data)) for side in sides_of_tracks(tracks, beside)]
    groups = sides[0].data.index.unique("group")
    if beside is None and len(groups) > 1:
        table = sides[0].data
        sides = [Side(table.loc[group], GROUPS[group], colour) for group, colour in zip(groups, SERIES, strict=False)]
    else:
        sides = [side._replace(data=side.data.query("group == 'all'").droplevel("group")) for side in sides]
    return _by_day(sides, "msd", 1e6, "Spread", "Mean squared distance (km²)")


def redistribution_kernels(tracks: Tracks, beside: Tracks | None = None) -> hv.Layout:
    """Draw the Weibull scale and shape of each day's net displacements, as in Fig. 6 of Morales et al. (2005).

    Parameters
    ----------
    tracks : Tracks
        The animals to draw, which are sampled to one position a day.
    beside : Tracks, optional
        Other tracks to draw on the same axes.

    Returns
    -------
    holoviews.Layout
        The scale, in kilometres, and the shape, within their 95% intervals. The dashed line at a shape of 2 is
        diffusion.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> scale, shape = wb.plots.redistribution_kernels(walk)
    """
    sides = [side._replace(data=paths.redistribution_kernels(side.data)) for side in sides_of_tracks(tracks, beside)]
    top = np.nanmax([3, *(1.6 * side.data["shape"].quantile(0.9) for side in sides)])
    layers = [layer for side in sides for layer in banded(side.data, "shape", side.colour, side.label)]
    layers.append(hv.HLine(2).opts(color=GREY, line_dash="dashed", line_width=1))
    shape = framed(layers, "Weibull shape", DAYS, "Shape", ylim=(0, top), **LEGEND)
    return (_by_day(sides, "scale", 1000, "Weibull scale", "Scale (km)") + shape).opts(shared_axes=False)


def returns(tracks: Tracks, beside: Tracks | None = None) -> hv.Overlay:
    """Draw a histogram of how often the animals spend a day in a 28.5 m cell that they have been in before.

    Parameters
    ----------
    tracks : Tracks
        The animals to draw, which are sampled to one position a day.
    beside : Tracks, optional
        Other tracks to draw in the same bars.

    Returns
    -------
    holoviews.Overlay
        The percentage of animals, by their percentage of such days.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> figure = wb.plots.returns(walk)
    """
    edges = np.linspace(0, 100, 21)
    bars = [_histogram(100 * paths.returns(side.data), edges, side) for side in sides_of_tracks(tracks, beside)]
    return framed(bars, "Returns", "Days in a cell visited before (%)", "Animals (%)", **LEGEND)


def _percentile_layers(table: pd.DataFrame, x: str, y: str) -> list[Any]:
    """The line of equality, the line through the quartiles, the intervals of every tenth percentile, and the dots."""
    layers = [hv.Slope(1, 0).opts(color=INK, line_dash="dashed", line_width=1)]
    (x0, y0), (x1, y1) = table[[x, y]].reindex([0.25, 0.75]).to_numpy()
    slope = (y1 - y0) / (x1 - x0) if x1 > x0 else np.nan
    if np.isfinite(slope):
        layers.append(hv.Slope(slope, y0 - slope * x0).opts(color=GREY, line_width=2, level="underlay"))
    deciles = table.iloc[9::10].dropna()
    horizontal = deciles[[f"{x}_low", y, f"{x}_high", y]]
    vertical = deciles[[x, f"{y}_low", x, f"{y}_high"]]
    layers.append(hv.Segments(np.vstack([horizontal, vertical]), ["x", "y", "x1", "y1"]).opts(color=VERMILION))
    layers.append(hv.Scatter(table[[x, y]].to_numpy(), "x", "y").opts(color=BLUE, size=4))
    return layers


def percentile_panels(table: pd.DataFrame, names: dict[str, str]) -> list[hv.Overlay]:
    """Draw quantile plots of daily distance and turn. `names` maps the table's column for each axis to its label."""
    x, y = names
    panels = []
    for quantity, title, unit, per in ("length", "Daily distance", "m", 1), ("turn", "Daily turn", "°", np.pi / 180):
        layers = _percentile_layers(table.loc[quantity].dropna(subset=[x, y]) / per, x, y)
        x_label, y_label = (f"{plain(name)} ({unit})" for name in names.values())
        panels.append(framed(layers, title, x_label, y_label, padding=0.04, xticks=4))
    return panels


def quantiles(first: Tracks, second: Tracks) -> hv.Layout:
    """Draw two sets of tracks' percentiles of daily distance and turn against each other.

    This is Fig. 7 of Morales et al. (2005). Distributions of one shape lie along the grey line through the quartiles,
    and equal ones lie along the dashed line.

    Parameters
    ----------
    first, second : Tracks
        The tracks for the horizontal axis, and those for the vertical axis.

    Returns
    -------
    holoviews.Layout
        The distances, in metres, and the turns, in degrees. Each dot is a percentile, and crosses are 95% intervals.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> distances, turns = wb.plots.quantiles(walk, wb.walks.correlated(3, 200, step_length=20, seed=2))
    """
    table = paths.compare_quantiles(first, second)
    names = {"first": first.reading.source or "first", "second": second.reading.source or "second"}
    return hv.Layout(percentile_panels(table, names)).opts(shared_axes=False)


def _require_scale_table(table: Any, name: str) -> None:
    if not isinstance(table, pd.DataFrame) or table.index.names[0] not in AXES:
        raise WorkbenchError(f"{name} must be what wb.paths.by_interval, by_step_length or by_radius returns.")


def _by_animal(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row for each scale and a column for each animal, in the units of the axes."""
    one_of(measure, "measure", table.columns)
    wide = table[measure].replace(np.inf, np.nan).unstack() / AXES.get(measure, (measure, 1))[1]
    return wide.set_axis(wide.index / AXES[table.index.names[0]][1])


def by_scale(
    table: pd.DataFrame, measure: str, beside: pd.DataFrame | None = None, names: Sequence[str] = NAMES
) -> hv.Overlay:
    """Draw a measure against the scale of observation, with a faint line for each animal and a bold one for the median.

    Parameters
    ----------
    table : pandas.DataFrame
        What `wb.paths.by_interval`, `by_step_length` or `by_radius` returned.
    measure : str
        The column to draw, such as "sinuosity".
    beside : pandas.DataFrame, optional
        The same table of other tracks, to draw on the same axes.
    names : pair of str, default ("first", "second")
        What the legend calls the two tables.

    Returns
    -------
    holoviews.Overlay
        The lines. The measure's axis is logarithmic if a linear one would flatten a median.

    Examples
    --------
    >>> walk = wb.walks.correlated(3, 200, step_length=10, seed=1)
    >>> figure = wb.plots.by_scale(wb.paths.by_interval(walk, ["1h", "3h"]), "sinuosity")
    """
    _require_scale_table(table, "table")
    if beside is not None:
        _require_scale_table(beside, "beside")
    sides = sides_of(table, beside, names)
    tables = [_by_animal(side.data, measure) for side in sides]
    if len({side.data.index.names[0] for side in sides}) > 1:
        raise WorkbenchError("The two tables must be from the same function, such as wb.paths.by_radius.")
    medians = [values.median(axis=1) for values in tables]
    scales = np.unique(np.concatenate([values.index for values in tables]))
    all_ticks_fit = len(scales) <= 8 and scales[-1] < 5000
    ticks = [(scale, number(scale)) for scale in (scales if all_ticks_fit else scales[::2])]
    options: dict[str, Any] = LEGEND | {"logx": True, "xticks": ticks, "xlim": (scales[0] / 1.2, scales[-1] * 1.2)}
    lowest = positive(medians).min(initial=np.inf)
    if measure in UNBOUNDED and positive(tables).max(initial=0) > LINEAR_SPAN * lowest:
        tables = [values.where(values > 0) for values in tables]
        medians = [median.where(median > 0) for median in medians]
        options |= log_axis("y", [values.clip(lower=lowest / LINEAR_SPAN) for values in tables])
    layers = [_animal_lines(values, side.colour) for values, side in zip(tables, sides, strict=True)]
    for median, side in zip(medians, sides, strict=True):
        line = hv.Curve((median.index, median), "x", "y", label=side.label)
        colour = side.colour if side.label else INK
        layers += [line.opts(color=colour, line_width=2.5), hv.Scatter(line).opts(color=colour, size=5)]
    x = AXES[table.index.names[0]][0]
    y = AXES.get(measure, (measure, 1))[0]
    return framed(layers, y.partition(" (")[0], x, y, **options)
