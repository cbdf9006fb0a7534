"""Every public call of experiments, and of their figures, refuses a wrong argument by name."""

import inspect

import public_api
import pytest
from support.arguments import argument_faults
from support.scenarios import small

from workbench import experiments
from workbench.experiments import calibration
from workbench.plots import experiments as plots

TINY = {"evolution.generations": 1, "evolution.elk": 6, "season.days": 3, "landscape.edge": "barrier"}
RESULTS = experiments.Calibration, experiments.Experiment  # users read these, and do not make them
PUBLIC = {
    name.removeprefix("workbench.").replace("experiments.", ""): value
    for module in ("workbench.experiments", "workbench.plots.experiments")
    for name, value in public_api.public_objects(module).items()
    if not public_api.is_property(value) and value not in RESULTS
}
ACCEPTED = {
    "sweep": {"out": ["text"], "scheduler": ["text"]},  # a folder's name, and an address
    "compare": {"out": ["text"]},
    "calibrate": {"out": ["text"]},
    "Edit": {"multiply": ["negative"], "add": ["negative"]},  # elevation may be negative
}


@pytest.fixture(scope="module")
def baselines(tmp_path_factory):
    """By name, a call and arguments with which it succeeds."""
    scenario = small(TINY)
    folder = tmp_path_factory.mktemp("experiment")
    ranges = {"grass.maturing": (0.1, 0.2)}
    sweeping = {"scenarios": scenario, "design": {"grass.maturing": [0.1, 0.2]}, "progress": False}
    comparing = {"baseline": scenario, "treatments": {"same": {}}, "replicates": 1, "seasons": 1, "progress": False}
    calibrating = {"scenarios": scenario, "ranges": ranges, "target": {"returns": 0.3}, "budget": 20, "progress": False}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calibration, "CANDIDATES", 64)
        experiment = experiments.sweep(**sweeping, out=folder)
        comparison = experiments.compare(**comparing)
        calibrated = experiments.calibrate(**calibrating)
        corners = [(0, 0), (900, 0), (900, 900)]
        yield {
            "sweep": (experiments.sweep, sweeping),
            "replicate": (experiments.replicate, {"scenarios": scenario, "replicates": 1, "progress": False}),
            "compare": (experiments.compare, comparing),
            "calibrate": (experiments.calibrate, calibrating),
            "space_filling": (experiments.space_filling, {"ranges": ranges, "points": 2}),
            "load_experiment": (experiments.load_experiment, {"folder": folder}),
            "Edit": (experiments.Edit, {"layer": "elevation", "within": corners, "multiply": 2}),
            "Experiment.summary": (experiment.summary, {}),
            "Experiment.scenario": (experiment.scenario, {"row": 0}),
            "Experiment.fitness": (experiment.fitness, {"row": 0}),
            "Experiment.tracks": (experiment.tracks, {"row": 0}),
            "Experiment.run": (experiment.run, {"row": 0}),
            "Experiment.maps": (experiment.maps, {"row": 0}),
            "Comparison": (experiments.Comparison, {"experiment": comparison.experiment}),
            "Comparison.effects": (comparison.effects, {}),
            "Comparison.summary": (comparison.summary, {}),
            "Comparison.transplants": (comparison.transplants, {}),
            "Comparison.change": (comparison.change, {"treatment": "same"}),
            "plots.response": (plots.response, {"experiment": experiment, "measures": "fitness"}),
            "plots.histories": (plots.histories, {"experiment": experiment}),
            "plots.effects": (plots.effects, {"comparison": comparison, "measures": "fitness"}),
            "plots.change": (plots.change, {"comparison": comparison}),
            "plots.transplants": (plots.transplants, {"comparison": comparison}),
            "plots.parameters": (plots.parameters, {"calibration": calibrated}),
            "plots.fit": (plots.fit, {"calibration": calibrated}),
        }


@pytest.mark.parametrize("name", PUBLIC)
def test_a_wrong_argument_is_refused_by_name(name, baselines):
    function, baseline = baselines[name]
    assert (function.__func__ if inspect.ismethod(function) else function) is PUBLIC[name]
    assert argument_faults(function, baseline, ACCEPTED.get(name)) == []


def test_an_edits_value_is_refused_by_name():
    baseline = {"layer": "elevation", "within": [(0, 0), (9, 0), (9, 9)], "value": 0}
    assert argument_faults(experiments.Edit, baseline, {"value": ["negative"]}) == []
