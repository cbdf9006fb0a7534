import numpy as np
import param
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from workbench.scenario import PRESETS

DECLARED = wb.Scenario.declarations()
NUMBERS = {
    name: (st.integers if isinstance(declared, param.Integer) else st.floats)(*declared.bounds)
    for name, declared in DECLARED.items()
    if isinstance(declared, param.Number)
}


def test_every_parameter_has_help_a_unit_and_a_source():
    for name, declared in DECLARED.items():
        assert declared.doc and "unit" in declared.metadata, name
        assert declared.metadata["source"] in {"stated", "inferred", "calibrated", "synthetic", "yours"}, name


@pytest.mark.parametrize("name", ["homogeneous", "patchy", "foothills"])
def test_presets_have_the_papers_size(name):
    s = wb.Scenario.preset(name)
    assert (s.landscape.rows, s.landscape.columns, s.landscape.cell_size) == (880, 880, 28.5)
    assert (s.evolution.elk, s.season.days, s.evolution.generations) == (100, 150, 1000)


@pytest.mark.parametrize("name", PRESETS)
def test_presets_round_trip(name, tmp_path):
    scenario = wb.Scenario.preset(name)
    scenario.release.polygon = [(0, 0), (0, 1.5), (2, 1)]
    scenario.landscape.forage = tmp_path / 'Forêt "1" # new.tif'
    scenario.save(tmp_path / "study.toml")
    assert wb.Scenario.load(tmp_path / "study.toml") == scenario


@given(st.fixed_dictionaries(NUMBERS))
def test_any_numbers_round_trip_exactly(values):
    scenario = wb.Scenario().updated(values)
    assert wb.Scenario.from_toml(scenario.to_toml()).to_dict() == scenario.to_dict()


def test_scenarios_share_nothing():
    original = wb.Scenario.preset("patchy")
    copy = original.copy()
    original.grass.maturing = 0.9
    assert copy.grass.maturing == wb.Scenario().grass.maturing == 0.5


def test_a_short_file_starts_from_its_preset_and_its_own_folder(tmp_path):
    text = 'preset = "classroom"\r\nseed = 4\r\n[landscape]\r\nforage = "maps/f.tif"\r\n'
    (tmp_path / "study.toml").write_bytes(text.encode("utf-8-sig"))
    expected = wb.Scenario.preset("classroom").updated({"seed": 4, "landscape.forage": tmp_path / "maps" / "f.tif"})
    assert wb.Scenario.load(tmp_path / "study.toml") == expected


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: setattr(s.evolution, "generatoins", 5), "evolution.generatoins. Did you mean evolution.generations"),
        (lambda s: setattr(s, "generations", 5), "generations. Did you mean evolution.generations"),
        (lambda s: setattr(s, "sead", 5), "sead. Did you mean seed"),
        (lambda s: s.updated({"gras.maturing": 1}), "gras.maturing. Did you mean grass.maturing"),
        (lambda s: wb.Scenario(sead=1), "sead"),
        (lambda s: s.from_toml("[body]\nmax_mas = 300"), "body.max_mas. Did you mean body.max_mass"),
        (lambda s: s.preset("pachy"), "pachy.*patchy"),
        (lambda s: setattr(s, "grass", 3), "grass must be a group"),
    ],
)
def test_a_wrong_name_is_refused(mistake, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        mistake(wb.Scenario())


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("evolution.elk", [0, 10_001, 2.5, True, "3", None, float("inf")]),
        ("grass.maturing", [-0.1, 1.1, float("nan"), "0,5", lambda: 1, [0.5]]),
        ("grass.fibre", [(1, 2), (1, 2, 101), 5, "abc", (1, 2, float("nan"))]),
        ("landscape.edge", ["wrap", 1, None]),
        ("landscape.forage", [3, ""]),
        ("release.points", [[1, 2], [[1, 2, 3]], [[1, "a"]], [[1, float("nan")]], 5, "1,2"]),
        ("seed", [-1, 2**63, 10**400]),
    ],
)
def test_a_wrong_value_is_refused_by_name(name, values):
    for value in values:
        with pytest.raises(wb.WorkbenchError, match=f"{name} must be"):
            wb.Scenario().updated({name: value})


def test_numpy_values_become_plain_ones():
    values = {"seed": np.int64(3), "grass.maturing": np.float32(0.5), "evolution.elk": 1e2, "release.points": np.eye(2)}
    plain = wb.Scenario().updated(values).to_dict()
    assert [repr(plain[name]) for name in values] == ["3", "0.5", "100", "((1.0, 0.0), (0.0, 1.0))"]


@pytest.mark.parametrize(
    "changes",
    [
        {"landscape.rows": 5001, "landscape.columns": 5000},
        {"evolution.elk": 10_000, "evolution.generations": 1001},
        {"feeding.min_bout": 6, "feeding.max_bout": 5},
        {"feeding.min_bout": 3, "season.active_hours": 2},
        {"body.start_lean": 300, "body.max_mass": 310},
        {"body.appetite_swing": 0.7},
        {"body.fat_share": 0.05},
        {"release.points": [[1, 1]], "release.polygon": [[0, 0], [1, 1], [0, 1]]},
        {"release.polygon": [[0, 0], [1, 1]]},
        {"landscape.risk_factor": 0.5},
        {"landscape.crs": "EPSG:26911"},
        {"release.crs": "EPSG:4326"},
        {"season.start_hour": 14, "season.solar_start_hour": 6},
        {"season.first_day": 335},
    ],
)
def test_an_impossible_combination_is_refused_by_name(changes):
    with pytest.raises(wb.WorkbenchError) as refusal:
        wb.evolve(wb.Scenario().updated(changes))
    assert all(name in str(refusal.value) for name in changes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "sets nothing"),
        (b"seed = ", "not valid TOML"),
        (b"format = 3", "format 3"),
        ("seed = 1".encode("utf-16"), "UTF-8"),
        (b'[landscape]\nforage = "C:\\Users\\maps.tif"', "single quotes"),
        (b'[landscape]\nforage = "C:\\new\\forage.tif"', "single quotes"),
    ],
)
def test_a_bad_file_gets_its_cause(content, message, tmp_path):
    (tmp_path / "study.toml").write_bytes(content)
    with pytest.raises(wb.WorkbenchError, match=f"study.toml.*{message}"):
        wb.Scenario.load(tmp_path / "study.toml")
