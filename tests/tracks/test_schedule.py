"""Intervals, bursts and gaps, and that no analysis takes them for movement."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.ranging import fixes_of, residents, tracks_of

import workbench as wb
from workbench import paths


def straight(name, hours, speed=1.0):
    return fixes_of(name, hours, speed * 3600 * np.asarray(hours, float), 0.0)


def in_bursts(size, apart, every=1, seed=1):
    """A forager with two modes, and the same with each fix made a burst. Hours."""
    walk = wb.walks.two_scale(1, seed=seed).fixes
    rows, rng = np.arange(len(walk)).repeat(size), np.random.default_rng(0)
    x, y = (10 * walk[axis].to_numpy()[rows] + rng.normal(0, 3, len(rows)) for axis in "xy")
    fixes = fixes_of("A", every * rows + apart * np.tile(np.arange(size), len(walk)), x, y)
    return tracks_of(fixes[::size]), tracks_of(fixes)


@pytest.mark.parametrize(("size", "apart", "every"), [(5, 1 / 3600, 1), (3, 5 / 60, 2), (20, 1 / 3600, 24)])
def test_a_burst_counts_as_one_fix(size, apart, every):
    single, bursts = in_bursts(size, apart, every)
    assert paths.usual_interval(bursts) == 3600 * every
    moves = paths.steps(bursts)
    pd.testing.assert_frame_equal(moves.set_axis(moves.index // size), paths.steps(single))
    pd.testing.assert_frame_equal(paths.statistics(bursts), paths.statistics(single))
    assert paths.phases(bursts)["mode"].tolist() == paths.phases(single)["mode"].repeat(size).tolist()
    assert wb.spaceuse.diffusion(bursts).item() == wb.spaceuse.diffusion(single).item()
    assert len(paths.steps(bursts, max_gap=np.inf)) == len(bursts.fixes) - 1


def test_modes_of_bursts_belong_to_their_first_fixes():
    single, bursts = in_bursts(5, 1 / 3600)
    fit, plain = (paths.hidden_markov(tracks, starts=2) for tracks in (bursts, single))
    pd.testing.assert_frame_equal(fit.states.set_axis(fit.states.index // 5), plain.states)
    pd.testing.assert_series_equal(
        paths.patch_path(bursts, fit).fixes["stay"], paths.patch_path(single, plain).fixes["stay"]
    )


def test_one_quick_fix_changes_nothing():
    hours = np.sort(np.r_[0:400:2, 100 + 40 / 3600])
    table = paths.statistics(tracks_of(straight("A", hours))).loc["A"]
    assert table[["steps", "interval", "mean_step"]].tolist() == [199, 7200, 7200]


def test_a_collar_that_sleeps_at_night_keeps_its_daytime_interval():
    hours = np.array([24 * day + minute / 60 for day in range(20) for minute in range(0, 360, 5)])
    tracks = tracks_of(straight("A", hours))
    assert paths.usual_interval(tracks) == wb.spaceuse.kernel_density(tracks).areas()["interval"].item() == 300
    assert len(paths.steps(tracks)) == 20 * 71


def test_animals_are_compared_at_one_interval_which_is_stated():
    changing = np.r_[0:100:0.25, 100:500]
    herd = tracks_of(
        straight("A", changing), straight("B", np.arange(500)), straight("C", 0.3 + np.arange(0, 500, 0.5))
    )
    table = paths.statistics(herd)
    assert set(table["interval"]) == {3600} and table["mean_step"].tolist() == pytest.approx([3600] * 3)
    assert paths.statistics(herd, every="4h")["mean_step"].tolist() == pytest.approx([4 * 3600] * 3, rel=0.002)
    threes, fives = straight("A", np.arange(600) / 20), straight("B", np.arange(100) / 12)
    assert paths.usual_interval(tracks_of(threes, fives)) == 900


def test_an_animal_that_the_interval_cannot_serve_is_named_and_gets_no_result():
    walks = wb.walks.two_scale(10, 300, interval="1h", seed=1).fixes.drop(columns="behaviour")
    herd = tracks_of(walks.assign(id=walks["id"].astype(str)), straight("daily", 24 * np.arange(30)))
    with pytest.warns(UserWarning, match="No two fixes of daily are 1 h apart"):
        table = paths.statistics(herd)
    assert table.loc["daily", "steps"] == 0 and table.loc["daily", "mean_step":"straightness"].isna().all()
    fit = paths.hidden_markov(herd, starts=2)
    assert "daily" not in set(fit.states["id"]) and "No two fixes of daily" in fit.notes[-1]
    assert paths.phases(herd).query("id == 'daily'")["mode"].isna().all()


def test_fixes_at_uneven_times_of_day_get_an_interval_with_turns():
    hours = np.arange(2400)
    table = paths.statistics(tracks_of(straight("A", hours[np.isin(hours % 24, [8, 16])]))).loc["A"]
    assert table[["interval", "turns"]].tolist() == [86_400, 98]


def test_an_interval_that_the_fixes_do_not_fall_on_is_not_claimed():
    assert paths.statistics(tracks_of(straight("A", np.arange(0, 900, 2))), every="15h")["interval"].item() == 14 * 3600


def test_error_that_lasts_some_seconds_does_not_pass_for_movement():
    walk = wb.walks.correlated(1, 20_000, step_length=0.3, mean_cosine=0.9995, interval="1s", seed=1).fixes
    dx, dy = residents(1, len(walk))[:, 0] * 0.022  # 5 m, forgotten in about ten seconds
    noisy = tracks_of(walk.assign(x=walk["x"] + dx, y=walk["y"] + dy))
    assert paths.statistics(noisy)["speed"].item() == pytest.approx(0.3, rel=0.05)


def test_a_drifting_clock_loses_no_steps():
    tracks = tracks_of(straight("A", np.random.default_rng(1).uniform(1.0, 1.1, 1000).cumsum()))
    assert paths.statistics(tracks)["steps"].item() == 999


@pytest.mark.parametrize(("speed", "error"), [(1, 3), (0.2, 5), (5, 10)])
def test_gps_error_does_not_pass_for_movement(speed, error):
    walk = wb.walks.correlated(1, 20_000, step_length=speed, mean_cosine=0.999, interval="1s", seed=1).fixes
    exact, noisy = (
        tracks_of(walk.assign(x=walk["x"] + dx, y=walk["y"] + dy))
        for dx, dy in ((0, 0), np.random.default_rng(1).normal(0, error, (2, len(walk))))
    )
    assert paths.usual_interval(exact) == 1
    assert paths.statistics(noisy)["speed"].item() == pytest.approx(speed, rel=0.05)


def test_rounding_does_not_pass_for_movement():
    walk = wb.walks.correlated(1, 5000, step_length=20, mean_cosine=0.95, interval="10min", seed=1).fixes
    rounded = paths.statistics(tracks_of(walk.assign(x=walk["x"].round(-2), y=walk["y"].round(-2)))).iloc[0]
    exact = paths.statistics(tracks_of(walk), every=rounded["interval"]).iloc[0]
    measures = ["mean_step", "sinuosity", "diffusion"]
    assert rounded["interval"] > 600 and rounded[measures].tolist() == pytest.approx(exact[measures].tolist(), rel=0.1)


@pytest.mark.parametrize("walks_on", [False, True])
def test_a_gap_is_not_time_spent_in_place(walks_on):
    hours = np.r_[0:200, 920:1120]
    tracks = tracks_of(fixes_of("A", hours, 500.0 * (hours if walks_on else np.arange(400)), 0.0))
    for measure in paths.residence_time(tracks, 300, "2h"), paths.first_passage_time(tracks, 300):
        assert measure.dropna().to_numpy() == pytest.approx(np.full(398, 1.2 * 3600))


def test_a_stay_counts_only_the_time_that_was_tracked():
    tracks = tracks_of(fixes_of("A", np.r_[0:12, 700:712], np.r_[-1e3, np.zeros(22), 1e3], 0.0))
    assert paths.residence_time(tracks, 100)[5] / 3600 == pytest.approx(20.2)
    assert paths.residence_time(tracks, 100, max_gap=np.inf)[5] / 3600 == pytest.approx(709.2)


def test_no_step_spans_a_break_in_a_recorded_track():
    tracks = tracks_of(straight("A", np.arange(20)).assign(track_seg_id=np.arange(20) // 10))
    assert paths.steps(tracks).index.tolist() == paths.steps(paths.at_one_interval(tracks)).index.tolist()
    assert 9 not in paths.steps(tracks).index and len(paths.steps(tracks)) == 18


def test_one_lost_fix_does_not_move_the_time_of_the_daily_positions():
    hours = np.arange(6, 2406, 2)
    for kept in hours, np.delete(hours, 120):
        assert set(paths.daily(tracks_of(straight("A", kept))).fixes["slot"].dt.hour) == {6}


@given(st.integers(0, 1000), st.sampled_from([1800, 3600, 5 * 3600]))
def test_steps_at_one_interval_are_what_a_plain_search_finds(seed, every):
    seconds = np.random.default_rng(seed).integers(61, 3000, 200).cumsum()
    tracks = tracks_of(straight("A", seconds / 3600))
    seconds, kept = seconds[tracks.schedule.leads], [seconds[0]]
    while len(later := seconds[seconds >= kept[-1] + every * 7 / 8]):
        near = later[later <= kept[-1] + every * 9 / 8]
        kept.append(near[np.abs(near - kept[-1] - every).argmin()] if len(near) else later[0])
    even = paths.at_one_interval(tracks, every)
    assert np.diff(even.seconds).tolist() == np.diff(kept).tolist()
    assert paths.steps(even)["duration"].tolist() == [lag for lag in np.diff(kept) if lag <= every * 9 / 8]


def test_real_elk_on_two_schedules_step_alike(shared):
    table = paths.statistics(wb.read_tracks(shared / "data/yahatinda/elk8_summer.csv"))
    assert set(table["interval"]) == {3600}
    assert table.loc[["GR104", "YL96"], "mean_step"].tolist() == pytest.approx([209, 209], rel=0.02)
