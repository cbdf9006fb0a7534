"""Figures of replicates and sweeps."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.experiments import Experiment
from workbench.experiments.experiment import known_measures
from workbench.experiments.summaries import summarised
from workbench.plots.experiments.parts import (
    MEASURES,
    bars,
    brief,
    dots,
    laid_out,
    log_axis,
    marks,
    named_ticks,
    panel,
    parameter_label,
)
from workbench.plots.style import SERIES
from workbench.utils.errors import WorkbenchError, require
from workbench.utils.intervals import margin
from workbench.utils.units import several

BINS = 8  # along a parameter that a space-filling design spreads out


def _varied(experiment: Experiment) -> tuple[pd.DataFrame, list[str]]:
    """The finished runs, and the factors that take more than one value."""
    require(experiment, "experiment", Experiment, "what wb.experiments.sweep returns")
    table = experiment.table
    if table["error"].notna().all():
        raise WorkbenchError("No run has finished, so there is nothing to draw.")
    return table[table["error"].isna()], [name for name in experiment.factors if table[name].nunique(False) > 1]


def _chosen(names: str | Sequence[str], experiment: Experiment) -> list[str]:
    chosen = several(names)
    if unknown := [name for name in chosen if name not in experiment.factors]:
        raise WorkbenchError(f"The experiment varies {', '.join(experiment.factors) or 'nothing'}, not {unknown[0]}.")
    return chosen


def _series(table: pd.DataFrame, by: list[str]) -> list[tuple[str, str, pd.DataFrame]]:
    """Each one's label, colour and runs."""
    groups = list(table.groupby(by, sort=False, dropna=False)) if by else [((), table)]
    if len(groups) > len(SERIES):
        raise WorkbenchError(f"by={by} makes {len(groups)} series, and there are {len(SERIES)} colours. Name fewer.")
    return [(brief(key), colour, runs) for (key, runs), colour in zip(groups, SERIES, strict=False)]


def _legend(by: list[str]) -> dict[str, Any]:
    return {"legend_opts": {"title": ", ".join(by), "title_text_font_style": "normal"}} if by else {}


def _fits(table: pd.DataFrame, by: list[str]) -> bool:
    return len(table[by].drop_duplicates()) <= len(SERIES)


def _places(values: pd.Series) -> tuple[pd.Series, pd.Series, float, dict[str, Any]]:
    """Along the axis: each run's place, its group's, the room between groups, and the axis's options."""
    if not pd.api.types.is_numeric_dtype(values) or values.isna().any():
        codes, levels = pd.factorize(values, use_na_sentinel=False)
        places = pd.Series(codes, values.index, float)
        crowded = sum(len(brief(level)) for level in levels) > 32
        return (
            places,
            places,
            1,
            {"xticks": named_ticks(levels), "xlim": (-0.5, len(levels) - 0.5), "xrotation": 30 * crowded},
        )
    levels = np.unique(values)
    log = bool(levels[0] > 0 and len(levels) > 3 and np.median(levels) < levels[0] + np.ptp(levels) / 4)
    options = log_axis(levels[0], levels[-1], log)
    if len(levels) <= BINS or values.value_counts().min() >= 3:
        return values, values, 0 if log or len(levels) < 2 else np.diff(levels).min(), options
    bins = pd.qcut(values.rank(method="first"), min(BINS, max(2, len(values) // BINS)), labels=False)
    return values, values.groupby(bins).transform("median"), 0, options


def _against(table: pd.DataFrame, measure: str, x: str, by: list[str], legend: bool) -> hv.Overlay:
    own, shared, room, options = _places(table[x])
    series, layers = _series(table.assign(own=own, shared=shared), by), []
    for number, (label, colour, runs) in enumerate(series):
        aside = room * min(0.2, 0.6 / len(series)) * (number - (len(series) - 1) / 2)
        means = summarised(runs, ["shared"], [measure]).sort_values("shared")
        at = means["shared"] + aside
        if "xlim" not in options:  # named values have no order
            layers.append(hv.Curve((at, means["mean"]), "x", "y").opts(color=colour, line_width=1))
        layers += [dots(runs["own"] + aside + 0.05 * room, runs[measure], colour)]
        layers.append(bars(at, means["low"].clip(lower=0), at, means["high"], colour))  # no measure is negative
        layers.append(marks(at, means["mean"], colour, label))
    options |= {"padding": 0.07, "show_legend": legend and bool(by)} | (_legend(by) if legend else {})
    return panel(layers, parameter_label(x) if x != "runs" else "", MEASURES[measure], **options)


def response(
    experiment: Experiment,
    measures: str | Sequence[str] = ("fitness", "displacement_mean", "returns"),
    *,
    x: str | None = None,
    by: str | Sequence[str] | None = None,
) -> hv.Layout:
    """Measures against a parameter: every run, and the mean with its 95% interval.

    A grid's other factors have a colour for each combination. If they are too many for that, as in a space-filling
    design, each parameter has its own panels, over all values of the others. `x` and `by` choose otherwise.
    """
    table, varied = _varied(experiment)
    measures, colours = known_measures(measures), None if by is None else _chosen(by, experiment)
    free = [name for name in varied if name not in (colours or [])]
    free = _chosen(x, experiment) if x else [name for name in free if name != "scenario"] or free
    if not free:
        table, free = table.assign(runs=f"{len(table)} runs"), ["runs"]
    if colours is None:
        others = [name for name in varied if name != free[0]]
        colours = (
            others if _fits(table, others) else [name for name in others if name == "scenario" and _fits(table, [name])]
        )
    axes = [name for name in free if name not in colours] or free[:1]
    pairs = [(measure, axis) for axis in axes for measure in measures]
    columns = min(3, len(measures) if len(measures) > 1 else len(axes))
    panels = [_against(table, *pair, colours, number == columns - 1) for number, pair in enumerate(pairs)]
    pooled = any(name != axis and name not in colours for name in varied for axis in axes)
    return laid_out(panels, "Runs, and means with 95% intervals" + ", over the other parameters" * pooled, columns)


def histories(experiment: Experiment, *, by: str | Sequence[str] | None = None) -> hv.Overlay:
    """Mean fitness by generation, with its 95% interval across the runs of each point.

    If the points are too many to tell apart by colour, they are pooled, by scenario or `by` other factors.
    """
    table, varied = _varied(experiment)
    if by is None:
        by = next(names for names in (varied, varied[:1], []) if _fits(table, names) or not names)
    by, bands, lines = _chosen(by, experiment), [], []
    for label, colour, runs in _series(table, by):
        curves = experiment.histories[runs.index].dropna(how="all")
        mean, half = curves.mean(axis=1), margin(curves.std(axis=1), curves.count(axis=1)).dropna()
        if len(half):
            band = half.index, (mean[half.index] - half).clip(lower=0), mean[half.index] + half
            bands.append(hv.Area(band, "x", ["y", "y2"]).opts(color=colour, alpha=0.18, line_alpha=0))
        lines.append(hv.Curve((mean.index, mean), "x", "y", label=label).opts(color=colour, line_width=2))
    title = "Means, with 95% intervals" if bands else "Single runs"
    size = {"frame_width": 480, "frame_height": 320, "ylim": (0, None)}
    return panel(bands + lines, "Generation", MEASURES["fitness"], title=title, **size, **_legend(by))
