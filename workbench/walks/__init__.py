"""Random walks, their theory, and search. Distances are metres, times seconds and angles radians."""

from workbench.walks import theory
from workbench.walks.fitting import fit_move_lengths, fitted_curves
from workbench.walks.generators import (
    WALKS,
    biased,
    biased_correlated,
    brownian,
    composite,
    correlated,
    levy,
    search_loops,
    single_process,
    square,
    truncated_composite,
    truncated_levy,
    two_scale,
)
from workbench.walks.move_lengths import move_frequency, move_survival, moves, naive_exponents
from workbench.walks.prey import Prey, patchy_prey, uniform_prey
from workbench.walks.search_conditions import cue_driven_advantage
from workbench.walks.search_race import SEARCHERS, Race, Searcher, search, straight_efficiency
from workbench.walks.walk import Walk, mean_squared_displacement

__all__ = [
    "SEARCHERS",
    "WALKS",
    "Prey",
    "Race",
    "Searcher",
    "Walk",
    "biased",
    "biased_correlated",
    "brownian",
    "composite",
    "correlated",
    "cue_driven_advantage",
    "fit_move_lengths",
    "fitted_curves",
    "levy",
    "mean_squared_displacement",
    "move_frequency",
    "move_survival",
    "moves",
    "naive_exponents",
    "patchy_prey",
    "search",
    "search_loops",
    "single_process",
    "square",
    "straight_efficiency",
    "theory",
    "truncated_composite",
    "truncated_levy",
    "two_scale",
    "uniform_prey",
]
