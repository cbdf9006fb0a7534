"""What a kernel sends to a notebook, without a browser."""

import json
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from jupyter_client.manager import start_new_kernel

import workbench as wb
from workbench.cli.handouts import NOTEBOOKS
from workbench.display import INTERRUPTED

SETTINGS = """
import bokeh.settings, holoviews as hv, holoviews.plotting.bokeh, panel as pn

def settings():
    shell = get_ipython()
    magics = sorted(shell.magics_manager.magics["line"])
    loaded = hv.extension._loaded, pn.extension._loaded
    return magics, loaded, shell.Completer.use_jedi, bokeh.settings.settings.simple_ids(), shell.custom_exceptions

before = settings()
"""


@pytest.fixture
def run_cell(tmp_path):
    """A function that runs a cell in a new kernel, and gives the contents of its outputs."""
    manager, client = start_new_kernel(cwd=str(tmp_path))

    def run(source):
        messages = []
        client.execute_interactive(source, output_hook=messages.append, timeout=120)
        kinds = "display_data", "execute_result", "error", "stream"
        return [message["content"] for message in messages if message["msg_type"] in kinds]

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_importing_changes_nothing_each_figure_stands_alone_and_stopped_cells_say_how_to_go_on(run_cell):
    def html(source):
        outputs = run_cell(source)
        assert all("data" in output for output in outputs), "no warning is printed"
        return outputs[-1]["data"]["text/html"]

    assert run_cell(SETTINGS) == []
    assert run_cell("import workbench as wb\nwb.plots, wb.app, wb.lessons\nassert settings() == before") == []

    ours, own = "wb.plots.tracks(wb.walks.brownian(1, 9, seed=1))", "hv.Curve([1, 2])"
    for source in ours, ours, own:
        page = html(source)
        assert "<workbench-figure" in page and "data-bokeh=" in page and "://" not in page and len(page) < 600_000
    assert run_cell("assert settings() == before") == []

    run_cell("hv.extension('bokeh')")
    assert "<workbench-figure" in html(ours)
    assert "<workbench-figure" not in html(own)
    assert "<workbench-figure" not in html(f"hv.DynamicMap(lambda: {ours})")

    (stopped,) = run_cell("raise wb.Interrupted('Stopped after generation 3.', run=3)")
    assert stopped["traceback"] == ["Stopped after generation 3. In a notebook, sys.last_value.run is the run."]
    assert run_cell("import sys\nassert sys.last_value.run == 3") == []

    bar = run_cell("from workbench.display import progress_bar\nwith progress_bar('{n}/{total}', 3, 3, True): pass")
    assert {output.get("name") for output in bar} == {"stdout"} and "3/3" in str(bar), "it is no widget"

    run_cell("lesson = wb.lessons.Lesson(4)")
    for source in "raise KeyboardInterrupt", "@wb.lessons.interact(a=[1])\ndef draw(a): raise KeyboardInterrupt":
        assert [output["traceback"] for output in run_cell(source) if "traceback" in output] == [[INTERRUPTED]]
    (stopped,) = run_cell("raise wb.Interrupted('Stopped after generation 3.', run=3)")
    assert stopped["traceback"][0].startswith("Stopped after generation 3.")
    (unknown,) = run_cell("walk")
    assert len(unknown["traceback"]) == 1 and "Run All Above" in unknown["traceback"][0]
    (fault,) = run_cell("exec('walk', {})")
    assert len(fault["traceback"]) > 1 and "Run All Above" not in str(fault)


def test_a_summary_is_a_dict_that_shows_itself_in_a_few_lines():
    times = pd.date_range("2020-05-01", periods=3, freq="2h", tz="UTC")
    fixes = pd.DataFrame({"id": "<b>Ash", "time": times, "longitude": [-115.5, -115.501, -115.502], "latitude": 51.7})
    elk = wb.read_tracks(fixes)
    summary = elk.summary()
    assert json.loads(json.dumps(summary)) == summary and summary["fixes_per_animal"] == {"<b>Ash": 3}
    shown = summary._repr_html_()
    assert "&lt;b&gt;Ash" in shown and "<b>" not in shown and shown.count("<p>") < 12
    assert "Median interval: 2 h" in shown and "-115.5020 to -115.5000 east" in shown
    assert "0 fixes" in elk.where([False] * 3).summary()._repr_html_()


def test_the_first_cell_of_your_own_landscape_can_be_skipped():
    cells = nbformat.read(NOTEBOOKS / "your-own-landscape-and-collars.ipynb", 4).cells
    _stand_ins, *rest = (cell.source for cell in cells if cell.cell_type == "code")
    line = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", "-"]
    undefined = subprocess.run(line, input="\n".join(rest), text=True, capture_output=True)
    assert undefined.returncode == 0, undefined.stdout

    names = {}
    exec(rest[0], names)
    for name in "forage", "elevation", "risk", "collar_file":  # a figure is titled with its file's name
        assert Path(names[name]).name.startswith("synthetic-")
