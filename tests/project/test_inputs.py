"""No input and no read-only file is written over, and a file that is replaced keeps its permissions."""

import os
import shutil
import stat
import sys

import numpy as np
import pytest
import xarray as xr
from support.scenarios import evolved, small, write_raster

import workbench as wb
from workbench.utils.files import write_atomically


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def inputs(tmp_path, monkeypatch, run):
    """One of each kind, in the working folder, which must be as it was when the test ends."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "collars").mkdir()
    walk = wb.walks.search_loops(2, 60, step_length=100, seed=1)
    for name in "collars/a.csv", "a.gpkg", "a.parquet":
        walk.save(name)
    shutil.copy("collars/a.csv", "a.tsv")
    os.link("a.tsv", "same.dat")
    (tmp_path / "worn.tab").write_text("id,start,end\n0,,\n")
    write_raster("forage.tif", np.full((40, 40), 100))
    degrees = np.arange(20) / 2000
    forage = xr.DataArray(np.full((20, 20), 100.0), {"lat": 51 + degrees, "lon": degrees - 115}, name="forage")
    forage.to_netcdf("forage.nc", engine="h5netcdf")
    for name in "study.toml", "study.cfg":
        small().save(name)
    for name in "home.nc", "home.run":
        run.save(name)
    before = contents(tmp_path)
    yield
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "line",
    [
        "analyse a.tsv --out a.tsv",
        "analyse a.tsv --out collars/../same.dat",
        "analyse a.gpkg --against a.tsv --out a.tsv",
        "analyse home.run --out home.run",
        "analyse a.tsv --deployments worn.tab --out worn.tab",
        "replicate --against a.tsv --out a.tsv",
        "evolve study.cfg --out study.cfg",
        "evolve study.toml --forage forage.nc --out forage.nc",
        "evolve study.toml --seed 2 --population home.nc --out home.nc",
    ],
)
def test_no_command_writes_over_its_input(line, workbench, inputs):
    assert "is an input" in workbench(f"{line} --overwrite", fails=True)


def test_a_sweep_does_not_write_a_table_over_its_target(workbench, tmp_path):
    (tmp_path / "fitted").mkdir()
    wb.walks.correlated(2, 20, seed=1).save("fitted/fit.csv")
    line = "sweep study.toml --range grass.maturing=0.1:0.2 --target fitted/fit.csv --out fitted"
    assert "is an input" in workbench(line, fails=True)


def on_forage():
    return evolved({"landscape.forage": "forage.tif", "evolution.generations": 1}).tracks(survivors_only=False)


WRITERS = {
    "tracks": lambda: wb.read_tracks("a.parquet").select(0).save("a.parquet", overwrite=True),
    "one of several": lambda: wb.read_tracks(["a.gpkg", "a.parquet"]).save("a.gpkg", overwrite=True),
    "from a folder": lambda: wb.read_tracks("collars").save("collars/a.csv", overwrite=True),
    "report": lambda: wb.analyse(wb.read_tracks("a.tsv"), "a.tsv", overwrite=True),
    "ranges": lambda: wb.spaceuse.kernel_density(wb.read_tracks("a.gpkg")).save("a.gpkg", overwrite=True),
    "density": lambda: wb.spaceuse.kernel_density(on_forage().select(0))[0].save("forage.tif", overwrite=True),
    "scenario": lambda: small({"landscape.forage": "a.tsv"}).save("a.tsv", overwrite=True),
    "founders": lambda: evolved({"seed": 2}, population=wb.load_run("home.nc"), out="home.nc", overwrite=True),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_no_function_writes_over_its_input(write, inputs):
    with pytest.raises(wb.WorkbenchError, match="is an input"):
        write()


def test_a_report_does_not_replace_a_part_of_a_shapefile(tmp_path, run):
    (tmp_path / "fixes.dbf").write_text("the attributes")
    with pytest.raises(wb.WorkbenchError, match=r"cannot end in \.dbf"):
        wb.analyse(run, tmp_path / "fixes.dbf", overwrite=True)


def test_a_file_that_was_only_read_for_something_else_can_be_replaced(tmp_path):
    for seed in 1, 2:
        wb.walks.correlated(seed, 20, seed=seed).save(tmp_path / "walk.csv", overwrite=True)
        assert len(wb.read_tracks(tmp_path / "walk.csv").animals) == seed


def test_a_read_only_run_is_refused_before_anything_is_evolved(tmp_path, run):
    run.save(path := tmp_path / "run.nc")
    path.chmod(0o444)
    before, longer = path.read_bytes(), wb.load_run(path)
    with pytest.raises(wb.WorkbenchError, match="read-only"):
        longer.resume(7, out=path, overwrite=True, progress=False)
    with pytest.raises(wb.WorkbenchError, match="read-only"):
        write_atomically(path, b"")
    assert longer.generations == 6 and path.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_that_is_replaced_keeps_its_permissions(tmp_path, run, mode):
    run.save(path := tmp_path / "run.nc")
    path.chmod(mode)
    group = 12345 if os.geteuid() == 0 else max([os.getegid(), *os.getgroups()])
    os.chown(path, -1, group)
    wb.load_run(path).resume(7, out=path, progress=False)
    assert wb.load_run(path).generations == 7
    assert (stat.S_IMODE(path.stat().st_mode), path.stat().st_gid) == (mode, group)
