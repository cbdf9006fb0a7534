"""Figures of random walks, of the lengths of moves, and of races between searchers."""

from workbench.plots.walks.move_lengths import model_weights, move_frequency, move_survival
from workbench.plots.walks.races import cue_driven_advantage, efficiency, search_map, search_maps
from workbench.plots.walks.spread import mean_squared_displacement, paths

__all__ = [
    "cue_driven_advantage",
    "efficiency",
    "mean_squared_displacement",
    "model_weights",
    "move_frequency",
    "move_survival",
    "paths",
    "search_map",
    "search_maps",
]
