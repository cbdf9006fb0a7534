"""Charts of areas, of what pairs of animals share, and of estimators against the truth."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench import spaceuse
from workbench.plots.maps import COLOUR_BAR, ramp
from workbench.plots.sides import NAMES, far_apart, log_axis, sides_of
from workbench.plots.spaceuse.maps import LEGEND
from workbench.plots.style import BLUE, GREY, INK, SERIES, VERMILION, framed, plain, require_table
from workbench.spaceuse.densities import require_densities
from workbench.spaceuse.density import one_level
from workbench.spaceuse.interpolation import PAIR
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.units import in_words

MAX_NAMED = 40  # animals along an axis
MAX_CURVES = 100
MAX_TIMES = 1000
MAX_PAIRS = 4
OVERLAPS = {
    "ba": "Bhattacharyya's affinity",
    "vi": "Volume of intersection",
    "hr": "Share of the row's range covered",
    "phr": "Column's mass in the row's range",
    "udoi": "UD overlap index",
    "hd": "Hellinger's distance",
}
MEASURES = {
    "probability": "Probability",
    "per_hour": "Contacts per hour",
    "share": "Share of time in contact",
    "hours": "Hours tracked together",
}
VERDICTS = {"no evidence": "No evidence", "seek": "Together more", "avoid": "Together less"}
ESTIMATORS = {"bridges": "Bridges", "kernel": "Kernel", "polygon": "Convex polygon", "fixes": "Fixes per cell"}


def _chart(layers: list[Any], title: str, x: str, y: str, **options: Any) -> hv.Overlay:
    return framed(layers, title, x, y, **LEGEND | {"frame_width": 340, "frame_height": 280} | options)


def _name(key: Any, between: str = ", ") -> str:
    return plain(between.join(map(str, key)) if isinstance(key, tuple) else key)


def _ticks(keys: pd.Index) -> list[tuple[int, str]]:
    return [(place, _name(key)[:24]) for place, key in enumerate(keys)][:: (len(keys) - 1) // MAX_NAMED + 1]


def _require(ok: bool, source: str, name: str = "table") -> None:
    if not ok:
        raise WorkbenchError(f"This figure needs the result of wb.spaceuse.{source}, but {name} is not that.")


def areas(densities: Mapping[Any, spaceuse.Density], level: float = 0.95) -> hv.Overlay:
    """Draw each home range's area as a dot, from the smallest to the largest.

    Parameters
    ----------
    densities : Densities or mapping of Density
        The result of `wb.spaceuse.bridge_density` or `wb.spaceuse.kernel_density`.
    level : float, default 0.95
        The share of each density that its area holds.

    Returns
    -------
    holoviews.Overlay
        The areas in km². A dot is hollow if the range has not levelled off. If the tracks were split into a few
        parts, such as seasons, each animal has one row and each part a colour.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> ranges = wb.spaceuse.kernel_density(herd)
    >>> figure = wb.plots.spaceuse.areas(ranges)
    """
    require_densities(densities)
    table = spaceuse.Densities(densities).areas(one_level(level))
    split = table.index.nlevels > 1 and len(table.index.droplevel(0).unique()) <= len(SERIES)
    owners = table.index.get_level_values(0) if split else table.index.to_flat_index()
    km2, settled = table.iloc[:, 0].to_numpy() / 1e6, table["levelled_off"].to_numpy(bool)
    order = pd.Series(km2, owners).groupby(level=0, sort=False).median().sort_values().index
    rows = order.get_indexer(owners)
    if split:
        parts, names = table.index.droplevel(0).factorize()
        groups = [(_name(name), parts == place, SERIES[place]) for place, name in enumerate(names)]
    else:
        groups = [("Moves on, or too brief", ~settled, VERMILION), ("Settled range", settled, BLUE)]
    layers = []
    for label, in_group, colour in groups:
        for chosen, fill in (in_group & ~settled, "white"), (in_group & settled, colour):
            if chosen.any():
                dots = hv.Scatter((km2[chosen], rows[chosen]), "x", "y", label=label)
                layers.append(dots.opts(size=7, line_color=colour, fill_color=fill))
    frame = {"yticks": _ticks(order), "frame_height": int(np.clip(14 * len(order), 100, 440)), "show_grid": True}
    limits = {"xlim": (0, 1.06 * km2.max()), "ylim": (-0.7, len(order) - 0.3)}
    title = f"{100 * level:g}% areas"
    if split:
        title += " (hollow: not levelled off)"
    return _chart(layers, title, "Area (km²)", "", **frame | limits, show_legend=True)


def _area_curves(densities: Mapping[Any, spaceuse.Density]) -> dict[Any, pd.Series]:
    return {key: density.area_curve() / 1e6 for key, density in itertools.islice(densities.items(), MAX_CURVES)}


def area_curves(
    densities: Mapping[Any, spaceuse.Density],
    beside: Mapping[Any, spaceuse.Density] | None = None,
    names: Sequence[str] = NAMES,
) -> hv.Overlay:
    """Draw how each 95% area grows as the data come in.

    Parameters
    ----------
    densities : Densities or mapping of Density
        The result of `wb.spaceuse.bridge_density` or `wb.spaceuse.kernel_density`. The first 100 are drawn.
    beside : Densities or mapping of Density, optional
        Other densities to draw on the same axes, which are logarithmic if the two sets differ greatly.
    names : two str, default ("first", "second")
        What the legend calls the two sets.

    Returns
    -------
    holoviews.Overlay
        A curve for each density, of its area in km² against the percentage of the data used.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> ranges = wb.spaceuse.kernel_density(herd)
    >>> figure = wb.plots.spaceuse.area_curves(ranges)
    """
    require_densities(densities)
    if beside is not None:
        require_densities(beside, "beside")
    sides = [side._replace(data=_area_curves(side.data)) for side in sides_of(densities, beside, names)]
    values = [pd.concat(side.data.values()) for side in sides]
    options: dict[str, Any] = {"ylim": (0, None), "legend_cols": 3 if beside is None else 1}
    if far_apart(values):
        options |= log_axis("y", values)
    layers = []
    if beside is None and len(densities) <= len(SERIES):
        for (key, curve), colour in zip(sides[0].data.items(), SERIES, strict=False):
            layers.append(hv.Curve((100 * curve.index, curve), "x", "y", label=_name(key)).opts(color=colour))
    else:
        for curves, label, colour in sides:
            points = []
            for curve in curves.values():
                points += [*zip(100 * curve.index, curve, strict=True), (np.nan, np.nan)]
            line = np.array(points)
            layers.append(hv.Curve(line, "x", "y", label=label).opts(color=colour, alpha=0.4, line_width=1))
    return _chart(layers, "Growth of the 95% area", "Data used (%)", "Area (km²)", **options)


def _matrix(table: pd.DataFrame, title: str, label: str) -> hv.Overlay:
    values, count = table.to_numpy(np.float32, copy=True), len(table)
    np.fill_diagonal(values, np.nan)
    image = hv.Image(values[::-1], ["x", "y"], "value", bounds=(-0.5, -0.5, count - 0.5, count - 0.5))
    top = float(np.nan_to_num(values).max()) or 1
    style = {"cmap": ramp("#ffffff", "#8cc3e0", BLUE, "#08306b"), "clim": (0, top), "clipping_colors": {"NaN": GREY}}
    layer = image.opts(**style, colorbar=True, clabel=label, colorbar_opts=COLOUR_BAR)
    side, ticks = int(np.clip(14 * count, 200, 380)), _ticks(table.index)
    frame = {"frame_width": side, "frame_height": side, "xticks": ticks, "yticks": ticks}
    return _chart([layer], title, "", "", **frame, xrotation=90, invert_yaxis=True)


def overlap(table: pd.DataFrame) -> hv.Overlay:
    """Draw the overlap between home ranges as a heat map.

    Parameters
    ----------
    table : pandas.DataFrame
        The result of `wb.spaceuse.overlap`.

    Returns
    -------
    holoviews.Overlay
        A square for each row and column of the table. The diagonal is grey.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> ranges = wb.spaceuse.kernel_density(herd)
    >>> figure = wb.plots.spaceuse.overlap(wb.spaceuse.overlap(ranges))
    """
    _require(isinstance(table, pd.DataFrame) and table.index.equals(table.columns), "overlap")
    return _matrix(table, "Overlap", OVERLAPS.get(table.attrs.get("method", ""), "Overlap"))


def pairs(values: pd.Series, title: str = "By pair") -> hv.Overlay:
    """Draw a value for each pair of animals as a heat map.

    Parameters
    ----------
    values : pandas.Series
        A number for each pair: the result of `wb.spaceuse.time_within` or `wb.spaceuse.sharing_area`, or a
        column of `wb.spaceuse.contact_rates`.
    title : str, default "By pair"
        The figure's title.

    Returns
    -------
    holoviews.Overlay
        A row and a column for each animal. A missing value is grey.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> figure = wb.plots.spaceuse.pairs(wb.spaceuse.contact_rates(herd, 100)["per_hour"])
    """
    is_by_pair = isinstance(values, pd.Series) and values.index.names == PAIR
    _require(is_by_pair, "time_within or sharing_area", "values")
    require(title, "title", str, "text")
    if not pd.api.types.is_numeric_dtype(values):
        raise WorkbenchError(f"values must hold a number for each pair, and {values.name!r} holds something else.")
    ids = values.index.levels[0].union(values.index.levels[1])
    half = values.astype(float).unstack().reindex(index=ids, columns=ids)
    return _matrix(half.fillna(half.T), plain(title), MEASURES.get(str(values.name), plain(values.name)))


def over_time(table: pd.DataFrame, title: str = "Encounter probability") -> hv.Overlay:
    """Draw encounter probabilities through time, for the pairs that meet most.

    Parameters
    ----------
    table : pandas.DataFrame
        The result of `wb.spaceuse.meeting_within` or `wb.spaceuse.meeting_in_area`, or of
        `wb.spaceuse.time_within` or `wb.spaceuse.sharing_area` with a `period`.
    title : str, default "Encounter probability"
        The figure's title.

    Returns
    -------
    holoviews.Overlay
        A curve for each of up to four pairs, and the mean of all pairs if there are more. A table of 1,000 rows
        or more is averaged in stretches.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> figure = wb.plots.spaceuse.over_time(wb.spaceuse.time_within(herd, 100, period="1D"))
    """
    _require(isinstance(table, pd.DataFrame) and table.columns.names == PAIR, "meeting_within, or another by time")
    require(title, "title", str, "text")
    table = table.sort_index()
    known = table.notna().any(axis=1)
    table = table[known.cummax() & known[::-1].cummax()[::-1]] if known.any() else table
    shown = table[table.sum().nlargest(MAX_PAIRS).index]
    lines = [(_name(pair, " and "), shown[pair], colour, 1) for pair, colour in zip(shown, SERIES, strict=False)]
    if table.shape[1] > MAX_PAIRS:
        lines.append((f"Mean of {table.shape[1]:,} pairs", table.mean(axis=1), INK, 2))
    every = len(table) // MAX_TIMES + 1
    layers = []
    for label, values, colour, width in lines:
        means = values.groupby(np.arange(len(values)) // every).mean().to_numpy()
        curve = hv.Curve((table.index[::every].tz_convert(None), means), "time", "y", label=label)
        layers.append(curve.opts(color=colour, line_width=width))
        if len(table) <= 60:  # a lone value makes no line
            layers.append(hv.Scatter(curve, label=label).opts(color=colour, size=4))
    y = f"Probability (mean of {every} times)" if every > 1 else "Probability"
    top = 1.05 * max(np.nan_to_num(layer.dimension_values("y")).max(initial=0) for layer in layers) or 1
    options = {"frame_width": 640, "frame_height": 220, "ylim": (-top / 50, top), "legend_cols": 3, "show_legend": True}
    return _chart(layers, plain(title), "Time (UTC)", y, **options)


def shift_test(table: pd.DataFrame) -> hv.Overlay:
    """Draw each pair's observed time in contact against that expected with days shifted.

    Parameters
    ----------
    table : pandas.DataFrame
        The result of `wb.spaceuse.shift_test`.

    Returns
    -------
    holoviews.Overlay
        A dot for each pair, coloured by its verdict. On the dashed line, shifting the days changes nothing.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> figure = wb.plots.spaceuse.shift_test(wb.spaceuse.shift_test(herd, 100))
    """
    require_table(table, ["verdict"], "wb.spaceuse.shift_test")
    styles = {"no evidence": ("#8a94a0", "circle"), "seek": (VERMILION, "triangle"), "avoid": (BLUE, "square")}
    layers = [hv.Slope(1, 0).opts(color=GREY, line_dash="dashed", line_width=1)]
    for verdict, (colour, marker) in styles.items():
        points = 100 * table.loc[table["verdict"] == verdict, ["expected", "observed"]].to_numpy(np.float32)
        if len(points) or verdict == "no evidence":
            dots = hv.Scatter(
                points[:: len(points) // 5000 + 1], "x", "y", label=f"{VERDICTS[verdict]} ({len(points):,})"
            )
            layers.append(dots.opts(color=colour, marker=marker, size=7, alpha=0.75))
    right, top = (106 * table[name].fillna(0).max() or 1 for name in ("expected", "observed"))
    limits = {"xlim": (-right / 30, right), "ylim": (-max(top, right) / 30, max(top, right)), "show_legend": True}
    return _chart(layers, "Time in contact", "With days shifted (%)", "Observed (%)", **limits)


def against_truth(table: pd.DataFrame) -> hv.Layout:
    """Draw each home-range estimator's error against the interval between fixes.

    Parameters
    ----------
    table : pandas.DataFrame
        The result of `wb.spaceuse.against_truth`.

    Returns
    -------
    holoviews.Layout
        Two panels: the time misplaced, and the 95% area as a percentage of the true one. A line is the median,
        and its band holds the middle half of the animals.

    Examples
    --------
    >>> herd = wb.walks.search_loops(2, 100, step_length=150, seed=1)
    >>> errors = wb.spaceuse.against_truth(herd, ["2h", "4h"], cell=100)
    >>> figure = wb.plots.spaceuse.against_truth(errors)
    """
    require_table(table, ["area_ratio"], "wb.spaceuse.against_truth")
    intervals, panels = table.index.unique("interval"), []
    ticks = [(interval, _short_duration(interval)) for interval in intervals]
    frame = {"logx": True, "xticks": ticks, "xlim": (intervals.min() / 1.2, intervals.max() * 1.2), "ylim": (0, None)}
    cell = f" in {table.attrs['cell']:g} m cells" if "cell" in table.attrs else ""
    for measure, title, y in (
        ("error", f"Error{cell}", "Time misplaced (%)"),
        ("area_ratio", "95% area", "Of the true area (%)"),
    ):
        layers = []
        if measure == "area_ratio":
            layers.append(hv.HLine(100).opts(color=GREY, line_dash="dashed", line_width=1))
        for (estimator, label), colour in zip(ESTIMATORS.items(), SERIES, strict=False):
            percent = 100 * table[measure].xs(estimator, level="estimator").unstack()
            low, middle, high = percent.quantile([0.25, 0.5, 0.75], axis=1).to_numpy()
            line = hv.Curve((percent.index, middle), "x", "y", label=label)
            band = hv.Area((percent.index, low, high), "x", ["y", "y2"]).opts(color=colour, alpha=0.15, line_alpha=0)
            layers += [band, line.opts(color=colour), hv.Scatter(line, label=label).opts(color=colour, size=4)]
        panels.append(_chart(layers, title, "Interval between fixes", y, **frame, xrotation=45, legend_cols=2))
    return hv.Layout(panels).opts(shared_axes=False)


def _short_duration(duration: float) -> str:
    value, unit = in_words(duration).split()
    return f"{float(value):.3g} {unit}"
