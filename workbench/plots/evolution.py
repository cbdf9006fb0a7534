"""Figures of a run's history."""

import holoviews as hv
import numpy as np
import pandas as pd

from workbench.plots.style import BLUE, FIGURE, GREY
from workbench.runs import Run


def fitness_curves(history: pd.DataFrame) -> dict[str, dict[str, np.ndarray]]:
    """Each curve's data, by its label."""
    columns = {"Best elk": "best", "Population mean": "mean"}
    return {
        label: {"generation": history.index.to_numpy(np.float32), "fitness": history[name].to_numpy(np.float32)}
        for label, name in columns.items()
    }


def fitness(run: Run) -> hv.Overlay:
    """Mean and best fitness by generation, as in the paper's Fig. 3."""
    scenario = run.world.scenario
    x = hv.Dimension("generation", label="Generation")
    y = hv.Dimension("fitness", label="Fitness: fat × survival", unit="kg")
    looks = {"color": "#9aa5b1", "line_width": 1}, {"color": BLUE, "line_width": 2}
    curves = [
        hv.Curve(data, x, y, label=label).opts(**look)
        for (label, data), look in zip(fitness_curves(run.fitness).items(), looks, strict=True)
    ]
    return hv.Overlay(curves).opts(
        title="Fitness",
        frame_width=440,
        frame_height=400,
        xlim=(0, scenario.evolution.generations),
        ylim=(0, None),
        legend_position="bottom",
        show_grid=True,
        gridstyle={"grid_line_color": GREY, "grid_line_alpha": 0.4},
        **FIGURE,
    )
