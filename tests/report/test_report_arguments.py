"""`wb.analyse` refuses a wrong argument, in an error that names it, and writes nothing."""

import pytest
from support.arguments import argument_faults
from support.hand_tracks import track

import workbench as wb


def test_a_wrong_argument_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    baseline = {"source": track([(0, 0)]), "out": "report.html"}
    assert argument_faults(wb.analyse, baseline, {"out": ["text"], "names": ["text"]}) == []
    assert [file.name for file in tmp_path.iterdir()] == ["report.html"]


@pytest.mark.parametrize("argument", ["names", "animals"])
def test_a_third_name_or_animal_is_refused(argument, tmp_path):
    with pytest.raises(wb.WorkbenchError, match=f"{argument} has 3 values"):
        wb.analyse(track([(0, 0)]), tmp_path / "report.html", **{argument: ["A", "A", "A"]})
