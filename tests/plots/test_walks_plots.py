import holoviews as hv
import numpy as np
import pytest

import workbench as wb
from workbench import walks
from workbench.plots import walks as plots
from workbench.walks.bands import spread_with_band


def drawn(figure):
    """Its layers by label, once it is known to render."""
    hv.render(figure)
    return {layer.label: layer for layer in figure}


@pytest.mark.parametrize("name", walks.WALKS)
def test_every_walk_has_its_paths_and_its_theory_if_there_is_one(name):
    walk = walks.WALKS[name](4, 30, seed=1)
    hv.render(figure := plots.paths(walk))
    assert figure.values()[0].dimension_values("x")[:31] == pytest.approx(walk.positions[0][0])
    has_formula = name not in ("search_loops", "single_process", "levy", "two_scale")
    assert ("Theory" in drawn(plots.mean_squared_displacement(walk))) == has_formula


def test_long_walks_are_thinned_and_short_ones_drawn():
    assert sum(map(len, plots.paths(walks.brownian(3, 200_000, seed=1)))) < 31_000
    theory = drawn(plots.mean_squared_displacement(walks.brownian(1, 1, seed=1)))["Theory"]
    assert theory.dimension_values("y") == pytest.approx([0, 100])


@pytest.mark.parametrize("plot", [plots.move_frequency, plots.move_survival])
def test_move_lengths_have_the_naive_line_or_the_fits(plot):
    moves = walks.moves(walks.composite(1, 2000, seed=1))
    assert any(label.startswith("Straight line") for label in drawn(plot(moves, 10)))
    layers = drawn(plot(moves, 10, fits=True))
    x, y = layers["Moves"].array()[:5].T
    assert np.interp(x, *layers["Composite"].array().T) == pytest.approx(y, rel=0.3)


def test_weights_say_whether_each_model_fits():
    fits = walks.fit_move_lengths(walks.moves(walks.levy(1, 500, seed=1)))
    hv.render(figure := plots.model_weights(fits))
    assert [text.partition(",")[0] for text in figure.Labels.I["text"]] == fits["fit"].tolist()


def test_a_race_and_its_maps():
    race = walks.search(searchers={"{bold}": walks.Searcher("levy"), "line": "straight"}, replicates=3, seed=1)
    means = drawn(plots.efficiency(race))["Mean and 95% interval"]
    assert means["x"] == pytest.approx(1000 * race.efficiency["efficiency"].to_numpy())
    assert len(drawn(plots.search_map(race, "line", until="1D"))["Found"]) == race.replicates.loc[("line", 0), "found"]
    hv.render(maps := plots.search_maps(race, until=1))
    assert len(maps) == 2
    with pytest.raises(wb.WorkbenchError, match="not 'levy'"):
        plots.search_map(race, "levy")


def test_the_advantage_has_a_row_for_each_condition():
    table = walks.cue_driven_advantage(replicates=3, duration=200, seed=1)
    assert len(drawn(plots.cue_driven_advantage(table))["Mean and 95% interval"]) == 12


@pytest.mark.slow
def test_a_walk_can_be_reported_on(tmp_path):
    (found,) = wb.analyse(walks.correlated(5, 300, seed=1), tmp_path / "walk.html")
    assert (found["name"], found["animals"]) == ("correlated walk", 5)


def test_the_band_holds_the_whole_theory_in_most_draws():
    """Each step's own interval does so in only half."""
    held = []
    for seed in range(60):
        table = spread_with_band(walks.brownian(100, 100, seed=seed)).iloc[2:]
        held.append([table["theory"].between(table[f"{of}_low"], table[f"{of}_high"]).all() for of in ("msd", "curve")])
    by_step, whole = np.mean(held, axis=0)
    assert by_step < 0.75 and whole >= 0.9

    walk = walks.brownian(200, seed=1)
    band, table = plots.mean_squared_displacement(walk).Area.I, spread_with_band(walk, 500)
    assert band["y"] == pytest.approx(table["curve_low"].to_numpy())
    assert (
        1.3 < np.log(band["y2"][-1] / table["msd"].iloc[-1]) / np.log(table["msd_high"] / table["msd"]).iloc[-1] < 1.8
    )
