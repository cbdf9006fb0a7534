"""Lévy or composite, when a collar is all that saw the walk."""

import holoviews as hv
import numpy as np
import pytest
from support.collared_walks import by_collar, verdict
from support.ranging import fixes_of, tracks_of

from workbench import plots, walks

COLLARS = [(5, 0), (60, 3), (20, 10)]  # seconds between fixes, and metres of error


@pytest.mark.parametrize(("every", "gps_error"), COLLARS)
def test_neither_walk_passes_for_the_other(every, gps_error):
    for mu in 2, 2.7:
        assert verdict(by_collar(walks.levy(1, 2000, mu=mu, seed=2), every, gps_error)) in ("Lévy", "none")
    assert verdict(by_collar(walks.composite(1, 2000, seed=2), every, gps_error)) != "Lévy"


@pytest.mark.slow
def test_a_good_collar_gives_the_right_verdict_and_exponent():
    moves = walks.moves(by_collar(walks.levy(1, 3000, mu=2, seed=4), 5, 0))
    fits = walks.fit_move_lengths(moves)
    assert fits.loc[["levy", "truncated_levy"], "weight"].sum() > 0.99
    assert fits.loc["levy", "mu"] == pytest.approx(2, abs=0.15)
    assert fits.equals(walks.fit_move_lengths(moves["length"]))
    assert walks.fitted_curves(moves).index[0][1] == pytest.approx(fits["min_length"].iloc[0])
    assert verdict(by_collar(walks.composite(1, 3000, seed=4), 5, 0)) == "composite or exponential"


def test_fixes_at_the_turning_points_keep_their_whole_range():
    moves = walks.moves(walks.composite(2, 2000, seed=1).select(0), min_turn=0)
    fits = walks.fit_move_lengths(moves)
    assert (fits.index[0], fits["moves"].iloc[0]) == ("composite", 2000)


def test_no_verdict_is_said_and_drawn_and_a_given_range_overrides_it():
    moves = walks.moves(by_collar(walks.levy(1, 500, seed=1), 5, 5))
    with pytest.warns(UserWarning, match="cannot tell a Lévy walk from a composite"):
        fits = walks.fit_move_lengths(moves)
    assert fits["weight"].isna().all() and (fits["fit"] != "good").all()
    assert "No verdict" in hv.render(plots.walks.model_weights(fits)).title.text
    assert walks.fit_move_lengths(moves, min_length=10)["weight"].sum() == pytest.approx(1)


def test_a_burst_counts_as_one_fix_of_a_move():
    hours = (np.arange(12)[:, None] + np.arange(4) / 3600).ravel()
    east, north = 100 * np.minimum(hours // 1, 6), 100 * np.maximum(hours // 1 - 6, 0)
    moves = walks.moves(tracks_of(fixes_of("a", hours, east, north)))
    assert (moves["length"].tolist(), moves["steps"].tolist()) == ([600, 500], [6, 5])
