"""Calibration: on a made-up model whose answer is known exactly, on simulated tracks, and on real elk."""

from pathlib import Path

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.scenarios import SMALL, evolved, small

import workbench as wb
from workbench.experiments import calibrate, calibration, dispatch, space_filling, sweep
from workbench.experiments.candidates import full_run_residuals, score_candidates
from workbench.experiments.targets import as_target, fit_table

QUIET = {"progress": False}
STUDY = {
    "landscape.kind": "homogeneous",
    "landscape.edge": "barrier",
    "landscape.rows": 150,
    "landscape.columns": 150,
    "evolution.elk": 60,
    "evolution.generations": 3,
}
SHARE = {"grass.usable_share": (0.01, 1)}


def aims(target):
    return pd.concat({"": as_target(target, 150).table})


def test_the_interval_is_a_linear_models_although_short_runs_mislead():
    rng, short = np.random.default_rng(1), np.arange(600) < 300
    cube, candidates = rng.random((600, 2)), stats.qmc.Sobol(2, seed=1).random(4096)
    logs = 3 + 4 * cube[:, 0] + short * (1 - cube[:, 0]) + rng.normal(0, 0.2, 600)
    found = pd.DataFrame({("", "displacement_mean"): np.exp(logs)})
    best, support = score_candidates(candidates, cube, short, found, aims({"displacement_mean": np.exp(5)}))
    mean = support @ candidates
    sd = np.sqrt(support @ (candidates - mean) ** 2)
    assert candidates[best, 0] == pytest.approx(0.5, abs=0.02) and mean == pytest.approx([0.5, 0.5], abs=0.02)
    assert sd == pytest.approx([np.hypot(0.2, np.log(1.25) / 2) / 4, 12**-0.5], rel=0.1)


def test_the_search_keeps_away_from_where_elk_die():
    cube, candidates = np.random.default_rng(1).random((200, 1)), np.linspace(0, 1, 1000)[:, None]
    found = pd.DataFrame({("", "returns"): np.where(cube[:, 0] < 0.5, np.nan, 0.3)})
    best, support = score_candidates(candidates, cube, np.zeros(200), found, aims({"returns": 0.3}))
    assert candidates[best] > 0.6 and support[:400].sum() < 0.1


@pytest.mark.parametrize(
    ("runs", "verdict"),
    [
        ([80, 90, 100, 110, 120, 400], "reached"),
        ([110, 130, 150, 170, 190, 210], "within the spread of runs"),
        ([150, 152, 154, 156, 158, 160], "not reached"),
        ([100, 100, *[np.nan] * 4], "not reached"),
    ],
)
def test_verdicts(runs, verdict):
    found = pd.DataFrame({("", "displacement_mean"): runs})
    fit = fit_table(found, aims({"displacement_mean": 100}), found[:0], found[:0]).iloc[0]
    assert fit[["least", "most", "error", "verdict"]].tolist() == [75, 125, np.nanmedian(runs) - 100, verdict]


@pytest.mark.parametrize(
    ("slope", "rare", "verdict"),
    [
        (0, 0.2, "within the spread of runs"),  # one run in ten evolves the target's way of moving
        (0, 1, "not reached"),
        (-4, 1, "not reached"),  # runs match, but only at other values than the best
        (4, 0.2, "not reached"),  # runs stray by that much, but none ever came down to the target
    ],
)
def test_a_rare_way_of_moving_is_within_reach_although_no_confirming_run_has_it(slope, rare, verdict):
    rng, key, cube = np.random.default_rng(1), ("", "displacement_cv"), np.linspace(0, 1, 40)[:, None]
    usual = 2 * np.exp(slope * cube[:, 0] + rng.normal(0, 0.1, 40))
    made = pd.DataFrame({key: usual * np.where(np.arange(40) % 10 == 9, rare, 1)})
    confirming = pd.DataFrame({key: 2 * np.exp(rng.normal(0, 0.1, 8))})
    fit = fit_table(
        confirming, aims({"displacement_cv": 0.4}), made, full_run_residuals(cube, np.zeros(40, bool), made)
    )
    assert fit["verdict"].tolist() == [verdict]


def test_no_run_is_spent_on_values_that_cannot_go_together(monkeypatch):
    monkeypatch.setattr(calibration, "CANDIDATES", 512)
    study = small({"evolution.generations": 1, "feeding.max_bout": 8})
    found = calibrate(study, {"feeding.min_bout": (6, 24)}, "patchy", 20, **QUIET)
    assert len(found.table) == 20 and found.table["error"].isna().all()
    assert found.samples["feeding.min_bout"].between(6, 8).all()
    with pytest.raises(wb.WorkbenchError, match=r"longer than feeding\.max_bout"):
        calibrate(study, {"feeding.min_bout": (9, 24)}, "patchy", 20)


@pytest.fixture(scope="module")
def recovered():
    ranges = {"landscape.cell_size": (3, 1000), "networks.saturation": (0.1, 100), "season.year": (1990, 2010)}
    saved = wb.Scenario.load(Path(__file__).parents[1] / "saved" / "format-1.toml")  # so that no default matters
    study = saved.updated(SMALL | STUDY)
    truth = study.updated({"landscape.cell_size": 120, "networks.saturation": 0.5, "seed": 99})
    return calibrate(study, ranges, wb.evolve(truth, **QUIET).tracks(), 80, log=list(ranges)[:2], **QUIET)


@pytest.mark.slow
def test_known_parameters_are_recovered_from_simulated_tracks(recovered):
    size, ties, year = (row for _, row in recovered.parameters.iterrows())
    assert size["low"] < 120 < size["high"] and size["pinned"] == "well" and 80 < size["best"] < 180
    assert ties["low"] < 0.5 < ties["high"] < 50
    assert year["pinned"] == "not", "the year only labels the tracks"
    assert recovered.verdict != "not reached"


@pytest.mark.slow
def test_the_budget_is_kept_and_the_fit_is_of_fresh_runs(recovered):
    table = recovered.table
    assert len(table) == table["seed"].nunique() == 80
    assert [each.run(0).generations for each in recovered.experiments.values()] == [1, 3, 3, 3]
    assert recovered.experiments["confirming"].scenario(0).to_dict().items() >= recovered.best.items()
    assert recovered.fit["model"].tolist() == table.loc["confirming", recovered.fit.index].median().tolist()


def test_real_elk_are_not_reached(shared):
    elk = wb.read_tracks(shared / "data" / "yahatinda" / "elk8_summer.csv")
    found = calibrate(small(STUDY), SHARE, elk, 20, **QUIET)
    assert found.verdict == "not reached" and not found.reached and "against 1,889" in repr(found)


def test_another_target_shares_the_screening_and_the_same_one_everything(tmp_path, monkeypatch):
    first = calibrate(small({"seed": None}), SHARE, {"displacement_mean": 1e5}, 20, out=tmp_path, **QUIET)
    assert first.verdict == "not reached" and "comes closest" in first._repr_html_()
    hv.render(wb.plots.experiments.fit(first))
    lengths, run_job = [], dispatch.run_job
    monkeypatch.setattr(
        dispatch,
        "run_job",
        lambda job, *rest: lengths.append(job.home.values["evolution.generations"]) or run_job(job, *rest),
    )
    again = calibrate(small({"seed": None}), SHARE, {"displacement_mean": 1e5}, 20, out=tmp_path, **QUIET)
    assert again.parameters.equals(first.parameters) and not lengths
    assert calibrate(small({"seed": None}), SHARE, {"returns": (0, 1)}, 20, out=tmp_path, **QUIET).reached
    assert set(lengths) == {6}


@pytest.mark.slow
def test_both_sides_are_measured_over_the_same_days():
    brief, long = (evolved(STUDY | {"season.days": days}).tracks() for days in (4, 12))
    found = calibrate({"a": small(STUDY), "b": small(STUDY)}, SHARE, {"a": brief, "b": long}, 40, **QUIET)

    def growth(tracks, days):
        return wb.paths.patterns(tracks.where(tracks.fixes.groupby("id").cumcount() <= days))["msd_growth"]

    assert found.confirming["a", "msd_growth"][0] == growth(found.experiments["confirming"].tracks(0), 4)
    assert found.fit["target_low"]["b", "msd_growth"] == growth(long, 8)
    assert found.fit["target_low"]["b", "displacement_mean"] == pytest.approx(wb.paths.patterns(long).iloc[0])
    assert len(wb.plots.experiments.fit(found)) == len(found.fit) == 14


@pytest.mark.slow
def test_the_figures_draw(recovered):
    plots = wb.plots.experiments
    swept = sweep({"a": small(), "b{}": small()}, {"grass.fibre": [(1, 2, 3), (30, 50, 70)]}, 2, **QUIET)
    filled = sweep(small(), space_filling(SHARE | {"landscape.edge": ["lost", "barrier"]}, 16), **QUIET)
    figures = [plots.parameters(recovered), plots.response(swept, "fitness"), plots.response(filled, "returns")]
    for figure in [*figures, plots.histories(swept), plots.histories(filled)]:
        hv.render(figure)
    bars = figures[1].traverse(lambda each: each, [hv.Segments])[0]
    assert bars.dimension_values(3).tolist() == swept.summary("fitness").query("scenario == 'a'")["high"].tolist()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": "alps"}, "The paper's landscapes are"),
        ({"target": {"speed": 1}}, "The patterns are"),
        ({"target": {"returns": 45}}, "a share from 0 to 1"),
        ({"target": {"displacement_mean": -1}}, "a positive number"),
        ({"target": {}}, "no pattern"),
        ({"ranges": {"landscape.edge": ["lost", "barrier"]}}, "Only single numbers"),
        ({"budget": 5}, "budget must be a whole number from 20"),
        ({"screening": 0}, "screening must be"),
        ({"tolerances": {"returns": -1}}, "tolerance of returns"),
        ({"scenarios": {"a": small()}}, "a target for each scenario"),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        calibrate(**{"scenarios": small(), "ranges": SHARE, "target": "patchy"} | changes)
