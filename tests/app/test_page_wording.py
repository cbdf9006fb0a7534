"""Every warning and error reaches the page that caused it, in that page's words."""

import re
import threading
import warnings

import numpy as np
import pytest
from support.scenarios import small, write_raster
from support.views import settled

import workbench as wb
from workbench.app.components import wording
from workbench.app.components.view import View, session_for
from workbench.utils.thread_warnings import collected_warnings

CODE = re.compile(r"\b[a-z]+\.[a-z_]{3,}\b|[a-z]_[a-z]|None|Error|=")


def test_each_view_gets_its_own_warnings_every_time_and_loses_them_with_the_answer(tmp_path):
    scenario = small({"landscape.forage": write_raster(tmp_path / "dem.tif", 1500 + np.eye(30) / 3)})
    first, second, other = (View(session_for(small())) for _ in range(3))
    with warnings.catch_warnings(action="default"):  # under which Python gives a warning only once
        for view in first, second:
            view.ask("maps", lambda: wb.landscapes.build(scenario), lambda maps: None)
            assert "dem.tif is 1,500 g/m² or more everywhere" in settled(view).warnings.object
    assert first.warnings.visible and not settled(other).warnings.visible
    first.ask("maps", lambda: None, lambda nothing: None)
    assert not settled(first).warnings.visible

    other.guarded(lambda: warnings.warn("Set <b>landscape.risk_factor</b>.", stacklevel=1))()
    assert "Set &lt;b&gt;“Risk factor”" in other.warnings.object


def test_collecting_takes_no_other_threads_warning_and_leaves_no_trace():
    with pytest.warns(UserWarning, match="elsewhere"):
        before = warnings.showwarning, list(warnings.filters)
        with collected_warnings() as found:
            thread = threading.Thread(target=warnings.warn, args=["elsewhere"])
            thread.start()
            thread.join()
        assert not found and (warnings.showwarning, warnings.filters) == before


@pytest.mark.parametrize("value", [None, "x", -1e99])
def test_no_refusal_of_a_value_uses_a_code_name(value):
    for name in wording.DECLARED:
        try:
            small({name: value})
        except wb.WorkbenchError as error:
            message = wording.explanation(error)
            assert message.startswith(f"“{wording.label(name)}”") and not CODE.search(message), message


def test_no_two_settings_share_a_label():
    assert len(set(map(wording.label, wording.DECLARED))) == len(wording.DECLARED)


def test_a_files_name_is_not_taken_for_a_setting():
    assert wording.in_page_words("release.points.csv and my-season.days") == "release.points.csv and my-season.days"


def test_a_librarys_own_error_stays_off_the_page(run, tmp_path, capsys):
    (tmp_path / "cut.nc").write_bytes(run.to_bytes()[:9000])
    view = View(session_for(small()))
    view.guarded(lambda: wb.load_run(tmp_path / "cut.nc"))()
    assert "cut short" in view.alert.object and "truncated" not in view.alert.object
    view.guarded((tmp_path / "private").read_text)()
    assert "private" not in view.alert.object and "FileNotFoundError" in capsys.readouterr().err
