"""A quick part of tests/benchmarks/intervals.py, and intervals against closed forms."""

import numpy as np
import pytest
from scipy import stats
from support.populations import Population, daily_moves, daily_tracks

from workbench import paths, walks
from workbench.paths.weibull import weibull_estimates
from workbench.utils.intervals import jackknife, ratio, share_interval
from workbench.walks.search_race import mean_finds

RANGES = {"turn percentiles": (-np.pi, np.pi), "turns_forward": (0, 1), "turns_back": (0, 1), "returns": (0, 1)}


@pytest.mark.parametrize(("kind", "animals"), [("Brownian", 3), ("unlike animals", 3), ("unlike and unequal", 8)])
def test_intervals_hold_the_truth_and_stay_in_range(kind, animals):
    rng = np.random.default_rng(5)
    trials = Population(daily_moves(kind, 2000, rng)).trials(animals, 100, rng).dropna()
    held = trials.groupby("quantity")["held"].mean()
    assert len(held) == 12 and held.mean() >= 0.94
    assert held.min() >= 0.88  # of 100 samples, where 95 are expected
    for quantity, rows in trials.groupby("quantity"):
        least, most = RANGES.get(quantity, (0, np.inf))
        assert rows["low"].between(least, rows["value"]).all() and rows["high"].between(rows["value"], most).all()


def test_with_many_animals_intervals_are_near_students():
    moves = daily_moves("Brownian", 200, np.random.default_rng(1))
    tracks = daily_tracks(moves)
    step = paths.pattern_intervals(tracks).loc["displacement_mean"]
    msd = paths.mean_squared_displacement(tracks).loc["all", 30]
    assert step["value_high"] - step["value_low"] == pytest.approx(3.94 * stats.sem(np.abs(moves).mean(1)), rel=0.02)
    true_sd = 30 * 2 * 100**2 * np.sqrt(1 + 4 / 30)  # of R², after 30 exponential steps of 100 m
    assert msd["msd_high"] - msd["msd_low"] == pytest.approx(3.94 * true_sd / np.sqrt(200), rel=0.2)


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.array([1.0, 4, 2, 9])
    assert jackknife(ratio, values, np.ones(4)) == pytest.approx((4, stats.sem(values)))


@pytest.mark.parametrize("hits", [0, 7, 40])
def test_a_share_is_never_surer_than_independent_trials(hits):
    exact = stats.binomtest(hits, 40).proportion_ci()
    assert [float(limit) for limit in share_interval(hits / 40, 0, 40)[1:]] == pytest.approx(list(exact))


@pytest.mark.parametrize("animals", [3, 6, 30])
def test_weibull_intervals_hold_the_truth(animals):
    distances = 50 * np.random.default_rng(1).weibull(1.5, (3000, animals))
    for found, truth in zip(weibull_estimates(distances), (1.5, 50), strict=True):
        assert 0.93 <= np.mean((found.low < truth) & (truth < found.high)) <= 0.985


def test_animals_with_no_steps_are_no_replicates():
    moves = daily_moves("Brownian", 5, np.random.default_rng(1))
    moves[2:] = np.nan
    assert paths.pattern_intervals(daily_tracks(moves))["value_low"].drop("returns").isna().all()


def test_a_walk_has_no_band_until_its_rare_long_moves_could_have_been_seen():
    table = walks.mean_squared_displacement(walks.composite(5, 100, seed=1))
    assert table["msd_high"][1:5].isna().all() and table["msd_high"][20:].notna().all()


def test_the_band_of_three_walkers_holds_theory():
    rows = [walks.mean_squared_displacement(walks.brownian(3, 30, seed=seed)).iloc[-1] for seed in range(200)]
    assert np.mean([0 < row["msd_low"] <= row["theory"] <= row["msd_high"] for row in rows]) >= 0.94


@pytest.mark.parametrize("replicates", [3, 8])
def test_short_searches_among_patches_hold_the_closed_form(replicates):
    race = walks.search(walks.patchy_prey(seed=1), "straight", replicates=500 * replicates, duration=500, seed=1)
    found = mean_finds(race.replicates["found"].to_numpy().reshape(500, -1), 2.5)
    assert np.mean((found.low <= 2.5) & (found.high >= 2.5)) >= 0.93
