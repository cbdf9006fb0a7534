"""What a kernel sends to a notebook, without a browser."""

import pytest
from jupyter_client.manager import start_new_kernel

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


def test_importing_changes_nothing_and_each_figure_stands_alone(run_cell):
    def html(source):
        return run_cell(source)[-1]["data"]["text/html"]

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
