"""Real collar files, which are not part of the project."""

import json

import numpy as np
import pandas as pd
import pytest

from workbench.tracks import read_tracks
from workbench.utils.errors import WorkbenchError
from workbench.utils.projections import pyproj

TOLD = {"lotek_dotted_dates.csv": {"dayfirst": True}, "amt_xy_no_crs.csv": {"crs": "EPSG:32612"}}


def samples(shared):
    files = json.loads((shared / "data/forms/expected.json").read_text(encoding="utf-8"))["files"]
    for name, about in files.items():
        if about["kind"] == "tracks":
            expected = about["if_told"]["reading"] if "if_told" in about else about["expected"]
            yield shared / "data/forms" / name, TOLD.get(name, {}), expected


def test_every_form_reads_as_expected(shared):
    found = list(samples(shared))
    assert len(found) >= 15
    for path, options, expected in found:
        tracks = read_tracks(path, keep_suspect=True, **options)
        fixes, dropped = tracks.fixes, tracks.reading.dropped
        assert (len(tracks.animals), len(fixes)) == (expected["animals"], expected["valid_fixes"]), path.name
        assert expected["fixes_per_animal"] in (None, tracks.animals["fixes"].to_dict()), path.name
        assert dropped == {reason: count for reason, count in expected["dropped"].items() if count}, path.name
        assert len(fixes) + sum(dropped.values()) == expected["rows"], path.name
        assert fixes.duplicated(["id", "time"]).sum() == expected["repeated_times"], path.name
        for time, name in (fixes.time.min(), "first_time"), (fixes.time.max(), "last_time"):
            assert abs(time - pd.to_datetime(expected[name], utc=True)) <= pd.Timedelta("1s"), path.name
        axes, tolerance = (("lon", "lat"), 1e-6) if "lon_min" in expected else (("x", "y"), 0.01)
        places = pyproj.Transformer.from_crs(tracks.crs, expected["crs"], always_xy=True).transform(*tracks.xy)
        for axis, values in zip(axes, places, strict=True):
            bounds = expected[f"{axis}_min"], expected[f"{axis}_max"]
            assert (values.min(), values.max()) == pytest.approx(bounds, abs=tolerance, rel=0), path.name
        assumed = any("taken as UTC" in note for note in tracks.reading.notes)
        assert assumed == (expected["time_zone"] != "UTC, stated in the file"), path.name
        factory_tests = 103 if path.name == "vectronic_semicolon_ddmmyy.csv" else 0
        assert len(read_tracks(path, **options).fixes) == len(fixes) - factory_tests, path.name


def test_what_the_samples_leave_open_is_asked_or_said(shared):
    forms = shared / "data/forms"
    with pytest.raises(WorkbenchError, match=r"09\.12\.2015.*dayfirst=True"):
        read_tracks(forms / "lotek_dotted_dates.csv")
    for name, said in [
        ("amt_xy_no_crs.csv", "no CRS"),
        ("wolves_date_only.shp", "by 'NAME', not 'ID'"),
        ("wolves_date_only.shp", "no time of day, and 74 repeat"),
        ("vectronic_semicolon_ddmmyy.csv", "before the collar was carried to the animal): 103 of GSM01438"),
    ]:
        assert said in " ".join(read_tracks(forms / name).reading.notes)


def test_the_whole_herd_loses_its_spikes_and_the_collars_that_lay_still(shared):
    path = shared / "data/yahatinda/Elk_GPS_data.csv.gz"
    elk = read_tracks(path)
    assert len(elk.animals) == 31
    assert len(read_tracks(path, keep_suspect=True).fixes) == len(elk.fixes) + len(elk.reading.suspect) == 138_433
    suspect = elk.reading.suspect
    assert suspect.groupby("reason")["id"].agg(lambda ids: sorted(set(ids))).to_dict() == {
        "before_deployment": ["GP2", "YL15", "YL25", "YL29", "YL42", "YL5"],
        "after_deployment": ["YL15", "YL56"],
        "stationary": ["GR182", "YL25", "YL56", "YL58", "YL73", "YL77", "YL90"],
        "repeated_time": ["YL93"],
        "spike": ["GR104", "YL93"],
    }
    assert list(elk.summary()["stationary_since"]) == ["GR182", "YL25", "YL56", "YL58", "YL73", "YL77", "YL90"]
    assert elk.select("YL56").reading.dropped["after_deployment"] == 3  # 32 km in two hours, to the ranch
    spikes = suspect[suspect["reason"] == "spike"]
    months = spikes.groupby("id").time.agg(lambda times: set(times.dt.strftime("%Y-%m")))
    assert months.to_dict() == {"YL93": {"2005-01"}, "GR104": {"2004-08"}}  # GR104: 23 km out, and back in an hour
    january = elk.select("YL93").fixes.set_index("time").loc["2005-01"]
    assert np.hypot(january.x.diff(), january.y.diff()).max() < 3000


@pytest.mark.parametrize("name", ["buffalo.csv", "elk.csv", "puechcirc.csv", "synthetic20k.csv.gz"])
def test_the_peers_tracks_are_read_whole(shared, name):
    path = shared / "data/peers" / name
    plain = pd.read_csv(path).dropna(subset="x").sort_values(["id", "time"])
    assert np.array_equal(read_tracks(path).xy.T, plain[["x", "y"]])


@pytest.mark.parametrize("suffix", [".csv", ".gpkg", ".parquet"])
def test_every_form_survives_saving(shared, tmp_path, suffix):
    for path, options, _ in samples(shared):
        tracks = read_tracks(path, **options)
        tracks.save(tmp_path / f"saved{suffix}", overwrite=True)
        back = read_tracks(tmp_path / f"saved{suffix}")
        pd.testing.assert_frame_equal(back.fixes.iloc[:, :4], tracks.fixes.iloc[:, :4], rtol=0, atol=1e-6)
        assert (back.crs, back.fixes.shape) == (tracks.crs, tracks.fixes.shape), path.name
