"""Several files, or a folder, at once."""

import geopandas
import numpy as np
import pandas as pd
import pytest

from workbench.io import read_fixes, sources
from workbench.tracks import read_tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import reprojected


def collar(seed=0, east=0.0, start="2021-05-13 01:00", **columns):
    lon, lat = np.array([[-115.5 + east], [51.7]]) + np.random.default_rng(seed).normal(0, 0.002, (2, 40))
    times = pd.date_range(start, periods=40, freq="2h")
    return pd.DataFrame(columns | {"time": times, "lon": lon.round(6), "lat": lat.round(6)})


@pytest.fixture
def write(tmp_path):
    def write(name, rows):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(rows if isinstance(rows, str) else rows.to_csv(index=False))
        return tmp_path / name

    return write


def counts(table):
    return pd.Series(table.ids[table.animal]).value_counts().to_dict()


def as_points(rows, crs):
    points = geopandas.points_from_xy(rows["lon"], rows["lat"], crs=4326)
    return geopandas.GeoDataFrame(rows.drop(columns=["lon", "lat"]).astype({"time": str}), geometry=points).to_crs(crs)


def test_files_of_different_forms_crss_and_columns(write, tmp_path):
    ada, bea, cat = collar(0, id="Ada", dop=1.5), collar(1, Name="Bea"), collar(2, Collar="Cat", temperature=3)
    write("z.csv", ada)
    as_points(bea, 26911).to_file(tmp_path / "b.shp")
    local = cat.assign(time=cat["time"].dt.strftime("%d.%m.%Y %H:%M"))
    write("a.txt", local.to_csv(sep=";", decimal=",", index=False))
    whole = pd.concat([ada, bea, cat], ignore_index=True)
    for source in tmp_path, list(tmp_path.iterdir()), tmp_path.glob("*"):
        table = read_fixes(source)
        assert table.ids[table.animal].tolist() == ["Ada"] * 40 + ["Bea"] * 40 + ["Cat"] * 40
        assert table.time.tolist() == whole["time"].tolist()
        assert pytest.approx(whole[["lon", "lat"]].to_numpy(), abs=1e-7) == reprojected(table.xy, table.crs, 4326).T
        pd.testing.assert_frame_equal(table.others[["dop", "temperature"]], whole[["dop", "temperature"]])
        assert not [note for note in table.notes if "passed over" in note]
    assert read_tracks(tmp_path, keep_suspect=True).animals["fixes"].to_dict() == dict.fromkeys(table.ids, 40)


def test_a_file_with_no_id_is_one_animal(write):
    names = "YL1.csv", "elk.2.csv", "elk.3.csv", "a/data.csv", "b/data.csv"
    table = read_fixes([write(name, collar(seed)) for seed, name in enumerate(names)])
    assert counts(table) == dict.fromkeys(["YL1", "elk.2", "elk.3", "a/data", "b/data"], 40)


@pytest.mark.parametrize("ids", [({"id": "Ada"},) * 2, ({}, {}), ({"id": "Ada"}, {}), ({"id": "Ada"}, {"Collar": 7})])
def test_overlapping_downloads_give_each_fix_once(write, ids):
    may, june = write("Ada.csv", collar(**ids[0])[:30]), write("june.csv", collar(**ids[1])[10:][::-1])
    table = read_fixes([may, june, may, write("Bea.csv", collar(1))])
    assert counts(table) == {"Ada": 40, "Bea": 40}
    assert table.dropped == {"in_another_file": 20}
    assert table.xy[0, :40].tolist() == collar()["lon"].tolist()


def test_an_animal_continues_in_another_file(write):
    later, earlier = write("a.csv", collar(1, 0.5, "2022-01-01", id=7)), write("b.csv", collar(id=7))
    table = read_fixes([later, earlier])
    assert counts(table) == {"7": 80} and (np.diff(table.time) > np.timedelta64(0, "s")).all()


def test_a_tag_or_an_animal_may_change_from_one_file_to_the_next(write):
    first = write("a.csv", collar(band="R1", tag=9))
    table = read_fixes([first, write("b.csv", collar(1, 0.3, "2020-01-01", band="R2", tag=9))])
    assert counts(table) == {"R1": 40, "R2": 40} and table.xy[0, :40].tolist() == collar()["lon"].tolist()
    assert counts(read_fixes([first, write("b.csv", collar(1, 0, "2022-01-01", band="R1", tag=8))])) == {"R1": 80}
    files = [write("a.csv", collar(sex="F", tag=9)), write("b.csv", collar(1, 0.3, "2020-01-01", sex="M", tag=9))]
    with pytest.raises(WorkbenchError, match="'sex' changes only at a long gap"):
        read_fixes(files)


def test_copies_that_were_rounded_differently_are_one_animal(write):
    assert list(
        counts(read_fixes([write("a.csv", collar(id=7)), write("b.csv", collar(id=7).round({"lon": 4, "lat": 4}))]))
    ) == ["7"]


@pytest.mark.parametrize("start", ["2021-05-13 01:00", "2021-05-13 01:30"])
def test_two_animals_with_one_id_are_refused(write, start):
    files = [write("a.csv", collar(id=1)), write("b.csv", collar(1, 0.2, start, id=1))]
    with pytest.raises(WorkbenchError, match=r"'1' is in different places at the same time in 'a.csv', 'b.csv'"):
        read_fixes(files)
    assert counts(read_fixes(files, columns={"id": None})) == {"a": 40, "b": 40}


def test_untitled_gpx_tracks_of_different_files_stay_apart(write):
    def gpx(rows, title=""):
        points = (
            f'<trkpt lon="{lon}" lat="{lat}"><time>{t.isoformat()}Z</time></trkpt>' for t, lon, lat in rows.values
        )
        return f'<gpx version="1.1"><trk>{title}<trkseg>{"".join(points)}</trkseg></trk></gpx>'

    first, second = collar(), collar(1, start="2022-01-01")
    assert list(read_fixes([write("a.gpx", gpx(first)), write("b.gpx", gpx(second))]).ids) == ["a track 1", "b track 1"]
    files = [write("a.gpx", gpx(first, "<name>A</name>")), write("b.gpx", gpx(second, "<name>A</name>"))]
    table = read_fixes([*files, write("B.csv", collar(2))])
    assert np.flatnonzero(np.diff(table.others["track_seg_id"])).tolist() == [39, 79]


def test_stray_files_are_passed_over_in_a_folder_but_not_in_a_list(write, tmp_path):
    good = write("Ada.csv", collar())
    strays = {"animals.csv": "id,sex\nAda,F\n", "sites.csv": "site,lon,lat\nA,1,2\n", "new.csv": "", "a.json": "{}"}
    for name, text in (strays | {"photo.jpg": "x", "old/Bea.csv": collar(1), "README.txt": "lon, lat, time"}).items():
        write(name, text)
    write("~$Ada.xlsx", "x")
    table = read_fixes(tmp_path)
    assert counts(table) == {"Ada": 40}
    assert all(name in " ".join(table.notes) for name in [*strays, "photo.jpg", "old/"])
    with pytest.raises(WorkbenchError, match=r"Cannot read animals\.csv\. No columns"):
        read_fixes([good, tmp_path / "animals.csv"])


def test_a_collar_file_that_cannot_be_read_stops_a_folder(write, tmp_path):
    write("a.csv", collar())
    write("b.csv", "time,lon,lat\n01/02/2004 07:00,-115.5,51.7\n")
    with pytest.raises(WorkbenchError, match=r"Cannot read b\.csv.*dayfirst=True"):
        read_fixes(tmp_path)
    write("c.csv", "time,x,y\n2004-02-01 07:00,600000,5700000\n")
    with pytest.raises(WorkbenchError, match=r"a\.csv has a CRS, but c\.csv has none"):
        read_fixes(tmp_path, dayfirst=True)
    assert counts(read_fixes(tmp_path, dayfirst=True, crs=26911)) == {"a": 40, "b": 1, "c": 1}


def test_a_crs_for_one_file_does_not_move_another(write):
    both = collar(east=6)
    both["easting"], both["northing"] = reprojected(both[["lon", "lat"]].to_numpy().T, 4326, 32612)
    files = [write("a.csv", both), write("b.csv", "time,x,y\n2004-02-01 07:00,600000,5700000\n")]
    assert read_fixes(files, crs=32611).lon_lat[0, :40] == pytest.approx(both["lon"].to_numpy())


def test_a_chosen_column_serves_the_files_that_have_it(write):
    files = [write("a.csv", collar(Who="Ada", Collar=7)), write("b.csv", collar(1, Collar=8))]
    assert counts(read_fixes(files, columns={"id": "Who"})) == {"Ada": 40, "8": 40}
    with pytest.raises(WorkbenchError, match="no column 'Whom'"):
        read_fixes(files, columns={"id": "Whom"})


def test_repeated_dates_are_not_mixed_with_times(write):
    dated = collar(1).assign(time=collar()["time"].dt.date)
    with pytest.raises(WorkbenchError, match=r"b\.csv has repeated dates with no time of day"):
        read_fixes([write("a.csv", collar()), write("b.csv", dated)])


@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 79), ("MAX_BYTES", 3000), ("MAX_FILES", 1)])
def test_the_limits_are_for_all_files_together(write, monkeypatch, limit, value):
    files = [write("a.csv", collar()), write("b.csv", collar(1))]
    monkeypatch.setattr(sources, limit, value)
    assert len(read_fixes(files[0]).time) == 40
    with pytest.raises(WorkbenchError, match=f"past the limit of {value:,} "):
        read_fixes(files)
