"""Uploaded maps are known by their contents, so a new file never changes an old run."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support.raster_files import DRIVERS, SLOPE, grid, write_format, write_netcdf
from support.scenarios import assert_same, evolved, write_raster
from support.views import Server, answer, changed, drop, evolve, listed, settled, show

import workbench as wb
from workbench.app.session import uploads

RISKS = np.random.default_rng(0).random((3, 30, 30))


@pytest.fixture
def server(tmp_path):
    (tmp_path / "kept").mkdir()
    return Server(tmp_path / "kept")


def download(view, label):
    return view._offers()[label][1]()


def test_a_new_raster_of_the_same_name_changes_no_old_run_and_no_old_python(server, tmp_path, monkeypatch):
    view = server.view
    monkeypatch.chdir(tmp_path)
    old = evolve(drop(view, "risk", write_raster(tmp_path / "risk.tif", RISKS[0])), 2)
    lines = download(view, "Python (.py)")
    exec(lines, remade := {})
    assert_same(remade["run"], old)

    new = evolve(drop(view, "risk", write_raster(tmp_path / "risk.tif", RISKS[1])), 2)
    with pytest.raises(wb.WorkbenchError, match="not the one that the run used"):
        exec(lines, {})
    view = server.restart()
    assert ["risk.tif that came with Run 2" in name for name in listed(view)] == [False, True]
    show(view, 1)
    assert download(view, "Python (.py)") == lines
    view._menu._compared.value = 2
    assert "risk.tif (another file of that name)" in settled(view)._patterns.pane.object
    zipfile.ZipFile(io.BytesIO(download(view, "Maps (.zip)"))).extractall(tmp_path)
    exec(download(view, "Python (.py)"), remade)
    assert_same(remade["run"], old)
    assert_same(remade["other"], new)
    np.testing.assert_allclose(changed(view, "landscape.seed", "7").run.maps["risk"], RISKS[0], rtol=1e-6)


@pytest.mark.parametrize("name", [name for name in DRIVERS if Path(name).suffix in uploads.RASTERS] + ["a.nc"])
def test_a_raster_is_uploaded_with_its_sidecars_in_either_order(server, tmp_path, name):
    (made := tmp_path / "made").mkdir()
    view = changed(server.view, "landscape.cell_size", "30")
    for rise, backwards in (0, False), (5, True):
        write_netcdf(made / name, grid(SLOPE + rise)) if name == "a.nc" else write_format(made / name, SLOPE + rise)
        drop(view, "elevation", *sorted((file for file in made.iterdir() if file.suffix != ".xml"), reverse=backwards))
        np.testing.assert_array_equal(view.run.maps["elevation"], SLOPE + rise)
        assert not view.alert.visible and not view._question.layout.visible


def test_a_new_sidecar_changes_no_old_run_and_a_new_raster_takes_no_old_sidecar_or_factor(server, tmp_path):
    view, grid_file, projection = server.view, tmp_path / "risk.asc", tmp_path / "risk.prj"
    write_raster(grid_file, RISKS[0], driver="AAIGrid")
    evolve(changed(drop(view, "risk", grid_file, projection), "landscape.risk_factor", "2"), 1)
    write_raster(grid_file, RISKS[1], driver="AAIGrid", crs="EPSG:26912")
    assert drop(view, "risk", projection).run.world.grid.crs_name == "EPSG:26912"
    assert wb.landscapes.Grid.of(wb.landscapes.build(show(view, 1).scenario)).crs_name == "EPSG:26911"
    drop(view, "risk", grid_file)
    values = drop(view, "risk", write_raster(grid_file, RISKS[2], driver="AAIGrid"))._scenario_controls._settings.values
    assert values["landscape.risk_factor"] == 1 and not Path(values["landscape.risk"]).with_suffix(".prj").exists()


def test_several_rasters_in_one_box_bring_a_question(server, tmp_path):
    view = drop(server.view, "risk", *(write_raster(tmp_path / f"{n}.tif", RISKS[n]) for n in range(3)))
    assert [button.label for button in view._question.layout[1:]] == ["Use 1.tif", "Use 2.tif", "Keep 0.tif"]
    assert listed(answer(view, "Use 1.tif")) == ["Run 1: study, Risk map 1.tif\nnot started"]


def test_one_netcdf_file_fills_two_boxes_and_a_preset_keeps_them(server, tmp_path):
    both = xr.merge([grid(SLOPE).rename(v="elevation"), grid(SLOPE / 1e4).rename(v="risk")], compat="override")
    file = write_netcdf(tmp_path / "both.nc", both)
    view = drop(drop(server.view, "elevation", file), "risk", file)
    view._scenario_controls._name.value = "classroom"
    maps = settled(view).run.maps
    assert view.run.scenario.evolution.elk == 80 and not view.alert.visible
    np.testing.assert_allclose(maps["risk"] * 1e4, maps["elevation"], rtol=0.01)


def test_an_uploaded_run_takes_only_the_raster_that_made_it(server, tmp_path):
    view, path = server.view, tmp_path / "risk.tif"
    saved = [evolved({"landscape.risk": write_raster(path, risk)}).to_bytes() for risk in RISKS[:2]]
    for risk in RISKS[0], RISKS[2]:
        drop(view, "risk", write_raster(path, risk))
    view._scenario_controls._received("first.nc", saved[0])
    np.testing.assert_allclose(changed(settled(view), "landscape.seed", "7").run.maps["risk"], RISKS[0], rtol=1e-6)
    view._scenario_controls._received("second.nc", saved[1])
    assert "There is no file &#x27;risk.tif&#x27;" in changed(settled(view), "landscape.seed", "7").alert.object


def test_a_warning_about_a_map_stays_with_its_run(server, tmp_path):
    view = drop(server.view, "forage", write_raster(tmp_path / "dem.tif", 1500 + RISKS[0]))
    evolve(changed(view, "evolution.elk", "12"), 1)
    assert "Is it the right file" in view.warnings.object and "Is it the right file" in server.restart().warnings.object
    assert not drop(server.view, "forage", write_raster(tmp_path / "dem.tif", RISKS[0])).warnings.visible


def test_only_maps_that_no_run_uses_make_way_for_more(tmp_path):
    session = (view := Server(tmp_path, upload=1).view).session
    run = evolve(drop(view, "risk", write_raster(tmp_path / "risk.tif", RISKS[0])), 1)
    kept = [session.keep_map("a.tif", {"a.tif": bytes([number]) * 10**6}) for number in range(11)]
    assert not kept[0].exists() and kept[-1].exists() and Path(run.scenario.landscape.risk).exists()
    with pytest.raises(wb.WorkbenchError, match="limit of 10 MB"):
        for number in range(11):
            kept.append(session.keep_map("b.tif", {"b.tif": bytes([number]) * 10**6}, map(str, kept)))
