"""Figures of sweeps, comparisons of treatments, and calibrations."""

from workbench.plots.experiments.calibration import fit, parameters
from workbench.plots.experiments.sweeps import histories, response
from workbench.plots.experiments.treatments import change, effects, transplants

__all__ = ["change", "effects", "fit", "histories", "parameters", "response", "transplants"]
