import itertools
import math

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.peers import peer

import workbench as wb
from workbench.paths import hmm_likelihood
from workbench.paths.hmm import hidden_markov
from workbench.paths.large_scale import large_scale_movement, patch_path, score
from workbench.paths.segmentation import phases
from workbench.plots import modes as figures

MODELS = {"gamma_vonmises": ("gamma", "von_mises"), "weibull_wrappedcauchy": ("weibull", "wrapped_cauchy")}


def hourly(walks, crs=None, **columns):
    """Tracks from each animal's positions, as complex numbers."""
    hours = np.concatenate([np.arange(len(walk)) for walk in walks])
    time, places = pd.Timestamp("2020", tz="UTC") + pd.to_timedelta(hours, "h"), np.concatenate(walks)
    ids = np.repeat(np.arange(len(walks)), [len(walk) for walk in walks])
    return wb.Tracks(pd.DataFrame({"id": ids, "time": time, "x": places.real, "y": places.imag, **columns}), crs)


def switching(animals=4, fixes=600, means=(20, 200), kappas=(0.5, 8), stay=(0.97, 0.9), zeros=(0, 0)):
    """Walkers whose state is a Markov chain, with gamma steps of shape 2 and von Mises turns."""
    rng = np.random.default_rng(1)
    runs = rng.geometric(1 - np.resize(stay, (animals, fixes)))
    state = np.array([np.repeat(np.arange(fixes) % 2, own)[:fixes] for own in runs])
    lengths = rng.gamma(2, np.take(means, state) / 2) * (rng.random(state.shape) >= np.take(zeros, state))
    moves = lengths * np.exp(1j * rng.vonmises(0, np.take(kappas, state)).cumsum(axis=1))
    return hourly(moves.cumsum(axis=1) - moves, behaviour=np.take(["forage", "explore"], state.ravel()))


def two_scale(kind, animals, patches=30):
    """Walkers that search around each of a series of centres, and travel straight between them."""
    rng, walks = np.random.default_rng(2), []

    def noise(count, sd):
        return rng.normal(0, sd, count) + 1j * rng.normal(0, sd, count)

    for _ in range(animals):
        centres = {
            "diffusive": noise(patches, 1500).cumsum(),
            "advective": (noise(patches, 1200) + 1200).cumsum(),
            "home-ranging": noise(patches, 1200),
        }[kind]
        parts = [centres[0] + noise(20, 25)]
        for here, there in itertools.pairwise(centres):
            journey = np.linspace(here, there, 2 + int(abs(there - here) / 250))[1:-1]
            parts += [journey + noise(len(journey), 25), there + noise(rng.integers(15, 40), 25)]
        walks.append(np.concatenate(parts))
    return hourly(walks)


def recall(table):
    return min(
        table.loc[pair] / table.loc[pair[0]].sum() for pair in [("forage", "intensive"), ("explore", "extensive")]
    )


@pytest.mark.parametrize("name", MODELS)
def test_the_model_matches_movehmm(shared, name):
    tracks, results = peer(shared, "elk")
    theirs, fit = results["hmm"][name], hidden_markov(tracks, 2, *MODELS[name])
    ours, per_km = fit.parameters, (fit.states["length"] > 0).sum() * math.log(1000)
    assert fit.log_likelihood + per_km == pytest.approx(theirs["loglik"], abs=1e-4)
    assert fit.aic - 2 * per_km == pytest.approx(theirs["AIC"], abs=2e-4)
    for parameter in theirs["step"].keys() - {"zero-mass"}:
        unit = 1 if parameter == "shape" else 1000
        np.testing.assert_allclose(ours[f"step_{parameter}"] / unit, theirs["step"][parameter], rtol=1e-4)
    np.testing.assert_allclose(ours["zero_mass"], theirs["step"]["zero-mass"], atol=1e-6)
    for parameter, values in theirs["angle"].items():
        np.testing.assert_allclose(ours[f"turn_{parameter}"], values, atol=1e-4)
    np.testing.assert_allclose(fit.transitions, theirs["transition"], atol=1e-4)
    np.testing.assert_allclose(ours["initial"], theirs["initial"], atol=1e-4)
    decoded = pd.read_csv(shared / "data" / "peers" / theirs["file"], index_col="row")
    decoded = decoded.loc[tracks.fixes["row"][fit.states.index]]
    np.testing.assert_array_equal(fit.states["state"], decoded["viterbi"])
    np.testing.assert_allclose(fit.states["p_1"], decoded["p_state1"], atol=1e-4)


@pytest.mark.parametrize(("steps", "turns"), MODELS.values())
def test_the_likelihood_is_the_sum_over_every_sequence_of_states(steps, turns):
    length, turn = np.array([3, 0, 0.5, np.nan, 2, 7]), np.array([np.nan, np.nan, 2, -1, np.nan, 0.2])
    first = np.array([1, 0, 0, 0, 1, 0], bool)
    data = hmm_likelihood.Likelihood(length, turn, first, 3, hmm_likelihood.STEPS[steps], hmm_likelihood.TURNS[turns])
    model = np.random.default_rng(0).normal(0, 0.7, 27)
    own, transitions, initial = data.unpack(model)
    density = []
    for scale, shape, odds, size, mean in zip(
        *np.exp(own.T[:3]), np.hypot(*own.T[3:]), np.arctan2(*own.T[:2:-1]), strict=True
    ):
        step = stats.gamma(shape, scale=scale / shape) if steps == "gamma" else stats.weibull_min(shape, scale=scale)
        angle = stats.vonmises(size) if turns == "von_mises" else stats.wrapcauchy(np.tan(np.arctan(size) / 2))
        both = (
            np.where(length == 0, odds, step.pdf(length + (length == 0))) / (1 + odds),
            angle.pdf((turn - mean) % (2 * np.pi)),
        )
        density.append(np.nanprod(both, axis=0))
    paths = np.array(list(itertools.product(range(3), repeat=6)))
    prior = np.where(first, initial[paths], transitions[np.roll(paths, 1, axis=1), paths])
    joint = (prior * np.array(density)[paths, np.arange(6)]).prod(axis=1)

    value, gradient, chance = data.evaluate(model)
    assert value == pytest.approx(np.log(joint.sum()))
    np.testing.assert_allclose(chance, [joint @ (paths == state) / joint.sum() for state in range(3)])
    np.testing.assert_array_equal(data.decode(model), paths[joint.argmax()])
    slopes = [(data.evaluate(model + by)[0] - data.evaluate(model - by)[0]) / 2e-6 for by in 1e-6 * np.eye(27)]
    np.testing.assert_allclose(gradient, slopes, atol=1e-6)


def test_the_model_recovers_known_parameters_despite_missed_fixes():
    tracks = switching(20, 1000, zeros=(0.2, 0))
    tracks = tracks.where(np.random.default_rng(0).random(20_000) > 0.05)
    fit = hidden_markov(tracks)
    np.testing.assert_allclose(fit.parameters["step_mean"], [20, 200], rtol=0.04)
    np.testing.assert_allclose(fit.parameters["step_shape"], 2, rtol=0.06)
    np.testing.assert_allclose(fit.parameters["zero_mass"], [0.2, 0], atol=0.015)
    np.testing.assert_allclose(fit.parameters["turn_concentration"], [0.5, 8], rtol=0.1)
    np.testing.assert_allclose(np.diag(fit.transitions), [0.97, 0.9], atol=0.015)
    assert fit.states.index.equals(wb.paths.steps(tracks).index)
    assert recall(score(tracks, fit)) > 0.95
    assert fit.aic < hidden_markov(tracks, states=1).aic


def test_a_gap_starts_a_sequence_as_a_new_animal_does():
    tracks = switching(1)
    broken = tracks.where(~tracks.fixes.index.isin(range(300, 320)))
    apart = wb.Tracks(broken.fixes.assign(id=broken.fixes.index >= 300))
    assert hidden_markov(broken).log_likelihood == pytest.approx(hidden_markov(apart).log_likelihood)


def test_no_state_is_spent_on_the_tied_steps_of_a_grid():
    smooth = switching()
    tracks = smooth.replace(smooth.fixes.assign(**{axis: (smooth.fixes[axis] / 28.5).round() * 28.5 for axis in "xy"}))
    fit = hidden_markov(tracks)
    assert fit.parameters["step_mean"][2] == pytest.approx(200, rel=0.1)
    assert recall(score(tracks, fit)) > 0.9
    assert len(fit.notes) == 1 and "28.5 m" in fit.notes[0]


def test_with_steps_all_alike_the_straighter_state_is_extensive():
    straight = np.arange(2000) // 50 % 2
    headings = np.random.default_rng(0).vonmises(0, 0.2 + 20 * straight).cumsum()
    behaviour = np.take(["forage", "explore"], straight)
    tracks = hourly([(10 * np.exp(1j * headings)).cumsum()], behaviour=behaviour)
    fit = hidden_markov(tracks)
    assert recall(score(tracks, fit)) > 0.9
    assert "hardly vary" in fit.notes[0]


def test_what_cannot_be_fitted_is_refused():
    tracks = switching(1)
    with pytest.raises(wb.WorkbenchError, match="at least 40 steps"):
        hidden_markov(tracks.where(tracks.fixes.index < 30))
    uneven = tracks.where((tracks.fixes.index < 200) | (tracks.fixes.index % 4 == 0))
    assert hidden_markov(uneven).states["duration"].nunique() == 1
    assert len(hidden_markov(uneven.sample(every="4 h")).states) == 149
    for bad in {"states": 2.5}, {"steps": "normal"}, {"turns": None}, {"starts": 0}, {"seed": -1}:
        with pytest.raises(wb.WorkbenchError, match=next(iter(bad))):
            hidden_markov(tracks, **bad)
    for bad in {"radius": -1}, {"max_absence": "3"}, {"significance": 0}:
        with pytest.raises(wb.WorkbenchError, match=next(iter(bad))):
            phases(tracks, **bad)
    with pytest.raises(wb.WorkbenchError, match="other tracks"):
        patch_path(tracks.sample("2h"), phases(tracks))
    with pytest.raises(wb.WorkbenchError, match="no column 'activity'"):
        score(tracks, phases(tracks), "activity")


def test_phases_recover_known_modes():
    tracks = switching(3, 5000)
    found = phases(tracks)
    assert recall(score(tracks, found)) > 0.85
    assert found.attrs["radius"] == pytest.approx(2 * wb.paths.steps(tracks)["length"].mean())
    plain = wb.paths.residence_time(tracks, found.attrs["radius"], found.attrs["max_absence"]).dropna()
    np.testing.assert_allclose(found["residence_time"][plain.index], plain)


@pytest.mark.parametrize("kappa", [0, 2, 20])
def test_walkers_with_one_mode_are_not_given_phases(kappa):
    found = phases(switching(200, 300, (50, 50), (kappa, kappa)))
    assert (found.groupby("id")["phase"].max() > 1).mean() <= 0.03
    assert found["mode"].isna().mean() >= 0.97


def test_a_gap_in_a_journey_is_not_a_stay():
    line = np.concatenate([np.zeros(40), np.arange(1, 41) * 200, np.full(40, 8200)])
    fixes = hourly([line + np.random.default_rng(0).normal(0, 10, 120) * 1j]).fixes
    fixes.loc[60:, "time"] += pd.Timedelta(days=30)
    found = phases(wb.Tracks(fixes), radius=150, max_absence=0)
    assert found.groupby("phase")["mode"].first().tolist() == ["intensive", "extensive", "intensive"]


def test_animals_with_hardly_a_path_have_no_modes():
    walk = switching(1).xy
    tracks = hourly([np.zeros(1), np.arange(2), np.zeros(50), np.arange(50) * 30, walk[0] + 1j * walk[1]])
    found = phases(tracks)
    assert found.groupby("id")["mode"].count().tolist() == [0, 0, 0, 0, 600]
    assert found.groupby("id")["phase"].max().tolist()[:4] == [1] * 4
    assert large_scale_movement(tracks, found)["movement"].tolist()[:4] == ["too few patches"] * 4
    for few in tracks.select(0), tracks.select(2), tracks.select([]):
        assert large_scale_movement(few, phases(few))["patches"].tolist() == [0] * len(few.animals)


@pytest.mark.parametrize("method", [phases, hidden_markov])
@pytest.mark.parametrize("crs", [None, "EPSG:32611"])
def test_the_patch_path_joins_the_patches(method, crs):
    rng, centres = np.random.default_rng(0), 500_000 + 5_700_000j + np.array([0, 3000, 3000 + 4000j])
    journeys = [np.linspace(*ends, 12)[1:-1] for ends in itertools.pairwise(centres)]
    parts = [[centres[0]] * 40, journeys[0], [centres[1]] * 60, journeys[1], [centres[2]] * 40]
    tracks = hourly([np.concatenate(parts) + rng.normal(0, 15, (160, 2)) @ [1, 1j]], crs)
    tracks = tracks.where(tracks.fixes.index != 80)  # a missed fix does not make two patches of one
    path = patch_path(tracks, method(tracks))
    np.testing.assert_allclose(path.xy, [centres.real, centres.imag], atol=15, rtol=0)
    np.testing.assert_allclose(path.fixes["stay"] / 3600, [39, 59, 39], atol=2)
    np.testing.assert_allclose(wb.paths.steps(path)["length"], [3000, 4000], atol=25)


@pytest.mark.parametrize("method", [phases, hidden_markov])
@pytest.mark.parametrize("kind", ["diffusive", "advective", "home-ranging"])
def test_nine_in_ten_walkers_through_thirty_patches_are_classified(kind, method):
    tracks = two_scale(kind, 100)
    found = large_scale_movement(tracks, method(tracks))
    assert (found["movement"] == kind).mean() >= 0.9
    if kind == "diffusive":
        assert found["spread"].mean() == pytest.approx(1, abs=0.2)


def test_few_patches_are_never_called_diffusive():
    tracks = two_scale("home-ranging", 20, patches=7)
    assert set(large_scale_movement(tracks, phases(tracks))["movement"]) - {"home-ranging"} == {"too few patches"}


def test_figures_show_each_mode_and_thin_long_tracks():
    tracks = switching(1, 25_000)
    found, fit = phases(tracks), hidden_markov(tracks)
    for figure in figures.phases(found), figures.modes_map(tracks, found), figures.modes_map(tracks, fit):
        assert {"Intensive", "Extensive"} <= {item.label.value for item in hv.render(figure).legend[0].items}
        assert max(map(len, figure)) <= figures.MAX_POINTS
    for panel in figures.hidden_markov(fit):
        hv.render(panel)
        bars, total = panel.get(0), panel.get(len(panel) - 1)
        np.testing.assert_allclose(np.interp(bars["x"], total["x"], total["y"]), bars["y"], atol=0.6)
    with pytest.raises(wb.WorkbenchError, match="no modes of 'YL58'"):
        figures.phases(found, "YL58")
