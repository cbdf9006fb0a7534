"""Files that could be misread without a word: each gives the right value or a clear refusal."""

import numpy as np
import pandas as pd
import pytest

from workbench.tracks import read_tracks
from workbench.utils.errors import WorkbenchError

TIMES = pd.date_range("2020-05-13 00:00", periods=40, freq="2h")


@pytest.fixture
def read(tmp_path):
    def read(frame, **options):
        frame.to_csv(tmp_path / "collars.csv", index=False)
        return read_tracks(tmp_path / "collars.csv", **options)

    return read


def walk(north=0, **columns):
    return pd.DataFrame({"DateTime": TIMES, "X": 6e5 + 100 * np.arange(40), "Y": 57e5 + north} | columns)


def pair(column, lag="0h", **columns):
    later = TIMES + pd.Timedelta(lag)
    return pd.concat([walk(**columns, **{column: "a"}), walk(9000, DateTime=later, **columns, **{column: "b"})])


def timed(times=TIMES, **forms):
    return walk().drop(columns="DateTime").assign(**{name: times.strftime(form) for name, form in forms.items()})


def counts(tracks):
    return tracks.animals["fixes"].to_dict()


@pytest.mark.parametrize("lag", ["0h", "1h", "60h"])
@pytest.mark.parametrize(
    ("group", "animal"),
    [("PackID", "CougarID"), ("ProjectID", "LynxID"), ("TroopID", "BaboonID"), ("Animal", "ID"), ("Name", "Collar ID")],
)
def test_a_group_is_not_an_animal(read, group, animal, lag):
    assert counts(read(pair(animal, lag, **{group: "elk"}))) == {"a": 40, "b": 40}


def test_an_animal_may_change_collars_and_number_its_fixes(read):
    assert counts(read(pair("Collar", "80h", Name="Ada"))) == {"Ada": 80}
    assert counts(read(pair("Animal", ID=range(40)))) == {"a": 40, "b": 40}


@pytest.mark.parametrize(
    ("column", "message"),
    [("PackID", 'several animals.*columns={"id": "Who"}'), ("Animal ID", "'H' in 'Animal ID' share a time.*columns=")],
)
def test_a_guessed_animal_in_two_places_is_refused(read, column, message):
    others = [walk(**{column: f"lone {one}"}) for one in range(8)]
    frame = pd.concat([pair("Who", **{column: "H"}), *others])
    with pytest.raises(WorkbenchError, match=message):
        read(frame)
    assert read(frame, columns={"id": column}).reading.dropped == {"repeated_time": 40}


def test_a_blank_name_does_not_lose_a_collar(read):
    frame = pair("Device ID").assign(**{"Device Name": ["Ada"] * 40 + [None] * 40})
    assert counts(read(frame)) == {"a": 40, "b": 40}
    with pytest.raises(WorkbenchError, match=r"'Animal' is blank for every fix of 'b'.*columns="):
        read(pair("Collar").assign(Animal=["Ada"] * 20 + ["Bea"] * 20 + [None] * 40))
    assert counts(read(walk(Collar=7, Animal=[None] * 10 + ["Ada"] * 30))) == {"Ada": 30}
    movebank = pair("tag-local-identifier")
    movebank["individual-local-identifier"] = [None] * 10 + ["Ada"] * 30 + [None] * 40
    assert counts(read(movebank)) == {"Ada": 30}


@pytest.mark.parametrize(
    "forms",
    [
        *({"Date": "%F", name: form} for name in ("Time", "Hour") for form in ("%H:%M", "%H%M", "%H%M%S", "%H.%M.%S")),
        {"Date": "%F", "Hour": "0", "Time": "%H%M"},
        {"Datum": "%d.%m.%Y", "Uhrzeit": "%H.%M.%S"},
        {"Date": "%F", "Search Time": "00:00:25", "Time": "%T"},
        {"Date": "%F", "GPS Fix Time": "00:00:25", "Local Time": "%T"},
        {"Date": "%F", "GPS Fix Time": "01:25", "Time": "%H:%M"},
        {"Date": "%F", "GPS Fix Time": "00:00:25", "Hour": "%H"},
        {"Date": "%F", "Time": "%I:%M", "AM/PM": "%p"},
        {"DateTime": "%F %I:%M", "Half": "%p"},
        {"Date": "%F", "Hour": "%I", "Minute": "%M", "AM/PM": "%p"},
        {"Date": "%F", "Time": "%H:%M", "AM/PM": "%p"},
        {"GMT_Date": "%F", "LMT_Hour": "3", "GMT_Hour": "%H", "GMT_Minute": "%M"},
    ],
    ids=str,
)
def test_times_in_other_forms(read, forms):
    assert read(timed(**forms)).fixes.time.tolist() == TIMES.tz_localize("UTC").tolist()


@pytest.mark.parametrize("start", ["2020-05-03", "2020-05-13", "2004-12-30"])
@pytest.mark.parametrize(
    "forms",
    [
        *({"Date": form, "Time": "%H:%M"} for form in ("%y%m%d", "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y", "%d%b%y")),
        {"Date": "%y%m%d", "Time": "%H%M%S"},
        {"DateTime": "%d.%m.%Y %H.%M"},
        {"DateTime": "%y%m%d %H:%M"},
        {"DateTime": "%a %d %b %Y %H:%M"},
    ],
    ids=str,
)
def test_rare_forms_are_refused_until_their_format_is_given(read, forms, start):
    times = pd.date_range(start, periods=40, freq="2h")
    frame = timed(times, **forms)
    without_zeros = frame.apply(lambda text: text.astype(int) if text.astype(str).str.isdigit().all() else text)
    for source in frame, without_zeros:
        with pytest.raises(WorkbenchError, match=r"which is not a date.*time_format="):
            read(source)
        tracks = read(source, time_format=" ".join(forms.values()))
        assert tracks.fixes.time.tolist() == times.tz_localize("UTC").tolist()


def test_whole_serial_days_are_not_taken_for_packed_dates(read):
    assert read(walk(DateTime=40120 + np.arange(40) // 4)).summary()["first_time"] == "2009-11-03T00:00:00Z"


@pytest.mark.parametrize(
    ("forms", "message"),
    [
        ({"Date": "%F", "Hours": "%j"}, "'Hours' holds '134', which is not from 0 to 24.*columns="),
        ({"Date": "%F", "Hour": "%H", "Minute": "%j"}, "'Minute' holds '134', which is not from 0 to 60"),
        ({"Date": "%F", "Time": "1%H0"}, "'Time' holds '1000', which is not a time of day"),
        ({"Date": "%F", "Time A": "%T", "Time B": "%I:30"}, "'Time A' or 'Time B'.*columns="),
        ({"LMT Date": "%F", "UTC Time": "%T"}, "'UTC Time', may not be that of 'LMT Date'"),
        ({"Date": "%F", "Start Time": "%T"}, "'Start Time', may not be that of 'Date'"),
        ({"Acquisition Date": "%F", "Acquisition Time": "%H"}, "'Acquisition Time' holds '0', which is not a time"),
        ({"JulianDate": "%y%j", "Time": "%T"}, "'JulianDate' holds '20134'"),
        ({"Date": "%Y%j", "Time": "%T"}, "'Date' holds '2020134', which is not a date"),
    ],
)
def test_doubtful_times_are_refused(read, forms, message):
    with pytest.raises(WorkbenchError, match=message):
        read(timed(**forms))


def test_dates_called_time_are_preferred_to_a_capture_date(read):
    tracks = read(timed(**{"Capture Date": "2019-01-20", "Time": "%F"}))
    assert tracks.summary()["first_time"] == "2020-05-13T00:00:00Z"


def test_hours_of_another_kind_can_be_left_out(read):
    tracks = read(timed(Date="%F", Hours="%j"), columns={"time": "Date"})
    assert tracks.summary()["last_time"] == "2020-05-16T00:00:00Z"


@pytest.mark.parametrize(
    ("columns", "place"),
    [
        ({"Longitude (W)": 115.5, "Latitude (N)": 51.7}, (-115.5, 51.7)),
        ({"Longitude (W)": -115.5, "Latitude (N)": 51.7}, (-115.5, 51.7)),
        ({"Longitude (°E)": 115.5, "Latitude (°S)": 21.7}, (115.5, -21.7)),
        ({"Long_E": 115.5, "Lat_S": 21.7}, (115.5, -21.7)),
        ({"LongWest": 70.5, "LatSouth": 21.7}, (-70.5, -21.7)),
        ({"Longitude (E/W)": 15.5, "Latitude (S negative)": 51.7}, (15.5, 51.7)),
        ({"Longitudes": 15.5, "Latitudes": 51.7}, (15.5, 51.7)),
    ],
)
def test_a_hemisphere_in_the_header(read, columns, place):
    assert read(walk(**columns).drop(columns=["X", "Y"])).lon_lat[:, 0] == pytest.approx(place)


def test_both_signs_under_one_hemisphere_are_refused(read):
    with pytest.raises(WorkbenchError, match=r"'Lon W' is in degrees W, but holds both 0\.5 and -0\.5"):
        read(walk(Lat=51, **{"Lon W": [0.5, -0.5] * 20}))


@pytest.mark.parametrize("crs", [None, 26911])
@pytest.mark.parametrize("column", ["Zone", "UTM Zone"])
def test_several_utm_zones_are_not_one_plane(read, column, crs):
    frame = walk(**{column: ["11U"] * 20 + ["12U"] * 20})
    with pytest.raises(WorkbenchError, match=f"'{column}' puts 'X', 'Y' in UTM zones '11', '12'"):
        read(frame, crs=crs)
    assert read(frame.assign(Lon=-114.1, Lat=51.7), crs=crs).lon_lat[:, -1] == pytest.approx([-114.1, 51.7])


def test_a_zone_of_another_kind(read):
    assert len(read(walk(Zone=[1, 2] * 20), crs=26911).fixes) == len(read(walk(Zone=[416, 418] * 20)).fixes) == 40
    assert len(read(walk(Zone=[11, 12] * 20), crs=26911, columns={"x": "X", "y": "Y"}).fixes) == 40


@pytest.mark.parametrize("crs", [None, 26911])
@pytest.mark.parametrize(("axes", "value"), [(["X", "Y"], -9999), (["X"], -999), (["X", "Y"], 9999999)])
def test_nines_are_no_position(read, axes, value, crs):
    frame = walk()
    frame.loc[[0, 7, 8], axes] = value
    assert read(frame, crs=crs).reading.dropped == {"no_position": 3}


def test_a_walk_may_pass_through_nines(read):
    assert not read(walk(X=-1099 + 100 * np.arange(40), Y=999)).reading.dropped


@pytest.mark.parametrize("kind", [str, "datetime64[us]", "datetime64[us, UTC]"])
def test_a_deployment_includes_its_last_day(kind):
    table = pd.DataFrame({"id": ["a", "b"], "start": "2020-05-13", "end": ["2020-05-14", None]})
    assert counts(read_tracks(pair("id"), deployments=table.astype({"end": kind}))) == {"a": 24, "b": 40}


def test_a_studys_deployments_serve_one_collar():
    table = pd.DataFrame({"id": ["z", "a", None], "start": "2020-05-14", "end": None})
    tracks = read_tracks(walk(id="a"), deployments=table)
    assert counts(tracks) == {"a": 28}
    assert any("also names 'z'" in note for note in tracks.reading.notes)
    with pytest.raises(WorkbenchError, match=r"names 'z', 'a'.* but the animals are 'q'"):
        read_tracks(walk(id="q"), deployments=table)


def test_an_animals_status_is_not_a_fixs(read):
    for status in "Collar failed 2021", "Failed", ["Active"] * 20 + ["Collar failure"] * 20:
        assert not read(walk(Status=status)).reading.dropped
    for failure in "Failed", "No Fix", "GPS Timeout":
        assert read(walk(Status=["OK", failure] * 20)).reading.dropped == {"failed_fix": 20}


def test_bounds_across_the_antimeridian():
    frame = pd.DataFrame({"time": TIMES[:3], "lon": [179.98, 179.99, -179.99], "lat": 60})
    assert read_tracks(frame).summary()["bounds_lon_lat"] == pytest.approx([179.98, 60, -179.99, 60])


@pytest.mark.parametrize("more", [{}, {"HerdID": "H"}])
def test_animals_under_an_unknown_heading_are_not_merged(more):
    turn = np.arange(40)
    times = pd.date_range("2020-05-13", periods=40, freq="2h")
    rows = pd.DataFrame({**more, "Lynx": turn % 2, "time": times, "lat": 51.7 + turn % 2 / 3, "lon": -115 + turn / 1e3})
    with pytest.raises(WorkbenchError, match='"id": "Lynx"'):
        read_tracks(rows)
    assert len(read_tracks(rows.assign(lat=51.7)).animals) == 1
