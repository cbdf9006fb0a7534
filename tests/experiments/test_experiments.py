"""Designs, seeds, the table, and rows as runs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import stats
from support.scenarios import small

import workbench as wb
from workbench.experiments import dispatch, replicate, space_filling, sweep
from workbench.experiments.designs import grid

QUIET = {"progress": False}
DESIGN = {"grass.maturing": [0.1, 0.3], "landscape.edge": ["lost", "barrier"]}


@pytest.fixture(scope="module")
def swept():
    return sweep(small(), DESIGN, 3, seed=7, workers=1, **QUIET)


def test_a_grid_has_every_combination():
    design = grid({"grass.fibre": [(30, 50, 70), [1, 2, 3]], "evolution.elk": np.array([5, 6])})
    assert design.values.tolist() == [[(30, 50, 70), 5], [(30, 50, 70), 6], [(1, 2, 3), 5], [(1, 2, 3), 6]]


@given(st.integers(0, 2**32))
def test_a_space_filling_design_has_a_point_in_each_stratum(seed):
    ranges = {"grass.maturing": (0.2, 1), "predation.hazard": (1e-6, 1e-2), "evolution.elk": (1, 8)}
    design = space_filling(ranges | {"landscape.edge": ["lost", "barrier"]}, 16, log=["predation.hazard"], seed=seed)
    assert np.histogram(design["grass.maturing"], 16, (0.2, 1))[0].tolist() == [1] * 16
    assert np.histogram(np.log10(design["predation.hazard"]), 4, (-6, -2))[0].tolist() == [4] * 4
    assert design["evolution.elk"].value_counts().to_dict() == dict.fromkeys(range(1, 9), 2)
    assert design["landscape.edge"].value_counts().tolist() == [8, 8]


def test_runs_differ_but_not_with_the_number_of_workers(swept):
    assert len(swept.table) == swept.table["seed"].nunique() == swept.table["fitness"].nunique() == 12
    assert_frame_equal(sweep(small(), DESIGN, 3, seed=7, workers=3, **QUIET).table, swept.table, check_exact=True)
    with ThreadPoolExecutor(2) as executor:
        assert sweep(small(), DESIGN, 3, seed=7, executor=executor, **QUIET).table.equals(swept.table)


def test_a_seed_follows_from_the_place_alone(swept):
    fewer = sweep(small(), DESIGN, 1, seed=7, **QUIET).table
    assert fewer.equals(swept.table.query("replicate == 0").set_axis(fewer.index))
    assert set(sweep(small(), DESIGN, seed=8, **QUIET).table["seed"]).isdisjoint(swept.table["seed"])
    paired = sweep(small(), DESIGN, 2, paired=True, **QUIET).table
    assert paired["seed"].nunique() == 2 and (paired.groupby("replicate")["seed"].nunique() == 1).all()


def test_an_unset_seed_is_drawn_and_recorded():
    first, second = (replicate(small({"seed": None}), 1, **QUIET) for _ in range(2))
    assert first.seed != second.seed
    assert replicate(small(), 1, seed=first.seed, **QUIET).table.equals(first.table)


def test_a_row_is_the_run_that_evolve_gives(swept):
    row = swept.table.loc[10]
    alone = wb.evolve(small({name: row[name] for name in [*DESIGN, "seed"]}), progress=False)
    assert swept.scenario(10) == alone.scenario
    assert (row["fitness"], row["left_map"]) == tuple(alone.fitness.iloc[-1][["mean", "left_map"]])
    patterns = wb.paths.patterns(alone.tracks())
    assert row[patterns.index].tolist() == patterns.tolist()
    assert swept.fitness(10).equals(alone.fitness) and swept.histories[10].equals(alone.fitness["mean"])
    assert swept.tracks(10, False).fixes.equals(alone.tracks(False).fixes)
    assert swept.tracks(10, False).animals.equals(alone.tracks(False).animals)
    opened = swept.run(10)
    assert opened.replay(3).bouts().equals(alone.replay(3).bouts())
    assert opened.resume(9, progress=False).fitness.equals(alone.resume(9, progress=False).fitness)


def test_a_long_row_saves_as_evolve_would(tmp_path):
    experiment = replicate(small({"evolution.generations": 260, "evolution.elk": 4, "season.days": 2}), 1, **QUIET)
    experiment.run(0).save(tmp_path / "row.nc")
    alone = wb.evolve(experiment.scenario(0), progress=False)
    assert np.array_equal(wb.load_run(tmp_path / "row.nc").genomes(255), alone.genomes(255))


def test_intervals_are_students(swept):
    values, found = swept.table["fitness"][3:6], swept.summary("fitness").iloc[1]
    assert found[list(DESIGN)].tolist() == [0.1, "barrier"]
    assert found[["low", "high"]].tolist() == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert (found["median"], found["runs"]) == (values.median(), 3)


def test_a_failed_run_costs_no_other(swept, monkeypatch):
    run_job = dispatch.run_job

    def unlucky(job, *rest):
        if job.home.values["seed"] == swept.table["seed"][4]:
            raise MemoryError("none left")
        return run_job(job, *rest)

    monkeypatch.setattr(dispatch, "run_job", unlucky)
    with pytest.warns(UserWarning, match="1 of 12 runs failed. Run 4: MemoryError: none left"):
        found = sweep(small(), DESIGN, 3, seed=7, **QUIET)
    assert found.table.drop(4).equals(swept.table.drop(4))
    assert found.failures.index.tolist() == [4] and found.summary("fitness")["runs"].tolist() == [3, 2, 3, 3]
    with pytest.raises(wb.WorkbenchError, match=r"Run 4 has no result\. MemoryError"):
        found.run(4)


def test_values_that_cannot_go_together_fail_only_their_own_runs():
    with pytest.warns(UserWarning, match="min_bout is longer than season.active_hours"):
        found = sweep(small(), {"feeding.min_bout": [20, 1]}, **QUIET)
    assert found.table["fitness"].notna().tolist() == [False, True]


def test_a_point_given_twice_on_paired_seeds_is_no_more_evidence():
    once, twice = (sweep(small(), {"grass.maturing": [0.1] * times}, 2, paired=True, **QUIET) for times in (1, 2))
    assert twice.summary().equals(once.summary())


def test_the_progress_bar_counts_runs(capsys):
    replicate(small(), 2)
    assert "100%" in (shown := capsys.readouterr().err) and "2 of 2 runs" in shown


def test_names_stay_text(tmp_path):
    found = replicate({"=1+1": small(), "<b>": small()}, 1, out=tmp_path, **QUIET)
    assert pd.read_csv(tmp_path / "table.csv")["scenario"].tolist() == ["'=1+1", "<b>"]
    assert "<b>" not in found._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sweep(small(), {"grass.maturin": [1]}), "Did you mean grass.maturing"),
        (lambda: sweep(small(), {"grass.maturing": [0.1, 2]}), "grass.maturing must be a number from 0 to 1"),
        (lambda: sweep(small(), {"grass.maturing": 0.1}), "needs a list of values"),
        (lambda: sweep(small(), {"landscape.edge": "lost"}), "needs a list of values"),
        (lambda: sweep(small(), {"grass.fibre": [1, 2, 3]}), "needs a list of values"),
        (lambda: sweep(small(), {"seed": [1, 2]}), "Use replicates"),
        (lambda: sweep(small(), 5), "A design is"),
        (lambda: sweep("patchy"), "A Scenario is needed"),
        (lambda: sweep(small(), DESIGN, 50_000), "200,000 runs, past the limit"),
        (lambda: sweep(small({"landscape.forage": "nowhere.tif"})), "There is no file"),
        (lambda: sweep(small(), {"feeding.min_bout": [20]}, **QUIET), "Every run failed. Run 0: feeding.min_bout"),
        (lambda: sweep(small(), workers=0), "workers must be"),
        (lambda: sweep(small(), workers=1, scheduler="here"), "only one of"),
        (lambda: space_filling({"grass.maturing": (0.1, 1)}, 4, log=True), "Each name in log must be"),
        (lambda: replicate(small(), 1, **QUIET).summary(5), "There is no measure 5"),
        (lambda: replicate(small(), 0), "replicates must be"),
        (lambda: space_filling({"grass.maturing": (0.5, 0.1)}, 4), "needs a range"),
        (lambda: space_filling({"grass.maturing": (0, 1)}, 4, log=["grass.maturing"]), "above zero"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        call()
