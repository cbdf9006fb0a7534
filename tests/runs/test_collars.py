import numpy as np
import pandas as pd
import pytest
from support.scenarios import evolved

import workbench as wb


@pytest.mark.parametrize("hours", [13, 24])
def test_daily_collars_are_the_saved_tracks(hours):
    run = evolved({"season.active_hours": hours})
    columns = ["id", "time", "x", "y"]
    pd.testing.assert_frame_equal(run.tracks(every="1D").fixes[columns], run.tracks().fixes)


def test_each_fix_has_the_place_and_behaviour_of_its_bout(run):
    fixes = run.tracks(False, generation=2, every="7min").fixes
    bouts = run.replay(2).bouts()
    truth = pd.merge_asof(fixes[["id", "time"]].sort_values("time"), bouts, on="time", by="id").sort_values(
        ["id", "time"]
    )
    for name in "x", "y", "behaviour":
        assert list(fixes[name]) == list(truth[name])
    lived = bouts.groupby("id")["duration"].sum()
    assert list(fixes.groupby("id").size()) == list(np.ceil(lived / 420).astype(int))
    assert set(fixes["behaviour"]) == {"forage", "idle", "explore", "rest"}
    assert list(fixes["behaviour"] == "forage") == list(truth["intake"] > 0)


def test_error_and_missed_fixes_are_as_asked_and_repeatable(run):
    perfect = run.tracks(every="5min")
    noisy = run.tracks(every="5min", gps_error=20, missed=0.3)
    fixes = noisy.fixes
    assert len(fixes) / len(perfect.fixes) == pytest.approx(0.7, abs=0.02)
    assert [(fixes["x"] - fixes["true_x"]).std(), (fixes["y"] - fixes["true_y"]).std()] == pytest.approx(
        [20, 20], rel=0.03
    )
    assert set(wb.paths.steps(noisy)["duration"]) == {300}
    assert fixes.equals(run.tracks(every="5min", gps_error=20, missed=0.3).fixes)
    assert not fixes.equals(run.tracks(every="5min", gps_error=20, missed=0.3, seed=2).fixes)


@pytest.mark.parametrize(
    ("collar", "message"),
    [({"every": 0.001}, "past the limit"), ({"missed": 5}, "missed must"), ({"gps_error": -1}, "gps_error must")],
)
def test_mistakes_are_named(collar, message, run):
    with pytest.raises(wb.WorkbenchError, match=message):
        run.tracks(**collar)
