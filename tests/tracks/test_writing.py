import csv
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import paths, walks
from workbench.tracks import Reading, Tracks, read_tracks
from workbench.utils.errors import WorkbenchError

ENDINGS = pytest.mark.parametrize("ending", ["csv", "gpkg", "parquet"])
NAMES = ["=1+1", "<b>", "'=x", "-5", "@home", "007", 'Åsa, "the elder"', "NA"]


def collars(spread=0.01):
    at = np.arange(2 * len(NAMES))
    times = pd.Timestamp("2004-05-01T07:00:00.250Z") + pd.to_timedelta(at, unit="h")
    places = {"lon": -115.5 + spread * (at // 2), "lat": 51.7 + at / 1000}
    return read_tracks(pd.DataFrame({"id": np.repeat(NAMES, 2), "time": times, **places, "=dop": -at, "note": "+a"}))


@ENDINGS
@pytest.mark.parametrize("spread", [0.01, 30])
def test_saved_tracks_read_back_the_same(tmp_path, ending, spread):
    tracks = collars(spread)
    tracks.save(tmp_path / f"a.{ending}")
    back = read_tracks(tmp_path / f"a.{ending}")
    pd.testing.assert_frame_equal(back.fixes, tracks.fixes, rtol=0, atol=1e-6)
    assert back.crs == tracks.crs
    assert set(back.animals.index) == set(NAMES)


@ENDINGS
def test_simulated_tracks_need_no_crs(tmp_path, ending):
    times = pd.date_range("2001-05-01", periods=3, tz="UTC")
    doing = pd.Categorical(["forage", "explore", "forage"])
    tracks = Tracks(pd.DataFrame({"id": 3, "time": times, "x": [0, 0.5, 1.5], "y": 0.0, "behaviour": doing}))
    tracks.save(tmp_path / f"a.{ending}")
    back = read_tracks(tmp_path / f"a.{ending}")
    assert back.crs is None
    assert back.fixes.to_dict("list") == tracks.fixes.astype({"id": str}).to_dict("list")


@ENDINGS
@pytest.mark.slow
def test_simulated_elk_keep_their_fitness_fate_and_schedule(tmp_path, ending, run):
    tracks = run.tracks(False, every="5h", missed=0.4)
    tracks.save(tmp_path / f"a.{ending}")
    back = read_tracks(tmp_path / f"a.{ending}")
    animals = back.animals.set_axis(back.animals.index.astype(int)).sort_index()
    pd.testing.assert_frame_equal(animals, tracks.animals, check_dtype=False, check_categorical=False)
    assert back.interval == 5 * 3600 and list(back.fixes) == list(tracks.fixes)
    assert sorted(paths.steps(back)["length"]) == pytest.approx(sorted(paths.steps(tracks)["length"]))


@ENDINGS
def test_a_rediscretised_path_keeps_every_step(tmp_path, ending):
    path = paths.rediscretise(walks.composite(3, 200, seed=1), 20)
    path.save(tmp_path / f"a.{ending}")
    assert len(paths.steps(read_tracks(tmp_path / f"a.{ending}"))) == len(paths.steps(path)) == len(path.fixes) - 3


@ENDINGS
def test_a_walks_leaps_and_rests_are_its_own_but_a_collars_are_screened_again(tmp_path, ending):
    x = np.r_[np.arange(60) * 10.0, np.full(40, 600)]  # it ends by lying still
    x[30] = 90_000
    rows = pd.DataFrame({"id": "a", "time": pd.date_range("2004", periods=100, freq="h", tz="UTC"), "x": x, "y": 0.5})
    Tracks(rows, reading=Reading(simulated=True)).save(tmp_path / f"walk.{ending}")
    read_tracks(rows, keep_suspect=True).save(tmp_path / f"collar.{ending}")
    walk, collar = (read_tracks(tmp_path / f"{name}.{ending}") for name in ("walk", "collar"))
    assert len(walk.fixes) == 100 and walk.reading.simulated and "stationary_since" not in walk.animals
    assert collar.reading.dropped == {"spike": 1, "stationary": 39} and collar.animals["stationary_since"].notna().all()


def test_saved_files_that_were_joined_or_edited_lose_nothing(tmp_path, run):
    def saved(tracks):
        tracks.save(tmp_path / "a.csv", overwrite=True)
        return pd.read_csv(tmp_path / "a.csv")

    with pytest.raises(WorkbenchError, match="several animals"):
        read_tracks(pd.concat([saved(walks.brownian(2, 100, seed=seed)) for seed in (1, 2)]))
    elk = saved(run.tracks(every="6h"))
    assert read_tracks(pd.concat([elk, elk])).reading.dropped == {"repeated_time": len(elk)}
    edited = read_tracks(elk.assign(slot="morning", **{"tracks.animal.fat": elk.index}))
    assert edited.interval is None and "sample them again" in edited.reading.notes[-1]
    assert set(edited.fixes["slot"]) == {"morning"} and edited.fixes["tracks.animal.fat"].is_unique
    own = collars().fixes.assign(slot=3, **{"animal.mass": range(16)})
    saved(collars().replace(own))
    assert read_tracks(tmp_path / "a.csv").fixes[["slot", "animal.mass"]].equals(own[["slot", "animal.mass"]])


def test_no_cell_of_a_csv_is_a_formula(tmp_path):
    collars(spread=30).save(tmp_path / "a.csv")
    header, *rows = csv.reader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines())
    assert header == ["id", "time", "x", "y", "lon", "lat", "'=dop", "note", "crs"]
    assert not [row for row in rows for at in (0, 1, 7, 8) if row[at][0] in "=+-@"]
    assert {"'=1+1", "<b>"} <= {row[0] for row in rows}


@pytest.mark.parametrize(("ending", "read"), [("gpkg", geopandas.read_file), ("parquet", geopandas.read_parquet)])
def test_a_gis_finds_points_times_and_the_crs(tmp_path, ending, read):
    tracks = collars()
    tracks.save(tmp_path / f"a.{ending}")
    points = read(tmp_path / f"a.{ending}")
    assert points.crs.to_epsg() == 32611
    assert np.array_equal([points.geometry.x, points.geometry.y], tracks.xy)
    assert points[["id", "time"]].to_dict("list") == tracks.fixes[["id", "time"]].to_dict("list")


@ENDINGS
def test_a_file_is_replaced_only_when_asked(tmp_path, ending):
    path, tracks = tmp_path / f"a.{ending}", collars()
    path.write_text("mine")
    with pytest.raises(WorkbenchError, match="overwrite=True"):
        tracks.save(path)
    assert path.read_text() == "mine"
    tracks.where([False] * len(tracks.fixes)).save(path, overwrite=True)
    with pytest.raises(WorkbenchError, match="no rows"):
        read_tracks(path)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "message"), [("a.shp", r"\.csv, \.gpkg or \.parquet"), ("no/a.csv", "folder does not exist")]
)
def test_a_bad_name_is_refused(tmp_path, name, message):
    with pytest.raises(WorkbenchError, match=message):
        collars().save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_tracks_between_dates_take_in_the_whole_last_day():
    hourly = walks.brownian(2, 100, seed=1)
    assert len(hourly.between("2000-01-02", "2000-01-03").fixes) == 2 * 48
    assert len(hourly.between(end="2000-01-01 06:00").fixes) == 2 * 7
    assert collars().select([-5]).animals.index.tolist() == ["-5"]
    with pytest.raises(WorkbenchError, match="start needs dates like"):
        hourly.between("1/2/2000")


def test_nothing_is_written_under_another_formats_ending(tmp_path, run):
    for save in run.save, run.scenario.save, lambda path: wb.analyse(run, path):
        with pytest.raises(WorkbenchError, match=r"cannot end in \.PDF"):
            save(tmp_path / "mine.PDF")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_tracks_of_format_1_open_whole(ending):
    saved = Path(__file__).parents[1] / "saved"
    tracks, plain = read_tracks(saved / f"tracks-format-1.{ending}"), pd.read_csv(saved / "tracks-format-1.csv")
    assert list(tracks.fixes) == ["id", "time", "x", "y", "dop", "slot"]
    assert tracks.xy.T.tolist() == plain[["x", "y"]].to_numpy().tolist()
    assert tracks.animals["mass"].to_dict() == {"=B": 210.5, "NA": 198.0}
    assert (tracks.interval, tracks.crs.to_epsg(), len(paths.steps(tracks))) == (7200, 26911, 28)
