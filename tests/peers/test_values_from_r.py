"""Paths and home ranges of simulated tracks, against the values that make_values.R stored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench import paths, spaceuse

DATA = Path(__file__).parent / "data"
R = json.loads((DATA / "values.json").read_text(encoding="utf-8"))
PARAMS = R["params"]
ANIMALS = list(R["animals"])
LEVELS = [0.5, 0.95]


@pytest.fixture(scope="module")
def tracks():
    return wb.Tracks(pd.read_csv(DATA / "tracks.csv", parse_dates=["time"]))


@pytest.fixture(scope="module")
def by_fix():
    return pd.read_csv(DATA / "by_fix.csv")


def bridges(tracks, animal, kind, diffusion, **more):
    densities = spaceuse.bridge_density(
        tracks.select(animal),
        kind,
        diffusion=diffusion,
        h_min=PARAMS["hmin"],
        max_gap=PARAMS["Tmax"],
        min_step=PARAMS["Lmin"],
        tau=PARAMS["tau"],
        radius=PARAMS["radius"],
        max_absence=PARAMS["maxt"],
        cell=PARAMS["cell"],
        **more,
    )
    return densities[animal]


def test_steps_and_turns(tracks, by_fix):
    steps = paths.steps(tracks, max_gap=np.inf)
    np.testing.assert_allclose(steps["length"], by_fix["step"].dropna(), atol=1e-4)
    np.testing.assert_allclose(steps["turn"].dropna(), by_fix["turn"].dropna(), atol=1e-7)


def test_residence_times(tracks, by_fix):
    """R comes out short where a step first approaches the centre, and agrees elsewhere."""
    times = paths.residence_time(tracks, PARAMS["radius"], PARAMS["maxt"], max_gap=np.inf)
    assert times.isna().equals(by_fix["residence"].isna())
    excess = (times - by_fix["residence"]).dropna()
    assert excess.min() > -0.01
    assert (excess < 0.01).mean() > 0.27
    assert excess.mean() < 0.1 * times.mean()


@pytest.mark.parametrize("radius", PARAMS["fpt_radii"])
def test_first_passage_times(tracks, by_fix, radius):
    """R takes the distance from the centre to change steadily along a step, which can only cross too early."""
    times = paths.first_passage_time(tracks, PARAMS["fpt_radii"], max_gap=np.inf)[radius]
    assert times.isna().equals(by_fix[f"fpt_{radius}"].isna())
    excess = times - by_fix[f"fpt_{radius}"]
    assert excess.min() > -0.01
    assert excess.mean() < 0.03 * times.mean()


def test_rediscretised_paths(tracks):
    expected = pd.read_csv(DATA / "rediscretised.csv")
    found = paths.rediscretise(tracks, PARAMS["u"], max_gap=np.inf)
    np.testing.assert_allclose(found.xy.T, expected[["x", "y"]], atol=0.005, rtol=0)


@pytest.mark.parametrize("animal", ANIMALS)
def test_weibull_fits(tracks, animal):
    fit = paths.fit_weibull(paths.steps(tracks.select(animal), max_gap=np.inf)["length"])
    assert list(fit[:3]) == pytest.approx(R["animals"][animal]["weibull"], rel=1e-7)


@pytest.mark.parametrize(("activity", "key"), [(False, "D"), ("act", "D_activity")])
def test_diffusion(tracks, activity, key):
    found = spaceuse.diffusion(tracks, PARAMS["Tmax"], PARAMS["Lmin"], activity)
    assert list(found) == pytest.approx([R["animals"][animal][key] for animal in ANIMALS], rel=1e-10)


@pytest.mark.parametrize("animal", ANIMALS)
def test_convex_polygons(tracks, animal):
    polygons = spaceuse.convex_polygons(tracks.select(animal), [*LEVELS, 1])
    assert list(polygons["area"]) == pytest.approx(R["animals"][animal]["mcp"], rel=1e-6)


@pytest.mark.parametrize("animal", ANIMALS)
def test_kernel_densities(tracks, animal):
    density = spaceuse.kernel_density(tracks.select(animal), cell=PARAMS["kernel_cell"])[animal]
    assert density.facts["bandwidth"] == pytest.approx(R["animals"][animal]["href"], rel=2e-3)
    assert list(density.area(LEVELS)) == pytest.approx(R["animals"][animal]["kernel_areas"], rel=0.01)


@pytest.mark.parametrize("weights", ["time", "equal"])
@pytest.mark.parametrize(("kind", "tolerance"), [("ud", 0.01), ("id", 0.03), ("rd", 0.03)])
@pytest.mark.parametrize("animal", ANIMALS)
def test_bridge_areas(tracks, animal, kind, tolerance, weights):
    expected = R["animals"][animal]
    density = bridges(tracks, animal, kind, expected["D"], weights=weights)
    assert list(density.area(LEVELS)) == pytest.approx(expected["bridge_areas"][kind], rel=tolerance)


@pytest.mark.parametrize("animal", ANIMALS)
def test_contours(tracks, animal):
    contours = bridges(tracks, animal, "ud", R["animals"][animal]["D"]).contour(LEVELS)
    assert list(contours["area"]) == pytest.approx(R["animals"][animal]["contour_areas"], rel=0.02)


@pytest.mark.parametrize("kind", ["ud", "id", "rd"])
def test_bridges_in_activity_time_cell_by_cell(tracks, kind):
    expected, cell = R["activity"][kind], PARAMS["cell"]
    density = bridges(tracks, "a", kind, R["animals"]["a"]["D_activity"], activity="act")
    assert list(density.area(LEVELS)) == pytest.approx(expected["areas"], rel=0.01)
    theirs = np.loadtxt(DATA / f"{kind}_activity.csv.gz", delimiter=",") / 1e6
    x = expected["x0"] + cell * np.arange(theirs.shape[1])
    y = expected["y0"] + cell * np.arange(theirs.shape[0])
    ours = density.grid.reindex(x=x, y=y, fill_value=0).to_numpy()
    assert np.abs(ours - theirs).sum() * cell**2 < 0.03


@pytest.mark.parametrize("method", R["overlap"])
def test_overlap(tracks, method):
    table = spaceuse.overlap(spaceuse.kernel_density(tracks, weights="equal"), method)
    assert table.to_numpy() == pytest.approx(np.array(R["overlap"][method]), abs=0.01)
