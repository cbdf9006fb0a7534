"""Tracks, their methods and `read_tracks` refuse a wrong argument, and name it."""

import numpy as np
import pandas as pd
import public_api
import pytest
from support.arguments import argument_faults

import workbench as wb

TIMES = pd.date_range("2004-05-01", periods=6, freq="1h", tz="UTC")
FIXES = pd.DataFrame({"id": "A", "time": TIMES, "x": 100.0 * np.arange(6), "y": 50.0})
RESULTS = wb.Reading, wb.Schedule  # which users read but do not make

# For each call, arguments with which it succeeds, and the kinds of value that are in truth right for an argument.
CALLS = {
    "Tracks": ({"fixes": FIXES}, {"animals": ["table"]}),
    "Tracks.between": ({}, {}),
    "Tracks.named": ({"source": "Herd"}, {"source": ["text"]}),
    "Tracks.restore": ({}, {}),
    "Tracks.sample": ({"every": "2h"}, {}),
    "Tracks.save": ({"path": "tracks.csv"}, {}),
    "Tracks.select": ({"ids": "A"}, {}),
    "Tracks.set_aside": ({"start": "2004-05-01 03:00", "ids": "A"}, {}),
    "Tracks.summary": ({}, {}),
    "Tracks.where": ({"keep": [True] * 6}, {}),
    "read_tracks": ({"source": FIXES}, {"source": ["text", "table"], "sheet": ["text"], "layer": ["text"]}),
}


def public_calls():
    return [
        name.removeprefix("workbench.")
        for name, value in public_api.public_objects("workbench").items()
        if callable(value) and value.__module__.startswith("workbench.tracks") and value not in RESULTS
    ]


@pytest.mark.parametrize("name", public_calls())
def test_a_wrong_argument_is_refused_by_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    owner = wb.Tracks(FIXES) if "." in name else wb
    assert argument_faults(getattr(owner, name.removeprefix("Tracks.")), *CALLS[name]) == []


def test_every_baseline_is_of_a_public_call():
    assert sorted(CALLS) == sorted(public_calls())


@pytest.mark.parametrize(
    ("source", "cause"), [("wrong", "There is no file 'wrong'"), (pd.DataFrame({"a": [1]}), "longitude and latitude")]
)
def test_a_source_of_the_right_kind_is_refused_for_what_it_lacks(source, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        wb.read_tracks(source)


@pytest.mark.parametrize(
    ("fixes", "crs"), [(FIXES.assign(time=TIMES.tz_localize(None)), None), (FIXES.assign(x=9.0, y=46.0), 4326)]
)
def test_tracks_refuse_degrees_and_times_without_a_zone(fixes, crs):
    with pytest.raises(wb.WorkbenchError, match="read_tracks"):
        wb.Tracks(fixes, crs)


@pytest.mark.parametrize("keep", ["sixsix", ["no"] * 6, np.ones((6, 2), bool), FIXES, [True] * 5 + [pd.NA]])
def test_a_mask_of_the_right_length_must_still_be_true_or_false(keep):
    with pytest.raises(wb.WorkbenchError, match="keep must be"):
        wb.Tracks(FIXES).where(keep)


def test_an_interval_needs_no_column_of_scheduled_times():
    tracks = wb.Tracks(FIXES.drop(index=2), interval=3600)
    assert tracks.schedule.joined.tolist() == [True, False, True, True]
