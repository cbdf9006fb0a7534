"""Any public function that is given the wrong kind of thing says so, in an error that a user can mend."""

import functools
import inspect

import pandas as pd
import pytest
from support.scenarios import evolved, small

import workbench as wb
from workbench import experiments, paths, plots, replication, spaceuse, walks

WRONG = [object(), "wrong", -1.5, 1e300, [[], 1]]
INTERNAL = {"of", "in_step", "simulate", "geodesics", "lag", "xy_of", "snapshot", "start", "replace"}
SLOW = "workbench.live", "workbench.analyse", "workbench.replication.replicate"  # when an argument does no harm
STARRED = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
SMALLER = {"progress": False, "replicates": 3, "starts": 1, "duration": 100, "generations": 6, "every": "6h"}


@functools.cache
def calls():
    """By name: a function, and the least that it needs."""
    run, scenario = evolved(), small({"evolution.generations": 1, "evolution.elk": 8, "season.days": 3})
    replay, walk, race = run.replay(), walks.two_scale(3, 150, seed=1), walks.search(replicates=3, duration=100)
    ranges, modes, lengths = spaceuse.bridge_density(walk), paths.phases(walk), walks.moves(walks.composite(seed=1))
    compared = experiments.compare(scenario, {"safe": {"predation.hazard": 0}}, 1, seasons=1, progress=False)
    usual = {"tracks": walk, "walk": walk, "run": run, "scenario": scenario, "scenarios": scenario, "race": race}
    usual |= {"densities": ranges, "modes": modes, "lengths": lengths, "first": walk, "second": walk, "elk": 0}
    usual |= {"comparison": compared, "experiment": compared.experiment, "treatment": "safe", "row": 0, "day": 1}
    usual |= {"radius": 50, "distance": 50, "area": (0, 0, 50), "step_length": 20, "n": 5, "step": 10, "c": 0.5}
    usual |= {"path": "out", "out": "out", "sense": "risk", "searcher": "levy", "speed": 1, "density": 0.01}
    own = {
        paths.fit_weibull: {"distances": [1, 2, 4]},
        spaceuse.difference_density: {"first": 0, "second": 1},
        spaceuse.rice_probability: {"offset": 1, "sigma": 1},
        walks.theory.general_msd: {"cosines": [0.5] * 4},
        walks.Searcher: {"kind": "cue_driven"},
        walks.Prey: {"xy": [[0, 0]], "side": 1},
        experiments.grid: {"values": {"grass.maturing": [0.1]}},
        experiments.space_filling: {"ranges": {"grass.maturing": (0.1, 0.2)}, "points": 2},
        experiments.Edit: {"layer": "risk", "value": 0},
        experiments.compare: {"baseline": scenario, "treatments": {"safe": {"predation.hazard": 0}}},
        plots.save: {"figure": plots.tracks(walk), "path": "figure.html"},
        plots.along_track: {"values": paths.visits(walk, 50)},
        plots.by_scale: {"table": paths.by_radius(walk, [50]), "measure": "visits"},
        plots.vegetation: {"grass": replay.grass(1)},
        plots.spaceuse.density: {"source": ranges[0]},
        plots.spaceuse.ranges: {"source": ranges},
        wb.Tracks: {"fixes": walk.fixes},
        wb.read_tracks: {"source": walk.fixes},
        wb.analyse: {"source": walk},
        wb.Scenario.from_toml: {"text": "seed = 1"},
        walk.select: {"ids": 0},
    }
    modules = wb, paths, spaceuse, walks, walks.theory, experiments, replication, plots
    modules += plots.walks, plots.spaceuse, plots.experiments, plots.replication
    found = {f"{one.__name__}.{name}": getattr(one, name) for one in modules for name in one.__all__}
    found = {
        name: one for name, one in found.items() if inspect.isfunction(one) or (inspect.isclass(one) and one in own)
    }
    for holder in scenario, run, replay, walk, ranges, ranges[0], compared, compared.experiment:
        for name, method in inspect.getmembers(type(holder), inspect.isroutine):
            if (
                inspect.isfunction(getattr(method, "__func__", method))
                and method.__module__.startswith("workbench")
                and name[0] != "_"
                and name not in INTERNAL
            ):
                found[f"{type(holder).__name__}.{name}"] = getattr(holder, name)

    def needs(function):
        given, taken = own.get(function, {}), inspect.signature(function).parameters
        needed = {
            name: usual.get(name) for name, one in taken.items() if one.default is one.empty and one.kind not in STARRED
        }
        return needed | {name: value for name, value in SMALLER.items() if name in taken} | given

    return {name: (function, needs(function)) for name, function in found.items() if name not in SLOW}


def faults(name):
    function, needed = calls()[name]
    for argument, about in inspect.signature(function).parameters.items():
        if about.kind in STARRED or isinstance(about.default, bool):
            continue
        for wrong in [*WRONG, *[pd.DataFrame({"a": [1]})] * (about.default is about.empty)]:
            try:
                function(**needed | {argument: wrong})
            except wb.WorkbenchError:
                pass
            except Exception as error:
                yield f"{name}({argument}={type(wrong).__name__}): {error!r:.90}"


@pytest.mark.filterwarnings("ignore")
def test_a_wrong_argument_is_named_and_never_a_traceback(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(calls()) > 180
    assert [fault for name in calls() for fault in faults(name)] == []


@pytest.mark.parametrize("crs", [None, 4326])
def test_tracks_refuse_degrees_and_times_without_a_zone(crs):
    fixes = pd.DataFrame({"id": 1, "time": pd.date_range("2004", periods=2, tz=crs and "UTC"), "x": 9.0, "y": 46.0})
    with pytest.raises(wb.WorkbenchError, match="read_tracks"):
        wb.Tracks(fixes, crs)
