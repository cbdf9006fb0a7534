"""Edits, paired comparisons, and the map of change."""

import collections
import math

import geopandas
import holoviews as hv
import numpy as np
import pytest
import shapely
from scipy import stats
from support.scenarios import evolved, small, write_raster

import workbench as wb
from workbench.experiments import Comparison, Edit, compare, load_experiment, occupancy
from workbench.experiments.edits import apply_edit
from workbench.experiments.job import FIRST_VISIT
from workbench.runs.world import World

QUIET = {"progress": False}
STUDY = {"landscape.kind": "homogeneous", "landscape.edge": "barrier", "predation.hazard": 5e-3, "season.days": 10}
SQUARE = shapely.box(570, 570, 1140, 1140)  # columns 20 to 39, and rows 20 to 39 of 60
TREATMENTS = {
    "nothing": {},
    "half the wolves": Edit("risk", multiply=0.5),
    "burn": Edit("forage", SQUARE, value=0),
    "famine": [{"body.start_fat": 1}, Edit("forage", value=0)],
}


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    return compare(small(STUDY), TREATMENTS, 4, seasons=2, out=tmp_path_factory.mktemp("compared"), **QUIET)


def test_an_edit_changes_the_cells_within_and_no_other():
    maps = wb.landscapes.build(small())
    edited = apply_edit(Edit("forage", SQUARE.exterior.coords, multiply=2, add=1), maps)
    expected = maps["forage"].values.copy()
    expected[20:40, 20:40] = 2 * expected[20:40, 20:40] + 1
    assert np.array_equal(edited["forage"], expected) and edited["risk"].identical(maps["risk"])
    assert edited["forage"].attrs["source"].endswith("edited") and maps.identical(wb.landscapes.build(small()))


def test_an_area_may_come_in_any_form_and_crs(tmp_path):
    values = np.where(np.eye(30), np.nan, 50)
    maps = wb.landscapes.build(small({"landscape.forage": write_raster(tmp_path / "forage.tif", values)}))
    box = shapely.box(581_460, 5_740_540 - 285, 581_460 + 570, 5_740_540)
    degrees = geopandas.GeoSeries([box], crs=26911).to_crs(4326)
    degrees.to_file(tmp_path / "burn.gpkg")
    values[:10, :20] *= 0
    for area, crs in (box, None), (degrees, None), (tmp_path / "burn.gpkg", None), (degrees[0], "EPSG:4326"):
        np.testing.assert_array_equal(apply_edit(Edit("forage", area, value=0, crs=crs), maps)["forage"], values)


def test_time_spent_agrees_with_a_walk_through_the_bouts(monkeypatch):
    monkeypatch.setattr(occupancy, "BOUTS_AT_ONCE", 500)
    changes = {"evolution.generations": 1, "predation.hazard": 0.01, "body.start_fat": 1, "landscape.edge": "lost"}
    replay = evolved(changes).replay()
    assert {"starved", "left_map"} <= set(replay.elk["fate"])
    risk, expected, alive = replay.world.maps["risk"].values, np.zeros((60, 70)), collections.defaultdict(lambda: 1.0)
    for bout in replay.bouts().itertuples():
        hours, rate = bout.duration / 3600, 0.01 * float(risk[bout.row, bout.column]) * (bout.behaviour != "rest")
        expected[bout.row, bout.column] += alive[bout.id] * (-math.expm1(-rate * hours) / rate if rate else hours) / 20
        alive[bout.id] *= math.exp(-rate * hours)
    assert [alive[elk] for elk in range(20)] == pytest.approx(replay.elk["survival"].tolist())
    np.testing.assert_allclose(occupancy.time_spent(replay), expected, rtol=1e-6)


def test_time_spent_under_an_even_risk_has_a_closed_form(tmp_path):
    risk = write_raster(tmp_path / "risk.tif", np.ones((60, 70)))
    replay = evolved(STUDY | {"landscape.risk": risk, "season.active_hours": 24, "season.days": 3}).replay()
    assert occupancy.time_spent(replay).sum() == pytest.approx((1 - math.exp(-5e-3 * 72)) / 5e-3)


@pytest.mark.slow
def test_pairing_leaves_no_noise_where_nothing_changed(compared):
    same = compared.effects(["fitness", "displacement_mean"]).query("treatment == 'nothing'")
    assert len(same) == 4 and (same[["change", "low", "high"]] == 0).all(axis=None)
    assert not compared.change("nothing", "re-evolved")[["change", "sd"]].to_array().any()
    assert compared.table.query("evolved_in == living_in == 'baseline'")["fitness"].nunique() == 4


@pytest.mark.slow
def test_todays_elk_are_the_baselines_and_the_re_evolved_are_the_treatments(compared):
    experiment = compared.experiment
    burn = experiment.table.query("scenario == 'burn'").index

    def fitness(home, site):
        world = World(experiment.scenario(site), experiment.maps(site))
        seasons = [wb.Replay(world, FIRST_VISIT + n, experiment.run(home).last.genomes) for n in range(2)]
        return np.mean([season.elk["fitness"].mean() for season in seasons])

    before, today, again = (
        np.array(list(map(fitness, *rows))) for rows in [[range(4)] * 2, [range(4), burn], [burn] * 2]
    )
    effects = compared.effects("fitness").query("treatment == 'burn'").set_index("population")
    for population, after in ("today", today), ("re-evolved", again):
        expected = [before.mean(), (after - before).mean(), *stats.ttest_rel(after, before).confidence_interval()]
        assert effects.loc[population, ["baseline", "change", "low", "high"]].tolist() == pytest.approx(expected)
    assert compared.transplants().loc[["baseline", "burn"], "burn"].tolist() == pytest.approx(
        [today.mean(), again.mean()]
    )
    assert not experiment.run(burn[0]).maps["forage"][20:40, 20:40].any()


@pytest.mark.slow
def test_the_map_counts_the_elk_that_die(compared):
    assert compared.table.query("living_in == 'famine'")["survivors"].max() == 0
    famine, safer = (compared.change(name).sum() for name in ("famine", "half the wolves"))
    assert 24 < famine["treated"] < famine["baseline"] < safer["treated"] < 240
    assert float(famine["change"]) == pytest.approx(float(famine["treated"] - famine["baseline"]))


@pytest.mark.slow
def test_the_maps_spread_is_that_of_the_replicates(compared):
    def blocks(row):
        kept, hours = compared.experiment.record(row).arrays, np.zeros((2, 60 * 70))
        for side, site in enumerate((0, compared.names.index("burn"))):
            hours[side, kept[f"cells_{site}"]] = kept[f"hours_{site}"]
        return (hours[1] - hours[0]).reshape(6, 10, 7, 10).sum((1, 3))

    changes, found = np.array([blocks(row) for row in range(4)]), compared.change("burn", cell=285)
    np.testing.assert_allclose(found["change"], changes.mean(0), atol=1e-9)
    np.testing.assert_allclose(found["sd"], changes.std(0, ddof=1), atol=1e-9)


def test_the_map_shows_elk_where_they_were_released():
    brief = STUDY | {"season.days": 1, "season.active_hours": 0.1, "feeding.min_bout": 0.1, "body.exploring_speed": 0.1}
    moved = {"moved": {"release.points": [(1500, 100)]}}
    found = compare(small(brief | {"release.points": [(400, 1300)]}), moved, 2, **QUIET).change("moved", cell=285)
    hours = [float(found["change"].sel(x=x, y=y, method="nearest")) for x, y in [(400, 1300), (1500, 100)]]
    assert hours == pytest.approx([-24, 24], rel=0.01)


@pytest.mark.slow
def test_a_saved_comparison_opens_again_and_refuses_another_edit(compared):
    again = Comparison(load_experiment(compared.experiment.folder))
    assert again.table.equals(compared.table) and again.change("burn").identical(compared.change("burn"))
    with pytest.raises(wb.WorkbenchError, match="in burn, the edits to the maps differ"):
        compare(
            small(STUDY), TREATMENTS | {"burn": Edit("forage", SQUARE, value=1)}, seasons=2, out=again.experiment.folder
        )


def test_rasters_of_other_extents_share_one_map_with_a_crs(tmp_path):
    before = write_raster(tmp_path / "before.tif", np.full((40, 40), 80))
    after = write_raster(tmp_path / "after.tif", np.full((40, 40), 80), west=581_460 - 570)
    safe = STUDY | {"landscape.forage": before, "predation.hazard": 0, "season.days": 3}
    found = compare(small(safe), {"moved": {"landscape.forage": after}}, 2, **QUIET).change("moved", cell=57)
    assert found["change"].shape == (20, 30) and "NAD83" in found["spatial_ref"].attrs["crs_wkt"]
    assert [float(found[side].sum()) for side in ("baseline", "treated")] == pytest.approx([72, 72])
    assert not found["baseline"][:, :10].any() and not found["treated"][:, 20:].any()


def test_elk_that_cannot_be_moved_cost_nothing_else():
    found = compare({"wide": small(), "narrow": small({"evolution.weight_limit": 1})}, None, 2, seasons=1, **QUIET)
    assert found.transplants().isna().values.tolist() == [[False, True], [False, False]]
    with pytest.raises(wb.WorkbenchError, match="weight_limit"):
        found.change("narrow")
    assert len(wb.plots.experiments.change(found)) == 2


def test_a_run_is_todays_population_and_the_re_evolved_descend_from_it(tmp_path):
    run, treatments = evolved(STUDY), {"nothing": Edit("risk", multiply=1), "slow": {"grass.usable_share": 0.01}}
    compare(run, treatments, 2, seasons=1, out=tmp_path, **QUIET)
    found = Comparison(experiment := load_experiment(tmp_path))
    seasons = [
        [wb.Replay(World(experiment.scenario(row)), FIRST_VISIT, run.last.genomes) for row in rows]
        for rows in ([0, 1], [4, 5])
    ]
    before, after = (np.mean([each.elk["fitness"].mean() for each in side]) for side in seasons)
    effects = found.effects("fitness").set_index(["treatment", "population"])
    assert effects.loc[("slow", "today"), ["baseline", "change"]].tolist() == pytest.approx([before, after - before])
    assert found.transplants().loc["today's elk", "slow"] == pytest.approx(after)
    hours = np.mean([occupancy.time_spent(each).sum() for each in seasons[1]])
    assert float(found.change("slow")["treated"].sum()) == pytest.approx(hours)
    assert not effects.loc["nothing", "change"].any(), "more generations alone are no effect"
    assert not found.change("nothing", "re-evolved")["change"].any()
    alone = wb.evolve(experiment.scenario(5), population=run, progress=False)
    assert np.array_equal(experiment.run(5).genomes(), alone.genomes())
    hv.render(wb.plots.experiments.transplants(found))
    for other in evolved(STUDY | {"seed": 2}), None:
        with pytest.raises(wb.WorkbenchError, match="today's population was another"):
            compare(run.scenario, treatments, 2, population=other, seasons=1, out=tmp_path)


def test_a_run_whose_raster_has_changed_is_no_baseline(tmp_path):
    run = evolved({"landscape.forage": write_raster(tmp_path / "forage.tif", np.full((30, 30), 80))})
    write_raster(tmp_path / "forage.tif", np.full((30, 30), 40))
    with pytest.raises(wb.WorkbenchError, match="no longer gives the forage map"):
        compare(run, {"nothing": {}})


@pytest.mark.slow
def test_the_figures_hold_the_results(compared):
    plots = wb.plots.experiments
    figures = plots.effects(compared, "fitness"), plots.change(compared, "burn"), plots.transplants(compared)
    for figure in figures:
        hv.render(figure)
    today = compared.effects("fitness").query("population == 'today'")
    assert (
        figures[0].values()[0].traverse(lambda each: each, [hv.Segments])[0].data.iloc[:, 0].tolist()
        == today["low"].tolist()
    )
    image, found = figures[1].traverse(lambda each: each, [hv.Image])[0], compared.change("burn")["change"]
    assert image[700, 1000] == float(found.sel(x=700, y=1000, method="nearest")) != 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Edit("grass", value=0), "not 'grass'"),
        (lambda: Edit("forage"), "needs either"),
        (lambda: Edit("forage", value=0, multiply=2), "needs either"),
        (lambda: Edit("forage", [(0, 0), (1, 1)], value=0), "three or more"),
        (lambda: Edit("forage", shapely.Point(0, 0), value=0), "only polygons"),
        (lambda: compare(small(), {"a": Edit("forage", shapely.box(-9, -9, -1, -1), value=0)}), "covers no cell"),
        (lambda: compare(small(), {"a": Edit("forage", SQUARE, value=0, crs=26911)}), "nowhere on Earth"),
        (lambda: compare(small(), {"a": Edit("risk", add=-5)}), "cannot be negative"),
        (lambda: compare(small(), {"baseline": {}}), "a name of its own"),
        (lambda: compare(small(), {"a": 0.5}), "must be a Scenario"),
        (lambda: compare(small()), "from 2 to"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        call()
