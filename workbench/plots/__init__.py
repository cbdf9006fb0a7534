"""Every figure, defined once, as HoloViews objects."""

import holoviews as hv
import holoviews.plotting.bokeh  # registers the options that the figures use

from workbench.plots import experiments, replication, spaceuse, walks
from workbench.plots.elk import decision, diary, worth
from workbench.plots.evolution import fitness, losses
from workbench.plots.maps import landscape, vegetation
from workbench.plots.modes import hidden_markov, modes_map, phases
from workbench.plots.movement import (
    by_scale,
    daily_displacement,
    mean_squared_displacement,
    net_displacement,
    quantiles,
    redistribution_kernels,
    returns,
    turning_angles,
)
from workbench.plots.notebook import show_figures_in_cells
from workbench.plots.saving import save
from workbench.plots.seasons import season
from workbench.plots.suspects import suspects
from workbench.plots.track_maps import along_track, tracks
from workbench.utils.display import in_notebook

__all__ = [
    "along_track",
    "by_scale",
    "daily_displacement",
    "decision",
    "diary",
    "experiments",
    "fitness",
    "hidden_markov",
    "landscape",
    "losses",
    "mean_squared_displacement",
    "modes_map",
    "net_displacement",
    "phases",
    "quantiles",
    "redistribution_kernels",
    "replication",
    "returns",
    "save",
    "season",
    "spaceuse",
    "suspects",
    "tracks",
    "turning_angles",
    "vegetation",
    "walks",
    "worth",
]

if in_notebook():
    show_figures_in_cells()
hv.renderer("bokeh")  # loads the backend, whose options the figures set
