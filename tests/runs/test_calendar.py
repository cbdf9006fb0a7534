"""The date that elk sense, the time at which they wake, and the seasons in which their grass grows."""

import numpy as np
import pandas as pd
import pyproj
import pytest
from support.scenarios import evolved, small, write_raster

import workbench as wb

PLACES = {  # longitude, latitude and a CRS
    "Alberta": (-115.5, 51.7, "EPSG:26911"),
    "New Zealand": (170.0, -44.0, "EPSG:2193"),
    "Serengeti": (35.0, -2.5, "EPSG:32736"),
}


@pytest.fixture
def at(tmp_path):
    """A scenario's changes for a small map centred on a place, or for a map with no place."""

    def changes(place):
        brief = {"landscape.edge": "barrier", "evolution.generations": 1, "evolution.elk": 6}
        if place is None:
            return brief
        longitude, latitude, crs = PLACES[place]
        x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(longitude, latitude)
        forage = write_raster(tmp_path / f"{place}.tif", np.full((20, 20), 100), x - 285, y + 285, crs=crs)
        return brief | {"landscape.forage": forage}

    return changes


def sensed_dates(replay):
    """Elk 0's, each morning."""
    mornings = replay.bouts(0).drop_duplicates("day").index
    return replay.networks(0)["switch"]["date"][mornings].to_numpy()


def test_a_moved_herd_senses_the_day_of_the_year_where_it_is(at):
    home = evolved(at(None))
    assert sensed_dates(home.replay()) * 365 == pytest.approx(np.arange(121, 129))
    moved = home.release(small(at("New Zealand") | {"season.first_day": 364, "season.days": 4}))
    assert sensed_dates(moved) * 365 == pytest.approx([364, 365, 1, 2])


def test_a_herd_that_evolved_with_the_share_of_the_season_keeps_that_sense(at):
    home, elsewhere = evolved(at(None) | {"networks.date_sense": "share_of_season"}), small(at("Alberta"))
    for replay in home.release(elsewhere), wb.evolve(elsewhere, population=home, progress=False).replay():
        assert sensed_dates(replay) == pytest.approx(np.arange(8) / 8)
    treatments = {"lush": {"grass.usable_share": 0.2}}
    compared = wb.experiments.compare(elsewhere, treatments, 1, population=home, seasons=1, progress=False)
    assert sensed_dates(compared.experiment.run(1).replay()) == pytest.approx(np.arange(8) / 8)


@pytest.mark.parametrize(("asked", "sensed"), [({}, 3), ({"networks.food_scale": 5}, 5)])
def test_a_moved_herd_keeps_its_scale_of_grass_unless_another_is_asked_for(asked, sensed):
    home = evolved({"networks.food_scale": 3})
    assert evolved(asked, population=home).scenario.networks.food_scale == sensed


@pytest.mark.parametrize(
    ("place", "changes", "release", "shown"),
    [
        (None, {}, "2001-05-01 07:00", "07:00,"),
        ("Alberta", {}, "2001-05-01 14:42", "07:00 solar time,"),  # 115.5° is 7 h 42 min
        ("Alberta", {"season.solar_start_hour": 5.5}, "2001-05-01 13:12", "05:30 solar time,"),
        ("Alberta", {"season.start_hour": 14}, "2001-05-01 14:00", "14:00,"),
        ("New Zealand", {"season.first_day": 305}, "2001-10-31 19:40", "07:00 solar time,"),  # 1 November there
    ],
)
def test_mornings_collars_and_bouts_all_keep_the_maps_solar_time(at, place, changes, release, shown):
    run = evolved(at(place) | changes)
    mornings, replay = pd.date_range(release, periods=9, freq="D", tz="UTC"), run.replay()
    daily = run.tracks().fixes
    assert list(daily["time"][:9]) == list(mornings)
    assert list(replay.bouts(0).groupby("day")["time"].first()) == list(mornings[:8])
    pd.testing.assert_frame_equal(run.tracks(every="1D").fixes[list(daily)], daily)
    hourly = run.tracks(every="1h")
    hours_awake = (hourly.fixes["time"] - mornings[0]) / pd.Timedelta("1h") % 24
    assert list(hourly.fixes["behaviour"] == "rest")[:192] == list(hours_awake >= 13)[:192]
    pd.testing.assert_series_equal(wb.paths.patterns(hourly), wb.paths.patterns(run.tracks()))
    assert repr(replay.decisions(0, 0)[0]).startswith(f"On day 0 at {shown}")


def test_a_moved_herd_wakes_by_the_sun_where_it_is(at):
    moved = evolved(at("Alberta")).release(small(at("Serengeti")))
    assert moved.bouts()["time"].min() == pd.Timestamp("2001-05-01 04:40", tz="UTC")


@pytest.mark.parametrize(
    ("place", "changes", "message"),
    [
        (None, {"season.first_day": 335}, "from 1 December to 8 December.*only from 1 April to 31 October in the nor"),
        (None, {"season.first_day": 90}, "Set season.first_day to 121 .1 May., or season.hemisphere to 'south'"),
        (None, {"season.first_day": 298}, "25 October to 1 November.*Set season.days to at most 7, or season.first_d"),
        (None, {"season.days": 366}, "Set season.days to at most 184. If"),
        (None, {"season.first_day": 1, "season.days": 366}, "first_day to 91 .1 April. and season.days to at most 214"),
        (None, {"season.hemisphere": "south"}, "1 October to 30 April in the southern hemisphere"),
        (None, {"grass.first_growing_day": 140}, "20 May to 31 October in this scenario.*first_day to 140"),
        ("Alberta", {"season.first_day": 335}, "latitude of 52° north"),
        ("New Zealand", {}, "latitude of 44° south.*Set season.first_day to 305 .1 November."),
    ],
)
def test_a_season_in_which_grass_does_not_grow_is_refused_before_any_work(at, run, tmp_path, place, changes, message):
    scenario, out = small(at(place) | changes), tmp_path / "out"
    for start in wb.evolve, run.release, lambda scenario: wb.experiments.replicate(scenario, 2, out=out):
        with pytest.raises(wb.WorkbenchError, match=message):
            start(scenario)
    assert not out.exists()


@pytest.mark.parametrize(
    ("place", "changes"),
    [
        (None, {"season.first_day": 91, "season.days": 214}),
        (None, {"season.first_day": 335, "season.hemisphere": "south"}),
        (None, {"season.first_day": 360, "grass.first_growing_day": 305, "grass.last_growing_day": 120}),
        (None, {"season.days": 366, "grass.first_growing_day": 1, "grass.last_growing_day": 366}),
        ("New Zealand", {"season.first_day": 305, "season.days": 150}),
        ("Serengeti", {"season.first_day": 335}),
        ("Serengeti", {}),
    ],
)
def test_a_season_in_which_grass_grows_is_lived(at, place, changes):
    assert evolved(at(place) | changes).generations == 1


def test_appetite_peaks_in_the_southern_summer_on_a_southern_map(at):
    def fattest(place, first_day, **season):
        changes = {"season.first_day": first_day, "season.days": 1, "body.growth_form": "tapering", "evolution.elk": 60}
        changes |= {f"season.{name}": value for name, value in season.items()}
        return evolved(at(place) | changes | {"grass.usable_share": 1}).elk["fat"].max() - 20

    # Eq. 4 at its peak: 1.4 − 0.0045 × 220 = 0.41 kg, of which 0.704 is fat. The day's last steps cost a little.
    for gain in fattest("Alberta", 182), fattest("New Zealand", 365), fattest(None, 365, hemisphere="south"):
        assert gain == pytest.approx(0.41 * 0.704, rel=0.01)
