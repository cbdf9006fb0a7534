"""Walks against the lecture's formulas, and the formulas against sums worked out by hand."""

import itertools
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import workbench as wb
from workbench import paths, walks
from workbench.walks import theory

every_walk = pytest.mark.parametrize("walk", walks.WALKS.values(), ids=walks.WALKS)


def squares(walk):
    x, y = walk.positions
    return x**2 + y**2


def assert_within_error(walk, expected):
    found = squares(walk)
    error = found.std(axis=0) / np.sqrt(len(found))
    assert (np.abs(found.mean(axis=0) - expected) <= 4 * error + 1e-9 * (1 + expected)).all()


N = np.arange(31)


@pytest.mark.parametrize("b", [0, 0.5, 1])
@pytest.mark.parametrize(("c", "s"), [(0, 0), (0.8, 0), (0.9999, 0), (1, 0), (-0.5, 0), (0.7, 0.4), (0, -0.9)])
def test_correlated_walks_spread_as_theory_says(c, s, b):
    walk = walks.correlated(20_000, 30, step_length=3, mean_cosine=c, mean_sine=s, step_cv=b, seed=1)
    assert_within_error(walk, theory.correlated_msd(N, 3, c, b, s))
    assert walk.expected_msd(N) == pytest.approx(theory.correlated_msd(N, 3, c, b, s))


def test_a_biased_walks_c_is_the_square_of_its_headings_mean_cosine():
    walk = walks.biased(20_000, 30, heading_cosine=0.6, direction=2, step_cv=1, seed=1)
    steps = paths.steps(walk)
    assert np.exp(1j * steps["heading"]).mean() == pytest.approx(0.6 * np.exp(2j), abs=0.005)
    assert np.cos(steps["turn"]).mean() == pytest.approx(0.36, abs=0.005)
    assert_within_error(walk, theory.biased_msd(N, 10, 0.36, b=1))
    assert walk.theory["mean_cosine"] == pytest.approx(0.36)


def test_the_square_walk_comes_home_every_four_steps():
    assert squares(walks.square(3, 8, step_length=1)) == pytest.approx(np.tile([0, 1, 2, 1, 0, 1, 2, 1, 0], (3, 1)))
    assert theory.square_msd(np.arange(9), 1).tolist() == [0, 1, 2, 1, 0, 1, 2, 1, 0]
    assert_within_error(walks.square(20_000, 30, step_cv=0.5, seed=1), theory.square_msd(N, 10, 0.5))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("brownian", {"step_cv": 1}),
        ("biased", {"heading_cosine": 0}),
        ("biased_correlated", {"bias": 0.05, "step_cv": 1}),
        ("biased_correlated", {"bias": 0.5, "mean_cosine": 0.3, "direction": 1}),
        ("biased_correlated", {"bias": 0.02, "mean_cosine": 0.999}),
        ("single_process", {"bias": 0}),
        ("levy", {"mu": 7}),
        ("truncated_levy", {"mu": 1}),
        ("truncated_levy", {"mu": 3, "max_length": 100}),
        ("composite", {}),
        ("truncated_composite", {}),
    ],
)
def test_every_formula_that_a_walk_offers_holds(name, options):
    walk = walks.WALKS[name](10_000, 150, seed=2, **options)
    assert_within_error(walk, walk.expected_msd(np.arange(151)))


def test_formulas_are_the_general_sum_with_their_own_cosines():
    m = np.arange(1, 30)
    by_hand = [n * 4 * 1.25 + 2 * 4 * sum((n - k) * 0.7**k for k in range(1, n)) for n in N]
    assert theory.general_msd(N, 2, 0.7**m, 0.5) == pytest.approx(by_hand)
    assert theory.correlated_msd(N, 2, 0.7, 0.5) == pytest.approx(by_hand)
    assert theory.biased_msd(N, 2, 0.3) == pytest.approx(theory.general_msd(N, 2, np.full(29, 0.3)))
    assert theory.square_msd(N, 2) == pytest.approx(theory.general_msd(N, 2, np.cos(m * np.pi / 2)), abs=1e-9)


@given(st.floats(0, 1), st.floats(-np.pi, np.pi), st.floats(0, 2))
def test_one_step_is_its_own_square_and_more_are_the_general_sum(size, angle, b):
    z = size * np.exp(1j * angle)
    found = theory.correlated_msd(N, 2, z.real, b, z.imag)
    assert found[:2] == pytest.approx([0, 4 * (1 + b**2)], abs=1e-9)
    assert found == pytest.approx(theory.general_msd(N, 2, (z ** N[1:]).real, b), abs=1e-6)


@pytest.mark.parametrize("c", [1 - 10.0**-power for power in (1, 3, 4, 5, 8, 12, 16)])
def test_nothing_cancels_near_a_straight_line(c):
    exact, n = Fraction(c), 100
    expected = n + 2 * exact / (1 - exact) * (n - (1 - exact**n) / (1 - exact))
    assert theory.correlated_msd(n, 1, c) == pytest.approx(float(expected), rel=1e-10)


def test_diffusion_sinuosity_and_mean_free_path():
    c, s, b = 0.6, 0.3, 0.5
    lecture = 1000 * 10 * 10 * ((1 - c**2 - s**2) / ((1 - c) ** 2 + s**2) + b**2)
    assert theory.asymptotic_msd(1000, 10, c, b, s) == pytest.approx(lecture)
    assert 4 * theory.diffusion_coefficient(10, c, b, s, speed=2) * 5000 == pytest.approx(lecture)
    assert theory.correlated_msd(10**6, 10, c, b, s) == pytest.approx(1000 * lecture, rel=1e-5)
    assert theory.mean_free_path(10, 0.8) == pytest.approx(10 * 1.8 / 0.2)
    assert theory.mean_free_path(10, 0.8, b=1) == pytest.approx(10 / 0.2)
    assert theory.sinuosity(4, 0) == 1
    assert theory.sinuosity(4, np.exp(-(0.3**2) / 2)) == pytest.approx(0.3 / 2, rel=0.001)
    assert (theory.sinuosity(4, 1), theory.diffusion_coefficient(4, 1, speed=1)) == (0, np.inf)


def test_path_analyses_recover_the_process():
    walk = walks.correlated(1, 200_000, mean_cosine=0.95, step_cv=0.5, interval="5min", seed=1)
    expected = walk.theory.drop("mean_sine")
    assert paths.statistics(walk).loc[0, expected.index].tolist() == pytest.approx(expected.tolist(), rel=0.02)
    assert paths.sinuosity(walk, "analysis", step_length=30)[0] == pytest.approx(expected["sinuosity"], rel=0.1)


def test_a_brownian_walk_at_the_mean_free_path_spreads_alike():
    step = theory.mean_free_path(10, 0.8)
    walk = walks.brownian(20_000, 50, step_length=step, seed=1)
    assert squares(walk)[:, -1].mean() == pytest.approx(theory.asymptotic_msd(450, 10, 0.8), rel=0.03)


@pytest.mark.parametrize(
    ("name", "density", "low", "high"),
    [
        ("levy", lambda x: x**-2, 10, np.inf),
        ("truncated_levy", lambda x: x**-2, 10, 1000),
        ("composite", lambda x: 0.9 * stats.expon.pdf(x, 0, 10) + 0.1 * stats.expon.pdf(x, 0, 150), 0, np.inf),
        ("truncated_composite", lambda x: 0.09 * np.exp(-x / 10) + 0.1 * stats.truncexpon.pdf(x, 2, 0, 150), 0, 300),
    ],
)
def test_move_lengths_follow_their_density(name, density, low, high):
    lengths = paths.steps(walks.WALKS[name](1, 50_000, seed=1))["length"]
    edges = [low, 11, 15, 25, 50, 100, 200, high]
    shares = np.array([integrate.quad(density, *ends)[0] for ends in itertools.pairwise(edges)])
    assert stats.chisquare(np.histogram(lengths, edges)[0], 50_000 * shares / shares.sum()).pvalue > 0.001


def test_a_composite_walk_labels_its_moves():
    walk = walks.composite(1, 50_000, seed=1)
    means = paths.steps(walk)["length"].groupby(walk.fixes["behaviour"], observed=True).mean()
    assert means.to_dict() == pytest.approx({"intensive": 10, "extensive": 150}, rel=0.05)


def test_one_process_gives_advection_diffusion_and_loops():
    def growth(**options):
        spread = squares(walks.single_process(2000, 1000, seed=1, **options)).mean(axis=0)
        return spread[1000] / spread[500]

    found = [growth(goal_distance=np.inf), growth(bias=0), growth(goal_distance=0), growth(goal_distance=500)]
    assert found == pytest.approx([4, 2, 1, 1], rel=0.1)
    assert walks.search_loops(seed=1).fixes.equals(walks.single_process(goal_distance=0, seed=1).fixes)


@pytest.mark.parametrize("large_scale", ["diffusive", "advective", "home-ranging"])
def test_the_two_scale_forager_is_seen_for_what_it_is(large_scale):
    walk = walks.two_scale(10, 3000, large_scale=large_scale, seed=1)
    phases = paths.phases(walk)
    assert (paths.large_scale_movement(walk, phases)["movement"] == large_scale).sum() >= 8
    assert (phases["mode"].astype(object) == walk.fixes["behaviour"].astype(object)).mean() > 0.9


@every_walk
def test_a_walk_is_ordinary_tracks_that_its_parameters_remake(walk):
    made = walk(3, 40)
    plain = wb.Tracks(made.fixes.sample(frac=1, random_state=1))
    pd.testing.assert_frame_equal(made.fixes, plain.fixes)
    pd.testing.assert_frame_equal(made.animals, plain.animals)
    assert all(np.array_equal(getattr(made, name), getattr(plain, name)) for name in ("animal", "seconds", "starts"))
    assert len(paths.steps(made)) == 120
    assert made.select(1).animals["fixes"].to_dict() == {1: 41}
    assert walk(**made.parameters).fixes.equals(pickle.loads(pickle.dumps(made)).fixes)
    assert not walk(3, 40, seed=1).fixes.equals(walk(3, 40, seed=2).fixes)
    assert len(walk(1, 1).fixes) == 2


def test_constant_steps_stay_constant():
    lengths = paths.steps(walks.correlated(1, 10**6, step_length=1, mean_cosine=0.2, seed=1))["length"]
    assert np.abs(lengths - 1).max() < 1e-11


def test_the_table_of_spread_and_its_intervals():
    tables = [walks.mean_squared_displacement(walks.correlated(200, 20, seed=seed)).iloc[-1] for seed in range(200)]
    assert 180 <= sum(row["msd_low"] <= row["theory"] <= row["msd_high"] for row in tables) <= 198
    assert len(walks.mean_squared_displacement(walks.brownian(2, 10_000), points=100)) <= 100
    heavy = walks.mean_squared_displacement(walks.levy(seed=1)).iloc[-1]
    assert (heavy["theory"], np.isnan(heavy["msd_high"])) == (np.inf, True)


@pytest.mark.parametrize("points", [2, 3, 100, 500, 501])
def test_a_thinned_table_keeps_the_first_step_and_the_last(points):
    walk = walks.correlated(seed=1)
    thinned = walks.mean_squared_displacement(walk, points)
    assert (thinned.index[0], thinned.index[-1], len(thinned) <= points) == (0, 500, True)
    pd.testing.assert_frame_equal(thinned, walks.mean_squared_displacement(walk).loc[thinned.index])


def test_theory_at_its_ends():
    assert theory.asymptotic_msd([0, 1], 10, 1).tolist() == [0, np.inf]
    assert [theory.analysis_sinuosity(2, c) for c in (0, 0.5, 1)] == pytest.approx([np.inf, 1, 0])


def test_work_on_a_walk_that_would_not_fit_is_refused(monkeypatch):
    walk = walks.brownian(1, 100, seed=1)
    monkeypatch.setattr("workbench.walks.walk.MAX_ROWS", 50)
    monkeypatch.setattr("workbench.tracks.tracks.MAX_ANALYSED", 50)
    for ask in walks.mean_squared_displacement, walks.moves, paths.steps, paths.patterns, wb.spaceuse.kernel_density:
        words = "points=" if ask is walks.mean_squared_displacement else "fewer animals"
        with pytest.raises(wb.WorkbenchError, match=words):
            ask(walk)
    assert len(walks.mean_squared_displacement(walk, 11)) == 11


def test_a_walk_at_constant_speed():
    walk = walks.square(2, 4, step_length=10, seed=1)
    fixed = walk.at_speed(0.5, every=4)
    assert paths.steps(fixed)[["length", "duration"]].to_numpy() == pytest.approx(np.tile([2, 4], (40, 1)))
    assert fixed.xy[:, :21:5] == pytest.approx(walk.xy[:, :5])


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: walks.brownian(10**6, 10**6), "GB"),
        (lambda: walks.brownian(1e9, np.int64(10**12)), "GB"),
        (lambda: walks.brownian(steps=2.5), "steps"),
        (lambda: walks.brownian(walkers=0), "walkers"),
        (lambda: walks.brownian(steps=10**4, interval="365D"), "9999"),
        (lambda: walks.brownian(step_length=np.nan), "step_length"),
        (lambda: walks.brownian(seed=-1), "seed"),
        (lambda: walks.correlated(mean_cosine=0.9, mean_sine=0.9), "at most 1"),
        (lambda: walks.biased(direction=90), "radians"),
        (lambda: walks.single_process(goal_distance=1e200), "goal_distance"),  # its square would overflow
        (lambda: walks.levy(mu=1), "mu"),
        (lambda: walks.truncated_levy(max_length=5), "min_length"),
        (lambda: walks.two_scale(large_scale="migrating"), "advective"),
        (lambda: walks.levy(seed=1).at_speed(1e-6, 1), "GB"),
        (lambda: walks.mean_squared_displacement(walks.brownian().select(0)), "whole walk"),
        (lambda: theory.correlated_msd(1.5, 1, 0), "whole numbers"),
        (lambda: walks.levy(seed=1).expected_msd(-1), "whole numbers"),
        (lambda: theory.general_msd(3, 1, [5, np.nan]), "cosines"),
        (lambda: theory.analysis_sinuosity(10, -0.5), "from 0 to 1"),
    ],
)
def test_refusals_name_their_cause(ask, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        ask()


def test_moves_too_long_for_a_float_are_flagged():
    with pytest.warns(UserWarning, match="rounding"):
        walks.levy(mu=1.1, seed=1)
