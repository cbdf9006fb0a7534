"""Formats and makers' exports, and what their contents may not make a reader do. All are synthetic."""

import io
import json
import struct
import zipfile

import geopandas
import numpy as np
import pandas as pd
import pytest

from workbench.io import SUFFIXES, read_fixes, sources
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import reprojected

TIMES = pd.date_range("2021-05-13 01:00", periods=30, freq="h")
LON_LAT = (np.array([[15.2], [61.5]]) + np.random.default_rng(0).normal(0, 0.004, (2, 30)).cumsum(axis=1)).round(6)
FIXES = pd.DataFrame(
    {"animal": "A", "time": TIMES.strftime("%Y-%m-%dT%H:%M:%SZ"), "lon": LON_LAT[0], "lat": LON_LAT[1]}
)
ROWS = list(FIXES.itertuples())
UTM = reprojected(LON_LAT, 4326, 32633)


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_fixes(tmp_path / name, **options)

    return read


def assert_same(table, animal="A"):
    assert table.ids[table.animal].tolist() == [animal] * 30
    assert table.time.tolist() == TIMES.tolist()
    assert table.lon_lat == pytest.approx(LON_LAT, abs=1e-6, rel=0)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def geojson(xy=LON_LAT, more=(), **members):
    features = [
        {"properties": {"animal": "A", "time": row.time, "tags": [1]}, "geometry": {"type": "Point", "coordinates": at}}
        for row, at in zip(ROWS, xy.T.tolist(), strict=True)
    ]
    return json.dumps({"type": "FeatureCollection", "features": [*features, *more], **members})


def kml(body, head=""):
    spaces = 'xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"'
    return f'<?xml version="1.0"?>{head}<kml {spaces}><Document><name>Export</name>{body}</Document></kml>'


def placemarks(name="A", data="", east=0):
    return "".join(
        f"<Placemark><name>{name.format(row.Index)}</name><TimeStamp><when>{row.time}</when></TimeStamp>{data}"
        f"<Point><coordinates>\n {row.lon + east}, {row.lat},0 </coordinates></Point></Placemark>"
        for row in ROWS
    )


def gx_track(rows):
    whens = "".join(f"<when>{row.time}</when>" for row in rows)
    return f"<gx:Track>{whens}{''.join(f'<gx:coord>{row.lon} {row.lat} 0</gx:coord>' for row in rows)}</gx:Track>"


def gpx(*tracks):
    def segment(rows):
        points = (f'<trkpt lon="{row.lon}" lat="{row.lat}"><time>{row.time}</time></trkpt>' for row in rows)
        return f"<trkseg>{''.join(points)}</trkseg>"

    body = "".join(f"<trk><name>A</name>{''.join(map(segment, segments))}</trk>" for segments in tracks)
    return f'<gpx version="1.1">{body}</gpx>'


def wkt(form, xy=LON_LAT):
    return FIXES[["animal", "time"]].assign(shape=[form.format(*at) for at in xy.T])


def shapefile(folder):
    points = geopandas.GeoDataFrame(FIXES[["animal", "time"]], geometry=geopandas.points_from_xy(*UTM), crs=32633)
    points.to_file(folder / "elk.shp")
    return {f"gis/{path.name}": path.read_bytes() for path in folder.glob("elk.*")}


LINE = {"properties": None, "geometry": {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}}
ANIMAL = '<ExtendedData><Data name="animal"><value>A</value></Data></ExtendedData>'
FORMS = [
    ("a.geojson", geojson(), {}),
    ("a.json", geojson(more=[LINE, {"properties": {}, "geometry": None}]), {}),
    ("a.geojson", geojson(UTM, crs={"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32633"}}), {}),
    ("a.geojson", geojson(UTM), {"crs": 32633}),
    ("a.kml", kml(placemarks() + "<Placemark><LineString/></Placemark>"), {}),
    ("a.kml", kml(placemarks("Fix {}", ANIMAL)), {}),
    ("A.kml", kml(f"<Folder><name>Points</name>{placemarks('Fix {}')}</Folder>"), {}),
    ("a.kml", kml(f"<Placemark><name>A</name>{gx_track(ROWS)}</Placemark>"), {}),
    ("a.kmz", zipped({"doc.kml": kml(""), "files/a.kml": kml(placemarks()), "files/pin.png": b"\0"}), {}),
    ("a.zip", zipped({"out/a.csv": FIXES.to_csv(), "__MACOSX/out/._a.csv": b"\0", "readme.txt": "lon,lat,time"}), {}),
    ("a.csv", wkt("POINT ({} {})"), {}),
    ("a.csv", wkt("POINT\xa0({}\xa0{})"), {}),
    ("a.csv", wkt("Point Z({} {} 310)", UTM), {"crs": 32633}),
    ("a.csv", wkt("SRID=32633;POINT({} {})", UTM), {}),
]


@pytest.mark.parametrize(("name", "content", "options"), FORMS, ids=[form[0] for form in FORMS])
def test_the_same_fixes_in_each_format(read, name, content, options):
    assert f".{name.split('.')[1]}" in SUFFIXES
    assert_same(read(name, content, **options))


def test_a_zipped_shapefile(read, tmp_path):
    assert_same(read("a.zip", zipped(shapefile(tmp_path))))


def test_kml_folders_are_animals_only_if_the_fixes_show_it(read):
    def folder(name, body):
        return f"<Folder><name>{name}</name><Folder><name>Points</name>{body}</Folder></Folder>"

    herd = read("a.kml", kml(folder("Ada", placemarks("{}")) + folder("Bea", placemarks("{}", east=0.1))))
    assert herd.ids[herd.animal].tolist() == ["Ada"] * 30 + ["Bea"] * 30
    marks = placemarks("{}").split("</Placemark>")
    days = [folder(f"Day {at}", "</Placemark>".join([*marks[at : at + 10], ""])) for at in (0, 10, 20)]
    assert_same(read("A.kml", kml("".join(days))))


def test_every_break_in_a_track_starts_a_segment(read):
    multi = f"<gx:MultiTrack>{gx_track(ROWS[:10])}{gx_track(ROWS[10:20])}</gx:MultiTrack>"
    placed = "".join(f"<Placemark><name>A</name>{one}</Placemark>" for one in (multi, gx_track(ROWS[20:])))
    for table in read("a.gpx", gpx([ROWS[:10]], [ROWS[10:20], ROWS[20:]])), read("a.kml", kml(placed)):
        assert_same(table)
        assert np.flatnonzero(np.diff(table.others["track_seg_id"])).tolist() == [9, 19]


def test_tracks_of_one_name_at_the_same_time_are_two_animals(read):
    assert read("a.gpx", gpx([ROWS], [ROWS[5:]])).ids.tolist() == ["A", "A (track 2)"]


def test_argos_exports(read):
    cls = {
        "Platform ID No.": "A",
        "Prg No.": 1,
        "Long. 2": LON_LAT[0] + 9,
        "Lat. 2": 50.5,
        "Msg Date": (TIMES + pd.Timedelta("3min")).strftime("%m/%d/%Y %H:%M:%S"),
        "Latitude": LON_LAT[1],
        "Longitude": LON_LAT[0],
        "Loc. quality": ["3", "Z", "B"] * 10,
        "Loc. date": TIMES.strftime("%m/%d/%Y %H:%M:%S"),
        "Sat.": ["NP", "MA"] * 15,
    }
    table = read("a.csv", pd.DataFrame(cls).to_csv(sep=";", index=False), timezone="-07:00")
    assert_same(table)
    assert table.others["Loc. quality"].tolist() == cls["Loc. quality"]
    tag = {"DeployID": "A", "Ptt": 171, "Instr": "Mk10", "Date": TIMES.strftime("%H:%M:%S %d-%b-%Y"), "Quality": "B"}
    locations = pd.DataFrame(tag | {"Latitude": LON_LAT[1], "Longitude": LON_LAT[0]})
    download = {"171-Locations.csv": locations, "171-Status.csv": locations.assign(Latitude=60.5)}
    assert_same(read("a.zip", zipped({name: rows.to_csv(index=False) for name, rows in download.items()})))


def test_movebank_is_in_utc_and_may_have_sensors_with_no_position(read):
    names = {
        "animal": "individual-local-identifier",
        "time": "timestamp",
        "lon": "location-long",
        "lat": "location-lat",
    }
    local = {"study-local-timestamp": TIMES + pd.Timedelta("2h"), "argos:lon1": 9.5, "argos:lat1": 9.5}
    fixes = FIXES.assign(time=TIMES, **local, **{"sensor-type": ["gps", "argos-doppler-shift"] * 15})
    shaking = fixes.assign(lon=None, lat=None, **{"sensor-type": "acceleration", "acceleration-raw-x": 3})
    export = pd.concat([*[shaking] * 10, fixes]).rename(columns=names)
    for timezone in None, "Europe/Stockholm":
        table = read("a.csv", export, timezone=timezone)
        assert_same(table)
        assert table.dropped == {"no_position": 300}
        assert table.others["sensor-type"].tolist() == fixes["sensor-type"].tolist()
        assert "give timezone=" not in " ".join(table.notes)
    assert_same(read("a.csv", export, timezone="Europe/Stockholm", columns={"time": "study-local-timestamp"}))


@pytest.mark.parametrize("name", ["Undefined Cartesian SRS", "Undefined Cartesian SRS with unknown unit"])
def test_a_stand_in_for_a_crs_is_none(tmp_path, name):
    points = geopandas.points_from_xy(*LON_LAT, crs=f'LOCAL_CS["{name}",UNIT["Meter",1]]')
    geopandas.GeoDataFrame(FIXES[["animal", "time"]], geometry=points).to_file(tmp_path / "a.gpkg")
    with pytest.raises(WorkbenchError, match=r"look like degrees.*crs="):
        read_fixes(tmp_path / "a.gpkg")
    assert_same(read_fixes(tmp_path / "a.gpkg", crs=4326))


def test_rounded_degrees_give_way_to_finer_columns():
    rounded = FIXES.round(2)
    for finer in UTM, reprojected(LON_LAT, 4326, 32634), LON_LAT:
        assert_same(read_fixes(rounded.assign(b=finer[1], a=finer[0], height=UTM[0] % 100)))
    national = reprojected(LON_LAT, 4326, 3021)
    with pytest.raises(WorkbenchError, match=r"0\.01°.*'a', 'b' are finer.*crs="):
        read_fixes(rounded.assign(a=national[0], b=national[1]))
    assert_same(read_fixes(rounded.assign(a=national[0], b=national[1]), crs=3021, columns={"x": "a", "y": "b"}))
    worked_out = reprojected(LON_LAT.round(2), 4326, 32633)
    table = read_fixes(rounded.assign(a=worked_out[0], b=worked_out[1]))
    assert table.columns["lon"] == "lon" and "are rounded to 0.01°" in " ".join(table.notes)


def test_a_files_contents_cannot_open_another(read, tmp_path):
    other = tmp_path / "other.kml"
    other.write_text(kml(placemarks("private")))
    link = f"<NetworkLink><Link><href>{other}</href></Link></NetworkLink>"
    assert_same(read("a.kml", kml(link + placemarks())))
    as_json = json.dumps({"init": f"{other}:1"})
    pointers = f"+init={other}:1", f"+proj=longlat +nadgrids = a , {other}", as_json, as_json.replace("ni", r"\u006ei")
    parts = shapefile(tmp_path)
    for name, content, message in [
        ("a.kmz", zipped({"doc.kml": kml(link)}), "links are not followed"),
        ("a.kml", kml(placemarks("&x;"), f'<!DOCTYPE kml [<!ENTITY x SYSTEM "{other.as_uri()}">]>'), "DOCTYPE"),
        ("a.geojson", geojson(crs={"type": "link", "properties": {"href": str(other)}}), "link, which is not followed"),
        *(
            ("a.geojson", geojson(crs={"type": "name", "properties": {"name": one}}), "another file")
            for one in pointers
        ),
        *(("a.csv", wkt("POINT ({} {})").assign(crs=one), "another file") for one in pointers),
        ("a.zip", zipped(parts | {"gis/elk.prj": pointers[0]}), "another file"),
        ("a.zip", zipped(parts | {"gis/elk.shp": "<OGRVRTDataSource/>"}), "not a shapefile"),
        ("a.zip", zipped({"a.gpkg": "<OGRVRTDataSource/>"}), "holds no fixes"),
    ]:
        with pytest.raises(WorkbenchError, match=message):
            read(name, content)


def test_an_archive_is_never_unpacked_to_disk(tmp_path, monkeypatch):
    (folder := tmp_path / "uploads").mkdir()
    monkeypatch.chdir(folder)
    (folder / "a.zip").write_bytes(zipped({"../a.csv": FIXES.to_csv(), str(tmp_path / "b.csv"): FIXES.to_csv()}))
    assert_same(read_fixes("a.zip"))
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "a.zip"]


def test_archives_keep_to_the_limit_unpacked(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 10_000)
    padded = FIXES.to_csv() + "\n" * 6000
    for name, members in ("a.zip", {"a.csv": padded, "b.csv": padded}), ("a.kmz", {"doc.kml": kml(" " * 10_000)}):
        with pytest.raises(WorkbenchError, match="limit of 10,000 bytes"):
            read(name, zipped(members))
    size = struct.pack("<I", len(padded * 2))
    with pytest.raises(WorkbenchError, match="damaged"):
        read("a.zip", zipped({"a.csv": padded * 2}).replace(size, struct.pack("<I", 2000)))
    with pytest.raises(WorkbenchError, match="Unzip it first"):
        read("a.zip", zipped({"a.csv": padded}, zipfile.ZIP_BZIP2))


def test_columns_of_any_type_stay_with_the_fixes():
    table = read_fixes(FIXES.drop(columns="animal").round(2).assign(raw=b"\xff", lag=TIMES - TIMES[0], tags=[[1]] * 30))
    assert table.others.iloc[1].tolist() == ["ff", pd.Timedelta("1h"), [1]]


def test_a_column_for_every_point_is_refused(read):
    features = [{"properties": {str(at): 1}, "geometry": None} for at in range(10_001)]
    with pytest.raises(WorkbenchError, match="limit of 100,000,000 values"):
        read("a.geojson", json.dumps({"features": features}))


def test_the_reported_files(shared):
    faults = shared / "data/faults"
    for name in "points.geojson", "points.kml", "points.kmz", "wkt_points.csv", "rtc_and_fix.csv", "satellite_id.csv":
        table = read_fixes(faults / name)
        assert (len(table.ids), table.dropped, str(table.time[0])[:7]) == (1, {}, "2021-05"), name
    assert read_fixes(faults / "reused_tag.csv").ids.tolist() == ["R001", "R002"]
    assert read_fixes(faults / "rounded_degrees.csv").xy[:, 1].tolist() == [499993.0, 6818472.8]
    assert read_fixes(faults / "same_name.gpx").others["track_seg_id"].nunique() == 2
    assert read_fixes(faults / "undefined_crs.gpkg", crs=4326).lon_lat[:, 0] == pytest.approx([-115.4995, 51.70074])
