"""Every public call of the walks and their figures refuses a wrong argument, and names it."""

import public_api
import pytest
from support.arguments import argument_faults

from workbench import walks

MODULES = "workbench.walks", "workbench.walks.theory", "workbench.plots.walks"
RESULTS = walks.Walk, walks.Race  # which users read, but do not make
CALLS = {
    name.removeprefix("workbench."): value
    for module in MODULES
    for name, value in public_api.public_objects(module).items()
    if not public_api.is_property(value) and value not in RESULTS
}
ACCEPTED = {
    "direction": ["negative"],  # clockwise from east
    "n": ["table"],  # an array of counts may have any shape
    "name": ["text"],
    # These durations may be as long as one likes, since the search or the track ends first.
    "max_gap": ["huge"],
    "renewal": ["huge"],
    "scan_cost": ["huge"],
    "until": ["huge"],
}


@pytest.fixture(scope="module")
def baselines():
    walk = walks.composite(3, 40, seed=1)
    lengths = {"lengths": walks.moves(walk)}
    brief = {"replicates": 3, "duration": 20, "seed": 1}
    prey = walks.uniform_prey(100, seed=1)
    race = walks.search(prey, "levy", **brief)
    turns = {"step": 10, "c": 0.5}
    return {f"walks.{name}": {"walkers": 1, "steps": 3, "seed": 1} for name in walks.WALKS} | {
        "walks.Prey": {"xy": [[0, 0]], "side": 1},
        "walks.Searcher": {"kind": "cue_driven"},
        "walks.Walk.at_speed": {"self": walk, "speed": 1, "every": 60},
        "walks.Walk.expected_msd": {"self": walk, "n": 3},
        "walks.cue_driven_advantage": brief,
        "walks.fit_move_lengths": lengths,
        "walks.fitted_curves": lengths,
        "walks.mean_squared_displacement": {"walk": walk},
        "walks.move_frequency": lengths,
        "walks.move_survival": lengths,
        "walks.moves": {"tracks": walk},
        "walks.naive_exponents": lengths,
        "walks.patchy_prey": {"items": 10},
        "walks.search": {"prey": prey, "searchers": "levy"} | brief,
        "walks.straight_efficiency": {"density": 0.01},
        "walks.uniform_prey": {"items": 10},
        "walks.theory.analysis_sinuosity": turns,
        "walks.theory.asymptotic_msd": {"n": 3} | turns,
        "walks.theory.biased_msd": {"n": 3} | turns,
        "walks.theory.correlated_msd": {"n": 3} | turns,
        "walks.theory.diffusion_coefficient": {"speed": 1} | turns,
        "walks.theory.general_msd": {"n": 3, "step": 10, "cosines": [0.5, 0.25]},
        "walks.theory.mean_free_path": turns,
        "walks.theory.sinuosity": turns,
        "walks.theory.square_msd": {"n": 3, "step": 10},
        "plots.walks.cue_driven_advantage": {"table": walks.cue_driven_advantage(**brief)},
        "plots.walks.efficiency": {"race": race},
        "plots.walks.mean_squared_displacement": {"walk": walk},
        "plots.walks.model_weights": {"fits": walks.fit_move_lengths(**lengths)},
        "plots.walks.move_frequency": lengths,
        "plots.walks.move_survival": lengths,
        "plots.walks.paths": {"walk": walk},
        "plots.walks.search_map": {"race": race, "searcher": "levy"},
        "plots.walks.search_maps": {"race": race},
    }


@pytest.mark.parametrize("name", CALLS)
def test_wrong_arguments_are_refused_by_name(name, baselines):
    function, baseline = CALLS[name], dict(baselines[name])
    if "self" in baseline:
        function = getattr(baseline.pop("self"), function.__name__)
    assert argument_faults(function, baseline, ACCEPTED) == []


@pytest.mark.parametrize("kind", ["levy", "truncated_levy", "composite", "truncated_composite", "straight"])
def test_every_kind_of_searcher_checks_its_settings(kind):
    assert argument_faults(walks.Searcher, {"kind": kind}) == []
