import json
import math

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from support.scenarios import SMALL_STUDY

import workbench as wb
from workbench.cli import cli
from workbench.replication.scoring import fitness_gain, scorecard
from workbench.report.replication import write_report

COMMAND = ["replicate", "--replicates", "2", "--generations", "4", "--quiet"]
COMMAND += [f"--set={name}={value}" for name, value in SMALL_STUDY.items()]
COLUMNS = ["displacement_mean", "displacement_cv", "returns", "weibull_shape", "msd_growth"]
COLUMNS += ["turns_forward", "turns_back", "final_fitness", "learnt_by"]
AS_IN_THE_PAPER = {
    "homogeneous": [55.3, 0.637, 0.455, 1.0, 2.0, 0.2, 0.2, 70, 150],
    "patchy": [205, 1.652, 0.13, 2.5, 1.0, 0.2, 0.2, 50, 500],
    "foothills": [122.75, 0.753, 0.34, 1.5, 1.0, 0.2, 0.2, 60, 150],
}


def paper_runs(replicates=1):
    runs = pd.DataFrame(AS_IN_THE_PAPER, COLUMNS).T.rename_axis("landscape").reset_index()
    return runs.loc[runs.index.repeat(replicates)].reset_index(drop=True)


def failing(runs):
    card = scorecard(runs)
    return card.index[~card["holds"]].tolist()


@pytest.fixture(scope="module")
def study():
    return wb.replication.replicate(2, generations=4, changes=SMALL_STUDY, progress=False)


def test_the_papers_own_values_hold_in_all_twenty_rows():
    card = scorecard(paper_runs())
    assert card.index.tolist() == list(range(1, 21))
    assert card["holds"].all()
    assert card.index[card["fitted"]].tolist() == list(range(13, 21))


@pytest.mark.parametrize(
    ("landscape", "column", "row", "inside", "outside"),
    [
        ("homogeneous", "displacement_mean", 1, [41.5, 69.1], [41.4, 69.2]),
        ("homogeneous", "displacement_cv", 2, [0.415, 0.859], [0.413, 0.861]),
        ("homogeneous", "returns", 3, [0.336, 0.574], [0.334, 0.576]),
        ("homogeneous", "weibull_shape", 4, [0.7, 1.3], [0.69, 1.31]),
        ("homogeneous", "msd_growth", 5, [1.8, 4], [1.79]),
        ("homogeneous", "turns_forward", 6, [0.167], [1 / 6]),
        ("patchy", "displacement_mean", 7, [153.8, 256.2], [153.7, 256.3]),
        ("patchy", "displacement_cv", 8, [1.074, 2.23], [1.073, 2.231]),
        ("patchy", "returns", 9, [0.011, 0.249], [0.009, 0.251]),
        ("patchy", "weibull_shape", 10, [2.01, 9], [2]),
        ("patchy", "msd_growth", 11, [0.5, 1.4], [1.41]),
        ("patchy", "turns_back", 12, [0.167], [1 / 6]),
        ("foothills", "displacement_mean", 13, [92.1, 153.4], [92, 153.5]),
        ("foothills", "displacement_cv", 14, [0.49, 1.016], [0.489, 1.017]),
        ("foothills", "returns", 15, [0.221, 0.459], [0.219, 0.461]),
        ("foothills", "weibull_shape", 16, [1.2, 1.8], [1.19, 1.81]),
        ("foothills", "msd_growth", 17, [1.4], [1.41]),
        ("foothills", "turns_back", 18, [0.9], [0.1]),
        ("foothills", "final_fitness", 19, [69], [70]),
        ("patchy", "final_fitness", 19, [69], [71]),
        ("foothills", "learnt_by", 20, [200], [201]),
        ("homogeneous", "learnt_by", 20, [200], [201]),
        ("patchy", "learnt_by", 20, [151], [150]),
    ],
)
def test_each_row_fails_alone_just_past_its_limits(landscape, column, row, inside, outside):
    for value in [*inside, *outside, math.nan]:
        runs = paper_runs()
        runs.loc[runs["landscape"] == landscape, column] = value
        assert failing(runs) == ([] if value in inside else [row]), value


def test_a_verdict_is_of_the_median_run():
    runs = paper_runs(5)
    runs.loc[:4, "displacement_mean"] = [10, 50, 60, 900, 1000]
    assert scorecard(runs).loc[1, ["median", "quartiles", "holds"]].tolist() == ["60", "50 to 900", True]
    runs.loc[2, "displacement_mean"] = 70
    assert failing(runs) == [1]


@given(st.floats(10, 100), st.floats(0, 30), st.floats(1, 60))
def test_a_saturating_curve_is_learnt_when_theory_says(pace, start, gain):
    generations = pd.RangeIndex(1, 1001)
    found = fitness_gain(pd.Series(start + gain * (1 - np.exp(-(generations - 1) / pace)), generations))
    assert found["final_fitness"] == pytest.approx(start + gain, rel=1e-3)
    assert found["learnt_by"] == pytest.approx(1 + pace * math.log(10), abs=1.6)


def test_one_lucky_generation_is_no_gain_and_a_flat_curve_has_none():
    curve = pd.Series([0.0] * 300 + [50.0] * 100, range(1, 401))
    curve[20] = 80
    assert fitness_gain(curve)["learnt_by"] == 305  # ten of its eleven generations are past the step
    assert math.isnan(fitness_gain(curve * 0)["learnt_by"])


def test_a_studys_run_is_its_preset_evolved_alone(study):
    row = study.runs.iloc[3]
    changes = SMALL_STUDY | {"evolution.generations": 4, "seed": int(row["seed"])}
    run = wb.evolve(wb.Scenario.preset("patchy").updated(changes), progress=False)
    assert row["final_fitness"] == run.fitness["mean"].iloc[-1]
    assert row["displacement_mean"] == wb.paths.patterns(run.tracks())["displacement_mean"]
    assert study.runs["seed"].is_unique


def test_a_smaller_study_says_so(study):
    notes = " ".join(study.notes)
    assert "evolution.generations = 4" in notes
    assert "needs 10 runs" in notes
    assert f"{study.held} of 20 rows hold" in study._repr_html_()


def test_other_experiments_are_refused(study):
    with pytest.raises(wb.WorkbenchError, match=r"landscape\.kind"):
        wb.replication.replicate(changes={"landscape.kind": "patchy"})
    lone = wb.experiments.replicate(study.experiment.scenario(0), 1, progress=False)
    with pytest.raises(wb.WorkbenchError, match="only the landscape"):
        wb.replication.Study(lone)
    with pytest.raises(wb.WorkbenchError, match="needs a study"):
        wb.plots.replication.figure4(lone)


def test_the_shipped_quantiles_are_the_herds(shared):
    fixes = pd.read_csv(shared / "data/yahatinda/elk8_summer.csv", parse_dates=["time"])
    fixes["day"] = (fixes["time"] - pd.Timedelta("7h")).dt.round("D")
    fixes["off"] = (fixes["time"] - fixes["day"] - pd.Timedelta("7h")).abs()
    daily = fixes[fixes["off"] <= "3h"].sort_values(["id", "day", "off", "time"]).groupby(["id", "day"]).head(1)
    steps = daily.groupby("id")[["x", "y", "day"]].diff()
    moves = (steps["x"] + 1j * steps["y"]).where(steps["day"] == pd.Timedelta("1D")).to_numpy()
    herd = wb.replication.herd_quantiles()["real"]
    for name, values, slack in ("length", np.abs(moves), 0), ("turn", np.angle(moves[1:] * moves[:-1].conj()), 0.003):
        expected = np.nanquantile(values, herd[name].index - 1e-9, method="inverted_cdf")
        np.testing.assert_allclose(herd[name], expected, rtol=1e-3, atol=slack or 0.2)


def test_figures_draw_the_studys_numbers(study):
    figures, tracks = wb.plots.replication, study.tracks("foothills")
    patchy = study.experiment.histories[[2, 3]].mean(axis=1)
    assert figures.figure3(study).get("Curve.Patchy").dimension_values(1) == pytest.approx(patchy.to_numpy())
    kernels = list(figures.figure6(study))
    rate, scale = (kernels[at].traverse(lambda line: line.dimension_values(1), hv.Curve)[-1] for at in (2, 8))
    assert rate * scale == pytest.approx(1)
    dots = next(iter(figures.figure7(study))).traverse(lambda dots: dots.array(), hv.Scatter)[0]
    lengths = wb.paths.daily_displacement(tracks)["length"]
    assert dots[49] == pytest.approx([1157, np.quantile(lengths, 0.5, method="inverted_cdf")], rel=1e-3)
    assert [len(figures.figure8(study, real)) for real in (None, tracks)] == [1, 2]


def test_a_report_survives_the_loss_of_every_elk(tmp_path):
    starving = SMALL_STUDY | {"grass.usable_share": 0, "body.start_fat": 0.01}
    study = wb.replication.replicate(1, generations=2, changes=starving, progress=False)
    write_report(study, tmp_path / "none.html")
    assert study.held == 0
    assert "No foothills run ended with a survivor" in (tmp_path / "none.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_command_writes_one_page_and_keeps_its_runs(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    told = json.loads(CliRunner().invoke(cli, [*COMMAND, "--json"], catch_exceptions=False).stdout)
    assert [row["median"] for row in told["scorecard"]] == study.scorecard["median"].tolist()
    page = (tmp_path / "replication.html").read_text(encoding="utf-8")
    assert all(f"Figure {number}:" in page for number in range(3, 9))
    assert "Hebblewhite" in page
    assert "<script src" not in page

    saved = {file: file.stat().st_mtime_ns for file in tmp_path.glob("replication-runs/runs/*")}
    fixes = study.tracks("patchy").fixes.head(60).assign(id="<b>cow", x=lambda t: t.x + 6e5, y=lambda t: t.y + 5.7e6)
    fixes.assign(time=pd.date_range("2004-05-01", periods=60, freq="D")).to_csv("cows.csv", index=False)
    again = CliRunner().invoke(cli, [*COMMAND, "--against", "cows.csv", "--crs", "EPSG:26911"], catch_exceptions=False)
    page = (tmp_path / "replication.html").read_text(encoding="utf-8")
    assert "of 20 rows hold" in again.stdout
    assert "cows.csv" in page
    assert "<b>cow" not in page
    assert "Hebblewhite" not in page
    assert len(saved) == 6
    assert saved == {file: file.stat().st_mtime_ns for file in saved}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out mine.html", "not a report"),
        ("--out nowhere/report.html", "folder does not exist"),
        ("--against missing.csv", "missing.csv"),
        ("--against brief.csv", "two days in a row"),
        ("--replicates 0", "replicates"),
        ("--set grass.maturng=1", "grass.maturing"),
    ],
)
def test_a_mistake_is_refused_before_any_run(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.html").write_text("mine")
    (tmp_path / "brief.csv").write_text("time,lon,lat\n2004-05-01 07:00,-115.5,51.7\n2004-05-01 08:00,-115.5,51.71\n")
    with pytest.raises(wb.WorkbenchError, match=cause):
        CliRunner().invoke(cli, [*COMMAND, *options.split()], catch_exceptions=False)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["brief.csv", "mine.html"]
    assert (tmp_path / "mine.html").read_text() == "mine"
