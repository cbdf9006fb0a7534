import time

import numpy as np
import pandas as pd
import pytest
from support.scenarios import assert_same, evolved, small

import workbench as wb
from workbench.app.session.background import Background
from workbench.engine import season
from workbench.runs import lineage
from workbench.runs.snapshot import Viewport


@pytest.mark.slow
def test_the_class_sees_elk_learn():
    scenario = wb.Scenario.preset("classroom").updated({"seed": 1, "evolution.generations": 60})
    fitness = wb.evolve(scenario, progress=False).fitness
    assert fitness["mean"][-10:].mean() > 3 * fitness["mean"][1]
    assert fitness["survivors"][-10:].mean() > 2 * fitness["survivors"][1]


def test_the_history_agrees_with_the_last_elk(run):
    last, elk = run.fitness.loc[6], run.elk
    alive = elk[elk["fate"] == "alive"]
    assert list(run.fitness.index) == [1, 2, 3, 4, 5, 6]
    assert (last["mean"], last["best"]) == pytest.approx((elk["fitness"].mean(), elk["fitness"].max()))
    assert (last["survivors"], last["decisions"]) == (len(alive), elk["decisions"].sum())
    assert last["predation"] == pytest.approx((1 - alive["survival"]).sum())
    np.testing.assert_allclose(alive["fitness"], alive["fat"] * alive["survival"])


def test_tracks_are_each_mornings_positions(run):
    tracks, everyone = run.tracks(), run.tracks(survivors_only=False)
    assert 0 < len(tracks.animals) < len(everyone.animals) == 20
    assert set(tracks.animals["fixes"]) == {9} and set(tracks.animals["fate"]) == {"alive"}
    assert tracks.fixes["time"][0] == pd.Timestamp("2001-05-01 07:00", tz="UTC")
    mornings = run.replay().bouts().groupby(["id", "day"]).first().reset_index()
    both = mornings.merge(everyone.fixes, on=["id", "time", "x", "y"])
    assert len(both) == len(mornings)


def test_stopping_changes_nothing(run, tmp_path):
    evolved({"evolution.generations": 2}).resume(3, out=tmp_path / "run.nc", progress=False)
    assert_same(wb.load_run(tmp_path / "run.nc").resume(generations=6, progress=False), run)


def test_watching_changes_nothing(run, monkeypatch):
    monkeypatch.setattr(season, "DECISIONS_A_CALL", 1)
    watched = Background(wb.Run.start(small()), Viewport())
    while watched.run.generations < 6:
        watched.start()
        time.sleep(0.001)
        watched.pause()
        if watched.wait().generations:
            assert watched.frame.generation.checksum() == watched.run.last.checksum()
            watched.run.replay().bouts()
        next(watched.run.steps(), None)  # and a season that is begun, then dropped
        watched.start()
    assert_same(watched.wait(), run)
    np.testing.assert_array_equal(watched.frame.values, run.replay().snapshot(Viewport()).values)


def test_an_unset_seed_is_drawn_and_recorded():
    scenario = small({"seed": None})
    first, second = (wb.evolve(scenario, progress=False) for _ in range(2))
    assert scenario.seed is None and first.scenario.seed != second.scenario.seed
    assert not np.array_equal(first.genomes(), second.genomes())
    assert_same(wb.evolve(first.scenario, progress=False), first)


def test_a_run_keeps_its_own_scenario():
    scenario = small()
    run = wb.evolve(scenario, progress=False)
    scenario.grass.maturing = run.scenario.grass.maturing = 0.9
    assert run.scenario == small()


def test_every_generation_replays_as_it_was_lived(monkeypatch, tmp_path):
    monkeypatch.setattr(lineage, "KEYFRAME_EVERY", 4)
    run, lived = wb.Run.start(small({"evolution.generations": 10})), {}
    for _ in run.steps():
        lived[run.generations] = run.elk, run.genomes()
    run.save(tmp_path / "run.nc")
    for number, (elk, genomes) in lived.items():
        loaded = wb.load_run(tmp_path / "run.nc")
        pd.testing.assert_frame_equal(loaded.replay(number).elk, elk, check_exact=True)
        np.testing.assert_array_equal(loaded.genomes(number), genomes)


def test_one_elks_bouts_are_those_it_had_in_the_herd(run):
    replay = run.replay(3)
    everyone = replay.bouts()
    assert everyone["time"].is_monotonic_increasing
    pd.testing.assert_frame_equal(replay.bouts(7), everyone[everyone["id"] == 7].reset_index(drop=True))
    alive = replay.elk["fate"] == "alive"
    assert set(replay.bouts(alive)["id"]) == set(replay.elk.index[alive])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda run: run.replay(0), "generation must be a whole number from 1 to 6"),
        (lambda run: run.replay(2.5), "generation must be"),
        (lambda run: run.replay().grass(9), "day must be a whole number from 0 to 8"),
        (lambda run: run.replay().bouts([1, -1]), "elk must be a whole number from 0 to 19"),
        (lambda run: run.replay().bouts([True, False]), "elk must be"),
        (lambda run: run.replay().networks([1, 2]), "elk must be"),
        (lambda run: run.release(small({"evolution.delta_limit": 1})), "evolution.delta_limit = 10"),
        (lambda run: run.resume(5), "already has 6"),
        (lambda run: run.release(small({"networks.diet_nodes": 6})), "networks.diet_nodes = 5"),
        (lambda run: wb.evolve("patchy"), "Scenario.preset"),
    ],
)
def test_mistakes_are_named(mistake, message, run):
    with pytest.raises(wb.WorkbenchError, match=message):
        mistake(run.copy())


def test_a_population_moves_to_another_landscape(run, tmp_path):
    elsewhere = small({"landscape.kind": "foothills", "seed": 9, "evolution.elk": 40})
    released = run.release(elsewhere)
    assert sorted(released.elk["delta"]) == sorted(2 * list(run.elk["delta"]))
    wb.evolve(elsewhere, population=run, out=tmp_path / "moved.nc", progress=False)
    pd.testing.assert_frame_equal(wb.load_run(tmp_path / "moved.nc").replay(1).elk, released.elk)


def test_a_run_says_when_nobody_survives():
    with pytest.warns(UserWarning, match="No elk survived in 6 of the generations"):
        run = evolved({"landscape.peak_forage": 0, "body.start_fat": 1})
    assert run.summary()["generations_without_survivors"] == 6
    assert run.tracks().fixes.empty
