"""Figures of a run's history."""

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.plots.style import BLUE, FIGURE, GRID, INK, PURPLE, VERMILION, named
from workbench.runs import Run
from workbench.runs.run import require_run

Curves = dict[str, tuple[np.ndarray, ...]]  # by label: x, then y or the two edges of a band
GENERATION = hv.Dimension("generation", label="Generation")
LOSSES = {
    "Left the map": ("left_map", "#8a939e"),
    "Starved": ("starved", VERMILION),
    "Killed (expected)": ("predation", PURPLE),
}


def _curve(history: pd.DataFrame, *values: pd.Series) -> tuple[np.ndarray, ...]:
    return tuple(np.asarray(series, np.float32) for series in (history.index, *values))


def fitness_curves(history: pd.DataFrame, beside: pd.DataFrame | None) -> Curves:
    """Return the data of the fitness figure by label, from a run's history and any other run's."""
    mean, sd = history["mean"], history["sd"]
    curves = {
        "± 1 SD": _curve(history, (mean - sd).clip(0), mean + sd),
        "Best": _curve(history, history["best"]),
        "Mean": _curve(history, mean),
    }
    return curves if beside is None else curves | {"Other run": _curve(beside, beside["mean"])}


def loss_curves(history: pd.DataFrame) -> Curves:
    """Return the percentage of each generation that was lost to each cause, by label."""
    herd = history["survivors"] + history["starved"] + history["left_map"]
    return {label: _curve(history, 100 * history[name] / herd) for label, (name, _) in LOSSES.items()}


def _by_generation(layers: list[hv.Element], last: int) -> hv.Overlay:
    return hv.Overlay(layers).opts(frame_width=440, xlim=(0, last), legend_position="bottom", **GRID, **FIGURE)


def fitness(run: Run, beside: Run | None = None) -> hv.Overlay:
    """Draw a run's mean and best fitness by generation, as in Fig. 3 of Morales et al. (2005).

    Parameters
    ----------
    run : Run
        The run to draw.
    beside : Run, optional
        Another run, whose mean is added as a dotted line.

    Returns
    -------
    holoviews.Overlay
        Fitness in kg, with a band of one standard deviation around the mean.

    References
    ----------
    Morales JM, Fortin D, Frair JL, Merrill EH (2005). Adaptive models for large herbivore movements in heterogeneous
    landscapes. Landscape Ecology 20, 301-316.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> figure = wb.plots.fitness(run)
    """
    require_run(run)
    if beside is not None:
        require_run(beside, "beside")
    y = hv.Dimension("fitness", label="Fat × survival", unit="kg")
    styles = {
        "± 1 SD": {"color": BLUE, "alpha": 0.15, "line_alpha": 0},
        "Best": {"color": "#8a939e", "line_width": 1},
        "Mean": {"color": BLUE, "line_width": 2},
        "Other run": {"color": INK, "line_width": 1.5, "line_dash": "dotted"},
    }
    layers = []
    for label, data in fitness_curves(run.fitness, beside.fitness if beside else None).items():
        is_band = len(data) == 3
        layer = hv.Area(data, GENERATION, [y, "high"]) if is_band else hv.Curve(data, GENERATION, y)
        layers.append(layer.relabel(label).opts(hooks=named(label), show_legend=True, **styles[label]))
    last = max(run.world.scenario.evolution.generations, beside.generations if beside else 0)
    return _by_generation(layers, last).opts(title="Fitness", frame_height=400, ylim=(0, None))


def losses(run: Run) -> hv.Overlay:
    """Draw the share of each generation that starved, left the map, or is expected to have been killed.

    Parameters
    ----------
    run : Run
        The run to draw.

    Returns
    -------
    holoviews.Overlay
        A curve for each cause, in per cent of the herd. Predators remove no elk, so theirs is an expectation.

    Examples
    --------
    >>> scenario = wb.Scenario.preset("classroom").updated({"seed": 1})
    >>> run = wb.evolve(scenario, generations=2, progress=False)
    >>> figure = wb.plots.losses(run)
    """
    require_run(run)
    y = hv.Dimension("lost", label="Elk", unit="%")
    layers = [
        hv.Curve(data, GENERATION, y, label=label).opts(color=LOSSES[label][1], line_width=1.5, hooks=named(label))
        for label, data in loss_curves(run.fitness).items()
    ]
    figure = _by_generation(layers, run.world.scenario.evolution.generations)
    return figure.opts(title="Losses", frame_height=160, ylim=(0, None))
