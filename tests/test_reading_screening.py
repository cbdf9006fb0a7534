import numpy as np
import pandas as pd
import pytest

from workbench.tracks import read_tracks


def hourly(step=200, count=500, seed=1):
    x, y = np.random.default_rng(seed).normal(0, step, (2, count)).cumsum(axis=1) + 1e6
    return pd.DataFrame({"id": "A", "time": pd.date_range("2004-05-01", periods=count, freq="h"), "x": x, "y": y})


@pytest.mark.parametrize("rows", [[100], [1, 498], [100, 102], list(range(10, 490, 24))])
def test_spikes_are_set_aside_counted_and_shown(rows):
    frame = hourly().assign(row=range(500))
    frame.loc[rows, "x"] += 15_000
    tracks = read_tracks(frame)
    assert tracks.reading.suspect.row.tolist() == rows
    assert tracks.reading.suspect.x.tolist() == frame.x[rows].tolist()
    assert (tracks.reading.dropped, tracks.summary()["suspect"]) == ({"spike": len(rows)}, {"A": len(rows)})
    assert len(tracks.fixes) == 500 - len(rows)
    kept = read_tracks(frame, keep_suspect=True)
    assert (len(kept.fixes), kept.reading.dropped, len(kept.reading.suspect)) == (500, {}, 0)


def test_a_wild_fix_does_not_choose_the_crs():
    frame = hourly().assign(lon=lambda f: f.x / 1e5 - 125.5, lat=lambda f: f.y / 1e5 + 41.7).drop(columns=["x", "y"])
    frame.loc[9, "lon"] *= -1
    tracks = read_tracks(frame)
    assert (tracks.crs.to_epsg(), tracks.reading.dropped) == (32611, {"spike": 1})
    assert np.isfinite(tracks.reading.suspect[["x", "y"]]).all(axis=None)


def test_real_journeys_are_kept():
    migrant, returning, slow_trip, commuter, flier = (hourly() for _ in range(5))
    migrant.loc[200:, "x"] += 80_000
    returning.loc[200:230, "x"] += 40_000
    slow_trip.loc[200, "x"] += 4000
    commuter.loc[2::5, "x"] += 40_000  # a seabird, from its nest and back
    flier.loc[100, "x"] += 45_000  # no faster than on its way south
    flier.loc[300:, "y"] -= 50_000 * np.arange(1, 201).clip(max=10)
    for frame in migrant, returning, slow_trip, commuter, flier, hourly(step=30_000), hourly(step=30_000, count=8):
        assert not read_tracks(frame).reading.dropped


def test_of_two_fixes_at_one_time_the_likelier_is_kept():
    frame = hourly()
    doubled = pd.concat([frame.loc[[0, 50]].assign(x=9e5), frame, frame.loc[[60, 499]].assign(x=9e5)])
    tracks = read_tracks(doubled)
    assert tracks.fixes.x.tolist() == frame.x.tolist()
    assert tracks.reading.dropped == {"repeated_time": 4}
    assert len(read_tracks(doubled, keep_suspect=True).fixes) == 504


def test_a_stationary_ending_is_flagged_and_kept():
    dropped, resting, paused = hourly(), hourly().assign(id="B"), hourly().assign(id="C")
    for frame, rows in (dropped, slice(400, None)), (resting, slice(490, None)), (paused, slice(100, 300)):
        frame.loc[rows, ["x", "y"]] = np.random.default_rng(2).normal(1.005e6, 8, frame.loc[rows, ["x", "y"]].shape)
    dropped.loc[450, "x"] += 150
    tracks = read_tracks(pd.concat([dropped, resting, paused]))
    assert tracks.animals["stationary_since"].dropna().to_dict() == {"A": dropped.time[400].tz_localize("UTC")}
    assert any("stationary ending" in note and "A (2004-05-17)" in note for note in tracks.reading.notes)
    assert len(tracks.fixes) == 1500


@pytest.mark.parametrize(("ending", "flagged"), [(40, False), (200, True)])
def test_a_still_ending_is_weighed_against_the_animals_own_rests(ending, flagged):
    frame = hourly()
    for first, last in (20, 55), (100, 135), (200, 235), (500 - ending, 499):
        frame.loc[first:last, ["x", "y"]] = frame.loc[first, ["x", "y"]].to_numpy(float)
    assert read_tracks(frame).animals["stationary_since"].notna().all() == flagged
