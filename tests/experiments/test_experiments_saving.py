"""An experiment's folder, and the command."""

import json
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from support.scenarios import evolved, small, write_raster

import workbench as wb
from workbench.cli import cli
from workbench.experiments import dispatch, folder, job, load_experiment, replicate, sweep

QUIET = {"progress": False}
FORAGE = np.random.default_rng(1).uniform(20, 120, (40, 50))


@pytest.fixture
def ran(monkeypatch):
    """The seed of each run that is done."""
    seeds, run_job = [], dispatch.run_job
    monkeypatch.setattr(
        dispatch, "run_job", lambda job, *rest: seeds.append(job.home.values["seed"]) or run_job(job, *rest)
    )
    return seeds


@pytest.mark.slow
def test_a_killed_experiment_goes_on_where_it_stopped(tmp_path, ran):
    study, out = small({"seed": None}), tmp_path / "out"
    study.save(tmp_path / "study.toml")
    command = [sys.executable, "-m", "workbench", "sweep", tmp_path / "study.toml", "--replicates", "40", "--out", out]
    with subprocess.Popen([*command, "--workers", "1", "--quiet"]) as process:
        while process.poll() is None and len(list(out.glob("runs/*.npz"))) < 3:
            time.sleep(0.002)
        process.kill()
    missing = load_experiment(out).failures
    assert 0 < len(missing) <= 37
    resumed = replicate(study, 40, out=out, **QUIET)
    assert sorted(ran) == sorted(missing["seed"])
    assert resumed.table.equals(replicate(study, 40, seed=resumed.seed, **QUIET).table)


@pytest.mark.usefixtures("ctrl_c_is_heard")
def test_ctrl_c_keeps_the_finished_runs_and_stops_the_long_one(monkeypatch):
    put = folder.ResultStore.put
    monkeypatch.setattr(folder.ResultStore, "put", lambda *given: (put(*given), signal.raise_signal(signal.SIGINT)))
    with pytest.raises(wb.Interrupted, match="1 of 2 runs") as stopped:
        sweep(small(), {"evolution.generations": [2, 100_000]}, workers=2, **QUIET)
    assert stopped.value.experiment.run(0).generations == 2


def test_only_new_and_damaged_runs_are_done(tmp_path, ran):
    first = sweep(small(), {"grass.maturing": [0.1]}, 2, out=tmp_path, **QUIET)
    (file := tmp_path / "runs" / "0-0-1.npz").write_bytes(file.read_bytes()[:-100])
    ran.clear()
    more = sweep(small(), {"grass.maturing": [0.1, 0.2]}, 3, out=tmp_path, **QUIET)
    assert sorted(ran) == sorted(more.table["seed"][1:]) and more.table[:2].equals(first.table)
    assert sweep(small(), {"grass.maturing": [0.1]}, 2, out=tmp_path, **QUIET).table.equals(first.table)
    assert len(ran) == 5 and load_experiment(tmp_path).table.equals(more.table)
    assert len(pd.read_csv(tmp_path / "table.csv")) == 6


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scenarios": small({"season.days": 9})}, "season.days was 8 and is now 9"),
        ({"scenarios": {"a": small()}}, "the scenarios were one and are now a"),
        ({"design": {"grass.maturing": [0.2]}}, "at point 0, grass.maturing was 0.1 and is now 0.2"),
        ({"design": None}, "varied grass.maturing and now varies nothing"),
        ({"seed": 2}, "seed was 1 and is now 2"),
        ({"paired": True}, "paired was False and is now True"),
    ],
)
def test_a_difference_is_named_and_nothing_is_touched(tmp_path, changes, message):
    call = {"scenarios": small(), "design": {"grass.maturing": [0.1]}, "out": tmp_path, **QUIET}
    sweep(**call)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(wb.WorkbenchError, match=message):
        sweep(**call | changes)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_another_version_is_named(tmp_path, monkeypatch):
    replicate(small(), 1, out=tmp_path, **QUIET)
    monkeypatch.setitem(job.VERSIONS, "herbivore-workbench", "99.0")
    with pytest.raises(wb.WorkbenchError, match=r"herbivore-workbench was \S+ and is now 99.0"):
        replicate(small(), 2, out=tmp_path, **QUIET)


def test_a_raster_may_move_but_not_change(tmp_path, ran):
    raster, out = write_raster(tmp_path / "forage.tif", FORAGE), tmp_path / "out"
    first = replicate(small({"landscape.forage": raster}), 1, out=out, **QUIET)
    alone = wb.evolve(first.scenario(0), progress=False)
    moved = raster.rename(tmp_path / "moved.tif")
    opened = load_experiment(out).run(0)
    assert opened.maps.identical(alone.maps) and opened.replay().bouts().equals(alone.replay().bouts())
    replicate(small({"landscape.forage": moved}), 2, out=out, **QUIET)
    assert len(ran) == 2
    for change in {"values": FORAGE + np.eye(40, 50)}, {"values": FORAGE, "west": 581_000}:
        write_raster(moved, **change)
        with pytest.raises(wb.WorkbenchError, match=r"moved.tif \(landscape.forage\) has changed"):
            replicate(small({"landscape.forage": moved}), 3, out=out, **QUIET)


def test_rasters_can_be_varied_and_a_changed_one_opens_no_wrong_run(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatch, "MAX_MAP_BYTES", 1)
    files = [write_raster(tmp_path / f"{number}.tif", FORAGE * number) for number in (1, 2)]
    found = sweep(small(), {"landscape.forage": [None, *files]}, 2, **QUIET)
    assert found.fitness(3).equals(wb.evolve(found.scenario(3), progress=False).fitness)
    write_raster(files[1], FORAGE)
    with pytest.raises(wb.WorkbenchError, match=r"2.tif changed"):
        found.run(5)


def test_saved_runs_are_never_taken_for_those_of_another_raster_or_band(tmp_path):
    wet, dry = (write_raster(tmp_path / f"{number}.tif", [FORAGE * number, FORAGE]) for number in (2, 1))
    study = small({"landscape.forage": wet, "landscape.forage_band": 1, "evolution.generations": 1})
    sweep(study, {"landscape.forage": [wet, dry]}, out=tmp_path / "files", **QUIET)
    with pytest.raises(wb.WorkbenchError, match=r"at point 1, the maps from \S+2.tif have changed"):
        sweep(study, {"landscape.forage": [wet, wet]}, out=tmp_path / "files", **QUIET)
    sweep(study, {"landscape.forage_band": [1, 2]}, out=tmp_path / "bands", **QUIET)
    write_raster(wet, [FORAGE * 2, FORAGE / 2])
    with pytest.raises(wb.WorkbenchError, match=r"at point 1, the maps from \S+2.tif have changed"):
        sweep(study, {"landscape.forage_band": [1, 2]}, 2, out=tmp_path / "bands", **QUIET)


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "table.csv").write_text("mine")
    for out in tmp_path, tmp_path / "table.csv":
        with pytest.raises(wb.WorkbenchError, match="not an experiment's folder"):
            replicate(small(), 1, out=out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small().save("study.toml")
    small({"landscape.territories": 0}).save("safe.toml")
    return lambda line: CliRunner().invoke(cli, f"sweep study.toml --quiet --out out {line}", catch_exceptions=False)


def test_the_command_sweeps_as_python_does(command):
    line = "--vary grass.maturing=0.1,0.3 --vary 'grass.fibre=[30,50,70],[1,2,3]' --replicates 2 --seed 5"
    table = pd.DataFrame(json.loads(command(f"{line} --json").stdout)["table"])
    design = {"grass.maturing": [0.1, 0.3], "grass.fibre": [(30, 50, 70), (1, 2, 3)]}
    assert table["fitness"].tolist() == pytest.approx(
        sweep(small(), design, 2, seed=5, **QUIET).table["fitness"].tolist()
    )
    assert "Experiment: 8 runs over grass.maturing, grass.fibre; seed 5" in command(line).stdout


@pytest.mark.parametrize(
    ("line", "runs", "table"),
    [
        ("--range grass.maturing=0.01:1:log --points 4", 4, "summary"),
        ("safe.toml --compare --replicates 2", 4, "transplants"),
        ("--range grass.maturing=0.01:1 --target patchy --budget 20", 20, "fit"),
    ],
)
def test_the_command_fills_compares_and_calibrates(command, line, runs, table):
    found = json.loads(command(f"{line} --json").stdout)
    assert found["runs"] == runs and len(found[table]) == len(pd.read_csv(f"out/{table}.csv")) > 0


def test_the_command_reads_decimal_commas(command):
    table = json.loads(command("--vary 'feeding.min_bout=0,5; 1,25' --json").stdout)["table"]
    assert [row["feeding.min_bout"] for row in table] == [0.5, 1.25]


def test_the_command_takes_a_runs_elk_as_todays(command):
    evolved().save("today.nc")
    line = "sweep today.nc safe.toml --compare --replicates 1 --generations 1 --quiet --json --out out"
    found = json.loads(CliRunner().invoke(cli, line, catch_exceptions=False).stdout)
    assert {row["evolved_in"] for row in found["transplants"]} == {"today's elk", "today", "safe"}


@pytest.mark.filterwarnings("ignore:1 of 2 runs failed")
def test_the_command_reports_a_failed_run_in_its_status(command):
    result = command("--vary feeding.min_bout=1,20 --json")
    assert result.exit_code == 1 and json.loads(result.stdout)["failed"] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--vary grass.maturing", "--vary takes NAME="),
        ("--vary grass.maturing=0.1 --vary grass.maturing=0.2", "once for each"),
        ("--vary feeding.min_bout=1,5,2,5", "With decimal commas"),
        ("--vary 'feeding.min_bout=1,5, 2,25'", "With decimal commas"),
        ("--vary feeding.min_bout=1,05", "With decimal commas"),
        ("--points 4", "--points goes with --range"),
        ("--compare --vary grass.maturing=0.1", "--compare cannot go with --vary"),
        ("--target patchy", "a --range for each"),
    ],
)
def test_the_commands_mistakes_are_named(command, line, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        command(line)
