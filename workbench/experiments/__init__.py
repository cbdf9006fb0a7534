"""Many runs at once: replicates, sweeps of parameters, comparisons of treatments, and calibration."""

from workbench.experiments.calibration import Calibration, calibrate
from workbench.experiments.designs import space_filling
from workbench.experiments.edits import Edit
from workbench.experiments.experiment import Experiment, load_experiment
from workbench.experiments.job import MEASURES
from workbench.experiments.sweeps import replicate, sweep
from workbench.experiments.treatments import Comparison, compare

__all__ = [
    "MEASURES",
    "Calibration",
    "Comparison",
    "Edit",
    "Experiment",
    "calibrate",
    "compare",
    "load_experiment",
    "replicate",
    "space_filling",
    "sweep",
]
