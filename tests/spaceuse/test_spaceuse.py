"""Densities and home ranges, against closed forms and naive twins, and on awkward tracks."""

import pickle

import geopandas
import numpy as np
import pandas as pd
import pytest
import rasterio
import rioxarray  # noqa: F401
import shapely
from hypothesis import given
from hypothesis import strategies as st
from support.ranging import fixes_of, hourly, mass, residents, tracks_of

import workbench as wb
from workbench import spaceuse
from workbench.spaceuse.recursions import residence_and_visits
from workbench.spaceuse.tiles import Kernels, sum_kernels
from workbench.utils.projections import pyproj

HOME = residents(3, 1500)
UTM = np.array([594_000, 5_728_000])[:, None, None]
ESTIMATORS = {
    "kernel": spaceuse.kernel_density,
    **{
        kind: lambda tracks, kind=kind, **more: spaceuse.bridge_density(tracks, kind, **more)
        for kind in ("ud", "id", "rd")
    },
}


def test_one_kernel_has_a_gaussians_areas_and_shares():
    density = spaceuse.kernel_density(tracks_of(fixes_of("a", [0], 31.0, -7.0)), bandwidth=200, cell=10)["a"]
    for level in 0.5, 0.95:
        exact = -2 * np.pi * 200**2 * np.log(1 - level)
        assert density.area(level) == pytest.approx(exact, rel=3e-3)
        assert density.contour(level).area[0] == pytest.approx(exact, rel=3e-3)
    assert density.contour().centroid[0].distance(shapely.Point(31, -7)) < 0.5
    assert density.share((31, -7, 200)) == pytest.approx(1 - np.exp(-0.5), abs=1e-3)
    assert density.share(shapely.box(31, -7, 5000, 5000)) == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize("low, high", [(10, 40), (70, 300)])
def test_kernels_sum_as_the_lectures_formula_does(low, high):
    rng = np.random.default_rng(1)
    x, y, h, weight = *rng.normal(0, 100, (2, 3000)), rng.uniform(low, high, 3000), rng.random(3000)
    east, north = 10.0 * rng.integers(-20, 20, (2, 200, 1))
    naive = (weight / h**2 * np.exp(-((east - x) ** 2 + (north - y) ** 2) / (2 * h**2))).sum(1) / (
        2 * np.pi * weight.sum()
    )
    ours = sum_kernels(Kernels(x, y, h, weight), 10.0, 1e7).at(east[:, 0], north[:, 0]) / 100
    assert ours == pytest.approx(naive, rel=3e-3)


def test_residence_and_visits_agree_with_exact_circles():
    tracks = hourly(HOME[:, :1] * 3)
    path = np.vstack([tracks.xy, tracks.seconds - tracks.seconds[0]])
    steps = np.vstack([path[:, :-1], path[:, 1:], np.ones(1499)]).T.copy()
    residence, visits = residence_and_visits(steps, np.arange(1499), np.ones(1499), 300.0, 7200.0)
    for ours, exact in (residence, wb.paths.residence_time), (visits, wb.paths.visits):
        ratio = (ours / exact(tracks, 300, "2h")[1:]).dropna()
        assert (ratio - 1).abs().median() < 0.02
        assert ratio.mean() == pytest.approx(1, abs=0.02)


def test_intensity_favours_a_long_stay_and_recursion_many_short_ones():
    x = np.r_[np.zeros(40), np.tile([5000, 5000, 5000, 5000, 9000, 9000, 9000, 9000], 10)]
    tracks = tracks_of(fixes_of("a", np.arange(len(x)), x, 0.0))
    ratios = {}
    for kind in "ud", "id", "rd":
        density = spaceuse.bridge_density(tracks, kind, diffusion=0, h_min=5, radius=150, max_absence="1h", tau=10)["a"]
        ratios[kind] = density.share((0, 0, 120)) / density.share((5000, 0, 120))
    assert ratios == pytest.approx({"ud": 39 / 30, "id": 39 / 3, "rd": 1 / 10}, rel=0.05)


def test_diffusion_recovers_a_brownian_walks():
    tracks = hourly(residents(2, 20_000, memory=1))
    assert list(spaceuse.diffusion(tracks, min_step=0)) == pytest.approx([100**2 / 7200] * 2, rel=0.04)


@given(
    st.integers(0, 1000),
    st.integers(1, 40),
    st.sampled_from([None, 30, 700, 50_000]),
    st.sampled_from(list(ESTIMATORS)),
)
def test_any_track_on_any_cell_keeps_its_whole_mass(seed, fixes, cell, kind):
    rng = np.random.default_rng(seed)
    hours, moves = rng.choice([0, 0.01, 1, 1, 1, 30], fixes).cumsum(), rng.normal(size=(2, fixes))
    tracks = tracks_of(fixes_of("a", hours, *(moves * rng.choice([0, 5, 300], fixes)).cumsum(axis=1)))
    densities = ESTIMATORS[kind](tracks, cell=cell)
    assert mass(densities["a"]) == pytest.approx(1, abs=1e-5)
    row = densities.areas().iloc[0]
    assert 0 < row["area_50"] <= row["area_95"]
    assert densities.contours().is_valid.all() and (densities.contours().area > 0).all()


@pytest.mark.parametrize("kind", ["kernel", "ud"])
def test_a_burst_of_rapid_fixes_does_not_inflate_a_place(kind):
    x, y = HOME[:, 0]
    steady = fixes_of("a", np.arange(1500), x, y)
    hours = 700 + np.arange(1, 1800) / 1800
    burst = fixes_of("a", hours, *(np.interp(hours, np.arange(1500), axis) for axis in (x, y)))
    plain, weighted = (ESTIMATORS[kind](tracks_of(*fixes))["a"] for fixes in ([steady], [steady, burst]))
    equal = ESTIMATORS[kind](tracks_of(steady, burst), weights="equal")["a"]
    place = x[700], y[700], 150
    assert weighted.share(place) == pytest.approx(plain.share(place), rel=0.02)
    assert weighted.area() == pytest.approx(plain.area(), rel=0.02)
    assert equal.share(place) > 1.3 * plain.share(place)


def test_a_collar_that_fixes_in_bursts_is_smoothed_like_one_that_does_not():
    hours = (np.arange(1500)[:, None] + np.arange(10) / 3600).ravel()
    noisy = HOME[:, 0].repeat(10, axis=1) + np.random.default_rng(1).normal(0, 5, (2, 15_000))
    bursts, steady = (
        spaceuse.bridge_density(one).areas() for one in (tracks_of(fixes_of(0, hours, *noisy)), hourly(HOME[:, :1]))
    )
    for column in "interval", "bridged", "diffusion", "area_95":
        assert bursts[column][0] == pytest.approx(steady[column][0], rel=0.05)


def test_pauses_count_unless_the_collar_says_the_animal_rested():
    x = np.r_[np.zeros(51), 500 * np.arange(1, 51)]
    tracks = tracks_of(fixes_of("a", np.arange(101), x, 0.0, activity=np.arange(101) >= 50))
    assert spaceuse.bridge_density(tracks, activity=False)["a"].share((0, 0, 200)) == pytest.approx(0.5, abs=0.01)
    assert spaceuse.bridge_density(tracks)["a"].share((0, 0, 200)) < 0.02
    counts = tracks.replace(tracks.fixes.assign(activity=np.arange(101)))
    assert not spaceuse.bridge_density(counts).areas()["activity"].item()


def test_each_animal_has_its_own_defaults_and_gaps_are_not_bridged():
    x, y = HOME[:, 0]
    later = np.arange(1500) >= 750
    quick, slow = (
        fixes_of("quick", np.arange(1500) / 4, x, y),
        fixes_of("slow", 4 * np.arange(1500) + 5992 * later, x + 9000 * later, y),
    )
    densities = spaceuse.bridge_density(tracks_of(quick, slow))
    table = densities.areas()
    assert list(table["interval"]) == [900, 14_400]
    assert list(table["bridged"]) == pytest.approx([1, 0.5], abs=1e-3)
    assert list(table["duration"]) == [1499 * 900, (4 * 1499 + 5992) * 3600]
    assert table["diffusion"]["quick"] == pytest.approx(16 * table["diffusion"]["slow"], rel=0.02)
    assert densities["slow"].share((4500, 0, 2000)) == 0
    reported = table.loc["slow", ["diffusion", "h_min", "max_gap", "min_step", "tau", "cell"]]
    assert spaceuse.bridge_density(tracks_of(slow), **reported)["slow"].grid.equals(densities["slow"].grid)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_wild_fix_and_two_lone_fixes_spoil_nothing(kind):
    clean, wild = HOME[:, :2], HOME[:, :2].copy()
    wild[:, 0, 700] = 5e6
    before = ESTIMATORS[kind](hourly(clean), cell=25)
    read = wb.read_tracks(pd.concat([hourly(wild).fixes, fixes_of(2, [0, 1], [0, 50.0], 0.0)]), crs="metres")
    after = ESTIMATORS[kind](read, cell=25)
    assert after["1"].grid.equals(before[1].grid)
    assert after["0"].area() == pytest.approx(before[0].area(), rel=0.01)
    assert mass(after["2"]) == pytest.approx(1)


def test_a_wild_fix_that_is_kept_on_request_takes_little_memory():
    wild = HOME[:, :1].copy()
    wild[:, 0, 700] = 5e6
    density = spaceuse.kernel_density(hourly(wild), bandwidth=100, cell=25)[0]
    assert density.tiles.mass.nbytes < 1e6
    assert float(density.raster(10_000).sum()) * density.raster(10_000).attrs["cell_size"] ** 2 == pytest.approx(1)


def test_a_cell_that_would_exhaust_memory_is_coarsened_for_that_animal_alone(monkeypatch):
    monkeypatch.setattr("workbench.spaceuse.densities.MAX_CELLS", 100_000)
    tracks = tracks_of(hourly(HOME[:, :1]).fixes, fixes_of(1, [0, 1], [0, 4e6], 0.0))
    with pytest.warns(UserWarning, match="For 1, 50 m cells would be too many"):
        densities = spaceuse.kernel_density(tracks, cell=50)
    assert densities[0].cell == 50 and mass(densities[1]) == pytest.approx(1)


def test_splits_by_season_year_or_column():
    days = np.arange(730)
    summer = np.isin((pd.Timestamp("2020") + pd.to_timedelta(days, "D")).month, [6, 7, 8])
    fixes = fixes_of(
        "a", 24 * days, HOME[0, 0, :730] + 594_000 + 9000 * summer, HOME[1, 0, :730] + 5_728_000, odd=days % 2
    )
    seasons = spaceuse.bridge_density(tracks_of(fixes), by="season")
    assert seasons["a", "summer"].share((603_000, 5_728_000, 2000)) == pytest.approx(1 - 0.56 / 92, abs=0.002)
    assert seasons["a", "winter"].share((603_000, 5_728_000, 5000)) == 0
    # Visits are counted within a part, so a part is as if the rest had been cut away.
    split = spaceuse.bridge_density(tracks_of(fixes), "id", by="year", diffusion=0.05, h_min=50)["a", 2020]
    alone = spaceuse.bridge_density(tracks_of(fixes[:366]), "id", diffusion=0.05, h_min=50)["a"]
    assert spaceuse.overlap({"split": split, "alone": alone}, "vi").iloc[0, 1] > 0.98
    assert seasons.areas()["duration"].sum() == 729 * 86_400
    south = spaceuse.kernel_density(tracks_of(fixes, crs=32755), by="season")
    assert south["a", "winter"].share((603_000, 5_728_000, 5000)) > 0.99
    assert list(spaceuse.kernel_density(tracks_of(fixes), by=["year", "odd"])) == [
        ("a", y, o) for y in (2020, 2021) for o in (0, 1)
    ]
    assert list(spaceuse.convex_polygons(tracks_of(fixes), by="year")["year"]) == [2020, 2021]


def test_animals_far_apart_each_get_a_true_plane(tmp_path):
    def at(name, lon, lat):
        return fixes_of(
            name, np.arange(1500), *pyproj.Proj(proj="aeqd", lon_0=lon, lat_0=lat)(*HOME[:, 0], inverse=True)
        )

    rows = pd.concat([at("a", -115, 51), at("b", 20, -25)]).rename(columns={"x": "lon", "y": "lat"})
    tracks = wb.read_tracks(rows)
    densities, flat = spaceuse.bridge_density(tracks), spaceuse.bridge_density(hourly(HOME[:, :1]))[0]
    assert list(densities.areas()["area_95"]) == pytest.approx([flat.area()] * 2, rel=0.015)
    assert spaceuse.overlap(densities).to_numpy() == pytest.approx(np.eye(2), abs=1e-6)
    assert densities.contours(0.95).to_crs(4326).geometry[1].bounds[:2] == pytest.approx((20, -25), abs=0.02)
    # Bare coordinates are the tracks', though the density has another CRS.
    centre, plain = tracks.select("b").xy.mean(axis=1), flat.share((*HOME[:, 0].mean(axis=1), 300))
    assert densities["b"].share((*centre, 300)) == pytest.approx(plain, abs=0.005)
    assert densities["b"].share(shapely.Point(centre).buffer(5000)) == pytest.approx(1)


def test_overlap_of_two_gaussians_on_different_cells():
    def gaussian(x, cell):
        return spaceuse.kernel_density(tracks_of(fixes_of("a", [0], x, 0.0)), bandwidth=100, cell=cell)["a"]

    pair = {"here": gaussian(0.0, 4), "there": gaussian(200.0, 10)}
    assert spaceuse.overlap(pair).loc["here", "there"] == pytest.approx(np.exp(-0.5), abs=0.01)
    assert spaceuse.overlap(pair, "vi").loc["there", "here"] == pytest.approx(0.3173, abs=0.01)


@pytest.mark.parametrize("crs", ["EPSG:26911", None])
def test_exports_read_back_in_place_and_replace_nothing(tmp_path, crs):
    tracks = hourly(HOME[:, :2] + UTM, crs)
    densities = spaceuse.bridge_density(tracks.replace(tracks.fixes.replace({"id": {0: "a", 1: "../b"}})))
    densities.save(tmp_path / "ud.tif")
    densities.save(tmp_path / "ud.gpkg")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["ud-..%2Fb.tif", "ud-a.tif", "ud.gpkg"]
    grid = pickle.loads(pickle.dumps(densities))["a"].grid
    with rasterio.open(tmp_path / "ud-a.tif") as file:
        assert file.read(1) == pytest.approx(grid.to_numpy())
        assert file.xy(3, 5) == (grid.x[5], grid.y[3])
        assert file.crs.to_epsg() == (crs and 26911) and grid.rio.crs == crs
    polygons = geopandas.read_file(tmp_path / "ud.gpkg")
    assert len(polygons) == 4 and polygons.crs.to_epsg() == (crs and 26911)
    assert list(polygons.area) == pytest.approx(list(polygons["area"]))
    for name in "ud.tif", "ud.gpkg":
        with pytest.raises(wb.WorkbenchError, match="exists"):
            densities.save(tmp_path / name)


def test_a_contour_is_whole_across_blocks_and_keeps_its_hole():
    turn = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    ring = hourly(4000 * np.array([[np.cos(turn)], [np.sin(turn)]]))
    (polygon,) = spaceuse.kernel_density(ring, bandwidth=100, cell=10)[0].contour().geometry[0].geoms
    assert len(polygon.interiors) == 1
    assert polygon.area == pytest.approx(2 * np.pi * 4000 * 2 * 196, rel=0.005)


def test_errors_grow_with_the_interval_and_bridges_beat_the_rest(run):
    table = spaceuse.against_truth(hourly(residents(2, 4000, memory=0.995)), ["1h", "8h", "2D"])
    error = table["error"].groupby(["interval", "estimator"]).mean().unstack()
    assert error["fixes"][3600] == pytest.approx(0, abs=1e-6)
    assert error["bridges"].is_monotonic_increasing and error["fixes"].is_monotonic_increasing
    assert error.loc[8 * 3600].idxmin() == "bridges"
    # The truth is where the elk were, not where their collars put them.
    noisy = spaceuse.against_truth(run.tracks(False, every="30min", gps_error=100), ["30min"], cell=50, max_animals=2)
    assert (noisy["error"].xs("fixes", level="estimator") > 0.2).all()


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"kind": "home"}, "kind"),
        ({"h_min": 0}, "h_min"),
        ({"cell": "50"}, "cell"),
        ({"diffusion": -1}, "diffusion"),
        ({"diffusion": {5: 1}}, "no value for animal 0"),
        ({"tau": 0.001}, "Raise tau"),
        ({"weights": None}, "weights"),
        ({"by": "sex"}, "by must be"),
        ({"activity": "x"}, "from 0 to 1"),
        ({"max_gap": "3"}, "max_gap"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        spaceuse.bridge_density(hourly(HOME), **settings)


def test_other_mistakes_are_named():
    tracks = hourly(HOME[:, :1])
    for mistake, cause in [
        (lambda: spaceuse.kernel_density(tracks)[0].area(95), "such as 0.95"),
        (lambda: spaceuse.kernel_density(tracks.fixes), "This needs tracks"),
        (lambda: spaceuse.kernel_density(tracks.where(tracks.animal < 0)), "no fixes"),
        (lambda: spaceuse.kernel_density(tracks)[0].raster(bounds=(1e6, 1e6, 2e6, 2e6)), "no cell within"),
        (lambda: spaceuse.kernel_density(tracks)[0].raster(bounds=(1, 2)), "west, south"),
        (lambda: spaceuse.kernel_density(tracks)[0].area_curve(0), "points"),
        (lambda: spaceuse.overlap(spaceuse.kernel_density(tracks), level=[0.5, 0.9]), "one level"),
        (lambda: spaceuse.bridge_density(tracks, activity=tracks.fixes["x"]), "name of a column"),
        (lambda: spaceuse.difference_density(tracks, 0, 0), "between two animals"),
        (lambda: spaceuse.overlap(tracks), "Densities are needed"),
        (lambda: spaceuse.against_truth(tracks, ["1min"]), "at least the tracks' own"),
    ]:
        with pytest.raises(wb.WorkbenchError, match=cause):
            mistake()
