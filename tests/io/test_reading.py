import datetime
import gzip
import json

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

from workbench.io import sources
from workbench.tracks import Tracks, read_tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import pyproj

PLAIN = "id,time,lon,lat\nA,2004-05-13 07:00:00,-115.5,51.7\nA,2004-05-14 07:00:00,-115.5,51.71\n"
FIRST = pd.Timestamp("2004-05-13T07:00Z")


@pytest.fixture
def read(tmp_path):
    def read(text, name="collars.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_tracks(tmp_path / name, **options)

    return read


def daily(**columns):
    count = len(next(iter(columns.values())))
    return pd.DataFrame({"id": "A", "time": pd.date_range(FIRST, periods=count)} | columns)


def lengths(tracks):
    start = np.flatnonzero(np.diff(tracks.animal) == 0)
    return tracks.geodesics(start, start + 1)[0]


def notes(tracks):
    return " ".join(tracks.reading.notes)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\n").rstrip(),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", ";").replace(".", ",").encode("utf-8-sig"),
        PLAIN.replace("lon,lat", "Länge [°],Breite [°]").encode("cp1252"),
        PLAIN.replace(" ", "T").replace(",", "  "),
        PLAIN.replace(",", ", ").replace("-115", "−115"),
        PLAIN.replace("\n", ",\n") + ",,,,\n\n",
        PLAIN.replace("lat\n", "lat\n,UTC,deg,deg\n--,--,--,--\n"),
        "Longitude and latitude by date\nsep=,\n\n" + PLAIN,
        PLAIN.replace("id,time,lon,lat", "ElkID,Acquisition Time,GPS.Long,GPS.Lat"),
        PLAIN.replace("-115.5", "115.5,W").replace("lon", "lon,E/W"),
        PLAIN.replace("-115.5", "115.5° W"),
        PLAIN.replace("id,", "remark,id,").replace("A,", '"two\nlines",A,'),
    ],
)
def test_the_same_fixes_however_they_are_written(read, content):
    tracks = read(content)
    pd.testing.assert_frame_equal(tracks.fixes[["id", "time", "x", "y"]], read(PLAIN).fixes)
    assert not tracks.reading.dropped


def test_any_separator_and_encoding_can_be_given(read):
    tracks = read(PLAIN.replace("A", "Łoś").replace(",", "~").encode("cp1250"), sep="~", encoding="cp1250")
    pd.testing.assert_frame_equal(tracks.fixes, read(PLAIN.replace("A", "Łoś")).fixes)


def test_every_kind_of_source(read, tmp_path):
    expected = read(PLAIN)
    frame = pd.read_csv(tmp_path / "collars.csv", parse_dates=["time"])
    points = geopandas.GeoDataFrame(frame[["id", "time"]], geometry=shapely.points(frame[["lon", "lat"]]), crs=4326)
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    frame.to_parquet(tmp_path / "a.parquet")
    points.to_file(tmp_path / "a.gpkg")
    points.astype({"time": str}).to_file(tmp_path / "a.shp")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(PLAIN.encode()))
    trip = "".join(
        f'<trkpt lon="{f.lon}" lat="{f.lat}"><time>{f.time.isoformat()}Z</time></trkpt>' for f in frame.itertuples()
    )
    (tmp_path / "a.gpx").write_text(f'<gpx version="1.1"><trk><name>A</name><trkseg>{trip}</trkseg></trk></gpx>')
    files = [tmp_path / f"a.{ending}" for ending in ("xlsx", "parquet", "gpkg", "shp", "csv.gz", "gpx")]
    before = frame.copy()
    for source in *files, frame, frame.set_index(["id", "time"]), points, points.to_crs(3857):
        pd.testing.assert_frame_equal(read_tracks(source).fixes.iloc[:, :4], expected.fixes)
    pd.testing.assert_frame_equal(frame, before)
    assert expected.reading.source == "collars.csv"


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("date GMT,time GMT", "2004-05-13,07:00:00", {}),
        ("date,time", "5.13.04,7:00", {}),
        ("time", "13 May 2004 7:00 AM", {}),
        ("time", "2004.05.13 07:00:00", {}),
        ("time", "2004-05-13T12:30:00+05:30", {"timezone": "America/Edmonton"}),
        ("time", "2004-05-13 09:00 GMT+2", {}),
        ("time", "2004-05-13 01:00", {"timezone": "America/Edmonton"}),
        ("time", "2004-05-13 00:00", {"timezone": "UTC-7"}),
        ("Time (UTC-6)", "2004-05-13 01:00", {}),
        ("LMT Date,LMT Time,UTC Date,UTC Time", "13/5/2004,01:00,13/5/2004,07:00", {"timezone": "-06:00"}),
        ("Receive Time,Fix Time", "2004-06-01 00:10,2004-05-13 07:00", {}),
        ("timestamp", "1084431600", {}),
        ("timestamp", "1084431600000", {}),
        ("timestamp", "20040513070000", {}),
        ("Date,Time", "5/13/2004 12:00:00 AM,12/30/1899 7:00:00 AM", {}),
        ("Date,Time", "2004-05-13T00:00:00Z,1899-12-31T07:00:00Z", {}),
        ("Date,Local Time", "2004-05-13,01:00", {"timezone": "-06:00"}),
        ("dt,date", "21600.5,2004-05-13 07:00", {}),
        ("Date,Time", "2004-05-13 00:00:00+02:00,09:00", {}),
        ("Date", "07:00:00 13-May-2004", {}),
        ("Date", "13MAY2004:07:00:00", {"time_format": "%d%b%Y:%H:%M:%S"}),
        ("time", "13.05.04 09h00+0200", {"time_format": "%d.%m.%y %Hh%M%z", "timezone": "-06:00"}),
        ("Date,Time", "2004134,100", {"time_format": "%Y%j %H%M", "timezone": "-06:00"}),
        ("Date,Time", "2004-05-13,700", {"time_format": "%H%M"}),
        ("RTC-date,RTC-time,FIX-date,FIX-time", "2004/05/13,06:59:58,2004/05/13,07:00:00", {}),
        ("Msg Date,Loc. date", "2004/05/13 07:04:00,2004/05/13 07:00:00", {}),
        ("Date", "20040513T070000Z", {}),
        ("Year,Julianday,Hour,Minute,FixTime", "04,134,7,0,33", {}),
        ("date,time", "38120,0.2916667", {}),
        ("Year,Month,Day,Hour,Minute", "2004,5,13,7,0", {}),
        ("Year,Julianday,Hour", "04,134,7", {}),
        ("a,b", "2004-05-13,07:00", {"columns": {"date": "a", "time": "b"}}),
    ],
)
def test_times(read, header, row, options):
    assert read(f"{header},x,y\n{row},500,500\n", **options).fixes.time.tolist() == [FIRST]


def test_the_order_of_day_and_month_is_never_guessed(read):
    def days(*dates, header="date", **options):
        text = f"{header},time,x,y\n" + "".join(f"{date},08:15:00,500,500\n" for date in dates)
        return read(text, **options).fixes.time.dt.strftime("%Y-%m-%d").tolist()

    assert days("6.27.21", "6.28.21") == days("21-06-27", "21-06-28") == ["2021-06-27", "2021-06-28"]
    assert days("01/02/2004", "13/02/2004") == ["2004-02-01", "2004-02-13"]
    assert days("01/02/2004", dayfirst=True) == days("01/02/2004", header="date dd/mm/yyyy") == ["2004-02-01"]
    assert days("01/02/2004", dayfirst=False) == ["2004-01-02"]
    for dates in ("01/02/2004", "02/02/2004"), ("01/02/04", "02/02/04"), ("01/02/04", "01/03/04"):
        with pytest.raises(WorkbenchError, match=r"day-first or month-first.*dayfirst=True"):
            days(*dates)
    with pytest.raises(WorkbenchError, match="mixes day-first"):
        days("13/02/2004", "02/14/2004")
    with pytest.raises(WorkbenchError, match="'02/14/2004', which is not day-first"):
        days("02/14/2004", dayfirst=True)


def test_a_time_without_a_zone_is_said_to_be_utc(read):
    assert "taken as UTC" in notes(read(PLAIN))
    assert "taken as UTC" not in notes(read(PLAIN.replace(":00,", ":00Z,")))


def test_the_hour_that_clocks_repeat_or_skip():
    true = pd.date_range("2004-10-31T00:00Z", periods=30, freq="h")
    frame = daily(x=np.arange(30) * 100, y=0).assign(time=true.tz_convert("America/Edmonton").tz_localize(None))
    assert read_tracks(frame, timezone="America/Edmonton").fixes.time.tolist() == true.tolist()
    assert read_tracks(frame[::-1], timezone="America/Edmonton").reading.dropped == {"clock_change": 2}


def test_each_dropped_row_has_one_reason(read):
    tracks = read(
        "individual-local-identifier,timestamp,location-long,location-lat,visible,manually-marked-outlier,Fix Status\n"
        "A,2004-05-01 07:00,-115.5,51.7,true,,3D\n"
        "A,2004-05-01 07:00,-115.5,51.7,true,,3D\n"
        "B,2004-05-01 07:00,-115.5,51.7,true,,3D\n"
        "A,2004-05-02 07:00,,,false,,No Fix\n"
        "A,2004-05-03 07:00,0,0,true,,3D\n"
        "A,2004-05-04 07:00,-115.5,99,true,,3D\n"
        "A,2004-05-32 07:00,-115.5,51.7,true,,3D\n"
        ",2004-05-05 07:00,-115.5,51.7,true,,3D\n"
        "A,2004-05-06 07:00,-115.5,51.7,FALSE,,3D\n"
        "A,2004-05-07 07:00,-115.5,51.7,true,true,3D\n"
        "A,2004-05-08 07:00,-115.5,51.7,true,,No Fix\n"
        "A,2004-05-09 07:00,-115.5,5"
    )
    once = "no_position zero_zero impossible_position bad_time no_id failed_fix repeated_time cut_short"
    assert tracks.reading.dropped == dict.fromkeys(once.split(), 1) | {"marked_outlier": 2}
    assert tracks.fixes.id.tolist() == ["A", "B"]


def test_animals_may_share_times_be_out_of_order_or_have_one_fix(read):
    rows = ["A,2004-05-03,200,0", "007,2004-05-01,5,5", "A,2004-05-01,0,0", "7,2004-05-01,9,9", "A,2004-05-02,100,0"]
    tracks = read("id,time,x,y,row\n" + "".join(f"{row},{at}\n" for at, row in enumerate(rows)))
    assert tracks.animals["fixes"].to_dict() == {"007": 1, "7": 1, "A": 3}
    assert tracks.fixes.row.tolist() == [1, 3, 2, 4, 0]
    assert lengths(tracks).tolist() == [100, 100]
    assert not tracks.reading.dropped


def test_the_animal_is_preferred_to_its_collar_and_to_a_row_number():
    frame = daily(x=[1, 2, 3, 4], y=500).drop(columns="id").assign(ID=[1, 2, 3, 4], Collar=[8.0, 8, 9, 9])
    assert read_tracks(frame).fixes.id.tolist() == ["8", "8", "9", "9"]
    assert set(read_tracks(frame.assign(Animal="é")).fixes.id) == {"é"}
    assert set(read_tracks(frame.assign(Animal=None)).fixes.id) == {"8", "9"}
    assert set(read_tracks(frame, columns={"id": None}).fixes.id) == {"animal"}
    with pytest.raises(WorkbenchError, match="several animals"):
        read_tracks(pd.concat([frame, frame.assign(y=900)]).drop(columns=["ID", "Collar"]))


def test_a_row_number_called_x_is_not_a_position():
    assert lengths(read_tracks(daily(X=[1, 2], Easting=[600, 630], Northing=[500, 540]))).tolist() == [50]


def test_plain_x_and_y_are_metres_unless_they_look_like_degrees():
    assert lengths(read_tracks(daily(x=[0, 30, 30, 60], y=[0, 40, 40, 80]))).tolist() == [50, 0, 50]
    assert lengths(read_tracks(daily(x_km=[500, 503], y_km=[100, 104]))).tolist() == [5000]
    assert read_tracks(daily(x=[6e5, 0, 6e5], y=[5e6, 0, 5e6])).reading.dropped == {"zero_zero": 1}
    degrees = daily(x=[-115.5, -115.5], y=[51.7, 51.71])
    with pytest.raises(WorkbenchError, match=r'look like degrees.*crs="EPSG:4326".*crs="metres"'):
        read_tracks(degrees)
    assert lengths(read_tracks(degrees, crs=4326)) == pytest.approx([1112.6], rel=1e-3)
    assert lengths(read_tracks(degrees, crs="metres")) == pytest.approx([0.01])


@pytest.mark.parametrize("crs", [4326, 3857, 26911, 2241, 3035])
def test_lengths_are_true_metres_in_any_crs(crs):
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(
        [-115.5, -115.5, -115.49], [51.71, 51.7, 51.7]
    )
    tracks = read_tracks(daily(x=x, y=y), crs=crs)
    assert lengths(tracks) == pytest.approx([1112.6, 691.3], rel=1e-4)
    assert np.hypot(*np.diff(tracks.xy)) == pytest.approx([1112.6, 691.3], rel=0.005)


@pytest.mark.parametrize(
    "places",
    [
        [(179.995, 60), (-179.995, 60)],
        [(179.995, -16), (180.005, -16)],
        [(-115.5, 51.7), (-115.49, 51.7), (64.5, -51.7), (64.51, -51.7)],
        [(3, 10), (3.01, 10), (3, 10), (3.01, 10), (-177, 10), (-177.01, 10)],
        [(-115, 51), (-115.01, 51), (35, -2), (35, -2.01), (147, -42), (147.01, -42)],
        [(0, 89.99), (180, 89.99)],
    ],
)
def test_lengths_are_true_anywhere_on_earth(places):
    lon, lat = np.transpose(places)
    tracks = read_tracks(daily(lon=lon, lat=lat, id=np.arange(len(lon)) // 2))
    true = pyproj.Geod(ellps="WGS84").inv(lon[::2], lat[::2], lon[1::2], lat[1::2])[2]
    assert lengths(tracks) == pytest.approx(true, abs=0.01)


def test_deployments():
    frame = pd.concat([daily(x=np.arange(10) * 100, y=0, id=one) for one in (44, 63)])
    tracks = read_tracks(frame, deployments={44: ("2004-05-15", datetime.date(2004, 5, 17))})
    assert tracks.animals["fixes"].to_dict() == {"44": 3, "63": 10}
    assert tracks.reading.dropped == {"outside_deployment": 7}
    assert len(read_tracks(frame, deployments=(None, "2004-05-14 06:00")).fixes) == 2
    table = pd.DataFrame(
        {"animal-id": 63, "deploy-on-date": [None, "2004-05-22"], "deploy-off-date": ["2004-05-13", None]}
    )
    assert read_tracks(frame, deployments=table).select("63").fixes.x.tolist() == [0, 900]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        ("\n\n", {}, "No columns"),
        ("id,time,lon,lat\n", {}, "no rows"),
        ("a,b,c\n1,2,3\n", {}, "Found 'a', 'b', 'c'.*columns="),
        ("id,lon,lat\nA,1,2\n", {}, "No column holds a time"),
        ("id,time,x,y\nA,14:07.0,1,2\nA,29:11.0,1,2\n", {}, "'time' holds '14:07.0', which is not a date"),
        ("id,time,x,y\nA,1,1,2\nA,2,1,2\n", {}, "'time' holds '1', which is not a date"),
        ("date,time,x,y\n2004-05-13,700,1,2\n", {}, "'time' holds '700', which is not a time of day"),
        ("time,x,y\n2004-05-13 07:00 MST,1,2\n", {}, "MST"),
        ('time,x,y\n2004-05-13,"600,100","5,700,100"\n', {}, "'600,100', which is not a plain number"),
        ("time,x,y,utm zone\n2004-05-13,7e5,5e6,11N\n2004-05-14,3e5,5e6,12N\n", {}, "UTM zones"),
        ("time,lon,lat\n2004-05-13,0° 30.5,5° 4.2\n", {}, "'0° 30.5', which is not a plain number"),
        ("time,lon,lat\n2004-05-13,,\n", {}, "No row is a usable fix: 1 no_position"),
        (PLAIN.replace("lon,lat", "lat,lon"), {}, "not on Earth.*swapped"),
        (PLAIN.replace(".", ","), {}, "damaged"),
        (PLAIN, {"columns": {"id": "Elk"}}, "no column 'Elk'"),
        (PLAIN, {"columns": {"x": "E", "y": "N"}}, "no column 'E'"),
        (PLAIN, {"columns": {"who": "id"}}, "roles are"),
        (PLAIN, {"crs": "UTM-ish"}, "crs must be"),
        (PLAIN, {"timezone": "Alberta"}, "timezone must be"),
        (PLAIN, {"dayfirst": "yes"}, "dayfirst must be"),
        (PLAIN, {"time_format": "mixed"}, "time_format must be like"),
        (PLAIN, {"time_format": "%Y-%m-%d %H:%m"}, "time_format must be like"),
        (PLAIN, {"time_format": "%m-%d %H:%M"}, "must have the year"),
        (PLAIN, {"time_format": "%d/%m/%Y %H:%M"}, "'2004-05-13 07:00:00', which is not written as %d/%m/%Y"),
        (PLAIN, {"sep": "tab"}, "sep must be one character"),
        (PLAIN, {"sep": ";"}, "run together, give sep="),
        (PLAIN, {"encoding": "klingon"}, "encoding must be"),
        (PLAIN, {"encoding": "hex"}, "encoding must be"),
        (PLAIN.replace("A", "Å").encode("cp1252"), {"encoding": "utf-8"}, "cannot be decoded.*encoding="),
        (PLAIN.encode("utf-16-le")[1:], {}, "not text.*encoding="),
        (PLAIN, {"deployments": {"B": (None, None)}}, "names 'B'"),
        (PLAIN, {"deployments": {"A": ("01/02/2004", None)}}, "needs dates like"),
        (PLAIN, {"deployments": {"A": ("2005-01-01", "2004-01-01")}}, "ends before"),
        (gzip.compress(PLAIN.encode())[:-12], {"name": "a.csv.gz"}, "damaged"),
        (bytes(range(256)) * 9, {}, "not text"),
        *((PLAIN, {"name": f"a.{ending}"}, "damaged") for ending in ("xlsx", "gpx", "shp", "gpkg", "parquet", "gz")),
        *((PLAIN, {"name": f"a.{ending}"}, "damaged") for ending in ("zip", "kml", "kmz", "geojson")),
    ],
    ids=lambda value: repr(value)[:30] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(read, content, options, message):
    with pytest.raises(WorkbenchError, match=message):
        read(content, **options)


@pytest.mark.parametrize("ending", ["xlsx", "gpkg", "parquet"])
def test_half_a_file_is_refused(read, tmp_path, ending):
    path, tracks = tmp_path / f"whole.{ending}", read(PLAIN)
    tracks.fixes.astype(str).to_excel(path) if ending == "xlsx" else tracks.save(path)
    with pytest.raises(WorkbenchError, match="damaged"):
        read(path.read_bytes()[: path.stat().st_size // 2], f"half.{ending}")


def test_other_things_are_not_tracks(tmp_path):
    lines = geopandas.GeoDataFrame(geometry=[shapely.LineString([(0, 0), (1, 1)])])
    for source, message in (
        (lines, "LineString"),
        ([1], "a list of such paths, or a DataFrame, but source is 1"),
        ([], "list of files is empty"),
        (tmp_path, "holds no fixes"),
        (tmp_path / "absent.csv", "no file"),
        (pd.DataFrame(), "no rows"),
    ):
        with pytest.raises(WorkbenchError, match=message):
            read_tracks(source)


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for one in "AB":
            daily(x=[500], y=500, id=one, time="2004-05-13").to_excel(book, sheet_name=one, index=False)
    with pytest.raises(WorkbenchError, match=r"'A', 'B' all hold positions.*sheet="):
        read_tracks(tmp_path / "a.xlsx")
    assert read_tracks(tmp_path / "a.xlsx", sheet="B").fixes.id.tolist() == ["B"]


def test_the_size_limit_holds_for_packed_files_too(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 1000)
    for content, name in (PLAIN * 20, "a.csv"), (gzip.compress(PLAIN.encode() * 20), "a.csv.gz"):
        with pytest.raises(WorkbenchError, match="limit of 1,000 bytes"):
            read(content, name)


def test_summaries_are_json(read):
    real, simulated = read(PLAIN), Tracks(daily(x=[0.0, 5], y=1.0, id=3))
    for tracks, fixes in (real, 2), (simulated, 2), (real.where([False] * 2), 0), (simulated.where([False] * 2), 0):
        summary = tracks.summary()
        assert json.loads(json.dumps(summary, allow_nan=False)) == summary
        assert (next(iter(summary.items())), summary["fixes"]) == (("kind", "tracks"), fixes)
    expected = {"crs": "EPSG:32611", "first_time": "2004-05-13T07:00:00Z", "median_interval_s": 86_400}
    assert expected.items() <= real.summary().items()
    assert simulated.summary()["bounds"] == [0, 1, 5, 1]
