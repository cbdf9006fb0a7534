import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import rioxarray  # noqa: F401  # adds .rio
import xarray as xr
from support.scenarios import SMALL, assert_same, evolved, small, write_raster

import workbench as wb
from workbench.runs import store

SAVED = Path(__file__).parents[1] / "saved"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "élan run.nc"


def edited(source, target, edit):
    data = xr.load_dataset(source)
    edit(data)
    data.to_netcdf(target)
    return target


def test_a_run_opens_whole_without_its_rasters_and_in_xarray_alone(path, tmp_path):
    forage = write_raster(tmp_path / "forage.tif", np.where(np.eye(40), np.nan, 70))
    run = evolved({"landscape.forage": forage}, out=path)
    forage.unlink()
    loaded = wb.load_run(path)
    assert_same(loaded, run)
    xr.testing.assert_identical(loaded.maps, run.maps)
    assert loaded.scenario == run.scenario and loaded.tracks().crs == "EPSG:26911"
    assert_same(loaded.resume(8, progress=False), run.resume(8, progress=False))
    data = xr.load_dataset(path)
    assert data.attrs["format_version"] == 2 and "numba" in data.attrs["provenance"]
    np.testing.assert_array_equal(data["history_mean"], run.fitness["mean"][:6])
    assert data["forage"].rio.crs == "EPSG:26911"
    assert data["forage"].rio.bounds() == (581_460, 5_739_400, 582_600, 5_740_540)


def test_format_1_still_opens():
    """The files in tests/saved are never made again: they stand for what users have on disk."""
    run, expected = wb.load_run(SAVED / "format-1.nc"), json.loads((SAVED / "format-1.json").read_text())
    assert run.scenario == wb.Scenario.load(SAVED / "format-1.toml")
    assert list(run.fitness["mean"]) == expected["mean"]
    assert list(run.elk["fat"]) == expected["fat"]
    assert len(run.tracks(survivors_only=False).fixes) == expected["fixes"]
    assert run.genomes().sum(dtype=float) == pytest.approx(expected["genes"])
    assert run.maps["forage"].values.sum(dtype=float) == pytest.approx(expected["forage"])
    assert run.resume(5, progress=False).replay(5).generation == 5


def test_a_replay_that_differs_says_so_and_later_generations_still_replay(run, path, tmp_path):
    def from_elsewhere(data):
        data["keyframes"][0] += 1
        data.attrs["provenance"] = data.attrs["provenance"].replace(store.versions()["numba"], "0.1")

    run.save(path)
    other = wb.load_run(edited(path, tmp_path / "other.nc", from_elsewhere)).resume(9, progress=False)
    with pytest.raises(wb.ReplayError, match=r"cannot reproduce generation 2, which ran with numba 0\.1"):
        other.replay(2).bouts()
    assert other.replay(8).generation == 8


def test_only_an_earlier_state_of_the_same_run_is_replaced_unasked(run, path):
    evolved({"evolution.generations": 3}, out=path)
    run.save(path)
    kept = path.read_bytes()
    for other in {"seed": 2}, {"evolution.generations": 3}, {"predation.hazard": 2.0001e-4}:
        with pytest.raises(wb.WorkbenchError, match="already exists"):
            evolved(other).save(path)
    with pytest.raises(wb.WorkbenchError, match="already exists"):
        evolved(out=path)
    assert path.read_bytes() == kept
    evolved({"seed": 2}).save(path, overwrite=True)
    assert wb.load_run(path).scenario.seed == 2


def test_a_full_disk_harms_no_earlier_file_and_keeps_the_run(run, path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run.save(path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(wb.WorkbenchError, match="No space left") as failure:
        run.copy().resume(9, out=path, progress=False)
    assert list(path.parent.iterdir()) == [path]
    assert_same(wb.load_run(path), run)
    assert failure.value.run.generations == 7


@pytest.mark.usefixtures("ctrl_c_is_heard")
def test_ctrl_c_even_twice_and_in_a_save_loses_nothing(run, path, monkeypatch):
    def interrupted(*args, to_bytes=store.to_bytes):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        return to_bytes(*args)

    monkeypatch.setattr(store, "to_bytes", interrupted)
    with pytest.raises(wb.Interrupted) as stop:
        evolved({"evolution.generations": 2}).resume(6, out=path, progress=False)
    assert wb.load_run(path).generations == 3
    assert_same(stop.value.run.resume(progress=False), run)


def test_a_file_that_is_locked_for_a_moment_is_still_saved(run, path, monkeypatch):
    def locked_once(part, target):
        monkeypatch.undo()
        raise PermissionError

    monkeypatch.setattr(Path, "replace", locked_once)
    run.save(path)
    assert_same(wb.load_run(path), run)


def test_a_scenario_is_not_saved_over_a_run(run, path):
    run.save(path)
    with pytest.raises(wb.WorkbenchError, match="not a scenario"):
        run.scenario.save(path)
    assert_same(wb.load_run(path), run)


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_result(path):
    code = f"""
import sys, workbench as wb, workbench.runs.run
workbench.runs.run.CHECKPOINT_SECONDS = 0.01  # so that the kill is likely to land in a write
wb.evolve(wb.Scenario().updated({SMALL} | {{"evolution.generations": 100_000}}), out=sys.argv[1], progress=False)"""
    with subprocess.Popen([sys.executable, "-c", code, path]) as process:
        try:
            while process.poll() is None and not path.exists():
                time.sleep(0.05)
            time.sleep(0.7)
        finally:
            process.kill()
    killed = wb.load_run(path)
    total = killed.generations + 2
    assert_same(
        killed.resume(total, progress=False), wb.evolve(small({"evolution.generations": total}), progress=False)
    )


def test_files_that_are_not_whole_runs_are_refused(run, path, tmp_path):
    run.save(path)
    whole, bad = path.read_bytes(), tmp_path / "bad.nc"
    middle = len(whole) * 3 // 4
    for content in b"", b"id,x,y\n", whole[:middle], whole[:middle] + bytes(2000) + whole[middle + 2000 :]:
        bad.write_bytes(content)
        with pytest.raises(wb.WorkbenchError, match=r"bad\.nc is not a saved run"):
            wb.load_run(bad)
    with pytest.raises(wb.WorkbenchError, match="not a saved run"):
        wb.load_run(edited(path, bad, lambda data: data.attrs.clear()))
    with pytest.raises(wb.WorkbenchError, match="has format 3"):
        wb.load_run(edited(path, bad, lambda data: data.attrs.update(format_version=3)))
