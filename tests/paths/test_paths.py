import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.hand_tracks import START, track, walkers
from support.peers import SETS, peer, per_fix

import workbench as wb
from workbench import paths
from workbench.utils.projections import pyproj


def on_earth(lon_lat, crs, **options):
    return track(list(pyproj.Transformer.from_crs(4326, crs, always_xy=True).itransform(lon_lat)), crs=crs, **options)


@pytest.mark.parametrize("crs", ["EPSG:26911", "EPSG:3857", "+proj=aeqd +lon_0=20 +lat_0=-10 +datum=WGS84"])
def test_lengths_are_true_whatever_the_plane(crs):
    tracks = on_earth([(-115.5, 51.71), (-115.5, 51.7), (-115.49, 51.7)], crs)
    moves = paths.steps(tracks)
    assert list(moves["length"]) == pytest.approx([1112.6, 691.3], rel=1e-4)
    assert np.degrees([moves["heading"][0], moves["turn"][1]]) == pytest.approx([-90, 90], abs=0.01)
    assert paths.first_passage_time(tracks, 100)[1] == pytest.approx(86_400 * (100 / 1112.6 + 100 / 691.3), rel=1e-4)
    np.testing.assert_allclose(paths.steps(paths.rediscretise(tracks, 100))["length"], 100, rtol=1e-5)


def test_a_step_crosses_the_antimeridian():
    moves = paths.steps(on_earth([(179.995, 0), (-179.995, 0), (-179.985, 0)], "EPSG:32660"))
    assert list(moves["length"]) == pytest.approx([1113.2, 1113.2], abs=0.01)
    assert moves["turn"][1] == pytest.approx(0, abs=1e-6)


def test_sampling_takes_the_nearest_fix_and_the_earlier_of_two():
    daily = track(np.ones((121, 2)), range(0, 241, 2), "h").sample("1D", at="07:00", tolerance="2h")
    assert list(daily.fixes["time"]) == [START + pd.Timedelta(days=day) for day in range(11)]
    tied = track(np.ones((4, 2)), [-1, 1, 27, 52], "h").sample("1D", at="07:00", tolerance="3h")
    assert list((tied.fixes["time"] - START) / pd.Timedelta("1h")) == [-1, 27]


@pytest.mark.parametrize("sampled", [False, True])
def test_a_gap_makes_no_step_or_turn(sampled):
    tracks = track([(0, 0), (100, 0), (100, 100), (500, 500), (600, 500)], [1, 2, 3, 6, 7])
    moves = paths.steps(tracks.sample("1D") if sampled else tracks)
    assert list(moves["length"]) == [100, 100, 100]
    assert list(moves["turn"].dropna()) == [np.pi / 2]


def test_a_change_of_schedule_is_no_gap():
    times = np.cumsum([1] * 20 + [8] * 20 + [1] * 20)
    assert len(paths.steps(track(np.ones((60, 2)), times, "h"))) == 59


def test_missed_fixes_are_gaps_even_when_they_are_many():
    rng = np.random.default_rng(0)
    hours = 2 * np.flatnonzero(rng.random(5000) > 0.4)
    durations = paths.steps(track(np.ones((len(hours), 2)), hours + rng.uniform(0, 0.03, len(hours)), "h"))["duration"]
    assert (durations < 8000).sum() == (np.diff(hours) == 2).sum()
    assert (durations > 8000).mean() < 0.01


def test_fixes_with_no_schedule_keep_their_steps():
    hours = np.random.default_rng(0).exponential(3, 2000).cumsum()
    assert len(paths.steps(track(np.ones((2000, 2)), hours, "h"))) > 1900


def test_an_animal_on_another_clock_is_not_lost():
    hours, ids = np.r_[0:240:12, 6:246:12], np.repeat(["A", "B"], 20)
    tracks = track(np.c_[hours * np.repeat([1, 3], 20), 0 * hours], hours, "h", ids)
    assert paths.daily_displacement(tracks).groupby("id")["length"].mean().to_dict() == {"A": 24, "B": 72}


@pytest.mark.parametrize("minutes", [2, 20, 45, 180, 300, 600, 3 * 1440, 7 * 1440])
def test_the_usual_interval_is_the_collars_own(minutes):
    times = minutes * (np.arange(200) + np.random.default_rng(0).uniform(0, 0.01, 200))
    tracks = track(np.c_[times, times], times, "m")
    assert paths.usual_interval(tracks) == 60 * minutes
    assert paths.by_interval(tracks)["steps"].iloc[0] == 199


def test_a_turn_or_two_give_no_diffusion_coefficient():
    assert paths.diffusion_coefficient(track([(0, 0), (1, 0), (3, 0)])).isna().all()


def test_fixes_that_share_a_date_count_as_one_and_make_no_gaps():
    moves = paths.steps(track(np.ones((30, 2)), np.arange(10).repeat(3)))
    assert moves["duration"].to_dict() == dict.fromkeys(range(0, 27, 3), 86_400)


def test_standing_still_spoils_nothing():
    tracks = track([(0, 0), (30, 40), (30, 40), (60, 80)])
    assert list(paths.steps(tracks)["length"]) == [50, 0, 50]
    assert paths.steps(tracks)["turn"].isna().all()
    assert paths.patterns(tracks)["displacement_mean"] == pytest.approx(100 / 3)


def test_an_animal_with_one_fix_is_listed():
    tracks = track([(0, 0), (1, 0), (2, 0), (9, 9)], [0, 1, 2, 0], ids=list("AAAB"))
    assert paths.statistics(tracks)["steps"].to_dict() == {"A": 2, "B": 0}


def test_patterns_by_hand():
    shapes = [[(0, 0), (s, 0), (2 * s, 0), (s, 0), (s, s)] for s in (100, 200, 300)]
    found = paths.patterns(track(np.concatenate(shapes), list(range(5)) * 3, ids=np.repeat([1, 2, 3], 5)))
    shape = stats.weibull_min.fit([1, 2, 3], floc=0)[0]
    cv = np.sqrt(8 * 100**2 / 11) / 200
    assert list(found) == pytest.approx([200, cv, 1 / 3, 1 / 3, 1 / 5, shape, 2 / 4], rel=1e-4)


def test_diffusion_has_its_known_kernel_and_intervals_cover_it():
    tracks = walkers(1500, 40, 1e-9)
    assert paths.patterns(tracks)[["weibull_shape", "msd_growth"]].tolist() == pytest.approx([2, 2], rel=0.07)
    assert paths.redistribution_kernels(tracks).loc[36, "scale"] == pytest.approx(600, rel=0.04)
    hits = []
    for seed in range(60):
        few = walkers(60, 20, 1e-9, seed)
        msd, kernel = paths.mean_squared_displacement(few).loc["all", 20], paths.redistribution_kernels(few).loc[20]
        hits.append([msd["msd_low"] < 2e5 < msd["msd_high"], kernel["shape_low"] < 2 < kernel["shape_high"]])
    assert (np.mean(hits, axis=0) > 0.85).all()


def test_intervals_resample_animals_not_fixes():
    """Four animals, each steady at its own pace: more days tell no more about the population."""

    def width(days):
        tracks = walkers(4, days, 0.5, lengths=lambda rng, shape: np.ones(shape) * [[10], [20], [30], [40]])
        row = paths.pattern_intervals(tracks).loc["displacement_mean"]
        return row["value_high"] - row["value_low"]

    assert width(500) == pytest.approx(width(5)) and width(5) >= 15


def test_the_fittest_tenth_is_picked_out(run):
    tracks = run.tracks(survivors_only=False)
    best = tracks.animals["fitness"].nlargest(2).index
    msd = paths.mean_squared_displacement(tracks)
    np.testing.assert_allclose(msd.loc["top 10%", "msd"], (paths.net_displacement(tracks)[best] ** 2).mean(axis=1))


def test_quantiles_of_a_walk_and_of_its_double():
    one = walkers(5, 50, 0.5, lengths=lambda rng, shape: rng.exponential(100, shape))
    table = paths.compare_quantiles(one, one.replace(one.fixes.assign(x=one.fixes["x"] * 2, y=one.fixes["y"] * 2)))
    np.testing.assert_allclose(table.loc["length", "second"], 2 * table.loc["length", "first"])
    np.testing.assert_allclose(table.loc["turn", "second"], table.loc["turn", "first"])
    assert table.loc[("length", 0.5), "first"] == np.quantile(paths.steps(one)["length"], 0.5, method="inverted_cdf")


def test_diffusion_and_mean_free_path_match_the_walk():
    tracks = walkers(1000, 300, 0.6, lengths=lambda rng, shape: rng.exponential(100, shape))
    spread = (paths.net_displacement(tracks).iloc[-1] ** 2).mean() / (4 * 300 * 86_400)
    assert paths.diffusion_coefficient(tracks).mean() == pytest.approx(spread, rel=0.08)
    assert paths.mean_free_path(tracks).mean() == pytest.approx(100 / (1 - 0.6), rel=0.02)


def test_the_analysis_sinuosity_recovers_the_walks_or_says_why_not():
    tracks = walkers(10, 5000, 0.95)
    found = paths.sinuosity(tracks, "analysis", step_length=400)
    assert found.mean() == pytest.approx(2 / np.sqrt(100 * 1.95 / 0.05), rel=0.06)
    with pytest.raises(wb.WorkbenchError, match="rediscretised"):
        paths.sinuosity(track([(0, 0), (1, 0), (5, 1)]), "analysis")
    with pytest.raises(wb.WorkbenchError, match="positive mean cosine"):
        paths.sinuosity(track([(0, 0), (1, 0)] * 10), "analysis")


def test_rediscretising_starts_afresh_after_a_gap():
    tracks = track([(0, 0), (100, 0), (250, 0), (900, 0), (900, 130)], [0, 1, 2, 9, 10])
    paced = paths.rediscretise(tracks, 100)
    np.testing.assert_allclose(paced.xy.T, [(0, 0), (100, 0), (200, 0), (900, 0), (900, 100)])
    assert list(paths.steps(paced)["length"]) == pytest.approx([100] * 3)


def test_residence_by_hand():
    tracks = track([(-100, 0), (0, 0), (-5, 0), (100, 0)], [0, 100, 200, 305], "s")
    assert paths.residence_time(tracks, 10)[1] == pytest.approx(125)
    # The last step only clips the circle, for 12 of its 200 m, and 94 + 90 + 8 seconds after it was left.
    clipped = track([(-100, 0), (0, 0), (100, 0), (100, 8), (-100, 8)], [0, 100, 200, 208, 408], "s")
    assert [paths.residence_time(clipped, 10, absence)[1] for absence in (191, 193)] == pytest.approx([20, 32])
    assert [paths.visits(clipped, 10, absence)[1] for absence in (191, 193)] == [2, 1]


@given(st.integers(0, 1000), st.floats(20, 900), st.sampled_from([0, 2.5, 40.5]))
def test_circles_agree_with_a_finely_traced_path(seed, radius, absence):
    tracks = walkers(1, 700, 0.3, seed, lambda rng, shape: rng.exponential(30, shape) * (rng.random(shape) > 0.1))
    fine = 400
    traced = np.array([np.interp(np.arange(700 * fine + 1) / fine, range(701), axis) for axis in tracks.xy])
    stays, visits = (f(tracks, radius, absence * 86_400) for f in (paths.residence_time, paths.visits))
    passages = paths.first_passage_time(tracks, radius)
    for fix in 100, 350, 601:
        within = np.hypot(*(traced - tracks.xy[:, [fix]])) <= radius
        inside = np.flatnonzero(within)
        bouts = np.split(inside, np.flatnonzero(np.diff(inside) > absence * fine + 1) + 1)
        assert visits[fix] == len(bouts)
        behind, ahead = np.flatnonzero(~within[: fix * fine]), np.flatnonzero(~within[fix * fine :])
        if len(behind) and len(ahead):
            (own,) = (bout for bout in bouts if fix * fine in bout)
            assert stays[fix] / 86_400 == pytest.approx(len(own) / fine, abs=0.03)
            assert passages[fix] / 86_400 == pytest.approx(fix + (ahead[0] - behind[-1]) / fine, abs=2 / fine)
        else:
            assert np.isnan([stays[fix], passages[fix]]).all()


def test_a_coarser_look_sees_a_slower_straighter_path():
    tracks = walkers(20, 2000, 0.8)
    coarse = paths.by_interval(tracks, ["1D", "64D"]).groupby("interval").mean()
    assert coarse["speed"].iloc[1] < coarse["speed"].iloc[0] / 2
    assert coarse["diffusion"].iloc[1] == pytest.approx(coarse["diffusion"].iloc[0], rel=0.2)
    assert paths.by_step_length(tracks).groupby("step_length")["straightness"].mean().is_monotonic_increasing
    assert paths.by_radius(tracks).groupby("radius")["first_passage_time"].mean().is_monotonic_increasing


@pytest.mark.parametrize("fixes", [0, 1, 2])
def test_tracks_with_next_to_nothing_give_missing_values(fixes):
    tracks = track([(0, 0), (3, 4)], crs="EPSG:26911").where(np.arange(2) < fixes)
    assert np.isnan(paths.patterns(tracks)["turns_back"]) and paths.pattern_intervals(tracks)["value_low"].isna().all()
    assert paths.compare_quantiles(tracks, tracks).loc["turn"].isna().all(axis=None)
    assert paths.redistribution_kernels(tracks)["shape"].isna().all()
    assert len(paths.mean_squared_displacement(tracks)) == len(paths.residence_time(tracks, 1)) == fixes
    assert paths.sinuosity(tracks, step_length=10).isna().all()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda t: t.sample("3"), "every must be a duration"),
        (lambda t: t.sample("1D", at="7"), "time of day"),
        (lambda t: t.sample("1D", tolerance="13h"), "half of every"),
        (lambda t: paths.patterns(t.fixes), "read_tracks"),
        (lambda t: wb.plots.along_track(t, t.fixes["x"][:1]), "same tracks"),
        (lambda t: t.select("B"), "no animal 'B'"),
        (lambda t: paths.residence_time(t, -1), "radius must be"),
        (lambda t: paths.rediscretise(t, 1e-9), "Raise step_length"),
        (lambda t: paths.fit_weibull([0, 5, 5, 5]), "not all the same"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        mistake(track([(0, 0), (3, 4)]))


@pytest.mark.parametrize("name", SETS)
def test_the_r_peers(name, shared):
    tracks, results = peer(shared, name)
    theirs, given = per_fix(shared, tracks, results), results["params"]
    moves = paths.steps(tracks, max_gap=np.inf)
    np.testing.assert_allclose(moves["length"], theirs["step"].dropna(), atol=1e-4)
    np.testing.assert_allclose(moves["turn"].dropna(), theirs["turn"][moves["turn"].dropna().index], atol=1e-7)

    # R comes out short where a step first approaches the centre, and agrees elsewhere.
    stays = paths.residence_time(tracks, given["radius"], given["maxt"], max_gap=np.inf)
    assert stays.isna().equals(theirs["residence"].isna())
    excess = (stays - theirs["residence"]).dropna()
    assert excess.min() > -0.01 and (excess < 0.01).mean() > 0.27 and excess.mean() < 0.1 * stays.mean()
    # R takes the distance from the centre to change steadily along a step, which can only cross too early.
    for radius, passage in paths.first_passage_time(tracks, given["fpt_radii"], max_gap=np.inf).items():
        excess = passage - theirs[f"fpt_{radius:.0f}"]
        assert passage.isna().equals(excess.isna()) and excess.min() > -0.01 and excess.mean() < 0.03 * passage.mean()

    paced = paths.rediscretise(tracks, given["u"], max_gap=np.inf)
    for burst, stored in results["bursts"].items():
        points = pd.read_csv(shared / "data" / "peers" / stored["redisltraj"]["file"])
        np.testing.assert_allclose(paced.select(burst).xy.T, points[["x", "y"]], atol=0.005, rtol=0)
        for form, own, gap in ("raw", tracks, np.inf), ("rediscretized", paced, None):
            trajr = stored["trajr"][form]
            assert paths.sinuosity(own, max_gap=gap)[burst] == pytest.approx(trajr["sinuosity_2004"]["value"], rel=1e-6)
            assert paths.straightness(own)[burst] == pytest.approx(trajr["straightness"]["value"], rel=1e-6)
        fit, exact = paths.fit_weibull(moves["length"][moves["id"] == burst]), stored["weibull"]["exact"]
        assert list(fit[:3]) == pytest.approx([exact["shape"], exact["scale"], exact["loglik"]], rel=1e-7)
    if name == "buffalo":
        assert paths.sinuosity(paced, "analysis")["buf"] == pytest.approx(0.0643, abs=5e-5)


@pytest.mark.parametrize(("at", "key"), [("07:00", "pooled"), ("19:00", "pooled_if_19h_utc")])
def test_the_eight_elk(at, key, shared):
    folder = shared / "data" / "yahatinda"
    expected = json.loads((folder / "stats.json").read_text())[key]
    daily = wb.Tracks(pd.read_csv(folder / "elk8_summer.csv", parse_dates=["time"])).sample("1D", at, "3h")
    moves, found = paths.steps(daily), paths.patterns(daily)
    assert [len(daily.fixes), len(moves), moves["turn"].count()] == [
        expected[n] for n in ("daily_positions", "steps", "turns")
    ]
    assert [found["displacement_mean"], 100 * found["displacement_cv"]] == pytest.approx(
        [expected["mean_m"], expected["cv_percent"]], abs=0.05
    )
    shares = [expected["share_within_30_of_0"], expected["share_within_30_of_180"]]
    assert list(found[["turns_forward", "turns_back"]]) == pytest.approx(shares, abs=5e-5)


def test_the_eight_elk_straight_from_their_file(shared):
    """Geodesic lengths are 0.03% longer than those in UTM."""
    elk = wb.read_tracks(shared / "data" / "yahatinda" / "elk8_summer.csv")
    found = paths.patterns(elk.sample(every="1D", at="07:00", tolerance="3h"))
    assert list(found[:4]) == pytest.approx([1888.8, 1.359, 0.1599, 0.2769], rel=5e-4)


def test_real_elk_have_phases_despite_their_daily_rhythm_and_dropped_collars(shared):
    elk = wb.read_tracks(shared / "data" / "yahatinda" / "Elk_GPS_data.csv.gz").sample("2h")
    phases = paths.phases(elk)
    assert (phases.groupby("id")["mode"].count() > 0).sum() >= 24
    dropped = phases[phases["id"] == "YL25"].set_index("time")["mode"]
    assert dropped["2004-03-01":].isna().all() and 0.2 < (dropped[:"2004-02-28"] == "intensive").mean() < 0.8
    assert phases.attrs["radius"] > 0
