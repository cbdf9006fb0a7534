"""Lévy or composite? The samples are drawn by NumPy and SciPy, not by the walks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import workbench as wb
from workbench import walks
from workbench.walks.fitting import Fit, _bins
from workbench.walks.models import MODELS
from workbench.walks.move_lengths import Sample


def composite(rng, n=2000):
    return rng.exponential(np.where(rng.random(n) < 0.1, 150, 10))


def levy(rng, n=2000, mu=2):
    return 1 + rng.pareto(mu - 1, n)


def truncated_levy(rng, n=2000):
    return stats.truncpareto.rvs(1, 100, size=n, random_state=rng)


def on_grid(rng, lengths, cell):
    """As measured between positions that were rounded."""
    places = np.cumsum(lengths * np.exp(2j * np.pi * rng.random(len(lengths))))
    return cell * np.abs(np.diff(np.round(places / cell)))


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_moves_end_at_significant_turns_pauses_gaps_and_animals():
    places = np.array([0, 10, 20 + 1j, 20 + 11j, 20 + 11j, 20 + 15j, 20 + 20j, 20 + 23j, 0, 7j])
    hours = pd.to_datetime([0, 1, 2, 3, 4, 5, 9, 10, 0, 1], unit="h", utc=True)
    tracks = wb.Tracks(pd.DataFrame({"id": [*"aaaaaaaabb"], "time": hours, "x": places.real, "y": places.imag}))
    moves = walks.moves(tracks, max_gap="1h")
    assert moves["length"].tolist() == pytest.approx([np.hypot(20, 1), 10, 4, 3, 7])
    assert (moves["steps"].tolist(), moves["duration"].iloc[0]) == ([2, 1, 1, 1, 1], 7200)
    assert walks.moves(tracks, min_turn=2, max_gap="1h")["steps"].tolist() == [3, 1, 1, 1]
    assert walks.moves(tracks.where(places == 10)).empty
    with pytest.raises(wb.WorkbenchError, match="radians"):
        walks.moves(tracks, 30)


def test_a_composite_walk_passes_for_levy_until_it_is_fitted():
    moves = walks.moves(walks.composite(1, 2000, seed=1))
    naive = walks.naive_exponents(moves, 10)
    assert naive["mu"].between(1.5, 2.5).all() and (naive["r_squared"] > 0.95).all()
    fits = walks.fit_move_lengths(moves, 10)
    assert fits.index[0] == "composite"
    assert (fits["fit"].iloc[1:] == "rejected").all()


def test_frequency_and_survival(rng):
    lengths = levy(rng, 100_000)
    frequency, survival = walks.move_frequency(lengths), walks.move_survival(lengths)
    assert frequency["moves"].sum() == 100_000
    assert frequency["density"][:8].tolist() == pytest.approx((frequency["length"][:8] ** -2).tolist(), rel=0.05)
    assert survival["survival"].iloc[[0, -1]].tolist() == [1, 1e-5]


@pytest.mark.parametrize(
    ("draw", "min_length", "truth"),
    [
        (composite, None, "composite"),
        (composite, 10, "composite"),
        (levy, None, "levy"),
        (lambda rng: levy(rng, mu=3), None, "levy"),
        (truncated_levy, None, "truncated_levy"),
        (lambda rng: levy(rng).round(), None, "levy"),
        (lambda rng: composite(rng).round(), None, "composite"),
        (lambda rng: on_grid(rng, composite(rng), 5), None, "composite"),
        (lambda rng: np.maximum(levy(rng), 1.2), None, "levy"),
    ],
)
@pytest.mark.slow
def test_composite_is_told_from_levy_and_the_truth_is_seldom_rejected(rng, draw, min_length, truth):
    right = rejected = 0
    for _ in range(100):  # without the intervals, which take most of a fit's time
        sample = Sample.from_lengths(draw(rng), min_length)
        fits = {name: Fit(name, sample) for name in MODELS}
        right += min(fits, key=lambda name: fits[name].aic).endswith(truth.removeprefix("truncated_"))
        rejected += fits[truth].p_value(_bins(sample)) < 0.05
    assert right >= 95
    assert rejected <= 12  # 5 are expected, and more than 12 one time in 700


@pytest.mark.parametrize("n", [500, 50_000])
def test_likelihoods_are_scipys_and_estimates_the_closed_forms(rng, n):
    x = composite(rng, n)
    fits, x = walks.fit_move_lengths(x, 5), x[x >= 5]
    mean, mu, mix = x.mean() - 5, 1 + 1 / np.log(x / 5).mean(), fits.loc["composite"]
    assert (fits.loc["exponential", "mean"], fits.loc["levy", "mu"]) == pytest.approx((mean, mu), rel=1e-5)
    modes = [stats.expon.pdf(x, 5, mix[name]) for name in ("intra_mean", "inter_mean")]
    densities = {
        "exponential": (stats.expon.pdf(x, 5, mean), 1),
        "composite": (np.dot([1 - mix["p_inter"], mix["p_inter"]], modes), 3),
        "levy": (stats.pareto.pdf(x, mu - 1, scale=5), 1),
        "truncated_levy": (stats.truncpareto.pdf(x, fits.loc["truncated_levy", "mu"] - 1, x.max() / 5, scale=5), 2),
    }
    aic = pd.Series({name: 2 * k - 2 * np.log(density).sum() for name, (density, k) in densities.items()})
    assert fits["aic"].to_dict() == pytest.approx(aic.to_dict(), abs=1e-3)
    assert fits["weight"].sum() == pytest.approx(1)
    assert (fits["moves"] == len(x)).all()
    wald = 1.96 * (mu - 1) / np.sqrt(len(x))
    assert fits.loc["levy", "mu_high"] - fits.loc["levy", "mu_low"] == pytest.approx(2 * wald, rel=0.01)


@pytest.mark.slow
def test_intervals_cover_the_truth(rng):
    truths = {"intra_mean": 10, "inter_mean": 150, "p_inter": 0.1}, {"mu": 2, "max_length": 100}
    for model, draw, truth in zip(("composite", "truncated_levy"), (composite, truncated_levy), truths, strict=True):
        rows = pd.DataFrame(Fit(model, Sample.from_lengths(draw(rng, 300), None)).estimates(True) for _ in range(60))
        for name, value in truth.items():
            assert ((rows[f"{name}_low"] <= value) & (value <= rows[f"{name}_high"])).sum() >= 52


def test_best_is_not_taken_for_good(rng):
    fits = walks.fit_move_lengths(rng.gamma(5, 10, 2000))
    assert fits["weight"].iloc[0] > 0.5
    assert (fits["fit"] == "rejected").all()


def test_a_second_mode_that_is_not_there_has_no_bounds(rng):
    fits = walks.fit_move_lengths(rng.exponential(10, 1000))
    assert fits.index[0] == "exponential"
    assert fits.loc["composite", ["p_inter_low", "p_inter_high"]].tolist() == [0, 1]


def test_zeros_and_rounding_are_said_and_change_little(rng):
    with pytest.warns(UserWarning) as caught:
        fits = walks.fit_move_lengths(5 * np.rint(composite(rng, 5000) / 5))
    assert ["pauses" in str(caught[0].message), "rounded to 5 m" in str(caught[1].message)] == [True, True]
    assert fits.loc["composite", ["intra_mean", "inter_mean"]].tolist() == pytest.approx([10, 150], rel=0.1)


def test_a_tiny_sample_is_not_called_good(rng):
    with pytest.warns(UserWarning, match="12 moves are too few"):
        assert (walks.fit_move_lengths(levy(rng, 12))["fit"] == "untested").all()


def test_a_pile_of_shortest_moves_is_left_out_and_a_wrong_model_still_rejected(rng):
    with pytest.warns(UserWarning) as caught:
        fits = walks.fit_move_lengths(on_grid(rng, composite(rng), 1))
    assert "tie for shortest" in str(caught[-1].message)
    assert fits["min_length"].iloc[0] == pytest.approx((1 + np.sqrt(2)) / 2)
    assert fits["fit"].tolist() == ["good", "rejected", "rejected", "rejected"]


@pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
@given(st.lists(st.floats(1e-3, 1e9) | st.integers(0, 12), min_size=8, max_size=60))
def test_any_lengths_get_an_answer_or_a_reason(lengths):
    try:
        fits = walks.fit_move_lengths(lengths)
    except wb.WorkbenchError as refusal:
        assert "It takes 10 moves" in str(refusal)
    else:
        assert np.isfinite(fits[["aic", "weight"]]).all(axis=None)
        assert fits.loc["composite", "log_likelihood"] >= fits.loc["exponential", "log_likelihood"] - 1e-6


@pytest.mark.parametrize(
    ("lengths", "words"),
    [
        ([], "Of the 0 given"),
        ([1, 2, 3], "10 moves"),
        ([0] * 50, "0 are above zero"),
        (10 + 1e-14 * np.arange(50), "1 different length"),
        ([1, -2], "negative"),
        ([1, np.nan], "missing"),
        ("moves", "must be numbers"),
        (pd.to_timedelta(np.arange(1, 99), unit="s"), "must be numbers"),
    ],
)
def test_refusals_name_their_cause(lengths, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        walks.fit_move_lengths(lengths)
