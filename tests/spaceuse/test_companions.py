"""Animals that travel together, against pairs whose positions are known every minute."""

import itertools

import numpy as np
import pandas as pd
import pytest
from support.pairs import SCHEDULES, collared, true_pair
from support.ranging import START, fixes_of, tracks_of

from workbench import spaceuse
from workbench.spaceuse.companions import PairFixes, smoothed_separation


def seen_and_true(kind, schedule, gps_error=0):
    rng = np.random.default_rng(7)
    pair = true_pair(kind, rng)
    return collared(pair, schedule, rng, gps_error), np.abs(pair[0] - pair[1])


@pytest.mark.parametrize(
    ("kind", "slack", "schedule"),
    [
        *itertools.product(["at heel", "resting and running", "side by side"], [0.02], SCHEDULES),
        *itertools.product(["half the time"], [0.05], SCHEDULES),
        # Fixes an hour apart cannot show how loose a bond is, when the two wander further than that in an hour.
        *itertools.product(["loose"], [0.12], ["simultaneous", "5 min apart", "every 45 min"]),
    ],
)
def test_time_within_is_that_of_the_true_paths(kind, slack, schedule):
    tracks, apart = seen_and_true(kind, schedule, gps_error=10)
    found = spaceuse.time_within(tracks, 100, gps_error=10).iloc[0]
    assert found == pytest.approx((apart <= 100).mean(), abs=slack)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_independent_animals_keep_the_lectures_chances(schedule):
    tracks, _ = seen_and_true("independent", schedule)
    times = np.arange(3.3, 1400, 0.7) * 3600
    means, variances = [], []
    for _, own in tracks.fixes.groupby("id"):
        seconds = (own["time"] - START).dt.total_seconds().to_numpy()
        after = np.searchsorted(seconds, times)
        means.append(np.interp(times, seconds, own["x"] + 1j * own["y"]))
        variances.append(2 * 4 * (times - seconds[after - 1]) * (seconds[after] - times) / np.diff(seconds)[after - 1])
    expected = spaceuse.rice_probability(300, np.abs(means[0] - means[1]), np.sqrt(sum(variances)))
    asked = START + pd.to_timedelta(times, "s")
    found = spaceuse.meeting_within(tracks, 300, times=asked, diffusion=4, max_gap="1D")
    np.testing.assert_allclose(found["a", "b"], expected, atol=1e-5)


@pytest.mark.parametrize("schedule", ["simultaneous", "every 45 min"])
def test_meetings_and_the_difference_ud_follow_a_pair_that_parts_and_rejoins(schedule):
    tracks, apart = seen_and_true("half the time", schedule)
    chances = spaceuse.meeting_within(tracks, 100, every="10min")["a", "b"].dropna()
    truth = apart[((chances.index - START).total_seconds() // 60).astype(int)]
    assert chances[truth < 60].mean() > 0.95 and chances[truth > 300].mean() < 0.01
    share = spaceuse.difference_density(tracks, "a", "b", cell=10).share((0, 0, 100))
    assert share == pytest.approx((apart <= 100).mean(), abs=0.04)


def test_companions_on_the_earth_with_a_gap_a_long_rest_and_a_repeated_fix():
    rng, hours = np.random.default_rng(1), np.r_[0:200, 199, 300:500]
    path = (rng.normal(0, 150, (2, len(hours))) * (hours < 400)).cumsum(axis=1) + np.array([[594_000], [5.728e6]])
    tracks = tracks_of(fixes_of("cow", hours, *path), fixes_of("calf", hours, *path + 20), crs=26911)
    daily = spaceuse.time_within(tracks, 50, period="1D").iloc[:, 0]
    assert daily.isna().sum() == 3 and daily.dropna().min() > 0.98


def test_the_smoother_is_gaussian_conditioning():
    rng, count, error = np.random.default_rng(2), 7, 0.3
    points = rng.normal(0, 3, (count, 2, 1))
    points[[1, 4], 0] = points[[2, 5], 1] = np.nan
    variances, own, closing = rng.uniform(1, 4, (count, 2)), rng.uniform(0.05, 1, count), rng.uniform(0, 1, count)
    # The joint precision of all positions, from each step's transition and each fix.
    precision = np.diag(np.isfinite(points).ravel() / error)
    for moment in range(1, count):
        left = 1 / (1 + closing[moment])
        share = own[moment] * left * (1 + left) / 2
        noise = share * np.diag(variances[moment]) + (1 - share) * variances[moment].mean()
        step = np.zeros((2, 2 * count))
        step[:, 2 * moment - 2 : 2 * moment + 2] = np.hstack([-(left * np.eye(2) + (1 - left) / 2), np.eye(2)])
        precision += step.T @ np.linalg.inv(noise) @ step
    difference = np.kron(np.eye(count), [1, -1])
    covariance = difference @ np.linalg.inv(precision) @ difference.T
    mean = difference @ np.linalg.solve(precision, np.nan_to_num(points).ravel() / error)

    found = smoothed_separation(PairFixes(points, variances, np.ones(count), np.ones(count, bool), error), own, closing)
    np.testing.assert_allclose(found[0][0], mean, atol=1e-3)
    np.testing.assert_allclose(found[1], np.diag(covariance), atol=1e-3)
    np.testing.assert_allclose(found[2][:-1], np.diag(covariance, 1), atol=1e-3)


@pytest.mark.parametrize("kind", ["at heel", "independent"])
def test_bursts_of_noisy_fixes_change_little(kind):
    rng = np.random.default_rng(3)
    pair, minutes = true_pair(kind, rng), np.arange(0, 40_000, 120)
    hours, fixes = (minutes[:, None] / 60 + np.arange(5) / 3600).ravel(), []
    for name, places in zip("ab", pair, strict=True):
        seen = places[minutes].repeat(5) + rng.normal(0, 5, (len(hours), 2)) @ [1, 1j]
        fixes.append(fixes_of(name, hours, seen.real, seen.imag))
    truth = (np.abs(pair[0] - pair[1])[:40_000] <= 100).mean()
    assert spaceuse.time_within(tracks_of(*fixes), 100).iloc[0] == pytest.approx(truth, abs=0.02)
