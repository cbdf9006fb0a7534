"""Each public function of runs, and each figure of one, refuses a wrong argument by its name."""

import inspect

import public_api
import pytest
from support.arguments import argument_faults
from support.scenarios import small

import workbench as wb

FIGURE_MODULES = {"workbench.plots.elk", "workbench.plots.evolution", "workbench.plots.seasons"}
PUBLIC = {
    name.removeprefix("workbench."): value
    for module in ("workbench", "workbench.plots")
    for name, value in public_api.public_objects(module).items()
    if inspect.isroutine(value)
    and not public_api.is_property(value)
    and (value.__module__.startswith("workbench.runs") or value.__module__ in FIGURE_MODULES)
}
ACCEPTED = {"path": ["text"], "out": ["text"], "population": ["text"]}  # text is a file's name


def baselines(run):
    """Give each function, and arguments with which it succeeds."""
    replay = run.replay()
    scenario = small({"evolution.generations": 1})
    return {
        "evolve": (wb.evolve, {"scenario": scenario, "progress": False}),
        "load_run": (wb.load_run, {"path": "run.nc"}),
        "Run.copy": (run.copy, {}),
        "Run.genomes": (run.genomes, {}),
        "Run.release": (run.release, {"scenario": scenario}),
        "Run.replay": (run.replay, {}),
        "Run.resume": (run.copy().resume, {"progress": False}),
        "Run.save": (run.save, {"path": "run.nc"}),
        "Run.summary": (run.summary, {}),
        "Run.tracks": (run.tracks, {}),
        "Replay.blinded": (replay.blinded, {"sense": "risk"}),
        "Replay.bouts": (replay.bouts, {}),
        "Replay.decisions": (replay.decisions, {"elk": 0, "day": 0}),
        "Replay.diary": (replay.diary, {"elk": 0}),
        "Replay.grass": (replay.grass, {"day": 1}),
        "Replay.networks": (replay.networks, {"elk": 0}),
        "Replay.tracks": (replay.tracks, {}),
        "Replay.worth": (replay.worth, {"senses": "risk"}),
        "plots.decision": (wb.plots.decision, {"decision": replay.decisions(0, 0)[0]}),
        "plots.diary": (wb.plots.diary, {"table": replay.diary(0)}),
        "plots.fitness": (wb.plots.fitness, {"run": run}),
        "plots.losses": (wb.plots.losses, {"run": run}),
        "plots.season": (wb.plots.season, {"run": run}),
        "plots.worth": (wb.plots.worth, {"table": replay.worth("risk")}),
    }


@pytest.fixture(scope="module")
def calls(run):
    return baselines(run)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_wrong_argument_is_refused_by_name(name, calls, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name == "load_run":
        run.save("run.nc")
    function, baseline = calls[name]
    assert argument_faults(function, baseline, ACCEPTED) == []


def test_every_baseline_is_of_a_public_function(calls):
    assert calls.keys() == PUBLIC.keys()


def test_the_map_of_a_replay_refuses_another_generation(run):
    replay = run.replay(2)
    wb.plots.season(replay, 2)
    with pytest.raises(wb.WorkbenchError, match="replay is of generation 2"):
        wb.plots.season(replay, 3)


def test_the_map_of_one_elk_refuses_several(run):
    with pytest.raises(wb.WorkbenchError, match="elk must be a whole number"):
        wb.plots.season(run, elk=[0, 1])
