"""Files of earlier formats give the results that they gave.

The files in tests/saved, and the results in format-1-results.json, were made by version 0.1.0 on x86-64 Linux.
"""

import json
import platform
import shutil
import zlib
from pathlib import Path

import pandas as pd
import pytest

import workbench as wb
from workbench.experiments import load_experiment, sweep
from workbench.experiments.versions import VERSIONS

SAVED = Path(__file__).parents[1] / "saved"
RELEASED = json.loads((SAVED / "format-1-results.json").read_text())
SWEEP = RELEASED["format-1-sweep"]

same_rounding = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="another platform may round differently"
)


def replayed_checksums(run):
    return [run.replay(number).end.checksum() for number in run.fitness.index]


@same_rounding
@pytest.mark.parametrize("name", ["format-1.nc", "format-1-new-zealand.nc"])
def test_a_run_of_format_1_replays_and_resumes_in_its_file_as_it_would_have(name, tmp_path):
    path = shutil.copyfile(SAVED / name, tmp_path / name)
    wb.load_run(path).resume(5, out=path, progress=False)
    assert replayed_checksums(wb.load_run(path).resume(6, progress=False)) == RELEASED[name]["checksums"]


@same_rounding
def test_a_run_of_format_1_on_a_real_map_keeps_its_times_and_meals():
    run, expected = wb.load_run(SAVED / "format-1-new-zealand.nc"), RELEASED["format-1-new-zealand.nc"]
    bouts, fixes = run.replay(2).bouts(), run.tracks(False, every="5h").fixes
    assert run.tracks().crs == "EPSG:2193"
    assert run.tracks().fixes["time"].min() == pd.Timestamp(expected["first_fix"])
    assert (len(fixes), fixes["time"].max()) == (expected["collar_fixes"], pd.Timestamp(expected["last_collar_fix"]))
    assert (len(bouts), bouts["intake"].astype(float).sum()) == (expected["bouts"], pytest.approx(expected["intake"]))
    assert list(bouts["behaviour"] == "forage") == list(bouts["intake"] > 0)


@same_rounding
def test_a_december_scenario_of_format_1_runs_as_it_did_also_once_saved_again():
    scenario = wb.Scenario.load(SAVED / "format-1-december.toml")
    assert wb.Scenario.from_toml(scenario.to_toml()) == scenario
    run = wb.evolve(scenario, progress=False)
    assert replayed_checksums(run) == RELEASED["format-1-december.toml"]["checksums"]
    assert run.tracks().fixes["time"].min() == pd.Timestamp("2001-12-01 14:00", tz="UTC")


def test_a_short_file_has_todays_model_unless_it_names_format_1():
    text = 'preset = "classroom"\n[season]\nstart_hour = 14\n'
    today, then = wb.Scenario.from_toml(text), wb.Scenario.from_toml(f"format = 1\n{text}")
    assert today == wb.Scenario.preset("classroom").updated({"season.start_hour": 14})
    assert (today.feeding.gut_limit, today.networks.date_sense) == ("as_eaten", "day_of_year")
    assert (then.feeding.gut_limit, then.networks.date_sense) == ("before_bout", "share_of_season")
    assert (then.season.start_hour, then.season.days, then.networks.food_scale) == (14, 45, 1)
    patchy = wb.Scenario.from_toml("format = 1\nseed = 1")
    assert (patchy.grass.maturing, patchy.networks.food_scale) == (0.25, 3)


@pytest.fixture
def folder(tmp_path):
    """The saved sweep, as if it had been made with the NumPy and numba that are installed."""
    folder = shutil.copytree(SAVED / "format-1-sweep", tmp_path / "sweep")
    manifest = json.loads((folder / "experiment.json").read_text())
    manifest["versions"] |= {name: VERSIONS[name] for name in ("numpy", "numba")}
    (folder / "experiment.json").write_text(json.dumps(manifest))
    return folder


def swept_again(folder, replicates, changes=None):
    scenario = wb.Scenario().updated(SWEEP["scenario"] | (changes or {}))
    return sweep(scenario, SWEEP["design"], replicates, out=folder, progress=False)


@same_rounding
def test_an_experiment_of_format_1_opens_whole():
    experiment, table = load_experiment(SAVED / "format-1-sweep"), pd.read_csv(SAVED / "format-1-sweep" / "table.csv")
    assert list(experiment.table["fitness"]) == pytest.approx(list(table["fitness"]))
    for row in 0, 1:
        assert replayed_checksums(experiment.run(row)) == list(experiment.record(row).arrays["history"]["checksum"])


@same_rounding
def test_the_call_that_began_an_experiment_of_format_1_adds_replicates_of_its_model(folder, monkeypatch):
    first = (folder / "runs" / "0-0-0.npz").stat().st_mtime_ns
    for replicates in 2, 3:
        monkeypatch.setitem(VERSIONS, "herbivore-workbench", f"{replicates}.0")
        with pytest.warns(UserWarning, match="gut_limit = before_bout.*choose a new folder"):
            more = swept_again(folder, replicates)
    assert list(more.table["fitness"]) == SWEEP["fitness_of_three_replicates"]
    assert load_experiment(folder).table.equals(more.table)
    assert (folder / "runs" / "0-0-0.npz").stat().st_mtime_ns == first


@pytest.mark.filterwarnings("ignore:This folder was begun")
def test_an_experiment_of_format_1_still_refuses_other_values_and_other_code(folder):
    with pytest.raises(wb.WorkbenchError, match=r"feeding.min_meal was 0.0 and is now 3.0"):
        swept_again(folder, 2, {"feeding.min_meal": 3})
    manifest = json.loads((folder / "experiment.json").read_text())
    manifest["versions"]["the engine's code"] = "00000000"
    (folder / "experiment.json").write_text(json.dumps(manifest))
    with pytest.raises(wb.WorkbenchError, match="the engine's code was 00000000"):
        swept_again(folder, 2)


def test_a_calibrations_stage_of_format_1_is_looked_for_under_the_name_that_it_had():
    manifest = json.loads((SAVED / "format-1-sweep" / "experiment.json").read_text())
    plan = {name: value for name, value in manifest.items() if name not in ("title", "format", "versions", "files")}
    assert load_experiment(SAVED / "format-1-sweep").plan.digest() == f"{zlib.crc32(json.dumps(plan).encode()):08x}"


def test_a_new_experiment_never_takes_on_the_earlier_model(tmp_path):
    earlier = wb.Scenario.load(SAVED / "format-1.toml")
    sweep(earlier, out=tmp_path, progress=False)
    with pytest.raises(wb.WorkbenchError, match="gut_limit was before_bout and is now as_eaten"):
        sweep(earlier.updated({"feeding.gut_limit": "as_eaten"}), replicates=2, out=tmp_path, progress=False)
