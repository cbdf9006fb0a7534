"""Files and folders that another process is using, and rasters that change under a saved run."""

import contextlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import xarray as xr
from support.scenarios import evolved, small, write_raster

import workbench as wb
from workbench.experiments.folder import LOCK


@contextlib.contextmanager
def held_by_another_process(opening, path):
    """The process is then killed, as by a power cut."""
    code = f"import sys, filelock, h5py; held = {opening}; print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        try:
            assert other.stdout.readline()
            yield
        finally:
            other.kill()


def test_a_second_experiment_is_refused_before_the_first_has_saved_a_run(tmp_path):
    refusals = []

    class Meddling(ThreadPoolExecutor):
        def submit(self, *arguments):
            try:
                wb.experiments.replicate(small({"grass.regrowth": 0.02}), 1, out=tmp_path, progress=False)
            except wb.WorkbenchError as error:
                refusals.append(str(error))
            return super().submit(*arguments)

    with Meddling(1) as executor:
        first = wb.experiments.replicate(small(), 1, out=tmp_path, executor=executor, progress=False)
    assert len(refusals) == 1 and "Another experiment is running" in refusals[0]
    assert wb.experiments.load_experiment(tmp_path).scenario(0) == first.scenario(0)


def test_a_folder_can_be_read_while_it_is_locked_and_is_free_once_its_holder_is_killed(tmp_path):
    wb.experiments.replicate(small(), 1, out=tmp_path, progress=False)
    with held_by_another_process("filelock.FileLock(sys.argv[1]).acquire()", tmp_path / LOCK):
        assert len(wb.experiments.load_experiment(tmp_path)) == 1
        with pytest.raises(wb.WorkbenchError, match="Another experiment is running"):
            wb.experiments.replicate(small(), 2, out=tmp_path, progress=False)
    assert len(wb.experiments.replicate(small(), 2, out=tmp_path, progress=False)) == 2


def test_a_locked_run_is_called_locked(tmp_path, run, workbench):
    run.save(path := tmp_path / "run.nc")
    with held_by_another_process("h5py.File(sys.argv[1], 'r+')", path):
        assert "locked by another program" in workbench("describe run.nc", fails=True)
        for attempt in wb.load_run, run.save:
            with pytest.raises(wb.WorkbenchError, match="locked by another program"):
                attempt(path)


def test_a_raster_is_not_taken_for_a_run(tmp_path):
    forage = xr.DataArray(np.ones((2, 2)), {"lat": [51, 52], "lon": [5, 6]}, name="forage")
    forage.to_netcdf(tmp_path / "new.nc", engine="h5netcdf")
    forage.to_netcdf(tmp_path / "classic.nc", engine="scipy")
    for path in tmp_path / "new.nc", tmp_path / "classic.nc", write_raster(tmp_path / "a.tif", forage):
        with pytest.raises(wb.WorkbenchError, match="It is a raster"):
            wb.load_run(path)


@pytest.mark.parametrize(("value", "west"), [(10, 581_460), (100, 581_460 + 28.5)], ids=["values", "place"])
def test_replicates_of_a_run_refuse_a_raster_that_has_changed(workbench, value, west):
    write_raster("forage.tif", np.full((40, 40), 100))
    run = evolved({"landscape.forage": "forage.tif", "evolution.generations": 1}, out="run.nc")
    workbench("sweep run.nc --replicates 1 --out same")
    assert wb.experiments.replicate(run, 1, progress=False).maps(0).forage.mean() == 100

    write_raster("forage.tif", np.full((40, 40), value), west=west)
    write_raster("risk.tif", np.ones((40, 40)))
    for options in "", "--set landscape.edge=barrier", "--vary grass.maturing=0.1,0.2", "study.toml --compare":
        assert "forage.tif changed" in workbench(f"sweep run.nc {options} --out more", fails=True)
    with pytest.raises(wb.WorkbenchError, match=r"forage\.tif changed"):
        wb.experiments.replicate(run, 1)
    if value != 100:
        assert "forage.tif changed" in workbench("sweep run.nc --risk risk.tif --out more", fails=True)

    write_raster("burnt.tif", np.full((40, 40), 50))
    workbench("sweep run.nc --forage burnt.tif --replicates 1 --out burnt")
    assert wb.experiments.load_experiment("burnt").maps(0).forage.mean() == 50
