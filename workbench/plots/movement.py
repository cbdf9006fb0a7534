"""Figures of the path analyses: the paper's Figs 4 to 8, and the lecture's measures by scale."""

import holoviews as hv
import numpy as np
import pandas as pd

from workbench import paths
from workbench.errors import WorkbenchError, one_of
from workbench.plots.style import BLUE, GREY, INK, SERIES, VERMILION, banded, framed, plain
from workbench.tracks import Tracks

SECTORS = 24
MAX_BAND = 3  # times the highest point of a curve
MAX_LINES = 100  # animals drawn one by one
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


def _each_animal(table: pd.DataFrame) -> hv.Curve:
    """A faint line for each column."""
    values = table.iloc[:, :MAX_LINES].to_numpy(np.float32)
    x = np.tile(np.append(table.index, np.nan), values.shape[1])
    y = np.pad(values, ((0, 1), (0, 0)), constant_values=np.nan).T.ravel()
    return hv.Curve((x, y), "x", "y").opts(color=BLUE, alpha=0.35, line_width=1)


def _histogram(values: pd.Series, edges: np.ndarray) -> hv.Histogram:
    shares = 100 * np.histogram(values, edges)[0] / max(len(values), 1)
    return hv.Histogram((edges, shares)).opts(color=BLUE, line_color="white")


def daily_displacement(tracks: Tracks) -> hv.Overlay:
    """The paper's Fig. 4 A–C. The last bar also holds the longest 1%."""
    lengths = paths.daily_displacement(tracks)["length"]
    lengths, unit = (lengths / 1000, "km") if lengths.quantile(0.99) > 2000 else (lengths, "m")
    top = max(lengths.quantile(0.99), 1) if len(lengths) else 1
    bars = _histogram(lengths.clip(upper=top), np.linspace(0, top, 26))
    return framed([bars], "Daily displacement", f"Distance ({unit}), capped at the top 1%", "Days (%)")


def turning_angles(tracks: Tracks, daily: bool = True) -> hv.Overlay:
    """The paper's Fig. 4 D–F. Straight on is up, area is frequency, and the circle is what chance would give."""
    turns = (paths.daily_displacement if daily else paths.steps)(tracks)["turn"].dropna()
    width = 2 * np.pi / SECTORS
    counts = np.bincount(np.rint(turns / width).astype(int) % SECTORS, minlength=SECTORS)
    radii = np.sqrt(counts * SECTORS / max(len(turns), 1))

    def arc(radius: float, angles: np.ndarray) -> np.ndarray:
        return radius * np.column_stack([-np.sin(angles), np.cos(angles)])

    spans = width * (np.arange(SECTORS)[:, None] + np.linspace(-0.5, 0.5, 5))
    petals = [np.vstack([[0, 0], arc(radius, span)]) for radius, span in zip(radii, spans, strict=True)]
    reach = 1.15 * max(radii.max(), 1)
    names = (*arc(reach, np.arange(4) * np.pi / 2).T * [[1.12], [1]], ["on", "left", "back", "right"])
    layers = [
        hv.Polygons(petals).opts(fill_color=BLUE, line_color="white"),
        hv.Path([arc(1, np.linspace(0, 2 * np.pi, 100))]).opts(color=INK, line_dash="dashed"),
        hv.Labels(names, ["x", "y"], "text").opts(text_font_size="9pt", text_color=INK),
    ]
    limits = (-1.35 * reach, 1.35 * reach)
    title = f"{'Daily turns' if daily else 'Turns'} (n = {len(turns):,})"
    return framed(layers, title, "", "", xlim=limits, ylim=limits, xaxis=None, yaxis=None)


def net_displacement(tracks: Tracks) -> hv.Overlay:
    """The paper's Fig. 8, unsquared: a line for each animal."""
    lines = _each_animal(paths.net_displacement(tracks) / 1000)
    return framed([lines], "Net displacement", "Days since the first fix", "Distance from the first fix (km)")


def limits_within_band(table: pd.DataFrame, name: str, per: float = 1) -> tuple[float, float | None]:
    """Limits from zero that cut off a column's interval, where that of a few animals would flatten its curve."""
    top = MAX_BAND * table[name].max()
    return 0, top / per if table[f"{name}_high"].max() > top else None


def mean_squared_displacement(tracks: Tracks) -> hv.Overlay:
    """The paper's Fig. 5, with 95% intervals."""
    everyone = paths.mean_squared_displacement(tracks)
    groups = list(everyone.groupby("group", sort=False))
    layers = [
        layer
        for (group, table), colour in zip(groups, SERIES, strict=False)
        for layer in banded(table.droplevel("group"), "msd", colour, group if len(groups) > 1 else "", 1e6)
    ]
    axes = "Days since the first fix", "Mean squared distance (km²)"
    ylim = limits_within_band(everyone, "msd", 1e6)
    return framed(layers or [hv.Curve([])], "Spread", *axes, legend_position="bottom", ylim=ylim)


def redistribution_kernels(tracks: Tracks) -> hv.Layout:
    """The paper's Fig. 6, with 95% intervals. A shape of 2 is diffusion."""
    table, days = paths.redistribution_kernels(tracks), "Days since the first fix"
    top = np.nanmax([3, 1.6 * table["shape"].quantile(0.9)])
    shape = [*banded(table, "shape", BLUE), hv.HLine(2).opts(color=GREY, line_dash="dashed", line_width=1)]
    ylim = limits_within_band(table, "scale", 1000)
    scale = framed(banded(table, "scale", BLUE, per=1000), "Weibull scale", days, "Scale (km)", ylim=ylim)
    return (scale + framed(shape, "Weibull shape", days, "Shape", ylim=(0, top))).opts(shared_axes=False)


def returns(tracks: Tracks) -> hv.Overlay:
    bars = _histogram(100 * paths.returns(tracks), np.linspace(0, 100, 21))
    return framed([bars], "Returns", "Days in a cell visited before (%)", "Animals (%)")


def percentile_panels(table: pd.DataFrame, names: dict[str, str]) -> list[hv.Overlay]:
    """Of daily distances and turns. `names` has the table's column for each axis, and what to call it."""
    (x, y), panels = names, []
    for quantity, title, unit, per in ("length", "Daily distance", "m", 1), ("turn", "Daily turn", "°", np.pi / 180):
        part = table.loc[quantity].dropna(subset=[x, y]) / per
        tenths, crosses = part.iloc[9::10].dropna(), ([f"{x}_low", y, f"{x}_high", y], [x, f"{y}_low", x, f"{y}_high"])
        (x0, y0), (x1, y1) = part[[x, y]].reindex([0.25, 0.75]).to_numpy()
        slope, beneath = (y1 - y0) / (x1 - x0) if x1 > x0 else np.nan, {"line_width": 2, "level": "underlay"}
        layers = [
            hv.Slope(1, 0).opts(color=INK, line_dash="dashed", line_width=1),
            *([hv.Slope(slope, y0 - slope * x0).opts(color=GREY, **beneath)] if np.isfinite(slope) else []),
            hv.Segments(np.vstack([tenths[ends] for ends in crosses]), ["x", "y", "x1", "y1"]).opts(color=VERMILION),
            hv.Scatter(part[[x, y]].to_numpy(), "x", "y").opts(color=BLUE, size=4),
        ]
        panels.append(
            framed(layers, title, *(f"{plain(name)} ({unit})" for name in names.values()), padding=0.04, xticks=4)
        )
    return panels


def quantiles(first: Tracks, second: Tracks) -> hv.Layout:
    """The paper's Fig. 7. Distributions of one shape lie along the grey line, and equal ones along the dashed line."""
    table = paths.compare_quantiles(first, second)
    names = {"first": first.reading.source or "first", "second": second.reading.source or "second"}
    return hv.Layout(percentile_panels(table, names)).opts(shared_axes=False)


def by_scale(table: pd.DataFrame, measure: str) -> hv.Overlay:
    """One column of `paths.by_interval`, `by_step_length` or `by_radius`: each animal, and their median."""
    if not isinstance(table, pd.DataFrame) or table.index.names[0] not in AXES:
        raise WorkbenchError("This figure needs the table from wb.paths.by_interval, by_step_length or by_radius.")
    one_of(measure, "measure", table.columns)
    (x, per_x), (y, per_y) = AXES[table.index.names[0]], AXES.get(measure, (measure, 1))
    wide = table[measure].replace(np.inf, np.nan).unstack() / per_y
    wide.index = wide.index / per_x
    median = wide.median(axis=1)
    line = hv.Curve((median.index, median), "x", "y")
    layers = [_each_animal(wide), line.opts(color=INK), hv.Scatter(line).opts(color=INK, size=5)]
    ticks = [(value, f"{value:.4g}") for value in wide.index]
    limits = wide.index.min() / 1.2, wide.index.max() * 1.2
    return framed(layers, y.partition(" (")[0], x, y, logx=True, xticks=ticks, xlim=limits)
