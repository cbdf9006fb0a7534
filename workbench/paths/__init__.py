"""Analyses of steps, turns, spread, residence and movement modes, for real or simulated tracks.

Distances are in metres, times in seconds and angles in radians. A duration is a number of seconds, a timedelta, or text
such as "3h".
"""

from workbench.paths.daily_patterns import pattern_intervals, patterns, returns
from workbench.paths.displacement import (
    daily,
    daily_displacement,
    mean_squared_displacement,
    net_displacement,
    redistribution_kernels,
)
from workbench.paths.hmm import HiddenMarkov, hidden_markov
from workbench.paths.large_scale import large_scale_movement, patch_path, score
from workbench.paths.quantiles import compare_quantiles
from workbench.paths.rediscretisation import rediscretise
from workbench.paths.residence import first_passage_time, residence_time, visits
from workbench.paths.scales import by_interval, by_radius, by_step_length
from workbench.paths.segmentation import phases
from workbench.paths.steps_and_turns import steps
from workbench.paths.tortuosity import diffusion_coefficient, mean_free_path, sinuosity, statistics, straightness
from workbench.paths.weibull import fit_weibull
from workbench.tracks.resampling import at_one_interval, usual_interval

__all__ = [
    "HiddenMarkov",
    "at_one_interval",
    "by_interval",
    "by_radius",
    "by_step_length",
    "compare_quantiles",
    "daily",
    "daily_displacement",
    "diffusion_coefficient",
    "first_passage_time",
    "fit_weibull",
    "hidden_markov",
    "large_scale_movement",
    "mean_free_path",
    "mean_squared_displacement",
    "net_displacement",
    "patch_path",
    "pattern_intervals",
    "patterns",
    "phases",
    "rediscretise",
    "redistribution_kernels",
    "residence_time",
    "returns",
    "score",
    "sinuosity",
    "statistics",
    "steps",
    "straightness",
    "usual_interval",
    "visits",
]
