"""Space use against the stored results of adehabitatHR."""

import numpy as np
import pytest
from support.peers import SETS, peer

import workbench as wb
from workbench import spaceuse


def areas(result):
    return [result["area_m2"]["50"], result["area_m2"]["95"]]


def bridges(tracks, params, result, **more):
    names = {"h_min": "hmin", "max_gap": "Tmax", "min_step": "Lmin", "max_absence": "maxt"}
    settings = {ours: params[names.get(ours, ours)] for ours in [*names, "tau", "radius", "cell"]}
    (density,) = spaceuse.bridge_density(tracks, result["type"], diffusion=result["D"], **settings, **more).values()
    return density


@pytest.mark.parametrize("name", SETS)
def test_diffusion_polygons_and_kernel_densities_match_r(shared, name):
    tracks, results = peer(shared, name)
    diffusion = spaceuse.diffusion(tracks, results["params"]["Tmax"], results["params"]["Lmin"])
    polygons = spaceuse.convex_polygons(tracks, [0.5, 0.95, 1]).set_index("id")["area"]
    for burst, theirs in results["bursts"].items():
        assert diffusion[burst] == pytest.approx(theirs["BRB.D"]["D"], rel=1e-10)
        assert list(polygons[burst]) == pytest.approx([one["value"] for one in theirs["mcp_m2"].values()], rel=1e-6)
        density = spaceuse.kernel_density(tracks.select(burst), cell=theirs["kernelUD"]["grid"]["cell"])[burst]
        assert density.facts["bandwidth"] == pytest.approx(theirs["kernelUD"]["h"], rel=2e-3)
        assert list(density.area([0.5, 0.95])) == pytest.approx(areas(theirs["kernelUD"]), rel=0.01)


@pytest.mark.parametrize("weights", ["time", "equal"])
@pytest.mark.parametrize("name", SETS)
def test_bridge_areas_match_r(shared, name, weights):
    tracks, results = peer(shared, name)
    for burst, theirs in results["bursts"].items():
        for kind, tolerance in ("ud", 0.01), ("id", 0.03), ("rd", 0.03):
            density = bridges(tracks.select(burst), results["params"], theirs["BRB"][kind], weights=weights)
            assert list(density.area([0.5, 0.95])) == pytest.approx(areas(theirs["BRB"][kind]), rel=tolerance)


@pytest.mark.parametrize("kind", ["ud", "id", "rd"])
def test_the_buffalo_in_activity_time_matches_r_cell_by_cell(shared, kind):
    folder, results = shared / "data" / "peers", peer(shared, "buffalo")[1]
    tracks = wb.read_tracks(folder / "buffalo.csv", crs=32631)
    clock = spaceuse.diffusion(tracks, "3h", 50)["buf"]
    assert clock == pytest.approx(results["bursts"]["buf"]["BRB.D"]["D"])
    assert 60 * spaceuse.diffusion(tracks, "3h", 50, activity="act")["buf"] == pytest.approx(441.7, abs=0.05)
    theirs = results["bursts"]["buf"]["BRB"][f"{kind}_activity"]
    density, grid = bridges(tracks, results["params"], theirs, activity="act"), theirs["grid"]
    assert list(density.area([0.5, 0.95])) == pytest.approx(areas(theirs), rel=0.01)
    x, y = (grid[f"{axis}0"] + 50 * np.arange(grid[f"n{axis}"]) for axis in "xy")
    ours = density.grid.reindex(x=x, y=y, fill_value=0).to_numpy()
    assert np.abs(ours - np.loadtxt(folder / theirs["file"], delimiter=",")).sum() * 50**2 < 0.03


def test_contours_and_overlaps_match_r(shared):
    tracks, results = peer(shared, "buffalo")
    theirs = results["bursts"]["buf"]["BRB"]["ud"]
    contours = bridges(tracks, results["params"], theirs).contour([0.5, 0.95])
    assert list(contours.area) == pytest.approx([one["value"] for one in theirs["contour_area_m2"].values()], rel=0.02)
    tracks, results = peer(shared, "puechcirc")
    densities = spaceuse.kernel_density(tracks, weights="equal")
    for method in "HR", "PHR", "VI", "BA", "UDOI", "HD":
        expected = np.array(results["overlap"][method]["value"])
        assert spaceuse.overlap(densities, method).to_numpy() == pytest.approx(expected, abs=0.01)
