"""Every public call of space use, and of its figures, refuses a wrong argument by its name."""

import functools
import inspect

import public_api
import pytest
from support.arguments import argument_faults
from support.ranging import hourly, residents

import workbench as wb
from workbench import spaceuse
from workbench.plots import spaceuse as figures

HERD = hourly(residents(2, 48))
CIRCLE = (0, 0, 200)
CALLS = {
    name.removeprefix("workbench."): value
    for module in ("workbench.spaceuse", "workbench.plots.spaceuse")
    for name, value in public_api.public_objects(module).items()
    if inspect.isroutine(value) and not public_api.is_property(value)
}
# Any call may take these. An endless limit or period means that there is none.
ACCEPTED = {"max_gap": ["huge"], "max_absence": ["huge"], "max_cells": ["huge"], "period": ["huge"], "title": ["text"]}
ACCEPTED_BY_CALL = {
    "spaceuse.rice_probability": {name: ["huge", "table"] for name in ("radius", "offset", "sigma")},
}


@functools.cache
def ranges():
    return spaceuse.kernel_density(HERD, cell=100)


@functools.cache
def baselines():
    tracks = {"tracks": HERD}
    within = {"tracks": HERD, "distance": 100}
    in_area = {"tracks": HERD, "area": CIRCLE}
    truth = {"tracks": HERD, "intervals": ["4h"], "cell": 100, "max_animals": 1}
    return {
        "spaceuse.Densities.areas": {},
        "spaceuse.Densities.contours": {},
        "spaceuse.Densities.save": {"path": "ranges.gpkg", "overwrite": True},
        "spaceuse.Density.area": {},
        "spaceuse.Density.area_curve": {},
        "spaceuse.Density.contour": {},
        "spaceuse.Density.raster": {},
        "spaceuse.Density.save": {"path": "density.tif", "overwrite": True},
        "spaceuse.Density.share": {"area": CIRCLE},
        "spaceuse.against_truth": truth,
        "spaceuse.bridge_density": tracks,
        "spaceuse.contact_rates": within,
        "spaceuse.contacts": within,
        "spaceuse.convex_polygons": tracks,
        "spaceuse.difference_density": tracks | {"first": 0, "second": 1},
        "spaceuse.diffusion": tracks,
        "spaceuse.kernel_density": tracks,
        "spaceuse.meeting_in_area": in_area,
        "spaceuse.meeting_within": within,
        "spaceuse.overlap": {"densities": ranges()},
        "spaceuse.rice_probability": {"radius": 1, "offset": 1, "sigma": 1},
        "spaceuse.sharing_area": in_area,
        "spaceuse.shift_test": within,
        "spaceuse.time_within": within,
        "plots.spaceuse.against_truth": {"table": spaceuse.against_truth(**truth)},
        "plots.spaceuse.area_curves": {"densities": ranges(), "beside": ranges()},
        "plots.spaceuse.areas": {"densities": ranges()},
        "plots.spaceuse.contacts": {"table": spaceuse.contacts(**within)},
        "plots.spaceuse.density": {"source": ranges()[0]},
        "plots.spaceuse.meeting_area": in_area,
        "plots.spaceuse.over_time": {"table": spaceuse.meeting_within(**within)},
        "plots.spaceuse.overlap": {"table": spaceuse.overlap(ranges())},
        "plots.spaceuse.pairs": {"values": spaceuse.time_within(**within)},
        "plots.spaceuse.ranges": {"source": ranges()},
        "plots.spaceuse.shift_test": {"table": spaceuse.shift_test(**within)},
    }


@pytest.mark.parametrize("name", CALLS)
def test_wrong_arguments_are_refused_by_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function = CALLS[name]
    if ".Densities." in name:
        function = getattr(ranges(), function.__name__)
    elif ".Density." in name:
        function = getattr(ranges()[0], function.__name__)
    assert argument_faults(function, baselines()[name], ACCEPTED | ACCEPTED_BY_CALL.get(name, {})) == []


@pytest.mark.parametrize("name", [name for name in CALLS if "bridges" in inspect.signature(CALLS[name]).parameters])
def test_wrong_settings_of_bridges_are_refused_by_name(name):
    def call(diffusion=None, gps_error=0, max_gap=None, activity=None):
        CALLS[name](**baselines()[name], diffusion=diffusion, gps_error=gps_error, max_gap=max_gap, activity=activity)

    assert argument_faults(call, {}, ACCEPTED) == []


def test_a_level_is_checked_even_where_a_table_has_its_own():
    with pytest.raises(wb.WorkbenchError, match="level"):
        figures.ranges(spaceuse.convex_polygons(HERD), level=95)


def test_rice_arguments_must_broadcast():
    with pytest.raises(wb.WorkbenchError, match="radius, offset and sigma"):
        spaceuse.rice_probability([1, 2], [1, 2, 3], 1)


def test_a_difference_keeps_its_direction_however_the_ids_are_spelt():
    xy = residents(2, 48)
    xy[0, 1] += 5000
    for first, second in (1, 0), ("1", "0"):
        assert spaceuse.difference_density(hourly(xy), first, second).share((5000, 0, 3000)) > 0.99
