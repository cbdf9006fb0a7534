import json
import os
import subprocess
import sys

import numpy as np
import pytest
from support.scenarios import assert_same, small, write_raster

import workbench as wb


def test_evolve_resume_and_describe(workbench, run):
    first = json.loads(workbench("evolve study.toml --generations 2 --out run.nc --json"))
    assert (first["generations"], first["seed"]) == (2, 1)
    workbench("evolve run.nc --generations 4")
    workbench("evolve run.nc --generations 6 --out longer.nc")
    assert_same(wb.load_run("longer.nc"), run)
    assert json.loads(workbench("describe run.nc --json"))["last_generation"]["mean"] == run.fitness["mean"][4]
    assert "synthetic" in workbench("describe run.nc")


def test_options_reach_the_scenario(workbench, tmp_path):
    write_raster("2024.tif", np.ones((30, 30)))
    settings = (
        "--set grass.fibre=[1,2,3.5] --set landscape.edge=barrier --set grass.maturing=.4 --set predation.hazard=1e-3"
    )
    workbench(f"evolve study.toml --seed 5 --risk 2024.tif {settings} --out run.nc")
    expected = {"seed": 5, "landscape.risk": tmp_path / "2024.tif", "grass.fibre": (1, 2, 3.5)}
    expected |= {"landscape.edge": "barrier", "grass.maturing": 0.4, "predation.hazard": 0.001}
    workbench("scenario run.nc --out again.toml")
    assert wb.Scenario.load("again.toml") == small(expected)
    assert json.loads(workbench("describe 2024.tif --json"))["shape"] == [30, 30]


def test_a_population_goes_on_elsewhere(workbench, run):
    run.save("home.nc")
    workbench("evolve study.toml --set landscape.kind=foothills --population home.nc --out away.nc")
    np.testing.assert_array_equal(wb.load_run("away.nc").genomes(1), run.genomes())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evolve pachy --out new.nc", "no preset 'pachy'"),
        ("evolve missing.toml --out new.nc", "no file 'missing.toml'"),
        ("evolve patchy", "--out"),
        ("evolve patchy --out new.nc --set grass.maturin=1", "Did you mean grass.maturing"),
        ("evolve patchy --out new.nc --set body.start_lean=1,500", "body.start_lean must be a number"),
        ("evolve patchy --out new.nc --set grass.maturing", "NAME=VALUE"),
        ("evolve patchy --out new.nc --set evolution.elk=10001", "from 1 to 10,000"),
        ("evolve patchy --out new.nc --set evolution.elk=1.000", "evolution.elk must be"),
        ("evolve patchy --out new.nc --forage study.toml", "GeoTIFF"),
        ("evolve study.toml --out nowhere/new.nc", "folder"),
        ("evolve study.toml --out run.nc", "already exists"),
        ("evolve study.toml --out study.toml", "already exists"),
        ("evolve run.nc --seed 2", "--population"),
        ("evolve run.nc --generations 2", "already has 6"),
        ("scenario patchy --out study.toml", "already exists"),
        ("describe missing.nc", "no file"),
        ("serve foothills --risk missing.tif --no-browser", "missing.tif"),
        ("serve --host https://lab.example.org/elk", "Leave out http://"),
        ("serve --host *", "--host takes a name"),
        ("serve --host localhost:99999", "--host takes a name"),
        ("serve --host 0.0.0.0", "--share"),
        ("serve --prefix /elk", "goes with --host"),
        ("serve --host localhost:8080 --prefix /elk/../{x}", "--prefix takes a path"),
        ("serve study.toml --folder study.toml/runs", "with --folder"),
    ],
)
def test_a_mistake_is_one_message_and_changes_nothing(line, message, workbench, run, tmp_path):
    run.save("run.nc")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    said = workbench(line, fails=True)
    assert message in said and len(said.splitlines()) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_reading_messages_name_the_commands_own_options(workbench, tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,time,p,q\nA,03/04/2004 07:00,500000,5700000\nA,04/03/2004 07:00,500100,5700000\n"
    )
    assert "--column x=NAME --column y=NAME" in workbench("describe a.csv", fails=True)
    assert (
        "--dayfirst" in (said := workbench("describe a.csv --column x=p --column y=q", fails=True))
        and "=True" not in said
    )
    said = workbench("describe a.csv --column x=p --column y=q --column id= --dayfirst")
    assert "give --timezone." in said and "give --crs." in said and "fixes per animal: a 2" in said


def test_letters_that_the_outputs_encoding_lacks_are_escaped(tmp_path):
    rows = "".join(f"Łoś,2004-05-0{day} 07:00,23.{day},53.1\n" for day in range(1, 5))
    (tmp_path / "moose.csv").write_text(f"id,time,lon,lat\n{rows}", encoding="utf-8")
    line = [sys.executable, "-m", "workbench", "describe", tmp_path / "moose.csv"]
    printed = subprocess.check_output(line, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u0141o\u015b" in printed


@pytest.mark.slow
def test_check_compiles_the_kernels_that_reading_needs():
    code = """
import gc
from numba.core.dispatcher import Dispatcher
from workbench.cli.install_checks import collars

assert collars()[0]
kernels = [one for one in gc.get_objects() if isinstance(one, Dispatcher) and one.stats.cache_path]
print(*(len(one.signatures) for one in kernels if one.__module__.startswith("workbench.tracks")))
"""
    assert set(subprocess.check_output([sys.executable, "-c", code], text=True).split()) == {"1"}
