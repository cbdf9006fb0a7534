"""Every public call of the replication, and of its figures, refuses a wrong argument by name."""

import inspect

import public_api
import pytest
from support.arguments import argument_faults
from support.scenarios import SMALL_STUDY

from workbench import replication
from workbench.plots import replication as plots

TINY = SMALL_STUDY | {"evolution.elk": 6, "season.days": 4}
PUBLIC = {
    name.removeprefix("workbench.").replace("replication.", ""): value
    for module in ("workbench.replication", "workbench.plots.replication")
    for name, value in public_api.public_objects(module).items()
    if not public_api.is_property(value)
}


@pytest.fixture(scope="module")
def baselines():
    """By name, a call and arguments with which it succeeds."""
    replicating = {"replicates": 1, "generations": 1, "changes": TINY, "progress": False}
    study = replication.replicate(**replicating)
    figures = plots.figure3, plots.figure4, plots.figure5, plots.figure6, plots.figure7, plots.figure8
    return {
        "replicate": (replication.replicate, replicating),
        "herd_quantiles": (replication.herd_quantiles, {}),
        "against_real_elk": (replication.against_real_elk, {"simulated": study.tracks("patchy")}),
        "Study": (replication.Study, {"experiment": study.experiment}),
        "Study.tracks": (study.tracks, {"landscape": "patchy"}),
        **{f"plots.{figure.__name__}": (figure, {"study": study}) for figure in figures},
    }


@pytest.mark.parametrize("name", PUBLIC)
def test_a_wrong_argument_is_refused_by_name(name, baselines):
    function, baseline = baselines[name]
    assert (function.__func__ if inspect.ismethod(function) else function) is PUBLIC[name]
    assert argument_faults(function, baseline) == []
