"""Each public method of a scenario refuses a wrong argument by its name."""

import public_api
import pytest
from support.arguments import argument_faults

import workbench as wb

BASELINES = {
    "changes_from": {"other": wb.Scenario()},
    "check": {},
    "copy": {},
    "from_toml": {"text": "seed = 1"},
    "load": {"path": "study.toml"},
    "preset": {"name": "classroom"},
    "save": {"path": "study.toml"},
    "to_dict": {},
    "to_toml": {},
    "updated": {"changes": {"seed": 1}},
}
ACCEPTED = {"path": ["text"], "folder": ["text"]}  # text is the name of a file or a folder


@pytest.mark.parametrize("name", public_api.members(wb.Scenario))
def test_a_wrong_argument_is_refused_by_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = wb.Scenario()
    scenario.save("study.toml")
    assert argument_faults(getattr(scenario, name), BASELINES[name], ACCEPTED) == []
