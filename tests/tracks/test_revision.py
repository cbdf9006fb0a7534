"""Restoring fixes, setting them aside, and selecting animals with their suspects."""

import json

import geopandas
import holoviews as hv
import numpy as np
import pandas as pd
import pytest
import shapely
from support.ranging import fixes_of, residents

import workbench as wb


@pytest.fixture(scope="module")
def frame():
    """A has a spike and then dies. B has two spikes."""
    (ax, bx), (ay, by) = residents(2, 600) * 4 + np.array([5e5, 57e5])[:, None, None]
    ax[100], bx[[50, 300]] = 55e4, 45e4
    ax[400:], ay[400:] = (axis[399] + np.random.default_rng(1).normal(0, 5, 200) for axis in (ax, ay))
    return pd.concat([fixes_of("A", np.arange(600), ax, ay), fixes_of("B", np.arange(600), bx, by)])


@pytest.fixture
def tracks(frame):
    return wb.read_tracks(frame, crs="EPSG:32611")


def test_restoring_everything_gives_the_file(frame, tracks):
    assert tracks.reading.dropped == {"spike": 3, "stationary": 200}
    whole = tracks.restore()
    pd.testing.assert_frame_equal(whole.fixes, wb.read_tracks(frame, crs="EPSG:32611", keep_suspect=True).fixes)
    assert (whole.reading.dropped, whole.reading.notes, len(whole.reading.suspect)) == ({}, (), 0)
    assert whole.restore() is whole and len(tracks.fixes) == 997


def test_fixes_are_restored_by_reason_by_animal_or_by_both(tracks):
    assert tracks.restore("spike").reading.dropped == {"stationary": 200}
    assert tracks.restore(ids="A").reading.dropped == {"spike": 2}
    some = tracks.restore(["spike", "wrong_clock"], ids=["B"])
    assert some.reading.dropped == {"spike": 1, "stationary": 200} and some.animals["fixes"].tolist() == [399, 600]
    assert "of B" not in " ".join(some.reading.notes)


def test_fixes_are_set_aside_by_dates_and_by_area_and_can_come_back(tracks):
    day = tracks.set_aside("2020-01-02", "2020-01-02", ids="B")
    assert day.reading.dropped["by_user"] == 24 and day.animals["fixes"].tolist() == [399, 574]
    assert day.set_aside("2020-01-02", "2020-01-02").reading.dropped["by_user"] == 48
    pd.testing.assert_frame_equal(day.restore("by_user").fixes, tracks.fixes)
    near = int((np.hypot(*(tracks.xy - np.array([[5e5], [57e5]]))) <= 500).sum())
    circle = shapely.Point(5e5, 57e5).buffer(500, 256)
    for area in (5e5, 57e5, 500), circle, geopandas.GeoSeries([circle], crs=32611).to_crs(4326):
        assert tracks.set_aside(area=area).reading.dropped["by_user"] == near > 50
    alone = tracks.set_aside(ids="A")
    assert alone.animals.index.tolist() == ["B"] and len(alone.restore(ids="A").fixes) == 1198


def test_a_selection_takes_its_own_suspects(tracks):
    one = tracks.select("B")
    assert set(one.reading.suspect["id"]) == {"B"} and one.reading.dropped == {"spike": 2}
    assert "of A" not in " ".join(one.reading.notes) and len(one.restore().fixes) == 600
    assert tracks.where(tracks.fixes["id"] == "A").reading.dropped == {"spike": 1, "stationary": 200}
    assert tracks.where(tracks.fixes["time"].dt.day < 4).reading.dropped == {"spike": 1}
    assert tracks.between(end="2020-01-04").reading.dropped == {"spike": 1}


@pytest.mark.parametrize("ending", ["csv", "gpkg", "parquet"])
def test_the_users_choices_survive_saving(tracks, tmp_path, ending):
    for chosen in tracks, tracks.restore("stationary"):
        chosen.save(tmp_path / f"a.{ending}", overwrite=True)
        back = wb.read_tracks(tmp_path / f"a.{ending}")
        pd.testing.assert_frame_equal(back.fixes, chosen.fixes, check_exact=False)
        pd.testing.assert_frame_equal(back.animals, chosen.animals)


def test_what_was_restored_stays_when_saved_files_are_read_together(tracks, tmp_path):
    tracks.select("A").restore("stationary").save(tmp_path / "a.csv")
    tracks.select("B").save(tmp_path / "b.csv")
    assert wb.read_tracks(tmp_path).animals["fixes"].tolist() == [599, 598]


def test_a_walk_can_have_fixes_set_aside():
    assert repr(wb.walks.correlated(2, 20, seed=1).set_aside(ids=0)) == "<Tracks: 1 animals, 21 fixes>"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda t: t.restore("spikes"), "reason must be"),
        (lambda t: t.restore(ids="C"), "no animal 'C'"),
        (lambda t: t.sample("2h").restore(), "Restore the fixes first"),
        (lambda t: t.set_aside(), "Say which"),
        (lambda t: t.set_aside("2019-01-01"), "every fix"),
        (lambda t: t.set_aside("2020-01-05", "2020-01-01"), "before start"),
        (lambda t: t.set_aside(area=(-115.5, 51.7, 100)), "longitudes"),
    ],
)
def test_mistakes_are_named(tracks, mistake, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        mistake(tracks)


def test_the_figures_show_the_chosen_animals_suspects_and_no_others(tracks):
    on_map, in_time = wb.plots.suspects(tracks)
    assert {layer.label: len(layer) for layer in in_time.Scatter} == {"Collar lay still": 200, "Wild fix": 3}
    assert sorted(on_map.Scatter.Wild_fix["x"]) == [45e4, 45e4, 55e4]
    assert wb.plots.tracks(tracks.select("B")).Scatter.Set_aside["x"].tolist() == [45e4, 45e4]
    for clean in tracks.restore(), wb.walks.brownian(2, 20, seed=1):
        assert hv.render(wb.plots.suspects(clean)).children


@pytest.mark.slow
def test_the_commands_restore_and_set_aside(frame, tracks, workbench, tmp_path):
    (tmp_path / "collars").mkdir()
    for name, own in frame.assign(crs="EPSG:32611").groupby("id"):
        own.to_csv(tmp_path / "collars" / f"{name}.csv", index=False)
    geopandas.GeoSeries([shapely.Point(5e5, 57e5).buffer(500, 256)], crs=32611).to_crs(4326).to_file("ranch.gpkg")
    near = tracks.set_aside(area=(5e5, 57e5, 500)).reading.dropped

    def dropped(options):
        return json.loads(workbench(f"describe {options} --json"))["dropped"]

    assert dropped("collars") == dropped("collars/A.csv collars/B.csv") == tracks.reading.dropped
    assert dropped("collars --restore spike") == {"stationary": 200}
    assert dropped("collars --restore A=all --set-aside B=/2020-01-01") == {"spike": 2, "by_user": 24}
    assert dropped("collars --set-aside-area 5e5,57e5,500") == dropped("collars --set-aside-area ranch.gpkg") == near
    assert "START/END" in workbench("describe collars --set-aside 2020-01-01", fails=True)
    assert "one layer of places" in workbench("describe collars --set-aside-area collars/A.csv", fails=True)
    workbench("analyse collars --restore stationary --out report.html")
    assert "2 animals and 1,197 fixes" in (tmp_path / "report.html").read_text(encoding="utf-8")
