"""Figures of replicates and sweeps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.experiments import Experiment
from workbench.experiments.experiment import checked_measures
from workbench.experiments.summaries import summarise
from workbench.plots.experiments.parts import (
    MEASURE_LABELS,
    interval_bars,
    log_axis,
    mean_markers,
    named_ticks,
    panel,
    panel_layout,
    parameter_label,
    run_dots,
    short_label,
)
from workbench.plots.style import SERIES
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.intervals import margin
from workbench.utils.units import several

BINS = 8  # along a parameter that a space-filling design spreads out


class AxisPositions(NamedTuple):
    """Where runs are drawn along an axis."""

    of_run: pd.Series
    of_group: pd.Series  # the runs that share one are averaged
    spacing: float  # between groups, or 0 if series cannot be set side by side
    options: dict[str, Any]


def _runs_and_factors(experiment: Experiment) -> tuple[pd.DataFrame, list[str]]:
    """Return the finished runs, and the factors that take more than one value."""
    require(experiment, "experiment", Experiment, "what wb.experiments.sweep returns")
    table = experiment.table
    if table["error"].notna().all():
        raise WorkbenchError("No run has finished, so there is nothing to draw.")
    varied = [name for name in experiment.factors if table[name].nunique(dropna=False) > 1]
    return table[table["error"].isna()], varied


def _checked_factors(names: str | Sequence[str], argument: str, experiment: Experiment) -> list[str]:
    factors = several(names)
    for name in factors:
        if not isinstance(name, str) or name not in experiment.factors:
            known = ", ".join(experiment.factors) or "nothing"
            raise WorkbenchError(f"The experiment varies {known}, so {argument} cannot be {name!r}.")
    return factors


def _series(table: pd.DataFrame, by: list[str]) -> list[tuple[str, str, pd.DataFrame]]:
    """Return the label, colour and runs of each series."""
    groups = list(table.groupby(by, sort=False, dropna=False)) if by else [((), table)]
    if len(groups) > len(SERIES):
        raise WorkbenchError(f"by={by} makes {len(groups)} series, and there are {len(SERIES)} colours. Name fewer.")
    return [(short_label(key), colour, runs) for (key, runs), colour in zip(groups, SERIES, strict=False)]


def _legend_title(by: list[str]) -> dict[str, Any]:
    return {"legend_opts": {"title": ", ".join(by), "title_text_font_style": "normal"}} if by else {}


def _enough_colours(table: pd.DataFrame, by: list[str]) -> bool:
    return not by or len(table[by].drop_duplicates()) <= len(SERIES)


def _axis_positions(values: pd.Series) -> AxisPositions:
    if not pd.api.types.is_numeric_dtype(values) or values.isna().any():
        codes, levels = pd.factorize(values, use_na_sentinel=False)
        positions = pd.Series(codes, values.index, float)
        crowded = sum(len(short_label(level)) for level in levels) > 32
        ticks = {"xticks": named_ticks(levels), "xlim": (-0.5, len(levels) - 0.5), "xrotation": 30 if crowded else 0}
        return AxisPositions(positions, positions, 1, ticks)
    levels = np.unique(values)
    log = bool(levels[0] > 0 and len(levels) > 3 and np.median(levels) < levels[0] + np.ptp(levels) / 4)
    options = log_axis(levels[0], levels[-1], log)
    if len(levels) <= BINS or values.value_counts().min() >= 3:
        spacing = 0 if log or len(levels) < 2 else np.diff(levels).min()
        return AxisPositions(values, values, spacing, options)
    bins = pd.qcut(values.rank(method="first"), min(BINS, max(2, len(values) // BINS)), labels=False)
    return AxisPositions(values, values.groupby(bins).transform("median"), 0, options)


def _response_panel(table: pd.DataFrame, measure: str, x: str, by: list[str], legend: bool) -> hv.Overlay:
    axis = _axis_positions(table[x])
    series = _series(table.assign(run_x=axis.of_run, group_x=axis.of_group), by)
    layers = []
    for number, (label, colour, runs) in enumerate(series):
        offset = axis.spacing * min(0.2, 0.6 / len(series)) * (number - (len(series) - 1) / 2)
        means = summarise(runs, ["group_x"], [measure]).sort_values("group_x")
        mean_x = means["group_x"] + offset
        if "xlim" not in axis.options:  # named values have no order
            layers.append(hv.Curve((mean_x, means["mean"]), "x", "y").opts(color=colour, line_width=1))
        layers += [
            run_dots(runs["run_x"] + offset + 0.05 * axis.spacing, runs[measure], colour),
            interval_bars(mean_x, means["low"].clip(lower=0), mean_x, means["high"], colour),  # no measure is negative
            mean_markers(mean_x, means["mean"], colour, label),
        ]
    options: dict[str, Any] = axis.options | {"padding": 0.07, "show_legend": legend and bool(by)}
    if legend:
        options |= _legend_title(by)
    return panel(layers, parameter_label(x) if x != "runs" else "", MEASURE_LABELS[measure], **options)


def _default_colour_factors(table: pd.DataFrame, factors: list[str]) -> list[str]:
    if _enough_colours(table, factors):
        return factors
    if "scenario" in factors and _enough_colours(table, ["scenario"]):
        return ["scenario"]
    return []


def response(
    experiment: Experiment,
    measures: str | Sequence[str] = ("fitness", "displacement_mean", "returns"),
    *,
    x: str | None = None,
    by: str | Sequence[str] | None = None,
) -> hv.Layout:
    """Plot how measures respond to a parameter, with every run and the mean's 95% interval.

    A grid's other factors have a colour for each combination. If they are too many for that, as in a space-filling
    design, each parameter has its own panels, which pool all values of the others.

    Parameters
    ----------
    experiment : Experiment
        The result of ``wb.experiments.sweep`` or ``replicate``.
    measures : str or sequence of str, default ("fitness", "displacement_mean", "returns")
        Names from ``wb.experiments.MEASURES``.
    x : str, optional
        The factor along the horizontal axis. By default it is the first parameter that varies.
    by : str or sequence of str, optional
        The factors to tell apart by colour. By default they are the others that vary, if there are enough colours.

    Returns
    -------
    holoviews.Layout
        A panel for each measure, in its own unit.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> experiment = wb.experiments.sweep(study, {"grass.maturing": [0.1, 0.25]}, 2, progress=False)
    >>> len(wb.plots.experiments.response(experiment, ["fitness", "survivors"]))
    2
    """
    table, varied = _runs_and_factors(experiment)
    measures = checked_measures(measures)
    colour_by = [] if by is None else _checked_factors(by, "by", experiment)
    if x is None:
        uncoloured = [name for name in varied if name not in colour_by]
        axes = [name for name in uncoloured if name != "scenario"] or uncoloured
    else:
        axes = _checked_factors(x, "x", experiment)
    if not axes:
        table = table.assign(runs=f"{len(table)} runs")
        axes = ["runs"]
    if by is None:
        colour_by = _default_colour_factors(table, [name for name in varied if name != axes[0]])
    axes = [name for name in axes if name not in colour_by] or axes[:1]

    columns = min(3, len(measures) if len(measures) > 1 else len(axes))
    panels: list[hv.Overlay] = []
    for axis in axes:
        for measure in measures:
            ends_first_row = len(panels) == columns - 1
            panels.append(_response_panel(table, measure, axis, colour_by, legend=ends_first_row))
    title = "Runs, and means with 95% intervals"
    if any(name != axis and name not in colour_by for name in varied for axis in axes):
        title += ", over the other parameters"
    return panel_layout(panels, title, columns)


def histories(experiment: Experiment, *, by: str | Sequence[str] | None = None) -> hv.Overlay:
    """Plot mean fitness by generation, with its 95% interval across the runs at each point.

    Parameters
    ----------
    experiment : Experiment
        The result of ``wb.experiments.sweep`` or ``replicate``.
    by : str or sequence of str, optional
        The factors to tell apart by colour. Runs are pooled over the others. By default they are all that vary or, if
        there are too few colours for that, the first or none.

    Returns
    -------
    holoviews.Overlay
        A line and a band for each colour, in kg.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> experiment = wb.experiments.sweep(study, {"grass.maturing": [0.1, 0.25]}, 2, progress=False)
    >>> figure = wb.plots.experiments.histories(experiment, by="grass.maturing")
    """
    table, varied = _runs_and_factors(experiment)
    if by is None:
        by = next(factors for factors in (varied, varied[:1], []) if _enough_colours(table, factors))
    by = _checked_factors(by, "by", experiment)
    bands = []
    lines = []
    for label, colour, runs in _series(table, by):
        curves = experiment.histories[runs.index].dropna(how="all")
        mean = curves.mean(axis=1)
        half_width = margin(curves.std(axis=1), curves.count(axis=1)).dropna()
        if len(half_width):
            centre = mean[half_width.index]
            band = half_width.index, (centre - half_width).clip(lower=0), centre + half_width
            bands.append(hv.Area(band, "x", ["y", "y2"]).opts(color=colour, alpha=0.18, line_alpha=0))
        lines.append(hv.Curve((mean.index, mean), "x", "y", label=label).opts(color=colour, line_width=2))
    title = "Means, with 95% intervals" if bands else "Single runs"
    size = {"frame_width": 480, "frame_height": 320, "ylim": (0, None)}
    return panel(bands + lines, "Generation", MEASURE_LABELS["fitness"], title=title, **size, **_legend_title(by))
