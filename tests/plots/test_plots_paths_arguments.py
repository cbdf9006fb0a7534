"""Every figure of tracks and maps refuses a wrong argument, in an error that names it."""

import inspect

import public_api
import pytest
from support.arguments import argument_faults

import workbench as wb
from workbench import paths, plots

FILES = {"maps", "modes", "movement", "saving", "suspects", "track_maps"}
FUNCTIONS = {
    function.__name__: function
    for function in public_api.public_objects("workbench.plots").values()
    if function.__module__.removeprefix("workbench.plots.") in FILES
}


@pytest.fixture(scope="module")
def required(run):
    """A good value for each argument that has no default."""
    walk = wb.walks.two_scale(2, 100, seed=1)
    return {
        "tracks": walk,
        "first": walk,
        "second": walk,
        "modes": paths.phases(walk),
        "fit": paths.hidden_markov(walk, starts=1),
        "values": paths.visits(walk, 50),
        "table": paths.by_radius(walk, [50]),
        "measure": "visits",
        "grass": run.replay().grass(1),
        "source": run,
        "figure": plots.tracks(walk),
        "path": "figure.html",
    }


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrong_argument_is_refused_by_name(name, required, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    baseline = {argument: required[argument] for argument, about in parameters.items() if about.default is about.empty}
    if name == "by_scale":
        baseline["beside"] = baseline["table"]  # or its names are not used
    if name == "save":
        baseline["overwrite"] = True
    assert argument_faults(FUNCTIONS[name], baseline) == []


def test_maps_that_lack_a_layer_or_an_axis_are_refused(run, required):
    with pytest.raises(wb.WorkbenchError, match="source has no layer 'risk'"):
        plots.landscape(run.maps.drop_vars("risk"))
    with pytest.raises(wb.WorkbenchError, match="maps has no layer 'forage'"):
        plots.tracks(required["tracks"], maps=run.maps.drop_vars("forage"))
    with pytest.raises(wb.WorkbenchError, match="grass must be one map"):
        plots.vegetation(required["grass"].isel(x=0))
