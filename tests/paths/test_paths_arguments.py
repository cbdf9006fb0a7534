"""Every public analysis of paths refuses a wrong argument, in an error that names it."""

import inspect

import public_api
import pytest
from support.arguments import argument_faults

import workbench as wb
from workbench import paths

FUNCTIONS = {
    name.removeprefix("workbench.paths."): value
    for name, value in public_api.public_objects("workbench.paths").items()
    if value is not paths.HiddenMarkov  # a result, which users do not make
}
NO_LIMIT = {"max_gap": ["huge"], "max_absence": ["huge"]}  # even infinity is right for these


@pytest.fixture(scope="module")
def required():
    """A good value for each argument that has no default."""
    walk = wb.walks.two_scale(2, 100, seed=1)
    return {
        "tracks": walk,
        "first": walk,
        "second": walk,
        "modes": paths.phases(walk),
        "radius": 50,
        "step_length": 20,
        "distances": [1, 2, 4],
    }


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrong_argument_is_refused_by_name(name, required):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    baseline = {argument: required[argument] for argument, about in parameters.items() if about.default is about.empty}
    quicker = {"starts": 1, "intervals": ["2h"], "lengths": [20], "radii": [50]}
    baseline |= {argument: value for argument, value in quicker.items() if argument in parameters}
    assert argument_faults(FUNCTIONS[name], baseline, NO_LIMIT) == []


@pytest.mark.parametrize(
    ("function", "argument"),
    [
        (paths.by_interval, "intervals"),
        (paths.by_step_length, "lengths"),
        (paths.by_radius, "radii"),
        (paths.first_passage_time, "radius"),
    ],
)
def test_an_empty_list_of_scales_is_refused(function, argument, required):
    with pytest.raises(wb.WorkbenchError, match=argument):
        function(required["tracks"], [])
