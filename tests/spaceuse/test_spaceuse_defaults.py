"""What space use makes of a track when it is given nothing else."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from support.ranging import fixes_of, hourly, residents, tracks_of

import workbench as wb
from workbench import spaceuse
from workbench.paths.range_stability import drift

HOME = residents(1, 1500)
X, Y = HOME[:, 0]


def levelled(tracks, estimator=spaceuse.bridge_density):
    return estimator(tracks).areas()["levelled_off"]


def test_drift_by_hand():
    x = np.arange(960) // 480 * 6.0 + np.arange(960) % 2 * 2  # variances of 9 between the halves, and 1 within
    assert drift(np.array([x, 0 * x]), np.ones(960)) == pytest.approx(0.9)
    assert drift(np.zeros((2, 1)), np.ones(1)) == 0


@pytest.mark.parametrize("estimator", [spaceuse.kernel_density, spaceuse.bridge_density])
def test_a_resident_levels_off_even_after_a_trip_and_no_migrant_does(estimator):
    xy, share = residents(6, 1500), np.arange(1500) / 1500
    xy[0, 1] += 8000 * ((share > 0.5) & (share < 0.52))
    xy[0, 2:] += 8000 * np.array([share > 0.7, (share > 0.25) & (share < 0.75), (share > 0.3) & (share < 0.7), share])
    assert list(levelled(hourly(xy), estimator)) == [True, True, False, False, False, False]


def test_home_ranging_walks_level_off_and_free_ones_do_not():
    table = spaceuse.bridge_density(wb.walks.search_loops(8, 4000, seed=1)).areas()
    assert table["levelled_off"].all() and (table["growth"] > 1.3).all()  # the trail is still filling the range in
    assert not levelled(wb.walks.correlated(8, 1000, step_length=10, mean_cosine=0.8, seed=1)).any()


def test_real_residents_level_off(shared):
    elk = wb.read_tracks(shared / "data" / "yahatinda" / "Elk_GPS_data.csv.gz")
    found = levelled(elk, spaceuse.kernel_density).groupby(elk.fixes.groupby("id")["migration.stage"].mean())
    assert found.agg(["sum", "size"]).to_numpy().tolist() == [[6, 7], [1, 21]]


def test_a_spike_at_walking_pace_sets_no_smoothing():
    spiked = HOME.copy()
    spiked[0, 0, 700] += 4000
    read = (wb.read_tracks(hourly(xy).fixes, crs="metres") for xy in (HOME, spiked))
    clean, found = (spaceuse.bridge_density(tracks).areas().iloc[0] for tracks in read)
    assert found["fixes"] == clean["fixes"] - 1
    assert list(found[["diffusion", "area_95"]]) == pytest.approx(list(clean[["diffusion", "area_95"]]), rel=0.01)


def test_regular_trips_out_and_back_are_not_wild():
    commuter = HOME.copy()
    commuter[0, 0, ::24] += 4000
    assert spaceuse.bridge_density(hourly(commuter)).areas()["notes"][0] == ""


def test_gps_jitter_in_a_long_pause_does_not_lower_d():
    den = HOME[:, 0, 700:701] + np.random.default_rng(1).normal(0, 8, (2, 4000))
    paused = hourly(np.hstack([HOME[:, 0, :700], den, HOME[:, 0, 700:]])[:, None])
    clean, found = (spaceuse.bridge_density(tracks)[0] for tracks in (hourly(HOME), paused))
    assert found.facts["diffusion"] == pytest.approx(clean.facts["diffusion"], rel=0.05)
    assert found.share((X[700], Y[700], 250)) > 4000 / 5500


@pytest.mark.parametrize("name", ["activity", "Activity"])
def test_activity_is_used_where_it_describes_the_steps(name):
    halved, blind = (fixes_of(one, np.arange(1500), X, Y, **{name: share}) for one, share in (("a", 0.5), ("b", 0)))
    tracks, clock = tracks_of(halved, blind), spaceuse.diffusion(hourly(HOME))[0]
    assert list(spaceuse.diffusion(tracks)) == pytest.approx([2 * clock, clock])
    assert list(spaceuse.bridge_density(tracks).areas()["activity"]) == [True, False]
    assert not spaceuse.bridge_density(tracks.sample("4h")).areas()["activity"].any()


def test_any_name_or_label_survives_an_export(tmp_path):
    labels = {"fid": 3, "geometry": "g", "Area": "north"}
    densities = spaceuse.kernel_density(tracks_of(fixes_of("Élan", np.arange(1500), X, Y, **labels)), by=list(labels))
    densities.save(tmp_path / "ud.tif")
    densities.save(tmp_path / "ud.gpkg")
    assert (tmp_path / "ud-Élan-3-g-north.tif").exists()
    row = geopandas.read_file(tmp_path / "ud.gpkg").iloc[0]
    assert [row[f"{name}_in_file"] for name in labels] == list(labels.values())
    with pytest.raises(wb.WorkbenchError, match="too long"):
        spaceuse.kernel_density(tracks_of(fixes_of("x" * 300, [0], 0.0, 0.0))).save(tmp_path / "ud.tif")


def test_a_collars_tests_in_a_far_workshop_are_no_part_of_its_range():
    rng, hours = np.random.default_rng(1), np.arange(1500)
    bench = {"x": 700_000 + rng.normal(0, 15, 600), "y": rng.normal(0, 15, 600)}
    worn = [fixes_of(one, 1000 + hours, X + 500 * n, Y) for n, one in enumerate("ab")]
    tested = [fixes_of(one, hours[:600], **bench) for one in "ab"] + [fixes_of("a", [2600], [-400_000], [0])]
    clean, whole = (wb.read_tracks(pd.concat(each), crs="metres") for each in (worn, worn + tested))
    assert whole.reading.dropped == {"before_deployment": 1200, "spike": 1}
    for estimate in spaceuse.kernel_density, spaceuse.bridge_density:
        found = estimate(whole).areas()
        assert list(found["area_95"]) == list(estimate(clean).areas()["area_95"])
    assert list(spaceuse.convex_polygons(whole)["area"]) == list(spaceuse.convex_polygons(clean)["area"])
    pd.testing.assert_frame_equal(spaceuse.contact_rates(whole, 100), spaceuse.contact_rates(clean, 100))


def test_a_migrants_two_ranges_both_count():
    hours = np.arange(1500)
    migrant = pd.concat([fixes_of("a", hours, X, Y), fixes_of("a", 2000 + hours, X + 300_000, Y)])
    found = spaceuse.bridge_density(wb.read_tracks(migrant, crs="metres"))["a"]
    assert found.facts["fixes"] == 3000 and found.share((300_000, 0, 100_000)) == pytest.approx(0.5, abs=0.02)


def test_a_sedentary_animal_is_not_taken_for_its_collars_tests():
    rng = np.random.default_rng(1)
    delivery = fixes_of("a", np.arange(6), *rng.normal(300_000, 800, (2, 6)))
    home = fixes_of("a", 100 + np.arange(2000), *rng.normal(0, 60, (2, 2000)))
    found = spaceuse.bridge_density(wb.read_tracks(pd.concat([delivery, home]), crs="metres"))["a"]
    assert found.share((0, 0, 500)) > 0.99


def test_a_winter_is_not_cut_at_new_year_nor_joined_to_the_one_before():
    days = pd.date_range("2004-02-01", "2005-01-31", freq="D", tz="UTC")
    tracks = wb.Tracks(pd.DataFrame({"id": "a", "time": days, "x": X[: len(days)], "y": Y[: len(days)]}))
    ranges = spaceuse.kernel_density(tracks, by=["year", "season"])
    assert [ranges["a", year, "winter"].facts["fixes"] for year in (2004, 2005)] == [29, 62]
    assert spaceuse.kernel_density(tracks, by="year")["a", 2005].facts["fixes"] == 31
    with pytest.raises(KeyError, match=r"Try .*2004, 'spring'"):
        ranges["a"]


def test_ranges_by_mode():
    forager = wb.walks.two_scale(2, 600, seed=1)
    modes = wb.paths.hidden_markov(forager, starts=2).states
    fixes = spaceuse.kernel_density(forager, by=modes["mode"]).areas()["fixes"]
    assert fixes.to_dict() == modes.groupby(["id", "mode"], observed=True).size().to_dict()


def test_an_area_in_degrees_or_a_gap_in_bare_hours_is_refused():
    fixes = hourly(residents(2, 50)).fixes
    herd = wb.Tracks(fixes.assign(x=fixes["x"] + 600_000, y=fixes["y"] + 5_730_000), 32611)
    box = shapely.box(-115.6, 51.7, -115.5, 51.8)
    for area in box, geopandas.GeoSeries([box]), (-115.55, 51.74, 2000):
        with pytest.raises(wb.WorkbenchError, match="longitudes and latitudes"):
            spaceuse.sharing_area(herd, area)
    assert spaceuse.sharing_area(herd, geopandas.GeoSeries([box.buffer(1)], crs=4326)).iloc[0] == pytest.approx(1)
    for ask in spaceuse.bridge_density, wb.paths.steps, lambda tracks, max_gap: tracks.sample(max_gap):
        with pytest.raises(wb.WorkbenchError, match=r'6 seconds.*1 h apart.*"6h"'):
            ask(herd, max_gap=6)
    assert len(wb.paths.steps(herd, max_gap=3600)) == 98
