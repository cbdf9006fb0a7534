"""Figures of a calibration: how well each parameter is pinned down, and how near the patterns come."""

from typing import Any

import holoviews as hv
import numpy as np

from workbench.experiments import Calibration
from workbench.experiments.targets import NOT_REACHED
from workbench.plots.experiments.parts import MEASURES, dots, laid_out, log_axis, marks, panel, parameter_label
from workbench.plots.style import BLUE, INK, SERIES, VERMILION, plain
from workbench.utils.errors import require

BINS = 20
GREEN = SERIES[2]


def parameters(calibration: Calibration) -> hv.Layout:
    """For each parameter, how the support spreads over the range searched, with the best value."""
    require(calibration, "calibration", Calibration, "what wb.experiments.calibrate returns")
    space, panels = calibration.space, []
    for number, (name, found) in enumerate(calibration.parameters.iterrows()):
        (low, high), log = space.ranges[name], name in space.log
        edges = (np.geomspace if log else np.linspace)(low, high, BINS + 1)
        widths = np.ones(BINS)
        if isinstance(low, int):  # bars hold whole numbers, and those that hold more must not stand taller for it
            edges = np.unique(np.rint((np.geomspace if log else np.linspace)(low, high + 1, BINS + 1)))
            widths, edges = np.diff(np.log(edges) if log else edges), edges - 0.5
        shares = np.histogram(calibration.samples[name], edges)[0] / widths
        shares *= 100 / shares.sum()
        top = max(1.15 * shares.max(), 15)
        layers = [
            hv.Area(([found["low"], found["high"]], [top, top]), "x", "y", label="95% interval").opts(
                color=BLUE, alpha=0.12, line_alpha=0
            ),
            hv.Histogram((edges, shares), kdims="x", vdims="y").opts(color=BLUE, line_color="white"),
            hv.Curve(([found["best"]] * 2, [0, top]), "x", "y", label="Best").opts(color=VERMILION, line_width=2),
        ]
        options: dict[str, Any] = {"xlim": (edges[0], edges[-1]), "ylim": (0, top), "frame_height": 170} | log_axis(
            low, high, log
        )
        options |= {"title": f"{found['pinned'].capitalize()} pinned down"}
        legend = number == min(3, len(space.ranges)) - 1
        panels.append(panel(layers, parameter_label(name), "Support (%)", show_legend=legend, **options))
    missed = calibration.verdict == NOT_REACHED
    title = "Target not reached: the values that come closest" if missed else "The values that the target supports"
    return laid_out(panels, title)


def fit(calibration: Calibration) -> hv.Layout:
    """For each pattern, in its own unit: the target, what counts as a match, and fresh runs at the best values."""
    require(calibration, "calibration", Calibration, "what wb.experiments.calibrate returns")
    panels = []
    for number, (key, row) in enumerate(calibration.fit.iterrows()):
        *scenario, pattern = np.atleast_1d(key).tolist()
        runs = calibration.confirming[key].dropna()
        shown = np.array([*runs, *row[["least", "most", "target_low"]]], float)
        top = 1.12 * shown[np.isfinite(shown)].max() or 1
        match = [0, 1], [row["least"]] * 2, [min(row["most"], top)] * 2
        exact = [row["target_low"] if row["target_low"] == row["target_high"] else np.nan] * 2
        colour = VERMILION if row["verdict"] == NOT_REACHED else BLUE
        layers = [
            hv.Area(match, "x", ["y", "y2"], label="A match").opts(color=GREEN, alpha=0.2, line_alpha=0),
            hv.Curve(([0, 1], exact), "x", "y", label="Target").opts(color=GREEN, line_width=2),
            dots(np.linspace(0.25, 0.75, len(runs)), runs, colour).relabel("Fresh runs").opts(alpha=0.7, size=6),
            marks([0.5], [row["model"]], INK, "Their median").opts(marker="diamond", size=13),
        ]
        options: dict[str, Any] = {
            "xaxis": None,
            "xlim": (0, 1),
            "ylim": (0, top),
            "frame_width": 150,
            "frame_height": 170,
        }
        title = ": ".join([*map(plain, scenario), row["verdict"].replace("the spread of runs", "spread")])
        legend = number == min(4, len(calibration.fit)) - 1
        panels.append(panel(layers, "", MEASURES[pattern], title=title, show_legend=legend, **options))
    return laid_out(panels, f"Target {calibration.verdict}", 4)
