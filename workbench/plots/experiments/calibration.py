"""Figures of a calibration: how well each parameter is pinned down, and how near the patterns come."""

from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.experiments import Calibration
from workbench.experiments.targets import NOT_REACHED
from workbench.plots.experiments.parts import (
    MEASURE_LABELS,
    log_axis,
    mean_markers,
    panel,
    panel_layout,
    parameter_label,
    run_dots,
)
from workbench.plots.style import BLUE, INK, SERIES, VERMILION, plain
from workbench.utils.errors import require

BINS = 20
GREEN = SERIES[2]


def _support_histogram(samples: pd.Series, low: float, high: float, log: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the edges of bins across a range, and the percentage of the support in each."""
    spaced = np.geomspace if log else np.linspace
    if isinstance(low, int):  # bars hold whole numbers, and those that hold more must not stand taller for it
        edges = np.unique(np.rint(spaced(low, high + 1, BINS + 1)))
        widths = np.diff(np.log(edges) if log else edges)
        edges -= 0.5
    else:
        edges = spaced(low, high, BINS + 1)
        widths = np.ones(BINS)
    shares = np.histogram(samples, edges)[0] / widths
    shares *= 100 / shares.sum()
    return edges, shares


def parameters(calibration: Calibration) -> hv.Layout:
    """Plot how well a calibration pins down each parameter.

    Parameters
    ----------
    calibration : Calibration
        The result of ``wb.experiments.calibrate``.

    Returns
    -------
    holoviews.Layout
        For each parameter, a histogram of the support over the range searched, with the best value and its 95%
        interval.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> ranges = {"feeding.min_bout": (0.25, 4)}
    >>> calibration = wb.experiments.calibrate(study, ranges, {"displacement_mean": 100}, 20, progress=False)
    >>> len(wb.plots.experiments.parameters(calibration))
    1
    """
    require(calibration, "calibration", Calibration, "what wb.experiments.calibrate returns")
    space = calibration.space
    panels = []
    for number, (name, row) in enumerate(calibration.parameters.iterrows()):
        low, high = space.ranges[name]
        log = name in space.log
        edges, shares = _support_histogram(calibration.samples[name], low, high, log)
        top = max(1.15 * shares.max(), 15)
        interval = hv.Area(([row["low"], row["high"]], [top, top]), "x", "y", label="95% interval")
        layers = [
            interval.opts(color=BLUE, alpha=0.12, line_alpha=0),
            hv.Histogram((edges, shares), kdims="x", vdims="y").opts(color=BLUE, line_color="white"),
            hv.Curve(([row["best"]] * 2, [0, top]), "x", "y", label="Best").opts(color=VERMILION, line_width=2),
        ]
        options: dict[str, Any] = {
            "title": f"{row['pinned'].capitalize()} pinned down",
            "xlim": (edges[0], edges[-1]),
            "ylim": (0, top),
            "frame_height": 170,
            "show_legend": number == min(3, len(space.ranges)) - 1,
        }
        panels.append(panel(layers, parameter_label(name), "Support (%)", **options, **log_axis(low, high, log)))
    missed = calibration.verdict == NOT_REACHED
    title = "Target not reached: the values that come closest" if missed else "The values that the target supports"
    return panel_layout(panels, title)


def fit(calibration: Calibration) -> hv.Layout:
    """Plot how near fresh runs at a calibration's best values come to its target.

    Parameters
    ----------
    calibration : Calibration
        The result of ``wb.experiments.calibrate``.

    Returns
    -------
    holoviews.Layout
        For each pattern, in its own unit, the target, the band that counts as a match, the runs and their median.

    Examples
    --------
    >>> small = {"seed": 1, "evolution.elk": 10, "evolution.generations": 2, "season.days": 4}
    >>> study = wb.Scenario.preset("classroom").updated(small | {"landscape.rows": 60, "landscape.columns": 60})
    >>> ranges = {"feeding.min_bout": (0.25, 4)}
    >>> calibration = wb.experiments.calibrate(study, ranges, {"displacement_mean": 100}, 20, progress=False)
    >>> len(wb.plots.experiments.fit(calibration))
    1
    """
    require(calibration, "calibration", Calibration, "what wb.experiments.calibrate returns")
    panels = []
    for number, (key, row) in enumerate(calibration.fit.iterrows()):
        *scenario, pattern = np.atleast_1d(key).tolist()
        runs = calibration.confirming[key].dropna()
        shown = np.array([*runs, *row[["least", "most", "target_low"]]], float)
        top = 1.12 * shown[np.isfinite(shown)].max() or 1
        match = [0, 1], [row["least"]] * 2, [min(row["most"], top)] * 2
        target = row["target_low"] if row["target_low"] == row["target_high"] else np.nan  # a range has no line
        colour = VERMILION if row["verdict"] == NOT_REACHED else BLUE
        layers = [
            hv.Area(match, "x", ["y", "y2"], label="A match").opts(color=GREEN, alpha=0.2, line_alpha=0),
            hv.Curve(([0, 1], [target, target]), "x", "y", label="Target").opts(color=GREEN, line_width=2),
            run_dots(np.linspace(0.25, 0.75, len(runs)), runs, colour).relabel("Fresh runs").opts(alpha=0.7, size=6),
            mean_markers([0.5], [row["model"]], INK, "Their median").opts(marker="diamond", size=13),
        ]
        options: dict[str, Any] = {
            "title": ": ".join([*map(plain, scenario), row["verdict"].replace("the spread of runs", "spread")]),
            "xaxis": None,
            "xlim": (0, 1),
            "ylim": (0, top),
            "frame_width": 150,
            "frame_height": 170,
            "show_legend": number == min(4, len(calibration.fit)) - 1,
        }
        panels.append(panel(layers, "", MEASURE_LABELS[pattern], **options))
    return panel_layout(panels, f"Target {calibration.verdict}", 4)
