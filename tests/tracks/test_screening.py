"""Which fixes count. Every animal here is synthetic."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import planting
from support.ranging import fixes_of, residents

import workbench as wb
from workbench.tracks import read_tracks


def walker(step=200, count=500, seed=1):
    """Complex metres."""
    return planting.noise(np.random.default_rng(seed), count).cumsum() * step


def resident(count=1000, seed=0, step=400):
    x, y = residents(1, count, seed)[:, 0] * step / 100
    return x + 1j * y


def still(place, count, error=10, seed=2):
    return place + error * planting.noise(np.random.default_rng(seed), count)


def table(*parts, hours=None, name="A"):
    path = np.concatenate(parts)
    hours = 2 * np.arange(len(path)) if hours is None else hours
    return fixes_of(name, hours, path.real + 5e5, path.imag + 57e5, row=np.arange(len(path)))


def set_aside(frame, **options):
    """The rows, by reason."""
    return read_tracks(frame, crs="metres", **options).reading.suspect.groupby("reason")["row"].agg(list).to_dict()


def doubts(frame):
    reading = read_tracks(frame, crs="metres").reading
    assert not reading.dropped
    return reading.doubtful["reason"].tolist()


def rows(start, end):
    return list(range(start, end))


HOME = resident()


@pytest.mark.parametrize("scale", [0.02, 1, 10])
@pytest.mark.parametrize(
    "wild", [[100], [1, 498], [100, 102], [0], [499], [0, 1, 2], rows(200, 205), list(range(10, 490, 24))]
)
def test_wild_fixes_are_judged_by_the_animals_own_steps(wild, scale):
    path = walker(200 * scale)
    path[wild] += 15_000 * scale
    assert list(set_aside(table(path)).values()) == [wild]


def test_a_collar_that_is_far_away_for_a_while_in_mid_track_is_off_the_animal():
    assert set_aside(table(HOME[:500], still(90e3, 10), HOME[510:])) == {"spike": rows(500, 510)}
    assert set_aside(table(HOME[:500], still(90e3, 120), HOME[620:])) == {"between_deployments": rows(500, 620)}
    assert set_aside(table(HOME[:500], HOME[500:520] + 400e3, HOME[520:])) == {"spike": rows(500, 520)}
    scattered = 100e3 * planting.bearing(np.random.default_rng(1), 9)
    assert set_aside(table(HOME[:500], scattered, HOME[509:])) == {"spike": rows(500, 509)}


def test_many_wild_fixes_of_all_sizes_are_no_habit_and_keep_no_carcass_alive():
    rng = np.random.default_rng(1)
    path, wild = np.r_[HOME[:300], still(HOME[299], 1200, 15)], np.arange(30, 1500, 70)
    path[wild] += np.geomspace(10e3, 200e3, len(wild))[rng.permutation(len(wild))] * planting.bearing(rng, len(wild))
    assert set_aside(table(path)) == {"spike": wild[wild < 300].tolist(), "stationary": rows(300, 1500)}


def test_a_spare_collar_is_no_animal():
    herd = [table(resident(seed=seed), name=str(seed)) for seed in range(3)]
    tracks = read_tracks(pd.concat([*herd, table(still(80e3, 1000), name="spare")]), crs="metres")
    assert tracks.reading.dropped == {"stationary": 1000} and "spare" not in tracks.animals.index
    assert wb.paths.usual_interval(tracks.restore()) == 7200
    assert not read_tracks(table(still(80e3, 1000)), crs="metres").reading.dropped  # with nothing to compare it to


def test_two_animals_under_one_id_are_refused_or_doubted():
    def both(hours_apart):
        return pd.concat([table(HOME), table(resident(seed=1) + 20e3, hours=2 * np.arange(1000) + hours_apart)])

    with pytest.raises(wb.WorkbenchError, match="several animals"):
        read_tracks(both(1 / 120), crs="metres")
    assert doubts(both(1)) == ["zigzag"]


def test_a_drive_is_seen_among_fixes_a_second_apart():
    path = np.r_[20.0 * np.arange(1800, 0, -1), walker(step=0.7, count=20_000)]
    before = set_aside(table(path, hours=np.arange(len(path)) / 3600))["before_deployment"]
    assert before[0] == 0 and len(before) == pytest.approx(1800, abs=60)


def test_a_death_is_seen_though_quick_fixes_share_their_error():
    x, y = residents(1, 2880, memory=0.6)[:, 0] * 0.16  # an error of 20 m
    alive = walker(step=25, count=6000)
    frame = table(alive, alive[-1] + x + 1j * y, hours=np.arange(8880) / 12)
    assert len(set_aside(frame)["stationary"]) == pytest.approx(2880, abs=24)


def test_suspects_are_counted_shown_and_kept_on_request():
    path = walker()
    path[[100, 300]] += 15_000
    frame = table(path).assign(reason="the file's own")
    tracks = read_tracks(frame, crs="metres")
    suspect = tracks.reading.suspect
    assert list(suspect) == [*tracks.fixes, "reason"] and suspect["x"].tolist() == frame["x"][[100, 300]].tolist()
    assert (tracks.reading.dropped, tracks.summary()["suspect"]) == ({"spike": 2}, {"A": 2})
    assert "2 of A" in tracks.reading.notes[-1] and set(tracks.fixes["reason_in_file"]) == {"the file's own"}
    kept = read_tracks(frame, crs="metres", keep_suspect=True)
    assert (len(kept.fixes), kept.reading.dropped, len(kept.reading.suspect)) == (500, {}, 0)
    assert kept.reading.notes[-1].startswith("Kept as asked, spike")


def test_a_wild_fix_does_not_choose_the_crs():
    frame = table(walker()).assign(lon=lambda f: f.x / 1e5 - 120.5, lat=lambda f: f.y / 1e5 - 5.3)
    frame.loc[9, "lon"] *= -1
    tracks = read_tracks(frame.drop(columns=["x", "y"]))
    assert (tracks.crs.to_epsg(), tracks.reading.dropped) == (32611, {"spike": 1})
    assert np.isfinite(tracks.reading.suspect[["x", "y"]]).all(axis=None)


def test_a_burst_is_judged_as_one_fix_and_each_of_its_fixes_against_it():
    path = still(HOME[:300].repeat(10), 3000, error=3)
    path[1000:1020] += 40e3
    path[2003] += 40e3
    hours = 2 * np.arange(300).repeat(10) + np.tile(np.arange(10), 300) / 3600
    assert set_aside(table(path, hours=hours)) == {"spike": [*rows(1000, 1020), 2003]}


@pytest.mark.parametrize("error", [3, 30])
@pytest.mark.parametrize("drive", [[], [210e3 + 10e3j, 120e3, 40e3 + 5e3j]])
def test_a_collar_on_a_bench_is_off_the_animal_at_either_end(error, drive):
    bench, count = still(300e3 if drive else 30e3, 40, error), 40 + len(drive)
    assert set_aside(table(bench, drive, HOME)) == {"before_deployment": rows(0, count)}
    assert set_aside(table(HOME, drive[::-1], bench)) == {"after_deployment": rows(1000, 1000 + count)}
    both = set_aside(table(bench, drive, HOME, drive[::-1], bench))
    assert both == {"before_deployment": rows(0, count), "after_deployment": rows(1000 + count, 1000 + 2 * count)}


def test_a_collar_that_was_switched_off_for_its_journey_is_judged_by_the_animals_range():
    hours = np.r_[2 * np.arange(40), 1000 + 2 * np.arange(1000)]
    assert set_aside(table(still(25e3, 40), HOME, hours=hours)) == {"before_deployment": rows(0, 40)}


def test_one_collar_shows_where_the_others_were_kept():
    store = 2000 + 1000j  # within a walk of the range, so only the carried collar gives it away
    carried = table(resident(seed=1) + 60e3, still(store, 5), name="B")
    waiting = table(still(store, 60), HOME)
    assert doubts(waiting) == ["still_start"]
    suspect = read_tracks(pd.concat([waiting, carried]), crs="metres").select("A").reading.suspect
    assert suspect["row"].tolist() == rows(0, 60) and set(suspect["reason"]) == {"before_deployment"}


@pytest.mark.parametrize("error", [5, 30, "heavy-tailed"])
@pytest.mark.parametrize("fetched", [False, True])
def test_a_collar_that_lies_still_to_the_end_is_set_aside(error, fetched):
    if error == "heavy-tailed":
        dead = HOME[-1] + 8 * np.random.default_rng(1).standard_t(2, (1500, 2)) @ [1, 1j]
    else:
        dead = still(HOME[-1], 1500, error)
    frame = table(HOME, dead, *[still(60e3, 4)] * fetched)
    assert set_aside(frame).get("after_deployment") == (rows(2500, 2504) if fetched else None)
    tracks = read_tracks(frame, crs="metres")
    assert tracks.fixes["row"].tolist() == rows(0, 1000)
    assert tracks.animals["stationary_since"].tolist() == [frame["time"][999]]


def test_a_collar_that_is_dragged_and_lies_again_is_still_dead():
    frame = table(HOME, still(HOME[-1], 200), still(HOME[-1] + 400, 40, seed=3))
    assert set_aside(frame) == {"stationary": rows(1000, 1240)}


def test_a_collar_that_is_fetched_unseen_and_switched_on_for_a_while_is_still_dead():
    hours = np.r_[2 * np.arange(1200), 3000 + 2 * np.arange(11)]
    frame = table(HOME, still(HOME[-1], 200), still(6000, 11), hours=hours)
    assert read_tracks(frame, crs="metres").fixes["row"].tolist() == rows(0, 1000)


def test_a_slow_animal_that_wakes_from_a_long_sleep_is_alive():
    tortoise = walker(step=3, count=1500)
    path = np.r_[tortoise[:1200], np.full(1500, tortoise[1200]), tortoise[1200:]]
    assert doubts(table(still(path, len(path), 1))) == []


def test_a_slow_animals_death_is_told_from_its_life():
    tortoise = walker(step=3, count=1500)
    assert doubts(table(tortoise)) == []
    found = set_aside(table(still(tortoise, 1500, 2), still(tortoise[-1], 1500, 2, seed=3)))["stationary"]
    assert found[0] == pytest.approx(1500, abs=5) and found[-1] == 2999


def test_real_movement_stays_with_no_remark():
    steady = np.arange(200).clip(max=10)
    flier = walker()
    flier[100] += 45_000  # no faster than on its way south
    flier[300:] += 50_000j * steady
    outing = walker()
    outing[200:205] += 3000 * np.array([1, 2, 3, 2, 1])
    den = np.r_[HOME[:400], still(HOME[399], 600), HOME[400:]]
    for path in flier, outing, den, walker(30_000), walker(30_000, count=8), HOME[:3], HOME[:1]:
        assert doubts(table(path)) == []


def test_where_the_data_cannot_tell_the_fixes_stay_and_the_doubt_is_stated():
    migrant, returning, departing = walker(), walker(), walker()
    migrant[200:] += 80_000
    returning[200:230] += 40_000
    departing[-12:] += 20_000 * np.arange(1, 13)
    assert doubts(table(migrant)) == ["leap"] and doubts(table(returning)) == ["leap", "leap"]
    assert doubts(table(departing)) == ["leap"]
    assert doubts(table(still(HOME[0], 600), HOME)) == ["still_start"]
    assert doubts(table(HOME[:400], still(HOME[399], 600), HOME[400:], still(HOME[-1], 500))) == ["still_end"]
    nest = table(still(0, 200, error=40), 150e3 + HOME[:400], hours=6 * np.arange(600))
    assert doubts(nest) == ["still_start", "leap"]
    note = read_tracks(nest, crs="metres").reading.notes[0]
    assert "A (2020-01-01 to 2020-02-19)" in note and "The date of capture settles it" in note


def test_a_long_flight_at_either_end_is_not_taken_for_a_drive():
    hours = np.arange(1000)
    for leaves, lasts, nests in (8, 10, 0), (989, 8, 0), (250, 20, 240):
        path = np.r_[still(HOME[nests], nests, 15), HOME[nests:]] + 65e3j * np.clip(hours - leaves, 0, lasts)
        assert "leap" in doubts(table(path, hours=hours))


@pytest.mark.parametrize("seed", range(10))
def test_a_bird_tracked_for_a_few_days_is_alive_between_its_trips(seed):
    rng, hours = np.random.default_rng(seed), np.arange(1000) / 12
    path, leaves = still(0, 1000, seed=seed), rng.uniform(0, 18)
    while leaves < hours[-1]:
        share = (hours - leaves) / 5
        path += 40e3 * planting.bearing(rng) * np.clip(4 * np.minimum(share, 1 - share), 0, 1)
        leaves += 5 + 18 * rng.lognormal(0, 0.3)
    assert set_aside(table(path, hours=hours)) == {}


@pytest.mark.parametrize("trips", [5, 30, 150])
def test_a_birds_trips_from_its_nest_stay_but_a_wild_fix_among_them_goes(trips):
    rng = np.random.default_rng(trips)
    bird = still(0, 720, error=150)
    bird[rng.choice(np.arange(5, 715, 4), trips, replace=False)] += 15e3 * planting.bearing(rng, trips)
    assert doubts(table(bird, hours=np.arange(720))) == ([] if trips == 150 else ["trips"])  # so many are no surprise
    bird[303] += 200e3
    assert set_aside(table(bird, hours=np.arange(720))) == {"spike": [303]}


@pytest.mark.parametrize(("years", "count"), [(-20, 1), (-19.6, 300), (1, 2), (60, 1)])
def test_a_wrong_clock_is_set_aside(years, count):
    hours = 2.0 * np.arange(1000)
    hours[400 : 400 + count] += round(years * 365) * 24
    assert set_aside(table(HOME, hours=hours)) == {"wrong_clock": rows(400, 400 + count)}


def test_the_part_after_a_rollover_is_the_wrong_one_even_if_it_is_longer():
    hours = 2.0 * np.arange(1000)
    hours[300:] -= 1024 * 7 * 24
    assert set_aside(table(HOME, hours=hours)) == {"wrong_clock": rows(300, 1000)}


def test_an_animal_collared_again_years_later_keeps_both_tracks():
    hours = 2.0 * np.arange(1000)
    hours[900:] += 4 * 365 * 24
    assert doubts(table(HOME, hours=hours)) == []


def test_of_two_fixes_at_one_time_the_likelier_is_kept():
    frame = table(walker())
    doubled = pd.concat([frame.loc[[0, 50]].assign(x=9e5), frame, frame.loc[[60, 499]].assign(x=9e5)])
    tracks = read_tracks(doubled, crs="metres")
    assert tracks.fixes.x.tolist() == frame.x.tolist()
    assert tracks.reading.dropped == {"repeated_time": 4}
    assert len(read_tracks(doubled, crs="metres", keep_suspect=True).fixes) == 504


def test_what_the_file_marks_is_set_aside():
    frame = table(HOME[:100])
    argos = frame.assign(lc=np.tile(list("3210ABZ123"), 10))
    assert set_aside(argos) == {"marked_outlier": list(range(6, 100, 10))}
    assert len(read_tracks(argos, crs="metres", keep_suspect=True).fixes) == 100
    sensor = np.where(frame["row"] % 10 == 3, "argos-doppler-shift", "gps")
    assert set_aside(frame.assign(**{"sensor-type": sensor})) == {"other_sensor": list(range(3, 100, 10))}
    mostly_argos = np.where(frame["row"] % 10 == 3, "gps", "argos-doppler-shift")
    assert set_aside(frame.assign(**{"sensor-type": mostly_argos})) == {}
    assert set_aside(frame.assign(**{"sensor-type": "gps", "argos:lc": "Z"})) == {}  # the class of the message


def test_the_dates_given_hold_even_with_keep_suspect():
    found = set_aside(table(HOME[:100]), deployments=("2020-01-02", None), keep_suspect=True)
    assert found == {"outside_deployment": rows(0, 12)}


@given(st.integers(0, 10_000), st.integers(1, 60), st.sampled_from([0, 1, 1e3, 1e6]), st.booleans())
def test_any_short_track_is_accounted_for(seed, count, step, repeats):
    rng = np.random.default_rng(seed)
    hours = rng.choice([0 if repeats else 1 / 3600, 1, 5, 3000], count, p=[0.1, 0.7, 0.15, 0.05]).cumsum()
    frame = table(step * rng.standard_cauchy((count, 2)).clip(-5, 5) @ [1, 1j], hours=hours)
    tracks = read_tracks(frame, crs="metres", columns={"id": "id"})
    assert len(tracks.fixes) and sorted([*tracks.fixes["row"], *tracks.reading.suspect["row"]]) == rows(0, count)


@pytest.mark.slow
def test_planted_faults_are_found_and_real_fixes_kept():
    cases = [(life, fault) for life in planting.LIVES for fault in [*planting.FAULTS, None]]
    schedules = list(planting.SCHEDULES)
    found = pd.DataFrame(
        planting.trial(50_000 + number, life, schedules[number % len(schedules)], fault)
        for number, (life, fault) in enumerate(cases * 2)
    )
    assert found["found"].mean() >= 0.95
    assert found["lost"].sum() < 0.002 * found["real"].sum()
    assert found[["mean_step", "sinuosity", "diffusion", "area"]].mean().min() >= 0.95


@pytest.mark.parametrize(
    ("name", "dropped", "mean_step"),
    [
        ("argos_z.csv", {"marked_outlier": 8}, 2500),
        ("gps_and_argos.csv", {"marked_outlier": 22, "other_sensor": 78}, 124),
        ("factory.csv", {"before_deployment": 6}, 100),
        ("fetched.csv", {"after_deployment": 1, "stationary": 363}, None),
        ("one_reset_date.csv", {"wrong_clock": 1}, 1000),
        ("two_wild_fixes.csv", {"spike": 2}, None),
    ],
)
def test_the_reported_files_read_rightly(shared, name, dropped, mean_step):
    tracks = read_tracks(shared / "data/faults" / name)
    assert tracks.reading.dropped == dropped
    assert not mean_step or wb.paths.statistics(tracks)["mean_step"].item() == pytest.approx(mean_step, rel=0.02)
